//! An instruction's `Constraints`: which operands are tied, and which are written early.

use crate::fields::Fields;
use crate::instruction::{Instruction, OperandList};

/// Each output with the input that is tied to it, without their `$`.
pub fn ties(instruction: Instruction) -> Vec<(String, String)> {
    let operands = instruction.operands();
    let is_output = |name: &str| {
        operands.iter().any(|operand| {
            operand.list == OperandList::Outs && operand.name.as_deref() == Some(name)
        })
    };
    let text = instruction.0.text("Constraints");
    let tie = |constraint: &str| {
        let (left, right) = constraint.split_once('=')?;
        let [left, right] =
            [left, right].map(|side| side.trim().trim_start_matches('$').to_owned());
        Some(if is_output(&left) {
            (left, right)
        } else {
            (right, left)
        })
    };
    text.split(',').filter_map(tie).collect()
}
