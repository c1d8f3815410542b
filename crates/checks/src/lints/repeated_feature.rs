//! `[FeatureMac, FeatureFloat, FeatureMac]`

use td_llvm::Rule;
use td_llvm::features::FeatureProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "repeated-feature",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a feature that is listed twice",
    details: "It reads a processor's `Features` and `TuneFeatures` together, and a feature's `Implies`. Often \
              another feature was meant.",
    example: "def FeatureDsp : SubtargetFeature<\"dsp\", \"HasDsp\", \"true\", \"\", [FeatureMac, FeatureMac]>;",
    check: |analysis, _| super::in_part::<FeatureProblems>(analysis, Rule::RepeatedFeature),
};
