//! What a `defm` makes: a count for its lens, and the records in full.

use std::hash::BuildHasher;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use td_eval::facts::Target;
use td_eval::hir::{Stmt, StmtKind};
use td_eval::{Evaluation, File, Interrupted, Link, RecordId, Site, Unit};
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
    /// What [`follow`] finds it again by.
    pub key: Key,
}

/// What an expansion is of, in terms that outlast edits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Key {
    /// A record or a class.
    Name(String),
    /// A statement: the template that it is in with its own keyword and name, and a digest of all its text.
    Statement { label: String, digest: String },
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
    let session: &Evaluation = a.session;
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

/// The expansion that `key` came from, as it is now. `offset` is where its anchor has moved to, unless that was deleted.
pub fn follow(
    a: &mut Analysis,
    file: File,
    offset: Option<TextSize>,
    key: &Key,
) -> Result<Option<Expansion>, Interrupted> {
    a.session.run(a.db)?;
    let session: &Evaluation = a.session;
    let wanted = match key {
        Key::Name(name) => return Ok(named(session, name, TextRange::empty(offset.unwrap_or_default()))),
        Key::Statement { label, .. } => label,
    };
    let statements =
        session.units_in(file).flat_map(|unit| crate::source::statements_in(unit).map(move |stmt| (unit, stmt)));
    let alike: Vec<(&Unit, &Stmt)> =
        statements.filter(|&(unit, stmt)| label_of(session, unit, stmt) == *wanted).collect();
    let start = |&(unit, stmt): &(&Unit, &Stmt)| u32::from(unit.locate(stmt.span).range.start());
    let unchanged = alike.iter().filter(|&&(unit, stmt)| key_of(session, unit, stmt) == *key);
    let nearest = unchanged.min_by_key(|found| start(found).abs_diff(offset.unwrap_or_default().into()));
    let at_anchor = || {
        let holds_it =
            |&&(unit, stmt): &&(&Unit, &Stmt)| offset.is_some_and(|at| unit.locate(stmt.span).range.contains(at));
        alike.iter().filter(holds_it).max_by_key(|found| start(found))
    };
    let only_named = || alike.first().filter(|(_, stmt)| alike.len() == 1 && stmt.name().is_some());
    Ok(nearest
        .or_else(at_anchor)
        .or_else(only_named)
        .and_then(|&(unit, stmt)| of_statement(session, unit.site(stmt.span))))
}

fn label_of(session: &Evaluation, unit: &Unit, stmt: &Stmt) -> String {
    let name = stmt.name().map_or_else(|| own_name(session, unit.site(stmt.span)), |name| unit.site(name));
    format!(
        "{} {} {}",
        unit.statement.declared_name().unwrap_or_default(),
        unit.statement.word(stmt.span),
        session.source(name)
    )
}

fn key_of(session: &Evaluation, unit: &Unit, stmt: &Stmt) -> Key {
    let digest = rustc_hash::FxBuildHasher.hash_one(unit.statement.text(stmt.span)).to_string();
    Key::Statement { label: label_of(session, unit, stmt), digest }
}

/// The record, or else the class, of this name.
pub fn named(session: &Evaluation, name: &str, anchor: TextRange) -> Option<Expansion> {
    session
        .record(name)
        .map(|record| Expansion {
            title: name.to_owned(),
            text: record.to_string(),
            anchor,
            key: Key::Name(name.to_owned()),
        })
        .or_else(|| class(session, name, anchor))
}

fn class(session: &Evaluation, name: &str, anchor: TextRange) -> Option<Expansion> {
    session.class(name).map(|class| Expansion {
        title: name.to_owned(),
        text: class.to_string(),
        anchor,
        key: Key::Name(name.to_owned()),
    })
}

fn of_statement(session: &Evaluation, statement: Site) -> Option<Expansion> {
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
    Some(Expansion { title: one_line(session.source(name), 40), text, anchor, key: key_of(session, unit, stmt) })
}
