//! What a back end makes of records, for hover and the prompt: layouts, C++ names, registers, patterns, schedules and features.

mod destinations;
mod diagram;
mod features;
mod layouts;
mod patterns;
mod registers;
mod schedules;

use td_eval::{Holder, Name, Record, Val};
use td_llvm::instruction::Instruction;
use td_llvm::registers::{is_index, is_register_or_set, is_set_expression};
use td_sema::Analysis;

use crate::doc::Block;
pub use diagram::{diagram, instruction};
pub use features::{FeatureRow, feature_rows, processors_with, typed_name};
pub use layouts::{Row, decode, layout_rows, layout_table};
pub use patterns::{PatternRow, pattern_blocks, pattern_rows};
pub use registers::{lane_report, member_names};
pub use schedules::{CaseTiming, ModelTiming, regex_blocks};
use td_llvm::sched;

/// Where a record's values land and their C++ names, and what it is to the back end.
pub fn record_blocks(analysis: &Analysis, record: Record) -> Vec<Block> {
    let timing = Vec::from_iter(schedules::timing_block(analysis, record));
    if let Some(found) = Instruction::of(record) {
        return [instruction(found), pattern_blocks(analysis, record), timing].concat();
    }
    let mut blocks = Vec::from_iter(destinations::of_record(analysis, record));
    blocks.extend(pattern_blocks(analysis, record));
    blocks.extend(timing);
    blocks.extend(features::blocks(analysis, record));
    if let Some(set) = record
        .get(sched::INSTRUCTIONS_FIELD)
        .filter(|_| record.is_a(sched::OVERRIDE))
    {
        blocks.extend(schedules::selection_blocks(analysis, set));
    } else if is_register_or_set(record) {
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
    if is_set_expression(val) || sched::is_selector(val) {
        return value_blocks(analysis, val);
    }
    layouts::of_field(analysis, holder, name)
        .into_iter()
        .chain(destinations::of_field(analysis, holder, field))
        .collect()
}

/// The members of a set expression.
pub fn value_blocks(analysis: &Analysis, val: Val) -> Vec<Block> {
    if sched::is_selector(val) {
        schedules::selection_blocks(analysis, val)
    } else if is_set_expression(val) {
        Vec::from_iter(registers::of_expression(analysis, val))
    } else {
        Vec::new()
    }
}
