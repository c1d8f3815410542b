//! `tdrepl`. The only crate that knows the prompt.

mod batch;
mod cli;
mod commands;
mod input;
mod prompt;
mod render;
mod reply;
mod report;
mod script;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::Cli;
use crate::prompt::Prompt;
use crate::script::Script;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli: Cli = Cli::parse_from(cli::with_double_dashes(std::env::args_os()));
    match cli.mode() {
        Some(mode) => batch::run(&cli, mode),
        None => run_script(&cli),
    }
}

fn run_script(cli: &Cli) -> ExitCode {
    let mut prompt: Prompt = Prompt::new(cli.root.overrides(), cli.json);
    if let Some(Err(failure)) = cli.file.as_deref().map(|path| prompt.load(path)) {
        failure.notices().iter().for_each(script::to_stderr);
        return ExitCode::FAILURE;
    }
    if cli.inputs.is_empty() { Script::new(prompt).run_stdin() } else { Script::new(prompt).run_inputs(&cli.inputs) }
}
