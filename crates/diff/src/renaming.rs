//! Whether two evaluations are the same but for a name.
//!
//! A rename adds and moves no statement, so both make their defs in one order, and are compared in
//! step. Classes used as values are compared by content: equal ones are shared, and a rename can
//! split or join them.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::anonymous::unnumbered;
use td_eval::{Evaluation, Holder, Record, RecordId, Val, Value, View};

use crate::digest::{Digester, form};
use crate::shared::{records_in, unshared};
use crate::{Change, FieldChange, Item, Pair};

/// A name that changes.
#[derive(Clone, Copy)]
pub struct Renaming<'r> {
    /// The name as it was.
    pub old: &'r str,
    /// The name as it is.
    pub new: &'r str,
    /// Other names and strings may be built from it, as they are from that of a def or an operand.
    pub is_pasted: bool,
}

/// How alike two things are, the worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Same,
    Renamed,
    Different,
}

struct Comparison<'a, 'r> {
    renaming: Renaming<'r>,
    /// The new def for each old one that both sides do not share.
    partners: FxHashMap<RecordId, RecordId>,
    known: FxHashMap<(Value, Value), Likeness>,
    /// The innermost field that was last found to differ.
    difference: Option<FieldChange<'a>>,
}

pub(crate) fn changes<'a>(
    old: &'a Evaluation,
    new: &'a Evaluation,
    renaming: Renaming,
) -> Vec<Change<'a>> {
    let unshared = unshared(&mut Digester::new(old), &mut Digester::new(new));
    let [old_places, new_places] = unshared.unwrap_or([0..usize::MAX, 0..usize::MAX]);
    let old_defs = records_in(old, old_places).filter(|record| !record.is_instance());
    let new_defs = records_in(new, new_places).filter(|record| !record.is_instance());
    let partners = old_defs
        .clone()
        .zip(new_defs.clone())
        .map(|(old, new)| (old.id, new.id))
        .collect();
    let mut comparison = Comparison {
        renaming,
        partners,
        known: FxHashMap::default(),
        difference: None,
    };
    let mut changes = Vec::new();
    // For each shape, the pairs of values that were the same in its last record. The next one mostly has them too.
    let mut settled = FxHashMap::default();
    for (before, after) in old_defs.clone().zip(new_defs.clone()) {
        td_eval::checkpoint();
        let pair = Pair {
            old: Holder::Record(before),
            new: Holder::Record(after),
        };
        let is_same_def = renaming.texts(&before.name(), &after.name()) != Likeness::Different
            && before.kind() == after.kind()
            && before.parents().len() == after.parents().len();
        if !is_same_def {
            changes.extend([Change::Removed(item(before)), Change::Added(item(after))]);
            return changes;
        }
        match comparison.fields(pair, settled.entry(before.shape_id()).or_default()) {
            Likeness::Same => {}
            Likeness::Renamed => changes.push(Change::Renamed(pair)),
            Likeness::Different => changes.extend(comparison.difference.take().map(Change::Field)),
        }
    }
    changes.extend(
        old_defs
            .skip(comparison.partners.len())
            .map(|gone| Change::Removed(item(gone))),
    );
    changes.extend(
        new_defs
            .skip(comparison.partners.len())
            .map(|added| Change::Added(item(added))),
    );
    for (before, after) in old.classes().zip(new.classes()) {
        changes.extend(
            surplus_field(Pair {
                old: Holder::Class(before),
                new: Holder::Class(after),
            })
            .map(Change::Field),
        );
    }
    changes
}

fn item(record: Record<'_>) -> Item<'_> {
    Item {
        holder: Holder::Record(record),
        is_anonymous: record.name_value().is_none(),
    }
}

/// The first field that one side has beyond the number of the other, as when two come to have one name.
fn surplus_field(pair: Pair<'_>) -> Option<FieldChange<'_>> {
    let shared = pair.old.fields().len().min(pair.new.fields().len());
    let change = FieldChange {
        pair,
        old: pair.old.fields().nth(shared),
        new: pair.new.fields().nth(shared),
    };
    (change.old.is_some() || change.new.is_some()).then_some(change)
}

impl<'a> Comparison<'a, '_> {
    /// `settled` has, by position, pairs of values that are known to be the same.
    fn fields(&mut self, pair: Pair<'a>, settled: &mut Vec<(Value, Value)>) -> Likeness {
        if pair.old.fields().len() != pair.new.fields().len() {
            self.difference = surplus_field(pair);
            return Likeness::Different;
        }
        settled.resize(pair.old.fields().len(), (Value::NONE, Value::NONE));
        let mut worst = Likeness::Same;
        for ((old, new), known) in pair.old.fields().zip(pair.new.fields()).zip(settled) {
            if *known == (old.1.value, new.1.value) {
                continue;
            }
            let names = self.renaming.texts(
                &pair.old.eval().text(old.0.name),
                &pair.new.eval().text(new.0.name),
            );
            match self.values(old.1, new.1).max(names) {
                Likeness::Same => *known = (old.1.value, new.1.value),
                Likeness::Renamed => worst = Likeness::Renamed,
                Likeness::Different => {
                    self.difference.get_or_insert(FieldChange {
                        pair,
                        old: Some(old),
                        new: Some(new),
                    });
                    return Likeness::Different;
                }
            }
        }
        worst
    }

    fn values(&mut self, old: Val<'a>, new: Val<'a>) -> Likeness {
        if let Some(&known) = self.known.get(&(old.value, new.value)) {
            return known;
        }
        // An instance may mention itself.
        self.known.insert((old.value, new.value), Likeness::Same);
        let likeness = td_eval::deeper(|| self.content(old, new));
        self.known.insert((old.value, new.value), likeness);
        likeness
    }

    fn content(&mut self, old: Val<'a>, new: Val<'a>) -> Likeness {
        if form(old) != form(new) || old.children().count() != new.children().count() {
            return Likeness::Different;
        }
        match (old.view(), new.view()) {
            (View::String { bytes: before, .. }, View::String { bytes: after, .. }) => {
                self.renaming.texts(
                    &String::from_utf8_lossy(before),
                    &String::from_utf8_lossy(after),
                )
            }
            (View::Var(before), View::Var(after)) => self
                .renaming
                .texts(&old.eval().text(before), &new.eval().text(after)),
            (View::Def(before), View::Def(after))
                if before.is_instance() && after.is_instance() =>
            {
                let [own, other] = [before, after]
                    .map(|record| td_sema::display::class_names(record.eval(), record.parents()));
                let pair = Pair {
                    old: Holder::Record(before),
                    new: Holder::Record(after),
                };
                self.renaming
                    .texts(&own, &other)
                    .max(self.fields(pair, &mut Vec::new()))
            }
            (View::Def(before), View::Def(after))
                if *self.partners.get(&before.id).unwrap_or(&before.id) != after.id
                    || before.is_instance()
                    || after.is_instance() =>
            {
                Likeness::Different
            }
            _ => old
                .children()
                .zip(new.children())
                .map(|(old, new)| self.values(old, new))
                .max()
                .unwrap_or(Likeness::Same),
        }
    }
}

impl Renaming<'_> {
    fn texts(self, before: &str, after: &str) -> Likeness {
        if before == after {
            return Likeness::Same;
        }
        // The numbers move when an instance is split or joined.
        let [before, after] = [before, after].map(|text| unnumbered(text, |_| true));
        let is_renamed = match self.is_pasted {
            _ if before == after => return Likeness::Same,
            true => differs_by(
                &folded(&before),
                &folded(&after),
                &folded(self.old),
                &folded(self.new),
            ),
            false => before == self.old && after == self.new,
        };
        if is_renamed {
            Likeness::Renamed
        } else {
            Likeness::Different
        }
    }
}

/// A text in lower case and without `_`, `.` and `-`. What is built from a name often differs from it in those.
fn folded(text: &str) -> Vec<u8> {
    text.bytes()
        .filter(|byte| !b"_.-".contains(byte))
        .map(|byte| byte.to_ascii_lowercase())
        .collect()
}

/// Whether `after` is `before` with, here and there, the change that makes `new` of `old`. Only the
/// letters in which those two differ count, since a value may be built from a part of the name.
fn differs_by(before: &[u8], after: &[u8], old: &[u8], new: &[u8]) -> bool {
    let start = old
        .iter()
        .zip(new)
        .take_while(|(left, right)| left == right)
        .count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(left, right)| left == right)
        .count();
    let old = &old[start..old.len() - end];
    let new = &new[start..new.len() - end];
    let mut pending = vec![(0, 0)];
    let mut seen = FxHashSet::default();
    while let Some((left, right)) = pending.pop() {
        if !seen.insert((left, right)) {
            continue;
        }
        if before[left..] == after[right..] {
            return true;
        }
        if left < before.len() && before.get(left) == after.get(right) {
            pending.push((left + 1, right + 1));
        }
        if before[left..].starts_with(old) && after[right..].starts_with(new) {
            pending.push((left + old.len(), right + new.len()));
        }
    }
    false
}
