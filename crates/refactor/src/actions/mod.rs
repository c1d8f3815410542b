//! The code actions at a cursor.

mod extract_class;
mod extract_multiclass;
mod inline_class;
mod lint_fixes;
mod missing_argument;
mod missing_file;
mod missing_include;
mod misspelt;
mod move_definition;
mod named_arguments;
mod operand_class;
mod outer_let;
mod use_class;
mod widen;

use rustc_hash::FxHashSet;
use td_checks::Latest;
use td_eval::Location;
use td_sema::Analysis;

use crate::Plan;
use crate::request::Request;
use crate::writing::{fit_lines, keep_comments};

/// Gives the actions of one sort that apply at a cursor.
type Provider = fn(&Request) -> Vec<Action>;

const PROVIDERS: &[(ActionKind, Provider)] = &[
    (ActionKind::QuickFix, move_definition::offer),
    (ActionKind::QuickFix, missing_include::offer),
    (ActionKind::QuickFix, misspelt::offer),
    (ActionKind::QuickFix, missing_argument::offer),
    (ActionKind::QuickFix, widen::offer),
    (ActionKind::QuickFix, lint_fixes::offer),
    (ActionKind::QuickFix, missing_file::offer),
    (ActionKind::Rewrite, use_class::offer),
    (ActionKind::Rewrite, operand_class::offer),
    (ActionKind::Extract, extract_class::offer),
    (ActionKind::Extract, extract_multiclass::offer),
    (ActionKind::Rewrite, outer_let::offer),
    (ActionKind::Inline, inline_class::offer),
    (ActionKind::Rewrite, named_arguments::offer),
];

/// The menu that an action belongs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    /// It mends an error or a finding.
    QuickFix,
    /// It makes a new class or multiclass.
    Extract,
    /// It writes a class out.
    Inline,
    /// Any other.
    Rewrite,
}

/// One entry of the editor's menu.
pub struct Action {
    /// It tells the action from the others at the same cursor.
    pub title: String,
    /// The edit, or why there is none although the user may well expect one.
    pub plan: Result<Plan, String>,
}

impl Action {
    fn new(title: impl Into<String>, plan: Plan) -> Action {
        Action {
            title: title.into(),
            plan: Ok(plan),
        }
    }
}

/// The actions of the kinds that `wanted` picks, quick fixes first. `findings` are those that the user sees.
pub fn list(
    analysis: &Analysis,
    findings: &Latest,
    cursor: Location,
    wanted: impl Fn(ActionKind) -> bool,
) -> Vec<(ActionKind, Action)> {
    let request = Request::new(analysis, findings, cursor);
    let mut titles = FxHashSet::default();
    let mut listed = Vec::new();
    for &(kind, offer) in PROVIDERS.iter().filter(|(kind, _)| wanted(*kind)) {
        td_eval::checkpoint();
        for mut action in offer(&request) {
            if let Ok(plan) = &mut action.plan {
                if plan
                    .edit
                    .files()
                    .any(|file| td_project::is_installed(analysis.db, file))
                {
                    continue;
                }
                keep_comments(analysis, &mut plan.edit);
                if kind != ActionKind::QuickFix {
                    fit_lines(analysis, &mut plan.edit);
                }
            }
            if titles.insert(action.title.clone()) {
                listed.push((kind, action));
            }
        }
    }
    listed
}

/// Whether a def is an op, a type, an attribute or the case of an enum.
fn is_in_dialect(def: &td_sema::Definition) -> bool {
    let is_it = |record: td_eval::Record| {
        td_mlir::Entity::of(record).is_some() || td_mlir::is_enum_case(record)
    };
    def.statement.records().into_iter().any(is_it)
}
