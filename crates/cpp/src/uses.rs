//! The uses of some names in one text of C++.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use rustc_hash::{FxHashMap, FxHashSet};
use td_sema::usages::{CppForm, CppName, CppScope};
use td_syntax::{TextRange, TextSize};

use crate::declarations::DeclaredAs;
use crate::lexer::{CppTokenKind, is_word_byte};
use crate::macros::{Built, built_words, has_letters, may_build, open_chains};
use crate::meaning::{Certainty, Setting};
use crate::scopes::{is_defined, words_of};
use crate::source::{CppSource, Token};
use crate::text_range;

/// What a use does with its name, the weightiest last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UseRole {
    /// A macro puts the name together.
    Builds,
    /// It is only written.
    Reads,
    /// It is the class before a method that is defined, whose name has this length and is this far after it.
    HasMethod(TextSize, TextSize),
    /// It declares a function.
    Declares,
    /// It defines a function, an enumerator or a macro.
    Defines,
}

/// One use of a name in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CppUse {
    /// The place of the name among those that are sought.
    pub name: usize,
    /// Where it is shown: its word, or the macro's argument that is most of it.
    pub range: TextRange,
    /// Whether it is known to mean that name.
    pub certainty: Certainty,
    /// What it does.
    pub role: UseRole,
    /// It has a `::` before it.
    pub is_qualified: bool,
    /// The stretches that spell parts of the name and nothing else, each with its offset in the name.
    pieces: Vec<(TextRange, usize)>,
}

impl CppUse {
    fn new(name: usize, range: Range<usize>, certainty: Certainty, role: UseRole) -> CppUse {
        let range = text_range(range);
        CppUse {
            name,
            range,
            certainty,
            role,
            is_qualified: false,
            pieces: vec![(range, 0)],
        }
    }

    /// The replacement that makes it a use of `new` instead of `old`. None if those differ in letters that a macro has for many names.
    pub fn respelled<'n>(&self, old: &str, new: &'n str) -> Option<(TextRange, &'n str)> {
        self.pieces.iter().find_map(|&(range, start)| {
            let after = old.get(start + usize::from(range.len())..)?;
            Some((
                range,
                new.strip_prefix(old.get(..start)?)?.strip_suffix(after)?,
            ))
        })
    }

    pub(crate) fn moved_by(mut self, offset: TextSize) -> CppUse {
        self.range += offset;
        for (range, _) in &mut self.pieces {
            *range += offset;
        }
        self
    }
}

/// Some names, ready to be looked for in many texts.
pub(crate) struct Sought<'n> {
    pub names: &'n [CppName],
    /// The places in `names` of each word that is written whole, and of the others.
    by_word: FxHashMap<&'n str, Vec<usize>>,
    joined: Vec<usize>,
    words: Option<AhoCorasick>,
    /// The innermost namespace of each name.
    namespaces: FxHashSet<&'n str>,
}

impl<'n> Sought<'n> {
    pub fn new(names: &'n [CppName]) -> Sought<'n> {
        let mut by_word = FxHashMap::<_, Vec<_>>::default();
        let mut joined = Vec::new();
        let mut namespaces = FxHashSet::default();
        for (index, name) in names
            .iter()
            .enumerate()
            .filter(|(_, name)| !name.word.is_empty())
        {
            if name.form == CppForm::Joined {
                joined.push(index);
            } else {
                by_word.entry(name.word.as_str()).or_default().push(index);
            }
            namespaces.insert(match &name.scope {
                CppScope::Namespace(path) => words_of(path).pop().unwrap_or_default(),
                CppScope::Class(path, _) => path.rsplit("::").nth(1).unwrap_or_default(),
                CppScope::Includer => "",
            });
        }
        let words: FxHashSet<_> = by_word
            .keys()
            .copied()
            .chain(joined.iter().map(|&index| names[index].word.as_str()))
            .collect();
        Sought {
            names,
            by_word,
            joined,
            words: AhoCorasick::new(words).ok(),
            namespaces,
        }
    }

    /// Whether a text has one of the words, alone or beside an underscore.
    pub fn is_spelled_in(&self, text: &[u8]) -> bool {
        let ends_word = |byte: Option<&u8>| byte.is_none_or(|&byte| !is_word_byte(byte));
        self.words.as_ref().is_none_or(|words| {
            words.find_overlapping_iter(text).any(|found| {
                let edges = [text[..found.start()].last(), text.get(found.end())];
                edges.into_iter().all(ends_word)
                    || (!self.joined.is_empty() && edges.contains(&Some(&b'_')))
            })
        })
    }

    /// Whether a file is worth reading as C++. One that is not at home must spell a name's namespace.
    pub fn may_be_in(&self, text: &[u8], is_home: bool) -> bool {
        let has = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
        let has_namespace = |word: &&str| !word.is_empty() && has(word);
        if is_home || self.namespaces.iter().any(has_namespace) {
            has("##") || self.is_spelled_in(text)
        } else {
            self.namespaces.contains("") && self.is_spelled_in(text)
        }
    }

    /// The uses in a text, in no order.
    pub fn uses_in(&self, text: &str, setting: Setting) -> Vec<CppUse> {
        let source = CppSource::new(text);
        let built = built_words(&source);
        let arguments: FxHashSet<_> = built
            .iter()
            .flat_map(|word| &word.pieces)
            .map(|piece| piece.start)
            .collect();
        let mut uses = Vec::new();
        for token in source
            .tokens()
            .filter(|token| matches!(token.kind(), CppTokenKind::Word | CppTokenKind::String))
        {
            let is_pasted = token.after("##").or(token.before("##")).is_some();
            if is_pasted {
                continue;
            }
            let found = self
                .written(token, setting)
                .or_else(|| self.joined_in(token, setting));
            // What becomes of a macro's argument is known from its expansion.
            uses.extend(found.filter(|found| {
                found.certainty == Certainty::Certain || !arguments.contains(&token.range().start)
            }));
        }
        uses.extend(built.iter().filter_map(|word| self.built(word, setting)));
        for (first, parts) in open_chains(&source) {
            uses.extend(self.chained(first, &parts, setting));
        }
        uses
    }

    /// The use that a chain such as `Pseudo##NAME##_M1` may be, for a caller in another file.
    fn chained(&self, first: Token, parts: &[Option<&str>], setting: Setting) -> Option<CppUse> {
        let qualifier = first.after("::").and_then(Token::previous).map(Token::text);
        if qualifier.is_none() && !has_letters(parts) {
            return None;
        }
        let fits = |name: &CppName| {
            is_built_under(name, qualifier, setting) && may_build(parts, &name.word)
        };
        let name = self.names.iter().position(fits)?;
        Some(CppUse {
            pieces: Vec::new(),
            ..CppUse::new(name, first.range(), Certainty::Possible, UseRole::Builds)
        })
    }

    fn written(&self, token: Token, setting: Setting) -> Option<CppUse> {
        let quotes = usize::from(token.kind() == CppTokenKind::String);
        let range = token.range().start + quotes..token.range().end - quotes;
        let namesakes = self.by_word.get(token.source.text.get(range.clone())?)?;
        td_eval::checkpoint();
        let judged = namesakes
            .iter()
            .filter_map(|&name| Some((setting.means(token, &self.names[name])?, name)));
        let (certainty, name) = judged.max()?;
        Some(CppUse {
            is_qualified: token.after("::").is_some(),
            ..CppUse::new(name, range, certainty, role_of(token))
        })
    }

    /// The use in a longer word, such as that of `X0` in `X0_X1` or of `GPR` in `Low_and_GPRRegClass`.
    fn joined_in(&self, token: Token, setting: Setting) -> Option<CppUse> {
        let text = token.text();
        self.joined
            .iter()
            .filter(|_| token.is_word() && text.contains('_'))
            .find_map(|&name| {
                let word = &self.names[name].word;
                let (start, _) = text.match_indices(word).find(|&(start, _)| {
                    let before = &text[..start];
                    let after = &text[start + word.len()..];
                    let starts_word = matches!(after.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..]);
                    (before.is_empty() && after.starts_with('_'))
                        || (before.ends_with('_')
                            && (after.is_empty() || after.starts_with('_') || starts_word))
                })?;
                let start = token.range().start + start;
                Some(CppUse::new(
                    name,
                    start..start + word.len(),
                    setting.means(token, &self.names[name])?,
                    UseRole::Reads,
                ))
            })
    }

    fn built(&self, built: &Built, setting: Setting) -> Option<CppUse> {
        let namesakes = self.by_word.get(built.word.as_str())?;
        let &name = namesakes.iter().find(|&&name| {
            is_built_under(&self.names[name], built.qualifier.as_deref(), setting)
        })?;
        let mut pieces = Vec::new();
        let mut offset = 0;
        for piece in &built.pieces {
            if piece.start > built.call.start {
                pieces.push((text_range(piece.clone()), offset));
            }
            offset += piece.len();
        }
        let longest = pieces
            .iter()
            .map(|&(range, _)| range)
            .max_by_key(|range| range.len());
        let range = longest.unwrap_or(text_range(built.call.clone()));
        Some(CppUse {
            range,
            pieces,
            ..CppUse::new(
                name,
                built.call.clone(),
                Certainty::Possible,
                UseRole::Builds,
            )
        })
    }
}

/// Whether a word that a macro puts after this qualifier can be the name.
fn is_built_under(name: &CppName, qualifier: Option<&str>, setting: Setting) -> bool {
    match (&name.scope, qualifier) {
        _ if matches!(name.form, CppForm::Joined | CppForm::Loose) => false,
        (CppScope::Namespace(path) | CppScope::Class(path, _), Some(qualifier)) => {
            words_of(path).last() == Some(&qualifier)
        }
        (CppScope::Class(..), None) => setting.is_home && name.form == CppForm::Generated,
        _ => setting.is_home,
    }
}

fn role_of(word: Token) -> UseRole {
    let is_function = |name: Token| name.before("(").is_some_and(is_defined);
    if let Some(method) = word
        .before("::")
        .and_then(Token::next)
        .filter(|&method| is_function(method))
    {
        let range = text_range(method.range());
        return UseRole::HasMethod(
            range.len(),
            range.start() - text_range(word.range()).start(),
        );
    }
    match DeclaredAs::of(word) {
        Some(DeclaredAs::Other) => UseRole::Defines,
        _ if is_function(word) || word.after("define").is_some() => UseRole::Defines,
        Some(DeclaredAs::Typed(_)) => UseRole::Declares,
        _ => UseRole::Reads,
    }
}
