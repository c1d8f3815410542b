//! Anonymous numbers. An anonymous name is known by its statement and its place among that statement's
//! anonymous names, so that only a statement which spells a number out depends on how many came before.

use smallvec::SmallVec;

use super::{Machine, cells};
use crate::UnitId;
use crate::value::{Arena, Type, Value, ValueKind, mask};

/// What the name of an anonymous record starts with.
pub const ANONYMOUS_PREFIX: &str = "anonymous_";

#[derive(Clone, Default)]
struct NumberRange {
    first: u32,
    tokens: SmallVec<[Value; 4]>,
    /// Holds the first number and the count, once the statement is done.
    cell: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Numbering {
    pub next: u32,
    unit: UnitId,
    by_unit: Arena<NumberRange>,
    /// The finished statements of this pass that took any number.
    numbered_units: Vec<UnitId>,
    /// The current statement has spelled one of its own numbers.
    pub spelled: bool,
}

/// How far the numbering had come between two statements.
#[derive(Clone, Copy)]
pub(super) struct NumberingMark {
    next: u32,
    unit: UnitId,
    numbered_units: usize,
}

impl Numbering {
    pub(super) fn mark(&self) -> NumberingMark {
        NumberingMark {
            next: self.next,
            unit: self.unit,
            numbered_units: self.numbered_units.len(),
        }
    }

    pub(super) fn rewind(&mut self, mark: NumberingMark) {
        self.next = mark.next;
        self.unit = mark.unit;
        self.numbered_units.truncate(mark.numbered_units);
    }

    pub(super) fn restart(&mut self) {
        self.next = 0;
        self.numbered_units.clear();
    }

    pub(crate) fn begin(&mut self, unit: UnitId) {
        if self.by_unit.len() <= unit.index() {
            self.by_unit
                .resize_with(unit.index() + 1, NumberRange::default);
        }
        self.unit = unit;
        self.spelled = false;
        self.by_unit[unit.index()].first = self.next;
    }

    /// How many numbers the current statement has taken.
    pub(crate) fn count_in_statement(&self) -> u32 {
        self.next - self.by_unit[self.unit.index()].first
    }

    /// The anonymous name that got `number`.
    fn token(&self, number: u32) -> Option<Value> {
        let numbers = |unit: UnitId| -> &NumberRange { &self.by_unit[unit.index()] };
        let earlier = &self.numbered_units[..self
            .numbered_units
            .partition_point(|&unit| numbers(unit).first <= number)];
        let owner = numbers(if number >= numbers(self.unit).first {
            self.unit
        } else {
            *earlier.last()?
        });
        owner
            .tokens
            .get((number - owner.first) as usize)
            .copied()
            .filter(|_| number < self.next)
    }
}

/// The N of a name that is exactly `anonymous_N`.
pub(crate) fn number_in(name: &[u8]) -> Option<u32> {
    let digits = std::str::from_utf8(name.strip_prefix(ANONYMOUS_PREFIX.as_bytes())?).ok()?;
    digits
        .parse()
        .ok()
        .filter(|number: &u32| number.to_string() == digits)
}

impl Machine {
    pub(crate) fn next_anonymous_name(&mut self) -> Value {
        let unit = self.numbering.unit;
        let index = self.numbering.count_in_statement();
        self.numbering.next += 1;
        let tokens = &mut self.numbering.by_unit[unit.index()].tokens;
        if tokens.len() <= index as usize {
            let words = [Value(unit.0), Value(index), Value::NONE];
            tokens.push(self.store.unique(
                ValueKind::Anonymous,
                Type::STRING,
                &words,
                mask::ANONYMOUS | mask::SYMBOLIC,
            ));
        }
        tokens[index as usize]
    }

    /// Ends the current statement's anonymous names at `count`.
    pub(crate) fn close_anonymous_names(&mut self, count: u32) {
        let numbers = &mut self.numbering.by_unit[self.numbering.unit.index()];
        self.numbering.next = numbers.first + count;
        if count > 0 {
            if numbers.cell == 0 {
                numbers.cell = self.cells.allocate(1);
            }
            self.cells.write(
                numbers.cell,
                u64::from(numbers.first) << 32 | u64::from(count),
                0,
            );
            self.numbering.numbered_units.push(self.numbering.unit);
        }
    }

    pub(crate) fn number_of(&self, token: Value) -> u32 {
        let words = self.store.words(token);
        self.numbering.by_unit[words[0].0 as usize].first + words[1].0
    }

    fn depend_on_number(&mut self, token: Value) {
        let unit = UnitId(self.store.words(token)[0].0);
        if unit == self.numbering.unit {
            self.numbering.spelled = true;
        } else {
            self.cells.read(self.numbering.by_unit[unit.index()].cell);
        }
    }

    /// A record's name as a string.
    pub(crate) fn spell(&mut self, name: Value) -> Value {
        if self.store.kind(name) != ValueKind::Anonymous {
            return name;
        }
        self.depend_on_number(name);
        let number = self.number_of(name);
        self.store.string(format!("{ANONYMOUS_PREFIX}{number}"))
    }

    /// The first of the two cells of the def that has this anonymous name.
    pub(super) fn token_cell(&mut self, token: Value) -> u32 {
        let word = self.store.node(token).start as usize + 2;
        if self.store.pool[word] == Value::NONE {
            self.store.pool[word] = Value(self.cells.allocate(2));
        }
        self.store.pool[word].0
    }

    /// The anonymous name that a name such as `anonymous_7` spells, if it has been given out.
    pub(super) fn anonymous_name_spelled_by(&mut self, name: Value) -> Option<Value> {
        let token = self.numbering.token(number_in(self.store.bytes(name))?);
        match token {
            Some(token) => self.depend_on_number(token),
            None => self.numbering.spelled = true,
        }
        token
    }

    /// Whether a def was given this anonymous name in words, before the number was given out.
    pub(super) fn is_reserved(&mut self, token: Value) -> bool {
        if self.cells.read(cells::RESERVED_NAMES).value == 0 {
            return false;
        }
        let name = self.spell(token);
        let cell = self.string_cell(name);
        self.cells.read(cell).value != 0
    }

    pub(crate) fn anonymous_name(&self, number: u32) -> Option<Value> {
        self.numbering.token(number)
    }
}
