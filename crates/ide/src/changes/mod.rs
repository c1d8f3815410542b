//! The records that have changed since a git revision, or between two trees.

mod comparing;
mod pairs;
mod side;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use td_diff::{Files, Report};
use td_eval::{Database, Diagnostic, File};
use td_project::{CutShort, Revision};
use td_sema::{Analysis, OrderedMap, OrderedSet, place_label};

use crate::terminal::short_path;
pub use comparing::{Compared, DiffFilter, LeftOut, RootDifferences, compare_all};
pub use pairs::{PairFinder, RootPair};
use side::RootSide;
pub use td_diff::Detail;

/// What stands for a report that is empty.
pub const NO_DIFFERENCES: &str = "No differences.\n";

/// Why two sides were not compared.
pub enum NotCompared {
    /// Records with errors in them would show differences that nobody made.
    Errors {
        /// What to call the side in a message.
        side: String,
        /// The files that the errors are in.
        db: Box<Database>,
        /// At least one.
        errors: Vec<Diagnostic>,
    },
    /// Git ignores the path, so no revision has it.
    Ignored {
        /// The file or folder.
        path: PathBuf,
        /// The revision that was asked for.
        revision: String,
    },
    /// A path of [`DiffFilter::only`] is on neither side.
    NoSuchPath(PathBuf),
    /// Any other reason, in words.
    Other(String),
}

impl fmt::Display for NotCompared {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            NotCompared::Errors { side, db, errors } => write!(
                f,
                "{side} has an error at {}, so nothing was compared: {}",
                place_label(db, errors[0].location),
                errors[0].message
            ),
            NotCompared::Ignored { path, revision } => write!(
                f,
                "git ignores `{}`, so the revision `{revision}` has no older text for it",
                short_path(path)
            ),
            NotCompared::NoSuchPath(path) => {
                write!(
                    f,
                    "`{}` is no file or folder on either side",
                    path.display()
                )
            }
            NotCompared::Other(reason) => f.write_str(reason),
        }
    }
}

impl From<String> for NotCompared {
    fn from(reason: String) -> NotCompared {
        NotCompared::Other(reason)
    }
}

impl From<CutShort> for NotCompared {
    fn from(cut_short: CutShort) -> NotCompared {
        NotCompared::Other(cut_short.to_string())
    }
}

/// A database that reads from a revision of the repository that a file or folder is in.
fn open_revision(path: &Path, revision: &str) -> Result<Database, NotCompared> {
    let disk = Revision::open(path, revision)?;
    if disk.is_outside(path) {
        return Err(NotCompared::Ignored {
            path: path.to_owned(),
            revision: revision.to_owned(),
        });
    }
    Ok(Database::new(Arc::new(disk)))
}

/// Whether HEAD has a folder at this path.
pub fn was_a_folder(path: &Path) -> bool {
    let path = td_project::absolute(path);
    open_revision(&path, "HEAD").is_ok_and(|db| db.file(&path).is_folder(&db))
}

/// How a root differs from that of a revision, unsaved text included.
pub fn since(analysis: &Analysis, revision: &str) -> Result<Report, NotCompared> {
    let Analysis {
        db,
        project,
        snapshot,
    } = analysis;
    side::refuse_errors(project, db, snapshot, "the root")?;
    let root = snapshot.root();
    let old_db = open_revision(&root.path, revision)?;
    let base = RootSide::at_revision(project, &old_db, root, revision);
    let old = base.checked(project, snapshot.of_other_version(&base.db, &base.root))?;
    let files = Files {
        old: &base.db,
        new: db,
        only: None,
    };
    Ok(td_diff::compare(&old, snapshot).report(Some(files)))
}

/// The files of a root, by the names that places call them. A name that several have is left out.
pub fn files_by_name(analysis: &Analysis) -> Vec<(String, File)> {
    let mut namesakes = OrderedMap::<_, OrderedSet<File>>::default();
    for file in analysis.snapshot.walk().files() {
        let name = analysis.db.name(file);
        namesakes.entry(name).or_default().insert(file);
    }
    let unique = namesakes.into_iter().filter(|(_, files)| files.len() == 1);
    unique
        .map(|(name, files)| (name.into_owned(), files[0]))
        .collect()
}
