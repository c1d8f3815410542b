//! The errors and findings to show for a file.
//!
//! Both are salsa queries, which depend on all that was read for them, C++ and build files too. So a
//! root that has made room for others is evaluated again only if one of those has changed.

use std::sync::Arc;

use td_checks::{Finding, Latest, Stage};
use td_eval::{Db, Diagnostic, File, Root, Severity};
use td_project::{Project, RootReason};
use td_sema::{Analysis, RootView};

use super::{Workspace, make_room};

#[salsa::tracked(no_eq, returns(ref))]
fn errors(db: &dyn Db, project: Project, root: Root, found: RootReason) -> Vec<Diagnostic> {
    make_room(db.database(), &root);
    td_checks::errors(&Analysis::of(db.database(), &project, &root), found)
}

/// Each set of open files has its own, so only the latest are kept.
#[salsa::tracked(no_eq, returns(ref), lru = 96)]
fn findings(
    db: &dyn Db,
    project: Project,
    root: Root,
    found: RootReason,
    files: Vec<File>,
    stage: Stage,
) -> Option<Vec<Finding>> {
    make_room(db.database(), &root);
    let analysis = Analysis::of(db.database(), &project, &root);
    td_checks::lint(&analysis, found, &files, stage)
}

impl Workspace {
    /// What evaluating the root of `file` reports, in any of its files, and what is wrong with its settings.
    pub fn root_diagnostics(&self, file: File) -> Vec<Diagnostic> {
        let choice = self.choice(file);
        let mut all = errors(
            &self.db,
            self.project.clone(),
            choice.root.clone(),
            choice.found,
        )
        .clone();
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
            let name = self.db.name(open.file);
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
        // The order of the open files changes with every switch between them.
        let mut files = files.to_vec();
        files.sort_by_key(|&file| self.db.path(file));
        let fresh = findings(
            &self.db,
            self.project.clone(),
            choice.root.clone(),
            choice.found,
            files,
            stage,
        );
        let latest = match fresh {
            Some(fresh) => {
                let fresh = Latest::new(&self.passing_view(&choice.root), fresh.clone());
                Arc::new(self.findings(&choice.root).with_stage(stage, &fresh))
            }
            None => Arc::default(),
        };
        self.set_findings(&choice.root, latest.clone());
        latest
    }

    /// What the lints last found in a root.
    pub fn findings(&self, root: &Root) -> Arc<Latest> {
        self.findings.get(root).cloned().unwrap_or_default()
    }

    /// Those findings as diagnostics, where their statements are now.
    pub fn lint_diagnostics(&self, root: &Root) -> Vec<Diagnostic> {
        let findings = self
            .findings(root)
            .followed(&self.passing_view(root), |_| true);
        findings
            .into_iter()
            .map(|finding| finding.diagnostic)
            .collect()
    }

    /// A view that, unlike [`Workspace::view_of`], does not count as a use of the root.
    fn passing_view(&self, root: &Root) -> RootView<'_> {
        RootView {
            db: &self.db,
            project: &self.project,
            root: root.clone(),
        }
    }

    /// Keeps what the lints have found in a root.
    pub fn set_findings(&mut self, root: &Root, findings: Arc<Latest>) {
        self.findings.insert(root.clone(), findings);
    }

    /// Forgets the findings of the roots that `wanted` does not pick.
    pub fn retain_findings(&mut self, wanted: impl Fn(&Root) -> bool) {
        self.findings.retain(|root, _| wanted(root));
    }
}
