//! A root's include folders: those that are given, and then whichever its includes turn out to need.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use td_eval::{Database, File, Root, Unreadable, Walk};

use crate::disk::canonical;
use crate::{Project, RootSettings, Settings, graph, version};

/// How many folders may be found for one root.
const MOST_FOUND: usize = 32;

impl Project {
    /// The file at `path` as a root, with its folders, macros and LLVM version.
    pub fn root(&self, db: &Database, path: &Path) -> Root {
        self.root_with(db, path, Vec::new())
    }

    /// The same, with files evaluated after it, whose includes are to be found as well.
    pub fn root_with(&self, db: &Database, path: &Path, appended: Vec<PathBuf>) -> Root {
        let real: &Path = db.path(db.file(path));
        let mut root: Root = Root { defines: self.overrides.defines.clone(), appended, ..Root::new(path) };
        let mut given_version: Option<u32> = self.overrides.llvm_version;
        if self.overrides.include_dirs.is_empty() {
            let settings: Settings = self.settings(db, real);
            let own: Option<&RootSettings> = settings.roots.iter().find(|listed| listed.path == real);
            root.defines.extend(own.iter().flat_map(|own| &own.defines).chain(&settings.defines).cloned());
            root.include_dirs
                .extend(own.iter().flat_map(|own| &own.include_dirs).chain(&settings.include_dirs).cloned());
            given_version = given_version.or(settings.llvm_version);
            self.find_folders(db, real, &mut root);
        } else {
            root.include_dirs = [Path::new(".")]
                .into_iter()
                .chain(self.overrides.include_dirs.iter().map(PathBuf::as_path))
                .map(canonical)
                .collect();
        }
        root.llvm_version = given_version
            .or_else(|| version::llvm_version(db, &Root { path: real.to_owned(), ..root.clone() }))
            .unwrap_or(root.llvm_version);
        root
    }

    /// The `.td` files, and the folders with a `/` after them, that an include can name under `folder`.
    pub fn includable(&self, root: &Root, folder: &str) -> Vec<String> {
        let nearby =
            root.path.ancestors().skip(1).filter(|above| above.parent().is_some()).map(|above| above.join("include"));
        let installed = self.installed.folders().iter().take(1).cloned();
        let bases = root.include_dirs.iter().cloned().chain(nearby).chain(installed);
        let entries = bases.filter_map(|base| base.join(folder).read_dir().ok()).flatten().flatten().take(20_000);
        let name = |entry: std::fs::DirEntry| -> Option<String> {
            let name: String = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
            if name.ends_with(".td") { Some(name) } else { entry.path().is_dir().then(|| name + "/") }
        };
        entries.filter_map(name).collect()
    }

    /// The `.td` files in the installed folders that a root includes from.
    pub fn installed_files(&self, root: &Root) -> Vec<PathBuf> {
        let folders = root.include_dirs.iter().filter(|folder| self.installed.folders().contains(folder));
        folders.flat_map(|folder| self.listing(folder, true).files.clone()).collect()
    }

    fn find_folders(&self, db: &Database, real: &Path, root: &mut Root) {
        let databases: Vec<Arc<[crate::compile_commands::Command]>> = self.compile_commands(db, real);
        let listed = databases.iter().flat_map(|commands| commands.iter()).find(|command| command.root == real);
        let hinted = listed.into_iter().flat_map(|command| &command.include_dirs).map(|folder| canonical(folder));
        for folder in hinted.chain(real.parent().map(Path::to_owned)) {
            root.include_dirs.extend((!root.include_dirs.contains(&folder)).then_some(folder));
        }
        let (given, mut own): (usize, usize) = (root.include_dirs.len(), root.include_dirs.len());
        while root.include_dirs.len() < given + MOST_FOUND {
            let walk: Arc<Walk> = db.walk(root);
            // A tree's own file beats an installed one, also once an installed folder is on the list.
            let is_open = |file: Option<File>| -> bool {
                file.is_none_or(|file| own < root.include_dirs.len() && self.is_installed(db.path(file)))
            };
            let includes = walk
                .inclusions
                .iter()
                .flat_map(|from| from.includes.iter().map(|include| (db.path(from.variant.file), include)));
            let mut open = includes.filter(|(_, include)| is_open(include.file));
            let is_new = |folder: &PathBuf| -> bool { !root.include_dirs.contains(folder) };
            if let Some(folder) =
                open.find_map(|(from, include)| self.own_folder(db, real, from, &include.path).filter(is_new))
            {
                root.include_dirs.insert(own, folder);
                own += 1;
            } else if let Some(folder) = walk
                .missing()
                .find_map(|(_, include)| self.installed.folders().iter().find(|folder| has(db, folder, &include.path)))
            {
                root.include_dirs.push(folder.clone());
            } else {
                return;
            }
        }
    }

    /// The folder of the user's own under which `wanted` is, for an include in the file `from`.
    fn own_folder(&self, db: &Database, root: &Path, from: &Path, wanted: &str) -> Option<PathBuf> {
        let top: PathBuf = self.top_of(root);
        let project: &str = wanted.split('/').next().unwrap_or_default();
        let above = root.ancestors().skip(1).filter(|folder| folder.parent().is_some());
        let near = above.flat_map(|folder| {
            let inside: bool = folder.starts_with(&top);
            [
                Some(folder.join("include")),
                Some(folder.join(project).join("include")),
                inside.then(|| folder.to_owned()),
            ]
            .into_iter()
            .flatten()
        });
        let mut candidates = from.parent().map(Path::to_owned).into_iter().chain(near);
        let is_own = |folder: &PathBuf| -> bool {
            has(db, folder, wanted)
                && (self.is_installed(root) || !self.is_installed(db.path(db.file(&folder.join(wanted)))))
        };
        candidates.find(is_own).or_else(|| {
            // Generated files and fetched dependencies lie in folders that git ignores.
            let by_suffix = |ignored_too: bool| -> Option<PathBuf> {
                let listing: Arc<graph::Listing> = self.listing(&top, ignored_too);
                Some(listing.nearest(wanted, root)?.ancestors().nth(Path::new(wanted).components().count())?.to_owned())
                    .filter(is_own)
            };
            by_suffix(false).or_else(|| by_suffix(true))
        })
    }
}

fn has(db: &Database, folder: &Path, wanted: &str) -> bool {
    *db.file(&folder.join(wanted)).content(db) != Err(Unreadable::Absent)
}
