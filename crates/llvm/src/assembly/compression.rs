//! `CompressPat`: a shorter instruction that does the same.

use td_eval::{Record, View};
use td_sema::Fields;
use td_sema::problem::Spot;

use super::call::{Checked, DagArgument, InstructionDag, Wanted, is_member, is_subclass};
use crate::registers::Registers;
use crate::{Rule, generators};

/// Since this version, the parts of a complex operand are given one by one, a tied input may be left
/// out on both sides, and the output may have other classes than its instruction.
const LENIENT_SINCE: u32 = 21;
/// Since this version, a `RegisterOperand` takes no number.
const NO_NUMBER_SINCE: u32 = 22;

/// The first thing that is wrong in a compression.
pub(super) fn check(record: Record, registers: &Registers) -> Checked {
    let call =
        |field| InstructionDag::of(record, field, Rule::Compression, generators::COMPRESSION);
    let Some((input, output)) = call("Input")?.zip(call("Output")?) else {
        return Ok(());
    };
    let is_lenient = record.eval().root().llvm_version >= LENIENT_SINCE;
    let long = wanted(&input, is_lenient, is_lenient)?;
    let short = wanted(&output, is_lenient, true)?;
    let [long_size, short_size] =
        [&input, &output].map(|call| call.instruction.0.number("Size").unwrap_or(0));
    if short_size >= long_size {
        let [long, short] = [&input, &output].map(|call| call.instruction.0);
        let message = format!(
            "`{}` has {short_size} bytes, which is not less than the {long_size} of `{}`",
            short.label(),
            long.label()
        );
        return Err(output
            .problem(output.head(), message)
            .because(Spot::field("Size").of(short.def_id()), "its size")
            .into());
    }
    for (call, wanted, is_exact) in [(&input, &long, false), (&output, &short, !is_lenient)] {
        for (given, wanted) in call.given.iter().zip(wanted) {
            if let Some(why) = misfit(registers, given, wanted.class, is_exact) {
                return Err(call.misfit(given, wanted, why));
            }
        }
    }
    if let Some(place) = first_tie(&output).filter(|_| output.given.len() > short.len()) {
        check_written_tie(&output, place, short.len())?;
    }
    check_names(&input, &output)?;
    for (given, wanted) in input
        .given
        .iter()
        .zip(&long)
        .filter(|_| !record.flag("isCompressOnly"))
        .chain(output.given.iter().zip(&short))
    {
        let class = wanted.class;
        let lacks_test = class
            .get("MCOperandPredicate")
            .is_some_and(|test| matches!(test.view(), View::Unset));
        if class.is_a("Operand") && lacks_test && given.register().is_none() {
            let message = format!(
                "a compression tests `{}` with the `MCOperandPredicate` of `{}`, which has none",
                wanted.label,
                class.label()
            );
            return Err(input
                .problem(given.spot.clone(), message)
                .because(Spot::name_of(class), "the class")
                .into());
        }
    }
    Ok(())
}

/// What each argument is for. Tied inputs take none, and arguments that are written for them come last and are not read.
fn wanted<'a>(
    call: &InstructionDag<'a>,
    in_parts: bool,
    may_skip_ties: bool,
) -> Checked<Vec<Wanted<'a>>> {
    let constraints = &call.constraints;
    let mut wanted = Vec::new();
    let mut labels = Vec::new();
    for (place, operand) in constraints.operands.iter().enumerate() {
        let own = if in_parts {
            call.parts(operand)
        } else {
            Vec::from_iter(call.whole(operand))
        };
        labels.extend(own.iter().map(|wanted| wanted.label.clone()));
        if constraints.output_of(place).is_none() {
            wanted.extend(own);
        }
    }
    if may_skip_ties && call.given.len() != labels.len() {
        labels = wanted.iter().map(|wanted| wanted.label.clone()).collect();
    }
    if call.given.len() != labels.len() {
        return Err(call.wrong_count(&labels));
    }
    Ok(wanted)
}

/// The place among the arguments of the first tied input.
fn first_tie(call: &InstructionDag) -> Option<usize> {
    (0..call.constraints.operands.len()).find(|&place| call.constraints.output_of(place).is_some())
}

/// An argument for a tied input pushes the others out of the `read` ones, and with them their names.
fn check_written_tie(call: &InstructionDag, place: usize, read: usize) -> Checked {
    let (read, unread) = call.given.split_at(read);
    let is_lost = |given: &&DagArgument| {
        given.name.is_some() && read.iter().all(|other| other.name != given.name)
    };
    let Some((lost, tie)) = unread.iter().find(is_lost).zip(call.given.get(place)) else {
        return Ok(());
    };
    let message = format!(
        "a compression leaves out the tied input of `{}`; with it, `${}` is not read",
        call.instruction.0.label(),
        lost.name.as_deref().unwrap_or_default()
    );
    Err(call
        .problem(tie.spot.clone(), message)
        .because(lost.spot.clone(), "this is not read")
        .into())
}

/// Why an argument does not suit an operand of this class.
fn misfit(
    registers: &Registers,
    given: &DagArgument,
    class: Record,
    is_exact: bool,
) -> Option<&'static str> {
    let is_class = |def: Record| def.is_a("RegisterClass");
    if given.is_number() {
        let is_register =
            class.is_a("RegisterOperand") && class.eval().root().llvm_version >= NO_NUMBER_SINCE;
        return (is_class(class) || is_register).then_some("is a number");
    }
    let Some(def) = given.value.as_record() else {
        return Some("is neither a class, a register nor a number");
    };
    if given.register().is_some() {
        if class.is_a("Operand") {
            return Some("is a register");
        }
        return (!is_member(registers, def, class)).then_some("is no member of that");
    }
    let is_plain = |def: Record| is_class(def) || def.is_a("Operand");
    match (is_class(def), is_class(class)) {
        _ if def.id == class.id => None,
        _ if is_exact => Some("is another class"),
        (true, true) => (!is_subclass(registers, def, class)).then_some("is not within that"),
        (false, false) => None,
        _ => (is_plain(def) && is_plain(class)).then_some("is something else"),
    }
}

/// Both sides must have the same names, each with one class.
fn check_names(input: &InstructionDag, output: &InstructionDag) -> Checked {
    for given in output.given.iter().filter(|given| names_class(given)) {
        let Some(name) = &given.name else {
            let message = "this needs the `$name` of an operand of the long instruction";
            return Err(output.problem(given.spot.clone(), message).into());
        };
        namesake(given, name, input, "long")?;
    }
    for given in input.given.iter().filter(|given| names_class(given)) {
        let Some(name) = &given.name else { continue };
        let same = namesake(given, name, output, "short")?;
        if same.value.value != given.value.value {
            return Err(input.two_classes(given, same));
        }
    }
    Ok(())
}

/// Whether an argument is a class, and so stands for an operand of the other side.
fn names_class(given: &DagArgument) -> bool {
    given.value.as_def().is_some() && given.register().is_none()
}

/// The last argument of the `other` side that has the name of `given`. `side` is what a message calls that side.
fn namesake<'c, 'a>(
    given: &DagArgument,
    name: &str,
    other: &'c InstructionDag<'a>,
    side: &str,
) -> Checked<&'c DagArgument<'a>> {
    if let Some(same) = other.given.iter().rfind(|own| own.name == given.name) {
        return Ok(same);
    }
    let message = format!("`${name}` is not in the {side} instruction");
    let known = other.given.iter().filter_map(|own| own.name.as_deref());
    let problem = other
        .problem(given.letters(), message)
        .about(name)
        .suggesting(given.letters(), known, "")
        .because(other.head(), format!("the {side} instruction"));
    Err(problem.into())
}
