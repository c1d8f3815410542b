//! What is wrong with a root: its errors, and the mistakes that llvm-tblgen lets through.
//!
//! Findings are typed and carry their fixes. A lint is one file in `lints/`, and one line in [`LINTS`].

mod blame;
mod errors;
mod finding;
mod latest;
mod levels;
mod lints;
mod scope;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::File;
use td_project::{Found, Level};
use td_sema::Analysis;
use td_sema::usages::Generators;

pub use errors::{errors, include_marks, is_fragment};
pub use finding::{Finding, Fix};
pub use latest::Latest;
use levels::Levels;
pub use levels::settings_problems;
pub use lints::LINTS;
use scope::Scope;

/// Everything that reads records by the names in them.
pub const GENERATORS: &[&dyn Generators] = &[&td_llvm::Llvm, &td_mlir::Mlir];

/// A lint's one declaration. The manual's entries are made from it.
pub struct Lint {
    /// Its name in the settings and in comments.
    pub code: &'static str,
    /// Its level, unless the settings or a comment give another.
    pub level: Level,
    /// What it reports, in a line.
    pub summary: &'static str,
    /// Its page in the manual, as Markdown.
    pub details: &'static str,
    /// Source that the lint reports, after LLVM's classes have been declared.
    pub example: &'static str,
    /// It may also return findings outside the scope, and several at one place; the first is kept.
    check: fn(&Analysis, &Scope) -> Vec<Finding>,
}

/// The findings in `files`, other than installed ones. None if the root, which was `found` in that
/// way, has errors or is a fragment: its records then say nothing reliable.
pub fn lint(analysis: &Analysis, found: Found, files: &[File]) -> Option<Vec<Finding>> {
    if analysis.snapshot.has_errors() || is_fragment(analysis, found) {
        return None;
    }
    let scope = Scope::new(analysis, files);
    let levels: FxHashMap<_, _> = scope
        .files()
        .map(|file| (file, Levels::of(analysis, file)))
        .collect();
    let mut all: Vec<_> = scope
        .files()
        .flat_map(|file| levels[&file].problems())
        .collect();
    for lint in LINTS {
        if !levels.values().any(|levels| levels.may_show(lint)) {
            continue;
        }
        td_eval::checkpoint();
        let mut seen = FxHashSet::default();
        for finding in (lint.check)(analysis, &scope) {
            let place = finding.diagnostic.location;
            if let Some(levels) = levels.get(&place.file)
                && seen.insert(place)
            {
                all.extend(finding.at_level(lint, levels.at(lint, place.range.start())));
            }
        }
    }
    all.sort_by_key(|finding| finding.diagnostic.location.range.start());
    Some(all)
}
