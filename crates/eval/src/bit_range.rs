//! Ranges of bits, and the bits that a `let` names.

use std::fmt;

/// Neighbouring bits, at least one. It displays as `12-7`, or `13`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BitRange {
    /// The lowest bit.
    pub low: u32,
    /// How many bits there are.
    pub width: u32,
}

/// A range as a `let` writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrittenRange {
    /// The bits.
    pub bits: BitRange,
    /// It is written from its lowest bit up, as in `F{0-5}`, which turns its value round.
    pub ascends: bool,
}

/// The part of a field that a `let` sets, or of a value that a slice takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssignedBits {
    /// No range is written.
    Whole,
    /// The bits in the order in which they are written, so the value's highest bit goes to the first.
    Known(Vec<u32>),
    /// The range depends on a loop or an argument.
    Unknown,
}

/// For each bit, the last of some assignments that sets it.
pub struct BitOwners(Vec<Option<usize>>);

impl BitOwners {
    /// Takes the bits of each assignment, in the order in which they are carried out.
    pub fn new<'a>(assignments: impl Iterator<Item = &'a [u32]>) -> BitOwners {
        let mut owners = Vec::new();
        for (index, bits) in assignments.enumerate() {
            for &bit in bits {
                owners.resize(owners.len().max(bit as usize + 1), None);
                owners[bit as usize] = Some(index);
            }
        }
        BitOwners(owners)
    }

    /// The place of that assignment among them.
    pub fn of(&self, bit: u32) -> Option<usize> {
        *self.0.get(bit as usize)?
    }
}

impl BitRange {
    /// The highest bit.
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

    /// The bits that both ranges have.
    pub fn common(self, other: BitRange) -> Option<BitRange> {
        let low = self.low.max(other.low);
        let high = self.high().min(other.high());
        (low <= high).then(|| BitRange {
            low,
            width: high - low + 1,
        })
    }
}

impl WrittenRange {
    /// Turns the number that is assigned into the one that the bits hold, and back.
    pub fn turn(self, number: u64) -> u64 {
        if self.ascends {
            number.reverse_bits() >> (64 - self.bits.width.min(64))
        } else {
            number
        }
    }

    /// Its bits in the order in which they are written.
    pub fn numbers(self) -> Vec<u32> {
        let rising = self.bits.low..=self.bits.high();
        if self.ascends {
            rising.collect()
        } else {
            rising.rev().collect()
        }
    }
}

impl AssignedBits {
    /// The bits as they are written. Empty unless they are known.
    pub fn written(&self) -> &[u32] {
        if let AssignedBits::Known(bits) = self {
            bits
        } else {
            &[]
        }
    }

    /// The one range that the bits make, if they are known and have no break.
    pub fn range(&self) -> Option<WrittenRange> {
        let bits = self.written();
        let ascends = bits.len() > 1 && bits[0] < bits[1];
        let range = WrittenRange {
            bits: BitRange {
                low: *bits.iter().min()?,
                width: bits.len() as u32,
            },
            ascends,
        };
        (range.numbers() == bits).then_some(range)
    }

    /// Whether they certainly include all of `other`.
    pub fn covers(&self, other: &AssignedBits) -> bool {
        match (self, other) {
            (AssignedBits::Whole, _) => true,
            (AssignedBits::Known(_), AssignedBits::Known(bits)) => {
                self.shared_with(other).len() == bits.len()
            }
            _ => false,
        }
    }

    /// Whether they may have a bit in common with `other`.
    pub fn overlaps(&self, other: &AssignedBits) -> bool {
        self.written().is_empty()
            || other.written().is_empty()
            || !self.shared_with(other).is_empty()
    }

    /// The known bits of `other` that are among these too, from the highest down.
    pub fn shared_with(&self, other: &AssignedBits) -> Vec<u32> {
        let mut own = self.written().to_vec();
        own.sort_unstable();
        let mut shared = other.written().to_vec();
        shared.retain(|bit| own.binary_search(bit).is_ok());
        shared.sort_unstable_by(|left, right| right.cmp(left));
        shared
    }
}

impl fmt::Display for BitRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        WrittenRange {
            bits: *self,
            ascends: false,
        }
        .fmt(f)
    }
}

impl fmt::Display for WrittenRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let bits = self.bits;
        match (bits.width, self.ascends) {
            (1, _) => write!(f, "{}", bits.low),
            (_, true) => write!(f, "{}-{}", bits.low, bits.high()),
            (_, false) => write!(f, "{}-{}", bits.high(), bits.low),
        }
    }
}

/// As a `let` would write them between its braces: `7-4, 2`.
impl fmt::Display for AssignedBits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, stretch) in self
            .written()
            .chunk_by(|left, right| left.abs_diff(*right) == 1)
            .enumerate()
        {
            f.write_str(if index > 0 { ", " } else { "" })?;
            match stretch {
                [first, .., last] => write!(f, "{first}-{last}")?,
                _ => write!(f, "{}", stretch[0])?,
            }
        }
        Ok(())
    }
}
