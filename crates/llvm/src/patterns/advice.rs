//! What the generators let through in patterns, and is likely a mistake all the same.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use td_eval::{DefId, Derived, Record, RecordId, Snapshot};
use td_sema::Fields;
use td_sema::problem::Spot;
use td_sema::words::some_of;

use super::alternative::Alternative;
use super::order::Ranked;
use super::tree::DagPath;
use super::{PatternEntry, Selection};
use crate::features::{Condition, Features, conditions};
use crate::instruction::Instruction;
use crate::registers::{LanesOfRoot, Registers, wrappers};
use crate::types::TargetTypes;
use crate::{Problem, Report, Rule, generators};

/// A pattern is held against this many of those that match the same.
const MOST_RIVALS: usize = 50;
/// How many of a class's sub-register indices a message names.
const INDICES_NAMED: usize = 8;

/// The likely mistakes in a root's patterns.
pub struct Advice(pub Report);

impl Derived for Advice {
    fn derive(snapshot: &Snapshot) -> Advice {
        let selection = snapshot.derived::<Selection>();
        let mut report = Report {
            checked: selection.entries.iter().map(|entry| entry.record).collect(),
            problems: shadowed_patterns(snapshot, &selection.entries),
        };
        let mut plain = PlainPatterns::default();
        for entry in &selection.entries {
            for alternative in &entry.verdict.alternatives {
                if let [only] = alternative.operations[..] {
                    plain.entry(only).or_default().push(entry);
                }
            }
        }
        for entry in &selection.entries {
            td_eval::checkpoint();
            let problems = missing_predicate(snapshot, entry, &plain)
                .into_iter()
                .chain(unknown_sub_registers(snapshot, entry));
            report
                .problems
                .extend(problems.map(|problem| (entry.record, problem)));
        }
        Advice(report)
    }
}

/// For each operation, the patterns that match it alone.
type PlainPatterns<'a> = FxHashMap<u64, Vec<&'a PatternEntry>>;

/// The patterns of each `def` that never makes one which is chosen. A template often makes a few
/// that are spare, which is no reason to change it.
fn shadowed_patterns(snapshot: &Snapshot, entries: &[PatternEntry]) -> Vec<(RecordId, Problem)> {
    let mut by_shape = FxHashMap::<u64, SmallVec<[_; 1]>>::default();
    for entry in entries {
        for alternative in &entry.verdict.alternatives {
            by_shape
                .entry(alternative.shape)
                .or_default()
                .push((entry, alternative));
        }
    }
    let mut found = Vec::new();
    let mut useful = FxHashSet::default();
    for entry in entries
        .iter()
        .filter(|entry| !entry.verdict.alternatives.is_empty())
    {
        td_eval::checkpoint();
        let beaten = |alternative: &Alternative| {
            let rivals = by_shape
                .get(&alternative.shape)
                .filter(|rivals| rivals.len() > 1)?;
            let own = Ranked::new(snapshot, entry, alternative);
            let rivals = rivals
                .iter()
                .take(MOST_RIVALS)
                .map(|&(entry, alternative)| Ranked::new(snapshot, entry, alternative));
            rivals
                .filter(|rival| always_beats(rival, &own))
                .min_by(Ranked::compare)
                .map(|rival| shadowed(&own, &rival))
        };
        let def = snapshot.by_id(entry.record).origin().def_site();
        if useful.contains(&def) {
            continue;
        }
        let problems: Option<Vec<_>> = entry.verdict.alternatives.iter().map(beaten).collect();
        if let Some(mut problems) = problems {
            found.push((entry.record, problems.swap_remove(0)));
        } else {
            useful.insert(def);
        }
    }
    found.retain(|&(record, _)| !useful.contains(&snapshot.by_id(record).origin().def_site()));
    found
}

/// Whether `rival`, which matches the same, is tried first wherever `own` may be, and makes something else.
fn always_beats(rival: &Ranked, own: &Ranked) -> bool {
    let needed = conditions(own.record);
    rival.entry.verdict.result_shape != own.entry.verdict.result_shape
        && rival.compare(own).is_lt()
        && conditions(rival.record).iter().all(|condition| {
            needed
                .iter()
                .any(|own| own.text("CondString") == condition.text("CondString"))
        })
        && (own.record.flag("GISelShouldIgnore") || !rival.record.flag("GISelShouldIgnore"))
}

fn shadowed(own: &Ranked, rival: &Ranked) -> Problem {
    let why = if rival.complexity > own.complexity {
        format!(
            "has complexity {} against {}",
            rival.complexity, own.complexity
        )
    } else if rival.cost() < own.cost() {
        "makes cheaper instructions".to_owned()
    } else {
        "comes first".to_owned()
    };
    let is_of_target = |(instruction, _): &&(std::sync::Arc<super::meaning::Meaning>, DagPath)| {
        rival
            .record
            .eval()
            .def(instruction.def)
            .is_some_and(|def| !Instruction(def).is_built_in())
    };
    let winner = match rival.entry.verdict.instructions.iter().find(is_of_target) {
        Some((instruction, _)) => format!("the one for `{}`", instruction.name),
        None => "another".to_owned(),
    };
    let message = format!(
        "this pattern is never chosen: {winner} matches the same, needs no other predicate, and {why}"
    );
    // An instruction's own pattern also gives it its flags.
    let problem = Problem {
        is_minor: own.entry.is_own,
        ..Problem::new(
            Rule::ShadowedPattern,
            generators::NONE,
            own.entry.input_spot(),
            message,
        )
    };
    problem.because(
        Spot::heading().of(rival.record.def_id()),
        "the pattern that is chosen",
    )
}

/// A `Pat` that a program can reach on a processor which lacks what its instruction needs.
///
/// C++ keeps many nodes and types from such a processor. So the pattern counts only if that processor
/// has other patterns for each of its nodes. Predicates imply each other in ways that no record
/// says, so it is left alone if it has one, other than a mode's or one that is declared to be weaker.
fn missing_predicate(
    snapshot: &Snapshot,
    entry: &PatternEntry,
    plain: &PlainPatterns,
) -> Option<Problem> {
    let alternative = entry
        .verdict
        .alternatives
        .first()
        .filter(|first| !entry.is_own && !first.operations.is_empty())?;
    let others = |operation: &u64| {
        plain
            .get(operation)
            .into_iter()
            .flatten()
            .filter(|other| other.record != entry.record)
            .take(MOST_RIVALS)
    };
    if !alternative
        .operations
        .iter()
        .all(|operation| others(operation).next().is_some())
    {
        return None;
    }
    let mut known = conditions(snapshot.by_id(entry.record));
    let machine = snapshot.derived::<TargetTypes>();
    let written = known.clone();
    if let [only] = alternative.modes.iter().collect::<Vec<_>>()[..] {
        known.extend(
            machine[only]
                .predicates
                .iter()
                .filter_map(|&predicate| snapshot.def(predicate)),
        );
    }
    let features = snapshot.derived::<Features>();
    let first_missing = |entry: &PatternEntry| {
        entry
            .verdict
            .instructions
            .iter()
            .find_map(|(instruction, path)| {
                let missing = conditions(snapshot.def(instruction.def)?)
                    .into_iter()
                    .find(|&needed| !features.implies(&known, needed))?;
                Some((instruction.clone(), *path, missing))
            })
    };
    let (instruction, path, missing) = first_missing(entry)?;
    let is_of_mode = |own: Record| {
        machine
            .modes()
            .any(|mode| machine[mode].predicates.contains(&own.def_id()))
    };
    let is_weaker = |own: Record| {
        Condition::of(own).is_some_and(|own| !own.wanted().is_empty())
            && features.implies(&[missing], own)
    };
    if !written.iter().all(|&own| is_of_mode(own) || is_weaker(own)) {
        return None;
    }
    let is_certain = |needed: &Record| {
        known.iter().any(|own| own.id == needed.id)
            || (Condition::of(*needed).is_some() && features.implies(&known, *needed))
    };
    let serves = |other: &PatternEntry| {
        first_missing(other).is_none()
            && conditions(snapshot.by_id(other.record))
                .iter()
                .all(is_certain)
    };
    if !alternative
        .operations
        .iter()
        .all(|operation| others(operation).any(|other| serves(other)))
    {
        return None;
    }
    let message = format!(
        "`{}` needs `{}`, and this pattern can select it without",
        instruction.name,
        missing.label()
    );
    let problem = Problem::new(
        Rule::MissingPredicate,
        generators::NONE,
        path.operator(),
        message,
    );
    Some(problem.because(
        Spot::field("Predicates").of(instruction.def),
        format!("the predicates of `{}`", instruction.name),
    ))
}

fn unknown_sub_registers(snapshot: &Snapshot, entry: &PatternEntry) -> Vec<Problem> {
    let problem = |&(class, index, path): &(DefId, DefId, DagPath)| {
        let class = wrappers::register_class(snapshot.def(class)?)?;
        let index = snapshot.def(index)?;
        let lanes = snapshot.derived::<LanesOfRoot>();
        let registers = snapshot.derived::<Registers>();
        let members = registers.members(class.id)?.as_ref().ok()?;
        let lanes = lanes.0.as_ref().ok()?;
        if members.is_empty()
            || members.iter().any(|&member| {
                lanes
                    .indices_of(member)
                    .any(|own| own.def == Some(index.id) && !own.inferred)
            })
        {
            return None;
        }
        let names: Vec<_> = lanes
            .indices_of(members[0])
            .filter(|own| !own.inferred)
            .map(|own| format!("`{}`", own.name))
            .collect();
        let has = if names.is_empty() {
            "none".to_owned()
        } else {
            some_of(&names, INDICES_NAMED)
        };
        let message = format!(
            "`{}` has no sub-register `{}`; it has {has}",
            class.label(),
            index.label()
        );
        Some(
            Problem::new(
                Rule::UnknownSubRegister,
                generators::NONE,
                path.spot(),
                message,
            )
            .because(Spot::heading().of(class.def_id()), "the class"),
        )
    };
    if entry.verdict.alternatives.is_empty() {
        return Vec::new();
    }
    entry
        .verdict
        .sub_registers
        .iter()
        .filter_map(problem)
        .collect()
}
