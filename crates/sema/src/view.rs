//! A root that need not be evaluated, for the features that must answer before it is.

use std::sync::Arc;

use td_eval::{Database, Evaluation, File, Root, Walk};
use td_project::Project;
use td_syntax::{FileLayout, SyntaxNode, TextSize};

use crate::Analysis;

/// A root with the files and the project around it.
pub struct RootView<'a> {
    /// The files.
    pub db: &'a Database,
    /// The settings, the builds and the other roots.
    pub project: &'a Project,
    /// The root.
    pub root: Root,
}

impl<'a> RootView<'a> {
    /// The files that the root reads.
    pub fn walk(&self) -> Arc<Walk> {
        self.db.walk(&self.root)
    }

    /// The tree of a file as this root reads it.
    pub fn tree(&self, file: File) -> SyntaxNode {
        crate::tree(self.db, &self.walk(), file)
    }

    /// What it takes to write into a file in its own manner.
    pub fn layout(&self, file: File) -> FileLayout<'a> {
        let text = self.db.borrow_text(file);
        FileLayout::new(text.as_str(), text.lines(), self.tree(file))
    }

    /// An evaluation that has come at least to the end of the statement at `offset`.
    pub fn evaluated_through(&self, file: File, offset: TextSize) -> Arc<Evaluation> {
        self.db
            .session(&self.root)
            .run_through(self.db, &self.root, file, offset)
    }

    /// The whole root, evaluated.
    pub fn analysis(&self) -> Analysis<'a> {
        Analysis::of(self.db, self.project, &self.root)
    }
}
