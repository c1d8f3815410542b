//! Pairs the ranges of `TSFlags`, and the defs that land in them, with the C++ constants that mirror them.
//!
//! Names propose a pair, and the layout around it confirms it: a constant counts where its
//! neighbours agree with the neighbours of the range. So a pair whose own two values have come
//! apart is still found, and a namesake in an unrelated enum is not.

mod names;
mod ranges;
mod values;

use rustc_hash::FxHashSet;
use td_eval::hir::{Assignment, Member, StmtKind};
use td_eval::{Class, Evaluation, Interrupted, RecordId, Site, Unit, Val, Value, View};

use crate::cpp::{Constant, defined_names};
use crate::flow::{Feed, FieldName, Source, feeds_of_value};
use crate::{BitRange, FLAGS_FIELD, Holder};
use names::Name;

/// One `let TSFlags{..} = ..` in the body of a class.
#[derive(Clone, Debug)]
pub struct FlagsRange {
    pub class: Value,
    pub word: FieldName,
    pub bits: BitRange,
    /// The whole assignment, and its value.
    pub site: Site,
    pub value_site: Site,
    /// The fields, arguments and members that fill all of it.
    pub feeds: Vec<Feed>,
    /// The constants for its place and width. Empty if none was found.
    pub constants: Vec<Pair>,
    /// Another class has a range of the same name that agrees with these constants, and this one does not.
    pub is_variant: bool,
    /// The defs that can land in it, whether or not they found a constant.
    pub values: Vec<FlagsValue>,
    names: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct FlagsValue {
    pub record: RecordId,
    /// What it puts into the range.
    pub number: u64,
    pub constant: Option<Pair>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The range's lowest bit.
    Shift,
    /// The range's bits, in place or moved down to bit 0. For a flag, its bit.
    Mask,
    /// The bits of the range and of whole ranges next to it, which add this many below and above.
    JointMask { below: u32, above: u32 },
    /// A def's number, which C++ keeps moved up by this many bits.
    Value { shift: u32 },
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub constant: Constant,
    pub role: Role,
    /// The value that the constant must have to agree with the records.
    pub expected: u64,
    /// How far up that value is moved.
    pub expected_shift: u32,
}

impl Pair {
    pub fn agrees(&self) -> bool {
        self.constant.value == self.expected
    }

    /// The expected value, written like the constant: `9 << 15`.
    pub fn expected_text(&self) -> String {
        crate::cpp::shifted(self.expected, self.constant.shift.map(|_| self.expected_shift))
    }
}

impl FlagsValue {
    /// Whether the number itself differs from its constant's, and not only the place of the range.
    pub fn has_drifted(&self) -> bool {
        self.constant.as_ref().is_some_and(|pair| match pair.role {
            Role::Value { shift } => !pair.agrees() && pair.constant.value != self.number << shift,
            _ => false,
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// In the order in which they are written.
    pub ranges: Vec<FlagsRange>,
}

impl Flags {
    /// The ranges and their values, as yet without constants.
    pub fn of(session: &Evaluation) -> Result<Flags, Interrupted> {
        let mut flags: Flags = Flags::default();
        let Some(field) = session.name(FLAGS_FIELD) else { return Ok(flags) };
        for class in session.classes() {
            session.check_interrupt()?;
            flags.ranges.extend(ranges_in(session, class, field).unwrap_or_default());
        }
        Ok(flags)
    }

    /// A test of whether a header's text may define a constant for these flags, far cheaper than parsing it.
    pub fn header_filter(&self, session: &Evaluation) -> impl Fn(&str) -> bool + use<> {
        let defs = self.ranges.iter().flat_map(|range| &range.values);
        let defs: Vec<Name> = defs.map(|value| Name::of(&session.by_id(value.record).name())).collect();
        let of_ranges = self.ranges.iter().flat_map(|range| &range.names).flat_map(Name::keys);
        let keys: FxHashSet<String> =
            of_ranges.chain(defs.iter().flat_map(|def| [def.spelling(), def.bag()])).collect();
        move |text: &str| -> bool {
            defined_names(text).any(|name| Name::of(name).keys().any(|key| keys.contains(&key)))
        }
    }

    /// Finds the constants of the ranges and of their values.
    pub fn pair(&mut self, session: &Evaluation, constants: &[Constant]) -> Result<(), Interrupted> {
        ranges::pair(&mut self.ranges, constants);
        ranges::join_masks(&mut self.ranges);
        let candidates: values::Candidates = values::Candidates::new(constants);
        for range in &mut self.ranges {
            session.check_interrupt()?;
            candidates.pair(session, range);
        }
        Ok(())
    }

    /// The range that a feed fills.
    pub fn range_of(&self, feed: &Feed) -> Option<&FlagsRange> {
        let mut alike = self.ranges.iter().filter(|range| range.word == feed.word && range.bits == feed.bits);
        let is_fed = |range: &&FlagsRange| -> bool {
            range.feeds.iter().any(|own| own.source == feed.source || Some(own.source) == feed.through)
        };
        alike.clone().find(is_fed).or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }

    /// The range that the `let` around `site` sets.
    pub fn range_at(&self, site: Site) -> Option<&FlagsRange> {
        self.ranges.iter().find(|range| range.site.unit == site.unit && range.site.span.contains(site.span))
    }
}

fn ranges_in(session: &Evaluation, class: Class, field: Value) -> Option<Vec<FlagsRange>> {
    let word: FieldName = session.class_field(class, field)?.0.into();
    let unit: &Unit = session.unit(class.signature.site.unit)?;
    let StmtKind::Class(written) = &unit.statement.stmt.kind else { return None };
    let range = |member: &Member| -> Option<FlagsRange> {
        let Member::Let(item) = member else { return None };
        (unit.statement.word(item.field?) == FLAGS_FIELD)
            .then(|| range(session, class.signature.name, word, unit, item))?
    };
    Some(written.body.iter().filter_map(range).collect())
}

fn range(session: &Evaluation, class: Value, word: FieldName, unit: &Unit, item: &Assignment) -> Option<FlagsRange> {
    let mut numbers: Vec<u32> = session.range_numbers(unit, &item.bits);
    let ascends: bool = numbers.is_sorted();
    if ascends {
        numbers.reverse();
    }
    let bits: BitRange = BitRange::of_written(&numbers).filter(|bits| bits.high() < 64)?;
    let placed = |number: u64| -> u64 { if ascends { bits.mirror(number) } else { number } };
    let value: Value = session.facts(unit.id).value_at(item.value.span)?.value;
    let mut feeds: Vec<Feed> = feeds_of_value(session, Holder::Class(class), word, bits, value);
    feeds.retain(|feed| feed.bits == bits);
    let mut names: Vec<Name> = feeds.iter().flat_map(|feed| names_of(session, feed)).collect();
    names
        .extend(feeds.is_empty().then(|| only_variable(session.val(value))).flatten().map(|name| short(session, name)));
    let values = feeds.iter().flat_map(|feed| feed.carriers(session));
    let values: Vec<FlagsValue> = values
        .map(|(record, number)| FlagsValue { record: record.id, number: placed(number), constant: None })
        .collect();
    let (site, value_site): (Site, Site) = (unit.site(item.span), unit.site(item.value.span));
    let range: FlagsRange = FlagsRange {
        class,
        word,
        bits,
        site,
        value_site,
        feeds,
        constants: Vec::new(),
        is_variant: false,
        values,
        names,
    };
    (!range.names.is_empty()).then_some(range)
}

/// The name of a field, or of an argument without its class.
fn short(session: &Evaluation, name: Value) -> Name {
    Name::of(session.text(name).rsplit(':').next().unwrap_or_default())
}

fn names_of(session: &Evaluation, feed: &Feed) -> Vec<Name> {
    let of_variable = |source: Source| -> Option<Name> {
        let (Source::Field(FieldName { name, .. }) | Source::Argument(name)) = source else { return None };
        Some(short(session, name))
    };
    let Source::Member(ty, member) = feed.source else { return of_variable(feed.source).into_iter().collect() };
    let classes = session.classes_of(ty).iter().map(|&class| short(session, class));
    let with_member = |name: Name| -> Name { Name([name.0, short(session, member).without_fillers().0].concat()) };
    feed.through.and_then(of_variable).into_iter().chain(classes).map(with_member).collect()
}

/// The one variable that a computed value such as `!sub(NF, 1)` depends on.
fn only_variable(value: Val) -> Option<Value> {
    let (mut seen, mut found): (FxHashSet<Value>, FxHashSet<Value>) = Default::default();
    let mut pending: Vec<Val> = vec![value];
    while let Some(value) = pending.pop() {
        match value.view() {
            View::Var(name) => _ = found.insert(name),
            _ => pending.extend(value.children().filter(|child| seen.insert(child.value))),
        }
    }
    found.iter().next().copied().filter(|_| found.len() == 1)
}
