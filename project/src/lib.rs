//! The only library that touches the disk: files, settings, roots and include folders.
//!
//! Every text is read through the [`Database`], so that an unsaved buffer counts and
//! [`Project::poll`] notices a change to anything that an answer was built on.

mod cmake;
mod compile_commands;
mod disk;
mod git;
mod graph;
mod headers;
mod includes;
mod installed;
mod relatives;
mod roots;
mod settings;
mod version;
mod write;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use td_eval::{Database, File};

pub use disk::{RealDisk, decode};
pub use git::Revision;
pub use graph::td_files;
pub use roots::{Choice, Found};
pub use settings::{Level, RootSettings, SETTINGS_FILE, Settings};
pub use write::{Rewrite, write_all};

/// What the command line says. It beats the settings and whatever is found.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// If there are any, includes are searched exactly as llvm-tblgen does.
    pub include_dirs: Vec<PathBuf>,
    pub defines: Vec<String>,
    pub llvm_version: Option<u32>,
}

pub struct Project {
    disk: Arc<RealDisk>,
    /// The folders that an editor has open.
    folders: Vec<PathBuf>,
    /// The same as the editor spells them, which may be through links.
    spellings: Vec<PathBuf>,
    overrides: Overrides,
    listings: Mutex<graph::Listings>,
    surveys: Mutex<relatives::Surveys>,
    compile_commands: Mutex<compile_commands::Cache>,
    installed: installed::Installed,
}

impl Project {
    pub fn new(folders: &[PathBuf], overrides: Overrides) -> Project {
        let mut project: Project = Project {
            disk: Arc::default(),
            folders: Vec::new(),
            spellings: Vec::new(),
            overrides,
            listings: Mutex::default(),
            surveys: Mutex::default(),
            compile_commands: Mutex::default(),
            installed: installed::Installed::default(),
        };
        project.set_folders(folders);
        project
    }

    pub fn set_folders(&mut self, folders: &[PathBuf]) {
        self.folders = folders.iter().map(|folder| disk::canonical(folder)).collect();
        self.spellings = folders.to_vec();
    }

    /// A real path as the editor would spell it, so that it does not open the file a second time.
    pub fn as_opened(&self, path: &Path) -> PathBuf {
        let mut folders = self.folders.iter().zip(&self.spellings);
        let spelled = |(real, spelling): (&PathBuf, &PathBuf)| -> Option<PathBuf> {
            Some(spelling.components().chain(path.strip_prefix(real).ok()?.components()).collect())
        };
        folders.find_map(spelled).unwrap_or_else(|| path.to_owned())
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// An empty database that reads from the disk.
    pub fn database(&self) -> Database {
        Database::new(self.disk.clone())
    }

    /// Reads again the files that changed on disk, and returns them. It costs one `stat` a file.
    pub fn poll(&self, db: &mut Database) -> Vec<File> {
        let suspects: Vec<File> =
            db.files().into_iter().filter(|&file| self.disk.may_have_changed(db.path(file))).collect();
        suspects.into_iter().filter(|&file| db.reread(file)).collect()
    }

    /// Whether the file belongs to an installed LLVM, which is not the user's to edit.
    pub fn is_installed(&self, path: &Path) -> bool {
        self.installed.holds(path)
    }

    /// The folder within which to look for the files that belong with `path`.
    pub fn top_of(&self, path: &Path) -> PathBuf {
        let folder: &Path = path.parent().unwrap_or(path);
        let open: Option<&Path> = self.folders.iter().map(PathBuf::as_path).filter(|open| path.starts_with(open)).min();
        let marked = |marker: &str| -> Option<&Path> {
            folder.ancestors().find(|above| above.parent().is_some() && above.join(marker).exists())
        };
        // An editor may have only a part of a checkout open.
        let checkout: Option<&Path> = marked("llvm/include/llvm")
            .or_else(|| open.is_none().then(|| marked(SETTINGS_FILE).or_else(|| marked(".git")))?);
        open.into_iter().chain(checkout).min().unwrap_or(folder).to_owned()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The text of a file, if it has one.
fn text_of(db: &Database, path: &Path) -> Option<Arc<td_eval::Text>> {
    db.file(path).content(db).clone().ok()
}
