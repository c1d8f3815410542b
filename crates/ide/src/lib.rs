//! What both programs show: the workspace, navigation, hover, completion, the prompt's queries, and
//! how their answers are rendered. It knows neither LSP nor the prompt's commands.

pub mod backend;
mod calls;
pub mod changes;
pub mod check;
pub mod completion;
pub mod cpp;
mod dags;
pub mod definition;
pub mod dialect;
pub mod doc;
pub mod expansion;
pub mod explore;
pub mod highlighting;
pub mod hover;
pub mod json;
mod markdown;
pub mod references;
pub mod render;
pub mod reuse;
pub mod signature;
pub mod structure;
pub mod symbols;
pub mod terminal;
mod workspace;

pub use workspace::{Language, Workspace, root_for};
