//! `:help`, `:all` and `:quit`.

use super::Command;
use crate::prompt::Prompt;
use crate::reply::{Outcome, Reply};

pub const HELP: Command = Command {
    usage: ":help [COMMAND]",
    help: "the commands, or one of them",
    example: ":help select",
    run: help,
};

pub const ALL: Command = Command {
    usage: ":all",
    help: "the whole of the last result that was cut short",
    example: ":all",
    run: all,
};

pub const QUIT: Command = Command {
    usage: ":quit",
    help: "leave; so does Ctrl-D",
    example: ":quit",
    run: quit,
};

const INTRODUCTION: &str = "\
An expression prints its value:               !add(1, 2)
A statement prints the records that it made:  def Two { int Value = 2; }
Defining a name again replaces it. Tab completes, Ctrl-R searches the history, Ctrl-C stops.
";

fn help(_: &mut Prompt, name: &str) -> Outcome {
    let entry = |command: &Command| {
        let example = if command.example == command.usage {
            String::new()
        } else {
            format!("{:26}{}\n", "", command.example)
        };
        let gap = if command.usage.len() > 22 {
            format!("\n{:24}", "")
        } else {
            String::new()
        };
        format!("{:24}{gap}{}\n{example}", command.usage, command.help)
    };
    let text = match name.trim_start_matches(':') {
        "" => format!(
            "{INTRODUCTION}\n{}",
            super::ALL.iter().map(entry).collect::<String>()
        ),
        name => entry(super::find(name)?),
    };
    Ok(Reply::text(text).whole())
}

fn all(prompt: &mut Prompt, _: &str) -> Outcome {
    Ok(prompt
        .shortened
        .clone()
        .map_or_else(|| Reply::text("Nothing has been cut short."), Reply::whole))
}

fn quit(prompt: &mut Prompt, _: &str) -> Outcome {
    prompt.has_quit = true;
    Ok(Reply::default())
}
