//! Which letters of a computed string are written where. `NAME # "_" # size # "rr"` is a row of
//! pieces, and carrying it out through a `defm` puts that defm's name and arguments in.

use std::borrow::Cow;

use td_eval::facts::Template;
use td_eval::hir::ExprKind;
use td_eval::{Location, Name, Op, Record};
use td_syntax::{TextRange, TextSize, literal};

use super::Source;
use super::source::calls_outwards;
use crate::{Binding, Call, Code, Statement};

/// An expression with more spellings than this counts as unknown.
const MOST_SPELLINGS: usize = 512;
/// How many expressions are looked at for one string. Variables can double its length at every step.
const MOST_STEPS: usize = 4000;

/// A stretch of a string.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// Known letters, with the place where these very letters stand if there is one.
    Text(String, Option<Location>),
    /// A template argument or `NAME` that no call has given yet.
    Param(Template, Name),
    /// Decimal digits.
    Number,
    /// Any text.
    Unknown,
}

impl Piece {
    /// Its letters, if they are known.
    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Piece::Text(text, _) => Some(text),
            _ => None,
        }
    }
}

/// One way in which a string is put together.
pub type Spelling = Vec<Piece>;

/// Works out spellings, with a limit on its effort.
pub struct Speller<'t> {
    steps_left: usize,
    /// The string that is to come out, if that is known. What cannot be part of it is dropped early.
    goal: Option<&'t str>,
}

fn unknown() -> Vec<Spelling> {
    vec![vec![Piece::Unknown]]
}

/// Every way to take one spelling of each part.
fn joined(parts: impl IntoIterator<Item = Vec<Spelling>>) -> Vec<Spelling> {
    let mut starts = vec![Spelling::new()];
    for part in parts {
        let ends = if starts.len() * part.len() > MOST_SPELLINGS {
            unknown()
        } else {
            part
        };
        starts = starts
            .iter()
            .flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat()))
            .collect();
    }
    starts
}

impl Default for Speller<'_> {
    fn default() -> Self {
        Speller {
            steps_left: MOST_STEPS,
            goal: None,
        }
    }
}

impl<'t> Speller<'t> {
    /// A speller for the parts of this very string.
    pub fn towards(goal: &'t str) -> Speller<'t> {
        Speller {
            goal: Some(goal),
            ..Speller::default()
        }
    }

    /// Every spelling that these sources may have, one after another.
    pub fn spell_all(&mut self, sources: &[Source]) -> Vec<Spelling> {
        joined(sources.iter().map(|source| self.spell(source)))
    }

    /// Every spelling that a source may have.
    pub fn spell(&mut self, source: &Source) -> Vec<Spelling> {
        if self.steps_left == 0 {
            return unknown();
        }
        self.steps_left -= 1;
        let mut spellings = td_eval::deeper(|| self.spell_by_kind(source));
        if let Some(goal) = self.goal {
            let is_possible = |piece: &Piece| !matches!(piece, Piece::Text(text, _) if !goal.contains(text.as_str()));
            spellings.retain(|spelling| spelling.iter().all(is_possible));
        }
        spellings
    }

    fn spell_by_kind(&mut self, source: &Source) -> Vec<Spelling> {
        if let Some(alternatives) = source.stands_for() {
            return alternatives
                .iter()
                .flat_map(|alternative| self.spell(alternative))
                .collect();
        }
        let code = source.expr.code;
        let text = |text: &str, place| vec![vec![Piece::Text(text.to_owned(), place)]];
        match (
            &source.expr.syntax.kind,
            source.expr.op(),
            source.expr.binding(),
        ) {
            (ExprKind::String | ExprKind::Code, ..) => {
                vec![code.tokens().flat_map(literal_pieces).collect()]
            }
            (ExprKind::Int(number), ..) => text(&number.to_string(), None),
            (ExprKind::Paste(..), ..) | (_, Some(Op::StrConcat | Op::Cast), _) => {
                self.spell_all(&source.children())
            }
            (.., Some(Binding::Text)) => text(code.text(), Some(code.location())),
            (.., Some(Binding::Def(_))) => text(code.text(), None),
            (.., Some(Binding::Param(template, name))) => self.param(source, template, name),
            _ => source
                .expr
                .value()
                .and_then(|val| val.as_str())
                .map_or_else(unknown, |known| text(&known, None)),
        }
    }

    /// A template argument or `NAME` in `source`.
    fn param(&mut self, source: &Source, template: Template, name: Name) -> Vec<Spelling> {
        let Some((call, outside)) = source.caller(template) else {
            return vec![vec![Piece::Param(template, name)]];
        };
        if call.code.eval.text(name) != "NAME" {
            return source
                .argument(template, name)
                .map_or_else(unknown, |given| self.spell(&given));
        }
        match call.heir {
            Some((heir, _)) if heir.syntax.as_def().is_some() => {
                self.record_name(heir, outside.calls())
            }
            Some((heir, _)) => heir
                .template()
                .map_or_else(unknown, |own| self.param(&outside, own, name)),
            None => unknown(),
        }
    }

    /// The name of a def or defm. In a multiclass it starts with `NAME`, unless it mentions that.
    fn record_name<'a>(&mut self, statement: Statement<'a>, calls: &[Call<'a>]) -> Vec<Spelling> {
        let Some(expr) = statement.record_name() else {
            return unknown();
        };
        let source = Source::within(expr, calls.iter().copied());
        let written = self.spell(&source);
        let (Some(multiclass), Some(name)) = (statement.template(), expr.code.eval.name("NAME"))
        else {
            return written;
        };
        let is_name = |variable| expr.code.eval.argument(variable) == Some((multiclass, name));
        let through_variable = expr.descendants().any(|part| {
            matches!(part.binding(), Some(Binding::Value(_)))
                && part.value().is_some_and(|val| val.variables().any(is_name))
        });
        if through_variable || expr.code.words().any(|word| word == "NAME") {
            return written;
        }
        joined([self.param(&source, multiclass, name), written])
    }

    /// A spelling inside a class or multiclass, as it is for one of its callers.
    pub fn carry(&mut self, spelling: &[Piece], inside: &Source, call: Call) -> Vec<Spelling> {
        let source = Source::within(inside.expr, [call]);
        joined(spelling.iter().map(|piece| match *piece {
            Piece::Param(template, name) => self.param(&source, template, name),
            _ => vec![vec![piece.clone()]],
        }))
    }
}

/// The stretches of a string or a code block. An escape or a line end stands for other bytes than its own.
fn literal_pieces(token: Code) -> Spelling {
    let word = token.text();
    let special = if word.starts_with('"') { '\\' } else { '\r' };
    let mut pieces = Vec::new();
    let std::ops::Range { mut start, end } = literal::inside(word);
    while let Some(rest) = word.get(start..end) {
        let plain = rest.split(special).next().unwrap_or_default();
        let range = TextRange::at(
            token.range().start() + TextSize::new(start as u32),
            TextSize::of(plain),
        );
        pieces.push(Piece::Text(
            plain.to_owned(),
            Some(Location {
                file: token.unit.file,
                range,
            }),
        ));
        start += plain.len() + 1;
        if word.starts_with('"') && start < end {
            let escape = &word[start - 1..word.ceil_char_boundary(start + 1)];
            pieces.push(Piece::Text(
                literal::string(&format!("\"{escape}\"")).into_owned(),
                None,
            ));
            start += escape.len() - 1;
        }
    }
    pieces
}

/// Whether the known letters of a spelling stand in `text`, in their order and at its ends where they are at the ends.
pub fn may_spell(spelling: &[Piece], text: &str) -> bool {
    let mut rest = text;
    let mut stretches = spelling
        .split(|piece| piece.text().is_none())
        .enumerate()
        .peekable();
    while let Some((index, stretch)) = stretches.next() {
        let letters: Cow<str> = match stretch {
            [Piece::Text(only, _)] => only.into(),
            _ => stretch.iter().filter_map(Piece::text).collect(),
        };
        let after = match (index, stretches.peek()) {
            (0, None) => return rest == letters,
            (_, None) => return rest.ends_with(&*letters),
            (0, _) => rest.strip_prefix(&*letters),
            _ => rest.split_once(&*letters).map(|(_, after)| after),
        };
        let Some(after) = after else { return false };
        rest = after;
    }
    true
}

/// The written pieces of a spelling, each with the part of `text` that it may be.
pub fn placed(spelling: &[Piece], text: &str) -> Vec<(Location, TextRange)> {
    if !may_spell(spelling, text) {
        return Vec::new();
    }
    let text = text.as_bytes();
    // For each piece, the offsets from which it and the pieces after it can spell the rest of the text.
    let mut can_finish = vec![vec![false; text.len() + 1]; spelling.len() + 1];
    can_finish[spelling.len()][text.len()] = true;
    for (index, piece) in spelling.iter().enumerate().rev() {
        for start in (0..=text.len()).rev() {
            let goes_on = start < text.len() && can_finish[index][start + 1];
            let next = &can_finish[index + 1];
            can_finish[index][start] = match piece {
                Piece::Text(own, _) => {
                    text[start..].starts_with(own.as_bytes()) && next[start + own.len()]
                }
                Piece::Number => {
                    text.get(start).is_some_and(u8::is_ascii_digit) && (next[start + 1] || goes_on)
                }
                Piece::Param(..) | Piece::Unknown => next[start] || goes_on,
            };
        }
    }
    let mut found = Vec::new();
    let mut starts = vec![0];
    for (index, piece) in spelling.iter().enumerate() {
        starts.retain(|&start| can_finish[index][start]);
        if let Piece::Text(_, Some(place)) = piece {
            found.extend(starts.iter().map(|&start| {
                (
                    *place,
                    TextRange::at(TextSize::new(start as u32), place.range.len()),
                )
            }));
        }
        starts = match (piece, starts.first()) {
            (Piece::Text(own, _), _) => starts.iter().map(|start| start + own.len()).collect(),
            (Piece::Number, _) => {
                let digits = |start: usize| {
                    text[start..]
                        .iter()
                        .take_while(|byte| byte.is_ascii_digit())
                        .count()
                };
                starts
                    .iter()
                    .flat_map(|&start| start + 1..=start + digits(start))
                    .collect()
            }
            (_, Some(&first)) => (first..=text.len()).collect(),
            (_, None) => Vec::new(),
        };
    }
    found
}

/// The written pieces of a record's name, each with the part of the name that it is.
pub fn pieces_of_name(record: Record) -> Vec<(Location, TextRange)> {
    let Some(def) =
        Statement::around(record.eval(), record.origin().def_site()).filter(|def| def.is_def())
    else {
        return Vec::new();
    };
    let name = record.name();
    let calls: Vec<_> = calls_outwards(record).collect();
    Speller::towards(&name)
        .record_name(def, &calls)
        .iter()
        .flat_map(|spelling| placed(spelling, &name))
        .collect()
}

/// Where `part` lies in `to`, given that it lies in `from`, which has the same text.
pub fn moved(part: TextRange, from: TextRange, to: TextRange) -> Option<TextRange> {
    from.contains_range(part)
        .then(|| part - from.start() + to.start())
}
