//! The files that someone is working on, and the few roots that are kept evaluated for them.

mod diagnostics;
mod roots;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashMap;
use td_eval::{Database, File, Purpose, Root, Session};
use td_project::{Choice, Found, Project};

pub use roots::Progress;

use crate::{Analysis, Cache};

/// How many roots stay in memory.
const LOADED_ROOTS: usize = 4;

struct Loaded {
    session: Session,
    cache: Cache,
    found: Found,
    /// The includes that were missing when the root's folders were last looked for.
    missing: Option<Vec<String>>,
}

pub struct Workspace {
    db: Database,
    project: Project,
    /// The one used last comes last.
    loaded: Vec<Loaded>,
    /// The root that each file is shown in. It stays as long as it includes the file.
    shown_in: FxHashMap<File, (PathBuf, Found)>,
    /// The roots that the user has switched to, the latest last.
    preferred: Vec<PathBuf>,
    interrupt: Arc<AtomicBool>,
}

impl Workspace {
    /// While `interrupt` is set, any long work stops.
    pub fn new(project: Project, interrupt: Arc<AtomicBool>) -> Workspace {
        Workspace {
            db: project.database(),
            project,
            loaded: Vec::new(),
            shown_in: FxHashMap::default(),
            preferred: Vec::new(),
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

    pub fn set_folders(&mut self, folders: &[PathBuf]) {
        self.project.set_folders(folders);
        self.look_again();
    }

    /// Lays an editor's text over a file.
    pub fn set_text(&mut self, file: File, text: String) {
        self.db.overlay(file, text);
        if self.is_settings(file) {
            self.look_again();
        }
    }

    /// Goes back to the file on disk.
    pub fn close(&mut self, file: File) {
        self.db.remove_overlay(file);
        self.shown_in.remove(&file);
        self.look_again();
    }

    /// Takes in the changes on disk, and says whether there were any.
    pub fn poll(&mut self) -> bool {
        let changed: bool = !self.project.poll(&mut self.db).is_empty();
        if changed {
            self.look_again();
        }
        changed
    }

    /// Makes the next use of each root check its folders and settings, and each orphan look for a root.
    pub fn look_again(&mut self) {
        self.project.forget_listings();
        self.loaded.iter_mut().for_each(|loaded| loaded.missing = None);
        let (db, project): (&Database, &Project) = (&self.db, &self.project);
        self.shown_in.retain(|&file, (_, found)| {
            !matches!(found, Found::Orphan | Found::Settings) && project.settings(db, db.path(file)).roots.is_empty()
        });
    }

    /// Drops every evaluation, after a fault may have left one half done.
    pub fn unload(&mut self) {
        self.loaded.clear();
    }

    /// The root that `file` is shown in, ready to be run.
    pub fn analysis(&mut self, file: File) -> Analysis<'_> {
        let index: usize = self.loaded_for(file);
        self.analysis_at(index)
    }

    fn analysis_at(&mut self, index: usize) -> Analysis<'_> {
        let Loaded { session, cache, .. } = &mut self.loaded[index];
        Analysis { db: &self.db, project: &self.project, session, cache }
    }

    /// Runs `work` on each root that is in memory, the one used last first.
    pub fn each_loaded<T>(&mut self, mut work: impl FnMut(&mut Analysis) -> T) -> Vec<T> {
        (0..self.loaded.len()).rev().map(|index| work(&mut self.analysis_at(index))).collect()
    }

    /// The root that `file` is shown in, and why.
    pub fn choice(&mut self, file: File) -> Choice {
        let index: usize = self.loaded_for(file);
        let found: Found = self.shown_in.get(&file).map_or(self.loaded[index].found, |&(_, found)| found);
        Choice { root: self.loaded[index].session.root().clone(), found }
    }

    /// Shows `file`, and the other files that it includes, in the root at `path`.
    pub fn switch_root(&mut self, file: File, path: &Path) -> Result<(), String> {
        let root: Root = self.project.root(&self.db, self.db.path(self.db.file(path)));
        let walk: Arc<td_eval::Walk> = self.db.walk(&root);
        if walk.inclusion_of(file).is_none() {
            return Err(format!("{} does not include {}", path.display(), self.db.path(file).display()));
        }
        self.shown_in.retain(|&shown, _| walk.inclusion_of(shown).is_none());
        self.preferred.retain(|earlier| *earlier != root.path);
        self.preferred.push(root.path);
        Ok(())
    }

    /// Whether showing `file` would have to find and evaluate a root from nothing.
    pub fn is_cold(&self, file: File) -> bool {
        !self.loaded.iter().any(|loaded| loaded.session.walk().inclusion_of(file).is_some())
    }

    /// The root that `file` was last shown in, if it has had to make room for others.
    pub fn unloaded_root(&self, file: File) -> Option<PathBuf> {
        self.shown_in
            .get(&file)
            .map(|(path, _)| path)
            .filter(|path| self.loaded.len() >= LOADED_ROOTS && self.position_of(path).is_none())
            .cloned()
    }

    pub fn is_settings(&self, file: File) -> bool {
        self.db.path(file).ends_with(td_project::SETTINGS_FILE)
    }

    fn position_of(&self, root: &Path) -> Option<usize> {
        self.loaded.iter().position(|loaded| loaded.session.root().path == root)
    }

    fn includes(&self, index: usize, file: File) -> bool {
        self.db.walk(self.loaded[index].session.root()).inclusion_of(file).is_some()
    }

    fn loaded_for(&mut self, file: File) -> usize {
        if let Some((path, found)) = self.shown_in.get(&file).cloned() {
            // An orphan moves to a root as soon as one that includes it is loaded.
            let adopted = |workspace: &Workspace, own: usize| -> bool {
                found == Found::Orphan && (0..own).any(|index| workspace.includes(index, file))
            };
            let index: usize = self.load(&path, found);
            if self.includes(index, file) && !adopted(self, index) {
                return index;
            }
        }
        let (path, found): (PathBuf, Found) = self.choose(file);
        self.shown_in.insert(file, (path.clone(), found));
        self.load(&path, found)
    }

    fn choose(&mut self, file: File) -> (PathBuf, Found) {
        let includes =
            |path: &&PathBuf| -> bool { self.db.walk(&self.project.root(&self.db, path)).inclusion_of(file).is_some() };
        if let Some(path) = self.preferred.iter().rev().find(includes) {
            return (path.clone(), Found::Chosen);
        }
        let in_memory = || -> Option<Choice> {
            let index: usize = (0..self.loaded.len())
                .rev()
                .find(|&index| self.loaded[index].found != Found::Orphan && self.includes(index, file))?;
            let found: Found =
                Some(self.loaded[index].found).filter(|&found| found != Found::StandsAlone).unwrap_or(Found::Includer);
            Some(Choice { root: self.loaded[index].session.root().clone(), found })
        };
        let choice: Choice = self
            .project
            .configured_root(&self.db, file)
            .or_else(in_memory)
            .unwrap_or_else(|| self.project.find_root(&self.db, file));
        (choice.root.path, choice.found)
    }

    /// Puts the root at `path` last in `loaded`, with its folders up to date.
    fn load(&mut self, path: &Path, found: Found) -> usize {
        let mut loaded: Loaded = match self.position_of(path) {
            Some(index) => self.loaded.remove(index),
            None => {
                Loaded { session: self.new_session(Root::new(path)), cache: Cache::default(), found, missing: None }
            }
        };
        let missing = |root: &Root| -> Vec<String> {
            self.db.walk(root).missing().map(|(_, include)| include.path.clone()).collect()
        };
        if loaded.missing.as_ref().is_none_or(|known| *known != missing(loaded.session.root())) {
            loaded.session.set_root(self.project.root(&self.db, path));
            loaded.missing = Some(missing(loaded.session.root()));
        }
        if self.loaded.len() >= LOADED_ROOTS {
            self.loaded.remove(0);
        }
        self.loaded.push(loaded);
        self.loaded.len() - 1
    }

    fn new_session(&self, root: Root) -> Session {
        let mut session: Session = Session::new(root, Purpose::Interactive);
        session.set_interrupt(self.interrupt.clone());
        session
    }
}
