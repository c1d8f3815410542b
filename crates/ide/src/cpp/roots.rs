//! Which roots may make a word of C++. Most words are made by none, so the text of the `.td` files is asked before anything is evaluated.

use std::cmp::Reverse;
use std::path::Path;

use rustc_hash::FxHashSet;
use td_checks::GENERATORS;
use td_cpp::Clues;
use td_eval::{Db, File, Root, digest};
use td_sema::OrderedSet;
use td_syntax::SyntaxKind;

use crate::Workspace;

/// How many roots are evaluated for one word.
const MOST_ROOTS: usize = 3;
/// The namespaces that hold whole projects, and so say nothing of a file.
const PROJECTS: [&str; 6] = ["llvm", "mlir", "clang", "std", "detail", "impl"];

/// What a `.td` file has that C++ may name.
#[derive(Hash)]
enum Sign<'t> {
    /// The name of a def or an end of it, or a string.
    Stem(&'t str),
    /// A `$name`, folded.
    Operand(&'t str),
    /// The last word of a string that a field such as `Namespace` is set to.
    Namespace(&'t str),
}

/// In lower case and without underscores.
fn folded(word: &str) -> String {
    word.replace('_', "").to_lowercase()
}

/// The sorted digests of a file's signs.
#[salsa::tracked(returns(deref))]
fn signs(db: &dyn Db, file: File) -> Vec<u64> {
    td_eval::checkpoint();
    let text = file.skim(db).unwrap_or_default();
    let text = text.as_str();
    let mut digests = FxHashSet::default();
    let mut last_word = "";
    for token in td_syntax::tokens(text) {
        let word = &text[token.range];
        match token.kind {
            SyntaxKind::Ident if last_word == "def" || last_word == "defm" => {
                let ends = word.match_indices('_').map(|(start, _)| &word[start + 1..]);
                digests.extend(
                    ends.chain([word, &word.replace('_', ""), &word.to_uppercase()])
                        .map(|end| digest(&Sign::Stem(end))),
                );
            }
            SyntaxKind::String => {
                let last = word
                    .trim_matches('"')
                    .rsplit("::")
                    .next()
                    .unwrap_or_default();
                digests.insert(digest(&if last_word.ends_with("Namespace") {
                    Sign::Namespace(last)
                } else {
                    Sign::Stem(last)
                }));
            }
            SyntaxKind::DagName => _ = digests.insert(digest(&Sign::Operand(&folded(&word[1..])))),
            _ => {}
        }
        if token.kind == SyntaxKind::Ident || token.kind.is_keyword() {
            last_word = word;
        }
    }
    let mut digests = Vec::from_iter(digests);
    digests.sort_unstable();
    digests
}

/// A word of C++, and what is left of it without each pair of affixes that a generator uses.
pub(super) fn stems(word: &str) -> Vec<&str> {
    let affixes = GENERATORS.iter().flat_map(|generator| generator.affixes());
    let stems =
        affixes.filter_map(|(before, after)| word.strip_prefix(before)?.strip_suffix(after));
    Vec::from_iter(
        stems
            .chain([word])
            .filter(|stem| !stem.is_empty())
            .collect::<OrderedSet<_>>(),
    )
}

/// The roots to look for a word of `source` in, the likeliest first.
pub(super) fn likely_roots(workspace: &Workspace, source: File, clues: &Clues) -> Vec<Root> {
    let db = workspace.db();
    let loaded = db.loaded_roots();
    let mut roots = OrderedSet::default();
    for file in likely_files(db, workspace.project(), source, clues) {
        let in_memory = loaded.iter().rfind(|root| db.walk(root).has(file));
        roots.insert(
            in_memory
                .cloned()
                .unwrap_or_else(|| workspace.choice(file).root),
        );
    }
    Vec::from_iter(roots)
}

/// The first few `.td` files that spell the word, and then the likeliest that may paste it together.
fn likely_files(
    db: &td_eval::Database,
    project: &td_project::Project,
    source: File,
    clues: &Clues,
) -> Vec<File> {
    let tables = project.files_around(db, Some(source));
    let has = |file: File, sign: Sign| signs(db, file).binary_search(&digest(&sign)).is_ok();
    let stems = stems(clues.subject);
    let has_stem = |file: File| {
        stems.iter().any(|&stem| {
            if clues.is_method {
                has(file, Sign::Operand(&folded(stem)))
            } else {
                has(file, Sign::Stem(stem))
            }
        })
    };
    let namespaces: Vec<_> = clues
        .namespaces
        .iter()
        .copied()
        .filter(|word| !PROJECTS.contains(word))
        .collect();
    let declares = |file: File| {
        namespaces
            .iter()
            .any(|word| has(file, Sign::Namespace(word)))
    };
    let folders: FxHashSet<_> = tables
        .iter()
        .filter(|&&file| declares(file))
        .map(|&file| db.path(file).parent())
        .collect();
    let is_named_so = |file: File| {
        let name = folded(
            &db.path(file)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy(),
        );
        namespaces
            .iter()
            .any(|word| name.starts_with(&folded(word)))
    };
    // A prefix such as `AT_` says that a word is generated, whatever class it is in.
    let has_prefix = clues
        .subject
        .split_once('_')
        .is_some_and(|(_, stem)| stems.contains(&stem));
    let mut ranked = Vec::new();
    for &file in tables {
        let path = db.path(file);
        let is_of_namespace = folders.contains(&path.parent()) || is_named_so(file);
        let is_spelled = has_stem(file);
        // A pasted name is spelled nowhere, so then its namespace must do.
        let is_likely = if is_spelled {
            is_of_namespace
                || (!clues.is_method
                    && (namespaces.is_empty() || !clues.is_qualified || has_prefix)
                    && db.path(source).starts_with(project.cpp_home(db, file)))
        } else {
            is_of_namespace && clues.may_be_pasted()
        };
        if is_likely {
            let is_test = path.iter().any(|part| part == "test");
            ranked.push((
                Reverse((
                    is_spelled,
                    is_of_namespace,
                    shared_length(path, db.path(source)),
                )),
                is_test,
                path.as_os_str().len(),
                file,
            ));
        }
    }
    ranked.sort_by_key(|&(rank, is_test, length, _)| (rank, is_test, length));
    let spelled = ranked
        .iter()
        .filter(|(Reverse((is_spelled, ..)), ..)| *is_spelled)
        .count();
    ranked[..spelled]
        .iter()
        .take(MOST_ROOTS)
        .chain(ranked.get(spelled))
        .map(|&(.., file)| file)
        .collect()
}

/// How many folders two paths begin with alike.
fn shared_length(left: &Path, right: &Path) -> usize {
    left.components()
        .zip(right.components())
        .take_while(|(left, right)| left == right)
        .count()
}
