//! The commands. Each is a constant in a file of this folder, and one line of [`ALL`].

mod diff;
mod disasm;
mod encodings;
mod help;
mod inspect;
mod patterns;
mod query;
mod schedule;
mod search;
mod select;
mod state;
mod swap;
mod target;
mod trace;

use crate::prompt::Prompt;
use crate::reply::{Failure, Outcome};
pub use state::loaded;
pub use swap::Preview;

pub struct Command {
    /// Its name with the colon, then its arguments in capitals.
    pub usage: &'static str,
    pub help: &'static str,
    /// A whole line, which must work on `examples/toy/Toy.td`.
    pub example: &'static str,
    /// Is given the rest of the line, trimmed.
    pub run: fn(&mut Prompt, &str) -> Outcome,
}

/// In the order of `:help`.
pub const ALL: &[Command] = &[
    inspect::SHOW,
    trace::WHY,
    trace::WHERE,
    trace::EXPAND,
    search::FIND,
    search::DERIVED,
    search::USES,
    select::SELECT,
    search::COMPARE,
    inspect::TYPE,
    diff::DIFF,
    target::LAYOUT,
    target::DECODE,
    target::MEMBERS,
    target::LANES,
    patterns::PATTERNS,
    disasm::DISASM,
    encodings::ENCODE,
    encodings::FREE,
    schedule::SCHED,
    schedule::FEATURES,
    swap::SWAP,
    swap::APPLY,
    state::WATCH,
    state::UNWATCH,
    state::ERRORS,
    state::LOAD,
    state::UNDO,
    state::RESET,
    state::SAVE,
    help::ALL,
    help::HELP,
    help::QUIT,
];

impl Command {
    pub fn name(&self) -> &'static str {
        self.usage[1..].split([' ', '[']).next().unwrap_or_default()
    }
}

/// The command of this name, or the only one that starts with it.
pub fn find(name: &str) -> Result<&'static Command, String> {
    let candidates: Vec<_> = ALL
        .iter()
        .filter(|command| command.name().starts_with(name))
        .collect();
    let names = ALL
        .iter()
        .map(|command| (command.name().as_bytes(), command.name()));
    match (
        candidates.iter().find(|command| command.name() == name),
        &candidates[..],
    ) {
        (Some(command), _) | (None, [command]) => Ok(command),
        (None, [_, _, ..]) if !name.is_empty() => {
            let names: Vec<_> = candidates
                .iter()
                .map(|command| format!("`:{}`", command.name()))
                .collect();
            Err(format!("`:{name}` could be {}", names.join(" or ")))
        }
        _ => Err(match td_eval::spelling::closest(name, names) {
            Some(near) => format!("there is no command `:{name}`; did you mean `:{near}`?"),
            None => format!("there is no command `:{name}`; `:help` lists them"),
        }),
    }
}

pub fn run(prompt: &mut Prompt, name: &str, arguments: &str) -> Outcome {
    let command = find(name)?;
    let takes_none = !command.usage.contains(' ');
    let outcome = if takes_none && !arguments.is_empty() {
        Err(Failure::Usage)
    } else {
        (command.run)(prompt, arguments)
    };
    outcome.map_err(|failure| match failure {
        Failure::Usage if takes_none => format!("`{}` takes no arguments", command.usage).into(),
        Failure::Usage => format!("write `{}`, as in `{}`", command.usage, command.example).into(),
        other => other,
    })
}

/// The arguments, which must not be empty.
pub fn required(arguments: &str) -> Result<&str, Failure> {
    if arguments.is_empty() {
        Err(Failure::Usage)
    } else {
        Ok(arguments)
    }
}

/// The words of some arguments, between blanks or commas.
fn words(arguments: &str) -> impl Iterator<Item = &str> {
    arguments
        .split([' ', '\t', ','])
        .filter(|word| !word.is_empty())
}
