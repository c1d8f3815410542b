//! `tdrepl`. The only crate that knows the prompt.

mod batch;
mod cli;
mod commands;
mod diff;
mod input;
mod names;
mod prompt;
mod render;
mod reply;
mod report;
mod script;
mod show;
mod signals;
mod terminal;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::cli::{Cli, Task};
use crate::prompt::Prompt;
use crate::script::Script;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = Cli::parse_from(cli::with_double_dashes(std::env::args_os()));
    match (&cli.task, cli.mode()) {
        (Some(Task::Diff(options)), _) => diff::run(options),
        (Some(Task::Completions { shell }), _) => completions(*shell),
        (None, Some(mode)) => batch::run(&cli, mode),
        (None, None)
            if cli.inputs.is_empty() && io::stdin().is_terminal() && io::stdout().is_terminal() =>
        {
            terminal::run(
                Prompt::new(cli.root.overrides(), cli.json),
                cli.file.as_deref(),
            )
        }
        (None, None) => run_script(&cli),
    }
}

fn completions(shell: clap_complete::Shell) -> ExitCode {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tdrepl", &mut script);
    ExitCode::from(u8::from(io::stdout().write_all(&script).is_err()))
}

fn run_script(cli: &Cli) -> ExitCode {
    let mut prompt = Prompt::new(cli.root.overrides(), cli.json);
    if let Some(Err(failure)) = cli.file.as_deref().map(|path| prompt.load(path)) {
        report::tell_failure(failure);
        return ExitCode::FAILURE;
    }
    if cli.inputs.is_empty() {
        Script::new(prompt).run_stdin()
    } else {
        Script::new(prompt).run_inputs(&cli.inputs)
    }
}
