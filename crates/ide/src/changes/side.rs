//! One side of a diff: a root, and the files that it is read from.

use std::path::{Path, PathBuf};

use td_eval::{Database, Diagnostic, Root, Snapshot};
use td_project::Project;

use super::NotCompared;
use crate::terminal::short_path;

pub(super) struct RootSide {
    pub db: Database,
    pub root: Root,
    /// The tree that the root was looked for in.
    pub tree: Database,
    /// If not, `db` is one of its own, in which the root is empty.
    pub exists: bool,
    /// What to call it in a message.
    name: String,
}

impl RootSide {
    /// `root` as `db` has it, with its folders found there. If it does not exist, it has no records.
    pub fn on_disk(project: &Project, db: &Database, root: &Root) -> RootSide {
        let exists = db.file(&root.path).is_file(db);
        let tree = db.clone();
        let (db, root) = if exists {
            let own = Root {
                appended: Vec::new(),
                ..root.clone()
            };
            (db.clone(), project.root_again(db, &own))
        } else {
            let mut empty = Database::in_memory();
            empty.overlay(empty.file(&root.path), "");
            (empty, Root::new(&root.path))
        };
        RootSide {
            name: format!("`{}`", short_path(&root.path)),
            db,
            root,
            tree,
            exists,
        }
    }

    /// `root` as it is in `db`, which reads from `revision`.
    pub fn at_revision(project: &Project, db: &Database, root: &Root, revision: &str) -> RootSide {
        RootSide {
            name: format!("the revision `{revision}`"),
            ..RootSide::on_disk(project, db, root)
        }
    }

    /// An include folder that is given in one tree stands for its counterpart in the other.
    pub fn in_two_trees(project: &Project, db: &Database, roots: [&Root; 2]) -> [RootSide; 2] {
        let tops = tops(roots.map(|root| root.path.as_path()));
        [0, 1].map(|own| {
            let mut side = RootSide::on_disk(project, db, roots[own]);
            for folder in &mut side.root.include_dirs {
                move_over(db, folder, tops[1 - own], tops[own]);
            }
            side
        })
    }

    pub fn reads_the_same_as(&self, other: &RootSide) -> bool {
        let own = self.db.walk(&self.root);
        let others = other.db.walk(&other.root);
        (&self.root.defines, self.root.llvm_version)
            == (&other.root.defines, other.root.llvm_version)
            && own
                .inclusions
                .iter()
                .map(|read| &read.text)
                .eq(others.inclusions.iter().map(|read| &read.text))
    }

    /// Gives this side's snapshot back if it has no error.
    pub fn checked(&self, project: &Project, snapshot: Snapshot) -> Result<Snapshot, NotCompared> {
        refuse_errors(project, &self.db, &snapshot, &self.name)?;
        Ok(snapshot)
    }
}

/// Fails if the records have any error. `side` names them in the message.
pub(super) fn refuse_errors(
    project: &Project,
    db: &Database,
    snapshot: &Snapshot,
    side: &str,
) -> Result<(), NotCompared> {
    let mut errors = project.diagnostics(db, snapshot);
    errors.retain(Diagnostic::is_error);
    if errors.is_empty() {
        return Ok(());
    }
    Err(NotCompared::Errors {
        side: side.to_owned(),
        db: Box::new(db.clone()),
        errors,
    })
}

/// The folders of two trees, from the paths that one root has in them.
pub(super) fn tops(paths: [&Path; 2]) -> [&Path; 2] {
    let shared = paths[0]
        .iter()
        .rev()
        .zip(paths[1].iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    paths.map(|root| root.ancestors().nth(shared).unwrap_or(root))
}

/// One tree may lie inside the other, and a folder belongs to the innermost.
fn move_over(db: &Database, folder: &mut PathBuf, from: &Path, to: &Path) {
    let is_own = folder.starts_with(to) && to.starts_with(from);
    if let Ok(below) = folder.strip_prefix(from)
        && !is_own
        && db.file(&to.join(below)).is_folder(db)
    {
        *folder = to.join(below);
    }
}
