//! `!match`, and the POSIX extended patterns that it shares with `!instances`.

use std::fmt::Write;
use std::sync::Arc;

use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::{Operator, operator};
use crate::evaluator::Want;
use crate::machine::Machine;
use crate::value::{Type, Value};

pub(super) const MATCH: Operator = operator(
    "!match(string, pattern) -> bit",
    "Whether a POSIX extended regular expression matches anywhere in the string.",
    |e, w| e.checked_call(w, Type::BIT, [Want::like(Type::STRING); 2]),
    |m, call| {
        (call[0].is_string() && call[1].is_string()).then(|| match m.pattern(call[1]) {
            Some(pattern) if m.store.spend(m.store.bytes(call[0]).len()) => {
                Value::bit(pattern.is_match(m.store.bytes(call[0])))
            }
            _ => Value::POISON,
        })
    },
);

/// The patterns that were used last.
#[derive(Clone, Default)]
pub(crate) struct Patterns(FxHashMap<Value, Arc<Regex>>);

impl Machine {
    /// The compiled pattern, or `None` after an error.
    pub(super) fn pattern(&mut self, source: Value) -> Option<Arc<Regex>> {
        if let Some(known) = self.patterns.0.get(&source) {
            return Some(known.clone());
        }
        if self.patterns.0.len() >= 256 {
            self.patterns.0.clear();
        }
        if !self.store.spend(10_000) {
            return None;
        }
        let compile = |translated: String| -> Result<Regex, &str> {
            let built = RegexBuilder::new(&translated)
                .unicode(false)
                .dot_matches_new_line(true)
                .size_limit(1 << 20)
                .build();
            built
                .map_err(|_| "a bracket, a range or a count is wrong, or it is past the size limit")
        };
        match translate(self.store.bytes(source)).and_then(compile) {
            Ok(regex) => Some(
                self.patterns
                    .0
                    .entry(source)
                    .or_insert(Arc::new(regex))
                    .clone(),
            ),
            Err(reason) => self
                .fail(
                    "operator",
                    format!("{} is not a valid pattern: {reason}", self.show(source)),
                )
                .some()
                .and(None),
        }
    }
}

fn literal(out: &mut String, byte: u8) {
    let _ = write!(out, "\\x{byte:02x}");
}

/// The same pattern in the syntax of the `regex` crate.
fn translate(mut rest: &[u8]) -> Result<String, &'static str> {
    let mut out = String::new();
    // The last thing written, with 0 for anything that can be repeated.
    let mut last = b'|';
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        let counts = byte == b'{' && rest.first().is_some_and(u8::is_ascii_digit);
        match byte {
            b'*' | b'+' | b'?' | b'{'
                if (byte != b'{' || counts) && !matches!(last, 0 | b')' | b'$') =>
            {
                return Err("a repetition follows nothing");
            }
            b'|' if matches!(last, b'|' | b'(') => return Err("an alternative is empty"),
            b')' if last == b'|' => return Err("an alternative is empty"),
            b'{' if counts => {
                let end = rest
                    .iter()
                    .position(|&byte| byte == b'}')
                    .ok_or("a `{` is not closed")?;
                let _ = write!(out, "{{{}", String::from_utf8_lossy(&rest[..=end]));
                rest = &rest[end + 1..];
            }
            b'*' | b'+' | b'?' | b'|' | b'(' | b')' | b'^' | b'$' | b'.' => out.push(byte.into()),
            b'[' => rest = bracket(rest, &mut out).ok_or("a `[` is not closed")?,
            b'\\' => match rest.split_off_first().ok_or("it ends in a backslash")? {
                b'1'..=b'9' => return Err("back-references are not supported"),
                &escaped => literal(&mut out, escaped),
            },
            _ => literal(&mut out, byte),
        }
        last = if counts || b"*+?|()^$".contains(&byte) {
            byte
        } else {
            0
        };
    }
    if last == b'|' {
        Err("an alternative is empty")
    } else {
        Ok(out)
    }
}

/// Translates what follows a `[`, and returns what follows its `]`. A backslash is plain in there.
fn bracket<'a>(mut rest: &'a [u8], out: &mut String) -> Option<&'a [u8]> {
    if let Some(after) = rest
        .strip_prefix(b"[:<:]]")
        .or(rest.strip_prefix(b"[:>:]]"))
    {
        out.push_str(if rest[2] == b'<' {
            r"\b{start}"
        } else {
            r"\b{end}"
        });
        return Some(after);
    }
    out.push_str(if rest.first() == Some(&b'^') {
        "[^"
    } else {
        "["
    });
    rest = rest.strip_prefix(b"^").unwrap_or(rest);
    for first in std::iter::once(true).chain(std::iter::repeat(false)) {
        let length = match *rest {
            [b']', ..] if !first => break,
            [b'[', b':', ..] => {
                let length = memchr::memmem::find(&rest[2..], b":]")? + 4;
                out.push_str(std::str::from_utf8(&rest[..length]).ok()?);
                length
            }
            [low, b'-', high, ..] if high != b']' => {
                literal(out, low);
                out.push('-');
                literal(out, high);
                3
            }
            _ => {
                literal(out, *rest.first()?);
                1
            }
        };
        rest = &rest[length..];
    }
    out.push(']');
    Some(&rest[1..])
}
