//! Evaluates the two sides of each root, and compares them.

use std::borrow::Borrow;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use td_diff::{Files, Report};
use td_eval::{Database, FileKind, Root, Snapshot, lock};
use td_project::Project;

use super::NotCompared;
use super::pairs::RootPair;
use super::side::{self, RootSide};
use crate::terminal::short_path;

/// The stack of the thread that evaluates an old side.
const STACK_BYTES: usize = 8 << 20;

/// A pair as a job for whichever thread evaluates its new root.
struct Job {
    root: Root,
    pair: Mutex<RootPair>,
}

impl Borrow<Root> for Job {
    fn borrow(&self) -> &Root {
        &self.root
    }
}

/// What differs in one root.
pub struct RootDifferences {
    /// The root's name.
    pub root: String,
    /// Its records and classes that differ.
    pub report: Report,
    /// "new" or "gone", if only one side has the root and the report is cut down to the root's own folder.
    pub fate: Option<&'static str>,
}

impl RootDifferences {
    /// Whether the root is the same on both sides.
    pub fn is_empty(&self) -> bool {
        self.report.is_empty() && self.fate.is_none()
    }
}

/// The outcome for one pair.
pub enum Compared {
    /// Both sides were evaluated.
    Differences(Box<RootDifferences>),
    /// The user did not name the root, and it has errors that are none of this change's.
    LeftOut(LeftOut),
}

/// A root that cannot be evaluated, and is passed over.
pub struct LeftOut {
    /// Its name.
    pub root: String,
    /// It may be meant to fail. Any other has its errors in the revision.
    pub is_test: bool,
}

/// Which differences are wanted.
pub struct DiffFilter<'a> {
    /// If there are any, only what is written in these files and folders.
    pub only: &'a [PathBuf],
    /// Of a root that is new or gone, also what it includes from other folders.
    pub whole_roots: bool,
}

/// Compares the pairs side by side, and returns the outcomes in their order.
pub fn compare_all(
    project: &Project,
    pairs: Vec<RootPair>,
    selection: &DiffFilter,
) -> Vec<Result<Compared, NotCompared>> {
    // The new sides share one database, but for those of roots that are gone.
    let mut new_sides = pairs.iter().map(|pair| &pair.sides[1]);
    let db = match new_sides.find(|side| side.exists) {
        Some(side) => side.db.clone(),
        None => Database::in_memory(),
    };
    let mut jobs = Vec::new();
    for pair in pairs {
        jobs.push(Job {
            root: pair.sides[1].root.clone(),
            pair: Mutex::new(pair),
        });
    }
    td_sema::in_roots(&db, &jobs, &|_, _, _| {}, |_, job| {
        compare(project, &lock(&job.pair), selection)
    })
}

fn compare(
    project: &Project,
    pair: &RootPair,
    selection: &DiffFilter,
) -> Result<Compared, NotCompared> {
    let mut wanted = wanted_paths(&pair.sides, selection.only)?;
    let [old, new] = &pair.sides;
    let mut fate = None;
    // A root that comes or goes would list all the library that it includes, which has not changed.
    if old.exists != new.exists && wanted.is_empty() && !selection.whole_roots {
        let (side, word) = if new.exists {
            (new, "new")
        } else {
            (old, "gone")
        };
        wanted.extend(side.root.path.parent().map(Path::to_owned));
        fate = Some(word);
    }
    let [before, after] = evaluate(old, new)?;
    let before = old.checked(project, before);
    let after = new.checked(project, after);
    let root = short_path(&new.root.path);
    let is_test = || project.is_test_input(&new.db, new.db.file(&new.root.path));
    if !pair.is_required && (before.is_err() || (after.is_err() && is_test())) {
        return Ok(Compared::LeftOut(LeftOut {
            root,
            is_test: is_test(),
        }));
    }
    let after = after?;
    let is_wanted = |path: &Path| wanted.iter().any(|own| path.starts_with(own));
    let files = Files {
        old: &old.db,
        new: &new.db,
        only: if wanted.is_empty() {
            None
        } else {
            Some(&is_wanted)
        },
    };
    let before = before?;
    let diff = td_diff::compare(&before, &after);
    Ok(Compared::Differences(Box::new(RootDifferences {
        root,
        report: diff.report(Some(files)),
        fate,
    })))
}

/// The old and the new records. Memos are known by path, so two trees share none, and are evaluated side by side.
fn evaluate(old: &RootSide, new: &RootSide) -> Result<[Snapshot; 2], String> {
    if old.root.path == new.root.path {
        let after = new.db.snapshot(&new.root);
        return Ok([after.of_other_version(&old.db, &old.root), after]);
    }
    let db = old.db.clone();
    let root = &old.root;
    std::thread::scope(|scope| {
        let before = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, move || {
                let snapshot = db.snapshot(root);
                db.unload(root);
                snapshot
            });
        let after = new.db.snapshot(&new.root);
        let before = before.ok().and_then(|thread| thread.join().ok());
        Ok([before.ok_or("the old side could not be evaluated")?, after])
    })
}

/// The files and folders that the paths of [`DiffFilter::only`] stand for. One that is in either of two trees stands for both.
fn wanted_paths(sides: &[RootSide; 2], only: &[PathBuf]) -> Result<Vec<PathBuf>, NotCompared> {
    let tops = side::tops(sides.each_ref().map(|side| side.root.path.as_path()));
    let mut all = Vec::new();
    for path in only {
        let whole = sides[1].tree.real_path(path);
        let below = tops
            .iter()
            .filter_map(|top| whole.strip_prefix(top).ok())
            .min_by_key(|below| below.iter().count());
        let mut own = vec![whole.to_owned()];
        for top in tops.iter().filter(|_| tops[0] != tops[1]) {
            own.extend(
                below
                    .into_iter()
                    .chain([path.as_path()])
                    .map(|below| top.join(below)),
            );
        }
        own.retain(|path| {
            sides
                .iter()
                .any(|side| side.tree.file(path).kind(&side.tree) != FileKind::Absent)
        });
        if own.is_empty() {
            return Err(NotCompared::NoSuchPath(path.clone()));
        }
        all.extend(own);
    }
    Ok(all)
}
