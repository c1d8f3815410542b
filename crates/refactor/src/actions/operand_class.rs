//! Change an operand to a sub- or superclass, in the operand list and the patterns at once.
//!
//! ```text
//! (ins GPR:$src), [(use GPR:$src)]   =>   (ins tGPR:$src), [(use tGPR:$src)]
//! ```

use rustc_hash::FxHashMap;
use td_diff::{Change, Diff};
use td_eval::facts::Target;
use td_eval::{Fold, Holder, Location, Record, Val};
use td_llvm::registers::{Registers, wrappers};
use td_sema::{Code, Edit};

use super::Action;
use crate::linked::WrittenOperand;
use crate::request::Request;
use crate::{Plan, Refused};

/// How many classes are offered in each direction, the nearest first.
const MOST_OFFERED: usize = 8;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    actions(request).unwrap_or_default()
}

fn actions(request: &Request) -> Option<Vec<Action>> {
    let operand = WrittenOperand::at(&request.analysis.tree(request.file), request.range.start())?;
    let token = Code::token_at(
        request.eval,
        request.file,
        operand.class.text_range().start(),
    )?;
    let Target::Def(def) = token.target()? else {
        return None;
    };
    let own = request.eval.def(def)?;
    let class = wrappers::register_class(own)?;
    let registers = request.analysis.snapshot.derived::<Registers>();
    let class = registers.class(class.id)?;
    let mut peers = FxHashMap::<_, Vec<Record>>::default();
    for peer in wrappers::peers(own) {
        if let (Some(class), Some(_)) = (wrappers::register_class(peer), peer.name_value()) {
            peers.entry(class.id).or_default().push(peer);
        }
    }
    let mut actions = Vec::new();
    for (relation, classes) in [
        ("subclass", registers.subclasses(class)),
        ("superclass", registers.superclasses(class)),
    ] {
        for other in classes
            .iter()
            .filter_map(|class| peers.get(class))
            .flatten()
            .take(MOST_OFFERED)
        {
            let title = format!(
                "Change `{}:{}` to the {relation} `{}`",
                own.name(),
                operand.name.text(),
                other.name()
            );
            actions.push(Action::new(
                title,
                plan(request, &operand, other.name().into_owned()),
            ));
        }
    }
    Some(actions)
}

fn plan(request: &Request, operand: &WrittenOperand, new: String) -> Plan {
    let edit = Edit::replacing(
        operand.twins().into_iter().map(|range| Location {
            file: request.file,
            range,
        }),
        &new,
    );
    let old = operand.class.text().to_owned();
    let name = operand.name.text()[1..].to_owned();
    let class = new.clone();
    let intent = move |change: Change| match change {
        Change::Field(change) => {
            let mut has_class = Fold::new(|val: Val, inside| inside || is_def(val, &class));
            change.values().is_some_and(|(_, new)| has_class.of(new))
        }
        Change::Added(item) | Change::Removed(item) => item.is_anonymous,
        _ => false,
    };
    Plan::new(edit, intent).checked(move |_, _, diff| agrees(diff, [&old, &new], &name))
}

fn is_def(val: Val, name: &str) -> bool {
    val.as_record().is_some_and(|record| record.name() == name)
}

/// Refuses if a record comes to give the operand both classes, as when a parent names it too.
fn agrees(diff: &Diff, classes: [&str; 2], name: &str) -> Result<(), Refused> {
    // The sum has a bit for each of the classes that a value gives to the operand.
    let step = |val: Val, mut given: u8| {
        for (arg, _) in val
            .as_dag()
            .into_iter()
            .flat_map(|dag| dag.args())
            .filter(|(_, own)| own.as_deref() == Some(name))
        {
            if let Some(bit) = classes.iter().position(|class| is_def(arg, class)) {
                given |= 1 << bit;
            }
        }
        given
    };
    let mut before = Fold::new(step);
    let mut after = Fold::new(step);
    for change in &diff.changes {
        let (old, new) = match change {
            Change::Field(change) => (change.pair.old.as_record(), change.pair.new),
            Change::Added(item) => (None, item.holder),
            _ => continue,
        };
        if let Holder::Record(new) = new
            && after.of_record(new) == 0b11
            && old.is_none_or(|old| before.of_record(old) != 0b11)
        {
            return Err(Refused(format!(
                "`{}` also has `{}:${name}` from another statement; `:swap` in tdrepl changes both",
                new.name(),
                classes[0]
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{check, check_not_offered};

    const CLASSES: &str = "//- base.td
def add; def ins; def use; class Register; def R0 : Register; def R1 : Register;
class RegisterClass<dag d> { dag MemberList = d; int Size = 32; int Alignment = 32; }
def GPR : RegisterClass<(add R0, R1)>; def Low : RegisterClass<(add R0)>; def High : RegisterClass<(add R1)>;
class RegisterOperand<RegisterClass c> { RegisterClass RegClass = c; }
def GPROp : RegisterOperand<GPR>; def LowOp : RegisterOperand<Low>;
class I<dag i, list<dag> p> { dag Ins = i; list<dag> Pattern = p; }
class Using<dag i> : I<i, [(use GPR:$a)]>;
//- main.td
include \"base.td\"
";

    #[test]
    fn changes_the_list_and_the_pattern() {
        let source = format!("{CLASSES}def A : I<(ins ‸GPR:$a, GPR:$b), [(use GPR:$a, GPR:$b)]>;");
        check(
            "Change `GPR:$a` to the subclass `Low`",
            &source,
            expect![[r#"
                include "base.td"
                def A : I<(ins Low:$a, GPR:$b), [(use Low:$a, GPR:$b)]>;"#]],
        );
        check_not_offered(
            "Change `Low:$a` to the subclass",
            &source.replace("‸GPR", "‸Low"),
        );
    }

    #[test]
    fn a_register_operand_becomes_another() {
        check(
            "Change `LowOp:$a` to the superclass `GPROp`",
            &format!("{CLASSES}def A : I<(ins LowOp:$‸a), []>;"),
            expect![[r#"
                include "base.td"
                def A : I<(ins GPROp:$a), []>;"#]],
        );
    }

    #[test]
    fn refuses_to_contradict_a_parents_pattern() {
        check(
            "Change `GPR:$a` to the subclass `Low`",
            &format!("{CLASSES}def A : Using<(ins ‸GPR:$a)>;"),
            expect![
                "refused: `A` also has `GPR:$a` from another statement; `:swap` in tdrepl changes both"
            ],
        );
    }
}
