//! The salsa database: files, their trees and lowered statements, and each root's include walk.

pub mod hir;
mod lower;
mod steps;
mod text;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use salsa::Setter;
use td_syntax::Parse;
use td_syntax::preprocess::{Directive, Host, Regions};

pub(crate) use steps::lone_value;
pub use steps::{Lowered, Step};
pub use text::{Decoding, Text};
pub use walk::{Include, Inclusion, Root, Walk};

/// Why a file has no text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Absent,
    Refused(String),
}

pub type Content = Result<Arc<Text>, Unreadable>;

/// Where files come from. This crate does no I/O of its own.
pub trait Disk: Send + Sync {
    /// The one path by which a file is known, however it was reached.
    fn canonical(&self, path: &Path) -> PathBuf;
    fn read(&self, path: &Path) -> Content;
}

/// A disk without files, for sources that are given as text.
pub struct NoDisk;

impl Disk for NoDisk {
    fn canonical(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn read(&self, _: &Path) -> Content {
        Err(Unreadable::Absent)
    }
}

#[salsa::input(debug)]
pub struct File {
    #[returns(deref)]
    pub path: PathBuf,
    #[returns(ref)]
    pub content: Content,
    /// Its text was given by [`Database::overlay`], and hides what the disk holds.
    #[returns(copy)]
    pub overlaid: bool,
    #[returns(ref)]
    history: History,
}

/// The last tree of an edited file and its statements. It saves work and never changes an answer.
#[derive(Debug, Default)]
pub struct History(Mutex<Option<(Arc<Text>, Parse)>>, Mutex<Option<(Parse, steps::ByNode)>>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[salsa::db]
trait Db: salsa::Database {
    fn lookup(&self, path: &Path) -> File;
}

#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Database>,
    disk: Arc<dyn Disk>,
    files: Arc<Mutex<FxHashMap<PathBuf, File>>>,
    revision: u64,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn lookup(&self, path: &Path) -> File {
        self.file(path)
    }
}

impl Database {
    pub fn new(disk: Arc<dyn Disk>) -> Database {
        Database { storage: salsa::Storage::default(), disk, files: Arc::default(), revision: 0 }
    }

    /// An independent database with the same texts, in which edits can be tried.
    pub fn fork(&self) -> Database {
        let fork: Database = Database::new(self.disk.clone());
        for file in self.files() {
            let path: PathBuf = file.path(self).to_owned();
            let copy: File =
                File::new(&fork, path.clone(), file.content(self).clone(), file.overlaid(self), History::default());
            lock(&fork.files).insert(path, copy);
        }
        fork
    }

    /// The file at `path`, read on first use. It need not exist.
    pub fn file(&self, path: &Path) -> File {
        let mut files: MutexGuard<_> = lock(&self.files);
        if let Some(&file) = files.get(path) {
            return file;
        }
        let canonical: PathBuf = self.disk.canonical(path);
        let file: File = *files
            .entry(canonical)
            .or_insert_with_key(|path| File::new(self, path.clone(), self.disk.read(path), false, History::default()));
        files.insert(path.to_owned(), file);
        file
    }

    /// Every file that has been asked for.
    pub fn files(&self) -> Vec<File> {
        lock(&self.files).iter().filter(|(path, file)| file.path(self) == *path).map(|(_, &file)| file).collect()
    }

    pub fn path(&self, file: File) -> &Path {
        file.path(self)
    }

    /// The file's text, which is empty if it cannot be read.
    pub fn text(&self, file: File) -> Arc<Text> {
        file.content(self).clone().unwrap_or_default()
    }

    /// Grows whenever a text changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Lays `text` over the file.
    pub fn overlay(&mut self, file: File, text: impl Into<String>) {
        self.overlay_content(file, Ok(Arc::new(Text::new(text))));
    }

    pub fn overlay_content(&mut self, file: File, content: Content) {
        if !file.overlaid(self) {
            file.set_overlaid(self).to(true);
            self.revision += 1;
        }
        self.set_content(file, content);
    }

    /// Goes back to what the disk holds.
    pub fn remove_overlay(&mut self, file: File) {
        file.set_overlaid(self).to(false);
        self.reread(file);
    }

    /// Reads the file again unless it is overlaid, and says whether it changed.
    pub fn reread(&mut self, file: File) -> bool {
        !file.overlaid(self) && self.set_content(file, self.disk.read(file.path(self)))
    }

    fn set_content(&mut self, file: File, content: Content) -> bool {
        let changed: bool = *file.content(self) != content;
        if changed {
            _ = file.set_content(self).to(content);
            self.revision += 1;
        }
        changed
    }

    pub fn walk(&self, root: &Root) -> Arc<Walk> {
        walk::walk(self, self.file(&root.path), root.clone()).clone()
    }

    pub fn parse(&self, variant: &Variant) -> Parse {
        parse(self, variant.file, variant.answers.clone()).clone()
    }

    pub fn lowered(&self, variant: &Variant) -> Arc<Lowered> {
        lowered(self, variant.file, variant.answers.clone()).clone()
    }

    pub fn regions(&self, variant: &Variant) -> Regions {
        regions(&self.text(variant.file), &variant.answers)
    }

    /// The variant's tree if its text were `edited`.
    pub fn parse_with(&self, variant: &Variant, edited: &Text) -> Parse {
        let inactive: Vec<td_syntax::TextRange> = regions(edited, &variant.answers).inactive;
        self.parse(variant).reparse(self.text(variant.file).as_str(), edited.as_str(), &inactive)
    }

    pub(crate) fn lowered_with(&self, variant: &Variant, edited: &Text) -> Lowered {
        let parse: Parse = self.parse_with(variant, edited);
        let known: MutexGuard<_> = lock(&variant.file.history(self).1);
        Lowered::of_tree(edited.as_str(), &parse, known.as_ref().map_or(&steps::ByNode::default(), |(_, known)| known))
            .0
    }
}

/// A file, with the answer to each `#ifdef` that it asks. Answers that it lacks are "no".
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub file: File,
    pub answers: Vec<bool>,
}

struct Answers<'a>(std::slice::Iter<'a, bool>);

impl Host for Answers<'_> {
    fn is_defined(&mut self, _: &str) -> bool {
        self.0.next() == Some(&true)
    }

    fn define(&mut self, _: &str, _: Directive) {}

    fn include(&mut self, _: &str, _: Directive) {}
}

fn regions(text: &Text, answers: &[bool]) -> Regions {
    text.directives.run(text.as_str(), &mut Answers(answers.iter()))
}

#[salsa::tracked(no_eq, returns(ref))]
fn parse(db: &dyn Db, file: File, answers: Vec<bool>) -> Parse {
    let text: Arc<Text> = file.content(db).clone().unwrap_or_default();
    let Regions { inactive, .. } = regions(&text, &answers);
    // The second inclusion of a guarded file must not displace the tree that edits build on.
    if inactive.iter().map(|region| usize::from(region.len())).sum::<usize>() > text.as_str().len() / 2 {
        return Parse::new(text.as_str(), &inactive);
    }
    let mut last: MutexGuard<_> = lock(&file.history(db).0);
    let parse: Parse = match &*last {
        Some((old, parse)) => parse.reparse(old.as_str(), text.as_str(), &inactive),
        None => Parse::new(text.as_str(), &inactive),
    };
    *last = Some((text, parse.clone()));
    parse
}

#[salsa::tracked(no_eq, returns(ref))]
fn lowered(db: &dyn Db, file: File, answers: Vec<bool>) -> Arc<Lowered> {
    let text: Arc<Text> = file.content(db).clone().unwrap_or_default();
    if !file.overlaid(db) {
        return Arc::new(Lowered::of_text(text.as_str(), &regions(&text, &answers).inactive));
    }
    let parse: &Parse = parse(db, file, answers);
    let mut last: MutexGuard<_> = lock(&file.history(db).1);
    let (lowered, seen): (Lowered, steps::ByNode) =
        Lowered::of_tree(text.as_str(), parse, last.as_ref().map_or(&steps::ByNode::default(), |(_, known)| known));
    if !seen.is_empty() {
        // The tree is kept so that no other node can take one of these addresses.
        *last = Some((parse.clone(), seen));
    }
    Arc::new(lowered)
}
