//! Whether values are the same but for a name. A rename adds and moves no statement, so both
//! evaluations make their defs in one order, and are compared in step. Classes used as values are
//! compared by content: equal ones are shared, and a rename can split or join them.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Evaluation, Record, RecordId, RecordKind, Run, Val, Value, View};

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
    sessions: [&'a Evaluation; 2],
    partners: FxHashMap<RecordId, RecordId>,
    /// The innermost record and field found to differ, with the old and the new value.
    pub culprit: Option<(RecordId, Value, [Value; 2])>,
    known: FxHashMap<(Value, Value), Likeness>,
}

pub fn defs(session: &Evaluation) -> impl Iterator<Item = Record<'_>> {
    session.records().filter(|record| record.kind() != RecordKind::Instance)
}

impl<'a> Sameness<'a> {
    pub fn new(rename: &'a Rename, old: &'a Evaluation, new: &'a Evaluation) -> Sameness<'a> {
        let partners = defs(old).zip(defs(new)).map(|(old, new)| (old.id, new.id)).collect();
        Sameness { rename, sessions: [old, new], partners, culprit: None, known: FxHashMap::default() }
    }

    /// Compares two records with as many fields. `settled` has, by position, pairs that are known to be the same.
    pub fn fields(&mut self, before: Record, after: Record, settled: &mut Vec<(Value, Value)>) -> Likeness {
        settled.resize(before.fields().len(), (Value::NONE, Value::NONE));
        let mut worst: Likeness = Likeness::Same;
        for (((field, old), (other, new)), known) in before.fields().zip(after.fields()).zip(settled) {
            if *known == (old.value, new.value) {
                continue;
            }
            match self.values(old.value, new.value).max(self.values(field.name, other.name)) {
                Likeness::Same => *known = (old.value, new.value),
                Likeness::Renamed => worst = Likeness::Renamed,
                Likeness::Different => {
                    self.culprit.get_or_insert((before.id, field.name, [old.value, new.value]));
                    return Likeness::Different;
                }
            }
        }
        worst
    }

    fn instances(&mut self, before: Record, after: Record) -> Likeness {
        if after.kind() != RecordKind::Instance || before.fields().len() != after.fields().len() {
            return Likeness::Different;
        }
        let classes: Likeness = self.pairs(before.parents().to_vec(), after.parents().to_vec(), Self::values);
        classes.max(self.fields(before, after, &mut Vec::new()))
    }

    fn values(&mut self, old: Value, new: Value) -> Likeness {
        if let Some(&known) = self.known.get(&(old, new)) {
            return known;
        }
        // An instance may mention itself.
        self.known.insert((old, new), Likeness::Same);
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
            (View::Def(before), View::Def(after)) if before.kind() == RecordKind::Instance => {
                return self.instances(before, after);
            }
            (View::Def(before), View::Def(after)) if self.partners.get(&before.id) == Some(&after.id) => {
                return Likeness::Same;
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
        if before == after {
            return Likeness::Same;
        }
        let (before, after): (&[u8], &[u8]) = (&unnumbered(before), &unnumbered(after));
        let (old, new): (&[u8], &[u8]) = (self.rename.old.as_bytes(), self.rename.new.as_bytes());
        let is_renamed: bool = match self.rename.kind {
            _ if before == after => return Likeness::Same,
            Kind::Record | Kind::Member => differs_by(&folded(before), &folded(after), &folded(old), &folded(new)),
            _ => (before, after) == (old, new),
        };
        if is_renamed { Likeness::Renamed } else { Likeness::Different }
    }
}

/// The text without the numbers of anonymous records, which move when an instance is split or joined.
fn unnumbered(text: &[u8]) -> Vec<u8> {
    let mut kept: Vec<u8> = Vec::with_capacity(text.len());
    for &byte in text {
        kept.extend((!byte.is_ascii_digit() || !kept.ends_with(b"anonymous_")).then_some(byte));
    }
    kept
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
    let mut pending: Vec<(usize, usize)> = vec![(0, 0)];
    let mut seen: FxHashSet<(usize, usize)> = FxHashSet::default();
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
