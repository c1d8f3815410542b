//! What must stay when ranges move: every bit of the word that some record has, at its new place.

use rustc_hash::FxHashMap;
use td_eval::{AssignedBits, BitOwners, BitRange, Evaluation, Location, Record, Run, Val};
use td_sema::OrderedSet;

use crate::Refused;

/// The ranges that change. It holds no id of an evaluation, since every root is checked against it.
#[derive(Default)]
pub(super) struct Moves {
    /// The fields that they are ranges of.
    pub words: OrderedSet<String>,
    /// The bits that each changed `let` is to set, as written, by the place of its field's name.
    pub bits: FxHashMap<Location, Vec<u32>>,
}

/// Holds each widened field to the number that it had, and each word to its bits.
pub(super) fn keeps_bits(
    old: &Evaluation,
    new: &Evaluation,
    fields: &[String],
    moves: &Moves,
) -> Result<(), Refused> {
    for (before, after) in td_diff::partners(old, new) {
        td_eval::checkpoint();
        for field in fields {
            let number = before.get(field).and_then(Val::as_int);
            if number.is_some() && number != after.get(field).and_then(Val::as_int) {
                return Err(Refused(format!(
                    "it would change the number in `{field}` of {}",
                    td_diff::called(before)
                )));
            }
        }
        for word in &moves.words {
            keeps_word(before, after, word, moves).map_err(Refused)?;
        }
    }
    Ok(())
}

fn keeps_word(before: Record, after: Record, word: &str, moves: &Moves) -> Result<(), String> {
    let eval = before.eval();
    let (Some(name), Some(old), Some(new)) = (eval.name(word), before.get(word), after.get(word))
    else {
        return Ok(());
    };
    let history = before.history(name);
    let last_whole = history
        .iter()
        .rposition(|step| !matches!(step.bits, AssignedBits::Known(_)));
    let ranges = &history[last_whole.map_or(0, |whole| whole + 1)..];
    let mut new_ranges = Vec::new();
    for range in ranges {
        let moved = eval
            .locate(range.name)
            .and_then(|place| moves.bits.get(&place));
        new_ranges.push(moved.map_or(range.bits.written(), Vec::as_slice));
    }
    let old_owners = BitOwners::new(ranges.iter().map(|range| range.bits.written()));
    let new_owners = BitOwners::new(new_ranges.iter().copied());
    let written = |index: usize| format!("`{word}{{{}}}`", ranges[index].bits);
    let record = || td_diff::called(before);
    for (index, range) in ranges.iter().enumerate() {
        // The lowest bit of a value is written last, and a range that grows gains bits at its start.
        let (gained, kept) =
            new_ranges[index].split_at(new_ranges[index].len() - range.bits.written().len());
        for (&from, &to) in range
            .bits
            .written()
            .iter()
            .zip(kept)
            .rev()
            .filter(|&(&from, _)| old_owners.of(from) == Some(index))
        {
            if let Some(other) = new_owners.of(to).filter(|&owner| owner != index) {
                return Err(format!(
                    "{} would overwrite {} in {}; move that range first",
                    written(other),
                    written(index),
                    record()
                ));
            }
            if bit_at(old, from).is_some_and(|bit| Some(bit) != bit_at(new, to)) {
                return Err(format!(
                    "it would change the number in {} of {}",
                    written(index),
                    record()
                ));
            }
        }
        // The bits that it gains must not be hidden by a later range either.
        for &bit in gained {
            if range.wins
                && let Some(other) = new_owners.of(bit).filter(|&owner| owner != index)
                && old_owners.of(bit) == Some(other)
            {
                return Err(format!(
                    "{} would grow into {} in {}; move that range first",
                    written(index),
                    written(other),
                    record()
                ));
            }
        }
    }
    // A bit that no range set may be taken only if it held nothing.
    for bit in (0..old.runs().map(Run::width).sum()).filter(|&bit| old_owners.of(bit).is_none()) {
        let is_kept = if new_owners.of(bit).is_some() {
            is_empty(old, bit)
        } else {
            bit_at(old, bit) == bit_at(new, bit)
        };
        if !is_kept {
            return Err(format!(
                "it would overwrite `{word}{{{bit}}}` of {}, which is set with the whole of `{word}`",
                record()
            ));
        }
    }
    Ok(())
}

/// A bit of a word, if it is known.
fn bit_at(word: Val, bit: u32) -> Option<bool> {
    word.number_in(BitRange { low: bit, width: 1 })
        .map(|number| number == 1)
}

/// Whether a bit is zero or unset.
fn is_empty(word: Val, bit: u32) -> bool {
    bit_at(word, bit) != Some(true)
        && word
            .runs_in(BitRange { low: bit, width: 1 })
            .iter()
            .all(|(_, run)| run.base().is_none())
}
