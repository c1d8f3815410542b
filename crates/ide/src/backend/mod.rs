//! What a back end makes of records, for hover and the prompt: layouts, C++ names, registers, patterns, schedules and features.

mod destinations;
mod diagram;
mod disassembly;
mod features;
mod layouts;
mod patterns;
mod registers;
mod schedules;

use td_eval::{Holder, Name, Record, Site, Val};
use td_llvm::instruction::{DESCRIBING_FIELDS, ENCODING_FIELD, Instruction, SIZE_FIELD};
use td_llvm::registers::{is_index, is_register_or_set, is_set_expression};
use td_llvm::sched;
use td_sema::words::{counted, joined};
use td_sema::{Analysis, Fields};

use crate::doc::{Block, table};
pub use diagram::{diagram, instruction};
pub use disassembly::Disassembler;
pub use features::{FeatureRow, feature_rows, processors_with};
pub use layouts::{Row, decode, layout_rows, layout_table, main_layout};
pub use patterns::{PatternRow, pattern_blocks, pattern_rows};
pub use registers::{lane_report, member_names};
pub use schedules::{CaseTiming, ModelTiming, regex_blocks};

/// An instruction in one box: its text, operands and encoding, then its pattern, what it needs and its latency.
pub fn instruction_summary(analysis: &Analysis, instruction: Instruction) -> String {
    let record = instruction.0;
    let mut rows = diagram::instruction_rows(instruction);
    let above = rows.len();
    let patterns = td_llvm::patterns::alternatives(&analysis.snapshot, record);
    if let Some(first) = patterns.first() {
        let more = if patterns.len() > 1 {
            format!(", and {}", counted(patterns.len() - 1, "alternative"))
        } else {
            String::new()
        };
        rows.push(vec![
            "pattern".to_owned(),
            format!("{}  complexity {}{more}", first.input, first.complexity),
        ]);
    }
    rows.push(vec![
        "needs".to_owned(),
        joined(instruction.predicates().map(|own| own.label())),
    ]);
    rows.push(vec![
        "latency".to_owned(),
        schedules::latencies(analysis, record),
    ]);
    rows.retain(|row| !row[1].is_empty());
    let mut lines: Vec<_> = table(&rows).lines().map(str::to_owned).collect();
    lines.splice(above..above, diagram::encoding(instruction));
    lines.join("\n")
}

/// The fields that [`instruction_summary`] tells, or that are the same for all instructions of a back end.
pub fn is_in_summary(instruction: Instruction, field: &str) -> bool {
    let is_drawn =
        [ENCODING_FIELD, SIZE_FIELD].contains(&field) && diagram::encoding(instruction).is_some();
    is_drawn || DESCRIBING_FIELDS.contains(&field)
}

/// Where a record's values land and their C++ names, its [`pattern_blocks`], and what else it is to the back end.
pub fn record_blocks(analysis: &Analysis, record: Record, pattern: Vec<Block>) -> Vec<Block> {
    let mut blocks = Vec::from_iter(destinations::of_record(analysis, record));
    blocks.extend(pattern);
    blocks.extend(schedules::timing_block(analysis, record));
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
/// The range that is assigned at `cursor` is marked.
pub fn field_blocks(
    analysis: &Analysis,
    holder: Holder,
    name: Name,
    cursor: Option<Site>,
) -> Vec<Block> {
    let Some((field, val)) = holder.field(name) else {
        return Vec::new();
    };
    if is_set_expression(val) || sched::is_selector(val) {
        return value_blocks(analysis, val);
    }
    layouts::of_field(analysis, holder, name, cursor)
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
