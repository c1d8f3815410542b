//! Where the names of neighbouring defs part into one stem and their suffixes.

use std::ops::Range;

use td_sema::Definition;

use super::LARGEST_FAMILY;
use crate::request::Request;

/// What all the names begin with, up to a place where each of them ends or starts a new part.
pub(super) fn stem_of<'a>(defs: &[Definition<'a>]) -> Option<&'a str> {
    let names = defs
        .iter()
        .map(Definition::plain_name)
        .collect::<Option<Vec<_>>>()?;
    let mut stems = (2..=names[0].len()).rev().map(|length| &names[0][..length]);
    stems.find(|stem| {
        td_syntax::is_identifier(stem)
            && names.iter().all(|name| {
                name.strip_prefix(stem)
                    .is_some_and(|suffix| can_part(stem, suffix))
            })
    })
}

/// Whether a name can be parted into a stem and a suffix. Unlike words, `ADDrr` parts after its last capital.
fn can_part(stem: &str, suffix: &str) -> bool {
    let (&[.., before, last], Some(next)) = (stem.as_bytes(), suffix.bytes().next()) else {
        return true;
    };
    let sort = |byte: u8| {
        (
            byte.is_ascii_uppercase(),
            byte.is_ascii_digit(),
            byte == b'_',
        )
    };
    let is_camel_case = !before.is_ascii_uppercase() || suffix.contains(char::is_uppercase);
    let is_in_a_word = is_camel_case && last.is_ascii_uppercase() && next.is_ascii_lowercase();
    sort(next) != sort(last) && last != b'_' && !is_in_a_word
}

/// The def and the neighbours that share its longest stem.
pub(super) fn run_around(request: &Request, at: usize) -> Option<Range<usize>> {
    let defs = request.defs();
    let stem_below = |upper: usize| {
        stem_of(
            defs.get(upper..upper + 2)
                .filter(|pair| request.are_adjacent(pair))?,
        )
    };
    let stem = (at.saturating_sub(1)..=at)
        .filter_map(stem_below)
        .max_by_key(|stem| stem.len())?;
    Some(request.run_around(at, LARGEST_FAMILY, |upper| {
        stem_below(upper).is_some_and(|shared| shared.starts_with(stem))
    }))
}
