//! `HasParent<"LopOp">`.

use td_cpp::Spelled;
use td_mlir::{Advice, Rule};
use td_project::Level;
use td_sema::Analysis;
use td_sema::declarations::declared_names;

use crate::{Finding, Lint, LintScope, Stage, blame};

pub(crate) const LINT: Lint = Lint {
    code: "unknown-op",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a parent or a terminator that is no op of the dialect",
    details: "`HasParent`, `ParentOneOf` and `SingleBlockImplicitTerminator` take C++ classes. A class in another \
              namespace is not checked, nor one that a `.td` file beside the root or a dialect declares, or that a header beside the root names.",
    example: "def Demo_LoopOp : Demo_Op<\"loop\">;
def Demo_YieldOp : Demo_Op<\"yield\", [HasParent<\"LopOp\">]>;",
    check,
};

/// A dialect may have its ops in several roots, or write one in C++.
fn check(analysis: &Analysis, _: &LintScope) -> Vec<Finding> {
    let advice = analysis.snapshot.derived::<Advice>();
    let report = &advice.0;
    if report
        .problems
        .iter()
        .all(|(_, problem)| problem.rule != Rule::UnknownOp)
    {
        return Vec::new();
    }
    let db = analysis.db;
    let root = analysis.root_file();
    let headers = analysis.project.headers(db, root);
    let mut folders = vec![db.path(root).parent()];
    for dialect in analysis.snapshot.derived_from(td_mlir::DIALECT) {
        folders.extend(
            analysis
                .snapshot
                .locate(dialect.origin().site)
                .map(|place| db.path(place.file).parent()),
        );
    }
    let mut tables = analysis.project.files_around(db, Some(root)).to_vec();
    tables.retain(|&file| folders.contains(&db.path(file).parent()));
    let is_declared = |name: &str| {
        let mut defs = tables
            .iter()
            .flat_map(|&file| declared_names(db, file, name));
        defs.any(|def| *def.name == *name || td_mlir::class_of_op(&def.name) == name)
            || headers
                .iter()
                .any(|&header| Spelled::in_file(db, header).has_word(name))
    };
    blame::findings_where(analysis, report, |problem| {
        problem.rule == Rule::UnknownOp && !problem.name.as_deref().is_some_and(is_declared)
    })
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn a_qualified_name_of_the_own_dialect() {
        check_dialect(
            &LINT,
            r#"def A : Demo_Op<"a", [HasParent<"demo::GoneOp">]>;"#,
            expect![[r#"
            main.td:2: def A : Demo_Op<"a", [HasParent<"demo::«GoneOp»">]>;
              warning: the dialect `demo` has no op whose C++ class is `GoneOp`
        "#]],
        );
    }

    #[test]
    fn other_dialects_and_other_files() {
        check_dialect_silent(
            r#"def A : Demo_Op<"a", [HasParent<"func::FuncOp">, HasParent<"ModuleOp">, HasParent<"LoopOp">]>;
//- Loops.td
include "mlir/Base.td"
def Demo_LoopOp : Demo_Op<"loop">;"#,
        );
    }
}
