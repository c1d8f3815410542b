//! Finds each range's `...Shift` and `...Mask`, and each flag's bit.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use td_cpp::Constant;
use td_eval::{BitRange, File};

use super::names::{NameLikeness, NameWords};
use super::{ConstantRole, FlagsRange, PairedConstant};
use crate::destinations::FieldName;

/// A constant above this is taken for a mask, even if it is not written as a shifted bit.
const LARGEST_PLAIN_NUMBER: u64 = 255;

/// A namespace in one header.
type HeaderNamespace<'a> = (File, &'a [String]);

/// The constants of one scope that share a name but for a last `Shift` or `Mask`.
#[derive(Default)]
struct Stem<'a> {
    name: NameWords,
    shift: Option<&'a Constant>,
    mask: Option<&'a Constant>,
    plain: Option<&'a Constant>,
}

/// A stem that may belong to a range.
struct Proposal<'a> {
    range: usize,
    stem: usize,
    word: FieldName,
    scope: HeaderNamespace<'a>,
    likeness: NameLikeness,
    pairs: Vec<PairedConstant>,
    /// C++ puts it at the same bit.
    in_place: bool,
    /// It is written as a shift, a mask or a shifted bit, and is not just some number.
    is_shaped: bool,
}

pub(super) fn pair(ranges: &mut [FlagsRange], constants: &[Constant]) {
    let stems = stems(constants);
    let mut proposals = proposals(ranges, &stems);
    let matching = matching_scopes(ranges, &proposals);
    let is_in_matching_scope =
        |proposal: &Proposal| matching.contains(&(proposal.word, proposal.scope));
    proposals.retain(|found| {
        is_in_matching_scope(found) || (found.is_firm() && found.in_place && found.is_shaped)
    });
    proposals.sort_by_key(|found| {
        let is_same = found.likeness == NameLikeness::Same && found.is_shaped;
        Reverse((
            is_in_matching_scope(found),
            is_same,
            found.is_firm(),
            found.in_place,
            found.likeness,
        ))
    });
    let mut owners = FxHashMap::default();
    // Once most of a word has moved, being in place is a coincidence.
    let (stayed, moved): (Vec<&Proposal>, Vec<&Proposal>) = proposals
        .iter()
        .filter(|found| found.is_firm() && found.is_shaped)
        .partition(|found| found.in_place);
    let trusts_places = stayed.len() >= moved.len();
    for proposal in proposals
        .iter()
        .filter(|proposal| proposal.is_firm() || (proposal.in_place && trusts_places))
    {
        accept(ranges, &mut owners, &stems, proposal);
    }
    proposals.retain(|found| found.is_shaped && !is_value_of_another(ranges, &stems[found.stem]));
    loop {
        proposals.retain(|found| {
            ranges[found.range].constants.is_empty() && !owners.contains_key(&found.stem)
        });
        let Some(found) = proposals
            .iter()
            .find(|found| is_unrivalled(ranges, found, &proposals))
        else {
            break;
        };
        accept(ranges, &mut owners, &stems, found);
    }
}

/// Lets a mask agree that covers its range and whole ranges next to it, as C++ that reads two fields at once has.
pub(super) fn join_masks(ranges: &mut [FlagsRange]) {
    let all: Vec<_> = ranges
        .iter()
        .map(|range| (range.word, range.bits))
        .collect();
    for range in ranges {
        for pair in range
            .constants
            .iter_mut()
            .filter(|pair| pair.role == ConstantRole::Mask && !pair.agrees())
        {
            let mask = pair.constant.value << (range.bits.low - pair.expected_shift);
            let inside = all
                .iter()
                .filter(|(word, _)| *word == range.word)
                .filter_map(|(_, bits)| bits.place(u64::MAX));
            let tiled = inside
                .filter(|bits| bits & !mask == 0)
                .fold(0, |all, bits| all | bits);
            let span = BitRange {
                low: mask.trailing_zeros(),
                width: mask.count_ones().max(1),
            };
            if tiled == mask
                && span.place(u64::MAX) == Some(mask)
                && span.common(range.bits) == Some(range.bits)
            {
                pair.role = ConstantRole::JointMask {
                    below: range.bits.low - span.low,
                    above: span.high() - range.bits.high(),
                };
                pair.expected = pair.constant.value;
            }
        }
    }
}

/// A pair whose names are only loosely alike, and whose places differ, is kept only if neither has a match as good.
fn is_unrivalled(ranges: &[FlagsRange], found: &Proposal, all: &[Proposal]) -> bool {
    let is_rival = |other: &&Proposal| {
        (ranges[other.range].names == ranges[found.range].names) != (other.stem == found.stem)
    };
    all.iter()
        .filter(is_rival)
        .all(|rival| rival.likeness < found.likeness)
}

/// A stem goes to one range, and with it to the ranges that other classes fill from the same name.
fn accept(
    ranges: &mut [FlagsRange],
    owners: &mut FxHashMap<usize, usize>,
    stems: &[Stem],
    proposal: &Proposal,
) {
    if !ranges[proposal.range].constants.is_empty() {
        return;
    }
    if ranges[*owners.entry(proposal.stem).or_insert(proposal.range)].bits
        != ranges[proposal.range].bits
    {
        return;
    }
    let FlagsRange {
        class, word, names, ..
    } = ranges[proposal.range].clone();
    let agrees = proposal.pairs.iter().all(PairedConstant::agrees);
    ranges[proposal.range].constants = proposal.pairs.clone();
    let is_twin = |other: &&mut FlagsRange| {
        other.class != class && other.word == word && other.names == names
    };
    for twin in ranges
        .iter_mut()
        .filter(is_twin)
        .filter(|twin| twin.constants.is_empty())
    {
        twin.constants = stems[proposal.stem].pairs(twin.bits);
        twin.is_variant = agrees && !twin.constants.iter().all(PairedConstant::agrees);
    }
}

/// Whether a lone constant is one of the values of a range that has its own shift or mask.
fn is_value_of_another(ranges: &[FlagsRange], stem: &Stem) -> bool {
    let mut wide = ranges
        .iter()
        .filter(|range| range.bits.width > 1 && !range.constants.is_empty());
    let lone = stem
        .plain
        .filter(|_| stem.shift.is_none() && stem.mask.is_none());
    lone.is_some_and(|lone| wide.any(|range| lone.shift == Some(range.shift_in_cpp())))
}

impl FlagsRange {
    /// Where C++ has the range, as far as its constants tell.
    pub(super) fn shift_in_cpp(&self) -> u32 {
        let told = |pair: &PairedConstant| match pair.role {
            ConstantRole::Shift => u32::try_from(pair.constant.value).ok(),
            ConstantRole::JointMask { .. } => None,
            _ => Some(pair.constant.value.trailing_zeros()),
        };
        self.constants
            .first()
            .and_then(told)
            .filter(|&shift| shift < u64::BITS)
            .unwrap_or(self.bits.low)
    }
}

fn stems(constants: &[Constant]) -> Vec<Stem<'_>> {
    let mut places = FxHashMap::default();
    let mut stems = Vec::new();
    for constant in constants {
        let (name, role) = split_role(NameWords::of(&constant.name));
        let place = *places
            .entry((scope_of(constant), name.spelling()))
            .or_insert(stems.len());
        if place == stems.len() {
            stems.push(Stem {
                name,
                ..Stem::default()
            });
        }
        match role {
            Some(ConstantRole::Shift) => stems[place].shift = Some(constant),
            Some(_) => stems[place].mask = Some(constant),
            None => stems[place].plain = Some(constant),
        }
    }
    stems
}

fn scope_of(constant: &Constant) -> HeaderNamespace<'_> {
    (constant.location.file, &constant.scope)
}

/// Takes off the last word if it names a role. A number may follow it, as in `OperandPos2`.
fn split_role(mut name: NameWords) -> (NameWords, Option<ConstantRole>) {
    let end = name
        .0
        .iter()
        .rposition(|word| !word.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(0, |at| at + 1);
    let (role, length) = match name.0[..end].iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [_, .., "shift", "mask"] => (Some(ConstantRole::Mask), 2),
        [_, .., "mask"] => (Some(ConstantRole::Mask), 1),
        [_, .., "shift" | "pos"] => (Some(ConstantRole::Shift), 1),
        _ => (None, 0),
    };
    name.0.drain(end - length..end);
    (name, role)
}

fn proposals<'a>(ranges: &[FlagsRange], stems: &[Stem<'a>]) -> Vec<Proposal<'a>> {
    let mut by_key = FxHashMap::<_, Vec<_>>::default();
    for (place, stem) in stems.iter().enumerate() {
        for key in stem.name.keys() {
            by_key.entry(key).or_default().push(place);
        }
    }
    let mut proposals = Vec::new();
    for (place, range) in ranges.iter().enumerate() {
        let alike = range
            .names
            .iter()
            .flat_map(NameWords::keys)
            .filter_map(|key| by_key.get(&key))
            .flatten();
        let alike: std::collections::BTreeSet<usize> = alike.copied().collect();
        proposals.extend(
            alike
                .into_iter()
                .filter_map(|stem| Proposal::new((place, range), (stem, &stems[stem]))),
        );
    }
    proposals
}

impl<'a> Proposal<'a> {
    fn new(
        (place, range): (usize, &FlagsRange),
        (index, stem): (usize, &Stem<'a>),
    ) -> Option<Proposal<'a>> {
        let pairs = stem.pairs(range.bits);
        let first = pairs.first()?;
        let value = first.constant.value;
        Some(Proposal {
            range: place,
            stem: index,
            word: range.word,
            scope: scope_of(stem.shift.or(stem.mask).or(stem.plain)?),
            in_place: u64::from(range.bits.low)
                == if stem.shift.is_some() {
                    value
                } else {
                    value.trailing_zeros().into()
                },
            is_shaped: stem.shift.or(stem.mask).is_some()
                || first.constant.shift.is_some()
                || value > LARGEST_PLAIN_NUMBER,
            likeness: range
                .names
                .iter()
                .filter_map(|name| name.likeness(&stem.name))
                .max()?,
            pairs,
        })
    }

    fn is_firm(&self) -> bool {
        self.likeness >= NameLikeness::Reworded
    }
}

impl Stem<'_> {
    /// The shift comes first.
    fn pairs(&self, bits: BitRange) -> Vec<PairedConstant> {
        let in_place = bits.ones() << bits.low;
        let is_mask = |plain: &&Constant| {
            if bits.width == 1 {
                plain.value.is_power_of_two()
            } else {
                plain.value == in_place
                    || (plain.value.count_ones() > 1
                        && self.shift.is_some()
                        && plain.shift.is_some())
            }
        };
        let mask = |mask: &Constant| {
            let is_moved_down = mask.shift.is_none()
                && mask.value & 1 == 1
                && self.shift.is_some_and(|shift| shift.value > 0);
            let expected_shift = if is_moved_down { 0 } else { bits.low };
            PairedConstant {
                constant: mask.clone(),
                role: ConstantRole::Mask,
                expected: bits.ones() << expected_shift,
                expected_shift,
            }
        };
        let shift = |shift: &Constant| PairedConstant {
            constant: shift.clone(),
            role: ConstantRole::Shift,
            expected: bits.low.into(),
            expected_shift: 0,
        };
        self.shift
            .map(shift)
            .into_iter()
            .chain(self.mask.or(self.plain.filter(is_mask)).map(mask))
            .collect()
    }
}

/// The scopes that mirror a word: two of its ranges are in place there, or one is and three are
/// named, or half of them are named.
fn matching_scopes<'a>(
    ranges: &[FlagsRange],
    proposals: &[Proposal<'a>],
) -> FxHashSet<(FieldName, HeaderNamespace<'a>)> {
    let mut tallies = FxHashMap::<_, [FxHashSet<u32>; 2]>::default();
    for proposal in proposals.iter().filter(|proposal| proposal.is_firm()) {
        let [in_place, named] = tallies.entry((proposal.word, proposal.scope)).or_default();
        if proposal.in_place {
            in_place.insert(ranges[proposal.range].bits.low);
        }
        if proposal.is_shaped {
            named.insert(ranges[proposal.range].bits.low);
        }
    }
    let count = |word: FieldName| {
        ranges
            .iter()
            .filter(|range| range.word == word)
            .map(|range| range.bits.low)
            .collect::<FxHashSet<u32>>()
            .len()
    };
    tallies.retain(|(word, _), [in_place, named]| {
        in_place.len() >= 2
            || (in_place.len() == 1 && named.len() >= 3)
            || named.len() * 2 >= count(*word)
    });
    tallies.into_keys().collect()
}
