//! Lays an edit over a copy of the files, evaluates it, and refuses it if it adds an error or
//! changes what it did not set out to change.

use td_eval::{Database, Diagnostic, Evaluation, File, Interrupted, Location, Purpose, Root, Severity, Text};
use td_project::CutShort;
use td_syntax::TextRange;

use super::edit::Edit;
use crate::diff::{self, Changes, Diff, FieldChange, Item};
use crate::doc::place_label;
use crate::explore::{one_line, some_of};
use crate::{Analysis, Progress, Workspace};

/// Why an edit is not handed over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refused {
    Interrupted,
    /// For the user to read.
    Because(String),
}

impl From<Interrupted> for Refused {
    fn from(_: Interrupted) -> Refused {
        Refused::Interrupted
    }
}

impl From<CutShort> for Refused {
    fn from(cut_short: CutShort) -> Refused {
        Refused::Because(format!("not every root that this affects can be found: {cut_short}"))
    }
}

/// One difference that an edit makes to the records, or to the classes.
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    Added(&'a Item),
    Removed(&'a Item),
    Value(&'a FieldChange),
    /// An ancestor, and those that gain or lose it.
    Gained(&'a str, &'a [String]),
    Lost(&'a str, &'a [String]),
    AncestorOrder(&'a [String]),
    FieldOrder(&'a [String]),
    /// Anonymous records, or defs with patterns, that come in another order, which can decide between patterns.
    Reordered(&'a [Item]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Of {
    Records,
    Classes,
}

/// Says whether the edit set out to make a change.
pub type Intent<'a> = &'a (dyn Fn(Of, Change) -> bool + Sync);

/// One root, evaluated with an edit laid over its files.
pub struct Trial {
    /// A fork: its [`File`]s are not those of the database that the edit is for.
    pub db: Database,
    pub session: td_eval::Snapshot,
}

/// Proves an edit in every root that includes a file that it touches, that of `file` first.
pub fn prove(
    workspace: &mut Workspace,
    file: File,
    edit: &Edit,
    intent: Intent,
    progress: Progress,
) -> Result<(), Refused> {
    in_touched_roots(workspace, file, edit, progress, |analysis| prove_in(analysis, edit, intent)).map(drop)
}

/// Proves an edit in one root, and gives the differences, all of which were intended.
pub fn prove_in(analysis: &mut Analysis, edit: &Edit, intent: Intent) -> Result<Diff, Refused> {
    let trial: Trial = Trial::of(analysis, edit)?;
    trial.adds_no_error(analysis, edit)?;
    let diff: Diff = diff::compare(analysis.session, &trial.session)?;
    only_intended(&diff, intent)?;
    Ok(diff)
}

/// Runs `judge` in every root that includes a touched file. That of `file` comes first, since it
/// is in memory and is the likeliest to refuse.
pub fn in_touched_roots<T: Send>(
    workspace: &mut Workspace,
    file: File,
    edit: &Edit,
    progress: Progress,
    judge: impl Fn(&mut Analysis) -> Result<T, Refused> + Sync,
) -> Result<Vec<T>, Refused> {
    let own: Root = workspace.choice(file).root;
    let first: T = judge(&mut workspace.analysis(file))?;
    let mut others: Vec<Root> = touched_roots(&workspace.analysis(file), edit)?;
    others.retain(|root| *root != own);
    let elsewhere = |analysis: &mut Analysis| -> Result<Result<T, Refused>, Interrupted> {
        match judge(analysis) {
            Err(Refused::Interrupted) => Err(Interrupted),
            Err(Refused::Because(reason)) => {
                let root: &std::ffi::OsStr = analysis.session.root().path.file_name().unwrap_or_default();
                Ok(Err(Refused::Because(format!("in the root {}, {reason}", root.display()))))
            }
            Ok(result) => Ok(Ok(result)),
        }
    };
    std::iter::once(Ok(first)).chain(workspace.in_roots(&others, progress, elsewhere)?).collect()
}

/// Every root that includes a file of the edit. Even one that is part of another is among them,
/// since a name that the larger has, the smaller may lack.
pub fn touched_roots(a: &Analysis, edit: &Edit) -> Result<Vec<Root>, Refused> {
    let files: Vec<File> = edit.files().collect();
    let search = crate::interim(a.db, |db| a.project.roots_of(db, &files))?;
    Ok(search.complete()?.into_iter().map(|choice| choice.root).collect())
}

/// A fork of the database with the edit made.
pub fn edited(db: &Database, edit: &Edit) -> Result<Database, Refused> {
    let mut fork: Database = db.fork();
    for file in edit.files() {
        let refused = |why: &str| -> Refused { Refused::Because(format!("{} {why}", db.path(file).display())) };
        if td_project::is_installed(db, file) {
            return Err(refused("belongs to an installed LLVM, and is not yours to edit"));
        }
        let text: String = edit.applied(db, file).ok_or_else(|| refused("would need two edits in one place"))?;
        fork.overlay_content(fork.file(db.path(file)), Ok(Text::decoded(text, db.text(file).decoding).into()));
    }
    Ok(fork)
}

impl Trial {
    /// Evaluates the root both as it is and as edited.
    pub fn of(analysis: &mut Analysis, edit: &Edit) -> Result<Trial, Refused> {
        Trial::for_purpose(analysis, edit, Purpose::Batch)
    }

    pub fn for_purpose(analysis: &mut Analysis, edit: &Edit, purpose: Purpose) -> Result<Trial, Refused> {
        let db: Database = edited(analysis.db, edit)?;
        analysis.session.run(analysis.db)?;
        let mut root: Root = analysis.session.root().clone();
        if db.walk(&root).missing().next().is_some() {
            // A new include may be in a folder that the root did not need before.
            root = analysis.project.root_again(&db, &root);
        }
        let _ = purpose;
        let session = db.snapshot(&root);
        Ok(Trial { db, session })
    }

    /// An error is no new one if its file had one of its kind in the same place, or with the same words.
    pub fn adds_no_error(&self, analysis: &Analysis, edit: &Edit) -> Result<(), Refused> {
        self.adds_no_error_and_mends(analysis, edit, None)
    }

    /// The same, and the error `mended` must be gone.
    pub fn adds_no_error_and_mends(
        &self,
        analysis: &Analysis,
        edit: &Edit,
        mended: Option<&Diagnostic>,
    ) -> Result<(), Refused> {
        let mut known: Vec<Diagnostic> = errors(analysis.session);
        known.retain(|old| mended.is_none_or(|mended| (mended.location, mended.code) != (old.location, old.code)));
        for error in errors(&self.session) {
            let file: File = analysis.db.file(self.db.path(error.location.file));
            let range: TextRange = TextRange::empty(edit.origin(file, error.location.range.start()));
            let is_same = |old: &Diagnostic| -> bool {
                (old.code, old.location.file) == (error.code, file)
                    && (old.message == error.message || old.location.range.start() == range.start())
            };
            let Some(index) = known.iter().position(is_same) else {
                let place: String = place_label(analysis.db, Location { file, range });
                let verb: &str = if mended.is_some_and(is_same) { "leave" } else { "add" };
                return Err(Refused::Because(format!("it would {verb} an error at {place}: {}", error.message)));
            };
            known.remove(index);
        }
        Ok(())
    }
}

fn errors(session: &Evaluation) -> Vec<Diagnostic> {
    session.diagnostics().into_iter().filter(|diagnostic| diagnostic.severity == Severity::Error).collect()
}

/// Refuses the first difference that `intent` does not own.
pub fn only_intended(diff: &Diff, intent: Intent) -> Result<(), Refused> {
    let reordered: Option<Change> = (!diff.reordered.is_empty()).then_some(Change::Reordered(&diff.reordered));
    let records = changes(&diff.records).chain(reordered).map(|change| (Of::Records, change));
    let mut all = records.chain(changes(&diff.classes).map(|change| (Of::Classes, change)));
    match all.find(|&(of, change)| !intent(of, change)) {
        Some((of, change)) => Err(Refused::Because(format!("it would {}", change.describe(of)))),
        None => Ok(()),
    }
}

fn changes(changes: &Changes) -> impl Iterator<Item = Change<'_>> {
    let ancestors = changes.ancestors.iter().flat_map(|change| {
        let is_order: bool = change.gained.is_empty() && change.lost.is_empty();
        (change.lost.iter().map(|class| Change::Lost(class, &change.names)))
            .chain(change.gained.iter().map(|class| Change::Gained(class, &change.names)))
            .chain(is_order.then_some(Change::AncestorOrder(&change.names)))
    });
    (changes.values.iter().map(Change::Value))
        .chain(changes.removed.iter().map(Change::Removed))
        .chain(changes.added.iter().map(Change::Added))
        .chain(ancestors)
        .chain((!changes.field_order.is_empty()).then_some(Change::FieldOrder(&changes.field_order)))
}

impl Change<'_> {
    /// What follows "it would".
    fn describe(self, of: Of) -> String {
        let noun: &str = if of == Of::Records { "record" } else { "class" };
        let item = |item: &Item| -> String {
            match item.is_anonymous {
                true => format!("an anonymous `{}`", item.parents.join(", ")),
                false => format!("the {noun} `{}`", item.name),
            }
        };
        match self {
            Change::Added(added) => format!("add {}", item(added)),
            Change::Removed(removed) => format!("remove {}", item(removed)),
            Change::Value(change) => describe_value(change),
            Change::Gained(class, names) => format!("make {} derive from `{class}`", some_of(names, 3)),
            Change::Lost(class, names) => format!("stop {} deriving from `{class}`", some_of(names, 3)),
            Change::AncestorOrder(names) => format!("reorder the ancestors of {}", some_of(names, 3)),
            Change::FieldOrder(names) => format!("reorder the fields of {}", some_of(names, 3)),
            Change::Reordered(items) => {
                format!("move {} past others, which can decide between patterns", item(&items[0]))
            }
        }
    }
}

fn describe_value(FieldChange { field, part, old, new, names, .. }: &FieldChange) -> String {
    let names: String = some_of(names, 3);
    match (old, new) {
        (Some(old), Some(new)) => {
            format!("change `{field}{part}` of {names} from {} to {}", one_line(old, 60), one_line(new, 60))
        }
        (None, _) => format!("add the field `{field}` to {names}"),
        (_, None) => format!("remove the field `{field}` from {names}"),
    }
}
