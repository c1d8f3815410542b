//! A code block that lacks its `}]` runs on to that of the next one, and the statements between are lost.

use memchr::memmem;
use td_eval::{Database, Db, Diagnostic, DiagnosticKind, File, Location, Severity, Walk};
use td_syntax::{SyntaxKind, TextRange, TextSize};

/// Points at such a block. If it explains an error, it takes the place of all errors, which may be hundreds.
pub(crate) fn blame_code_blocks(db: &Database, walk: &Walk, all: &mut Vec<Diagnostic>) {
    let Some((file, block)) = walk
        .files()
        .find_map(|file| Some((file, first_runaway(db, file)?)))
    else {
        return;
    };
    let text = db.text(file);
    let is_explained = |error: &Diagnostic| match &error.kind {
        DiagnosticKind::Malformed => {
            error.location.file == file && error.location.range.start() >= block.end()
        }
        DiagnosticKind::Unknown(unknown) => text.as_str()[block].contains(&unknown.name),
        _ => false,
    };
    let mut severity = Severity::Warning;
    if all.iter().any(is_explained) {
        all.retain(|found| !found.is_error());
        severity = Severity::Error;
    }
    let location = Location {
        file,
        range: TextRange::at(block.start(), TextSize::of("[{")),
    };
    let message = format!(
        "this code block seems to lack its `}}]`: it runs on through another `[{{` to line {}",
        text.line_of(block.end()) + 1
    );
    all.push(Diagnostic::new(severity, "syntax", location, message));
}

/// The first code block in which another begins, on a later line.
#[salsa::tracked(returns(copy))]
fn first_runaway(db: &dyn Db, file: File) -> Option<TextRange> {
    let text = db.database().text(file);
    let text = text.as_str();
    // Hardly a file has to be cut into tokens.
    let openers: Vec<_> = memmem::find_iter(text.as_bytes(), "[{").collect();
    let closer = memmem::Finder::new("}]");
    if openers
        .windows(2)
        .all(|pair| closer.find(&text.as_bytes()[pair[0]..pair[1]]).is_some())
    {
        return None;
    }
    // A description may quote TableGen between the fences of Markdown.
    let runs_on = |block: &str| {
        let later = block.split_once('\n').map_or("", |(_, later)| later);
        later
            .split("```")
            .step_by(2)
            .any(|unquoted| unquoted.contains("[{"))
    };
    td_syntax::tokens(text)
        .find(|token| token.kind == SyntaxKind::Code && runs_on(&text[token.range]))
        .map(|token| token.range)
}
