//! What a back end makes of records, for hover and the prompt: layouts, C++ names, registers and lanes.

mod destinations;
mod diagram;
mod layouts;
mod patterns;
mod registers;

use td_eval::{Holder, Name, Record, Val};
use td_llvm::instruction::Instruction;
use td_llvm::registers::{is_index, is_register_or_set, is_set_expression};
use td_sema::Analysis;

use crate::doc::Block;
pub use diagram::{diagram, instruction};
pub use layouts::{Row, decode, layout_rows, layout_table};
pub use patterns::{PatternRow, pattern_blocks, pattern_rows};
pub use registers::{lane_report, member_names};

/// Where a record's values land and their C++ names, and what it is to the back end.
pub fn record_blocks(analysis: &Analysis, record: Record) -> Vec<Block> {
    if let Some(found) = Instruction::of(record) {
        return [instruction(found), pattern_blocks(analysis, record)].concat();
    }
    let mut blocks = Vec::from_iter(destinations::of_record(analysis, record));
    blocks.extend(pattern_blocks(analysis, record));
    if is_register_or_set(record) {
        blocks.push(registers::of_record(analysis, record));
    } else if is_index(record) {
        blocks.push(registers::of_index(analysis, record));
    }
    blocks
}

/// The layout of a field that is assigned in pieces, where the field lands, or the members of its set.
pub fn field_blocks(analysis: &Analysis, holder: Holder, name: Name) -> Vec<Block> {
    let Some((field, val)) = holder.field(name) else {
        return Vec::new();
    };
    if is_set_expression(val) {
        return value_blocks(analysis, val);
    }
    layouts::of_field(analysis, holder, name)
        .into_iter()
        .chain(destinations::of_field(analysis, holder, field))
        .collect()
}

/// The members of a set expression.
pub fn value_blocks(analysis: &Analysis, val: Val) -> Vec<Block> {
    if is_set_expression(val) {
        Vec::from_iter(registers::of_expression(analysis, val))
    } else {
        Vec::new()
    }
}
