//! `tdlsp`. The only crate that knows LSP. It translates and schedules, and nothing more.

mod background;
mod capabilities;
mod client;
mod convert;
mod documents;
mod handlers;
mod queue;
mod server;
mod state;
mod worker;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(name = "tdlsp", version, about = "A language server for LLVM's TableGen, on standard input and output")]
struct Cli {
    /// Speak LSP on standard input and output. This is the default; some editors pass it anyway
    #[arg(long)]
    stdio: bool,
}

fn main() -> ExitCode {
    let _: Cli = Cli::parse();
    server::serve()
}
