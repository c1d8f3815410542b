//! A def that spells out what an existing class gives.

use td_eval::DiagnosticKind;
use td_project::Level;
use td_sema::fitting::{Finder, Fit};
use td_sema::words::counted;
use td_sema::{Analysis, Definition};
use td_syntax::preprocess::Sections;

use crate::{Finding, Lint, Scope, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "repeated-class",
    level: Level::Hint,
    stage: Stage::Advice,
    summary: "a def that spells out an existing class",
    details: "The fix is the refactoring \"Use class\", for this def or for all such defs of the file. It is refused if a \
              field would change in any root.",
    example: "class Operand<int width> { int Width = width; string Kind = \"\"; bit Signed = 0; }
class SignedImm<int width> : Operand<width> { let Kind = \"imm\"; let Signed = 1; }
def simm8 : Operand<8> {
  let Kind = \"imm\";
  let Signed = 1;
}",
    check,
};

fn check(analysis: &Analysis, scope: &Scope) -> Vec<Finding> {
    let mut finder = Finder::new(&analysis.snapshot);
    let mut findings = Vec::new();
    for file in scope.files() {
        let sections = Sections::new(analysis.db.borrow_text(file).as_str());
        for def in Definition::defs_in(&analysis.snapshot, file) {
            td_eval::checkpoint();
            if let Some(best) = finder
                .fits(&def, None)
                .iter()
                .find(|fit| fit.is_usable(analysis, &sections))
            {
                findings.push(describe(best));
            }
        }
    }
    findings
}

fn describe(fit: &Fit) -> Finding {
    let class = fit.class.name();
    let saved = if fit.covered.is_empty() {
        "several parents".to_owned()
    } else {
        counted(fit.covered.len(), "line")
    };
    let message = format!("the class `{class}` gives {saved} of this def; use it instead");
    let mut finding = Finding::new(fit.def.statement.heading().location(), message);
    finding.relate(
        fit.class.eval().locate(fit.class.signature.site),
        format!("`{class}` is declared here"),
    );
    finding.of_kind(DiagnosticKind::RepeatsClass)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

    #[test]
    fn points_at_the_class() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:4: def «simm8» : Operand<8> {
              hint: the class `SignedImm` gives 2 lines of this def; use it instead
              `SignedImm` is declared here: main.td:3: class «SignedImm»<int width> : Operand<width> { let Kind = "imm"; let Signed = 1; }
        "#]],
        );
    }

    #[test]
    fn another_value_is_no_repetition() {
        check_silent(
            &LINT,
            &LINT
                .example
                .replace("  let Signed = 1;\n", "  let Signed = 0;\n"),
        );
    }

    #[test]
    fn a_class_under_a_condition_serves_only_the_defs_under_it() {
        let source = "class B { int x = 0; int y = 0; }\n#ifndef FOO\nclass C : B { let x = 1; let y = 2; }\n#endif\n";
        check_silent(
            &LINT,
            &format!("{source}def A : B {{\n  let x = 1;\n  let y = 2;\n}}"),
        );
    }
}
