//! `tdrepl`. The only crate that knows the prompt.

mod batch;
mod cli;
mod report;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli: cli::Cli = cli::Cli::parse_from(cli::with_double_dashes(std::env::args_os()));
    batch::run(&cli, cli.mode().unwrap_or(cli::Mode::PrintRecords))
}
