//! A session's digests, kept while the session moves on, to say in one line what an edit did.

use rustc_hash::FxHashMap;
use td_eval::{Evaluation, Interrupted};

use super::digest::{Digester, hash};
use super::side::{Entry, Side};
use crate::explore::some_of;
use crate::render::counted;

type Digests = FxHashMap<String, u64>;

pub struct Census {
    records: Digests,
    classes: Digests,
    /// How many anonymous records have each content.
    anonymous: FxHashMap<u64, usize>,
}

fn digest(entry: &Entry) -> u64 {
    hash((entry.parts.fields, entry.parts.ancestors))
}

impl Census {
    /// Leaves out the first `unchanged` statements: nothing depends on what comes after it.
    pub fn of(session: &Evaluation, unchanged: usize) -> Result<Census, Interrupted> {
        let side: Side = Side::of(&mut Digester::new(session), unchanged)?;
        let by_name = |entries: &[Entry]| -> Digests {
            entries.iter().map(|entry| (entry.name.to_string(), digest(entry))).collect()
        };
        let mut anonymous: FxHashMap<u64, usize> = FxHashMap::default();
        side.anonymous.iter().for_each(|entry| *anonymous.entry(digest(entry)).or_default() += 1);
        Ok(Census { records: by_name(&side.named), classes: by_name(&side.classes), anonymous })
    }

    /// As in `2 records changed (ADDri, ADDrr), 1 class added (Alu)`.
    pub fn changes_to(&self, new: &Census) -> String {
        let mut parts: Vec<String> = changes(&self.records, &new.records, "record");
        let (gone, came): (usize, usize) = (self.anonymous_beyond(new), new.anonymous_beyond(self));
        let counts: [(usize, &str); 3] =
            [(gone.min(came), "changed"), (came.saturating_sub(gone), "added"), (gone.saturating_sub(came), "removed")];
        let counts = counts.into_iter().filter(|&(count, _)| count > 0);
        parts.extend(counts.map(|(count, verb)| format!("{} {verb}", counted(count, "anonymous record"))));
        parts.extend(changes(&self.classes, &new.classes, "class"));
        if parts.is_empty() { "no record changed".to_owned() } else { parts.join(", ") }
    }

    fn anonymous_beyond(&self, other: &Census) -> usize {
        self.anonymous
            .iter()
            .map(|(content, count)| count.saturating_sub(other.anonymous.get(content).copied().unwrap_or(0)))
            .sum()
    }
}

fn changes(old: &Digests, new: &Digests, noun: &str) -> Vec<String> {
    let changed = new.iter().filter(|&(name, digest)| old.get(name).is_some_and(|before| before != digest));
    let lists: [(Vec<&String>, &str); 3] = [
        (changed.map(|(name, _)| name).collect(), "changed"),
        (new.keys().filter(|&name| !old.contains_key(name)).collect(), "added"),
        (old.keys().filter(|&name| !new.contains_key(name)).collect(), "removed"),
    ];
    let sentence = |(mut names, verb): (Vec<&String>, &str)| -> String {
        names.sort_unstable();
        format!("{} {verb} ({})", counted(names.len(), noun), some_of(&names, 3))
    };
    lists.into_iter().filter(|(names, _)| !names.is_empty()).map(sentence).collect()
}
