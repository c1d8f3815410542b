//! A back end as LLVM's generators see it: instructions and their operands, the layout of encodings
//! and flags, register sets and lane masks.
//!
//! Whatever knows an LLVM class by name lives here, and nothing is keyed to one back end.

pub mod feeds;
pub mod flags;
pub mod instruction;
pub mod layout;
pub mod operands;
pub mod registers;
pub mod roles;
mod uses;

pub use uses::Llvm;
