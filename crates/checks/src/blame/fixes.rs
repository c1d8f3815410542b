//! From the mends of a problem to replacements in the source.

use td_eval::hir::ExprKind;
use td_eval::{Location, Param, TypeKind};
use td_sema::problem::{Mend, TextChange};
use td_sema::{Analysis, Statement};

use super::contributors::Contributor;
use super::place::{BlamedRecord, is_in_dag, statement_at};
use crate::{Fix, arguments};

/// The fixes of the first case that all the others offer too.
pub(super) fn for_all<Rule>(analysis: &Analysis, cases: &[BlamedRecord<Rule>]) -> Vec<Fix> {
    let first = &cases[0];
    let mut fixes = Vec::new();
    for mend in &first.problem.mends {
        let offers_it = |case: &BlamedRecord<Rule>| {
            case.problem.mends.iter().any(|own| own.title == mend.title)
        };
        if cases.iter().all(offers_it)
            && let Some((location, text)) = edit(analysis, first, mend)
        {
            let needs = match &mend.change {
                TextChange::AddArgument(_, name) => Some(name.clone()),
                _ => None,
            };
            fixes.push(Fix {
                title: mend.title.clone(),
                location,
                text: Some(text),
                needs,
            });
        }
    }
    fixes
}

/// The replacement that a mend stands for, if it is in the statement that is blamed. There it harms no sound record.
fn edit<Rule>(
    analysis: &Analysis,
    case: &BlamedRecord<Rule>,
    mend: &Mend,
) -> Option<(Location, String)> {
    if let TextChange::AddArgument(class, name) = &mend.change {
        return add_to_list(
            statement_at(case.record.eval(), case.location)?,
            class,
            name,
        );
    }
    let placed = mend
        .spot
        .place(case.record)
        .filter(|placed| placed.is_exact)?;
    let contributor =
        |place: Location| Some(Contributor::of(statement_at(case.record.eval(), place)?));
    let mut near = [placed.in_place, placed.location]
        .into_iter()
        .filter(|&place| contributor(place) == contributor(case.location));
    match &mend.change {
        TextChange::Replace(old, new) => Some((
            near.find(|&place| analysis.text_at(place) == old)?,
            new.clone(),
        )),
        TextChange::Wrap(before, after) => {
            // Inside a dag, wrapping what a variable stands for would change its other uses too.
            let place = near
                .next()
                .filter(|&place| place == placed.in_place || !is_in_dag(&mend.spot))?;
            Some((place, format!("{before}{}{after}", analysis.text_at(place))))
        }
        TextChange::AddArgument(..) => None,
    }
}

/// The replacement that adds `name` to the list of `class` which a statement gives one of its parents.
fn add_to_list(statement: Statement, class: &str, name: &str) -> Option<(Location, String)> {
    let eval = statement.code.eval;
    let class = eval.class(class)?.id();
    let is_wanted = |param: &Param| matches!(eval.type_kind(param.ty), TypeKind::List(item) if eval.classes_of(item) == [class]);
    let (call, position) = statement.parents().find_map(|call| {
        let mut params = call.callee()?.params.iter();
        Some((call, params.position(is_wanted)?))
    })?;
    let Some(given) = call.given()[position] else {
        return arguments::append(call, position, format!("[{name}]"));
    };
    let Some(list) = given
        .descendants()
        .find(|expr| matches!(expr.syntax.kind, ExprKind::List(..)))
    else {
        return Some((
            given.code.location(),
            format!("{} # [{name}]", given.code.text()),
        ));
    };
    Some(match list.children().last() {
        Some(last) => (
            last.code.location(),
            format!("{}, {name}", last.code.text()),
        ),
        None => (list.code.first().location(), format!("[{name}")),
    })
}
