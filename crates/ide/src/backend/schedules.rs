//! What instructions and writes cost in a back end's scheduling models, and what an `instregex` matches.

use serde::Serialize;
use td_eval::{Evaluation, Record, RecordId, Val};
use td_llvm::sched::{self, Case, Model, Schedule, Selector};
use td_sema::Fields;
use td_sema::words::{counted, joined};
use td_sema::{Analysis, Place};

use crate::doc::{Block, marked, table};
use crate::render;

/// How many models a hover lists, and how many instructions.
const MOST_MODELS: usize = 8;
/// How many different latencies an instruction's hover gives.
const MOST_LATENCIES: usize = 3;
const MOST_INSTRUCTIONS: usize = 80;

/// What one model makes of an instruction or a write.
#[derive(Serialize)]
pub struct ModelTiming {
    /// The model's def.
    pub model: String,
    /// The processors that use it, as users name them.
    pub cpus: Vec<String>,
    /// The record that chose the writes, or where those are the instruction's own, the model's first that they lead to.
    pub decided_by: TimingStep,
    /// The case in which no predicate holds.
    #[serde(flatten)]
    pub usual: CaseTiming,
    /// The other cases.
    pub variants: Vec<CaseTiming>,
    /// There are more of those.
    pub is_cut: bool,
}

/// The cost under some conditions.
#[derive(Serialize)]
pub struct CaseTiming {
    /// The predicates that hold.
    pub when: Vec<String>,
    /// That of the slowest result.
    pub latency: Option<i64>,
    /// In all.
    pub micro_ops: Option<i64>,
    /// The units that it keeps busy.
    pub units: Vec<UnitUse>,
    /// Why it has no cost.
    pub unknown: Option<String>,
    /// The way from the writes to their resources.
    pub steps: Vec<TimingStep>,
}

/// The use of a unit.
#[derive(Serialize)]
pub struct UnitUse {
    /// The unit, or the choice of them.
    pub unit: String,
    /// For how long.
    pub cycles: i64,
}

/// A record that has a part in a cost.
#[derive(Serialize)]
pub struct TimingStep {
    /// Its name, or its class if it has none.
    pub record: String,
    /// How many steps lead to it.
    pub depth: usize,
    /// Its def, or its outermost defm.
    pub place: Place,
}

fn step(analysis: &Analysis, id: RecordId, depth: usize) -> Option<TimingStep> {
    let record = analysis.snapshot.by_id(id);
    let place = Place::of(
        analysis.db,
        td_sema::declarations::outermost(record)?.location(),
    );
    Some(TimingStep {
        record: record.label().into_owned(),
        depth,
        place,
    })
}

impl CaseTiming {
    fn of(analysis: &Analysis, case: Case) -> CaseTiming {
        let eval = &*analysis.snapshot;
        let unit = |unit: &sched::BusyUnit| UnitUse {
            unit: unit
                .any_of
                .iter()
                .map(|&id| eval.by_id(id).label())
                .collect::<Vec<_>>()
                .join("|"),
            cycles: unit.cycles,
        };
        let cost = case.cost.as_ref().ok();
        CaseTiming {
            when: case
                .when
                .iter()
                .map(|&id| sched::predicate_label(eval.by_id(id)))
                .collect(),
            latency: cost.map(|cost| cost.latency),
            micro_ops: cost.map(|cost| cost.micro_ops),
            units: cost.iter().flat_map(|cost| &cost.units).map(unit).collect(),
            steps: case
                .steps
                .iter()
                .filter_map(|&(depth, id)| step(analysis, id, depth))
                .collect(),
            unknown: case.cost.err(),
        }
    }

    /// `Alu, Divider (8 cycles)`, or why there is no cost.
    pub fn units_text(&self) -> String {
        let unit = |used: &UnitUse| match used.cycles {
            1 => used.unit.clone(),
            cycles => format!("{} ({cycles} cycles)", used.unit),
        };
        self.unknown
            .clone()
            .unwrap_or_else(|| joined(self.units.iter().map(unit)))
    }
}

impl ModelTiming {
    /// None if the model says nothing of the record.
    pub fn of(analysis: &Analysis, model: &Model, record: Record) -> Option<ModelTiming> {
        let eval = &*analysis.snapshot;
        let timing = analysis
            .snapshot
            .derived::<Schedule>()
            .timing(model, record)?;
        let steps = timing
            .cases
            .iter()
            .rev()
            .flat_map(|case| &case.steps)
            .map(|&(_, id)| eval.by_id(id));
        let in_model = steps
            .filter(|_| timing.decided_by == record.id)
            .find(|step| step.record_in(sched::MODEL_FIELD).is_some());
        let decided_by = step(
            analysis,
            in_model.map_or(timing.decided_by, |step| step.id),
            0,
        )?;
        let mut variants: Vec<_> = timing
            .cases
            .into_iter()
            .map(|case| CaseTiming::of(analysis, case))
            .collect();
        Some(ModelTiming {
            model: eval.by_id(model.record).label().into_owned(),
            cpus: model
                .processors
                .iter()
                .map(|&id| td_llvm::features::typed_name(eval.by_id(id)))
                .collect(),
            decided_by,
            usual: variants.pop()?,
            variants,
            is_cut: timing.is_cut,
        })
    }

    /// One for each model that says something of an instruction or a write.
    pub fn all(analysis: &Analysis, record: Record) -> Vec<ModelTiming> {
        let schedule = analysis.snapshot.derived::<Schedule>();
        schedule
            .models
            .iter()
            .filter_map(|model| ModelTiming::of(analysis, model, record))
            .collect()
    }

    /// Whether it has a latency, or cases that may have one.
    fn has_cost(&self) -> bool {
        self.usual.latency.is_some() || !self.variants.is_empty()
    }

    /// `3`, or `1-3` if the cases differ.
    fn spread(&self, number: impl Fn(&CaseTiming) -> Option<i64>) -> String {
        let numbers = || {
            self.variants
                .iter()
                .chain([&self.usual])
                .filter_map(&number)
        };
        match numbers().min().zip(numbers().max()) {
            Some((least, most)) if least < most => format!("{least}-{most}"),
            Some((only, _)) => only.to_string(),
            None => "-".to_owned(),
        }
    }

    /// Its model, latency, micro-ops and units.
    pub fn cells(&self) -> Vec<String> {
        vec![
            self.model.clone(),
            self.spread(|case| case.latency),
            self.spread(|case| case.micro_ops),
            self.usual.units_text(),
        ]
    }

    /// The titles of those cells.
    pub fn titles() -> Vec<String> {
        ["model", "latency", "micro-ops", "units"]
            .map(String::from)
            .into()
    }
}

/// A short table of the models, for an instruction or a write. Models that agree share a line.
pub(super) fn timing_block(analysis: &Analysis, record: Record) -> Option<Block> {
    if !record.is_a(sched::WRITE) {
        return None;
    }
    let mut all = ModelTiming::all(analysis, record);
    all.retain(ModelTiming::has_cost);
    let mut rows: Vec<_> = all.iter().map(ModelTiming::cells).collect();
    if rows.len() > MOST_MODELS {
        let mut alike = td_sema::OrderedMap::<_, Vec<_>>::default();
        for row in rows {
            alike
                .entry(row[1..3].to_vec())
                .or_default()
                .push(row[0].clone());
        }
        alike.sort_by(|_, left, _, right| right.len().cmp(&left.len()));
        rows = alike
            .into_iter()
            .map(|(numbers, models)| [vec![td_sema::words::some_of(&models, 2)], numbers].concat())
            .collect();
    }
    let columns = rows.first()?.len();
    let more = rows.len().saturating_sub(MOST_MODELS);
    rows.truncate(MOST_MODELS);
    rows.insert(0, ModelTiming::titles()[..columns].to_vec());
    let tail = if more > 0 {
        format!("\n… and {more} more")
    } else {
        String::new()
    };
    Some(Block::Fixed(table(&rows) + &tail))
}

/// `1 in 19 models; 3 in SlowModel`, the commonest first.
pub(super) fn latencies(analysis: &Analysis, record: Record) -> String {
    let mut models = td_sema::OrderedMap::<_, Vec<_>>::default();
    for timing in ModelTiming::all(analysis, record) {
        if timing.has_cost() {
            let latency = timing.spread(|case| case.latency);
            models.entry(latency).or_default().push(timing.model);
        }
    }
    models.sort_by_cached_key(|_, names| std::cmp::Reverse(names.len()));
    let told = |(latency, names): (&String, &Vec<String>)| match &names[..] {
        [only] => format!("{latency} in {only}"),
        _ => format!("{latency} in {}", counted(names.len(), "model")),
    };
    let mut parts: Vec<_> = models.iter().take(MOST_LATENCIES).map(told).collect();
    if models.len() > MOST_LATENCIES {
        let others: usize = models.values().skip(MOST_LATENCIES).map(Vec::len).sum();
        parts.push(format!("others in {}", counted(others, "model")));
    }
    parts.join("; ")
}

fn instruction_blocks(
    eval: &Evaluation,
    verb: &str,
    members: Result<Vec<RecordId>, String>,
) -> Vec<Block> {
    let members = match members {
        Ok(members) => members,
        Err(why) => return vec![Block::Lines(vec![marked(&why)])],
    };
    let summary = Block::Lines(vec![marked(&format!(
        "{verb} {}",
        counted(members.len(), "instruction")
    ))]);
    let names = members.iter().map(|&id| eval.by_id(id).name().into_owned());
    vec![
        summary,
        Block::Fixed(render::wrapped(names, MOST_INSTRUCTIONS)),
    ]
}

/// The instructions that any of some regular expressions matches.
pub fn regex_blocks(analysis: &Analysis, regexes: &[String]) -> Vec<Block> {
    let each = regexes
        .iter()
        .map(|regex| sched::matching(&analysis.snapshot, regex));
    let all = each.collect::<Result<Vec<_>, _>>().map(|sets| {
        sets.into_iter()
            .flatten()
            .collect::<td_sema::OrderedSet<_>>()
    });
    instruction_blocks(&analysis.snapshot, "matches", all.map(Vec::from_iter))
}

/// The instructions of a set.
pub(super) fn selection_blocks(analysis: &Analysis, set: Val) -> Vec<Block> {
    instruction_blocks(
        &analysis.snapshot,
        "selects",
        Selector::new(&analysis.snapshot).members(set),
    )
}
