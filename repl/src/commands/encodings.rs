//! `:encode` and `:free`: the bits of an instruction, and those that none has.

use serde_json::json;
use td_eval::{BitRange, Evaluation, RecordId, Snapshot};
use td_ide::doc::table;
use td_llvm::encoding::{self, Encoded, Encodings, Fixed, WIDEST_RANGE, Word};
use td_llvm::instruction::{ENCODING_FIELD, Instruction};
use td_sema::Fields;
use td_sema::words::{counted, joined, parse_number, some_of};

use super::{Command, required};
use crate::names;
use crate::prompt::Prompt;
use crate::reply::{Failure, Outcome, Reply};

/// How many takers of a value are named.
const MOST_TAKERS: usize = 6;

pub const ENCODE: Command = Command {
    usage: ":encode ASSEMBLY|NAME OPERANDS",
    help: "the word of an instruction with plain operands",
    example: ":encode add r1, r2, r3",
    run: encode,
};

pub const FREE: Command = Command {
    usage: ":free BITS [BITS=NUMBER]... [like NAME] [in NAMESPACE]",
    help: "which values of some bits are taken and which are free, given other bits",
    example: ":free 31-25 24-22=0",
    run: free,
};

pub(super) fn encodings(snapshot: &Snapshot) -> Result<std::sync::Arc<Encodings>, &'static str> {
    Some(snapshot.derived::<Encodings>())
        .filter(|encodings| !encodings.all.is_empty())
        .ok_or("no instruction of this root has its encoding in `Inst`")
}

/// The decoder namespace that a word names.
pub(super) fn namespace<'w>(snapshot: &Snapshot, word: &'w str) -> Result<&'w str, String> {
    let name = word.trim_matches('"');
    let encodings = snapshot.derived::<Encodings>();
    let known = || {
        encodings
            .all
            .iter()
            .filter(|encoding| encoding.is_decoded)
            .map(|encoding| encoding.namespace(snapshot))
    };
    if known().any(|own| own == name) {
        return Ok(name);
    }
    Err(format!(
        "no instruction is in the decoder namespace `{name}`{}",
        names::suggestion(name, known())
    ))
}

pub(super) fn predicates(eval: &Evaluation, instruction: RecordId) -> Vec<String> {
    td_llvm::features::conditions(eval.by_id(instruction))
        .into_iter()
        .map(|predicate| predicate.label().into_owned())
        .collect()
}

fn encode(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let snapshot = &prompt.snapshot;
    let words: Vec<_> = super::words(required(arguments)?).collect();
    encodings(snapshot)?;
    let named = words
        .first()
        .and_then(|name| names::record(snapshot, name).ok())
        .and_then(Instruction::of);
    let all = match named.map(|instruction| encoding::encode(snapshot, instruction, &words[1..])) {
        Some(Ok(encoded)) => vec![encoded],
        Some(Err(error)) => encoding::encode_line(snapshot, arguments).map_err(|_| error)?,
        None => encoding::encode_line(snapshot, arguments)?,
    };
    let mut lines = Vec::new();
    let mut list = Vec::new();
    for Encoded {
        instruction,
        word,
        width,
        notes,
    } in all
    {
        let name = snapshot.by_id(instruction).name();
        let needs = predicates(snapshot, instruction);
        let tail = if needs.is_empty() {
            String::new()
        } else {
            format!("  needs {}", joined(&needs))
        };
        lines.push(format!("{}  {name}{tail}", word.hex(width)));
        lines.extend(notes.iter().map(|note| format!("  {note}")));
        list.push(json!({ "instruction": name, "word": word.hex(width), "bits": width, "predicates": needs, "notes": notes }));
    }
    Ok(Reply::text(lines.join("\n"))
        .whole()
        .with_json(json!({ "encodings": list })))
}

/// `31-25`, `31...25` or `7`, in either direction and with or without braces.
fn parse_range(text: &str) -> Result<BitRange, String> {
    let inner = text
        .trim_start_matches(ENCODING_FIELD)
        .trim_matches(['{', '}']);
    let (first, last) = inner
        .split_once("...")
        .or_else(|| inner.split_once('-'))
        .unwrap_or((inner, inner));
    let bit = |digits: &str| digits.parse::<u32>().ok().filter(|&bit| bit < Word::BITS);
    let (first, last) = bit(first)
        .zip(bit(last))
        .ok_or_else(|| format!("`{text}` is not a range of bits such as `31-25`"))?;
    Ok(BitRange {
        low: first.min(last),
        width: first.abs_diff(last) + 1,
    })
}

/// What `:free` is asked.
struct FreeQuery<'a> {
    range: BitRange,
    given: Fixed,
    namespace: Option<&'a str>,
    /// That of the instruction after `like`.
    width: Option<u32>,
}

impl<'a> FreeQuery<'a> {
    fn parse(
        snapshot: &Snapshot,
        encodings: &Encodings,
        arguments: &'a str,
    ) -> Result<FreeQuery<'a>, Failure> {
        let mut words = super::words(arguments);
        let range = parse_range(words.next().ok_or(Failure::Usage)?)?;
        if range.width > WIDEST_RANGE {
            return Err(format!(
                "`:free` lists the values of at most {WIDEST_RANGE} bits, and {range} has {}",
                range.width
            )
            .into());
        }
        let mut question = FreeQuery {
            range,
            given: Fixed::default(),
            namespace: None,
            width: None,
        };
        let mut fixed = Vec::new();
        while let Some(word) = words.next() {
            if word == "in" {
                question.namespace =
                    Some(namespace(snapshot, words.next().ok_or(Failure::Usage)?)?);
            } else if word == "like" {
                let model = names::record(snapshot, words.next().ok_or(Failure::Usage)?)?;
                let encoding = encodings
                    .of(model.id)
                    .next()
                    .ok_or_else(|| format!("`{}` has no encoding", model.name()))?;
                question.given = encoding.fixed;
                question.width = Some(encoding.width);
            } else {
                let (bits, text) = word.split_once('=').ok_or(Failure::Usage)?;
                let bits = parse_range(bits)?;
                let number = parse_number(text)
                    .and_then(|number| u64::try_from(number).ok())
                    .filter(|&number| Word::at(0, number).width() <= bits.width);
                fixed.push((
                    bits,
                    number.ok_or_else(|| {
                        format!(
                            "`{text}` is not a number of {}",
                            counted(bits.width as usize, "bit")
                        )
                    })?,
                ));
            }
        }
        for (bits, number) in fixed {
            question.given.set(bits, number);
        }
        Ok(question)
    }
}

fn free(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let snapshot = &prompt.snapshot;
    let encodings = encodings(snapshot)?;
    let FreeQuery {
        range,
        given,
        namespace,
        width,
    } = FreeQuery::parse(snapshot, &encodings, required(arguments)?)?;
    let mut rivals: Vec<_> = encodings
        .all
        .iter()
        .filter(|encoding| encoding.is_decoded)
        .collect();
    if let Some(name) = namespace {
        rivals.retain(|encoding| encoding.namespace(snapshot) == name);
    }
    let width = encoding::width_for(&rivals, range, given, width)
        .map_err(|needed| format!("no instruction has {needed} bits"))?;
    let takers = encoding::occupancy(
        rivals
            .into_iter()
            .filter(|encoding| encoding.width == width),
        range,
        given,
    );
    let free_count = takers.iter().filter(|list| list.is_empty()).count();
    let digits = |number: usize| td_sema::display::bit_pattern(number as u64, range.width);
    let mut rows = Vec::new();
    let mut list = Vec::new();
    let mut first = 0;
    for run in takers.chunk_by(|left, right| left == right) {
        let last = first + run.len() - 1;
        let names: Vec<_> = run[0].iter().map(|&id| snapshot.by_id(id).name()).collect();
        let values = if first == last {
            digits(first)
        } else {
            format!("{} to {}", digits(first), digits(last))
        };
        rows.push(vec![
            values,
            if names.is_empty() {
                "free".to_owned()
            } else {
                some_of(&names, MOST_TAKERS)
            },
        ]);
        list.push(json!({ "first": first, "last": last, "free": names.is_empty(), "instructions": names }));
        first = last + 1;
    }
    let around = given.within(!Word::ones(range)).digits(width);
    let text = format!(
        "bits {range} of {around}: {free_count} of {} are free\n{}",
        counted(takers.len(), "value"),
        table(&rows)
    );
    Ok(Reply::text(text).with_json(
        json!({ "range": range.to_string(), "given": around, "free": free_count, "values": list }),
    ))
}
