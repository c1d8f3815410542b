//! The `.td` files of a checkout, and which includes which.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::Database;

use crate::{Project, lock};

/// A listing is made again when it is older than this many times what it cost, or at least this age.
pub(crate) const LIFE_PER_COST: u32 = 50;
pub(crate) const SHORTEST_LIFE: Duration = Duration::from_millis(500);
/// How many directory entries one listing looks at. llvm-project has about 170,000.
const MOST_ENTRIES: usize = 1_000_000;
/// The same for a folder that is no checkout, such as a home folder with one file of interest.
const MOST_ENTRIES_OUTSIDE_A_CHECKOUT: usize = 20_000;

pub(crate) struct Listing {
    pub files: Vec<PathBuf>,
    by_name: FxHashMap<OsString, Vec<usize>>,
    expires: Instant,
}

pub(crate) type Listings = FxHashMap<(PathBuf, bool), Arc<Listing>>;

/// The `.td` files below `folder` that git does not ignore, in order.
pub fn td_files(folder: &Path) -> Vec<PathBuf> {
    list(folder, false, usize::MAX)
}

fn list(folder: &Path, ignored_too: bool, most: usize) -> Vec<PathBuf> {
    let entries =
        ignore::WalkBuilder::new(folder).standard_filters(!ignored_too).hidden(true).build().take(most).flatten();
    let mut files: Vec<PathBuf> = entries
        .map(ignore::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|ending| ending == "td"))
        .collect();
    files.sort();
    files
}

impl Listing {
    /// The file whose path ends in `wanted` and has the most in common with `near`.
    pub(crate) fn nearest(&self, wanted: &str, near: &Path) -> Option<&Path> {
        let ending: PathBuf = Path::new(wanted)
            .components()
            .skip_while(|part| matches!(part, Component::ParentDir | Component::CurDir))
            .collect();
        let namesakes = self.by_name.get(ending.file_name()?)?.iter().map(|&index| self.files[index].as_path());
        let shared = |path: &&Path| -> usize {
            path.components().zip(near.components()).take_while(|(left, right)| left == right).count()
        };
        namesakes.filter(|&path| path.ends_with(&ending) && path != near).rev().max_by_key(shared)
    }
}

impl Project {
    pub(crate) fn listing(&self, top: &Path, ignored_too: bool) -> Arc<Listing> {
        let key: (PathBuf, bool) = (top.to_owned(), ignored_too);
        if let Some(listing) = lock(&self.listings).get(&key).filter(|listing| listing.expires > Instant::now()) {
            return listing.clone();
        }
        let started: Instant = Instant::now();
        let is_checkout: bool =
            [".git", "CMakeLists.txt", "llvm", crate::SETTINGS_FILE].iter().any(|marker| top.join(marker).exists());
        let files: Vec<PathBuf> =
            list(top, ignored_too, if is_checkout { MOST_ENTRIES } else { MOST_ENTRIES_OUTSIDE_A_CHECKOUT });
        let mut by_name: FxHashMap<OsString, Vec<usize>> = FxHashMap::default();
        files.iter().enumerate().for_each(|(index, path)| {
            by_name.entry(path.file_name().unwrap_or_default().to_owned()).or_default().push(index)
        });
        let listing: Arc<Listing> = Arc::new(Listing {
            files,
            by_name,
            expires: Instant::now() + SHORTEST_LIFE.max(started.elapsed() * LIFE_PER_COST),
        });
        lock(&self.listings).insert(key, listing.clone());
        listing
    }

    /// Makes the next search list the folders again, as after files were added or removed.
    pub fn forget_listings(&self) {
        lock(&self.listings).clear();
        lock(&self.surveys).clear();
    }

    /// The `.td` files of the checkout around `path`, and of the open folders.
    pub fn files_around(&self, path: &Path) -> Vec<PathBuf> {
        let mut files: Vec<PathBuf> =
            self.listings_around(path).iter().flat_map(|listing| listing.files.iter().cloned()).collect();
        files.sort();
        files.dedup();
        files
    }

    fn listings_around(&self, path: &Path) -> Vec<Arc<Listing>> {
        let top: PathBuf = self.top_of(path);
        self.folders
            .iter()
            .filter(|folder| !folder.starts_with(&top))
            .chain([&top])
            .map(|folder| self.listing(folder, false))
            .collect()
    }

    /// Who includes whom among the files around `path`.
    pub(crate) fn graph(&self, db: &Database, path: &Path) -> Graph {
        let listings: Vec<Arc<Listing>> = self.listings_around(path);
        let mut includers: FxHashMap<PathBuf, Vec<PathBuf>> = FxHashMap::default();
        for from in listings.iter().flat_map(|listing| &listing.files) {
            let text: Arc<td_eval::Text> = db.text(db.file(from));
            for wanted in written_includes(text.as_str()) {
                // `path` itself may be outside the listings, as an installed file is.
                let listed: Option<&Path> = listings.iter().rev().find_map(|listing| listing.nearest(wanted, from));
                let target: Option<&Path> = listed.or(Some(path).filter(|path| path.ends_with(wanted)));
                target.into_iter().for_each(|target| {
                    includers
                        .entry(db.path(db.file(target)).to_owned())
                        .or_default()
                        .push(db.path(db.file(from)).to_owned())
                });
            }
        }
        Graph { includers }
    }
}

/// The paths after `include` at the start of a line, in any region. A walk has the last word.
pub(crate) fn written_includes(text: &str) -> impl Iterator<Item = &str> {
    let starts_line = |at: usize| -> bool {
        text[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| "\n\r{;".contains(last))
    };
    let keywords = text.match_indices("include").filter(move |&(at, _)| starts_line(at));
    keywords.filter_map(|(at, keyword)| text[at + keyword.len()..].trim_start().strip_prefix('"')?.split('"').next())
}

pub(crate) struct Graph {
    includers: FxHashMap<PathBuf, Vec<PathBuf>>,
}

impl Graph {
    pub(crate) fn is_included(&self, path: &Path) -> bool {
        self.includers.contains_key(path)
    }

    /// `path`, and every file that includes it directly or not, the nearest first.
    pub(crate) fn upwards<'a>(&'a self, path: &'a Path) -> Vec<&'a Path> {
        let (mut found, mut seen): (Vec<&Path>, FxHashSet<&Path>) = (vec![path], FxHashSet::from_iter([path]));
        let mut next: usize = 0;
        while let Some(&file) = found.get(next) {
            found.extend(
                self.includers
                    .get(file)
                    .into_iter()
                    .flatten()
                    .map(PathBuf::as_path)
                    .filter(|includer| seen.insert(includer)),
            );
            next += 1;
        }
        found
    }
}
