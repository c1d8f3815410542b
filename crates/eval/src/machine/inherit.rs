//! Building a draft: parents, `let`s, and substitution into all of it.

use super::Machine;
use super::problem::{ErrorDetail, ErrorFrame};
use super::records::{Draft, PendingCheck};
use super::resolve::{Bindings, Current, Resolver};
use super::shapes::{FieldSlot, Merge, ShapeId};
use super::symbols::ClassData;
use crate::Site;
use crate::hir::LetMode;
use crate::operators::Op;
use crate::value::bits::BitsBuilder;
use crate::value::{Type, TypeKind, Value, ValueKind};

/// An assignment whose value has been worked out.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Let {
    pub field: Value,
    pub mode: LetMode,
    /// The bits that it sets, from the value's lowest up; all of them if empty.
    pub bits: Vec<u32>,
    pub value: Value,
    pub field_site: Site,
    pub value_site: Site,
}

impl Machine {
    pub(crate) fn current(&self, draft: &Draft) -> Current {
        Current {
            name: draft.name,
            ty: self.shapes[draft.shape].ty,
        }
    }

    /// Adds the parent `class`, whose arguments and `NAME` are in `bindings`.
    pub(crate) fn inherit(
        &mut self,
        draft: &mut Draft,
        class: &ClassData,
        bindings: &mut Bindings,
    ) {
        let name = class.signature.name;
        if draft.shape != ShapeId::EMPTY && self.derives_from(self.shapes[draft.shape].ty, name.0) {
            self.fail(
                "duplicate-parent",
                format!(
                    "this already derives from `{}` through an earlier parent; remove it, or put it first",
                    self.store.text(name.0)
                ),
            );
            return;
        }
        let current = self.current(draft);
        let problems = self.problems.len();
        let Merge { shape, positions } = self.merge(draft.shape, class.shape, name.0);
        draft.shape = shape;
        self.store.spend(class.values.len());
        match positions {
            None => draft.values.extend_from_slice(&class.values),
            Some(positions) => self.overlay(draft, class, &positions),
        }
        draft.checks.extend_from_slice(&class.checks);
        let mut resolver = self.resolver(bindings, current);
        self.resolve_draft(draft, &mut resolver);
        self.blame(problems, || ErrorFrame::Class(name.0));
    }

    /// Copies a parent's fields over those of the same name.
    fn overlay(&mut self, draft: &mut Draft, class: &ClassData, positions: &[u32]) {
        for (source, (&value, &position)) in class.values.iter().zip(positions).enumerate() {
            let Some(held) = draft.values.get_mut(position as usize) else {
                draft.values.push(value);
                continue;
            };
            let field = self.shapes[draft.shape].layout.fields[position as usize];
            let ty = self.shapes[class.shape].layout.fields[source].ty;
            *held = if ty == field.ty {
                value
            } else {
                self.for_field(value, field.ty)
                    .unwrap_or_else(|| self.redeclared(field, ty))
            };
        }
    }

    #[cold]
    pub(crate) fn redeclared(&mut self, field: FieldSlot, ty: Type) -> Value {
        let name = self.store.text(field.name);
        let first = self.store.a_type(field.ty);
        let second = self.store.a_type(ty);
        self.fail(
            "type-mismatch",
            format!("the field `{name}` is already {first}, and cannot become {second}"),
        )
    }

    /// Substitutes into a draft's name, fields and checks, in that order.
    #[inline]
    pub(crate) fn resolve_draft(&mut self, draft: &mut Draft, r: &mut Resolver) {
        draft.name = self.resolve(draft.name, r);
        for (position, held) in draft
            .values
            .iter_mut()
            .enumerate()
            .filter(|(_, held)| held.is_open())
        {
            *held = self.resolve_field(*held, draft.shape, position, r);
        }
        self.resolve_checks(&mut draft.checks, r);
    }

    #[inline]
    pub(super) fn resolve_field(
        &mut self,
        held: Value,
        shape: ShapeId,
        position: usize,
        r: &mut Resolver,
    ) -> Value {
        let problems = self.problems.len();
        let value = self.resolve(held, r);
        if value == held {
            return held;
        }
        let field = self.shapes[shape].layout.fields[position];
        let value = self
            .for_field(value, field.ty)
            .unwrap_or_else(|| self.mismatch(field, value));
        self.blame(problems, || ErrorFrame::Field(field.name));
        value
    }

    pub(super) fn resolve_checks(&mut self, checks: &mut [PendingCheck], r: &mut Resolver) {
        for dumps in [false, true] {
            for check in checks
                .iter_mut()
                .filter(|check| dumps == (check.condition == Value::NONE))
            {
                check.condition = self.resolve(check.condition, r);
                check.message = self.resolve(check.message, r);
            }
        }
    }

    #[cold]
    fn mismatch(&mut self, field: FieldSlot, value: Value) -> Value {
        self.wrong_type(
            &format!("the field `{}`", self.store.text(field.name)),
            field.ty,
            value,
        )
    }

    /// Reports that `value` cannot stand for `what`, which has the type `wanted`.
    #[cold]
    pub(crate) fn wrong_type(&mut self, what: &str, wanted: Type, value: Value) -> Value {
        let wanted = self.store.a_type(wanted);
        let found = self.store.a_type(self.store.type_of(value));
        self.fail(
            "type-mismatch",
            format!("{what} is {wanted}, but `{}` is {found}", self.show(value)),
        )
    }

    /// Carries out a `let`, and returns the field that it sets. If there is none, the record `verb` no such field.
    pub(crate) fn assign(
        &mut self,
        draft: &mut Draft,
        assignment: &Let,
        verb: &str,
    ) -> Option<FieldSlot> {
        let Some(position) = self.shapes[draft.shape].layout.position(assignment.field) else {
            self.place = assignment.field_site;
            let owner = if draft.name.is_string() {
                format!("`{}`", self.store.text(draft.name))
            } else {
                "this record".to_owned()
            };
            self.no_such_field(draft.shape, assignment.field, &format!("{owner} {verb}"));
            return None;
        };
        self.place = assignment.value_site;
        let field = self.shapes[draft.shape].layout.fields[position];
        let held = draft.values[position];
        let value = match assignment.mode {
            LetMode::Replace if assignment.bits.is_empty() => {
                self.not_itself(field, assignment.value)
            }
            LetMode::Replace => self.with_bits(field, held, assignment),
            _ => self.extended(field, held, assignment, self.current(draft)),
        };
        draft.values[position] = self
            .for_field(value, field.ty)
            .unwrap_or_else(|| self.mismatch(field, value));
        self.note_misfit(value, field.ty, field.name, false);
        Some(field)
    }

    #[cold]
    pub(crate) fn no_such_field(&mut self, shape: ShapeId, name: Value, lead: &str) {
        if !self.is_broken(self.shapes[shape].ty) {
            let shape = self.seal(shape);
            self.fail_about(
                "unknown-field",
                format!("{lead} no field `{}`", self.store.text(name)),
                ErrorDetail::Field(shape, name),
            );
        }
    }

    fn not_itself(&mut self, field: FieldSlot, value: Value) -> Value {
        if self.store.of_kind(value, ValueKind::Var) != Some(&[field.name]) {
            return value;
        }
        self.fail(
            "self-reference",
            format!(
                "`{}` is set to itself; here that name means the field",
                self.store.text(field.name)
            ),
        )
    }

    fn with_bits(&mut self, field: FieldSlot, held: Value, assignment: &Let) -> Value {
        let name = |machine: &Machine| machine.store.text(field.name).into_owned();
        let Some(width) = self.store.width(field.ty) else {
            return self.fail(
                "bit-range",
                format!(
                    "`{}` is {}, and only `bits` take a bit range",
                    name(self),
                    self.store.a_type(field.ty)
                ),
            );
        };
        let ty = self.store.bits_type(assignment.bits.len() as u32);
        let Some(value) = self.cast(assignment.value, ty) else {
            return self.wrong_type(
                &format!("this range of `{}`", name(self)),
                ty,
                assignment.value,
            );
        };
        self.note_misfit(assignment.value, ty, field.name, true);
        // Each stretch of rising bits: where it goes, where it comes from, and its length.
        let mut pieces: smallvec::SmallVec<[(u32, u32, u32); 4]> = smallvec::SmallVec::new();
        let mut source = 0;
        for stretch in assignment.bits.chunk_by(|&low, &high| low + 1 == high) {
            pieces.push((stretch[0], source, stretch.len() as u32));
            source += stretch.len() as u32;
        }
        pieces.sort_unstable();
        let mut built = BitsBuilder::default();
        let mut next = 0;
        for (target, source, len) in pieces {
            if target < next || target + len > width {
                self.place = assignment.field_site;
                let fault = if target < next {
                    format!("bit {target} is set twice")
                } else {
                    format!("bit {} is out of range", target + len - 1)
                };
                return self.fail(
                    "bit-range",
                    format!("{fault}; `{}` is a `bits<{width}>`", name(self)),
                );
            }
            built.push_part(&self.store, held, next, target - next, None);
            built.push_part(&self.store, value, source, len, None);
            next = target + len;
        }
        built.push_part(&self.store, held, next, width - next, None);
        built.finish(&mut self.store)
    }

    /// The result of `let append` or `let prepend`.
    fn extended(
        &mut self,
        field: FieldSlot,
        held: Value,
        assignment: &Let,
        current: Current,
    ) -> Value {
        if !assignment.bits.is_empty() {
            return self.fail("bit-range", "`append` and `prepend` take no bit range");
        }
        let op = match self.store.type_kind(field.ty) {
            _ if held == Value::UNSET => return assignment.value,
            TypeKind::List(_) => Op::ListConcat,
            TypeKind::String => Op::StrConcat,
            TypeKind::Dag => Op::Con,
            _ => {
                let name = self.store.text(field.name);
                let ty = self.store.a_type(field.ty);
                return self.fail(
                    "type-mismatch",
                    format!("only a list, string or dag can be extended, but `{name}` is {ty}"),
                );
            }
        };
        let added = self
            .cast(assignment.value, field.ty)
            .unwrap_or_else(|| self.mismatch(field, assignment.value));
        let operands = if assignment.mode == LetMode::Append {
            [held, added]
        } else {
            [added, held]
        };
        self.apply(op, field.ty, &operands, current, false)
    }
}
