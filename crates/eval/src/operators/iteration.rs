//! Operators that evaluate their last operand for each element of a list.

use super::comparisons::order;
use super::{Op, Operator, OperatorCall, operator};
use crate::evaluator::{Evaluator, Want, WrittenOperation};
use crate::machine::Machine;
use crate::value::{Type, Value, ValueKind};

pub(super) const FOREACH: Operator = operator(
    "!foreach(variable, list, value)",
    "The list of `value` for each element. On a dag, it maps the operator and every argument, in nested dags too.",
    check_mapping,
    |m, call| match m.store.kind(call[1]) {
        ValueKind::Dag => Some(map_dag(m, call, call[1])),
        _ => each(m, call).map(|results| collect(m, call, &results)),
    },
);

pub(super) const FILTER: Operator = operator(
    "!filter(variable, list, condition) -> list",
    "The elements for which the condition is not 0.",
    check_mapping,
    |m, call| {
        let mut kept = Vec::new();
        for item in m.store.as_list(call[1])?.to_vec() {
            let verdict = body(m, call, item);
            if verdict == Value::POISON {
                return Some(verdict);
            }
            if m.store.as_number(verdict)? != 0 {
                kept.push(item);
            }
        }
        Some(collect(m, call, &kept))
    },
);

pub(super) const SORT: Operator = operator(
    "!sort(variable, list, key) -> list",
    "The elements in rising order of their keys, which are all numbers or all strings. Equal ones keep their order. New after LLVM 22.",
    check_mapping,
    |m, call| {
        let keys = each(m, call)?;
        if keys.contains(&Value::POISON) || !m.store.spend(20 * keys.len()) {
            return Some(Value::POISON);
        }
        if !keys
            .iter()
            .all(|&key| order(&m.store, keys[0], key).is_some())
        {
            return None;
        }
        let mut keyed: Vec<_> = keys
            .into_iter()
            .zip(m.store.words(call[1]).iter().copied())
            .collect();
        keyed.sort_by(|left, right| {
            order(&m.store, left.0, right.0).unwrap_or(std::cmp::Ordering::Equal)
        });
        Some(collect(
            m,
            call,
            &keyed
                .into_iter()
                .map(|(_, item)| item)
                .collect::<Vec<Value>>(),
        ))
    },
);

pub(super) const FOLDL: Operator = operator(
    "!foldl(start, list, accumulator, variable, value)",
    "Starts with `start`, and for each element replaces the accumulator by `value`, which must have the type of `start`.",
    check_fold,
    |m, call| {
        let items = m.store.as_list(call[1])?.to_vec();
        Some(items.into_iter().fold(call[0], |so_far, item| {
            m.substitute(call[4], &[(call[2], so_far), (call[3], item)], call.current)
        }))
    },
);

fn check_mapping(e: &mut Evaluator, w: &WrittenOperation) -> Value {
    let Some([variable, source, body]) = e.operands(w) else {
        return Value::POISON;
    };
    let maps = w.op == Op::Foreach;
    let mut source = e.operand(source, if maps { Want::LIST_OR_DAG } else { Want::LIST });
    let source_type = e.m.store.type_of(source);
    let element = e.m.store.element_type(source_type).unwrap_or(source_type);
    let is_dag = source_type == Type::DAG;
    let wanted_element = w.expected.and_then(|ty| {
        if ty == Type::NONE {
            Some(ty)
        } else {
            e.m.store.element_type(ty)
        }
    });
    if source != Value::POISON && (is_dag || wanted_element.is_none()) && !e.suits(w, source_type) {
        source = Value::POISON;
    }
    let want = match w.op {
        Op::Foreach if is_dag => Want::ANY,
        Op::Foreach => Want::TYPED.expecting(wanted_element),
        Op::Filter => Want::ANY.expecting(wanted_element.map(|_| Type::INT)),
        _ => Want::ORDERED,
    };
    let ([name], body) = e.with_variables([(variable, element)], |e| e.operand(body, want));
    let ty = if maps && !is_dag {
        e.m.store.list_type(e.m.store.type_of(body))
    } else {
        source_type
    };
    e.apply(w, ty, &[name, source, body])
}

fn check_fold(e: &mut Evaluator, w: &WrittenOperation) -> Value {
    let Some([start, list, accumulator, variable, step]) = e.operands(w) else {
        return Value::POISON;
    };
    let start = e.operand(start, Want::TYPED);
    let list = e.operand(list, Want::LIST);
    let ty = e.m.store.type_of(start);
    let element =
        e.m.store
            .element_type(e.m.store.type_of(list))
            .unwrap_or_default();
    let (names, mut body) = e.with_variables([(accumulator, ty), (variable, element)], |e| {
        e.operand(step, Want::TYPED)
    });
    if start != Value::POISON && body != Value::POISON && e.m.store.type_of(body) != ty {
        let wanted = e.m.store.a_type(ty);
        let found = e.m.store.a_type(e.m.store.type_of(body));
        body = e.fail(
            step.span,
            "type-mismatch",
            format!(
                "this must be exactly {wanted}, like the start of the `!foldl`, but it is {found}"
            ),
        );
    }
    e.apply(w, ty, &[start, list, names[0], names[1], body])
}

fn body(m: &mut Machine, call: &OperatorCall, item: Value) -> Value {
    m.substitute(call[2], &[(call[0], item)], call.current)
}

fn each(m: &mut Machine, call: &OperatorCall) -> Option<Vec<Value>> {
    let mut items = m.store.as_list(call[1])?.to_vec();
    for item in items.iter_mut() {
        *item = body(m, call, *item);
    }
    Some(items)
}

fn collect(m: &mut Machine, call: &OperatorCall, items: &[Value]) -> Value {
    m.store
        .list(m.store.element_type(call.ty).unwrap_or_default(), items)
}

fn map_dag(m: &mut Machine, call: &OperatorCall, dag: Value) -> Value {
    if !m.store.spend(8) {
        return Value::POISON;
    }
    let mut words = m.store.words(dag).to_vec();
    for (position, part) in words.iter_mut().step_by(2).enumerate() {
        *part = if position > 0 && m.store.kind(*part) == ValueKind::Dag {
            crate::deeper(|| map_dag(m, call, *part))
        } else {
            body(m, call, *part)
        };
    }
    m.store.compound(ValueKind::Dag, Type::DAG, &words)
}
