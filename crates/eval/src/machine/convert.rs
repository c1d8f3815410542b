//! Turning a value into one of another type.

use super::Machine;
use super::resolve::Current;
use crate::operators::Op;
use crate::value::{Type, TypeKind, Value, ValueKind};

/// Whether `number` can be written in `width` bits, with or without a sign.
pub(crate) fn fits(number: i64, width: u32) -> bool {
    width >= 64 || number >> width == 0 || (width > 0 && number >> (width - 1) == -1)
}

impl Machine {
    /// The value as a `wanted`, if that can be done now.
    pub(crate) fn convert(&mut self, value: Value, wanted: Type) -> Option<Value> {
        let ty = self.store.type_of(value);
        if ty == wanted || ty == Type::NONE {
            return Some(value);
        }
        match (self.store.kind(value), self.store.type_kind(wanted)) {
            (ValueKind::Bit | ValueKind::Bits, TypeKind::Int) => self
                .store
                .as_number(value)
                .map(|number| self.store.int(number)),
            (ValueKind::Bits, TypeKind::Bit) => {
                (self.store.width(ty) == Some(1)).then(|| self.store.bit_of(value, 0))
            }
            (ValueKind::Int, TypeKind::Bit) => self
                .store
                .as_int(value)
                .filter(|&number| matches!(number, 0 | 1))
                .map(|bit| Value::bit(bit == 1)),
            (ValueKind::Int, TypeKind::Bits(width)) => self
                .store
                .as_int(value)
                .filter(|&number| fits(number, width))
                .map(|number| self.store.bits_of_number(number, width)),
            (ValueKind::List, TypeKind::List(element)) => {
                crate::deeper(|| self.convert_list(value, element))
            }
            (_, TypeKind::Bits(1)) if ty == Type::BIT => {
                let mut bits = crate::value::bits::BitsBuilder::default();
                bits.push_bit(&self.store, value);
                Some(bits.finish(&mut self.store))
            }
            _ => self.is_a(ty, wanted).then_some(value),
        }
    }

    /// A list in which nothing needs converting keeps its own type.
    fn convert_list(&mut self, list: Value, element: Type) -> Option<Value> {
        let mut items = self.store.words(list).to_vec();
        if !self.store.spend(items.len()) {
            return Some(Value::POISON);
        }
        for item in &mut items {
            *item = self.convert(*item, element)?;
        }
        Some(if items == self.store.words(list) {
            list
        } else {
            self.store.list(element, &items)
        })
    }

    /// The value as a `wanted`, or a `!cast` that waits until it can be one.
    #[inline]
    pub(crate) fn cast(&mut self, value: Value, wanted: Type) -> Option<Value> {
        let ty = self.store.type_of(value);
        if ty == Type::NONE || self.is_a(ty, wanted) {
            return Some(value);
        }
        if wanted == Type::NONE {
            return Some(Value::POISON);
        }
        self.convert(value, wanted).or_else(|| {
            self.is_convertible(ty, wanted)
                .then(|| self.apply(Op::Cast, wanted, &[value], Current::NONE, false))
        })
    }

    /// The value as a field of type `ty` holds it. A `bits` field always holds its single bits.
    #[inline]
    pub(crate) fn for_field(&mut self, value: Value, ty: Type) -> Option<Value> {
        let value = self.cast(value, ty)?;
        Some(match self.store.width(ty) {
            Some(width) if self.store.kind(value) != ValueKind::Bits => {
                self.store.spread(value, width)
            }
            _ => value,
        })
    }

    /// Whether a default counts as given.
    pub(crate) fn is_complete(&self, value: Value) -> bool {
        let parts_complete = || {
            crate::deeper(|| {
                self.store
                    .children(value)
                    .iter()
                    .all(|&part| self.is_complete(part))
            })
        };
        match self.store.kind(value) {
            ValueKind::Unset => false,
            ValueKind::Bits => self.store.runs(value).all(|run| match run {
                crate::Run::Unset { .. } => false,
                crate::Run::Single(bit) => self.is_complete(bit),
                _ => true,
            }),
            ValueKind::List => parts_complete(),
            ValueKind::Op => self
                .store
                .node(value)
                .op
                .completeness()
                .unwrap_or_else(parts_complete),
            _ => true,
        }
    }
}

/// The fewest bits that hold a number.
pub fn bits_needed(number: i64) -> u32 {
    if number < 0 {
        65 - number.leading_ones()
    } else {
        64 - number.leading_zeros()
    }
}
