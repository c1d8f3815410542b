//! Narrowing the sets of types until nothing changes, in all hardware modes side by side.
//!
//! A mode in which a node has no type is one that the pattern is not for. Only a node without a
//! type in any mode is a contradiction. Every narrowing is noted, so that it can be explained.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::profile::Relation;
use super::relations;
use super::system::{Claim, Reason, System, Var};
use super::tree::{NodeId, Tree};
use crate::types::{Mode, Modes, TargetTypes, TypeSet, Types};

/// How often the constraints may change something. `iPTR` can widen a set again, so an end is not certain.
const MOST_SWEEPS: usize = 1000;

/// One narrowing.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub var: Var,
    /// A place in [`Solution::modes`].
    pub lane: usize,
    /// What is left.
    pub set: TypeSet,
    /// The place of the constraint that did it.
    pub constraint: usize,
}

/// The types of a pattern, as far as they have been narrowed.
pub(super) struct Solution {
    pub machine: Arc<TargetTypes>,
    pub system: System,
    /// The modes that some type in the pattern tells apart. All others are like the default.
    pub modes: SmallVec<[Mode; 4]>,
    /// For each variable, its set in each of those modes.
    sets: Vec<TypeSet>,
    /// For each variable, whether any constraint has said something of it.
    is_known: Vec<bool>,
    pub trace: Vec<Event>,
    /// The constraint that left a variable without a type in every mode.
    pub failure: Option<usize>,
    /// A constraint has asked for the size of a type that has none. What the generator does then is not defined.
    pub is_uncertain: bool,
    /// The sets have not come to rest.
    pub is_endless: bool,
    sweeps: usize,
}

impl Solution {
    /// Starts with what casts and fragments give.
    pub fn new(machine: &Arc<TargetTypes>, system: System) -> Solution {
        let mut modes = Modes::default();
        modes.insert(Mode::DEFAULT);
        for constraint in &system.constraints {
            if let Claim::Is(types) = &constraint.claim {
                types.add_modes_to(&mut modes);
            }
        }
        let modes: SmallVec<_> = modes.iter().collect();
        let mut solution = Solution {
            machine: machine.clone(),
            sets: vec![TypeSet::default(); system.owners.len() * modes.len()],
            is_known: vec![false; system.owners.len()],
            trace: Vec::with_capacity(2 * system.owners.len() * modes.len()),
            modes,
            system,
            failure: None,
            is_uncertain: false,
            is_endless: false,
            sweeps: 0,
        };
        for index in 0..solution.system.constraints.len() {
            if matches!(solution.system.constraints[index].reason, Reason::Given(_)) {
                solution.apply(index);
            }
        }
        solution
    }

    /// Applies some constraints until they change nothing. Says whether they changed anything.
    pub fn settle(&mut self, constraints: Range<usize>) -> bool {
        let start = self.trace.len();
        while self.sweeps < MOST_SWEEPS {
            let before = self.trace.len();
            for index in constraints.clone() {
                if !matches!(self.system.constraints[index].reason, Reason::Given(_)) {
                    self.apply(index);
                }
            }
            if self.trace.len() == before {
                return before != start;
            }
            self.sweeps += 1;
        }
        self.is_uncertain = true;
        self.is_endless = true;
        false
    }

    /// Takes the first type in each mode for a result that nothing has decided.
    pub fn choose(&mut self, id: NodeId, var: Var) {
        let first = |lane: usize| {
            (
                self.modes[lane],
                self.set(var, lane).iter().next().into_iter().collect(),
            )
        };
        let types = Types::by_mode((0..self.modes.len()).map(first));
        self.system
            .claim(Some(var), Claim::Is(types), id, Reason::Chosen);
        self.apply(self.system.constraints.len() - 1);
    }

    pub fn set(&self, var: Var, lane: usize) -> TypeSet {
        self.sets[var.0 as usize * self.modes.len() + lane]
    }

    /// Its set in each mode.
    pub fn sets(&self, var: Var) -> &[TypeSet] {
        &self.sets[var.0 as usize * self.modes.len()..][..self.modes.len()]
    }

    pub fn is_known(&self, var: Var) -> bool {
        self.is_known[var.0 as usize]
    }

    /// The types of one result of a node, unless nothing is known of it.
    pub fn types(&self, id: NodeId, result: usize) -> Option<Types> {
        let var = self
            .system
            .var(id, result)
            .filter(|&var| self.is_known(var))?;
        let sets = self
            .modes
            .iter()
            .copied()
            .zip(self.sets(var).iter().copied());
        let default = self.set(var, 0);
        Some(Types::by_mode(sets.filter(|&(mode, set)| {
            mode == Mode::DEFAULT || set != default
        })))
    }

    /// The variables of a node and of all below it, each with its node.
    pub fn vars_below<'a>(
        &'a self,
        tree: &'a Tree,
        top: NodeId,
    ) -> impl Iterator<Item = (NodeId, Var)> {
        tree.below(top).flat_map(move |id| {
            (0..tree[id].results).filter_map(move |result| Some((id, self.system.var(id, result)?)))
        })
    }

    /// Whether several types are left in some mode.
    pub fn is_open(&self, var: Var) -> bool {
        self.sets(var).iter().any(|set| set.is_open())
    }

    /// Whether several types are left for any node from `top` down.
    pub fn is_open_below(&self, tree: &Tree, top: NodeId) -> bool {
        self.vars_below(tree, top).any(|(_, var)| self.is_open(var))
    }

    fn apply(&mut self, index: usize) {
        if self.failure.is_some() {
            return;
        }
        let var = self.system.constraints[index].var;
        match self.system.constraints[index].claim {
            Claim::Is(_) => self.narrow(var, index, |solution, lane| {
                match &solution.system.constraints[index].claim {
                    Claim::Is(types) => types.in_mode(solution.modes[lane]),
                    _ => TypeSet::default(),
                }
            }),
            Claim::Sort(sort) => {
                let types = sort.types(&self.machine.sorts);
                self.assume_legal(var, types, index);
                for lane in 0..self.modes.len() {
                    self.update(var, lane, self.set(var, lane) & types, index);
                }
            }
            Claim::Follows(other) => self.follow(var, other, index),
            Claim::Like(Relation::Same, other) => {
                self.follow(var, other, index);
                self.follow(other, var, index);
            }
            Claim::Like(relation, other) => self.relate(relation, var, other, index),
        }
    }

    fn follow(&mut self, var: Var, other: Var, constraint: usize) {
        if self.is_known(other) && self.failure.is_none() {
            self.narrow(var, constraint, |solution, lane| solution.set(other, lane));
        }
    }

    /// Leaves a variable what it has in common with `allowed`, or all of that if nothing was known of it.
    fn narrow(
        &mut self,
        var: Var,
        constraint: usize,
        allowed: impl Fn(&Solution, usize) -> TypeSet,
    ) {
        if !self.is_known(var) {
            return self.start(var, constraint, allowed);
        }
        for lane in 0..self.modes.len() {
            self.update(
                var,
                lane,
                self.machine.meet(self.set(var, lane), allowed(self, lane)),
                constraint,
            );
        }
    }

    /// If nothing is known of a variable, gives it those of `types` that some register class holds.
    fn assume_legal(&mut self, var: Var, types: TypeSet, constraint: usize) {
        if !self.is_known(var) {
            self.start(var, constraint, |solution, _| {
                solution.machine.sorts.legal & types
            });
        }
    }

    fn relate(&mut self, relation: Relation, left: Var, right: Var, constraint: usize) {
        let [left_sort, right_sort] = relations::sorts(&self.machine, relation);
        self.assume_legal(left, left_sort, constraint);
        self.assume_legal(right, right_sort, constraint);
        for lane in 0..self.modes.len() {
            let sets = [self.set(left, lane), self.set(right, lane)];
            match relations::narrow(&self.machine, relation, sets) {
                Some([left_set, right_set]) => {
                    self.update(left, lane, left_set, constraint);
                    self.update(right, lane, right_set, constraint);
                }
                None => self.is_uncertain = true,
            }
        }
    }

    fn start(&mut self, var: Var, constraint: usize, set: impl Fn(&Solution, usize) -> TypeSet) {
        self.is_known[var.0 as usize] = true;
        for lane in 0..self.modes.len() {
            self.note(var, lane, set(self, lane), constraint);
        }
        self.fail_if_empty(var, constraint);
    }

    fn update(&mut self, var: Var, lane: usize, set: TypeSet, constraint: usize) {
        if set != self.set(var, lane) {
            self.note(var, lane, set, constraint);
            self.fail_if_empty(var, constraint);
        }
    }

    fn note(&mut self, var: Var, lane: usize, set: TypeSet, constraint: usize) {
        self.sets[var.0 as usize * self.modes.len() + lane] = set;
        self.trace.push(Event {
            var,
            lane,
            set,
            constraint,
        });
    }

    fn fail_if_empty(&mut self, var: Var, constraint: usize) {
        if self.sets(var).iter().all(|set| set.is_empty()) {
            self.failure.get_or_insert(constraint);
        }
    }
}
