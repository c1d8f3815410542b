//! What names things within one evaluation.
//!
//! The machine keeps all of these as values. Readers get a type for each, so that a class cannot
//! be looked up by a field's name, or a def be taken for its name.

use bytemuck::TransparentWrapper;

use crate::Value;

/// The name of a field, an argument, a variable or a multiclass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(pub(crate) Value);

/// A class, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, TransparentWrapper)]
#[repr(transparent)]
pub struct ClassId(pub(crate) Value);

/// A record, for as long as its statement makes one of that name and class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub(crate) Value);

impl ClassId {
    /// The name of the class.
    pub fn name(self) -> Name {
        Name(self.0)
    }
}

impl Name {
    /// The string that spells it.
    pub fn value(self) -> Value {
        self.0
    }
}

impl DefId {
    /// The value that stands for the record in other records.
    pub fn value(self) -> Value {
        self.0
    }
}
