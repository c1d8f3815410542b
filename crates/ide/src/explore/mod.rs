//! Questions about an evaluated root, as the prompt asks them.

mod iteration;
mod origins;
mod search;
mod why;

pub use origins::{OriginStep, defms_named, expansion, multiclass_ancestors, origins};
pub use search::{Glob, RecordUse, find, uses};
pub use why::{WhyInput, WhyStep, why};
