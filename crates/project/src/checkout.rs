//! Where a file's checkout begins, and so where to look for the files that belong with it.

use std::path::{Path, PathBuf};

use td_eval::{Database, Db, File, FileKind};

use crate::listing::{self, ListedFolder, Listing};
use crate::{Project, SETTINGS_FILE};

/// What a checkout of llvm-project has at its top.
const LLVM_MARKER: &str = "llvm/include/llvm";
/// What any checkout may have at its top. A submodule's checkout reaches up to its `.gitmodules`.
const MARKERS: [&str; 6] = [
    LLVM_MARKER,
    ".git",
    ".gitmodules",
    SETTINGS_FILE,
    "MODULE.bazel",
    "WORKSPACE",
];

/// How far a search goes in folders that are no checkout, such as a home folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effort {
    /// Far enough for any project. For a guess, such as a root to show a file in.
    Quick,
    /// To the limit. For a claim about every root.
    Thorough,
}

/// The nearest of `folder` and those above it that holds `marker`.
fn marked<'a>(db: &Database, folder: &'a Path, marker: &str) -> Option<&'a Path> {
    let holds_it = |above: &&Path| {
        above.parent().is_some() && db.file(&above.join(marker)).kind(db) != FileKind::Absent
    };
    folder.ancestors().find(holds_it)
}

/// The folders that each marker gives for `folder`, the outermost first.
#[salsa::tracked(returns(deref))]
fn checkouts(db: &dyn Db, folder: PathBuf, _key: ()) -> Vec<PathBuf> {
    let db = db.database();
    let mut found: Vec<_> = MARKERS
        .iter()
        .filter_map(|marker| Some(db.real_path(marked(db, &folder, marker)?).to_owned()))
        .collect();
    found.sort();
    found.dedup();
    found
}

/// The folder that a file is in.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Project {
    /// The path under which a file belongs to its checkout. That is its real path, unless its folder
    /// is linked into an open checkout, as a back end may be into `llvm/lib/Target`.
    pub(crate) fn home(&self, db: &Database, file: File) -> PathBuf {
        home(db, self.clone(), file).clone()
    }

    /// The outermost folder within which a file in `folder` finds what it includes.
    pub(crate) fn top_of(&self, db: &Database, folder: &Path) -> PathBuf {
        self.tops_of(db, folder).swap_remove(0)
    }

    /// The checkouts and open folders that hold `folder`, the outermost first, and then itself.
    fn tops_of(&self, db: &Database, folder: &Path) -> Vec<PathBuf> {
        let open = self
            .folders
            .iter()
            .map(|open| db.real_path(open))
            .filter(|open| folder.starts_with(open));
        let mut tops: Vec<_> = open.map(Path::to_owned).collect();
        tops.extend_from_slice(checkouts(db, folder.to_owned(), ()));
        tops.sort();
        tops.push(folder.to_owned());
        tops
    }

    /// The open folders with the checkouts around them, the outermost first.
    fn open_tops(&self, db: &Database) -> Vec<PathBuf> {
        let mut tops = Vec::new();
        for folder in self.folders.iter() {
            let real = db.real_path(folder);
            tops.extend_from_slice(checkouts(db, folder.clone(), ()));
            tops.extend_from_slice(checkouts(db, real.to_owned(), ()));
            tops.push(real.to_owned());
        }
        tops.sort();
        tops.dedup();
        tops
    }

    /// The listings that cover the checkout around `folder`.
    pub(crate) fn own_extents(
        &self,
        db: &Database,
        folder: &Path,
        effort: Effort,
    ) -> Vec<ListedFolder> {
        extents(db, self.tops_of(db, folder), effort)
    }

    /// The listings that cover the checkout around `folder`, and all open folders.
    pub(crate) fn extents(
        &self,
        db: &Database,
        folder: Option<&Path>,
        effort: Effort,
    ) -> Vec<ListedFolder> {
        let mut tops = self.open_tops(db);
        if let Some(folder) = folder {
            tops.extend(self.tops_of(db, folder));
        }
        tops.sort();
        extents(db, tops, effort)
    }
}

/// One extent for each of `tops` that no earlier one covers. An inner folder is not covered if it
/// is ignored, or if the listing around it was cut short.
fn extents(db: &Database, tops: Vec<PathBuf>, effort: Effort) -> Vec<ListedFolder> {
    let mut chosen = Vec::new();
    for top in tops {
        let folder = db.file(&top);
        let covers = |(extent, listing): &(ListedFolder, &Listing)| {
            extent.folder == folder
                || (listing.cut_short.is_none() && listing.folders.contains_key(&folder))
        };
        if chosen.iter().any(covers) {
            continue;
        }
        let is_project = |name: &&str| db.file(&top.join(name)).kind(db) != FileKind::Absent;
        let is_quick =
            effort == Effort::Quick && !MARKERS.iter().chain(&["CMakeLists.txt"]).any(is_project);
        let extent = ListedFolder {
            folder,
            most_entries: if is_quick {
                listing::QUICK_ENTRIES
            } else {
                listing::MOST_ENTRIES
            },
        };
        chosen.push((extent, listing::own(db, extent)));
    }
    chosen.into_iter().map(|(extent, _)| extent).collect()
}

#[salsa::tracked(returns(ref))]
fn home(db: &dyn Db, project: Project, file: File) -> PathBuf {
    let db = db.database();
    let real = db.path(file);
    if marked(db, folder_of(real), LLVM_MARKER).is_some() || crate::is_installed(db, file) {
        return real.to_owned();
    }
    let tops = project.open_tops(db);
    let is_inside = tops.iter().any(|top| real.starts_with(top));
    let may_claim = |top: &PathBuf| {
        let is_llvm = db.file(&top.join(LLVM_MARKER)).is_folder(db);
        !real.starts_with(top) && (is_llvm || !is_inside)
    };
    for extent in extents(
        db,
        tops.into_iter().filter(may_claim).collect(),
        Effort::Quick,
    ) {
        if let Some(spelled) = listing::own(db, extent)
            .folders
            .get(&db.file(folder_of(real)))
        {
            return spelled.join(real.file_name().unwrap_or_default());
        }
    }
    real.to_owned()
}
