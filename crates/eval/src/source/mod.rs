//! The salsa database: files, their trees and lowered statements, and each root's include walk.

mod disk;
mod files;
pub mod hir;
mod lower;
mod roots;
mod steps;
mod text;
mod walk;

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use td_syntax::Parse;
use td_syntax::preprocess::{Directive, Host, Regions};

pub use disk::{Disk, FileKind, FileRewrite, FolderEntry, MemoryDisk, Stamp, Status, follow_links};
pub use files::{Content, File, Poll, Unreadable};
use roots::LoadedRoots;
pub(crate) use steps::lone_value;
pub use steps::{FileStep, Lowered};
pub use text::{Decoding, Text};
pub use walk::{Include, Inclusion, Root, Walk};

use crate::lock;

/// The last tree of an edited file and its statements. It saves work and never changes an answer.
#[derive(Debug, Default)]
pub struct History(
    Mutex<Option<(Arc<Text>, Parse)>>,
    Mutex<Option<(Parse, steps::ByNode)>>,
);

impl Clone for History {
    fn clone(&self) -> History {
        History(
            Mutex::new(lock(&self.0).clone()),
            Mutex::new(lock(&self.1).clone()),
        )
    }
}

/// What a salsa query is given, in this crate or another.
#[salsa::db]
pub trait Db: salsa::Database {
    /// The database behind a query.
    fn database(&self) -> &Database;
}

/// The files and all that is derived from them. Clones share it, and a change waits until they are dropped.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Database>,
    disk: Arc<dyn Disk>,
    table: Arc<Mutex<files::PathTable>>,
    globals: Arc<OnceLock<files::Globals>>,
    revision: u64,
    loaded: Arc<Mutex<LoadedRoots>>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn database(&self) -> &Database {
        self
    }
}

impl Database {
    /// A database that reads its files from `disk`.
    pub fn new(disk: Arc<dyn Disk>) -> Database {
        Database {
            storage: salsa::Storage::default(),
            disk,
            table: Arc::default(),
            globals: Arc::default(),
            revision: 0,
            loaded: Arc::default(),
        }
    }

    /// A database over an empty disk, for sources that are given as text.
    pub fn in_memory() -> Database {
        Database::new(Arc::new(MemoryDisk::default()))
    }

    /// An independent database with the same texts and memos, which later changes do not reach.
    pub fn fork(&self) -> Database {
        let fork = self.fork_files();
        self.copy_roots_to(&fork);
        fork
    }

    /// The same without any loaded root.
    pub fn fork_files(&self) -> Database {
        let mut fork = Database::new(self.disk.clone());
        self.copy_files_to(&mut fork);
        fork
    }

    /// The disk itself, for what no query depends on, such as writing.
    pub fn disk(&self) -> &Arc<dyn Disk> {
        &self.disk
    }

    /// A file's whole path, without links.
    pub fn path(&self, file: File) -> &Path {
        file.path(self)
    }

    /// A file's name without its folder.
    pub fn name(&self, file: File) -> Cow<'_, str> {
        name_of(self.path(file))
    }

    /// The whole path that a path leads to, without links.
    pub fn real_path(&self, path: &Path) -> &Path {
        self.path(self.file(path))
    }

    /// The file's text, which is empty if it cannot be read.
    pub fn text(&self, file: File) -> Arc<Text> {
        file.content(self).clone().unwrap_or_default()
    }

    /// The same, for as long as the database is not changed.
    pub fn borrow_text(&self, file: File) -> &Text {
        static EMPTY: std::sync::LazyLock<Text> = std::sync::LazyLock::new(Text::default);
        file.content(self).as_deref().unwrap_or(&EMPTY)
    }

    /// Grows whenever an input changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The files that a root reads, in order.
    pub fn walk(&self, root: &Root) -> Arc<Walk> {
        walk::walk(self, self.file(&root.path), root.clone()).clone()
    }

    /// The tree of one reading of a file.
    pub fn parse(&self, variant: &Variant) -> Parse {
        parse(self, variant.file, variant.answers.clone()).clone()
    }

    /// The statements of one reading of a file.
    pub fn lowered(&self, variant: &Variant) -> Arc<Lowered> {
        lowered(self, variant.file, variant.answers.clone()).clone()
    }

    /// What is switched off in one reading of a file.
    pub fn regions(&self, variant: &Variant) -> Regions {
        regions(&self.text(variant.file), &variant.answers)
    }

    /// The variant's tree if its text were `edited`.
    pub fn parse_with(&self, variant: &Variant, edited: &Text) -> Parse {
        let inactive = regions(edited, &variant.answers).inactive;
        self.parse(variant)
            .reparse(self.text(variant.file).as_str(), edited.as_str(), &inactive)
    }

    pub(crate) fn lowered_with(&self, variant: &Variant, edited: &Text) -> Lowered {
        let parse = self.parse_with(variant, edited);
        let known = lock(&variant.file.history(self).1);
        Lowered::of_tree(
            edited.as_str(),
            &parse,
            known
                .as_ref()
                .map_or(&steps::ByNode::default(), |(_, known)| known),
        )
        .0
    }
}

/// The last part of a path, for a message.
pub fn name_of(path: &Path) -> Cow<'_, str> {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
}

/// A file, with the answer to each `#ifdef` that it asks. Answers that it lacks are "no".
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The file.
    pub file: File,
    /// Whether each macro that it asks about is defined, in the order of asking.
    pub answers: Vec<bool>,
}

struct IfdefAnswers<'a>(std::slice::Iter<'a, bool>);

impl Host for IfdefAnswers<'_> {
    fn is_defined(&mut self, _: &str) -> bool {
        self.0.next() == Some(&true)
    }

    fn define(&mut self, _: &str, _: Directive) {}

    fn include(&mut self, _: &str, _: Directive) {}
}

fn regions(text: &Text, answers: &[bool]) -> Regions {
    text.directives
        .run(text.as_str(), &mut IfdefAnswers(answers.iter()))
}

#[salsa::tracked(no_eq, returns(ref))]
fn parse(db: &dyn Db, file: File, answers: Vec<bool>) -> Parse {
    let text = file.content(db).clone().unwrap_or_default();
    let Regions { inactive, .. } = regions(&text, &answers);
    // The second inclusion of a guarded file must not displace the tree that edits build on.
    if inactive
        .iter()
        .map(|region| usize::from(region.len()))
        .sum::<usize>()
        > text.as_str().len() / 2
    {
        return Parse::new(text.as_str(), &inactive);
    }
    let mut last = lock(&file.history(db).0);
    let parse = match &*last {
        Some((old, parse)) => parse.reparse(old.as_str(), text.as_str(), &inactive),
        None => Parse::new(text.as_str(), &inactive),
    };
    *last = Some((text, parse.clone()));
    parse
}

#[salsa::tracked(no_eq, returns(ref))]
fn lowered(db: &dyn Db, file: File, answers: Vec<bool>) -> Arc<Lowered> {
    let text = file.content(db).clone().unwrap_or_default();
    if !file.overlaid(db) {
        return Arc::new(Lowered::of_text(
            text.as_str(),
            &regions(&text, &answers).inactive,
        ));
    }
    let parse = parse(db, file, answers);
    let mut last = lock(&file.history(db).1);
    let (lowered, seen) = Lowered::of_tree(
        text.as_str(),
        parse,
        last.as_ref()
            .map_or(&steps::ByNode::default(), |(_, known)| known),
    );
    if !seen.is_empty() {
        // The tree is kept so that no other node can take one of these addresses.
        *last = Some((parse.clone(), seen));
    }
    Arc::new(lowered)
}
