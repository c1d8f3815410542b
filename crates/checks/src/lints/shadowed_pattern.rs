//! A pattern that another always beats.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "shadowed-pattern",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a pattern that is never chosen, since another matches the same and is tried first",
    details: "The other needs no predicate that this one lacks, and makes something else. A `def` is reported only \
              if none of its patterns is ever chosen. For an instruction's own pattern, which also gives it its \
              flags, it is a hint. `:patterns` at the prompt shows the order.",
    example: "def PLUS : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
def : Pat<(add GPR:$a, GPR:$b), (PLUS $a, $b)>;",
    check: |analysis, _| super::in_advice(analysis, Rule::ShadowedPattern),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn added_complexity_beats_an_earlier_one() {
        check_target(
            &LINT,
            "def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $b)>;
let AddedComplexity = 5 in def : Pat<(sub GPR:$x, GPR:$y), (ADD $y, $x)>;",
            expect![[r#"
                main.td:2: def : Pat<(«sub» GPR:$a, GPR:$b), (ADD $a, $b)>;
                  warning: this pattern is never chosen: the one for `ADD` matches the same, needs no other predicate, and has complexity 8 against 3
                  the pattern that is chosen: main.td:3: let AddedComplexity = 5 in «def» : Pat<(sub GPR:$x, GPR:$y), (ADD $y, $x)>;
            "#]],
        );
    }

    #[test]
    fn a_rival_with_a_predicate_leaves_room() {
        check_target_silent(
            "let Predicates = [HasMac] in def : Pat<(sub GPR:$a, GPR:$b), (ADD $a, $b)>;
def : Pat<(sub GPR:$x, GPR:$y), (ADD $y, $x)>;",
        );
    }
}
