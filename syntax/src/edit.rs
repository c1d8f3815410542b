//! Changes to one text, as plain data.

use std::ops::Range;

use crate::{TextRange, TextSize};

/// New text for one range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// In the text as it is before any replacement of the edit.
    pub range: TextRange,
    /// What takes its place.
    pub text: String,
}

/// Replacements in order. Insertions at one place stay in the order in which they were made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextEdit {
    replacements: Vec<Replacement>,
    /// The comments that it means to drop, because what they describe goes or they stand elsewhere too.
    dropped_comments: Vec<String>,
}

impl TextEdit {
    /// Replaces a range. The same replacement of the same text, as when two roots find one use, counts once.
    pub fn replace(&mut self, range: TextRange, text: impl Into<String>) {
        let new = Replacement {
            range,
            text: text.into(),
        };
        let key = |range: TextRange| (range.start(), range.end());
        let at = self
            .replacements
            .partition_point(|old| key(old.range) <= key(range));
        let is_needless = if range.is_empty() {
            new.text.is_empty()
        } else {
            self.replacements[..at].last() == Some(&new)
        };
        if !is_needless {
            self.replacements.insert(at, new);
        }
    }

    /// Adds text.
    pub fn insert(&mut self, offset: TextSize, text: impl Into<String>) {
        self.replace(TextRange::empty(offset), text);
    }

    /// Removes a range.
    pub fn delete(&mut self, range: TextRange) {
        self.replace(range, "");
    }

    /// Says that a comment is meant to go with the text that is replaced around it.
    pub fn drop_comment(&mut self, comment: &str) {
        self.dropped_comments.push(comment.to_owned());
    }

    /// The comments that are meant to go.
    pub fn dropped_comments(&self) -> &[String] {
        &self.dropped_comments
    }

    /// Its replacements, in order.
    pub fn replacements(&self) -> &[Replacement] {
        &self.replacements
    }

    /// Puts `prefix` before the new text of the replacement at this place in the list.
    pub fn prepend_to(&mut self, index: usize, prefix: &str) {
        self.replacements[index].text.insert_str(0, prefix);
    }

    /// The text after the edit. None if two replacements overlap, or one lies outside the text.
    pub fn apply(&self, text: &str) -> Option<String> {
        self.apply_within(text, TextRange::up_to(TextSize::of(text)))
    }

    /// What a part of the text becomes. None unless that part holds every replacement.
    pub fn apply_within(&self, text: &str, part: TextRange) -> Option<String> {
        let Range {
            start: mut done,
            end,
        } = part.into();
        let text = text.get(..end)?;
        let mut edited = String::with_capacity(end - done);
        for replacement in &self.replacements {
            edited += text.get(done..replacement.range.start().into())?;
            edited += &replacement.text;
            done = replacement.range.end().into();
        }
        Some(edited + text.get(done..)?)
    }

    /// Each replacement with the range that its new text has after the edit.
    pub fn new_ranges(&self) -> impl Iterator<Item = (&Replacement, TextRange)> {
        let mut old_end = TextSize::default();
        let mut new_end = TextSize::default();
        self.replacements.iter().map(move |replacement| {
            let kept = replacement
                .range
                .start()
                .checked_sub(old_end)
                .unwrap_or_default();
            let new = TextRange::at(new_end + kept, TextSize::of(&replacement.text));
            old_end = replacement.range.end();
            new_end = new.end();
            (replacement, new)
        })
    }

    /// Where the byte at `offset` of the edited text came from. For new text, the start of what it replaced.
    pub fn origin(&self, offset: TextSize) -> TextSize {
        match self
            .new_ranges()
            .take_while(|(_, new)| new.start() <= offset)
            .last()
        {
            Some((replacement, new)) if offset < new.end() => replacement.range.start(),
            Some((replacement, new)) => replacement.range.end() + (offset - new.end()),
            None => offset,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(start: u32, end: u32) -> TextRange {
        TextRange::new(start.into(), end.into())
    }

    #[test]
    fn replacements_apply_in_the_order_of_the_text() {
        let mut edit = TextEdit::default();
        edit.replace(range(4, 5), "Long");
        edit.insert(0.into(), "// new\n");
        edit.delete(range(5, 9));
        assert_eq!(edit.apply("def A : B;").unwrap(), "// new\ndef Long;");
        assert_eq!(edit.origin(13.into()), 4.into());
        assert_eq!(edit.origin(15.into()), 9.into());
    }

    #[test]
    fn an_edit_past_the_end_does_not_apply() {
        let mut edit = TextEdit::default();
        edit.delete(range(2, 9));
        assert_eq!(edit.apply("def A;"), None);
    }
}
