//! The lints, one file each.

mod dropped_pattern;
mod duplicate_field;
mod fragment_test;
mod header_drift;
mod lane_budget;
mod misplaced_node;
mod missing_predicate;
mod open_type;
mod operand_count;
mod operand_mismatch;
mod overlapping_bits;
mod overridden_let;
mod pattern_flags;
mod pattern_name;
mod register_definition;
mod register_set;
mod repeated_class;
mod shadowed_pattern;
mod type_contradiction;
mod unknown_encoding_operand;
mod unknown_operand;
mod unknown_sub_register;
mod unused_class;
mod unused_template_argument;

use td_llvm::Rule;
use td_llvm::patterns::{Advice, Selection};
use td_llvm::registers::RegisterProblems;
use td_sema::Analysis;

use crate::{Finding, Lint, blame};

/// Every lint, in the order of the manual.
pub const LINTS: &[&Lint] = &[
    &header_drift::LINT,
    &overlapping_bits::LINT,
    &operand_count::LINT,
    &pattern_name::LINT,
    &operand_mismatch::LINT,
    &unknown_operand::LINT,
    &type_contradiction::LINT,
    &open_type::LINT,
    &misplaced_node::LINT,
    &fragment_test::LINT,
    &pattern_flags::LINT,
    &dropped_pattern::LINT,
    &missing_predicate::LINT,
    &shadowed_pattern::LINT,
    &unknown_sub_register::LINT,
    &unknown_encoding_operand::LINT,
    &register_set::LINT,
    &register_definition::LINT,
    &lane_budget::LINT,
    &overridden_let::LINT,
    &duplicate_field::LINT,
    &unused_template_argument::LINT,
    &unused_class::LINT,
    &repeated_class::LINT,
];

/// The findings for one rule of patterns.
fn in_patterns(analysis: &Analysis, rule: Rule) -> Vec<Finding> {
    blame::findings(
        analysis,
        &analysis.snapshot.derived::<Selection>().report,
        rule,
    )
}

/// The findings for one rule of what the generators let through in patterns.
fn in_advice(analysis: &Analysis, rule: Rule) -> Vec<Finding> {
    blame::findings(analysis, &analysis.snapshot.derived::<Advice>().0, rule)
}

/// The findings for one rule of registers.
fn in_registers(analysis: &Analysis, rule: Rule) -> Vec<Finding> {
    blame::findings(
        analysis,
        &analysis.snapshot.derived::<RegisterProblems>().0,
        rule,
    )
}
