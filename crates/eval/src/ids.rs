//! What names things within one evaluation.

use crate::Value;

/// The name of a field, an argument, a variable or a multiclass.
pub type Name = Value;
/// A class, by its name.
pub type ClassId = Value;
/// A record, for as long as its statement makes one of that name and class.
pub type DefId = Value;
