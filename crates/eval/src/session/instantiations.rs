//! The values that an expression in a template takes. They are worked out on demand, by carrying
//! its symbolic value outwards through every use of the template.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Evaluation, Snapshot};
use crate::facts::{CallFact, LoopFact, Template, ValueFact, Within};
use crate::machine::expand::{BodyEntry, ExpandState, Loop};
use crate::machine::resolve::Bindings;
use crate::value::{Halt, mask};
use crate::{Interrupted, Site, UnitId, Value, limits};

/// The values that an expression takes.
#[derive(Clone, Debug, Default)]
pub struct Taken {
    /// Each value once, with the outermost use that first gives it. A value may still hold fields.
    pub values: Vec<(Value, Site)>,
    /// The search was cut short, so there may be more.
    pub partial: bool,
}

/// For each class and multiclass, the calls of it, as a statement and a place in its facts.
pub(super) type Callers = FxHashMap<Template, Vec<(UnitId, usize)>>;

impl Snapshot {
    /// Up to `limit` of the values that an expression of `unit` takes over all instantiations.
    pub fn values_taken(&mut self, unit: UnitId, fact: ValueFact, limit: usize) -> Taken {
        self.modify(|eval| {
            let taken = eval.carry_everywhere(unit, fact, limit);
            if eval.m.store.budget.halt == Some(Halt::Interrupted) {
                Err(Interrupted)
            } else {
                Ok(taken)
            }
        })
    }
}

impl Evaluation {
    /// Every parent, `defm` and instance that names `callee`.
    pub fn calls_of(&self, callee: Template) -> impl Iterator<Item = (UnitId, &CallFact)> {
        self.callers()
            .get(&callee)
            .into_iter()
            .flatten()
            .map(|&(unit, index)| (unit, &self.facts(unit).calls[index]))
    }

    fn callers(&self) -> &Callers {
        self.pass.callers.get_or_init(|| {
            let mut callers = Callers::default();
            for &unit in &self.units.order {
                for (index, call) in self.facts(unit).calls.iter().enumerate() {
                    callers.entry(call.callee).or_default().push((unit, index));
                }
            }
            std::sync::Arc::new(callers)
        })
    }

    fn carry_everywhere(&mut self, unit: UnitId, fact: ValueFact, limit: usize) -> Taken {
        self.begin_scratch(limits::STATEMENT_WORK / 8);
        let mut taken = Taken::default();
        let mut seen = FxHashSet::default();
        let mut tried = FxHashSet::default();
        let first = self.inside_loops(unit, fact.within, vec![BodyEntry::Gap(fact.value)]);
        let mut pending = vec![(
            Site {
                unit,
                span: fact.span,
            },
            first,
        )];
        while let Some((site, entries)) = pending.pop() {
            let template = self.template_of(site.unit);
            let mut waiting = Vec::new();
            for entry in self.expanded(&entries, Bindings::default(), template.is_none()) {
                match entry {
                    BodyEntry::Gap(value)
                        if template.is_none()
                            || self.m.store.mask(value) & mask::VARIABLES & !mask::PLAIN == 0 =>
                    {
                        let is_nameless =
                            value.is_open() && self.m.store.mask(value) & mask::ANONYMOUS != 0;
                        let value = if is_nameless {
                            self.m.settle(value, &mut Bindings::default())
                        } else {
                            value
                        };
                        if value != Value::POISON && seen.insert(value) {
                            taken.values.push((value, site));
                        }
                    }
                    _ => waiting.push(entry),
                }
            }
            if taken.values.len() > limit || self.m.store.halted() {
                taken.values.truncate(limit);
                taken.partial = true;
                break;
            }
            if let Some(template) = template.filter(|_| {
                !waiting.is_empty() && tried.insert((site.unit, crate::digest(&waiting)))
            }) {
                taken.partial |= self.carry_outwards(site.unit, template, &waiting, &mut pending);
            }
        }
        taken
    }

    /// Adds `entries` to `pending` as each caller of `template` sees them. Says whether a recursive call was left out.
    fn carry_outwards(
        &mut self,
        own: UnitId,
        template: Template,
        entries: &[BodyEntry],
        pending: &mut Vec<(Site, Vec<BodyEntry>)>,
    ) -> bool {
        let calls: Vec<_> = self
            .calls_of(template)
            .map(|(unit, call)| (unit, call.clone()))
            .collect();
        for (unit, call) in calls.iter().rev().filter(|(unit, _)| *unit != own) {
            let mut bindings = Bindings::default();
            for &(name, value) in call.bindings.iter() {
                bindings.push(
                    name.0,
                    mask::arguments(template.name.0, template.is_multiclass),
                    value,
                );
            }
            let results = self.expanded(entries, bindings, false);
            pending.push((
                Site {
                    unit: *unit,
                    span: call.span,
                },
                self.inside_loops(*unit, call.within, results),
            ));
        }
        calls.iter().any(|(unit, _)| *unit == own)
    }

    fn expanded(
        &mut self,
        entries: &[BodyEntry],
        bindings: Bindings,
        is_final: bool,
    ) -> Vec<BodyEntry> {
        let mut results = Vec::new();
        self.m.expand(
            entries,
            &mut ExpandState {
                bindings,
                through: None,
                is_final,
                results: Some(&mut results),
            },
        );
        results
    }

    fn inside_loops(
        &self,
        unit: UnitId,
        within: Within,
        entries: Vec<BodyEntry>,
    ) -> Vec<BodyEntry> {
        let fact =
            |within: Within| -> Option<&LoopFact> { self.facts(unit).loops.get(within? as usize) };
        std::iter::successors(fact(within), |inner| fact(inner.within)).fold(
            entries,
            |entries, &LoopFact { variable, list, .. }| {
                vec![BodyEntry::Loop(Loop {
                    site: Site::default(),
                    variable,
                    list,
                    entries,
                })]
            },
        )
    }
}
