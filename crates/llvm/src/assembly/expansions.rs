//! `PseudoInstExpansion`: the one real instruction that a pseudo-instruction becomes.

use td_sema::Fields;
use td_sema::problem::Spot;

use super::call::{Checked, DagArgument, InstructionDag, Wanted};
use crate::instruction::{Instruction, Operand};
use crate::operands::{its_operands, with_lists};
use crate::{Rule, generators};

/// The first thing that is wrong in a pseudo-instruction's expansion.
pub(super) fn check(pseudo: Instruction) -> Checked {
    let Some(call) = InstructionDag::of(
        pseudo.0,
        "ResultInst",
        Rule::PseudoExpansion,
        generators::LOWERING,
    )?
    else {
        return Ok(());
    };
    let real = call.instruction.0;
    if let Some(flag) = ["isPseudo", "isCodeGenOnly"]
        .into_iter()
        .find(|flag| real.flag(flag))
    {
        let message = format!(
            "`{}` has `{flag}` set, and an expansion must give a real instruction",
            real.label()
        );
        let cause = Spot::field(flag).of(real.def_id());
        return Err(call
            .problem(call.head(), message)
            .because(cause, "it is set here")
            .into());
    }
    let operands = &call.constraints.operands;
    if operands.len() != call.given.len() {
        let labels: Vec<_> = operands.iter().map(Operand::dollar_name).collect();
        return Err(call.wrong_count(&labels));
    }
    for (given, operand) in call.given.iter().zip(operands) {
        let Some(whole) = call.whole(operand) else {
            continue;
        };
        if given.value.as_dag().is_none() {
            check_argument(&call, pseudo, given, &whole)?;
            continue;
        }
        let inner = DagArgument::all_in(given.value, &given.spot);
        if inner.len() != operand.parts().len() {
            return Err(call.misfit(given, &whole, "has another number of parts"));
        }
        if inner.len() > 1 {
            for (given, wanted) in inner.iter().zip(call.parts(operand)) {
                check_argument(&call, pseudo, given, &wanted)?;
            }
        }
    }
    Ok(())
}

fn check_argument(
    call: &InstructionDag,
    pseudo: Instruction,
    given: &DagArgument,
    wanted: &Wanted,
) -> Checked {
    if given.is_number() || given.register().is_some() || given.is_no_register() {
        return Ok(());
    }
    let Some(class) = given.value.as_record() else {
        return Err(call.misfit(given, wanted, "is no class; write that before the name"));
    };
    if class.id != wanted.class.id {
        let why = "is another; an expansion needs that very class, a register or a number";
        return Err(call.misfit(given, wanted, why));
    }
    let name = given.name.as_deref().unwrap_or_default();
    if pseudo.fixed_operands().iter().any(|own| own.is_named(name)) {
        return Ok(());
    }
    let own = pseudo.0.label();
    let it_has = its_operands(pseudo);
    if name.is_empty() {
        let message = format!("this needs the name of an operand of `{own}`{it_has}");
        return Err(call.problem(given.spot.clone(), message).into());
    }
    let message = format!("the expansion names `${name}`, which is no operand of `{own}`");
    let known = pseudo.operand_names();
    let problem = call
        .problem(given.letters(), message)
        .about(name)
        .suggesting(given.letters(), known.iter().map(AsRef::as_ref), &it_has);
    Err(with_lists(problem, None).into())
}
