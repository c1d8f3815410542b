//! `let ReleaseAtCycles = [1, 2];` for a write with one unit.

use td_llvm::Rule;
use td_llvm::sched::ScheduleProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "resource-cycles",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a list of cycles that does not fit its units",
    details: "`ReleaseAtCycles` and `AcquireAtCycles` are empty, or have a number for each unit, and a unit is \
              taken no later than it is given back. In a write that nothing uses, it is a warning.",
    example: "def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<\"core\", Core, []>;
let SchedModel = Core in {
  def Pipe : ProcResource<1>;
  def Slow : SchedWriteRes<[Pipe]> { let ReleaseAtCycles = [4, 1]; }
  def : InstRW<[Slow], (instrs ADD)>;
}",
    check: |analysis, _| super::in_part::<ScheduleProblems>(analysis, Rule::ResourceCycles),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn order_in_an_unused_write() {
        check_target(
            &LINT,
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in { def Pipe : ProcResource<1>; def Slow : SchedWriteRes<[Pipe]> { let AcquireAtCycles = [2]; } }"#,
            expect![[r#"
    main.td:4: let SchedModel = Core in { def Pipe : ProcResource<1>; def Slow : SchedWriteRes<[Pipe]> { let AcquireAtCycles = [«2»]; } }
      warning: a unit is taken in cycle 2 and given back in cycle 1; it must be taken first, and not before cycle 0
      when it is given back: ToyModels.td:46: list<int> ReleaseAtCycles = «[]»;
"#]],
        );
    }

    #[test]
    fn no_lists() {
        check_target_silent(
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in { def Pipe : ProcResource<1>; def Slow : SchedWriteRes<[Pipe, Pipe]>; }"#,
        );
    }
}
