//! A file's layout: its line ends, its indentation, and the comments that belong to a statement.

use std::sync::Arc;

use td_eval::{Database, File, Location, Text};
use td_syntax::{SyntaxKind, TextRange, TextSize, preprocess};

use super::{Line, Written};
use crate::refactor::edit::Edit;

pub struct Page {
    pub file: File,
    text: Arc<Text>,
    pub eol: &'static str,
    directives: Vec<TextSize>,
}

pub fn comments_in(text: &str) -> impl Iterator<Item = &str> {
    let searched: &str = if text.contains('/') { text } else { "" };
    td_syntax::tokens(searched).filter(|token| token.kind.is_comment()).map(|token| text[token.range].trim_end())
}

pub fn has_directive(text: &str) -> bool {
    text.contains('#') && preprocess::directives(text).next().is_some()
}

impl Page {
    pub fn new(db: &Database, file: File) -> Page {
        let text: Arc<Text> = db.text(file);
        let first_end: &str = &text.as_str()[text.line(0).end().into()..];
        let eol: &str = ["\r\n", "\r"].into_iter().find(|eol| first_end.starts_with(eol)).unwrap_or("\n");
        let directives: Vec<TextSize> =
            preprocess::directives(text.as_str()).map(|found| found.range.start()).collect();
        Page { file, text, eol, directives }
    }

    pub fn at(&self, range: TextRange) -> Location {
        Location { file: self.file, range }
    }

    pub fn slice(&self, range: TextRange) -> &str {
        &self.text.as_str()[range]
    }

    pub fn text(&self) -> &str {
        self.text.as_str()
    }

    /// Equal for two places without a directive between them, which are therefore always read together.
    pub fn region(&self, offset: TextSize) -> usize {
        self.directives.partition_point(|&directive| directive < offset)
    }

    /// The line that holds `offset`, without its end.
    pub fn line(&self, offset: TextSize) -> TextRange {
        self.text.line(self.text.line_of(offset))
    }

    fn line_above(&self, offset: TextSize) -> Option<TextRange> {
        self.text.line_of(offset).checked_sub(1).map(|above| self.text.line(above))
    }

    /// The start of the next line, or the end of the text.
    pub fn below(&self, offset: TextSize) -> TextSize {
        self.text.line(self.text.line_of(offset) + 1).start()
    }

    fn before(&self, offset: TextSize) -> &str {
        self.slice(TextRange::new(self.line(offset).start(), offset))
    }

    fn after(&self, offset: TextSize) -> &str {
        self.slice(TextRange::new(offset, self.line(offset).end().max(offset)))
    }

    pub fn starts_line(&self, offset: TextSize) -> bool {
        self.before(offset).trim().is_empty()
    }

    pub fn indent(&self, offset: TextSize) -> &str {
        let line: &str = self.slice(self.line(offset));
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// What the file indents a body by.
    pub fn step(&self) -> &str {
        let lines = self.text().lines();
        let firsts =
            lines.clone().zip(lines.skip(1)).filter(|(head, _)| head.ends_with('{') && head.starts_with(['d', 'c']));
        let mut indents = firsts.map(|(_, line)| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
        indents.find(|indent| (1..=4).contains(&indent.len())).unwrap_or("  ")
    }

    /// With the comments on the lines just above it, and the one at the end of its last line.
    pub fn annotated(&self, range: TextRange) -> TextRange {
        let above = std::iter::successors(Some(range.start()), |&start| self.comment_above(start));
        let rest: &str = self.after(range.end());
        let is_comment: bool = td_syntax::tokens(rest).all(|token| token.kind.is_trivia())
            && (rest.trim_start().starts_with("//") || rest.trim_end().ends_with("*/"));
        let end: TextSize = range.end() + TextSize::of(if is_comment { rest.trim_end() } else { "" });
        TextRange::new(above.last().unwrap_or(range.start()), end)
    }

    /// A ruler ends a section's heading, and a licence the file's, which belongs to no one statement.
    fn comment_above(&self, offset: TextSize) -> Option<TextSize> {
        let line: TextRange = self.line_above(offset).filter(|_| self.starts_line(offset))?;
        let content: &str = self.slice(line).trim();
        let start: TextSize = match content.starts_with("//") {
            true => line.start() + TextSize::of(self.indent(line.start())),
            false if content.ends_with("*/") => TextSize::new(self.text()[..line.end().into()].rfind("/*")? as u32),
            false => return None,
        };
        let is_ruler: bool =
            ["===", "-----", "/////", "Copyright", "SPDX-License"].iter().any(|ruler| content.contains(ruler));
        let is_deeper: bool = self.indent(start).len() > self.indent(offset).len() + 4;
        (self.starts_line(start) && !is_ruler && !is_deeper).then_some(start)
    }

    /// Source with the indentation `from` changed to `to`, and this file's line ends. Code literals stay as they are.
    pub fn shifted(&self, text: &str, from: &str, to: &str) -> String {
        let token = |token: td_syntax::Token| -> String {
            let piece: &str = &text[token.range];
            let Some(last) = piece.rfind(['\n', '\r']).filter(|_| token.kind == SyntaxKind::Whitespace) else {
                return piece.to_owned();
            };
            let ends: usize = piece.matches('\n').count().max(piece.matches('\r').count());
            let indent: &str = &piece[last + 1..];
            format!("{}{to}{}", self.eol.repeat(ends), indent.strip_prefix(from).unwrap_or(""))
        };
        td_syntax::tokens(text).map(token).collect()
    }

    /// Puts a statement, written without indentation, above the one at `range` and its comments.
    pub fn insert_above(&self, edit: &mut Edit, range: TextRange, statement: &str) {
        let (start, eol): (TextSize, &str) = (self.annotated(range).start(), self.eol);
        let indent: &str = self.indent(start);
        let text: String = self.shifted(statement, "", indent);
        if !self.starts_line(start) {
            return edit.insert(self.file, start, format!("{text}{eol}{indent}"));
        }
        let is_tight: bool =
            self.line_above(start).is_some_and(|above| self.slice(above).trim_end().ends_with([';', '}']));
        edit.insert(
            self.file,
            self.line(start).start(),
            format!("{}{indent}{text}{eol}{eol}", if is_tight { eol } else { "" }),
        );
    }

    /// Puts the comments of a range that is about to go, unless `kept` has them, above the statement at `statement`.
    pub fn rescue(&self, edit: &mut Edit, range: TextRange, kept: &str, statement: TextSize) {
        for comment in comments_in(self.slice(range)) {
            if kept.contains(comment) {
                edit.let_go(comment);
            } else {
                edit.insert(self.file, statement, format!("{comment}{}{}", self.eol, self.indent(statement)));
            }
        }
    }

    /// What must go for `range` to leave no hole: its lines if it has them to itself, and a blank line that would be one too many.
    pub fn removal(&self, range: TextRange) -> TextRange {
        let rest: &str = self.after(range.end());
        if !rest.trim().is_empty() {
            return range.cover_offset(range.end() + TextSize::of(&rest[..rest.len() - rest.trim_start().len()]));
        }
        let start: TextSize = self.line(range.start()).start();
        if !self.starts_line(range.start()) {
            return range.cover_offset(start + TextSize::of(self.before(range.start()).trim_end()));
        }
        let (end, above): (TextSize, Option<TextRange>) = (self.below(range.end()), self.line_above(start));
        match (above.map_or("", |above| self.slice(above).trim()), self.after(end).trim()) {
            ("", next) if next.starts_with('}') || end == TextSize::of(self.text()) => {
                TextRange::new(above.map_or(start, TextRange::start), end)
            }
            (previous, "") if previous.is_empty() || previous.ends_with('{') => TextRange::new(start, self.below(end)),
            _ => TextRange::new(start, end),
        }
    }

    /// Deletes a statement with its comments.
    pub fn remove_statement(&self, edit: &mut Edit, statement: TextRange) {
        let range = self.annotated(statement);
        for comment in comments_in(self.slice(range)) {
            edit.let_go(comment);
        }
        edit.delete(self.at(self.removal(range)));
    }

    /// Takes lines out of a body, and makes an emptied body `;`. Their comments go with them if
    /// `kept` has them, and otherwise move above the def.
    pub fn drop_lines(&self, edit: &mut Edit, from: &Written, lines: &[&Line], kept: &str) {
        let mut ranges: Vec<TextRange> = lines.iter().map(|line| self.annotated(line.code.range())).collect();
        for &range in &ranges {
            self.rescue(edit, range, kept, from.code.range().start());
        }
        ranges.sort_by_key(|range| range.start());
        ranges.dedup_by(|next, last| {
            let touch: bool = self.slice(TextRange::new(last.end(), next.start())).trim().is_empty();
            *last = if touch { last.cover(*next) } else { *last };
            touch
        });
        let body: TextRange = from.body.range();
        let is_all = |only: TextRange| -> bool {
            self.slice(TextRange::new(body.start(), only.start())).trim() == "{"
                && self.slice(TextRange::new(only.end(), body.end())).trim() == "}"
        };
        match ranges[..] {
            [only] if is_all(only) => {
                let header_end: TextSize = from.body.token(from.body.span.start - 1).range().end();
                let gap: TextRange = TextRange::new(header_end, body.start());
                edit.replace(self.at(if self.slice(gap).trim().is_empty() { gap.cover(body) } else { body }), ";");
            }
            _ => ranges.into_iter().for_each(|range| edit.delete(self.at(self.removal(range)))),
        }
    }

    /// The comments above a line of a body, and the one after it.
    pub fn comments_of(&self, line: &Line) -> [&str; 2] {
        let (own, all): (TextRange, TextRange) = (line.code.range(), self.annotated(line.code.range()));
        [TextRange::new(all.start(), own.start()), TextRange::new(own.end(), all.end())]
            .map(|side| self.slice(side).trim())
    }

    /// Whether only blanks and comments stand between two defs of one block.
    pub fn are_adjacent(&self, first: &Written, second: &Written) -> bool {
        let gap: &str = self.slice(TextRange::new(first.code.range().end(), second.code.range().start()));
        first.block() == second.block()
            && td_syntax::tokens(gap).all(|token| token.kind == SyntaxKind::Whitespace || token.kind.is_comment())
    }

    /// `open`, the items and `close`, broken under the first item where a line would pass 80 columns.
    pub fn filled(&self, open: &str, items: &[String], close: &str) -> String {
        let (mut text, margin): (String, usize) = (open.to_owned(), open.len());
        for (index, item) in items.iter().enumerate() {
            let column: usize = text.len() - text.rfind(['\n', '\r']).map_or(0, |end| end + 1);
            let width: usize = item.len() + if index + 1 == items.len() { close.len() } else { 1 };
            match index {
                0 => {}
                _ if column + 2 + width > 80 => text += &format!(",{}{:margin$}", self.eol, ""),
                _ => text += ", ",
            }
            text += item;
        }
        text + close
    }
}
