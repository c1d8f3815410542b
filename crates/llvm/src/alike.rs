//! Checking thousands of records at the cost of the few that differ.

use smallvec::SmallVec;
use td_eval::{Name, Question, Record, Snapshot, Value};

use crate::Problem;

/// A check that reads only some fields of a record, and the records that those lead to.
pub(crate) struct Alike<'a> {
    snapshot: &'a Snapshot,
    fields: Vec<Name>,
    /// Tells the checks apart, and stands for what else they depend on.
    digest: u64,
}

/// Whether a check finds nothing in a record with these values.
#[derive(Clone, PartialEq, Eq, Hash)]
struct IsSound(u64, SmallVec<[Option<Value>; 8]>);

impl Question for IsSound {
    type Answer = bool;
}

impl<'a> Alike<'a> {
    /// `premise` is all that the check takes from the root as a whole.
    pub fn new(
        snapshot: &'a Snapshot,
        fields: &[&str],
        premise: &impl std::hash::Hash,
    ) -> Alike<'a> {
        let names: Vec<_> = fields
            .iter()
            .filter_map(|field| snapshot.name(field))
            .collect();
        Alike {
            snapshot,
            digest: td_eval::digest(&(fields, &names, premise)),
            fields: names,
        }
    }

    /// What `check` finds. It is not run if it has found nothing in an alike record.
    pub fn problems(&self, record: Record, check: impl Fn() -> Vec<Problem>) -> Vec<Problem> {
        self.given(&(), record, check)
    }

    /// The same, for a check that also depends on something that is worked out from the record.
    pub fn given(
        &self,
        extra: &impl std::hash::Hash,
        record: Record,
        check: impl Fn() -> Vec<Problem>,
    ) -> Vec<Problem> {
        let values = self
            .fields
            .iter()
            .map(|&name| Some(record.field(name)?.1.value));
        let question = IsSound(td_eval::digest(&(self.digest, extra)), values.collect());
        if self.snapshot.remember(question, || check().is_empty()) {
            return Vec::new();
        }
        check()
    }
}
