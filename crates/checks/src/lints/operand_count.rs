//! `(ADD $a)` for an instruction that takes two.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "operand-count",
    level: Level::Error,
    stage: Stage::Patterns,
    summary: "a node, fragment, intrinsic, instruction or cast with too few or too many operands",
    details: "An instruction in a result is given its `ins`. One with a default is left out, unless only such \
              operands follow it. An operand with parts is given as one complex pattern, or part by part. \
              `REG_SEQUENCE` takes a class and then pairs of a value and an index.",
    example: "def : Pat<(shl GPR:$a, (i32 1)), (ADD GPR:$a)>;",
    check: |analysis, _| super::in_patterns(analysis, Rule::OperandCount),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn too_many_are_shown_at_the_first_extra_one() {
        check_target(
            &LINT,
            "def : Pat<(sub GPR:$a, GPR:$b, 1), (ADD $a, $b)>;
def twice : PatFrag<(ops node:$x), (add node:$x, node:$x)>;
def : Pat<(twice GPR:$a, GPR:$b), (ADD $a, $b)>;
def : Pat<(or (i32:$a), GPR:$b), (ADD $a, $b)>;",
            expect![[r#"
                main.td:2: def : Pat<(sub GPR:$a, GPR:$b, «1»), (ADD $a, $b)>;
                  error: `sub` takes 2 operands, and is given 3
                  the operator: main.td:2: def : Pat<(«sub» GPR:$a, GPR:$b, 1), (ADD $a, $b)>;
                  the results and operands of `sub`: ToyNodes.td:43: def Integers  : SDTypeProfile<«1», 2, AllAlike # [SDTCisInt<0>]>;
                main.td:4: def : Pat<(twice GPR:$a, «GPR:$b»), (ADD $a, $b)>;
                  error: `twice` takes 1 operand ($x), and is given 2
                  the operator: main.td:4: def : Pat<(«twice» GPR:$a, GPR:$b), (ADD $a, $b)>;
                  the operands of `twice`: main.td:3: def twice : PatFrag<«(ops node:$x)», (add node:$x, node:$x)>;
                main.td:5: def : Pat<(or «(i32:$a)», GPR:$b), (ADD $a, $b)>;
                  error: the cast to `i32` takes 1 operand, and is given 0; to give `$a` a type, write `i32:$a` without brackets
            "#]],
        );
    }

    #[test]
    fn a_multiclass_has_it_once_and_one_bad_argument_has_it_at_its_defm() {
        check_target(
            &LINT,
            "multiclass Bad<SDNode op> { def : Pat<(op GPR:$a, GPR:$b), (ADD $a)>; }
defm : Bad<sub>;
defm : Bad<mul>;
multiclass Good<SDNode op> { def : Pat<(op GPR:$a, GPR:$b), (ADD $a, $b)>; }
defm : Good<or>;
defm : Good<zext>;",
            expect![[r#"
                main.td:2: multiclass Bad<SDNode op> { def : Pat<(op GPR:$a, GPR:$b), («ADD» $a)>; }
                  error: `ADD` takes 2 operands ($rs1, $rs2), and is given 1 (and in 1 more record)
                  the operands of `ADD`: target.td:19: def ADD : Op<(outs GPR:$rd), «(ins GPR:$rs1, GPR:$rs2)», "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
                  used here: main.td:3: «defm» : Bad<sub>;
                  used here: main.td:4: «defm» : Bad<mul>;
                main.td:7: defm : Good<«zext»>;
                  error: `zext` takes 1 operand, and is given 2
                  it is written here: main.td:5: multiclass Good<SDNode op> { def : Pat<(op GPR:$a, «GPR:$b»), (ADD $a, $b)>; }
                  the operator: main.td:5: multiclass Good<SDNode op> { def : Pat<(«op» GPR:$a, GPR:$b), (ADD $a, $b)>; }
                  the operands are given here: main.td:5: multiclass Good<SDNode op> { def : Pat<«(op GPR:$a, GPR:$b)», (ADD $a, $b)>; }
                  the results and operands of `zext`: ToyNodes.td:46: def Widening  : SDTypeProfile<«1», 1, [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<1, 0>]>;
            "#]],
        );
    }

    #[test]
    fn a_sequence_takes_pairs() {
        check_target(
            &LINT,
            "def : Pat<(i64 (zext GPR:$a)), (REG_SEQUENCE Pair, $a, lo, $a)>;",
            expect![[r#"
                main.td:2: def : Pat<(i64 (zext GPR:$a)), («REG_SEQUENCE» Pair, $a, lo, $a)>;
                  error: `REG_SEQUENCE` takes a register class and then pairs of a value and a sub-register index, and is given 4 operands
            "#]],
        );
    }

    #[test]
    fn defaults_and_parts_may_be_left_out_or_given_one_by_one() {
        check_target_silent(
            r#"def always : OperandWithDefaultOps<i32, (ops (i32 14))>;
def mem : Operand<iPTR> { let MIOperandInfo = (ops GPR, i32imm); }
def addr : ComplexPattern<iPTR, 2, "selectAddr">;
def LD : Op<(outs GPR:$rd), (ins always:$first, mem:$at, always:$last)> { let mayLoad = 1; }
def : Pat<(load addr:$a), (LD addr:$a)>;
def : Pat<(load (add GPR:$a, GPR:$b)), (LD (ADD $a, $b), 0, 3)>;"#,
        );
    }

    #[test]
    fn null_frag_switches_a_pattern_off() {
        check_target_silent("def : Pat<(null_frag GPR:$a), (ADD $b)>;");
    }
}
