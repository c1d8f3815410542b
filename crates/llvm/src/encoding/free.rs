//! Which values of some bits are taken by instructions.

use td_eval::{BitRange, RecordId};

use super::{Encoding, Fixed, Word};

/// The most bits whose values are listed.
pub const WIDEST_RANGE: u32 = 12;

/// The length of word that is meant by a question about `range` with the `given` bits: `wanted` if that has all of
/// them, or else the shortest that does and in which something has the given ones. Fails with how many it takes.
pub fn width_for(
    encodings: &[&Encoding],
    range: BitRange,
    given: Fixed,
    wanted: Option<u32>,
) -> Result<u32, u32> {
    let needed = (given.mask | Word::ones(range)).width();
    let shortest = encodings
        .iter()
        .filter(|encoding| encoding.width >= needed)
        .min_by_key(|encoding| (!encoding.fixed.overlaps(given), encoding.width))
        .map(|encoding| encoding.width);
    wanted
        .filter(|&width| width >= needed)
        .or(shortest)
        .ok_or(needed)
}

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
