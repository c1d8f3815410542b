//! The files that someone is working on, and the few roots that are kept evaluated for them.

mod choice;
mod diagnostics;
mod roots;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashMap;
use td_eval::{Database, File, Poll, Root};
use td_project::{Choice, Project};

pub use diagnostics::include_marks;
pub use roots::Progress;

use crate::{Analysis, Cache};

/// How many roots stay in memory.
const LOADED_ROOTS: usize = 4;

/// A file that has an editor's text laid over it.
struct OpenFile {
    file: File,
    /// Its folder as the editor spells it, if that is through a link.
    linked_folder: Option<PathBuf>,
    /// The disk has had it at some time since it was opened.
    was_on_disk: bool,
}

pub struct Workspace {
    db: Database,
    project: Project,
    /// The folders that the user has opened.
    folders: Vec<PathBuf>,
    /// In the order in which they were opened.
    open: Vec<OpenFile>,
    current: Option<td_eval::Snapshot>,
    caches: FxHashMap<PathBuf, Cache>,
    /// The roots that the user has switched to, the latest last.
    preferred: Vec<PathBuf>,
    /// The root of each file that has been asked about, and the database's revision for which they hold.
    choices: (u64, FxHashMap<File, Choice>),
    interrupt: Arc<AtomicBool>,
}

impl Workspace {
    /// While `interrupt` is set, any long work stops.
    pub fn new(db: Database, project: Project, interrupt: Arc<AtomicBool>) -> Workspace {
        Workspace {
            db,
            folders: project.folders().to_vec(),
            project,
            open: Vec::new(),
            current: None,
            caches: Default::default(),
            preferred: Vec::new(),
            choices: Default::default(),
            interrupt,
        }
    }

    pub fn db(&self) -> &Database {
        &self.db
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The flag for a session of the caller's own.
    pub fn interrupt(&self) -> Arc<AtomicBool> {
        self.interrupt.clone()
    }

    pub fn check_interrupt(&self) -> Result<(), td_eval::Interrupted> {
        if self.interrupt.load(std::sync::atomic::Ordering::Relaxed) { Err(td_eval::Interrupted) } else { Ok(()) }
    }

    /// The folders that the user has opened, as the editor spells them.
    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    pub fn set_folders(&mut self, folders: &[PathBuf]) {
        self.folders = folders.to_vec();
        self.update_project();
    }

    /// A file that is opened through a link belongs to the checkout that the link is in, open or not.
    fn update_project(&mut self) {
        let mut folders = self.folders.clone();
        for folder in self.open.iter().filter_map(|open| open.linked_folder.as_ref()) {
            if !folders.iter().any(|known| folder.starts_with(known)) {
                folders.push(folder.clone());
            }
        }
        self.project = self.project.with_folders(&folders);
        self.choices.1.clear();
    }

    /// Lays an editor's text over the file at `path`, which is open from then on.
    pub fn set_text(&mut self, path: &Path, text: String) -> File {
        let file = self.db.file(path);
        self.db.overlay(file, text);
        if self.open.iter().all(|open| open.file != file) {
            let linked_folder = path.parent().filter(|_| self.db.path(file) != path).map(Path::to_owned);
            self.open.push(OpenFile { file, linked_folder, was_on_disk: file.is_on_disk(&self.db) });
            self.update_project();
        }
        file
    }

    /// Goes back to the file on disk.
    pub fn close(&mut self, file: File) {
        self.db.remove_overlay(file);
        self.open.retain(|open| open.file != file);
        self.update_project();
    }

    /// Takes in the changes on disk, and says whether there were any.
    pub fn poll(&mut self, depth: Poll) -> bool {
        let changed = !self.db.poll(depth).is_empty();
        for open in &mut self.open {
            open.was_on_disk |= open.file.is_on_disk(&self.db);
        }
        changed
    }

    /// Drops every evaluation, after a fault may have left one half done.
    pub fn unload(&mut self) {
        self.current = None;
    }

    /// The root that `file` is shown in, ready to be run.
    pub fn analysis(&mut self, file: File) -> Analysis<'_> {
        let root = self.choice(file).root;
        self.analysis_of(&root)
    }

    fn analysis_of(&mut self, root: &Root) -> Analysis<'_> {
        self.current = None;
        let session = self.current.insert(self.db.snapshot(root));
        for old in self.db.loaded_roots().iter().rev().skip(LOADED_ROOTS) {
            self.db.unload(old);
        }
        Analysis {
            db: &self.db,
            project: &self.project,
            session,
            cache: self.caches.entry(root.path.clone()).or_default(),
        }
    }

    /// Runs `work` on each root that is in memory.
    pub fn each_loaded<T>(&mut self, mut work: impl FnMut(&mut Analysis) -> T) -> Vec<T> {
        self.db.loaded_roots().iter().map(|root| work(&mut self.analysis_of(root))).collect()
    }

    /// Whether the root is in memory.
    pub fn is_loaded(&self, root: &Root) -> bool {
        self.db.is_loaded(root)
    }

    /// Whether all of this many roots stay in memory.
    pub fn has_room_for(roots: usize) -> bool {
        roots <= LOADED_ROOTS
    }

    pub fn is_settings(&self, file: File) -> bool {
        self.db.path(file).ends_with(td_project::SETTINGS_FILE)
    }
}
