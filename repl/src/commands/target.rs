//! The commands that show what a back end makes of the records.

use serde_json::{Value as Json, json};
use td_eval::{Evaluation, Snapshot};
use td_ide::backend;
use td_ide::doc::{Block, Doc};
use td_llvm::encoding::{Encodings, Word, decode_word};
use td_llvm::flags::FLAGS_FIELD;
use td_llvm::instruction::{ENCODING_FIELD, Instruction};
use td_llvm::layout::Layout;
use td_llvm::registers::{Index, LanesOfRoot, Registers};

use super::{Command, required};
use crate::names;
use crate::prompt::Prompt;
use crate::reply::{Failure, Outcome, Reply};

pub const LAYOUT: Command = Command {
    usage: ":layout NAME[.FIELD]",
    help: "an instruction's encoding, or the ranges of any bits field",
    example: ":layout ADDri",
    run: layout,
};

pub const DECODE: Command = Command {
    usage: ":decode CLASS.FIELD NUMBER",
    help: "a flags word, split into its named parts",
    example: ":decode ToyInst.TSFlags 0x31",
    run: decode,
};

pub const MEMBERS: Command = Command {
    usage: ":members CLASS",
    help: "the registers of a register class or a set expression, in order",
    example: ":members LowGPR",
    run: members,
};

pub const LANES: Command = Command {
    usage: ":lanes",
    help: "each sub-register index's lane mask, and what spends the lanes",
    example: ":lanes",
    run: lanes,
};

fn layout(prompt: &mut Prompt, path: &str) -> Outcome {
    let analysis = prompt.analysis();
    let layout = layout_of(&analysis.snapshot, required(path)?)?;
    let rows = backend::layout_rows(&analysis, &layout);
    let mut doc = Doc::default();
    match layout
        .holder
        .as_record()
        .filter(|_| !path.contains('.'))
        .and_then(Instruction::of)
    {
        Some(instruction) => doc.extend(backend::instruction(instruction)),
        None if analysis.snapshot.text(layout.field) != FLAGS_FIELD => {
            doc.push(Block::Fixed(backend::diagram(layout.value)))
        }
        None => {}
    }
    let field = analysis.snapshot.text(layout.field);
    doc.push(Block::Fixed(format!(
        "bits<{}> {field}\n{}",
        layout.width,
        backend::layout_table(&rows)
    )));
    Ok(Reply::text(doc.plain(analysis.db))
        .whole()
        .with_json(json!({ "field": field, "width": layout.width, "ranges": rows })))
}

fn decode(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let (path, number) = arguments
        .split_once(char::is_whitespace)
        .ok_or(Failure::Usage)?;
    let word = parse_word(prompt, number.trim())?;
    let analysis = prompt.analysis();
    let layout = layout_of(&analysis.snapshot, path)?;
    let needed = u128::BITS - word.leading_zeros();
    if needed > layout.width {
        return Err(format!(
            "{word:#x} needs {needed} bits, but `{path}` is `bits<{}>`",
            layout.width
        )
        .into());
    }
    let rows = backend::decode(&analysis, &layout, word);
    let text = if rows.is_empty() {
        "no bit is set".to_owned()
    } else {
        backend::layout_table(&rows)
    };
    let text = other_instruction(&analysis.snapshot, &layout, word)
        .map_or(text.clone(), |remark| format!("{remark}\n{text}"));
    Ok(Reply::text(text)
        .whole()
        .with_json(json!({ "ranges": rows })))
}

/// Says so if a word lacks the fixed bits of the instruction whose encoding it is split by, and whose it has.
fn other_instruction(snapshot: &Snapshot, layout: &Layout, word: u128) -> Option<String> {
    let record = layout
        .holder
        .as_record()
        .filter(|_| snapshot.text(layout.field) == ENCODING_FIELD)?;
    let encodings = snapshot.derived::<Encodings>();
    let own = encodings.of(record.id).next()?;
    let fitting = decode_word(snapshot, Word::of_bytes(word.to_le_bytes()), own.width);
    let fits = fitting.iter().any(|found| found.instruction == record.id);
    Some(match fitting.first() {
        Some(found) if found.instruction == record.id => return None,
        Some(found) if fits => format!(
            "{word:#x} fits `{}`, but is likelier `{}`: {}",
            record.name(),
            snapshot.by_id(found.instruction).name(),
            found.text
        ),
        Some(found) => format!(
            "{word:#x} is not `{}` but `{}`: {}",
            record.name(),
            snapshot.by_id(found.instruction).name(),
            found.text
        ),
        None => format!(
            "{word:#x} is not `{}`, nor any other instruction",
            record.name()
        ),
    })
}

/// A number as a debugger or a generated file has it, or else any expression.
fn parse_word(prompt: &mut Prompt, text: &str) -> Result<u128, Failure> {
    if let Some(number) = td_sema::words::parse_number(text) {
        return Ok(number);
    }
    let value = prompt.evaluate(text, None)?;
    let number = prompt
        .snapshot
        .val(value)
        .as_int()
        .ok_or_else(|| format!("`{text}` is not a number"))?;
    Ok(u128::from(number as u64))
}

/// The layout of `NAME[.FIELD]`.
fn layout_of<'a>(eval: &'a Evaluation, path: &str) -> Result<Layout<'a>, String> {
    let Some((name, field)) = path.split_once('.') else {
        return backend::main_layout(names::holder(eval, path)?)
            .ok_or_else(|| format!("`{path}` has no field of a `bits` type"));
    };
    let holder = names::holder(eval, name)?;
    if let Some(layout) = eval.name(field).and_then(|field| Layout::of(holder, field)) {
        return Ok(layout);
    }
    let all = holder
        .fields()
        .filter_map(|(field, _)| Layout::of(holder, field.name));
    let suggestion = names::suggestion(field, all.map(|layout| eval.text(layout.field)));
    Err(format!(
        "`{name}` has no field `{field}` of a `bits` type{suggestion}"
    ))
}

fn members(prompt: &mut Prompt, set: &str) -> Outcome {
    let value = match prompt.snapshot.record(names::unqualified(required(set)?)) {
        Some(record) => record.def().value,
        None => prompt.evaluate(set, None)?,
    };
    let analysis = prompt.analysis();
    let registers = analysis.snapshot.derived::<Registers>();
    let by_mode = analysis
        .snapshot
        .val(value)
        .as_record()
        .map(td_llvm::registers::wrappers::classes_by_mode)
        .unwrap_or_default();
    if !by_mode.is_empty() {
        let mut lines = Vec::new();
        let mut modes = Vec::new();
        for (mode, class) in by_mode {
            let names = backend::member_names(&registers, &registers.evaluate(class.def())?);
            lines.push(format!(
                "{set} in {} is {}: {}",
                mode.name(),
                class.name(),
                names.join(" ")
            ));
            modes.push(json!({ "mode": mode.name(), "class": class.name(), "members": names }));
        }
        return Ok(Reply::text(lines.join("\n"))
            .whole()
            .with_json(json!({ "set": set, "modes": modes })));
    }
    let members = registers.evaluate(analysis.snapshot.val(value))?;
    let names = backend::member_names(&registers, &members);
    let line = format!("{set}: {}", names.join(" "));
    Ok(Reply::text(line.trim_end())
        .whole()
        .with_json(json!({ "set": set, "members": names })))
}

fn lanes(prompt: &mut Prompt, _: &str) -> Outcome {
    let found = prompt.snapshot.derived::<LanesOfRoot>();
    let lanes = found.0.as_ref().map_err(String::as_str)?;
    let index = |index: &Index| {
        let size = index.extent.size;
        let offset = index.extent.offset;
        json!({ "name": index.name, "mask": index.mask.to_string(), "size": size, "offset": offset, "inferred": index.inferred })
    };
    let families = lanes
        .families()
        .into_iter()
        .map(|family| json!({ "indices": family.heads, "lanes": family.spenders.len() }));
    let json = json!({
        "indices": lanes.indices.iter().map(index).collect::<Json>(),
        "used": lanes.used,
        "families": families.collect::<Json>(),
    });
    Ok(Reply::text(backend::lane_report(lanes))
        .whole()
        .with_json(json))
}
