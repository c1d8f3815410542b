//! Operators that build dags and take them apart.

use smallvec::SmallVec;

use super::{Notation, Operator, OperatorCall, operator};
use crate::evaluator::{Evaluator, Want, WrittenOperation};
use crate::machine::Machine;
use crate::value::{Type, Value, ValueKind};

/// A dag's words: the operator and its name, then each argument and its name.
type DagWords = SmallVec<[Value; 32]>;

const A_DAG: Want = Want::like(Type::DAG);

pub(super) const CON: Operator = operator(
    "!con(a, b, ...) -> dag",
    "One dag with the arguments of all. Their operators must be the same def, or `?`.",
    |e, w| e.chain(w, Type::DAG),
    fold_con,
);

pub(super) const DAG: Operator = operator(
    "!dag(operator, arguments, names) -> dag",
    "A dag from a list of arguments and a list of their names. One of the two lists may be `?`.",
    |e, w| {
        let dag = e.call(
            w,
            Type::DAG,
            [Want::ANY, Want::LIST.or_unset(), Want::STRINGS.or_unset()],
        );
        match e.m.store.operands_of(dag, w.op) {
            Some([_, Value::UNSET, Value::UNSET]) => e.m.fail(
                "operator",
                "`!dag` needs its arguments or their names; both are `?`",
            ),
            _ => dag,
        }
    },
    fold_dag,
);

pub(super) const GETDAGOP: Operator = operator(
    "!getdagop[<class>](dag)",
    "The operator of a dag. Give its class in order to read its fields.",
    check_getdagop,
    |m, call| {
        let operator = m.store.of_kind(call[0], ValueKind::Dag)?[0];
        Some(if m.is_a(m.store.type_of(operator), call.ty) {
            operator
        } else {
            m.wrong_type("the result of `!getdagop`", call.ty, operator)
        })
    },
);

pub(super) const SETDAGOP: Operator = operator(
    "!setdagop(dag, operator) -> dag",
    "The dag with another operator, which has no name.",
    |e, w| e.checked_call(w, Type::DAG, [A_DAG, Want::like(Type::RECORD)]),
    |m, call| {
        edited(
            m,
            call[0],
            &[
                (
                    0,
                    Some(call[1]).filter(|&def| m.store.kind(def) == ValueKind::Def)?,
                ),
                (1, Value::NONE),
            ],
        )
    },
);

pub(super) const GETDAGOPNAME: Operator = operator(
    "!getdagopname(dag) -> string",
    "The `$name` of a dag's operator, or `?`.",
    |e, w| e.call(w, Type::STRING, [Want::ANY]),
    |m, call| {
        Some(
            m.store.of_kind(call[0], ValueKind::Dag)?[1]
                .some()
                .unwrap_or(Value::UNSET),
        )
    },
);

pub(super) const SETDAGOPNAME: Operator = operator(
    "!setdagopname(dag, name) -> dag",
    "The dag with this `$name` on its operator.",
    |e, w| e.checked_call(w, Type::DAG, [A_DAG, Want::like(Type::STRING)]),
    |m, call| {
        edited(
            m,
            call[0],
            &[(1, Some(call[1]).filter(|name| name.is_string())?)],
        )
    },
);

pub(super) const GETDAGARG: Operator = operator(
    "!getdagarg<type>(dag, key) -> type",
    "The argument at an index or with a name; `?` if it is not of that type.",
    |e, w| {
        let ty = e.type_argument(w);
        e.checked_call(w, ty, [A_DAG, Want::ORDERED])
    },
    |m, call| {
        let Some(word) = argument(m, call)? else {
            return Some(Value::POISON);
        };
        let value = m.store.words(call[0])[word];
        Some(if m.is_convertible(m.store.type_of(value), call.ty) {
            value
        } else {
            Value::UNSET
        })
    },
)
.printed(Notation::ResultType);

pub(super) const SETDAGARG: Operator = operator(
    "!setdagarg(dag, key, value) -> dag",
    "The dag with another value for the argument at an index or with a name.",
    |e, w| e.call(w, Type::DAG, [Want::ANY, Want::KEY, Want::ANY]),
    |m, call| {
        argument(m, call)?.map_or(Some(Value::POISON), |word| {
            edited(m, call[0], &[(word, call[2])])
        })
    },
);

pub(super) const GETDAGNAME: Operator = operator(
    "!getdagname(dag, index) -> string",
    "The `$name` of the argument at an index, or `?`.",
    |e, w| e.checked_call(w, Type::STRING, [A_DAG, Want::like(Type::INT)]),
    |m, call| {
        Some(argument(m, call)?.map_or(Value::POISON, |word| {
            m.store.words(call[0])[word + 1]
                .some()
                .unwrap_or(Value::UNSET)
        }))
    },
);

pub(super) const SETDAGNAME: Operator = operator(
    "!setdagname(dag, key, name) -> dag",
    "The dag with another `$name`, or none for `?`, on the argument at an index or with a name.",
    |e, w| {
        e.call(
            w,
            Type::DAG,
            [Want::ANY, Want::KEY, Want::STRING.or_unset()],
        )
    },
    |m, call| {
        argument(m, call)?.map_or(Some(Value::POISON), |word| {
            edited(m, call[0], &[(word + 1, name(call[2]))])
        })
    },
);

fn name(value: Value) -> Value {
    if value.is_string() {
        value
    } else {
        Value::NONE
    }
}

fn check_getdagop(e: &mut Evaluator, w: &WrittenOperation) -> Value {
    let mut ty = if w.operation.ty.is_some() {
        e.type_argument(w)
    } else {
        Type::RECORD
    };
    if ty != Type::NONE && !e.m.store.is_record_type(ty) {
        e.fail(
            w.operation.span,
            "type-mismatch",
            "the type of `!getdagop` must be a class",
        );
        ty = Type::NONE;
    }
    e.call(w, ty, [Want::ANY])
}

fn edited(m: &mut Machine, dag: Value, changes: &[(usize, Value)]) -> Option<Value> {
    let mut words: DagWords = m.store.of_kind(dag, ValueKind::Dag)?.into();
    for &(word, value) in changes.iter() {
        words[word] = value;
    }
    Some(m.store.compound(ValueKind::Dag, Type::DAG, &words))
}

/// Once the dag and the key are known: the word of that argument, or `None` after an error.
fn argument(m: &mut Machine, call: &OperatorCall) -> Option<Option<usize>> {
    let mut names = m.store.of_kind(call[0], ValueKind::Dag)?[2..]
        .chunks_exact(2)
        .map(|argument| argument[1]);
    let count = names.len();
    let found = if call[1].is_string() {
        let position = names
            .position(|name| name.is_string() && name.formatted(false) == call[1].formatted(false));
        position.ok_or_else(|| format!("has no argument named {}", m.show(call[1])))
    } else {
        let index = m.store.as_int(call[1])?;
        usize::try_from(index)
            .ok()
            .filter(|&index| index < count)
            .ok_or_else(|| format!("has {count} arguments, so index {index} is out of range"))
    };
    m.store.spend(count);
    let report = |fault: String| {
        m.fail(
            "operator",
            format!(
                "in `!{}`, `{}` {fault}",
                call.op.info().name,
                m.show(call[0])
            ),
        )
    };
    Some(found.map(|index| 2 + 2 * index).map_err(report).ok())
}

fn fold_con(m: &mut Machine, call: &OperatorCall) -> Option<Value> {
    let left = m.store.of_kind(call[0], ValueKind::Dag)?;
    let right = m.store.of_kind(call[1], ValueKind::Dag)?;
    if ![left[0], right[0]]
        .iter()
        .all(|&operator| matches!(m.store.kind(operator), ValueKind::Def | ValueKind::Unset))
    {
        return None;
    }
    if left[0] != right[0] && left[0] != Value::UNSET && right[0] != Value::UNSET {
        return Some(m.fail(
            "operator",
            format!(
                "`!con` needs one operator, but has `{}` and `{}`",
                m.show(left[0]),
                m.show(right[0])
            ),
        ));
    }
    let mut words = DagWords::from_slice(left);
    words[0] = if left[0] == Value::UNSET {
        right[0]
    } else {
        left[0]
    };
    words[1] = left[1].some().unwrap_or(right[1]);
    words.extend_from_slice(&right[2..]);
    Some(m.store.compound(ValueKind::Dag, Type::DAG, &words))
}

fn fold_dag(m: &mut Machine, call: &OperatorCall) -> Option<Value> {
    let length = m.store.as_list(call[1]).or(m.store.as_list(call[2]))?.len();
    let holes = vec![Value::UNSET; length];
    let column = |list: Value| -> Option<&[Value]> {
        if list == Value::UNSET {
            Some(&holes)
        } else {
            m.store.as_list(list)
        }
    };
    let values = column(call[1])?;
    let names = column(call[2])?;
    if !(values.len() == names.len()
        && names
            .iter()
            .all(|&name| name.is_string() || name == Value::UNSET))
    {
        return None;
    }
    let arguments = values
        .iter()
        .zip(names)
        .flat_map(|(&value, &label)| [value, name(label)]);
    let words: DagWords = [call[0], Value::NONE]
        .into_iter()
        .chain(arguments)
        .collect();
    Some(m.store.compound(ValueKind::Dag, Type::DAG, &words))
}
