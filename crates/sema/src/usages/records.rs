//! The uses of records: the names that are pasted from a piece of a def's or defm's name, and the
//! strings by which those are looked up.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{Role, Target};
use td_eval::{Evaluation, Location, Snapshot};
use td_syntax::{TextRange, TextSize};

use super::lookup::{Lookups, NameParts};
use super::{Search, Symbol, SymbolKind, Usages, statements_naming};
use crate::origin::spelling::{Piece, may_spell, moved, pieces_of_name};
use crate::{Code, Statement};

/// The def or defm in whose name `place` stands as plain text.
pub(super) fn statement_named_by(eval: &Evaluation, place: Location) -> Option<Statement<'_>> {
    let token = Code::token_at(eval, place.file, place.range.start())?;
    let statement = token.statement();
    (token.fact().is_none() && statement.record_name()?.code.contains(token)).then_some(statement)
}

/// Adds the uses of a symbol's records. A look-up by `NAME` can tie the name of another defm to a piece.
pub(super) fn survey(
    search: Search,
    snapshot: &mut Snapshot,
    known: &[Location],
    found: &mut Usages,
) {
    let symbol = search.symbol;
    let own_lookups = snapshot.derived::<Lookups>();
    let generators_lookups: Vec<_> = search
        .generators
        .iter()
        .flat_map(|generator| generator.lookups(snapshot))
        .collect();
    let mut pieces = match symbol.kind {
        SymbolKind::Piece => known
            .iter()
            .copied()
            .filter(|&place| statement_named_by(snapshot, place).is_some())
            .collect(),
        _ => vec![symbol.seed],
    };
    let mut group = pieces.clone();
    let mut done = 0;
    while done < pieces.len() {
        let parts: NameParts = pieces[done..]
            .iter()
            .flat_map(|&piece| parts_of(snapshot, symbol, piece))
            .collect();
        done = pieces.len();
        group.extend(plain_uses(snapshot, &parts));
        for lookup in own_lookups.0.iter().chain(&generators_lookups) {
            td_eval::checkpoint();
            let Some(whole) = snapshot.locate(lookup.whole) else {
                continue;
            };
            if search.near.is_some_and(|near| near.file != whole.file) {
                continue;
            }
            let spellings: Vec<_> = lookup
                .spellings
                .iter()
                .map(|spelling| lookup.filled(spelling))
                .collect();
            let mut names: Vec<_> = spellings
                .iter()
                .flat_map(|spelling| spelled_among(&parts, spelling))
                .collect();
            names.sort_unstable();
            names.dedup();
            if names.is_empty() {
                continue;
            }
            if lookup.narrow(snapshot, &mut names) {
                found.lookups.push(whole);
            }
            for place in lookup.trace(snapshot, names, &parts) {
                let is_definition = statement_named_by(snapshot, place).is_some();
                if is_definition && symbol.kind != SymbolKind::Piece {
                    continue;
                }
                group.push(place);
                if is_definition && !pieces.contains(&place) {
                    pieces.push(place);
                } else if !is_definition
                    && (place.file != whole.file || !whole.range.contains_range(place.range))
                {
                    found.passed.push(place);
                }
            }
        }
        if search.near.is_none() {
            group.extend(add_generators_uses(
                search, snapshot, &parts, pieces[0], found,
            ));
        }
        found.records.extend(parts);
    }
    found
        .roles
        .extend(pieces.iter().map(|&piece| (piece, Role::Declares)));
    found.groups.push(group);
}

/// Notes the C++ names of these records as those of `seed`, and what selects the records without naming them.
/// Returns the places in strings that quote their parts.
fn add_generators_uses(
    search: Search,
    snapshot: &Snapshot,
    parts: &NameParts,
    seed: Location,
    found: &mut Usages,
) -> Vec<Location> {
    let mut sought = FxHashSet::default();
    let mut quoted = Vec::new();
    for (name, &part) in parts {
        let Some(record) = snapshot.record(name) else {
            continue;
        };
        sought.insert(record.id);
        for generator in search.generators {
            for name in generator.cpp_names(record) {
                if name.operand.is_none() {
                    found.cpp_names.push((seed, name));
                }
            }
            for place in generator.quotations(record) {
                let range = part + place.range.start();
                quoted.push(Location { range, ..place });
            }
        }
    }
    for generator in search.generators {
        let selectors = generator.selectors(snapshot, &|record| sought.contains(&record.id));
        found.lookups.extend(selectors);
    }
    quoted
}

/// The names among `parts` that a spelling may spell. Only those that start as it does are tried.
fn spelled_among<'p>(parts: &'p NameParts, spelling: &[Piece]) -> Vec<&'p str> {
    let start: String = spelling.iter().map_while(Piece::text).collect();
    let names = parts.range(start.clone()..).map(|(name, _)| name.as_str());
    names
        .take_while(|name| name.starts_with(&start))
        .filter(|name| may_spell(spelling, name))
        .collect()
}

/// The records that the def or defm at `piece` makes for a symbol, each with the part of its name that is meant.
fn parts_of(eval: &Evaluation, symbol: &Symbol, piece: Location) -> Vec<(String, TextRange)> {
    let Some(token) = Code::token_at(eval, piece.file, piece.range.start()) else {
        return Vec::new();
    };
    let records = match symbol.kind {
        SymbolKind::Record => eval
            .record(&symbol.name)
            .filter(|record| {
                Symbol::of(eval, Target::Def(record.def_id())).as_ref() == Some(symbol)
            })
            .into_iter()
            .collect(),
        _ => token.statement().records(),
    };
    let mut parts = Vec::new();
    for record in records {
        td_eval::checkpoint();
        let name = record.name().into_owned();
        if symbol.kind != SymbolKind::Piece {
            let whole = TextRange::up_to(TextSize::of(&name));
            parts.push((name, whole));
        } else if record.name_value().is_some() {
            let mut pieces = pieces_of_name(record)
                .into_iter()
                .filter(|(place, _)| place.file == piece.file);
            parts.extend(
                pieces
                    .find_map(|(place, part)| moved(piece.range, place.range, part))
                    .map(|part| (name, part)),
            );
        }
    }
    parts
}

/// The parts where a record's name is written out.
fn plain_uses(snapshot: &Snapshot, parts: &NameParts) -> Vec<Location> {
    let mut by_target = FxHashMap::default();
    let mut statements = FxHashMap::default();
    for (record, &part) in parts
        .iter()
        .filter_map(|(name, part)| Some((snapshot.record(name)?, part)))
    {
        by_target.insert(Target::Def(record.def_id()), part);
        let own = snapshot
            .unit(record.origin().def_site().unit)
            .map(|unit| Statement::of(snapshot, unit));
        let naming = statements_naming(snapshot, Target::Def(record.def_id()))
            .into_iter()
            .chain(own);
        statements.extend(naming.map(|statement| (statement.code.unit.id, statement)));
    }
    let mut found = Vec::new();
    for (token, fact) in statements
        .values()
        .flat_map(|statement| statement.code.names())
    {
        let part = match fact.target {
            Target::OwnDef(_) => parts.get(token.text()),
            target => by_target.get(&target),
        };
        found.extend(part.map(|&part| Location {
            file: token.unit.file,
            range: part + token.range().start(),
        }));
    }
    found
}
