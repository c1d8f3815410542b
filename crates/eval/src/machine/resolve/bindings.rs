//! The values that a substitution puts in.

use smallvec::SmallVec;

use super::WAITING;
use crate::value::Value;

#[derive(Clone, Copy, Debug)]
pub(super) struct BoundValue {
    pub(super) name: Value,
    pub(super) given: Value,
    /// `given` with the other bindings put in, worked out on first use.
    pub(super) state: Value,
}

/// Values for variables. One may mention another, as a default mentions earlier arguments.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bindings {
    pub(super) items: SmallVec<[BoundValue; 12]>,
    pub(super) mask: u32,
    pub(super) busy: usize,
    /// Under which results are remembered in the nodes; 0 until first use.
    pub(super) stamp: u32,
}

impl Bindings {
    /// Binds a name that is not bound yet. `bit` is its mask.
    #[inline]
    pub(crate) fn push(&mut self, name: Value, bit: u32, given: Value) {
        self.items.push(BoundValue {
            name,
            given,
            state: WAITING,
        });
        self.mask |= bit;
    }

    /// Binds `name` in place of any other value, which is returned.
    pub(crate) fn set(&mut self, name: Value, bit: u32, given: Value) -> Option<Value> {
        let old = self.unset(name);
        self.push(name, bit, given);
        old
    }

    pub(crate) fn unset(&mut self, name: Value) -> Option<Value> {
        self.forget();
        self.items
            .iter()
            .rposition(|binding| binding.name == name)
            .map(|index| self.items.remove(index).given)
    }

    /// Drops whatever has been worked out from them.
    pub(crate) fn forget(&mut self) {
        for binding in self.items.iter_mut() {
            binding.state = WAITING;
        }
        self.stamp = 0;
    }

    pub(crate) fn given(&self) -> impl Iterator<Item = (Value, Value)> {
        self.items
            .iter()
            .map(|binding| (binding.name, binding.given))
    }
}
