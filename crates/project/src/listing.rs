//! The files below a folder.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Database, Db, File, FileKind, FolderEntry};

use crate::builds::is_build_file;
use crate::ignored::Rules;

/// How many entries of folders one listing looks at. llvm-project has about 170,000.
pub(crate) const MOST_ENTRIES: usize = 2_000_000;
/// The same for a guess in a folder that is no checkout.
pub(crate) const QUICK_ENTRIES: usize = 20_000;

/// A folder, and how much of it to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ListedFolder {
    pub folder: File,
    pub most_entries: usize,
}

/// A search stopped at its limit, so that it may have missed files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CutShort {
    folder: PathBuf,
    most_entries: usize,
}

impl std::fmt::Display for CutShort {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "`{}` holds more than the limit of {} files, so not all of it was searched; \
             open a smaller folder, or have git ignore what is no source",
            self.folder.display(),
            self.most_entries
        )
    }
}

/// A file, and the path by which the listing came to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ListedFile {
    pub path: PathBuf,
    pub file: File,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Listing {
    /// The `.td` files, by path.
    pub files: Vec<ListedFile>,
    /// The places in `files` of each name.
    by_name: FxHashMap<OsString, Vec<usize>>,
    pub build_files: Vec<File>,
    /// Each folder, with the path by which the listing came to it.
    pub folders: FxHashMap<File, PathBuf>,
    /// The names of the links to folders, each of which gives files a second path.
    pub link_names: FxHashSet<OsString>,
    /// The folders and `.td` files that were passed over as no part of the project.
    ignored: Vec<ListedFile>,
    pub cut_short: Option<CutShort>,
}

impl Listing {
    /// The `.td` files of this name.
    pub(crate) fn named(&self, name: &OsStr) -> impl Iterator<Item = &ListedFile> {
        self.by_name
            .get(name)
            .into_iter()
            .flatten()
            .map(|&index| &self.files[index])
    }
}

pub(crate) fn is_td(path: impl AsRef<Path>) -> bool {
    path.as_ref()
        .extension()
        .is_some_and(|ending| ending == "td")
}

/// What the path of a file must end in for an include to mean it: all after the last `..`.
pub(crate) fn ending(written: &str) -> PathBuf {
    let mut ending = PathBuf::new();
    for part in Path::new(written).components() {
        match part {
            Component::Normal(name) => ending.push(name),
            Component::CurDir => {}
            _ => ending.clear(),
        }
    }
    ending
}

/// The `.td` files below `folder` that are part of the project, in order.
pub fn td_files(db: &Database, folder: File) -> Result<Vec<File>, CutShort> {
    let listing = own(
        db,
        ListedFolder {
            folder,
            most_entries: MOST_ENTRIES,
        },
    );
    match &listing.cut_short {
        Some(cut_short) => Err(cut_short.clone()),
        None => Ok(listing.files.iter().map(|listed| listed.file).collect()),
    }
}

/// What is part of the project below a folder. It follows links.
pub(crate) fn own(db: &Database, extent: ListedFolder) -> &Listing {
    own_listing(db, extent.folder, extent.most_entries)
}

/// What [`own`] passes over, such as generated files and fetched dependencies.
pub(crate) fn ignored(db: &Database, extent: ListedFolder) -> &Listing {
    ignored_listing(db, extent.folder, extent.most_entries)
}

#[salsa::tracked(returns(ref))]
fn own_listing(db: &dyn Db, folder: File, most_entries: usize) -> Listing {
    let db = db.database();
    let start = ListedFile {
        path: db.path(folder).to_owned(),
        file: folder,
    };
    let mut lister = Lister::new(
        db,
        ListedFolder {
            folder,
            most_entries,
        },
    );
    lister
        .folders
        .push_back((start, Some(Rules::above(db, db.path(folder)))));
    lister.finish()
}

#[salsa::tracked(returns(ref))]
fn ignored_listing(db: &dyn Db, folder: File, most_entries: usize) -> Listing {
    let db = db.database();
    let extent = ListedFolder {
        folder,
        most_entries,
    };
    let mut lister = Lister::new(db, extent);
    for listed in &own(db, extent).ignored {
        if listed.file.is_folder(db) {
            lister.folders.push_back((listed.clone(), None));
        } else {
            lister.listing.files.push(listed.clone());
        }
    }
    lister.finish()
}

/// The files of any name and ending in the listed folders. Few includes name a file that is no `.td`.
#[salsa::tracked(returns(deref))]
pub(crate) fn others_named(db: &dyn Db, extent: ListedFolder, name: OsString) -> Vec<ListedFile> {
    let db = db.database();
    let mut found = Vec::new();
    for (&folder, path) in &own(db, extent).folders {
        let entries = folder.entries(db).unwrap_or_default();
        if let Ok(index) = entries.binary_search_by(|entry| entry.name.cmp(&name)) {
            found.push(ListedFile {
                path: path.join(&name),
                file: db.entry(folder, &entries[index]),
            });
        }
    }
    found.sort_by(|left, right| left.path.cmp(&right.path));
    found
}

/// The entries of a folder that a listing looks at. Other files can come and go, as they do
/// during a build, without the listing being made again.
#[salsa::tracked(returns(deref))]
fn notable_entries(db: &dyn Db, folder: File) -> Vec<FolderEntry> {
    let is_notable = |entry: &&FolderEntry| {
        matches!(entry.kind, FileKind::Folder | FileKind::Link)
            || is_td(&entry.name)
            || is_build_file(&entry.name)
            || entry.name == ".git"
            || entry.name == ".gitignore"
    };
    folder
        .entries(db)
        .unwrap_or_default()
        .iter()
        .filter(is_notable)
        .cloned()
        .collect()
}

/// How many entries a folder has, rounded up so that the number seldom changes.
#[salsa::tracked(returns(copy))]
fn rough_size(db: &dyn Db, folder: File) -> usize {
    let count = folder.entries(db).unwrap_or_default().len();
    count.next_multiple_of((count.next_power_of_two() / 8).max(1))
}

/// A folder that is yet to be listed. Without rules, nothing in it is ignored and no link is followed.
type PendingFolder<'db> = (ListedFile, Option<Rules<'db>>);

/// Lists breadth first, so that a listing that is cut short has what is near the top.
struct Lister<'db> {
    db: &'db Database,
    extent: ListedFolder,
    folders: VecDeque<PendingFolder<'db>>,
    /// These wait for the real folders, so that a folder is known by its real path if it can be.
    links: VecDeque<PendingFolder<'db>>,
    entries: usize,
    listing: Listing,
}

impl<'db> Lister<'db> {
    fn new(db: &'db Database, extent: ListedFolder) -> Lister<'db> {
        Lister {
            db,
            extent,
            folders: VecDeque::new(),
            links: VecDeque::new(),
            entries: 0,
            listing: Listing::default(),
        }
    }

    fn finish(mut self) -> Listing {
        while let Some((folder, rules)) =
            self.folders.pop_front().or_else(|| self.links.pop_front())
        {
            td_eval::checkpoint();
            if self.entries > self.extent.most_entries {
                let folder = self.db.path(self.extent.folder).to_owned();
                self.listing.cut_short = Some(CutShort {
                    folder,
                    most_entries: self.extent.most_entries,
                });
                break;
            }
            if !self.listing.folders.contains_key(&folder.file) {
                self.list(folder, rules);
            }
        }
        let mut listing = self.listing;
        listing
            .files
            .sort_by(|left, right| left.path.cmp(&right.path));
        for (index, listed) in listing.files.iter().enumerate() {
            listing
                .by_name
                .entry(listed.path.file_name().unwrap_or_default().to_owned())
                .or_default()
                .push(index);
        }
        listing
    }

    fn list(&mut self, folder: ListedFile, mut rules: Option<Rules<'db>>) {
        let db = self.db;
        let entries = notable_entries(db, folder.file);
        self.entries += rough_size(db, folder.file);
        if let Some(rules) = &mut rules {
            rules.read(db, folder.file, |name| {
                entries.iter().any(|entry| entry.name == name)
            });
        }
        for entry in entries
            .iter()
            .filter(|entry| entry.name != ".git" && entry.name != ".gitignore")
        {
            let listed = ListedFile {
                path: folder.path.join(&entry.name),
                file: db.entry(folder.file, entry),
            };
            let Some(rules) = &rules else {
                self.add(listed, entry, None);
                continue;
            };
            match rules.enter(db, &db.path(folder.file).join(&entry.name), entry.kind) {
                Some(inner) => self.add(listed, entry, Some(inner)),
                None if entry.kind == FileKind::Folder || is_td(&entry.name) => {
                    self.listing.ignored.push(listed)
                }
                None => {}
            }
        }
        self.listing.folders.insert(folder.file, folder.path);
    }

    fn add(&mut self, listed: ListedFile, entry: &FolderEntry, rules: Option<Rules<'db>>) {
        let db = self.db;
        if entry.kind == FileKind::Folder {
            self.folders.push_back((listed, rules));
        } else if entry.kind == FileKind::Link && listed.file.is_folder(db) {
            self.listing.link_names.insert(entry.name.clone());
            let leads_up = db
                .path(self.extent.folder)
                .starts_with(db.path(listed.file));
            if rules.is_some() && !leads_up {
                self.links.push_back((listed, Some(Rules::default())));
            }
        } else if is_td(&entry.name) && listed.file.is_file(db) {
            self.listing.files.push(listed);
        } else if is_build_file(&entry.name) {
            self.listing.build_files.push(listed.file);
        }
    }
}
