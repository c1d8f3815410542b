//! Edits that are evaluated before they are handed over.

pub mod actions;
pub mod edit;
mod extract_class;
mod kit;
pub mod proof;
#[cfg(test)]
mod testing;
pub mod use_class;
