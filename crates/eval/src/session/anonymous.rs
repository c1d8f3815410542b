//! The numbers in names such as `anonymous_7`. They say nothing to a reader, and differ from root to root.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::{Evaluation, Record};
use crate::RecordKind;
use crate::machine::numbering::ANONYMOUS_PREFIX;

/// The anonymous numbers that the source spells out, as in `def ld_anonymous_1`. In a name or a
/// string, these are only text.
#[derive(Clone, Default)]
pub(super) struct SpelledNumbers {
    numbers: FxHashSet<u64>,
    /// A word or a string ends in `anonymous_`, so that any number may be pasted on.
    any: bool,
}

impl SpelledNumbers {
    fn of(eval: &Evaluation) -> SpelledNumbers {
        let mut spelled = SpelledNumbers::default();
        let texts = eval.walk().inclusions.iter().map(|read| read.text.as_str());
        for text in texts.filter(|text| {
            memchr::memmem::find(text.as_bytes(), ANONYMOUS_PREFIX.as_bytes()).is_some()
        }) {
            for token in td_syntax::tokens(text).filter(|token| !token.kind.is_trivia()) {
                for rest in text[token.range].split(ANONYMOUS_PREFIX).skip(1) {
                    spelled
                        .numbers
                        .extend(split_number(rest).map(|(number, _)| number));
                    spelled.any |= matches!(rest, "" | "\"" | "}]");
                }
            }
        }
        spelled
    }
}

/// The number that a text starts with, and the rest of it.
fn split_number(text: &str) -> Option<(u64, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// The number in `anonymous_7`, and in `anonymous_7rr` of a `defm` without a name.
pub fn number_in(name: &str) -> Option<u64> {
    split_number(name.split_once(ANONYMOUS_PREFIX)?.1).map(|(number, _)| number)
}

/// A text without those of its anonymous numbers that `is_given_out` picks.
pub fn unnumbered(text: &str, is_given_out: impl Fn(u64) -> bool) -> Cow<'_, str> {
    let mut pieces = text.split(ANONYMOUS_PREFIX);
    let mut kept = Cow::from(pieces.next().unwrap_or(text));
    for piece in pieces {
        let rest = split_number(piece)
            .filter(|&(number, _)| is_given_out(number))
            .map_or(piece, |(_, rest)| rest);
        kept.to_mut().extend([ANONYMOUS_PREFIX, rest]);
    }
    kept
}

impl Evaluation {
    /// Whether the evaluator gave this number to a record, and the source does not spell it too.
    pub fn was_given_out(&self, number: u64) -> bool {
        let spelled = self
            .derived
            .spelled_numbers
            .get_or_init(|| SpelledNumbers::of(self));
        number < self.anonymous_count().into() && !spelled.any && !spelled.numbers.contains(&number)
    }
}

impl Record<'_> {
    /// Whether it has no name of its own, or one that holds a number which was given out, as
    /// the defs of a `defm` without a name do.
    pub fn is_anonymous(self) -> bool {
        self.kind() != RecordKind::Named
            || number_in(&self.name()).is_some_and(|number| self.eval().was_given_out(number))
    }
}
