//! The uses of records: the names that are pasted from a piece of a def's or defm's name, and the
//! strings by which those are looked up.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{Role, Target};
use td_eval::{Derived, Evaluation, Location, Op, Record, Site, Snapshot, Type, TypeKind};
use td_syntax::{TextRange, TextSize};

use super::{Search, Symbol, SymbolKind, Usages, statements_naming};
use crate::origin::Source;
use crate::origin::spelling::{Piece, Speller, Spelling, may_spell, moved, pieces_of_name, placed};
use crate::{Code, Expression, Statement};

/// How many of the names that one look-up is given are looked at.
const MOST_NAMES: usize = 200_000;
/// How many users of a template one look-up is carried through.
const MOST_STEPS: usize = 200_000;

/// The names of records, each with the part of it that is searched for.
type Parts = BTreeMap<String, TextRange>;

/// A string that is taken for the name of a record.
#[derive(Clone)]
pub struct Lookup {
    /// The `!cast`, the `!exists`, or whatever a generator reads.
    whole: Site,
    /// The expression that gives the name.
    name: Site,
    pub(super) spellings: Vec<Spelling>,
    format: Option<Format>,
}

/// How a generator makes names of a string.
#[derive(Clone, Copy)]
struct Format {
    /// What it replaces with a number.
    placeholder: &'static str,
    /// The records that it can mean.
    accepts: fn(Record) -> bool,
}

impl Lookup {
    /// The look-up that a `!cast` or an `!exists` is, if it is given a name.
    pub fn of(expr: Expression) -> Option<Lookup> {
        let finds_record = match expr.op()? {
            Op::Exists => true,
            Op::Cast => expr.code.eval.type_kind(expr.value()?.ty()) == TypeKind::Record,
            _ => false,
        };
        let name = expr.children().next().filter(|_| finds_record)?;
        name.value()
            .is_none_or(|given| given.ty() == Type::STRING)
            .then(|| Lookup::new(expr, name, None))
    }

    /// A look-up by a generator, which puts numbers for the `placeholder` in `name`.
    pub fn by_format(
        whole: Expression,
        name: Expression,
        placeholder: &'static str,
        accepts: fn(Record) -> bool,
    ) -> Lookup {
        Lookup::new(
            whole,
            name,
            Some(Format {
                placeholder,
                accepts,
            }),
        )
    }

    fn new(whole: Expression, name: Expression, format: Option<Format>) -> Lookup {
        let spellings = Speller::default().spell(&Source::within(name, []));
        Lookup {
            whole: whole.code.site(),
            name: name.code.site(),
            spellings,
            format,
        }
    }

    /// A spelling of the string as one of the name that is looked for.
    fn filled(&self, spelling: &[Piece]) -> Spelling {
        let mut filled = Spelling::new();
        for piece in spelling {
            if let (Piece::Text(text, Some(place)), Some(format)) = (piece, self.format)
                && let Some((start, end)) = text.split_once(format.placeholder)
            {
                let part = |part: &str, offset: usize| {
                    let range = TextRange::at(
                        place.range.start() + TextSize::new(offset as u32),
                        TextSize::of(part),
                    );
                    Piece::Text(part.to_owned(), Some(Location { range, ..*place }))
                };
                filled.extend([
                    part(start, 0),
                    Piece::Number,
                    part(end, text.len() - end.len()),
                ]);
            } else {
                filled.push(piece.clone());
            }
        }
        filled
    }

    /// Keeps those of `names` that it may find, and says whether it certainly finds one of them.
    fn narrow(&self, snapshot: &mut Snapshot, names: &mut Vec<&str>) -> bool {
        if let Some(format) = self.format {
            names.retain(|name| snapshot.record(name).is_some_and(format.accepts));
            return false;
        }
        let Some(&fact) = snapshot.facts(self.name.unit).value_at(self.name.span) else {
            return true;
        };
        let taken = snapshot.values_taken(self.name.unit, fact, MOST_NAMES);
        let given: FxHashSet<_> = taken
            .values
            .iter()
            .filter_map(|&(value, _)| snapshot.val(value).as_str())
            .collect();
        if !taken.partial
            && taken
                .values
                .iter()
                .all(|&(value, _)| snapshot.val(value).as_str().is_some())
        {
            names.retain(|&name| given.contains(name));
        }
        names.iter().any(|&name| given.contains(name))
    }

    /// The places that give it the part of one of `names`. Its spellings are carried outwards
    /// through every caller, for as long as they may spell one of those.
    fn trace(&self, eval: &Snapshot, names: Vec<&str>, parts: &Parts) -> FxHashSet<Location> {
        let Some(inside) = Expression::at(eval, self.name).map(|name| Source::within(name, []))
        else {
            return FxHashSet::default();
        };
        let mut pending = vec![(self.name.unit, self.spellings.clone(), names)];
        let mut seen = FxHashSet::default();
        let mut found = FxHashSet::default();
        while seen.len() < MOST_STEPS
            && let Some((unit, spellings, names)) = pending.pop()
        {
            td_eval::checkpoint();
            for spelling in spellings
                .into_iter()
                .filter(|spelling| seen.insert((unit, spelling.clone())))
            {
                let whole = self.filled(&spelling);
                let mut names = names.clone();
                names.retain(|name| may_spell(&whole, name));
                let is_open = !names.is_empty()
                    && spelling
                        .iter()
                        .any(|piece| matches!(piece, Piece::Param(..)));
                let Some(template) = eval.template_of(unit).filter(|_| is_open) else {
                    found.extend(
                        names
                            .iter()
                            .filter_map(|&name| written_part(&whole, name, parts[name])),
                    );
                    continue;
                };
                // A recursive class would make ever longer spellings.
                for call in super::calls_of(eval, template).filter(|call| call.code.unit.id != unit)
                {
                    pending.push((
                        call.code.unit.id,
                        Speller::default().carry(&spelling, &inside, call),
                        names.clone(),
                    ));
                }
            }
        }
        found
    }
}

fn written_part(spelling: &[Piece], name: &str, part: TextRange) -> Option<Location> {
    placed(spelling, name).into_iter().find_map(|(place, own)| {
        Some(Location {
            range: moved(part, own, place.range)?,
            ..place
        })
    })
}

/// The look-ups of the language.
struct Lookups(Vec<Lookup>);

impl Derived for Lookups {
    fn derive(snapshot: &Snapshot) -> Lookups {
        let mut lookups = Vec::new();
        for unit in snapshot.units() {
            td_eval::checkpoint();
            let top = Statement::of(snapshot, unit);
            if ["!cast", "!exists"]
                .iter()
                .any(|operator| top.code.text().contains(operator))
            {
                let expressions = top
                    .descendants()
                    .flat_map(Statement::expressions)
                    .flat_map(Expression::descendants);
                lookups.extend(expressions.filter_map(Lookup::of));
            }
        }
        Lookups(lookups)
    }
}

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
        let parts: Parts = pieces[done..]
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
            let sought: FxHashSet<_> = parts
                .keys()
                .filter_map(|name| Some(snapshot.record(name)?.id))
                .collect();
            for (record, &part) in parts
                .iter()
                .filter_map(|(name, part)| Some((snapshot.record(name)?, part)))
            {
                for generator in search.generators {
                    let names = generator
                        .cpp_names(record)
                        .into_iter()
                        .filter(|name| name.operand.is_none());
                    found.cpp_names.extend(names.map(|name| (pieces[0], name)));
                    let quoted = generator.quotations(record).into_iter();
                    group.extend(quoted.map(|place| Location {
                        range: part + place.range.start(),
                        ..place
                    }));
                }
            }
            for generator in search.generators {
                found
                    .lookups
                    .extend(generator.selectors(snapshot, &|record| sought.contains(&record.id)));
            }
        }
        found.records.extend(parts);
    }
    found
        .roles
        .extend(pieces.iter().map(|&piece| (piece, Role::Declares)));
    found.groups.push(group);
}

/// The names among `parts` that a spelling may spell. Only those that start as it does are tried.
fn spelled_among<'p>(parts: &'p Parts, spelling: &[Piece]) -> Vec<&'p str> {
    let known = spelling.iter().map_while(|piece| {
        if let Piece::Text(text, _) = piece {
            Some(text.as_str())
        } else {
            None
        }
    });
    let start: String = known.collect();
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
fn plain_uses(snapshot: &Snapshot, parts: &Parts) -> Vec<Location> {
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
