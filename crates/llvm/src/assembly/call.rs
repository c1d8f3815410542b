//! An instruction with its operands, as an alias, an expansion or a compression writes it: `(ADDI GPR:$rd, X0, 0)`.

use std::borrow::Cow;

use td_eval::{Record, Val, View};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::{Aspect, Spot, TextChange};
use td_sema::words::{counted, wrong_count};

use crate::instruction::{Instruction, Operand};
use crate::operands::{Constraints, with_lists};
use crate::registers::{REGISTER, Registers};
use crate::{Problem, Rule};

/// What a check of a call ends with. It stops at the first problem, since the operands after it may only be out of step.
pub(super) type Checked<T = ()> = Result<T, Box<Problem>>;

/// The dag in one field of a record.
pub(super) struct InstructionDag<'a> {
    rule: Rule,
    refused_by: &'static [&'static str],
    field: &'static str,
    pub instruction: Instruction<'a>,
    pub constraints: Constraints<'a>,
    pub given: Vec<DagArgument<'a>>,
}

/// An argument of a call.
#[derive(Clone)]
pub(super) struct DagArgument<'a> {
    pub value: Val<'a>,
    pub name: Option<Cow<'a, str>>,
    pub spot: Spot,
}

/// What an argument is given for: an operand, or a part of one.
pub(super) struct Wanted<'a> {
    pub class: Record<'a>,
    /// `$rd`, or `$addr.base`.
    pub label: String,
    /// The operand in its instruction.
    spot: Spot,
}

impl<'a> DagArgument<'a> {
    /// The arguments of a dag that is written at `spot`.
    pub fn all_in(value: Val<'a>, spot: &Spot) -> Vec<DagArgument<'a>> {
        let arguments = value
            .as_dag()
            .into_iter()
            .flat_map(|dag| dag.args().enumerate());
        arguments
            .map(|(index, (value, name))| DagArgument {
                value,
                name,
                spot: spot.clone().then(Step::Argument(index)),
            })
            .collect()
    }

    pub fn is_number(&self) -> bool {
        matches!(self.value.view(), View::Int(_) | View::Bits) && self.value.as_int().is_some()
    }

    pub fn register(&self) -> Option<Record<'a>> {
        self.value.as_record().filter(|def| def.is_a(REGISTER))
    }

    pub fn is_no_register(&self) -> bool {
        self.value
            .as_record()
            .is_some_and(|def| def.label() == "zero_reg")
    }

    /// The letters of its name.
    pub fn letters(&self) -> Spot {
        self.spot.clone().only(Aspect::Name)
    }
}

/// Whether every register of one class can stand in another. It errs towards yes.
pub(super) fn is_subclass(registers: &Registers, inner: Record, outer: Record) -> bool {
    registers
        .class(inner.id)
        .zip(registers.class(outer.id))
        .is_none_or(|(inner, outer)| inner.is_inside(outer))
}

/// Whether a class has a register. It errs towards yes.
pub(super) fn is_member(registers: &Registers, register: Record, class: Record) -> bool {
    registers
        .register(register.id)
        .zip(registers.class(class.id))
        .is_none_or(|(register, class)| class.contains(register))
}

impl<'a> InstructionDag<'a> {
    /// None if the field holds no dag, or the instruction's operands have an error of their own.
    pub fn of(
        record: Record<'a>,
        field: &'static str,
        rule: Rule,
        refused_by: &'static [&'static str],
    ) -> Checked<Option<InstructionDag<'a>>> {
        let Some((value, dag)) = record.get(field).zip(record.dag(field)) else {
            return Ok(None);
        };
        let Some(instruction) = dag.operator().as_record().and_then(Instruction::of) else {
            let message = format!("`{:.40}` is no instruction", dag.operator());
            return Err(Problem::new(
                rule,
                refused_by,
                Spot::field(field).then(Step::Operator),
                message,
            )
            .into());
        };
        let constraints = Constraints::of(instruction);
        let is_sound = constraints.problems.is_empty()
            && constraints
                .operands
                .iter()
                .all(|operand| operand.class().as_record().is_some());
        let given = DagArgument::all_in(value, &Spot::field(field));
        Ok(is_sound.then_some(InstructionDag {
            rule,
            refused_by,
            field,
            instruction,
            constraints,
            given,
        }))
    }

    pub fn problem(&self, spot: Spot, message: impl Into<String>) -> Problem {
        Problem::new(self.rule, self.refused_by, spot, message)
    }

    /// The instruction's name in the dag.
    pub fn head(&self) -> Spot {
        Spot::field(self.field).then(Step::Operator)
    }

    /// An operand as a whole.
    pub fn whole(&self, operand: &Operand<'a>) -> Option<Wanted<'a>> {
        Some(Wanted {
            class: operand.class().as_record()?,
            label: operand.dollar_name(),
            spot: operand.spot().of(self.instruction.0.def_id()),
        })
    }

    /// The parts of a complex operand, or else the operand.
    pub fn parts(&self, operand: &Operand<'a>) -> Vec<Wanted<'a>> {
        if operand.width() == 1 {
            return Vec::from_iter(self.whole(operand));
        }
        let part = |(index, (class, name)): (usize, (Val<'a>, Option<Cow<str>>))| {
            let whole = self.whole(operand)?;
            let name = name.map_or_else(|| index.to_string(), Cow::into_owned);
            Some(Wanted {
                class: class.as_record()?,
                label: format!("{}.{name}", whole.label),
                ..whole
            })
        };
        operand
            .parts()
            .into_iter()
            .enumerate()
            .filter_map(part)
            .collect()
    }

    /// The problem of a call that is not given one argument for each of `labels`.
    pub fn wrong_count(&self, labels: &[String]) -> Box<Problem> {
        let name = self.instruction.0.label();
        let message = wrong_count(
            &name,
            &counted(labels.len(), "operand"),
            labels,
            self.given.len(),
        );
        let spot = self
            .given
            .get(labels.len())
            .map_or_else(|| self.head(), |extra| extra.spot.clone());
        let problem = self
            .problem(spot, message)
            .because(Spot::field(self.field), "the operands are given here");
        let mut problem = with_lists(problem, Some(self.instruction));
        if !self.constraints.ties.is_empty() {
            problem = problem.because(
                Spot::field("Constraints").of(self.instruction.0.def_id()),
                "its ties",
            );
        }
        problem.into()
    }

    /// The problem of an argument that does not suit its operand. `why` goes on from its value.
    pub fn misfit(&self, given: &DagArgument, wanted: &Wanted, why: &str) -> Box<Problem> {
        let class = wanted.class.label();
        let value = match (given.value.view(), &given.name) {
            (View::Def(def), _) => def.label().into_owned(),
            (View::Unset, Some(name)) => format!("${name}"),
            _ => format!("{:.40}", given.value),
        };
        let message = format!(
            "`{}` of `{}` takes `{class}`, but `{value}` {why}",
            wanted.label,
            self.instruction.0.label()
        );
        let mut problem = self
            .problem(given.spot.clone(), message)
            .because(wanted.spot.clone(), "the operand")
            .because(self.head(), "the instruction");
        if given.name.is_some()
            && given.value.as_record().is_some()
            && wanted.class.name_value().is_some()
        {
            let change = TextChange::Replace(value, class.to_string());
            problem = problem.mended_by(
                format!("Change to `{class}`"),
                given.spot.clone().only(Aspect::Value),
                change,
            );
        }
        problem.into()
    }

    /// The problem of one name with two classes.
    pub fn two_classes(&self, first: &DagArgument, second: &DagArgument) -> Box<Problem> {
        let name = second.name.as_deref().unwrap_or_default();
        let message = format!(
            "`${name}` is a `{:.40}` here, but a `{:.40}` elsewhere",
            second.value, first.value
        );
        self.problem(second.spot.clone(), message)
            .about(name)
            .because(first.spot.clone(), "the other")
            .into()
    }
}
