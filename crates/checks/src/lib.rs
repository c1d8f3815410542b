//! What is wrong with a root: its errors, and the mistakes that llvm-tblgen lets through.
//!
//! Findings are typed and carry their fixes. A lint is one file in `lints/`, and one line in [`LINTS`].

mod arguments;
mod asked;
mod blame;
mod build;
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
use td_eval::{Diagnostic, File, Location};
use td_project::{Level, RootReason};
use td_sema::Analysis;
use td_sema::usages::Generators;

pub use asked::Askers;
pub use errors::{errors, include_marks, is_fragment};
pub use finding::{Finding, Fix};
pub use latest::Latest;
use levels::Levels;
pub use levels::settings_problems;
pub use lints::LINTS;
use scope::LintScope;

/// Everything that reads records by the names in them.
pub const GENERATORS: &[&dyn Generators] = &[&td_llvm::Llvm, &td_mlir::Mlir];

/// A lint's one declaration. The manual's entries are made from it.
pub struct Lint {
    /// Its name in the settings and in comments.
    pub code: &'static str,
    /// Its level, unless the settings or a comment give another. An error is a warning where the build would pass.
    pub level: Level,
    /// When it runs.
    pub stage: Stage,
    /// What it reports, in a line.
    pub summary: &'static str,
    /// Its page in the manual, as Markdown.
    pub details: &'static str,
    /// Source that the lint reports, after LLVM's classes have been declared.
    pub example: &'static str,
    /// It may also return findings outside the scope, and several at one place; the first is kept.
    check: fn(&Analysis, &LintScope) -> Vec<Finding>,
}

/// The lints run in stages, and each stage's findings are shown as soon as it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// What the generators refuse in patterns.
    Patterns,
    /// What else they refuse.
    Generators,
    /// What builds.
    Advice,
}

impl Stage {
    /// All of them, in order.
    pub const ALL: [Stage; 3] = [Stage::Patterns, Stage::Generators, Stage::Advice];

    /// The stage that reports findings with this code.
    fn of(code: &str) -> Stage {
        LINTS
            .iter()
            .find(|lint| lint.code == code)
            .map_or(Stage::Advice, |lint| lint.stage)
    }
}

/// The findings of every stage; see [`lint`].
pub fn lint_all(analysis: &Analysis, found: RootReason, files: &[File]) -> Option<Vec<Finding>> {
    let mut all = Vec::new();
    for stage in Stage::ALL {
        all.extend(lint(analysis, found, files, stage)?);
    }
    all.sort_by_key(|finding| finding.diagnostic.location.range.start());
    Some(all)
}

/// One stage's findings in `files`, other than installed ones, and what fails the build in any file
/// of the root. None if the root, which was `found` in that way, has errors or is a fragment: its
/// records then say nothing reliable.
pub fn lint(
    analysis: &Analysis,
    found: RootReason,
    files: &[File],
    stage: Stage,
) -> Option<Vec<Finding>> {
    if analysis.snapshot.has_errors() || is_fragment(analysis, found) {
        return None;
    }
    Some(run(analysis, files, stage, &|_| true))
}

/// What the build's generators would refuse in a root that has no other errors.
pub fn refusals(analysis: &Analysis) -> Vec<Diagnostic> {
    let stages = [Stage::Patterns, Stage::Generators].into_iter();
    let findings =
        stages.flat_map(|stage| run(analysis, &[], stage, &|lint| lint.level == Level::Error));
    findings.map(|finding| finding.diagnostic).collect()
}

/// Runs the lints of a stage that `is_wanted` picks.
fn run(
    analysis: &Analysis,
    files: &[File],
    stage: Stage,
    is_wanted: &dyn Fn(&Lint) -> bool,
) -> Vec<Finding> {
    let scope = LintScope::new(analysis, files);
    let mut levels: FxHashMap<_, _> = scope
        .files()
        .map(|file| (file, Levels::of(analysis, file)))
        .collect();
    let mut all = Vec::new();
    if stage == Stage::Advice {
        all.extend(scope.files().flat_map(|file| levels[&file].problems()));
    }
    for lint in LINTS
        .iter()
        .filter(|lint| lint.stage == stage && is_wanted(lint))
    {
        if stage == Stage::Advice && !levels.values().any(|levels| levels.may_show(lint)) {
            continue;
        }
        td_eval::checkpoint();
        let mut seen = FxHashSet::default();
        for finding in (lint.check)(analysis, &scope) {
            let Location { file, range } = finding.diagnostic.location;
            if !(scope.holds(file) || finding.is_refused) || !seen.insert((file, range)) {
                continue;
            }
            let levels = levels
                .entry(file)
                .or_insert_with(|| Levels::of(analysis, file));
            if let Some(finding) = finding.at_level(lint, levels.at(lint, range.start()))
                && (scope.holds(file) || finding.diagnostic.is_error())
            {
                all.push(finding);
            }
        }
    }
    all.sort_by_key(|finding| finding.diagnostic.location.range.start());
    all
}
