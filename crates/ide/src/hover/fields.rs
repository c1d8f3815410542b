//! The hover of a field: its type, its value here, and which assignment wins.

use td_eval::facts::{FieldOwner, Target};
use td_eval::hir::{Span, StmtKind};
use td_eval::{Assigned, Evaluation, How, Record, RecordId, Site, Type, Unit, Val, Value, WrittenIn};

use super::{comment, place, values};
use crate::doc::{Block, Doc, Line, code, text};
use crate::source::{one_line, statement_at};
use crate::subject::records_made_by;
use crate::target::{self, Holder};
use crate::{Analysis, definition, render};

/// How many assignments are listed.
const ASSIGNMENTS: usize = 12;

pub(super) fn field(a: &mut Analysis, doc: &mut Doc, site: Site, target: Target) {
    let Target::Field(owner, name) = target else { return };
    let holders: Vec<Holder> = holders(a.session, site, name);
    let fallback: Option<Holder> = if let FieldOwner::Class(class) = owner { Some(Holder::Class(class)) } else { None };
    let holder: Option<Holder> = holders.first().copied().or(fallback);
    let found: Option<(Type, Val)> = holder.and_then(|holder| value_in(a.session, holder, name));
    let mut distinct: Vec<Value> = Vec::new();
    let mut seen: rustc_hash::FxHashSet<Value> = Default::default();
    distinct.extend(
        holders
            .iter()
            .filter_map(|&holder| value_in(a.session, holder, name))
            .map(|(_, val)| val.value)
            .filter(|&value| seen.insert(value)),
    );

    let value: String = found
        .filter(|_| distinct.len() == 1)
        .map(|(_, val)| format!(" = {}", render::value(a.session, val)))
        .unwrap_or_default();
    let ty: String = found.map_or("field".to_owned(), |(ty, _)| a.session.type_name(ty));
    doc.push(Block::Source(format!("{ty} {}{value}", a.session.text(name))));
    definition::declaration(a.session, target).into_iter().for_each(|declared| doc.push(comment(a, declared)));
    if distinct.len() > 1 {
        values::list(a.session, doc, &distinct, &format!("in {}", render::counted(holders.len(), "record")), false);
    }
    let Some(holder) = holder else { return };
    let layout: Vec<Block> = target::field_blocks(a, holder, name);
    let history: Vec<Line> = history(a, holder, name, holders.len() > 1);
    // A layout already says where each range of a field comes from.
    let is_pieced: bool = !layout.is_empty() && history.len() > 4;
    layout.into_iter().for_each(|block| doc.push(block));
    doc.push(Block::Lines(if is_pieced { Vec::new() } else { history }));
    if a.session.source(Site { span: Span::token(site.span.start.saturating_sub(1)), ..site }) == "."
        && holders.is_empty()
    {
        let access =
            a.session.facts(site.unit).values.iter().find(|fact| fact.span.end == site.span.end).map(|fact| fact.span);
        access.into_iter().for_each(|span| values::taken(a, doc, Site { span, ..site }));
    }
}

fn value_in(session: &Evaluation, holder: Holder, name: Value) -> Option<(Type, Val<'_>)> {
    let found: Option<(td_eval::Field, Val)> = match holder {
        Holder::Class(class) => session.class_field(session.class_named(class)?, name),
        Holder::Record(id) => session.by_id(id).field(name),
    };
    found.map(|(field, value)| (field.ty, value))
}

/// The records, or the class, whose field is meant at `site`.
fn holders(session: &Evaluation, site: Site, name: Value) -> Vec<Holder> {
    let Some((unit, stmt)) = statement_at(session, site) else { return Vec::new() };
    let records: Vec<RecordId> = match &stmt.kind {
        _ if site.span.start > 1 && unit.statement.word(Span::token(site.span.start - 1)) == "." => {
            accessed(session, site).into_iter().collect()
        }
        StmtKind::Class(_) => {
            return session.template_of(unit.id).map(|class| Holder::Class(class.name)).into_iter().collect();
        }
        StmtKind::Let(..) if stmt.span == unit.statement.stmt.span => {
            let is_inside = |inner: &Unit| -> bool {
                std::iter::successors(inner.outer, |&outer| session.unit(outer)?.outer).any(|outer| outer == unit.id)
            };
            let inside: rustc_hash::FxHashSet<td_eval::UnitId> =
                session.units().filter(|inner| is_inside(inner)).map(|inner| inner.id).collect();
            let reached = |record: &Record| -> bool {
                record.kind() != td_eval::RecordKind::Instance
                    && record.origin().links().any(|link| inside.contains(&link.site.unit))
            };
            session.records().filter(reached).map(|record| record.id).collect()
        }
        _ => records_made_by(session, unit.site(stmt.span)),
    };
    records.into_iter().filter(|&id| session.by_id(id).field(name).is_some()).map(Holder::Record).collect()
}

/// The record before the `.` that stands before `site`, if it is known there.
fn accessed(session: &Evaluation, site: Site) -> Option<RecordId> {
    let (facts, dot): (&td_eval::facts::Facts, u32) = (session.facts(site.unit), site.span.start - 1);
    let by_name: Option<Value> =
        facts.name_at(dot - 1).and_then(|fact| if let Target::Def(def) = fact.target { Some(def) } else { None });
    let value: Value =
        by_name.or_else(|| facts.values.iter().rfind(|fact| fact.span.end == dot).map(|fact| fact.value))?;
    session.val(value).as_record().map(|record| record.id)
}

/// The assignments, the last first.
fn history(a: &Analysis, holder: Holder, name: Value, one_of_many: bool) -> Vec<Line> {
    let (all, example): (Vec<Assigned>, Option<Line>) = match holder {
        Holder::Class(class) => (a.session.history_in_class(class, name), None),
        Holder::Record(id) => (
            a.session.by_id(id).history(name),
            one_of_many.then(|| vec![text("in "), code(a.session.by_id(id).name()), text(":")]),
        ),
    };
    let line = |assigned: &Assigned| -> Line {
        let written: Site = Site {
            span: Span {
                end: assigned.value.map_or(assigned.name.span.end, |value| value.span.end),
                ..assigned.name.span
            },
            ..assigned.name
        };
        let verdict: &str = if all.len() == 1 {
            "declared: "
        } else if assigned.wins {
            "wins: "
        } else {
            "loses: "
        };
        let keyword: &str = if assigned.how == How::Declaration { "" } else { "let " };
        let mut line: Line = vec![text(verdict), code(format!("{keyword}{}", one_line(a.session.source(written), 60)))];
        line.extend(match assigned.written_in {
            WrittenIn::Class(class) => vec![text(" in "), code(a.session.text(class))],
            WrittenIn::Def => vec![text(" in the def")],
            WrittenIn::OuterLet => vec![text(" around it")],
        });
        line.extend([text(", "), place(a, assigned.name)]);
        line
    };
    let more: Option<Line> =
        (all.len() > ASSIGNMENTS).then(|| vec![text(format!("… and {} earlier", all.len() - ASSIGNMENTS))]);
    example.into_iter().chain(all.iter().rev().take(ASSIGNMENTS).map(line)).chain(more).collect()
}
