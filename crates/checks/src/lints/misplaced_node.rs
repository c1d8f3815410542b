//! An instruction in an input, or a node in a result.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "misplaced-node",
    level: Level::Error,
    stage: Stage::Patterns,
    summary: "something that cannot stand in the input or the result of a pattern",
    details: "An input holds nodes, fragments, intrinsics and complex patterns, and a result holds instructions \
              and transforms. A node without a result cannot be an operand, and the top of an instruction's own \
              pattern must have none. An `Operand` that is no `ImmLeaf` or complex pattern matches nothing, which \
              only `-gen-dag-isel` refuses.",
    example: "def : Pat<(sub GPR:$a, GPR:$b), (add $a, $b)>;",
    check: |analysis, _| super::in_patterns(analysis, Rule::MisplacedNode),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn each_side_has_its_own_nodes() {
        check_target(
            &LINT,
            r#"def : Pat<(ADD GPR:$a, GPR:$b), (ADD $a, $b)>;
def : Pat<(sub GPR:$a, (store GPR:$a, GPR:$b)), (ADD $a, $b)>;
def : Pat<(sub GPR:$a, i32imm:$b), (ADD $a, $b)>;
def : Pat<(GPR GPR:$a), (ADD $a, $a)>;
def : Pat<(i64 (zext GPR:$a)), (REG_SEQUENCE Pair, $a, $a)>;
def A : Op<(outs GPR:$d), (ins GPR:$a), "", [(sub GPR:$a, GPR:$a)]>;"#,
            expect![[r#"
                main.td:2: def : Pat<(«ADD» GPR:$a, GPR:$b), (ADD $a, $b)>;
                  error: `ADD` is an instruction, which can stand only in the result of a pattern
                main.td:3: def : Pat<(sub GPR:$a, («store» GPR:$a, GPR:$b)), (ADD $a, $b)>;
                  error: `store` has no result, so it cannot be an operand of `sub`
                  the results and operands of `store`: ToyNodes.td:75: def store  : SDNode<"ISD::STORE", SDTypeProfile<«0», 2, [SDTCisPtrTy<1>]>, [SDNPMayStore]>;
                main.td:4: def : Pat<(sub GPR:$a, «i32imm:$b»), (ADD $a, $b)>;
                  error: `i32imm` is only an operand of instructions, and matches nothing; write a node such as `imm`, or make it an `ImmLeaf` too
                  `i32imm` is defined here: target.td:12: def «i32imm» : Operand<i32>;
                main.td:5: def : Pat<(«GPR» GPR:$a), (ADD $a, $a)>;
                  error: `GPR` is a register class, and cannot take operands in a pattern
                main.td:6: def : Pat<(i64 (zext GPR:$a)), (REG_SEQUENCE Pair, $a, «$a»)>;
                  error: `REG_SEQUENCE` takes a sub-register index after each value, and `$a` is none
                main.td:7: def A : Op<(outs GPR:$d), (ins GPR:$a), "", [(«sub» GPR:$a, GPR:$a)]>;
                  error: `sub` has a result, so the pattern must say where it goes: `(set GPR:$rd, ...)`
                  the results and operands of `sub`: ToyNodes.td:43: def Integers  : SDTypeProfile<«1», 2, AllAlike # [SDTCisInt<0>]>;
            "#]],
        );
    }

    #[test]
    fn a_constant_may_be_named_in_the_result() {
        check_target_silent("def : Pat<(sub GPR:$a, (i32 imm:$b)), (ADD $a, imm:$b)>;");
    }

    #[test]
    fn an_operand_without_a_result() {
        check_target(
            &LINT,
            "def PUT : Op<(outs), (ins GPR:$a)>;
def : Pat<(sub GPR:$a, GPR:$b), (ADD (PUT $a), $b)>;",
            expect![[r#"
    main.td:3: def : Pat<(sub GPR:$a, GPR:$b), (ADD («PUT» $a), $b)>;
      error: `PUT` has no result, so it cannot be an operand
      `PUT` is defined here: main.td:2: def «PUT» : Op<(outs), (ins GPR:$a)>;
"#]],
        );
    }
}
