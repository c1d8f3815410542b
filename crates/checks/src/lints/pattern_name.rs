//! `(ADD $a, $c)` for an input that binds `$a` and `$b`.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "pattern-name",
    level: Level::Error,
    stage: Stage::Patterns,
    summary: "a name in a pattern that is unbound, dead, repeated or missing",
    details: "Each name of a result must be bound by the input, and each name of the input must be used, by the \
              result or a second time in the input. A name that is repeated stands on the same def each time. An \
              instruction's own pattern sets its first operands, and reads each other one that has no default. A \
              fragment uses each of its operands as `node:$name`.",
    example: "def : Pat<(sub GPR:$lhs, GPR:$rhs), (ADD $lhs, $right)>;",
    check: |analysis, _| super::in_patterns(analysis, Rule::PatternName),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn dead_and_repeated_names() {
        check_target(
            &LINT,
            "def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $a)>;
def : Pat<(mul GPR:$a, i32:$a), (ADD $a, $a)>;
def : Pat<(or GPR, $b), (ADD $b, $b)>;",
            expect![[r#"
                main.td:2: def : Pat<(sub GPR:$a, «GPR:$b»), (ADD $a, $a)>;
                  error: `$b` is bound in the input, but the result does not use it
                  the result: main.td:2: def : Pat<(sub GPR:$a, GPR:$b), («ADD» $a, $a)>;
                main.td:3: def : Pat<(mul GPR:$a, «i32:$a»), (ADD $a, $a)>;
                  error: `$a` is `i32` here, but `GPR` earlier in the pattern; a name that is repeated must be written alike
                  the earlier use: main.td:3: def : Pat<(mul «GPR:$a», i32:$a), (ADD $a, $a)>;
                main.td:4: def : Pat<(or «GPR», $b), (ADD $b, $b)>;
                  error: a register class in the input needs a name, as in `GPR:$x`
                main.td:4: def : Pat<(or GPR, «$b»), (ADD $b, $b)>;
                  error: `$b` needs a register class or a type in the input, as in `i32:$b`
            "#]],
        );
    }

    #[test]
    fn an_instructions_pattern_uses_each_operand_on_its_own_side() {
        check_target(
            &LINT,
            r#"def A : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b), "", [(set GPR:$d, (sub GPR:$a, GPR:$a))]>;
def B : Op<(outs GPR:$d), (ins GPR:$a), "", [(set GPR:$a, (sub GPR:$d, GPR:$d))]>;"#,
            expect![[r#"
                main.td:2: def A : Op<(outs GPR:$d), (ins GPR:$a, «GPR:$b»), "", [(set GPR:$d, (sub GPR:$a, GPR:$a))]>;
                  error: `$b` is an operand of `A`, but its pattern does not use it
                  the pattern: main.td:2: def A : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b), "", [«(set GPR:$d, (sub GPR:$a, GPR:$a))»]>;
                main.td:3: def B : Op<(outs GPR:$d), (ins GPR:$a), "", [(set «GPR:$a», (sub GPR:$d, GPR:$d))]>;
                  error: `$a` is set by the pattern, but it is in `ins`
                  it is declared here: main.td:3: def B : Op<(outs GPR:$d), (ins «GPR:$a»), "", [(set GPR:$a, (sub GPR:$d, GPR:$d))]>;
                main.td:3: def B : Op<(outs GPR:$d), (ins GPR:$a), "", [(set GPR:$a, (sub «GPR:$d», GPR:$d))]>;
                  error: `$d` is read by the pattern, but it is in `outs`
                  it is declared here: main.td:3: def B : Op<(outs «GPR:$d»), (ins GPR:$a), "", [(set GPR:$a, (sub GPR:$d, GPR:$d))]>;
            "#]],
        );
    }

    #[test]
    fn a_fragment_is_checked_once_and_its_users_are_not() {
        check_target(
            &LINT,
            "def neg : PatFrag<(ops node:$value), (sub 0, node:$valeu)>;
def : Pat<(neg GPR:$a), (ADD $a, $a)>;",
            expect![[r#"
                main.td:2: def neg : PatFrag<(ops node:$value), (sub 0, «node:$valeu»)>;
                  error: `$valeu` is no operand of the fragment; did you mean `$value`?
                  its operands: main.td:2: def neg : PatFrag<«(ops node:$value)», (sub 0, node:$valeu)>;
                  Change to `$value` => def neg : PatFrag<(ops node:$value), (sub 0, node:$value)>;
            "#]],
        );
    }

    #[test]
    fn a_name_may_be_repeated_to_match_one_value() {
        check_target_silent("def : Pat<(sub GPR:$a, GPR:$a), (ADD R0, R0)>;");
    }

    #[test]
    fn fixes_parts_and_alternatives() {
        check_target(
            &LINT,
            r#"def : Pat<(sub GPR:$lhs, GPR:$rhs), (ADD $lhs, $rhss)>;
def address : ComplexPattern<i32, 2, "selectAddress">;
def : Pat<(mul (address i32:$a, (i32 0)), GPR:$b), (ADD $a, $b)>;
def either : PatFrags<(ops node:$a, node:$b), [(or node:$a, node:$b), (zext node:$a)]>;
def : Pat<(i32 (either GPR:$a, GPR:$b)), (ADD $a, $b)>;"#,
            expect![[r#"
    main.td:2: def : Pat<(sub GPR:$lhs, GPR:$rhs), (ADD $lhs, «$rhss»)>;
      error: `$rhss` is in the result, but the input does not bind it; did you mean `$rhs`?
      the result does not use `$rhs`: main.td:2: def : Pat<(sub GPR:$lhs, «GPR:$rhs»), (ADD $lhs, $rhss)>;
      the input: main.td:2: def : Pat<(«sub» GPR:$lhs, GPR:$rhs), (ADD $lhs, $rhss)>;
      Change to `$rhs` => def : Pat<(sub GPR:$lhs, GPR:$rhs), (ADD $lhs, $rhs)>;
    main.td:4: def : Pat<(mul (address i32:$a, (i32 «0»)), GPR:$b), (ADD $a, $b)>;
      error: each part of the complex pattern `address` needs a name, as in `i32:$x`
    main.td:6: def : Pat<(i32 (either GPR:$a, GPR:$b)), (ADD $a, «$b»)>;
      error: `$b` is in the result, but an alternative of a fragment in the input drops it; it has `$a`
      the input: main.td:6: def : Pat<(i32 («either» GPR:$a, GPR:$b)), (ADD $a, $b)>;
"#]],
        );
    }
}
