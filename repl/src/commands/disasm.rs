//! `:disasm`: from bits to the instructions that they can be.

use serde_json::{Value as Json, json};
use td_eval::{Evaluation, Snapshot};
use td_ide::backend::Disassembler;
use td_llvm::encoding::{ByteOrder, Decoded, Word};
use td_llvm::features::PROCESSOR;

use td_sema::words::{counted, joined, parse_number};

use super::encodings::{encodings, namespace, predicates};
use super::{Command, required};
use crate::names;
use crate::prompt::Prompt;
use crate::reply::{Failure, Outcome, Reply};

/// The most bytes that are taken at once.
const MOST_BYTES: usize = 1024;

pub const DISASM: Command = Command {
    usage: ":disasm WORD|BYTES [big|little|halfwords] [on CPU] [in NAMESPACE]",
    help: "the instructions that a word or some bytes can be, the likeliest first",
    example: ":disasm 0x02048c00",
    run: disasm,
};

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
    let mut word = Word::ZERO;
    for (digit, low) in digits.chars().rev().zip((0..).step_by(4)) {
        word = word | Word::at(low, digit.to_digit(16)?.into());
    }
    Some((word, width))
}

/// The disassembler that the options ask for, and the word or the bytes.
fn parse<'a>(
    snapshot: &'a Snapshot,
    arguments: &'a str,
) -> Result<(Disassembler<'a>, Vec<&'a str>), Failure> {
    let mut disassembler = Disassembler {
        snapshot,
        orders: ByteOrder::ALL.to_vec(),
        processor: None,
        namespace: None,
    };
    let mut items = Vec::new();
    let mut words = arguments.split(['[', ']']).flat_map(super::words);
    while let Some(word) = words.next() {
        if let Some(order) = ByteOrder::ALL
            .into_iter()
            .find(|order| order.keyword() == word)
        {
            disassembler.orders = vec![order];
        } else if word == "on" {
            let name = words.next().ok_or(Failure::Usage)?;
            disassembler.processor = names::typed(snapshot, &[PROCESSOR], name, "processor")?.pop();
        } else if word == "in" {
            let name = words.next().ok_or(Failure::Usage)?;
            disassembler.namespace = Some(namespace(snapshot, name)?);
        } else {
            items.push(word);
        }
    }
    Ok((disassembler, items))
}

fn parse_bytes(items: &[&str]) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    for item in items {
        let Some(byte) = parse_number(item).and_then(|number| u8::try_from(number).ok()) else {
            return Err(format!("`{item}` is not a byte; write each as in `0x1f`"));
        };
        bytes.push(byte);
    }
    if !(1..=MOST_BYTES).contains(&bytes.len()) {
        return Err(format!("`:disasm` takes from 1 to {MOST_BYTES} bytes"));
    }
    Ok(bytes)
}

fn disasm(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let snapshot = &prompt.snapshot;
    encodings(snapshot)?;
    let (disassembler, items) = parse(snapshot, required(arguments)?)?;
    let (found, bytes_left) = if let [only] = items[..]
        && !arguments.starts_with('[')
    {
        let (word, width) = parse_word(only).ok_or_else(|| {
            format!(
                "`{only}` is not a number of at most {} bits; write a word as in `0x1f`",
                Word::BITS
            )
        })?;
        (vec![disassembler.word(word, width)], 0)
    } else {
        disassembler.bytes(&parse_bytes(&items)?)
    };
    let mut parts: Vec<_> = found
        .iter()
        .filter(|matches| !matches.is_empty())
        .map(|matches| matches_text(snapshot, matches))
        .collect();
    if parts.is_empty() {
        parts.push("no instruction has these bits".to_owned());
    } else if bytes_left > 0 {
        parts.push(format!(
            "left over, with no instruction at the start: {}",
            counted(bytes_left, "byte")
        ));
    }
    if found
        .first()
        .is_some_and(|matches| matches.iter().any(|other| other.order != matches[0].order))
    {
        parts.insert(0, "These bytes fit in several orders; add `big`, `little` or `halfwords` for the target's.".to_owned());
    }
    let mut lists = found.iter().map(|matches| {
        matches
            .iter()
            .map(|one| match_json(snapshot, one))
            .collect::<Json>()
    });
    let json = json!({ "matches": lists.next().unwrap_or(json!([])), "following": lists.collect::<Json>(), "bytes_left": bytes_left });
    Ok(Reply::text(parts.join("\n\n")).with_json(json))
}

fn matches_text(eval: &Evaluation, matches: &[Decoded]) -> String {
    let mut lines = Vec::new();
    for found in matches {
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
