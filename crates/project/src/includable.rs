//! What an include in a root could name, for completion and for fixes.

use std::path::PathBuf;

use td_eval::{Database, File, Root};

use crate::Project;
use crate::checkout::folder_of;
use crate::includes::reach;
use crate::installed::{self, PROJECTS};
use crate::listing::{self, ListedFolder, is_td};

/// How much of a folder is listed to tell whether it is worth suggesting.
const ENTRIES_AT_A_GLANCE: usize = 300;

impl Project {
    /// The `.td` files, and the folders with a `/` after them, that an include can name under `folder`.
    pub fn includable(&self, db: &Database, root: &Root, folder: &str) -> Vec<String> {
        let home = self.home(db, db.file(&root.path));
        let mut bases = root.include_dirs.clone();
        bases.extend(
            home.ancestors()
                .skip(1)
                .filter(|above| above.parent().is_some())
                .map(|above| above.join("include")),
        );
        for project in PROJECTS {
            bases.extend_from_slice(self.installed_folders(db, root, project));
        }
        let mut names = Vec::new();
        for base in bases.iter().map(|base| db.file(&base.join(folder))) {
            for entry in base.entries(db).unwrap_or_default() {
                let Some(name) = entry.name.to_str().filter(|name| !name.starts_with('.')) else {
                    continue;
                };
                if is_td(name) {
                    names.push(name.to_owned());
                } else if entry.kind != td_eval::FileKind::File
                    && may_hold_tables(db, db.entry(base, entry))
                {
                    names.push(format!("{name}/"));
                }
            }
        }
        names
    }

    /// The include folders of the installation that a root has `project` from, or else of the likeliest that has it.
    fn installed_folders<'db>(
        &self,
        db: &'db Database,
        root: &Root,
        project: &str,
    ) -> &'db [PathBuf] {
        let home = self.home(db, db.file(&root.path));
        let candidates = installed::candidates(db, self.clone(), folder_of(&home).to_owned());
        let mut likely = self
            .setup_of(db, root)
            .installation
            .iter()
            .chain(candidates);
        likely
            .find(|found| found.has(db, project))
            .map_or(&[], |found| &found.include_dirs)
    }

    /// The `.td` files of the installed LLVM that a root includes from, by their paths below its include folders.
    /// A root that includes nothing yet may be the start of a dialect or a back end, so it gets those that its tree lacks.
    pub fn installed_files(&self, db: &Database, root: &Root) -> Vec<PathBuf> {
        let setup = self.setup_of(db, root);
        let mut libraries = Vec::new();
        if let Some(used) = &setup.installation {
            for folder in &used.include_dirs {
                libraries.extend(PROJECTS.map(|name| folder.join(name)));
            }
        } else if reach(db, root).includes.is_empty() && !self.overrides.is_exact {
            let home = self.home(db, db.file(&root.path));
            for (name, core) in installed::CORE_FILES {
                if self
                    .usual_folder(db, &home, &home, &format!("{name}/{core}"))
                    .is_none()
                {
                    libraries.extend(
                        self.installed_folders(db, root, name)
                            .iter()
                            .map(|folder| folder.join(name)),
                    );
                }
            }
        }
        let mut paths = Vec::new();
        for spelled in libraries {
            let real = db.file(&spelled);
            let extent = ListedFolder {
                folder: real,
                most_entries: listing::MOST_ENTRIES,
            };
            for listed in &listing::own(db, extent).files {
                if let Ok(below) = listed.path.strip_prefix(db.path(real)) {
                    paths.push(spelled.join(below));
                }
            }
        }
        paths
    }
}

/// Whether a folder has a `.td` file below it, or is too large to tell at once.
fn may_hold_tables(db: &Database, folder: File) -> bool {
    let listing = || {
        listing::own(
            db,
            ListedFolder {
                folder,
                most_entries: ENTRIES_AT_A_GLANCE,
            },
        )
    };
    folder.is_folder(db) && (!listing().files.is_empty() || listing().cut_short.is_some())
}
