//! One side of a diff: a root, and the files that it is read from.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use td_eval::{Database, Diagnostic, Purpose, Root, Session, Severity, Walk};
use td_ide::terminal::short_path;
use td_project::Project;

use crate::reply::{Failure, Notice};

/// How many of a side's errors are shown.
const MOST_ERRORS: usize = 10;

#[derive(Clone)]
pub struct Side {
    db: Database,
    pub root: Root,
    /// What to call it in a message.
    name: String,
}

impl Side {
    /// A root that does not exist has no records.
    pub fn on_disk(project: &Project, db: &Database, root: &Path) -> Side {
        let name: String = format!("`{}`", short_path(root));
        if root.exists() {
            return Side { db: db.clone(), root: project.root(db, root), name };
        }
        let mut db: Database = project.database();
        db.overlay(db.file(root), "");
        Side { db, root: Root::new(root), name }
    }

    pub fn at_revision(project: &Project, root: &Path, revision: &str) -> Result<Side, Failure> {
        let (db, root): (Database, Root) = td_ide::changes::at_revision(project, root, revision)?;
        Ok(Side { root, db, name: format!("the revision `{revision}`") })
    }

    /// An include folder that is given in one tree stands for its counterpart in the other.
    pub fn in_two_trees(project: &Project, db: &Database, roots: [&Path; 2]) -> [Side; 2] {
        let shared: usize =
            roots[0].iter().rev().zip(roots[1].iter().rev()).take_while(|(old, new)| old == new).count();
        let tops: [&Path; 2] = roots.map(|root| root.ancestors().nth(shared).unwrap_or(root));
        [0, 1].map(|own| {
            let mut side: Side = Side::on_disk(project, db, roots[own]);
            side.root.include_dirs.iter_mut().for_each(|folder| move_over(folder, tops[1 - own], tops[own]));
            side
        })
    }

    pub fn reads_the_same_as(&self, other: &Side) -> bool {
        let (own, others): (Arc<Walk>, Arc<Walk>) = (self.db.walk(&self.root), other.db.walk(&other.root));
        (&self.root.defines, self.root.llvm_version) == (&other.root.defines, other.root.llvm_version)
            && own.inclusions.iter().map(|read| &read.text).eq(others.inclusions.iter().map(|read| &read.text))
    }

    pub fn evaluate(self, interrupt: Arc<AtomicBool>) -> Result<Session, Failure> {
        let mut session: Session = Session::new(self.root, Purpose::Batch);
        session.set_interrupt(interrupt);
        session.run(&self.db)?;
        Side::check(&self.db, &session, &self.name).map(|()| session)
    }

    /// Records with errors in them prove nothing, so any error fails.
    pub fn check(db: &Database, session: &Session, name: &str) -> Result<(), Failure> {
        let errors: Vec<Diagnostic> =
            session.diagnostics().into_iter().filter(|found| found.severity == Severity::Error).collect();
        if errors.is_empty() {
            return Ok(());
        }
        let mut notices: Vec<Notice> =
            errors.iter().take(MOST_ERRORS).map(|error| Notice::located(db, error)).collect();
        let count: String = td_ide::render::counted(errors.len(), "error");
        notices.push(Notice::plain("error", &format!("{name} has {count}, so nothing was compared")));
        Err(Failure::Errors(notices))
    }
}

/// One tree may lie inside the other, and a folder belongs to the innermost.
fn move_over(folder: &mut PathBuf, from: &Path, to: &Path) {
    let is_own: bool = folder.starts_with(to) && to.starts_with(from);
    if let Some(counterpart) =
        folder.strip_prefix(from).ok().map(|below| to.join(below)).filter(|path| !is_own && path.is_dir())
    {
        *folder = counterpart;
    }
}
