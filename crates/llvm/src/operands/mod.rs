//! An instruction's operands: their lists, their constraints, and the names by which strings refer to them.

mod constraints;
mod lists;

use td_eval::{Derived, Snapshot};
use td_sema::Fields;
use td_sema::problem::Spot;
use td_sema::words::joined;

use crate::alike::Alike;
use crate::instruction::{Instruction, OperandList};
use crate::{Problem, Report, Rule};
pub use constraints::{Constraints, MachineOperand};

/// What is wrong in the operand lists, constraints and flags of a root's instructions.
pub struct OperandProblems(pub Report);

impl crate::CheckedPart for OperandProblems {
    const GENERATORS: &[&[&str]] = &[crate::generators::INSTRUCTIONS];

    fn report(&self) -> &Report {
        &self.0
    }
}

impl Derived for OperandProblems {
    fn derive(snapshot: &Snapshot) -> OperandProblems {
        let [outs, ins] = OperandList::ALL.map(OperandList::field);
        let alike = Alike::new(
            snapshot,
            &[outs, ins, "Constraints", "DisableEncoding"],
            &(),
        );
        let needed = lists::NeededFields::new(snapshot);
        let mut report = Report::default();
        for record in crate::instruction::all(snapshot) {
            td_eval::checkpoint();
            let instruction = Instruction(record);
            let mut problems = alike.problems(record, || {
                [
                    lists::problems(instruction),
                    Constraints::of(instruction).problems,
                ]
                .concat()
            });
            problems.extend(needed.problems(record));
            report.add(record.id, &problems);
        }
        OperandProblems(report)
    }
}

/// The problem of a `$name` that is no operand. It is written at `letters`.
pub(crate) fn unknown_operand(
    instruction: Instruction,
    name: &str,
    letters: Spot,
    refused_by: &'static [&'static str],
) -> Problem {
    let message = format!(
        "`{}` names `${name}`, which is no operand of `{}`",
        letters.field,
        instruction.0.name()
    );
    let known = instruction.operand_names();
    let problem =
        Problem::new(Rule::UnknownOperand, refused_by, letters.clone(), message).about(name);
    // Of `$rs1` and `$rs2`, a stray `$rs3` means the one that the text lacks.
    let text = instruction.0.text(&letters.field);
    let written = td_sema::operands::names_in(&text);
    let others = || {
        known
            .iter()
            .map(AsRef::as_ref)
            .filter(|&other| other != name)
    };
    let lacking = others().filter(|&other| written.iter().all(|&(_, own)| own != other));
    let meant = td_eval::spelling::closest(name, lacking.map(|other| (other.as_bytes(), other)));
    let others = others().filter(|&other| meant.is_none_or(|meant| meant == other));
    with_lists(
        problem.suggesting(letters, others, &its_operands(instruction)),
        None,
    )
}

/// The end of a message that lists an instruction's operands.
pub(crate) fn its_operands(instruction: Instruction) -> String {
    let names = instruction.operand_names();
    if names.is_empty() {
        return "; it has no operands".to_owned();
    }
    it_has(&names)
}

/// "; it has `$a`, `$b`", or nothing if there are no names.
pub(crate) fn it_has(names: &[impl AsRef<str>]) -> String {
    if names.is_empty() {
        return String::new();
    }
    let quoted = names.iter().map(|name| format!("`${}`", name.as_ref()));
    format!("; it has {}", joined(quoted))
}

/// Points at the operand lists of the problem's own record, or else of another instruction.
pub(crate) fn with_lists(mut problem: Problem, other: Option<Instruction>) -> Problem {
    for list in OperandList::ALL.into_iter().rev() {
        let spot = Spot::field(list.field());
        problem = match other {
            Some(Instruction(other)) => problem.because(
                spot.of(other.def_id()),
                format!("the `{}` of `{}`", list.operator(), other.name()),
            ),
            None => problem.because(spot, format!("its `{}`", list.operator())),
        };
    }
    problem
}
