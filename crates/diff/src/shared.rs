//! What need not be compared, since an edited evaluation has taken it over from the one before.

use std::ops::Range;

use td_eval::anonymous::number_in;
use td_eval::{Evaluation, Record, RecordKind};

use crate::digest::Digester;

/// The places of the records that may differ, on the old and on the new side. None if all may.
pub(crate) fn unshared<'a>(
    old: &mut Digester<'a>,
    new: &mut Digester<'a>,
) -> Option<[Range<usize>; 2]> {
    let (first, last) = old.eval.shared_ends(new.eval);
    let ranges = [old.eval, new.eval].map(|eval| first..eval.records().len() - last);
    if first == 0 {
        return None;
    }
    // An anonymous record counts by its content, so a change to it is one to all that name it.
    for record in records_in(old.eval, ranges[0].clone()) {
        td_eval::checkpoint();
        if (record.kind() != RecordKind::Named || number_in(&record.name()).is_some())
            && let Some(now) = new.eval.counterpart(record)
            && old.record(record) != new.record(now)
        {
            return None;
        }
    }
    Some(ranges)
}

pub(crate) fn records_in(
    eval: &Evaluation,
    places: Range<usize>,
) -> impl Iterator<Item = Record<'_>> + Clone {
    eval.records().take(places.end).skip(places.start)
}
