//! What every generator asks of an instruction: sound operand lists, and values in its flags.

use rustc_hash::FxHashSet;
use td_eval::{Name, Record, Run, Snapshot, Type, View};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::{Aspect, Spot, TextChange};
use td_sema::words::counted;

use crate::flags::FLAGS_FIELD;
use crate::instruction::{INSTRUCTION, Instruction, Operand, OperandList};
use crate::values::operator_name;
use crate::{Problem, Rule, generators};

/// The classes whose defs can stand in an operand list.
const OPERAND_CLASSES: [&str; 7] = [
    "Operand",
    "RegisterOperand",
    "RegisterClass",
    "RegisterClassLike",
    "RegClassByHwMode",
    "PointerLikeRegClass",
    "unknown_class",
];
/// The bits of `Instruction` that may stay `?`, or that only some generators read.
const OPEN_BITS: [&str; 5] = [
    "mayLoad",
    "mayStore",
    "hasSideEffects",
    "hasCompleteDecoder",
    "isAsmParserOnly",
];
/// Its other fields that need a value.
const NEEDED: [&str; 9] = [
    "OutOperandList",
    "InOperandList",
    "Namespace",
    "AsmString",
    "Constraints",
    "Defs",
    "Uses",
    "Itinerary",
    "Size",
];

fn problem(spot: Spot, message: String) -> Problem {
    Problem::new(Rule::OperandList, generators::INSTRUCTIONS, spot, message)
}

/// What is wrong in its `outs` and `ins`.
pub(super) fn problems(instruction: Instruction) -> Vec<Problem> {
    let mut problems = Vec::new();
    for list in OperandList::ALL {
        let Some(dag) = instruction.0.dag(list.field()) else {
            continue;
        };
        let written = format!("{:.40}", dag.operator());
        let wanted = list.operator();
        if written != wanted {
            let spot = Spot::field(list.field()).then(Step::Operator);
            let message = format!(
                "`{}` must begin with `{wanted}`, not `{written}`",
                list.field()
            );
            let change = TextChange::Replace(written, wanted.to_owned());
            problems.push(problem(spot.clone(), message).mended_by(
                format!("Change to `{wanted}`"),
                spot,
                change,
            ));
        }
    }
    let mut names = Vec::<(String, Spot)>::new();
    for operand in instruction.fixed_operands() {
        problems.extend(class_problem(&operand).or_else(|| parts_problem(&operand)));
        let parts = operand
            .value
            .as_dag()
            .into_iter()
            .flat_map(|dag| dag.args().enumerate());
        let parts =
            parts.map(|(index, (_, name))| (name, operand.spot().then(Step::Argument(index))));
        for (name, spot) in [(operand.name.clone(), operand.spot())]
            .into_iter()
            .chain(parts)
        {
            let Some(name) = name else {
                problems.push(problem(
                    spot,
                    format!(
                        "this `{:.40}` needs a name, as in `:$name`",
                        operand.class()
                    ),
                ));
                continue;
            };
            if let Some((_, first)) = names.iter().find(|(known, _)| *known == name) {
                let message = format!(
                    "two operands are named `${name}`; to make them one register, name them apart and tie them in `Constraints`"
                );
                problems.push(
                    problem(spot.clone(), message)
                        .about(&name)
                        .because(first.clone(), "the first"),
                );
            }
            names.push((name.into_owned(), spot));
        }
    }
    problems
}

fn class_problem(operand: &Operand) -> Option<Problem> {
    let spot = operand.spot().only(Aspect::Value);
    let rule = "an operand is a register class, a `RegisterOperand` or an `Operand`";
    let Some(class) = operand.class().as_record() else {
        let message = match operand.class().view() {
            View::Unset => format!("`{}` needs a class: {rule}", operand.dollar_name()),
            _ => format!("`{:.40}` cannot be an operand: {rule}", operand.class()),
        };
        return Some(problem(operand.spot(), message));
    };
    if !OPERAND_CLASSES.iter().any(|base| class.is_a(base)) {
        let parent = class
            .parents()
            .first()
            .map(|parent| class.eval().text(parent.name()));
        let it_is = parent.map_or_else(
            || "a bare def".to_owned(),
            |parent| format!("of class `{parent}`"),
        );
        let message = format!("`{}` is {it_is}, and {rule}", class.label());
        return Some(
            problem(spot, message)
                .about_word(&class.label())
                .because(Spot::name_of(class), "it is defined here"),
        );
    }
    let parts = class
        .dag("MIOperandInfo")
        .filter(|_| class.is_a("Operand"))?;
    if operator_name(parts) == "ops" {
        return None;
    }
    let operator = parts.operator();
    let spot = Spot::field("MIOperandInfo")
        .then(Step::Operator)
        .of(class.def_id());
    Some(problem(
        spot,
        format!("`MIOperandInfo` must begin with `ops`, not `{operator:.40}`"),
    ))
}

/// `(mem $base, $offset):$address` gives each part a name, and nothing else.
fn parts_problem(operand: &Operand) -> Option<Problem> {
    let mut given = operand.value.as_dag()?.args();
    let class = operand.class().as_record()?;
    if given.len() != operand.width() {
        let message = format!(
            "`{}` has {}, and is given {}",
            class.label(),
            counted(operand.width(), "part"),
            counted(given.len(), "name")
        );
        return Some(
            problem(operand.spot(), message)
                .because(Spot::field("MIOperandInfo").of(class.def_id()), "its parts"),
        );
    }
    let index = given.position(|(value, _)| !matches!(value.view(), View::Unset))?;
    let message = format!(
        "a part of `{}` takes only a `$name` here; its class is in `MIOperandInfo`",
        class.label()
    );
    Some(problem(operand.spot().then(Step::Argument(index)), message))
}

/// The fields that the generators read in every instruction.
pub(super) struct NeededFields {
    names: FxHashSet<Name>,
    flags: Option<Name>,
}

impl NeededFields {
    pub fn new(snapshot: &Snapshot) -> NeededFields {
        let mut names = FxHashSet::default();
        for (field, _) in snapshot
            .class(INSTRUCTION)
            .into_iter()
            .flat_map(|class| class.fields())
        {
            let name = snapshot.text(field.name);
            if NEEDED.contains(&&*name) || (field.ty == Type::BIT && !OPEN_BITS.contains(&&*name)) {
                names.insert(field.name);
            }
        }
        NeededFields {
            names,
            flags: snapshot.name(FLAGS_FIELD),
        }
    }

    /// Those that are `?` in a record.
    pub fn problems(&self, record: Record) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut add = |name: Name, message: &str| {
            let name = record.eval().text(name).into_owned();
            let message = format!("`{name}` {message}");
            problems.push(
                Problem::new(
                    Rule::UnsetField,
                    generators::INSTRUCTION_INFO,
                    Spot::field(name.clone()),
                    message,
                )
                .about_word(&name),
            );
        };
        for name in record
            .unset_fields()
            .filter(|name| self.names.contains(name))
        {
            add(name, "is `?`, and every instruction needs a value for it");
        }
        if let Some((field, value)) = self.flags.and_then(|name| record.field(name)) {
            let known = value
                .runs()
                .take_while(|run| matches!(run, Run::Known { .. }));
            let bit: u32 = known.map(Run::width).sum();
            if value.runs().map(Run::width).sum::<u32>() > bit {
                add(
                    field.name,
                    &format!("has no value in bit {bit}: what is put there is `?`"),
                );
            }
        }
        problems
    }
}
