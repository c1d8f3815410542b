//! Values in general, and pastes.

use smallvec::SmallVec;

use super::Evaluator;
use crate::facts::ValueFact;
use crate::hir::{Expr, ExprKind, Span};
use crate::operators::Op;
use crate::value::{Type, Value};

impl Evaluator<'_> {
    /// `expected` is the type that the place asks for. [`Type::NONE`] means that an error hid it.
    #[inline]
    pub(crate) fn value(&mut self, expr: &Expr, expected: Option<Type>) -> Value {
        self.evaluate(expr, expected, false)
    }

    /// A value in a def's name, where a word that is no variable stands for itself.
    pub(super) fn name_value(&mut self, expr: &Expr) -> Value {
        self.evaluate(expr, Some(Type::STRING), true)
    }

    #[inline]
    pub(super) fn evaluate(&mut self, expr: &Expr, expected: Option<Type>, spelled: bool) -> Value {
        match expr.kind {
            ExprKind::Name => self.name(expr.span, expected, spelled),
            ExprKind::Int(number) => self.m.store.int(number),
            ExprKind::String => self.string(expr.span),
            ExprKind::Binary(number) => self.binary(expr.span, number),
            ExprKind::Code => self.code(expr.span),
            ExprKind::Unset => Value::UNSET,
            ExprKind::Missing => Value::POISON,
            _ => {
                let value = crate::deeper(|| self.compound(expr, expected, spelled));
                self.note_value(expr.span, value);
                value
            }
        }
    }

    fn compound(&mut self, expr: &Expr, expected: Option<Type>, spelled: bool) -> Value {
        match &expr.kind {
            ExprKind::Instance(call) => self.instance(call),
            ExprKind::Bits(elements) => self.bits(elements),
            ExprKind::List(elements, ty) => self.list(expr.span, elements, ty.as_deref(), expected),
            ExprKind::Dag(parts) => self.dag(parts),
            ExprKind::Operation(operation) => self.operation(operation, expected),
            ExprKind::Paste(pieces, trailing) => self.paste(pieces, *trailing, expected, spelled),
            ExprKind::Field(record, field) => {
                let record = self.evaluate(record, expected, spelled);
                field.map_or(Value::POISON, |field| self.field_of(record, field))
            }
            ExprKind::BitSlice(slice) => {
                let value = self.evaluate(&slice.value, expected, spelled);
                self.bit_slice(expr.span, value, slice)
            }
            ExprKind::ListSlice(slice) => {
                let list = self.evaluate(&slice.value, expected, spelled);
                self.list_slice(expr.span, list, slice)
            }
            _ => self.fail(expr.span, "operator", "expected a value here, not a case"),
        }
    }

    #[inline]
    pub(super) fn note_value(&mut self, span: Span, value: Value) {
        if let Some(facts) = &mut self.facts {
            facts.values.push(ValueFact {
                span,
                value,
                within: self.within,
            });
        }
    }

    /// `a # b # c` is `a # (b # c)`. After a list comes a value, and after anything else a name.
    fn paste(
        &mut self,
        pieces: &[Expr],
        trailing: bool,
        mut expected: Option<Type>,
        mut spelled: bool,
    ) -> Value {
        let mut values: SmallVec<[Value; 8]> = SmallVec::new();
        for (position, piece) in pieces.iter().enumerate() {
            let mut value = self.evaluate(piece, expected, spelled);
            if value == Value::POISON {
                // Either could follow, and neither may add an error.
                expected = Some(Type::NONE);
                spelled = true;
            } else if self.is_list(value) {
                spelled = false;
            } else if position + 1 < pieces.len() || trailing {
                value = self.as_text(piece.span, value);
                expected = None;
                spelled = true;
            }
            values.push(value);
        }
        if trailing && values.last().is_some_and(|&last| !self.is_list(last)) {
            values.push(self.m.store.name(""));
        }
        let mut result = values.pop().unwrap_or(Value::POISON);
        for (position, left) in values.into_iter().enumerate().rev() {
            let span = pieces.get(position + 1).unwrap_or(&pieces[position]).span;
            let (op, right) = if self.is_list(left) {
                (Op::ListConcat, result)
            } else {
                (Op::StrConcat, self.as_text(span, result))
            };
            result = self.m.apply(
                op,
                self.m.store.type_of(left),
                &[left, right],
                self.current(),
                false,
            );
        }
        result
    }

    fn is_list(&self, value: Value) -> bool {
        self.m
            .store
            .element_type(self.m.store.type_of(value))
            .is_some()
    }

    fn as_text(&mut self, span: Span, value: Value) -> Value {
        match value {
            Value::UNSET => self.fail(span, "type-mismatch", "`?` cannot be pasted"),
            _ if self.m.store.type_of(value) == Type::STRING => value,
            _ => self
                .m
                .apply(Op::Cast, Type::STRING, &[value], self.current(), false),
        }
    }

    /// The type that all of `values` have, or [`Type::NONE`] if all are `?`.
    pub(crate) fn common_type(
        &mut self,
        values: &[Value],
        span_of: impl Fn(usize) -> Span,
        what: &str,
    ) -> Option<Type> {
        if values.contains(&Value::POISON) {
            return None;
        }
        let mut common = Type::NONE;
        for (position, &value) in values
            .iter()
            .enumerate()
            .filter(|&(_, &value)| value != Value::UNSET)
        {
            let ty = self.m.store.type_of(value);
            let Some(joined) = common
                .some()
                .map_or(Some(ty), |common| self.m.join(common, ty))
            else {
                let one = self.m.store.a_type(common);
                let other = self.m.store.a_type(ty);
                self.fail(
                    span_of(position),
                    "type-mismatch",
                    format!("{what} need a common type, but there is {one} and {other}"),
                );
                return None;
            };
            common = joined;
        }
        Some(common)
    }
}
