//! What both programs show: plain functions that return plain data. It knows neither LSP nor the prompt.

pub mod terminal;
