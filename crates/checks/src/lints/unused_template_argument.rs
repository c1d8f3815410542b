//! `class Gift<list<Tag> tags> : Parcel;`

use rustc_hash::FxHashSet;
use td_eval::facts::{Role, Target, Template};
use td_eval::{DiagnosticKind, Param};
use td_project::Level;
use td_sema::{Analysis, Call, Statement};

use crate::finding::MOST_RELATED;
use crate::{Finding, Lint, LintScope, Stage, arguments};

pub(crate) const LINT: Lint = Lint {
    code: "unused-template-argument",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a template argument that nothing reads, with the callers whose value is lost",
    details: "llvm-tblgen gives the same warning, without the callers. Where a parent has an argument of that name and \
              type that is left to its default, the fix passes it on.",
    example: "class Parcel<int weight = 0> { int Weight = weight; }
class Gift<int weight = 0> : Parcel;
def Vase : Gift<3>;",
    check,
};

fn check(analysis: &Analysis, scope: &LintScope) -> Vec<Finding> {
    let eval = &*analysis.snapshot;
    let mut findings = Vec::new();
    for unit in scope.files().flat_map(|file| eval.units_in(file)) {
        td_eval::checkpoint();
        let Some(template) = eval.template_of(unit.id) else {
            continue;
        };
        let Some(signature) = eval
            .signature(template)
            .filter(|signature| signature.site.unit == unit.id)
        else {
            continue;
        };
        let reads = eval
            .facts(unit.id)
            .names
            .iter()
            .filter(|name| name.role == Role::Reads);
        let read: FxHashSet<_> = reads.map(|name| name.target).collect();
        for param in &signature.params {
            if !read.contains(&Target::Param(template, param.name)) {
                findings.push(describe(
                    analysis,
                    Statement::of(eval, unit),
                    template,
                    param,
                ));
            }
        }
    }
    findings
}

fn describe(
    analysis: &Analysis,
    statement: Statement,
    template: Template,
    param: &Param,
) -> Finding {
    let eval = statement.code.eval;
    let name = eval.text(param.name);
    let message = format!("`{}` never uses `{name}`", statement.heading().text());
    let mut finding = Finding::new(statement.code.part(param.site.span).location(), message);
    for call in Call::all_of(&analysis.snapshot, template) {
        if finding.diagnostic.related.len() == MOST_RELATED {
            break;
        }
        let mut bindings = call.fact().into_iter().flat_map(|fact| &fact.bindings);
        if let Some(&(_, value)) = bindings
            .find(|&&(variable, value)| variable == param.qualified && value != param.default)
        {
            finding.relate(
                call.code.location(),
                format!("`{:.60}` is lost here", eval.val(value)),
            );
        }
    }
    if !finding.diagnostic.related.is_empty() {
        finding.diagnostic.message += ", so the value that it is given is lost";
    }
    for parent in statement.parents() {
        if let Some(position) = open_namesake(parent, param)
            && let Some((place, text)) = arguments::append(parent, position, name.to_string())
        {
            let title = format!("Pass `{name}` to `{}`", parent.name().text());
            finding.add_fix(title, place, text);
        }
    }
    finding.of_kind(DiagnosticKind::Unused)
}

/// The place of the argument of `parent` that has the name and type of `param`, if it is left to its default.
fn open_namesake(parent: Call, param: &Param) -> Option<usize> {
    let callee = parent.callee()?;
    let position = callee.position_of(param.name)?;
    (callee.params[position].ty == param.ty && parent.given()[position].is_none())
        .then_some(position)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

    #[test]
    fn points_at_the_callers() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:3: class Gift<int «weight» = 0> : Parcel;
              warning: `Gift` never uses `weight`, so the value that it is given is lost
              `3` is lost here: main.td:4: def Vase : «Gift<3>»;
              Pass `weight` to `Parcel` => class Gift<int weight = 0> : Parcel<weight>;
        "#]],
        );
    }

    #[test]
    fn passes_a_later_argument_by_name() {
        check(
            &LINT,
            r#"
            multiclass Inner<int a, int b = 0, int c = 0> { def x { list<int> L = [a, b, c]; } }
            multiclass Outer<int c = 5> : Inner<1>;
            defm A : Outer;
            "#,
            expect![[r#"
                main.td:3: multiclass Outer<int «c» = 5> : Inner<1>;
                  warning: `Outer` never uses `c`
                  Pass `c` to `Inner` => multiclass Outer<int c = 5> : Inner<1, c = c>;
            "#]],
        );
    }

    #[test]
    fn a_default_is_a_use() {
        check_silent(&LINT, r#"class A<int a, int b = a> { int B = b; }"#);
    }
}
