//! Edits that are evaluated before they are handed over.

pub mod actions;
pub mod edit;
mod extract_class;
mod extract_multiclass;
mod flow;
mod inline_class;
pub(crate) mod kit;
mod lint_fixes;
mod missing_argument;
mod missing_include;
mod misspelt;
mod move_definition;
mod named_arguments;
pub mod operands;
mod outer_let;
pub mod proof;
pub mod rename;
#[cfg(test)]
pub(crate) mod testing;
pub mod use_class;
mod widen;
