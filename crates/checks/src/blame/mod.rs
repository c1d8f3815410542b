//! Where to show a problem of a record: in the innermost class, def, `let` or defm all of whose
//! records have it. So an error in a template is shown once, and an error in one use of a sound
//! template at that use.

mod contributors;
mod describe;
mod fixes;
mod place;

use std::hash::Hash;

use rustc_hash::FxHashMap;
use td_eval::Location;
use td_sema::problem::{Problem, Report};
use td_sema::{Analysis, OrderedMap, OrderedSet};

use crate::{Finding, build};
use contributors::tally;
use describe::describe;
use place::{BlamedRecord, cases};

/// The findings for the problems of one rule. Each is an error if the root's build would stop at it.
pub(crate) fn findings<Rule: Copy + Eq + Hash>(
    analysis: &Analysis,
    report: &Report<Rule>,
    rule: Rule,
) -> Vec<Finding> {
    findings_where(analysis, report, |problem| problem.rule == rule)
}

/// The findings for one rule, without the problems that only generators outside the build refuse.
pub(crate) fn findings_for_build<Rule: Copy + Eq + Hash>(
    analysis: &Analysis,
    report: &Report<Rule>,
    rule: Rule,
) -> Vec<Finding> {
    let mut known = FxHashMap::default();
    let mut matters = |refused_by: &'static [&'static str]| {
        *known
            .entry(refused_by)
            .or_insert_with(|| refused_by.is_empty() || build::runs_any(analysis, refused_by))
    };
    findings_where(analysis, report, |problem| {
        problem.rule == rule && matters(problem.refused_by)
    })
}

/// The findings for the problems that `is_wanted` picks.
pub(crate) fn findings_where<Rule>(
    analysis: &Analysis,
    report: &Report<Rule>,
    mut is_wanted: impl FnMut(&Problem<Rule>) -> bool,
) -> Vec<Finding> {
    let eval = &*analysis.snapshot;
    let mut alike = OrderedMap::<_, Vec<_>>::default();
    for (record, problem) in &report.problems {
        if is_wanted(problem) {
            alike
                .entry(&problem.name)
                .or_default()
                .push((eval.by_id(*record), problem));
        }
    }
    if alike.is_empty() {
        return Vec::new();
    }
    let defs = alike
        .values()
        .flatten()
        .map(|(record, _)| record.origin().def_site())
        .collect();
    // A class that an op uses as a value is a record of the op's statement too, and cannot have the op's problem.
    let has_instance = alike
        .values()
        .flatten()
        .any(|(record, _)| record.is_instance());
    let checked: OrderedSet<_> = report
        .checked
        .iter()
        .copied()
        .filter(|&id| has_instance || !eval.by_id(id).is_instance())
        .collect();
    let all = tally(eval, &Vec::from_iter(checked), &defs);
    let mut by_location = OrderedMap::<Location, Vec<BlamedRecord<Rule>>>::default();
    for problems in alike.values() {
        let mut ids: Vec<_> = problems.iter().map(|(record, _)| record.id).collect();
        ids.dedup();
        let mut failing = tally(eval, &ids, &defs);
        // A contributor is to blame only if all of its records have the problem.
        failing.retain(|contributor, count| all.get(contributor).is_none_or(|all| all <= count));
        for case in cases(analysis, problems, &failing) {
            let known = by_location.entry(case.location).or_default();
            if known
                .first()
                .is_none_or(|first| first.problem.name == case.problem.name)
            {
                known.push(case);
            }
        }
    }
    by_location
        .values()
        .map(|cases| describe(analysis, cases))
        .collect()
}
