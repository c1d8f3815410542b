//! Comparing the fields of pairs, and gathering equal changes.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use td_eval::{Evaluation, Field, Val, Value};

use super::FieldChange;
use super::digest::Digester;
use super::narrow::{Narrower, Part};
use super::side::{Entry, Fields};

type Slot<'a> = Option<(Field, Val<'a>)>;
type SlotKey = Option<(Field, Value)>;

/// For each field of either side, its position on each.
type Alignment = Vec<(Option<usize>, Option<usize>)>;

pub(super) struct FieldChanges<'d, 'a> {
    narrower: Narrower<'d, 'a>,
    groups: Vec<FieldChange>,
    by_text: FxHashMap<(String, Part), usize>,
    /// The groups that a pair of values falls in, which is none if they are equal.
    by_values: FxHashMap<(SlotKey, SlotKey), Vec<usize>>,
    alignments: FxHashMap<(u64, u64), Alignment>,
}

pub(super) fn align(old: &Evaluation, before: &[(Field, Val)], new: &Evaluation, after: &[(Field, Val)]) -> Alignment {
    let mut positions: FxHashMap<Cow<str>, usize> =
        before.iter().enumerate().map(|(position, (field, _))| (old.text(field.name), position)).collect();
    let kept = after
        .iter()
        .enumerate()
        .map(|(position, (field, _))| (positions.remove(&new.text(field.name)), Some(position)));
    let mut alignment: Alignment = kept.collect();
    let mut gone: Alignment = positions.into_values().map(|position| (Some(position), None)).collect();
    gone.sort_unstable();
    alignment.extend(gone);
    alignment
}

impl<'d, 'a> FieldChanges<'d, 'a> {
    pub(super) fn new(old: &'d mut Digester<'a>, new: &'d mut Digester<'a>) -> FieldChanges<'d, 'a> {
        FieldChanges {
            narrower: Narrower { old, new },
            groups: Vec::new(),
            by_text: FxHashMap::default(),
            by_values: FxHashMap::default(),
            alignments: FxHashMap::default(),
        }
    }

    pub(super) fn add(&mut self, old: &Entry<'a>, new: &Entry<'a>) {
        let (before, after): (Fields, Fields) = (old.subject.fields(), new.subject.fields());
        let layouts: (u64, u64) = (old.parts.field_order, new.parts.field_order);
        let alignment: Alignment = (self.alignments.remove(&layouts))
            .unwrap_or_else(|| align(old.subject.session(), &before, new.subject.session(), &after));
        for &(left, right) in &alignment {
            let (left, right): (Slot, Slot) = (left.map(|at| before[at]), right.map(|at| after[at]));
            let key: (SlotKey, SlotKey) =
                (left.map(|(field, val)| (field, val.value)), right.map(|(field, val)| (field, val.value)));
            let groups: Vec<usize> = self.by_values.get(&key).cloned().unwrap_or_else(|| {
                let groups: Vec<usize> = self.groups_of(left, right);
                self.by_values.insert(key, groups.clone());
                groups
            });
            groups.into_iter().for_each(|group| self.groups[group].names.push(new.name.to_string()));
        }
        self.alignments.insert(layouts, alignment);
    }

    fn groups_of(&mut self, old: Slot<'a>, new: Slot<'a>) -> Vec<usize> {
        let session: &Evaluation = if new.is_some() { self.narrower.new.session } else { self.narrower.old.session };
        let Some((field, _)) = new.or(old) else { return Vec::new() };
        let class: Option<String> = field.owner.map(|owner| session.text(owner).into_owned());
        let parts: Vec<Part> = self.narrower.field(old, new);
        parts.into_iter().map(|part| self.group(session.text(field.name).into_owned(), part, &class)).collect()
    }

    fn group(&mut self, field: String, part: Part, class: &Option<String>) -> usize {
        let index: usize = *self.by_text.entry((field.clone(), part.clone())).or_insert_with(|| {
            let Part { path, old, new }: Part = part;
            self.groups.push(FieldChange { field, part: path, old, new, class: class.clone(), names: Vec::new() });
            self.groups.len() - 1
        });
        self.groups[index].class.take_if(|first| Some(&*first) != class.as_ref());
        index
    }

    pub(super) fn finish(mut self) -> Vec<FieldChange> {
        self.groups.sort_by_key(|group| std::cmp::Reverse(group.names.len()));
        self.groups
    }
}
