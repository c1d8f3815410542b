//! `.field`, `{bits}` and `[indices]` after a value, and the ranges in them.

use smallvec::SmallVec;

use super::Evaluator;
use crate::facts::{FieldOwner, Role, Target};
use crate::hir::{Expr, Range, Slice, Span};
use crate::limits::{self, Limit};
use crate::machine::problem::ErrorDetail;
use crate::machine::shapes::{FieldSlot, ShapeId};
use crate::operators::Op;
use crate::value::bits::BitsBuilder;
use crate::value::{Type, Value, ValueKind};
use crate::{ClassId, DefId, Name};

/// What `record.field` refers to.
pub(super) fn accessed(record: Value, field: FieldSlot) -> Target {
    Target::Field(
        field
            .owner
            .some()
            .map(ClassId)
            .map_or(FieldOwner::Def(DefId(record)), FieldOwner::Class),
        Name(field.name),
    )
}

impl Evaluator<'_> {
    /// A def has its own fields. Any other value has those of the classes in its type.
    pub(super) fn shapes_of(&mut self, record: Value) -> SmallVec<[ShapeId; 2]> {
        if let Some(id) = self.m.record(record) {
            return SmallVec::from_slice(&[self.m.records[id].shape]);
        }
        let classes: SmallVec<[Value; 4]> =
            self.m.store.classes(self.m.store.type_of(record)).into();
        classes
            .into_iter()
            .filter_map(|class| self.find_class(class))
            .map(|class| class.shape)
            .collect()
    }

    pub(super) fn field_of(&mut self, record: Value, span: Span) -> Value {
        self.probe_fields(span, Some(record));
        let name = self.intern(span);
        let shapes = self.shapes_of(record);
        self.at(span);
        let Some(field) = shapes
            .iter()
            .find_map(|&shape| self.m.shapes[shape].layout.field(name))
        else {
            let ty = self.m.store.type_of(record);
            if record == Value::POISON || self.m.is_broken(ty) {
                return Value::POISON;
            }
            let holder = match self.m.store.of_kind(record, ValueKind::Def) {
                Some(&[_, name]) if name.is_string() => format!("`{}`", self.m.store.text(name)),
                _ => self.m.store.a_type(ty),
            };
            let about = shapes.first().map_or(ErrorDetail::Nothing, |&shape| {
                ErrorDetail::Field(shape, name)
            });
            return self.m.fail_about(
                "unknown-field",
                format!("{holder} has no field `{}`", self.source.word(span)),
                about,
            );
        };
        self.note_name(span, Role::Reads, accessed(record, field));
        if field.ty == Type::NONE {
            Value::POISON
        } else {
            self.m.access(record, name, field.ty)
        }
    }

    fn bound_of_range(&mut self, written: &Expr, value: Value) -> Option<u32> {
        match self.m.store.as_int(value) {
            Some(number @ 0..) => return Some(number as u32),
            Some(_) => self.fail(
                written.span,
                "bit-range",
                "a range cannot have a negative end",
            ),
            None if value == Value::POISON => value,
            None => self.fail(
                written.span,
                "bit-range",
                format!(
                    "expected an `int` that is known here, but this is `{}`",
                    self.m.show(value)
                ),
            ),
        };
        None
    }

    /// Adds the numbers of a range whose start has the value `first`.
    pub(super) fn range_from(
        &mut self,
        first: Value,
        range: &Range,
        numbers: &mut Vec<u32>,
    ) -> Option<()> {
        let first = self.bound_of_range(&range.start, first);
        let last = range.end.as_ref().map_or(first, |end| {
            let last = self.value(end, None);
            self.bound_of_range(end, last)
        });
        let (first, last) = first.zip(last)?;
        self.at(range.start.span);
        if !self
            .m
            .store
            .afford_list(u128::from(first.abs_diff(last)) + 1)
        {
            return None;
        }
        if first <= last {
            numbers.extend(first..=last)
        } else {
            numbers.extend((last..=first).rev())
        }
        if numbers.len() > limits::LIST_LENGTH {
            self.m.store.exceed(Limit::ListLength);
            return None;
        }
        Some(())
    }

    /// The numbers of the ranges as written, or `None` after an error.
    pub(super) fn numbers(&mut self, ranges: &[Range]) -> Option<Vec<u32>> {
        let mut numbers = Vec::new();
        let mut whole = true;
        for range in ranges {
            let first = self.value(&range.start, None);
            whole &= self.range_from(first, range, &mut numbers).is_some();
        }
        whole.then_some(numbers)
    }

    /// The bits that ranges name, lowest of the result first.
    pub(super) fn bit_numbers(&mut self, ranges: &[Range]) -> Option<Vec<u32>> {
        let mut bits = self.numbers(ranges)?;
        if bits.len() > limits::BITS_WIDTH as usize {
            self.m.fail(
                "limit",
                format!(
                    "this bit range is out of range: {}",
                    Limit::BitsWidth.message()
                ),
            );
            return None;
        }
        bits.reverse();
        Some(bits)
    }

    pub(super) fn bit_slice(&mut self, span: Span, value: Value, slice: &Slice) -> Value {
        let Some(bits) = self
            .bit_numbers(&slice.ranges)
            .filter(|_| value != Value::POISON)
        else {
            return Value::POISON;
        };
        let ty = self.m.store.type_of(value);
        let Some(width) = self
            .m
            .store
            .as_int(value)
            .map(|_| 64)
            .or(self.m.store.width(ty))
        else {
            let hint = if ty == Type::INT {
                " that is not known yet; `!cast` it to `bits` first"
            } else {
                ""
            };
            return self.fail(
                span,
                "bit-range",
                format!(
                    "only `bits` and known numbers take a bit range, but this is {}{hint}",
                    self.m.store.a_type(ty)
                ),
            );
        };
        if let Some(bit) = bits.iter().find(|&&bit| bit >= width) {
            return self.fail(
                span,
                "bit-range",
                format!("bit {bit} is out of range for a value of {width} bits"),
            );
        }
        let mut built = BitsBuilder::default();
        for stretch in bits.chunk_by(|&low, &high| low + 1 == high) {
            built.push_part(&self.m.store, value, stretch[0], stretch.len() as u32, None);
        }
        built.finish(&mut self.m.store)
    }

    pub(super) fn list_slice(&mut self, span: Span, list: Value, slice: &Slice) -> Value {
        let indices = self.indices(slice);
        let ty = self.m.store.type_of(list);
        let Some(element) = self.m.store.element_type(ty) else {
            self.at(slice.value.span);
            return if list == Value::POISON {
                list
            } else {
                self.m.fail(
                    "type-mismatch",
                    format!(
                        "only a list takes an index, but this is {}",
                        self.m.store.a_type(ty)
                    ),
                )
            };
        };
        let (op, ty) = if self.m.store.type_of(indices) == Type::INT {
            (Op::Element, element)
        } else {
            (Op::Slice, ty)
        };
        self.at(span);
        self.m
            .apply(op, ty, &[list, indices], self.current(), false)
    }

    /// One index, or a list of them in which neighbouring single ones form one piece.
    fn indices(&mut self, slice: &Slice) -> Value {
        let parts: Vec<_> = slice.ranges.iter().map(|range| self.index(range)).collect();
        if parts.len() == 1 && !slice.trailing_comma {
            return parts[0];
        }
        let is_single = |e: &Self, part: Value| e.m.store.type_of(part) == Type::INT;
        let groups: Vec<_> = parts
            .chunk_by(|&left, &right| is_single(self, left) && is_single(self, right))
            .collect();
        let pieces: Vec<_> = groups
            .into_iter()
            .map(|group| {
                if is_single(self, group[0]) {
                    self.m.store.list(Type::INT, group)
                } else {
                    group[0]
                }
            })
            .collect();
        let ty = self.m.store.list_type(Type::INT);
        pieces
            .into_iter()
            .reduce(|left, right| {
                self.m
                    .apply(Op::ListConcat, ty, &[left, right], self.current(), false)
            })
            .unwrap_or(Value::POISON)
    }

    fn index(&mut self, range: &Range) -> Value {
        let Some(end) = &range.end else {
            return self.operand(&range.start, super::Want::INDICES);
        };
        let ends = [&range.start, end].map(|end| self.operand(end, super::Want::INT));
        let ty = self.m.store.list_type(Type::INT);
        self.at(range.start.span);
        self.m.apply(Op::Through, ty, &ends, self.current(), false)
    }
}
