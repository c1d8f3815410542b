//! Writing into a file in its own manner: with its line ends and indentation, and without losing a comment.

mod indenting;
mod wrap;

use std::cell::OnceCell;

use crate::text::squeezed;
use crate::{Lines, SyntaxKind, SyntaxNode, TextEdit, TextRange, TextSize, comments};

/// The widths that files are written to. A file has the first that at most one line in [`RARELY`] passes.
const WIDTHS: [usize; 3] = [80, 100, 120];
const RARELY: usize = 4;

/// One file's text, tree and habits.
pub struct FileLayout<'a> {
    text: &'a str,
    lines: &'a Lines,
    root: SyntaxNode,
    /// What its lines end with.
    pub eol: &'static str,
    step: OnceCell<&'a str>,
    width: OnceCell<usize>,
}

fn leading_blanks(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

impl<'a> FileLayout<'a> {
    /// `lines` and `root` are those of `text`.
    pub fn new(text: &'a str, lines: &'a Lines, root: SyntaxNode) -> FileLayout<'a> {
        let first_end = &text[lines.line(text, 0).end().into()..];
        let eol = ["\r\n", "\r"]
            .into_iter()
            .find(|eol| first_end.starts_with(eol))
            .unwrap_or("\n");
        FileLayout {
            text,
            lines,
            root,
            eol,
            step: OnceCell::new(),
            width: OnceCell::new(),
        }
    }

    /// The whole text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The line that holds `offset`, without its end.
    pub fn line(&self, offset: TextSize) -> TextRange {
        self.lines.line(self.text, self.lines.line_of(offset))
    }

    fn line_above(&self, offset: TextSize) -> Option<TextRange> {
        Some(
            self.lines
                .line(self.text, self.lines.line_of(offset).checked_sub(1)?),
        )
    }

    /// The start of the next line, or the end of the text.
    fn below(&self, offset: TextSize) -> TextSize {
        self.lines
            .line(self.text, self.lines.line_of(offset) + 1)
            .start()
    }

    fn before(&self, offset: TextSize) -> &'a str {
        &self.text[TextRange::new(self.line(offset).start(), offset)]
    }

    fn after(&self, offset: TextSize) -> &'a str {
        &self.text[TextRange::new(offset, self.line(offset).end().max(offset))]
    }

    /// Whether only blanks stand before `offset` on its line.
    pub fn starts_line(&self, offset: TextSize) -> bool {
        self.before(offset).trim_start().is_empty()
    }

    /// The space that a new header needs if a body starts right at `offset`.
    pub fn space_before_brace(&self, offset: TextSize) -> &'static str {
        if self.after(offset).starts_with('{') {
            " "
        } else {
            ""
        }
    }

    /// Whether a line of nothing but blanks lies in a range.
    pub fn has_blank_line(&self, range: TextRange) -> bool {
        let inner = self.lines.line_of(range.start()) + 1..self.lines.line_of(range.end());
        inner.into_iter().any(|line| {
            self.text[self.lines.line(self.text, line)]
                .trim()
                .is_empty()
        })
    }

    /// The blanks that the line of `offset` starts with.
    pub fn indent(&self, offset: TextSize) -> &'a str {
        leading_blanks(&self.text[self.line(offset)])
    }

    /// What the file indents a body by.
    pub fn step(&self) -> &'a str {
        self.step.get_or_init(|| {
            for (head, line) in self.text.lines().zip(self.text.lines().skip(1)) {
                let opens_body = head.ends_with('{') && head.starts_with(['d', 'c']);
                if opens_body && (1..=4).contains(&leading_blanks(line).len()) {
                    return leading_blanks(line);
                }
            }
            "  "
        })
    }

    /// How many columns its lines may fill.
    pub fn width(&self) -> usize {
        *self.width.get_or_init(|| {
            let lengths: Vec<_> = self
                .text
                .split(['\n', '\r'])
                .map(str::len)
                .filter(|&length| length > 0)
                .collect();
            let is_kept = |&width: &usize| {
                RARELY * lengths.iter().filter(|&&length| length > width).count() <= lengths.len()
            };
            WIDTHS
                .into_iter()
                .find(is_kept)
                .unwrap_or(WIDTHS[WIDTHS.len() - 1])
        })
    }

    /// `range` with the comments that belong to it.
    pub fn with_comments(&self, range: TextRange) -> TextRange {
        comments::attached(&self.root, range)
    }

    /// The text of the comments above `range`, and that of the one after it.
    pub fn comments_of(&self, range: TextRange) -> [&'a str; 2] {
        let all = self.with_comments(range);
        [
            TextRange::new(all.start(), range.start()),
            TextRange::new(range.end(), all.end()),
        ]
        .map(|side| self.text[side].trim())
    }

    /// Source with the indentation `from` changed to `to`, and this file's line ends. Code literals stay as they are.
    pub fn shifted(&self, source: &str, from: &str, to: &str) -> String {
        let mut shifted = String::new();
        for token in crate::tokens(source) {
            let piece = &source[token.range];
            match piece.rfind(['\n', '\r']) {
                Some(last) if token.kind == SyntaxKind::Whitespace => {
                    shifted += &self
                        .eol
                        .repeat(piece.matches('\n').count().max(piece.matches('\r').count()));
                    shifted += to;
                    shifted += piece[last + 1..].strip_prefix(from).unwrap_or("");
                }
                _ => shifted += piece,
            }
        }
        shifted
    }

    /// Puts a statement, written without indentation, above the one at `range` and its comments.
    pub fn insert_above(&self, edit: &mut TextEdit, range: TextRange, statement: &str) {
        let start = self.with_comments(range).start();
        let indent = self.indent(start);
        let text = self.shifted(statement, "", indent);
        let eol = self.eol;
        if !self.starts_line(start) {
            edit.insert(start, format!("{text}{eol}{indent}"));
            return;
        }
        let is_tight = self
            .line_above(start)
            .is_some_and(|above| self.text[above].trim_end().ends_with([';', '}']));
        let blank_line = if is_tight { eol } else { "" };
        edit.insert(
            self.line(start).start(),
            format!("{blank_line}{indent}{text}{eol}{eol}"),
        );
    }

    /// Puts the comments of a range that is about to go above the statement at `statement`, unless `kept` has them.
    pub fn keep_comments(
        &self,
        edit: &mut TextEdit,
        range: TextRange,
        kept: &str,
        statement: TextSize,
    ) {
        for comment in comments::in_text(&self.text[range]) {
            if comments::in_text(kept).any(|own| squeezed(own) == squeezed(comment)) {
                edit.drop_comment(comment);
            } else {
                edit.insert(
                    statement,
                    format!("{comment}{}{}", self.eol, self.indent(statement)),
                );
            }
        }
    }

    /// What must go for `range` to leave no hole: its lines if it has them to itself, and a blank
    /// line that would be one too many.
    pub fn removal(&self, range: TextRange) -> TextRange {
        let rest = self.after(range.end());
        if !rest.trim_start().is_empty() {
            return range.cover_offset(range.end() + TextSize::of(leading_blanks(rest)));
        }
        let start = self.line(range.start()).start();
        if !self.starts_line(range.start()) {
            return range.cover_offset(start + TextSize::of(self.before(range.start()).trim_end()));
        }
        let end = self.below(range.end());
        let above = self.line_above(start);
        let previous = above.map_or("", |above| self.text[above].trim());
        let next = self.after(end).trim();
        if previous.is_empty() && (next.starts_with('}') || end == TextSize::of(self.text)) {
            TextRange::new(above.map_or(start, TextRange::start), end)
        } else if next.is_empty() && (previous.is_empty() || previous.ends_with('{')) {
            TextRange::new(start, self.below(end))
        } else {
            TextRange::new(start, end)
        }
    }

    /// Deletes a statement with its comments.
    pub fn remove_statement(&self, edit: &mut TextEdit, statement: TextRange) {
        let range = self.with_comments(statement);
        for comment in comments::in_text(&self.text[range]) {
            edit.drop_comment(comment);
        }
        edit.delete(self.removal(range));
    }
}
