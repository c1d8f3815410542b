//! Changes to the text of several files, as plain data.

use rustc_hash::FxHashSet;
use td_eval::{Database, File, Location};
use td_syntax::{TextRange, TextSize};

use super::kit::{Page, comments_in};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// In the text as it is before any of the edit's replacements.
    pub range: TextRange,
    pub text: String,
}

/// Each file's replacements are in order. Insertions at one place stay in the order in which they were made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edit {
    files: Vec<(File, Vec<Replacement>)>,
    /// The comments that it means to drop, because what they describe goes or they stand elsewhere too.
    unwanted_comments: Vec<String>,
}

impl Edit {
    /// The same replacement of the same text, as when two roots find one use, counts once.
    pub fn replace(&mut self, Location { file, range }: Location, text: impl Into<String>) {
        let new: Replacement = Replacement { range, text: text.into() };
        if range.is_empty() && new.text.is_empty() {
            return;
        }
        let index: usize = self.files.iter().position(|(known, _)| *known == file).unwrap_or_else(|| {
            self.files.push((file, Vec::new()));
            self.files.len() - 1
        });
        let list: &mut Vec<Replacement> = &mut self.files[index].1;
        let at: usize =
            list.partition_point(|old| (old.range.start(), old.range.end()) <= (range.start(), range.end()));
        if range.is_empty() || list[..at].last() != Some(&new) {
            list.insert(at, new);
        }
    }

    pub fn insert(&mut self, file: File, offset: TextSize, text: impl Into<String>) {
        self.replace(Location { file, range: TextRange::empty(offset) }, text);
    }

    pub fn delete(&mut self, place: Location) {
        self.replace(place, "");
    }

    /// Lets a comment go with the text that is replaced around it.
    pub fn let_go(&mut self, comment: &str) {
        self.unwanted_comments.push(comment.to_owned());
    }

    /// Puts each comment that a replacement would drop, and that no other brings back, before the new text.
    pub fn keep_comments(&mut self, db: &Database) {
        let squeezed = |comment: &str| comment.split_whitespace().collect::<Vec<&str>>().join(" ");
        let new_texts = self.files.iter().flat_map(|(_, list)| list).flat_map(|each| comments_in(&each.text));
        let kept: FxHashSet<String> =
            new_texts.chain(self.unwanted_comments.iter().map(String::as_str)).map(squeezed).collect();
        for (file, list) in &mut self.files {
            let text = db.text(*file);
            for each in list {
                let old = text.as_str().get(std::ops::Range::<usize>::from(each.range)).unwrap_or_default();
                let lost: Vec<&str> = comments_in(old).filter(|comment| !kept.contains(&squeezed(comment))).collect();
                if lost.is_empty() {
                    continue;
                }
                let page = Page::new(db, *file);
                let end_of = |comment: &str| {
                    if comment.starts_with("//") {
                        [page.eol, page.indent(each.range.start())].concat()
                    } else {
                        " ".to_owned()
                    }
                };
                each.text.insert_str(
                    0,
                    &lost.into_iter().map(|comment| comment.to_owned() + &end_of(comment)).collect::<String>(),
                );
            }
        }
    }

    pub fn extend(&mut self, other: Edit) {
        self.unwanted_comments.extend(other.unwanted_comments);
        for (file, list) in other.files {
            list.into_iter().for_each(|Replacement { range, text }| self.replace(Location { file, range }, text));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn files(&self) -> impl Iterator<Item = File> + '_ {
        self.files.iter().map(|&(file, _)| file)
    }

    pub fn replacements(&self, file: File) -> &[Replacement] {
        self.files.iter().find(|(known, _)| *known == file).map_or(&[], |(_, list)| list)
    }

    /// The file's text after the edit. None if two replacements overlap, or one lies outside the text.
    pub fn applied(&self, db: &Database, file: File) -> Option<String> {
        apply(db.text(file).as_str(), self.replacements(file))
    }

    /// Where the text at `offset` stands after the edit. In replaced text, that is the start of what replaces it.
    pub fn moved(&self, file: File, offset: TextSize) -> TextSize {
        let list: &[Replacement] = self.replacements(file);
        let (before, rest): (&[Replacement], &[Replacement]) =
            list.split_at(list.partition_point(|replacement| replacement.range.end() <= offset));
        let start: TextSize = rest.first().map_or(offset, |next| next.range.start().min(offset));
        start + before.iter().map(|earlier| TextSize::of(&earlier.text)).sum::<TextSize>()
            - before.iter().map(|earlier| earlier.range.len()).sum::<TextSize>()
    }

    /// Where the byte at `offset` of the edited text came from. For new text, the start of what it replaced.
    pub fn origin(&self, file: File, offset: TextSize) -> TextSize {
        let (mut old, mut new): (TextSize, TextSize) = (TextSize::default(), TextSize::default());
        for Replacement { range, text } in self.replacements(file) {
            let start: TextSize = new + (range.start() - old);
            if offset < start {
                break;
            } else if offset < start + TextSize::of(text) {
                return range.start();
            }
            (old, new) = (range.end(), start + TextSize::of(text));
        }
        old + (offset - new)
    }
}

/// None if two replacements overlap, or one lies outside the text.
pub fn apply(text: &str, replacements: &[Replacement]) -> Option<String> {
    let (mut edited, mut done): (String, usize) = (String::with_capacity(text.len()), 0);
    for replacement in replacements {
        edited += text.get(done..replacement.range.start().into())?;
        edited += &replacement.text;
        done = replacement.range.end().into();
    }
    Some(edited + text.get(done..)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit_of(text: &str, parts: &[(u32, u32, &str)]) -> (Database, File, Edit) {
        let mut db = Database::in_memory();
        let file = db.file("a.td".as_ref());
        db.overlay(file, text);
        let mut edit = Edit::default();
        for &(start, end, new) in parts {
            edit.replace(Location { file, range: TextRange::new(start.into(), end.into()) }, new);
        }
        (db, file, edit)
    }

    #[test]
    fn replacements_apply_in_the_order_of_the_text() {
        let (db, file, edit) = edit_of("def A : B;", &[(8, 9, "Base"), (0, 0, "1"), (0, 0, "2"), (8, 9, "Base")]);
        assert_eq!(edit.applied(&db, file).unwrap(), "12def A : Base;");
        assert_eq!([4, 8, 9].map(|old| u32::from(edit.moved(file, old.into()))), [6, 10, 14]);
        assert_eq!([1, 6, 12, 14].map(|new| u32::from(edit.origin(file, new.into()))), [0, 4, 8, 9]);
    }

    #[test]
    fn overlapping_replacements_do_not_apply() {
        let (db, file, edit) = edit_of("def A : B;", &[(0, 5, "x"), (4, 9, "y")]);
        assert_eq!(edit.applied(&db, file), None);
    }
}
