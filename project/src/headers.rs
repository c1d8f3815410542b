//! The C++ headers that may mirror what a root's records say.

use std::path::{Path, PathBuf};

use td_eval::{Database, File};

use crate::Project;

const ENDINGS: [&str; 4] = ["h", "hh", "hpp", "hxx"];
/// A root may lie in a folder that holds much else. LLVM's largest back end has about 500 entries.
const MOST_ENTRIES: usize = 5_000;

impl Project {
    /// The headers under the root's folder, then those that the settings add. They are read through
    /// the database, so [`Project::poll`] follows them from now on.
    pub fn headers(&self, db: &Database, root: &Path) -> Vec<File> {
        let root: &Path = db.path(db.file(root));
        let beside: Option<PathBuf> = root.parent().filter(|_| root.is_file()).map(Path::to_owned);
        let places = beside.into_iter().chain(self.settings(db, root).headers);
        let mut seen: rustc_hash::FxHashSet<File> = Default::default();
        places.flat_map(headers_at).map(|path| db.file(&path)).filter(|&file| seen.insert(file)).collect()
    }
}

/// A file counts whatever its name ends in.
fn headers_at(place: PathBuf) -> Vec<PathBuf> {
    if !place.is_dir() {
        return vec![place];
    }
    let entries = ignore::WalkBuilder::new(place).sort_by_file_name(Ord::cmp).build().take(MOST_ENTRIES).flatten();
    let is_header =
        |path: &PathBuf| -> bool { ENDINGS.iter().any(|&ending| path.extension() == Some(ending.as_ref())) };
    entries.map(ignore::DirEntry::into_path).filter(is_header).collect()
}
