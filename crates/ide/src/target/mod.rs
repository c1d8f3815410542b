//! What a back end makes of records, for hover and the prompt: layouts, C++ names, registers and lanes.
//!
//! Everything here needs a completed pass. The `_blocks` functions give nothing when interrupted.

mod derived;
mod diagram;
mod landings;
mod layouts;
mod registers;

use td_eval::{Interrupted, RecordId, Value};
pub use td_isa::Holder;
use td_isa::instruction::Instruction;
use td_isa::registers::{is_index, is_register_or_set, is_set_expression};

use crate::Analysis;
use crate::doc::Block;
pub use derived::{flags, flows, lanes, registers};
pub use diagram::{diagram, instruction};
pub use layouts::{Row, decode, layout_rows, layout_table};
pub use registers::{lane_report, member_names};

/// Where a record's values land and their C++ names, and what it is to the back end.
pub fn record_blocks(a: &mut Analysis, record: RecordId) -> Vec<Block> {
    let blocks = || -> Result<Vec<Block>, Interrupted> {
        let record: td_eval::Record = a.session.by_id(record);
        if let Some(found) = Instruction::of(record) {
            return Ok(instruction(record, &found));
        }
        let mut blocks: Vec<Block> = landings::of_record(a, record)?;
        if is_register_or_set(record) {
            blocks.extend(registers::of_record(a, record)?);
        } else if is_index(record) {
            blocks.extend(registers::of_index(a, record)?);
        }
        Ok(blocks)
    };
    blocks().unwrap_or_default()
}

/// The layout of a field that is assigned in pieces, where the field lands, or the members of its set.
pub fn field_blocks(a: &mut Analysis, holder: Holder, field: Value) -> Vec<Block> {
    let blocks = || -> Result<Vec<Block>, Interrupted> {
        let Some((declared, value)) = holder.field(a.session, field) else { return Ok(Vec::new()) };
        if is_set_expression(value) {
            return registers::of_expression(a, value);
        }
        let mut blocks: Vec<Block> = layouts::of_field(a, holder, field)?;
        blocks.extend(landings::of_field(a, holder, declared)?);
        Ok(blocks)
    };
    blocks().unwrap_or_default()
}

/// The members of a set expression.
pub fn value_blocks(a: &mut Analysis, value: Value) -> Vec<Block> {
    let value: td_eval::Val = a.session.val(value);
    if is_set_expression(value) { registers::of_expression(a, value).unwrap_or_default() } else { Vec::new() }
}
