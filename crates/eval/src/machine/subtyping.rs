//! How types relate. For records that depends on the classes as they stand at this statement.

use smallvec::SmallVec;

use super::Machine;
use super::symbols::{Declared, NameTable};
use crate::value::{Type, TypeKind, Value};

/// A record type's classes with all their ancestors.
#[derive(Clone, Default)]
struct Lineage {
    /// When it was last checked against the classes.
    epoch: u64,
    digest: u64,
    sorted: Vec<Value>,
    broken: bool,
    last_supertype: Type,
}

#[derive(Clone, Default)]
pub(super) struct Lineages {
    by_type: Vec<Lineage>,
    epoch: u64,
}

impl Machine {
    /// Makes each lineage read its classes again, as a new statement or a new class requires.
    pub(crate) fn forget_lineages(&mut self) {
        self.lineages.epoch += 1;
    }

    #[inline]
    fn lineage(&mut self, ty: Type) -> &Lineage {
        if self
            .lineages
            .by_type
            .get(ty.0 as usize)
            .is_none_or(|lineage| lineage.epoch != self.lineages.epoch)
        {
            self.check_lineage(ty);
        }
        &self.lineages.by_type[ty.0 as usize]
    }

    fn check_lineage(&mut self, ty: Type) {
        if self.lineages.by_type.len() <= ty.0 as usize {
            self.lineages
                .by_type
                .resize(ty.0 as usize + 1, Lineage::default());
        }
        let classes: SmallVec<[Value; 8]> = self.store.classes(ty).into();
        let digest = classes.iter().fold(1, |digest: u64, &class| {
            digest.rotate_left(9).wrapping_mul(31) ^ self.ancestry_digest(class)
        });
        if self.lineages.by_type[ty.0 as usize].digest != digest {
            let mut sorted = classes.to_vec();
            sorted.extend(
                classes
                    .iter()
                    .filter_map(|&class| self.peek_class(class))
                    .flat_map(|class| &class.ancestors),
            );
            sorted.sort_unstable();
            sorted.dedup();
            let broken = sorted.contains(&self.broken);
            self.lineages.by_type[ty.0 as usize] = Lineage {
                epoch: 0,
                digest,
                sorted,
                broken,
                last_supertype: Type::NONE,
            };
        }
        self.lineages.by_type[ty.0 as usize].epoch = self.lineages.epoch;
    }

    /// Whether an error has left a class or record of this type incomplete.
    pub(crate) fn is_broken(&mut self, ty: Type) -> bool {
        self.store.is_record_type(ty) && self.lineage(ty).broken
    }

    pub(crate) fn derives_from(&mut self, ty: Type, class: Value) -> bool {
        self.lineage(ty).sorted.binary_search(&class).is_ok()
    }

    /// Whether a value of type `ty` is one of type `wanted` as it stands.
    #[inline]
    pub(crate) fn is_a(&mut self, ty: Type, wanted: Type) -> bool {
        ty == wanted || self.relates(ty, wanted, false)
    }

    /// Whether some value of type `ty` can be turned into one of type `wanted`.
    #[inline]
    pub(crate) fn is_convertible(&mut self, ty: Type, wanted: Type) -> bool {
        ty == wanted || self.relates(ty, wanted, true)
    }

    fn relates(&mut self, mut ty: Type, mut wanted: Type, converting: bool) -> bool {
        use TypeKind::*;
        loop {
            return match (self.store.type_kind(ty), self.store.type_kind(wanted)) {
                _ if ty == wanted => true,
                (List(element), List(wanted_element)) => {
                    ty = element;
                    wanted = wanted_element;
                    continue;
                }
                (Record, Record) => {
                    if self.lineage(ty).last_supertype == wanted {
                        return true;
                    }
                    let lineage = &self.lineages.by_type[ty.0 as usize];
                    let derives = |class: &Value| {
                        *class == self.broken || lineage.sorted.binary_search(class).is_ok()
                    };
                    let holds = lineage.broken || self.store.classes(wanted).iter().all(derives);
                    self.lineages.by_type[ty.0 as usize].last_supertype =
                        if holds { wanted } else { Type::NONE };
                    holds
                }
                (Bit | Bits(_), Int) | (Int, Bit | Bits(_)) | (Bit, Bits(1)) | (Bits(1), Bit) => {
                    converting
                }
                _ => false,
            };
        }
    }

    /// The type of a list or a choice that holds both.
    pub(crate) fn join(&mut self, left: Type, right: Type) -> Option<Type> {
        if left == right {
            return Some(left);
        }
        if self.store.is_record_type(left) && self.store.is_record_type(right) {
            return Some(self.common_classes(left, right));
        }
        if self.is_convertible(left, right) {
            return Some(right);
        }
        if self.is_convertible(right, left) {
            return Some(left);
        }
        let left = self.store.element_type(left)?;
        let right = self.store.element_type(right)?;
        let element = crate::deeper(|| self.join(left, right))?;
        Some(self.store.list_type(element))
    }

    fn common_classes(&mut self, left: Type, right: Type) -> Type {
        if self.is_broken(left) || self.is_broken(right) {
            return if self.is_broken(left) { right } else { left };
        }
        let mut common: SmallVec<[Value; 8]> = SmallVec::new();
        let mut candidates: SmallVec<[Value; 8]> = self.store.classes(left).into();
        while let Some(class) = candidates.pop().filter(|_| self.store.spend(1)) {
            if self.derives_from(right, class) {
                common.push(class);
            } else if let Some(Declared::Class(class, _)) = self.lookup(NameTable::Ancestry, class)
            {
                let shape = class.shape;
                candidates.extend_from_slice(&self.shapes[shape].parents);
            }
        }
        self.store.record_type(&mut common)
    }
}
