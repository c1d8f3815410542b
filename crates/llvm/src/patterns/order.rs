//! The order in which selection tries patterns.
//!
//! Those that give a scalar integer come first, then floating-point, then vectors. Among those, the
//! one that matches more comes first, then the one that makes fewer instructions, and then the one
//! that was defined first. One whose types depend on the mode counts as defined after all others.

use std::cmp::{Ordering, Reverse};

use td_eval::{Record, Snapshot};
use td_sema::Fields;

use super::PatternEntry;
use super::alternative::Alternative;

/// One alternative of one record's pattern.
#[derive(Clone, Copy)]
pub(super) struct Ranked<'a> {
    pub entry: &'a PatternEntry,
    pub alternative: &'a Alternative,
    pub record: Record<'a>,
    /// With `AddedComplexity`.
    pub complexity: i64,
}

impl<'a> Ranked<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        entry: &'a PatternEntry,
        alternative: &'a Alternative,
    ) -> Ranked<'a> {
        let record = snapshot.by_id(entry.record);
        let complexity = alternative
            .size
            .saturating_add(record.number("AddedComplexity").unwrap_or(0));
        Ranked {
            entry,
            alternative,
            record,
            complexity,
        }
    }

    /// What its result costs: the number of instructions, and then their `CodeSize`.
    pub fn cost(&self) -> (i64, i64) {
        let costs = self
            .entry
            .verdict
            .instructions
            .iter()
            .filter_map(|(meaning, _)| Some(meaning.instruction()?.cost));
        costs.fold((0, 0), |sum, cost| {
            (sum.0 + cost.0, sum.1.saturating_add(cost.1))
        })
    }

    /// Which of two is tried first. Those that tie are tried in the order of their records.
    pub fn compare(&self, other: &Ranked) -> Ordering {
        let depends_on_mode = |ranked: &Ranked| ranked.alternative.known_modes.are_several();
        let key = |ranked: &Ranked| {
            (
                ranked.alternative.sort,
                Reverse(ranked.complexity),
                ranked.cost(),
                depends_on_mode(ranked),
            )
        };
        key(self).cmp(&key(other)).then_with(|| {
            match (depends_on_mode(self), self.entry.is_own, other.entry.is_own) {
                (true, false, false) => td_eval::natural_order(
                    self.record.name().as_bytes(),
                    other.record.name().as_bytes(),
                ),
                (true, own, others) if own != others => others.cmp(&own),
                (_, own, others) if own == others => self.entry.index.cmp(&other.entry.index),
                _ => self.record.position().cmp(&other.record.position()),
            }
        })
    }
}
