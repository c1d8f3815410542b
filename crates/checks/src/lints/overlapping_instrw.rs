//! Two `InstRW`s of one model that have the same instruction.

use td_llvm::Rule;
use td_llvm::sched::ScheduleProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "overlapping-instrw",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "an instruction in two `InstRW`s of one model",
    details: "It is shown at the expression or the name in the later one. A model without `FullInstRWOverlapCheck` \
              may give instructions again, if it sets none of them apart from others that were scheduled alike.",
    example: "def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<\"core\", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
let SchedModel = Core in {
  def : InstRW<[Quick], (instrs ADD)>;
  def : InstRW<[Quick], (instregex \"^IMPL\", \"^AD\")>;
}",
    check: |analysis, _| super::in_part::<ScheduleProblems>(analysis, Rule::OverlappingInstRw),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn without_the_full_check() {
        check_target(
            &LINT,
            r#"def Core : SchedMachineModel { let CompleteModel = false; bit FullInstRWOverlapCheck = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in {
  def Quick : SchedWriteRes<[]>;
  def : InstRW<[Quick], (instrs ADD, IMPLICIT_DEF, REG_SEQUENCE)>;
  def : InstRW<[Quick], (instrs ADD, IMPLICIT_DEF, REG_SEQUENCE)>;
  def : InstRW<[Quick], (instrs IMPLICIT_DEF)>;
}"#,
            expect![[r#"
    main.td:8: def : InstRW<[Quick], (instrs «IMPLICIT_DEF»)>;
      error: `IMPLICIT_DEF` has an `InstRW` in `Core` already
      this has `IMPLICIT_DEF` too: main.td:6: def : InstRW<[Quick], (instrs ADD, «IMPLICIT_DEF», REG_SEQUENCE)>;
      the other `InstRW`: main.td:6: «def» : InstRW<[Quick], (instrs ADD, IMPLICIT_DEF, REG_SEQUENCE)>;
"#]],
        );
    }

    #[test]
    fn two_models() {
        check_target_silent(
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
def Other : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"other", Other, []>;
foreach model = [Core, Other] in let SchedModel = model in def : InstRW<[Quick], (instrs ADD)>;"#,
        );
    }
}
