//! Which letters of a computed name are written where. `NAME # "_" # size # "rr"` is a row of
//! pieces, and carrying it out through a `defm` puts that defm's name and arguments in.

use std::borrow::Cow;

use td_eval::facts::{Target, Template};
use td_eval::hir::{Def, ExprKind, Span, StmtKind};
use td_eval::{Evaluation, Link, Location, Op, Origin, Record, Site, Unit, Value};
use td_syntax::{TextRange, TextSize};

use crate::explore::glob_matches;
use crate::refactor::flow::{Binding, Call, Written, default_of};
use crate::source::statement_at;

/// An expression with more spellings than this counts as unknown.
const MOST_SPELLINGS: usize = 512;
/// How many expressions are looked at for one name. Variables can double its length at every step.
const FUEL: usize = 4000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// With the place where these very letters stand, if there is one.
    Text(String, Option<Location>),
    /// A template argument, or `NAME`.
    Param(Value),
    Number,
    Unknown,
}

pub type Spelling = Vec<Piece>;

pub struct Speller<'a> {
    session: &'a Evaluation,
    fuel: usize,
}

fn unknown() -> Vec<Spelling> {
    vec![vec![Piece::Unknown]]
}

/// Every way to take one spelling of each part.
fn joined(parts: impl Iterator<Item = Vec<Spelling>>) -> Vec<Spelling> {
    parts.fold(vec![Vec::new()], |starts: Vec<Spelling>, part: Vec<Spelling>| {
        let ends: Vec<Spelling> = if starts.len() * part.len() > MOST_SPELLINGS { unknown() } else { part };
        starts.iter().flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat())).collect()
    })
}

impl<'a> Speller<'a> {
    pub fn new(session: &'a Evaluation) -> Speller<'a> {
        Speller { session, fuel: FUEL }
    }

    /// Every spelling that an expression may have.
    pub fn spell(&mut self, written: Written<'a>) -> Vec<Spelling> {
        self.burn(|speller| match &written.expr.kind {
            ExprKind::String => vec![string(written.unit, written.expr.span)],
            ExprKind::Int(number) => vec![vec![Piece::Text(number.to_string(), None)]],
            ExprKind::Name => speller.name(written),
            ExprKind::Paste(..) => joined(written.inner().map(|part| speller.spell(part))),
            ExprKind::Case(case) => speller.spell(written.with(&case[1])),
            ExprKind::Operation(operation) => match operation.op {
                Some(Op::StrConcat | Op::Cast) => joined(written.inner().map(|part| speller.spell(part))),
                Some(Op::If) => written.inner().skip(1).flat_map(|branch| speller.spell(branch)).collect(),
                Some(Op::Cond) => written.inner().flat_map(|case| speller.spell(case)).collect(),
                _ => speller.computed(written),
            },
            ExprKind::ListSlice(slice) => speller.elements(written.with(&slice.value)),
            _ => speller.computed(written),
        })
    }

    fn burn(&mut self, step: impl FnOnce(&mut Self) -> Vec<Spelling>) -> Vec<Spelling> {
        let Some(rest) = self.fuel.checked_sub(1) else { return unknown() };
        self.fuel = rest;
        stacker::maybe_grow(128 << 10, 2 << 20, || step(self))
    }

    fn name(&mut self, written: Written<'a>) -> Vec<Spelling> {
        let word: String = written.unit.statement.word(written.expr.span).to_owned();
        match written.binding(self.session) {
            Binding::None => vec![vec![Piece::Text(word, Some(written.unit.locate(written.expr.span)))]],
            Binding::Other(Target::Def(_)) => vec![vec![Piece::Text(word, None)]],
            Binding::Param(_, name) => vec![vec![Piece::Param(name)]],
            Binding::Value(value) => self.spell(value),
            Binding::Element(list) => self.elements(list),
            Binding::Other(_) => unknown(),
        }
    }

    /// The spellings of the elements of a list, at whatever depth they lie.
    fn elements(&mut self, list: Written<'a>) -> Vec<Spelling> {
        self.burn(|speller| match (&list.expr.kind, list.binding(speller.session)) {
            (_, Binding::Value(value) | Binding::Element(value)) => speller.elements(value),
            (ExprKind::List(..), _) => (list.inner())
                .flat_map(|item| match item.expr.kind {
                    ExprKind::List(..) => speller.elements(item),
                    _ => speller.spell(item),
                })
                .collect(),
            _ => unknown(),
        })
    }

    fn computed(&self, written: Written) -> Vec<Spelling> {
        let fact = self.session.facts(written.unit.id).value_at(written.expr.span);
        let text: Option<Cow<str>> = fact.and_then(|fact| self.session.val(fact.value).as_str());
        text.map_or_else(unknown, |text| vec![vec![Piece::Text(text.into_owned(), None)]])
    }

    /// The name of a def or defm. In a multiclass it starts with `NAME`, unless it mentions that.
    fn object_name(&mut self, unit: &'a Unit, def: &'a Def) -> Vec<Spelling> {
        let Some(expr) = &def.name else { return unknown() };
        let mut spellings: Vec<Spelling> = self.spell(Written { unit, expr });
        let in_multiclass: bool = matches!(unit.statement.stmt.kind, StmtKind::Multiclass(_));
        let spells_name: bool =
            (expr.span.start..expr.span.end).any(|at| unit.statement.word(Span::token(at)) == "NAME");
        if let Some(prefix) = self.session.name("NAME").map(Piece::Param).filter(|_| in_multiclass && !spells_name) {
            spellings.iter_mut().filter(|own| !own.contains(&prefix)).for_each(|own| own.insert(0, prefix.clone()));
        }
        spellings
    }

    /// A spelling inside a class or multiclass, as it is for one of its users.
    pub fn carry(&mut self, spelling: &[Piece], call: Call<'a>) -> Vec<Spelling> {
        joined(spelling.iter().map(|piece| match *piece {
            Piece::Param(name) => self.burn(|speller| speller.argument(name, call)),
            _ => vec![vec![piece.clone()]],
        }))
    }

    fn argument(&mut self, name: Value, call: Call<'a>) -> Vec<Spelling> {
        if self.session.text(name) == "NAME" {
            return match call.heir.map(|heir| &heir.kind) {
                Some(StmtKind::Def(def) | StmtKind::Defm(def)) => self.object_name(call.unit, def),
                Some(_) => vec![vec![Piece::Param(name)]],
                None => unknown(),
            };
        }
        if let Some(given) = call.argument(self.session, name) {
            return self.spell(given);
        }
        let callee: Option<Template> = call.callee(self.session);
        let Some(default) = callee.and_then(|callee| default_of(self.session, callee, name)) else { return unknown() };
        self.spell(default).iter().flat_map(|inner| self.carry(inner, call)).collect()
    }
}

fn string(unit: &Unit, span: Span) -> Spelling {
    let piece = |token: u32| -> Piece {
        let (word, place): (&str, Location) =
            (unit.statement.word(Span::token(token)), unit.locate(Span::token(token)));
        let text: Cow<str> = td_syntax::literal::string(word);
        let range: TextRange = TextRange::at(place.range.start() + TextSize::of('"'), TextSize::of(&*text));
        Piece::Text(text.into_owned(), (!word.contains('\\')).then_some(Location { range, ..place }))
    };
    (span.start..span.end).map(piece).collect()
}

/// The spelling as a pattern for [`glob_matches`].
pub fn pattern(spelling: &[Piece]) -> String {
    spelling.iter().map(|piece| if let Piece::Text(text, _) = piece { text } else { "*" }).collect()
}

/// Whether `text` is something that the pieces can spell.
fn spells(pieces: &[Piece], text: &str) -> bool {
    match pieces {
        [Piece::Number, rest @ ..] => {
            let digits: usize = text.bytes().take_while(u8::is_ascii_digit).count();
            (1..=digits).any(|end| spells(rest, &text[end..]))
        }
        _ => glob_matches(&pattern(pieces), text),
    }
}

/// The written pieces of a spelling, each with the part of `name` that it may be.
pub fn placed(spelling: &[Piece], name: &str) -> Vec<(Location, TextRange)> {
    let mut found: Vec<(Location, TextRange)> = Vec::new();
    for (index, piece) in spelling.iter().enumerate() {
        let Piece::Text(text, Some(place)) = piece else { continue };
        let fits = |&start: &usize| -> bool {
            name[start..].strip_prefix(text.as_str()).is_some_and(|rest| spells(&spelling[index + 1..], rest))
                && spells(&spelling[..index], &name[..start])
        };
        let starts = name.char_indices().map(|(start, _)| start).filter(fits);
        found.extend(starts.map(|start| (*place, TextRange::at(TextSize::new(start as u32), place.range.len()))));
    }
    found
}

/// The written pieces of a record's name, each with the part of the name that it is.
pub fn pieces_of(record: Record) -> Vec<(Location, TextRange)> {
    let (session, name): (&Evaluation, Cow<str>) = (record.session(), record.name());
    let Some((unit, stmt)) = statement_at(session, record.origin().def_site()) else { return Vec::new() };
    let StmtKind::Def(def) = &stmt.kind else { return Vec::new() };
    let mut speller: Speller = Speller::new(session);
    let mut spellings: Vec<Spelling> = speller.object_name(unit, def);
    let links: Vec<&Origin> = record.origin().links().filter(|link| link.link != Link::Def).collect();
    for call in links.iter().rev().filter_map(|link| Call::at(session, link.site)) {
        spellings.retain(|spelling| glob_matches(&pattern(spelling), &name));
        spellings = spellings.iter().flat_map(|spelling| speller.carry(spelling, call)).collect();
    }
    spellings.iter().flat_map(|spelling| placed(spelling, &name)).collect()
}

/// The token that holds `place`.
pub fn token_of(session: &Evaluation, place: Location) -> Option<Site> {
    let unit: &Unit = session.unit_at(place.file, place.range.start())?;
    unit.statement.token_at(place.range.start() - unit.offset).map(|span| unit.site(span))
}

/// The def or defm in whose name `place` stands as plain text.
pub fn named_by(session: &Evaluation, place: Location) -> Option<Site> {
    let token: Site = token_of(session, place)?;
    let (unit, stmt) = statement_at(session, token)?;
    let (StmtKind::Def(def) | StmtKind::Defm(def)) = &stmt.kind else { return None };
    let is_text: bool = session.facts(unit.id).name_at(token.span.start).is_none();
    (is_text && def.name.as_ref()?.span.contains(token.span)).then(|| unit.site(stmt.span))
}
