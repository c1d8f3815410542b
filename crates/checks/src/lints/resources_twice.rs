//! Two `WriteRes` for one write in one model.

use td_llvm::Rule;
use td_llvm::sched::ScheduleProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "resources-twice",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a write or a read that a model gives twice",
    details: "It covers `WriteRes`, `ReadAdvance`, `SchedAlias` and `ItinRW`. Where the generator would not \
              notice, because nothing uses the write, it is a warning.",
    example: "def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<\"core\", Core, []>;
def WriteDiv : SchedWrite;
let SchedModel = Core in {
  def : WriteRes<WriteDiv, []> { let Latency = 9; }
  def : WriteRes<WriteDiv, []>;
}",
    check: |analysis, _| super::in_part::<ScheduleProblems>(analysis, Rule::ResourcesTwice),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn aliases() {
        check_target(
            &LINT,
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
def WriteDiv : SchedWrite;
def DIV : Op<(outs), (ins)>, Sched<[WriteDiv]>;
let SchedModel = Core in {
  def Slow : SchedWriteRes<[]>;
  def : SchedAlias<WriteDiv, Quick>;
  def : SchedAlias<WriteDiv, Slow>;
}"#,
            expect![[r#"
    main.td:10: def : SchedAlias<«WriteDiv», Slow>;
      error: `WriteDiv` has its `SchedAlias` in `Core` already
      the first: main.td:9: def : SchedAlias<«WriteDiv», Quick>;
      the first: main.td:9: «def» : SchedAlias<WriteDiv, Quick>;
"#]],
        );
    }

    #[test]
    fn an_alias_beside_resources() {
        check_target_silent(
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
def WriteDiv : SchedWrite;
def DIV : Op<(outs), (ins)>, Sched<[WriteDiv]>;
let SchedModel = Core in { def : WriteRes<WriteDiv, []>; def : SchedAlias<WriteDiv, Quick>; }"#,
        );
    }
}
