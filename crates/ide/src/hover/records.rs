//! The hover of a record, and of a statement that makes several.

use td_eval::hir::{ClassRef, Stmt, StmtKind};
use td_eval::{Assigned, Evaluation, Field, Link, Origin, Record, RecordId, RecordKind, Site, Unit, Val};

use super::{comment, place};
use crate::doc::{Block, Doc, Line, code, text};
use crate::source::{name_site, one_line, statement_at};
use crate::subject::records_made_by;
use crate::{Analysis, definition, render, target};

/// How many fields and how many names a hover lists.
const FIELDS: usize = 20;
const NAMES: usize = 60;
/// With up to this many fields, they come before what is derived from them.
const FEW_FIELDS: usize = 4;

pub(super) fn record(a: &mut Analysis, doc: &mut Doc, id: RecordId) {
    let derived: Vec<Block> = target::record_blocks(a, id);
    let record: Record = a.session.by_id(id);
    let chain: Vec<Site> = definition::chain(record);
    doc.push(Block::Source(header(record)));
    let comments = chain.iter().rev().map(|&site| comment(a, site));
    comments.filter(|found| *found != Block::Comment(String::new())).take(1).for_each(|found| doc.push(found));
    let (values, shown): (Block, usize) = values(record);
    let mut blocks: Vec<Block> = derived;
    blocks.insert(if shown <= FEW_FIELDS { 0 } else { blocks.len() }, values);
    blocks.insert(if chain.len() > 1 { 0 } else { blocks.len() }, Block::Lines(origin(a, record)));
    blocks.into_iter().for_each(|block| doc.push(block));
}

/// `def NAME : Parent<...>`, with the arguments where they are this record's own.
fn header(record: Record) -> String {
    let (session, origin): (&Evaluation, &Origin) = (record.session(), record.origin());
    let written: Option<Vec<String>> = statement_at(session, origin.site).and_then(|(unit, stmt)| match &stmt.kind {
        StmtKind::Def(def) if record.kind() != RecordKind::Instance && stmt.span == unit.statement.stmt.span => {
            Some(parents(unit, &def.parents))
        }
        _ => None,
    });
    let names = || -> Vec<String> {
        record
            .parents()
            .iter()
            .map(|&parent| session.text(parent).into_owned())
            .filter(|name| td_syntax::is_identifier(name))
            .collect()
    };
    with_parents(format!("def {}", record.name()), &written.unwrap_or_else(names))
}

pub(super) fn parents(unit: &Unit, parents: &[ClassRef]) -> Vec<String> {
    let shown = |parent: &ClassRef| -> String {
        let whole: String = one_line(unit.statement.text(parent.span), 70);
        if whole.ends_with('…') { format!("{}<…>", unit.statement.word(parent.name())) } else { whole }
    };
    parents.iter().map(shown).collect()
}

pub(super) fn with_parents(head: String, parents: &[String]) -> String {
    match parents.iter().map(String::len).sum::<usize>() {
        0 => head,
        length if length + head.lines().next_back().map_or(0, str::len) < 80 => {
            format!("{head} : {}", parents.join(", "))
        }
        _ => format!("{head}\n  : {}", parents.join(",\n    ")),
    }
}

/// The def, then each defm outwards.
fn origin(a: &Analysis, record: Record) -> Vec<Line> {
    let step = |link: &Origin| -> Line {
        let name: Site = name_site(a.session, link.site);
        let written: String = one_line(a.session.source(name), 40);
        let mut line: Line = match link.link {
            _ if record.kind() == RecordKind::Instance => vec![text("first used as "), code(written)],
            Link::Def if record.origin().links().count() == 1 => return vec![text("defined at "), place(a, name)],
            Link::Def => vec![text("from "), code(if written == "def" { written } else { format!("def {written}") })],
            _ => vec![
                text("through "),
                code(format!(
                    "defm {} : {}",
                    if written == "defm" { "" } else { &written },
                    a.session.source(link.site)
                )),
            ],
        };
        line.extend([text(" at "), place(a, name)]);
        line
    };
    let links: Vec<&Origin> = record.origin().links().filter(|link| link.link != Link::Inherited).collect();
    links.into_iter().rev().take(12).map(step).collect()
}

/// How far from the def a field gets its value, or `None` if it has its declaration's default.
fn distance(record: Record, field: Field, value: Val) -> Option<usize> {
    let session: &Evaluation = record.session();
    let in_class = |class: td_eval::Value| -> Option<Val> {
        session.class_field(session.class_named(class)?, field.name).map(|(_, value)| value)
    };
    let history: Vec<Assigned> = record.history(field.name);
    let depth: usize =
        history.iter().filter(|assigned| assigned.wins).map(|assigned| assigned.through.len()).min().unwrap_or(0);
    if depth > 0 && field.owner.and_then(in_class).is_some_and(|default| default.value == value.value) {
        return None;
    }
    // What the def's own arguments decide is as near as what its parent sets.
    let from_arguments: bool =
        record.parents().iter().filter_map(|&parent| in_class(parent)).any(|inherited| inherited.value != value.value);
    Some(if from_arguments { depth.min(1) } else { depth * 2 })
}

/// The fields, those set nearest first, and how many are shown.
fn values(record: Record) -> (Block, usize) {
    let total: usize = record.fields().len();
    let ranked = record.fields().take(2000).map(|(field, value)| (distance(record, field, value), field, value));
    let mut ranked: Vec<(Option<usize>, Field, Val)> =
        ranked.filter(|(distance, ..)| distance.is_some() || total <= FIELDS / 2).collect();
    ranked.sort_by_key(|&(distance, ..)| distance.unwrap_or(usize::MAX));
    let session: &Evaluation = record.session();
    let mut lines: Vec<String> = ranked
        .iter()
        .take(FIELDS)
        .map(|&(_, field, value)| format!("{} = {}", session.text(field.name), render::value(session, value)))
        .collect();
    let shown: usize = lines.len();
    match (ranked.len() - shown, total - ranked.len()) {
        (0, 0) => {}
        (0, defaults) => lines.push(format!("// and {} at the default", render::counted(defaults, "field"))),
        (set, defaults) => lines.push(format!("// not shown: {set} set, {defaults} at the default")),
    }
    (Block::Source(lines.join("\n")), shown)
}

pub(super) fn maker(a: &mut Analysis, doc: &mut Doc, statement: Site) {
    let made: Vec<RecordId> = records_made_by(a.session, statement);
    let Some((unit, stmt)): Option<(&Unit, &Stmt)> = statement_at(a.session, statement) else { return };
    let keyword: &str = unit.statement.word(stmt.span);
    let head: String = match (&stmt.kind, &made[..]) {
        (StmtKind::Def(_), &[only]) if a.session.template_of(unit.id).is_none() => return record(a, doc, only),
        (StmtKind::Def(def) | StmtKind::Defm(def), _) => {
            let name: String = def
                .name
                .as_ref()
                .map(|name| format!(" {}", one_line(unit.statement.text(name.span), 60)))
                .unwrap_or_default();
            with_parents(format!("{keyword}{name}"), &parents(unit, &def.parents))
        }
        _ => one_line(
            unit.statement.text(td_eval::hir::Span {
                end: stmt.nested().next().map_or(stmt.span.end, |body| body.span.start),
                ..stmt.span
            }),
            90,
        ),
    };
    doc.push(Block::Source(head.trim_end_matches([' ', '{']).to_owned()));
    doc.push(comment(a, statement));
    let (named, nameless): (Vec<Record>, Vec<Record>) =
        made.iter().map(|&id| a.session.by_id(id)).partition(|record| record.kind() == RecordKind::Named);
    let anonymous: String = if named.is_empty() || nameless.is_empty() {
        String::new()
    } else {
        format!(", {} of them anonymous", nameless.len())
    };
    doc.push(Block::Lines(vec![vec![text(format!("makes {}{anonymous}", render::counted(made.len(), "record")))]]));
    let listed: &[Record] = if named.is_empty() { &nameless } else { &named };
    doc.push(Block::Fixed(render::wrapped(
        listed.iter().map(|record| record.name().into_owned()),
        if named.is_empty() { 10 } else { NAMES },
    )));
}
