//! The cursor that grammar rules move, and how it reports and recovers.

use crate::flat::FlatEntry;
use crate::lexer::Lexer;
use crate::{FlatTree, SyntaxError, SyntaxKind, TextRange, TextSize};

/// How deep statements, values and types may nest. Dropping and comparing trees recurses.
pub const MAX_NESTING: u32 = 400;

pub(crate) struct Parsed {
    pub(crate) tree: FlatTree,
    pub(crate) errors: Vec<SyntaxError>,
    /// The first `{` of a block that was never closed, and how many such blocks there are.
    pub(crate) first_unclosed: Option<(TextSize, u32)>,
}

/// An open node.
#[derive(Clone, Copy)]
pub(crate) struct Marker(usize);

pub(crate) struct Parser<'a> {
    pub(crate) text: &'a str,
    lexer: Lexer<'a>,
    tree: FlatTree,
    position: usize,
    current: SyntaxKind,
    errors: Vec<SyntaxError>,
    /// An error has been reported in this statement or member, so that more would be echoes.
    pub(crate) recovering: bool,
    pub(crate) depth: u32,
    pub(crate) in_multiclass: bool,
    pub(crate) first_unclosed: Option<(TextSize, u32)>,
    /// From where, and how many, blocks may be closed by their indentation.
    pub(crate) close_by_indent: Option<(TextSize, u32)>,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(text: &'a str, inactive: &'a [TextRange], start: usize) -> Parser<'a> {
        let mut parser = Parser {
            text,
            lexer: Lexer::new(text, inactive, start),
            tree: FlatTree::default(),
            position: 0,
            current: SyntaxKind::Eof,
            errors: Vec::new(),
            recovering: false,
            depth: 0,
            in_multiclass: false,
            first_unclosed: None,
            close_by_indent: None,
        };
        parser.current = parser.peek(0);
        parser.open();
        parser
    }

    /// Sets room aside for about as many tokens and nodes as a dense file has.
    pub(crate) fn expect_whole_text(&mut self) {
        self.tree.tokens.reserve(self.text.len() / 4);
        self.tree.nodes.reserve(self.text.len() / 5);
    }

    pub(crate) fn finish(mut self) -> Parsed {
        self.close(Marker(0), SyntaxKind::SourceFile);
        let end = self.range().start();
        self.errors
            .extend(self.lexer.errors.drain(..).filter(|error| error.at < end));
        self.errors.sort_by_key(|error| error.at);
        Parsed {
            tree: self.tree,
            errors: self.errors,
            first_unclosed: self.first_unclosed,
        }
    }

    #[inline]
    pub(crate) fn current(&self) -> SyntaxKind {
        self.current
    }

    #[inline]
    pub(crate) fn at(&self, kind: SyntaxKind) -> bool {
        self.current == kind
    }

    #[inline]
    pub(crate) fn peek(&mut self, ahead: usize) -> SyntaxKind {
        if self.position + ahead >= self.tree.tokens.len() {
            self.lex_through(self.position + ahead);
        }
        self.tree.tokens[self.position + ahead].kind
    }

    #[inline(never)]
    fn lex_through(&mut self, index: usize) {
        while self.tree.tokens.len() <= index + 32 {
            self.tree.tokens.push(self.lexer.significant_token());
        }
    }

    pub(crate) fn range(&self) -> TextRange {
        self.tree.tokens[self.position].range
    }

    pub(crate) fn word(&self) -> &'a str {
        &self.text[self.range()]
    }

    #[inline]
    pub(crate) fn bump(&mut self) {
        self.position += 1;
        self.current = self.peek(0);
    }

    #[inline]
    pub(crate) fn eat(&mut self, kind: SyntaxKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    pub(crate) fn expect(&mut self, kind: SyntaxKind, what: &str) -> bool {
        let found = self.eat(kind);
        if !found {
            self.expected(what);
        }
        found
    }

    #[inline]
    pub(crate) fn open(&mut self) -> Marker {
        let first_token = self.position as u32;
        self.tree.nodes.push(FlatEntry {
            kind: SyntaxKind::Error,
            first_token,
            end_token: first_token,
            descendants: 0,
        });
        Marker(self.tree.nodes.len() - 1)
    }

    #[inline]
    pub(crate) fn close(&mut self, marker: Marker, kind: SyntaxKind) {
        let descendants = (self.tree.nodes.len() - marker.0 - 1) as u32;
        let entry = &mut self.tree.nodes[marker.0];
        *entry = FlatEntry {
            kind,
            end_token: self.position as u32,
            descendants,
            ..*entry
        };
    }

    /// Where the next node will stand, for [`Parser::wrap`].
    pub(crate) fn checkpoint(&self) -> Marker {
        Marker(self.tree.nodes.len())
    }

    /// Opens a node around the one that was started at `checkpoint`.
    pub(crate) fn wrap(&mut self, checkpoint: Marker) -> Marker {
        self.tree
            .nodes
            .insert(checkpoint.0, self.tree.nodes[checkpoint.0]);
        checkpoint
    }

    /// Makes a node of the current token.
    #[inline]
    pub(crate) fn leaf(&mut self, kind: SyntaxKind) {
        let leaf = self.open();
        self.bump();
        self.close(leaf, kind);
    }

    /// Reports that `what` is missing, and marks the place in the tree.
    #[cold]
    pub(crate) fn expected(&mut self, what: &str) {
        let found = self.tree.tokens[self.position];
        let before = self
            .position
            .checked_sub(1)
            .map(|index| self.tree.tokens[index].range);
        // What is missing at the end of a line belongs to that line, not to the next one.
        let ends_line = |before: &TextRange| {
            found.kind == SyntaxKind::Eof
                || self.text[TextRange::new(before.end(), found.range.start())]
                    .contains(['\n', '\r'])
        };
        match before.filter(ends_line) {
            Some(before) => self.report(before, format!("expected {what} after this")),
            None => self.unexpected(what),
        }
        self.mark_missing();
    }

    pub(crate) fn mark_missing(&mut self) {
        self.open();
    }

    /// Reports the current token, where `what` should stand.
    pub(crate) fn unexpected(&mut self, what: &str) {
        let found = match self.current {
            SyntaxKind::Eof => "the end of the input".to_owned(),
            SyntaxKind::String => "a string".to_owned(),
            SyntaxKind::Code => "a code block".to_owned(),
            kind if kind.is_keyword() => format!("the keyword `{}`", self.word()),
            _ => format!("`{:.40}`", self.word()),
        };
        self.report(self.range(), format!("expected {what}, found {found}"));
    }

    /// Reports an error, unless it follows from an earlier one or from a token that the lexer refused.
    pub(crate) fn report(&mut self, range: TextRange, message: impl Into<String>) {
        if !std::mem::replace(&mut self.recovering, true) && !self.at(SyntaxKind::Invalid) {
            self.errors.push(SyntaxError {
                range,
                message: message.into(),
                at: self.range().start(),
            });
        }
    }

    /// Puts the tokens before the first that satisfies `stop` in an error node.
    pub(crate) fn skip_until(&mut self, mut stop: impl FnMut(&Parser) -> bool) {
        if !self.at(SyntaxKind::Eof) && !stop(self) {
            let skipped = self.open();
            self.bump();
            while !self.at(SyntaxKind::Eof) && !stop(self) {
                self.bump();
            }
            self.close(skipped, SyntaxKind::Error);
        }
    }

    /// Goes one level deeper. Past the limit it refuses, and gives up the rest of the file.
    #[inline]
    pub(crate) fn descend(&mut self) -> bool {
        if self.depth >= MAX_NESTING {
            self.report(
                self.range(),
                format!("this nests deeper than the limit of {MAX_NESTING} levels"),
            );
            self.mark_missing();
            self.skip_until(|_| false);
            return false;
        }
        self.depth += 1;
        true
    }

    /// The column of the token at `offset` if it is the first on its line.
    pub(crate) fn indent_at(&self, offset: TextSize) -> Option<usize> {
        let before = &self.text[..usize::from(offset)];
        let line = before.trim_end_matches([' ', '\t']);
        (line.is_empty() || line.ends_with(['\n', '\r'])).then_some(before.len() - line.len())
    }
}
