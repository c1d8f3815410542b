//! Cuts C++ into tokens. It takes any text: a file, a macro's body, or a string of a `.td` file.

use std::ops::Range;

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CppTokenKind {
    /// A name or a keyword. It may hold a `$`, as the placeholders of generators do.
    Word,
    Number,
    /// With its quotes.
    String,
    /// Punctuation, or a character in quotes.
    Mark,
    /// The `#` of a directive.
    Directive,
    /// The end of a directive's last line. It has no letters.
    DirectiveEnd,
}

/// The marks of two characters that matter to names. Any other is taken one character at a time.
const PAIRS: [&[u8]; 7] = [b"::", b"->", b"##", b"&&", b"||", b"==", b"<<"];

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

/// The tokens of a text, without comments.
pub(crate) struct Lexer<'t> {
    text: &'t [u8],
    next: usize,
    is_at_line_start: bool,
    is_in_directive: bool,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Lexer<'t> {
        Lexer {
            text: text.as_bytes(),
            next: 0,
            is_at_line_start: true,
            is_in_directive: false,
        }
    }

    fn rest(&self) -> &'t [u8] {
        &self.text[self.next..]
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        self.next += self.rest().iter().take_while(|&&byte| test(byte)).count();
    }

    /// Goes on after the next `end`, or else at the end of the text.
    fn skip_past(&mut self, end: &[u8]) {
        self.next = memchr::memmem::find(self.rest(), end)
            .map_or(self.text.len(), |found| self.next + found + end.len());
    }

    /// Goes on after the closing quote. A literal that has none ends with its line.
    fn skip_quoted(&mut self, quote: u8) {
        while let Some(&byte) = self.rest().first().filter(|byte| !b"\r\n".contains(byte)) {
            let length = if self.rest().starts_with(b"\\\r\n") {
                3
            } else {
                1 + usize::from(byte == b'\\')
            };
            self.next = self.text.len().min(self.next + length);
            if byte == quote {
                break;
            }
        }
    }

    /// Takes the rest of a word, or of a raw string such as `R"end(…)end"`.
    fn word(&mut self, start: usize) -> CppTokenKind {
        self.skip_while(is_word_byte);
        let is_raw = matches!(
            &self.text[start..self.next],
            b"R" | b"LR" | b"uR" | b"UR" | b"u8R"
        );
        if !is_raw || !self.rest().starts_with(b"\"") {
            return CppTokenKind::Word;
        }
        self.next += 1;
        let delimiter = self.next;
        self.skip_while(|byte| byte != b'(' && byte.is_ascii_graphic());
        self.skip_past(&[b")", &self.text[delimiter..self.next], b"\""].concat());
        CppTokenKind::String
    }
}

impl Iterator for Lexer<'_> {
    type Item = (CppTokenKind, Range<usize>);

    fn next(&mut self) -> Option<(CppTokenKind, Range<usize>)> {
        loop {
            let start = self.next;
            let rest = self.rest();
            if matches!(rest, [] | [b'\n' | b'\r', ..]) && std::mem::take(&mut self.is_in_directive)
            {
                return Some((CppTokenKind::DirectiveEnd, start..start));
            }
            let first = *rest.first()?;
            self.next += 1;
            let kind = match rest {
                [b'\n' | b'\r', ..] => {
                    self.is_at_line_start = true;
                    continue;
                }
                [b' ' | b'\t' | b'\x0c', ..] => continue,
                [b'\\', b'\r', b'\n', ..] => {
                    self.next += 2;
                    continue;
                }
                [b'\\', b'\n' | b'\r', ..] => {
                    self.next += 1;
                    continue;
                }
                [b'/', b'/', ..] => {
                    self.next = start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                    continue;
                }
                [b'/', b'*', ..] => {
                    self.next += 1;
                    self.skip_past(b"*/");
                    continue;
                }
                [b'#', ..] if self.is_at_line_start => {
                    self.is_in_directive = true;
                    CppTokenKind::Directive
                }
                [b'"' | b'\'', ..] => {
                    self.skip_quoted(first);
                    if first == b'"' {
                        CppTokenKind::String
                    } else {
                        CppTokenKind::Mark
                    }
                }
                [b'0'..=b'9', ..] => {
                    self.skip_while(|byte| is_word_byte(byte) || byte == b'\'');
                    CppTokenKind::Number
                }
                _ if is_word_byte(first) => self.word(start),
                _ => {
                    self.next += usize::from(PAIRS.iter().any(|pair| rest.starts_with(pair)));
                    CppTokenKind::Mark
                }
            };
            self.is_at_line_start = false;
            return Some((kind, start..self.next));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Lexer;

    #[test]
    fn comments_strings_and_directives() {
        let text = "#define A(x) \\\r\n x##_b // no\r\nR\"q()\")q\" 1'000 '\"' /* \"no */ a::b->c \"é\\\"\"";
        let tokens: Vec<_> = Lexer::new(text).map(|(_, range)| &text[range]).collect();
        assert_eq!(
            tokens.join(" "),
            "# define A ( x ) x ## _b  R\"q()\")q\" 1'000 '\"' a :: b -> c \"é\\\"\""
        );
    }
}
