//! The defs of a class so far, for `!instances`. No cell holds such a list, so a memo keeps a digest of it.

use rustc_hash::FxHashMap;

use super::Machine;
use crate::value::{Type, Value};

/// A def that was found.
#[derive(Clone, Copy)]
pub(crate) struct FoundDef {
    /// Its place among the records of the pass.
    position: usize,
    pub name: Value,
    pub def: Value,
}

#[derive(Clone, Default)]
pub(crate) struct DefsByClass {
    /// For each type that has been asked for, how many records have been looked at, and what was found.
    by_type: FxHashMap<Type, (usize, Vec<FoundDef>)>,
    /// The types that the current statement has asked for.
    pub asked: Vec<Type>,
}

impl DefsByClass {
    /// Forgets all but the first records.
    pub(crate) fn truncate(&mut self, records: usize) {
        for (seen, found) in self.by_type.values_mut() {
            *seen = records.min(*seen);
            found.truncate(found.partition_point(|own| own.position < records));
        }
    }
}

impl Machine {
    /// The defs of a type, in the order in which they were finished.
    pub(crate) fn defs_of_type(&mut self, ty: Type) -> &[FoundDef] {
        let (seen, mut found) = self.instances.by_type.remove(&ty).unwrap_or_default();
        for position in seen..self.records.order.len() {
            let id = self.records.order[position];
            if self.is_a(self.shapes[self.records.shape(id)].ty, ty) {
                let name = self.records[id].name;
                let def = self.records[id].def;
                found.push(FoundDef {
                    position,
                    name: self.spell(name),
                    def,
                });
            }
        }
        &self
            .instances
            .by_type
            .entry(ty)
            .or_insert((self.records.order.len(), found))
            .1
    }

    /// A digest of the defs of a type among the first records.
    pub(crate) fn instances_digest(&mut self, ty: Type, records: usize) -> u64 {
        let earlier = self
            .defs_of_type(ty)
            .iter()
            .take_while(|own| own.position < records);
        earlier.fold(0, |sum, own| crate::digest(&(sum, own.name, own.def)))
    }
}
