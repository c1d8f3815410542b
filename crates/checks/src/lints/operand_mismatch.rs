//! `(ins GPR:$a)` with `tGPR:$a` in the pattern.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "operand-mismatch",
    level: Level::Error,
    stage: Stage::Patterns,
    summary: "an operand whose class in the pattern disagrees with `ins` or `outs`",
    details: "The classes must be the same: a subclass does not do. A value type must be one that the operand holds. A \
              node, a fragment and a complex pattern fit any operand. The fixes change either side to the other.",
    example: "def SUB : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b), \"\",
             [(set GPR:$d, (sub GPR:$a, LowGPR:$b))]>;",
    check: |analysis, _| super::in_patterns(analysis, Rule::OperandMismatch),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent, check_target};

    #[test]
    fn offers_to_change_either_side() {
        check_target(
            &LINT,
            LINT.example,
            expect![[r#"
                main.td:3: [(set GPR:$d, (sub GPR:$a, «LowGPR:$b»))]>;
                  error: `$b` is `LowGPR` in the pattern of `SUB`, but `GPR` in its `ins`
                  `$b` is declared as `GPR` here: main.td:2: def SUB : Op<(outs GPR:$d), (ins GPR:$a, «GPR:$b»), "",
                  Change `$b` to `GPR` in the pattern => [(set GPR:$d, (sub GPR:$a, GPR:$b))]>;
                  Change `$b` to `LowGPR` in `ins` => def SUB : Op<(outs GPR:$d), (ins GPR:$a, LowGPR:$b), "",
            "#]],
        );
    }

    #[test]
    fn a_template_is_reported_once() {
        check(
            &LINT,
            r#"
            multiclass Unary<RegisterClass rc> {
              def r : Op<(outs GPR:$d), (ins rc:$s), "", [(set LowGPR:$d, (ineg (i32 rc:$s)))]>;
            }
            defm A : Unary<GPR>;
            defm B : Unary<LowGPR>;
            "#,
            expect![[r#"
                main.td:3: def r : Op<(outs GPR:$d), (ins rc:$s), "", [(set «LowGPR:$d», (ineg (i32 rc:$s)))]>;
                  warning: `$d` is `LowGPR` in the pattern of `Ar`, but `GPR` in its `outs` (and in 1 more record)
                  `$d` is declared as `GPR` here: main.td:3: def r : Op<(outs «GPR:$d»), (ins rc:$s), "", [(set LowGPR:$d, (ineg (i32 rc:$s)))]>;
                  in `Ar`: main.td:5: defm «A» : Unary<GPR>;
                  in `Br`: main.td:6: defm «B» : Unary<LowGPR>;
                  Change `$d` to `GPR` in the pattern => def r : Op<(outs GPR:$d), (ins rc:$s), "", [(set GPR:$d, (ineg (i32 rc:$s)))]>;
                  Change `$d` to `LowGPR` in `outs` => def r : Op<(outs LowGPR:$d), (ins rc:$s), "", [(set LowGPR:$d, (ineg (i32 rc:$s)))]>;
            "#]],
        );
    }

    #[test]
    fn one_wrong_use_of_a_sound_template_is_reported_at_the_use() {
        check(
            &LINT,
            r#"
            class Neg<RegisterClass rc> : Op<(outs), (ins rc:$s), "", [(ineg GPR:$s)]>;
            def Good : Neg<GPR>;
            def Bad : Neg<LowGPR>;
            "#,
            expect![[r#"
                main.td:4: def «Bad» : Neg<LowGPR>;
                  warning: `$s` is `GPR` in the pattern of `Bad`, but `LowGPR` in its `ins`
                  the name is written here: main.td:2: class Neg<RegisterClass rc> : Op<(outs), (ins rc:$s), "", [(ineg «GPR:$s»)]>;
                  `$s` is declared as `LowGPR` here: main.td:2: class Neg<RegisterClass rc> : Op<(outs), (ins «rc:$s»), "", [(ineg GPR:$s)]>;
                  Change `$s` to `GPR` in `ins` => def Bad : Neg<GPR>;
            "#]],
        );
    }

    #[test]
    fn a_type_that_the_class_does_not_hold() {
        check(
            &LINT,
            r#"def A : Op<(outs), (ins GPR:$a), "", [(ineg i64:$a)]>;"#,
            expect![[r#"
                main.td:2: def A : Op<(outs), (ins GPR:$a), "", [(ineg «i64:$a»)]>;
                  warning: `$a` is `i64` in the pattern of `A`, but `GPR` in its `ins`, and that does not hold the type
                  `$a` is declared as `GPR` here: main.td:2: def A : Op<(outs), (ins «GPR:$a»), "", [(ineg i64:$a)]>;
                  Change `$a` to `GPR` in the pattern => def A : Op<(outs), (ins GPR:$a), "", [(ineg GPR:$a)]>;
            "#]],
        );
    }

    #[test]
    fn a_pattern_that_is_handed_down_is_reported_where_it_is_written() {
        let source = r#"
            multiclass Pair<dag low> {
              def lo : Op<(outs), (ins GPR:$a), "", [low]>;
              def hi : Op<(outs), (ins GPR:$a), "", [(ineg GPR:$a)]>;
            }
            multiclass Logic { defm i : Pair<(ineg LowGPR:$a)>; }
            defm AND : Logic;
            defm OR : Logic;"#;
        check(
            &LINT,
            source,
            expect![[r#"
                main.td:6: multiclass Logic { defm i : Pair<(ineg «LowGPR:$a»)>; }
                  warning: `$a` is `LowGPR` in the pattern of `ANDilo`, but `GPR` in its `ins` (and in 1 more record)
                  `$a` is declared as `GPR` here: main.td:3: def lo : Op<(outs), (ins «GPR:$a»), "", [low]>;
                  in `ANDilo`: main.td:7: defm «AND» : Logic;
                  in `ORilo`: main.td:8: defm «OR» : Logic;
                  Change `$a` to `GPR` in the pattern => multiclass Logic { defm i : Pair<(ineg GPR:$a)>; }
            "#]],
        );
    }

    #[test]
    fn types_nodes_complex_patterns_and_null_frag_fit() {
        check_silent(
            &LINT,
            r#"
            def A : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b), "", [(set i32:$d, (ineg imm:$a, addr:$b))]>;
            def B : Op<(outs), (ins GPR:$a), "", [(null_frag LowGPR:$a)]>;
            "#,
        );
    }
}
