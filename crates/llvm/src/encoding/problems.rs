//! What the encoder and the disassembler refuse in an instruction's encoding.

use td_eval::{Derived, Record, Snapshot};
use td_sema::Fields;
use td_sema::problem::{Aspect, Spot};

use super::segments::{OperandName, Segment, SegmentContent, segments};
use super::{Encodings, conflicts, has_variable_length, holders};
use crate::alike::Alike;
use crate::instruction::{ENCODING_FIELD, Instruction, Operand};
use crate::operands::{Constraints, its_operands, with_lists};
use crate::{Problem, Report, Rule, generators};

const DECODER: &str = "DecoderMethod";
/// The fields of an instruction that are read beside its encoding.
const FIELDS: [&str; 3] = ["OutOperandList", "InOperandList", "DisableEncoding"];

/// The problems of a root's encodings.
pub struct EncodingProblems(pub Report);

impl crate::CheckedPart for EncodingProblems {
    const GENERATORS: &[&[&str]] = &[generators::ENCODINGS];

    fn report(&self) -> &Report {
        &self.0
    }
}

impl Derived for EncodingProblems {
    fn derive(snapshot: &Snapshot) -> EncodingProblems {
        let encodings = snapshot.derived::<Encodings>();
        let decoded: rustc_hash::FxHashSet<_> = encodings
            .decoded()
            .map(|encoding| encoding.holder)
            .collect();
        let mut report = Report::default();
        // A target without any encoding has an encoder of its own, or none.
        if snapshot.name(ENCODING_FIELD).is_none() {
            return EncodingProblems(report);
        }
        let alike = Alike::new(snapshot, &FIELDS, &());
        for instruction in crate::instruction::all(snapshot)
            .map(Instruction)
            .filter(|instruction| instruction.is_encoded())
        {
            td_eval::checkpoint();
            let mut problems = Vec::new();
            for (holder, _) in holders(instruction.0) {
                match segments(holder) {
                    Some(Ok(segments)) => {
                        let by_operands = decoded.contains(&holder.id)
                            && holder.text(DECODER).is_empty()
                            && !has_variable_length(holder);
                        let names: Vec<_> =
                            operand_names(&segments).map(|(name, _)| name).collect();
                        problems.extend(alike.given(&(names, by_operands), instruction.0, || {
                            check(instruction, holder, &segments, by_operands)
                        }));
                    }
                    Some(Err(problem)) => problems.push(*problem),
                    None if encodings.all.is_empty()
                        || holder.get(ENCODING_FIELD).is_some_and(|value| {
                            value.is_concrete() && value.value != td_eval::Value::UNSET
                        }) => {}
                    None => {
                        let message = format!(
                            "`{}` has no encoding in `{ENCODING_FIELD}`; give it one, or set `isPseudo`",
                            instruction.0.label()
                        );
                        problems.push(Problem::new(
                            Rule::Encoding,
                            generators::EMITTER,
                            Spot::heading().of(holder.def_id()),
                            message,
                        ));
                    }
                }
            }
            report.add(instruction.0.id, &problems);
        }
        report
            .problems
            .extend(conflicts::problems(snapshot, &encodings));
        EncodingProblems(report)
    }
}

/// The names in an encoding that must be operands.
fn operand_names<'s>(segments: &'s [Segment]) -> impl Iterator<Item = (&'s str, &'s OperandName)> {
    segments
        .iter()
        .filter_map(|segment| match &segment.content {
            SegmentContent::Operand {
                source: OperandName::Field { is_loose: true },
                ..
            } => None,
            SegmentContent::Operand { name, source, .. } => Some((&**name, source)),
            _ => None,
        })
}

/// What is wrong in one encoding. `by_operands` says that the disassembler decodes it operand by operand.
fn check(
    instruction: Instruction,
    holder: Record,
    segments: &[Segment],
    by_operands: bool,
) -> Vec<Problem> {
    let constraints = Constraints::of(instruction);
    let mut problems = Vec::new();
    let mut seen = Vec::new();
    for (name, source) in operand_names(segments) {
        if seen.contains(&name) {
            continue;
        }
        seen.push(name);
        if let OperandName::String(spot) = source {
            if let Err(problem) = constraints.part(name, (**spot).clone(), 0) {
                problems.push(Problem {
                    rule: Rule::Encoding,
                    refused_by: generators::ENCODINGS,
                    ..*problem
                });
            }
            continue;
        }
        match constraints.find(name) {
            None => problems.push(unknown_field(instruction, holder, name)),
            Some(part) if constraints.unencoded.contains(&part) => {
                let message = format!(
                    "`DisableEncoding` leaves `${name}` out, but `{ENCODING_FIELD}` takes bits from it"
                );
                let problem = Problem::new(
                    Rule::Encoding,
                    generators::EMITTER,
                    Spot::field("DisableEncoding"),
                    message,
                );
                problems.push(problem.about(name).because(
                    Spot::field(name.to_owned()).only(Aspect::Declaration),
                    "its field",
                ));
            }
            Some(_) => {}
        }
    }
    if by_operands {
        problems.extend(constraints.operands.iter().filter_map(decoder_problem));
    }
    problems
}

/// The lowest unset bit of a value that has other bits set.
fn first_gap(value: td_eval::Val) -> Option<u32> {
    let is_unset = |run: &td_eval::Run| matches!(run, td_eval::Run::Unset { .. });
    let is_mixed =
        value.runs().any(|run| is_unset(&run)) && !value.runs().all(|run| is_unset(&run));
    is_mixed.then(|| {
        value
            .runs()
            .take_while(|run| !is_unset(run))
            .map(|run| run.width())
            .sum()
    })
}

fn unknown_field(instruction: Instruction, holder: Record, name: &str) -> Problem {
    let own = instruction.0.label();
    let operands = its_operands(instruction);
    let message = match holder.get(name).and_then(first_gap) {
        Some(bit) => format!(
            "`{ENCODING_FIELD}` takes bits from `{name}`, but nothing sets its bit {bit} in `{own}`"
        ),
        None => format!(
            "`{ENCODING_FIELD}` takes bits from `{name}`, which has no value and is no operand of `{own}`{operands}"
        ),
    };
    let spot = Spot::field(name.to_owned())
        .only(Aspect::Declaration)
        .of(holder.def_id());
    with_lists(
        Problem::new(
            Rule::UnknownEncodingOperand,
            generators::EMITTER,
            spot,
            message,
        )
        .about(name),
        None,
    )
}

/// An operand of several parts is decoded either by a function of its own, or part by part.
fn decoder_problem(operand: &Operand) -> Option<Problem> {
    let class = operand.class().as_record()?;
    let name = class.label();
    let message = match (
        operand.value.as_dag().is_some(),
        class.text(DECODER).is_empty(),
    ) {
        (true, false) => format!(
            "`{name}` has a `{DECODER}`, so the disassembler cannot take its parts one by one; drop either that or their names"
        ),
        (false, true) if operand.width() > 1 => format!(
            "`{name}` has {} parts, so the disassembler needs a `{DECODER}` for it, or names for them, as in `({name} $a, $b):{}`",
            operand.width(),
            operand.dollar_name()
        ),
        _ => return None,
    };
    Some(
        Problem::new(
            Rule::Encoding,
            generators::DISASSEMBLER,
            operand.spot(),
            message,
        )
        .about_word(&name)
        .because(Spot::name_of(class), "its class"),
    )
}
