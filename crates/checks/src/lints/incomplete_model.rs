//! A new instruction that a `CompleteModel` knows nothing of.

use td_llvm::Rule;
use td_llvm::sched::ScheduleProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "incomplete-model",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "an instruction that a `CompleteModel` lacks",
    details: "An instruction needs a write in its `SchedRW`, an `InstRW` or an itinerary, unless it has \
              `hasNoSchedulingInfo`, `Sched<[]>` or a predicate in the model's `UnsupportedFeatures`. A model that \
              lacks more than 40 gets the error itself.",
    example: "def Core : SchedMachineModel { let UnsupportedFeatures = [HasMac]; }
def : ProcessorModel<\"core\", Core, []>;
let SchedModel = Core in { def Quick : SchedWriteRes<[]>; def : InstRW<[Quick], (instrs ADD)>; }
def DIV : Op<(outs GPR:$rd), (ins)>;",
    check: |analysis, _| super::in_part::<ScheduleProblems>(analysis, Rule::IncompleteModel),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn a_model_that_lacks_many() {
        check_target(
            &LINT,
            r#"def Core : SchedMachineModel { let UnsupportedFeatures = [HasMac]; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in { def Quick : SchedWriteRes<[]>; def : InstRW<[Quick], (instrs ADD)>; }
foreach i = 0...49 in def NEW#i : Op<(outs), (ins)>;"#,
            expect![[r#"
    main.td:2: def «Core» : SchedMachineModel { let UnsupportedFeatures = [HasMac]; }
      error: `Core` is a `CompleteModel`, but lacks 50 instructions: `NEW0`, `NEW1`, `NEW2`, `NEW3` and 46 more
      it lacks this: main.td:5: foreach i = 0...49 in def «NEW#i» : Op<(outs), (ins)>;
"#]],
        );
    }

    #[test]
    fn ways_out() {
        check_target_silent(
            r#"def Core : SchedMachineModel { let UnsupportedFeatures = [HasMac]; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in { def Quick : SchedWriteRes<[]>; def : InstRW<[Quick], (instrs ADD)>; }
def A : Op<(outs), (ins)>, Sched<[]>;
def B : Op<(outs), (ins)> { let Predicates = [HasMac]; }
def C : Op<(outs), (ins)> { let hasNoSchedulingInfo = true; }"#,
        );
    }
}
