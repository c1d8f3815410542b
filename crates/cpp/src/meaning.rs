//! Whether a word of C++ means a name that is made of a record.

use td_sema::usages::{CppForm, CppName, CppScope};

use crate::declarations::DeclaredAs;
use crate::lexer::CppTokenKind;
use crate::receivers::{Inference, Receiver};
use crate::scopes::{QualifiedName, Surroundings, is_macro, words_of};
use crate::source::Token;

/// The namespaces that every file may be in or use, and that declare no generated name themselves.
const COMMON_NAMESPACES: [&str; 2] = ["llvm", "std"];

/// How many tokens before a field may say that it is one of an op's properties, as in `getProperties().x`.
const NEAR_A_FIELD: usize = 3;

/// How sure it is that a word means a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Only a compiler could tell.
    Possible,
    /// It is qualified, in the name's namespace, or on a receiver whose type is written.
    Certain,
}

/// What is known of a text beyond its tokens.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setting<'a> {
    /// What a generator puts it into, if it is a string of a record.
    pub outer: Option<&'a CppScope>,
    /// It belongs to the back end or the project that the names are of.
    pub is_home: bool,
    /// It can see those names even if it does not spell their namespace.
    pub is_related: bool,
    pub is_header: bool,
    /// Another back end or dialect may have a name that is spelled alike.
    pub has_rival: bool,
}

impl Setting<'_> {
    /// Whether a token that has the word of `name` means it.
    pub fn means(&self, token: Token, name: &CppName) -> Option<Certainty> {
        if token.kind() == CppTokenKind::String && name.form != CppForm::Loose {
            return None;
        }
        match (&name.scope, name.form) {
            (CppScope::Class(class, _), CppForm::Loose) => {
                let is_field = token.is_member()
                    && token.before("(").is_none()
                    && token
                        .preceding()
                        .take(NEAR_A_FIELD)
                        .any(|before| before.text().to_lowercase().contains("prop"));
                (self.outer.is_none()
                    && mentions(token, class)
                    && (token.kind() == CppTokenKind::String || is_field))
                    .then_some(Certainty::Possible)
            }
            (CppScope::Class(class, views), _) => self.means_member(token, class, views),
            _ if token.kind() == CppTokenKind::String => None,
            (CppScope::Includer, CppForm::Expected | CppForm::Member) => {
                self.is_home.then_some(Certainty::Certain)
            }
            // After `->` it may be the result of a lambda.
            _ if token.is_member() && !token.next()?.is_any(&["{", "::"]) => None,
            (CppScope::Includer, form) => {
                let declared = token.declaration_of(token.text());
                let is_variable = declared.is_some_and(|word| {
                    word.before("(").is_none()
                        && !matches!(
                            DeclaredAs::of(word),
                            Some(DeclaredAs::Class | DeclaredAs::Import)
                        )
                });
                let is_sure = self.is_home && form == CppForm::Generated;
                (!is_variable).then_some(if is_sure {
                    Certainty::Certain
                } else {
                    Certainty::Possible
                })
            }
            (CppScope::Namespace(namespace), form) => {
                let path = QualifiedName::ending_at(token)?;
                let mut target = words_of(namespace);
                target.push(token.text());
                let found = self.resolves(path.words, path.first, &target)?;
                Some(if matches!(form, CppForm::Joined | CppForm::Loose) {
                    Certainty::Possible
                } else {
                    found
                })
            }
        }
    }

    fn means_member(&self, token: Token, class: &str, views: &[&str]) -> Option<Certainty> {
        let is_qualified = token.after("::").is_some();
        if !is_qualified && !token.next()?.is_any(&["(", "<"]) {
            return None;
        }
        let is_outer = |scope: &CppScope| matches!(scope, CppScope::Class(own, _) if words_of(own) == words_of(class));
        let is_on_itself = token.is_member()
            && token
                .previous()?
                .previous()?
                .is_any(&["$_op", "$_type", "$_attr"]);
        let is_in_class = matches!(self.outer, Some(CppScope::Class(..)));
        let in_outer = || {
            self.outer
                .is_some_and(is_outer)
                .then_some(Certainty::Certain)
        };
        let is_possible = match (Inference { views }).receiver(token) {
            Receiver::Class(words, at) => {
                return Setting {
                    has_rival: true,
                    ..*self
                }
                .resolves(words, at, &words_of(class));
            }
            Receiver::Outer | Receiver::Nothing => {
                return in_outer();
            }
            _ if is_on_itself && is_in_class => {
                return in_outer();
            }
            Receiver::Generic => (self.is_header && self.is_home) || mentions(token, class),
            Receiver::Unknown => {
                mentions(token, class)
                    || (self.is_related
                        && self
                            .outer
                            .is_none_or(|outer| !is_in_class || is_outer(outer)))
            }
        };
        is_possible.then_some(Certainty::Possible)
    }

    /// Whether a qualified name, written `at` a token, is `target`.
    fn resolves<'t>(
        &self,
        mut words: Vec<&'t str>,
        mut at: Token<'_, 't>,
        target: &[&str],
    ) -> Option<Certainty> {
        if let Some(declared) = at.declaration_of(words.first()?) {
            let meant = match DeclaredAs::of(declared)? {
                DeclaredAs::Import => QualifiedName::ending_at(declared),
                DeclaredAs::Alias(meant) if words.len() > 1 => QualifiedName::ending_at(meant),
                _ if words.len() > 1 => None,
                _ => {
                    let around = Surroundings::of(declared);
                    let is_it = around.class.is_none()
                        && around.parameters.is_none()
                        && around.namespaces.last() == target.iter().rev().nth(1);
                    return (is_it && target.last() == words.last()).then_some(Certainty::Certain);
                }
            };
            if let Some(meant) = meant {
                words.splice(..1, meant.words);
                at = meant.first;
            }
        }
        if !target.ends_with(&words) && (target.len() < 2 || !words.ends_with(target)) {
            return None;
        }
        match &target[..target.len().saturating_sub(words.len())] {
            [] => Some(Certainty::Certain),
            [_] if words.len() > 1 => Some(Certainty::Certain),
            unwritten => self.sees(at, unwritten),
        }
    }

    /// Whether the names of a namespace can be written without it at a token.
    fn sees(&self, at: Token, namespace: &[&str]) -> Option<Certainty> {
        let wanted = *namespace.last()?;
        let around = Surroundings::of(at);
        let mut enclosing = match self.outer {
            Some(CppScope::Namespace(outer)) => words_of(outer),
            Some(CppScope::Class(outer, _)) => words_of(
                outer
                    .rsplit_once("::")
                    .map_or("", |(namespace, _)| namespace),
            ),
            _ => Vec::new(),
        };
        enclosing.extend(around.all_namespaces());
        let used: Vec<_> = at
            .used_namespaces()
            .iter()
            .map(QualifiedName::last)
            .collect();
        let is_foreign =
            |word: &&str| !namespace.contains(word) && !COMMON_NAMESPACES.contains(word);
        let is_in_other = enclosing.iter().any(is_foreign);
        let uses_other = used.iter().any(is_foreign);
        if enclosing.contains(&wanted) && (namespace.len() > 1 || !is_in_other) {
            return Some(Certainty::Certain);
        }
        if enclosing.contains(&wanted) || used.contains(&wanted) {
            // A method looks in the namespace of its class first, and that may be any that the file uses.
            let may_be_hidden =
                self.has_rival && (is_in_other || (uses_other && around.class.is_some()));
            return Some(if may_be_hidden {
                Certainty::Possible
            } else {
                Certainty::Certain
            });
        }
        // A header may use the namespace, or a macro put it before its argument.
        let is_argument = at
            .parent()
            .and_then(|list| list.previous().filter(|_| list.is("(")))
            .is_some_and(|name| name.is_word() && is_macro(name.text()));
        let is_near = self.is_related || (is_argument && self.is_home) || at.source.spells(wanted);
        let is_explained = self.has_rival && (is_in_other || uses_other);
        (is_near && (is_argument || !is_explained) && (self.is_home || !self.has_rival))
            .then_some(Certainty::Possible)
    }
}

/// Whether the text of a token spells a class and its namespace.
fn mentions(token: Token, class: &str) -> bool {
    class
        .rsplit("::")
        .take(2)
        .all(|word| token.source.spells(word))
}
