//! Pairs the ranges of `TSFlags`, and the defs that land in them, with the C++ constants that mirror them.
//!
//! Names propose a pair, and the layout around it confirms it: a constant counts where its
//! neighbours agree with the neighbours of the range. So a pair whose own two values have come
//! apart is still found, and a namesake in an unrelated enum is not.

mod names;
mod ranges;
mod values;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use td_cpp::Constant;
use td_eval::{
    BitRange, Class, ClassId, Db, Derived, Evaluation, File, Holder, Question, RecordId, Site,
    Snapshot,
};
use td_project::Project;
use td_sema::{Analysis, Member, Statement};

use crate::destinations::{BitDestination, BitSource, FieldName, destinations_of_value};
use names::NameWords;

/// The field that a back end fills for its own C++ to take apart.
pub const FLAGS_FIELD: &str = "TSFlags";

/// One `let TSFlags{..} = ..` in the body of a class.
#[derive(Clone, Debug)]
pub struct FlagsRange {
    /// The class.
    pub class: ClassId,
    /// The field.
    pub word: FieldName,
    /// The range.
    pub bits: BitRange,
    /// The whole assignment.
    pub site: Site,
    /// Its value.
    pub value_site: Site,
    /// The fields, arguments and members that fill all of it.
    pub destinations: Vec<BitDestination>,
    /// The constants for its place and width. Empty if none was found.
    pub constants: Vec<PairedConstant>,
    /// Another class has a range of the same name that agrees with these constants, and this one does not.
    pub is_variant: bool,
    /// The defs that can land in it, whether or not they found a constant.
    pub values: Vec<FlagsValue>,
    names: Vec<NameWords>,
}

/// A def that can land in a range.
#[derive(Clone, Debug)]
pub struct FlagsValue {
    /// The def.
    pub record: RecordId,
    /// What it puts into the range.
    pub number: u64,
    /// Its constant, if one was found.
    pub constant: Option<PairedConstant>,
}

/// What a constant says of a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstantRole {
    /// The range's lowest bit.
    Shift,
    /// The range's bits, in place or moved down to bit 0. For a flag, its bit.
    Mask,
    /// The bits of the range and of whole ranges next to it.
    JointMask {
        /// How many bits those add below.
        below: u32,
        /// How many they add above.
        above: u32,
    },
    /// A def's number.
    Value {
        /// How far up C++ keeps it moved.
        shift: u32,
    },
}

/// A constant, and what the records need it to be.
#[derive(Clone, Debug)]
pub struct PairedConstant {
    /// The constant.
    pub constant: Constant,
    /// What it stands for.
    pub role: ConstantRole,
    /// The value that the constant must have to agree with the records.
    pub expected: u64,
    /// How far up that value is moved.
    pub expected_shift: u32,
}

impl PairedConstant {
    /// Whether the constant is what the records need.
    pub fn agrees(&self) -> bool {
        self.constant.value == self.expected
    }

    /// The expected value, written like the constant: `9 << 15`.
    pub fn expected_text(&self) -> String {
        td_cpp::shifted(
            self.expected,
            self.constant.shift.map(|_| self.expected_shift),
        )
    }
}

impl FlagsValue {
    /// Whether the number itself differs from its constant's, and not only the place of the range.
    pub fn has_drifted(&self) -> bool {
        self.constant.as_ref().is_some_and(|pair| match pair.role {
            ConstantRole::Value { shift } => {
                !pair.agrees() && pair.constant.value != self.number << shift
            }
            _ => false,
        })
    }
}

impl FlagsRange {
    /// Its pairs, and those of its values, as they would be with the range at `bits`.
    pub fn pairs_if_moved(&self, bits: BitRange) -> Vec<PairedConstant> {
        let of_values = self
            .values
            .iter()
            .filter_map(|value| value.constant.as_ref());
        let moved = |pair: &PairedConstant| {
            let shift = if pair.expected_shift == self.bits.low {
                bits.low
            } else {
                0
            };
            let (number, shift) = match pair.role {
                ConstantRole::Shift => {
                    return PairedConstant {
                        expected: bits.low.into(),
                        ..pair.clone()
                    };
                }
                ConstantRole::Mask => (bits.ones(), shift),
                ConstantRole::JointMask { below, above } => (
                    BitRange {
                        low: 0,
                        width: below + bits.width + above,
                    }
                    .ones(),
                    shift.saturating_sub(below),
                ),
                ConstantRole::Value { .. } => (pair.expected >> pair.expected_shift, shift),
            };
            PairedConstant {
                expected: number.unbounded_shl(shift),
                expected_shift: shift,
                ..pair.clone()
            }
        };
        self.constants.iter().chain(of_values).map(moved).collect()
    }
}

/// The ranges of a root. As they are derived they have no constants; [`Flags::paired`] adds those.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// In the order in which they are written.
    pub ranges: Vec<FlagsRange>,
}

impl Derived for Flags {
    fn derive(snapshot: &Snapshot) -> Flags {
        let mut ranges = Vec::new();
        let Some(field) = snapshot.name(FLAGS_FIELD) else {
            return Flags::default();
        };
        for class in snapshot.classes() {
            td_eval::checkpoint();
            if let Some((word, _)) = class.field(field)
                && let Some(statement) = Statement::around(snapshot, class.signature.site)
            {
                let lets = statement
                    .members()
                    .filter(|member| member.is_let() && member.field() == FLAGS_FIELD);
                ranges.extend(lets.filter_map(|member| range_of(class, word.into(), &member)));
            }
        }
        Flags { ranges }
    }
}

/// The constants of a root's headers that may bear on names with these keys, with a digest of them.
#[salsa::tracked(returns(ref))]
fn constants(
    db: &dyn Db,
    project: Project,
    root: File,
    sorted_keys: Vec<String>,
) -> (Vec<Constant>, u64) {
    let db = db.database();
    let is_wanted = |name: &str| {
        NameWords::of(name)
            .keys()
            .any(|key| sorted_keys.binary_search(&key).is_ok())
    };
    let constants = td_cpp::constants_in(db, &project.headers(db, root), is_wanted);
    let digest = td_eval::digest(&constants);
    (constants, digest)
}

/// The keys of all the names that the ranges and their values may have in C++, sorted.
struct Keys(Vec<String>);

impl Derived for Keys {
    fn derive(snapshot: &Snapshot) -> Keys {
        let mut keys = FxHashSet::default();
        for range in &snapshot.derived::<Flags>().ranges {
            keys.extend(range.names.iter().flat_map(NameWords::keys));
            for def in range
                .values
                .iter()
                .map(|value| NameWords::of(&snapshot.by_id(value.record).name()))
            {
                keys.extend([def.spelling(), def.bag()]);
            }
        }
        let mut keys = Vec::from_iter(keys);
        keys.sort_unstable();
        Keys(keys)
    }
}

/// The flags paired with the constants of this digest.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PairedWith(u64);

impl Question for PairedWith {
    /// It reads what is derived, and so is worked out again in each pass.
    type Answer = Arc<Flags>;
}

impl Flags {
    /// The ranges and their values, paired with the headers as the database has them now.
    pub fn paired(analysis: &Analysis) -> Arc<Flags> {
        let snapshot = &analysis.snapshot;
        if snapshot.derived::<Flags>().ranges.is_empty() {
            return Arc::default();
        }
        let keys = snapshot.derived::<Keys>().0.clone();
        let (constants, digest) = constants(
            analysis.db,
            analysis.project.clone(),
            analysis.root_file(),
            keys,
        );
        snapshot.remember(PairedWith(*digest), || {
            let mut flags = Flags::clone(&snapshot.derived());
            ranges::pair(&mut flags.ranges, constants);
            ranges::join_masks(&mut flags.ranges);
            let candidates = values::Candidates::new(constants);
            for range in &mut flags.ranges {
                td_eval::checkpoint();
                candidates.pair(snapshot, range);
            }
            Arc::new(flags)
        })
    }

    /// The range that a destination is.
    pub fn range_of(&self, destination: &BitDestination) -> Option<&FlagsRange> {
        let alike: Vec<_> = self
            .ranges
            .iter()
            .filter(|range| range.word == destination.word && range.bits == destination.bits)
            .collect();
        let is_fed = |range: &&FlagsRange| {
            range.destinations.iter().any(|own| {
                own.source == destination.source || Some(own.source) == destination.through
            })
        };
        match alike[..] {
            [only] => Some(only),
            _ => alike.into_iter().find(is_fed),
        }
    }

    /// The range that the `let` around `site` sets.
    pub fn range_at(&self, site: Site) -> Option<&FlagsRange> {
        self.ranges
            .iter()
            .find(|range| range.site.unit == site.unit && range.site.span.contains(site.span))
    }
}

fn range_of(class: Class, word: FieldName, member: &Member) -> Option<FlagsRange> {
    let eval = class.eval();
    let written = member
        .bits
        .range()
        .filter(|range| range.bits.high() < u64::BITS)?;
    let bits = written.bits;
    let expr = member.value?;
    let value = expr.value()?;
    let mut destinations = destinations_of_value(Holder::Class(class), word, bits, value);
    destinations.retain(|destination| destination.bits == bits);
    let mut names: Vec<_> = destinations
        .iter()
        .flat_map(|destination| names_of(eval, destination))
        .collect();
    // A computed value such as `!sub(NF, 1)` is named after its one variable.
    if let ([], [only]) = (
        &destinations[..],
        &value.variables().collect::<Vec<_>>()[..],
    ) {
        names.push(name_of_variable(eval, *only));
    }
    if names.is_empty() {
        return None;
    }
    let defs = destinations
        .iter()
        .flat_map(|destination| destination.source_defs(eval));
    let values = defs
        .map(|(record, number)| FlagsValue {
            record: record.id,
            number: written.turn(number),
            constant: None,
        })
        .collect();
    Some(FlagsRange {
        class: class.id(),
        word,
        bits,
        site: member.code.site(),
        value_site: expr.code.site(),
        destinations,
        constants: Vec::new(),
        is_variant: false,
        values,
        names,
    })
}

/// The name of a field, or of an argument without its class.
fn name_of_variable(eval: &Evaluation, variable: td_eval::Name) -> NameWords {
    NameWords::of(&eval.text(eval.argument(variable).map_or(variable, |(_, name)| name)))
}

fn names_of(eval: &Evaluation, destination: &BitDestination) -> Vec<NameWords> {
    let of_variable = |source: BitSource| match source {
        BitSource::Field(FieldName { name, .. }) | BitSource::Variable(name) => {
            Some(name_of_variable(eval, name))
        }
        BitSource::Member(..) => None,
    };
    let BitSource::Member(ty, member) = destination.source else {
        return of_variable(destination.source).into_iter().collect();
    };
    let classes = eval
        .classes_of(ty)
        .iter()
        .map(|&class| NameWords::of(&eval.text(class.name())));
    let with_member = |name: NameWords| {
        NameWords(
            [
                name.0,
                NameWords::of(&eval.text(member)).without_fillers().0,
            ]
            .concat(),
        )
    };
    destination
        .through
        .and_then(of_variable)
        .into_iter()
        .chain(classes)
        .map(with_member)
        .collect()
}
