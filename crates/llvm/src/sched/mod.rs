//! Scheduling models: what each makes of an instruction, and what is wrong in them.

mod completeness;
mod coverage;
mod overrides;
mod regex;
mod renaming;
mod resources;
mod selectors;
mod timing;

use rustc_hash::FxHashMap;
use td_eval::{Derived, Record, RecordId, Snapshot};
use td_sema::problem::Spot;
use td_sema::{Fields, OrderedMap};

use crate::features::PROCESSOR;
use crate::{Problem, Report, Rule, generators};
pub use renaming::{RenamedInstructions, Stuck, selections};
pub use selectors::{REGEX, Selector, is_selector, matching, regexes_matching};
pub use timing::{BusyUnit, Case, Cost, Timing};

/// The class that gives instructions their writes and reads in one model.
pub const OVERRIDE: &str = "InstRW";
/// Its field for those instructions.
pub const INSTRUCTIONS_FIELD: &str = "Instrs";
/// The class of all writes.
pub const WRITE: &str = "SchedWrite";
/// The class of all models.
pub const MODEL: &str = "SchedMachineModel";
/// The field that puts a record into a model.
pub const MODEL_FIELD: &str = "SchedModel";
/// The writes and reads of an `InstRW` or an `ItinRW`, and those of an instruction.
const LISTED: &str = "OperandReadWrites";
const OWN: &str = "SchedRW";

/// The models of a root.
#[derive(Default)]
pub struct Schedule {
    /// Those that a processor uses, in the order of the processors.
    pub models: Vec<Model>,
    /// For each write or read, the `SchedAlias`es that match it.
    aliases: FxHashMap<RecordId, Vec<RecordId>>,
    /// What was found wrong on the way.
    report: Report,
}

/// One scheduling model.
pub struct Model {
    /// Its `SchedMachineModel`, or the itineraries that a processor names without one.
    pub record: RecordId,
    /// The processors that use it.
    pub processors: Vec<RecordId>,
    /// For each class of itinerary, its `InstrItinData`.
    itineraries: FxHashMap<RecordId, RecordId>,
    /// For each instruction, its `InstRW`.
    overrides: FxHashMap<RecordId, RecordId>,
    /// For each class of itinerary, its `ItinRW`s.
    by_itinerary: FxHashMap<RecordId, Vec<RecordId>>,
    /// For each write its `WriteRes`, and for each read its `ReadAdvance`. There should be one.
    resources: FxHashMap<RecordId, Vec<RecordId>>,
    /// It describes writes, and not only itineraries.
    has_writes: bool,
}

/// What a write or a read stands for in one model.
enum WriteMeaning<'a> {
    /// Another, through this `SchedAlias`.
    Alias(Record<'a>, Record<'a>),
    /// Its `Writes`, one after the other.
    Sequence,
    /// One of its `Variants`.
    Variants,
    /// The cycles and units of this record.
    Resources(Record<'a>),
    Missing,
}

/// All that is wrong in a root's models.
pub struct ScheduleProblems(pub Report);

fn problem(rule: Rule, spot: Spot, message: impl Into<String>) -> Problem {
    Problem::new(rule, generators::SCHEDULES, spot, message)
}

impl crate::CheckedPart for ScheduleProblems {
    const GENERATORS: &[&[&str]] = &[generators::SCHEDULES];

    fn report(&self) -> &Report {
        &self.0
    }
}

impl Derived for ScheduleProblems {
    fn derive(snapshot: &Snapshot) -> ScheduleProblems {
        let schedule = snapshot.derived::<Schedule>();
        let mut report = Report {
            checked: schedule.report.checked.clone(),
            problems: schedule.report.problems.clone(),
        };
        completeness::check(snapshot, &schedule, &mut report);
        let reached = coverage::check_writes(snapshot, &schedule, &mut report);
        resources::check(snapshot, &schedule, &reached, &mut report);
        ScheduleProblems(report)
    }
}

impl Derived for Schedule {
    fn derive(snapshot: &Snapshot) -> Schedule {
        let mut models = OrderedMap::<RecordId, Model>::default();
        for processor in snapshot.derived_from(PROCESSOR) {
            let itineraries = processor
                .record_in("ProcItin")
                .filter(|all| all.items("IID").next().is_some());
            if let Some(model) = itineraries.or_else(|| processor.record_in(MODEL_FIELD)) {
                models
                    .entry(model.id)
                    .or_insert_with(|| Model::new(model))
                    .processors
                    .push(processor.id);
            }
        }
        let mut schedule = Schedule {
            models: models.into_values().collect(),
            ..Schedule::default()
        };
        for (class, field) in [
            ("WriteRes", "WriteType"),
            ("ReadAdvance", "ReadType"),
            ("SchedWriteRes", ""),
        ] {
            for record in snapshot.derived_from(class) {
                let Some(model) = schedule.join(record) else {
                    continue;
                };
                model.has_writes |= class != "ReadAdvance";
                if let Some(subject) = record.record_in(field) {
                    model
                        .resources
                        .entry(subject.id)
                        .or_default()
                        .push(record.id);
                }
            }
        }
        for record in snapshot.derived_from("ItinRW") {
            let Some(model) = schedule.join(record) else {
                continue;
            };
            model.has_writes = true;
            for class in record.records_in("MatchedItinClasses") {
                model
                    .by_itinerary
                    .entry(class.id)
                    .or_default()
                    .push(record.id);
            }
        }
        for alias in snapshot.derived_from("SchedAlias") {
            if let Some(subject) = alias.record_in("MatchRW") {
                schedule
                    .aliases
                    .entry(subject.id)
                    .or_default()
                    .push(alias.id);
            }
        }
        overrides::assign(snapshot, &mut schedule);
        schedule
    }
}

impl Model {
    fn new(record: Record) -> Model {
        let data = record
            .record_in("Itineraries")
            .unwrap_or(record)
            .records_in("IID");
        Model {
            record: record.id,
            processors: Vec::new(),
            itineraries: data
                .filter_map(|data| Some((data.record_in("TheClass")?.id, data.id)))
                .collect(),
            overrides: FxHashMap::default(),
            by_itinerary: FxHashMap::default(),
            resources: FxHashMap::default(),
            has_writes: false,
        }
    }

    /// Whether it says anything of instructions.
    pub fn has_timings(&self) -> bool {
        self.has_writes || !self.itineraries.is_empty()
    }

    /// Whether a record is in this model, or in all for naming none.
    fn has(&self, record: Record) -> bool {
        record
            .record_in(MODEL_FIELD)
            .is_none_or(|model| model.id == self.record)
    }
}

impl Schedule {
    /// The model of a record that must have one. It is reported if not.
    fn join(&mut self, record: Record) -> Option<&mut Model> {
        let Some(named) = record.record_in(MODEL_FIELD) else {
            let message = format!(
                "`{}` is in no model; put it inside `let {MODEL_FIELD} = … in`",
                record.label()
            );
            self.report.add(
                record.id,
                &[problem(Rule::SchedulingModel, Spot::heading(), message)],
            );
            return None;
        };
        let Some(model) = self
            .models
            .iter_mut()
            .find(|model| model.record == named.id)
        else {
            if !self.report.checked.contains(&named.id) {
                let message = format!(
                    "no processor uses `{}`, and the generators fail at what is in such a model; add a `ProcessorModel`",
                    named.label()
                );
                let unused = problem(Rule::SchedulingModel, Spot::heading(), message);
                self.report.add(
                    named.id,
                    &[unused.because(Spot::name_of(record), "this is in it")],
                );
            }
            return None;
        };
        self.report.checked.push(record.id);
        Some(model)
    }

    /// The model of a processor, or that which a def is.
    pub fn model_of(&self, processor: RecordId) -> Option<&Model> {
        self.models
            .iter()
            .find(|model| model.record == processor || model.processors.contains(&processor))
    }

    /// The aliases of a write or a read in any model.
    fn aliases_of<'a>(&self, subject: Record<'a>) -> impl Iterator<Item = Record<'a>> {
        self.aliases
            .get(&subject.id)
            .into_iter()
            .flatten()
            .map(move |&id| subject.eval().by_id(id))
    }

    fn meaning<'a>(&self, model: &Model, subject: Record<'a>) -> WriteMeaning<'a> {
        let eval = subject.eval();
        let mut aliases = self
            .aliases_of(subject)
            .filter_map(|alias| Some((alias, alias.record_in("AliasRW")?)));
        if let Some((alias, target)) = aliases.find(|&(alias, _)| model.has(alias)) {
            return WriteMeaning::Alias(alias, target);
        }
        if subject.is_a("WriteSequence") {
            return WriteMeaning::Sequence;
        }
        let listed = model
            .resources
            .get(&subject.id)
            .map(|all| eval.by_id(all[0]));
        if subject.is_a("SchedVariant") && (model.has(subject) || listed.is_none()) {
            return WriteMeaning::Variants;
        }
        if subject.is_a("SchedWriteRes") || subject.is_a("SchedReadAdvance") {
            return WriteMeaning::Resources(subject);
        }
        // As a last resort the generator takes the alias of another model, if what that leads to is in this one.
        let borrowed = || {
            self.aliases_of(subject).find_map(|alias| {
                let target = alias
                    .record_in("AliasRW")
                    .filter(|&target| model.has(target))?;
                (target.is_a("SchedWriteRes") || target.is_a("SchedReadAdvance"))
                    .then_some(WriteMeaning::Alias(alias, target))
            })
        };
        listed
            .map(WriteMeaning::Resources)
            .or_else(borrowed)
            .unwrap_or(WriteMeaning::Missing)
    }
}

/// A predicate's name, or for a nameless one what it tests.
pub fn predicate_label(predicate: Record) -> String {
    let test = predicate
        .record_in("Pred")
        .map(|test| test.label())
        .unwrap_or_else(|| predicate.text("Predicate"));
    if predicate.name_value().is_some() || test.is_empty() {
        return predicate.label().into_owned();
    }
    td_syntax::text::squeezed(&test)
}
