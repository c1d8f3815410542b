//! An evaluation's digests, kept while its session moves on, to say in one line what an edit did.

use rustc_hash::FxHashMap;
use td_eval::Evaluation;
use td_sema::words::{counted, some_of};

use crate::digest::Digester;
use crate::side::{DigestedItem, Side};

/// How many names a sentence lists.
const NAMES: usize = 3;

type Digests = FxHashMap<String, u64>;

/// A digest of each record and class.
pub struct RecordDigests {
    records: Digests,
    classes: Digests,
    /// How many anonymous records have each content.
    anonymous: FxHashMap<u64, usize>,
}

fn digest(entry: &DigestedItem) -> u64 {
    td_eval::digest(&(entry.parts.fields, entry.parts.ancestors))
}

impl RecordDigests {
    /// Leaves out the first `unchanged` statements: nothing depends on what comes after it.
    pub fn of(eval: &Evaluation, unchanged: usize) -> RecordDigests {
        let is_wanted = |unit| eval.rank(unit).is_none_or(|rank| rank >= unchanged);
        let side = Side::of(
            &mut Digester::new(eval),
            eval.records().filter(|record| is_wanted(record.unit())),
            eval.classes()
                .filter(|class| is_wanted(class.signature.site.unit)),
        );
        let by_name = |entries: &[DigestedItem]| {
            entries
                .iter()
                .map(|entry| (entry.name.to_string(), digest(entry)))
                .collect()
        };
        let mut anonymous = FxHashMap::default();
        for entry in &side.anonymous {
            *anonymous.entry(digest(entry)).or_default() += 1;
        }
        RecordDigests {
            records: by_name(&side.named),
            classes: by_name(&side.classes),
            anonymous,
        }
    }

    /// As in `2 records changed (ADDri, ADDrr), 1 class added (Alu)`.
    pub fn changes_to(&self, new: &RecordDigests) -> String {
        let mut parts = changes(&self.records, &new.records, "record");
        let gone = self.anonymous_beyond(new);
        let came = new.anonymous_beyond(self);
        let counts = [
            (gone.min(came), "changed"),
            (came.saturating_sub(gone), "added"),
            (gone.saturating_sub(came), "removed"),
        ];
        let counts = counts.into_iter().filter(|&(count, _)| count > 0);
        parts.extend(
            counts.map(|(count, verb)| format!("{} {verb}", counted(count, "anonymous record"))),
        );
        parts.extend(changes(&self.classes, &new.classes, "class"));
        if parts.is_empty() {
            "no record changed".to_owned()
        } else {
            parts.join(", ")
        }
    }

    fn anonymous_beyond(&self, other: &RecordDigests) -> usize {
        self.anonymous
            .iter()
            .map(|(content, count)| {
                count.saturating_sub(other.anonymous.get(content).copied().unwrap_or(0))
            })
            .sum()
    }
}

fn changes(old: &Digests, new: &Digests, noun: &str) -> Vec<String> {
    let changed = new
        .iter()
        .filter(|&(name, digest)| old.get(name).is_some_and(|before| before != digest));
    let lists = [
        (changed.map(|(name, _)| name).collect::<Vec<_>>(), "changed"),
        (
            new.keys().filter(|&name| !old.contains_key(name)).collect(),
            "added",
        ),
        (
            old.keys().filter(|&name| !new.contains_key(name)).collect(),
            "removed",
        ),
    ];
    let sentence = |(mut names, verb): (Vec<&String>, &str)| {
        names.sort_unstable();
        format!(
            "{} {verb} ({})",
            counted(names.len(), noun),
            some_of(&names, NAMES)
        )
    };
    lists
        .into_iter()
        .filter(|(names, _)| !names.is_empty())
        .map(sentence)
        .collect()
}
