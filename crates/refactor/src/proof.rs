//! Lays an edit over a copy of the files, evaluates it, and refuses it if it adds an error or
//! changes what it did not set out to change.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use td_diff::{Change, Diff};
use td_eval::{Database, Diagnostic, Location, Root, Snapshot, Text, lock};
use td_project::CutShort;
use td_sema::{Analysis, Edit, Progress, in_roots, place_label};
use td_syntax::TextRange;

/// Why an edit is not handed over, for the user to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refused(pub String);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<CutShort> for Refused {
    fn from(cut_short: CutShort) -> Refused {
        Refused(format!(
            "not every root that this affects can be found: {cut_short}"
        ))
    }
}

/// An edit, and the fork of the database that it is laid over when the first root is tried.
pub(crate) struct Edited<'e> {
    pub edit: &'e Edit,
    fork: OnceLock<Result<Mutex<Database>, Refused>>,
}

/// One root, evaluated with an edit laid over its files. It starts from the memos of the root as it is.
pub(crate) struct Trial {
    /// A fork of the database that the edit is for.
    pub db: Database,
    pub snapshot: Snapshot,
}

/// Runs `judge` in every root that includes a file of the edit, that of `analysis` first. Even a root that is part of
/// another is judged, since a name that the larger has, the smaller may lack.
pub(crate) fn in_touched_roots<T: Send>(
    analysis: &Analysis,
    edit: &Edit,
    progress: Progress,
    judge: impl Fn(&Analysis) -> Result<T, Refused> + Sync,
) -> Result<Vec<(Root, T)>, Refused> {
    let Analysis {
        db,
        project,
        ref snapshot,
    } = *analysis;
    let own = snapshot.root();
    let choices = project
        .roots_of(db, &Vec::from_iter(edit.files()))
        .complete()?;
    let others = choices
        .into_iter()
        .map(|choice| choice.root)
        .filter(|root| !root.is_same_as(own));
    let roots: Vec<_> = [own.clone()].into_iter().chain(others).collect();
    let is_refused = AtomicBool::new(false);
    let verdicts = in_roots(db, &roots, progress, |db, root| {
        if root == own {
            let analysis = Analysis {
                db,
                project,
                snapshot: snapshot.clone(),
            };
            return Some(
                judge(&analysis).inspect_err(|_| is_refused.store(true, Ordering::Relaxed)),
            );
        }
        // Its own root is the likeliest to refuse, and then no other matters.
        let name = td_eval::name_of(&root.path);
        let verdict = (!is_refused.load(Ordering::Relaxed))
            .then(|| judge(&Analysis::of(db, project, root)))?;
        Some(verdict.map_err(|reason| Refused(format!("in the root {name}, {reason}"))))
    });
    let judged = roots
        .iter()
        .zip(verdicts)
        .filter_map(|(root, verdict)| Some((root, verdict?)));
    judged
        .map(|(root, verdict)| Ok((root.clone(), verdict?)))
        .collect()
}

impl<'e> Edited<'e> {
    pub fn new(edit: &'e Edit) -> Edited<'e> {
        Edited {
            edit,
            fork: OnceLock::new(),
        }
    }

    /// Evaluates the root of `analysis` with the edit.
    pub fn trial(&self, analysis: &Analysis) -> Result<Trial, Refused> {
        let fork = self
            .fork
            .get_or_init(|| self.laid_over(analysis.db).map(Mutex::new));
        let db = lock(fork.as_ref().map_err(Refused::clone)?).clone();
        let mut root = analysis.snapshot.root().clone();
        if db.walk(&root).missing().next().is_some() {
            // A new include may be in a folder that the root did not need before.
            root = analysis.project.root_again(&db, &root);
        }
        db.start_from(&root, analysis.snapshot.session());
        Ok(Trial {
            snapshot: db.snapshot(&root),
            db,
        })
    }

    fn laid_over(&self, original: &Database) -> Result<Database, Refused> {
        let edit = self.edit;
        let mut db = original.fork_files();
        for file in edit.files() {
            let path = original.path(file);
            if td_project::is_installed(original, file) {
                return Err(Refused(format!(
                    "{} belongs to an installed LLVM, and is not yours to edit",
                    path.display()
                )));
            }
            let Some(text) = edit.applied(original, file) else {
                return Err(Refused(format!(
                    "{} would need two edits in one place",
                    path.display()
                )));
            };
            db.overlay_content(
                db.file(path),
                Ok(Text::decoded(text, original.text(file).decoding).into()),
            );
        }
        Ok(db)
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        self.db.unload(self.snapshot.root());
    }
}

impl Trial {
    /// The first error that the root did not have, at its place before the edit. `mended` counts as new.
    pub fn new_error(
        &self,
        analysis: &Analysis,
        edit: &Edit,
        mended: Option<&Diagnostic>,
    ) -> Option<Diagnostic> {
        self.first_new(
            analysis,
            edit,
            &analysis.snapshot.diagnostics(),
            &self.snapshot.diagnostics(),
            mended,
        )
    }

    /// The first error among those `after` the edit that is not among those `before` it.
    fn first_new(
        &self,
        analysis: &Analysis,
        edit: &Edit,
        before: &[Diagnostic],
        after: &[Diagnostic],
        mended: Option<&Diagnostic>,
    ) -> Option<Diagnostic> {
        let is_mended = |old: &Diagnostic| {
            mended.is_some_and(|mended| (mended.location, mended.code) == (old.location, old.code))
        };
        let before = before
            .iter()
            .filter(|old| old.is_error() && !is_mended(old));
        let moved_back = |error: &Diagnostic| {
            let file = analysis.db.file(self.db.path(error.location.file));
            let start = error.location.range.start();
            let range = TextRange::empty(edit.get(file).map_or(start, |edit| edit.origin(start)));
            Diagnostic {
                location: Location { file, range },
                ..error.clone()
            }
        };
        let after = after
            .iter()
            .filter(|error| error.is_error())
            .map(moved_back);
        Diagnostic::new_among(before, after).next()
    }

    /// Refuses an edit after which a generator would stop at something new. A fix may show the next
    /// mistake behind the one that it mends, so it is held only to a root that built.
    pub fn still_builds(
        &self,
        analysis: &Analysis,
        edit: &Edit,
        is_fix: bool,
    ) -> Result<(), Refused> {
        if analysis.snapshot.has_errors() || self.snapshot.has_errors() {
            return Ok(());
        }
        let after = td_checks::refusals(&Analysis {
            db: &self.db,
            project: analysis.project,
            snapshot: self.snapshot.clone(),
        });
        if after.is_empty() {
            return Ok(());
        }
        let before = td_checks::refusals(analysis);
        match self
            .first_new(analysis, edit, &before, &after, None)
            .filter(|_| !is_fix || before.is_empty())
        {
            Some(error) => Err(Refused(format!(
                "a generator would fail at {}: {}",
                place_label(analysis.db, error.location),
                error.message
            ))),
            None => Ok(()),
        }
    }

    /// Refuses an edit that adds an error, or leaves the error `mended`.
    pub fn adds_no_error(
        &self,
        analysis: &Analysis,
        edit: &Edit,
        mended: Option<&Diagnostic>,
    ) -> Result<(), Refused> {
        let Some(error) = self.new_error(analysis, edit, mended) else {
            return Ok(());
        };
        let verb = if mended.is_some_and(|mended| mended.is_same_as(&error)) {
            "leave"
        } else {
            "add"
        };
        Err(Refused(would_have_error(analysis, verb, &error)))
    }
}

/// "it would add an error at a.td:3: ..."
pub(crate) fn would_have_error(analysis: &Analysis, verb: &str, error: &Diagnostic) -> String {
    format!(
        "it would {verb} an error at {}: {}",
        place_label(analysis.db, error.location),
        error.message
    )
}

/// Gives the diff back if `intent` owns every change in it, and otherwise names the weightiest of the others.
pub(crate) fn only_intended<'a>(
    mut diff: Diff<'a>,
    intent: &dyn Fn(Change) -> bool,
) -> Result<Diff<'a>, Refused> {
    if diff.changes.iter().all(|&change| intent(change)) {
        return Ok(diff);
    }
    diff.changes.retain(|&change| !intent(change));
    let words = diff
        .report(None)
        .first_in_words()
        .unwrap_or_else(|| "change the records".to_owned());
    Err(Refused(format!("it would {words}")))
}
