//! What both programs show: plain functions that return plain data. It knows neither LSP nor the prompt.

mod analysis;
pub mod diff;
pub mod doc;
pub mod explore;
pub mod terminal;

pub use analysis::{Analysis, Cache};
