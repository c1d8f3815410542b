//! The lints, one file each.

mod asm_string;
mod assembly_format;
mod compress_pattern;
mod decoding_conflict;
mod dropped_pattern;
mod duplicate_field;
mod duplicate_name;
mod encoding;
mod enumerator_name;
mod feature_condition;
mod fragment_test;
mod header_drift;
mod incomplete_model;
mod instruction_alias;
mod instruction_mapping;
mod instruction_set;
mod instruction_size;
mod lane_budget;
mod lost_number;
mod member_name;
mod misplaced_node;
mod missing_cpp;
mod missing_predicate;
mod missing_resources;
mod ods_definition;
mod open_type;
mod operand_constraint;
mod operand_count;
mod operand_list;
mod operand_mismatch;
mod overlapping_bits;
mod overlapping_instrw;
mod overridden_let;
mod pattern_flags;
mod pattern_name;
mod placeholder;
mod pseudo_expansion;
mod register_definition;
mod register_set;
mod repeated_class;
mod repeated_feature;
mod repeated_spelling;
mod resource_cycles;
mod resources_twice;
mod rewrite;
mod rewrite_argument;
mod scheduling_model;
mod searchable_table;
mod shadowed_pattern;
mod trait_name;
mod type_contradiction;
mod unencoded_operand;
mod unknown_encoding_operand;
mod unknown_method;
mod unknown_op;
mod unknown_operand;
mod unknown_sub_register;
mod unset_bits;
mod unset_field;
mod unused_class;
mod unused_template_argument;
mod variadic_segments;

use td_eval::Derived;
use td_llvm::Rule;
use td_llvm::patterns::{Advice, Selection};
use td_llvm::registers::RegisterProblems;
use td_sema::Analysis;

use crate::{Finding, Lint, blame, build};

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
    &operand_list::LINT,
    &operand_constraint::LINT,
    &unset_field::LINT,
    &asm_string::LINT,
    &instruction_alias::LINT,
    &pseudo_expansion::LINT,
    &compress_pattern::LINT,
    &decoding_conflict::LINT,
    &encoding::LINT,
    &unset_bits::LINT,
    &lost_number::LINT,
    &unencoded_operand::LINT,
    &instruction_size::LINT,
    &instruction_set::LINT,
    &overlapping_instrw::LINT,
    &missing_resources::LINT,
    &resources_twice::LINT,
    &incomplete_model::LINT,
    &resource_cycles::LINT,
    &scheduling_model::LINT,
    &duplicate_name::LINT,
    &feature_condition::LINT,
    &repeated_feature::LINT,
    &searchable_table::LINT,
    &enumerator_name::LINT,
    &instruction_mapping::LINT,
    &assembly_format::LINT,
    &variadic_segments::LINT,
    &member_name::LINT,
    &ods_definition::LINT,
    &rewrite::LINT,
    &rewrite_argument::LINT,
    &trait_name::LINT,
    &unknown_op::LINT,
    &unknown_method::LINT,
    &repeated_spelling::LINT,
    &placeholder::LINT,
    &missing_cpp::LINT,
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

/// The findings for one rule of a part of the model, as far as they matter to the root's build.
fn in_part<Part: td_llvm::CheckedPart>(analysis: &Analysis, rule: Rule) -> Vec<Finding> {
    if build::leaves_out(analysis, &Part::GENERATORS.concat()) {
        return Vec::new();
    }
    blame::findings_for_build(analysis, analysis.snapshot.derived::<Part>().report(), rule)
}

/// The findings for one rule of dialects.
fn in_dialect<Part: Derived + AsRef<td_mlir::Report>>(
    analysis: &Analysis,
    rule: td_mlir::Rule,
) -> Vec<Finding> {
    blame::findings(
        analysis,
        Part::as_ref(&analysis.snapshot.derived::<Part>()),
        rule,
    )
}
