//! The places that spell a class, a multiclass, a field, an argument, a variable or a type.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{FieldOwner, Target};
use td_eval::hir::Span;
use td_eval::{Evaluation, Field, Location, Record, Site, Value};
use td_isa::mentions::{Mention, Named};
use td_syntax::{TextRange, TextSize};

use super::{Kind, Rename, Survey};
use crate::Analysis;
use crate::definition::{chain, declaration};
use crate::doc::place_label;
use crate::refactor::proof::Refused;

/// The letters of a name: a named argument and an operand may stand in quotes.
pub fn letters(session: &Evaluation, site: Site) -> Option<Location> {
    let (place, word): (Location, &str) = (session.locate(site)?, session.source(site));
    let start: TextSize = place.range.start() + TextSize::new(word.starts_with('"').into());
    Some(Location { range: TextRange::at(start, TextSize::of(word.trim_matches('"'))), ..place })
}

/// Ties each use of the name to its declaration, whatever that is.
pub fn uses(session: &Evaluation, old: &str, found: &mut Survey) {
    let mut groups: FxHashMap<Target, Vec<Location>> = FxHashMap::default();
    for unit in session.units() {
        let facts: &td_eval::facts::Facts = session.facts(unit.id);
        let named = facts.names.iter().filter(|fact| !matches!(fact.target, Target::Def(_) | Target::OwnDef(_)));
        let all = named.map(|fact| (unit.site(Span::token(fact.token)), fact.target)).chain(facts.outer_lets.clone());
        for (site, target) in all.filter(|&(site, _)| session.source(site).trim_matches('"') == old) {
            groups
                .entry(target)
                .or_insert_with(|| declared_at(session, target).into_iter().collect())
                .extend(letters(session, site));
        }
    }
    found.groups.extend(groups.into_values());
}

fn declared_at(session: &Evaluation, target: Target) -> Option<Location> {
    session.locate(declaration(session, target)?)
}

/// Where a record's field is first declared.
pub fn field_of(record: Record, name: Value) -> Option<Location> {
    let (field, _): (Field, _) = record.field(name)?;
    let owner: FieldOwner =
        if field.owner.is_none() { FieldOwner::Def(record.def().value) } else { FieldOwner::Class(field.owner?) };
    declared_at(record.session(), Target::Field(owner, name))
}

fn class_field(session: &Evaluation, class: Value, name: Value) -> Option<Location> {
    let (field, _): (Field, _) = session.class_field(session.class_named(class)?, name)?;
    declared_at(session, Target::Field(FieldOwner::Class(field.owner?), name))
}

/// Fields of one name from several parents are one field, so their declarations go together.
pub fn merged_fields(session: &Evaluation, old: &str, found: &mut Survey) {
    let Some(name) = session.name(old) else { return };
    let among = |parents: &[Value]| -> Vec<Location> {
        parents.iter().filter_map(|&parent| class_field(session, parent, name)).collect()
    };
    found.groups.extend(session.classes().map(|class| among(session.class_parents(class))));
    let mut shapes: FxHashSet<usize> = FxHashSet::default();
    for record in session.records() {
        let Some((field, _)) = record.field(name) else { continue };
        if field.owner.is_none() || shapes.insert(record.shape_id()) {
            found.groups.push(among(record.parents()).into_iter().chain(field_of(record, name)).collect());
        }
    }
}

/// Ties in the strings by which a table or a mapping names the class or the field to its back end.
pub fn mentions(a: &Analysis, rename: &Rename, found: &mut Survey) {
    let session: &Evaluation = a.session;
    let Some(name) = session.name(rename.old) else { return };
    for Mention { record, field, named } in td_isa::mentions::of(session, rename.old) {
        let declared: Vec<Location> = match (named, rename.kind) {
            (Named::Class, Kind::Class) => declared_at(session, Target::Class(name)).into_iter().collect(),
            (Named::FieldOf(class), Kind::Member) => {
                session.derived_from(&class).filter_map(|row| field_of(row, name)).collect()
            }
            _ => continue,
        };
        let values = record.history(field).into_iter().filter(|step| step.wins).filter_map(|step| step.value);
        let strings: Vec<Location> = values.flat_map(|value| strings_in(session, value, rename.old)).collect();
        if strings.is_empty() {
            let place: Option<Location> = chain(record).pop().and_then(|site| session.locate(site));
            found.lost.extend(declared.iter().filter_map(|&declared| Some((declared, place?))));
        }
        found.groups.push([declared, strings].concat());
    }
}

fn strings_in(session: &Evaluation, value: Site, text: &str) -> Vec<Location> {
    let tokens = (value.span.start..value.span.end).map(|token| Site { span: Span::token(token), ..value });
    let quoted: String = format!("\"{text}\"");
    tokens.filter(|&token| session.source(token) == quoted).filter_map(|token| letters(session, token)).collect()
}

/// Refuses a name that something of the same kind has.
pub fn is_free(a: &Analysis, rename: &Rename) -> Result<(), Refused> {
    let Some(name) = a.session.name(rename.new) else { return Ok(()) };
    let rivals: Vec<(&str, Target)> = match rename.kind {
        Kind::Class | Kind::Type => vec![("a class", Target::Class(name)), ("a type", Target::Alias(name))],
        Kind::Multiclass => vec![("a multiclass", Target::Multiclass(name))],
        Kind::Global => vec![("a variable", Target::Global(name))],
        _ => Vec::new(),
    };
    match rivals.into_iter().find_map(|(what, target)| Some((what, declaration(a.session, target)?))) {
        Some((what, site)) => Err(taken_at(a, what, rename.new, site)),
        None => Ok(()),
    }
}

pub fn taken_at(a: &Analysis, what: &str, name: &str, site: Site) -> Refused {
    Refused::Because(format!("there is already {what} `{name}`, at {}", label(a, site)))
}

pub fn label(a: &Analysis, site: Site) -> String {
    a.session.locate(site).map(|place| place_label(a.db, place)).unwrap_or_default()
}
