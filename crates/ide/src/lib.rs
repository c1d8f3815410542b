//! What both programs show: plain functions that return plain data. It knows neither LSP nor the prompt.

// The fixture that the integration tests share names this crate.
#[cfg(test)]
extern crate self as td_ide;

mod analysis;
pub mod changes;
pub mod completion;
pub mod definition;
pub mod diff;
pub mod doc;
pub mod expansion;
pub mod explore;
pub mod highlighting;
pub mod hover;
pub mod lints;
pub mod refactor;
pub mod references;
pub mod render;
pub mod signature;
pub mod source;
pub mod structure;
pub mod subject;
pub mod symbols;
pub mod target;
pub mod terminal;
mod workspace;

pub use analysis::{Analysis, Cache};
pub use workspace::{Progress, Workspace, include_marks};

fn interim<'a, T>(
    db: &'a td_eval::Database,
    work: impl FnOnce(&'a td_eval::Database) -> T,
) -> Result<T, td_eval::Interrupted> {
    Ok(work(db))
}
