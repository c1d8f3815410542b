//! What a `defm` makes: a count for its lens, and the records in full.

use rustc_hash::FxHashMap;
use td_eval::facts::Target;
use td_eval::hir::{Stmt, StmtKind};
use td_eval::{File, Interrupted, Link, RecordId, Session, Site, Unit};
use td_syntax::{TextRange, TextSize};

use crate::definition::own_name;
use crate::source::{one_line, statement_at};
use crate::subject::{Subject, records_made_by};
use crate::{Analysis, render};

/// About how much text an expansion may have.
const MOST_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expansion {
    pub title: String,
    /// As `--print-records` prints them.
    pub text: String,
    /// The name in the source that it is the expansion of.
    pub anchor: TextRange,
}

/// The keyword of each `defm` in the file, with the number of records that come from it.
pub fn defm_counts(a: &mut Analysis, file: File) -> Result<Vec<(TextRange, usize)>, Interrupted> {
    a.session.run(a.db)?;
    let count_all = || -> Result<FxHashMap<Site, usize>, Interrupted> {
        let mut counts: FxHashMap<Site, usize> = FxHashMap::default();
        let links = a.session.records().flat_map(|record| record.origin().links());
        links
            .filter(|link| matches!(link.link, Link::Defm | Link::UnlistedDefm))
            .for_each(|link| *counts.entry(link.site).or_default() += 1);
        Ok(counts)
    };
    let counts: std::sync::Arc<FxHashMap<Site, usize>> = a.cache.per_pass(a.session, count_all)?;
    let mut found: Vec<(TextRange, usize)> = Vec::new();
    a.session.units_in(file).for_each(|unit| count_in(unit, &unit.statement.stmt, &counts, &mut found));
    Ok(found)
}

fn count_in(unit: &Unit, stmt: &Stmt, counts: &FxHashMap<Site, usize>, found: &mut Vec<(TextRange, usize)>) {
    if let StmtKind::Defm(defm) = &stmt.kind {
        let count: usize = defm.parents.iter().filter_map(|parent| counts.get(&unit.site(parent.name()))).sum();
        found.push((unit.locate(td_eval::hir::Span::token(stmt.span.start)).range, count));
    }
    stmt.nested().for_each(|inner| count_in(unit, inner, counts, found));
}

/// The record or class that is named at `offset`, or else the records of the statement around it.
pub fn expand(a: &mut Analysis, file: File, offset: TextSize) -> Result<Option<Expansion>, Interrupted> {
    a.session.run(a.db)?;
    let subject: Option<(Subject, TextRange)> = a.subject(file, offset)?;
    let session: &Session = a.session;
    let around = || -> Option<Site> {
        let unit: &Unit = session.unit_at(file, offset)?;
        let site: Site = unit.site(unit.statement.span_of(TextRange::empty(offset - unit.offset)));
        statement_at(session, site).map(|(unit, stmt)| unit.site(stmt.span))
    };
    Ok(match subject {
        Some((Subject::Name(_, _, Target::Def(def)), anchor)) => {
            session.val(def).as_record().and_then(|record| named(session, &record.name(), anchor))
        }
        Some((Subject::Name(site, td_eval::facts::Role::Declares, Target::Class(_)), anchor)) => {
            class(session, session.source(site), anchor)
        }
        Some((Subject::Maker(statement), _)) => of_statement(session, statement),
        _ => around().and_then(|statement| of_statement(session, statement)),
    })
}

/// The record, or else the class, of this name.
pub fn named(session: &Session, name: &str, anchor: TextRange) -> Option<Expansion> {
    session
        .record(name)
        .map(|record| Expansion { title: name.to_owned(), text: record.to_string(), anchor })
        .or_else(|| class(session, name, anchor))
}

fn class(session: &Session, name: &str, anchor: TextRange) -> Option<Expansion> {
    session.class(name).map(|class| Expansion { title: name.to_owned(), text: session.print_class(class), anchor })
}

fn of_statement(session: &Session, statement: Site) -> Option<Expansion> {
    let (unit, stmt): (&Unit, &Stmt) = statement_at(session, statement)?;
    let name: Site = stmt.name().map_or_else(|| own_name(session, statement), |name| unit.site(name));
    let anchor: TextRange = session.locate(name)?.range;
    if matches!(stmt.kind, StmtKind::Class(_)) {
        return class(session, session.source(name), anchor);
    }
    let made: Vec<RecordId> = records_made_by(session, statement);
    let mut text: String = format!("// {}\n", render::counted(made.len(), "record"));
    for (position, &id) in made.iter().enumerate() {
        if text.len() > MOST_BYTES {
            text += &format!("\n// and {} more; `:expand` in tdrepl shows them all\n", made.len() - position);
            break;
        }
        text += &format!("\n{}", session.by_id(id));
    }
    Some(Expansion { title: one_line(session.source(name), 40), text, anchor })
}
