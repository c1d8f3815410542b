//! The files that lints are run for.

use td_eval::{Evaluation, File, Site};
use td_sema::{Analysis, OrderedSet, Statement};

/// The files that were asked for, that the root reads, and that are not installed.
pub(crate) struct LintScope(OrderedSet<File>);

impl LintScope {
    pub fn new(analysis: &Analysis, files: &[File]) -> LintScope {
        let walk = analysis.snapshot.walk();
        let is_linted = |&file: &File| {
            walk.inclusion_of(file).is_some() && !td_project::is_installed(analysis.db, file)
        };
        LintScope(files.iter().copied().filter(is_linted).collect())
    }

    pub fn files(&self) -> impl Iterator<Item = File> {
        self.0.iter().copied()
    }

    pub fn holds(&self, file: File) -> bool {
        self.0.contains(&file)
    }

    pub fn holds_site(&self, eval: &Evaluation, site: Site) -> bool {
        eval.unit(site.unit)
            .is_some_and(|unit| self.holds(unit.file))
    }

    /// Each statement of the files, also the nested ones.
    pub fn statements<'a>(&self, eval: &'a Evaluation) -> impl Iterator<Item = Statement<'a>> {
        self.files()
            .flat_map(move |file| Statement::all_in(eval, file))
    }
}

/// Whether a file is in an `include` folder. Such a file serves roots that may be in no workspace.
pub(crate) fn is_library(analysis: &Analysis, file: File) -> bool {
    analysis.db.path(file).iter().any(|part| part == "include")
}
