//! The bits of one encoded instruction, and a set of fixed bits as a mask and a value.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use td_eval::BitRange;

/// Up to [`Word::BITS`] bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word([u64; 4]);

/// Some bits with their values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fixed {
    /// Which bits.
    pub mask: Word,
    /// Their values. It is zero elsewhere.
    pub value: Word,
}

impl Word {
    /// The widest encoding that is read.
    pub const BITS: u32 = 256;
    /// No bit is set.
    pub const ZERO: Word = Word([0; 4]);

    /// `number` with its lowest bit at `low`. What does not fit is lost.
    pub fn at(low: u32, number: u64) -> Word {
        let mut word = Word::ZERO;
        let shifted = u128::from(number) << (low % 64);
        for (limb, half) in word
            .0
            .iter_mut()
            .skip(low as usize / 64)
            .zip([shifted, shifted >> 64])
        {
            *limb = half as u64;
        }
        word
    }

    /// The bits of a range.
    pub fn ones(bits: BitRange) -> Word {
        let below = |end: u32| {
            Word(std::array::from_fn(|limb| {
                let count = end.saturating_sub(64 * limb as u32);
                1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
            }))
        };
        below(bits.low.saturating_add(bits.width)) & !below(bits.low)
    }

    /// The lowest `width` bits.
    pub fn lowest(width: u32) -> Word {
        Word::ones(BitRange { low: 0, width })
    }

    /// From bytes, the lowest first.
    pub fn of_bytes(bytes: impl IntoIterator<Item = u8>) -> Word {
        (0..Word::BITS)
            .step_by(8)
            .zip(bytes)
            .fold(Word::ZERO, |word, (low, byte)| {
                word | Word::at(low, byte.into())
            })
    }

    /// Whether one bit is set.
    pub fn has(self, bit: u32) -> bool {
        self.0
            .get(bit as usize / 64)
            .is_some_and(|limb| limb >> (bit % 64) & 1 == 1)
    }

    /// The number in a range of at most 64 bits.
    pub fn get(self, bits: BitRange) -> u64 {
        (0..bits.width.min(64)).fold(0, |number, bit| {
            number | u64::from(self.has(bits.low + bit)) << bit
        })
    }

    /// How many bits are set.
    pub fn count(self) -> u32 {
        self.0.iter().map(|limb| limb.count_ones()).sum()
    }

    /// How many bits it needs.
    pub fn width(self) -> u32 {
        let highest = self.0.iter().rposition(|&limb| limb != 0);
        highest.map_or(0, |limb| {
            64 * (limb as u32 + 1) - self.0[limb].leading_zeros()
        })
    }

    /// The stretches of set bits, from the lowest up.
    pub fn ranges(self) -> Vec<BitRange> {
        let mut ranges = Vec::<BitRange>::new();
        for bit in (0..self.width()).filter(|&bit| self.has(bit)) {
            match ranges.last_mut() {
                Some(last) if last.high() + 1 == bit => last.width += 1,
                _ => ranges.push(BitRange { low: bit, width: 1 }),
            }
        }
        ranges
    }

    /// `0x00b50533`, with the digits of `width` bits.
    pub fn hex(self, width: u32) -> String {
        let digits = (0..width.div_ceil(4).max(1)).rev().map(|digit| {
            format!(
                "{:x}",
                self.get(BitRange {
                    low: 4 * digit,
                    width: 4
                })
            )
        });
        format!("0x{}", digits.collect::<String>())
    }

    fn with(self, other: Word, combine: impl Fn(u64, u64) -> u64) -> Word {
        Word(std::array::from_fn(|limb| {
            combine(self.0[limb], other.0[limb])
        }))
    }
}

impl BitAnd for Word {
    type Output = Word;

    fn bitand(self, other: Word) -> Word {
        self.with(other, u64::bitand)
    }
}

impl BitOr for Word {
    type Output = Word;

    fn bitor(self, other: Word) -> Word {
        self.with(other, u64::bitor)
    }
}

impl BitXor for Word {
    type Output = Word;

    fn bitxor(self, other: Word) -> Word {
        self.with(other, u64::bitxor)
    }
}

impl Not for Word {
    type Output = Word;

    fn not(self) -> Word {
        Word(self.0.map(u64::not))
    }
}

impl Fixed {
    /// Fixes the bits of a range to the lowest ones of a number.
    pub fn set(&mut self, bits: BitRange, number: u64) {
        let mask = Word::ones(bits);
        self.mask = self.mask | mask;
        self.value = (self.value & !mask) | (Word::at(bits.low, number) & mask);
    }

    /// Those of its bits that are in `mask`.
    pub fn within(self, mask: Word) -> Fixed {
        Fixed {
            mask: self.mask & mask,
            value: self.value & mask,
        }
    }

    /// Whether some word has the bits of both.
    pub fn overlaps(self, other: Fixed) -> bool {
        (self.value ^ other.value) & self.mask & other.mask == Word::ZERO
    }

    /// `0110____`, from the highest of `width` bits down.
    pub fn digits(self, width: u32) -> String {
        let digit = |bit: u32| match (self.mask.has(bit), self.value.has(bit)) {
            (false, _) => '_',
            (true, false) => '0',
            (true, true) => '1',
        };
        (0..width).rev().map(digit).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_cross_limbs() {
        let bits = BitRange { low: 60, width: 8 };
        assert_eq!(Word::at(60, 0xff), Word::ones(bits));
        assert_eq!(Word::at(60, 0xa5).get(bits), 0xa5);
        assert_eq!(Word::ones(bits).ranges(), [bits]);
        assert_eq!(Word::ones(bits).hex(72), "0x0ff000000000000000");
        assert_eq!(Word::lowest(1000).count(), Word::BITS);
        assert_eq!(Word::at(Word::BITS, 1), Word::ZERO);
    }
}
