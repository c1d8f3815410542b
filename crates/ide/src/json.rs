//! A diagnostic as both programs give it to a script.

use serde::Serialize;
use td_eval::{Database, Diagnostic, Location};
use td_sema::Place;

/// A diagnostic.
#[derive(Serialize)]
pub struct JsonDiagnostic<'a> {
    /// `error`, `warning`, `note` or `hint`.
    pub severity: String,
    /// The name by which it is looked up.
    pub code: &'a str,
    /// Its place and its message.
    #[serde(flatten)]
    pub note: JsonNote<'a>,
    /// The other places that have a part in it.
    pub related: Vec<JsonNote<'a>>,
}

/// What is said of one place.
#[derive(Serialize)]
pub struct JsonNote<'a> {
    /// The place.
    #[serde(flatten)]
    pub place: JsonPlace,
    /// The words.
    pub message: &'a str,
}

/// All of a [`Place`].
#[derive(Serialize)]
pub struct JsonPlace {
    /// Its [`Place::file`].
    pub file: String,
    /// The first line.
    pub line: u32,
    /// The first column.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
    /// The column after the last.
    pub end_column: u32,
}

impl<'a> JsonDiagnostic<'a> {
    /// With its places in the files as they are.
    pub fn of(db: &Database, diagnostic: &'a Diagnostic) -> JsonDiagnostic<'a> {
        let related = diagnostic.related.iter();
        JsonDiagnostic {
            severity: diagnostic.severity.to_string(),
            code: diagnostic.code,
            note: JsonNote::at(db, diagnostic.location, &diagnostic.message),
            related: related
                .map(|(at, message)| JsonNote::at(db, *at, message))
                .collect(),
        }
    }
}

impl<'a> JsonNote<'a> {
    fn at(db: &Database, location: Location, message: &'a str) -> JsonNote<'a> {
        let place = Place::of(db, location);
        JsonNote {
            place: JsonPlace {
                file: place.file(),
                line: place.line,
                column: place.column,
                end_line: place.end_line,
                end_column: place.end_column,
            },
            message,
        }
    }
}
