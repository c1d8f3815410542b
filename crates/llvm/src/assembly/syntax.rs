//! The syntaxes that a target prints and parses, and how its parser cuts a text into tokens.

use std::ops::Range;

use td_eval::{Evaluation, Record};
use td_sema::Fields;

use crate::registers::REGISTER;

/// The printers and parsers of a target.
#[derive(Hash)]
pub(crate) struct Syntaxes {
    /// The variants that are printed.
    pub printed: Vec<usize>,
    /// Those that are parsed.
    pub parsed: Vec<AsmParser>,
}

/// One `AsmParserVariant`.
#[derive(Hash)]
pub(crate) struct AsmParser {
    /// Which choice of each `{a|b}` it takes.
    pub variant: usize,
    name: String,
    pub comment: String,
    /// Characters that are tokens of their own.
    tokenizing: String,
    /// Those that only stand between tokens.
    separators: String,
    /// Those that begin a new token.
    breaks: String,
    /// The names of registers that look like operands.
    registers: Vec<String>,
    pub has_mnemonic_first: bool,
}

/// A token of an asm string that stands for an operand.
pub(crate) struct OperandToken<'t> {
    pub name: &'t str,
    /// The bytes of the name.
    pub letters: Range<usize>,
}

fn variant_of(record: Record) -> usize {
    record
        .number("Variant")
        .and_then(|number| number.try_into().ok())
        .unwrap_or(0)
}

impl Syntaxes {
    pub fn of(eval: &Evaluation) -> Syntaxes {
        let listed = |field: &str| -> Vec<Record> {
            crate::target(eval)
                .into_iter()
                .flat_map(|target| target.records_in(field))
                .collect()
        };
        let mut printed: Vec<_> = listed("AssemblyWriters")
            .into_iter()
            .map(variant_of)
            .collect();
        if printed.is_empty() {
            printed.push(0);
        }
        let has_mnemonic_first = listed("AssemblyParsers")
            .first()
            .is_none_or(|parser| parser.flag("HasMnemonicFirst"));
        let parser = |variant: Record| {
            let text = |field: &str| variant.text(field).into_owned();
            let prefix = text("RegisterPrefix");
            let names = eval
                .derived_from(REGISTER)
                .map(|register| format!("{prefix}{}", register.text("AsmName")));
            AsmParser {
                variant: variant_of(variant),
                name: text("Name"),
                comment: text("CommentDelimiter"),
                tokenizing: text("TokenizingCharacters"),
                separators: text("SeparatorCharacters"),
                breaks: text("BreakCharacters"),
                registers: names.filter(|name| name.starts_with('$')).collect(),
                has_mnemonic_first,
            }
        };
        Syntaxes {
            printed,
            parsed: listed("AssemblyParserVariants")
                .into_iter()
                .map(parser)
                .collect(),
        }
    }

    /// The parsers that read an instruction or an alias.
    pub fn parsers_of(&self, record: Record) -> impl Iterator<Item = &AsmParser> {
        let only = record.text("AsmVariantName").into_owned();
        self.parsed
            .iter()
            .filter(move |parser| only.is_empty() || only == parser.name)
    }
}

impl AsmParser {
    /// The bytes of each token.
    pub fn tokens(&self, text: &str) -> Vec<Range<usize>> {
        let ends_word = |c: char| {
            self.breaks.contains(c)
                || self.tokenizing.contains(c)
                || self.separators.contains(c)
                || "\\$".contains(c)
        };
        let mut tokens = Vec::new();
        let mut next = 0;
        while let Some(first) = text[next..].chars().next() {
            let start = next;
            next += first.len_utf8();
            let rest = &text[next..];
            let word = rest.find(ends_word).unwrap_or(rest.len());
            if self.breaks.contains(first) || !ends_word(first) {
                next += word;
            } else if first == '\\' {
                next += rest.chars().next().map_or(0, char::len_utf8);
                tokens.push(start + 1..next);
                continue;
            } else if first == '$' && rest.starts_with('{') {
                next += rest.find('}').map_or(rest.len(), |close| close + 1);
            } else if first == '$' && word > 0 {
                next += word;
            } else if !self.tokenizing.contains(first) {
                continue;
            }
            tokens.push(start..next);
        }
        tokens
    }

    /// The operand that a token stands for. `$1` and a register such as `$zero` are plain text.
    pub fn operand<'t>(&self, text: &'t str, token: Range<usize>) -> Option<OperandToken<'t>> {
        let written = &text[token.clone()];
        let rest = written.strip_prefix('$').filter(|rest| !rest.is_empty())?;
        if rest.starts_with(|c: char| c.is_ascii_digit())
            || self
                .registers
                .iter()
                .any(|name| name.eq_ignore_ascii_case(written))
        {
            return None;
        }
        let inner = rest
            .strip_prefix('{')
            .map(|inner| inner.trim_end_matches('}'));
        let start = token.start + 1 + usize::from(inner.is_some());
        let name = inner.unwrap_or(rest);
        Some(OperandToken {
            name,
            letters: start..start + name.len(),
        })
    }
}

/// The variant that the target prints by default.
pub(super) fn first_printed(eval: &Evaluation) -> usize {
    crate::target(eval)
        .and_then(|target| target.records_in("AssemblyWriters").next())
        .map_or(0, variant_of)
}
