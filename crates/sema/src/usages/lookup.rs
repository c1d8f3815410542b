//! The strings that are taken for the names of records, and the places that give them their letters.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use td_eval::{Derived, Location, Op, Record, Site, Snapshot, Type, TypeKind};
use td_syntax::{TextRange, TextSize};

use crate::origin::Source;
use crate::origin::spelling::{Piece, Speller, Spelling, may_spell, moved, placed};
use crate::{Expression, Statement};

/// How many of the names that one look-up is given are looked at.
const MOST_NAMES: usize = 200_000;

/// How many users of a template one look-up is carried through.
const MOST_STEPS: usize = 200_000;

/// The names of records, each with the part of it that is searched for.
pub(super) type NameParts = BTreeMap<String, TextRange>;

/// A string that is taken for the name of a record.
#[derive(Clone)]
pub struct Lookup {
    /// The `!cast`, the `!exists`, or whatever a generator reads.
    pub(super) whole: Site,
    /// The expression that gives the name.
    name: Site,
    pub(super) spellings: Vec<Spelling>,
    format: Option<NameFormat>,
}

/// How a generator makes names of a string.
#[derive(Clone, Copy)]
struct NameFormat {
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
            Some(NameFormat {
                placeholder,
                accepts,
            }),
        )
    }

    fn new(whole: Expression, name: Expression, format: Option<NameFormat>) -> Lookup {
        let spellings = Speller::default().spell(&Source::within(name, []));
        Lookup {
            whole: whole.code.site(),
            name: name.code.site(),
            spellings,
            format,
        }
    }

    /// A spelling of the string as one of the name that is looked for.
    pub(super) fn filled(&self, spelling: &[Piece]) -> Spelling {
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
    pub(super) fn narrow(&self, snapshot: &mut Snapshot, names: &mut Vec<&str>) -> bool {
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
    pub(super) fn trace(
        &self,
        eval: &Snapshot,
        names: Vec<&str>,
        parts: &NameParts,
    ) -> FxHashSet<Location> {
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
                for call in
                    crate::Call::all_of(eval, template).filter(|call| call.code.unit.id != unit)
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
pub(super) struct Lookups(pub Vec<Lookup>);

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
