//! Finding the few classes that are worth matching against a def.
//!
//! Many classes and many defs can share one parent. So each class is filed under one literal that
//! any def which it fits must spell, and a def is matched only against those filed under its own.

use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use td_eval::{Class, ClassId, Evaluation};

use super::shape::{ClassShape, ShapePattern, ShapeWord, normal};
use super::{Fit, is_given_by_parents};
use crate::declarations::movable_default;
use crate::{Call, Code, Definition};

/// Finds the classes that fit defs, and remembers what serves the next def too.
pub struct Finder<'a> {
    /// For each class, those that name it as a parent.
    children: FxHashMap<ClassId, Vec<Class<'a>>>,
    /// For a def's parents, the classes that can stand for a run of them.
    by_parents: FxHashMap<Vec<ClassId>, Candidates<'a>>,
    /// By the class and that run.
    shapes: FxHashMap<(ClassId, Vec<ClassId>), Option<Rc<ClassShape<'a>>>>,
}

struct CandidateClass<'a> {
    class: Class<'a>,
    parents: Range<usize>,
    shape: Rc<ClassShape<'a>>,
}

/// A digest of a literal and its place, or `None` for the candidates that ask for none.
type LiteralKey = Option<u64>;
type Candidates<'a> = FxHashMap<LiteralKey, Vec<CandidateClass<'a>>>;

/// Where a def spells a value.
#[derive(Hash)]
enum ValuePosition<'a> {
    /// The position of a parent, and that of one of its arguments.
    Argument(usize, usize),
    Field(&'a str),
}

fn key<'w>(slot: ValuePosition, words: impl Iterator<Item = &'w str>) -> u64 {
    td_eval::digest(&(slot, words.map(normal).collect::<Vec<_>>()))
}

/// The key of a pattern that only one run of tokens can fit.
fn literal_key(slot: ValuePosition, pattern: &ShapePattern) -> Option<u64> {
    let mut words = Vec::new();
    for word in pattern {
        match *word {
            ShapeWord::Text(text) if text != "#" => words.push(text),
            _ => return None,
        }
    }
    Some(key(slot, words.into_iter()))
}

impl CandidateClass<'_> {
    /// The literals that a def with these parents must spell for the class to fit.
    fn required_keys(&self, parents: &[Call]) -> Vec<u64> {
        let mut keys = Vec::new();
        for (parent, (_, patterns)) in self.parents.clone().zip(&self.shape.parents) {
            for (position, pattern) in patterns.iter().enumerate() {
                keys.extend(pattern.as_ref().and_then(|pattern| {
                    literal_key(ValuePosition::Argument(parent, position), pattern)
                }));
            }
        }
        for (member, pattern) in &self.shape.members {
            if let Some(pattern) = pattern
                && !is_given_by_parents(self.class, &parents[..self.parents.end], member, pattern)
            {
                keys.extend(literal_key(ValuePosition::Field(member.field()), pattern));
            }
        }
        keys
    }
}

/// The keys of all that a def spells, or leaves to a default.
fn keys_of(def: &Definition) -> Vec<LiteralKey> {
    let mut keys = vec![None];
    let mut add = |slot: ValuePosition, value: Code| keys.push(Some(key(slot, value.words())));
    for (parent, call) in def.parents.iter().enumerate() {
        for (position, given) in call.given().into_iter().enumerate() {
            if let Some(value) =
                given.or_else(|| movable_default(call.code.eval, call.callee()?, position))
            {
                add(ValuePosition::Argument(parent, position), value.code);
            }
        }
    }
    for member in &def.members {
        if let Some(value) = member.value {
            add(ValuePosition::Field(member.field()), value.code);
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

impl<'a> Finder<'a> {
    /// A finder for the classes of a root.
    pub fn new(eval: &'a Evaluation) -> Finder<'a> {
        let mut children: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for class in eval.classes() {
            for &parent in class.parents() {
                children.entry(parent).or_default().push(class);
            }
        }
        Finder {
            children,
            by_parents: FxHashMap::default(),
            shapes: FxHashMap::default(),
        }
    }

    /// How the def can be written with each class that fits it, or with `only` that one. Those that save most come first.
    pub fn fits<'d>(&mut self, def: &'d Definition<'a>, only: Option<ClassId>) -> Vec<Fit<'d, 'a>> {
        let parents: Option<Vec<_>> = def
            .parents
            .iter()
            .map(|call| Some(call.class()?.id()))
            .collect();
        let Some(parents) = parents.filter(|parents| parents.len() > 1 || !def.members.is_empty())
        else {
            return Vec::new();
        };
        if !self.by_parents.contains_key(&parents) {
            let candidates = self.candidates(&parents, &def.parents);
            self.by_parents.insert(parents.clone(), candidates);
        }
        let filed = &self.by_parents[&parents];
        if filed.is_empty() {
            return Vec::new();
        }
        let mut fits = Vec::new();
        for candidate in keys_of(def)
            .iter()
            .filter_map(|key| filed.get(key))
            .flatten()
        {
            if only.is_none_or(|class| class == candidate.class.id()) {
                fits.extend(Fit::of(
                    def,
                    candidate.class,
                    candidate.parents.clone(),
                    &candidate.shape,
                ));
            }
        }
        fits.sort_by_cached_key(|fit| {
            let saved = fit.covered.len() + fit.parents.len();
            (
                Reverse(saved),
                fit.arguments.len(),
                fit.class.ancestors().len(),
                fit.class.name(),
            )
        });
        fits
    }

    /// The classes that can stand for a run of these parents, each under the rarest literal that it asks for.
    fn candidates(&mut self, parents: &[ClassId], calls: &[Call]) -> Candidates<'a> {
        let mut found = Vec::new();
        let mut counts: FxHashMap<u64, usize> = FxHashMap::default();
        for (class, run) in self.descents(parents) {
            td_eval::checkpoint();
            let Some(start) = parents.windows(run.len()).position(|own| own == run) else {
                continue;
            };
            let places = start..start + run.len();
            let shape = self
                .shapes
                .entry((class.id(), run))
                .or_insert_with_key(|(_, run)| ClassShape::of(class, run).map(Rc::new));
            let Some(shape) = shape.clone() else { continue };
            let candidate = CandidateClass {
                class,
                parents: places,
                shape,
            };
            let keys = candidate.required_keys(calls);
            for &key in &keys {
                *counts.entry(key).or_default() += 1;
            }
            found.push((candidate, keys));
        }
        let mut filed = Candidates::default();
        for (candidate, keys) in found {
            filed
                .entry(keys.into_iter().min_by_key(|key| counts[key]))
                .or_default()
                .push(candidate);
        }
        filed
    }

    /// The classes that derive from nothing but `parents`, each with those in the order in which it reaches them.
    fn descents(&self, parents: &[ClassId]) -> Vec<(Class<'a>, Vec<ClassId>)> {
        let mut runs: FxHashMap<_, _> = parents
            .iter()
            .map(|&parent| (parent, vec![parent]))
            .collect();
        let mut pending = parents.to_vec();
        let mut found = Vec::new();
        while let Some(parent) = pending.pop() {
            for &class in self.children.get(&parent).into_iter().flatten() {
                if class
                    .parents()
                    .iter()
                    .rev()
                    .all(|parent| runs.contains_key(parent))
                    && !runs.contains_key(&class.id())
                {
                    // A longer run fits no def, and diamonds would double its length at every step.
                    let run: Vec<_> = class
                        .parents()
                        .iter()
                        .flat_map(|parent| &runs[parent])
                        .take(parents.len() + 1)
                        .copied()
                        .collect();
                    runs.insert(class.id(), run.clone());
                    pending.push(class.id());
                    found.push((class, run));
                }
            }
        }
        found
    }
}
