//! A diff as lines for a reviewer: changes of value first, then those of structure.

use rustc_hash::FxHashMap;

use super::{AncestorChange, Changes, Diff, FieldChange, Item};
use crate::explore::{one_line, some_of};
use crate::render::counted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Long lists and values are cut short.
    Brief,
    All,
}

struct Writer {
    detail: Detail,
    lines: Vec<String>,
}

impl Diff {
    /// Empty if nothing differs.
    pub fn text(&self, detail: Detail) -> String {
        let mut out: Writer = Writer { detail, lines: Vec::new() };
        let sides: [(&Changes, &str); 2] = [(&self.records, "record"), (&self.classes, "class")];
        for (changes, noun) in sides {
            out.items(&changes.added, noun, "added", '+');
            out.items(&changes.removed, noun, "removed", '-');
            out.values(&if detail == Detail::All { changes.values.clone() } else { merged(&changes.values) }, noun);
        }
        if !self.is_empty() && self.records.keeps_values() {
            out.lines.insert(0, "No record's values changed.".to_owned());
        }
        for (changes, noun) in sides {
            out.ancestors(&changes.ancestors, noun);
            if !changes.field_order.is_empty() {
                let (count, names): (String, String) =
                    (counted(changes.field_order.len(), noun), out.names(&changes.field_order));
                out.lines.push(format!("Order of fields changed in {count}: {names}"));
            }
        }
        let noun = if self.reordered.iter().all(|item| item.is_anonymous) { "anonymous record" } else { "record" };
        let effect = if noun == "record" {
            "can decide between patterns or change generated code"
        } else {
            "can decide between patterns"
        };
        out.items(&self.reordered, noun, &format!("moved in the order, which {effect}"), '~');
        out.lines.into_iter().map(|line| line + "\n").collect()
    }
}

/// A field that came or went is one change, whatever values it has.
fn merged(changes: &[FieldChange]) -> Vec<FieldChange> {
    let mut merged: Vec<FieldChange> = Vec::new();
    let mut places: FxHashMap<(&str, &str, bool), usize> = FxHashMap::default();
    for change in changes {
        let is_replaced: bool = change.old.is_some() && change.new.is_some();
        let key: (&str, &str, bool) = (&change.field, &change.part, change.old.is_some());
        let place: usize = if is_replaced { merged.len() } else { *places.entry(key).or_insert(merged.len()) };
        let Some(first) = merged.get_mut(place) else {
            merged.push(change.clone());
            continue;
        };
        first.names.extend_from_slice(&change.names);
        first.class.take_if(|class| Some(&*class) != change.class.as_ref());
        first.old.iter_mut().chain(&mut first.new).for_each(|value| *value = "various values".to_owned());
    }
    merged.sort_by_key(|change| std::cmp::Reverse(change.names.len()));
    merged
}

impl Writer {
    fn most(&self, brief: usize) -> usize {
        if self.detail == Detail::All { usize::MAX } else { brief }
    }

    fn names(&self, names: &[String]) -> String {
        some_of(names, self.most(5))
    }

    fn rest(&mut self, count: usize, shown: usize) {
        if count > shown {
            self.lines.push(format!("  … and {} more", crate::explore::grouped(count - shown)));
        }
    }

    fn items(&mut self, items: &[Item], noun: &str, verb: &str, mark: char) {
        if items.is_empty() {
            return;
        }
        self.lines.push(format!("{} {verb}:", counted(items.len(), noun)));
        let most: usize = self.most(if mark == '~' { 3 } else { 12 });
        for item in items.iter().take(most) {
            let parents: String =
                if item.parents.is_empty() { String::new() } else { format!(" : {}", item.parents.join(", ")) };
            let body: String = item.content.as_ref().map(|content| format!(" {content}")).unwrap_or_default();
            self.lines.push(format!("  {mark} {}{parents}{body}", item.name));
        }
        self.rest(items.len(), most);
    }

    fn values<'c>(&mut self, changes: &'c [FieldChange], noun: &str) {
        let names: rustc_hash::FxHashSet<&String> = changes.iter().flat_map(|change| &change.names).collect();
        if names.is_empty() {
            return;
        }
        self.lines.push(format!("{} changed:", counted(names.len(), noun)));
        // A field with a different change in every record must not crowd out the other fields.
        let mut by_field: FxHashMap<&str, usize> = FxHashMap::default();
        let (most, most_each): (usize, usize) = (self.most(if noun == "class" { 10 } else { 40 }), self.most(8));
        let is_early = |change: &&'c FieldChange| -> bool {
            let seen: &mut usize = by_field.entry(&change.field).or_default();
            *seen += 1;
            *seen <= most_each
        };
        let shown: Vec<&FieldChange> = changes.iter().filter(is_early).take(most).collect();
        shown.iter().for_each(|change| self.value(change, noun));
        if shown.len() < changes.len() {
            let mut fields: Vec<&str> = changes.iter().map(|change| change.field.as_str()).collect();
            fields.sort_unstable();
            fields.dedup();
            self.lines.push(format!(
                "  … and {} to {}",
                counted(changes.len() - shown.len(), "more change"),
                some_of(&fields, 10)
            ));
        }
    }

    fn value(&mut self, change: &FieldChange, noun: &str) {
        let what: String = match (&change.old, &change.new) {
            (Some(old), Some(new)) => {
                let common: usize = old.bytes().zip(new.bytes()).take_while(|(left, right)| left == right).count();
                format!("{} -> {}", self.excerpt(old, common), self.excerpt(new, common))
            }
            (None, Some(new)) => format!("added, with {}", self.excerpt(new, 0)),
            (old, None) => format!("removed, had {}", self.excerpt(old.as_deref().unwrap_or_default(), 0)),
        };
        let subject: String = match (&change.names[..], &change.class) {
            ([name], _) => name.clone(),
            (names, Some(class)) if noun == "record" => counted(names.len(), &format!("{class} record")),
            (names, _) => counted(names.len(), noun),
        };
        self.lines.push(format!("  {subject}: {}{}: {what}", change.field, change.part));
        if change.names.len() > 1 {
            self.lines.push(format!("    {}", self.names(&change.names)));
        }
    }

    /// A long value from a little before `differs_at`.
    fn excerpt(&self, value: &str, differs_at: usize) -> String {
        let most: usize = self.most(120);
        let start: usize = if differs_at > most / 2 { value.floor_char_boundary(differs_at - 30) } else { 0 };
        format!("{}{}", if start > 0 { "…" } else { "" }, one_line(&value[start..].replace('\n', "\\n"), most))
    }

    fn ancestors(&mut self, changes: &[AncestorChange], noun: &str) {
        if changes.is_empty() {
            return;
        }
        let count: usize = changes.iter().map(|change| change.names.len()).sum();
        self.lines.push(format!("Ancestors changed in {}:", counted(count, noun)));
        for change in changes.iter().take(self.most(5)) {
            let signed = change
                .gained
                .iter()
                .map(|class| format!("+{class}"))
                .chain(change.lost.iter().map(|class| format!("-{class}")));
            let classes: String =
                signed.reduce(|all, next| format!("{all} {next}")).unwrap_or("their order".to_owned());
            self.lines.push(format!("  {classes}: {}", self.names(&change.names)));
        }
        self.rest(changes.len(), self.most(5));
    }
}
