//! Evaluates the two sides of each root, and compares them.

use std::borrow::Borrow;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use td_diff::{Files, Report};
use td_eval::{Database, FileKind, Purpose, Root, Session, Snapshot, lock};
use td_ide::terminal::short_path;
use td_project::Project;

use super::pairs::Pair;
use super::sides::{self, Side};
use crate::cli::DiffOptions;
use crate::reply::{Failure, Notice};
use crate::report::to_stderr;

/// The stack of the thread that evaluates an old side.
const STACK_BYTES: usize = 8 << 20;

/// A pair as a job for whichever thread evaluates its new root.
struct Job {
    root: Root,
    pair: Mutex<Pair>,
}

impl Borrow<Root> for Job {
    fn borrow(&self) -> &Root {
        &self.root
    }
}

/// What differs in one root.
pub struct Differences {
    /// The root's name.
    pub root: String,
    pub report: Report,
    /// "new" or "gone", if only one side has the root and the report is cut down to the root's own folder.
    pub fate: Option<&'static str>,
}

impl Differences {
    pub fn is_empty(&self) -> bool {
        self.report.is_empty() && self.fate.is_none()
    }
}

enum Compared {
    Differences(Box<Differences>),
    /// Where the root cannot be evaluated.
    LeftOut(&'static str),
}

/// For each pair, its differences, or `None` if it is left out.
pub fn compare_all(
    project: &Project,
    pairs: Vec<Pair>,
    options: &DiffOptions,
) -> Result<Vec<Option<Differences>>, Failure> {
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
    let outcomes = td_sema::in_roots(&db, &jobs, &|_, _, _| {}, |_, job| {
        compare(project, &lock(&job.pair), options)
    });
    let mut all = Vec::new();
    for (job, outcome) in jobs.iter().zip(outcomes) {
        let name = short_path(&job.root.path);
        all.push(match outcome? {
            Compared::Differences(differences) => Some(*differences),
            Compared::LeftOut(place) => {
                let note =
                    format!("{name} is not compared, because it cannot be evaluated {place}");
                to_stderr(&Notice::plain("note", &note));
                None
            }
        });
    }
    Ok(all)
}

fn compare(project: &Project, pair: &Pair, options: &DiffOptions) -> Result<Compared, Failure> {
    let mut wanted = wanted_paths(&pair.sides, &options.only)?;
    let [old, new] = &pair.sides;
    let mut fate = None;
    // A root that comes or goes would list all the library that it includes, which has not changed.
    if old.exists != new.exists && wanted.is_empty() && !options.all && !options.json {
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
    if !pair.is_required {
        if before.is_err() {
            return Ok(Compared::LeftOut("in the revision"));
        }
        if after.is_err() && project.is_test_input(&new.db, new.db.file(&new.root.path)) {
            return Ok(Compared::LeftOut("and is a test"));
        }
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
    Ok(Compared::Differences(Box::new(Differences {
        root: short_path(&new.root.path),
        report: diff.report(Some(files)),
        fate,
    })))
}

/// The old and the new records. Memos are known by path, so two trees share none, and are evaluated side by side.
fn evaluate(old: &Side, new: &Side) -> Result<[Snapshot; 2], Failure> {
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
                Session::new(Purpose::Interactive).run(&db, root)
            });
        let after = new.db.snapshot(&new.root);
        let before = before.ok().and_then(|thread| thread.join().ok());
        Ok([before.ok_or("the old side could not be evaluated")?, after])
    })
}

/// The files and folders that the paths of `--only` stand for. One that is in either of two trees stands for both.
fn wanted_paths(sides: &[Side; 2], only: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let tops = sides::tops(sides.each_ref().map(|side| side.root.path.as_path()));
    let mut all = Vec::new();
    for path in only {
        let whole = sides[1].db.path(sides[1].db.file(path));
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
                .any(|side| side.db.file(path).kind(&side.db) != FileKind::Absent)
        });
        if own.is_empty() {
            return Err(format!(
                "`--only {}` is no file or folder on either side",
                path.display()
            ));
        }
        all.extend(own);
    }
    Ok(all)
}
