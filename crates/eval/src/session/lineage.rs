//! What an evaluation still shares with the one that it started from.

use super::{Class, Evaluation, Record};
use crate::value::ValueKind;

impl Evaluation {
    /// How many of its first records, and how many of its last, are the very ones of `other`. They
    /// have the same values there, though a record that they name may be another.
    pub fn shared_ends(&self, other: &Evaluation) -> (usize, usize) {
        let is_shared = |(own, theirs): &(Record, Record)| {
            own.id == theirs.id && self.m.records.is_shared_with(own.id, &other.m.records)
        };
        let first = self
            .records()
            .zip(other.records())
            .take_while(is_shared)
            .count();
        let rest = self
            .records()
            .skip(first)
            .rev()
            .zip(other.records().skip(first).rev());
        (first, rest.take_while(is_shared).count())
    }

    /// The record that a shared one would name here, where it names `record` in the other evaluation.
    pub fn counterpart(&self, record: Record) -> Option<Record<'_>> {
        let def = record.def().value;
        let is_def =
            def.index() < self.m.store.nodes.len() && self.m.store.kind(def) == ValueKind::Def;
        let id = is_def.then(|| self.m.peek_record(def))??;
        Some(self.by_id(id))
    }
}

impl Class<'_> {
    /// Whether it is the very class that another evaluation has.
    pub fn is_shared_with(self, other: &Evaluation) -> bool {
        other
            .class(&self.name())
            .is_some_and(|own| std::ptr::eq(own.data, self.data))
    }
}
