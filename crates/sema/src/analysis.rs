//! What every feature works on: one root's snapshot, with the files and the project around it.

use td_eval::{Database, File, Location, Root, Snapshot, Walk};
use td_project::Project;
use td_syntax::{FileLayout, SyntaxKind, SyntaxNode, SyntaxToken, TextSize, ast, comments};

use crate::{Code, RootView, place_label};

/// A wholly evaluated root.
#[derive(Clone)]
pub struct Analysis<'a> {
    /// The files.
    pub db: &'a Database,
    /// The settings, the builds and the other roots.
    pub project: &'a Project,
    /// The records and the facts.
    pub snapshot: Snapshot,
}

impl<'a> Analysis<'a> {
    /// Evaluates a root, which then stays loaded in the database.
    pub fn of(db: &'a Database, project: &'a Project, root: &Root) -> Analysis<'a> {
        Analysis {
            db,
            project,
            snapshot: db.snapshot(root),
        }
    }

    /// The root without its records.
    pub fn view(&self) -> RootView<'a> {
        RootView {
            db: self.db,
            project: self.project,
            root: self.snapshot.root().clone(),
        }
    }

    /// The root's own file.
    pub fn root_file(&self) -> File {
        self.db.file(&self.snapshot.root().path)
    }

    /// The tree of a file as this root reads it.
    pub fn tree(&self, file: File) -> SyntaxNode {
        tree(self.db, self.snapshot.walk(), file)
    }

    /// What it takes to write into a file in its own manner.
    pub fn layout(&self, file: File) -> FileLayout<'a> {
        let text = self.db.borrow_text(file);
        FileLayout::new(text.as_str(), text.lines(), self.tree(file))
    }

    /// The text at a place.
    pub fn text_at(&self, place: Location) -> &'a str {
        &self.db.borrow_text(place.file).as_str()[place.range]
    }

    /// The comment that documents what is declared by `name`.
    pub fn documentation(&self, name: Code) -> String {
        comments::documentation(&self.tree(name.unit.file), name.range().start())
    }

    /// `FILE:LINE`, for a message.
    pub fn label(&self, code: Code) -> String {
        place_label(self.db, code.location())
    }
}

/// The tree of a file as a root reads it. This needs no evaluation.
pub fn tree(db: &Database, walk: &Walk, file: File) -> SyntaxNode {
    db.parse(&walk.variant_of(file)).syntax()
}

/// The token at a cursor. Between two, a word beats punctuation.
pub fn token_at(tree: &SyntaxNode, offset: TextSize) -> Option<SyntaxToken> {
    ast::tokens_at(tree, offset).min_by_key(|token| match token.kind() {
        SyntaxKind::Ident | SyntaxKind::DagName | SyntaxKind::Bang | SyntaxKind::Directive => 0,
        SyntaxKind::String | SyntaxKind::Code | SyntaxKind::Int | SyntaxKind::BinaryInt => 1,
        kind if kind.is_keyword() => 1,
        kind => 2 + u8::from(kind.is_trivia()),
    })
}
