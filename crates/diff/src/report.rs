//! A diff as plain data, with equal changes gathered. `tdrepl diff --json` prints this.

use rustc_hash::FxHashMap;
use serde::Serialize;
use td_eval::{File, Holder, Record};
use td_sema::{OrderedMap, Place};

use crate::identity::called;
use crate::narrow::{ChangedPart, Narrower};
use crate::renames::Renames;
use crate::{Change, Diff, FieldChange, Files, Item};

/// All that differs, in words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Report {
    /// The changes of records.
    pub records: Changes,
    /// The changes of classes.
    pub classes: Changes,
    /// The fewest records whose moves explain a new order that matters.
    pub reordered: Vec<ReportedItem>,
}

/// The changes of records, or of classes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Changes {
    /// Those that only the new side has.
    pub added: Vec<ReportedItem>,
    /// Those that only the old side has.
    pub removed: Vec<ReportedItem>,
    /// Those that are as they were under another name.
    pub renamed: Vec<NewName>,
    /// Equal changes are one element. The rarest come first.
    pub values: Vec<ValueChange>,
    /// The same for ancestors.
    pub ancestors: Vec<AncestorChange>,
    /// Those that have the same fields in another order.
    pub field_order: Vec<ShownName>,
}

/// What a record or a class is called. Two are equal if they are shown alike, since anonymous numbers differ from root to root.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct ShownName {
    /// As LLVM has it.
    pub own: String,
    /// For an anonymous record, what it is.
    #[serde(skip)]
    pub shown: String,
}

impl PartialEq for ShownName {
    fn eq(&self, other: &ShownName) -> bool {
        self.shown == other.shown
    }
}

impl Eq for ShownName {}

impl std::hash::Hash for ShownName {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.shown.hash(state);
    }
}

impl AsRef<str> for ShownName {
    fn as_ref(&self) -> &str {
        &self.shown
    }
}

impl ShownName {
    fn of(holder: Holder) -> ShownName {
        let own = holder.name().into_owned();
        ShownName {
            shown: holder.as_record().map_or_else(|| own.clone(), called),
            own,
        }
    }
}

/// A record, a class or a field that has another name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NewName {
    /// The name as it was. That of a field has a `.` before it.
    pub old: String,
    /// The name as it is.
    pub new: String,
    /// Where it is declared now.
    pub place: Option<Place>,
}

/// A record or a class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ReportedItem {
    /// Its name.
    pub name: ShownName,
    /// Its def or class.
    pub place: Option<Place>,
    /// The classes that it names.
    pub parents: Vec<String>,
    /// Its name says nothing.
    pub is_anonymous: bool,
    /// It is a class used as a value, and no `def`.
    pub is_instance: bool,
    /// Of an anonymous record, what it is.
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
    /// Where it is written, for the first of them.
    pub place: Option<Place>,
    /// As they are named on the new side.
    pub names: Vec<ShownName>,
}

/// One change of ancestors. With nothing gained or lost, they are in another order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AncestorChange {
    /// The new ancestors.
    pub gained: Vec<String>,
    /// The ones that are gone.
    pub lost: Vec<String>,
    /// The records or classes that have this change.
    pub names: Vec<ShownName>,
}

impl Changes {
    /// Whether the same ones exist, with the same values in the same fields.
    pub fn keeps_values(&self) -> bool {
        self.added.is_empty()
            && self.removed.is_empty()
            && self.renamed.is_empty()
            && self.values.is_empty()
    }
}

impl Report {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        *self == Report::default()
    }
}

fn listed(item: Item, place: Option<Place>) -> ReportedItem {
    let holder = item.holder;
    let name = ShownName::of(holder);
    ReportedItem {
        parents: holder
            .parents()
            .iter()
            .map(|&parent| holder.eval().text(parent.name()).into_owned())
            .collect(),
        is_anonymous: item.is_anonymous,
        is_instance: item.is_instance(),
        content: item.is_anonymous.then(|| name.shown.clone()),
        name,
        place,
    }
}

fn is_of_instance(change: &Change) -> bool {
    change.holder().as_record().is_some_and(Record::is_instance)
}

impl<'a> Diff<'a> {
    /// Puts the changes into words, with their places if it is given the files.
    pub fn report(mut self, files: Option<Files>) -> Report {
        let (renames, fields) = self.find_renames();
        self.changes
            .retain(|&change| files.is_none_or(|files| files.keeps(change)));
        let mut gatherer = Gatherer {
            narrower: Narrower {
                old: &mut self.old,
                new: &mut self.new,
            },
            renames,
            files,
        };
        // A class used as a value shows in what holds it, so it is told by itself only if nothing else is.
        let (of_instances, others): (Vec<_>, Vec<_>) =
            self.changes.into_iter().partition(is_of_instance);
        let mut report = gatherer.report(&others);
        for [old, new] in fields
            .into_iter()
            .filter(|&[_, new]| files.is_none_or(|files| files.keeps(Change::Field(new))))
        {
            let place = files.and_then(|files| files.of_field(new));
            report.records.renamed.push(NewName {
                old: format!(".{}", old.name()),
                new: format!(".{}", new.name()),
                place,
            });
        }
        if report.is_empty() {
            gatherer.report(&of_instances)
        } else {
            report
        }
    }
}

struct Gatherer<'d, 'a, 'f> {
    narrower: Narrower<'d, 'a>,
    renames: Renames,
    files: Option<Files<'f>>,
}

impl<'a> Gatherer<'_, 'a, '_> {
    fn place(&self, holder: Holder, is_gone: bool) -> Option<Place> {
        self.files?.of_holder(holder, is_gone)
    }

    fn report(&mut self, changes: &[Change<'a>]) -> Report {
        let (of_classes, of_records): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| change.is_of_class());
        let mut reordered = Vec::new();
        for &change in &of_records {
            if let Change::Moved(item) = change {
                reordered.push(listed(item, self.place(item.holder, false)));
            }
        }
        Report {
            records: self.gather(&of_records),
            classes: self.gather(&of_classes),
            reordered,
        }
    }

    fn gather(&mut self, all: &[Change<'a>]) -> Changes {
        let mut changes = Changes::default();
        let mut values = Values::default();
        let mut ancestors = OrderedMap::<_, Vec<_>>::default();
        for own in all.chunk_by(|first, second| first.holder().id() == second.holder().id()) {
            td_eval::checkpoint();
            let name = std::cell::LazyCell::new(|| ShownName::of(own[0].holder()));
            let mut gained = Vec::new();
            let mut lost = Vec::new();
            let mut has_new_order = false;
            for &change in own {
                match change {
                    Change::Added(item) => changes
                        .added
                        .push(listed(item, self.place(item.holder, false))),
                    Change::Removed(item) => changes
                        .removed
                        .push(listed(item, self.place(item.holder, true))),
                    Change::Renamed(pair) => changes.renamed.push(NewName {
                        old: pair.old.name().into_owned(),
                        new: pair.new.name().into_owned(),
                        place: self.place(pair.new, false),
                    }),
                    Change::Field(change) => values.add(change, &name, self),
                    Change::Gained(pair, class) => {
                        gained.push(pair.new.eval().text(class.name()).into_owned())
                    }
                    Change::Lost(pair, class) => {
                        lost.push(pair.old.eval().text(class.name()).into_owned())
                    }
                    Change::AncestorOrder(_) => has_new_order = true,
                    Change::FieldOrder(_) => changes.field_order.push(name.clone()),
                    Change::Moved(_) => {}
                }
            }
            let successors: Vec<_> = lost
                .iter()
                .filter_map(|class| self.renames.0.get(class))
                .collect();
            gained.retain(|class| !successors.contains(&class));
            lost.retain(|class| !self.renames.0.contains_key(class));
            if has_new_order || !gained.is_empty() || !lost.is_empty() {
                ancestors
                    .entry((gained, lost))
                    .or_default()
                    .push(name.clone());
            }
        }
        changes.values = values.groups.into_values().collect();
        changes.ancestors = ancestors
            .into_iter()
            .map(|((gained, lost), names)| AncestorChange {
                gained,
                lost,
                names,
            })
            .collect();
        changes.put_rare_first();
        changes
    }
}

type FieldValue = Option<(td_eval::Field, td_eval::Value)>;

/// The changes of fields, with equal ones gathered if they are written in one file.
#[derive(Default)]
struct Values {
    groups: OrderedMap<(String, ChangedPart, Option<std::path::PathBuf>), ValueChange>,
    /// The groups that a pair of values falls in, for the records of one file.
    by_values: FxHashMap<([FieldValue; 2], Option<File>), Vec<usize>>,
}

impl Values {
    fn add<'a>(
        &mut self,
        change: FieldChange<'a>,
        name: &ShownName,
        gatherer: &mut Gatherer<'_, 'a, '_>,
    ) {
        let slots =
            [change.old, change.new].map(|slot| slot.map(|(field, val)| (field, val.value)));
        let record = change.pair.new.as_record();
        let file = record.and_then(|record| Some(record.eval().unit(record.unit())?.file));
        let indices = self.by_values.entry((slots, file)).or_insert_with(|| {
            let class = change
                .new
                .or(change.old)
                .and_then(|(field, val)| Some(val.eval().text(field.owner?.name()).into_owned()));
            let mut parts = gatherer.narrower.field(change.old, change.new);
            parts.retain(|part| {
                !gatherer
                    .renames
                    .explain(part.old.as_deref(), part.new.as_deref())
            });
            let place = gatherer
                .files
                .filter(|_| !parts.is_empty())
                .and_then(|files| files.of_field(change));
            let mut indices = Vec::new();
            for part in parts {
                let entry = self.groups.entry((
                    change.name().into_owned(),
                    part.clone(),
                    place.as_ref().map(|place| place.path.clone()),
                ));
                indices.push(entry.index());
                let group = entry.or_insert_with(|| ValueChange {
                    field: change.name().into_owned(),
                    part: part.path,
                    old: part.old,
                    new: part.new,
                    class: class.clone(),
                    place: place.clone(),
                    names: Vec::new(),
                });
                if group.class != class {
                    group.class = None;
                }
            }
            indices
        });
        for &index in &*indices {
            self.groups[index].names.push(name.clone());
        }
    }
}
