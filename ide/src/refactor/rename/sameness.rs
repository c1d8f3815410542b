//! Whether values are the same but for a name. A rename adds and moves no statement, so both
//! evaluations make their records in one order, and are compared in step.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{RecordId, RecordKind, Run, Session, Val, Value, View};

use super::{Kind, Rename};

/// The worst comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    Renamed,
    Different,
}

pub struct Sameness<'a> {
    rename: &'a Rename<'a>,
    sessions: [&'a Session; 2],
    partners: FxHashMap<RecordId, RecordId>,
    /// The classes used as values that hold the name. They count as part of the records that use them.
    pub renamed_instances: FxHashSet<RecordId>,
    known: FxHashMap<(Value, Value), Likeness>,
}

impl<'a> Sameness<'a> {
    pub fn new(rename: &'a Rename, old: &'a Session, new: &'a Session) -> Sameness<'a> {
        let partners = old.records().zip(new.records()).map(|(old, new)| (old.id, new.id));
        let (renamed_instances, known) = Default::default();
        Sameness { rename, sessions: [old, new], partners: partners.collect(), renamed_instances, known }
    }

    pub fn values(&mut self, old: Value, new: Value) -> Likeness {
        if let Some(&known) = self.known.get(&(old, new)) {
            return known;
        }
        let (before, after): (Val, Val) = (self.sessions[0].val(old), self.sessions[1].val(new));
        let likeness: Likeness = stacker::maybe_grow(256 << 10, 4 << 20, || self.content(before, after));
        self.known.insert((old, new), likeness);
        likeness
    }

    fn content(&mut self, old: Val, new: Val) -> Likeness {
        let is_alike: bool = match (old.view(), new.view()) {
            (View::String { bytes: before, .. }, View::String { bytes: after, .. }) => {
                return self.texts(before, after);
            }
            (View::Def(before), View::Def(after)) if self.partners.get(&before.id) == Some(&after.id) => {
                let holds_name: bool =
                    before.kind() == RecordKind::Instance && self.renamed_instances.contains(&before.id);
                return if holds_name { Likeness::Renamed } else { Likeness::Same };
            }
            (View::Def(_), _) => false,
            (View::Bits, View::Bits) => return self.pairs(old.runs().collect(), new.runs().collect(), Self::runs),
            (View::AnonymousName, View::AnonymousName) => return Likeness::Same,
            (View::VarBit(_, before), View::VarBit(_, after)) if before != after => false,
            (View::VarBit(before, _), View::VarBit(after, _)) => return self.values(before, after),
            (View::Operation(before, _), View::Operation(after, _)) => before == after,
            (before, after) => {
                std::mem::discriminant(&before) == std::mem::discriminant(&after) && old.as_int() == new.as_int()
            }
        };
        let parts = |val: Val| -> Vec<Value> { val.children().map(|child| child.value).collect() };
        if is_alike { self.pairs(parts(old), parts(new), Self::values) } else { Likeness::Different }
    }

    fn pairs<T>(&mut self, old: Vec<T>, new: Vec<T>, compare: fn(&mut Self, T, T) -> Likeness) -> Likeness {
        if old.len() != new.len() {
            return Likeness::Different;
        }
        old.into_iter().zip(new).map(|(old, new)| compare(self, old, new)).max().unwrap_or(Likeness::Same)
    }

    fn runs(&mut self, old: Run, new: Run) -> Likeness {
        match (old, new) {
            (Run::Slice { base, start, len }, Run::Slice { base: other, start: from, len: length })
                if (start, len) == (from, length) =>
            {
                self.values(base, other)
            }
            (Run::Single(old), Run::Single(new)) => self.values(old, new),
            (Run::Known { .. } | Run::Unset { .. }, _) if old == new => Likeness::Same,
            _ => Likeness::Different,
        }
    }

    pub fn texts(&self, before: &[u8], after: &[u8]) -> Likeness {
        let (old, new): (&[u8], &[u8]) = (self.rename.old.as_bytes(), self.rename.new.as_bytes());
        let is_renamed: bool = match self.rename.kind {
            _ if before == after => return Likeness::Same,
            Kind::Record | Kind::Member => differs_by(&folded(before), &folded(after), &folded(old), &folded(new)),
            _ => (before, after) == (old, new),
        };
        if is_renamed { Likeness::Renamed } else { Likeness::Different }
    }
}

/// What is built from a name often has another case, and dots or nothing for its underscores.
fn folded(text: &[u8]) -> Vec<u8> {
    text.iter().filter(|byte| !b"_.-".contains(byte)).map(u8::to_ascii_lowercase).collect()
}

/// Whether `after` is `before` with, here and there, the change that makes `new` of `old`. Only the
/// letters in which those two differ count, since a value may be built from a part of the name.
fn differs_by(before: &[u8], after: &[u8], old: &[u8], new: &[u8]) -> bool {
    let start: usize = old.iter().zip(new).take_while(|(left, right)| left == right).count();
    let end: usize =
        old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(left, right)| left == right).count();
    let (old, new): (&[u8], &[u8]) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let (mut pending, mut seen): (Vec<(usize, usize)>, FxHashSet<(usize, usize)>) =
        (vec![(0, 0)], FxHashSet::default());
    while let Some((left, right)) = pending.pop() {
        if before[left..] == after[right..] {
            return true;
        }
        let kept =
            (before.get(left).is_some() && before.get(left) == after.get(right)).then_some((left + 1, right + 1));
        let changed = (before[left..].starts_with(old) && after[right..].starts_with(new))
            .then_some((left + old.len(), right + new.len()));
        pending.extend(kept.into_iter().chain(changed).filter(|&next| seen.insert(next)));
    }
    false
}
