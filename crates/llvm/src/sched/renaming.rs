//! Keeps each `instregex` matching the same instructions when some of them get other names.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use td_eval::{Location, Record, RecordId, Snapshot};
use td_sema::origin::spelling::{Speller, moved, placed};
use td_sema::problem::Spot;
use td_sema::words::some_of;

use super::selectors::regexes_of;
use super::{INSTRUCTIONS_FIELD, OVERRIDE, Selector, regex};
use crate::instruction::Instruction;

/// How many names may be added to a regular expression one by one.
const MOST_ADDED: usize = 8;
/// How many instructions a message names.
const NAMED: usize = 3;

/// Some instructions get `new` for a piece `old` of their names.
pub struct RenamedInstructions<'r> {
    /// The piece as it was.
    pub old: &'r str,
    /// The piece as it will be.
    pub new: &'r str,
    /// The new name of each record, by its old one.
    pub names: &'r BTreeMap<String, String>,
}

/// A regular expression that cannot be made to follow, with its place and the reason.
pub struct Stuck(pub Option<Location>, pub String);

/// Changes to a regular expression.
type RegexEdits = Vec<(Range<usize>, String)>;

/// Those of the sorted `names` that a regular expression matches.
fn matched<'n>(regex: &str, names: &'n [String]) -> BTreeSet<&'n str> {
    let ranges = regex::matches(regex, names).unwrap_or_default();
    ranges
        .into_iter()
        .flat_map(|range| &names[range])
        .map(String::as_str)
        .collect()
}

fn sorted(names: impl Iterator<Item = String>) -> Vec<String> {
    Vec::from_iter(BTreeSet::from_iter(names))
}

impl RenamedInstructions<'_> {
    fn name_after<'n>(&'n self, name: &'n str) -> &'n str {
        self.names.get(name).map_or(name, String::as_str)
    }

    /// The replacements in the regular expressions of a root.
    pub fn in_regexes(&self, snapshot: &Snapshot) -> Result<Vec<(Location, String)>, Stuck> {
        let is_instruction =
            |name: &&String| snapshot.record(name).and_then(Instruction::of).is_some();
        let before = sorted(self.names.keys().filter(is_instruction).cloned());
        if before.is_empty() {
            return Ok(Vec::new());
        }
        let after = sorted(before.iter().map(|name| self.name_after(name).to_owned()));
        let all_before = LazyCell::new(|| {
            sorted(crate::instruction::all(snapshot).map(|record| record.name().into_owned()))
        });
        let all_after = LazyCell::new(|| {
            sorted(
                all_before
                    .iter()
                    .map(|name| self.name_after(name).to_owned()),
            )
        });
        let mut replacements = Vec::new();
        for record in snapshot.derived_from(OVERRIDE) {
            td_eval::checkpoint();
            for (value, spot) in regexes_of(record) {
                let regex = value.as_str().unwrap_or_default();
                let follow = |names| -> BTreeSet<_> {
                    matched(&regex, names)
                        .into_iter()
                        .map(|name| self.name_after(name))
                        .collect()
                };
                let kept = matched(&regex, &after);
                if follow(&before) == kept {
                    continue;
                }
                let wanted = follow(&all_before);
                let lost = Vec::from_iter(follow(&before).difference(&kept).copied());
                let mut ways = self.ways(&regex, &lost).into_iter();
                let fits =
                    |changes: &RegexEdits| matched(&applied(&regex, changes), &all_after) == wanted;
                match ways
                    .find_map(|changes| written(record, &spot, &regex, Some(changes).filter(fits)?))
                {
                    Some(found) => replacements.extend(found),
                    None => {
                        let gained = Vec::from_iter(kept.difference(&wanted).copied());
                        let (verb, names) = if gained.is_empty() {
                            ("no longer match", lost)
                        } else {
                            ("come to match", gained)
                        };
                        let reason = format!("\"{regex}\" would {verb} {}", some_of(&names, NAMED));
                        return Err(Stuck(
                            spot.place(record).map(|placed| placed.location),
                            reason,
                        ));
                    }
                }
            }
        }
        Ok(replacements)
    }

    /// The changes that may make a regular expression match the `lost` names again, the tidiest first.
    fn ways(&self, regex: &str, lost: &[&str]) -> Vec<RegexEdits> {
        let each: RegexEdits = regex
            .match_indices(self.old)
            .map(|(start, old)| (start..start + old.len(), self.new.to_owned()))
            .collect();
        let mut ways = vec![each.clone()];
        ways.extend(each.iter().map(|one| vec![one.clone()]));
        // What both names begin with may stand before a group, as in `t2(AND|ORN)`.
        let shared = self
            .old
            .bytes()
            .zip(self.new.bytes())
            .take_while(|(own, other)| own == other)
            .count();
        for cut in (1..=shared).filter(|&cut| cut < self.old.len()) {
            let found = regex.match_indices(&self.old[cut..]);
            ways.extend(
                found.map(|(start, old)| {
                    vec![(start..start + old.len(), self.new[cut..].to_owned())]
                }),
            );
        }
        let start = if regex.starts_with('^') { "^" } else { "" };
        let mut others = vec![applied(regex, &each)];
        match lost {
            [only] => others.push(format!("{start}{only}$")),
            _ if lost.len() <= MOST_ADDED => others.push(format!("{start}({})$", lost.join("|"))),
            _ => {}
        }
        ways.extend(
            others
                .iter()
                .skip(1)
                .map(|other| vec![(0..regex.len(), other.clone())]),
        );
        others.sort_by_key(String::len);
        // Only its end is touched, since it may be written in several strings.
        let last = regex.floor_char_boundary(regex.len().saturating_sub(1));
        ways.extend(
            others
                .iter()
                .map(|other| vec![(last..regex.len(), format!("{}|{other}", &regex[last..]))]),
        );
        ways
    }
}

fn applied(regex: &str, changes: &RegexEdits) -> String {
    let mut text = regex.to_owned();
    for (range, new) in changes.iter().rev() {
        text.replace_range(range.clone(), new);
    }
    text
}

/// The same changes where the regular expression is written. None if one of them is in no single string.
fn written(
    record: Record,
    spot: &Spot,
    regex: &str,
    changes: RegexEdits,
) -> Option<Vec<(Location, String)>> {
    let origin = td_sema::origin::origin(record, record.eval().name(&spot.field)?, &spot.path)?;
    let spellings = Speller::towards(regex).spell(&origin.source);
    let pieces: Vec<_> = spellings
        .iter()
        .flat_map(|spelling| placed(spelling, regex))
        .collect();
    let place = |(range, new): (Range<usize>, String)| {
        let part = td_syntax::text_range(range.clone());
        pieces.iter().find_map(|&(place, own)| {
            Some((
                Location {
                    range: moved(part, own, place.range)?,
                    ..place
                },
                new.clone(),
            ))
        })
    };
    changes.into_iter().map(place).collect()
}

/// Each `InstRW` with its instructions, in order.
pub fn selections(snapshot: &Snapshot) -> Vec<(Record<'_>, Vec<RecordId>)> {
    let selector = LazyCell::new(|| Selector::new(snapshot));
    let members = |record: Record| {
        record
            .get(INSTRUCTIONS_FIELD)
            .and_then(|set| selector.members(set).ok())
            .unwrap_or_default()
    };
    snapshot
        .derived_from(OVERRIDE)
        .map(|record| (record, members(record)))
        .collect()
}
