//! The names that the macros of a text put together, each with the places of its pieces.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use td_sema::OrderedSet;
use td_sema::origin::spelling::{Piece, may_spell};

use crate::lexer::CppTokenKind;
use crate::source::{CppSource, Token};

/// How deep macros may call each other, and how many tokens all of them may give in one text. A pasted
/// one counts for each of its pieces.
const DEEPEST: usize = 16;
const MOST_TOKENS: usize = 2_000_000;

/// A token of an expansion: the stretches of the text that it is pasted from.
type Pasted = Vec<Range<usize>>;

/// A word that stands nowhere as the compiler will see it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Built {
    /// The word before its `::`, if there is one.
    pub qualifier: Option<String>,
    pub word: String,
    pub pieces: Pasted,
    /// Where the outermost macro is called.
    pub call: Range<usize>,
}

struct Macro<'t> {
    parameters: Vec<&'t str>,
    body: Vec<Range<usize>>,
}

struct Expander<'t> {
    text: &'t str,
    macros: FxHashMap<&'t str, Macro<'t>>,
    tokens_left: usize,
}

/// Expands each call of a macro with parameters that the text defines. Gives the words that are
/// pasted together, and the arguments that come to stand beside a `::`.
pub(crate) fn built_words(source: &CppSource) -> Vec<Built> {
    let mut expander = Expander {
        text: source.text,
        macros: FxHashMap::default(),
        tokens_left: MOST_TOKENS,
    };
    let mut built = OrderedSet::default();
    let mut resume = 0;
    for token in source.tokens() {
        if token.index < resume {
            continue;
        }
        if token.kind() == CppTokenKind::Directive {
            expander.define(token);
            resume = token.partner().map_or(resume, |end| end.index);
        } else if expander.macros.contains_key(token.text())
            && let Some(close) = token.before("(").and_then(Token::partner)
        {
            resume = close.index;
            built.extend(expander.built_by(token, close));
        }
    }
    Vec::from_iter(built)
}

impl<'t> Expander<'t> {
    fn spell(&self, pasted: &Pasted) -> String {
        pasted
            .iter()
            .map(|piece| self.text.get(piece.clone()).unwrap_or_default())
            .collect()
    }

    /// The text of a token that is not pasted.
    fn plain(&self, pasted: &Pasted) -> &'t str {
        match &pasted[..] {
            [only] => self.text.get(only.clone()).unwrap_or_default(),
            _ => "",
        }
    }

    fn define(&mut self, hash: Token<'_, 't>) -> Option<()> {
        let name = hash.before("define")?.next()?;
        self.macros.remove(name.text());
        let open = name
            .before("(")
            .filter(|open| open.range().start == name.range().end)?;
        let tokens = |indices: Range<u32>| indices.filter_map(|index| hash.source.token(index));
        let close = open.partner()?.index;
        let parameters = tokens(open.index..close)
            .filter(|token| token.is_word())
            .map(Token::text)
            .collect();
        let body = tokens(close + 1..hash.partner()?.index)
            .map(Token::range)
            .collect::<Vec<_>>();
        // An empty one stands in for what the includer defines, so its arguments are kept.
        if !body.is_empty() {
            self.macros.insert(name.text(), Macro { parameters, body });
        }
        Some(())
    }

    /// The words that one call builds, which runs from the macro's `name` to the bracket `close`.
    fn built_by(&mut self, name: Token, close: Token) -> Vec<Built> {
        let call = (name.index..=close.index).filter_map(|index| name.source.token(index));
        let expanded = self.expand(call.map(|token| vec![token.range()]).collect(), 0);
        let arguments = name.range().end..close.range().start;
        let is_given = |pasted: &Pasted| pasted.len() > 1 || arguments.contains(&pasted[0].start);
        let mut built = Vec::new();
        for (index, pieces) in expanded.iter().enumerate() {
            let qualifier = match &expanded[..index] {
                [.., outer, mark] if self.spell(mark) == "::" => Some(outer),
                _ => None,
            };
            if pieces.len() > 1
                || qualifier.is_some_and(|outer| is_given(pieces) != is_given(outer))
            {
                built.push(Built {
                    qualifier: qualifier.map(|outer| self.spell(outer)),
                    word: self.spell(pieces),
                    pieces: pieces.clone(),
                    call: name.range(),
                });
            }
        }
        built
    }

    fn expand(&mut self, tokens: Vec<Pasted>, depth: usize) -> Vec<Pasted> {
        td_eval::checkpoint();
        let mut result = Vec::new();
        let mut rest = &tokens[..];
        while let Some((first, after)) = rest.split_first() {
            rest = after;
            let name = self.spell(first);
            let called = self
                .macros
                .get(name.as_str())
                .filter(|_| depth < DEEPEST && self.tokens_left > 0);
            let Some((called, (arguments, after))) =
                called.and_then(|called| Some((called, self.arguments(after)?)))
            else {
                result.push(first.clone());
                continue;
            };
            rest = after;
            let Some(body) = self.substitute(called, &arguments) else {
                self.tokens_left = 0;
                continue;
            };
            self.tokens_left = self.tokens_left.saturating_sub(pieces_in(&body) + 1);
            result.extend(self.expand(body, depth + 1));
        }
        result
    }

    /// The arguments in the brackets that some tokens begin with, and the tokens after those.
    fn arguments<'p>(&self, tokens: &'p [Pasted]) -> Option<(Vec<&'p [Pasted]>, &'p [Pasted])> {
        let mut arguments = Vec::new();
        let mut start = 1;
        let mut depth = 0;
        for (index, token) in tokens.iter().enumerate() {
            match (self.plain(token), depth) {
                ("(", _) => depth += 1,
                (_, 0) => return None,
                (mark @ ("," | ")"), 1) => {
                    arguments.push(&tokens[start..index]);
                    start = index + 1;
                    if mark == ")" {
                        return Some((arguments, &tokens[start..]));
                    }
                }
                (")", _) => depth -= 1,
                _ => {}
            }
        }
        None
    }

    /// A macro's body with the arguments put in. None if that takes more tokens than are left.
    fn substitute(&self, called: &Macro, arguments: &[&[Pasted]]) -> Option<Vec<Pasted>> {
        let mut room = self.tokens_left;
        let mut result = Vec::<Pasted>::new();
        let mut pastes = false;
        let mut was_empty = false;
        for range in &called.body {
            let own = [vec![range.clone()]];
            let word = self.plain(&own[0]);
            if word == "##" {
                pastes = true;
                continue;
            }
            let position = called
                .parameters
                .iter()
                .position(|&parameter| parameter == word);
            let tokens = position.map_or(&own[..], |position| {
                arguments.get(position).copied().unwrap_or_default()
            });
            room = room.checked_sub(pieces_in(tokens))?;
            let mut rest = tokens.iter().cloned();
            if let Some(last) = result.last_mut().filter(|_| pastes && !was_empty) {
                last.extend(rest.next().unwrap_or_default());
            }
            was_empty = tokens.is_empty() && (was_empty || !pastes);
            pastes = false;
            result.extend(rest);
        }
        Some(result)
    }
}

fn pieces_in(tokens: &[Pasted]) -> usize {
    tokens.iter().map(Vec::len).sum()
}

/// The chains such as `Pseudo##NAME##_M1` in the macros that a text defines and never calls, which
/// an included file may. Each is its first token, and its parts with None for a parameter.
pub(crate) fn open_chains<'s, 't>(
    source: &'s CppSource<'t>,
) -> Vec<(Token<'s, 't>, Vec<Option<&'t str>>)> {
    let mut chains = Vec::new();
    let mut called = None;
    // From the end of a directive, the next token lies past all the directives that follow.
    let starts_chain = |token: &Token| {
        token.kind() != CppTokenKind::DirectiveEnd
            && token.before("##").is_some()
            && token.after("##").is_none()
    };
    for first in source.tokens().filter(starts_chain) {
        let hash = first
            .ancestors()
            .find(|outer| outer.kind() == CppTokenKind::Directive);
        let Some(open) = hash.and_then(|hash| hash.before("define")?.next()?.before("(")) else {
            continue;
        };
        let called: &FxHashSet<_> = called.get_or_insert_with(|| {
            let is_call = |token: &Token| {
                token.is_word() && token.before("(").is_some() && token.after("define").is_none()
            };
            source.tokens().filter(is_call).map(Token::text).collect()
        });
        if open
            .previous()
            .is_some_and(|name| called.contains(name.text()))
        {
            continue;
        }
        let parameters: Vec<_> =
            std::iter::successors(open.next(), |token| token.following().next())
                .map(Token::text)
                .collect();
        let parts = std::iter::successors(Some(first), |part| part.before("##")?.next());
        chains.push((
            first,
            parts
                .map(|part| Some(part.text()).filter(|text| !parameters.contains(text)))
                .collect(),
        ));
    }
    chains
}

/// Whether a chain has letters of its own. One with no more than a `_` between its parameters could be any word.
pub(crate) fn has_letters(parts: &[Option<&str>]) -> bool {
    parts.iter().flatten().any(|part| part.len() > 1)
}

/// Whether some values of the parameters make `word` of a chain.
pub(crate) fn may_build(parts: &[Option<&str>], word: &str) -> bool {
    let piece = |part: &Option<&str>| {
        part.map_or(Piece::Unknown, |text| Piece::Text(text.to_owned(), None))
    };
    may_spell(&parts.iter().map(piece).collect::<Vec<_>>(), word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_grows_with_each_call_is_given_up() {
        let text = "#define GET(x) get##x\nGET(Lhs)\n#define GROW(x) GROW(x##x##x##x##x##x##x##x)\nGROW(a)";
        let words: Vec<_> = built_words(&CppSource::new(text))
            .into_iter()
            .map(|built| built.word)
            .collect();
        assert_eq!(words, ["getLhs"]);
    }

    #[test]
    fn a_long_run_of_directives_is_read_once() {
        let text = "#define A 1\n".repeat(100_000) + "#define GET(x) get##x\n";
        let source = CppSource::new(&text);
        let chains = open_chains(&source);
        assert_eq!(chains.len(), 1);
        assert_eq!(chains[0].1, [Some("get"), None]);
    }
}
