//! The C++ constants that disagree once ranges of `TSFlags` have moved.

use td_llvm::flags::{ConstantRole, Flags};
use td_sema::words::counted;
use td_sema::{Analysis, OrderedMap, place_label};

use super::ranges::Layouts;

/// For the name of each constant, what to do about it.
pub(super) type Stale = OrderedMap<String, String>;

pub(super) fn stale(analysis: &Analysis, layouts: &Layouts) -> Stale {
    let mut found = Stale::default();
    if layouts.0.is_empty() {
        return found;
    }
    let flags = Flags::paired(analysis);
    for placed in &layouts.0 {
        let Some(range) = flags.range_at(placed.item.code.site()) else {
            continue;
        };
        let mut pairs = range.pairs_if_moved(placed.new.bits);
        pairs.retain(|pair| !pair.agrees());
        // Values are mostly written in terms of their range's shift, so they are only counted beside it.
        let has_shift = pairs.iter().any(|pair| pair.role == ConstantRole::Shift);
        let following = pairs
            .extract_if(.., |pair| {
                has_shift && matches!(pair.role, ConstantRole::Value { .. })
            })
            .count();
        for pair in pairs {
            let name = pair.constant.qualified_name();
            let place = place_label(analysis.db, pair.constant.location);
            let mut advice = format!("{name} must become {} ({place})", pair.expected_text());
            if pair.role == ConstantRole::Shift && following > 0 {
                advice += &format!(", and {} must move with it", counted(following, "value"));
            }
            found.entry(name).or_insert(advice);
        }
    }
    found
}

pub(super) fn note(stale: &Stale) -> String {
    let lines: String = stale.values().map(|advice| format!("\n{advice}")).collect();
    format!(
        "The C++ now disagrees in {}:{lines}",
        counted(stale.len(), "constant")
    )
}
