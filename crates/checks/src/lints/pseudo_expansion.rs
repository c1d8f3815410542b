//! A `PseudoInstExpansion` that does not fit its instruction.

use td_llvm::Rule;
use td_llvm::assembly::AssemblyProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "pseudo-expansion",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "an expansion with the wrong count, name or class",
    details: "The result is a real instruction. Each of its operands, tied ones too, gets a register, a number, or \
              an operand of the pseudo-instruction, written with the very class that the real one has.",
    example: "def TWICE : Op<(outs GPR:$rd), (ins GPR:$source)>, PseudoInstExpansion<(ADD GPR:$rd, GPR:$source, GPR:$sorce)>;",
    check: |analysis, _| super::in_part::<AssemblyProblems>(analysis, Rule::PseudoExpansion),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn counts_and_classes() {
        check_target(
            &LINT,
            "class Pseudo<dag result> : Op<(outs GPR:$rd), (ins)>, PseudoInstExpansion<result>;
def A : Pseudo<(ADD GPR:$rd, R0)>;
def B : Pseudo<(ADD LowGPR:$rd, R0, R0)>;
def C : Pseudo<(A GPR:$rd)>;",
            expect![[r#"
                main.td:3: def A : Pseudo<(«ADD» GPR:$rd, R0)>;
                  error: `ADD` takes 3 operands ($rd, $rs1, $rs2), and is given 2
                  the `ins` of `ADD`: target.td:19: def ADD : Op<(outs GPR:$rd), «(ins GPR:$rs1, GPR:$rs2)», "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
                  the `outs` of `ADD`: target.td:19: def ADD : Op<«(outs GPR:$rd)», (ins GPR:$rs1, GPR:$rs2), "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
                main.td:4: def B : Pseudo<(ADD «LowGPR:$rd», R0, R0)>;
                  error: `$rd` of `ADD` takes `GPR`, but `LowGPR` is another; an expansion needs that very class, a register or a number
                  the operand: target.td:19: def ADD : Op<(outs «GPR:$rd»), (ins GPR:$rs1, GPR:$rs2), "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
                  the instruction: main.td:4: def B : Pseudo<(«ADD» LowGPR:$rd, R0, R0)>;
                  Change to `GPR` => def B : Pseudo<(ADD GPR:$rd, R0, R0)>;
                main.td:5: def C : Pseudo<(«A» GPR:$rd)>;
                  error: `A` has `isCodeGenOnly` set, and an expansion must give a real instruction
                  it is set here: target.td:17: let isCodeGenOnly = «!empty(asm)»;
            "#]],
        );
    }

    #[test]
    fn registers_and_names() {
        check_target_silent(
            "def A : Op<(outs LowGPR:$rd), (ins)>, PseudoInstExpansion<(ADD GPR:$rd, R0, GPR:$rd)>;",
        );
    }
}
