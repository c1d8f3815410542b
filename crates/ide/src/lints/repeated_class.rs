//! A def that spells out what an existing class gives.

use td_eval::{File, Location};
use td_project::Level;

use super::{Finding, Findings, Lint, Scope};
use crate::Analysis;
use crate::refactor::use_class::{Repetition, repetitions};
use crate::render::counted;

pub(crate) const LINT: Lint = Lint {
    code: "repeated-class",
    level: Level::Hint,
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

fn check(a: &mut Analysis, scope: &Scope) -> Findings {
    let found: Vec<Repetition> = repetitions(a, &scope.files().collect::<Vec<File>>())?;
    Ok(found.into_iter().map(|repetition| describe(a, repetition)).collect())
}

fn describe(a: &Analysis, Repetition { def, class, lines }: Repetition) -> Finding {
    let saved: String = if lines == 0 { "several parents".to_owned() } else { counted(lines, "line") };
    let place: Option<Location> = a.session.class(&class).and_then(|class| a.session.locate(class.signature.site));
    Finding::new(def, format!("the class `{class}` gives {saved} of this def; use it instead"))
        .related(place, format!("`{class}` is declared here"))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::lints::testing::{check, check_silent};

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
        check_silent(&LINT, &LINT.example.replace("  let Signed = 1;\n", "  let Signed = 0;\n"));
    }

    #[test]
    fn a_class_under_a_condition_serves_only_the_defs_under_it() {
        let source = "class B { int x = 0; int y = 0; }\n#ifndef FOO\nclass C : B { let x = 1; let y = 2; }\n#endif\n";
        check_silent(&LINT, &format!("{source}def A : B {{\n  let x = 1;\n  let y = 2;\n}}"));
    }
}
