//! The errors to show for a file.

use td_eval::{Diagnostic, File, Interrupted, Location, Severity};
use td_project::Found;
use td_syntax::TextRange;

use super::Workspace;
use crate::Analysis;

/// With this many unknown names, a file that nothing includes is taken for part of a missing root.
/// One that has includes of its own is more likely a root with mistakes.
const UNKNOWN_IN_A_FRAGMENT: usize = 5;
const UNKNOWN_DESPITE_INCLUDES: usize = 20;

impl Workspace {
    /// What evaluating the root of `file` reports, in any of its files, and what is wrong with its settings.
    pub fn root_diagnostics(&mut self, file: File) -> Result<Vec<Diagnostic>, Interrupted> {
        let found: Found = self.choice(file).found;
        self.analysis(file).diagnostics(found)
    }

    /// What is wrong in a `tablegen.toml`.
    pub fn settings_diagnostics(&self, file: File) -> Vec<Diagnostic> {
        crate::lints::settings_problems(self.project.settings(&self.db, self.db.path(file)))
    }
}

impl Analysis<'_> {
    /// The errors of this root, which was `found` in that way.
    pub fn diagnostics(&mut self, found: Found) -> Result<Vec<Diagnostic>, Interrupted> {
        self.session.run(self.db)?;
        let mut all: Vec<Diagnostic> = self.session.diagnostics();
        if self.is_fragment(found) {
            let file: File = self.db.file(&self.session.root().path);
            all.retain(|diagnostic| matches!(diagnostic.code, "syntax" | "directive" | "include" | "encoding"));
            all.push(fragment_notice(file, self.db.text(file).line(0), self.session.unknown_names()));
        }
        all.extend(crate::lints::settings_problems(self.project.settings(self.db, &self.session.root().path)));
        Ok(all)
    }

    /// Whether the root is only a part of one that could not be found, so that its names mean nothing.
    pub fn is_fragment(&self, found: Found) -> bool {
        let walk: &td_eval::Walk = self.session.walk();
        let enough: usize = if walk.inclusions.len() == 1 { UNKNOWN_IN_A_FRAGMENT } else { UNKNOWN_DESPITE_INCLUDES };
        found == Found::Orphan && walk.missing().next().is_none() && self.session.unknown_names() >= enough
    }
}

fn fragment_notice(file: File, range: TextRange, unknown: usize) -> Diagnostic {
    let message: String = format!(
        "this file uses {unknown} names that it does not define, and no root was found that includes it, so only its syntax is checked; \
         include it from a root, or name that root in tablegen.toml"
    );
    Diagnostic {
        severity: Severity::Warning,
        code: "no-root",
        message,
        location: Location { file, range },
        related: Vec::new(),
    }
}
