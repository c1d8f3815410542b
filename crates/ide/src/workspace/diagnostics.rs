//! The errors and findings to show for a file.

use std::sync::Arc;

use td_checks::{Latest, Stage};
use td_eval::{Diagnostic, File, Root, Severity};

use super::Workspace;

impl Workspace {
    /// What evaluating the root of `file` reports, in any of its files, and what is wrong with its settings.
    pub fn root_diagnostics(&self, file: File) -> Vec<Diagnostic> {
        let choice = self.choice(file);
        let mut all = td_checks::errors(&self.analysis(file), choice.found);
        all.extend(self.unsaved_includes(&choice.root));
        all
    }

    /// The includes that lead to a buffer which the disk lacks, so that the build would not find it.
    fn unsaved_includes(&self, root: &Root) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for open in self
            .open
            .iter()
            .filter(|open| !open.file.is_on_disk(&self.db))
        {
            let Some(location) = self
                .db
                .walk(root)
                .inclusion_of(open.file)
                .and_then(|read| read.included_at)
            else {
                continue;
            };
            let (severity, state) = if open.was_on_disk {
                (Severity::Error, "has been deleted")
            } else {
                (Severity::Warning, "has never been saved")
            };
            let name = self
                .db
                .path(open.file)
                .file_name()
                .unwrap_or_default()
                .display();
            let message = format!(
                "`{name}` {state}, and is only in the editor; the build will not find it until you save it"
            );
            found.push(Diagnostic::new(severity, "include", location, message));
        }
        found
    }

    /// What is wrong in a `tablegen.toml`.
    pub fn settings_diagnostics(&self, file: File) -> Vec<Diagnostic> {
        td_checks::settings_problems(self.project.settings(&self.db, file))
    }

    /// Runs one stage of the lints for `files`, which share a root, and keeps what it finds. Returns
    /// that with the latest findings of the other stages. A root with errors has none.
    pub fn lint(&mut self, files: &[File], stage: Stage) -> Arc<Latest> {
        let choice = self.choice(files[0]);
        let analysis = self.analysis(files[0]);
        let latest = match td_checks::lint(&analysis, choice.found, files, stage) {
            Some(fresh) => Arc::new(
                self.findings(&choice.root)
                    .with_stage(&analysis, stage, fresh),
            ),
            None => Arc::default(),
        };
        self.set_findings(&choice.root, latest.clone());
        latest
    }

    /// What the lints last found in a root.
    pub fn findings(&self, root: &Root) -> Arc<Latest> {
        self.findings.get(root).cloned().unwrap_or_default()
    }

    /// Keeps what the lints have found in a root.
    pub fn set_findings(&mut self, root: &Root, findings: Arc<Latest>) {
        self.findings.insert(root.clone(), findings);
    }

    /// Forgets the findings of the roots that `wanted` does not pick.
    pub fn retain_findings(&mut self, wanted: impl Fn(&Root) -> bool) {
        self.findings.retain(|root, _| wanted(root));
    }

    /// A number that stays the same while the errors and lints of `files`, which share a root, do.
    /// It spares evaluating a root again that is no longer in memory.
    pub fn fingerprint(&self, files: &[File]) -> u64 {
        let db = &self.db;
        let choice = self.choice(files[0]);
        let root = db.file(&choice.root.path);
        let mut read: Vec<_> = db.walk(&choice.root).files().collect();
        read.extend(self.project.headers(db, root));
        for &file in files.iter().chain([&root]) {
            read.extend(self.project.settings(db, file).file);
            read.extend(self.project.relatives(db, file).unwrap_or_default());
        }
        let versions: Vec<_> = read
            .iter()
            .map(|file| (file.version_id(db), file.is_on_disk(db)))
            .collect();
        let build = (
            self.project.generators(db, root),
            self.project.is_left_out_of_build(db, root),
            self.project.is_test_input(db, root),
        );
        let settings = &self.project.settings(db, root).diagnostics;
        td_eval::digest(&(&choice.root, choice.found, files, versions, build, settings))
    }
}
