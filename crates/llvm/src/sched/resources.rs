//! What is wrong in the records that give writes and reads their units and cycles.

use rustc_hash::FxHashSet;
use td_eval::{Record, RecordId, Snapshot, Val};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;
use td_sema::words::counted;

use super::coverage::Reached;
use super::{LISTED, MODEL_FIELD, Model, OVERRIDE, OWN, Schedule, WRITE, problem};
use crate::instruction::INSTRUCTION;
use crate::values::refers_to;
use crate::{Problem, Report, Rule, generators};

const UNITS: &str = "ProcResources";
const COUNTED: &str = "ProcResourceUnits";
const GROUP: &str = "ProcResGroup";
/// When each unit is given back, under its name of today and that of LLVM 17.
pub(super) const RELEASES: [&str; 2] = ["ReleaseAtCycles", "ResourceCycles"];
/// When each is taken.
pub(super) const ACQUIRES: [&str; 2] = ["AcquireAtCycles", "StartAtCycles"];
/// Since this version, resources that are given twice are refused even if nothing uses them.
const TWICE_REFUSED_SINCE: u32 = 20;
/// Since this one, a read may name only writes that are in use.
const VALID_WRITES_SINCE: u32 = 19;

/// Only what an instruction leads to can fail the build.
fn refused_if(is_reached: bool, mut problem: Problem) -> Problem {
    if !is_reached {
        problem.refused_by = generators::NONE;
    }
    problem
}

pub(super) fn check(
    snapshot: &Snapshot,
    schedule: &Schedule,
    reached: &Reached,
    report: &mut Report,
) {
    let is_reached = |record: Record| reached.iter().any(|all| all.contains(&record.id));
    for record in snapshot.derived_from("ProcWriteResources") {
        td_eval::checkpoint();
        let is_supported = !record.flag("Unsupported");
        let is_read = is_supported && is_reached(record);
        if is_supported && let Some(problem) = cycles_problem(record) {
            report
                .problems
                .push((record.id, refused_if(is_read, problem)));
        }
        if let Some(problem) = foreign_group(record) {
            report.problems.push((record.id, problem));
        }
        if let Some(problem) = unitless_kind(record) {
            report
                .problems
                .push((record.id, refused_if(is_read, problem)));
        }
    }
    for record in snapshot.derived_from("SchedVariant") {
        if let Some(problem) = variant_problem(schedule, record) {
            report
                .problems
                .push((record.id, refused_if(is_reached(record), problem)));
        }
    }
    check_aliases(snapshot, report);
    if snapshot.root().llvm_version >= VALID_WRITES_SINCE {
        check_valid_writes(snapshot, report);
    }
    for (model, reached) in schedule.models.iter().zip(reached) {
        given_twice(snapshot, schedule, model, reached, report);
        check_groups(snapshot, model, report);
    }
}

/// An alias leads from a write to a write or from a read to a read, and not on to a further alias.
fn check_aliases(snapshot: &Snapshot, report: &mut Report) {
    let mut targets = FxHashSet::default();
    for alias in snapshot.derived_from("SchedAlias") {
        let Some((subject, target)) = alias.record_in("MatchRW").zip(alias.record_in("AliasRW"))
        else {
            continue;
        };
        targets.insert(target.id);
        let message = if subject.is_a(WRITE) != target.is_a(WRITE) {
            format!(
                "one of `{}` and `{}` is a write, and the other a read",
                subject.label(),
                target.label()
            )
        } else if targets.contains(&subject.id) {
            format!(
                "another `SchedAlias` leads to `{}`, so that cannot be given an alias itself",
                subject.label()
            )
        } else {
            continue;
        };
        let problem = problem(Rule::SchedulingModel, Spot::field("MatchRW"), message);
        report.problems.push((alias.id, problem));
    }
}

/// A read in a model may name only writes that are in use.
fn check_valid_writes(snapshot: &Snapshot, report: &mut Report) {
    let used = std::cell::LazyCell::new(|| used_anywhere(snapshot));
    for record in snapshot.derived_from("ProcReadAdvance") {
        let mut writes = record.records_in("ValidWrites").enumerate();
        if record.record_in(MODEL_FIELD).is_some()
            && let Some((index, write)) = writes.find(|(_, write)| !used.contains(&write.id))
        {
            let message = format!(
                "nothing uses `{}`, so a read cannot be sped up after it",
                write.label()
            );
            let spot = Spot::field("ValidWrites").then(Step::Item(index));
            report
                .problems
                .push((record.id, problem(Rule::SchedulingModel, spot, message)));
        }
    }
}

/// The numbers in the first of these fields that a record has, with that field.
pub(super) fn cycles(record: Record, fields: [&'static str; 2]) -> (Vec<i64>, &'static str) {
    let field = fields
        .into_iter()
        .find(|field| record.get(field).is_some())
        .unwrap_or(fields[0]);
    (record.items(field).filter_map(Val::as_int).collect(), field)
}

fn cycles_problem(record: Record) -> Option<Problem> {
    let units = record.items(UNITS).count();
    let lists = [RELEASES, ACQUIRES].map(|fields| cycles(record, fields));
    for (numbers, field) in &lists {
        if !numbers.is_empty() && numbers.len() != units {
            let message = format!(
                "`{field}` has {}, but the write uses {}; each needs one",
                counted(numbers.len(), "number"),
                counted(units, "unit")
            );
            return Some(
                problem(Rule::ResourceCycles, Spot::field(*field), message)
                    .because(Spot::field(UNITS), "its units"),
            );
        }
    }
    let [(releases, released), (acquires, acquired)] = lists;
    let field = if acquires.is_empty() {
        released
    } else {
        acquired
    };
    for index in 0..units {
        let release = releases.get(index).copied().unwrap_or(1);
        let acquire = acquires.get(index).copied().unwrap_or(0);
        if acquire < 0 || acquire > release {
            let message = format!(
                "a unit is taken in cycle {acquire} and given back in cycle {release}; it must be taken first, and not before cycle 0"
            );
            let spot = Spot::field(field).then(Step::Item(index));
            let problem = problem(Rule::ResourceCycles, spot, message);
            return Some(problem.because(Spot::field(released), "when it is given back"));
        }
    }
    None
}

/// A write can use only the groups of its own model.
fn foreign_group(record: Record) -> Option<Problem> {
    let model = record.record_in(MODEL_FIELD)?;
    let is_foreign = |unit: Record| unit.is_a(GROUP) && !refers_to(unit, MODEL_FIELD, model.id);
    let (index, group) = record
        .records_in(UNITS)
        .enumerate()
        .find(|&(_, unit)| is_foreign(unit))?;
    let message = format!("`{}` is no group of `{}`", group.label(), model.label());
    Some(
        problem(
            Rule::SchedulingModel,
            Spot::field(UNITS).then(Step::Item(index)),
            message,
        )
        .because(Spot::name_of(group), "the group"),
    )
}

/// A bare `ProcResourceKind` needs units in the model of the write that uses it.
fn unitless_kind(record: Record) -> Option<Problem> {
    let model = record.record_in(MODEL_FIELD)?;
    let has_units = |kind: Record| {
        let is_of_kind =
            |units| refers_to(units, "Kind", kind.id) && refers_to(units, MODEL_FIELD, model.id);
        kind.is_a(GROUP)
            || kind.is_a(COUNTED)
            || record.eval().derived_from(COUNTED).any(is_of_kind)
    };
    record.eval().class(COUNTED)?;
    let (index, kind) = record
        .records_in(UNITS)
        .enumerate()
        .find(|&(_, kind)| !has_units(kind))?;
    let message = format!(
        "`{}` has no units in `{}`; make it a `ProcResource`, or add its `{COUNTED}`",
        kind.label(),
        model.label()
    );
    Some(problem(
        Rule::SchedulingModel,
        Spot::field(UNITS).then(Step::Item(index)),
        message,
    ))
}

/// A variant has cases, which select only its own sort and never lead back to it.
fn variant_problem(schedule: &Schedule, record: Record) -> Option<Problem> {
    let cases = Spot::field("Variants");
    if record.items("Variants").next().is_none() {
        return Some(problem(
            Rule::SchedulingModel,
            cases,
            format!("`{}` needs at least one `SchedVar`", record.label()),
        ));
    }
    for (index, case) in record.records_in("Variants").enumerate() {
        for selected in case.records_in("Selected") {
            let leads_back = |alias| refers_to(alias, "AliasRW", record.id);
            let why = if selected.is_a(WRITE) != record.is_a(WRITE) {
                "one is a write, and the other a read"
            } else if schedule.aliases_of(selected).any(leads_back) {
                "a `SchedAlias` leads from that back to it"
            } else {
                continue;
            };
            let message = format!(
                "`{}` cannot select `{}`: {why}",
                record.label(),
                selected.label()
            );
            return Some(problem(
                Rule::SchedulingModel,
                cases.then(Step::Item(index)),
                message,
            ));
        }
    }
    None
}

/// The writes and reads that an instruction or any model leads to.
fn used_anywhere(snapshot: &Snapshot) -> FxHashSet<RecordId> {
    let mut pending: Vec<_> = snapshot
        .derived_from("SchedAlias")
        .filter_map(|alias| alias.record_in("AliasRW"))
        .collect();
    let mut lists = FxHashSet::default();
    for (class, field) in [(INSTRUCTION, OWN), (OVERRIDE, LISTED), ("ItinRW", LISTED)] {
        for list in snapshot
            .derived_from(class)
            .filter_map(|record| record.get(field))
        {
            if lists.insert(list.value) {
                pending.extend(list.items().filter_map(Val::as_record));
            }
        }
    }
    let mut used = FxHashSet::default();
    while let Some(subject) = pending.pop() {
        if used.insert(subject.id) {
            pending.extend(subject.records_in("Writes"));
            pending.extend(
                subject
                    .records_in("Variants")
                    .flat_map(|variant| variant.records_in("Selected")),
            );
        }
    }
    used
}

fn given_twice(
    snapshot: &Snapshot,
    schedule: &Schedule,
    model: &Model,
    reached: &FxHashSet<RecordId>,
    report: &mut Report,
) {
    let mut add =
        |subject: RecordId, givers: &[RecordId], fields: &[&'static str], is_refused: bool| {
            let [first, later @ ..] = givers else { return };
            let first = snapshot.by_id(*first);
            for record in later.iter().map(|&id| snapshot.by_id(id)) {
                let field = fields
                    .iter()
                    .find(|field| record.get(field).is_some())
                    .unwrap_or(&"");
                let name = snapshot.by_id(subject).label();
                let kind = ["WriteRes", "ReadAdvance", "SchedAlias", "ItinRW"]
                    .into_iter()
                    .find(|class| first.is_a(class))
                    .unwrap_or_default();
                let message = format!(
                    "`{name}` has its `{kind}` in `{}` already",
                    snapshot.by_id(model.record).label()
                );
                let twice = problem(Rule::ResourcesTwice, Spot::field(*field), message)
                    .because(Spot::field(*field).of(first.def_id()), "the first");
                report.problems.push((
                    record.id,
                    refused_if(is_refused, twice.because(Spot::name_of(first), "the first")),
                ));
            }
        };
    let is_strict = snapshot.root().llvm_version >= TWICE_REFUSED_SINCE;
    for (subject, givers) in &model.resources {
        add(
            *subject,
            givers,
            &["WriteType", "ReadType"],
            is_strict || reached.contains(subject),
        );
    }
    for (class, givers) in model
        .by_itinerary
        .iter()
        .filter(|(_, givers)| givers.len() > 1)
    {
        let is_used =
            crate::instruction::all(snapshot).any(|record| refers_to(record, "Itinerary", *class));
        add(
            *class,
            &crate::sets::distinct(givers.iter().copied()),
            &["MatchedItinClasses"],
            is_used,
        );
    }
    for (subject, aliases) in schedule
        .aliases
        .iter()
        .filter(|(subject, aliases)| aliases.len() > 1 && reached.contains(subject))
    {
        let own: Vec<_> = aliases
            .iter()
            .copied()
            .filter(|&alias| model.has(snapshot.by_id(alias)))
            .collect();
        add(*subject, &own, &["MatchRW"], true);
    }
}

/// Two groups that share a unit must both lie within a third, which may be one of them.
fn check_groups(snapshot: &Snapshot, model: &Model, report: &mut Report) {
    let own = snapshot
        .derived_from(GROUP)
        .filter(|&group| refers_to(group, MODEL_FIELD, model.record));
    let groups: Vec<(_, FxHashSet<_>)> = own
        .map(|group| {
            (
                group,
                group.records_in("Resources").map(|unit| unit.id).collect(),
            )
        })
        .collect();
    for (index, (group, units)) in groups.iter().enumerate() {
        td_eval::checkpoint();
        let holders: Vec<_> = groups
            .iter()
            .filter(|(_, all)| units.is_subset(all))
            .collect();
        let clashes = |(_, others): &&(Record, FxHashSet<RecordId>)| {
            !units.is_disjoint(others) && !holders.iter().any(|(_, all)| others.is_subset(all))
        };
        let clash = groups[..index].iter().find(clashes).map(|(other, _)| {
            let message = format!(
                "`{}` shares a unit with `{}`, so some group must hold the units of both",
                group.label(),
                other.label()
            );
            problem(Rule::SchedulingModel, Spot::heading(), message)
                .because(Spot::name_of(*other), "the other group")
        });
        report.add(group.id, clash.as_slice());
    }
}
