//! The operands that stand for a register class, with a parser or a printer of their own.

use td_eval::Record;

use crate::values::by_mode;

const WRAPPER: &str = "RegisterOperand";

/// The register class that an operand is, or wraps.
pub fn register_class(operand: Record) -> Option<Record> {
    if operand.is_a("RegisterClass") {
        return Some(operand);
    }
    operand
        .get("RegClass")
        .filter(|_| operand.is_a(WRAPPER))?
        .as_record()
}

/// Each hardware mode with its register class, if the operand is a `RegClassByHwMode` or wraps one.
pub fn classes_by_mode(operand: Record<'_>) -> Vec<(Record<'_>, Record<'_>)> {
    let inner = register_class(operand).unwrap_or(operand);
    if inner.is_a("RegClassByHwMode") {
        by_mode(inner).collect()
    } else {
        Vec::new()
    }
}

/// Every operand that is of the same sort as this one: the classes, or those that wrap a class.
pub fn peers(operand: Record) -> Vec<Record> {
    operand
        .eval()
        .derived_from(if operand.is_a(WRAPPER) {
            WRAPPER
        } else {
            "RegisterClass"
        })
        .collect()
}
