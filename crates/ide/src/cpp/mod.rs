//! Across the border between the tables and C++, in both directions.

mod from;
mod roots;
mod to;

pub use from::{definition, hover};
pub use to::implementations;
pub(crate) use to::{named_in_string, uses};
