//! A def that spells out what an existing class gives.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use td_eval::facts::Target;
use td_eval::{Class, DiagnosticKind, Op};
use td_project::Level;
use td_sema::fitting::{Finder, Fit};
use td_sema::usages::statements_naming;
use td_sema::words::counted;
use td_sema::{Analysis, Code, Definition, Expression};
use td_syntax::preprocess::Sections;

use crate::{Askers, Finding, Lint, LintScope, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "repeated-class",
    level: Level::Hint,
    stage: Stage::Advice,
    summary: "a def that spells out an existing class",
    details: "It is shown only where the class is evidently meant: it gives several telling lines, or the defs that it has are \
              named like this one. A class that a generator, a table or an `!isa` knows by name is never suggested. The fix is \
              the refactoring \"Use class\", for this def or for all such defs of the file.",
    example: "class Operand<int width> { int Width = width; string Kind = \"\"; bit Signed = 0; }
class SignedImm<int width> : Operand<width> { let Kind = \"imm\"; let Signed = 1; }
def simm8 : Operand<8> {
  let Kind = \"imm\";
  let Signed = 1;
}",
    check,
};

fn check(analysis: &Analysis, scope: &LintScope) -> Vec<Finding> {
    let mut finder = Finder::new(&analysis.snapshot);
    let mut findings = Vec::new();
    let askers = LazyCell::new(|| Askers::new(analysis));
    let mut has_meaning = FxHashMap::default();
    let mut gives_meaning = |fit: &Fit| {
        fit.gained().any(|class| {
            *has_meaning.entry(class.id()).or_insert_with(|| {
                askers.reason_for_members(&class.name()).is_some() || is_tested_for(analysis, class)
            })
        })
    };
    for file in scope.files() {
        let sections = Sections::new(analysis.db.borrow_text(file).as_str());
        for def in Definition::defs_in(&analysis.snapshot, file) {
            td_eval::checkpoint();
            if let Some(best) = finder.fits(&def, None).iter().find(|fit| {
                fit.is_evident(analysis)
                    && fit.is_usable(analysis, &sections)
                    && !gives_meaning(fit)
            }) {
                findings.push(describe(best));
            }
        }
    }
    findings
}

/// Whether some value asks which defs are of the class, and so might change if one more were.
fn is_tested_for(analysis: &Analysis, class: Class) -> bool {
    let target = Target::Class(class.id());
    // A type is no expression, so the innermost one around it is the operation that it is given to.
    let asks = |name: Code| {
        let op = name.expressions_around().last().and_then(Expression::op);
        matches!(op, Some(Op::Isa | Op::Exists | Op::Instances))
    };
    let statements = statements_naming(&analysis.snapshot, target);
    statements
        .iter()
        .flat_map(|statement| statement.code.names())
        .any(|(name, fact)| fact.target == target && asks(name))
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
    fn a_class_that_a_value_tests_for_is_not_suggested() {
        let test = "def Test { bit IsSigned = !isa<SignedImm>(simm8); }";
        check_silent(&LINT, &format!("{}\n{test}", LINT.example));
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
