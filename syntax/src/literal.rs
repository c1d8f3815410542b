//! What the text of a literal token stands for.

use std::borrow::Cow;

/// The value of a decimal, hex or binary token, or `None` if it needs more than 64 bits.
pub fn integer(text: &str) -> Option<i64> {
    let unsigned = if let Some(digits) = text.strip_prefix("0x") {
        u64::from_str_radix(digits, 16).ok()?
    } else if let Some(digits) = text.strip_prefix("0b") {
        u64::from_str_radix(digits, 2).ok()?
    } else if text.starts_with('-') {
        return text.parse().ok();
    } else {
        text.parse().ok()?
    };
    Some(unsigned as i64)
}

/// The character that `\` and `letter` stand for.
pub(crate) fn escape(letter: char) -> Option<char> {
    match letter {
        '\\' | '\'' | '"' => Some(letter),
        'n' => Some('\n'),
        't' => Some('\t'),
        _ => None,
    }
}

/// The bytes of a string or a `[{ }]` token that are between its quotes.
pub fn inside(token: &str) -> std::ops::Range<usize> {
    let quote = if token.starts_with('"') { 1 } else { 2 };
    quote.min(token.len())
        ..token
            .len()
            .saturating_sub(quote)
            .max(quote.min(token.len()))
}

/// The content of a string token.
pub fn string(token: &str) -> Cow<'_, str> {
    let inner = token.get(inside(token)).unwrap_or_default();
    if !inner.contains('\\') {
        return Cow::Borrowed(inner);
    }
    let mut content = String::with_capacity(inner.len());
    let mut chars = inner.chars();
    while let Some(next) = chars.next() {
        content.extend(if next == '\\' {
            chars.next().and_then(escape)
        } else {
            Some(next)
        });
    }
    Cow::Owned(content)
}

/// The content of a `[{ }]` token, with the same line ends however the file was saved.
pub fn code(token: &str) -> Cow<'_, str> {
    let inner = &token[inside(token)];
    if inner.contains('\r') {
        Cow::Owned(inner.replace("\r\n", "\n").replace('\r', "\n"))
    } else {
        Cow::Borrowed(inner)
    }
}

/// A string token whose content is `content`.
pub fn quote(content: &str) -> String {
    let escaped = content
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n")
        .replace('\t', "\\t");
    format!("\"{escaped}\"")
}
