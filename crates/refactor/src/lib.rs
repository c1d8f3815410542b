//! Edits that are evaluated before they are handed over: the code actions, rename and the swap of operands.
//!
//! Listing actions evaluates no edit. [`Plan::prove`] does, for the one that is chosen, and the diff
//! is its one judge. An action is one file in `actions/`, and one line that registers it.

mod actions;
mod linked;
pub mod moving;
mod naming;
mod plan;
mod proof;
pub mod rename;
mod request;
pub mod swap;
#[cfg(test)]
mod testing;
mod writing;

pub use actions::{Action, ActionKind, list};
pub use linked::linked_ranges;
pub use plan::Plan;
pub use proof::Refused;
