//! What every feature works on: one root's snapshot, with the files and the project around it.

use std::sync::LazyLock;

use rayon::iter::{ParallelBridge, ParallelIterator};
use td_eval::{Database, File, Location, Root, Snapshot, Walk};
use td_project::Project;
use td_syntax::{FileLayout, SyntaxKind, SyntaxNode, SyntaxToken, TextSize, ast, comments};

use crate::{Code, RootView, place_label};

/// Each root that is evaluated at once takes a few hundred megabytes.
const MOST_THREADS: usize = 4;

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

/// Is told how many roots have been started, out of how many, and which is next.
pub type Progress<'a> = &'a (dyn Fn(usize, usize, &Root) + Sync);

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

/// Runs `work` for each root, several side by side, and returns the results in the roots' order.
/// A root that `work` loads is unloaded again.
pub fn in_roots<T: Send>(
    db: &Database,
    roots: &[Root],
    progress: Progress,
    work: impl Fn(&Database, &Root) -> T + Sync,
) -> Vec<T> {
    static POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
        let threads = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MOST_THREADS);
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(16 << 20)
            .build()
            .ok()
    });
    let interrupt = td_eval::current_interrupt();
    let in_root = |db: &mut Database, (index, root): (usize, &Root)| {
        progress(index, roots.len(), root);
        let was_loaded = db.is_loaded(root);
        let result = td_eval::interruptibly(&interrupt, || {
            td_eval::checkpoint();
            work(db, root)
        });
        if !was_loaded {
            db.unload(root);
        }
        result.map(|result| (index, result))
    };
    let mut db = db.clone();
    let jobs = roots.iter().enumerate();
    let results: Result<Vec<_>, _> = match POOL.as_ref().filter(|_| roots.len() > 1) {
        Some(pool) => pool.install(|| jobs.par_bridge().map_with(db, in_root).collect()),
        None => jobs.map(|job| in_root(&mut db, job)).collect(),
    };
    let mut results = results.unwrap_or_else(|interrupted| interrupted.unwind());
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
