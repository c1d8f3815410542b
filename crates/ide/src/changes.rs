//! The records that have changed since a git revision, unsaved text included.

use std::path::Path;
use std::sync::Arc;

use td_diff::{Detail, Files};
use td_eval::{Database, File, Root, Snapshot};
use td_project::{Project, Revision};
use td_sema::{Analysis, OrderedMap, OrderedSet, place_label};

use crate::terminal::short_path;

/// A database that reads from a revision of the repository that `path` is in.
pub fn open_revision(path: &Path, revision: &str) -> Result<Database, String> {
    let disk = Revision::open(path.parent().unwrap_or(path), revision)?;
    if disk.is_outside(path) {
        let advice = "`tdrepl diff OLD NEW` compares two files";
        return Err(format!(
            "git ignores `{}`, so the revision `{revision}` has no older text for it; {advice}",
            short_path(path)
        ));
    }
    Ok(Database::new(Arc::new(disk)))
}

/// The counterpart of `root` in the files of `db`, with its folders found there. If `db` lacks
/// the file, it is an empty one in a database of its own, so that all its records are new or gone.
pub fn counterpart(project: &Project, db: &Database, root: &Root) -> (Database, Root) {
    if db.file(&root.path).is_file(db) {
        return (
            db.clone(),
            project.root_again(
                db,
                &Root {
                    appended: Vec::new(),
                    ..root.clone()
                },
            ),
        );
    }
    let mut empty = Database::in_memory();
    empty.overlay(empty.file(&root.path), "");
    (empty, Root::new(&root.path))
}

/// The differences of a root from HEAD as text, or why there can be none.
pub fn since_head(analysis: &Analysis) -> Result<String, String> {
    let root = analysis.snapshot.root();
    let (old_db, old_root) =
        counterpart(analysis.project, &open_revision(&root.path, "HEAD")?, root);
    let old = analysis.snapshot.of_other_version(&old_db, &old_root);
    has_no_error(&old_db, &old, "HEAD")?;
    has_no_error(analysis.db, &analysis.snapshot, "the root")?;
    let files = Files {
        old: &old_db,
        new: analysis.db,
        only: None,
    };
    let report = td_diff::compare(&old, &analysis.snapshot).report(Some(files));
    Ok(if report.is_empty() {
        "No differences.\n".to_owned()
    } else {
        report.text(Detail::Brief)
    })
}

/// The files of a root, by the names that places call them. A name that several have is left out.
pub fn files_by_name(analysis: &Analysis) -> Vec<(String, File)> {
    let mut namesakes = OrderedMap::<_, OrderedSet<File>>::default();
    for file in analysis.snapshot.walk().files() {
        let name = analysis.db.path(file).file_name().unwrap_or_default();
        namesakes.entry(name).or_default().insert(file);
    }
    let unique = namesakes.into_iter().filter(|(_, files)| files.len() == 1);
    unique
        .map(|(name, files)| (name.display().to_string(), files[0]))
        .collect()
}

/// Refuses records with errors in them, which would show differences that nobody made.
fn has_no_error(db: &Database, snapshot: &Snapshot, side: &str) -> Result<(), String> {
    let diagnostics = snapshot.diagnostics();
    let Some(error) = diagnostics.iter().find(|found| found.is_error()) else {
        return Ok(());
    };
    Err(format!(
        "{side} has an error at {}, so nothing was compared: {}",
        place_label(db, error.location),
        error.message
    ))
}
