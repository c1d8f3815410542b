//! What the generators refuse in registers, in their classes and in the sets that make those.

use td_eval::{Derived, Record, Snapshot};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;
use td_sema::words::counted;

use super::{REGISTER, Registers, SET_FIELDS, TUPLES};
use crate::values::has_operator;
use crate::{Problem, Report, Rule, generators};

/// The highest `AllocationPriority`. It has had five bits since LLVM 16.
const HIGHEST_PRIORITY: i64 = 31;
const FIVE_BIT_PRIORITY_SINCE: u32 = 16;

/// The problems of a root's registers.
pub struct RegisterProblems(pub Report);

impl Derived for RegisterProblems {
    fn derive(snapshot: &Snapshot) -> RegisterProblems {
        let registers = snapshot.derived::<Registers>();
        let mut report = Report::default();
        for register in snapshot.derived_from(REGISTER) {
            report.add(register.id, parts_problem(register).as_slice());
        }
        for tuples in snapshot.derived_from(TUPLES) {
            let in_sets = registers.set_problem(tuples, "SubRegs");
            report.add(
                tuples.id,
                in_sets.or_else(|| parts_problem(tuples)).as_slice(),
            );
        }
        for (class, field) in SET_FIELDS {
            for set in snapshot.derived_from(class) {
                let problems = [
                    registers.set_problem(set, field),
                    registers.order_problem(set),
                    class_problem(set),
                ];
                report.add(set.id, &Vec::from_iter(problems.into_iter().flatten()));
            }
        }
        RegisterProblems(report)
    }
}

fn definition_problem(spot: Spot, message: String) -> Problem {
    Problem::new(
        Rule::RegisterDefinition,
        generators::REGISTERS,
        spot,
        message,
    )
}

/// A register, like a tuple, needs an index of its own for each part.
fn parts_problem(register: Record) -> Option<Problem> {
    let indices: Vec<_> = register.records_in("SubRegIndices").collect();
    let parts = register.items("SubRegs").count();
    let name = register.label();
    if indices.len() != parts || (parts < 2 && register.is_a(TUPLES)) {
        let message = format!(
            "`{name}` has {} and {} in `SubRegIndices`",
            counted(parts, "sub-register"),
            indices.len()
        );
        let rule = if indices.len() == parts {
            "a tuple has at least two"
        } else {
            "each needs one index"
        };
        return Some(
            definition_problem(Spot::field("SubRegs"), format!("{message}; {rule}"))
                .because(Spot::field("SubRegIndices"), "its indices"),
        );
    }
    let repeated = (1..indices.len()).find(|&place| {
        indices[..place]
            .iter()
            .any(|earlier| earlier.id == indices[place].id)
    })?;
    let spot = Spot::field("SubRegIndices").then(Step::Item(repeated));
    Some(definition_problem(
        spot,
        format!(
            "`{}` names two parts of `{name}`",
            indices[repeated].label()
        ),
    ))
}

fn class_problem(class: Record) -> Option<Problem> {
    if class.get("RegTypes")?.items().len() == 0 {
        return Some(definition_problem(
            Spot::field("RegTypes"),
            format!("`{}` needs at least one type", class.label()),
        ));
    }
    let priority = class
        .number("AllocationPriority")
        .filter(|priority| !(0..=HIGHEST_PRIORITY).contains(priority))?;
    let message =
        format!("`AllocationPriority` is {priority}, and must be from 0 to {HIGHEST_PRIORITY}");
    (class.eval().root().llvm_version >= FIVE_BIT_PRIORITY_SINCE)
        .then(|| definition_problem(Spot::field("AllocationPriority"), message))
}

impl Registers {
    /// The innermost part of a set expression that has no value. None if that is another set, which has the problem itself.
    fn set_problem(&self, record: Record, field: &'static str) -> Option<Problem> {
        let mut value = record.get(field)?;
        // The members are known already, so only a set that has none is evaluated again.
        if field != "AltOrders" && self.members(record.id)?.is_ok() {
            return None;
        }
        let (way, message) = crate::sets::way_to_failure(value, |part| self.evaluate(part).err())?;
        let mut spot = Spot::field(field);
        for (step, part) in way {
            let only_removes = has_operator(value, "and")
                || (has_operator(value, "sub") && step != Step::Argument(0));
            // Any def can be taken out of a set, to no effect.
            if step != Step::Operator
                && part.as_record().is_some_and(|def| {
                    def.id != record.id && (only_removes || self.members(def.id).is_some())
                })
            {
                return None;
            }
            spot = spot.then(step);
            value = part;
        }
        Some(Problem::new(
            Rule::RegisterSet,
            generators::REGISTERS,
            spot,
            message,
        ))
    }

    /// Another order of allocation may hold only members of its class.
    fn order_problem(&self, class: Record) -> Option<Problem> {
        let members = self
            .class(class.id)
            .filter(|_| class.items("AltOrders").next().is_some())?;
        for (index, order) in class.items("AltOrders").enumerate() {
            let Ok(order) = self.evaluate(order) else {
                return self.set_problem(class, "AltOrders");
            };
            if let Some(&outsider) = order.iter().find(|&&reg| !members.contains(reg)) {
                let message = format!(
                    "`{}` is in this order, but is no member of `{}`",
                    self[outsider].name,
                    class.label()
                );
                let problem = Problem::new(
                    Rule::RegisterSet,
                    generators::REGISTERS,
                    Spot::field("AltOrders").then(Step::Item(index)),
                    message,
                );
                return Some(problem.because(Spot::field("MemberList"), "its members"));
            }
        }
        None
    }
}
