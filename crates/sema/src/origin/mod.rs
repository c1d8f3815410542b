//! Where a part of a record's value was written, through variables, arguments and multiclasses.
//!
//! Evaluation keeps no history, so this walks the source backwards. A [`Source`] is an expression
//! together with the calls through which it reaches one record, so each template argument in it
//! leads to exactly one place. Where the source offers a choice, the value decides.

mod path;
mod source;
pub mod spelling;

pub use path::{Step, Written, origin};
pub use source::Source;
