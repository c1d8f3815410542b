//! From one part of a value to the token that it was written as.

use td_eval::hir::{ExprKind, LetMode};
use td_eval::{Holder, How, Location, Name, Op, Record, Val};
use td_syntax::{TextRange, TextSize};

use super::Source;
use super::spelling::{Speller, placed};
use crate::{Binding, Code};

/// How many ways to read one list or dag are weighed.
const MOST_READINGS: usize = 64;
/// How deep a concatenation, and the comparison of a dag with its source, may go.
const DEEPEST: usize = 12;

/// One step from a value to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// An element of a list.
    Item(usize),
    /// The operator of a dag.
    Operator,
    /// An argument of a dag.
    Argument(usize),
    /// A byte of a string. It can only be the last step.
    Offset(usize),
}

/// Where a part of a value was written.
#[derive(Clone)]
pub struct Written<'a> {
    /// The expression, with the parents and defms through which it reaches the record.
    pub source: Source<'a>,
    /// The expression, or for an offset the rest of the literal text from that byte on.
    pub place: Location,
    /// What stands for it in the innermost list or dag, which may be a variable.
    pub in_place: Location,
    /// The `$name` that is written beside a part of a dag.
    pub name: Option<Code<'a>>,
    /// If not, the part is computed, and this is the innermost expression that is known to give it.
    pub is_exact: bool,
}

/// An element of a list, or the operator or an argument of a dag with its `$name`.
type WrittenPart<'a> = (Source<'a>, Option<Code<'a>>);

/// Where the part at `path` of a record's field was written. None if the field has no written value.
pub fn origin<'a>(record: Record<'a>, field: Name, path: &[Step]) -> Option<Written<'a>> {
    let (_, mut val) = record.field(field)?;
    let mut pieces = pieces_of_field(record, field);
    let mut name = None;
    for &step in path {
        let outer = nearest(pieces.last()?, val);
        let inexact = Written {
            place: outer.expr.code.location(),
            in_place: pieces.last()?.expr.code.location(),
            source: outer,
            name: None,
            is_exact: false,
        };
        let index = match step {
            Step::Offset(offset) => {
                return Some(in_string(&pieces, val, offset).unwrap_or(inexact));
            }
            Step::Item(index) => index,
            Step::Operator => 0,
            Step::Argument(index) => index + 1,
        };
        let values = parts_of(val);
        let mut readings = concatenated(&pieces, val.as_dag().is_some(), 0).into_iter();
        let Some(reading) = readings.find(|reading| fits(reading, &values, 0)) else {
            return Some(inexact);
        };
        let (source, own_name) = reading.into_iter().nth(index)?;
        pieces = vec![source];
        name = own_name;
        val = values[index].0;
    }
    let source = nearest(pieces.last()?, val);
    Some(Written {
        place: source.expr.code.location(),
        in_place: pieces.last()?.expr.code.location(),
        source,
        name,
        is_exact: true,
    })
}

/// The values that a field is made of, in order. There are several after `let append`.
fn pieces_of_field(record: Record<'_>, field: Name) -> Vec<Source<'_>> {
    let mut pieces = Vec::new();
    for step in record.history(field).iter().filter(|step| step.wins) {
        let at = if step.how == How::Let(LetMode::Prepend) {
            0
        } else {
            pieces.len()
        };
        pieces.splice(at..at, Source::of_step(Holder::Record(record), step));
    }
    pieces
}

/// The one source that `source` stands for which can be `val`, or else `source` itself.
fn nearest<'a>(source: &Source<'a>, val: Val) -> Source<'a> {
    let mut candidates = source.resolved();
    candidates.retain(|candidate| may_be(candidate, val, 0));
    if candidates.len() == 1 {
        candidates.remove(0)
    } else {
        source.clone()
    }
}

fn in_string<'a>(pieces: &[Source<'a>], val: Val, offset: usize) -> Option<Written<'a>> {
    let text = val.as_str()?;
    let offset = TextSize::new(offset as u32);
    let spellings = Speller::towards(&text).spell_all(pieces);
    let (written, part) = spellings
        .iter()
        .flat_map(|spelling| placed(spelling, &text))
        .find(|(_, part)| part.contains(offset))?;
    let place = Location {
        range: TextRange::new(
            written.range.start() + (offset - part.start()),
            written.range.end(),
        ),
        ..written
    };
    let holds_it = |source: &Source| {
        let own = source.expr.code.location();
        own.file == place.file && own.range.contains_range(place.range)
    };
    let source = pieces
        .iter()
        .flat_map(Source::contributors)
        .rfind(holds_it)?;
    Some(Written {
        source,
        place,
        in_place: place,
        name: None,
        is_exact: true,
    })
}

fn parts_of<'v>(val: Val<'v>) -> Vec<(Val<'v>, Option<std::borrow::Cow<'v, str>>)> {
    match val.as_dag() {
        Some(dag) => dag.parts().collect(),
        None => val.items().map(|item| (item, None)).collect(),
    }
}

/// Every way to read the parts of the list or dag that is these sources one after another.
fn concatenated<'a>(
    sources: &[Source<'a>],
    is_dag: bool,
    depth: usize,
) -> Vec<Vec<WrittenPart<'a>>> {
    let mut readings = vec![Vec::new()];
    for (index, source) in sources.iter().enumerate() {
        let own: Vec<_> = source
            .resolved()
            .iter()
            .flat_map(|candidate| readings_of(candidate, is_dag, depth))
            .collect();
        // Of the dags in a `!con`, only the first gives its operator.
        let skipped = usize::from(is_dag && index > 0);
        let longer = readings.iter().flat_map(|start: &Vec<WrittenPart>| {
            own.iter().map(move |end| {
                start
                    .iter()
                    .chain(end.iter().skip(skipped))
                    .cloned()
                    .collect()
            })
        });
        readings = longer.take(MOST_READINGS).collect();
    }
    readings
}

fn readings_of<'a>(source: &Source<'a>, is_dag: bool, depth: usize) -> Vec<Vec<WrittenPart<'a>>> {
    match (&source.expr.syntax.kind, source.expr.op()) {
        (ExprKind::List(..), _) if !is_dag => vec![
            source
                .children()
                .into_iter()
                .map(|item| (item, None))
                .collect(),
        ],
        (ExprKind::Dag(_), _) if is_dag => {
            vec![
                source
                    .expr
                    .dag_parts()
                    .map(|part| (source.with(part.value), part.name))
                    .collect(),
            ]
        }
        (ExprKind::Paste(..), _) | (_, Some(Op::ListConcat | Op::Con)) if depth < DEEPEST => {
            concatenated(&source.children(), is_dag, depth + 1)
        }
        _ => Vec::new(),
    }
}

/// Whether these written parts can be those of a value.
fn fits(
    reading: &[WrittenPart],
    values: &[(Val, Option<std::borrow::Cow<str>>)],
    depth: usize,
) -> bool {
    reading.len() == values.len()
        && reading
            .iter()
            .zip(values)
            .all(|((source, written_name), (val, name))| {
                written_name.map(|token| &token.text()[1..]) == name.as_deref()
                    && source
                        .resolved()
                        .iter()
                        .any(|candidate| may_be(candidate, *val, depth))
            })
}

/// Whether a source that stands for no other can have this value, as far as its form shows.
fn may_be(source: &Source, val: Val, depth: usize) -> bool {
    let expr = source.expr;
    match (&expr.syntax.kind, expr.binding()) {
        (_, Some(Binding::Def(def))) => val.as_record().is_none_or(|record| record.def_id() == def),
        (ExprKind::Int(number), _) => val.as_int().is_none_or(|own| own == *number || *number < 0),
        (ExprKind::String, _) if expr.code.tokens().len() == 1 => val
            .as_str()
            .is_none_or(|text| text == td_syntax::literal::string(expr.code.text())),
        (ExprKind::List(..) | ExprKind::Dag(_), _) if depth < DEEPEST => {
            readings_of(source, val.as_dag().is_some(), depth)
                .iter()
                .any(|reading| fits(reading, &parts_of(val), depth + 1))
        }
        _ => true,
    }
}
