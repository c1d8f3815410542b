//! Changing the class of an operand, in the operand list and in the patterns at once.

pub(super) mod class;
mod linked;
pub mod swap;

pub use linked::linked_ranges;
