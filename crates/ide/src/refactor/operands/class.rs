//! Change an operand to a sub- or superclass, in the operand list and the patterns at once.
//!
//! ```text
//! (ins GPR:$src), [(use GPR:$src)]   =>   (ins tGPR:$src), [(use tGPR:$src)]
//! ```

use std::sync::Arc;

use rustc_hash::FxHashMap;
use td_eval::{Evaluation, Location, Record, RecordId, Val, Value, View};
use td_isa::registers::{RegisterClass, Registers, wrappers};

use super::linked::Operand;
use crate::refactor::actions::{Action, Plan, Request};
use crate::refactor::edit::Edit;
use crate::refactor::proof::{Change, Of};

/// How many classes are offered in each direction, the nearest first.
const NEAREST: usize = 8;

pub(in crate::refactor) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    let operand: Operand = Operand::at(request.a, request.file, request.range.start())?;
    let site: td_eval::Site =
        request.session.site_of(Location { file: request.file, range: operand.class.text_range() })?;
    let td_eval::facts::Target::Def(def) = request.session.facts(site.unit).name_at(site.span.start)?.target else {
        return None;
    };
    let own: Record = request.session.val(def).as_record()?;
    let class: RecordId = wrappers::register_class(own)?.id;
    let registers: Arc<Registers> = crate::target::registers(request.a).ok()?;
    let class: &RegisterClass = registers.class(class)?;
    let (inner, outer): (Vec<RecordId>, Vec<RecordId>) = (registers.subclasses(class), registers.superclasses(class));
    let mut peers: FxHashMap<RecordId, Vec<Record>> = FxHashMap::default();
    for peer in wrappers::peers(own).into_iter().filter(|peer| peer.name_value().is_some()) {
        wrappers::register_class(peer).into_iter().for_each(|class| peers.entry(class.id).or_default().push(peer));
    }
    for (relation, classes) in [("subclass", inner), ("superclass", outer)] {
        for other in classes.iter().filter_map(|class| peers.get(class)).flatten().take(NEAREST) {
            let title: String =
                format!("Change `{}:{}` to the {relation} `{}`", own.name(), operand.name.text(), other.name());
            actions.push(Action::new(title, plan(request, &operand, other.name().into_owned())));
        }
    }
    Some(())
}

fn plan(request: &Request, operand: &Operand, new: String) -> Plan {
    let mut edit: Edit = Edit::default();
    operand.twins().into_iter().for_each(|range| edit.replace(Location { file: request.file, range }, &*new));
    let (old, name): (String, String) = (operand.class.text().to_owned(), operand.name.text()[1..].to_owned());
    let written: String = new.clone();
    let intent = move |_: Of, change: Change| -> bool {
        match change {
            Change::Value(change) => {
                change.old.is_some() && change.new.as_ref().is_some_and(|text| text.contains(&written))
            }
            Change::Added(item) | Change::Removed(item) => item.is_anonymous,
            _ => false,
        }
    };
    Plan::new(edit, intent).checked(move |before, after| agrees(before.session, after, [&old, &new], &name))
}

/// A parent may give the same operand its class too, and would then contradict the def.
fn agrees(before: &Evaluation, after: &Evaluation, classes: [&str; 2], name: &str) -> Result<(), String> {
    let known: Vec<String> = mixed(before, classes, name);
    match mixed(after, classes, name).into_iter().find(|record| !known.contains(record)) {
        Some(record) => Err(format!(
            "`{record}` also has `{}:${name}` from another statement; `:swap` in tdrepl changes both",
            classes[0]
        )),
        None => Ok(()),
    }
}

/// The records that give the operand both classes.
fn mixed(session: &Evaluation, classes: [&str; 2], name: &str) -> Vec<String> {
    let defs: [Option<Value>; 2] = classes.map(|class| session.record(class).map(|record| record.def().value));
    let mut known: FxHashMap<Value, u8> = FxHashMap::default();
    let has_both = |record: &Record| -> bool {
        record.fields().fold(0, |all, (_, val)| all | given(val, defs, name, &mut known)) == 3
    };
    session.records().filter(has_both).map(|record| record.name().into_owned()).collect()
}

/// A bit for each of `defs` that the value gives to the operand.
fn given(val: Val, defs: [Option<Value>; 2], name: &str, known: &mut FxHashMap<Value, u8>) -> u8 {
    if !matches!(val.view(), View::Dag(_) | View::List(_)) {
        return 0;
    } else if let Some(&bits) = known.get(&val.value) {
        return bits;
    }
    let named = val.as_dag().into_iter().flat_map(|dag| dag.args()).filter(|(_, own)| own.as_deref() == Some(name));
    let own: u8 = named
        .filter_map(|(arg, _)| defs.iter().position(|&def| def == Some(arg.value)))
        .fold(0, |all, bit| all | 1 << bit);
    let inner = |child: Val| -> u8 { stacker::maybe_grow(128 << 10, 2 << 20, || given(child, defs, name, known)) };
    let bits: u8 = val.children().map(inner).fold(own, |all, bits| all | bits);
    *known.entry(val.value).or_insert(bits)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::{check, check_not_offered};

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
        check_not_offered("Change `Low:$a` to the subclass", &source.replace("‸GPR", "‸Low"));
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
            expect!["refused: `A` also has `GPR:$a` from another statement; `:swap` in tdrepl changes both"],
        );
    }
}
