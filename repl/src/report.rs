//! Diagnostics on standard error.

use std::io::{IsTerminal, Write};

use td_eval::{Database, Diagnostic};

pub fn colourful() -> bool {
    std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub fn print(db: &Database, diagnostics: &[Diagnostic]) {
    let mut out = std::io::stderr().lock();
    let _ = diagnostics.iter().try_for_each(|diagnostic| {
        out.write_all(td_ide::terminal::render(db, diagnostic, colourful()).as_bytes())
    });
}

/// An error that has no place in a file.
pub fn plain_error(message: &str) {
    let _ = writeln!(
        std::io::stderr(),
        "error: {}",
        td_ide::terminal::printable(message)
    );
}
