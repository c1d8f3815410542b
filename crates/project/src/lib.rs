//! Which files belong together: listings, settings, build files, the include graph, roots and
//! their include folders.
//!
//! Every answer is a salsa query over [`td_eval::File`]s, so an unsaved buffer counts, and a poll of
//! the database is all that keeps the answers true. The only I/O is in the two [`td_eval::Disk`]s.

mod builds;
mod checkout;
mod disk;
mod explain;
mod git;
mod graph;
mod ignored;
mod includable;
mod includes;
mod installed;
mod listing;
mod rewrite;
mod roots;
mod settings;
mod sources;
mod unclosed;
mod version;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use td_eval::{Database, Text};

pub use disk::{RealDisk, absolute, from_here, read_text};
pub use git::Revision;
pub use installed::is_installed;
pub use listing::{CutShort, td_files};
pub use rewrite::rewrite;
pub use roots::{Choice, RootReason, RootSearch};
pub use settings::{Level, RootSettings, SETTINGS_FILE, Settings};
pub use sources::{cpp_files, is_cpp, is_fragment, is_header};

/// What the command line says. It beats the settings and whatever is found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Overrides {
    /// Searched before any others.
    pub include_dirs: Vec<PathBuf>,
    /// Search only the working folder and `include_dirs`, as llvm-tblgen does, and read no settings.
    pub is_exact: bool,
    /// Macros to define in every root.
    pub defines: Vec<String>,
    /// The major version to read every root in.
    pub llvm_version: Option<u32>,
}

/// What the user has pointed at. It is part of each query's key, so it works with any database.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Project {
    /// The folders that are open, as the user spells them, which may be through links.
    folders: Arc<[PathBuf]>,
    overrides: Arc<Overrides>,
}

impl Project {
    /// A project of these folders.
    pub fn new(folders: &[PathBuf], overrides: Overrides) -> Project {
        Project {
            folders: folders.into(),
            overrides: Arc::new(overrides),
        }
    }

    /// The same project with other folders open.
    pub fn with_folders(&self, folders: &[PathBuf]) -> Project {
        Project {
            folders: folders.into(),
            overrides: self.overrides.clone(),
        }
    }

    /// The same project with the folders open that these paths of a command line are, or are in.
    pub fn with_paths(&self, db: &Database, paths: &[impl AsRef<Path>]) -> Project {
        let mut folders = Vec::new();
        for path in paths {
            let mut folder = absolute(path.as_ref());
            if !db.file(&folder).is_folder(db) {
                folder.pop();
            }
            folders.push(folder);
        }
        folders.sort();
        folders.dedup();
        self.with_folders(&folders)
    }

    /// The open folders, as the user spells them.
    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// A real path as the editor would spell it, so that it does not open the file a second time.
    pub fn as_opened(&self, db: &Database, path: &Path) -> PathBuf {
        let spelled = |path: &Path| {
            self.folders.iter().find_map(|folder| {
                let below = path.strip_prefix(db.real_path(folder)).ok()?;
                Some(
                    folder
                        .components()
                        .chain(below.components())
                        .collect::<PathBuf>(),
                )
            })
        };
        spelled(path)
            .or_else(|| spelled(&self.home(db, db.file(path))))
            .unwrap_or_else(|| path.to_owned())
    }
}

/// The text of a file, if it has one.
fn text_of(db: &Database, path: &Path) -> Option<Arc<Text>> {
    db.file(path).content(db).clone().ok()
}
