//! Whether each model has resources for every write and read that it meets.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Record, RecordId, Snapshot};
use td_sema::origin::Step;
use td_sema::problem::Spot;
use td_sema::words::some_of;
use td_sema::{Fields, OrderedMap};

use super::{LISTED, Model, OWN, Schedule, WRITE, WriteMeaning, problem};
use crate::values::refers_to;
use crate::{Problem, Report, Rule};

/// How many records a message names and points at.
const NAMED: usize = 4;

/// For each model in order, the writes and reads that it meets, and the records that give their resources.
pub(super) type Reached = Vec<FxHashSet<RecordId>>;

/// "`A`, `B`, `C`, `D` and 7 more"
pub(super) fn some_named(records: &[Record]) -> String {
    let names: Vec<_> = records
        .iter()
        .map(|record| format!("`{}`", record.label()))
        .collect();
    some_of(&names, NAMED)
}

/// Adds the first few of some records to the causes of a problem.
pub(super) fn pointing_at(mut problem: Problem, records: &[Record], label: &str) -> Problem {
    for &record in records.iter().take(NAMED) {
        problem = problem.because(Spot::name_of(record), label);
    }
    problem
}

pub(super) fn has_write(list: Record, field: &str) -> bool {
    list.records_in(field).any(|subject| subject.is_a(WRITE))
}

pub(super) fn itinerary(instruction: Record<'_>) -> Option<Record<'_>> {
    instruction
        .record_in("Itinerary")
        .filter(|class| class.label() != "NoItinerary")
}

/// Follows the writes and reads that one model meets.
struct CoverageWalk<'s> {
    schedule: &'s Schedule,
    model: &'s Model,
    /// For each that was met, whether it is marked `Unsupported`.
    met: FxHashMap<RecordId, bool>,
    givers: Vec<RecordId>,
    /// Those that the model lacks, each with a place that uses it.
    lacking: Vec<(RecordId, Spot)>,
}

impl CoverageWalk<'_> {
    /// Whether one in a list is unsupported. The generator reads no further in a sequence or in the reads then.
    fn list(&mut self, holder: Record, field: &'static str) -> bool {
        let mut is_unsupported = false;
        let mut skips_reads = false;
        for (index, subject) in holder.records_in(field).enumerate() {
            let is_write = subject.is_a(WRITE);
            let is_skipped = if is_write {
                is_unsupported && field != OWN && field != LISTED
            } else {
                skips_reads
            };
            if is_skipped {
                continue;
            }
            if self.one(subject, &|| {
                Spot::field(field)
                    .then(Step::Item(index))
                    .of(holder.def_id())
            }) {
                is_unsupported = true;
                skips_reads |= !is_write;
            }
        }
        is_unsupported
    }

    fn one(&mut self, subject: Record, used_at: &dyn Fn() -> Spot) -> bool {
        if let Some(&known) = self.met.get(&subject.id) {
            return known;
        }
        self.met.insert(subject.id, false);
        let is_unsupported = td_eval::deeper(|| match self.schedule.meaning(self.model, subject) {
            WriteMeaning::Alias(alias, target) => {
                self.one(target, &|| Spot::field("AliasRW").of(alias.def_id()))
            }
            WriteMeaning::Sequence => {
                subject.number("Repeat") != Some(0) && self.list(subject, "Writes")
            }
            WriteMeaning::Variants => {
                let mut are_all_unsupported = true;
                for variant in subject.records_in("Variants") {
                    are_all_unsupported &= self.list(variant, "Selected");
                }
                are_all_unsupported
            }
            WriteMeaning::Resources(giver) => {
                self.givers.push(giver.id);
                giver.flag("Unsupported")
            }
            WriteMeaning::Missing => {
                if subject.label() != "ReadDefault" {
                    self.lacking.push((subject.id, used_at()));
                }
                false
            }
        });
        self.met.insert(subject.id, is_unsupported);
        is_unsupported
    }
}

/// Every model that describes writes must know those of every instruction, even of one that it overrides.
pub(super) fn check_writes(
    snapshot: &Snapshot,
    schedule: &Schedule,
    report: &mut Report,
) -> Reached {
    let mut lists = OrderedMap::default();
    let mut itineraries = td_sema::OrderedSet::default();
    if schedule.models.iter().any(|model| model.has_writes) {
        let fields = [OWN, "Itinerary"].map(|field| snapshot.name(field));
        for record in crate::instruction::all(snapshot) {
            lists
                .entry(fields.map(|field| Some(record.field(field?)?.1.value)))
                .or_insert(record);
        }
        itineraries.extend(
            lists
                .values()
                .filter(|&&record| !has_write(record, OWN))
                .filter_map(|&record| Some(itinerary(record)?.id)),
        );
    }
    let mut reached = Reached::new();
    let mut lacked_by = OrderedMap::<RecordId, (Spot, Vec<Record>)>::default();
    for model in &schedule.models {
        td_eval::checkpoint();
        let mut walk = CoverageWalk {
            schedule,
            model,
            met: FxHashMap::default(),
            givers: Vec::new(),
            lacking: Vec::new(),
        };
        if model.has_writes {
            for &instruction in lists.values() {
                walk.list(instruction, OWN);
            }
            let by_itinerary = itineraries
                .iter()
                .filter_map(|class| model.by_itinerary.get(class)?.first());
            let mut holders: Vec<_> = model
                .overrides
                .values()
                .chain(by_itinerary)
                .copied()
                .collect::<FxHashSet<_>>()
                .into_iter()
                .map(|id| snapshot.by_id(id))
                .collect();
            holders.sort_by_key(|holder| holder.position());
            for holder in holders {
                walk.list(holder, LISTED);
            }
        }
        for (id, spot) in walk.lacking {
            lacked_by
                .entry(id)
                .or_insert((spot, Vec::new()))
                .1
                .push(snapshot.by_id(model.record));
        }
        reached.push(walk.met.into_keys().chain(walk.givers).collect());
    }
    report_lacking(snapshot, lacked_by, report);
    reached
}

/// What several models lack is shown at the write or read, and what only one does at that model.
fn report_lacking(
    snapshot: &Snapshot,
    lacked_by: OrderedMap<RecordId, (Spot, Vec<Record>)>,
    report: &mut Report,
) {
    let giver = |subject: Record| {
        if subject.is_a(WRITE) {
            "`WriteRes`"
        } else {
            "`ReadAdvance`"
        }
    };
    let mut by_model = OrderedMap::<_, Vec<_>>::default();
    for (id, (used_at, models)) in lacked_by {
        let subject = snapshot.by_id(id);
        if let [model] = models[..] {
            by_model
                .entry((model.id, giver(subject)))
                .or_default()
                .push((subject, used_at));
            continue;
        }
        let message = format!(
            "`{}` has no {} or `SchedAlias` in {}",
            subject.label(),
            giver(subject),
            some_named(&models)
        );
        let lacking = problem(Rule::MissingResources, Spot::heading(), message)
            .because(used_at, "it is used here");
        report.add(id, &[pointing_at(lacking, &models, "this model lacks it")]);
    }
    let mut messages = OrderedMap::<RecordId, (Vec<String>, Vec<(Spot, String)>)>::default();
    for ((model, giver), subjects) in by_model {
        let (parts, causes) = messages.entry(model).or_default();
        let records: Vec<_> = subjects.iter().map(|&(subject, _)| subject).collect();
        parts.push(format!("no {giver} for {}", some_named(&records)));
        for (subject, used_at) in subjects.into_iter().take(NAMED) {
            let name = subject.label();
            let mut aliases = snapshot.derived_from("SchedAlias");
            if let Some(reversed) = aliases.find(|&alias| refers_to(alias, "AliasRW", subject.id)) {
                let label = format!("this alias leads to `{name}`; what it replaces comes first");
                causes.push((Spot::name_of(reversed), label));
            }
            causes.push((used_at, format!("`{name}` is used here")));
        }
    }
    for (model, (parts, causes)) in messages {
        let message = format!(
            "`{}` has {}; a `SchedAlias` would do too",
            snapshot.by_id(model).label(),
            parts.join(", and ")
        );
        let mut lacking = problem(Rule::MissingResources, Spot::heading(), message);
        lacking.causes = causes;
        report.add(model, &[lacking]);
    }
}
