//! Diagnostics on standard error.

use std::io::Write;

use anstream::{AutoStream, ColorChoice};
use td_eval::{Database, Diagnostic};

pub fn colourful() -> bool {
    AutoStream::choice(&std::io::stderr()) != ColorChoice::Never
}

pub fn print(db: &Database, diagnostics: &[Diagnostic]) {
    let mut out = std::io::stderr().lock();
    for diagnostic in diagnostics {
        let _ = out.write_all(td_ide::terminal::render(db, diagnostic, colourful()).as_bytes());
    }
}

/// An error that has no place in a file.
pub fn plain_error(message: &str) {
    let _ = writeln!(
        std::io::stderr(),
        "error: {}",
        td_ide::terminal::printable(message)
    );
}
