//! The C++ beside the tables: the headers that mirror records, the code that uses generated names, and the generators.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Database, Db, File, FileKind};

use crate::Project;
use crate::builds::is_build_file;
use crate::checkout::{Effort, folder_of};
use crate::listing::{self, CutShort, ListedFolder};

const HEADERS: [&str; 4] = ["h", "hh", "hpp", "hxx"];
const SOURCES: [&str; 5] = ["cpp", "cc", "cxx", "cu", "mm"];
const FRAGMENTS: [&str; 2] = ["def", "inc"];
/// A root may lie in a folder that holds much else. LLVM's largest back end has about 500 entries, and MLIR 7,000.
const MOST_ENTRIES_FOR_HEADERS: usize = 5_000;
const MOST_ENTRIES_AT_HOME: usize = 100_000;
/// The folders in which a project may have a generator's source, in lower case and without their prefixes.
const GENERATOR_FOLDERS: [&str; 2] = ["tablegen", "tblgen"];

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|ending| endings.iter().any(|known| ending == *known))
}

/// Whether a file is named as a C++ header is.
pub fn is_header(path: &Path) -> bool {
    ends_in(path, &HEADERS)
}

/// Whether a file is named as one that is included in the middle of other C++.
pub fn is_fragment(path: &Path) -> bool {
    ends_in(path, &FRAGMENTS)
}

/// Whether a file is named as C++ is.
pub fn is_cpp(path: &Path) -> bool {
    is_header(path) || is_fragment(path) || ends_in(path, &SOURCES)
}

/// Whether a folder holds a project's tests: it is a `test` beside an `include`.
pub(crate) fn is_suite(db: &Database, folder: &Path) -> bool {
    folder.ends_with("test") && db.file(&folder.with_file_name("include")).is_folder(db)
}

impl Project {
    /// The headers under the root's folder, then those that the settings add.
    pub fn headers(&self, db: &Database, root: File) -> Vec<File> {
        let mut places = self.settings(db, root).headers.clone();
        if root.is_on_disk(db) {
            places.insert(0, folder_of(db.path(root)).to_owned());
        }
        let mut seen = FxHashSet::default();
        places
            .iter()
            .flat_map(|place| headers_at(db, db.file(place)))
            .copied()
            .filter(|&file| seen.insert(file))
            .collect()
    }

    /// The folder with the C++ that a `.td` file is for: the project that has it in its `include`, or else its own.
    pub fn cpp_home<'db>(&self, db: &'db Database, file: File) -> &'db Path {
        let folder = folder_of(db.path(file));
        let top = self.top_of(db, folder);
        let public = folder
            .ancestors()
            .take_while(|above| above.starts_with(&top))
            .find(|above| above.ends_with("include"));
        public.and_then(Path::parent).unwrap_or(folder)
    }

    /// The C++ files of the checkout around `near` and of the open folders, and the C++ that is open. They are only
    /// paths, since a database would look at each of its files again and again, and llvm-project has 20,000.
    pub fn cpp_paths<'db>(
        &self,
        db: &'db Database,
        near: File,
    ) -> Result<Vec<&'db Path>, CutShort> {
        let mut paths = Vec::new();
        for extent in self.extents(db, Some(folder_of(&self.home(db, near))), Effort::Thorough) {
            if let Some(cut_short) = &listing::own(db, extent).cut_short {
                return Err(cut_short.clone());
            }
            paths.extend(
                paths_below(db, extent.folder, extent.most_entries)
                    .iter()
                    .map(PathBuf::as_path),
            );
        }
        paths.extend(
            db.overlays()
                .iter()
                .map(|&file| db.path(file))
                .filter(|path| is_cpp(path)),
        );
        let mut seen = FxHashSet::default();
        paths.retain(|path| seen.insert(path.as_os_str()));
        Ok(paths)
    }

    /// The source of the generators in the checkout around `root`, for the projects that some of its `files` belong to.
    pub fn generator_sources(&self, db: &Database, root: File, files: &[File]) -> Vec<File> {
        let mut sources = Vec::new();
        for extent in self.own_extents(db, folder_of(&self.home(db, root)), Effort::Quick) {
            for (project, own) in generators_below(db, extent.folder, extent.most_entries) {
                if files.iter().any(|&file| db.path(file).starts_with(project)) {
                    sources.extend(own);
                }
            }
        }
        sources
    }
}

/// The C++ files below a folder, by path.
pub fn cpp_files(db: &Database, folder: File) -> &[File] {
    files_below(db, folder)
}

#[salsa::tracked(returns(deref))]
fn files_below(db: &dyn Db, folder: File) -> Vec<File> {
    paths_below(db, folder, MOST_ENTRIES_AT_HOME)
        .iter()
        .map(|path| db.database().file(path))
        .collect()
}

/// The headers below a folder, by path. A file counts whatever its name ends in.
#[salsa::tracked(returns(deref))]
fn headers_at(db: &dyn Db, place: File) -> Vec<File> {
    if !place.is_folder(db) {
        return vec![place];
    }
    let paths = paths_below(db, place, MOST_ENTRIES_FOR_HEADERS).iter();
    paths
        .filter(|path| is_header(path))
        .map(|path| db.database().file(path))
        .collect()
}

fn folders_below(db: &Database, folder: File, most_entries: usize) -> impl Iterator<Item = File> {
    let extent = ListedFolder {
        folder,
        most_entries,
    };
    listing::own(db, extent).folders.keys().copied()
}

/// The C++ below a folder, in order, without the inputs of tests.
#[salsa::tracked(returns(deref))]
fn paths_below(db: &dyn Db, top: File, most_entries: usize) -> Vec<PathBuf> {
    let db = db.database();
    let mut paths = Vec::new();
    for folder in folders_below(db, top, most_entries) {
        td_eval::checkpoint();
        let entries = folder.entries(db).unwrap_or_default().iter();
        let mut own = entries
            .filter(|entry| entry.kind != FileKind::Folder && is_cpp(Path::new(&entry.name)))
            .peekable();
        if own.peek().is_some() && !holds_test_inputs(db, db.path(top), db.path(folder)) {
            paths.extend(own.map(|entry| db.path(folder).join(&entry.name)));
        }
    }
    paths.sort();
    paths
}

/// Whether a folder is inside a suite of lit tests, with no build file that could have it compiled.
fn holds_test_inputs(db: &Database, top: &Path, folder: &Path) -> bool {
    let entries = |folder: &Path| db.file(folder).entries(db).unwrap_or_default().iter();
    for part in folder.ancestors().take_while(|part| *part != top) {
        if entries(part).any(|entry| is_build_file(&entry.name)) {
            return false;
        }
        let suite = folder_of(part);
        if is_suite(db, suite) {
            let mention = format!("{}/", td_eval::name_of(part));
            let names_it = |name: &std::ffi::OsStr| {
                db.file(&suite.join(name))
                    .skim(db)
                    .is_ok_and(|text| text.as_str().contains(&mention))
            };
            return entries(suite).any(|entry| entry.name.as_encoded_bytes().starts_with(b"lit."))
                && !entries(suite)
                    .any(|entry| is_build_file(&entry.name) && names_it(&entry.name));
        }
    }
    false
}

/// For each project below a folder, the C++ in its folders such as `utils/TableGen` and `tools/mlir-tblgen`.
#[salsa::tracked(returns(deref))]
fn generators_below(db: &dyn Db, top: File, most_entries: usize) -> Vec<(PathBuf, Vec<File>)> {
    let db = db.database();
    let mut projects = FxHashMap::<PathBuf, Vec<File>>::default();
    for folder in folders_below(db, top, most_entries) {
        let path = db.path(folder);
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let is_test = || {
            path.ancestors()
                .take_while(|part| *part != db.path(top))
                .any(|part| part.ends_with("test") || part.ends_with("unittests"))
        };
        // `llvm/lib/TableGen` is the language itself, and its strings are keywords.
        if !GENERATOR_FOLDERS
            .iter()
            .any(|ending| name.ends_with(ending))
            || folder == top
            || path.ends_with("llvm/lib/TableGen")
            || is_test()
        {
            continue;
        }
        let mut above = path
            .ancestors()
            .take_while(|part| part.starts_with(db.path(top)));
        let project = above
            .find(|part| db.file(&part.join("include")).is_folder(db))
            .unwrap_or(db.path(top));
        projects
            .entry(project.to_owned())
            .or_default()
            .extend(files_below(db, folder));
    }
    let mut projects = Vec::from_iter(projects);
    projects.sort_by(|left, right| left.0.cmp(&right.0));
    for (_, files) in &mut projects {
        files.sort_by_key(|&file| db.path(file));
    }
    projects
}
