//! Questions about an evaluated root, as the prompt asks them.

mod iteration;
mod origins;
mod search;
mod show;
mod values;
mod why;
mod words;

pub use origins::{Place, Source, expansion, origins};
pub use search::{Difference, Use, differences, glob_matches, uses};
pub use show::{declared_type, head, number, record, show_class, show_multiclass, show_record, unknown};
pub use values::{bit_runs, cell, compact};
pub use why::{Input, Step, Why, why};
pub use words::{grouped, one_line, some_of};
