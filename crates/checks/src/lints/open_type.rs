//! `(fadd FPR:$a, FPR:$b)`, where `FPR` holds two types.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "open-type",
    level: Level::Error,
    stage: Stage::Patterns,
    summary: "a node of a pattern that several types are left for",
    details: "Types flow from the input to the result, but back only through the top. So an operand of the \
              instruction does not fix the type of an `imm` in the input. The fixes add a cast to each type that \
              is left, and that suits the result.",
    example: "def FADD : Op<(outs FPR:$d), (ins FPR:$a, FPR:$b)>;
def : Pat<(fadd FPR:$a, FPR:$b), (FADD $a, $b)>;",
    check: |analysis, _| super::in_patterns(analysis, Rule::OpenType),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn the_cast_suits_the_instruction() {
        check_target(
            &LINT,
            r#"def SHL : Op<(outs GPR:$d), (ins GPR:$a, i32imm:$n), "", [(set GPR:$d, (shl GPR:$a, imm:$n))]>;"#,
            expect![[r#"
                main.td:2: def SHL : Op<(outs GPR:$d), (ins GPR:$a, i32imm:$n), "", [(set GPR:$d, (shl GPR:$a, «imm:$n»))]>;
                  error: nothing fixes the type of `$n`: it can be `i8`, `i32`, `i64` or `v4i32`
                  the results and operands of `imm`: ToyNodes.td:73: def imm    : SDNode<"ISD::Constant", SDTypeProfile<«1», 0, [SDTCisInt<0>]>>;
                  Cast to `i32` => def SHL : Op<(outs GPR:$d), (ins GPR:$a, i32imm:$n), "", [(set GPR:$d, (shl GPR:$a, (i32 imm:$n)))]>;
            "#]],
        );
    }

    #[test]
    fn a_mode_is_named_and_its_type_is_offered() {
        check_target(
            &LINT,
            r#"def Wide : HwMode<[]>;
def XLen : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i64]>;
def X : RegisterClass<"T", [XLen, i32], 32, (add R0)>;
def SUB : Op<(outs X:$d), (ins X:$a, X:$b), "", [(set X:$d, (sub X:$a, X:$b))]>;"#,
            expect![[r#"
                main.td:5: def SUB : Op<(outs X:$d), (ins X:$a, X:$b), "", [(set X:$d, («sub» X:$a, X:$b))]>;
                  error: nothing fixes the type of the result of `sub`: it can be `i32` or `i64` in `Wide`, else `i32`
                  the results and operands of `sub`: ToyNodes.td:43: def Integers  : SDTypeProfile<«1», 2, AllAlike # [SDTCisInt<0>]>;
                  the type of `$a` is open too: main.td:5: def SUB : Op<(outs X:$d), (ins X:$a, X:$b), "", [(set X:$d, (sub «X:$a», X:$b))]>;
                  the type of `$b` is open too: main.td:5: def SUB : Op<(outs X:$d), (ins X:$a, X:$b), "", [(set X:$d, (sub X:$a, «X:$b»))]>;
                  Cast to `XLen` => def SUB : Op<(outs X:$d), (ins X:$a, X:$b), "", [(set X:$d, (XLen (sub X:$a, X:$b)))]>;
                  Cast to `i32` => def SUB : Op<(outs X:$d), (ins X:$a, X:$b), "", [(set X:$d, (i32 (sub X:$a, X:$b)))]>;
                  Cast to `i64` => def SUB : Op<(outs X:$d), (ins X:$a, X:$b), "", [(set X:$d, (i64 (sub X:$a, X:$b)))]>;
            "#]],
        );
    }

    #[test]
    fn a_default_needs_a_type_of_its_own() {
        check_target(
            &LINT,
            "def always : OperandWithDefaultOps<i32, (ops 14)>;",
            expect![[r#"
                main.td:2: def always : OperandWithDefaultOps<i32, (ops «14»)>;
                  error: nothing fixes the type of `14`: it can be `i8`, `i32`, `i64` or `v4i32`
                  Cast to `i8` => def always : OperandWithDefaultOps<i32, (ops (i8 14))>;
                  Cast to `i32` => def always : OperandWithDefaultOps<i32, (ops (i32 14))>;
                  Cast to `i64` => def always : OperandWithDefaultOps<i32, (ops (i64 14))>;
                  Cast to `v4i32` => def always : OperandWithDefaultOps<i32, (ops (v4i32 14))>;
            "#]],
        );
    }

    #[test]
    fn an_inner_instruction_takes_its_first_type() {
        check_target_silent(
            "def TOF : Op<(outs FPR:$d), (ins GPR:$a)>;
def TOI : Op<(outs GPR:$d), (ins FPR:$a)>;
def : Pat<(sub GPR:$a, GPR:$a), (TOI (TOF $a))>;",
        );
    }

    #[test]
    fn the_top_of_the_input_gets_a_cast() {
        check_target(
            &LINT,
            "def FSUM : Op<(outs FPR:$d), (ins FPR:$a, FPR:$b)>;
def : Pat<(fadd FPR:$a, FPR:$b), (FSUM $a, $b)>;",
            expect![[r#"
    main.td:3: def : Pat<(«fadd» FPR:$a, FPR:$b), (FSUM $a, $b)>;
      error: nothing fixes the type of the result of `fadd`: it can be `f32` or `f64`
      the results and operands of `fadd`: ToyNodes.td:44: def Floats    : SDTypeProfile<«1», 2, AllAlike # [SDTCisFP<0>]>;
      the type of `$a` is open too: main.td:3: def : Pat<(fadd «FPR:$a», FPR:$b), (FSUM $a, $b)>;
      the type of `$b` is open too: main.td:3: def : Pat<(fadd FPR:$a, «FPR:$b»), (FSUM $a, $b)>;
      Cast to `f32` => def : Pat<(f32 (fadd FPR:$a, FPR:$b)), (FSUM $a, $b)>;
      Cast to `f64` => def : Pat<(f64 (fadd FPR:$a, FPR:$b)), (FSUM $a, $b)>;
"#]],
        );
    }
}
