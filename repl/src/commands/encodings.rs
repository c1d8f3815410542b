//! `:disasm`, `:encode` and `:free`: between instructions and their bits.

use serde_json::{Value as Json, json};
use td_eval::{BitRange, Evaluation, RecordId, Snapshot};
use td_ide::doc::table;
use td_llvm::encoding::{
    self, ByteOrder, Decoded, Encoded, Encoding, Encodings, Fixed, WIDEST_RANGE, Word,
};
use td_llvm::fields::Fields;
use td_llvm::instruction::Instruction;
use td_sema::words::{counted, joined, parse_number, some_of};

use super::{Command, required};
use crate::prompt::Prompt;
use crate::reply::{Failure, Outcome, Reply};
use crate::show;

/// How many matches of a word are shown as text, and how many takers of a value are named.
const MOST_MATCHES: usize = 8;
const MOST_TAKERS: usize = 6;
/// The most bytes that are taken at once.
const MOST_BYTES: usize = 1024;

pub const DISASM: Command = Command {
    usage: ":disasm WORD|BYTES",
    help: "the instructions that a word or some bytes can be, the likeliest first",
    example: ":disasm 0x02048c00",
    run: disasm,
};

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

fn encodings(snapshot: &Snapshot) -> Result<std::sync::Arc<Encodings>, &'static str> {
    Some(snapshot.derived::<Encodings>())
        .filter(|encodings| !encodings.all.is_empty())
        .ok_or("no instruction of this root has its encoding in `Inst`")
}

/// A word with as many bits as it is written with. Only hexadecimal ones can be of any length.
fn parse_word(text: &str) -> Option<(Word, u32)> {
    let Some(digits) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) else {
        let word = Word::of_bytes(parse_number(text)?.to_le_bytes());
        return Some((
            word,
            text.strip_prefix("0b")
                .map_or(word.width(), |digits| digits.len() as u32),
        ));
    };
    let width = u32::try_from(4 * digits.len())
        .ok()
        .filter(|width| (1..=Word::BITS).contains(width))?;
    let mut placed = digits.chars().rev().zip((0..).step_by(4));
    Some((
        placed.try_fold(Word::ZERO, |word, (digit, low)| {
            Some(word | Word::at(low, digit.to_digit(16)?.into()))
        })?,
        width,
    ))
}

fn disasm(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let snapshot = &prompt.snapshot;
    let items: Vec<_> = required(arguments)?
        .split([' ', '\t', ',', '[', ']'])
        .filter(|item| !item.is_empty())
        .collect();
    encodings(snapshot)?;
    let mut found = Vec::new();
    let mut rest = &[][..];
    let bytes;
    if let [only] = items[..]
        && !arguments.starts_with('[')
    {
        let (word, width) = parse_word(only).ok_or_else(|| {
            format!(
                "`{only}` is not a number of at most {} bits; write a word as in `0x1f`",
                Word::BITS
            )
        })?;
        found.push(encoding::decode_word(snapshot, word, width));
    } else {
        let byte = |item: &&str| {
            parse_number(item)
                .and_then(|number| u8::try_from(number).ok())
                .ok_or_else(|| format!("`{item}` is not a byte; write each as in `0x1f`"))
        };
        bytes = items.iter().map(byte).collect::<Result<Vec<_>, _>>()?;
        if !(1..=MOST_BYTES).contains(&bytes.len()) {
            return Err(format!("`:disasm` takes from 1 to {MOST_BYTES} bytes").into());
        }
        rest = &bytes;
        let mut orders = ByteOrder::ALL.to_vec();
        while !rest.is_empty() {
            let mut matches = encoding::decode_bytes(snapshot, rest, &orders);

            let Some(&Decoded {
                order: best, width, ..
            }) = matches.first()
            else {
                break;
            };
            matches.retain(|other| other.order == best || other.width == width);
            // The first instruction settles the order, though two bytes do not tell the two little-endian ones apart.
            orders.retain(|&order| {
                Some(order) == best
                    || (width <= 16
                        && best == Some(ByteOrder::Little)
                        && order == ByteOrder::Halfwords)
            });
            rest = &rest[width.div_ceil(8) as usize..];
            found.push(matches);
        }
    }
    let mut parts: Vec<_> = found
        .iter()
        .filter(|matches| !matches.is_empty())
        .map(|matches| matches_text(snapshot, matches))
        .collect();
    if parts.is_empty() {
        parts.push("no instruction has these bits".to_owned());
    } else if !rest.is_empty() {
        parts.push(format!(
            "left over, with no instruction at the start: {}",
            counted(rest.len(), "byte")
        ));
    }
    let mut lists = found.iter().map(|matches| {
        matches
            .iter()
            .map(|one| match_json(snapshot, one))
            .collect::<Json>()
    });
    let json = json!({ "matches": lists.next().unwrap_or(json!([])), "following": lists.collect::<Json>(), "bytes_left": rest.len() });
    Ok(Reply::text(parts.join("\n\n")).whole().with_json(json))
}

fn predicates(eval: &Evaluation, instruction: RecordId) -> Vec<String> {
    td_llvm::features::conditions(eval.by_id(instruction))
        .into_iter()
        .map(|predicate| predicate.label().into_owned())
        .collect()
}

fn matches_text(eval: &Evaluation, matches: &[Decoded]) -> String {
    let mut lines = Vec::new();
    for found in matches.iter().take(MOST_MATCHES) {
        lines.push(format!(
            "{}  {}",
            eval.by_id(found.instruction).name(),
            found.text
        ));
        let mut facts = Vec::from_iter(
            found
                .order
                .map(|order| format!("{}, {}", found.word.hex(found.width), order.name())),
        );
        let operands = found
            .operands
            .iter()
            .map(|operand| format!("{} = {}", operand.name, operand.text));
        let needs = predicates(eval, found.instruction);
        facts.push(joined(operands));
        if !needs.is_empty() {
            facts.push(format!("needs {}", joined(needs)));
        }
        if !found.namespace.is_empty() {
            facts.push(format!("namespace {}", found.namespace));
        }
        facts.extend(found.doubt.iter().map(|doubt| format!("but {doubt}")));
        facts.retain(|fact| !fact.is_empty());
        if !facts.is_empty() {
            lines.push(format!("  {}", facts.join("; ")));
        }
        if let Some(decoder) = &found.decoder {
            lines.push(format!(
                "  these are the raw fields; in C++, {decoder} decodes the instruction"
            ));
            continue;
        }
        for operand in &found.operands {
            lines.extend(operand.decoder.iter().map(|decoder| {
                format!(
                    "  {} is the raw field {:#x}; in C++, {decoder} decodes it",
                    operand.name, operand.raw
                )
            }));
        }
    }
    if matches.len() > MOST_MATCHES {
        lines.push(format!("and {} more", matches.len() - MOST_MATCHES));
    }
    lines.join("\n")
}

fn match_json(eval: &Evaluation, found: &Decoded) -> Json {
    let operands = found.operands.iter().map(|operand| json!({ "name": operand.name, "value": operand.text, "raw": operand.raw, "decoder": operand.decoder }));
    json!({
        "instruction": eval.by_id(found.instruction).name(),
        "text": found.text,
        "word": found.word.hex(found.width),
        "bits": found.width,
        "byte_order": found.order.map(|order| order.name()),
        "operands": operands.collect::<Json>(),
        "predicates": predicates(eval, found.instruction),
        "namespace": found.namespace,
        "decoder": found.decoder,
        "doubt": found.doubt,
    })
}

fn encode(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let snapshot = &prompt.snapshot;
    let words: Vec<_> = required(arguments)?
        .split([' ', '\t', ','])
        .filter(|word| !word.is_empty())
        .collect();
    encodings(snapshot)?;
    let named = words
        .first()
        .and_then(|name| show::record(snapshot, name).ok())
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
    let inner = text.trim_start_matches("Inst").trim_matches(['{', '}']);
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
struct Question<'a> {
    range: BitRange,
    given: Fixed,
    namespace: Option<&'a str>,
    /// That of the instruction after `like`.
    width: Option<u32>,
}

impl<'a> Question<'a> {
    fn parse(
        snapshot: &Snapshot,
        encodings: &Encodings,
        arguments: &'a str,
    ) -> Result<Question<'a>, Failure> {
        let mut words = arguments
            .split([' ', '\t', ','])
            .filter(|word| !word.is_empty());
        let range = parse_range(words.next().ok_or(Failure::Usage)?)?;
        if range.width > WIDEST_RANGE {
            return Err(format!(
                "`:free` lists the values of at most {WIDEST_RANGE} bits, and {range} has {}",
                range.width
            )
            .into());
        }
        let mut question = Question {
            range,
            given: Fixed::default(),
            namespace: None,
            width: None,
        };
        let mut fixed = Vec::new();
        while let Some(word) = words.next() {
            if word == "in" {
                question.namespace = Some(words.next().ok_or(Failure::Usage)?.trim_matches('"'));
            } else if word == "like" {
                let model = show::record(snapshot, words.next().ok_or(Failure::Usage)?)?;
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
    let Question {
        range,
        given,
        namespace,
        width,
    } = Question::parse(snapshot, &encodings, required(arguments)?)?;
    let mut rivals: Vec<&Encoding> = encodings
        .all
        .iter()
        .filter(|encoding| encoding.is_decoded)
        .collect();
    if let Some(name) = namespace {
        let known = show::suggestion(
            name,
            rivals.iter().map(|encoding| encoding.namespace(snapshot)),
        );
        rivals.retain(|encoding| encoding.namespace(snapshot) == name);
        if rivals.is_empty() {
            return Err(
                format!("no instruction is in the decoder namespace `{name}`{known}").into(),
            );
        }
    }
    // Of the lengths that have all the bits asked about, the shortest in which something has the given ones.
    let needed = (given.mask | Word::ones(range)).width();
    let long_enough = rivals.iter().filter(|encoding| encoding.width >= needed);
    let shortest = long_enough
        .min_by_key(|encoding| (!encoding.fixed.overlaps(given), encoding.width))
        .map(|encoding| encoding.width);
    let width = width
        .filter(|&width| width >= needed)
        .or(shortest)
        .ok_or_else(|| format!("no instruction has {needed} bits"))?;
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
