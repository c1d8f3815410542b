//! The accessors that features use until each has moved to the handles.

use super::{Assigned, Class, Evaluation, Field, Record, Snapshot, Unit, Val};
use crate::{Database, File, Interrupted, Value};

impl Evaluation {
    pub fn class_fields<'a>(
        &self,
        class: Class<'a>,
    ) -> impl DoubleEndedIterator<Item = (Field, Val<'a>)> + ExactSizeIterator + use<'a> {
        class.fields()
    }
    pub fn class_field<'a>(&self, class: Class<'a>, name: Value) -> Option<(Field, Val<'a>)> {
        class.field(name)
    }
    pub fn class_parents<'a>(&self, class: Class<'a>) -> &'a [Value] {
        class.parents()
    }
    pub fn history_in_class(&self, class: Value, field: Value) -> Vec<Assigned> {
        self.class_history(class, field)
    }
    pub fn range_numbers(&self, unit: &Unit, ranges: &[crate::hir::Range]) -> Vec<u32> {
        self.bits_of(unit, ranges).written().to_vec()
    }
    pub fn diagnostics(&self) -> Vec<crate::Diagnostic> {
        self.all_diagnostics()
    }
}

impl Snapshot {
    pub fn run(&self, _: &Database) -> Result<(), Interrupted> {
        Ok(())
    }
    pub fn run_through(&self, _: &Database, _: File, _: td_syntax::TextSize) -> Result<(), Interrupted> {
        Ok(())
    }
}

impl<'a> Record<'a> {
    pub fn session(self) -> &'a Evaluation {
        self.eval()
    }
}
