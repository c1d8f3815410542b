//! Qualified names, and the namespaces and classes that a token is in.

use crate::source::{FARTHEST, Token};

/// The words before a `(` that name no function.
const NO_FUNCTIONS: [&str; 10] = [
    "if",
    "for",
    "while",
    "switch",
    "catch",
    "return",
    "decltype",
    "alignas",
    "__attribute__",
    "constexpr",
];

/// `["mlir", "arith"]` for `::mlir::arith`.
pub(crate) fn words_of(path: &str) -> Vec<&str> {
    path.split("::")
        .map(str::trim)
        .filter(|word| !word.is_empty())
        .collect()
}

/// A name such as `a::B<T>::c`.
#[derive(Clone)]
pub(crate) struct QualifiedName<'s, 't> {
    /// Its first word.
    pub first: Token<'s, 't>,
    /// Its words, without the arguments of templates.
    pub words: Vec<&'t str>,
}

impl<'s, 't> QualifiedName<'s, 't> {
    /// The name that ends in a word, or in the `>` after one.
    pub fn ending_at(mut last: Token<'s, 't>) -> Option<QualifiedName<'s, 't>> {
        let mut first = None;
        let mut words = Vec::new();
        while words.len() < FARTHEST {
            if last.is(">") {
                let Some(name) = last.angle_start().and_then(Token::previous) else {
                    break;
                };
                last = name;
            }
            // In `return ::llvm::X`, the name begins with `::`.
            if !last.is_word() || (first.is_some() && crate::is_keyword(last.text())) {
                break;
            }
            words.push(last.text());
            first = Some(last);
            let Some(outer) = last.after("::").and_then(Token::previous) else {
                break;
            };
            last = outer;
        }
        words.reverse();
        Some(QualifiedName {
            first: first?,
            words,
        })
    }

    /// The name that begins at a token, without looking past a `<`.
    pub fn starting_at(start: Token<'s, 't>) -> Option<QualifiedName<'s, 't>> {
        let is_part = |token: &Token| token.is_word() || token.is("::");
        let parts = std::iter::successors(Some(start), |token| token.next()).take(FARTHEST);
        QualifiedName::ending_at(parts.take_while(is_part).last()?)
    }

    pub fn last(&self) -> &'t str {
        self.words[self.words.len() - 1]
    }

    /// The words before the last.
    pub fn qualifier(&self) -> &[&'t str] {
        &self.words[..self.words.len() - 1]
    }

    /// The token before it, and before the `::` that it may begin with.
    pub fn lead(&self) -> Option<Token<'s, 't>> {
        self.first.after("::").unwrap_or(self.first).previous()
    }
}

/// What a `{` opens.
pub(crate) enum BlockKind<'s, 't> {
    Namespace(Vec<&'t str>),
    Class(Vec<&'t str>),
    Enum,
    /// With its name, and the `(` of its parameters.
    Function(QualifiedName<'s, 't>, Token<'s, 't>),
    /// A statement, a lambda or an initializer.
    Other,
}

impl<'s, 't> BlockKind<'s, 't> {
    pub fn of(brace: Token<'s, 't>) -> BlockKind<'s, 't> {
        let mut head: Vec<_> = brace.head().collect();
        head.reverse();
        let mut depth = 0;
        let mut class = None;
        for &token in &head {
            match token.text() {
                "<" => depth += 1,
                ">" => depth -= 1,
                _ if depth > 0 => {}
                "namespace" => {
                    return BlockKind::Namespace(
                        token
                            .next()
                            .and_then(QualifiedName::starting_at)
                            .map(|path| path.words)
                            .unwrap_or_default(),
                    );
                }
                "enum" => return BlockKind::Enum,
                "class" | "struct" | "union" => class = Some(token),
                "=" | "[" if class.is_none() => return BlockKind::Other,
                ":" if class.is_some() => break,
                "(" => match token.previous().and_then(QualifiedName::ending_at) {
                    Some(name) if NO_FUNCTIONS.contains(&name.last()) => return BlockKind::Other,
                    // A macro without a `;` may stand before the function.
                    Some(name)
                        if is_macro(name.last()) && token.following().next() != Some(brace) => {}
                    Some(name) => return BlockKind::Function(name, token),
                    None => return BlockKind::Other,
                },
                _ => {}
            }
        }
        let Some(keyword) = class else {
            return BlockKind::Other;
        };
        let name = keyword
            .following()
            .take_while(|token| !token.is_any(&[":", "{", "<", "final"]))
            .last();
        BlockKind::Class(
            name.and_then(QualifiedName::ending_at)
                .map(|path| path.words)
                .unwrap_or_default(),
        )
    }
}

/// Whether a word is written as macros are.
pub(crate) fn is_macro(word: &str) -> bool {
    word.len() > 1 && !word.contains(|c: char| c.is_ascii_lowercase())
}

/// Where a token is.
#[derive(Default)]
pub(crate) struct Surroundings<'s, 't> {
    /// The namespaces that are open around it, from the outermost in.
    pub namespaces: Vec<&'t str>,
    /// The innermost class around it or whose method it is in, as that is written.
    pub class: Option<(Vec<&'t str>, Token<'s, 't>)>,
    /// The `(` of the parameters of the innermost function.
    pub parameters: Option<Token<'s, 't>>,
}

impl<'s, 't> Surroundings<'s, 't> {
    pub fn of(token: Token<'s, 't>) -> Surroundings<'s, 't> {
        let mut found = Surroundings::default();
        let brackets: Vec<_> = token.ancestors().collect();
        for bracket in brackets.into_iter().rev() {
            let block = match bracket.text() {
                "{" => BlockKind::of(bracket),
                "(" if found.parameters.is_none() => {
                    match bracket.previous().and_then(QualifiedName::ending_at) {
                        Some(name) if is_defined(bracket) => BlockKind::Function(name, bracket),
                        _ => BlockKind::Other,
                    }
                }
                _ => BlockKind::Other,
            };
            match block {
                BlockKind::Namespace(words) => found.namespaces.extend(words),
                BlockKind::Class(words) => {
                    found.class = Some((words, bracket));
                    found.parameters = None;
                }
                BlockKind::Function(name, parameters) if found.parameters.is_none() => {
                    if name.words.len() > 1 {
                        found.class = Some((name.qualifier().to_vec(), name.first));
                    }
                    found.parameters = Some(parameters);
                }
                _ => {}
            }
        }
        found
    }

    /// The namespaces that are open, and then those that its class is written with.
    pub fn all_namespaces(&self) -> Vec<&'t str> {
        let mut all = self.namespaces.clone();
        if let Some((class, _)) = &self.class {
            all.extend(class.iter().rev().skip(1));
        }
        all
    }
}

/// Whether a body follows the parameters that this `(` opens.
pub(crate) fn is_defined(parameters: Token) -> bool {
    let mut rest = parameters.following().take(FARTHEST);
    let is_tail =
        |token: Token| token.is_any(&["{", "const", "override", "final", "noexcept", "->", "&"]);
    rest.next().is_some_and(|first| {
        first.is("{")
            || (is_tail(first)
                && rest
                    .find(|token| token.is_any(&["{", ";", ",", "="]))
                    .is_some_and(|end| end.is("{")))
    })
}
