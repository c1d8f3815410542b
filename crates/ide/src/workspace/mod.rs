//! The files that someone is working on, and the few roots that are kept evaluated for them.

mod choice;
mod diagnostics;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use td_checks::Latest;
use td_eval::{Database, File, Poll, Root};
use td_project::{Choice, Project};
use td_sema::{Analysis, RootView};

pub use choice::root_for;

/// How many roots stay in memory.
const LOADED_ROOTS: usize = 4;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Records.
    TableGen,
    /// It is a `tablegen.toml`.
    Settings,
    /// It may use generated names.
    Cpp,
}

/// A file that has an editor's text laid over it.
#[derive(Clone)]
struct OpenFile {
    file: File,
    /// Its folder as the editor spells it, if that is through a link.
    linked_folder: Option<PathBuf>,
    /// The disk has had it at some time since it was opened.
    was_on_disk: bool,
    /// What the editor takes it for.
    language: Option<Language>,
}

/// The open files, and the roots that they are shown in.
///
/// A clone is for another thread to read. It shares the database, so a change to the original
/// interrupts that thread, and waits until the clone is dropped.
#[derive(Clone)]
pub struct Workspace {
    db: Database,
    project: Project,
    /// The folders that the user has opened.
    folders: Vec<PathBuf>,
    /// In the order in which they were opened.
    open: Vec<OpenFile>,
    /// The roots that the user has switched to, the latest last.
    preferred: Vec<PathBuf>,
    /// The root of each file that has been asked about, and the database's revision for which they hold.
    choices: RefCell<(u64, FxHashMap<File, Choice>)>,
    /// What the lints last found in each root.
    findings: FxHashMap<Root, Arc<Latest>>,
}

impl Workspace {
    /// A workspace in which no file is open.
    pub fn new(db: Database, project: Project) -> Workspace {
        Workspace {
            db,
            folders: project.folders().to_vec(),
            project,
            open: Vec::new(),
            preferred: Vec::new(),
            choices: RefCell::default(),
            findings: FxHashMap::default(),
        }
    }

    /// A copy that later changes do not reach. Its [`File`]s are its own.
    pub fn fork(&self) -> Workspace {
        let db = self.db.fork();
        let own = |file: File| db.file(self.db.path(file));
        let open = self.open.iter().map(|open| OpenFile {
            file: own(open.file),
            ..open.clone()
        });
        let findings = self
            .findings
            .iter()
            .map(|(root, latest)| (root.clone(), Arc::new(latest.for_fork(own))));
        Workspace {
            open: open.collect(),
            findings: findings.collect(),
            folders: self.folders.clone(),
            preferred: self.preferred.clone(),
            ..Workspace::new(db.clone(), self.project.clone())
        }
    }

    /// The files.
    pub fn db(&self) -> &Database {
        &self.db
    }

    /// The files, to lay texts over that are in no editor.
    pub fn db_mut(&mut self) -> &mut Database {
        &mut self.db
    }

    /// The settings, the builds and the roots.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The folders that the user has opened, as the editor spells them.
    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// Replaces the folders that the user has opened.
    pub fn set_folders(&mut self, folders: &[PathBuf]) {
        self.folders = folders.to_vec();
        self.update_project();
    }

    /// Adds the folders of files that were opened through links. Such a file belongs to the
    /// checkout that the link is in, open or not.
    fn update_project(&mut self) {
        let mut folders = self.folders.clone();
        for folder in self
            .open
            .iter()
            .filter_map(|open| open.linked_folder.as_ref())
        {
            if !folders.iter().any(|known| folder.starts_with(known)) {
                folders.push(folder.clone());
            }
        }
        self.project = self.project.with_folders(&folders);
        self.choices.take();
    }

    /// Lays an editor's text over the file at `path`, which is open from then on.
    pub fn set_text(&mut self, path: &Path, text: String) -> File {
        let file = self.db.file(path);
        self.db.overlay(file, text);
        if self.open.iter().all(|open| open.file != file) {
            let linked_folder = path
                .parent()
                .filter(|_| self.db.path(file) != path)
                .map(Path::to_owned);
            self.open.push(OpenFile {
                file,
                linked_folder,
                language: None,
                was_on_disk: file.is_on_disk(&self.db),
            });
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
    pub fn unload(&self) {
        for root in self.db.loaded_roots() {
            self.db.unload(&root);
        }
    }

    /// Unloads a root, and lets another start from its memos.
    pub fn replace_root(&self, old: &Root, new: &Root) {
        if self.db.is_loaded(old) && !old.is_same_as(new) {
            self.db.start_from(new, &self.db.session(old));
            self.db.unload(old);
        }
    }

    /// The root that `file` is shown in. It is now the last to make room for another.
    pub fn view(&self, file: File) -> RootView<'_> {
        self.view_of(self.choice(file).root)
    }

    /// The same for any root.
    pub fn view_of(&self, root: Root) -> RootView<'_> {
        make_room(&self.db, &root);
        RootView {
            db: &self.db,
            project: &self.project,
            root,
        }
    }

    /// The root that `file` is shown in, evaluated.
    pub fn analysis(&self, file: File) -> Analysis<'_> {
        self.view(file).analysis()
    }

    /// Says what an open file holds, whatever its name ends in.
    pub fn set_language(&mut self, file: File, language: Language) {
        for open in self.open.iter_mut().filter(|open| open.file == file) {
            open.language = Some(language);
        }
        self.choices.take();
    }

    /// What a file holds.
    pub fn language(&self, file: File) -> Language {
        let path = self.db.path(file);
        match self
            .open
            .iter()
            .find(|open| open.file == file)
            .and_then(|open| open.language)
        {
            _ if path.ends_with(td_project::SETTINGS_FILE) => Language::Settings,
            Some(language) => language,
            None if td_project::is_cpp(path) => Language::Cpp,
            None => Language::TableGen,
        }
    }
}

/// Makes `root` the last to be unloaded, and unloads those that are too many.
fn make_room(db: &Database, root: &Root) {
    db.session(root);
    for old in db.loaded_roots().iter().rev().skip(LOADED_ROOTS) {
        db.unload(old);
    }
}
