//! Diagnostics, notices and failures on standard error.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use serde_json::{Value as Json, json};
use td_eval::{Database, Diagnostic};

use crate::reply::{Failure, Notice};

pub fn colourful() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

pub fn print(db: &Database, diagnostics: &[Diagnostic]) {
    let mut out = io::stderr().lock();
    for diagnostic in diagnostics {
        let _ = out.write_all(td_ide::terminal::render(db, diagnostic, colourful()).as_bytes());
    }
}

/// An error that has no place in a file.
pub fn plain_error(message: &str) {
    to_stderr(&Notice::plain("error", message));
}

/// Prints the errors, and gives them as JSON.
pub fn tell_failure(failure: Failure) -> Json {
    let errors = failure.notices();
    for error in &errors {
        to_stderr(error);
    }
    json!({ "errors": errors.into_iter().map(|error| error.json).collect::<Json>() })
}

/// Says whether it is an error at all: a reader such as `head` may leave when it has enough.
pub fn tell_write_error(error: &io::Error) -> bool {
    let is_error = error.kind() != io::ErrorKind::BrokenPipe;
    if is_error {
        plain_error(&format!("cannot write the output: {error}"));
    }
    is_error
}

pub fn to_stderr(notice: &Notice) {
    let _ = io::stderr().write_all(notice.text.as_bytes());
}
