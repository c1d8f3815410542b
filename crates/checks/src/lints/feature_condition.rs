//! `AssemblerPredicate<(all_of HasMac)>`, with a predicate for a feature.

use td_llvm::Rule;
use td_llvm::features::FeatureProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "feature-condition",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a malformed condition of an `AssemblerPredicate`",
    details: "A condition is a feature, or `all_of`, `any_of` or `not` of conditions. If no instruction of the \
              disassembler has the predicate, only the C++ compiler would fail, and it is a warning.",
    example: "def HasBoth : Predicate<\"hasBoth()\">, AssemblerPredicate<(all_of FeatureMac, HasMac)>;",
    check: |analysis, _| super::in_part::<FeatureProblems>(analysis, Rule::FeatureCondition),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn operators() {
        check_target(
            &LINT,
            r#"class Byte<bits<8> word> : Op<(outs), (ins), "op"> { bits<8> Inst = word; let Size = 1; }
def HasAny : Predicate<"hasAny()">, AssemblerPredicate<(add FeatureMac)>;
def A : Byte<0> { let Predicates = [HasAny]; }"#,
            expect![[r#"
    main.td:3: def HasAny : Predicate<"hasAny()">, AssemblerPredicate<(«add» FeatureMac)>;
      error: a condition on features is `all_of`, `any_of` or `not`, and not `add`
"#]],
        );
    }

    #[test]
    fn nested() {
        check_target_silent(
            r#"def not;
def HasAny : Predicate<"hasAny()">, AssemblerPredicate<(any_of (all_of FeatureMac), (not FeatureMac))>;"#,
        );
    }
}
