//! Counts a statement's work, and stops it at a limit or when asked to.

use super::{Store, Value};
use crate::limits::{self, Limit};

/// How much work is done between two looks at the limits and the interrupt.
const SLICE: u64 = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Interrupted,
    Exceeded(Limit),
}

#[derive(Clone, Default)]
pub(crate) struct Budget {
    pub spent: u64,
    next_look: u64,
    allowed: u64,
    allowed_bytes: usize,
    pub halt: Option<Halt>,
    /// Memory held by records and prototypes, which the store does not see.
    pub record_bytes: usize,
}

impl Store {
    pub(crate) fn start_budget(&mut self, allowed: u64) {
        let allowed_bytes =
            (self.bytes_used() + limits::STATEMENT_BYTES).min(limits::ROOT_MEMORY_BYTES);
        let budget = &mut self.budget;
        budget.spent = 0;
        budget.next_look = SLICE.min(allowed);
        budget.halt = None;
        budget.allowed = allowed;
        budget.allowed_bytes = allowed_bytes;
    }

    /// Stops the statement, because its result is not needed.
    pub(crate) fn abandon(&mut self) {
        self.budget.halt.get_or_insert(Halt::Interrupted);
        self.budget.next_look = 0;
    }

    /// Counts `work`, and says whether evaluation may go on.
    #[inline]
    pub(crate) fn spend(&mut self, work: usize) -> bool {
        self.budget.spent += work as u64;
        self.budget.spent < self.budget.next_look || self.look()
    }

    #[cold]
    fn look(&mut self) -> bool {
        if self.budget.spent >= self.budget.allowed {
            self.exceed(Limit::Work);
        } else if self.bytes_used() > self.budget.allowed_bytes {
            self.exceed(Limit::Memory);
        } else if crate::interrupt::is_raised() {
            self.budget.halt.get_or_insert(Halt::Interrupted);
        }
        self.budget.next_look = if self.halted() {
            0
        } else {
            (self.budget.spent + SLICE).min(self.budget.allowed)
        };
        !self.halted()
    }

    /// Gives up the statement. From here on, every step fails at once.
    #[cold]
    pub(crate) fn exceed(&mut self, limit: Limit) -> Value {
        self.budget.halt.get_or_insert(Halt::Exceeded(limit));
        self.budget.next_look = 0;
        Value::POISON
    }

    #[inline]
    pub(crate) fn halted(&self) -> bool {
        self.budget.halt.is_some()
    }

    /// Whether a list of this length may be built.
    pub(crate) fn afford_list(&mut self, length: u128) -> bool {
        if length > limits::LIST_LENGTH as u128 {
            self.exceed(Limit::ListLength);
            return false;
        }
        self.spend(length as usize)
    }
}
