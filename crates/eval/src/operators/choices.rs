//! Operators that choose one of several values.

use super::{Op, Operator, OperatorCall, operator};
use crate::evaluator::{Evaluator, Want, WrittenOperation};
use crate::hir::{Expr, ExprKind};
use crate::machine::Machine;
use crate::value::{Type, Value};

pub(super) const IF: Operator = operator(
    "!if(condition, then, otherwise)",
    "`then` if the condition is not 0, and `otherwise` if it is.",
    |e, w| {
        let Some([condition, then, otherwise]) = e.operands(w) else {
            return Value::POISON;
        };
        let operands = [
            e.value(condition, None),
            e.value(then, w.expected),
            e.value(otherwise, w.expected),
        ];
        common_type(e, w, &operands[1..]).map_or(Value::POISON, |ty| e.apply(w, ty, &operands))
    },
    |m, call| {
        Some(if m.store.as_number(call[0])? != 0 {
            call[1]
        } else {
            call[2]
        })
    },
);

pub(super) const COND: Operator = operator(
    "!cond(condition: value, ...)",
    "The value of the first condition that is not 0. One must hold, so end with `true: value`.",
    |e, w| {
        let cases: Vec<_> = w
            .operation
            .operands
            .iter()
            .map(|case| self::case(e, w, case, |e, condition| e.value(condition, None)))
            .collect();
        choose(e, w, &cases)
    },
    fold_cond,
);

pub(super) const SWITCH: Operator = operator(
    "!switch(key, case: value, ..., default)",
    "The value of the first case that equals `key`, or else the default. New after LLVM 22.",
    |e, w| {
        let [key, cases @ .., default] = &*w.operation.operands else {
            return e.wrong_count(w);
        };
        if cases.is_empty() || matches!(default.kind, ExprKind::Case(_)) {
            return e.wrong_count(w);
        }
        let key = e.operand(key, Want::COMPARABLE);
        let equals_key = |e: &mut Evaluator, label: &Expr| {
            let label = e.operand(label, Want::like(e.m.store.type_of(key)));
            e.m.apply(Op::Eq, Type::BIT, &[key, label], e.current(), false)
        };
        let mut cases: Vec<_> = cases
            .iter()
            .map(|case| self::case(e, w, case, equals_key))
            .collect();
        cases.push([Value::small(1), e.value(default, w.expected)]);
        choose(e, w, &cases)
    },
    |_, _| None,
);

fn case(
    e: &mut Evaluator,
    w: &WrittenOperation,
    case: &Expr,
    condition: impl Fn(&mut Evaluator, &Expr) -> Value,
) -> [Value; 2] {
    match &case.kind {
        ExprKind::Case(parts) => [condition(e, &parts[0]), e.value(&parts[1], w.expected)],
        _ => {
            e.value(case, Some(Type::NONE));
            [e.fail(case.span, "operator", "expected `:` and a value after this"); 2]
        }
    }
}

fn choose(e: &mut Evaluator, w: &WrittenOperation, cases: &[[Value; 2]]) -> Value {
    if cases.is_empty() {
        return e.wrong_count(w);
    }
    let values: Vec<_> = cases.iter().map(|case| case[1]).collect();
    common_type(e, w, &values).map_or(Value::POISON, |ty| {
        e.apply(
            &WrittenOperation { op: Op::Cond, ..*w },
            ty,
            cases.as_flattened(),
        )
    })
}

fn common_type(e: &mut Evaluator, w: &WrittenOperation, values: &[Value]) -> Option<Type> {
    let common = e.common_type(values, |_| w.operation.span, "the choices")?;
    common.some().or_else(|| {
        e.fail(
            w.operation.span,
            "type-mismatch",
            "every choice is `?`, so the result has no type",
        );
        None
    })
}

fn fold_cond(m: &mut Machine, call: &OperatorCall) -> Option<Value> {
    for case in call.operands.chunks_exact(2) {
        if m.store.as_number(case[0])? != 0 {
            return m
                .convert(case[1], call.ty)
                .or_else(|| Some(unconverted_choice(m, case[1], call.ty)));
        }
    }
    Some(m.fail(
        "operator",
        "no condition of this `!cond` is true; end it with `true: value`",
    ))
}

/// The result of a `!cond` whose chosen value cannot be converted yet, which llvm-tblgen does not survive.
#[cold]
fn unconverted_choice(m: &mut Machine, chosen: Value, ty: Type) -> Value {
    let shown = m.show_up_to(chosen, 60);
    let wanted = m.store.type_name(ty);
    m.warn_of_crash(&format!(
        "a `!cond` that chooses `{shown}` before that can be converted to its type, `{wanted}`; \
         write `!cast<{wanted}>(...)` around that value, or use `!if`"
    ));
    m.cast(chosen, ty).unwrap_or(chosen)
}
