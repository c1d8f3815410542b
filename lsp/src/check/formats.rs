//! Findings as text, as JSON, and as the workflow commands of GitHub Actions.

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;
use td_eval::{Database, Diagnostic, Location, Severity};
use td_ide::terminal::{self, printable, short_path};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Each finding with its source, as FILE:LINE:COLUMN
    Text,
    /// One array of objects
    Json,
    /// Annotations for GitHub Actions
    Github,
}

/// Lines and columns count from 1, columns in bytes, and the end is just after the place.
#[derive(Serialize)]
struct Place {
    file: String,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

#[derive(Serialize)]
struct Note<'a> {
    #[serde(flatten)]
    place: Place,
    message: &'a str,
}

#[derive(Serialize)]
struct Entry<'a> {
    severity: String,
    code: &'a str,
    #[serde(flatten)]
    note: Note<'a>,
    related: Vec<Note<'a>>,
}

impl Format {
    pub fn render(self, db: &Database, found: &[Diagnostic]) -> String {
        let colour = AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
        let entries = found.iter().map(|diagnostic| entry(db, diagnostic));
        match self {
            Format::Text => found
                .iter()
                .map(|diagnostic| terminal::render(db, diagnostic, colour))
                .collect(),
            Format::Json => {
                serde_json::to_string_pretty(&entries.collect::<Vec<Entry>>()).unwrap_or_default()
                    + "\n"
            }
            Format::Github => entries
                .zip(found)
                .map(|(entry, found)| annotation(&entry, found.severity))
                .collect(),
        }
    }
}

fn entry<'a>(db: &Database, diagnostic: &'a Diagnostic) -> Entry<'a> {
    Entry {
        severity: diagnostic.severity.to_string(),
        code: diagnostic.code,
        note: Note {
            place: place(db, diagnostic.location),
            message: &diagnostic.message,
        },
        related: diagnostic
            .related
            .iter()
            .map(|(at, message)| Note {
                place: place(db, *at),
                message,
            })
            .collect(),
    }
}

fn place(db: &Database, location: Location) -> Place {
    let td_sema::Place {
        path,
        line,
        column,
        end_line,
        end_column,
    } = td_sema::Place::of(db, location);
    Place {
        file: short_path(&path),
        line,
        column,
        end_line,
        end_column,
    }
}

fn annotation(
    Entry {
        code,
        note,
        related,
        ..
    }: &Entry,
    severity: Severity,
) -> String {
    let kind = if severity <= Severity::Warning {
        severity.to_string()
    } else {
        "notice".to_owned()
    };
    let Place {
        file,
        line,
        column,
        end_line,
        end_column,
    } = &note.place;
    // GitHub takes columns only within one line.
    let columns = if line == end_line {
        format!(",col={column},endColumn={end_column}")
    } else {
        String::new()
    };
    let related = related
        .iter()
        .map(|Note { place, message }| format!("\n{}:{}: {message}", place.file, place.line));
    let message = escaped(&(note.message.to_owned() + &related.collect::<String>()));
    let file = escaped(file).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{kind} file={file},line={line},endLine={end_line}{columns},title={code}::{message}\n"
    )
}

/// So that no text of a file can end the command and start another.
fn escaped(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}
