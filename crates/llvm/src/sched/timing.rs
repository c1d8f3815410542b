//! What an instruction or a write costs in one model, and which records decide that.

use td_eval::{Record, RecordId, Val};
use td_sema::Fields;

use super::resources::{ACQUIRES, RELEASES, cycles};
use super::{LISTED, Model, OWN, Schedule, WRITE, WriteMeaning};

/// The most cases that are told apart, and the most writes that are followed in one.
const MOST_CASES: usize = 64;
const MOST_STEPS: usize = 2000;

/// What one model makes of an instruction or a write.
pub struct Timing {
    /// The `InstRW`, the `ItinRW`, the `InstrItinData`, or else the record itself.
    pub decided_by: RecordId,
    /// One for each outcome of the predicates that it meets. The last is that in which none holds.
    pub cases: Vec<Case>,
    /// There are more cases.
    pub is_cut: bool,
}

/// The cost under some conditions.
pub struct Case {
    /// The predicates that hold in it.
    pub when: Vec<RecordId>,
    /// Its cost, or why it has none.
    pub cost: Result<Cost, String>,
    /// The writes, aliases and resources that were followed, each with its depth.
    pub steps: Vec<(usize, RecordId)>,
}

/// Cycles and units.
#[derive(Default)]
pub struct Cost {
    /// That of the slowest result.
    pub latency: i64,
    /// In all.
    pub micro_ops: i64,
    /// In the order of their first use.
    pub units: Vec<BusyUnit>,
}

/// The use of a unit.
pub struct BusyUnit {
    /// The unit or the group. In an itinerary, any one of several.
    pub any_of: Vec<RecordId>,
    /// For how long it is busy.
    pub cycles: i64,
}

/// Why a case was not followed to its end.
enum Stop {
    /// It depends on this predicate.
    Asks(RecordId),
    Fails(String),
}

/// Follows writes in one case.
struct Trace<'s> {
    schedule: &'s Schedule,
    model: &'s Model,
    /// The predicates that are settled, each with whether it holds.
    settled: &'s [(RecordId, bool)],
    cost: Cost,
    steps: Vec<(usize, RecordId)>,
}

impl Schedule {
    /// None if the model says nothing of this instruction or write.
    pub fn timing(&self, model: &Model, record: Record) -> Option<Timing> {
        let eval = record.eval();
        if record.is_a(WRITE) {
            return (model.has_writes && model.has(record))
                .then(|| self.cases(model, record, &[record]));
        }
        let class = record.record_in("Itinerary").map(|class| class.id);
        let own = model
            .overrides
            .get(&record.id)
            .map_or((record, OWN), |&id| (eval.by_id(id), LISTED));
        let by_itinerary = class
            .and_then(|class| model.by_itinerary.get(&class))
            .map(|all| (eval.by_id(all[0]), LISTED));
        for (holder, field) in [own]
            .into_iter()
            .chain(by_itinerary)
            .filter(|_| model.has_writes)
        {
            let writes: Vec<_> = holder
                .records_in(field)
                .filter(|subject| subject.is_a(WRITE))
                .collect();
            if !writes.is_empty() {
                return Some(self.cases(model, holder, &writes));
            }
        }
        let data = eval.by_id(*model.itineraries.get(&class?)?);
        let case = Case {
            when: Vec::new(),
            cost: Ok(itinerary_cost(record, data)),
            steps: Vec::new(),
        };
        Some(Timing {
            decided_by: data.id,
            cases: vec![case],
            is_cut: false,
        })
    }

    fn cases(&self, model: &Model, holder: Record, writes: &[Record]) -> Timing {
        // The cases are found from the last, so that a cut never loses that.
        let mut pending = vec![Vec::new()];
        let mut cases = Vec::new();
        while cases.len() < MOST_CASES
            && let Some(settled) = pending.pop()
        {
            let mut trace = Trace {
                schedule: self,
                model,
                settled: &settled,
                cost: Cost::default(),
                steps: Vec::new(),
            };
            let slowest = writes.iter().try_fold(0, |slowest, &write| {
                Ok(trace.latency(write, 0)?.max(slowest))
            });
            let cost = match slowest {
                Ok(latency) => Ok(Cost {
                    latency,
                    ..trace.cost
                }),
                Err(Stop::Fails(why)) => Err(why),
                Err(Stop::Asks(predicate)) => {
                    pending.extend(
                        [true, false].map(|holds| [&settled[..], &[(predicate, holds)]].concat()),
                    );
                    continue;
                }
            };
            let when = settled
                .iter()
                .filter(|(_, holds)| *holds)
                .map(|&(predicate, _)| predicate)
                .collect();
            cases.push(Case {
                when,
                cost,
                steps: trace.steps,
            });
        }
        cases.reverse();
        Timing {
            decided_by: holder.id,
            cases,
            is_cut: !pending.is_empty(),
        }
    }
}

impl Trace<'_> {
    /// Adds a write's micro-ops and units, and returns its latency.
    fn latency(&mut self, write: Record, depth: usize) -> Result<i64, Stop> {
        if self.steps.len() > MOST_STEPS {
            return Err(Stop::Fails(format!(
                "it leads to more than {MOST_STEPS} writes"
            )));
        }
        self.steps.push((depth, write.id));
        td_eval::deeper(|| match self.schedule.meaning(self.model, write) {
            WriteMeaning::Alias(alias, target) => {
                self.steps.push((depth + 1, alias.id));
                self.latency(target, depth + 1)
            }
            WriteMeaning::Sequence => {
                let repeats = write.number("Repeat").unwrap_or(1).min(MOST_STEPS as i64);
                let mut parts = (0..repeats).flat_map(|_| write.records_in("Writes"));
                parts.try_fold(0i64, |sum, part| {
                    Ok(sum.saturating_add(self.latency(part, depth + 1)?))
                })
            }
            WriteMeaning::Variants => {
                // The writes of a variadic variant are one for each result, and else they follow each other.
                let join = if write.flag("Variadic") {
                    i64::max
                } else {
                    i64::saturating_add
                };
                self.chosen(write)?
                    .records_in("Selected")
                    .try_fold(0, |all, part| Ok(join(all, self.latency(part, depth + 1)?)))
            }
            WriteMeaning::Resources(giver) => {
                if giver.id != write.id {
                    self.steps.push((depth + 1, giver.id));
                }
                if giver.flag("Unsupported") {
                    return Err(Stop::Fails(format!("`{}` is unsupported", write.label())));
                }
                self.cost.add(giver);
                Ok(giver.number("Latency").unwrap_or(0))
            }
            WriteMeaning::Missing => {
                Err(Stop::Fails(format!("`{}` has no resources", write.label())))
            }
        })
    }

    /// The first variant whose predicate holds. That of `NoSchedPred` is tried last.
    fn chosen<'a>(&self, write: Record<'a>) -> Result<Record<'a>, Stop> {
        let mut otherwise = None;
        for variant in write.records_in("Variants") {
            let Some(predicate) = variant.record_in("Predicate") else {
                continue;
            };
            if predicate.label() == "NoSchedPred"
                || predicate
                    .record_in("Pred")
                    .is_some_and(|test| test.is_a("MCTrue"))
            {
                otherwise.get_or_insert(variant);
                continue;
            }
            match self
                .settled
                .iter()
                .find(|(settled, _)| *settled == predicate.id)
            {
                Some((_, true)) => return Ok(variant),
                Some((_, false)) => {}
                None => return Err(Stop::Asks(predicate.id)),
            }
        }
        otherwise.ok_or_else(|| Stop::Fails(format!("no variant of `{}` applies", write.label())))
    }
}

impl Cost {
    fn add(&mut self, giver: Record) {
        self.micro_ops = self
            .micro_ops
            .saturating_add(giver.number("NumMicroOps").unwrap_or(0));
        let [(releases, _), (acquires, _)] =
            [RELEASES, ACQUIRES].map(|fields| cycles(giver, fields));
        for (index, unit) in giver.records_in("ProcResources").enumerate() {
            let cycles = releases
                .get(index)
                .unwrap_or(&1)
                .saturating_sub(*acquires.get(index).unwrap_or(&0));
            match self
                .units
                .iter_mut()
                .find(|known| known.any_of == [unit.id])
            {
                Some(known) => known.cycles = known.cycles.saturating_add(cycles),
                None => self.units.push(BusyUnit {
                    any_of: vec![unit.id],
                    cycles,
                }),
            }
        }
    }
}

/// The latency is the cycle in which the last result is ready, or where that is not given, in which the last stage ends.
fn itinerary_cost(instruction: Record, data: Record) -> Cost {
    let mut cost = Cost {
        micro_ops: data.number("NumMicroOps").unwrap_or(1),
        ..Cost::default()
    };
    let mut start = 0i64;
    for stage in data.records_in("Stages") {
        let cycles = stage.number("Cycles").unwrap_or(0);
        cost.latency = cost.latency.max(start.saturating_add(cycles));
        start = start.saturating_add(
            stage
                .number("TimeInc")
                .filter(|&step| step >= 0)
                .unwrap_or(cycles),
        );
        cost.units.push(BusyUnit {
            any_of: stage.records_in("Units").map(|unit| unit.id).collect(),
            cycles,
        });
    }
    let results = instruction
        .dag("OutOperandList")
        .map_or(0, |outs| outs.args().len());
    cost.latency = data
        .items("OperandCycles")
        .take(results)
        .filter_map(Val::as_int)
        .max()
        .unwrap_or(cost.latency);
    cost
}
