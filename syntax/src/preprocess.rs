//! `#ifdef`, `#define` and `include`: which parts of a file are active.
//!
//! An included file can define a macro for the rest of its includer, and inactive text need not
//! be valid, so a file's directives can only be found one after another, beside its includes.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::lexer::{Lexer, block_comment_end, is_word};
use crate::{SyntaxError, SyntaxKind, TextRange, literal, text_range};

/// How many comments and blanks [`possible_includes`] looks past, which keeps it linear in a long run of comments.
const TRIVIA_AFTER_INCLUDE: usize = 64;

/// What a directive does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    /// `#ifdef`.
    Ifdef,
    /// `#ifndef`.
    Ifndef,
    /// `#else`.
    Else,
    /// `#endif`.
    Endif,
    /// `#define`.
    Define,
    /// `include`, which the preprocessor has to follow.
    Include,
}

/// One directive in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Directive {
    /// What it does.
    pub kind: DirectiveKind,
    /// All of it.
    pub range: TextRange,
    /// The macro's name, or the include's string token. Empty if there is none.
    pub operand: TextRange,
}

/// What a file's directives ask of the root that it is part of.
pub trait Host {
    /// Whether a macro is defined at this point.
    fn is_defined(&mut self, name: &str) -> bool;
    /// Defines a macro from here on.
    fn define(&mut self, name: &str, directive: Directive);
    /// Reads a file, which may define macros.
    fn include(&mut self, path: &str, directive: Directive);
}

/// What the directives of one reading make of a text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Regions {
    /// The parts that are switched off.
    pub inactive: Vec<TextRange>,
    /// What is wrong with the directives.
    pub errors: Vec<SyntaxError>,
    /// An `#endif` after which the text ends at once.
    pub endif_at_end: Option<TextRange>,
}

impl Regions {
    /// The stretches of `text` between the inactive ones.
    pub fn active_parts(self, text: &str) -> impl Iterator<Item = &str> {
        let mut start = 0;
        self.inactive
            .into_iter()
            .chain([text_range(text.len()..text.len())])
            .map(move |inactive| {
                &text[std::mem::replace(&mut start, inactive.end().into())..inactive.start().into()]
            })
    }
}

/// Remembers the directives of one text, so that running them again reads none of it.
#[derive(Debug, Default)]
pub struct Scanner {
    next: Mutex<HashMap<(usize, bool), Option<Directive>>>,
}

struct Conditional {
    opened: TextRange,
    active: bool,
    has_else: bool,
}

impl Scanner {
    /// Runs the directives of `text`, which must be the same on every call.
    pub fn run(&self, text: &str, host: &mut impl Host) -> Regions {
        let mut regions = Regions::default();
        let mut open: Vec<Conditional> = Vec::new();
        // While skipping: where that began, and how many conditionals were open there.
        let mut skipping: Option<(usize, usize)> = None;
        let mut position = 0;
        while let Some(directive) = self.next(text, position, skipping.is_some()) {
            position = directive.range.end().into();
            let operand = &text[directive.operand];
            if directive.kind == DirectiveKind::Include {
                host.include(&literal::string(operand), directive);
                continue;
            }
            if directive.kind == DirectiveKind::Endif && position == text.len() {
                regions.endif_at_end = Some(directive.range);
            }
            let mut fault = apply(directive, operand, skipping.is_none(), &mut open, host).err();
            let (end, clean) = line_remainder(text, position);
            fault =
                fault.or((!clean).then_some("only a comment may follow a directive on its line"));
            regions
                .errors
                .extend(fault.map(|message| SyntaxError::new(directive.range, message)));
            if let Some((start, depth)) = skipping
                && open
                    .get(depth - 1)
                    .is_none_or(|conditional| conditional.active)
            {
                regions
                    .inactive
                    .push(text_range(start..directive.range.start().into()));
                skipping = None;
            }
            if skipping.is_none() && open.last().is_some_and(|conditional| !conditional.active) {
                skipping = Some((end, open.len()));
                position = end;
            }
        }
        regions.inactive.extend(
            skipping
                .filter(|&(start, _)| start < text.len())
                .map(|(start, _)| text_range(start..text.len())),
        );
        regions.errors.extend(
            open.last()
                .map(|last| SyntaxError::new(last.opened, "this has no matching `#endif`")),
        );
        regions
    }

    fn next(&self, text: &str, from: usize, skipping: bool) -> Option<Directive> {
        let mut next = self.next.lock().unwrap_or_else(PoisonError::into_inner);
        *next.entry((from, skipping)).or_insert_with(|| {
            if skipping {
                next_skipped(text, from)
            } else {
                next_active(text, from)
            }
        })
    }
}

fn apply(
    directive: Directive,
    name: &str,
    active: bool,
    open: &mut Vec<Conditional>,
    host: &mut impl Host,
) -> Result<(), &'static str> {
    match directive.kind {
        DirectiveKind::Ifdef | DirectiveKind::Ifndef => {
            let active =
                active && host.is_defined(name) == (directive.kind == DirectiveKind::Ifdef);
            open.push(Conditional {
                opened: directive.range,
                active,
                has_else: false,
            });
        }
        DirectiveKind::Else => {
            let last = open
                .last_mut()
                .ok_or("this `#else` has no `#ifdef` or `#ifndef`")?;
            if std::mem::replace(&mut last.has_else, true) {
                return Err("this conditional already has an `#else`");
            }
            last.active = !last.active;
            return Ok(());
        }
        DirectiveKind::Endif => {
            return open
                .pop()
                .map(drop)
                .ok_or("this `#endif` has no `#ifdef` or `#ifndef`");
        }
        DirectiveKind::Define | DirectiveKind::Include => host.define(name, directive),
    }
    if name.is_empty() {
        Err("expected a macro's name")
    } else {
        Ok(())
    }
}

/// Returns each `#` directive of `text`, active or not. It may also give one that stands at the
/// start of a line in a comment or a code block.
pub fn directives(text: &str) -> impl Iterator<Item = Directive> {
    let first = next_at_line_start(text, 0);
    std::iter::successors(first, |last| {
        next_on_later_line(text, last.range.end().into())
    })
}

/// Returns the directives that open the conditional regions around `offset`, the outermost first.
/// An include guard is not among them, since its file is always read once. `all` are the text's [`directives`].
pub fn conditions_at(text: &str, all: &[Directive], offset: crate::TextSize) -> Vec<Directive> {
    open_at(text, all, offset)
        .into_iter()
        .filter(|&(_, is_guard)| !is_guard)
        .map(|(opener, _)| opener)
        .collect()
}

/// Whether `text` lacks an `#endif`.
pub fn ends_in_region(text: &str) -> bool {
    !open_at(
        text,
        &Vec::from_iter(directives(text)),
        crate::TextSize::of(text),
    )
    .is_empty()
}

/// The directive of each region around `offset`, and whether that is an include guard.
fn open_at(text: &str, all: &[Directive], offset: crate::TextSize) -> Vec<(Directive, bool)> {
    let mut open = Vec::new();
    for &directive in all
        .iter()
        .take_while(|directive| directive.range.start() < offset)
    {
        match (directive.kind, open.last_mut()) {
            (DirectiveKind::Ifdef | DirectiveKind::Ifndef, _) => open.push((directive, false)),
            (DirectiveKind::Define, Some((opener, is_guard))) => {
                *is_guard |= opener.kind == DirectiveKind::Ifndef
                    && text[opener.operand] == text[directive.operand];
            }
            (DirectiveKind::Else, Some(last)) => *last = (directive, false),
            (DirectiveKind::Endif, _) => _ = open.pop(),
            _ => {}
        }
    }
    open
}

/// Returns the path of every `include` that some choice of macros may make active.
///
/// It does not lex, so it also finds those in comments and strings: it may give too many, never too few.
pub fn possible_includes(text: &str) -> impl Iterator<Item = String> {
    memchr::memmem::find_iter(text.as_bytes(), b"include").filter_map(|start| {
        let after = start + "include".len();
        let follows_word = text.as_bytes()[..start]
            .last()
            .is_some_and(|&byte| is_word(byte));
        if follows_word
            || !matches!(
                text.as_bytes()[after..].trim_ascii_start(),
                [b'"' | b'/' | b'#', ..]
            )
        {
            return None;
        }
        let mut lexer = Lexer::new(text, &[], after);
        let token = std::iter::repeat_with(|| lexer.token())
            .take(TRIVIA_AFTER_INCLUDE)
            .find(|token| !token.kind.is_trivia())?;
        // C++ in a code block has `#include "x.h"`.
        let is_cpp = text[..start].ends_with('#');
        (token.kind == SyntaxKind::String && !is_cpp)
            .then(|| literal::string(&text[token.range]).into_owned())
    })
}

/// Whether a macro can have this name.
pub fn is_macro_name(name: &str) -> bool {
    name.bytes().all(is_word) && name.starts_with(|first: char| !first.is_ascii_digit())
}

/// The directive spelled at `start`, whatever stands before it.
pub fn directive_at(text: &str, start: usize) -> Option<Directive> {
    let rest = text.as_bytes()[start..].strip_prefix(b"#")?;
    let word = rest
        .iter()
        .take("define".len() + 1)
        .take_while(|byte| byte.is_ascii_lowercase())
        .count();
    let kind = match &rest[..word] {
        b"ifdef" => DirectiveKind::Ifdef,
        b"ifndef" => DirectiveKind::Ifndef,
        b"else" => DirectiveKind::Else,
        b"endif" => DirectiveKind::Endif,
        b"define" => DirectiveKind::Define,
        _ => return None,
    };
    let after = &rest[word..];
    if !matches!(
        after,
        [] | [b' ' | b'\t' | b'\n' | b'\r', ..] | [b'/', b'/' | b'*', ..]
    ) {
        return None;
    }
    let word_end = start + 1 + word;
    let gap = after
        .iter()
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .count();
    let length = after[gap..]
        .iter()
        .take_while(|&&byte| is_word(byte))
        .count();
    let named = !matches!(kind, DirectiveKind::Else | DirectiveKind::Endif)
        && length > 0
        && !after[gap].is_ascii_digit();
    let operand = if named {
        text_range(word_end + gap..word_end + gap + length)
    } else {
        text_range(word_end..word_end)
    };
    Some(Directive {
        kind,
        range: text_range(start..operand.end().into()),
        operand,
    })
}

/// Where the blanks and comments after a directive end, and whether its line ends there.
fn line_remainder(text: &str, mut position: usize) -> (usize, bool) {
    loop {
        match &text.as_bytes()[position..] {
            [] | [b'\n' | b'\r', ..] => return (position, true),
            [b' ' | b'\t', ..] => position += 1,
            rest @ [b'/', b'/', ..] => {
                position += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
            }
            [b'/', b'*', ..] => position = block_comment_end(text, position).unwrap_or(text.len()),
            _ => return (position, false),
        }
    }
}

/// The next conditional directive in skipped text, where only the starts of lines count.
fn next_skipped(text: &str, position: usize) -> Option<Directive> {
    let mut all = std::iter::successors(next_on_later_line(text, position), |last| {
        next_on_later_line(text, last.range.end().into())
    });
    all.find(|found| found.kind != DirectiveKind::Define)
}

fn next_on_later_line(text: &str, position: usize) -> Option<Directive> {
    next_at_line_start(
        text,
        position + memchr::memchr2(b'\n', b'\r', &text.as_bytes()[position..])?,
    )
}

/// The next directive before which its line has only blanks and comments. `position` starts a line, or ends one.
fn next_at_line_start(text: &str, mut position: usize) -> Option<Directive> {
    loop {
        match &text.as_bytes()[position..] {
            [b' ' | b'\t' | b'\n' | b'\r', ..] => position += 1,
            [b'/', b'*', ..] => position = block_comment_end(text, position)?,
            rest => match directive_at(text, position) {
                Some(directive) => return Some(directive),
                None => position += memchr::memchr2(b'\n', b'\r', rest)?,
            },
        }
    }
}

/// The next directive or include in active text.
fn next_active(text: &str, from: usize) -> Option<Directive> {
    // Most of a large file follows its last directive, and a search is far quicker than lexing.
    let rest = &text.as_bytes()[from..];
    let may_hold_one = memchr::memmem::find_iter(rest, b"include")
        .any(|at| matches!(rest[at + 7..].trim_ascii_start(), [b'"' | b'/' | b'#', ..]))
        || memchr::memchr_iter(b'#', rest).any(|at| directive_at(text, from + at).is_some());
    if !may_hold_one {
        return None;
    }
    let mut lexer = Lexer::new(text, &[], from);
    let mut keyword: Option<TextRange> = None;
    loop {
        let token = lexer.token();
        match (token.kind, keyword) {
            (SyntaxKind::Eof, _) => return None,
            (SyntaxKind::Directive, _) => return directive_at(text, token.range.start().into()),
            (SyntaxKind::String, Some(keyword)) => {
                return Some(Directive {
                    kind: DirectiveKind::Include,
                    range: keyword.cover(token.range),
                    operand: token.range,
                });
            }
            (SyntaxKind::IncludeKw, _) => keyword = Some(token.range),
            (kind, _) if kind.is_trivia() => {}
            _ => keyword = None,
        }
    }
}

/// The stretches of a text between its directives. All of one stretch is always read together.
pub struct Sections(Vec<crate::TextSize>);

impl Sections {
    /// Finds the directives of `text`.
    pub fn new(text: &str) -> Sections {
        Sections(
            directives(text)
                .map(|directive| directive.range.start())
                .collect(),
        )
    }

    /// Whether no directive stands between two places.
    pub fn are_together(&self, first: crate::TextSize, second: crate::TextSize) -> bool {
        let section = |offset| self.0.partition_point(|&directive| directive < offset);
        section(first) == section(second)
    }
}

/// Whether a piece of source may hold a directive.
pub fn has_directive(text: &str) -> bool {
    text.contains('#') && directives(text).next().is_some()
}

/// Checks the name of a macro that is given on a command line.
pub fn macro_argument(name: &str) -> Result<String, &'static str> {
    if is_macro_name(name) {
        Ok(name.to_owned())
    } else {
        Err("a macro is a name of letters, digits and `_`, and has no value")
    }
}
