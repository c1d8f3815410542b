//! The words that a root reads and does not understand, or does not read at all.

use rustc_hash::FxHashSet;
use td_eval::{Database, Db, File, Location};
use td_syntax::{SyntaxKind, TextRange, TextSize};

use super::{Symbol, SymbolKind, Usages};
use crate::{Analysis, Code};

/// The words in a part of a text, with their ranges.
fn words_in(text: &str, part: TextRange) -> impl Iterator<Item = (&str, TextRange)> {
    let tokens = td_syntax::tokens(&text[part]).filter(|token| token.kind == SyntaxKind::Ident);
    tokens
        .map(move |token| token.range + part.start())
        .map(|range| (&text[range], range))
}

/// Notes for each token that spells one of a symbol's names whether this root understands it. It
/// does not if an `#ifdef` hides the token, or an error in its statement left it without a meaning.
pub(super) fn note_tokens(analysis: &Analysis, symbol: &Symbol, found: &mut Usages) {
    let eval = &*analysis.snapshot;
    let diagnostics = analysis.snapshot.diagnostics();
    let errors = diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.is_error());
    let broken: FxHashSet<_> = errors
        .filter_map(|error| {
            Some(
                eval.unit_at(error.location.file, error.location.range.start())?
                    .id,
            )
        })
        .collect();
    let has_meaning = |token: Code| !broken.contains(&token.unit.id) || token.fact().is_some();
    let is_name = |word: &str| match symbol.kind {
        SymbolKind::Piece | SymbolKind::Record | SymbolKind::Statement => {
            found.records.contains_key(word)
        }
        _ => word == symbol.name,
    };
    let mut understood = Vec::new();
    for file in eval.walk().files().collect::<FxHashSet<_>>() {
        td_eval::checkpoint();
        let text = analysis.db.borrow_text(file).as_str();
        if !text.contains(&symbol.name) {
            continue;
        }
        for (_, range) in
            words_in(text, TextRange::up_to(TextSize::of(text))).filter(|(word, _)| is_name(word))
        {
            let place = Location { file, range };
            if symbol.can_reach(eval, place) {
                understood.push((
                    place,
                    Code::token_at(eval, file, range.start()).is_some_and(has_meaning),
                ));
            }
        }
    }
    found.understood.extend(understood);
}

/// Those of `names` that are spelled in text which this root does not evaluate, but which another
/// root that includes `file` may. A name that is not spelled there cannot be used there.
pub fn spelled_elsewhere<'n>(
    analysis: &Analysis,
    file: File,
    names: &FxHashSet<&'n str>,
) -> FxHashSet<&'n str> {
    if names.is_empty() {
        return FxHashSet::default();
    }
    let db = analysis.db;
    // Where not every root can be found, any name may be used in one.
    let Ok(relatives) = analysis.project.relatives(db, file) else {
        return names.clone();
    };
    let walk = analysis.snapshot.walk();
    let mut spelled = FxHashSet::default();
    for other in relatives
        .into_iter()
        .chain(walk.files())
        .collect::<FxHashSet<File>>()
    {
        td_eval::checkpoint();
        let Some(inclusion) = walk.inclusion_of(other) else {
            spelled.extend(names.iter().filter(|name| spells(db, other, name)));
            continue;
        };
        for part in db.regions(&inclusion.variant).inactive {
            spelled.extend(
                words_in(inclusion.text.as_str(), part).filter_map(|(word, _)| names.get(word)),
            );
        }
    }
    spelled
}

fn spells(db: &Database, file: File, name: &str) -> bool {
    word_digests(db, file)
        .binary_search(&td_eval::digest(&name))
        .is_ok()
}

/// The words of a file as sorted digests. Many roots ask about the same file, and its text is not kept.
#[salsa::tracked(returns(deref))]
fn word_digests(db: &dyn Db, file: File) -> Vec<u64> {
    let Ok(text) = file.skim(db) else {
        return Vec::new();
    };
    let text = text.as_str();
    let words: FxHashSet<_> = words_in(text, TextRange::up_to(TextSize::of(text)))
        .map(|(word, _)| td_eval::digest(&word))
        .collect();
    let mut digests = Vec::from_iter(words);
    digests.sort_unstable();
    digests
}
