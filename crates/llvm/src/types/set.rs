//! Sets of machine value types, and one such set for each hardware mode.

use std::ops::{BitAnd, BitOr, Sub};
use std::sync::Arc;

const WORDS: usize = 6;
/// How many value types a root may have. LLVM 22 has about 270.
pub const MOST_TYPES: usize = WORDS * 64;

/// A machine value type, by its place in [`super::TargetTypes`]. They are in LLVM's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mvt(pub(super) u16);

/// A hardware mode, by its place in [`super::TargetTypes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mode(pub(super) u8);

/// Some hardware modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modes(u64);

/// Some value types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeSet([u64; WORDS]);

/// The types that something can have in each hardware mode.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Types(Arc<ByMode>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct ByMode {
    default: TypeSet,
    /// The modes that have a set of their own, in order.
    special: Vec<(Mode, TypeSet)>,
}

/// The places of the bits that are set, lowest first.
fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(lowest)
    })
}

impl Mode {
    /// The mode that holds when no other does.
    pub const DEFAULT: Mode = Mode(0);
    /// How many modes a root may have. LLVM allows 32.
    pub const MOST: usize = 64;
}

impl Modes {
    /// Adds a mode.
    pub fn insert(&mut self, mode: Mode) {
        self.0 |= 1 << mode.0;
    }

    /// Whether the mode is among them.
    pub fn contains(self, mode: Mode) -> bool {
        self.0 >> mode.0 & 1 == 1
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether there are two or more.
    pub fn are_several(self) -> bool {
        self.0.count_ones() > 1
    }

    /// Each of them, the default first.
    pub fn iter(self) -> impl Iterator<Item = Mode> {
        ones(self.0).map(|place| Mode(place as u8))
    }
}

impl TypeSet {
    /// Adds a type.
    pub fn insert(&mut self, ty: Mvt) {
        self.0[usize::from(ty.0 / 64)] |= 1 << (ty.0 % 64);
    }

    /// Whether the type is in it.
    pub fn contains(self, ty: Mvt) -> bool {
        self.0[usize::from(ty.0 / 64)] >> (ty.0 % 64) & 1 == 1
    }

    /// Whether it has no type.
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, BitOr::bitor) == 0
    }

    /// Whether it has two types or more.
    pub fn is_open(self) -> bool {
        let mut used = self.0.iter().filter(|&&word| word != 0);
        used.next().is_some_and(|word| !word.is_power_of_two()) || used.next().is_some()
    }

    /// Whether a type is in both.
    pub fn overlaps(self, other: TypeSet) -> bool {
        !(self & other).is_empty()
    }

    /// Its type, if it has just one.
    pub fn single(self) -> Option<Mvt> {
        self.iter().next().filter(|_| !self.is_open())
    }

    /// Its types, in LLVM's order.
    pub fn iter(self) -> impl Iterator<Item = Mvt> {
        (0..WORDS).flat_map(move |word| {
            ones(self.0[word]).map(move |bit| Mvt(64 * word as u16 + bit as u16))
        })
    }

    /// Those of its types that `keep` picks.
    pub fn filter(self, keep: impl Fn(Mvt) -> bool) -> TypeSet {
        self.iter().filter(|&ty| keep(ty)).collect()
    }
}

impl FromIterator<Mvt> for TypeSet {
    fn from_iter<I: IntoIterator<Item = Mvt>>(types: I) -> TypeSet {
        let mut set = TypeSet::default();
        for ty in types {
            set.insert(ty);
        }
        set
    }
}

impl BitAnd for TypeSet {
    type Output = TypeSet;

    fn bitand(self, other: TypeSet) -> TypeSet {
        TypeSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for TypeSet {
    type Output = TypeSet;

    fn bitor(self, other: TypeSet) -> TypeSet {
        TypeSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Sub for TypeSet {
    type Output = TypeSet;

    fn sub(self, other: TypeSet) -> TypeSet {
        TypeSet(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}

impl Types {
    /// The same set in every mode.
    pub fn plain(set: TypeSet) -> Types {
        Types::by_mode([(Mode::DEFAULT, set)])
    }

    /// A mode that is left out has the default's set, and a default that is left out is empty.
    pub fn by_mode(sets: impl IntoIterator<Item = (Mode, TypeSet)>) -> Types {
        let mut all = ByMode {
            default: TypeSet::default(),
            special: Vec::new(),
        };
        for (mode, set) in sets {
            if mode == Mode::DEFAULT {
                all.default = set;
            } else {
                all.special.push((mode, set));
            }
        }
        all.special.sort_by_key(|&(mode, _)| mode);
        Types(Arc::new(all))
    }

    /// In each mode, the types of any of `all`.
    pub fn union<'a>(all: impl Iterator<Item = &'a Types> + Clone) -> Types {
        let mut modes = Modes::default();
        for types in all.clone() {
            types.add_modes_to(&mut modes);
        }
        let in_mode = |mode: Mode| {
            all.clone()
                .fold(TypeSet::default(), |sum, types| sum | types.in_mode(mode))
        };
        Types::by_mode(modes.iter().map(|mode| (mode, in_mode(mode))))
    }

    /// Its set in one mode.
    pub fn in_mode(&self, mode: Mode) -> TypeSet {
        let special = self.0.special.iter().find(|&&(own, _)| own == mode);
        special.map_or(self.0.default, |&(_, set)| set)
    }

    /// The default mode and those that it tells from it, each with its set.
    pub fn sets(&self) -> impl Iterator<Item = (Mode, TypeSet)> + Clone {
        std::iter::once((Mode::DEFAULT, self.0.default)).chain(self.0.special.iter().copied())
    }

    /// Whether it tells modes apart.
    pub fn depends_on_mode(&self) -> bool {
        !self.0.special.is_empty()
    }

    /// Adds the modes of [`Types::sets`] to `modes`.
    pub fn add_modes_to(&self, modes: &mut Modes) {
        modes.insert(Mode::DEFAULT);
        for &(mode, _) in &self.0.special {
            modes.insert(mode);
        }
    }

    /// Its type, if it has just one, whatever the mode.
    pub fn single(&self) -> Option<Mvt> {
        self.0.default.single().filter(|_| !self.depends_on_mode())
    }
}
