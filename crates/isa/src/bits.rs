//! Ranges of bits, and what a value holds in them.

use std::fmt;

use td_eval::{Run, Val, View};

/// Neighbouring bits, at least one. It displays as `12-7`, or `13`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BitRange {
    pub low: u32,
    pub width: u32,
}

impl BitRange {
    /// The range that a `let` names, if it is written without a break from its highest bit down.
    pub fn of_written(bits: &[u32]) -> Option<BitRange> {
        let low: u32 = *bits.last()?;
        bits.windows(2).all(|pair| pair[0] == pair[1] + 1).then_some(BitRange { low, width: bits.len() as u32 })
    }

    /// `number` with the order of the range's bits turned round, as `let F{0-5}` stores it.
    pub fn mirror(self, number: u64) -> u64 {
        number.reverse_bits() >> (64 - self.width.min(64))
    }

    pub fn high(self) -> u32 {
        self.low + self.width - 1
    }

    /// The largest number that fits, up to 64 bits.
    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - self.width.min(64))
    }

    /// `number` moved into the range, unless that reaches past 64 bits.
    pub fn place(self, number: u64) -> Option<u64> {
        (self.high() < 64).then(|| (number & self.ones()) << self.low)
    }

    pub fn common(self, other: BitRange) -> Option<BitRange> {
        let (low, high): (u32, u32) = (self.low.max(other.low), self.high().min(other.high()));
        (low <= high).then(|| BitRange { low, width: high - low + 1 })
    }
}

impl fmt::Display for BitRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.width == 1 { write!(f, "{}", self.low) } else { write!(f, "{}-{}", self.high(), self.low) }
    }
}

/// The parts of a `bits` value's runs that lie in `wanted`, lowest first, each with its place.
pub fn runs_in(value: Val<'_>, wanted: BitRange) -> impl Iterator<Item = (BitRange, Run)> {
    let placed = value.runs().scan(0, |next: &mut u32, run: Run| -> Option<(BitRange, Run)> {
        *next += run.width();
        Some((BitRange { low: *next - run.width(), width: run.width() }, run))
    });
    placed.filter_map(move |(place, run)| {
        place.common(wanted).map(|common| (common, run.part(common.low - place.low, common.width)))
    })
}

/// The number in some bits of a value, if they are all known and at most 64.
pub fn number_in(value: Val, bits: BitRange) -> Option<u64> {
    match value.view() {
        _ if bits.width > 64 => None,
        View::Bits => runs_in(value, bits).try_fold(0, |number, (place, run)| match run {
            Run::Known { bits: known, .. } => Some(number | u64::from(known) << (place.low - bits.low)),
            _ => None,
        }),
        _ => Some((value.as_int()? as u64).checked_shr(bits.low).unwrap_or(0) & bits.ones()),
    }
}
