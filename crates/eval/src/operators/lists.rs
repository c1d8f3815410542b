//! Operators on lists, and the subscripts that stand for some.

use super::comparisons::equal;
use super::{Notation, Op, Operator, OperatorCall, operator};
use crate::evaluator::{Evaluator, Want, WrittenOperation};
use crate::hir::Expr;
use crate::machine::Machine;
use crate::value::{Type, Value, ValueKind};

pub(super) const LISTCONCAT: Operator = operator(
    "!listconcat(a, b, ...) -> list",
    "The elements of the lists, one list after another. `a # b` does the same.",
    alike,
    |m, call| {
        let items: smallvec::SmallVec<[Value; 16]> = m
            .store
            .as_list(call[0])?
            .iter()
            .chain(m.store.as_list(call[1])?)
            .copied()
            .collect();
        Some(like(m, call[0], &items))
    },
);

pub(super) const LISTREMOVE: Operator = operator(
    "!listremove(list, unwanted) -> list",
    "The list without the numbers, strings or records that are in `unwanted`.",
    |e, w| {
        if w.operation.operands.len() == 2 {
            alike(e, w)
        } else {
            e.wrong_count(w)
        }
    },
    |m, call| {
        if !m
            .store
            .spend(m.store.as_list(call[0])?.len() * m.store.as_list(call[1])?.len())
        {
            return Some(Value::POISON);
        }
        let wanted = |&item: &Value| {
            !m.store
                .words(call[1])
                .iter()
                .any(|&other| equal(&m.store, item, other) == Some(true))
        };
        let items: Vec<_> = m
            .store
            .words(call[0])
            .iter()
            .copied()
            .filter(wanted)
            .collect();
        Some(like(m, call[0], &items))
    },
);

pub(super) const LISTSPLAT: Operator = operator(
    "!listsplat(value, count) -> list",
    "A list that holds the value `count` times.",
    |e, w| {
        let Some([value, count]) = e.operands(w) else {
            return Value::POISON;
        };
        let operands = [e.operand(value, Want::TYPED), e.operand(count, Want::INT)];
        let ty = e.m.store.list_type(e.m.store.type_of(operands[0]));
        if operands[0] != Value::POISON && e.suits(w, ty) {
            e.apply(w, ty, &operands)
        } else {
            Value::POISON
        }
    },
    |m, call| {
        let element = m.store.type_of(call[0]).some()?;
        let count = m.store.as_int(call[1])?;
        Some(match u128::try_from(count) {
            Ok(count) if m.store.afford_list(count) => {
                m.store.list(element, &vec![call[0]; count as usize])
            }
            Ok(_) => Value::POISON,
            Err(_) => m.fail(
                "operator",
                format!("`!listsplat` cannot make a list of {count} elements"),
            ),
        })
    },
);

pub(super) const LISTFLATTEN: Operator = operator(
    "!listflatten(list) -> list",
    "The elements of a list's lists, as one list. A list of anything else stays as it is.",
    |e, w| {
        of_elements(e, w, |e, element| {
            if e.m.store.element_type(element).is_some() {
                element
            } else {
                e.m.store.list_type(element)
            }
        })
    },
    |m, call| {
        let lists = m.store.as_list(call[0])?;
        let inner = m.store.element_type(m.store.type_of(call[0]))?;
        let Some(element) = m.store.element_type(inner) else {
            return Some(call[0]);
        };
        let length: Option<u128> = lists
            .iter()
            .map(|&list| m.store.as_list(list).map(|items| items.len() as u128))
            .sum();
        if !m.store.afford_list(length?) {
            return Some(Value::POISON);
        }
        let items: Vec<_> = m
            .store
            .words(call[0])
            .iter()
            .flat_map(|&list| m.store.words(list))
            .copied()
            .collect();
        Some(m.store.list(element, &items))
    },
);

pub(super) const HEAD: Operator = operator(
    "!head(list)",
    "The first element of a list, which must have one.",
    |e, w| of_elements(e, w, |_, element| element),
    |m, call| {
        Some(
            m.store
                .as_list(call[0])?
                .first()
                .copied()
                .unwrap_or_else(|| empty(m, call.op)),
        )
    },
);

pub(super) const TAIL: Operator = operator(
    "!tail(list) -> list",
    "A list without its first element, which it must have.",
    |e, w| of_elements(e, w, |e, element| e.m.store.list_type(element)),
    |m, call| {
        Some(
            match m.store.as_list(call[0])?.get(1..).map(<[Value]>::to_vec) {
                Some(items) => like(m, call[0], &items),
                None => empty(m, call.op),
            },
        )
    },
);

pub(super) const SIZE: Operator = operator(
    "!size(value) -> int",
    "How many elements a list has, bytes a string, or arguments a dag.",
    |e, w| e.call(w, Type::INT, [Want::SIZED]),
    |m, call| size(m, call[0]).map(|size| Value::small(size as u32)),
);

pub(super) const EMPTY: Operator = operator(
    "!empty(value) -> int",
    "1 if a list, a string or a dag's arguments are empty, and 0 otherwise.",
    |e, w| e.call(w, Type::INT, [Want::SIZED]),
    |m, call| size(m, call[0]).map(|size| Value::small((size == 0).into())),
);

pub(super) const RANGE: Operator = operator(
    "!range([start], end, [step]) -> list<int>",
    "The numbers from `start` (or 0) up to but without `end`. `!range(list)` gives the list's indices.",
    check_range,
    |m, call| match [0, 1, 2].map(|position| m.store.as_int(call[position]).map(i128::from)) {
        [Some(_), Some(_), Some(0)] => {
            Some(m.fail("operator", "the step of `!range` cannot be zero"))
        }
        [start, end, step] => Some(numbers(m, start?, end?, step?)),
    },
);

pub(super) const ELEMENT: Operator = operator(
    "list[index]",
    "",
    |_, _| Value::POISON,
    |m, call| element(m, call[0], call[1]),
)
.printed(Notation::Infix("[", "]"));

pub(super) const SLICE: Operator = operator("list[indices]", "", |_, _| Value::POISON, fold_slice)
    .printed(Notation::Infix("[", "]"));

pub(super) const THROUGH: Operator = operator(
    "first...last",
    "",
    |_, _| Value::POISON,
    |m, call| {
        let first: i128 = m.store.as_int(call[0])?.into();
        let last: i128 = m.store.as_int(call[1])?.into();
        let step = if first <= last { 1 } else { -1 };
        Some(numbers(m, first, last + step, step))
    },
)
.printed(Notation::Infix("...", ""));

/// A list of the same type as `model`.
fn like(m: &mut Machine, model: Value, items: &[Value]) -> Value {
    m.store.list(
        m.store
            .element_type(m.store.type_of(model))
            .unwrap_or_default(),
        items,
    )
}

/// Two or more lists, each of which is expected to be like those before it.
fn alike(e: &mut Evaluator, w: &WrittenOperation) -> Value {
    if w.operation.operands.len() < 2 {
        return e.wrong_count(w);
    }
    let mut ty = w.expected;
    let mut operand = |list: &Expr| {
        let list = e.operand(list, ty.map_or(Want::LIST, Want::like));
        let own = e.m.store.type_of(list);
        ty = Some(ty.and_then(|ty| e.m.join(ty, own)).unwrap_or(own));
        list
    };
    let operands: Vec<_> = w.operation.operands.iter().map(&mut operand).collect();
    e.apply_from_right(w, ty.unwrap_or_default(), &operands)
}

/// An operator whose type follows from that of a list's first element.
fn of_elements(
    e: &mut Evaluator,
    w: &WrittenOperation,
    result: fn(&mut Evaluator, Type) -> Type,
) -> Value {
    let Some([operand]) = e.operands(w) else {
        return Value::POISON;
    };
    let list = e.operand(operand, Want::LIST);
    e.at(operand.span);
    let element = match e.m.store.as_list(list) {
        Some([]) => return empty(e.m, w.op),
        Some([Value::UNSET, ..]) => {
            return e.m.fail(
                "type-mismatch",
                "this list starts with `?`, so the result has no type",
            );
        }
        Some(items) => e.m.store.type_of(items[0]),
        None => {
            e.m.store
                .element_type(e.m.store.type_of(list))
                .unwrap_or_default()
        }
    };
    let ty = result(e, element);
    e.apply(w, ty, &[list])
}

fn empty(m: &mut Machine, op: Op) -> Value {
    m.fail(
        "operator",
        format!("`!{}` cannot take an empty list", op.info().name),
    )
}

fn size(m: &Machine, value: Value) -> Option<usize> {
    match m.store.kind(value) {
        ValueKind::String => Some(m.store.bytes(value).len()),
        ValueKind::List => Some(m.store.words(value).len()),
        ValueKind::Dag => Some(m.store.words(value).len() / 2 - 1),
        _ => None,
    }
}

fn check_range(e: &mut Evaluator, w: &WrittenOperation) -> Value {
    let mut operands = [Value::small(0), Value::NONE, Value::small(1)];
    match &*w.operation.operands {
        [only] => {
            operands[1] = e.operand(only, Want::INT_OR_LIST);
            if e.m.store.type_of(operands[1]) != Type::INT {
                operands[1] =
                    e.m.apply(Op::Size, Type::INT, &operands[1..2], e.current(), false);
            }
        }
        given @ ([_, _] | [_, _, _]) => {
            for (slot, number) in operands.iter_mut().zip(given) {
                *slot = e.operand(number, Want::INT);
            }
        }
        _ => return e.wrong_count(w),
    }
    let ty = e.m.store.list_type(Type::INT);
    e.apply(w, ty, &operands)
}

fn numbers(m: &mut Machine, start: i128, end: i128, step: i128) -> Value {
    let count = ((end - start + step - step.signum()) / step).max(0);
    if !m.store.afford_list(count as u128) {
        return Value::POISON;
    }
    let items: Vec<_> = (0..count)
        .map(|index| m.store.int((start + index * step) as i64))
        .collect();
    m.store.list(Type::INT, &items)
}

fn element(m: &Machine, list: Value, index: Value) -> Option<Value> {
    m.store
        .as_list(list)?
        .get(usize::try_from(m.store.as_int(index)?).ok()?)
        .copied()
}

fn fold_slice(m: &mut Machine, call: &OperatorCall) -> Option<Value> {
    m.store.as_list(call[0])?;
    let items: Option<Vec<Value>> = m
        .store
        .as_list(call[1])?
        .iter()
        .map(|&index| element(m, call[0], index))
        .collect();
    Some(like(m, call[0], &items?))
}
