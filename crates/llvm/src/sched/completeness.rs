//! Whether a `CompleteModel` knows every instruction.

use rustc_hash::FxHashSet;
use td_eval::{Record, RecordId, Snapshot, Value};
use td_sema::problem::Spot;
use td_sema::words::counted;
use td_sema::{Fields, OrderedMap};

use super::coverage::{has_write, itinerary, pointing_at, some_named};
use super::{OWN, Schedule, problem};
use crate::instruction::Instruction;
use crate::{Report, Rule};

/// A model that lacks more instructions than this gets one error, and they get none.
const MOST_LACKING: usize = 40;

/// A model with `CompleteModel` must know every instruction that it does not rule out.
pub(super) fn check(snapshot: &Snapshot, schedule: &Schedule, report: &mut Report) {
    let complete: Vec<_> = schedule
        .models
        .iter()
        .filter(|model| snapshot.by_id(model.record).flag("CompleteModel"))
        .collect();
    if complete.is_empty() {
        return;
    }
    let mut open = Vec::new();
    for record in crate::instruction::all(snapshot) {
        td_eval::checkpoint();
        report.checked.push(record.id);
        if has_write(record, OWN) || record.flag("hasNoSchedulingInfo") {
            continue;
        }
        // `Sched<[]>` counts as an answer, unless something else describes the instruction.
        let is_empty = record
            .get(OWN)
            .is_some_and(|own| own.value != Value::UNSET && own.items().len() == 0);
        if !is_empty
            || itinerary(record).is_some()
            || schedule
                .models
                .iter()
                .any(|model| model.overrides.contains_key(&record.id))
        {
            open.push(record);
        }
    }
    let mut lacked_by = OrderedMap::<RecordId, Vec<Record>>::default();
    for model in complete {
        let def = snapshot.by_id(model.record);
        let unsupported: FxHashSet<_> = def
            .records_in("UnsupportedFeatures")
            .map(|predicate| predicate.id)
            .collect();
        let is_known = |record: Record| {
            model.overrides.contains_key(&record.id)
                || (!model.itineraries.is_empty() && itinerary(record).is_some())
                || record
                    .records_in("Predicates")
                    .any(|predicate| unsupported.contains(&predicate.id))
        };
        let lacking: Vec<_> = open
            .iter()
            .copied()
            .filter(|&record| !is_known(record))
            .collect();
        // A built-in instruction such as `COPY` is not the author's to change.
        if lacking.len() <= MOST_LACKING
            && !lacking
                .iter()
                .any(|&record| Instruction(record).is_built_in())
        {
            for record in lacking {
                lacked_by.entry(record.id).or_default().push(def);
            }
            continue;
        }
        let message = format!(
            "`{}` is a `CompleteModel`, but lacks {}: {}",
            def.label(),
            counted(lacking.len(), "instruction"),
            some_named(&lacking)
        );
        let incomplete = problem(Rule::IncompleteModel, Spot::heading(), message);
        report.add(
            def.id,
            &[pointing_at(incomplete, &lacking, "it lacks this")],
        );
    }
    for (id, models) in lacked_by {
        let message = format!(
            "`{}` is not scheduled in {}, which must be complete; give it `Sched<[…]>` or an `InstRW`, or put one of its predicates in `UnsupportedFeatures`",
            snapshot.by_id(id).label(),
            some_named(&models)
        );
        let lacking = problem(Rule::IncompleteModel, Spot::heading(), message);
        report
            .problems
            .push((id, pointing_at(lacking, &models, "the model")));
    }
}
