//! A diff as plain data, with equal changes gathered. `tdrepl diff --json` prints this.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;
use td_sema::OrderedMap;

use crate::narrow::{Narrower, Part, sketch};
use crate::{Change, Diff, FieldChange, Item};

/// All that differs, in words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Report {
    /// The changes of records.
    pub records: Changes,
    /// The changes of classes.
    pub classes: Changes,
    /// The fewest records whose moves explain a new order that matters.
    pub reordered: Vec<Listed>,
}

/// The changes of records, or of classes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Changes {
    /// Those that only the new side has.
    pub added: Vec<Listed>,
    /// Those that only the old side has.
    pub removed: Vec<Listed>,
    /// Equal changes are one element. The most widespread come first.
    pub values: Vec<ValueChange>,
    /// The same for ancestors.
    pub ancestors: Vec<AncestorChange>,
    /// Those that have the same fields in another order.
    pub field_order: Vec<String>,
}

/// A record or a class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Listed {
    /// Its name.
    pub name: String,
    /// The classes that it names.
    pub parents: Vec<String>,
    /// Its name says nothing.
    pub is_anonymous: bool,
    /// It is a class used as a value, and no `def`.
    pub is_instance: bool,
    /// Of an anonymous record, its first fields.
    pub content: Option<String>,
}

/// One change of a field, and all that have it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ValueChange {
    /// The field's name.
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

/// One change of ancestors. With nothing gained or lost, they are in another order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AncestorChange {
    /// The new ancestors.
    pub gained: Vec<String>,
    /// The ones that are gone.
    pub lost: Vec<String>,
    /// The records or classes that have this change.
    pub names: Vec<String>,
}

impl Changes {
    /// Whether the same ones exist, with the same values in the same fields.
    pub fn keeps_values(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.values.is_empty()
    }
}

impl Report {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        *self == Report::default()
    }
}

fn listed(item: Item) -> Listed {
    let holder = item.holder;
    Listed {
        name: holder.name().into_owned(),
        parents: holder
            .parents()
            .iter()
            .map(|&parent| holder.eval().text(parent.name()).into_owned())
            .collect(),
        is_anonymous: item.is_anonymous,
        is_instance: item.is_instance(),
        content: item.is_anonymous.then(|| sketch(holder)),
    }
}

impl<'a> Diff<'a> {
    /// Puts the changes into words.
    pub fn report(mut self) -> Report {
        let (of_classes, of_records): (Vec<_>, Vec<_>) =
            self.changes.iter().partition(|change| change.is_of_class());
        let moved = of_records.iter().filter_map(|change| {
            if let Change::Moved(item) = change {
                Some(listed(*item))
            } else {
                None
            }
        });
        let reordered = moved.collect();
        let mut narrower = Narrower {
            old: &mut self.old,
            new: &mut self.new,
        };
        Report {
            records: gather(&of_records, &mut narrower),
            classes: gather(&of_classes, &mut narrower),
            reordered,
        }
    }
}

fn gather<'a>(all: &[Change<'a>], narrower: &mut Narrower<'_, 'a>) -> Changes {
    let mut changes = Changes::default();
    let mut values = Values::default();
    let mut ancestors: OrderedMap<_, Vec<String>> = OrderedMap::default();
    for own in all.chunk_by(|first, second| first.holder().id() == second.holder().id()) {
        td_eval::checkpoint();
        let name = || own[0].holder().name().into_owned();
        let mut gained = Vec::new();
        let mut lost = Vec::new();
        let mut has_new_order = false;
        for &change in own {
            match change {
                Change::Added(item) => changes.added.push(listed(item)),
                Change::Removed(item) => changes.removed.push(listed(item)),
                Change::Field(change) => values.add(change, narrower),
                Change::Gained(pair, class) => {
                    gained.push(pair.new.eval().text(class.name()).into_owned())
                }
                Change::Lost(pair, class) => {
                    lost.push(pair.old.eval().text(class.name()).into_owned())
                }
                Change::AncestorOrder(_) => has_new_order = true,
                Change::FieldOrder(_) => changes.field_order.push(name()),
                Change::Moved(_) | Change::Renamed(_) => {}
            }
        }
        if has_new_order || !gained.is_empty() || !lost.is_empty() {
            ancestors.entry((gained, lost)).or_default().push(name());
        }
    }
    changes.values = values.groups.into_values().collect();
    changes
        .values
        .sort_by_key(|group| Reverse(group.names.len()));
    changes.ancestors = ancestors
        .into_iter()
        .map(|((gained, lost), names)| AncestorChange {
            gained,
            lost,
            names,
        })
        .collect();
    changes
        .ancestors
        .sort_by_key(|group| Reverse(group.names.len()));
    changes
}

type Slot = Option<(td_eval::Field, td_eval::Value)>;

/// The changes of fields, with equal ones gathered.
#[derive(Default)]
struct Values {
    groups: OrderedMap<(String, Part), ValueChange>,
    /// The groups that a pair of values falls in.
    by_values: FxHashMap<[Slot; 2], Vec<usize>>,
}

impl Values {
    fn add<'a>(&mut self, change: FieldChange<'a>, narrower: &mut Narrower<'_, 'a>) {
        let key = [change.old, change.new].map(|slot| slot.map(|(field, val)| (field, val.value)));
        let indices = self.by_values.entry(key).or_insert_with(|| {
            let class = change
                .new
                .or(change.old)
                .and_then(|(field, val)| Some(val.eval().text(field.owner?.name()).into_owned()));
            let mut indices = Vec::new();
            for part in narrower.field(change.old, change.new) {
                let entry = self
                    .groups
                    .entry((change.name().into_owned(), part.clone()));
                indices.push(entry.index());
                let group = entry.or_insert_with(|| ValueChange {
                    field: change.name().into_owned(),
                    part: part.path,
                    old: part.old,
                    new: part.new,
                    class: class.clone(),
                    names: Vec::new(),
                });
                if group.class != class {
                    group.class = None;
                }
            }
            indices
        });
        for &index in &*indices {
            self.groups[index]
                .names
                .push(change.pair.new.name().into_owned());
        }
    }
}
