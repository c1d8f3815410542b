//! Finds the constant of each def that lands in a range.

use rustc_hash::{FxHashMap, FxHashSet};
use td_cpp::Constant;
use td_eval::{Evaluation, File};

use super::names::NameWords;
use super::{ConstantRole, FlagsRange, PairedConstant};

/// Constants that stand together and are moved up by as much: the values of one field.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Series<'a> {
    file: File,
    scope: &'a [String],
    enumeration: Option<usize>,
    shift: u32,
}

/// A constant whose name fits a def, by its place in [`FlagsRange::values`].
#[derive(Clone, Copy)]
struct Match<'a> {
    value: usize,
    constant: &'a Constant,
    /// It has all the def's words, and no more.
    is_whole: bool,
}

pub(super) struct Candidates<'a>(Vec<(NameWords, &'a Constant)>);

impl<'a> Candidates<'a> {
    pub fn new(constants: &'a [Constant]) -> Candidates<'a> {
        Candidates(
            constants
                .iter()
                .map(|constant| (NameWords::of(&constant.name), constant))
                .collect(),
        )
    }

    pub fn pair(&self, eval: &Evaluation, range: &mut FlagsRange) {
        if range.values.is_empty() {
            return;
        }
        let matches = self.matches(eval, range);
        let Some(series) = best_series(range, &matches) else {
            return;
        };
        let members: Vec<_> = matches
            .into_iter()
            .filter(|found| series.holds(found.constant))
            .collect();
        let is_shifted =
            series.shift > 0 || members.iter().any(|found| found.constant.shift.is_some());
        let expected_shift = if is_shifted { range.bits.low } else { 0 };
        for found in members
            .iter()
            .filter(|found| is_unrivalled(found, &members))
        {
            let number = range.values[found.value].number;
            range.values[found.value].constant = Some(PairedConstant {
                constant: found.constant.clone(),
                role: ConstantRole::Value {
                    shift: series.shift,
                },
                expected: number << expected_shift,
                expected_shift,
            });
        }
    }

    /// Either side may add words that name the range, as `EncVEX` does to `VEX`.
    fn matches(&self, eval: &Evaluation, range: &FlagsRange) -> Vec<Match<'a>> {
        let of_constants: Vec<_> = range
            .constants
            .iter()
            .map(|pair| NameWords::of(&pair.constant.name))
            .collect();
        let family: FxHashSet<_> = range
            .names
            .iter()
            .chain(&of_constants)
            .flat_map(NameWords::telling)
            .collect();
        let keys = |name: &NameWords| -> [(String, bool); 3] {
            [
                (name.spelling(), true),
                (name.bag(), true),
                (name.without(|word| family.contains(word)).spelling(), false),
            ]
        };
        let mut defs = FxHashMap::<_, Vec<_>>::default();
        for (place, value) in range.values.iter().enumerate() {
            let own = keys(&NameWords::of(&eval.by_id(value.record).name()))
                .into_iter()
                .filter(|key| !key.0.is_empty());
            for key in own {
                defs.entry(key).or_default().push(place);
            }
        }
        let mut matches = Vec::new();
        for (name, constant) in &self.0 {
            let found = keys(name)
                .into_iter()
                .find_map(|key| Some((defs.get(&key)?, key.1)));
            if let Some((values, is_whole)) = found {
                matches.extend(values.iter().map(|&value| Match {
                    value,
                    constant,
                    is_whole,
                }));
            }
        }
        matches
    }
}

/// Whether no other match claims its def or its constant as strongly.
fn is_unrivalled(found: &Match, all: &[Match]) -> bool {
    let is_rival = |other: &Match| {
        (other.value == found.value) != std::ptr::eq(other.constant, found.constant)
    };
    !all.iter()
        .any(|other| is_rival(other) && other.is_whole >= found.is_whole)
}

impl<'a> Series<'a> {
    fn around(constant: &'a Constant, shift: u32) -> Series<'a> {
        Series {
            file: constant.location.file,
            scope: &constant.scope,
            enumeration: constant.enumeration,
            shift,
        }
    }

    fn holds(&self, constant: &Constant) -> bool {
        Series::around(constant, self.shift) == *self
            && constant.shift.is_none_or(|shift| shift == self.shift)
    }

    /// How many defs agree with it, if that is enough to believe that it is the range's.
    fn support(&self, range: &FlagsRange, matches: &[Match]) -> Option<usize> {
        let members: Vec<_> = matches
            .iter()
            .filter(|found| self.holds(found.constant))
            .collect();
        let agrees = |found: &&&Match| {
            found.constant.value == range.values[found.value].number << self.shift
        };
        let agreeing = members.iter().filter(agrees).count();
        let has_the_ranges_constants = range
            .constants
            .iter()
            .any(|pair| pair.constant.scope == self.scope);
        let is_written_so = members
            .iter()
            .any(|found| found.constant.shift == Some(self.shift));
        let is_named = has_the_ranges_constants
            || members.iter().filter(|found| found.is_whole).count() * 2 > members.len();
        let is_enough = (has_the_ranges_constants && is_written_so)
            || (is_named && agreeing >= 2 && agreeing * 2 > members.len());
        is_enough.then_some(agreeing)
    }
}

fn best_series<'a>(range: &FlagsRange, matches: &[Match<'a>]) -> Option<Series<'a>> {
    let mut all = Vec::new();
    for shift in [0, range.bits.low, range.shift_in_cpp()] {
        for series in matches
            .iter()
            .map(|found| Series::around(found.constant, shift))
        {
            if !all.contains(&series) {
                all.push(series);
            }
        }
    }
    all.into_iter()
        .filter_map(|series| Some((series.support(range, matches)?, series)))
        .max_by_key(|best| best.0)
        .map(|best| best.1)
}
