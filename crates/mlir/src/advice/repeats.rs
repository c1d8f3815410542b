//! Mnemonics, flags, options and cases that are there twice.

use rustc_hash::FxHashMap;
use td_eval::{Record, Snapshot};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;

use crate::entity::Entity;
use crate::rule::{Problem, Report, Rule, doubted};
use crate::{PASS, enums};

/// How many bytes of a value a message has.
const VALUE_WIDTH: usize = 60;

/// The problem of an entity that has one of the `earlier` names. Its own is added to those.
pub(super) fn of_name<'a>(
    entity: Entity<'a>,
    earlier: &mut FxHashMap<String, Record<'a>>,
) -> Option<Problem> {
    let name = entity
        .ir_name()
        .filter(|name| !has_other_name(entity, name))?;
    let first = earlier.insert(name.clone(), entity.record)?;
    let message = format!("`{name}` is the name of `{}` already", first.label());
    let spot = Spot::field(entity.mnemonic_field());
    Some(repeated(spot, &message, Spot::name_of(first)).about_word(&name))
}

pub(super) fn check_enums(snapshot: &Snapshot, report: &mut Report) {
    for record in enums(snapshot) {
        let fields: &[&str] = if record.is_a("BitEnumAttr") || record.is_a("BitEnumBase") {
            &["symbol", "str"]
        } else {
            &["symbol", "str", "value"]
        };
        report.add(record.id, &repeats(record, "enumerants", fields));
    }
}

pub(super) fn check_passes(snapshot: &Snapshot, report: &mut Report) {
    let mut flags = FxHashMap::default();
    for pass in snapshot.derived_from(PASS) {
        let mut problems = repeats(pass, "options", &["cppName", "argument"]);
        let flag = pass.text("argument");
        if let Some(first) = flags.insert(flag.clone(), pass) {
            let message = format!("`-{flag}` is the flag of `{}` already", first.label());
            problems.push(repeated(
                Spot::field("argument"),
                &message,
                Spot::name_of(first),
            ));
        }
        report.add(pass.id, &problems);
    }
}

/// Whether a type or an attribute is registered under another name, as one is that shares its mnemonic on purpose.
fn has_other_name(entity: Entity, name: &str) -> bool {
    ["typeName", "attrName"]
        .iter()
        .filter_map(|field| entity.record.get(field)?.as_str())
        .any(|own| name.get(1..) != Some(&own))
}

fn repeated(spot: Spot, message: &str, first: Spot) -> Problem {
    doubted(Rule::RepeatedSpelling, spot, message).because(first, "the first")
}

/// The defs in a list that have the same value as an earlier one in one of some fields, of which the first names them.
fn repeats(record: Record, list: &'static str, fields: &[&str]) -> Vec<Problem> {
    let spot = |index: usize| Spot::field(list).then(Step::Item(index));
    let mut seen = FxHashMap::default();
    let mut problems = Vec::new();
    for (index, item) in record.records_in(list).enumerate() {
        let mut clash = None;
        for &field in fields {
            if let Some(value) = item.get(field)
                && let Some(earlier) = seen.insert((field, value.value), (index, item))
            {
                clash.get_or_insert((field, value, earlier));
            }
        }
        let Some((field, value, (first, other))) = clash else {
            continue;
        };
        let name = item.text(fields[0]);
        let message = if field == fields[0] {
            format!("`{name}` is in the list already")
        } else {
            let other = other.text(fields[0]);
            format!("`{name}` has the same `{field}` as `{other}`, {value:.VALUE_WIDTH$}")
        };
        let mut problem = repeated(spot(index), &message, spot(first)).about_word(&name);
        if item.name_value().is_some() {
            problem = problem.because(Spot::name_of(item), "it is defined here");
        }
        problems.push(problem);
    }
    problems
}
