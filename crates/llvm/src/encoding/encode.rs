//! From an instruction with its operands to its word.

use td_eval::{Evaluation, RecordId, Snapshot};
use td_sema::Fields;
use td_sema::operands::{TextPiece, names_in, pieces};
use td_sema::words::{counted, joined};
use td_syntax::text::is_word;

use super::operand::{self, EncodedOperand};
use super::{Encodings, Word};
use crate::assembly::{AsmText, printed_text};
use crate::instruction::Instruction;
use crate::operands::Constraints;
use crate::registers::{Reg, Registers};

/// What assembly languages put before a register or a number.
const PREFIXES: [char; 3] = ['#', '%', '$'];

/// For how many instructions of one form it is said why they do not take a line.
const MOST_ERRORS: usize = 3;

/// An encoded instruction.
pub struct Encoded {
    /// The instruction.
    pub instruction: RecordId,
    /// Its bits.
    pub word: Word,
    /// How many they are.
    pub width: u32,
    /// What C++ may do differently.
    pub notes: Vec<String>,
}

/// Encodes an instruction. An operand is `NAME=VALUE`, or just its value, in the order of the asm string.
pub fn encode(
    snapshot: &Snapshot,
    instruction: Instruction,
    operands: &[&str],
) -> Result<Encoded, String> {
    // One without an encoding gets that as its error, whatever it is given.
    if snapshot
        .derived::<Encodings>()
        .of(instruction.0.id)
        .next()
        .is_none()
    {
        return encode_named(snapshot, instruction, &[]);
    }
    let in_order = positional_names(instruction);
    let mut values = Vec::new();
    for (index, &operand) in operands.iter().enumerate() {
        if let Some((name, value)) = operand.split_once('=') {
            values.push((name.trim_start_matches('$'), value));
        } else if let Some(name) = in_order.get(index) {
            values.push((name.as_str(), operand));
        } else {
            let takes = counted(in_order.len(), "operand");
            return Err(format!("`{}` takes {takes}", instruction.0.name()));
        }
    }
    encode_named(snapshot, instruction, &values)
}

/// The operands that have no default, or else their named parts, in the order of the asm string.
fn positional_names(instruction: Instruction) -> Vec<String> {
    let constraints = Constraints::of(instruction);
    let mut names = Vec::new();
    for (_, name) in names_in(&printed_text(instruction).text) {
        let Some(part) = constraints.find(name) else {
            continue;
        };
        let operand = &constraints.operands[part.operand];
        if operand.default_number().is_some() {
            continue;
        }
        if operand.part_names().next().is_some() {
            names.extend(operand.part_names().map(String::from));
        } else {
            names.push(name.to_owned());
        }
    }
    names
}

/// Encodes a line of assembly as each instruction whose asm string it fits. The error says why none of those takes it.
pub fn encode_line(snapshot: &Snapshot, line: &str) -> Result<Vec<Encoded>, String> {
    let encodings = snapshot.derived::<Encodings>();
    let mut instructions: Vec<_> = encodings
        .decoded()
        .map(|encoding| encoding.instruction)
        .collect();
    instructions.dedup();
    let mut all = Vec::new();
    let mut errors = Vec::new();
    for instruction in instructions
        .into_iter()
        .map(|id| Instruction(snapshot.by_id(id)))
    {
        let text = printed_text(instruction);
        let has_default = |name: &str| {
            instruction
                .operands()
                .iter()
                .any(|operand| operand.is_named(name) && operand.default_number().is_some())
        };
        match operands_in(&text, line, &has_default)
            .map(|values| encode_named(snapshot, instruction, &values))
        {
            Some(Ok(encoded)) => all.push(encoded),
            Some(Err(error)) => errors.push(error),
            None => {}
        }
    }
    if !all.is_empty() {
        return Ok(all);
    }
    if errors.is_empty() {
        return Err(format!(
            "no instruction is named or written like `{line}`; aliases and what C++ parses are not read"
        ));
    }
    errors.truncate(MOST_ERRORS);
    Err(errors.join("; "))
}

/// Each operand's name with its text, if a line has the form of an asm string. An operand that `has_default` is left out.
fn operands_in<'t>(
    form: &'t AsmText,
    line: &'t str,
    has_default: &dyn Fn(&str) -> bool,
) -> Option<Vec<(&'t str, &'t str)>> {
    let mut rest = line;
    let mut values = Vec::new();
    for (range, piece) in pieces(&form.text) {
        if let TextPiece::Operand { name, .. } = piece {
            if has_default(name) {
                continue;
            }
            let value = rest.trim_start().trim_start_matches(PREFIXES);
            let digits = value.strip_prefix('-').unwrap_or(value);
            rest = digits.trim_start_matches(is_word);
            values.push((
                name,
                Some(&value[..value.len() - rest.len()]).filter(|value| !value.is_empty())?,
            ));
            continue;
        }
        for wanted in form.text[range]
            .chars()
            .skip(usize::from(piece == TextPiece::Escape))
        {
            let is_inside_word =
                rest.starts_with(is_word) && line[..line.len() - rest.len()].ends_with(is_word);
            if !wanted.is_whitespace() {
                rest = if is_word(wanted) {
                    rest
                } else {
                    rest.trim_start()
                }
                .strip_prefix(|c: char| c.eq_ignore_ascii_case(&wanted))?;
            } else if is_inside_word {
                return None;
            } else {
                rest = rest.trim_start();
            }
        }
    }
    rest.trim().is_empty().then_some(values)
}

/// What C++ may make of the number in an operand. `is_positive` if it was written without a sign.
fn note_on(
    registers: &Registers,
    field: &operand::EncodedOperand,
    number: u64,
    is_positive: bool,
) -> Option<String> {
    let name = &field.name;
    if let Some(method) = field.method("EncoderMethod") {
        return Some(format!(
            "`{name}` is taken as the raw field; in C++, `{method}` encodes it"
        ));
    }
    let has_top_bit = number > field.mask() >> 1 && field.mask() > 1;
    (has_top_bit && is_positive && operand::members(registers, field.class).is_none()).then(|| {
        format!(
            "`{name}` has its top bit set; if C++ takes that for a sign, the number is too large"
        )
    })
}

fn encode_named(
    snapshot: &Snapshot,
    instruction: Instruction,
    values: &[(&str, &str)],
) -> Result<Encoded, String> {
    let encodings = snapshot.derived::<Encodings>();
    let registers = snapshot.derived::<Registers>();
    let own = instruction.0.name();
    let encoding = encodings
        .of(instruction.0.id)
        .next()
        .ok_or_else(|| format!("`{own}` has no encoding in `Inst`"))?;
    let constraints = Constraints::of(instruction);
    let fields = operand::fields(
        &constraints,
        &encodings.segments(snapshot.by_id(encoding.holder)),
    );
    let listed = || joined(fields.iter().map(|field| format!("`{}`", field.name)));
    if let Some((name, _)) = values.iter().find(|(name, _)| {
        constraints.find(name).is_none() && fields.iter().all(|field| field.name != *name)
    }) {
        return Err(format!(
            "`{own}` has no operand `{name}`; it encodes {}",
            listed()
        ));
    }
    for (name, text) in values {
        // A register without bits, such as the stack pointer, is implied by the instruction.
        let class = constraints
            .find(name)
            .and_then(|part| constraints.operands[part.operand].class().as_record());
        if let Some(&[only]) = class.and_then(|class| operand::members(&registers, class))
            && !is_named(&registers, snapshot, only, text)
        {
            return Err(format!(
                "in `{own}`, `{name}` can only be `{}`",
                registers.spellings(snapshot, only)[0]
            ));
        }
    }
    let mut word = encoding.fixed.value | encoding.soft.value;
    let mut notes = Vec::new();
    for field in &fields {
        let is_tied = |name: &str| {
            constraints.find(name).is_some_and(|part| {
                part.operand != field.operand
                    && constraints.with_tied(field.operand).contains(&part.operand)
            })
        };
        let given = values
            .iter()
            .filter(|(name, _)| *name == field.name || is_tied(name));
        let is_positive = given.clone().any(|(_, text)| !text.contains('-'));
        let mut numbers = given.map(|(_, text)| {
            value_of(&registers, field, text)
                .map_err(|why| format!("in `{own}`, `{}` {why}", field.name))
        });
        let default = constraints.operands[field.operand]
            .default_number()
            .map(|default| Ok(default as u64));
        let number = numbers.next().or(default).ok_or_else(|| {
            format!(
                "`{own}` needs a value for `{}`; it encodes {}",
                field.name,
                listed()
            )
        })??;
        if numbers.any(|other| other != Ok(number)) {
            return Err(format!(
                "in `{own}`, `{}` is tied to another operand, and both must be the same",
                field.name
            ));
        }
        word = word | field.write(number);
        notes.extend(note_on(&registers, field, number, is_positive));
    }
    let method = instruction.0.text("PostEncoderMethod");
    if !method.is_empty() {
        notes.push(format!("in C++, `{method}` then changes the word"));
    }
    Ok(Encoded {
        instruction: instruction.0.id,
        word,
        width: encoding.width,
        notes,
    })
}

fn is_named(registers: &Registers, eval: &Evaluation, reg: Reg, text: &str) -> bool {
    let text = text.trim_start_matches(PREFIXES);
    registers
        .spellings(eval, reg)
        .iter()
        .any(|name| name.trim_start_matches(PREFIXES).eq_ignore_ascii_case(text))
}

/// The bits of a register or a number. The error goes on from the operand's name.
fn value_of(registers: &Registers, field: &EncodedOperand, text: &str) -> Result<u64, String> {
    let text = text.trim_start_matches(PREFIXES);
    if let Some(members) = field.registers(registers) {
        let found = members
            .into_iter()
            .find(|&(reg, _)| is_named(registers, field.class.eval(), reg, text));
        return found.map(|(_, value)| value).ok_or_else(|| {
            format!(
                "is a `{}`, which has no register `{text}`",
                field.class.label()
            )
        });
    }
    let digits = text.strip_prefix('-').unwrap_or(text);
    let size = td_sema::words::parse_number(digits)
        .and_then(|number| u64::try_from(number).ok())
        .ok_or_else(|| format!("is a number, and `{text}` is none"))?;
    let number = if digits == text {
        size
    } else {
        size.wrapping_neg()
    };
    let mask = field.mask();
    let above = !u64::MAX.checked_shr(mask.leading_zeros()).unwrap_or(0);
    // A negative number may lose the copies of its sign.
    let sign = above | above >> 1;
    let kept = if digits != text && number & sign == sign {
        number & !above
    } else {
        number
    };
    if kept & !mask != 0 {
        let ranges = joined(
            Word::at(0, mask)
                .ranges()
                .iter()
                .rev()
                .map(ToString::to_string),
        );
        return Err(format!(
            "has only the bits {ranges}, and {text} does not fit those"
        ));
    }
    Ok(kept)
}
