//! `"neg $dst, $scr"` in an instruction that has `$src`.

use td_llvm::Rule;
use td_llvm::assembly::AssemblyProblems;
use td_llvm::operands::OperandProblems;
use td_project::Level;
use td_sema::Analysis;

use crate::{Finding, Lint, LintScope, Stage, blame};

pub(crate) const LINT: Lint = Lint {
    code: "unknown-operand",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a `$name` in an asm string, a constraint or a pattern that the instruction lacks",
    details: "It reads `AsmString`, `Constraints`, `DisableEncoding` and `Pattern`. Only constraints can name the parts \
              of a complex operand. Where an operand has a similar name, the fix puts that in.",
    example: "def NEG : Instruction {
  let OutOperandList = (outs GPR:$dst);
  let InOperandList = (ins GPR:$source);
  let AsmString = \"neg $dst, $sorce\";
}",
    check,
};

fn check(analysis: &Analysis, _: &LintScope) -> Vec<Finding> {
    let snapshot = &analysis.snapshot;
    let mut findings = blame::findings(
        analysis,
        &snapshot.derived::<OperandProblems>().0,
        Rule::UnknownOperand,
    );
    findings.extend(blame::findings(
        analysis,
        &snapshot.derived::<AssemblyProblems>().0,
        Rule::UnknownOperand,
    ));
    findings.extend(super::in_patterns(analysis, Rule::UnknownOperand));
    findings
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

    #[test]
    fn suggests_a_similar_name() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
                main.td:5: let AsmString = "neg $dst, $«sorce»";
                  warning: `AsmString` names `$sorce`, which is no operand of `NEG`; did you mean `$source`?
                  its `ins`: main.td:4: let InOperandList = «(ins GPR:$source)»;
                  its `outs`: main.td:3: let OutOperandList = «(outs GPR:$dst)»;
                  Change to `$source` => let AsmString = "neg $dst, $source";
            "#]],
        );
    }

    #[test]
    fn of_two_similar_names_it_suggests_the_missing_one() {
        check(
            &LINT,
            r#"def A : Op<(outs), (ins GPR:$rs1, GPR:$rs2), "a $rs1, $rs3">;"#,
            expect![[r#"
                main.td:2: def A : Op<(outs), (ins GPR:$rs1, GPR:$rs2), "a $rs1, $«rs3»">;
                  warning: `AsmString` names `$rs3`, which is no operand of `A`; did you mean `$rs2`?
                  its `ins`: main.td:2: def A : Op<(outs), «(ins GPR:$rs1, GPR:$rs2)», "a $rs1, $rs3">;
                  its `outs`: main.td:2: def A : Op<«(outs)», (ins GPR:$rs1, GPR:$rs2), "a $rs1, $rs3">;
                  Change to `$rs2` => def A : Op<(outs), (ins GPR:$rs1, GPR:$rs2), "a $rs1, $rs2">;
            "#]],
        );
    }

    #[test]
    fn reads_constraints_and_patterns() {
        check(
            &LINT,
            r#"
            let Constraints = "$d = $tied, @earlyclobber $d" in {
              def A : Op<(outs GPR:$d), (ins GPR:$tied)>;
              def B : Op<(outs GPR:$d), (ins GPR:$s)>;
            }
            def C : Op<(outs), (ins), "", [(ineg GPR:$x)]>;
            "#,
            expect![[r#"
                main.td:4: def B : Op<(outs GPR:$d), «(ins GPR:$s)»>;
                  warning: `Constraints` names `$tied`, which is no operand of `B`; it has `$d`, `$s`
                  the name is written here: main.td:2: let Constraints = "$d = $«tied», @earlyclobber $d" in {
                  its `outs`: main.td:4: def B : Op<«(outs GPR:$d)», (ins GPR:$s)>;
                main.td:6: def C : Op<(outs), (ins), "", [(ineg «GPR:$x»)]>;
                  warning: `$x` is in the pattern, but is no operand of `C`
                  its operands: main.td:6: def C : Op<(outs), «(ins)», "", [(ineg GPR:$x)]>;
            "#]],
        );
    }

    #[test]
    fn a_class_is_reported_once() {
        check(
            &LINT,
            r#"
            class Form<string name> : Op<(outs), (ins GPR:$a), name # " ${b:lo}">;
            foreach n = ["x", "y", "z"] in def I#n : Form<n>;
            "#,
            expect![[r#"
                main.td:2: class Form<string name> : Op<(outs), (ins GPR:$a), name # " ${«b»:lo}">;
                  warning: `AsmString` names `$b`, which is no operand of `Ix`; it has `$a` (and in 2 more records)
                  its `ins`: main.td:2: class Form<string name> : Op<(outs), «(ins GPR:$a)», name # " ${b:lo}">;
                  its `outs`: main.td:2: class Form<string name> : Op<«(outs)», (ins GPR:$a), name # " ${b:lo}">;
                  in `Ix`: main.td:3: foreach n = ["x", "y", "z"] in def «I#n» : Form<n>;
            "#]],
        );
    }

    #[test]
    fn escapes_and_named_parts_are_fine() {
        check_silent(
            &LINT,
            r#"
            def A : Op<(outs GPR:$d), (ins (addr $base, $off):$m), "x $$1 ${:comment} ${m}{$d|}"> {
              let Constraints = "$d = $base, $d = $m.base";
            }
            "#,
        );
    }

    #[test]
    fn the_part_of_a_complex_operand_is_suggested() {
        let source = "def mem;\ndef LD : Op<(outs GPR:$dst), (ins (mem $base, $offset):$addr)> { let Constraints = \"$dst = $ofset\"; }";
        let report = crate::testing::report(&LINT, source);
        assert!(report.contains("did you mean `$offset`?"), "{report}");
    }
}
