//! Two processors named `"generic"`.

use td_llvm::Rule;
use td_llvm::features::FeatureProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "duplicate-name",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a processor or a feature whose name is taken",
    details: "It is about the name that users type, not that of the def. Features may share the empty name.",
    example: "def FeatureMac2 : SubtargetFeature<\"mac\", \"HasMac2\", \"true\", \"\">;",
    check: |analysis, _| super::in_part::<FeatureProblems>(analysis, Rule::DuplicateName),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn processors() {
        check_target(
            &LINT,
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
def : ProcessorModel<"core", Core, [FeatureMac]>;"#,
            expect![[r#"
    main.td:4: def : ProcessorModel<«"core"», Core, [FeatureMac]>;
      error: there is a processor named "core" already
      the first: main.td:3: def : ProcessorModel<«"core"», Core, []>;
"#]],
        );
    }

    #[test]
    fn nameless_features() {
        check_target_silent(
            r#"foreach i = 0...1 in def : SubtargetFeature<"", "Hidden" # i, "true", "">;"#,
        );
    }
}
