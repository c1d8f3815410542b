//! `let Inst{3-0} = dest;` in an instruction that has no `$dest`.

use td_eval::Root;
use td_isa::operands::{Place, encodes_by_position, instruction_class};
use td_project::Level;

use super::blame::{self, Blamed};
use super::{Finding, Findings, Lint, Scope};
use crate::Analysis;

pub(super) const LINT: Lint = Lint {
    code: "unknown-encoding-operand",
    level: Level::Warning,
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

fn check(a: &mut Analysis, _: &Scope) -> Findings {
    let Some(class) = instruction_class(a.session) else { return Ok(Vec::new()) };
    let root: &Root = a.session.root();
    // An installed LLVM is only a guess at the one that the root is built with.
    let own: Option<u32> = Some(root.llvm_version).filter(|_| !td_project::is_installed(a.db, class.file));
    if encodes_by_position(a.session, a.project.settings(a.db, a.db.file(&root.path)).llvm_version.or(own)) {
        return Ok(Vec::new());
    }
    let generators = a.project.generators(a.db, a.db.file(&root.path));
    let is_harmless = generators.is_some_and(|generators| !generators.iter().any(|name| name == "gen-emitter"));
    let weigh = |finding: Finding| -> Finding { if is_harmless { finding.minor() } else { finding } };
    blame::report(a, Place::Encoding, |_| true, |blamed| Some(weigh(describe(blamed))))
}

fn describe(blamed: &Blamed) -> Finding {
    let (name, subject, operands): (&str, String, String) = (&blamed.slip.name, blamed.subject(), blamed.operands());
    let message: String =
        format!("`Inst` takes bits from `{name}`, which has no value and is no operand of {subject}; {operands}");
    blamed.with_uses(Finding::new(blamed.location, message))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::lints::testing::{check, check_silent};

    #[test]
    fn points_at_the_field() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:5: bits<4> «dest»;
              warning: `Inst` takes bits from `dest`, which has no value and is no operand of `INC`; it has `$target`
              in `INC`: main.td:2: def «INC» : Instruction {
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
                main.td:4: def «Bad» : Format<(ins GPR:$reg)>;
                  warning: `Inst` takes bits from `r`, which has no value and is no operand of `Bad`; it has `$reg`
                  the name is written here: main.td:2: class Format<dag inputs> : Op<(outs), inputs> { bit «r»; bits<2> Inst = {1, r}; }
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
                  in `A`: main.td:2: def «A» : Op<(outs), (ins)> { bits<2> r; bits<2> Inst = r; }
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
