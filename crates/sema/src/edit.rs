//! Changes to several files, as plain data.

use td_eval::{Database, File, Location};
use td_syntax::{Replacement, TextEdit};

use crate::OrderedMap;

/// A text edit for each file, in the order in which the files were first touched.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edit(OrderedMap<File, TextEdit>);

impl Edit {
    /// An edit of one file.
    pub fn of(file: File, edit: TextEdit) -> Edit {
        Edit(OrderedMap::from_iter([(file, edit)]))
    }

    /// An edit that puts the same text at each place.
    pub fn replacing(places: impl IntoIterator<Item = Location>, text: &str) -> Edit {
        let mut places = Vec::from_iter(places);
        // In this order, each replacement goes at the end of its file's list.
        places.sort_by_key(|place| place.range.start());
        let mut edit = Edit::default();
        for place in places {
            edit.replace(place, text);
        }
        edit
    }

    /// The part for one file, to add to.
    pub fn in_file(&mut self, file: File) -> &mut TextEdit {
        self.0.entry(file).or_default()
    }

    /// Replaces the text at a place.
    pub fn replace(&mut self, place: Location, text: impl Into<String>) {
        self.in_file(place.file).replace(place.range, text);
    }

    /// Each file that changes, with its edit.
    pub fn parts(&self) -> impl Iterator<Item = (File, &TextEdit)> {
        self.0
            .iter()
            .filter(|(_, edit)| !edit.replacements().is_empty())
            .map(|(&file, edit)| (file, edit))
    }

    /// The files that change.
    pub fn files(&self) -> impl Iterator<Item = File> {
        self.parts().map(|(file, _)| file)
    }

    /// The part for one file, if there is one.
    pub fn get(&self, file: File) -> Option<&TextEdit> {
        self.0.get(&file)
    }

    /// The replacements in one file, in order.
    pub fn replacements(&self, file: File) -> &[Replacement] {
        self.get(file).map_or(&[], TextEdit::replacements)
    }

    /// The part for the files that `is_wanted` picks.
    pub fn only(&self, is_wanted: impl Fn(File) -> bool) -> Edit {
        Edit(
            self.parts()
                .filter(|&(file, _)| is_wanted(file))
                .map(|(file, edit)| (file, edit.clone()))
                .collect(),
        )
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.parts().next().is_none()
    }

    /// The file's text after the edit. None if two replacements overlap, or one lies outside the text.
    pub fn applied(&self, db: &Database, file: File) -> Option<String> {
        self.get(file)
            .unwrap_or(&TextEdit::default())
            .apply(db.text(file).as_str())
    }
}
