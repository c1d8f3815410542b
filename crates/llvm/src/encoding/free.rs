//! Which values of some bits are taken by instructions.

use td_eval::{BitRange, RecordId};

use super::{Encoding, Fixed, Word};

/// The most bits whose values are listed.
pub const WIDEST_RANGE: u32 = 12;

/// For each value of a range, the instructions that a word with it and with the `given` bits can be.
pub fn occupancy<'e>(
    encodings: impl Iterator<Item = &'e Encoding>,
    range: BitRange,
    given: Fixed,
) -> Vec<Vec<RecordId>> {
    let given = given.within(!Word::ones(range));
    let mut takers = vec![Vec::new(); 1 << range.width.min(WIDEST_RANGE)];
    for encoding in encodings.filter(|encoding| encoding.fixed.overlaps(given)) {
        td_eval::checkpoint();
        let mask = encoding.fixed.mask.get(range);
        let value = encoding.fixed.value.get(range);
        for (number, list) in takers.iter_mut().enumerate() {
            if number as u64 & mask == value && list.last() != Some(&encoding.instruction) {
                list.push(encoding.instruction);
            }
        }
    }
    takers
}
