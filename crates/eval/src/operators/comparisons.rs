//! Comparisons. Numbers compare with their sign, strings byte by byte, and records by identity.

use std::cmp::Ordering;

use super::{Op, Operator, OperatorCall, operator};
use crate::evaluator::{Evaluator, Want, WrittenOperation};
use crate::machine::Machine;
use crate::value::{Store, Type, Value, ValueKind};

pub(super) const EQ: Operator = operator(
    "!eq(a, b) -> bit",
    "Whether two numbers, strings or records are the same.",
    check,
    |m, call| equal(&m.store, call[0], call[1]).map(Value::bit),
);

pub(super) const NE: Operator = operator(
    "!ne(a, b) -> bit",
    "Whether two numbers, strings or records differ.",
    check,
    |m, call| equal(&m.store, call[0], call[1]).map(|equal| Value::bit(!equal)),
);

pub(super) const LT: Operator = operator(
    "!lt(a, b) -> bit",
    "Whether the number or string `a` comes before `b`.",
    check,
    |m, call| ordered(m, call, Ordering::is_lt),
);

pub(super) const LE: Operator = operator(
    "!le(a, b) -> bit",
    "Whether the number or string `a` comes before `b` or equals it.",
    check,
    |m, call| ordered(m, call, Ordering::is_le),
);

pub(super) const GT: Operator = operator(
    "!gt(a, b) -> bit",
    "Whether the number or string `a` comes after `b`.",
    check,
    |m, call| ordered(m, call, Ordering::is_gt),
);

pub(super) const GE: Operator = operator(
    "!ge(a, b) -> bit",
    "Whether the number or string `a` comes after `b` or equals it.",
    check,
    |m, call| ordered(m, call, Ordering::is_ge),
);

fn check(e: &mut Evaluator, w: &WrittenOperation) -> Value {
    let Some([left, right]) = e.operands(w) else {
        return Value::POISON;
    };
    let left = e.operand(
        left,
        if matches!(w.op, Op::Eq | Op::Ne) {
            Want::COMPARABLE
        } else {
            Want::ORDERED
        },
    );
    let right = e.operand(right, Want::like(e.m.store.type_of(left)));
    if e.suits(w, Type::BIT) {
        e.apply(w, Type::BIT, &[left, right])
    } else {
        Value::POISON
    }
}

#[inline]
pub(super) fn order(store: &Store, left: Value, right: Value) -> Option<Ordering> {
    if left.is_string() {
        return Some(store.bytes(left).cmp(store.as_bytes(right)?));
    }
    Some(store.as_number(left)?.cmp(&store.as_number(right)?))
}

#[inline]
pub(super) fn equal(store: &Store, left: Value, right: Value) -> Option<bool> {
    match store.kind(left) {
        ValueKind::String => right
            .is_string()
            .then(|| left.formatted(false) == right.formatted(false)),
        ValueKind::Def => (store.kind(right) == ValueKind::Def).then_some(left == right),
        _ => order(store, left, right).map(Ordering::is_eq),
    }
}

fn ordered(m: &mut Machine, call: &OperatorCall, holds: fn(Ordering) -> bool) -> Option<Value> {
    order(&m.store, call[0], call[1]).map(holds).map(Value::bit)
}
