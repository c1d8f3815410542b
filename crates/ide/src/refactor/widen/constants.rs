//! The C++ constants that disagree once ranges of `TSFlags` have moved.

use std::sync::Arc;

use td_isa::BitRange;
use td_isa::pairing::{Flags, FlagsRange, Pair, Role};

use super::ranges::Layouts;
use crate::Analysis;
use crate::doc::place_label;
use crate::render::counted;

pub struct Stale {
    pub name: String,
    advice: String,
}

pub fn stale(a: &Analysis, layouts: &Layouts) -> Vec<Stale> {
    let flags: Arc<Flags> =
        if layouts.0.is_empty() { Arc::default() } else { crate::target::flags(a).unwrap_or_default() };
    let mut found: Vec<Stale> = Vec::new();
    for placed in &layouts.0 {
        let Some(range) = flags.range_at(placed.code.unit.site(placed.code.span)) else { continue };
        let pairs: Vec<Pair> = moved(range, placed.new).filter(|pair| !pair.agrees()).collect();
        // Values are mostly written in terms of their range's shift, so they are only counted beside it.
        let has_shift: bool = pairs.iter().any(|pair| pair.role == Role::Shift);
        let (following, own): (Vec<Pair>, Vec<Pair>) =
            pairs.into_iter().partition(|pair| has_shift && matches!(pair.role, Role::Value { .. }));
        for pair in own {
            let (name, place): (String, String) =
                (pair.constant.qualified_name(), place_label(a.db, pair.constant.location));
            let mut advice: String = format!("{name} must become {} ({place})", pair.expected_text());
            if pair.role == Role::Shift && !following.is_empty() {
                advice += &format!(", and {} must move with it", counted(following.len(), "value"));
            }
            found.extend(found.iter().all(|known| known.name != name).then_some(Stale { name, advice }));
        }
    }
    found
}

/// The range's pairs as they are with the range at `bits`.
fn moved(range: &FlagsRange, bits: BitRange) -> impl Iterator<Item = Pair> {
    let of_values = range.values.iter().filter_map(|value| value.constant.as_ref());
    range.constants.iter().chain(of_values).map(move |pair| {
        let expected_shift: u32 = if pair.expected_shift == range.bits.low { bits.low } else { 0 };
        let expected: u64 = match pair.role {
            Role::Shift => return Pair { expected: bits.low.into(), ..pair.clone() },
            Role::Mask => bits.ones(),
            Role::JointMask { below, above } => {
                let expected_shift = expected_shift.saturating_sub(below);
                let ones = BitRange { low: 0, width: below + bits.width + above }.ones();
                return Pair { expected: ones << expected_shift, expected_shift, ..pair.clone() };
            }
            Role::Value { .. } => pair.expected >> pair.expected_shift,
        };
        Pair { expected: expected.unbounded_shl(expected_shift), expected_shift, ..pair.clone() }
    })
}

pub fn note(stale: &[Stale]) -> String {
    let all: Vec<&str> = stale.iter().map(|each| each.advice.as_str()).collect();
    format!("The C++ now disagrees: {}.", all.join("; "))
}
