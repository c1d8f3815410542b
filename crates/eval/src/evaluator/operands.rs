//! What the operators share in checking their operands.

use super::Evaluator;
use crate::hir::{Expr, Operation, Span, TypeKind};
use crate::machine::Machine;
use crate::operators::{Notation, Op, REMOVED};
use crate::value::{Type, Value};

/// An operation as it is written.
#[derive(Clone, Copy)]
pub(crate) struct WrittenOperation<'a> {
    pub op: Op,
    pub operation: &'a Operation,
    pub expected: Option<Type>,
}

/// What an operand may be.
#[derive(Clone, Copy)]
pub(crate) struct Want {
    /// Empty where the expected type says it.
    what: &'static str,
    accepts: fn(&mut Machine, Type) -> bool,
    unset: bool,
    expected: Option<Type>,
}

fn is_number(m: &mut Machine, ty: Type) -> bool {
    m.is_convertible(ty, Type::INT)
}

fn is_list(m: &mut Machine, ty: Type) -> bool {
    m.store.element_type(ty).is_some()
}

impl Want {
    pub(crate) const TYPED: Want = Want::new("a value with a type", |_, _| true);
    pub(crate) const ANY: Want = Want::TYPED.or_unset();
    pub(crate) const INT: Want = Want::new("an `int`", |_, ty| ty == Type::INT);
    pub(crate) const STRING: Want = Want::new("a `string`", |_, ty| ty == Type::STRING);
    pub(crate) const STRINGS: Want = Want::new("a `list<string>`", |m, ty| {
        m.store.element_type(ty) == Some(Type::STRING)
    });
    pub(crate) const LIST: Want = Want::new("a list", is_list);
    pub(crate) const KEY: Want = Want::new("an index or a name", |_, ty| {
        ty == Type::INT || ty == Type::STRING
    });
    pub(crate) const INT_OR_LIST: Want = Want::new("an `int` or a list", |m, ty| {
        ty == Type::INT || is_list(m, ty)
    });
    pub(crate) const LIST_OR_DAG: Want =
        Want::new("a list or a dag", |m, ty| ty == Type::DAG || is_list(m, ty));
    pub(crate) const ORDERED: Want = Want::new("a number or a string", |m, ty| {
        ty == Type::STRING || is_number(m, ty)
    });
    pub(crate) const INDICES: Want = Want::new("an `int` or a `list<int>`", |m, ty| {
        m.store.element_type(ty).unwrap_or(ty) == Type::INT
    });
    pub(crate) const SIZED: Want = Want::new("a list, a string or a dag", |m, ty| {
        ty == Type::STRING || ty == Type::DAG || is_list(m, ty)
    });
    pub(crate) const COMPARABLE: Want = Want::new("a number, a string or a record", |m, ty| {
        ty == Type::STRING || is_number(m, ty) || m.store.is_record_type(ty)
    });
    pub(crate) const JOINABLE: Want = Want::new("a list of strings or numbers", |m, ty| {
        m.store
            .element_type(ty)
            .is_some_and(|element| element == Type::STRING || is_number(m, element))
    });

    const fn new(what: &'static str, accepts: fn(&mut Machine, Type) -> bool) -> Want {
        Want {
            what,
            accepts,
            unset: false,
            expected: None,
        }
    }

    /// A value that has a type in common with `ty`.
    pub(crate) const fn like(ty: Type) -> Want {
        Want::new("", |_, _| true).expecting(Some(ty))
    }

    pub(crate) const fn or_unset(self) -> Want {
        Want {
            unset: true,
            ..self
        }
    }

    pub(crate) const fn expecting(self, expected: Option<Type>) -> Want {
        Want { expected, ..self }
    }
}

impl Evaluator<'_> {
    pub(super) fn operation(&mut self, operation: &Operation, expected: Option<Type>) -> Value {
        let Some(op) = operation.op.or_else(|| self.unknown_operator(operation)) else {
            return Value::POISON;
        };
        let takes_type = op == Op::GetDagOp
            || matches!(
                op.info().notation,
                Notation::ResultType | Notation::TypeOperand
            );
        if let Some(ty) = operation.ty.as_ref().filter(|_| !takes_type) {
            self.fail(
                ty.span,
                "operator",
                format!("`!{}` takes no type", op.info().name),
            );
        }
        self.require_version(Span::token(operation.span.start), "", op.first_version());
        (op.info().check)(
            self,
            &WrittenOperation {
                op,
                operation,
                expected,
            },
        )
    }

    /// Warns of syntax that the root's LLVM does not have yet. The message quotes `keyword` and the span.
    #[inline]
    pub(super) fn require_version(&mut self, span: Span, keyword: &str, first_version: u32) {
        let version = self.m.store.language.version;
        if version < first_version {
            let written = self.source.text(span);
            let message = format!(
                "`{keyword}{written}` needs LLVM {first_version}, and this root is built with LLVM {version}"
            );
            let site = self.site(span);
            let place = std::mem::replace(&mut self.m.place, site);
            self.m.report(
                crate::Severity::Warning,
                "newer-syntax",
                message,
                crate::machine::problem::ErrorDetail::Nothing,
            );
            self.m.place = place;
        }
    }

    /// Reports the name. For a removed operator, evaluation goes on with its successor.
    #[cold]
    fn unknown_operator(&mut self, operation: &Operation) -> Option<Op> {
        let span = Span::token(operation.span.start);
        let name = &self.source.word(operation.span)[1..];
        if let Some(&(_, successor)) = REMOVED.iter().find(|&&(old, _)| old == name) {
            let meant = format!("!{}", successor.info().name);
            let message = format!("`!{name}` was removed in LLVM 22; write `{meant}`");
            self.fail_misspelt(span, "removed-operator", message, Some(&meant));
            return Some(successor);
        }
        let close = crate::spelling::closest(
            name,
            Op::all().map(|op| (op.info().name.as_bytes(), op.info().name)),
        );
        let hint = close
            .map(|close| format!("; did you mean `!{close}`?"))
            .unwrap_or_default();
        let meant = close.map(|close| format!("!{close}"));
        self.fail_misspelt(
            span,
            "unknown-name",
            format!("there is no operator `!{name}`{hint}"),
            meant.as_deref(),
        );
        None
    }

    pub(crate) fn operands<'w, const N: usize>(
        &mut self,
        w: &WrittenOperation<'w>,
    ) -> Option<&'w [Expr; N]> {
        <&[Expr; N]>::try_from(&*w.operation.operands)
            .map_err(|_| self.wrong_count(w))
            .ok()
    }

    #[cold]
    pub(crate) fn wrong_count(&mut self, w: &WrittenOperation) -> Value {
        if w.op.bound_positions().is_empty() {
            let plain = w
                .operation
                .operands
                .iter()
                .filter(|operand| !matches!(operand.kind, crate::hir::ExprKind::Case(_)));
            for operand in plain {
                self.value(operand, Some(Type::NONE));
            }
        }
        let count = w.operation.operands.len();
        let signature = w.op.info().signature;
        self.fail(
            Span::token(w.operation.span.start),
            "operator",
            format!("expected `{signature}`, but the number of operands is {count}"),
        )
    }

    pub(crate) fn operand(&mut self, written: &Expr, want: Want) -> Value {
        let value = self.value(written, want.expected);
        let ty = self.m.store.type_of(value);
        let like = want.expected.filter(|_| want.what.is_empty());
        let accepted = match (value, like) {
            (Value::POISON, _) | (_, Some(Type::NONE)) => true,
            (Value::UNSET, _) => want.unset,
            (_, Some(like)) => self.m.join(like, ty).is_some(),
            (_, None) => (want.accepts)(self.m, ty),
        };
        if accepted {
            return value;
        }
        let what = like.map_or_else(|| want.what.to_owned(), |like| self.m.store.a_type(like));
        let found = if value == Value::UNSET {
            "`?`".to_owned()
        } else {
            self.m.store.a_type(ty)
        };
        self.fail(
            written.span,
            "type-mismatch",
            format!("expected {what} here, but this is {found}"),
        )
    }

    pub(crate) fn type_argument(&mut self, w: &WrittenOperation) -> Type {
        let Some(written) = &w.operation.ty else {
            self.fail(
                Span::token(w.operation.span.start),
                "operator",
                format!("expected `{}`, but there is no type", w.op.info().signature),
            );
            return Type::NONE;
        };
        if matches!(written.kind, TypeKind::Code) {
            self.fail(
                written.span,
                "operator",
                "an operator cannot take the type `code`; write `string`",
            );
        }
        self.type_of(written)
    }

    /// Whether a result of type `ty` can stand where the operation does.
    pub(crate) fn suits(&mut self, w: &WrittenOperation, ty: Type) -> bool {
        let Some(expected) = w
            .expected
            .and_then(Type::some)
            .filter(|&expected| ty != Type::NONE && !self.m.is_convertible(ty, expected))
        else {
            return true;
        };
        let expected = self.m.store.a_type(expected);
        let found = self.m.store.a_type(ty);
        self.fail(
            w.operation.span,
            "type-mismatch",
            format!(
                "expected {expected} here, but `!{}` gives {found}",
                w.op.info().name
            ),
        );
        false
    }

    pub(crate) fn apply(&mut self, w: &WrittenOperation, ty: Type, operands: &[Value]) -> Value {
        self.at(w.operation.span);
        if ty == Type::NONE {
            Value::POISON
        } else {
            self.m.apply(w.op, ty, operands, self.current(), false)
        }
    }

    /// An operator with a fixed number of operands and a fixed type.
    pub(crate) fn call<const N: usize>(
        &mut self,
        w: &WrittenOperation,
        ty: Type,
        wants: [Want; N],
    ) -> Value {
        let Some(written) = self.operands::<N>(w) else {
            return Value::POISON;
        };
        let operands: [Value; N] =
            std::array::from_fn(|position| self.operand(&written[position], wants[position]));
        self.apply(w, ty, &operands)
    }

    /// The same, for the operators whose type llvm-tblgen holds against the expected one.
    pub(crate) fn checked_call<const N: usize>(
        &mut self,
        w: &WrittenOperation,
        ty: Type,
        wants: [Want; N],
    ) -> Value {
        let suits = self.suits(w, ty);
        self.call(w, if suits { ty } else { Type::NONE }, wants)
    }

    /// An operator that takes two or more operands of its own type.
    pub(crate) fn chain(&mut self, w: &WrittenOperation, ty: Type) -> Value {
        if w.operation.operands.len() < 2 {
            return self.wrong_count(w);
        }
        let operands: smallvec::SmallVec<[Value; 8]> = w
            .operation
            .operands
            .iter()
            .map(|operand| self.operand(operand, Want::like(ty)))
            .collect();
        if self.suits(w, ty) {
            self.apply_from_right(w, ty, &operands)
        } else {
            Value::POISON
        }
    }

    pub(crate) fn apply_from_right(
        &mut self,
        w: &WrittenOperation,
        ty: Type,
        operands: &[Value],
    ) -> Value {
        operands
            .iter()
            .copied()
            .rev()
            .reduce(|right, left| self.apply(w, ty, &[left, right]))
            .unwrap_or(Value::POISON)
    }
}
