//! The code actions at a cursor. Listing them evaluates no edit; [`Plan::prove`] does, for the one that is chosen.

use std::cell::OnceCell;
use std::sync::Arc;

use td_eval::{Diagnostic, Evaluation, File, Interrupted, Location, Severity};
use td_syntax::{TextRange, TextSize};

use super::edit::Edit;
use super::kit::{Code, Order, Page, Written};
use super::proof::{self, Change, Of, Refused, Trial};
use crate::diff::{self, Diff};
use crate::{Analysis, Progress, Workspace};

/// Adds what it offers. None means that it does not apply.
type Provider = fn(&Request, &mut Vec<Action>) -> Option<()>;

const PROVIDERS: &[(Kind, Provider)] = &[
    (Kind::QuickFix, super::move_definition::offer),
    (Kind::QuickFix, super::missing_include::offer),
    (Kind::QuickFix, super::misspelt::offer),
    (Kind::QuickFix, super::missing_argument::offer),
    (Kind::QuickFix, super::widen::offer),
    (Kind::QuickFix, super::lint_fixes::offer),
    (Kind::Rewrite, super::use_class::offer),
    (Kind::Rewrite, super::operands::class::offer),
    (Kind::Extract, super::extract_class::offer),
    (Kind::Extract, super::extract_multiclass::offer),
    (Kind::Rewrite, super::outer_let::offer),
    (Kind::Inline, super::inline_class::offer),
    (Kind::Rewrite, super::named_arguments::offer),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    QuickFix,
    Extract,
    Inline,
    Rewrite,
}

pub struct Action {
    /// It tells the action from the others at the same cursor.
    pub title: String,
    /// The edit, or why there is none although the user may well expect one.
    pub plan: Result<Plan, String>,
}

type Intended = dyn Fn(Of, Change) -> bool + Sync;
type Check = dyn Fn(&Analysis, &Evaluation) -> Result<(), String> + Sync;

pub struct Plan {
    pub edit: Edit,
    intent: Box<Intended>,
    /// What must hold of the root before and after, and cannot be read off their differences.
    check: Option<Box<Check>>,
    /// The error that it must remove.
    pub mends: Option<Diagnostic>,
    /// The keyword and the name of a statement that it adds, whose name was made up.
    made_up: Option<(&'static str, String)>,
    /// What is left for the user to do.
    pub note: Option<String>,
}

/// A cursor or a selection, in a root that has been evaluated.
pub struct Request<'a> {
    pub a: &'a Analysis<'a>,
    pub session: &'a Evaluation,
    pub file: File,
    pub range: TextRange,
    pub(super) page: Page,
    pub(super) order: Arc<Order>,
    errors: Arc<Errors>,
    defs: OnceCell<Vec<Written<'a>>>,
}

struct Errors(Vec<Diagnostic>);

/// The actions of the kinds that `wanted` picks, quick fixes first.
pub fn list(
    a: &mut Analysis,
    file: File,
    range: TextRange,
    wanted: impl Fn(Kind) -> bool,
) -> Result<Vec<(Kind, Action)>, Interrupted> {
    a.session.run(a.db)?;
    let a: &Analysis = &Analysis { db: a.db, project: a.project, session: a.session, cache: a.cache };
    let (request, mut listed): (Request, Vec<(Kind, Action)>) = (Request::new(a, file, range)?, Vec::new());
    for &(kind, offer) in PROVIDERS.iter().filter(|(kind, _)| wanted(*kind)) {
        let mut offered: Vec<Action> = Vec::new();
        offer(&request, &mut offered);
        a.session.check_interrupt()?;
        for mut action in offered {
            if let Ok(plan) = &mut action.plan {
                plan.edit.keep_comments(a.db);
            }
            listed.extend(listed.iter().all(|(_, known)| known.title != action.title).then_some((kind, action)));
        }
    }
    let is_installed = |plan: &Plan| -> bool { plan.edit.files().any(|file| td_project::is_installed(a.db, file)) };
    listed.retain(|(_, action)| !action.plan.as_ref().is_ok_and(is_installed));
    listed.sort_by_key(|&(kind, _)| kind != Kind::QuickFix);
    Ok(listed)
}

impl<'a> Request<'a> {
    pub(super) fn new(a: &'a Analysis<'a>, file: File, range: TextRange) -> Result<Request<'a>, Interrupted> {
        let errors: Arc<Errors> = a.cache.per_pass(a.session, || Ok(Errors(a.session.diagnostics().to_vec())))?;
        let (page, order): (Page, Arc<Order>) = (Page::new(a.db, file), Order::of(a)?);
        Ok(Request { a, session: a.session, file, range, page, order, errors, defs: OnceCell::new() })
    }

    /// The errors with one of these codes on the lines of the cursor.
    pub fn errors(&self, codes: &[&str]) -> impl Iterator<Item = &Diagnostic> {
        let lines: TextRange = self.page.line(self.range.start()).cover(self.page.line(self.range.end()));
        self.errors.0.iter().filter(move |error| {
            (error.severity, error.location.file) == (Severity::Error, self.file)
                && error.location.range.intersect(lines).is_some()
                && codes.contains(&error.code)
        })
    }

    /// The top-level statement at the cursor.
    pub(super) fn statement(&self) -> Option<Code<'a>> {
        self.session.unit_at(self.file, self.range.start()).map(|unit| Code::whole(self.session, unit))
    }

    pub(super) fn code_at(&self, place: Location) -> Option<Code<'a>> {
        Code::at(self.session, self.session.site_of(place)?)
    }

    pub(super) fn defs(&self) -> &[Written<'a>] {
        self.defs.get_or_init(|| Written::defs_in(self.session, self.file))
    }

    /// The places in [`Request::defs`] of the selected defs, or of the one at the cursor.
    pub(super) fn chosen(&self) -> std::ops::Range<usize> {
        let (defs, slack): (&[Written], TextSize) = (self.defs(), u32::from(self.range.is_empty()).into());
        let end: usize = defs.partition_point(|def| def.code.range().start() < self.range.end() + slack);
        let start: usize = defs[..end].partition_point(|def| def.code.range().end() + slack <= self.range.start());
        start..end
    }
}

impl Action {
    pub fn new(title: impl Into<String>, plan: Plan) -> Action {
        Action { title: title.into(), plan: Ok(plan) }
    }

    pub fn withheld(title: impl Into<String>, reason: impl Into<String>) -> Action {
        Action { title: title.into(), plan: Err(reason.into()) }
    }
}

impl Plan {
    /// An edit that may make the changes that `intent` picks, and no others.
    pub fn new(edit: Edit, intent: impl Fn(Of, Change) -> bool + Sync + 'static) -> Plan {
        Plan { edit, intent: Box::new(intent), check: None, mends: None, made_up: None, note: None }
    }

    /// An edit that keeps every record and value. Fields, ancestors and instances may come in
    /// another order, which decides nothing.
    pub fn keeping(edit: Edit, also: impl Fn(Of, Change) -> bool + Sync + 'static) -> Plan {
        Plan::new(edit, move |of: Of, change: Change| match change {
            Change::FieldOrder(_) | Change::AncestorOrder(_) => true,
            Change::Reordered(items) => items.iter().all(|item| item.is_instance),
            _ => also(of, change),
        })
    }

    /// An edit that removes an error. What the error had spoilt changes, but no def may be lost.
    pub fn mending(edit: Edit, error: &Diagnostic) -> Plan {
        let intent = |_: Of, change: Change| -> bool { !matches!(change, Change::Removed(item) if !item.is_anonymous) };
        Plan { mends: Some(error.clone()), ..Plan::new(edit, intent) }
    }

    pub fn checked(self, check: impl Fn(&Analysis, &Evaluation) -> Result<(), String> + Sync + 'static) -> Plan {
        Plan { check: Some(Box::new(check)), ..self }
    }

    pub fn removing(self, error: &Diagnostic) -> Plan {
        Plan { mends: Some(error.clone()), ..self }
    }

    pub fn noting(self, note: Option<String>) -> Plan {
        Plan { note, ..self }
    }

    /// Says that the name in the new `keyword name` is made up, for the user to rename.
    pub(super) fn naming(self, keyword: &'static str, name: &str) -> Plan {
        Plan { made_up: Some((keyword, name.to_owned())), ..self }
    }

    /// Where the made-up name stands in `file` after the edit.
    pub fn new_name(&self, file: File) -> Option<TextRange> {
        let (keyword, name) = self.made_up.as_ref()?;
        let wanted = format!("{keyword} {name}");
        let (mut added, mut removed) = (TextSize::default(), TextSize::default());
        for each in self.edit.replacements(file) {
            if let Some(at) = each.text.find(&wanted) {
                let start = each.range.start() - removed + added + TextSize::new((at + keyword.len() + 1) as u32);
                return Some(TextRange::at(start, TextSize::of(name)));
            }
            added += TextSize::of(&each.text);
            removed += each.range.len();
        }
        None
    }

    /// Evaluates the edit in every root that it touches.
    pub fn prove(&self, workspace: &mut Workspace, file: File, progress: Progress) -> Result<(), Refused> {
        proof::in_touched_roots(workspace, file, &self.edit, progress, |a| self.prove_in(a)).map(drop)
    }

    fn prove_in(&self, a: &mut Analysis) -> Result<(), Refused> {
        let trial: Trial = Trial::of(a, &self.edit)?;
        trial.adds_no_error_and_mends(a, &self.edit, self.mends.as_ref())?;
        let diff: Diff = diff::compare(a.session, &trial.session)?;
        proof::only_intended(&diff, &self.intent)?;
        if self.mends.is_none() {
            keeps_tables(a.session, &diff)?;
        }
        self.check.iter().try_for_each(|check| check(a, &trial.session)).map_err(Refused::Because)
    }
}

/// A table names the class of its rows in a string, so no field shows that a def has joined or left it.
fn keeps_tables(session: &Evaluation, diff: &Diff) -> Result<(), Refused> {
    let mut classes = diff.records.ancestors.iter().flat_map(|change| change.gained.iter().chain(&change.lost));
    match classes.find_map(|class| Some((class, td_isa::roles::table_over(session, class)?))) {
        Some((class, table)) => {
            Err(Refused::Because(format!("it would change the rows of `{table}`, which are the defs of `{class}`")))
        }
        None => Ok(()),
    }
}
