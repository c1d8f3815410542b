//! A back end as LLVM's generators see it: instructions and their operands, the layout of encodings
//! and flags, register sets and lane masks.
//!
//! Whatever knows an LLVM class by name lives here, and nothing is keyed to one back end.

mod alike;
pub mod assembly;
pub mod cpp;
pub mod destinations;
pub mod encoding;
pub mod features;
pub mod flags;
mod gist;
pub mod instruction;
pub mod layout;
pub mod operands;
pub mod patterns;
pub mod registers;
pub mod roles;
mod rule;
pub mod sched;
mod sets;
pub mod tables;
pub mod types;
mod uses;
mod values;

pub use gist::gist;
pub use rule::{CheckedPart, Problem, Report, Rule, generators};
pub use uses::Llvm;

/// The def that makes a root a back end. No generator of back ends runs without one.
pub fn target(eval: &td_eval::Evaluation) -> Option<td_eval::Record<'_>> {
    eval.derived_from("Target").next()
}
