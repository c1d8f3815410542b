//! A class or multiclass that nothing names.

use std::cell::LazyCell;

use td_eval::hir::StmtKind;
use td_eval::{DiagnosticKind, File};
use td_project::Level;
use td_sema::usages::{is_used, spelled_elsewhere};
use td_sema::{Analysis, Statement};

use crate::scope::is_library;
use crate::{Askers, Finding, Fix, GENERATORS, Lint, LintScope, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "unused-class",
    level: Level::Hint,
    stage: Stage::Advice,
    summary: "a class or multiclass that no root uses",
    details: "The editor fades it. A name counts as used if it is spelled in an inactive `#ifdef` region, or in any file \
              of another root that includes this file, or if a generator asks for it. Nothing in a folder named `include` is reported, since a library \
              serves roots that are not in the workspace. The fix removes it.",
    example: "class Shape { int Sides = 0; }
class OldShape { int Sides = 0; }
def Dot : Shape;",
    check,
};

fn check(analysis: &Analysis, scope: &LintScope) -> Vec<Finding> {
    scope
        .files()
        .filter(|&file| !is_library(analysis, file))
        .flat_map(|file| unused_in(analysis, file))
        .collect()
}

fn unused_in(analysis: &Analysis, file: File) -> Vec<Finding> {
    let snapshot = &analysis.snapshot;
    let mut unused = Vec::new();
    for unit in snapshot.units_in(file) {
        td_eval::checkpoint();
        if snapshot
            .template_of(unit.id)
            .is_some_and(|template| !is_used(snapshot, GENERATORS, template.into()))
        {
            unused.push(Statement::of(snapshot, unit));
        }
    }
    let names = unused
        .iter()
        .map(|statement| statement.heading().text())
        .collect();
    let spelled = spelled_elsewhere(analysis, file, &names);
    let askers = LazyCell::new(|| Askers::new(analysis));
    let is_asked_for = |statement: &Statement| {
        statement
            .template()
            .is_some_and(|template| askers.reason(template.into()).is_some())
    };
    unused
        .into_iter()
        .filter(|statement| {
            !spelled.contains(statement.heading().text()) && !is_asked_for(statement)
        })
        .map(describe)
        .collect()
}

fn describe(statement: Statement) -> Finding {
    let what = format!(
        "the {} `{}`",
        statement.keyword(),
        statement.heading().text()
    );
    let mut finding = Finding::new(
        statement.heading().location(),
        format!("no root uses {what}"),
    );
    // A `let` without braces cannot lose its statement.
    let outer = statement.code.eval.outers(statement.code.unit).next();
    if !outer.is_some_and(
        |outer| matches!(&outer.statement.stmt.kind, StmtKind::Let(_, body) if !body.braces),
    ) {
        finding.fixes.push(Fix {
            title: format!("Remove {what}"),
            location: statement.code.location(),
            text: None,
            needs: None,
        });
    }
    finding.of_kind(DiagnosticKind::Unused)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

    #[test]
    fn offers_to_remove_it() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:3: class «OldShape» { int Sides = 0; }
              hint: no root uses the class `OldShape`
              Remove the class `OldShape` => def Dot : Shape;
        "#]],
        );
    }

    #[test]
    fn every_root_counts() {
        check(
            &LINT,
            r#"
            include "shared.td"
            #ifdef OTHER
            def A : Inactive;
            #endif
            //- other.td
            include "shared.td"
            def B : Theirs;
            //- unrelated.td
            class Lonely;
            def C : Lonely;
            //- shared.td
            ‸class Theirs;
            class Inactive;
            class AsType;
            class Lonely<int n> { AsType T; list<int> L = !if(n, Lonely<0>.L, []); }
            "#,
            expect![[r#"
                shared.td:4: class «Lonely»<int n> { AsType T; list<int> L = !if(n, Lonely<0>.L, []); }
                  hint: no root uses the class `Lonely`
                  Remove the class `Lonely` => 
            "#]],
        );
    }

    #[test]
    fn a_library_is_left_alone() {
        check_silent(
            &LINT,
            r#"include "include/lib.td"
//- include/lib.td
‸class Spare;"#,
        );
    }

    #[test]
    fn a_table_uses_the_class_that_it_names() {
        check_silent(&LINT, "class Row;\ndef E { string FilterClass = \"Row\"; }");
    }
}
