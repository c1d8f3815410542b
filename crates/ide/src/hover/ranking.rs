//! The fields that the hover of a record lists: those that its def sets most directly come first.

use td_eval::{ClassId, Field, Record, TypeKind, Val, View};
use td_llvm::instruction::Instruction;
use td_sema::display::short_number;
use td_sema::words::counted;

use crate::doc::Block;
use crate::{backend, render};

/// How many fields a hover lists, and how many of a record's it looks at.
const MOST_FIELDS: usize = 20;
const MOST_FIELDS_RANKED: usize = 2000;

/// With up to this many fields, they come before what is derived from them.
pub(super) const FEW_FIELDS: usize = 4;

/// How many of an instruction's fields are listed beside its summary.
const MOST_SETTINGS: usize = 8;

/// How far from the def a field gets its value, or `None` if it has its declaration's default.
fn distance(record: Record, field: Field, val: Val) -> Option<usize> {
    let in_class =
        |class: ClassId| Some(record.eval().class_named(class)?.field(field.name)?.1.value);
    let history = record.history(field.name);
    let depth = history
        .iter()
        .filter(|step| step.wins)
        .map(|step| step.through.len())
        .min()
        .unwrap_or(0);
    if depth > 0 && field.owner.and_then(in_class) == Some(val.value) {
        return None;
    }
    // What the def's own arguments decide is as near as what its parent sets.
    let is_from_arguments = record
        .parents()
        .iter()
        .filter_map(|&parent| in_class(parent))
        .any(|inherited| inherited != val.value);
    Some(if is_from_arguments {
        depth.min(1)
    } else {
        depth * 2
    })
}

/// Whether a value is zero, empty or unset.
fn says_nothing(val: Val) -> bool {
    match val.view() {
        View::List(_) => val.items().len() == 0,
        View::Dag(dag) => dag.args().len() == 0,
        View::Unset => true,
        _ => val.as_int() == Some(0) || val.as_str().is_some_and(|text| text.is_empty()),
    }
}

/// The fields that are worth showing, those set nearest first. Of a small record that is all, and otherwise those that
/// are set to something, or by the def itself.
fn ranked<'a>(record: Record<'a>) -> Vec<(Option<usize>, Field, Val<'a>)> {
    let total = record.fields().len();
    let all = record
        .fields()
        .take(MOST_FIELDS_RANKED)
        .map(|(field, val)| (distance(record, field, val), field, val));
    let is_shown = |&(distance, _, val): &(Option<usize>, Field, Val)| {
        total <= FEW_FIELDS || distance == Some(0) || (distance.is_some() && !says_nothing(val))
    };
    let mut ranked: Vec<_> = all.filter(is_shown).collect();
    ranked.sort_by_key(|&(distance, ..)| distance.unwrap_or(usize::MAX));
    ranked
}

/// An instruction's other fields, filled into lines. A flag that is set is just its name.
pub(super) fn settings(instruction: Instruction) -> String {
    let eval = instruction.0.eval();
    let mut fields = ranked(instruction.0);
    fields.retain(|&(_, field, val)| {
        !says_nothing(val) && !backend::is_in_summary(instruction, &eval.text(field.name))
    });
    let setting = |(_, field, val): (_, Field, Val)| {
        let name = eval.text(field.name);
        if eval.type_kind(field.ty) == TypeKind::Bit && val.as_int() == Some(1) {
            return name.into_owned();
        }
        format!(
            "{name} = {}",
            short_number(val).unwrap_or_else(|| render::value(val))
        )
    };
    render::wrapped(fields.into_iter().map(setting), MOST_SETTINGS)
}

/// The fields, those set nearest first, and how many are shown.
pub(super) fn values(record: Record, tells_dags: bool) -> (Block, usize) {
    let total = record.fields().len();
    let mut ranked = ranked(record);
    // A class's members have a line of their own.
    let members = td_llvm::registers::members_field(record);
    ranked.retain(|(_, field, _)| members != Some(&record.eval().text(field.name)));
    let is_dag = |val: Val| val.as_dag().is_some();
    let before = ranked.len();
    ranked.retain(|&(_, _, val)| !(tells_dags && (is_dag(val) || val.items().any(is_dag))));
    let total = total - (before - ranked.len());
    let mut lines = Vec::new();
    for &(_, field, val) in ranked.iter().take(MOST_FIELDS) {
        let anonymous = val.as_record().filter(|&own| own.is_anonymous());
        let number = anonymous.map_or(String::new(), |own| format!("  // {}", own.name()));
        lines.push(format!(
            "{} = {}{number}",
            record.eval().text(field.name),
            render::value(val)
        ));
    }
    let shown = lines.len();
    match (ranked.len() - shown, total - ranked.len()) {
        (0, 0) => {}
        (0, defaults) => lines.push(format!(
            "// and {} empty or at the default",
            counted(defaults, "field")
        )),
        (set, defaults) => lines.push(format!(
            "// not shown: {set} set, {defaults} empty or at the default"
        )),
    }
    (Block::Source(lines.join("\n")), shown)
}
