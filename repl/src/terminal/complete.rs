//! What Tab offers.

use crate::commands;
use crate::input::{self, Input};
use crate::prompt::Prompt;

/// Where the word at the end of `text` starts, and what it could become.
pub fn at_end_of(_prompt: &mut Prompt, text: &str) -> (usize, Vec<String>) {
    match input::classify(text) {
        Input::Command(name, "") if text.ends_with(name) => command_names(text, name),
        Input::Command("help", name) if text.ends_with(name) => command_names(text, name.trim_start_matches(':')),
        _ => (text.len(), Vec::new()),
    }
}

fn command_names(text: &str, start: &str) -> (usize, Vec<String>) {
    let names = commands::ALL.iter().map(commands::Command::name).filter(|name| name.starts_with(start));
    (text.len() - start.len(), names.map(str::to_owned).collect())
}
