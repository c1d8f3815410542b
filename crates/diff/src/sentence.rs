//! A diff as one sentence, for the refusal of an edit.

use td_sema::words::{joined, some_of};
use td_syntax::text::one_line;

use crate::{Changes, NewName, Report, ReportedItem, ShownName, ValueChange};

/// How many names, and how many bytes of a value, a sentence has.
const NAMES: usize = 3;
const VALUE_WIDTH: usize = 60;

impl Changes {
    fn first_in_words(&self, noun: &str) -> Option<String> {
        let names = |names: &[ShownName]| some_of(names, NAMES);
        if let Some(ValueChange {
            field,
            part,
            old,
            new,
            names: holders,
            ..
        }) = self.values.first()
        {
            let short = |value: &str| one_line(value, VALUE_WIDTH);
            return Some(match (old, new) {
                (Some(old), Some(new)) => {
                    format!(
                        "change `{field}{part}` of {} from {} to {}",
                        names(holders),
                        short(old),
                        short(new)
                    )
                }
                (None, _) => format!("add the field `{field}` to {}", names(holders)),
                (_, None) => format!("remove the field `{field}` from {}", names(holders)),
            });
        }
        if let Some(NewName { old, new, .. }) = self.renamed.first() {
            return Some(format!("rename `{old}` to `{new}`"));
        }
        if let Some(removed) = self.removed.first() {
            return Some(format!("remove {}", removed.in_words(noun)));
        }
        if let Some(added) = self.added.first() {
            return Some(format!("add {}", added.in_words(noun)));
        }
        if let Some(change) = self.ancestors.first() {
            return Some(match (change.lost.first(), change.gained.first()) {
                (Some(class), _) => {
                    format!("stop {} deriving from `{class}`", names(&change.names))
                }
                (_, Some(class)) => format!("make {} derive from `{class}`", names(&change.names)),
                _ => format!("reorder the ancestors of {}", names(&change.names)),
            });
        }
        (!self.field_order.is_empty())
            .then(|| format!("reorder the fields of {}", names(&self.field_order)))
    }
}

impl ReportedItem {
    fn in_words(&self, noun: &str) -> String {
        if self.is_anonymous {
            format!("an anonymous `{}`", joined(&self.parents))
        } else {
            format!("the {noun} `{}`", self.name.own)
        }
    }
}

impl Report {
    /// Its weightiest change, as the words that follow "it would".
    pub fn first_in_words(&self) -> Option<String> {
        let moved = || {
            Some(format!(
                "move {} past others, which can decide between patterns",
                self.reordered.first()?.in_words("record")
            ))
        };
        self.records
            .first_in_words("record")
            .or_else(moved)
            .or_else(|| self.classes.first_in_words("class"))
    }
}
