//! Two evaluations compared, as values. This is the one judge of every proof, and what `tdrepl diff` prints.
//!
//! Anonymous records are matched by content, so that renumbering them is no difference. The two
//! evaluations need share no database.

mod code;
mod digest;
mod digests;
mod identity;
mod merge;
mod narrow;
mod pairing;
mod places;
mod renames;
mod renaming;
mod report;
mod sentence;
mod shared;
mod side;
mod text;

use rustc_hash::FxHashMap;
use td_eval::{ClassId, Evaluation, Field, Holder, Record, Val};

pub use digests::RecordDigests;
pub use identity::{called, identity, told};
pub use places::Files;
pub use renaming::Renaming;
pub use report::{AncestorChange, Changes, NewName, Report, ReportedItem, ShownName, ValueChange};
pub use text::Detail;

use digest::Digester;
use pairing::Pairing;
use side::{DigestedItem, Side};

/// All that differs between two evaluations.
pub struct Diff<'a> {
    /// Those of records come before those of classes.
    pub changes: Vec<Change<'a>>,
    old: Digester<'a>,
    new: Digester<'a>,
}

/// A record or a class on one side.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    /// The record or class.
    pub holder: Holder<'a>,
    /// It has no name of its own, or one that holds an anonymous number.
    pub is_anonymous: bool,
}

/// A record or a class as it was and as it is.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    /// As it was.
    pub old: Holder<'a>,
    /// As it is.
    pub new: Holder<'a>,
}

/// A field that differs. A class's template arguments count as fields, named `Class:argument`.
#[derive(Clone, Copy)]
pub struct FieldChange<'a> {
    /// What has the field.
    pub pair: Pair<'a>,
    /// None if the field is new.
    pub old: Option<(Field, Val<'a>)>,
    /// None if the field is gone.
    pub new: Option<(Field, Val<'a>)>,
}

/// One difference.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// Only the new side has it.
    Added(Item<'a>),
    /// Only the old side has it.
    Removed(Item<'a>),
    /// A field came, went, or has another type or value.
    Field(FieldChange<'a>),
    /// It has this class of the new side as a further ancestor.
    Gained(Pair<'a>, ClassId),
    /// It no longer has this class of the old side as an ancestor.
    Lost(Pair<'a>, ClassId),
    /// It has the same ancestors in another order.
    AncestorOrder(Pair<'a>),
    /// It has the same fields in another order.
    FieldOrder(Pair<'a>),
    /// It is one of the fewest records whose moves explain their new order. Only anonymous records
    /// count, and the defs whose order shows in generated code.
    Moved(Item<'a>),
    /// It has another name, or differs in nothing but what a [`Renaming`] explains.
    Renamed(Pair<'a>),
}

impl<'a> Change<'a> {
    /// The record or class that it is a change of, as it is now unless it is gone.
    pub fn holder(self) -> Holder<'a> {
        match self {
            Change::Added(item) | Change::Removed(item) | Change::Moved(item) => item.holder,
            Change::Field(FieldChange { pair, .. })
            | Change::Gained(pair, _)
            | Change::Lost(pair, _)
            | Change::AncestorOrder(pair)
            | Change::FieldOrder(pair)
            | Change::Renamed(pair) => pair.new,
        }
    }

    /// Whether it is a change of a class, and not of a record.
    pub fn is_of_class(self) -> bool {
        self.holder().as_record().is_none()
    }

    /// Whether a def with a name is gone.
    pub fn loses_a_def(self) -> bool {
        matches!(self, Change::Removed(item) if !item.is_anonymous && !self.is_of_class())
    }
}

impl<'a> FieldChange<'a> {
    /// The name of the field.
    pub fn name(self) -> std::borrow::Cow<'a, str> {
        match (self.new, self.old) {
            (Some((field, _)), _) => self.pair.new.eval().text(field.name),
            (None, Some((field, _))) => self.pair.old.eval().text(field.name),
            (None, None) => unreachable!("one side has the field"),
        }
    }

    /// Both values, if the field is there on both sides.
    pub fn values(self) -> Option<(Val<'a>, Val<'a>)> {
        Some((self.old?.1, self.new?.1))
    }
}

/// Compares two whole evaluations.
pub fn compare<'a>(old: &'a Evaluation, new: &'a Evaluation) -> Diff<'a> {
    let mut diff = Diff::of(old, new);
    let unshared = shared::unshared(&mut diff.old, &mut diff.new);
    let side = |digester: &mut Digester<'a>, other: &Evaluation, index: usize| {
        let eval = digester.eval;
        let places = unshared
            .as_ref()
            .map_or(0..usize::MAX, |ranges| ranges[index].clone());
        let classes = eval
            .classes()
            .filter(|class| unshared.is_none() || !class.is_shared_with(other));
        Side::of(digester, shared::records_in(eval, places), classes)
    };
    let before = side(&mut diff.old, new, 0);
    let after = side(&mut diff.new, old, 1);
    let mut records = pairing::by_name(&before.named, &after.named);
    let moved_anonymous = pairing::by_content(&before.anonymous, &after.anonymous, &mut records);
    diff.add(&records);
    let moved = records.moved_in_significant_order().into_iter().chain(
        moved_anonymous
            .into_iter()
            .filter(|entry| entry.rank.is_none()),
    );
    diff.changes
        .extend(moved.map(|entry| Change::Moved(entry.item)));
    diff.add(&pairing::by_name(&before.classes, &after.classes));
    diff
}

/// Compares two whole evaluations of which the second is to be the first with a name changed.
pub fn compare_renamed<'a>(
    old: &'a Evaluation,
    new: &'a Evaluation,
    renaming: Renaming,
) -> Diff<'a> {
    Diff {
        changes: renaming::changes(old, new, renaming),
        ..Diff::of(old, new)
    }
}

/// Each def as it was and as it is, where the diff has shown that none came, went or moved.
pub fn partners<'a>(
    old: &'a Evaluation,
    new: &'a Evaluation,
) -> impl Iterator<Item = (Record<'a>, Record<'a>)> {
    old.defs().zip(new.defs())
}

/// The fields in which two records of one evaluation differ.
pub fn compare_records<'a>(left: Record<'a>, right: Record<'a>) -> Vec<FieldChange<'a>> {
    let mut diff = Diff::of(left.eval(), right.eval());
    let pair = Pair {
        old: Holder::Record(left),
        new: Holder::Record(right),
    };
    let mut changes = diff.field_changes(pair, &align(pair));
    let position = |change: &FieldChange| {
        left.fields()
            .position(|(field, _)| Some(field) == change.old.map(|(own, _)| own))
    };
    changes.sort_by_cached_key(|change| position(change).unwrap_or(usize::MAX));
    changes
}

/// For each field of either side, its position on each: the new side's fields, then those that are gone.
type Alignment = Vec<(Option<usize>, Option<usize>)>;

fn align(pair: Pair) -> Alignment {
    let names = |holder| {
        side::fields(holder)
            .into_iter()
            .map(move |(field, _)| Holder::eval(holder).text(field.name))
    };
    let mut positions: FxHashMap<_, _> = names(pair.old).zip(0..).collect();
    let mut alignment: Alignment = names(pair.new)
        .zip(0..)
        .map(|(name, position)| (positions.remove(&name), Some(position)))
        .collect();
    let mut gone: Alignment = positions
        .into_values()
        .map(|position| (Some(position), None))
        .collect();
    gone.sort_unstable();
    alignment.extend(gone);
    alignment
}

impl<'a> Diff<'a> {
    fn of(old: &'a Evaluation, new: &'a Evaluation) -> Diff<'a> {
        Diff {
            changes: Vec::new(),
            old: Digester::new(old),
            new: Digester::new(new),
        }
    }

    fn add(&mut self, pairing: &Pairing<'_, 'a>) {
        let mut alignments = FxHashMap::default();
        for &(old, new) in &pairing.pairs {
            td_eval::checkpoint();
            let pair = Pair {
                old: old.item.holder,
                new: new.item.holder,
            };
            if old.parts.fields != new.parts.fields {
                let alignment = alignments
                    .entry((old.parts.field_order, new.parts.field_order))
                    .or_insert_with(|| align(pair));
                let changes = self.field_changes(pair, alignment);
                self.changes.extend(changes.into_iter().map(Change::Field));
            } else if old.parts.field_order != new.parts.field_order {
                self.changes.push(Change::FieldOrder(pair));
            }
            if old.parts.ancestors != new.parts.ancestors {
                self.add_ancestors(pair);
            }
        }
        let item = |entry: &&DigestedItem<'a>| entry.item;
        self.changes
            .extend(pairing.removed.iter().map(item).map(Change::Removed));
        self.changes
            .extend(pairing.added.iter().map(item).map(Change::Added));
    }

    fn field_changes(&mut self, pair: Pair<'a>, alignment: &Alignment) -> Vec<FieldChange<'a>> {
        let before = side::fields(pair.old);
        let after = side::fields(pair.new);
        let mut changes = Vec::new();
        for &(old, new) in alignment {
            let change = FieldChange {
                pair,
                old: old.map(|position| before[position]),
                new: new.map(|position| after[position]),
            };
            if change.old.map(|slot| self.old.field(slot))
                != change.new.map(|slot| self.new.field(slot))
            {
                changes.push(change);
            }
        }
        changes
    }

    fn add_ancestors(&mut self, pair: Pair<'a>) {
        let beyond = |own: Holder, other: Holder| {
            let others: Vec<_> = other
                .ancestors()
                .into_iter()
                .map(|class| other.eval().text(class.name()))
                .collect();
            let mut classes = own.ancestors();
            classes.retain(|&class| !others.contains(&own.eval().text(class.name())));
            classes
        };
        let before = self.changes.len();
        self.changes.extend(
            beyond(pair.old, pair.new)
                .into_iter()
                .map(|class| Change::Lost(pair, class)),
        );
        self.changes.extend(
            beyond(pair.new, pair.old)
                .into_iter()
                .map(|class| Change::Gained(pair, class)),
        );
        if self.changes.len() == before {
            self.changes.push(Change::AncestorOrder(pair));
        }
    }
}
