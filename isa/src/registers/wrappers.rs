//! The operands that stand for a register class, with a parser or a printer of their own.

use td_eval::Record;

const WRAPPER: &str = "RegisterOperand";

/// The register class that an operand is, or wraps.
pub fn register_class(operand: Record) -> Option<Record> {
    if operand.is_a("RegisterClass") {
        return Some(operand);
    }
    operand.get("RegClass").filter(|_| operand.is_a(WRAPPER))?.as_record()
}

/// Every operand that is of the same sort as this one: the classes, or those that wrap a class.
pub fn peers(operand: Record) -> Vec<Record> {
    operand.session().derived(if operand.is_a(WRAPPER) { WRAPPER } else { "RegisterClass" }).collect()
}
