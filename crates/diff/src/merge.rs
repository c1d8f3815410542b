//! Reports put together, so that a change which several roots have is told once, and taken apart by file.

use std::hash::Hash;
use std::path::PathBuf;

use td_sema::{OrderedMap, OrderedSet, Place};

use crate::{Changes, Report, ReportedItem, ShownName};

/// Two paths are of one file if they end in this many equal parts.
const ALIKE_PARTS: usize = 3;

fn key_of(place: &Option<Place>) -> Option<(PathBuf, u32)> {
    place.as_ref().map(|place| (place.path.clone(), place.line))
}

/// One item for each key, with the names that `names` gives of all that have it.
fn united<T, K: Hash + Eq>(
    items: Vec<T>,
    key: impl Fn(&T) -> K,
    names: fn(&mut T) -> &mut Vec<ShownName>,
) -> Vec<T> {
    let mut groups = OrderedMap::<K, (T, OrderedSet<ShownName>)>::default();
    for mut item in items {
        let own = std::mem::take(names(&mut item));
        groups
            .entry(key(&item))
            .or_insert((item, OrderedSet::default()))
            .1
            .extend(own);
    }
    let restore = |(mut item, all): (T, OrderedSet<ShownName>)| {
        names(&mut item).extend(all);
        item
    };
    groups.into_values().map(restore).collect()
}

fn distinct(items: &mut Vec<ReportedItem>) {
    let mut seen = OrderedSet::default();
    items.retain(|item| seen.insert((item.name.clone(), key_of(&item.place))));
}

impl Changes {
    fn append(&mut self, other: Changes) {
        self.added.extend(other.added);
        self.removed.extend(other.removed);
        self.renamed.extend(other.renamed);
        self.values.extend(other.values);
        self.ancestors.extend(other.ancestors);
        self.field_order.extend(other.field_order);
    }

    fn drop_repeats(&mut self) {
        distinct(&mut self.added);
        distinct(&mut self.removed);
        let mut seen = OrderedSet::default();
        self.renamed
            .retain(|each| seen.insert((each.old.clone(), each.new.clone())));
        self.values = united(
            std::mem::take(&mut self.values),
            |each| {
                (
                    each.field.clone(),
                    each.part.clone(),
                    each.old.clone(),
                    each.new.clone(),
                    key_of(&each.place).map(|(path, _)| path),
                )
            },
            |each| &mut each.names,
        );
        self.ancestors = united(
            std::mem::take(&mut self.ancestors),
            |each| (each.gained.clone(), each.lost.clone()),
            |each| &mut each.names,
        );
        self.field_order =
            Vec::from_iter(OrderedSet::from_iter(std::mem::take(&mut self.field_order)));
        self.put_rare_first();
    }

    pub(crate) fn put_rare_first(&mut self) {
        self.values.sort_by_key(|group| group.names.len());
        self.ancestors.sort_by_key(|group| group.names.len());
    }

    /// How many records came, went, or have another value, each counted once for each change.
    fn size(&self) -> usize {
        self.added.len()
            + self.removed.len()
            + self.renamed.len()
            + self
                .values
                .iter()
                .map(|each| each.names.len())
                .sum::<usize>()
    }
}

impl Report {
    /// The changes of several roots, each once.
    pub fn merged(reports: impl IntoIterator<Item = Report>) -> Report {
        let mut all = Report::default();
        for report in reports {
            all.records.append(report.records);
            all.classes.append(report.classes);
            all.reordered.extend(report.reordered);
        }
        all.records.drop_repeats();
        all.classes.drop_repeats();
        distinct(&mut all.reordered);
        all
    }

    /// The changes of value that are written in each file, the smallest first. What has no place comes last.
    pub(crate) fn by_file(&self) -> Vec<(Option<PathBuf>, Report)> {
        let mut parts = OrderedMap::<Option<PathBuf>, Report>::default();
        // In two trees a file has two paths, which end alike.
        let mut paths = OrderedMap::<PathBuf, PathBuf>::default();
        let mut first_alike = |path: PathBuf| {
            paths
                .entry(path.iter().rev().take(ALIKE_PARTS).collect())
                .or_insert(path)
                .clone()
        };
        for (is_class, changes) in [(false, &self.records), (true, &self.classes)] {
            let mut add = |place: &Option<Place>, put: &dyn Fn(&mut Changes)| {
                let part = parts
                    .entry(key_of(place).map(|(path, _)| first_alike(path)))
                    .or_default();
                put(if is_class {
                    &mut part.classes
                } else {
                    &mut part.records
                });
            };
            for item in &changes.added {
                add(&item.place, &|part| part.added.push(item.clone()));
            }
            for item in &changes.removed {
                add(&item.place, &|part| part.removed.push(item.clone()));
            }
            for each in &changes.renamed {
                add(&each.place, &|part| part.renamed.push(each.clone()));
            }
            for each in &changes.values {
                add(&each.place, &|part| part.values.push(each.clone()));
            }
            add(&None, &|part| {
                (part.ancestors, part.field_order) =
                    (changes.ancestors.clone(), changes.field_order.clone())
            });
        }
        parts.entry(None).or_default().reordered = self.reordered.clone();
        parts.retain(|_, part| !part.is_empty());
        parts.sort_by_cached_key(|path, part| {
            (path.is_none(), part.records.size() + part.classes.size())
        });
        Vec::from_iter(parts)
    }
}
