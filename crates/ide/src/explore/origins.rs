//! Where a name comes from, and what a `defm` made.

use serde::Serialize;
use td_eval::hir::{Span, Stmt, StmtKind};
use td_eval::{Database, Evaluation, Link, Location, Origin, Record, RecordKind, Site, Unit, UnitId};

use crate::source::one_line;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    /// `FILE:LINE`, with the file's name alone.
    #[serde(skip)]
    pub label: String,
    pub file: String,
    pub line: u32,
}

impl Place {
    pub fn of(db: &Database, location: Location) -> Place {
        Place {
            label: crate::doc::place_label(db, location),
            file: crate::terminal::short_path(db.path(location.file)),
            line: db.text(location.file).line_of(location.range.start()) + 1,
        }
    }
}

/// One statement on the way to a name.
#[derive(Clone, Debug, Serialize)]
pub struct Source {
    pub place: Place,
    /// The statement without its body.
    pub head: String,
    /// The multiclass that it stands in.
    pub within: Option<String>,
}

/// For a record, its def and then each defm outwards. For anything else of the name, its declaration.
pub fn origins(db: &Database, session: &Evaluation, name: &str) -> Result<Vec<Source>, String> {
    let record: Option<Record> = session.record(name);
    let mut sites: Vec<Site> = record.iter().flat_map(|record| record.origin().links()).map(|link| link.site).collect();
    sites.reverse();
    let is_instance: bool = record.is_some_and(|record| record.kind() == RecordKind::Instance);
    // An instance is written in a class, and made by whichever statement first needs it.
    let maker: Option<UnitId> =
        record.map(Record::unit).filter(|&unit| is_instance && sites.iter().all(|site| site.unit != unit));
    let declared = [
        maker.and_then(|unit| session.unit(unit)).map(|unit| unit.site(unit.statement.stmt.span)),
        session.class(name).map(|class| class.signature.site),
        session.multiclass(name).map(|multiclass| multiclass.site),
        session.name(name).and_then(|name| session.global(name)).map(|global| global.site),
        session.aliases().find(|(alias, _)| session.text(alias.name) == name).map(|(alias, _)| alias.site),
    ];
    sites.extend(declared.into_iter().flatten());
    if sites.is_empty() {
        sites.extend(defms_named(session, name).map(|unit| unit.site(unit.statement.stmt.span)));
    }
    let sources =
        sites.into_iter().enumerate().filter_map(|(index, site)| source(db, session, site, is_instance && index == 0));
    Some(sources.collect::<Vec<Source>>())
        .filter(|found| !found.is_empty())
        .ok_or_else(|| super::unknown(session, name))
}

fn source(db: &Database, session: &Evaluation, site: Site, is_value: bool) -> Option<Source> {
    let unit: &Unit = session.unit(site.unit)?;
    let stmt: &Stmt = unit.statement.stmt.around(site.span).last()?;
    let call = session.facts(site.unit).calls.iter().find(|call| call.span.start == site.span.start);
    let span: Span = if is_value { call.map_or(site.span, |call| call.span) } else { head_of(stmt) };
    let is_nested: bool = is_value || !std::ptr::eq(stmt, &unit.statement.stmt);
    let template = session.template_of(site.unit).filter(|_| is_nested);
    Some(Source {
        place: Place::of(db, unit.locate(span)),
        head: one_line(unit.statement.text(span), 72),
        within: template.map(|found| {
            format!("{} {}", if found.is_multiclass { "multiclass" } else { "class" }, session.text(found.name))
        }),
    })
}

fn head_of(stmt: &Stmt) -> Span {
    let last: Option<Span> = match &stmt.kind {
        StmtKind::Def(def) | StmtKind::Defm(def) => {
            def.parents.last().map(|parent| parent.span).or(def.name.as_ref().map(|name| name.span))
        }
        StmtKind::Class(_) | StmtKind::Multiclass(_) | StmtKind::Defset(_) => stmt.name(),
        _ => None,
    };
    Span { start: stmt.span.start, end: last.unwrap_or(stmt.span).end }
}

pub(super) fn defms_named<'a>(session: &'a Evaluation, name: &str) -> impl Iterator<Item = &'a Unit> {
    let defms = session.units().filter(|unit| matches!(unit.statement.stmt.kind, StmtKind::Defm(_)));
    defms.filter(move |unit| unit.statement.declared_name() == Some(name))
}

/// The records of the `defm` of this name. That may be a name that a loop or an outer `defm` puts
/// together, the name of one of its records, or a multiclass, which stands for every defm of it.
pub fn expansion<'a>(session: &'a Evaluation, name: &str) -> Result<Vec<Record<'a>>, String> {
    let is_def = |record: &Record| -> bool { record.kind() != RecordKind::Instance };
    let of_defms = || -> Vec<Record> {
        session.records().filter(|record| is_def(record) && record.origin().link != Link::Def).collect()
    };
    let mut found: Vec<Record> =
        defms_named(session, name).flat_map(|unit| session.records_of(unit.id)).filter(is_def).collect();
    if let (true, Some(multiclass)) = (found.is_empty(), session.multiclass(name)) {
        found = of_defms();
        found.retain(|record| record.origin().links().any(|link| link.site.unit == multiclass.site.unit));
    } else if let (true, Some(record)) = (found.is_empty(), session.record(name)) {
        let outermost: &Origin = record.origin();
        found = session
            .records_of(record.unit())
            .filter(|other| is_def(other) && other.origin().site == outermost.site)
            .collect();
    } else if found.is_empty() {
        found = of_defms();
        found.retain(|record| {
            record.name().starts_with(name) && record.origin().links().any(|link| may_be_named(session, link, name))
        });
    }
    Some(found).filter(|found| !found.is_empty()).ok_or_else(|| format!("no defm named `{name}` made a record"))
}

/// Whether the defm of a link can have had this name: one that is computed, or that ends it.
fn may_be_named(session: &Evaluation, link: &Origin, name: &str) -> bool {
    let Some(unit) = session.unit(link.site.unit) else { return false };
    let Some(stmt @ Stmt { kind: StmtKind::Defm(defm), .. }) = unit.statement.stmt.around(link.site.span).last() else {
        return false;
    };
    let is_top: bool = std::ptr::eq(stmt, &unit.statement.stmt);
    defm.name.is_some() && stmt.name().is_none_or(|word| !is_top && name.ends_with(unit.statement.word(word)))
}
