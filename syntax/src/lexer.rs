//! Text to tokens, trivia included.

use crate::SyntaxKind::{self, *};
use crate::{SyntaxError, TextRange, Token, kind, literal, preprocess, text_range};

/// Every token of `text`, as if no directive switched anything off.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(text, &[], 0);
    std::iter::from_fn(move || Some(lexer.token()).filter(|token| token.kind != Eof))
}

/// Whether `text` can be written as a name.
pub fn is_identifier(text: &str) -> bool {
    tokens(text)
        .next()
        .is_some_and(|token| token.kind == Ident && token.range == text_range(0..text.len()))
}

const WORD_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

pub(crate) fn is_word(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

pub(crate) struct Lexer<'a> {
    text: &'a str,
    pub(crate) position: usize,
    inactive: &'a [TextRange],
    /// The start of the next inactive range, or the end of the text.
    stop: usize,
    /// Only trivia stands before `position` on its line, so that `#` may start a directive.
    line_start: bool,
    pub(crate) errors: Vec<SyntaxError>,
}

impl<'a> Lexer<'a> {
    /// A lexer at the start of `text`, or just after one of its tokens.
    pub(crate) fn new(text: &'a str, inactive: &'a [TextRange], position: usize) -> Lexer<'a> {
        let inactive = &inactive[inactive.partition_point(|r| usize::from(r.start()) < position)..];
        let stop = inactive
            .first()
            .map_or(text.len(), |next| next.start().into());
        Lexer {
            text,
            position,
            inactive,
            stop,
            line_start: position == 0,
            errors: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn token(&mut self) -> Token {
        let start = self.position;
        let kind = if start >= self.stop {
            self.stopped()
        } else {
            self.active()
        };
        Token {
            kind,
            range: text_range(start..self.position),
        }
    }

    #[inline]
    pub(crate) fn significant_token(&mut self) -> Token {
        loop {
            let token = self.token();
            if !token.kind.is_trivia() {
                return token;
            }
        }
    }

    fn stopped(&mut self) -> SyntaxKind {
        let Some((skipped, rest)) = self.inactive.split_first() else {
            return Eof;
        };
        self.position = self.position.max(skipped.end().into());
        self.inactive = rest;
        self.stop = rest
            .first()
            .map_or(self.text.len(), |next| next.start().into());
        self.line_start = true;
        Inactive
    }

    #[inline]
    fn peek(&self, ahead: usize) -> u8 {
        self.text
            .as_bytes()
            .get(self.position + ahead)
            .copied()
            .unwrap_or(0)
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    #[inline]
    fn eat_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.position += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
    }

    fn eat_line(&mut self) {
        self.position += memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
    }

    fn take(&mut self, length: usize, kind: SyntaxKind) -> SyntaxKind {
        self.position += length;
        kind
    }

    #[cold]
    fn invalid(&mut self, start: usize, message: impl Into<std::string::String>) -> SyntaxKind {
        // An unterminated token runs to the end of the file; point at where it opens.
        let shown = memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[start..self.position])
            .map_or(self.position, |length| start + length);
        self.errors
            .push(SyntaxError::new(text_range(start..shown), message));
        Invalid
    }

    #[inline]
    fn active(&mut self) -> SyntaxKind {
        match self.peek(0) {
            b' ' | b'\t' | b'\n' | b'\r' => self.whitespace(),
            b'/' if self.peek(1) == b'/' => {
                self.eat_line();
                LineComment
            }
            b'/' if self.peek(1) == b'*' => self.block_comment(),
            _ => {
                let line_start = std::mem::replace(&mut self.line_start, false);
                self.significant(line_start)
            }
        }
    }

    #[inline]
    fn significant(&mut self, line_start: bool) -> SyntaxKind {
        match self.peek(0) {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(),
            b'<' | b'=' | b'>' | b'|' if line_start && self.at_conflict_marker() => {
                self.conflict_marker()
            }
            b',' => self.take(1, Comma),
            b';' => self.take(1, Semi),
            b':' => self.take(1, Colon),
            b'<' => self.take(1, Less),
            b'>' => self.take(1, Greater),
            b'(' => self.take(1, LParen),
            b')' => self.take(1, RParen),
            b'{' => self.take(1, LBrace),
            b'}' => self.take(1, RBrace),
            b'[' if self.peek(1) == b'{' => self.code(),
            b'[' => self.take(1, LSquare),
            b']' => self.take(1, RSquare),
            b'=' => self.take(1, Equal),
            b'?' => self.take(1, Question),
            b'0'..=b'9' => self.number_or_word(),
            b'-' | b'+' if self.peek(1).is_ascii_digit() => {
                self.number(1, |byte| byte.is_ascii_digit(), Int)
            }
            b'-' => self.take(1, Minus),
            b'"' => self.string(),
            b'$' => self.dag_name(),
            b'!' => self.bang(),
            b'.' => self.dots(),
            b'#' => match preprocess::directive_at(self.text, self.position).filter(|_| line_start)
            {
                Some(directive) => self.take(directive.range.len().into(), Directive),
                None => self.take(1, Hash),
            },
            _ => self.stray_character(),
        }
    }

    #[inline]
    fn whitespace(&mut self) -> SyntaxKind {
        for &byte in &self.text.as_bytes()[self.position..self.stop] {
            match byte {
                b' ' | b'\t' => {}
                b'\n' | b'\r' => self.line_start = true,
                _ => break,
            }
            self.position += 1;
        }
        Whitespace
    }

    fn block_comment(&mut self) -> SyntaxKind {
        let start = self.position;
        match block_comment_end(self.text, start) {
            Some(end) => self.take(end - start, BlockComment),
            None => {
                self.position = self.text.len();
                self.invalid(
                    start,
                    "this comment is never closed; comments nest, so each `/*` needs its own `*/`",
                )
            }
        }
    }

    fn at_conflict_marker(&self) -> bool {
        let at_margin =
            self.position == 0 || matches!(self.text.as_bytes()[self.position - 1], b'\n' | b'\r');
        at_margin
            && self.rest().starts_with(&[self.peek(0); 7])
            && matches!(self.peek(7), b' ' | b'\n' | b'\r' | 0)
    }

    /// Keeps our side of a conflict, so that the two sides do not clash as well.
    fn conflict_marker(&mut self) -> SyntaxKind {
        let start = self.position;
        let marker = self.peek(0);
        self.eat_line();
        let after = &self.text.as_bytes()[self.position..self.stop.max(self.position)];
        let closing =
            memchr::memmem::find(after, b"\n>>>>>>>").filter(|_| matches!(marker, b'=' | b'|'));
        if let Some(closing) = closing {
            self.position += closing + 1;
            self.eat_line();
        }
        self.invalid(
            start,
            "this is a merge conflict marker; resolve the conflict",
        );
        ConflictMarker
    }

    #[inline]
    fn word(&mut self) -> SyntaxKind {
        let start = self.position;
        self.eat_while(is_word);
        kind::keyword(&self.text[start..self.position]).unwrap_or(Ident)
    }

    /// A name may start with digits, unless what follows them looks like a hex or binary number.
    fn number_or_word(&mut self) -> SyntaxKind {
        let digits = self
            .rest()
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let zero = digits == 1 && self.peek(0) == b'0';
        match (self.peek(digits), self.peek(digits + 1)) {
            (b'x', next) if zero && next.is_ascii_hexdigit() => {
                self.number(2, |byte| byte.is_ascii_hexdigit(), Int)
            }
            (b'b', b'0' | b'1') if zero => {
                self.number(2, |byte| matches!(byte, b'0' | b'1'), BinaryInt)
            }
            (b'x', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F') | (b'b', b'0' | b'1') => {
                self.number(digits, |_| false, Int)
            }
            (next, _) if is_word(next) => self.word(),
            _ => self.number(digits, |_| false, Int),
        }
    }

    fn number(
        &mut self,
        prefix: usize,
        digit: impl Fn(u8) -> bool,
        kind: SyntaxKind,
    ) -> SyntaxKind {
        let start = self.position;
        self.position += prefix;
        self.eat_while(digit);
        let text = &self.text[start..self.position];
        if text.len() > 16 && literal::integer(text).is_none() {
            return self.invalid(start, "this number does not fit in 64 bits");
        }
        kind
    }

    fn string(&mut self) -> SyntaxKind {
        let start = self.position;
        let mut bad_escape = None;
        self.position += 1;
        loop {
            self.eat_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            match (self.peek(0), literal::escape(char::from(self.peek(1)))) {
                (b'"', _) => break,
                (b'\\', Some(_)) => self.position += 2,
                (b'\\', None) => {
                    bad_escape.get_or_insert(self.position);
                    self.position += 1;
                }
                _ => return self.invalid(start, "this string has no closing quote on its line"),
            }
        }
        self.position += 1;
        match bad_escape {
            Some(at) => self.invalid(
                at,
                r#"unknown escape; a string may hold \\, \", \', \n and \t"#,
            ),
            None => String,
        }
    }

    /// The character after a `}` is never looked at again, so `}}]` does not end the block.
    fn code(&mut self) -> SyntaxKind {
        let start = self.position;
        self.position += 2;
        while let Some(brace) = memchr::memchr(b'}', self.rest()) {
            self.position += brace + 1;
            match self.peek(0) {
                b']' => return self.take(1, Code),
                b'}' => self.position += 1,
                _ => {}
            }
        }
        self.position = self.text.len();
        self.invalid(
            start,
            "this code block is never closed with `}]` (write `} }]` for `}}]`)",
        )
    }

    fn dag_name(&mut self) -> SyntaxKind {
        let start = self.position;
        let first = self.peek(1);
        self.position += 1;
        self.eat_while(is_word);
        if is_word(first) && !first.is_ascii_digit() {
            return DagName;
        }
        self.invalid(
            start,
            "expected a name after `$`, starting with a letter or `_`",
        )
    }

    fn bang(&mut self) -> SyntaxKind {
        let start = self.position;
        self.position += 1;
        self.eat_while(|byte| byte.is_ascii_alphabetic());
        if self.position == start + 1 {
            self.invalid(start, "expected an operator's name after `!`")
        } else {
            Bang
        }
    }

    fn dots(&mut self) -> SyntaxKind {
        match (self.peek(1), self.peek(2)) {
            (b'.', b'.') => self.take(3, Ellipsis),
            (b'.', _) => {
                self.position += 2;
                self.invalid(self.position - 2, "a range needs three dots, as in `0...3`");
                Ellipsis
            }
            _ => self.take(1, Dot),
        }
    }

    #[cold]
    fn stray_character(&mut self) -> SyntaxKind {
        let start = self.position;
        let stray = self.text[start..].chars().next().unwrap_or_default();
        self.position += stray.len_utf8();
        let code: u32 = stray.into();
        match stray {
            '“' | '”' | '„' | '‘' | '’' | '\'' => {
                self.eat_through_quote();
                let which = if stray == '\'' { "single" } else { "curly" };
                self.invalid(
                    start,
                    format!("{which} quotes do not make a string; use straight double quotes (\")"),
                )
            }
            _ if stray.is_whitespace()
                || matches!(stray, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}') =>
            {
                let which = if stray == '\u{a0}' {
                    "a no-break space"
                } else {
                    "an unusual space"
                };
                self.invalid(
                    start,
                    format!("this is {which} (U+{code:04X}); replace it with a plain space"),
                );
                Whitespace
            }
            '\0' => {
                self.position = self.text.len();
                self.errors.push(SyntaxError::new(
                    text_range(start..start + 1),
                    "the file holds a NUL byte: it is binary, or UTF-16 without a byte-order mark; save it as UTF-8",
                ));
                Invalid
            }
            '\u{fffd}' => self.invalid(start, "this byte is not UTF-8; save the file as UTF-8"),
            _ if stray.is_ascii_graphic() => {
                self.invalid(start, format!("unexpected character `{stray}`"))
            }
            _ => self.invalid(start, format!("unexpected character U+{code:04X}")),
        }
    }

    fn eat_through_quote(&mut self) {
        let rest = &self.text[self.position..];
        let end = rest
            .find(['“', '”', '‘', '’', '\'', '"', '\n', '\r'])
            .unwrap_or(rest.len());
        self.position += end
            + rest[end..]
                .chars()
                .next()
                .filter(|last| !last.is_whitespace())
                .map_or(0, char::len_utf8);
    }
}

/// The offset after the `*/` that closes the comment at `start`.
pub(crate) fn block_comment_end(text: &str, start: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut position = start + 2;
    let mut depth = 1;
    while depth > 0 {
        position += memchr::memchr2(b'*', b'/', &bytes[position..])?;
        match bytes.get(position..position + 2)? {
            b"*/" => {
                position += 2;
                depth -= 1;
            }
            b"/*" => {
                position += 2;
                depth += 1;
            }
            _ => position += 1,
        }
    }
    Some(position)
}
