//! What the generators let through in an encoding, and is seldom meant.

use rustc_hash::FxHashSet;
use td_eval::{BitRange, Derived, Record, Run, Snapshot, Value};
use td_sema::Fields;
use td_sema::operands::names_in;
use td_sema::problem::{Aspect, Spot};
use td_sema::words::{counted, joined};

use super::segments::{Segment, SegmentContent, segments};
use super::{Encodings, Word, has_variable_length, operand, width_of};
use crate::alike::Alike;
use crate::instruction::{ENCODING_FIELD, Instruction, Operand, OperandList};
use crate::operands::Constraints;
use crate::registers::Registers;
use crate::{Problem, Report, Rule, generators};

/// The fields that hand a part of the work to C++.
const HOOKS: [&str; 2] = ["PostEncoderMethod", "DecoderMethod"];
const FIELDS: [&str; 5] = [
    "OutOperandList",
    "InOperandList",
    "Constraints",
    "DisableEncoding",
    "AsmString",
];

/// Where more than one in this many encodings has a `?`, and more than a few, that is how the target says "ignored".
const GAPS_ONE_IN: usize = 4;
const FEW_GAPS: usize = 20;

/// The doubtful encodings of a root.
pub struct EncodingAdvice(pub Report);

impl crate::CheckedPart for EncodingAdvice {
    const GENERATORS: &[&[&str]] = &[generators::ENCODINGS];

    fn report(&self) -> &Report {
        &self.0
    }
}

impl Derived for EncodingAdvice {
    fn derive(snapshot: &Snapshot) -> EncodingAdvice {
        let registers = snapshot.derived::<Registers>();
        let alike = Alike::new(snapshot, &FIELDS, &());
        let encodings = snapshot.derived::<Encodings>();
        let mut report = Report::default();
        let mut left_out = Vec::new();
        let mut gaps = Vec::new();
        let mut seen_lists = FxHashSet::default();
        let mut encoded_classes = FxHashSet::default();
        for encoding in &encodings.all {
            td_eval::checkpoint();
            let record = snapshot.by_id(encoding.instruction);
            let instruction = Instruction(record);
            let is_plain = encoding.holder == record.id
                && instruction.is_decoded()
                && !has_variable_length(record);
            let Some(Ok(segments)) = segments(record).filter(|_| is_plain) else {
                continue;
            };
            report.add(record.id, size_problem(record, &segments).as_slice());
            if !encoding.is_decoded || HOOKS.iter().any(|hook| !record.text(hook).is_empty()) {
                continue;
            }
            let names: Vec<_> = segments.iter().filter_map(Segment::operand).collect();
            for problem in alike.given(&names, record, || unencoded(instruction, &names)) {
                left_out.push((instruction, problem));
            }
            let lists =
                OperandList::ALL.map(|list| record.get(list.field()).map(|list| list.value));
            if seen_lists.insert(lists) {
                for operand in instruction.operands() {
                    if names.iter().any(|name| operand.is_named(name)) {
                        encoded_classes.insert(operand.class().value);
                    }
                }
            }
            let unset = unset_bits(&segments) & Word::lowest(encoding.width);
            if unset != Word::ZERO {
                gaps.push((record, unset));
            }
        }
        for (instruction, problem) in left_out {
            if has_choice(&registers, &encoded_classes, instruction, &problem) {
                report.problems.push((instruction.0.id, problem));
            }
        }
        if gaps.len() <= FEW_GAPS || gaps.len() * GAPS_ONE_IN <= report.checked.len() {
            for (record, unset) in gaps {
                if let Some(problem) = unset_problem(record, unset) {
                    report.problems.push((record.id, problem));
                }
            }
        }
        EncodingAdvice(report)
    }
}

/// The bits that are `?`.
fn unset_bits(segments: &[Segment]) -> Word {
    let mut bits = Word::ZERO;
    for segment in segments {
        if matches!(segment.content, SegmentContent::Unset) {
            bits = bits | Word::ones(segment.bits);
        }
    }
    bits
}

fn listed(bits: Word) -> String {
    let ranges = joined(bits.ranges().iter().rev().map(BitRange::to_string));
    format!(
        "{} {ranges}",
        if bits.count() == 1 { "bit" } else { "bits" }
    )
}

/// Bits that nothing assigns. A `?` that is written out is meant.
fn unset_problem(record: Record, mut unset: Word) -> Option<Problem> {
    for (index, step) in record
        .history(record.eval().name(ENCODING_FIELD)?)
        .iter()
        .enumerate()
    {
        if step.bits == td_eval::AssignedBits::Whole && index > 0 {
            return None;
        }
        for &bit in step.bits.written() {
            unset = unset & !Word::at(bit, 1);
        }
    }
    let message = format!(
        "nothing sets {} of `{ENCODING_FIELD}`: the encoder writes 0 there, and the disassembler accepts anything",
        listed(unset)
    );
    (unset != Word::ZERO).then(|| {
        Problem::new(
            Rule::UnsetBits,
            generators::NONE,
            Spot::field(ENCODING_FIELD),
            message,
        )
        .about_word(&listed(unset))
    })
}

/// `Size` cuts the encoding short, or pads it.
fn size_problem(record: Record, segments: &[Segment]) -> Option<Problem> {
    let size = u32::try_from(record.number("Size")?)
        .ok()
        .filter(|&size| size > 0)?;
    let width = width_of(segments);
    let is_lost = |segment: &&Segment| {
        let used = match segment.content {
            SegmentContent::Known(number) => Word::at(segment.bits.low, number.into()),
            SegmentContent::Operand { .. } => Word::ones(segment.bits),
            SegmentContent::Unset | SegmentContent::Other => Word::ZERO,
        };
        used & !Word::lowest(size.saturating_mul(8)) != Word::ZERO
    };
    let bytes = counted(size as usize, "byte");
    let message = if size.saturating_mul(8) > width {
        format!("`Size` is {bytes}, but `{ENCODING_FIELD}` has only {width} bits")
    } else {
        let highest = segments.iter().rfind(is_lost)?.bits.high();
        format!("`Size` is {bytes}, but `{ENCODING_FIELD}` is in use up to bit {highest}")
    };
    Some(
        Problem::new(
            Rule::InstructionSize,
            generators::NONE,
            Spot::field("Size"),
            message,
        )
        .because(
            Spot::field(ENCODING_FIELD).only(Aspect::Declaration),
            "the encoding",
        ),
    )
}

/// The operands of the text that have no bits, neither of their own nor through a tie.
fn unencoded(instruction: Instruction, encoded: &[&str]) -> Vec<Problem> {
    let constraints = Constraints::of(instruction);
    let mut covered: Vec<_> = encoded
        .iter()
        .filter_map(|name| constraints.find(name))
        .chain(constraints.unencoded.iter().copied())
        .map(|part| part.operand)
        .collect();
    for (output, input) in &constraints.ties {
        if covered.contains(&output.operand) || covered.contains(&input.operand) {
            covered.extend([output.operand, input.operand]);
        }
    }
    let text = instruction.asm_string().unwrap_or_default();
    let mut problems = Vec::new();
    for (_, name) in names_in(&text) {
        let Some(place) = constraints
            .find(name)
            .map(|part| part.operand)
            .filter(|place| !covered.contains(place))
        else {
            continue;
        };
        covered.push(place);
        let message =
            format!("`${name}` is in the asm string, but `{ENCODING_FIELD}` takes no bits from it");
        problems.push(
            Problem::new(
                Rule::UnencodedOperand,
                generators::NONE,
                constraints.operands[place].spot(),
                message,
            )
            .about(name),
        );
    }
    problems
}

/// Whether the operand of a problem can have several values, and has a field that waits for them.
/// A class of numbers that is encoded nowhere stands for a constant.
fn has_choice(
    registers: &Registers,
    encoded_classes: &FxHashSet<Value>,
    instruction: Instruction,
    problem: &Problem,
) -> bool {
    let name = problem.name.as_deref().unwrap_or_default();
    let Some(class) = instruction
        .operands()
        .iter()
        .find(|operand| operand.is_named(name))
        .map(Operand::class)
    else {
        return false;
    };
    let is_waiting = instruction
        .0
        .get(name)
        .is_some_and(|field| field.runs().any(|run| matches!(run, Run::Unset { .. })));
    let members = class
        .as_record()
        .and_then(|class| operand::members(registers, class));
    is_waiting
        && members.map_or_else(
            || encoded_classes.contains(&class.value),
            |members| members.len() > 1,
        )
}
