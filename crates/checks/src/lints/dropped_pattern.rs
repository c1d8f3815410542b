//! A pattern that builds, and that the generator leaves out.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "dropped-pattern",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a pattern that the generator leaves out",
    details: "It does so without a word if a node has no type at all, or if no hardware mode suits every node. It \
              warns of a constant before another operand of a commutative node, which LLVM never builds. A pattern \
              of over 100,000 nodes is reported here as not checked.",
    example: "def : Pat<(add 1, GPR:$a), (ADD $a, $a)>;",
    check: |analysis, _| super::in_patterns(analysis, Rule::DroppedPattern),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn a_node_without_any_type() {
        check_target(
            &LINT,
            "def : Pat<(i64 (anyext GPR:$a)), (INSERT_SUBREG (IMPLICIT_DEF), (COPY_TO_REGCLASS $a, GPR), lo)>;",
            expect![[r#"
                main.td:2: def : Pat<(i64 (anyext GPR:$a)), (INSERT_SUBREG (IMPLICIT_DEF), («COPY_TO_REGCLASS» $a, GPR), lo)>;
                  warning: the generator leaves this pattern out: nothing gives the result of `COPY_TO_REGCLASS` a type
            "#]],
        );
    }

    #[test]
    fn a_fragment_inside_itself_ends() {
        check_target(
            &LINT,
            "def again : PatFrag<(ops), (add again, again)>;
def : Pat<(i32 again), (ADD R0, R0)>;",
            expect![[r#"
                main.td:3: «def» : Pat<(i32 again), (ADD R0, R0)>;
                  warning: this pattern is not checked: its fragments are inside themselves, or make more than 100000 nodes
            "#]],
        );
    }

    #[test]
    fn one_alternative_that_is_kept_is_enough() {
        check_target_silent(
            "def plus1 : PatFrags<(ops node:$x), [(add 1, node:$x), (add node:$x, 1)]>;
def : Pat<(plus1 GPR:$a), (ADD $a, $a)>;",
        );
    }
}
