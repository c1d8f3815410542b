//! `tdlsp`. The only crate that knows LSP. It translates and schedules, and nothing more.

mod aside;
mod background;
mod capabilities;
mod check;
mod client;
mod convert;
mod documents;
#[cfg(test)]
mod equivalence;
mod handlers;
mod input;
mod publish;
mod queue;
mod reply;
mod server;
mod state;
mod watching;
mod worker;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use tracing_subscriber::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  tdlsp                              Serve an editor; this is the command to give it
  tdlsp check llvm/lib/Target/ARM    Print what the editor would show for a back end
  tdlsp check --format github .      Annotate a pull request
  source <(tdlsp completions bash)   Complete these options in this shell";

#[derive(Parser)]
#[command(
    name = "tdlsp",
    version,
    about = "A language server for LLVM's TableGen, on standard input and output"
)]
#[command(after_help = EXAMPLES, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
struct Cli {
    #[command(subcommand)]
    task: Option<Task>,

    /// Speak LSP on standard input and output. This is the default; some editors pass it anyway
    #[arg(long)]
    stdio: bool,

    /// How much to log on standard error: `info` names what was slow, and `debug` times everything
    #[arg(long, value_name = "LEVEL", default_value = "info", env = "TDLSP_LOG")]
    log: tracing::level_filters::LevelFilter,
}

#[derive(Subcommand)]
enum Task {
    /// Print the errors and lints that the editor would show
    #[command(after_help = check::help())]
    Check(check::Options),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(tdlsp completions bash)")]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.task {
        None => {
            let own = tracing_subscriber::filter::Targets::new()
                .with_target(env!("CARGO_CRATE_NAME"), cli.log)
                .with_target("td_eval", cli.log);
            tracing_subscriber::registry()
                .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
                .with(own)
                .init();
            server::serve()
        }
        Some(Task::Check(options)) => check::run(&options),
        Some(Task::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tdlsp", &mut script);
            check::print(&script).map_or(ExitCode::from(check::MISUSE), |()| ExitCode::SUCCESS)
        }
    }
}
