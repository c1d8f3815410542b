//! The hover of a field: its type, its value here, and which assignment wins.

use td_eval::facts::{FieldOwner, Target};
use td_eval::{Holder, Name, Site, WrittenIn};
use td_llvm::layout::Layout;
use td_sema::declarations::declaration;
use td_sema::words::counted;
use td_sema::{Analysis, Binding, Code, OrderedSet};

use super::{comment, place, values};
use crate::doc::{Block, Doc, Line, code, text};
use crate::{backend, render};

/// How many assignments are listed, and how much of each.
const MOST_ASSIGNMENTS: usize = 12;
const LONGEST_ASSIGNMENT: usize = 60;
/// With more than this many, a layout stands in their place: it says where each range comes from.
const MOST_BESIDE_A_LAYOUT: usize = 4;

/// Describes the field at `token`. If it is read from a record that is not known here, returns that expression.
pub(super) fn field(
    analysis: &Analysis,
    doc: &mut Doc,
    token: Code,
    target: Target,
) -> Option<Site> {
    let Target::Field(owner, name) = target else {
        return None;
    };
    let eval = token.eval;
    let mut holders = holders(token);
    holders.retain(|holder| holder.field(name).is_some());
    let distinct: OrderedSet<_> = holders
        .iter()
        .filter_map(|holder| holder.field(name))
        .map(|(_, val)| val.value)
        .collect();
    let holder = holders.first().copied().or_else(|| match owner {
        FieldOwner::Class(class) => eval.class_named(class).map(Holder::Class),
        _ => None,
    });
    let is_pieced = holder
        .and_then(|holder| Layout::of(holder, name))
        .is_some_and(|layout| layout.is_pieced());
    let head = match holder.and_then(|holder| holder.field(name)) {
        // The table below tells the parts.
        Some((field, val)) if distinct.len() == 1 && (!is_pieced || val.as_int().is_some()) => {
            format!(
                "{} {} = {}",
                eval.type_name(field.ty),
                token.text(),
                render::value(val)
            )
        }
        Some((field, _)) => format!("{} {}", eval.type_name(field.ty), token.text()),
        None => format!("field {}", token.text()),
    };
    doc.push(Block::Source(head));
    if let Some(declared) = declaration(eval, target) {
        doc.push(comment(analysis, declared));
    }
    if distinct.len() > 1 {
        values::list(
            eval,
            doc,
            &Vec::from_iter(distinct),
            &format!("in {}", counted(holders.len(), "record")),
            false,
        );
    }
    let holder = holder?;
    let layout = backend::field_blocks(analysis, holder, name, Some(token.site()));
    let history = history(holder, name, holders.len() > 1);
    let shows_history = layout.is_empty() || history.len() <= MOST_BESIDE_A_LAYOUT;
    doc.extend(layout);
    if shows_history {
        doc.push(Block::Lines(history));
    }
    token
        .field_access()
        .filter(|_| holders.is_empty())
        .map(|access| access.code.site())
}

/// The records, or the class, whose field may be meant at `token`.
fn holders(token: Code<'_>) -> Vec<Holder<'_>> {
    let eval = token.eval;
    let statement = token.statement();
    let records = if let Some(access) = token.field_access() {
        let accessed = access
            .children()
            .next()
            .and_then(|record| match record.binding() {
                Some(Binding::Def(def)) => eval.def(def),
                _ => record.value()?.as_record(),
            });
        Vec::from_iter(accessed)
    } else if let Some(class) = statement.class() {
        return vec![Holder::Class(class)];
    } else {
        statement.records()
    };
    records.into_iter().map(Holder::Record).collect()
}

/// The assignments, the last first.
fn history(holder: Holder, name: Name, is_one_of_many: bool) -> Vec<Line> {
    let eval = holder.eval();
    let all = holder.history(name);
    let mut lines = Vec::new();
    if is_one_of_many {
        lines.push(vec![
            text("in "),
            code(
                holder
                    .as_record()
                    .map_or(holder.name().into_owned(), td_diff::called),
            ),
            text(":"),
        ]);
    }
    for assigned in all.iter().rev().take(MOST_ASSIGNMENTS) {
        let Some(written) = Code::at(eval, assigned.site()) else {
            continue;
        };
        let verdict = match (all.len(), assigned.wins) {
            (1, _) => "declared: ",
            (_, true) => "wins: ",
            (_, false) => "loses: ",
        };
        let keyword = assigned
            .how
            .keyword()
            .map_or(String::new(), |keyword| format!("{keyword} "));
        let mut line = vec![
            text(verdict),
            code(format!("{keyword}{}", written.one_line(LONGEST_ASSIGNMENT))),
        ];
        match assigned.written_in {
            WrittenIn::Class(class) => line.extend([text(" in "), code(eval.text(class.name()))]),
            WrittenIn::Def => line.push(text(" in the def")),
            WrittenIn::OuterLet => line.push(text(" around it")),
        }
        line.extend([text(", "), place(written.first())]);
        lines.push(line);
    }
    if all.len() > MOST_ASSIGNMENTS {
        lines.push(vec![text(format!(
            "… and {} earlier",
            all.len() - MOST_ASSIGNMENTS
        ))]);
    }
    lines
}
