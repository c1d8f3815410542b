//! Giving each instruction its `InstRW` in each model, and what is wrong in those.

use rustc_hash::FxHashMap;
use td_eval::{Record, RecordId, Snapshot};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;
use td_sema::words::some_of;

use super::selectors::{Selector, regexes_of};
use super::{INSTRUCTIONS_FIELD, OVERRIDE, OWN, Schedule, problem};
use crate::{Problem, Rule, sets};

/// How many instructions a message names.
const NAMED: usize = 3;

/// The instructions that are scheduled alike so far: they began alike, and are in the same `InstRW`s.
struct Groups {
    of: FxHashMap<RecordId, usize>,
    sizes: Vec<usize>,
}

impl Groups {
    fn new(snapshot: &Snapshot) -> Groups {
        let fields = ["Itinerary", OWN].map(|field| snapshot.name(field));
        let mut numbers = FxHashMap::default();
        let mut groups = Groups {
            of: FxHashMap::default(),
            sizes: Vec::new(),
        };
        for record in crate::instruction::all(snapshot) {
            let next = numbers.len();
            let group = *numbers
                .entry(fields.map(|field| Some(record.field(field?)?.1.value)))
                .or_insert(next);
            groups.sizes.resize(numbers.len(), 0);
            groups.sizes[group] += 1;
            groups.of.insert(record.id, group);
        }
        groups
    }

    /// Sets some instructions apart, and returns those that leave others of their group behind.
    fn split(&mut self, members: &[RecordId]) -> Vec<RecordId> {
        let mut by_group: Vec<_> = members.iter().map(|&id| (self.of[&id], id)).collect();
        by_group.sort_by_key(|&(group, _)| group);
        let mut moved = Vec::new();
        for part in by_group.chunk_by(|left, right| left.0 == right.0) {
            if part.len() < self.sizes[part[0].0] {
                self.sizes[part[0].0] -= part.len();
                self.of
                    .extend(part.iter().map(|&(_, id)| (id, self.sizes.len())));
                self.sizes.push(part.len());
                moved.extend(part.iter().map(|&(_, id)| id));
            }
        }
        moved
    }
}

/// Fills in each model's `overrides`. Of two that overlap, the first counts.
pub(super) fn assign(snapshot: &Snapshot, schedule: &mut Schedule) {
    if snapshot.derived_from(OVERRIDE).next().is_none() {
        return;
    }
    let selector = Selector::new(snapshot);
    let mut groups = Groups::new(snapshot);
    for record in snapshot.derived_from(OVERRIDE) {
        td_eval::checkpoint();
        let (members, mut problems) =
            members_of(record, &selector, |id| groups.of.contains_key(&id));
        let moved = groups.split(&members);
        if let Some(model) = schedule.join(record) {
            // Without the full check, a whole group may be given again.
            let is_strict = snapshot
                .by_id(model.record)
                .number("FullInstRWOverlapCheck")
                != Some(0);
            let taken: Vec<_> = if is_strict { &members } else { &moved }
                .iter()
                .filter_map(|id| Some((*id, *model.overrides.get(id)?)))
                .collect();
            problems.extend(overlap(
                record,
                &selector,
                &taken,
                snapshot.by_id(model.record),
            ));
            for id in members {
                model.overrides.entry(id).or_insert(record.id);
            }
        }
        schedule
            .report
            .problems
            .extend(problems.into_iter().map(|problem| (record.id, problem)));
    }
}

/// The instructions of an `InstRW` as far as they can be told, and what is wrong in its set.
fn members_of(
    record: Record,
    selector: &Selector,
    is_instruction: impl Fn(RecordId) -> bool,
) -> (Vec<RecordId>, Vec<Problem>) {
    let Some(set) = record.get(INSTRUCTIONS_FIELD) else {
        return (Vec::new(), Vec::new());
    };
    let refuse = |spot: Spot, message: String| problem(Rule::InstructionSet, spot, message);
    let mut problems = Vec::new();
    let mut members = Vec::new();
    if let Ok(all) = selector.members(set) {
        let (instructions, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|&id| is_instruction(id));
        if let Some(other) = others.first().map(|&id| record.eval().by_id(id)) {
            problems.push(refuse(
                spot_of(record, selector, other.id),
                format!("`{}` is no instruction", other.label()),
            ));
        } else if instructions.is_empty() {
            problems.push(refuse(
                Spot::field(INSTRUCTIONS_FIELD),
                "this set has no instruction in it".to_owned(),
            ));
        }
        return (instructions, problems);
    }
    for (regex, spot) in regexes_of(record) {
        match selector.of_regex(regex) {
            Ok(own) if spot.path.len() == 1 => members.extend(own),
            Ok(_) => {}
            Err(message) => problems.push(refuse(spot, message)),
        }
    }
    if problems.is_empty()
        && let Some((way, message)) = sets::way_to_failure(set, |part| selector.members(part).err())
    {
        problems.push(refuse(
            way.into_iter()
                .fold(Spot::field(INSTRUCTIONS_FIELD), |spot, (step, _)| {
                    spot.then(step)
                }),
            message,
        ));
    }
    (sets::distinct(members), problems)
}

/// The regular expression or the name by which an `InstRW` has a member.
fn spot_of(record: Record, selector: &Selector, member: RecordId) -> Spot {
    let has_it = |set: sets::Set<RecordId>| set.is_ok_and(|members| members.contains(&member));
    let whole = Spot::field(INSTRUCTIONS_FIELD);
    let by_regex = regexes_of(record)
        .into_iter()
        .find(|&(regex, _)| has_it(selector.of_regex(regex)));
    let by_name = || {
        let index = record
            .dag(INSTRUCTIONS_FIELD)?
            .args()
            .position(|(part, _)| has_it(selector.members(part)))?;
        Some(whole.clone().then(Step::Argument(index)))
    };
    by_regex
        .map(|(_, spot)| spot)
        .or_else(by_name)
        .unwrap_or(whole)
}

/// `taken` has each instruction that another `InstRW` has already, with that one.
fn overlap(
    record: Record,
    selector: &Selector,
    taken: &[(RecordId, RecordId)],
    model: Record,
) -> Option<Problem> {
    let eval = record.eval();
    let &(first, _) = taken.first()?;
    let names: Vec<_> = taken
        .iter()
        .map(|&(id, _)| format!("`{}`", eval.by_id(id).label()))
        .collect();
    let verb = if names.len() == 1 { "has" } else { "have" };
    let message = format!(
        "{} {verb} an `{OVERRIDE}` in `{}` already",
        some_of(&names, NAMED),
        model.label()
    );
    let mut overlap = problem(
        Rule::OverlappingInstRw,
        spot_of(record, selector, first),
        message,
    );
    let mut seen = Vec::new();
    for (&(id, other), name) in taken.iter().zip(&names) {
        if seen.len() < NAMED && !seen.contains(&other) {
            seen.push(other);
            let other = eval.by_id(other);
            overlap = overlap
                .because(
                    spot_of(other, selector, id).of(other.def_id()),
                    format!("this has {name} too"),
                )
                .because(Spot::name_of(other), format!("the other `{OVERRIDE}`"));
        }
    }
    Some(overlap)
}
