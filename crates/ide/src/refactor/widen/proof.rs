//! What must stay when ranges move: every bit of the word that some record has, at its new place.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Assigned, Evaluation, Record, Run, Val};
use td_isa::{BitRange, runs_in};
use td_syntax::TextSize;

/// The bits that each changed `let` is to set, as written, by the file and offset of its field's name.
/// It holds no id of a session, since every root is checked against it.
#[derive(Default)]
pub struct Moves {
    pub words: Vec<String>,
    pub bits: FxHashMap<(PathBuf, TextSize), Vec<u32>>,
}

/// Holds each widened field to the number that it had, and each word to its bits.
pub fn keeps_bits(
    db: &td_eval::Database,
    old: &Evaluation,
    new: &Evaluation,
    fields: &[String],
    moves: &Moves,
) -> Result<(), String> {
    for before in old.records().filter(|record| record.name_value().is_some()) {
        let Some(after) = new.record(&before.name()) else { continue };
        for field in fields {
            let number = before.get(field).and_then(Val::as_int);
            if number.is_some() && number != after.get(field).and_then(Val::as_int) {
                return Err(format!("it would change the number in `{field}` of {}", before.name()));
            }
        }
        for word in &moves.words {
            keeps_word(db, before, after, word, moves)?;
        }
    }
    Ok(())
}

/// For each bit that a range sets, the last of `ranges` that does.
fn owners<'a>(ranges: impl Iterator<Item = &'a [u32]>) -> FxHashMap<u32, usize> {
    ranges.enumerate().flat_map(|(index, bits)| bits.iter().map(move |&bit| (bit, index))).collect()
}

fn keeps_word(db: &td_eval::Database, before: Record, after: Record, word: &str, moves: &Moves) -> Result<(), String> {
    let session = before.session();
    let (Some(name), Some(old), Some(new)) = (session.name(word), before.get(word), after.get(word)) else {
        return Ok(());
    };
    let history = before.history(name);
    let ranges = &history
        [history.iter().rposition(|assigned| assigned.bits.written().is_empty()).map_or(0, |whole| whole + 1)..];
    let moved = |assigned: &Assigned| {
        let place = session.locate(assigned.name)?;
        moves.bits.get(&(db.path(place.file).to_owned(), place.range.start()))
    };
    let new_ranges: Vec<&[u32]> =
        ranges.iter().map(|assigned| moved(assigned).map_or(assigned.bits.written(), Vec::as_slice)).collect();
    let old_owners = owners(ranges.iter().map(|assigned| assigned.bits.written()));
    let new_owners = owners(new_ranges.iter().copied());
    let written = |index: usize| format!("`{word}{{{}}}`", spelled(ranges[index].bits.written()));
    let record = before.name();
    // A bit that no range set may be taken only if it held nothing.
    let mut untouched: FxHashSet<u32> = (0..old.runs().map(Run::width).sum()).collect();
    for (index, assigned) in ranges.iter().enumerate() {
        untouched.retain(|bit| !assigned.bits.written().contains(bit));
        // The lowest bit of a value is written last, and a range that grows gains bits at its start.
        for (&from, &to) in assigned.bits.written().iter().rev().zip(new_ranges[index].iter().rev()) {
            if old_owners[&from] != index {
                continue;
            }
            if new_owners[&to] != index {
                return Err(format!(
                    "{} would overwrite {} in {record}; move that range first",
                    written(new_owners[&to]),
                    written(index)
                ));
            }
            if bit_at(old, from).is_some_and(|bit| Some(bit) != bit_at(new, to)) {
                return Err(format!("it would change the number in {} of {record}", written(index)));
            }
        }
        // The bits that it gains must not be hidden by a later range either.
        let gained = &new_ranges[index][..new_ranges[index].len() - assigned.bits.written().len()];
        if let Some(bit) = gained
            .iter()
            .find(|bit| assigned.wins && new_owners[bit] != index && old_owners.get(bit) == Some(&new_owners[bit]))
        {
            return Err(format!(
                "{} would grow into {} in {record}; move that range first",
                written(index),
                written(new_owners[bit])
            ));
        }
    }
    for bit in untouched {
        let is_kept = if new_owners.contains_key(&bit) {
            bit_at(old, bit) != Some(true) && is_plain(old, bit)
        } else {
            bit_at(old, bit) == bit_at(new, bit)
        };
        if !is_kept {
            return Err(format!(
                "it would overwrite `{word}{{{bit}}}` of {record}, which is set with the whole of `{word}`"
            ));
        }
    }
    Ok(())
}

fn run_at(word: Val, bit: u32) -> Option<Run> {
    runs_in(word, BitRange { low: bit, width: 1 }).next().map(|(_, run)| run)
}

/// A bit of a word, if it is known.
fn bit_at(word: Val, bit: u32) -> Option<bool> {
    if let Run::Known { bits, .. } = run_at(word, bit)? { Some(bits == 1) } else { None }
}

/// Whether a bit is known or unset, and not taken from another field.
fn is_plain(word: Val, bit: u32) -> bool {
    run_at(word, bit).is_none_or(|run| run.base().is_none())
}

/// Bit numbers as a `let` would write them.
fn spelled(bits: &[u32]) -> String {
    let stretch = |bits: &[u32]| match bits {
        [first, .., last] => format!("{first}-{last}"),
        _ => bits[0].to_string(),
    };
    bits.chunk_by(|left, right| left.abs_diff(*right) == 1).map(stretch).collect::<Vec<String>>().join(", ")
}
