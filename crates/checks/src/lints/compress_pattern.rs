//! A `CompressPat` whose two sides do not fit.

use td_llvm::Rule;
use td_llvm::assembly::AssemblyProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "compress-pattern",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a `CompressPat` with the wrong count, name, class or size",
    details: "Each side gives every operand of its instruction but the tied inputs, with a class that lies within the operand's. Both \
              sides have the same names, each with one class, and the second instruction is shorter. An immediate \
              operand needs an `MCOperandPredicate`.",
    example: "let Size = 4 in def LONG : Op<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2)>;
let Size = 2 in def SHORT : Op<(outs LowGPR:$rd), (ins LowGPR:$rs)>;
def : CompressPat<(LONG LowGPR:$rd, LowGPR:$rs, R0), (SHORT LowGPR:$rd, GPR:$rs)>;",
    check: |analysis, _| super::in_part::<AssemblyProblems>(analysis, Rule::Compression),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn sides() {
        check_target(
            &LINT,
            "let Size = 4 in def LONG : Op<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2)>;
let Size = 2 in def SHORT : Op<(outs LowGPR:$rd), (ins LowGPR:$rs)>;
def : CompressPat<(LONG LowGPR:$rd, LowGPR:$rs), (SHORT LowGPR:$rd, LowGPR:$rs)>;
def : CompressPat<(LONG LowGPR:$rd, LowGPR:$rs, LowGPR:$other), (SHORT LowGPR:$rd, LowGPR:$rs)>;
def : CompressPat<(LONG LowGPR:$rd, GPR:$rs, R0), (SHORT LowGPR:$rd, LowGPR:$rs)>;
def : CompressPat<(LONG LowGPR:$rd, LowGPR:$rs, 0), (SHORT LowGPR:$rd, LowGPR:$rs)>;
def : CompressPat<(SHORT R0, R0), (LONG R0, R0, R0)>;",
            expect![[r#"
    main.td:4: def : CompressPat<(«LONG» LowGPR:$rd, LowGPR:$rs), (SHORT LowGPR:$rd, LowGPR:$rs)>;
      error: `LONG` takes 3 operands ($rd, $rs1, $rs2), and is given 2
      the `ins` of `LONG`: main.td:2: let Size = 4 in def LONG : Op<(outs GPR:$rd), «(ins GPR:$rs1, GPR:$rs2)»>;
      the `outs` of `LONG`: main.td:2: let Size = 4 in def LONG : Op<«(outs GPR:$rd)», (ins GPR:$rs1, GPR:$rs2)>;
    main.td:5: def : CompressPat<(LONG LowGPR:$rd, LowGPR:$rs, LowGPR:$«other»), (SHORT LowGPR:$rd, LowGPR:$rs)>;
      error: `$other` is not in the short instruction
      the short instruction: main.td:5: def : CompressPat<(LONG LowGPR:$rd, LowGPR:$rs, LowGPR:$other), («SHORT» LowGPR:$rd, LowGPR:$rs)>;
    main.td:6: def : CompressPat<(LONG LowGPR:$rd, GPR:$rs, R0), (SHORT LowGPR:$rd, «LowGPR:$rs»)>;
      error: `$rs` is a `LowGPR` here, but a `GPR` elsewhere
      the other: main.td:6: def : CompressPat<(LONG LowGPR:$rd, «GPR:$rs», R0), (SHORT LowGPR:$rd, LowGPR:$rs)>;
    main.td:7: def : CompressPat<(LONG LowGPR:$rd, LowGPR:$rs, «0»), (SHORT LowGPR:$rd, LowGPR:$rs)>;
      error: `$rs2` of `LONG` takes `GPR`, but `0` is a number
      the operand: main.td:2: let Size = 4 in def LONG : Op<(outs GPR:$rd), (ins GPR:$rs1, «GPR:$rs2»)>;
      the instruction: main.td:7: def : CompressPat<(«LONG» LowGPR:$rd, LowGPR:$rs, 0), (SHORT LowGPR:$rd, LowGPR:$rs)>;
    main.td:8: def : CompressPat<(SHORT R0, R0), («LONG» R0, R0, R0)>;
      error: `LONG` has 4 bytes, which is not less than the 2 of `SHORT`
      its size: main.td:2: let Size = «4» in def LONG : Op<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2)>;
"#]],
        );
    }

    #[test]
    fn one_name_twice() {
        check_target_silent(
            "let Size = 4 in def LONG : Op<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2)>;
let Size = 2 in def SHORT : Op<(outs LowGPR:$rd), (ins LowGPR:$rs)>;
def : CompressPat<(LONG LowGPR:$rd, LowGPR:$rd, LowGPR:$rs), (SHORT LowGPR:$rd, LowGPR:$rs)>;",
        );
    }

    #[test]
    fn a_tied_input_is_left_out_and_a_class_is_named() {
        check_target(
            &LINT,
            r#"let Size = 4 in def LONG : Op<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2)>;
let Size = 2, Constraints = "$rd = $in" in def SHORT : Op<(outs GPR:$rd), (ins GPR:$in, GPR:$rs2)>;
def : CompressPat<(LONG GPR:$rd, GPR:$rd, GPR:$rs2), (SHORT GPR:$rd, GPR:$rd, GPR:$rs2)>;
def : CompressPat<(LONG GPR:$rd, GPR:$rd, GPR), (SHORT GPR:$rd, GPR)>;"#,
            expect![[r#"
    main.td:4: def : CompressPat<(LONG GPR:$rd, GPR:$rd, GPR:$rs2), (SHORT GPR:$rd, «GPR:$rd», GPR:$rs2)>;
      error: a compression leaves out the tied input of `SHORT`; with it, `$rs2` is not read
      this is not read: main.td:4: def : CompressPat<(LONG GPR:$rd, GPR:$rd, GPR:$rs2), (SHORT GPR:$rd, GPR:$rd, «GPR:$rs2»)>;
    main.td:5: def : CompressPat<(LONG GPR:$rd, GPR:$rd, GPR), (SHORT GPR:$rd, «GPR»)>;
      error: this needs the `$name` of an operand of the long instruction
"#]],
        );
    }
}
