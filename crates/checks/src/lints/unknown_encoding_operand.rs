//! `let Inst{3-0} = dest;` in an instruction that has no `$dest`.

use td_llvm::encoding::EncodingProblems;
use td_llvm::instruction::{Instruction, encodes_by_position};
use td_llvm::{Rule, generators};
use td_project::Level;
use td_sema::Analysis;

use crate::{Finding, Lint, LintScope, Stage, blame, build};

pub(crate) const LINT: Lint = Lint {
    code: "unknown-encoding-operand",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "`Inst` bits taken from a field that names no operand",
    details: "The encoder fills a field that has no value from the operand of the same name, and `-gen-emitter` fails if \
              there is none. Pseudo-instructions, fields declared with `field`, and trees up to LLVM 15, which match by \
              position, are left alone. Where the root's build file runs other generators but not \
              that one, it is a hint.",
    example: "def INC : Instruction {
  let OutOperandList = (outs GPR:$target);
  let InOperandList = (ins);
  bits<4> dest;
  bits<8> Inst = {1, 0, 0, 1, dest};
}",
    check,
};

fn check(analysis: &Analysis, _: &LintScope) -> Vec<Finding> {
    let Analysis {
        db,
        project,
        snapshot,
    } = analysis;
    let Some(class) = Instruction::class_location(snapshot) else {
        return Vec::new();
    };
    let mut version = project.settings(db, analysis.root_file()).llvm_version;
    // An installed LLVM is only a guess at the one that the root is built with.
    if version.is_none() && !td_project::is_installed(db, class.file) {
        version = Some(snapshot.root().llvm_version);
    }
    if encodes_by_position(snapshot, version) {
        return Vec::new();
    }
    let mut findings = blame::findings(
        analysis,
        &snapshot.derived::<EncodingProblems>().0,
        Rule::UnknownEncodingOperand,
    );
    if build::leaves_out(analysis, generators::EMITTER) {
        for finding in &mut findings {
            finding.make_minor();
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

    #[test]
    fn points_at_the_field() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
                main.td:5: bits<4> «dest»;
                  warning: `Inst` takes bits from `dest`, which has no value and is no operand of `INC`; it has `$target`
                  its `ins`: main.td:4: let InOperandList = «(ins)»;
                  its `outs`: main.td:3: let OutOperandList = «(outs GPR:$target)»;
            "#]],
        );
    }

    #[test]
    fn a_field_that_is_set_in_part_is_told_its_gap() {
        let source = "def A : Op<(outs), (ins)> { bits<4> imm; bits<4> Inst = imm; let imm{1-0} = 0; let imm{3} = 1; }";
        check(
            &LINT,
            source,
            expect![[r#"
            main.td:2: def A : Op<(outs), (ins)> { bits<4> «imm»; bits<4> Inst = imm; let imm{1-0} = 0; let imm{3} = 1; }
              warning: `Inst` takes bits from `imm`, but nothing sets its bit 2 in `A`
              its `ins`: main.td:2: def A : Op<(outs), «(ins)»> { bits<4> imm; bits<4> Inst = imm; let imm{1-0} = 0; let imm{3} = 1; }
              its `outs`: main.td:2: def A : Op<«(outs)», (ins)> { bits<4> imm; bits<4> Inst = imm; let imm{1-0} = 0; let imm{3} = 1; }
        "#]],
        );
    }

    #[test]
    fn a_sound_format_blames_the_def() {
        check(
            &LINT,
            r#"
            class Format<dag inputs> : Op<(outs), inputs> { bit r; bits<2> Inst = {1, r}; }
            def Good : Format<(ins GPR:$r)>;
            def Bad : Format<(ins GPR:$reg)>;
            def Fixed : Format<(ins)> { let r = 0; }
            let isPseudo = 1 in def Pseudo : Format<(ins)>;
            "#,
            expect![[r#"
                main.td:4: def Bad : Format<«(ins GPR:$reg)»>;
                  warning: `Inst` takes bits from `r`, which has no value and is no operand of `Bad`; it has `$reg`
                  the name is written here: main.td:2: class Format<dag inputs> : Op<(outs), inputs> { bit «r»; bits<2> Inst = {1, r}; }
                  its `outs`: main.td:2: class Format<dag inputs> : Op<«(outs)», inputs> { bit r; bits<2> Inst = {1, r}; }
            "#]],
        );
    }

    #[test]
    fn is_a_hint_where_no_encoder_is_generated() {
        check(
            &LINT,
            r#"def A : Op<(outs), (ins)> { bits<2> r; bits<2> Inst = r; }
//- CMakeLists.txt
set(LLVM_TARGET_DEFINITIONS main.td)
tablegen(LLVM A.inc -gen-disassembler)"#,
            expect![[r#"
                main.td:2: def A : Op<(outs), (ins)> { bits<2> «r»; bits<2> Inst = r; }
                  hint: `Inst` takes bits from `r`, which has no value and is no operand of `A`; it has no operands
                  its `ins`: main.td:2: def A : Op<(outs), «(ins)»> { bits<2> r; bits<2> Inst = r; }
                  its `outs`: main.td:2: def A : Op<«(outs)», (ins)> { bits<2> r; bits<2> Inst = r; }
            "#]],
        );
    }

    #[test]
    fn old_trees_match_by_position() {
        check_silent(
            &LINT,
            r#"def A : Op<(outs), (ins GPR:$a)> { bits<2> r; bits<2> Inst = r; }
//- tablegen.toml
llvm-version = 15"#,
        );
    }
}
