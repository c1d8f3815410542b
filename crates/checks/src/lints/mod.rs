//! The lints, one file each.

mod duplicate_field;
mod header_drift;
mod lane_budget;
mod operand_mismatch;
mod overlapping_bits;
mod overridden_let;
mod repeated_class;
mod unknown_encoding_operand;
mod unknown_operand;
mod unused_class;
mod unused_template_argument;

use crate::Lint;

/// Every lint, in the order of the manual.
pub const LINTS: &[&Lint] = &[
    &header_drift::LINT,
    &overlapping_bits::LINT,
    &operand_mismatch::LINT,
    &unknown_operand::LINT,
    &unknown_encoding_operand::LINT,
    &lane_budget::LINT,
    &overridden_let::LINT,
    &duplicate_field::LINT,
    &unused_template_argument::LINT,
    &unused_class::LINT,
    &repeated_class::LINT,
];
