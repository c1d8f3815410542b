//! A text of C++ as tokens in nested brackets. That is all the structure that a search for a name needs.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::declarations::Declarations;
use crate::lexer::{CppTokenKind, Lexer};

/// No token.
const NONE: u32 = u32::MAX;
/// How many tokens of one level are looked through for the other end of `<…>` or the start of a statement.
pub(crate) const FARTHEST: usize = 200;

struct StoredToken {
    kind: CppTokenKind,
    start: u32,
    end: u32,
    /// The innermost bracket that is open. A directive counts as one.
    parent: u32,
    /// The other bracket of its pair.
    partner: u32,
}

/// Some C++.
pub(crate) struct CppSource<'t> {
    pub text: &'t str,
    tokens: Vec<StoredToken>,
    pub declarations: OnceCell<Declarations<'t>>,
    words: OnceCell<FxHashSet<&'t str>>,
}

/// One token of a [`CppSource`].
#[derive(Clone, Copy)]
pub(crate) struct Token<'s, 't> {
    pub source: &'s CppSource<'t>,
    pub index: u32,
}

impl PartialEq for Token<'_, '_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'t> CppSource<'t> {
    pub fn new(text: &'t str) -> CppSource<'t> {
        let mut tokens = Vec::<StoredToken>::with_capacity(text.len() / 6);
        let mut open = NONE;
        let mut directive = NONE;
        // The bracket that was open at each `#if`. Its other branches start from there again.
        let mut at_conditions = Vec::new();
        for (kind, range) in Lexer::new(text) {
            let index = tokens.len() as u32;
            let mark = if kind == CppTokenKind::Mark {
                text.as_bytes()[range.start]
            } else {
                0
            };
            let mut partner = NONE;
            if kind == CppTokenKind::DirectiveEnd {
                partner = directive;
            } else if let Some(opener) = tokens.get(open as usize)
                && let (b'(', b')') | (b'[', b']') | (b'{', b'}') =
                    (text.as_bytes()[opener.start as usize], mark)
            {
                partner = open;
            }
            if let Some(opener) = tokens.get_mut(partner as usize) {
                opener.partner = index;
                open = opener.parent;
            }
            tokens.push(StoredToken {
                kind,
                start: range.start as u32,
                end: range.end as u32,
                parent: open,
                partner,
            });
            match kind {
                CppTokenKind::Directive => {
                    open = index;
                    directive = index;
                }
                CppTokenKind::DirectiveEnd => {
                    let name = &tokens[partner as usize + 1];
                    match &text[name.start as usize..name.end as usize] {
                        "if" | "ifdef" | "ifndef" => at_conditions.push(open),
                        "else" | "elif" => open = at_conditions.last().copied().unwrap_or(open),
                        "endif" => _ = at_conditions.pop(),
                        _ => {}
                    }
                }
                _ if b"([{".contains(&mark) => open = index,
                _ => {}
            }
        }
        CppSource {
            text,
            tokens,
            declarations: OnceCell::new(),
            words: OnceCell::new(),
        }
    }

    pub fn token(&self, index: u32) -> Option<Token<'_, 't>> {
        ((index as usize) < self.tokens.len()).then_some(Token {
            source: self,
            index,
        })
    }

    pub fn tokens(&self) -> impl Iterator<Item = Token<'_, 't>> {
        (0..self.tokens.len() as u32).map(|index| Token {
            source: self,
            index,
        })
    }

    /// Whether one of its tokens is this word.
    pub fn spells(&self, word: &str) -> bool {
        let all = || {
            self.tokens()
                .filter(|token| token.is_word())
                .map(Token::text)
                .collect()
        };
        word.is_empty() || self.words.get_or_init(all).contains(word)
    }

    /// The word that a cursor is in or beside.
    pub fn word_at(&self, offset: usize) -> Option<Token<'_, 't>> {
        let first = self
            .tokens
            .partition_point(|token| (token.end as usize) < offset) as u32;
        let mut near = (first..first + 2).filter_map(|index| self.token(index));
        near.find(|token| token.is_word() && token.range().start <= offset)
    }
}

impl<'s, 't> Token<'s, 't> {
    fn stored(self) -> &'s StoredToken {
        &self.source.tokens[self.index as usize]
    }

    pub fn kind(self) -> CppTokenKind {
        self.stored().kind
    }

    pub fn range(self) -> Range<usize> {
        self.stored().start as usize..self.stored().end as usize
    }

    pub fn text(self) -> &'t str {
        self.source.text.get(self.range()).unwrap_or_default()
    }

    pub fn is(self, text: &str) -> bool {
        self.text() == text
    }

    pub fn is_any(self, texts: &[&str]) -> bool {
        texts.contains(&self.text())
    }

    pub fn is_word(self) -> bool {
        self.kind() == CppTokenKind::Word
    }

    /// Whether a `.` or a `->` stands before it.
    pub fn is_member(self) -> bool {
        self.previous()
            .is_some_and(|mark| mark.is_any(&[".", "->"]))
    }

    /// Whether neither a receiver nor a qualifier stands before it.
    pub fn stands_alone(self) -> bool {
        !self.is_member() && self.after("::").is_none()
    }

    /// The bracket or the directive that it is in.
    pub fn parent(self) -> Option<Token<'s, 't>> {
        self.source.token(self.stored().parent)
    }

    /// The brackets that it is in, from the innermost out.
    pub fn ancestors(self) -> impl Iterator<Item = Token<'s, 't>> {
        std::iter::successors(self.parent(), |token| token.parent()).take(FARTHEST)
    }

    /// The other bracket of its pair.
    pub fn partner(self) -> Option<Token<'s, 't>> {
        self.source.token(self.stored().partner)
    }

    /// The token before it, passing over directives.
    pub fn previous(self) -> Option<Token<'s, 't>> {
        let mut token = self.source.token(self.index.checked_sub(1)?)?;
        while token.kind() == CppTokenKind::DirectiveEnd {
            token = self.source.token(token.partner()?.index.checked_sub(1)?)?;
        }
        Some(token)
    }

    /// The token after it, passing over directives.
    pub fn next(self) -> Option<Token<'s, 't>> {
        let mut token = self.source.token(self.index + 1)?;
        while token.kind() == CppTokenKind::Directive {
            token = self.source.token(token.partner()?.index + 1)?;
        }
        Some(token)
    }

    /// The token before it, if that is `text`.
    pub fn after(self, text: &str) -> Option<Token<'s, 't>> {
        self.previous().filter(|token| token.is(text))
    }

    /// The token after it, if that is `text`.
    pub fn before(self, text: &str) -> Option<Token<'s, 't>> {
        self.next().filter(|token| token.is(text))
    }

    /// The tokens before it in the same brackets, the nearest first. A pair of brackets is its opening one.
    pub fn preceding(self) -> impl Iterator<Item = Token<'s, 't>> {
        let step = |token: &Token<'s, 't>| {
            let previous = token
                .previous()
                .filter(|&previous| Some(previous) != token.parent())?;
            Some(
                previous
                    .partner()
                    .filter(|opener| opener.index < previous.index)
                    .unwrap_or(previous),
            )
        };
        std::iter::successors(step(&self), step)
    }

    /// The same for the tokens after it.
    pub fn following(self) -> impl Iterator<Item = Token<'s, 't>> {
        let step = |token: &Token<'s, 't>| {
            let last = token
                .partner()
                .filter(|closer| closer.index > token.index)
                .unwrap_or(*token);
            last.next().filter(|next| next.parent() == token.parent())
        };
        std::iter::successors(step(&self), step)
    }

    /// The `<` that this `>` closes, if a word stands before that.
    pub fn angle_start(self) -> Option<Token<'s, 't>> {
        let mut depth = 1;
        for token in self.preceding().take(FARTHEST) {
            match token.text() {
                ">" => depth += 1,
                "<" if depth == 1 => return token.previous()?.is_word().then_some(token),
                "<" => depth -= 1,
                ";" | "{" | "&&" | "||" | "?" => break,
                _ => {}
            }
        }
        None
    }

    /// The tokens of its statement before it, the nearest first.
    pub fn head(self) -> impl Iterator<Item = Token<'s, 't>> {
        // The braces of `Foo() : a{1}, b{2} {` end no statement.
        let goes_on = |token: &Token| match token.text() {
            ";" => false,
            "{" => token
                .following()
                .next()
                .is_some_and(|next| next.is_any(&[",", "{"])),
            _ => true,
        };
        self.preceding().take(FARTHEST).take_while(goes_on)
    }
}
