//! Diagnostics as text for a terminal. Every place starts a line as `FILE:LINE:COL:`, which is
//! what editors and CI logs look for.

use std::borrow::Cow;
use std::fmt::Write;
use std::io::IsTerminal;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use td_eval::{Database, Diagnostic, Location, Severity};
use td_sema::Place;
use td_syntax::TextRange;

/// How many columns of a long line are shown.
const WIDTH: usize = 200;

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

/// Whether standard error is a terminal on which a line can be written over.
pub fn can_redraw() -> bool {
    std::io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// A path as short as it can be from the working directory.
pub fn short_path(path: &Path) -> String {
    printable(&td_project::from_here(path).to_string_lossy()).into_owned()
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
    let (level, tint) = match severity {
        Severity::Error => (Level::ERROR, AnsiColor::Red),
        Severity::Warning => (Level::WARNING, AnsiColor::Yellow),
        Severity::Note | Severity::Hint => (Level::HELP, AnsiColor::Cyan),
    };
    let (renderer, bold, tint) = if colour {
        (
            Renderer::styled(),
            Style::new().bold(),
            tint.on_default().bold(),
        )
    } else {
        (Renderer::plain(), Style::new(), Style::new())
    };
    let text = db.text(location.file);
    let Place { line, column, .. } = Place::of(db, location);
    let path = short_path(db.path(location.file));
    let _ = writeln!(
        out,
        "{bold}{path}:{line}:{column}:{bold:#} {tint}{severity}:{tint:#} {}",
        printable(message)
    );
    if text.as_str().is_empty() {
        return;
    }
    let [before, marked, after] = excerpt(text.as_str(), text.line(line - 1), location.range);
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    let snippet = Snippet::source(format!("{before}{marked}{after}"))
        .line_start(line as usize)
        .annotation(mark);
    let drawn = renderer
        .term_width(WIDTH)
        .render(&[Group::with_level(level).element(snippet)]);
    // The first row is an empty margin.
    for row in drawn.lines().skip(1) {
        let _ = writeln!(out, "{row}");
    }
}

/// The parts of a line before, in and after `range`. They are cut short, since drawing costs as much as the line is long.
fn excerpt<'a>(text: &'a str, line: TextRange, range: TextRange) -> [Cow<'a, str>; 3] {
    let first = usize::from(line.start());
    let last = usize::from(line.end());
    let start = text.floor_char_boundary(usize::from(range.start()).min(last));
    let end = text.floor_char_boundary(usize::from(range.end()).min(last).min(start + WIDTH / 2));
    let from = text.floor_char_boundary(start.saturating_sub(4 * WIDTH).max(first));
    let to = text.floor_char_boundary((end + 4 * WIDTH).min(last));
    [from..start, start..end, end..to].map(|part| printable(&text[part]))
}
