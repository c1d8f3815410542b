//! The records that have changed since a git revision, unsaved text included.

use std::path::Path;
use std::sync::Arc;

use td_eval::{Database, Diagnostic, Evaluation, File, Interrupted, Purpose, Root, Severity};
use td_project::{Project, Revision};

use crate::diff::{self, Detail, Diff};
use crate::doc::place_label;
use crate::terminal::short_path;
use crate::{Analysis, Workspace};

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
        return (db.clone(), project.root_again(db, &Root { appended: Vec::new(), ..root.clone() }));
    }
    let mut empty = Database::in_memory();
    empty.overlay(empty.file(&root.path), "");
    (empty, Root::new(&root.path))
}

/// The differences of the root of `file` from HEAD as text, or why there can be none.
pub fn since_head(workspace: &mut Workspace, file: File) -> Result<Result<String, String>, Interrupted> {
    let root = workspace.choice(file).root;
    let (old_db, old_root) = match open_revision(&root.path, "HEAD") {
        Ok(db) => counterpart(workspace.project(), &db, &root),
        Err(reason) => return Ok(Err(reason)),
    };
    let old = td_eval::Session::new(Purpose::Batch).run(&old_db, &old_root);
    let a: Analysis = workspace.analysis(file);
    a.session.run(a.db)?;
    if let Some(reason) = first_error(&old_db, &old, "HEAD").or_else(|| first_error(a.db, a.session, "the root")) {
        return Ok(Err(reason));
    }
    let changes: Diff = diff::compare(&old, a.session)?;
    Ok(Ok(if changes.is_empty() { "No differences.\n".to_owned() } else { changes.text(Detail::Brief) }))
}

/// Records with errors in them would show differences that nobody made.
fn first_error(db: &Database, session: &Evaluation, side: &str) -> Option<String> {
    let error: Diagnostic = session.diagnostics().into_iter().find(|found| found.severity == Severity::Error)?;
    Some(format!(
        "{side} has an error at {}, so nothing was compared: {}",
        place_label(db, error.location),
        error.message
    ))
}
