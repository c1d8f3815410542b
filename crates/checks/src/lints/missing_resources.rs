//! A write that an instruction uses, and that a model has no `WriteRes` for.

use td_llvm::Rule;
use td_llvm::sched::ScheduleProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "missing-resources",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a write or a read that a model lacks",
    details: "A model that describes any write must describe those of all instructions, even of the ones that it \
              overrides or rules out, through every alias, sequence and variant. What one model lacks is shown at \
              that model, and what several lack at the write or read.",
    example: "def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<\"core\", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
def WriteDiv : SchedWrite;
def DIV : Op<(outs GPR:$rd), (ins)>, Sched<[WriteDiv]>;",
    check: |analysis, _| super::in_part::<ScheduleProblems>(analysis, Rule::MissingResources),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn through_variants_in_two_models() {
        check_target(
            &LINT,
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
def Other : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"other", Other, []>;
let SchedModel = Other in def Slow : SchedWriteRes<[]>;
def WriteInner : SchedWrite;
def ReadLate : SchedRead;
let SchedModel = Core in def : ReadAdvance<ReadLate, 1>;
def WriteOuter : SchedWriteVariant<[SchedVar<NoSchedPred, [WriteSequence<[WriteInner]>]>]>;
def A : Op<(outs), (ins)>, Sched<[WriteOuter, ReadLate]>;"#,
            expect![[r#"
    main.td:5: def «Other» : SchedMachineModel { let CompleteModel = false; }
      error: `Other` has no `ReadAdvance` for `ReadLate`; a `SchedAlias` would do too
      `ReadLate` is used here: main.td:12: def A : Op<(outs), (ins)>, Sched<[WriteOuter, «ReadLate»]>;
    main.td:8: def «WriteInner» : SchedWrite;
      error: `WriteInner` has no `WriteRes` or `SchedAlias` in `Core`, `Other`
      it is used here: main.td:11: def WriteOuter : SchedWriteVariant<[SchedVar<NoSchedPred, [WriteSequence<[«WriteInner»]>]>]>;
      this model lacks it: main.td:2: def «Core» : SchedMachineModel { let CompleteModel = false; }
      this model lacks it: main.td:5: def «Other» : SchedMachineModel { let CompleteModel = false; }
"#]],
        );
    }

    #[test]
    fn aliases() {
        check_target_silent(
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
def WriteDiv : SchedWrite;
def WriteUnused : SchedWrite;
let SchedModel = Core in def : SchedAlias<WriteDiv, Quick>;
def DIV : Op<(outs), (ins)>, Sched<[WriteDiv]>;"#,
        );
    }
}
