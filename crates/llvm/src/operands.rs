//! Where an instruction names its operands outside its pattern, and whether the generators would find them.

use std::sync::Arc;

use td_eval::{Derived, Name, Question, Record, Run, Snapshot, Val, Value, View};
use td_sema::operands::names_in;
use td_sema::problem::{Aspect, Spot};
use td_sema::words::joined;

use crate::fields::Fields;
use crate::instruction::{ENCODING_FIELD, INSTRUCTION, Instruction, OperandList};
use crate::{Problem, Report, Rule, generators};

/// The strings that name operands, each with the generators that read it and whether it can name their parts.
const TEXTS: [(&str, &[&str], bool); 3] = [
    ("AsmString", generators::ASSEMBLY, false),
    ("Constraints", generators::INSTRUCTIONS, true),
    ("DisableEncoding", generators::INSTRUCTIONS, true),
];

/// The names in instructions' strings that are no operands.
pub struct NamesInText(pub Report);

/// The fields that encodings take bits from, and that are no operands.
pub struct NamesInEncodings(pub Report);

/// All that the unknown names of one instruction depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct UnknownNames {
    /// Both operand lists.
    lists: [Value; 2],
    uses: Uses,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Uses {
    /// A place in [`TEXTS`], with that string.
    Text(usize, Value),
    /// The fields that the encoding takes bits from.
    Encoding(Vec<Name>),
}

impl Question for UnknownNames {
    /// Each name with its offset in the string.
    type Answer = Arc<[(usize, String)]>;
}

/// Each instruction, with the values of its operand lists.
fn instructions(snapshot: &Snapshot) -> impl Iterator<Item = (Instruction<'_>, [Value; 2])> {
    let [outs, ins] = OperandList::ALL.map(|list| snapshot.name(list.field()));
    snapshot
        .derived_from(INSTRUCTION)
        .filter_map(move |record| {
            td_eval::checkpoint();
            Some((
                Instruction(record),
                [record.field(outs?)?.1.value, record.field(ins?)?.1.value],
            ))
        })
}

impl Derived for NamesInText {
    fn derive(snapshot: &Snapshot) -> NamesInText {
        let mut report = Report::default();
        let fields = TEXTS.map(|(field, ..)| snapshot.name(field));
        for (instruction, lists) in instructions(snapshot) {
            let mut problems = Vec::new();
            for (index, (field, refused_by, sees_parts)) in TEXTS.into_iter().enumerate() {
                let Some((_, value)) = fields[index].and_then(|field| instruction.0.field(field))
                else {
                    continue;
                };
                if !matches!(value.view(), View::String { bytes: [_, ..], .. }) {
                    continue;
                }
                let unknown = snapshot.remember(
                    UnknownNames {
                        lists,
                        uses: Uses::Text(index, value.value),
                    },
                    || {
                        let text = value.as_str().unwrap_or_default();
                        unknown_names(instruction, names_in(&text), sees_parts)
                    },
                );
                for (start, name) in unknown.iter() {
                    let letters = Spot::text(field, *start..start + name.len());
                    let message = format!(
                        "`{field}` names `${name}`, which is no operand of `{}`",
                        instruction.0.name()
                    );
                    let problem =
                        Problem::new(Rule::UnknownOperand, refused_by, letters.clone(), message)
                            .about(name);
                    let known = instruction.operand_names();
                    let problem = problem.suggesting(
                        letters,
                        known.iter().map(AsRef::as_ref),
                        &its_operands(instruction),
                    );
                    problems.push(with_lists(problem));
                }
            }
            report.add(instruction.0.id, &problems);
        }
        NamesInText(report)
    }
}

impl Derived for NamesInEncodings {
    fn derive(snapshot: &Snapshot) -> NamesInEncodings {
        let mut report = Report::default();
        for (instruction, lists) in
            instructions(snapshot).filter(|(instruction, _)| instruction.is_encoded())
        {
            let Some(encoding) = instruction.encoding() else {
                continue;
            };
            // Each instruction has an encoding of its own, but most take their bits from the same fields.
            let fields = encoded_fields(instruction.0, encoding);
            let unknown = snapshot.remember(
                UnknownNames {
                    lists,
                    uses: Uses::Encoding(fields.clone()),
                },
                || {
                    let names: Vec<_> = fields.iter().map(|&name| snapshot.text(name)).collect();
                    unknown_names(
                        instruction,
                        names.iter().map(|name| (0, name.as_ref())),
                        true,
                    )
                },
            );
            let problem = |(_, name): &(usize, String)| {
                let own = instruction.0.label();
                let operands = its_operands(instruction);
                let message = format!(
                    "`{ENCODING_FIELD}` takes bits from `{name}`, which has no value and is no operand of `{own}`{operands}"
                );
                let spot = Spot::field(name.clone()).only(Aspect::Declaration);
                with_lists(
                    Problem::new(
                        Rule::UnknownEncodingOperand,
                        generators::EMITTER,
                        spot,
                        message,
                    )
                    .about(name),
                )
            };
            report.add(
                instruction.0.id,
                &unknown.iter().map(problem).collect::<Vec<_>>(),
            );
        }
        NamesInEncodings(report)
    }
}

fn unknown_names<'a>(
    instruction: Instruction,
    uses: impl IntoIterator<Item = (usize, &'a str)>,
    sees_parts: bool,
) -> Arc<[(usize, String)]> {
    let operands = instruction.operands();
    let mut unknown = Vec::<(usize, String)>::new();
    for (start, name) in uses {
        let is_known = operands.iter().any(|operand| {
            operand.name.as_deref() == Some(name)
                || (sees_parts && operand.part_names().any(|part| part == name))
        });
        if !is_known && unknown.iter().all(|(_, earlier)| earlier != name) {
            unknown.push((start, name.to_owned()));
        }
    }
    unknown.into()
}

/// "; it has `$a`, `$b`"
fn its_operands(instruction: Instruction) -> String {
    let names = instruction.operand_names();
    if names.is_empty() {
        return "; it has no operands".to_owned();
    }
    format!(
        "; it has {}",
        joined(names.iter().map(|name| format!("`${name}`")))
    )
}

fn with_lists(problem: Problem) -> Problem {
    OperandList::ALL
        .into_iter()
        .rfold(problem, |problem, list| {
            problem.because(
                Spot::field(list.field()),
                format!("its `{}`", list.operator()),
            )
        })
}

/// The fields that bits of an encoding are still taken from. One declared with `field` needs no operand.
fn encoded_fields(record: Record, encoding: Val) -> Vec<Name> {
    let eval = record.eval();
    let mut names = Vec::new();
    for base in encoding.runs().filter_map(Run::base) {
        let whole = if let View::VarBit(whole, _) = eval.val(base).view() {
            whole
        } else {
            base
        };
        if let View::Var(name) = eval.val(whole).view()
            && record.field(name).is_some_and(|(field, _)| !field.loose)
            && !names.contains(&name)
        {
            names.push(name);
        }
    }
    names
}
