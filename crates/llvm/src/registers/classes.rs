//! Which register classes lie inside which.

use std::cmp::Reverse;
use std::convert::identity;

use td_eval::{Record, RecordId};
use td_sema::Fields;

use super::{Reg, Registers, in_default_mode};

/// A register class with its members.
#[derive(Clone, Debug)]
pub struct RegisterClass {
    /// Its def.
    pub record: RecordId,
    sorted: Vec<Reg>,
    size: i64,
    spill_size: i64,
    alignment: i64,
}

impl RegisterClass {
    pub(super) fn new(record: Record, members: &[Reg]) -> RegisterClass {
        let info = in_default_mode(record, "RegInfos");
        let of_type = || record.records_in("RegTypes").next()?.number("Size");
        let size = record
            .number("Size")
            .filter(|&size| size != 0)
            .or_else(of_type);
        let by_mode = |field: &str, otherwise: Option<i64>| -> i64 {
            info.and_then(|info| info.number(field))
                .or(otherwise)
                .unwrap_or(0)
        };
        let mut sorted = members.to_vec();
        sorted.sort_unstable();
        RegisterClass {
            record: record.id,
            sorted,
            size: by_mode("RegSize", size),
            spill_size: by_mode("SpillSize", size),
            alignment: by_mode("SpillAlignment", record.number("Alignment")),
        }
    }

    /// How many members it has.
    pub fn size(&self) -> usize {
        self.sorted.len()
    }

    /// Whether a register is among them.
    pub fn contains(&self, reg: Reg) -> bool {
        self.sorted.binary_search(&reg).is_ok()
    }

    /// Whether it has just the registers of `other`, whatever their spill slots are.
    fn has_registers_of(&self, other: &RegisterClass) -> bool {
        self.sorted == other.sorted
    }

    /// Whether it can stand wherever `outer` can: its registers are among those, and its spill slot serves them.
    pub fn is_inside(&self, outer: &RegisterClass) -> bool {
        self.size >= outer.size
            && self.spill_size >= outer.spill_size
            && self.alignment.checked_rem(outer.alignment) == Some(0)
            && self.sorted.iter().all(|&reg| outer.contains(reg))
    }
}

impl Registers {
    /// The class that a def is.
    pub fn class(&self, record: RecordId) -> Option<&RegisterClass> {
        self.classes.iter().find(|class| class.record == record)
    }

    /// The classes that it lies inside, the smallest first.
    pub fn superclasses(&self, class: &RegisterClass) -> Vec<RecordId> {
        self.classes_by(
            |other| !class.has_registers_of(other) && class.is_inside(other),
            identity,
        )
    }

    /// The other classes that have the same registers.
    pub fn equals(&self, class: &RegisterClass) -> Vec<RecordId> {
        self.classes_by(
            |other| other.record != class.record && class.has_registers_of(other),
            identity,
        )
    }

    /// The classes that lie inside it, the largest first.
    pub fn subclasses(&self, class: &RegisterClass) -> Vec<RecordId> {
        self.classes_by(
            |other| !class.has_registers_of(other) && other.is_inside(class),
            Reverse,
        )
    }

    /// The classes that hold a register, the smallest first.
    pub fn classes_of(&self, reg: Reg) -> Vec<RecordId> {
        self.classes_by(|class| class.contains(reg), identity)
    }

    /// The classes that are `wanted`, sorted by what `key` makes of their sizes.
    fn classes_by<K: Ord>(
        &self,
        wanted: impl Fn(&RegisterClass) -> bool,
        key: fn(usize) -> K,
    ) -> Vec<RecordId> {
        let mut classes: Vec<_> = self.classes.iter().filter(|class| wanted(class)).collect();
        classes.sort_by_key(|class| key(class.size()));
        classes.iter().map(|class| class.record).collect()
    }
}
