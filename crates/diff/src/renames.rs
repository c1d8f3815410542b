//! Which of the records and classes that are gone have come back under another name, and which other changes that explains.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::anonymous::unnumbered;
use td_eval::{Evaluation, Holder, HolderId};
use td_sema::OrderedMap;
use td_sema::display::class_names;
use td_syntax::text::is_word;

use crate::{Change, Diff, FieldChange, Pair, align};

/// Printing records costs more than comparing them, so with more that came or went, none is taken for renamed.
const MOST_CANDIDATES: usize = 20_000;

/// A record that stands where another stood is another record if more of its fields differ.
const MOST_OTHER_FIELDS: usize = 3;

/// The new name for each old one.
#[derive(Default)]
pub(crate) struct Renames(pub FxHashMap<String, String>);

/// A field that has another name: a change in which it is gone, and one in which it is new.
pub(crate) type FieldRename<'a> = [FieldChange<'a>; 2];

impl Renames {
    /// A text with each word that is an old name made the new one.
    pub fn applied(&self, text: &str) -> String {
        let mut result = String::new();
        for piece in text.split_inclusive(|c| !is_word(c)) {
            let word = piece.trim_end_matches(|c| !is_word(c));
            result += self.0.get(word).map_or(word, String::as_str);
            result += &piece[word.len()..];
        }
        result
    }

    /// Whether the renames make `new` of `old`.
    pub fn explain(&self, old: Option<&str>, new: Option<&str>) -> bool {
        !self.0.is_empty()
            && old
                .zip(new)
                .is_some_and(|(old, new)| old != new && self.applied(old) == new)
    }
}

/// What a record or class says, without its name and without anonymous numbers.
fn content(holder: Holder, renames: &Renames) -> String {
    let printed = match holder {
        Holder::Class(class) => class.to_string(),
        Holder::Record(record) => record.to_string(),
    };
    let own = Renames(FxHashMap::from_iter([(
        holder.name().into_owned(),
        String::new(),
    )]));
    unnumbered(&renames.applied(&own.applied(&printed)), |_| true).into_owned()
}

/// The name of the file that makes a record or class. The root's own counts as empty, since two roots may be compared.
fn file_of(holder: Holder<'_>) -> &str {
    let eval = holder.eval();
    let code = crate::places::heading(holder);
    let read = code.and_then(|code| eval.walk().inclusion_of(code.unit.file));
    read.filter(|read| read.included_at.is_some())
        .map_or("", |read| &read.base_name)
}

/// For each of some records, the name of the last record before it that is not one of them.
fn predecessors(eval: &Evaluation, some: &[Holder]) -> FxHashMap<HolderId, String> {
    let wanted: FxHashSet<_> = some.iter().map(|holder| holder.id()).collect();
    let mut found = FxHashMap::default();
    let mut last = None;
    for record in eval.records().filter(|&record| !record.is_anonymous()) {
        let id = Holder::Record(record).id();
        if wanted.contains(&id) {
            found.insert(
                id,
                last.map(|last: td_eval::Record| last.name().into_owned())
                    .unwrap_or_default(),
            );
        } else {
            last = Some(record);
        }
    }
    found
}

impl<'a> Diff<'a> {
    /// Makes a `Renamed` of each removal and addition that are alike and like no other, or nearly alike and in one place. What else differs in the two is added.
    pub(crate) fn find_renames(&mut self) -> (Renames, Vec<FieldRename<'a>>) {
        let fields = self.renamed_fields();
        let mut renames = Renames(
            fields
                .iter()
                .map(|[old, new]| (old.name().into_owned(), new.name().into_owned()))
                .collect(),
        );
        let new_names: FxHashSet<_> = fields.iter().map(|[_, new]| new.name()).collect();
        self.changes.retain(|change| match change {
            Change::Field(field) if field.new.is_none() => !renames.0.contains_key(&*field.name()),
            Change::Field(field) if field.old.is_none() => !new_names.contains(&field.name()),
            _ => true,
        });
        // Records name their classes, so those come first. They may name each other, so they get two rounds.
        for is_class in [true, false, false] {
            let pairs = alike(self.gone_and_new(is_class), &renames);
            self.take_as_renamed(pairs, &mut renames);
        }
        let pairs = self.in_one_place(self.gone_and_new(false), &renames);
        self.take_as_renamed(pairs, &mut renames);
        (renames, fields)
    }

    /// Puts a `Renamed` in the place of each pair's removal and addition, with the values that differ in a record.
    fn take_as_renamed(&mut self, pairs: Vec<Pair<'a>>, renames: &mut Renames) {
        let gone: FxHashSet<_> = pairs.iter().map(|pair| pair.old.id()).collect();
        let come: FxHashSet<_> = pairs.iter().map(|pair| pair.new.id()).collect();
        self.changes.retain(|change| match change {
            Change::Removed(item) => !gone.contains(&item.holder.id()),
            Change::Added(item) => !come.contains(&item.holder.id()),
            _ => true,
        });
        for pair in pairs {
            renames
                .0
                .insert(pair.old.name().into_owned(), pair.new.name().into_owned());
            self.changes.push(Change::Renamed(pair));
            if pair.new.as_record().is_none() {
                continue;
            }
            for change in self.field_changes(pair, &align(pair)) {
                if change.values().is_some() {
                    self.changes.push(Change::Field(change));
                }
            }
        }
    }

    /// The fields that are gone from just those records that have one new field with the same value.
    fn renamed_fields(&mut self) -> Vec<FieldRename<'a>> {
        // For each field that came or went, a digest of its records and its values there.
        let mut fields = OrderedMap::<_, (FieldChange, u64)>::default();
        for change in self.changes.iter().filter(|change| !change.is_of_class()) {
            let Change::Field(change) = *change else {
                continue;
            };
            let value = match (change.old, change.new) {
                (Some((_, old)), None) => self.old.value(old),
                (None, Some((_, new))) => self.new.value(new),
                _ => continue,
            };
            let (_, sum) = fields
                .entry((change.new.is_some(), change.name()))
                .or_insert((change, 0));
            *sum = td_eval::digest(&(*sum, change.pair.new.id(), value));
        }
        let mut groups = OrderedMap::<u64, [Vec<_>; 2]>::default();
        for ((is_new, _), (change, sum)) in fields {
            groups.entry(sum).or_default()[usize::from(is_new)].push(change);
        }
        groups
            .into_values()
            .filter(|sides| sides.iter().all(|side| side.len() == 1))
            .map(|[old, new]| [old[0], new[0]])
            .collect()
    }

    /// The named records or classes that only the old side has, and those that only the new one has.
    fn gone_and_new(&self, is_class: bool) -> [Vec<Holder<'a>>; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        for change in self
            .changes
            .iter()
            .filter(|change| change.is_of_class() == is_class)
        {
            match change {
                Change::Removed(item) if !item.is_anonymous => sides[0].push(item.holder),
                Change::Added(item) if !item.is_anonymous => sides[1].push(item.holder),
                _ => {}
            }
        }
        if sides
            .iter()
            .any(|side| side.is_empty() || side.len() > MOST_CANDIDATES)
        {
            return Default::default();
        }
        sides
    }

    /// The records that follow the same record in the same file, with the same parents and nearly the same fields.
    fn in_one_place(&mut self, sides: [Vec<Holder<'a>>; 2], renames: &Renames) -> Vec<Pair<'a>> {
        let mut groups = OrderedMap::<_, [Vec<_>; 2]>::default();
        for (side, holders) in sides.iter().enumerate() {
            let Some(eval) = holders.first().map(|holder| holder.eval()) else {
                return Vec::new();
            };
            let before = predecessors(eval, holders);
            for &holder in holders {
                let parents = holder
                    .as_record()
                    .map(|record| class_names(eval, record.parents()));
                let place = format!("{} {}", before[&holder.id()], parents.unwrap_or_default());
                groups
                    .entry((file_of(holder), renames.applied(&place)))
                    .or_default()[side]
                    .push(holder);
            }
        }
        let mut pairs = Vec::new();
        for [old, new] in groups
            .into_values()
            .filter(|[old, new]| old.len() == new.len())
        {
            for (old, new) in old.into_iter().zip(new) {
                td_eval::checkpoint();
                let pair = Pair { old, new };
                if self.field_changes(pair, &align(pair)).len() <= MOST_OTHER_FIELDS {
                    pairs.push(pair);
                }
            }
        }
        pairs
    }
}

/// The pairs that say the same in one file, as no other does.
fn alike<'a>(sides: [Vec<Holder<'a>>; 2], renames: &Renames) -> Vec<Pair<'a>> {
    let none = Renames::default();
    let mut groups = OrderedMap::<_, [Vec<_>; 2]>::default();
    for (side, holders) in sides.into_iter().enumerate() {
        for holder in holders {
            td_eval::checkpoint();
            let text = content(holder, if side == 0 { renames } else { &none });
            groups
                .entry((file_of(holder), td_eval::digest(&text)))
                .or_default()[side]
                .push(holder);
        }
    }
    let pair = |[old, new]: [Vec<Holder<'a>>; 2]| {
        (old.len() == 1 && new.len() == 1).then(|| Pair {
            old: old[0],
            new: new[0],
        })
    };
    groups.into_values().filter_map(pair).collect()
}
