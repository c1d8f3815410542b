//! A diff as lines for a reviewer: changes of value first, then those of structure.

use rustc_hash::{FxHashMap, FxHashSet};
use td_sema::Place;
use td_sema::words::{counted, grouped, some_of};
use td_syntax::text::shortened;

use crate::code::{self, ComparedLine};
use crate::{AncestorChange, Changes, NewName, Report, ReportedItem, ShownName, ValueChange};

// How much a brief report shows.
const NAMES: usize = 5;
const LISTED: usize = 12;
const MOVED: usize = 3;
/// With more changes than this, each file's are told apart.
const CHANGES_TOLD_TOGETHER: usize = 24;
const CHANGES_OF_ONE_FIELD: usize = 6;
const ANCESTOR_CHANGES: usize = 5;
const VALUE_WIDTH: usize = 120;
const LINES_OF_CODE: usize = 20;
const FIELDS: usize = 10;
/// How many bytes of a long value are shown before the first that differs.
const LEAD_IN: usize = 30;

/// How much of a report is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Long lists and values are cut short.
    Brief,
    /// Nothing is left out.
    All,
}

struct Writer {
    detail: Detail,
    lines: Vec<String>,
}

impl Report {
    /// Empty if nothing differs.
    pub fn text(&self, detail: Detail) -> String {
        let count = |changes: &Changes| {
            changes.added.len()
                + changes.removed.len()
                + changes.renamed.len()
                + changes.values.len()
        };
        let parts = if count(&self.records) + count(&self.classes) > CHANGES_TOLD_TOGETHER {
            self.by_file()
        } else {
            Vec::new()
        };
        let lead = if !self.is_empty() && self.records.keeps_values() {
            "No record's values changed.\n"
        } else {
            ""
        };
        if parts.iter().filter(|(path, _)| path.is_some()).count() < 2 {
            return lead.to_owned() + &self.lines(detail);
        }
        let section = |(path, part): &(Option<std::path::PathBuf>, Report)| {
            let title = path
                .as_deref()
                .map_or("order and ancestors".into(), |path| {
                    td_project::from_here(path).to_string_lossy()
                });
            format!("== {title}\n{}", part.lines(detail))
        };
        lead.to_owned() + &parts.iter().map(section).collect::<Vec<_>>().join("\n")
    }

    fn lines(&self, detail: Detail) -> String {
        let mut out = Writer {
            detail,
            lines: Vec::new(),
        };
        let sides = [(&self.records, "record"), (&self.classes, "class")];
        for (changes, noun) in sides {
            out.renames(&changes.renamed, noun);
            out.items(&changes.added, noun, "added", '+', LISTED);
            out.items(&changes.removed, noun, "removed", '-', LISTED);
            match detail {
                Detail::All => out.values(&changes.values, noun),
                Detail::Brief => out.values(&condensed(&changes.values), noun),
            }
        }
        for (changes, noun) in sides {
            out.ancestors(&changes.ancestors, noun);
            if !changes.field_order.is_empty() {
                let count = counted(changes.field_order.len(), noun);
                let names = out.names(&changes.field_order);
                out.lines
                    .push(format!("Order of fields changed in {count}: {names}"));
            }
        }
        let (noun, effect) = if self.reordered.iter().all(|item| item.is_anonymous) {
            ("anonymous record", "")
        } else {
            ("record", " or change generated code")
        };
        let verb = format!("moved in the order, which can decide between patterns{effect}");
        out.items(&self.reordered, noun, &verb, '~', MOVED);
        out.lines.into_iter().map(|line| line + "\n").collect()
    }
}

/// The changes with just one for each field that came or went, whatever values it has.
fn condensed(changes: &[ValueChange]) -> Vec<ValueChange> {
    let mut merged = Vec::new();
    let mut places = FxHashMap::default();
    for change in changes {
        let is_replaced = change.old.is_some() && change.new.is_some();
        let key = (&change.field, &change.part, change.old.is_some());
        let place = if is_replaced {
            merged.len()
        } else {
            *places.entry(key).or_insert(merged.len())
        };
        let Some(first) = merged.get_mut(place) else {
            merged.push(change.clone());
            continue;
        };
        first.names.extend_from_slice(&change.names);
        first
            .class
            .take_if(|class| Some(&*class) != change.class.as_ref());
        for value in first.old.iter_mut().chain(&mut first.new) {
            *value = "various values".to_owned();
        }
    }
    merged.sort_by_key(|change| change.names.len());
    merged
}

/// `File.td:12` and a gap, or nothing.
fn at(place: &Option<Place>) -> String {
    place
        .as_ref()
        .map_or(String::new(), |place| place.label() + "  ")
}

impl Writer {
    fn renames(&mut self, renames: &[NewName], noun: &str) {
        let (fields, holders): (Vec<_>, Vec<_>) =
            renames.iter().partition(|each| each.old.starts_with('.'));
        for (all, noun) in [(holders, noun), (fields, "field")]
            .into_iter()
            .filter(|(all, _)| !all.is_empty())
        {
            self.lines
                .push(format!("{} renamed:", counted(all.len(), noun)));
            for each in all.iter().take(self.most(LISTED)) {
                let [old, new] = [&each.old, &each.new].map(|name| name.trim_start_matches('.'));
                self.lines
                    .push(format!("  {}{old} -> {new}", at(&each.place)));
            }
            self.rest(all.len(), self.most(LISTED));
        }
    }

    fn most(&self, brief: usize) -> usize {
        if self.detail == Detail::All {
            usize::MAX
        } else {
            brief
        }
    }

    fn names(&self, names: &[ShownName]) -> String {
        // What an anonymous record is takes much of a line.
        let is_long = names.first().is_some_and(|name| name.shown != name.own);
        some_of(names, self.most(if is_long { 1 } else { NAMES }))
    }

    fn rest(&mut self, count: usize, shown: usize) {
        if count > shown {
            self.lines
                .push(format!("  … and {} more", grouped(count - shown)));
        }
    }

    fn items(&mut self, items: &[ReportedItem], noun: &str, verb: &str, mark: char, brief: usize) {
        if items.is_empty() {
            return;
        }
        self.lines
            .push(format!("{} {verb}:", counted(items.len(), noun)));
        let most = self.most(brief);
        for item in items.iter().take(most) {
            let parents = if item.parents.is_empty() || item.is_anonymous {
                String::new()
            } else {
                format!(" : {}", item.parents.join(", "))
            };
            self.lines.push(format!(
                "  {mark} {}{}{parents}",
                at(&item.place),
                item.name.shown
            ));
        }
        self.rest(items.len(), most);
    }

    fn values(&mut self, changes: &[ValueChange], noun: &str) {
        let names: FxHashSet<_> = changes.iter().flat_map(|change| &change.names).collect();
        if names.is_empty() {
            return;
        }
        self.lines
            .push(format!("{} changed:", counted(names.len(), noun)));
        // A field with a different change in every record must not crowd out the other fields.
        let mut by_field = FxHashMap::default();
        let most_each = self.most(CHANGES_OF_ONE_FIELD);
        let mut shown = 0;
        for change in changes {
            let seen = by_field.entry(&change.field).or_insert(0);
            *seen += 1;
            if *seen <= most_each {
                self.value(change, noun);
                shown += 1;
            }
        }
        if shown < changes.len() {
            let mut fields: Vec<_> = by_field
                .into_iter()
                .filter(|&(_, count)| count > most_each)
                .map(|(field, _)| field)
                .collect();
            fields.sort_unstable();
            self.lines.push(format!(
                "  … and {} to {}",
                counted(changes.len() - shown, "more change"),
                some_of(&fields, FIELDS)
            ));
        }
    }

    fn value(&mut self, change: &ValueChange, noun: &str) {
        let old = change.old.as_deref();
        let new = change.new.as_deref();
        let is_code = old.is_some_and(code::has_lines) || new.is_some_and(code::has_lines);
        let what = match (old, new) {
            (Some(_), Some(_)) if is_code => "these lines changed".to_owned(),
            (None, _) if is_code => "added, with these lines".to_owned(),
            (_, None) if is_code => "removed, had these lines".to_owned(),
            (Some(old), Some(new)) => {
                let common = old
                    .bytes()
                    .zip(new.bytes())
                    .take_while(|(left, right)| left == right)
                    .count();
                format!(
                    "{} -> {}",
                    self.excerpt(old, common),
                    self.excerpt(new, common)
                )
            }
            (None, Some(new)) => format!("added, with {}", self.excerpt(new, 0)),
            (_, None) => format!("removed, had {}", self.excerpt(old.unwrap_or_default(), 0)),
        };
        let subject = match (&change.names[..], &change.class) {
            ([name], _) => name.shown.clone(),
            (names, Some(class)) if noun == "record" => {
                counted(names.len(), &format!("{class} record"))
            }
            (names, _) => counted(names.len(), noun),
        };
        self.lines.push(format!(
            "  {}{subject}: {}{}: {what}",
            at(&change.place),
            change.field,
            change.part
        ));
        if change.names.len() > 1 {
            self.lines
                .push(format!("    {}", self.names(&change.names)));
        }
        if is_code {
            self.code(&code::compare(
                old.unwrap_or_default(),
                new.unwrap_or_default(),
            ));
        }
    }

    /// The lines of some code, marked as in a patch.
    fn code(&mut self, lines: &[ComparedLine]) {
        let (shown, rest) = lines.split_at(lines.len().min(self.most(LINES_OF_CODE)));
        for line in shown {
            let (mark, text) = match *line {
                ComparedLine::Same(text) => (' ', text),
                ComparedLine::Removed(text) => ('-', text),
                ComparedLine::Added(text) => ('+', text),
                ComparedLine::Gap => ('…', ""),
            };
            self.lines.push(match (line, text) {
                (ComparedLine::Same(_), "") => String::new(),
                (_, "") => format!("    {mark}"),
                _ => format!("    {mark} {text}"),
            });
        }
        let left_out = rest
            .iter()
            .filter(|line| matches!(line, ComparedLine::Removed(_) | ComparedLine::Added(_)))
            .count();
        if left_out > 0 {
            self.lines.push(format!(
                "    … and {}",
                counted(left_out, "more changed line")
            ));
        }
    }

    /// A long value from a little before `differs_at`.
    fn excerpt(&self, value: &str, differs_at: usize) -> String {
        let most = self.most(VALUE_WIDTH);
        let start = if differs_at > most / 2 {
            value.floor_char_boundary(differs_at - LEAD_IN)
        } else {
            0
        };
        format!(
            "{}{}",
            if start > 0 { "…" } else { "" },
            shortened(
                &value[start..].replace('\n', "\\n").replace('\t', "\\t"),
                most
            )
        )
    }

    fn ancestors(&mut self, changes: &[AncestorChange], noun: &str) {
        if changes.is_empty() {
            return;
        }
        let count: usize = changes.iter().map(|change| change.names.len()).sum();
        self.lines
            .push(format!("Ancestors changed in {}:", counted(count, noun)));
        for change in changes.iter().take(self.most(ANCESTOR_CHANGES)) {
            let signed = change
                .gained
                .iter()
                .map(|class| format!("+{class}"))
                .chain(change.lost.iter().map(|class| format!("-{class}")));
            let classes = signed
                .reduce(|all, next| format!("{all} {next}"))
                .unwrap_or("their order".to_owned());
            self.lines
                .push(format!("  {classes}: {}", self.names(&change.names)));
        }
        self.rest(changes.len(), self.most(ANCESTOR_CHANGES));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(old: Option<&str>, new: Option<&str>, detail: Detail) -> String {
        let name = ShownName {
            own: "A".to_owned(),
            shown: "A".to_owned(),
        };
        let mut report = Report::default();
        report.records.values.push(ValueChange {
            field: "Body".to_owned(),
            part: String::new(),
            old: old.map(str::to_owned),
            new: new.map(str::to_owned),
            class: None,
            place: None,
            names: vec![name],
        });
        report.text(detail)
    }

    #[test]
    fn code_shows_the_lines_that_changed() {
        let old = "[{\n  a();\n  b();\n  c();\n  d();\n  e();\n  f();\n}]";
        let new = old.replace("a()", "z()").replace("f();", "f();\n  g();");
        assert_eq!(
            text(Some(old), Some(&new), Detail::Brief),
            "\
1 record changed:
  A: Body: these lines changed
      [{
    -   a();
    +   z();
        b();
    …
        f();
    +   g();
      }]
"
        );
    }

    #[test]
    fn long_code_is_cut_short_unless_all_is_asked_for() {
        let code = format!("[{{\n{}}}]", "  a();\n".repeat(30));
        let brief = text(None, Some(&code), Detail::Brief);
        assert!(brief.contains("A: Body: added, with these lines\n    + [{\n"));
        assert!(brief.ends_with("    +   a();\n    … and 12 more changed lines\n"));
        assert!(text(Some(&code), None, Detail::All).ends_with("    -   a();\n    - }]\n"));
    }

    #[test]
    fn a_string_and_one_line_of_code_stay_on_their_line() {
        assert_eq!(
            text(Some("\"a\n\tb\""), Some("[{ c }]"), Detail::Brief),
            "1 record changed:\n  A: Body: \"a\\n\\tb\" -> [{ c }]\n"
        );
    }
}
