//! Operators that ask about types, and about which records exist.

use std::cmp::Ordering;

use super::{Notation, Operator, OperatorCall, operator};
use crate::evaluator::{Evaluator, Want, WrittenOperation};
use crate::limits;
use crate::machine::Machine;
use crate::machine::problem::ErrorDetail;
use crate::machine::symbols::NameTable;
use crate::value::{Type, Value, ValueKind};

pub(super) const CAST: Operator = operator(
    "!cast<type>(value) -> type",
    "The value as another type. A string becomes the record of that name, and a record or a number becomes a string.",
    |e, w| {
        let ty = e.type_argument(w);
        e.call(w, ty, [Want::ANY])
    },
    fold_cast,
)
.printed(Notation::ResultType);

pub(super) const ISA: Operator = operator(
    "!isa<type>(value) -> int",
    "1 if the value is of that type, as a record is of each class that it derives from, and 0 otherwise.",
    |e, w| about_type(e, w, Want::ANY),
    |m, call| {
        let wanted = Type::of_operand(call[0]);
        let ty = m.store.type_of(call[1]).some()?;
        if m.is_convertible(ty, wanted) {
            return Some(Value::small(1));
        }
        let settled =
            m.store.kind(call[1]) == ValueKind::Def || (m.store.is_concrete(call[1]) && !m.is_convertible(wanted, ty));
        (settled || !m.store.is_record_type(wanted)).then_some(Value::small(0))
    },
)
.printed(Notation::TypeOperand);

pub(super) const EXISTS: Operator = operator(
    "!exists<class>(name) -> int",
    "1 if a def of that name and class exists by the time that the record is finished, and 0 otherwise.",
    |e, w| about_type(e, w, Want::STRING),
    |m, call| {
        let found = named(m, call, Some(call[1]).filter(|name| name.is_string())?)?;
        Some(Value::small(found.is_some_and(|def| m.is_a(m.store.type_of(def), Type::of_operand(call[0]))).into()))
    },
)
.printed(Notation::TypeOperand);

pub(super) const INSTANCES: Operator = operator(
    "!instances<class>([pattern]) -> list<class>",
    "The defs of that class so far, in the natural order of their names. With a pattern, those whose name matches it.",
    |e, w| {
        let ty = e.type_argument(w);
        let pattern = match &*w.operation.operands {
            [] => e.m.store.name(".*"),
            [pattern] => e.operand(pattern, Want::STRING),
            _ => e.wrong_count(w),
        };
        let list = e.m.store.list_type(ty);
        if ty == Type::NONE { Value::POISON } else { e.apply(w, list, &[ty.as_operand(), pattern]) }
    },
    fold_instances,
)
.printed(Notation::TypeOperand);

pub(super) const INITIALIZED: Operator = operator(
    "!initialized(value) -> int",
    "0 if the value is `?`, and 1 otherwise.",
    |e, w| e.call(w, Type::INT, [Want::ANY]),
    |m, call| {
        m.store
            .is_concrete(call[0])
            .then_some(Value::small((call[0] != Value::UNSET).into()))
    },
);

pub(super) const REPR: Operator = operator(
    "!repr(value) -> string",
    "The value as text, for messages. For a record, that is all its fields.",
    |e, w| e.call(w, Type::STRING, [Want::ANY]),
    |m, call| {
        if !m.store.is_concrete(call[0]) {
            return None;
        }
        let record = m.record(call[0]);
        let mut printer = m.printer(limits::STRING_BYTES);
        match record {
            Some(id) => printer.record(&m.records[id], &|_| None),
            None => printer.value(call[0]),
        }
        let text = printer.out;
        Some(m.store.string(text))
    },
);

fn about_type(e: &mut Evaluator, w: &WrittenOperation, want: Want) -> Value {
    let ty = e.type_argument(w);
    let Some([operand]) = e.operands(w) else {
        return Value::POISON;
    };
    let operand = e.operand(operand, want);
    if ty == Type::NONE {
        Value::POISON
    } else {
        e.apply(w, Type::INT, &[ty.as_operand(), operand])
    }
}

/// The def of this name or that there is none, unless it is too early to tell.
fn named(m: &mut Machine, call: &OperatorCall, name: Value) -> Option<Option<Value>> {
    if let Some(def) = m.def(name) {
        return Some(Some(def));
    }
    m.unsettled += 1;
    call.is_final.then(|| m.own_def(name, call.current))
}

fn fold_cast(m: &mut Machine, call: &OperatorCall) -> Option<Value> {
    match m.store.kind(call[0]) {
        ValueKind::Def if call.ty == Type::STRING => Some(m.name_of(call[0])),
        ValueKind::Int | ValueKind::Bit | ValueKind::Bits if call.ty == Type::STRING => m
            .store
            .as_number(call[0])
            .map(|number| m.store.string(number.to_string())),
        ValueKind::String if m.store.is_record_type(call.ty) => {
            Some(match named(m, call, call[0])? {
                Some(def) if m.is_a(m.store.type_of(def), call.ty) => def,
                Some(def) => {
                    let message = format!(
                        "`!cast` found `{}`, but that is not {}",
                        m.store.text(call[0]),
                        m.store.a_type(call.ty)
                    );
                    m.fail_about("type-mismatch", message, ErrorDetail::Def(def))
                }
                None => {
                    let message = format!(
                        "`!cast<{}>` finds no def `{}`",
                        m.store.type_name(call.ty),
                        m.store.text(call[0])
                    );
                    m.fail_about(
                        "unknown-name",
                        message,
                        ErrorDetail::Unknown(NameTable::Global, call[0].formatted(false)),
                    )
                }
            })
        }
        _ => m.convert(call[0], call.ty),
    }
}

fn fold_instances(m: &mut Machine, call: &OperatorCall) -> Option<Value> {
    m.unsettled += 1;
    if !call[1].is_string() || (call.current.name != Value::NONE && !call.is_final) {
        return None;
    }
    let Some(pattern) = m.pattern(call[1]) else {
        return Some(Value::POISON);
    };
    let ty = Type::of_operand(call[0]);
    let known = m.store.is_record_type(ty) && m.store.spend(4 * m.records.order.len());
    let mut found = if known {
        if !m.instances.asked.contains(&ty) {
            m.instances.asked.push(ty);
        }
        m.defs_of_type(ty)
            .iter()
            .map(|own| (own.name, own.def))
            .collect()
    } else {
        Vec::new()
    };
    found.retain(|&(name, _)| pattern.is_match(m.store.bytes(name)));
    m.store.spend(100 * found.len());
    found.sort_by(|left, right| natural_order(m.store.bytes(left.0), m.store.bytes(right.0)));
    Some(m.store.list(
        ty,
        &found.iter().map(|&(_, def)| def).collect::<Vec<Value>>(),
    ))
}

/// Byte order, except that of two runs of digits the shorter comes first.
pub fn natural_order(left: &[u8], right: &[u8]) -> Ordering {
    fn keys(name: &[u8]) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let chunks = name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        chunks.map(|chunk| {
            (
                if chunk[0].is_ascii_digit() {
                    b'0'
                } else {
                    chunk[0]
                },
                chunk.len(),
                chunk,
            )
        })
    }
    keys(left).cmp(keys(right))
}
