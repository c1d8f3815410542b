//! `(add FPR:$a, ...)`, where no type fits.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "type-contradiction",
    level: Level::Error,
    stage: Stage::Patterns,
    summary: "a node of a pattern that no type fits, with the two causes",
    details: "Each node has a set of types for each hardware mode, which classes, casts, type profiles and \
              operands narrow. A node that only some modes have no type for is sound: the pattern is for the \
              others. A node that nothing else gives a type can have only one that some register class holds. A \
              number must fit its type, signed or not.",
    example: "def : Pat<(add GPR:$a, FPR:$b), (ADD $a, $b)>;",
    check: |analysis, _| super::in_patterns(analysis, Rule::TypeContradiction),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn each_kind_of_cause_is_named() {
        check_target(
            &LINT,
            "def : Pat<(add GPR:$a, Pair:$b), (ADD $a, $b)>;
def : Pat<(f32 (fadd FPR:$a, FPR:$b)), (ADD $a, $b)>;
def : Pat<(i32 (zext Pair:$a)), (ADD R0, (EXTRACT_SUBREG $a, lo))>;
def : Pat<(f32 (extractelt VR:$v, 0)), (COPY_TO_REGCLASS $v, FPR)>;
def : Pat<(shl GPR:$a, (i16 imm:$n)), (ADD $a, $n)>;
def : Pat<(shl GPR:$a, (i8 300)), (ADD $a, $a)>;",
            expect![[r#"
                main.td:2: def : Pat<(add «GPR:$a», Pair:$b), (ADD $a, $b)>;
                  error: `$a` is `i32` because of `GPR`, but `add` needs it to be of the same type as `$b`, which is `i64` because of `Pair`
                  this makes it `i32`: target.td:5: def GPR : RegisterClass<"T", «[i32]», 32, (sequence "R%u", 0, 3)>;
                  this makes it `i64`: main.td:2: def : Pat<(add GPR:$a, «Pair:$b»), (ADD $a, $b)>;
                  this makes it `i64`: target.td:11: def Pair : RegisterClass<"T", «[i64]», 64, (add Pairs)>;
                  the two meet here: main.td:2: def : Pat<(«add» GPR:$a, Pair:$b), (ADD $a, $b)>;
                main.td:3: def : Pat<(f32 (fadd «FPR:$a», FPR:$b)), (ADD $a, $b)>;
                  error: `$a` is `f32` or `f64` because of `FPR`, but `GPR:$rs1` of `ADD` is `i32`
                  this makes it `f32` or `f64`: target.td:7: def FPR : RegisterClass<"T", «[f32, f64]», 64, (sequence "F%u", 0, 3)>;
                  `GPR:$rs1` of `ADD` is `i32`: main.td:3: def : Pat<(f32 (fadd FPR:$a, FPR:$b)), («ADD» $a, $b)>;
                  `GPR:$rs1` of `ADD` is `i32`: target.td:19: def ADD : Op<(outs GPR:$rd), (ins «GPR:$rs1», GPR:$rs2), "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
                  `GPR:$rs1` of `ADD` is `i32`: target.td:5: def GPR : RegisterClass<"T", «[i32]», 32, (sequence "R%u", 0, 3)>;
                  the two meet here: main.td:3: def : Pat<(f32 (fadd FPR:$a, FPR:$b)), (ADD «$a», $b)>;
                main.td:4: def : Pat<(i32 (zext «Pair:$a»)), (ADD R0, (EXTRACT_SUBREG $a, lo))>;
                  error: `$a` is `i64` because of `Pair`, but `zext` needs it to be narrower than the result of `zext`, which is `i32` because of its cast
                  this makes it `i64`: target.td:11: def Pair : RegisterClass<"T", «[i64]», 64, (add Pairs)>;
                  this makes it `i32`: main.td:4: def : Pat<(«i32» (zext Pair:$a)), (ADD R0, (EXTRACT_SUBREG $a, lo))>;
                  the two meet here: main.td:4: def : Pat<(i32 («zext» Pair:$a)), (ADD R0, (EXTRACT_SUBREG $a, lo))>;
                main.td:5: def : Pat<(«f32» (extractelt VR:$v, 0)), (COPY_TO_REGCLASS $v, FPR)>;
                  error: the result of `extractelt` is `f32` because of its cast, but `extractelt` needs it to be the element type of `$v`, which is `v4i32` because of `VR`
                  this makes it `v4i32`: main.td:5: def : Pat<(f32 (extractelt «VR:$v», 0)), (COPY_TO_REGCLASS $v, FPR)>;
                  this makes it `v4i32`: target.td:8: def VR : RegisterClass<"T", «[v4i32]», 128, (sequence "V%u", 0, 3)>;
                  the two meet here: main.td:5: def : Pat<(f32 («extractelt» VR:$v, 0)), (COPY_TO_REGCLASS $v, FPR)>;
                main.td:6: def : Pat<(shl GPR:$a, («i16» imm:$n)), (ADD $a, $n)>;
                  error: `$n` is `i16` because of its cast, but `GPR:$rs2` of `ADD` is `i32`
                  `GPR:$rs2` of `ADD` is `i32`: main.td:6: def : Pat<(shl GPR:$a, (i16 imm:$n)), («ADD» $a, $n)>;
                  `GPR:$rs2` of `ADD` is `i32`: target.td:19: def ADD : Op<(outs GPR:$rd), (ins GPR:$rs1, «GPR:$rs2»), "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
                  `GPR:$rs2` of `ADD` is `i32`: target.td:5: def GPR : RegisterClass<"T", «[i32]», 32, (sequence "R%u", 0, 3)>;
                  the two meet here: main.td:6: def : Pat<(shl GPR:$a, (i16 imm:$n)), (ADD $a, «$n»)>;
                main.td:7: def : Pat<(shl GPR:$a, (i8 «300»)), (ADD $a, $a)>;
                  error: `300` does not fit in `i8`
                  it has that type because of its cast: main.td:7: def : Pat<(shl GPR:$a, («i8» 300)), (ADD $a, $a)>;
            "#]],
        );
    }

    #[test]
    fn the_first_of_defs_is_a_result() {
        check_target(
            &LINT,
            r#"let Defs = [CARRY] in
def BUMP : Op<(outs), (ins), "", [(set R0, (add R0, 1))]>;"#,
            expect![[r#"
                main.td:3: def BUMP : Op<(outs), (ins), "", [(set R0, (add «R0», 1))]>;
                  error: `R0` is `i32` because of the classes that hold it, but `CARRY`, the first of the `Defs` of `BUMP`, is `i8`
                  `CARRY`, the first of the `Defs` of `BUMP`, is `i8`: main.td:3: def BUMP : Op<(outs), (ins), "", [(«set» R0, (add R0, 1))]>;
                  `CARRY`, the first of the `Defs` of `BUMP`, is `i8`: main.td:2: let Defs = [«CARRY»] in
            "#]],
        );
    }

    #[test]
    fn a_fragment_that_contradicts_itself_is_an_error_only_if_it_is_used() {
        check_target(
            &LINT,
            "def spare : PatFrag<(ops node:$x), (f32 (add node:$x, 1))>;
def used : PatFrag<(ops node:$x), (f32 (sub node:$x, 1))>;
def : Pat<(used GPR:$a), (ADD $a, $a)>;",
            expect![[r#"
                main.td:3: def used : PatFrag<(ops node:$x), («f32» (sub node:$x, 1))>;
                  error: the result of `sub` is `f32` because of its cast, but `sub` needs an integer
                  `sub` needs an integer: main.td:3: def used : PatFrag<(ops node:$x), (f32 («sub» node:$x, 1))>;
                  `sub` needs an integer: ToyNodes.td:43: def Integers  : SDTypeProfile<1, 2, AllAlike # [«SDTCisInt<0>»]>;
                  used here: main.td:4: «def» : Pat<(used GPR:$a), (ADD $a, $a)>;
            "#]],
        );
    }

    #[test]
    fn a_pattern_needs_only_one_mode() {
        check_target(
            &LINT,
            r#"def Wide : HwMode<[]>;
def XLen : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i64]>;
def X : RegisterClass<"T", [XLen], 32, (add R0)>;
def SUB : Op<(outs X:$d), (ins X:$a, X:$b)>;
def : Pat<(i64 (sub X:$a, X:$b)), (SUB $a, $b)>;
def : Pat<(i64 (mul X:$a, (i64 (zext (i64 X:$b))))), (SUB $a, $b)>;"#,
            expect![[r#"
                main.td:7: def : Pat<(i64 (mul X:$a, (i64 (zext («i64» X:$b))))), (SUB $a, $b)>;
                  error: in `Wide`, `$b` is `i64` because of its cast, but `zext` needs it to be narrower than the result of `zext`, which is `i64` because of its cast; in the default mode, `$b` is `i64` because of its cast, but `X` holds `i32`
                  this makes it `i64`: main.td:7: def : Pat<(i64 (mul X:$a, («i64» (zext (i64 X:$b))))), (SUB $a, $b)>;
                  the two meet here: main.td:7: def : Pat<(i64 (mul X:$a, (i64 («zext» (i64 X:$b))))), (SUB $a, $b)>;
            "#]],
        );
    }

    #[test]
    fn a_pointer_is_whichever_integer_it_meets() {
        check_target_silent(
            r#"def LD : Op<(outs GPR:$d), (ins GPR:$a), "", [(set GPR:$d, (load GPR:$a))]>;
def : Pat<(load (add iPTR:$a, iPTR:$b)), (LD (ADD $a, $b))>;"#,
        );
    }
}
