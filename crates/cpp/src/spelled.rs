//! What a file of C++ spells, in little room, for the checks that run after every edit.

use std::hash::Hash;

use rustc_hash::FxHashSet;
use td_eval::{Database, Db, File, digest};

use crate::lexer::CppTokenKind;
use crate::macros::{built_words, has_letters, may_build, open_chains};
use crate::scopes::is_defined;
use crate::source::{CppSource, Token};

/// The words of some C++, without those of its comments.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Spelled {
    /// The sorted digests of each word, also a pasted one, and of each method that is defined with its class.
    digests: Vec<u64>,
    /// The words that macros may paste for callers in other files.
    chains: Vec<Vec<Option<String>>>,
    /// The names of the `.inc` files that its sources include.
    included: Vec<String>,
}

impl Spelled {
    /// Those of one file.
    pub fn in_file(db: &Database, file: File) -> &Spelled {
        in_file(db, file)
    }

    /// Those of all files below a folder.
    pub fn below(db: &Database, folder: File) -> &Spelled {
        below(db, folder)
    }

    /// Whether a word is written or pasted, or a macro could paste it.
    pub fn has_word(&self, word: &str) -> bool {
        let fits = |chain: &Vec<Option<String>>| {
            may_build(&Vec::from_iter(chain.iter().map(Option::as_deref)), word)
        };
        self.digests.binary_search(&digest(&word)).is_ok() || self.chains.iter().any(fits)
    }

    /// Whether a method of a class with this name is defined.
    pub fn has_method(&self, class: &str, method: &str) -> bool {
        self.digests
            .binary_search(&digest(&(class, method)))
            .is_ok()
    }

    /// Whether a file includes one that is generated, and so is what some tables are for.
    pub fn includes_generated_code(&self) -> bool {
        !self.included.is_empty()
    }

    /// The paths of the `.inc` files that are included, as they are written.
    pub fn included(&self) -> &[String] {
        &self.included
    }
}

/// What the name of a generated file ends in.
const GENERATED: &str = ".inc";

fn sorted<T: Ord + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(FxHashSet::from_iter(items));
    items.sort_unstable();
    items
}

#[salsa::tracked(returns(ref))]
fn in_file(db: &dyn Db, file: File) -> Spelled {
    td_eval::checkpoint();
    let text = file.skim(db).unwrap_or_default();
    let source = CppSource::new(text.as_str());
    let is_source = !td_project::is_header(file.path(db));
    let mut digests = FxHashSet::default();
    let mut included = Vec::new();
    for token in source.tokens() {
        if token.is_word() {
            digests.insert(digest(&token.text()));
            if let Some(class) = token
                .after("::")
                .and_then(Token::previous)
                .filter(|_| token.before("(").is_some_and(is_defined))
            {
                digests.insert(digest(&(class.text(), token.text())));
            }
        } else if is_source && token.kind() == CppTokenKind::String {
            let path = token.text().trim_matches('"');
            if path.ends_with(GENERATED) {
                included.push(path.to_owned());
            }
        }
    }
    for built in built_words(&source) {
        digests.insert(digest(&built.word.as_str()));
        digests.extend(
            built
                .qualifier
                .map(|class| digest(&(class.as_str(), built.word.as_str()))),
        );
    }
    let chains = open_chains(&source)
        .into_iter()
        .map(|(_, parts)| parts)
        .filter(|parts| has_letters(parts));
    let owned = |parts: Vec<Option<&str>>| {
        parts
            .into_iter()
            .map(|part| part.map(str::to_owned))
            .collect()
    };
    Spelled {
        digests: sorted(digests),
        chains: chains.map(owned).collect(),
        included,
    }
}

#[salsa::tracked(returns(ref))]
fn below(db: &dyn Db, folder: File) -> Spelled {
    let all: Vec<_> = td_project::cpp_files(db.database(), folder)
        .iter()
        .map(|&file| in_file(db, file))
        .collect();
    Spelled {
        digests: sorted(
            all.iter()
                .flat_map(|spelled| spelled.digests.iter().copied()),
        ),
        chains: all
            .iter()
            .flat_map(|spelled| spelled.chains.clone())
            .collect(),
        included: sorted(all.iter().flat_map(|spelled| spelled.included.clone())),
    }
}
