//! Questions about an evaluated root, as the prompt asks them.

mod iteration;
mod origins;
mod search;
mod why;

pub use origins::{Origin, defms_named, expansion, multiclass_ancestors, origins};
pub use search::{Glob, Use, find, uses};
pub use why::{Input, Step, why};
