//! The records that have changed since a git revision, unsaved text included.

use std::path::Path;
use std::sync::Arc;

use td_eval::{Database, Diagnostic, File, Interrupted, Purpose, Root, Session, Severity};
use td_project::{Project, Revision};

use crate::diff::{self, Detail, Diff};
use crate::doc::place_label;
use crate::terminal::short_path;
use crate::{Analysis, Workspace};

/// A root as a revision has it, and a database that reads from that revision.
pub fn at_revision(project: &Project, root: &Path, revision: &str) -> Result<(Database, Root), String> {
    let disk: Revision = Revision::open(root.parent().unwrap_or(root), revision)?;
    if !disk.holds(root) {
        let advice: &str = "`tdrepl diff OLD NEW` compares two files";
        return Err(format!("`{}` is not in the revision `{revision}`; {advice}", short_path(root)));
    }
    let db: Database = Database::new(Arc::new(disk));
    let root: Root = project.root(&db, root);
    Ok((db, root))
}

/// The differences of the root of `file` from HEAD as text, or why there can be none.
pub fn since_head(workspace: &mut Workspace, file: File) -> Result<Result<String, String>, Interrupted> {
    let path: std::path::PathBuf = workspace.choice(file).root.path;
    let (old_db, old_root): (Database, Root) = match at_revision(workspace.project(), &path, "HEAD") {
        Ok(found) => found,
        Err(reason) => return Ok(Err(reason)),
    };
    let mut old: Session = Session::new(old_root, Purpose::Batch);
    old.set_interrupt(workspace.interrupt());
    old.run(&old_db)?;
    let a: Analysis = workspace.analysis(file);
    a.session.run(a.db)?;
    if let Some(reason) = first_error(&old_db, &old, "HEAD").or_else(|| first_error(a.db, a.session, "the root")) {
        return Ok(Err(reason));
    }
    let changes: Diff = diff::compare(&old, a.session)?;
    Ok(Ok(if changes.is_empty() { "No differences.\n".to_owned() } else { changes.text(Detail::Brief) }))
}

/// Records with errors in them would show differences that nobody made.
fn first_error(db: &Database, session: &Session, side: &str) -> Option<String> {
    let error: Diagnostic = session.diagnostics().into_iter().find(|found| found.severity == Severity::Error)?;
    Some(format!(
        "{side} has an error at {}, so nothing was compared: {}",
        place_label(db, error.location),
        error.message
    ))
}
