//! Operators on strings, which are measured in bytes.

use memchr::memmem;

use super::{Operator, OperatorCall, operator};
use crate::evaluator::{Evaluator, Want, WrittenOperation};
use crate::machine::Machine;
use crate::value::{Type, Value, ValueKind};

pub(super) const STRCONCAT: Operator = operator(
    "!strconcat(a, b, ...) -> string",
    "The strings, one after another. `a # b` does the same, and turns numbers and records into strings first.",
    |e, w| e.chain(w, Type::STRING),
    |m, call| {
        (call[0].is_string() && call[1].is_string()).then(|| m.store.concat(call[0], call[1]))
    },
);

pub(super) const INTERLEAVE: Operator = operator(
    "!interleave(list, separator) -> string",
    "The strings or numbers of a list, with the separator between each two.",
    |e, w| e.checked_call(w, Type::STRING, [Want::JOINABLE, Want::STRING]),
    fold_interleave,
);

pub(super) const SUBST: Operator = operator(
    "!subst(old, new, value)",
    "A string with every `old` in it replaced by `new`. For records, `new` if the value is `old`, and otherwise the value.",
    |e, w| {
        let Some([old, new, value]) = e.operands(w) else {
            return Value::POISON;
        };
        let operands = [
            e.value(old, None),
            e.value(new, w.expected),
            e.operand(value, Want::TYPED.expecting(w.expected)),
        ];
        e.apply(w, e.m.store.type_of(operands[2]), &operands)
    },
    fold_subst,
);

pub(super) const SUBSTR: Operator = operator(
    "!substr(string, start, [length]) -> string",
    "The part of a string from `start`, up to `length` bytes long or to its end.",
    |e, w| with_optional_int(e, w, Type::STRING, Want::INT, i64::MAX),
    |m, call| {
        let text = m.store.as_bytes(call[0])?;
        let start = m.store.as_int(call[1])?;
        let length = m.store.as_int(call[2])?;
        let Some(rest) = from(text, start) else {
            return Some(outside(m, call, start));
        };
        let Ok(length) = usize::try_from(length) else {
            return Some(m.fail(
                "operator",
                format!("`!substr` cannot take a length of {length}"),
            ));
        };
        let part = rest[..length.min(rest.len())].to_vec();
        Some(string(m, &part, call[0].is_code()))
    },
);

pub(super) const FIND: Operator = operator(
    "!find(string, wanted, [start]) -> int",
    "Where `wanted` first stands in the string, at or after `start`; -1 if nowhere.",
    |e, w| with_optional_int(e, w, Type::INT, Want::STRING, 0),
    |m, call| {
        let text = m.store.as_bytes(call[0])?;
        let wanted = m.store.as_bytes(call[1])?;
        let start = m.store.as_int(call[2])?;
        let Some(rest) = from(text, start) else {
            return Some(outside(m, call, start));
        };
        let found = memmem::find(rest, wanted).map_or(-1, |at| start + at as i64);
        let work = rest.len() / 16;
        m.store.spend(work);
        Some(m.store.int(found))
    },
);

pub(super) const TOLOWER: Operator = operator(
    "!tolower(string) -> string",
    "The string with A to Z in lower case.",
    unary,
    |m, call| {
        m.store
            .as_bytes(call[0])
            .map(<[u8]>::to_ascii_lowercase)
            .map(|text| m.store.string(text))
    },
);

pub(super) const TOUPPER: Operator = operator(
    "!toupper(string) -> string",
    "The string with a to z in upper case.",
    unary,
    |m, call| {
        m.store
            .as_bytes(call[0])
            .map(<[u8]>::to_ascii_uppercase)
            .map(|text| m.store.string(text))
    },
);

fn unary(e: &mut Evaluator, w: &WrittenOperation) -> Value {
    e.call(w, Type::STRING, [Want::ANY])
}

fn with_optional_int(
    e: &mut Evaluator,
    w: &WrittenOperation,
    ty: Type,
    second: Want,
    default: i64,
) -> Value {
    let ([text, other] | [text, other, _]) = &*w.operation.operands else {
        return e.wrong_count(w);
    };
    let text = e.operand(text, Want::STRING.or_unset());
    let other = e.operand(other, second.or_unset());
    let last = match w.operation.operands.get(2) {
        Some(last) => e.operand(last, Want::INT.or_unset()),
        None => e.m.store.int(default),
    };
    if e.suits(w, ty) {
        e.apply(w, ty, &[text, other, last])
    } else {
        Value::POISON
    }
}

fn from(text: &[u8], start: i64) -> Option<&[u8]> {
    text.get(usize::try_from(start).ok()?..)
}

fn outside(m: &mut Machine, call: &OperatorCall, start: i64) -> Value {
    let length = m.store.bytes(call[0]).len();
    m.fail(
        "operator",
        format!(
            "`!{}` starts at {start}, which is out of range for {}, of length {length}",
            call.op.info().name,
            m.show(call[0])
        ),
    )
}

fn string(m: &mut Machine, text: &[u8], code: bool) -> Value {
    let string = m.store.string(text);
    if string.is_string() {
        string.formatted(code)
    } else {
        string
    }
}

fn fold_interleave(m: &mut Machine, call: &OperatorCall) -> Option<Value> {
    let items = m.store.as_list(call[0])?;
    let separator = m.store.as_bytes(call[1])?;
    let of_strings = m.store.element_type(m.store.type_of(call[0])) == Some(Type::STRING);
    let mut text = Vec::new();
    for (index, &item) in items.iter().enumerate() {
        if text.len() > crate::limits::STRING_BYTES {
            break;
        }
        text.extend(if index > 0 { separator } else { &[] });
        match of_strings {
            true => text.extend(m.store.as_bytes(item)?),
            false => text.extend(m.store.as_number(item)?.to_string().bytes()),
        }
    }
    // The first element's format is not passed on.
    let code = items.iter().skip(1).any(|item| item.is_code());
    m.store.spend(items.len());
    Some(string(m, &text, code))
}

fn fold_subst(m: &mut Machine, call: &OperatorCall) -> Option<Value> {
    let kind = m.store.kind(call[0]);
    if !call
        .operands
        .iter()
        .all(|&operand| m.store.kind(operand) == kind)
    {
        return None;
    }
    match kind {
        ValueKind::Def => Some(if call[0] == call[2] { call[1] } else { call[2] }),
        // Three variables are compared by name, without waiting for their values.
        ValueKind::Var => {
            let chosen = if m.store.words(call[0]) == m.store.words(call[2]) {
                call[1]
            } else {
                call[2]
            };
            Some(
                m.store
                    .var(m.store.words(chosen)[0], call.ty, m.store.mask(chosen)),
            )
        }
        ValueKind::String if m.store.bytes(call[0]).is_empty() => {
            Some(m.fail("operator", "`!subst` cannot replace an empty string"))
        }
        ValueKind::String => {
            let [old, new, text] = [0, 1, 2].map(|position| m.store.bytes(call[position]));
            let mut result = Vec::with_capacity(text.len());
            let mut done = 0;
            let next = |from: usize| Some(from + memmem::find(&text[from..], old)?);
            for at in std::iter::successors(next(0), |&at| next(at + old.len())) {
                if result.len() > crate::limits::STRING_BYTES {
                    break;
                }
                result.extend([&text[done..at], new].into_iter().flatten());
                done = at + old.len();
            }
            result.extend(&text[done..]);
            m.store.spend(text.len() / 4);
            Some(m.store.string(result))
        }
        _ => None,
    }
}
