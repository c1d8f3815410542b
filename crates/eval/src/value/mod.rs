//! Values and types, interned as 32-bit ids, so that equal values have equal ids.

mod arena;
pub(crate) mod bits;
mod budget;
mod store;
mod strings;
mod table;
mod types;

pub(crate) use arena::Arena;
pub(crate) use budget::Halt;
pub(crate) use store::Store;
pub use types::{Type, TypeKind};

use crate::operators::Op;

/// A value of one root's evaluation. The top two bits say whether it is a node, a string, a small
/// integer, or a node that a substitution may change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub(crate) u32);

const TAG: u32 = 3 << 30;
const STRING: u32 = 1 << 30;
const SMALL_INT: u32 = 2 << 30;
const OPEN: u32 = 3 << 30;

impl Value {
    /// No value at all, as for a dag argument without a name.
    pub const NONE: Value = Value(0);
    /// `?`
    pub const UNSET: Value = Value(1);
    /// What a failed evaluation gives. Whatever is computed from it fails silently.
    pub const POISON: Value = Value(2);
    pub(crate) const FALSE: Value = Value(3);
    pub(crate) const TRUE: Value = Value(4);

    #[inline]
    pub(crate) fn bit(set: bool) -> Value {
        if set { Value::TRUE } else { Value::FALSE }
    }

    /// A count or an index.
    #[inline]
    pub(crate) const fn small(number: u32) -> Value {
        Value(SMALL_INT | number)
    }

    #[inline]
    pub(crate) fn as_small(self) -> Option<i64> {
        (self.0 & TAG == SMALL_INT).then_some(i64::from((self.0 << 2) as i32 >> 2))
    }

    /// Whether some substitution could change it.
    #[inline]
    pub fn is_open(self) -> bool {
        self.0 >= OPEN
    }

    #[inline]
    pub(crate) fn is_string(self) -> bool {
        self.0 & TAG == STRING
    }

    #[inline]
    pub(crate) fn is_code(self) -> bool {
        self.is_string() && self.0 & 1 == 1
    }

    /// The same string, as code or not.
    #[inline]
    pub(crate) fn formatted(self, code: bool) -> Value {
        Value(self.0 & !1 | u32::from(code))
    }

    #[inline]
    fn is_node(self) -> bool {
        self.0 < STRING || self.0 >= OPEN
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        (self.0 & !TAG) as usize
    }

    #[inline]
    pub(crate) fn some(self) -> Option<Value> {
        (self != Value::NONE).then_some(self)
    }
}

/// What a value is, and what its words hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueKind {
    Unset,
    Poison,
    Bit,
    /// Its low and high half, unless it is small.
    Int,
    String,
    /// Runs; see [`bits`].
    Bits,
    List,
    /// A value and its name for the operator, then for each argument.
    Dag,
    /// Its cell, and its name unless it is an instance.
    Def,
    /// `anonymous_N` before N is spelled: the unit that took it, which of its anonymous names it was, and its cell.
    Anonymous,
    /// Its name.
    Var,
    /// A value and an index.
    VarBit,
    /// A record and a field's name.
    Field,
    /// A class's name, then a position or a qualified name and a value for each argument.
    Instance,
    Op,
}

/// Roughly which variables a value holds, and what else a substitution must know of it.
pub(crate) mod mask {
    use super::Value;

    /// Fields, loop variables and the variables of operators, hashed by name.
    pub const PLAIN: u32 = (1 << 22) - 1;
    const CLASS_ARGS: u32 = 22;
    const MULTICLASS_ARGS: u32 = 25;
    pub const ANONYMOUS: u32 = 1 << 28;
    pub const VARIABLES: u32 = (1 << 29) - 1;
    /// Finishing a record may settle it, as for a `!cast` to a def that does not exist yet.
    pub const PENDING: u32 = 1 << 29;
    /// Any substitution changes it, as for `!and(0, x)`.
    pub const UNSTABLE: u32 = 1 << 30;
    pub const OPEN: u32 = (1 << 31) - 1;
    /// It is not a plain result, and so may not be left in a def.
    pub const SYMBOLIC: u32 = 1 << 31;

    #[inline]
    pub fn plain(name: Value) -> u32 {
        1 << (name.0 / 2 % 22)
    }

    /// The bit of the template arguments of the class or multiclass `owner`.
    pub fn arguments(owner: Value, multiclass: bool) -> u32 {
        1 << (owner.0 / 2 % 3
            + if multiclass {
                MULTICLASS_ARGS
            } else {
                CLASS_ARGS
            })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueNode {
    pub kind: ValueKind,
    pub op: Op,
    depth: u16,
    pub ty: Type,
    pub start: u32,
    pub len: u32,
    pub mask: u32,
    parts: u32,
    /// The substitution that last visited it, and what that made of it.
    pub stamp: u32,
    pub memo: Value,
}
