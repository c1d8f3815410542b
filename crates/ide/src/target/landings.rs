//! "`TSFlags{18-15} = 8 << 15 = 0x40000`, through `InstTemplate.D`", and the C++ constant that says the same.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use td_eval::{Evaluation, Field, Interrupted, Record, TypeKind, Value};
use td_isa::flow::{Feed, FieldName, Flows, Source, feeds_of};
use td_isa::pairing::{Flags, Pair};
use td_isa::{BitRange, FLAGS_FIELD, Holder, number_in};

use super::derived;
use crate::Analysis;
use crate::doc::{Block, Inline, Line, code, text};

/// How many places a hover lists.
const PLACES: usize = 6;

struct Landing {
    feed: Feed,
    /// What the range holds, if that is known.
    number: Option<u64>,
    /// The def whose own C++ name is wanted, and not the range's.
    carrier: Option<td_eval::RecordId>,
}

pub(super) fn of_record(a: &Analysis, record: Record) -> Result<Vec<Block>, Interrupted> {
    if !record.fields().any(|(_, value)| value.as_int().is_some()) {
        return Ok(Vec::new());
    }
    let landing =
        |(feed, number): (Feed, u64)| -> Landing { Landing { feed, number: Some(number), carrier: Some(record.id) } };
    blocks(a, derived::flows(a)?.landings(record).into_iter().map(landing).collect())
}

pub(super) fn of_field(a: &Analysis, holder: Holder, field: Field) -> Result<Vec<Block>, Interrupted> {
    if !matches!(a.session.type_kind(field.ty), TypeKind::Bit | TypeKind::Bits(_) | TypeKind::Int | TypeKind::Record) {
        return Ok(Vec::new());
    }
    let landing = |feed: Feed| -> Landing {
        let Holder::Record(id) = holder else {
            let is_flag: bool = a.session.type_kind(field.ty) == TypeKind::Bit;
            return Landing { feed, number: is_flag.then_some(1), carrier: None };
        };
        let value: Option<td_eval::Val> = a.session.by_id(id).field(field.name).map(|(_, value)| value);
        let carrier: Option<Record> = match feed.source {
            Source::Member(..) => value.and_then(|value| value.as_record()).or(Some(a.session.by_id(id))),
            _ => None,
        };
        let number: Option<u64> =
            carrier.map_or_else(|| number_in(value?, feed.taken()), |carrier| feed.number_of(carrier));
        Landing { feed, number, carrier: carrier.filter(|_| number.is_some()).map(|carrier| carrier.id) }
    };
    blocks(a, feeds_from(a, holder, field)?.into_iter().map(landing).collect())
}

/// Where the holder itself puts the field, or else where any class does.
fn feeds_from(a: &Analysis, holder: Holder, field: Field) -> Result<Vec<Feed>, Interrupted> {
    let (session, own): (&Evaluation, Source) = (a.session, Source::Field(field.into()));
    let (parents, ancestors): (&[Value], Vec<Value>) = match holder {
        Holder::Record(id) => (session.by_id(id).parents(), session.by_id(id).ancestors().collect()),
        Holder::Class(name) => {
            (&[], session.class_named(name).map_or(Vec::new(), |class| [class.ancestors(), &[name]].concat()))
        }
    };
    let is_record: bool = session.type_kind(field.ty) == TypeKind::Record;
    let is_from_it = |feed: &Feed| -> bool { if is_record { feed.through == Some(own) } else { feed.source == own } };
    let near = [holder].into_iter().chain(parents.iter().map(|&parent| Holder::Class(parent)));
    let mut feeds: Vec<Feed> = near.flat_map(|holder| feeds_of(session, holder)).filter(is_from_it).collect();
    if feeds.is_empty() {
        let is_member = |feed: &Feed| -> bool {
            matches!(feed.source, Source::Member(ty, member)
                if member == field.name && session.classes_of(ty).iter().all(|class| ancestors.contains(class)))
        };
        let flows: Arc<Flows> = derived::flows(a)?;
        feeds.extend(flows.0.iter().filter(|feed| is_member(feed) || (parents.is_empty() && is_from_it(feed))));
    }
    Ok(feeds)
}

fn blocks(a: &Analysis, mut landings: Vec<Landing>) -> Result<Vec<Block>, Interrupted> {
    let is_flags = |landing: &Landing| -> bool { a.session.text(landing.feed.word.name) == FLAGS_FIELD };
    let mut seen: FxHashSet<(Value, BitRange, Option<u64>, u32)> = FxHashSet::default();
    landings.retain(|Landing { feed, number, .. }| seen.insert((feed.word.name, feed.bits, *number, feed.from)));
    landings.sort_by_key(|landing| (landing.number == Some(0), !is_flags(landing)));
    let flags: Option<Arc<Flags>> = landings.iter().any(is_flags).then(|| derived::flags(a)).transpose()?;
    let mut lines: Vec<Line> = Vec::new();
    for landing in landings.iter().take(PLACES) {
        lines.push(place(a.session, landing));
        lines.extend(flags.iter().flat_map(|flags| pairs(flags, landing)).map(constant));
    }
    lines.extend((landings.len() > PLACES).then(|| vec![text(format!("and {} more places", landings.len() - PLACES))]));
    Ok(if lines.is_empty() { Vec::new() } else { vec![Block::Lines(lines)] })
}

/// A def's own constant. A def of several flags has none, and then the flag's is shown.
fn pairs<'f>(flags: &'f Flags, landing: &Landing) -> &'f [Pair] {
    let Some(range) = flags.range_of(&landing.feed) else { return &[] };
    match range.values.iter().find(|value| Some(value.record) == landing.carrier) {
        Some(td_isa::pairing::FlagsValue { constant: Some(pair), .. }) => std::slice::from_ref(pair),
        _ => &range.constants,
    }
}

fn place(session: &Evaluation, Landing { feed, number: held, .. }: &Landing) -> Line {
    let mut sum: String = format!("{}{{{}}}", session.text(feed.word.name), feed.bits);
    if let Some(held) = *held {
        sum += &format!(" = {}", td_isa::cpp::shifted(held, None));
        if let Some(placed) = feed.bits.place(held).filter(|_| feed.bits.low > 0 && held > 0) {
            sum += &format!(" << {} = {placed:#x}", feed.bits.low);
        }
    }
    let mut line: Line = held.is_none().then(|| text("Fills ")).into_iter().chain([code(sum)]).collect();
    line.extend((feed.from > 0).then(|| text(format!(", from its bits {}", feed.taken()))));
    if let Some(through) = feed.through.and_then(|source| spelled(session, source)) {
        line.extend([text(", through "), code(through)]);
    }
    line
}

fn spelled(session: &Evaluation, source: Source) -> Option<String> {
    match source {
        Source::Field(FieldName { owner: Value::NONE, name }) | Source::Argument(name) => {
            Some(session.text(name).into())
        }
        Source::Field(FieldName { owner, name }) => Some(format!("{}.{}", session.text(owner), session.text(name))),
        Source::Member(..) => None,
    }
}

fn constant(pair: &Pair) -> Line {
    let mut line: Line = vec![code(pair.constant.to_string()), text("  "), Inline::Place(pair.constant.location)];
    if !pair.agrees() {
        line.extend([text(" disagrees: the records need "), code(pair.expected_text())]);
    }
    line
}
