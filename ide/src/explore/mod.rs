//! Questions about an evaluated root, as the prompt asks them.

mod show;
mod words;

pub use show::{declared_type, head, number, record, show_class, show_multiclass, show_record, unknown};
pub use words::{counted, grouped, one_line, some_of};
