//! The commands that show what a back end makes of the records.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use td_eval::{Evaluation, Record, Value};
use td_ide::doc::{Block, Doc};
use td_ide::target::{self, Holder, Row};
use td_ide::{Analysis, explore};
use td_isa::FLAGS_FIELD;
use td_isa::instruction::Instruction;
use td_isa::layout::Layout;
use td_isa::registers::{Index, Lanes, Reg, Registers};

use super::{Command, required};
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
    let a: Analysis = prompt.analysis();
    let holder: Holder = holder(a.session, required(path)?)?;
    let record: Option<Record> = if let Holder::Record(id) = holder { Some(a.session.by_id(id)) } else { None };
    let instruction: Option<(Record, Instruction)> =
        record.filter(|_| !path.contains('.')).and_then(|record| Some((record, Instruction::of(record)?)));
    let layout: Layout = layout_of(a.session, holder, path)?;
    let rows: Vec<Row> = target::layout_rows(&a, holder, &layout)?;
    let mut doc: Doc = Doc::default();
    match instruction {
        Some((record, instruction)) => doc.0.extend(target::instruction(record, &instruction)),
        None if a.session.text(layout.field) != FLAGS_FIELD => {
            doc.push(Block::Fixed(target::diagram(a.session, layout.value)))
        }
        None => {}
    }
    let field: std::borrow::Cow<str> = a.session.text(layout.field);
    doc.push(Block::Fixed(format!("bits<{}> {field}\n{}", layout.width, target::layout_table(&rows))));
    Ok(Reply::text(doc.plain(a.db)).whole().with_json(json!({ "field": field, "width": layout.width, "ranges": rows })))
}

fn decode(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let (path, number): (&str, &str) = arguments.split_once(char::is_whitespace).ok_or(Failure::Usage)?;
    let word: u128 = parse_word(prompt, number.trim())?;
    let a: Analysis = prompt.analysis();
    let holder: Holder = holder(a.session, path)?;
    let layout: Layout = layout_of(a.session, holder, path)?;
    let needed: u32 = u128::BITS - word.leading_zeros();
    if needed > layout.width {
        return Err(format!("{word:#x} needs {needed} bits, but `{path}` is `bits<{}>`", layout.width).into());
    }
    let rows: Vec<Row> = target::decode(&a, holder, &layout, word)?;
    let text: String = if rows.is_empty() { "no bit is set".to_owned() } else { target::layout_table(&rows) };
    Ok(Reply::text(text).whole().with_json(json!({ "ranges": rows })))
}

/// A number as a debugger or a generated file has it, or else any expression.
fn parse_word(prompt: &mut Prompt, text: &str) -> Result<u128, Failure> {
    let digits: String = text.to_ascii_lowercase().trim_end_matches(['u', 'l']).to_owned();
    let (digits, radix): (&str, u32) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (&digits, 10),
    };
    u128::from_str_radix(digits, radix).or_else(|_| {
        let value: Value = prompt.evaluate(text, None)?;
        let number: i64 = prompt.snapshot.val(value).as_int().ok_or_else(|| format!("`{text}` is not a number"))?;
        Ok(u128::from(number as u64))
    })
}

/// The record or class that `NAME[.FIELD]` starts with.
fn holder(session: &Evaluation, path: &str) -> Result<Holder, String> {
    let name: &str = path.split('.').next().unwrap_or(path);
    let class = || -> Option<Holder> { Some(Holder::Class(session.class(name)?.signature.name)) };
    session
        .record(name)
        .map(|record| Holder::Record(record.id))
        .or_else(class)
        .ok_or_else(|| explore::unknown(session, name))
}

/// Without a field: the encoding, or else the flags, or else any field that is assigned in pieces.
fn layout_of(session: &Evaluation, holder: Holder, path: &str) -> Result<Layout, String> {
    let all = holder.fields(session).into_iter().filter_map(|(field, _)| Layout::of(session, holder, field.name));
    let Some((name, field)) = path.split_once('.') else {
        let rank = |layout: &Layout| -> (bool, bool, bool) {
            let field: std::borrow::Cow<str> = session.text(layout.field);
            (!layout.is_pieced(), field != "Inst", field != FLAGS_FIELD)
        };
        return all.min_by_key(rank).ok_or_else(|| format!("`{path}` has no field of a `bits` type"));
    };
    session.name(field).and_then(|field| Layout::of(session, holder, field)).ok_or_else(|| {
        let names: Vec<std::borrow::Cow<str>> = all.map(|layout| session.text(layout.field)).collect();
        let near: Option<&str> = td_eval::spelling::closest(field, names.iter().map(|name| (name.as_bytes(), &**name)));
        let hint: String = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        format!("`{name}` has no field `{field}` of a `bits` type{hint}")
    })
}

fn members(prompt: &mut Prompt, set: &str) -> Outcome {
    let value: Value = match prompt.snapshot.record(required(set)?) {
        Some(record) => record.def().value,
        None => prompt.evaluate(set, None)?,
    };
    let a: Analysis = prompt.analysis();
    let registers: Arc<Registers> = target::registers(&a)?;
    let by_mode =
        a.session.val(value).as_record().map(td_isa::registers::wrappers::classes_by_mode).unwrap_or_default();
    if !by_mode.is_empty() {
        let (mut lines, mut modes) = (Vec::new(), Vec::new());
        for (mode, class) in by_mode {
            let names = target::member_names(&registers, &registers.evaluate(a.session, class.def())?);
            lines.push(format!("{set} in {} is {}: {}", mode.name(), class.name(), names.join(" ")));
            modes.push(json!({ "mode": mode.name(), "class": class.name(), "members": names }));
        }
        return Ok(Reply::text(lines.join("\n")).whole().with_json(json!({ "set": set, "modes": modes })));
    }
    let members: Vec<Reg> = registers.evaluate(a.session, a.session.val(value))?;
    let names: Vec<String> = target::member_names(&registers, &members);
    let line: String = format!("{set}: {}", names.join(" "));
    Ok(Reply::text(line.trim_end()).whole().with_json(json!({ "set": set, "members": names })))
}

fn lanes(prompt: &mut Prompt, _: &str) -> Outcome {
    let found: Arc<Result<Lanes, String>> = target::lanes(&prompt.analysis())?;
    let lanes: &Lanes = found.as_ref().as_ref().map_err(String::as_str)?;
    let index = |index: &Index| -> Json {
        let (size, offset): (Option<u32>, Option<u32>) = (index.extent.size, index.extent.offset);
        json!({ "name": index.name, "mask": index.mask.to_string(), "size": size, "offset": offset, "inferred": index.inferred })
    };
    let families =
        lanes.families().into_iter().map(|family| json!({ "indices": family.heads, "lanes": family.spenders.len() }));
    let json: Json = json!({
        "indices": lanes.indices.iter().map(index).collect::<Json>(),
        "used": lanes.used,
        "families": families.collect::<Json>(),
    });
    Ok(Reply::text(target::lane_report(lanes)).whole().with_json(json))
}
