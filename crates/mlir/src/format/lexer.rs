//! The tokens of an assembly format. Every byte but the blanks is in one.

use std::ops::Range;

/// The words of the language.
pub const DIRECTIVES: [&str; 15] = [
    "attr-dict",
    "attr-dict-with-keyword",
    "prop-dict",
    "custom",
    "functional-type",
    "oilist",
    "operands",
    "params",
    "qualified",
    "ref",
    "regions",
    "results",
    "struct",
    "successors",
    "type",
];

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Text between backticks.
    Literal,
    /// C++ between double quotes.
    String,
    /// `$name`.
    Variable,
    /// One of [`DIRECTIVES`].
    Directive,
    /// Any other word.
    Word,
    /// One of `^:,=<>?()*|`.
    Mark(char),
    /// A literal or a string that is never closed, a lone `$`, or a character that means nothing.
    Stray,
}

/// A token with its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it is.
    pub range: Range<usize>,
}

/// The length of the start of a text that is made of letters, digits, `_` and some `others`.
fn word(text: &str, others: &str) -> usize {
    text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && !others.contains(c))
        .unwrap_or(text.len())
}

/// Cuts a format into tokens.
pub fn tokens(text: &str) -> Vec<Token> {
    let starts_word = |c: char| c.is_ascii_alphabetic() || c == '_';
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start + first.len_utf8()..];
        let closing_quote = || {
            rest.match_indices('"')
                .map(|(end, _)| end)
                .find(|&end| !rest[..end].ends_with('\\'))
        };
        let (kind, more) = match first {
            ' ' | '\t' | '\n' | '\r' => {
                start += 1;
                continue;
            }
            '`' => rest
                .find('`')
                .map_or((TokenKind::Stray, 0), |end| (TokenKind::Literal, end + 1)),
            '"' => {
                closing_quote().map_or((TokenKind::Stray, 0), |end| (TokenKind::String, end + 1))
            }
            '$' if rest.starts_with(starts_word) => (TokenKind::Variable, word(rest, "")),
            _ if starts_word(first) => {
                let more = word(rest, "-");
                (
                    if DIRECTIVES.contains(&&text[start..=start + more]) {
                        TokenKind::Directive
                    } else {
                        TokenKind::Word
                    },
                    more,
                )
            }
            _ if "^:,=<>?()*|".contains(first) => (TokenKind::Mark(first), 0),
            _ => (TokenKind::Stray, 0),
        };
        let end = start + first.len_utf8() + more;
        tokens.push(Token {
            kind,
            range: start..end,
        });
        start = end;
    }
    tokens
}
