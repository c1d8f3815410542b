//! Replaces operands in the source of chosen records. It follows each dag back to where the
//! operand is written: in the def, in an argument of its defm, or in a shared multiclass or class.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use td_diff::{Change, Report};
use td_eval::{DefId, Evaluation, Fold, Holder, Name, Record, RecordId, Root, Val};
use td_sema::origin::Source;
use td_sema::{Analysis, Binding, Edit, OrderedMap};

use crate::Refused;
use crate::proof::{Edited, in_touched_roots, only_intended};

/// The def of each operand that is to go, and the name that takes its place.
pub type Swaps<'a> = FxHashMap<DefId, &'a str>;

/// A swap that has been proved.
pub struct Swap {
    /// The edit.
    pub edit: Edit,
    /// What it changes in the root.
    pub report: Report,
    /// Records that change although they were not chosen, since they share source with one that was.
    pub others: Vec<String>,
    /// Chosen records that have an old operand from a place that could not be followed.
    pub missed: Vec<String>,
    /// The other roots whose records change.
    pub elsewhere: Vec<(Root, Report)>,
}

/// Gives a function that lists the fields in which a record has one of the old operands in a dag.
pub fn fields_with(swaps: &Swaps) -> impl FnMut(Record) -> Vec<Name> {
    let is_swapped = |val: Val| {
        val.as_record()
            .is_some_and(|record| swaps.contains_key(&record.def_id()))
    };
    let mut holds = Fold::new(move |val: Val, inside: bool| match val.as_dag() {
        Some(dag) => inside || dag.parts().any(|(part, _)| is_swapped(part)),
        // A class that is used as a value is a record of its own.
        None => inside && val.as_record().is_none(),
    });
    move |record| {
        record
            .fields()
            .zip(holds.of_fields(record))
            .filter(|&(_, holds)| holds)
            .map(|((field, _), _)| field.name)
            .collect()
    }
}

/// Works out the edit for the chosen records, and proves it in every root that it touches.
pub fn swap(analysis: &Analysis, swaps: &Swaps, chosen: &[RecordId]) -> Result<Swap, Refused> {
    let eval = &*analysis.snapshot;
    let edit = edit_for(eval, swaps, chosen);
    let names: FxHashSet<_> = chosen.iter().map(|&id| eval.by_id(id).name()).collect();
    let edited = Edited::new(&edit);
    let judge = |root: &Analysis| {
        let trial = edited.trial(root)?;
        trial.adds_no_error(root, &edit, None)?;
        trial.still_builds(root, &edit, false)?;
        let report = only_intended(
            td_diff::compare(&root.snapshot, &trial.snapshot),
            &follows_from_a_swap,
        )?
        .report(None);
        let is_own = root.snapshot.root() == eval.root();
        let missed = if is_own {
            still_holding(eval, &trial.snapshot, swaps, &names, edit.is_empty())
        } else {
            Vec::new()
        };
        Ok((report, missed))
    };
    let mut results = in_touched_roots(analysis, &edit, &|_, _, _| {}, judge)?;
    let (_, (report, missed)) = results.remove(0);
    let changed = report
        .records
        .values
        .iter()
        .flat_map(|change| &change.names);
    let others: BTreeSet<_> = changed
        .filter(|name| !names.contains(name.own.as_str()))
        .map(|name| name.shown.clone())
        .collect();
    let elsewhere = results
        .into_iter()
        .map(|(root, (report, _))| (root, report))
        .filter(|(_, report)| !report.is_empty());
    Ok(Swap {
        edit,
        report,
        others: Vec::from_iter(others),
        missed,
        elsewhere: elsewhere.collect(),
    })
}

fn edit_for(eval: &Evaluation, swaps: &Swaps, chosen: &[RecordId]) -> Edit {
    let mut fields_of = fields_with(swaps);
    let mut places = OrderedMap::default();
    for record in chosen.iter().map(|&id| eval.by_id(id)) {
        td_eval::checkpoint();
        let values = fields_of(record)
            .into_iter()
            .flat_map(|field| Source::of_field(Holder::Record(record), field));
        for source in values.flat_map(|value| value.contributors()) {
            if let Some(Binding::Def(def)) = source.expr.binding()
                && let Some(&new) = swaps.get(&def)
            {
                places.insert(source.expr.code.location(), new);
            }
        }
    }
    places.sort_by_cached_key(|place, _| place.range.start());
    let mut edit = Edit::default();
    for (place, new) in places {
        edit.replace(place, new);
    }
    edit
}

/// The chosen records that still have an old operand. One that also replaces another may rightly
/// be there afterwards, unless nothing was replaced.
fn still_holding(
    old: &Evaluation,
    new: &Evaluation,
    swaps: &Swaps,
    chosen: &FxHashSet<Cow<str>>,
    is_untouched: bool,
) -> Vec<String> {
    let names = swaps
        .keys()
        .filter_map(|&def| old.def(def))
        .map(Record::name);
    let gone =
        names.filter(|name| is_untouched || swaps.values().all(|replacement| replacement != name));
    let gone = gone
        .filter_map(|name| Some((new.record(&name)?.def_id(), "")))
        .collect();
    let mut fields_of = fields_with(&gone);
    let left = new
        .records()
        .filter(|&record| chosen.contains(&record.name()) && !fields_of(record).is_empty());
    left.map(|record| record.name().into_owned()).collect()
}

/// Whatever is worked out from an operand changes with it, and the preview shows that. No def may come or go.
fn follows_from_a_swap(change: Change) -> bool {
    match change {
        Change::Field(change) => change.values().is_some(),
        Change::Added(item) | Change::Removed(item) => item.is_anonymous,
        Change::Moved(_) => true,
        _ => false,
    }
}
