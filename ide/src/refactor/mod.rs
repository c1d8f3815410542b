//! Edits that are evaluated before they are handed over.

pub mod edit;
pub mod proof;
