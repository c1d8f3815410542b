//! Replaces operands in the source of chosen records. It follows each dag back to where the
//! operand is written: in the def, in an argument of its defm, or in a shared multiclass or class.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{Target, Template};
use td_eval::hir::ExprKind;
use td_eval::{Assigned, Evaluation, Interrupted, Link, Op, Purpose, Record, RecordId, Root, Site, Val, Value, View};

use crate::diff::{self, Diff};
use crate::refactor::edit::Edit;
use crate::refactor::flow::{Binding, Call, Written, default_of};
use crate::refactor::proof::{Change, Of, Refused, Trial, only_intended, prove_in, touched_roots};
use crate::{Analysis, Cache};

/// The def of each operand that is to go, and the name that takes its place.
pub type Swaps<'a> = FxHashMap<Value, &'a str>;

pub struct Swap {
    pub edit: Edit,
    pub diff: Diff,
    /// Records that change although they were not chosen, since they share source with one that was.
    pub others: Vec<String>,
    /// Chosen records that have an old operand from a place that could not be followed.
    pub missed: Vec<String>,
    /// The other roots whose records change.
    pub elsewhere: Vec<(Root, Diff)>,
}

/// Tells which values have one of the old operands in a dag.
pub struct Holders<'a> {
    swaps: &'a Swaps<'a>,
    known: FxHashMap<Value, bool>,
}

impl<'a> Holders<'a> {
    pub fn new(swaps: &'a Swaps) -> Holders<'a> {
        Holders { swaps, known: FxHashMap::default() }
    }

    /// The fields of a record that have one.
    pub fn fields(&mut self, record: Record) -> Vec<Value> {
        record.fields().filter(|&(_, val)| self.holds(val)).map(|(field, _)| field.name).collect()
    }

    fn holds(&mut self, val: Val) -> bool {
        let in_dag: bool = match val.view() {
            View::Dag(_) => true,
            View::List(_) => false,
            _ => return false,
        };
        if let Some(&known) = self.known.get(&val.value) {
            return known;
        }
        let holds: bool = val.children().any(|inner| {
            (in_dag && self.swaps.contains_key(&inner.value))
                || stacker::maybe_grow(128 << 10, 2 << 20, || self.holds(inner))
        });
        *self.known.entry(val.value).or_insert(holds)
    }
}

pub fn swap(a: &mut Analysis, swaps: &Swaps, chosen: &[RecordId]) -> Result<Swap, Refused> {
    let edit: Edit = edit_for(a.session, swaps, chosen)?;
    let trial: Trial = Trial::of(a, &edit)?;
    trial.adds_no_error(a, &edit)?;
    let diff: Diff = diff::compare(a.session, &trial.session)?;
    only_intended(&diff, &follows_from_a_swap)?;
    let names: FxHashSet<Cow<str>> = chosen.iter().map(|&id| a.session.by_id(id).name()).collect();
    let missed: Vec<String> = still_holding(a.session, &trial.session, swaps, &names, edit.is_empty());
    drop(trial);
    let mut others: Vec<String> = diff.records.values.iter().flat_map(|change| change.names.clone()).collect();
    others.retain(|name| !names.contains(name.as_str()));
    others.sort();
    others.dedup();
    Ok(Swap { elsewhere: elsewhere(a, &edit)?, edit, diff, others, missed })
}

fn edit_for(session: &Evaluation, swaps: &Swaps, chosen: &[RecordId]) -> Result<Edit, Interrupted> {
    let (mut edit, mut holders): (Edit, Holders) = (Edit::default(), Holders::new(swaps));
    for record in chosen.iter().map(|&id| session.by_id(id)) {
        session.check_interrupt()?;
        for (site, def) in holders.fields(record).into_iter().flat_map(|field| sources(record, field, swaps)) {
            session.locate(site).into_iter().for_each(|place| edit.replace(place, swaps[&def]));
        }
    }
    Ok(edit)
}

/// An operand that also replaces another may rightly be there afterwards, unless nothing was replaced.
fn still_holding(
    old: &Evaluation,
    new: &Evaluation,
    swaps: &Swaps,
    chosen: &FxHashSet<Cow<str>>,
    untouched: bool,
) -> Vec<String> {
    let names = swaps.keys().filter_map(|&def| old.val(def).as_record()).map(Record::name);
    let gone = names.filter(|name| untouched || swaps.values().all(|replacement| replacement != name));
    let gone: Swaps = gone.filter_map(|name| Some((new.record(&name)?.def().value, ""))).collect();
    let mut holders: Holders = Holders::new(&gone);
    let left = new.records().filter(|&record| chosen.contains(&record.name()) && !holders.fields(record).is_empty());
    left.map(|record| record.name().into_owned()).collect()
}

/// Whatever is worked out from an operand changes with it, and the preview shows that. No def may come or go.
fn follows_from_a_swap(_: Of, change: Change) -> bool {
    match change {
        Change::Value(change) => change.old.is_some() && change.new.is_some(),
        Change::Added(item) | Change::Removed(item) => item.is_anonymous,
        Change::Reordered(_) => true,
        _ => false,
    }
}

fn elsewhere(a: &Analysis, edit: &Edit) -> Result<Vec<(Root, Diff)>, Refused> {
    let mut found: Vec<(Root, Diff)> = Vec::new();
    let is_own = |root: &Root| root.path == a.session.root().path && root.defines == a.session.root().defines;
    for root in touched_roots(a, edit)?.into_iter().filter(|root| !is_own(root)) {
        let mut session = td_eval::Session::new(Purpose::Interactive).run(a.db, &root);
        let mut other: Analysis =
            Analysis { db: a.db, project: a.project, session: &mut session, cache: &Cache::default() };
        let diff: Diff = prove_in(&mut other, edit, &follows_from_a_swap).map_err(|refused| match refused {
            Refused::Because(reason) => Refused::Because(format!("in the root {}, {reason}", root.path.display())),
            interrupted => interrupted,
        })?;
        found.extend((!diff.is_empty()).then_some((root, diff)));
    }
    Ok(found)
}

/// A piece of source that a field's value is made from, and the parents by which it reaches the record.
type Step<'a> = (Written<'a>, Vec<Site>);

/// The names of old operands that reach a field, each with its def.
fn sources(record: Record, field: Value, swaps: &Swaps) -> Vec<(Site, Value)> {
    let session: &Evaluation = record.session();
    let (mut pending, mut seen): (Vec<Step>, FxHashSet<Site>) = (assignments(record, field), FxHashSet::default());
    let mut found: Vec<(Site, Value)> = Vec::new();
    while let Some((written, through)) = pending.pop() {
        let next: Vec<Written> = match written.binding(session) {
            _ if !seen.insert(written.site()) => continue,
            Binding::Other(Target::Def(def)) => {
                found.extend(swaps.contains_key(&def).then_some((written.site(), def)));
                continue;
            }
            Binding::Other(Target::Field(_, name)) => {
                pending.extend(assignments(record, name));
                continue;
            }
            Binding::Value(value) | Binding::Element(value) => vec![value],
            Binding::Param(template, name) => argument(record, &through, template, name).into_iter().collect(),
            _ => parts(written),
        };
        pending.extend(next.into_iter().map(|inner| (inner, through.clone())));
    }
    found
}

fn assignments(record: Record<'_>, field: Value) -> Vec<Step<'_>> {
    let winners = record.history(field).into_iter().filter(|step| step.wins);
    winners
        .filter_map(|Assigned { value, through, .. }| Some((Written::at(record.session(), value?)?, through)))
        .collect()
}

fn argument<'a>(record: Record<'a>, through: &[Site], template: Template, name: Value) -> Option<Written<'a>> {
    let session: &Evaluation = record.session();
    let defms = record.origin().links().filter(|link| link.link != Link::Def).map(|link| link.site);
    let mut calls = through.iter().copied().chain(defms).filter_map(|site| Call::at(session, site));
    calls
        .find(|call| call.callee(session) == Some(template))?
        .argument(session, name)
        .or_else(|| default_of(session, template, name))
}

/// The parts that can end up in an expression's value. What is only tested, or has a field read off it, does not.
fn parts(written: Written<'_>) -> Vec<Written<'_>> {
    match &written.expr.kind {
        ExprKind::Field(record, _) if !matches!(record.kind, ExprKind::Instance(_)) => Vec::new(),
        ExprKind::Case(_) => written.inner().skip(1).collect(),
        ExprKind::Operation(operation) => match operation.op {
            Some(Op::Eq | Op::Ne | Op::Isa) => Vec::new(),
            Some(Op::If) => written.inner().skip(1).collect(),
            _ => written.inner().collect(),
        },
        _ => written.inner().collect(),
    }
}
