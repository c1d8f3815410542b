//! `(instregex "^ADDX")` where no instruction begins so.

use td_llvm::Rule;
use td_llvm::sched::ScheduleProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "instruction-set",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "an `instregex` without a match, or another bad set of instructions",
    details: "Each regular expression is one of POSIX's extended ones, and is matched against the start of every \
              instruction's name. Hover on one lists what it matches. The set of an `InstRW` must not be empty, \
              and holds only instructions.",
    example: "def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<\"core\", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
let SchedModel = Core in def : InstRW<[Quick], (instregex \"^ADD$\", \"^SUB\")>;",
    check: |analysis, _| super::in_part::<ScheduleProblems>(analysis, Rule::InstructionSet),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn bad_sets() {
        check_target(
            &LINT,
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
let SchedModel = Core in {
  def : InstRW<[Quick], (instregex "(ADD")>;
  def : InstRW<[Quick], (instrs GPR)>;
  def : InstRW<[Quick], (sub (instrs ADD), ADD)>;
  def : InstRW<[Quick], (add (mul ADD))>;
}"#,
            expect![[r#"
    main.td:6: def : InstRW<[Quick], (instregex «"(ADD"»)>;
      error: "(ADD" is no regular expression: it has a `(` without a `)`
    main.td:7: def : InstRW<[Quick], (instrs «GPR»)>;
      error: `GPR` is no instruction
    main.td:8: def : InstRW<[Quick], «(sub (instrs ADD), ADD)»>;
      error: this set has no instruction in it
    main.td:9: def : InstRW<[Quick], (add («mul» ADD))>;
      error: `mul` is not an operator on sets
"#]],
        );
    }

    #[test]
    fn set_operators() {
        check_target_silent(
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
let SchedModel = Core in def : InstRW<[Quick], (sub (instregex "A|IMPL"), IMPLICIT_DEF)>;"#,
        );
    }
}
