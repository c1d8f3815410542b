//! The C++ headers that may mirror what a root's records say.

use std::path::Path;

use rustc_hash::FxHashSet;
use td_eval::{Database, Db, File};

use crate::Project;
use crate::checkout::folder_of;
use crate::listing::{self, Extent};

const ENDINGS: [&str; 4] = ["h", "hh", "hpp", "hxx"];
/// A root may lie in a folder that holds much else. LLVM's largest back end has about 500 entries.
const MOST_ENTRIES: usize = 5_000;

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
}

/// The headers below a folder, by path. A file counts whatever its name ends in.
#[salsa::tracked(returns(deref))]
fn headers_at(db: &dyn Db, place: File) -> Vec<File> {
    let db = db.database();
    if !place.is_folder(db) {
        return vec![place];
    }
    let mut headers = Vec::new();
    for &folder in listing::own(
        db,
        Extent {
            folder: place,
            most_entries: MOST_ENTRIES,
        },
    )
    .folders
    .keys()
    {
        for entry in folder.entries(db).unwrap_or_default() {
            if Path::new(&entry.name)
                .extension()
                .is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known))
            {
                headers.push(db.entry(folder, entry));
            }
        }
    }
    headers.sort_by_key(|&file| db.path(file));
    headers
}
