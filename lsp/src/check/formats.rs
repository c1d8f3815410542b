//! Findings as text, as JSON, and as the workflow commands of GitHub Actions.

use anstream::{AutoStream, ColorChoice};
use td_eval::{Database, Diagnostic, Severity};
use td_ide::json::{JsonDiagnostic, JsonNote, JsonPlace};
use td_ide::terminal::{self, printable};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum OutputFormat {
    /// Each finding with its source, as FILE:LINE:COLUMN
    Text,
    /// One array of objects
    Json,
    /// Annotations for GitHub Actions
    Github,
}

impl OutputFormat {
    pub fn render(self, db: &Database, found: &[Diagnostic]) -> String {
        let colour = AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
        let entries = found
            .iter()
            .map(|diagnostic| JsonDiagnostic::of(db, diagnostic));
        match self {
            OutputFormat::Text => found
                .iter()
                .map(|diagnostic| terminal::render(db, diagnostic, colour))
                .collect(),
            OutputFormat::Json => {
                serde_json::to_string_pretty(&entries.collect::<Vec<_>>()).unwrap_or_default()
                    + "\n"
            }
            OutputFormat::Github => entries
                .zip(found)
                .map(|(entry, found)| annotation(&entry, found.severity))
                .collect(),
        }
    }
}

fn annotation(
    JsonDiagnostic {
        code,
        note,
        related,
        ..
    }: &JsonDiagnostic,
    severity: Severity,
) -> String {
    let kind = if severity <= Severity::Warning {
        severity.to_string()
    } else {
        "notice".to_owned()
    };
    let JsonPlace {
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
        .map(|JsonNote { place, message }| format!("\n{}:{}: {message}", place.file, place.line));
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
