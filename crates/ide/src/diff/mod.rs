//! What differs between the records of two evaluations. Anonymous records are matched by content,
//! so that renumbering them is no difference.

mod census;
mod digest;
mod fields;
mod narrow;
mod pairing;
mod side;
mod text;

use rustc_hash::FxHashMap;
use serde::Serialize;
use td_eval::{Evaluation, Interrupted};

pub use census::Census;
use digest::Digester;
use fields::FieldChanges;
use pairing::Pairing;
use side::{Entry, Side};
pub use text::Detail;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Diff {
    pub records: Changes,
    pub classes: Changes,
    /// The fewest anonymous records and defs with patterns whose moves explain their new order, which can decide between patterns.
    pub reordered: Vec<Item>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Changes {
    pub added: Vec<Item>,
    pub removed: Vec<Item>,
    /// Equal changes are one element. The most widespread come first.
    pub values: Vec<FieldChange>,
    pub ancestors: Vec<AncestorChange>,
    /// Those that have the same fields in another order.
    pub field_order: Vec<String>,
}

/// A record or a class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    pub name: String,
    pub parents: Vec<String>,
    pub is_anonymous: bool,
    /// It is a class used as a value, and no `def`.
    pub is_instance: bool,
    /// Of an anonymous record, whose name says nothing: its first fields.
    pub content: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FieldChange {
    pub field: String,
    /// The part of the field that differs, as in `{18}` or `[2].Size`; empty for all of it.
    pub part: String,
    /// None if the field is new.
    pub old: Option<String>,
    /// None if the field is gone.
    pub new: Option<String>,
    /// The class that declares the field, if that is the same for all of them.
    pub class: Option<String>,
    /// As they are named on the new side.
    pub names: Vec<String>,
}

/// With nothing gained or lost, the ancestors are in another order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AncestorChange {
    pub gained: Vec<String>,
    pub lost: Vec<String>,
    pub names: Vec<String>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        *self == Changes::default()
    }

    /// Whether the same ones exist, with the same values in the same fields.
    pub fn keeps_values(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.values.is_empty()
    }
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && self.classes.is_empty() && self.reordered.is_empty()
    }
}

/// Compares two sessions, each of which has been run to its end. They need share no database.
pub fn compare(old: &Evaluation, new: &Evaluation) -> Result<Diff, Interrupted> {
    let (mut before, mut after): (Digester, Digester) = (Digester::new(old), Digester::new(new));
    let (old, new): (Side, Side) = (Side::of(&mut before, 0)?, Side::of(&mut after, 0)?);
    let mut records: Pairing = pairing::by_name(&old.named, &new.named);
    let mut moved: Vec<&Entry> = pairing::by_content(&old.anonymous, &new.anonymous, &mut records);
    moved.retain(|entry| entry.pattern_rank.is_none());
    moved.splice(..0, records.moved_patterns());
    Ok(Diff {
        records: changes(&records, FieldChanges::new(&mut before, &mut after))?,
        classes: changes(&pairing::by_name(&old.classes, &new.classes), FieldChanges::new(&mut before, &mut after))?,
        reordered: moved.into_iter().map(item).collect(),
    })
}

fn changes<'a>(pairing: &Pairing<'_, 'a>, mut fields: FieldChanges<'_, 'a>) -> Result<Changes, Interrupted> {
    let mut field_order: Vec<String> = Vec::new();
    for &(old, new) in &pairing.pairs {
        new.subject.session().check_interrupt()?;
        if old.parts.fields != new.parts.fields {
            fields.add(old, new);
        } else if old.parts.field_order != new.parts.field_order {
            field_order.push(new.name.to_string());
        }
    }
    Ok(Changes {
        added: pairing.added.iter().copied().map(item).collect(),
        removed: pairing.removed.iter().copied().map(item).collect(),
        values: fields.finish(),
        ancestors: ancestor_changes(&pairing.pairs),
        field_order,
    })
}

fn item(entry: &Entry) -> Item {
    let is_anonymous: bool = entry.is_anonymous;
    Item {
        name: entry.name.to_string(),
        parents: entry.subject.parents(),
        is_anonymous,
        is_instance: entry.subject.is_instance(),
        content: is_anonymous.then(|| narrow::sketch(entry.subject)),
    }
}

fn ancestor_changes(pairs: &[(&Entry, &Entry)]) -> Vec<AncestorChange> {
    let mut groups: Vec<AncestorChange> = Vec::new();
    let mut by_digests: FxHashMap<(u64, u64), usize> = FxHashMap::default();
    for (old, new) in pairs.iter().filter(|(old, new)| old.parts.ancestors != new.parts.ancestors) {
        let index: usize = *by_digests.entry((old.parts.ancestors, new.parts.ancestors)).or_insert_with(|| {
            let (gained, lost): (Vec<String>, Vec<String>) = (ancestors_beyond(new, old), ancestors_beyond(old, new));
            groups.iter().position(|group| group.gained == gained && group.lost == lost).unwrap_or_else(|| {
                groups.push(AncestorChange { gained, lost, names: Vec::new() });
                groups.len() - 1
            })
        });
        groups[index].names.push(new.name.to_string());
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.names.len()));
    groups
}

fn ancestors_beyond(entry: &Entry, other: &Entry) -> Vec<String> {
    let others: Vec<std::borrow::Cow<str>> = other.subject.ancestors();
    entry.subject.ancestors().into_iter().filter(|class| !others.contains(class)).map(Into::into).collect()
}
