//! Diagnostics as text for a terminal. Every place starts a line as `FILE:LINE:COL:`, which is
//! what editors and CI logs look for.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use td_eval::{Database, Diagnostic, Location, Severity};
use td_sema::Place;
use td_syntax::TextRange;
use unicode_width::UnicodeWidthStr;

/// How many bytes of a long line are shown on each side of a place.
const CONTEXT: usize = 100;

/// `text` with its control characters spelled out, so that a file cannot steer the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_unsafe(c) {
                c.escape_unicode().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// A path as short as it can be from the working directory.
pub fn short_path(path: &Path) -> String {
    let here = std::env::current_dir().ok();
    printable(
        &here
            .and_then(|here| path.strip_prefix(here).ok())
            .unwrap_or(path)
            .to_string_lossy(),
    )
    .into_owned()
}

/// Writes a place as `{"file", "line"}`, for serde's `serialize_with`.
pub(crate) fn serialize_place<S: serde::Serializer>(
    place: &Place,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    use serde::ser::SerializeMap;
    let mut map = serializer.serialize_map(Some(2))?;
    map.serialize_entry("file", &short_path(&place.path))?;
    map.serialize_entry("line", &place.line)?;
    map.end()
}

/// A diagnostic with its source and its related places.
pub fn render(db: &Database, diagnostic: &Diagnostic, colour: bool) -> String {
    let mut out = String::new();
    let code = if diagnostic.severity == Severity::Note {
        String::new()
    } else {
        format!(" [{}]", diagnostic.code)
    };
    place(
        &mut out,
        db,
        diagnostic.location,
        diagnostic.severity,
        &format!("{}{code}", diagnostic.message),
        colour,
    );
    for (location, label) in &diagnostic.related {
        place(&mut out, db, *location, Severity::Note, label, colour);
    }
    out
}

fn place(
    out: &mut String,
    db: &Database,
    location: Location,
    severity: Severity,
    message: &str,
    colour: bool,
) {
    let tint = match severity {
        Severity::Error => "\x1b[1;31m",
        Severity::Warning => "\x1b[1;33m",
        Severity::Note | Severity::Hint => "\x1b[1;36m",
    };
    let [tint, bold, faint, plain] = if colour {
        [tint, "\x1b[1m", "\x1b[2m", "\x1b[0m"]
    } else {
        [""; 4]
    };
    let text = db.text(location.file);
    let Place { line, column, .. } = Place::of(db, location);
    let path = short_path(db.path(location.file));
    let _ = writeln!(
        out,
        "{bold}{path}:{line}:{column}:{plain} {tint}{severity}:{plain} {}",
        printable(message)
    );
    if !text.as_str().is_empty() {
        let [before, marked, after] = excerpt(text.as_str(), text.line(line - 1), location.range);
        let _ = writeln!(out, "{faint}{line:>5} |{plain} {before}{marked}{after}");
        let _ = writeln!(
            out,
            "{faint}      |{plain} {}{tint}^{}{plain}",
            " ".repeat(before.width()),
            "~".repeat(marked.width().saturating_sub(1))
        );
    }
}

/// The parts of a line before, in and after `range`, each cut to a length that can be read.
fn excerpt(text: &str, line: TextRange, range: TextRange) -> [String; 3] {
    let first: usize = line.start().into();
    let last: usize = line.end().into();
    let start = text.floor_char_boundary(usize::from(range.start()).min(last));
    let end = text.floor_char_boundary(usize::from(range.end()).min(last).min(start + CONTEXT));
    let from = text.floor_char_boundary(start.saturating_sub(CONTEXT).max(first));
    let to = text.floor_char_boundary((end + CONTEXT).min(last));
    let dots = |cut: bool| -> &str { if cut { "…" } else { "" } };
    [
        format!("{}{}", dots(from > first), &text[from..start]),
        text[start..end].to_owned(),
        format!("{}{}", &text[end..to], dots(to < last)),
    ]
    .map(|part| printable(&part).replace('\t', "    "))
}
