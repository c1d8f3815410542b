//! The word at a cursor in C++.

use td_sema::usages::{CppName, CppScope};
use td_syntax::{TextRange, TextSize};

use crate::meaning::{Certainty, Setting};
use crate::receivers::{Inference, Receiver};
use crate::scopes::{QualifiedName, Surroundings};
use crate::source::{CppSource, Token};

/// A word that may be a generated name.
pub struct Cursor<'t> {
    source: CppSource<'t>,
    index: u32,
}

/// Where to look for what a word is made of.
pub struct Clues<'t> {
    /// The word, or the class that it is a method of.
    pub subject: &'t str,
    /// The namespaces that the subject is written with, and those in which it may be.
    pub namespaces: Vec<&'t str>,
    /// They are written before it.
    pub is_qualified: bool,
    /// The subject is a method of an object whose class cannot be told.
    pub is_method: bool,
}

impl<'t> Clues<'t> {
    /// The clues for the last of some `words`, which are written `at` a token.
    fn of(mut words: Vec<&'t str>, at: Token<'_, 't>, is_method: bool) -> Option<Clues<'t>> {
        let subject = words.pop()?;
        let is_qualified = !words.is_empty();
        if words.len() < 2 {
            words.extend(Surroundings::of(at).all_namespaces());
            words.extend(at.used_namespaces().iter().map(QualifiedName::last));
        }
        Some(Clues {
            subject,
            namespaces: words,
            is_qualified,
            is_method,
        })
    }

    /// Whether the subject is written as the name of a def is, so that it may be one that is put together.
    pub fn may_be_pasted(&self) -> bool {
        !self.is_method
            && (self.is_qualified
                || self.subject.contains('_')
                || self.subject.starts_with(|c: char| c.is_ascii_uppercase()))
    }
}

impl<'t> Cursor<'t> {
    /// None for a keyword, a variable of a function, and anything that is no word.
    pub fn at(text: &'t str, offset: TextSize) -> Option<Cursor<'t>> {
        let source = CppSource::new(text);
        let word = source.word_at(offset.into())?;
        let is_local = |declared: Token| Surroundings::of(declared).parameters.is_some();
        if crate::is_keyword(word.text())
            || (word.stands_alone() && word.declaration_of(word.text()).is_some_and(is_local))
        {
            return None;
        }
        let index = word.index;
        Some(Cursor { source, index })
    }

    fn token(&self) -> Token<'_, 't> {
        Token {
            source: &self.source,
            index: self.index,
        }
    }

    /// The word.
    pub fn word(&self) -> &'t str {
        self.token().text()
    }

    /// Its place.
    pub fn range(&self) -> TextRange {
        crate::text_range(self.token().range())
    }

    /// The clues for the word as a method, if its class can be told, and then as a name of its own. See [`CppScope::Class`] for `views`.
    pub fn clues(&self, views: &[&str]) -> Vec<Clues<'t>> {
        let token = self.token();
        let is_called = token.before("(").is_some();
        let mut all = Vec::new();
        match (Inference { views }).receiver(token) {
            // An enum's case is written as a static method is.
            Receiver::Class(words, at) if is_called || token.after("::").is_some() => {
                all.extend(Clues::of(words, at, false));
            }
            _ if token.is_member() => all.extend(Clues::of(vec![token.text()], token, true)),
            _ => {}
        }
        if !token.is_member()
            && let Some(path) = QualifiedName::ending_at(token)
        {
            all.extend(Clues::of(path.words, path.first, false));
        }
        // The word itself is the likelier, unless it is called.
        if !is_called {
            all.reverse();
        }
        all
    }

    /// Whether the word means a name. `is_home` says that its file belongs to the back end or the project that has the name.
    pub fn means(&self, name: &CppName, is_home: bool) -> Option<Certainty> {
        let setting = Setting {
            is_home,
            has_rival: !matches!(name.scope, CppScope::Includer),
            ..Setting::default()
        };
        setting
            .means(self.token(), name)
            .filter(|_| name.word == self.word())
    }
}
