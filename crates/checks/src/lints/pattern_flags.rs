//! `let mayLoad = 0` on an instruction whose pattern loads.

use td_llvm::Rule;
use td_llvm::patterns::Selection;
use td_project::Level;
use td_sema::Analysis;

use crate::{Finding, Lint, LintScope, Stage, blame};

pub(crate) const LINT: Lint = Lint {
    code: "pattern-flags",
    level: Level::Error,
    stage: Stage::Patterns,
    summary: "`mayLoad`, `mayStore` or `hasSideEffects` against a pattern",
    details: "An instruction that leaves a flag at `?` takes its flags from its own pattern, or else from the \
              first `Pat` that makes it alone. A flag must not be 0 if that pattern has the effect, and `mayStore` \
              must not be 1 without it. What any pattern does, some instruction of its result must do. Under \
              `guessInstructionProperties = 0`, an instruction that no pattern makes alone must set all three.",
    example: "let mayLoad = 0 in
def LD : Op<(outs GPR:$d), (ins GPR:$a), \"\", [(set GPR:$d, (load GPR:$a))]>;",
    check,
};

fn check(analysis: &Analysis, _: &LintScope) -> Vec<Finding> {
    let selection = analysis.snapshot.derived::<Selection>();
    let mut findings = blame::findings(analysis, &selection.flags, Rule::PatternFlags);
    findings.extend(super::in_patterns(analysis, Rule::PatternFlags));
    findings
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn a_pat_needs_the_flag_on_some_instruction() {
        check_target(
            &LINT,
            "def : Pat<(i32 (load GPR:$a)), (ADD $a, $a)>;
def : Pat<(store GPR:$a, GPR:$b), (ADD (ADD $a, $a), $b)>;",
            expect![[r#"
                main.td:2: def : Pat<(i32 (load GPR:$a)), («ADD» $a, $a)>;
                  error: the pattern may load, but `ADD` does not have `mayLoad`
                  the flags of `ADD`: target.td:19: def «ADD» : Op<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
                  the node, whose properties say what it does: ToyNodes.td:74: def «load»   : SDNode<"ISD::LOAD", SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>, [SDNPMayLoad]>;
                main.td:3: def : Pat<(store GPR:$a, GPR:$b), («ADD» (ADD $a, $a), $b)>;
                  error: the pattern may store, but none of its instructions has `mayStore`
                  the flags of `ADD`: target.td:19: def «ADD» : Op<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
                  the pattern: main.td:3: def : Pat<(store GPR:$a, GPR:$b), (ADD («ADD» $a, $a), $b)>;
                  the node, whose properties say what it does: ToyNodes.td:75: def «store»  : SDNode<"ISD::STORE", SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>, [SDNPMayStore]>;
            "#]],
        );
    }

    #[test]
    fn may_store_is_not_set_without_a_store() {
        check_target(
            &LINT,
            r#"def SUB : Op<(outs GPR:$d), (ins GPR:$a), "", [(set GPR:$d, (sub GPR:$a, GPR:$a))]> { let mayStore = true; }"#,
            expect![[r#"
                main.td:2: def SUB : Op<(outs GPR:$d), (ins GPR:$a), "", [(set GPR:$d, (sub GPR:$a, GPR:$a))]> { let mayStore = «true»; }
                  error: the pattern stores nothing, but `SUB` has `mayStore = 1`
                  the pattern: main.td:2: def SUB : Op<(outs GPR:$d), (ins GPR:$a), "", [«(set GPR:$d, (sub GPR:$a, GPR:$a))»]> { let mayStore = true; }
                  the node, whose properties say what it does: ToyNodes.td:61: def «sub»    : SDNode<"ISD::SUB", Integers>;
                  Set `mayStore` to `false` => def SUB : Op<(outs GPR:$d), (ins GPR:$a), "", [(set GPR:$d, (sub GPR:$a, GPR:$a))]> { let mayStore = false; }
            "#]],
        );
    }

    #[test]
    fn open_flags_come_from_the_first_pat() {
        check_target_silent(
            "def LD : Op<(outs GPR:$d), (ins GPR:$a)>;
def : Pat<(load GPR:$a), (LD $a)>;
def : Pat<(load (add GPR:$a, GPR:$b)), (LD (ADD $a, $b))>;",
        );
    }

    #[test]
    fn a_class_with_other_users_is_not_changed() {
        check_target(
            &LINT,
            r#"class Pure<list<dag> pattern> : Op<(outs GPR:$d), (ins GPR:$a), "", pattern> { let mayLoad = 0; }
def GET : Pure<[(set GPR:$d, (load GPR:$a))]>;
def NEG : Pure<[]>;"#,
            expect![[r#"
    main.td:3: def GET : Pure<[«(set GPR:$d, (load GPR:$a))»]>;
      error: the pattern may load, but `GET` has `mayLoad = 0`
      the flags of `GET`: main.td:2: class Pure<list<dag> pattern> : Op<(outs GPR:$d), (ins GPR:$a), "", pattern> { let mayLoad = «0»; }
      the node, whose properties say what it does: ToyNodes.td:74: def «load»   : SDNode<"ISD::LOAD", SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>, [SDNPMayLoad]>;
"#]],
        );
    }
}
