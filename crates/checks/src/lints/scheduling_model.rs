//! A `WriteRes` outside `let SchedModel = … in`.

use td_llvm::Rule;
use td_llvm::sched::ScheduleProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "scheduling-model",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a record outside its model, a bad alias, or groups that overlap",
    details: "Resources and overrides need a `SchedModel`. An alias leads from a write to a write, and not on to a \
              further alias. Two groups that share a unit must both lie within some group, and a write uses only \
              the groups of its own model. `ValidWrites` names only writes that are in use. A variant has cases, which select its own \
              sort and never lead back to it. A bare `ProcResourceKind` needs units. A model that has contents needs a processor.",
    example: "def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<\"core\", Core, []>;
def WriteDiv : SchedWrite;
def : WriteRes<WriteDiv, []>;",
    check: |analysis, _| super::in_part::<ScheduleProblems>(analysis, Rule::SchedulingModel),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn aliases_groups_and_unused_models() {
        check_target(
            &LINT,
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in def Quick : SchedWriteRes<[]>;
def ReadLate : SchedRead;
def WriteUnused : SchedWrite;
let SchedModel = Core in {
  def : SchedAlias<ReadLate, Quick>;
  def : ReadAdvance<ReadLate, 1, [WriteUnused]>;
  foreach i = 0...2 in def P#i : ProcResource<1>;
  def P01 : ProcResGroup<[P0, P1]>;
  def P12 : ProcResGroup<[P1, P2]>;
}
def Draft : SchedMachineModel;
let SchedModel = Draft in def Slow : SchedWriteRes<[P01]>;"#,
            expect![[r#"
                main.td:8: def : SchedAlias<«ReadLate», Quick>;
                  error: one of `ReadLate` and `Quick` is a write, and the other a read
                main.td:9: def : ReadAdvance<ReadLate, 1, [«WriteUnused»]>;
                  error: nothing uses `WriteUnused`, so a read cannot be sped up after it
                main.td:12: def «P12» : ProcResGroup<[P1, P2]>;
                  error: `P12` shares a unit with `P01`, so some group must hold the units of both
                  the other group: main.td:11: def «P01» : ProcResGroup<[P0, P1]>;
                main.td:14: def «Draft» : SchedMachineModel;
                  error: no processor uses `Draft`, and the generators fail at what is in such a model; add a `ProcessorModel`
                  this is in it: main.td:15: let SchedModel = Draft in def «Slow» : SchedWriteRes<[P01]>;
                main.td:15: let SchedModel = Draft in def Slow : SchedWriteRes<[«P01»]>;
                  error: `P01` is no group of `Draft`
                  the group: main.td:11: def «P01» : ProcResGroup<[P0, P1]>;
            "#]],
        );
    }

    #[test]
    fn a_group_around_both() {
        check_target_silent(
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
let SchedModel = Core in {
  foreach i = 0...2 in def P#i : ProcResource<1>;
  def P01 : ProcResGroup<[P0, P1]>;
  def P12 : ProcResGroup<[P1, P2]>;
  def P012 : ProcResGroup<[P0, P1, P2]>;
}"#,
        );
    }

    #[test]
    fn a_variant_of_a_write_selects_no_read() {
        check_target(
            &LINT,
            r#"def Core : SchedMachineModel { let CompleteModel = false; }
def : ProcessorModel<"core", Core, []>;
def Input : SchedRead;
let SchedModel = Core in {
def : ReadAdvance<Input, 0>;
def Always : SchedPredicate<[{ true }]>;
def Mixed : SchedWriteVariant<[SchedVar<Always, [Input]>]>;
def Empty : SchedWriteVariant<[]>;
def : InstRW<[Mixed, Empty], (instrs ADD)>;
}"#,
            expect![[r#"
    main.td:8: def Mixed : SchedWriteVariant<[«SchedVar<Always, [Input]>»]>;
      warning: `Mixed` cannot select `Input`: one is a write, and the other a read
    main.td:9: def Empty : SchedWriteVariant<«[]»>;
      warning: `Empty` needs at least one `SchedVar`
"#]],
        );
    }
}
