//! A `Pat` outside the `let Predicates` of its instruction.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "missing-predicate",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a `Pat` that lacks a predicate which its instruction needs",
    details: "Selection tests only the pattern's predicates. C++ keeps many nodes and types from a processor that \
              lacks them, so this is reported only where that processor has other patterns for every node, on \
              integers of up to 32 bits or of a hardware mode. A pattern with a predicate of its own is left \
              alone, unless that is a mode's, or is declared to be weaker than the one it lacks. So is a predicate \
              that is only C++, and no `AssemblerPredicate`: nothing says what implies it.",
    example: "let Predicates = [HasMac] in
def ADD3 : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b, GPR:$c)>;
def : Pat<(add GPR:$a, (add GPR:$b, GPR:$c)), (ADD3 $a, $b, $c)>;",
    check: |analysis, _| super::in_advice(analysis, Rule::MissingPredicate),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn a_weaker_predicate_does_not_do() {
        check_target(
            &LINT,
            r#"def FeatureMore : SubtargetFeature<"more", "HasMore", "true", "", [FeatureMac]>;
def HasMore : Predicate<"hasMore()">, AssemblerPredicate<(all_of FeatureMore)>;
let Predicates = [HasMore] in def MORE : Op<(outs GPR:$d), (ins GPR:$a)>;
let Predicates = [HasMac] in def MAC : Op<(outs GPR:$d), (ins GPR:$a)>;
let Predicates = [HasMac] in def : Pat<(add GPR:$a, 1), (MORE $a)>;
let Predicates = [HasMore] in def : Pat<(add GPR:$a, (add GPR:$a, GPR:$a)), (MAC $a)>;
let Predicates = [HasMac] in def : Pat<(add GPR:$a, GPR:$a), (MORE $a)>;"#,
            expect![[r#"
                main.td:6: let Predicates = [HasMac] in def : Pat<(add GPR:$a, 1), («MORE» $a)>;
                  warning: `MORE` needs `HasMore`, and this pattern can select it without
                  the predicates of `MORE`: main.td:4: let Predicates = «[HasMore]» in def MORE : Op<(outs GPR:$d), (ins GPR:$a)>;
                main.td:8: let Predicates = [HasMac] in def : Pat<(add GPR:$a, GPR:$a), («MORE» $a)>;
                  warning: `MORE` needs `HasMore`, and this pattern can select it without
                  the predicates of `MORE`: main.td:4: let Predicates = «[HasMore]» in def MORE : Op<(outs GPR:$d), (ins GPR:$a)>;
            "#]],
        );
    }

    #[test]
    fn a_node_that_only_this_instruction_selects_is_left_alone() {
        check_target_silent(
            "let Predicates = [HasMac] in def MUL : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
def : Pat<(mul GPR:$a, GPR:$b), (MUL $a, $b)>;",
        );
    }
}
