//! Operators on 64-bit integers, which wrap around.

use super::{Operator, OperatorCall, operator};
use crate::evaluator::{Evaluator, Want, WrittenOperation};
use crate::machine::Machine;
use crate::value::{Type, Value};

pub(super) const ADD: Operator = operator(
    "!add(a, b, ...) -> int",
    "The sum of the operands.",
    many,
    |m, call| binary(m, call, |a, b| Ok(a.wrapping_add(b))),
);

pub(super) const SUB: Operator = operator("!sub(a, b) -> int", "`a` minus `b`.", two, |m, call| {
    binary(m, call, |a, b| Ok(a.wrapping_sub(b)))
});

pub(super) const MUL: Operator = operator(
    "!mul(a, b, ...) -> int",
    "The product of the operands.",
    many,
    |m, call| binary(m, call, |a, b| Ok(a.wrapping_mul(b))),
);

pub(super) const DIV: Operator = operator(
    "!div(a, b) -> int",
    "`a` divided by `b`, rounded toward zero.",
    two,
    |m, call| {
        binary(m, call, |a, b| match b {
            0 => Err(format!("division by zero in `!div({a}, 0)`")),
            _ => a
                .checked_div(b)
                .ok_or_else(|| format!("`!div({a}, {b})` does not fit in 64 bits")),
        })
    },
);

pub(super) const AND: Operator = operator(
    "!and(a, b, ...) -> int",
    "The bits that are set in every operand. If `a` is 0, the rest is not evaluated.",
    many,
    |m, call| binary(m, call, |a, b| Ok(a & b)),
);

pub(super) const OR: Operator = operator(
    "!or(a, b, ...) -> int",
    "The bits that are set in any operand. If `a` is -1, the rest is not evaluated.",
    many,
    |m, call| binary(m, call, |a, b| Ok(a | b)),
);

pub(super) const XOR: Operator = operator(
    "!xor(a, b, ...) -> int",
    "The bits that are set in an odd number of operands.",
    many,
    |m, call| binary(m, call, |a, b| Ok(a ^ b)),
);

pub(super) const SHL: Operator = operator(
    "!shl(a, count) -> int",
    "`a` shifted left by 0 to 63 bits.",
    two,
    |m, call| binary(m, call, |a, count| Ok(a << shift_count(count)?)),
);

pub(super) const SRA: Operator = operator(
    "!sra(a, count) -> int",
    "`a` shifted right by 0 to 63 bits, keeping its sign.",
    two,
    |m, call| binary(m, call, |a, count| Ok(a >> shift_count(count)?)),
);

pub(super) const SRL: Operator = operator(
    "!srl(a, count) -> int",
    "`a` shifted right by 0 to 63 bits, filled with zeros.",
    two,
    |m, call| {
        binary(m, call, |a, count| {
            Ok((a as u64 >> shift_count(count)?) as i64)
        })
    },
);

pub(super) const NOT: Operator = operator(
    "!not(a) -> int",
    "1 if `a` is 0, and 0 otherwise.",
    one,
    |m, call| Some(Value::small(u32::from(m.store.as_number(call[0])? == 0))),
);

pub(super) const LOGTWO: Operator = operator(
    "!logtwo(a) -> int",
    "The position of the highest set bit of `a`, which must be positive.",
    one,
    |m, call| {
        let number = m.store.as_number(call[0])?;
        Some(number.checked_ilog2().map_or_else(
            || {
                m.fail(
                    "operator",
                    format!("`!logtwo` needs a positive number, but got {number}"),
                )
            },
            Value::small,
        ))
    },
);

fn one(e: &mut Evaluator, w: &WrittenOperation) -> Value {
    e.call(w, Type::INT, [Want::ANY])
}

fn two(e: &mut Evaluator, w: &WrittenOperation) -> Value {
    e.checked_call(w, Type::INT, [Want::like(Type::INT); 2])
}

fn many(e: &mut Evaluator, w: &WrittenOperation) -> Value {
    e.chain(w, Type::INT)
}

#[inline]
fn binary(
    m: &mut Machine,
    call: &OperatorCall,
    compute: impl Fn(i64, i64) -> Result<i64, String>,
) -> Option<Value> {
    Some(
        match compute(m.store.as_number(call[0])?, m.store.as_number(call[1])?) {
            Ok(result) => m.store.int(result),
            Err(message) => m.fail("operator", message),
        },
    )
}

fn shift_count(count: i64) -> Result<i64, String> {
    if (0..64).contains(&count) {
        Ok(count)
    } else {
        Err(format!("a shift count must be 0 to 63, but it is {count}"))
    }
}
