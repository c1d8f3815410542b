//! The places that spell a piece of a def's or defm's name: the names that are pasted from it,
//! and the strings by which those are looked up.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{Target, ValueFact};
use td_eval::hir::{ExprKind, Span};
use td_eval::{Evaluation, Interrupted, Location, Op, Record, Site, Taken, Type, TypeKind, Unit, UnitId, Value};
use td_isa::mentions::{SEQUENCE, SEQUENCE_NUMBER};
use td_syntax::{TextRange, TextSize};

use super::declared::taken_at;
use super::spelling::{Piece, Speller, Spelling, named_by, pattern, pieces_of, placed};
use super::{Rename, Survey};
use crate::Analysis;
use crate::definition::chain;
use crate::explore::glob_matches;
use crate::refactor::flow::{Call, Written};
use crate::refactor::proof::Refused;
use crate::subject::records_made_by;

/// How many of the names that one look-up is given are looked at.
const MOST_NAMES: usize = 200_000;
/// How many users of a template one look-up is carried through.
const MOST_STEPS: usize = 200_000;

/// The records whose names change, each with the part of it that does.
type Renamed = BTreeMap<String, TextRange>;

/// Adds the uses of the pieces at `seeds`. A look-up by `NAME` can tie another defm's name to them.
pub fn survey(a: &mut Analysis, rename: &Rename, seeds: &[Location], found: &mut Survey) -> Result<(), Refused> {
    let mut pieces: Vec<Location> = seeds.iter().copied().filter(|&seed| named_by(a.session, seed).is_some()).collect();
    let (mut group, mut done): (Vec<Location>, usize) = (pieces.clone(), 0);
    while done < pieces.len() {
        let renamed: Renamed = pieces[done..].iter().flat_map(|&piece| renamed_by(a.session, piece)).collect();
        done = pieces.len();
        is_free(a, rename, &renamed)?;
        group.extend(plain_uses(a.session, &renamed));
        for (place, lookup) in strings_for(a.session, &renamed)? {
            group.push(place);
            if named_by(a.session, place).is_some() {
                pieces.extend((!pieces.contains(&place)).then_some(place));
            } else if place.file != lookup.file || !lookup.range.contains_range(place.range) {
                found.passed.push(place);
            }
        }
        found.words.extend(renamed.into_keys());
    }
    found.groups.push(group);
    Ok(())
}

/// Where `part` lies in `to`, given that it lies in `from`, which has the same text.
pub fn moved(part: TextRange, from: TextRange, to: TextRange) -> Option<TextRange> {
    from.contains_range(part).then(|| part - from.start() + to.start())
}

fn renamed_by(session: &Evaluation, piece: Location) -> Vec<(String, TextRange)> {
    let made = named_by(session, piece).into_iter().flat_map(|statement| records_made_by(session, statement));
    let part_of = |record: Record| -> Option<(String, TextRange)> {
        let pieces = pieces_of(record).into_iter().filter(|(place, _)| place.file == piece.file);
        let part: TextRange = pieces.filter_map(|(place, part)| moved(piece.range, place.range, part)).next()?;
        Some((record.name().into_owned(), part))
    };
    made.map(|id| session.by_id(id)).filter(|record| record.name_value().is_some()).filter_map(part_of).collect()
}

fn is_free(a: &Analysis, rename: &Rename, renamed: &Renamed) -> Result<(), Refused> {
    for (old, part) in renamed {
        let new: String = [&old[..part.start().into()], rename.new, &old[part.end().into()..]].concat();
        let holder: Option<Record> = a.session.record(&new).filter(|_| !renamed.contains_key(&new));
        if let Some(site) = holder.and_then(|record| chain(record).pop()) {
            return Err(taken_at(a, "a record", &new, site));
        }
    }
    Ok(())
}

fn plain_uses(session: &Evaluation, renamed: &Renamed) -> Vec<Location> {
    let def_of = |(name, &part): (&String, &TextRange)| -> Option<(Value, TextRange)> {
        Some((session.record(name)?.def().value, part))
    };
    let defs: FxHashMap<Value, TextRange> = renamed.iter().filter_map(def_of).collect();
    let mut found: Vec<Location> = Vec::new();
    for (unit, fact) in session.units().flat_map(|unit| session.facts(unit.id).names.iter().map(move |f| (unit, f))) {
        let part: Option<&TextRange> = match fact.target {
            Target::Def(def) => defs.get(&def),
            Target::OwnDef(_) => renamed.get(unit.statement.word(Span::token(fact.token))),
            _ => None,
        };
        if let Some(&part) = part {
            let token: Location = unit.locate(Span::token(fact.token));
            found.push(Location { range: part + token.range.start(), ..token });
        }
    }
    found
}

/// A string that is taken for the name of a record.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub name: Site,
    /// It is the format of a `sequence`, which the back end fills in.
    pub is_format: bool,
}

impl Lookup {
    /// The look-up that an expression is, if it is one.
    pub fn of(session: &Evaluation, unit: &Unit, fact: &ValueFact) -> Option<Lookup> {
        let word = |after: u32| -> &str { unit.statement.text(Span::token(fact.span.start + after)) };
        if !["!cast", "!exists"].contains(&word(0)) && (word(0), word(1)) != ("(", SEQUENCE) {
            return None;
        }
        let finds_record: bool = matches!(session.type_kind(session.val(fact.value).ty()), TypeKind::Record);
        let (name, is_format): (Span, bool) = match &Written::at(session, unit.site(fact.span))?.expr.kind {
            ExprKind::Dag(args) => (args.get(1)?.value.span, true),
            ExprKind::Operation(own) if finds_record || own.op == Some(Op::Exists) => {
                (own.operands.first()?.span, false)
            }
            _ => return None,
        };
        let given: Option<&ValueFact> = session.facts(unit.id).value_at(name);
        given
            .is_none_or(|given| session.val(given.value).ty() == Type::STRING)
            .then(|| Lookup { name: unit.site(name), is_format })
    }

    pub fn spellings(self, session: &Evaluation) -> Vec<Spelling> {
        let written: Option<Written> = Written::at(session, self.name);
        written.map(|written| Speller::new(session).spell(written)).unwrap_or_default()
    }

    /// The spelling as the name that is looked for has it.
    fn filled(self, spelling: Spelling) -> Spelling {
        let split = |piece: Piece| -> Vec<Piece> {
            let Piece::Text(text, Some(place)) = &piece else { return vec![piece] };
            let Some((start, end)) = text.split_once(SEQUENCE_NUMBER) else { return vec![piece] };
            let part = |part: &str, offset: usize| -> Piece {
                let range: TextRange = TextRange::at(TextSize::new(offset as u32), TextSize::of(part));
                Piece::Text(part.to_owned(), Some(Location { range: range + place.range.start(), ..*place }))
            };
            vec![part(start, 0), Piece::Number, part(end, text.len() - end.len())]
        };
        if self.is_format { spelling.into_iter().flat_map(split).collect() } else { spelling }
    }

    /// Those of `names` that it finds, as far as evaluation can tell.
    fn finds<'n>(self, session: &mut td_eval::Snapshot, mut names: Vec<&'n str>) -> Vec<&'n str> {
        if self.is_format {
            names.retain(|name| session.record(name).is_some_and(td_isa::registers::is_register_or_set));
        } else if let Some(&fact) = session.facts(self.name.unit).value_at(self.name.span) {
            let taken: Taken = session.values_taken(self.name.unit, fact, MOST_NAMES);
            if !taken.partial && taken.values.iter().all(|&(value, _)| session.val(value).as_str().is_some()) {
                let given: FxHashSet<_> = taken.values.iter().map(|&(value, _)| session.text(value)).collect();
                names.retain(|&name| given.contains(name));
            }
        }
        names
    }
}

/// The places that give a look-up the changed part of a name, each with that look-up.
fn strings_for(session: &mut td_eval::Snapshot, renamed: &Renamed) -> Result<Vec<(Location, Location)>, Interrupted> {
    let in_unit = |unit: &Unit| -> Vec<Lookup> {
        session.facts(unit.id).values.iter().filter_map(|fact| Lookup::of(session, unit, fact)).collect()
    };
    let lookups: Vec<Lookup> = session.units().flat_map(in_unit).collect();
    let mut found: Vec<(Location, Location)> = Vec::new();
    for lookup in lookups {
        session.check_interrupt()?;
        let spellings: Vec<Spelling> = lookup.spellings(session);
        let patterns: Vec<String> = spellings.iter().map(|own| pattern(&lookup.filled(own.clone()))).collect();
        let may_find = |name: &&str| -> bool { patterns.iter().any(|pattern| glob_matches(pattern, name)) };
        let names: Vec<&str> = renamed.keys().map(String::as_str).filter(may_find).collect();
        let names: Vec<&str> = if names.is_empty() { continue } else { lookup.finds(session, names) };
        let places: FxHashSet<Location> = trace(session, lookup, spellings, names, renamed)?;
        found.extend(places.into_iter().filter_map(|place| Some((place, session.locate(lookup.name)?))));
    }
    Ok(found)
}

/// Carries the spellings outwards through every user, for as long as they may spell one of `names`.
fn trace(
    session: &Evaluation,
    lookup: Lookup,
    spellings: Vec<Spelling>,
    names: Vec<&str>,
    renamed: &Renamed,
) -> Result<FxHashSet<Location>, Interrupted> {
    let mut pending: Vec<(UnitId, Vec<Spelling>, Vec<&str>)> = vec![(lookup.name.unit, spellings, names)];
    let (mut seen, mut found): (FxHashSet<(UnitId, Spelling)>, FxHashSet<Location>) = Default::default();
    while let Some((unit, spellings, names)) = pending.pop().filter(|_| seen.len() < MOST_STEPS) {
        session.check_interrupt()?;
        for spelling in spellings.into_iter().filter(|spelling| seen.insert((unit, spelling.clone()))) {
            let whole: Spelling = lookup.filled(spelling.clone());
            let (wanted, mut names): (String, Vec<&str>) = (pattern(&whole), names.clone());
            names.retain(|name| glob_matches(&wanted, name));
            let is_open: bool = !names.is_empty() && spelling.iter().any(|piece| matches!(piece, Piece::Param(_)));
            let Some(template) = session.template_of(unit).filter(|_| is_open) else {
                found.extend(names.iter().flat_map(|&name| written_part(&whole, name, renamed[name])));
                continue;
            };
            // A recursive class would make ever longer spellings.
            for (user, fact) in session.calls_of(template).filter(|&(user, _)| user != unit) {
                let call: Option<Call> = Call::at(session, Site { unit: user, span: fact.span });
                pending.extend(call.map(|call| (user, Speller::new(session).carry(&spelling, call), names.clone())));
            }
        }
    }
    Ok(found)
}

fn written_part(spelling: &[Piece], name: &str, part: TextRange) -> Option<Location> {
    let mut pieces = placed(spelling, name).into_iter();
    pieces.find_map(|(place, own)| Some(Location { range: moved(part, own, place.range)?, ..place }))
}
