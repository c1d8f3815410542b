//! Reading the fields of a record. A field that is missing reads as if it were empty, since a root
//! may have stand-ins for LLVM's or MLIR's classes, or those of another version.

use std::borrow::Cow;

use td_eval::{Dag, Record, Val};

/// The ways in which the generators read a field.
pub trait Fields<'a>: Copy {
    /// The number in a field, if it has one.
    fn number(self, field: &str) -> Option<i64>;
    /// Whether a field is set and not zero.
    fn flag(self, field: &str) -> bool;
    /// The text in a field.
    fn text(self, field: &str) -> Cow<'a, str>;
    /// The dag in a field.
    fn dag(self, field: &str) -> Option<Dag<'a>>;
    /// The record in a field.
    fn record_in(self, field: &str) -> Option<Record<'a>>;
    /// The elements of a list.
    fn items(self, field: &str) -> impl Iterator<Item = Val<'a>> + use<'a, Self>;
    /// The records in a list.
    fn records_in(self, field: &str) -> impl Iterator<Item = Record<'a>> + use<'a, Self>;
    /// Its name, or for an anonymous record that of its class. Unlike a number, that lasts across edits.
    fn label(self) -> Cow<'a, str>;
}

impl<'a> Fields<'a> for Record<'a> {
    fn number(self, field: &str) -> Option<i64> {
        self.get(field)?.as_int()
    }

    fn flag(self, field: &str) -> bool {
        self.number(field).is_some_and(|number| number != 0)
    }

    fn text(self, field: &str) -> Cow<'a, str> {
        self.get(field).and_then(Val::as_str).unwrap_or_default()
    }

    fn dag(self, field: &str) -> Option<Dag<'a>> {
        self.get(field)?.as_dag()
    }

    fn record_in(self, field: &str) -> Option<Record<'a>> {
        self.get(field)?.as_record()
    }

    fn items(self, field: &str) -> impl Iterator<Item = Val<'a>> + use<'a> {
        self.get(field).into_iter().flat_map(Val::items)
    }

    fn records_in(self, field: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        self.items(field).filter_map(Val::as_record)
    }

    fn label(self) -> Cow<'a, str> {
        let name = self
            .name_value()
            .or_else(|| Some(self.parents().first()?.name()));
        name.map_or(Cow::Borrowed("def"), |name| self.eval().text(name))
    }
}
