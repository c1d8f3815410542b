//! `class Gift<list<Tag> tags> : Parcel;`

use rustc_hash::FxHashSet;
use td_eval::facts::{CallFact, Role, Target, Template};
use td_eval::hir::{ClassRef, StmtKind};
use td_eval::{Evaluation, Location, Param, Signature, Site, Unit, Value};
use td_project::Level;
use td_syntax::{TextRange, TextSize};

use super::{Finding, Findings, Lint, MOST_RELATED, Scope};
use crate::Analysis;

/// The first version that takes `Class<name = value>`.
const NAMED_ARGUMENTS_SINCE: u32 = 17;

pub(super) const LINT: Lint = Lint {
    code: "unused-template-argument",
    level: Level::Warning,
    summary: "a template argument that nothing reads, with the callers whose value is lost",
    details: "llvm-tblgen gives the same warning, without the callers. Where a parent has an argument of that name and \
              type that is left to its default, the fix passes it on.",
    example: "class Parcel<int weight = 0> { int Weight = weight; }
class Gift<int weight = 0> : Parcel;
def Vase : Gift<3>;",
    check,
};

fn check(a: &mut Analysis, scope: &Scope) -> Findings {
    let session: &Evaluation = a.session;
    let mut findings: Vec<Finding> = Vec::new();
    for unit in scope.files().flat_map(|file| session.units_in(file)) {
        session.check_interrupt()?;
        let Some(template) = session.template_of(unit.id) else { continue };
        let Some(signature) = session.signature(template).filter(|it| it.site.unit == unit.id) else { continue };
        let reads = session.facts(unit.id).names.iter().filter(|name| name.role == Role::Reads);
        let read: FxHashSet<Target> = reads.map(|name| name.target).collect();
        let unused = signature.params.iter().filter(|param| !read.contains(&Target::Param(template, param.name)));
        findings.extend(unused.map(|param| describe(session, unit, template, param)));
    }
    Ok(findings)
}

fn describe(session: &Evaluation, unit: &Unit, template: Template, param: &Param) -> Finding {
    let given = |call: &CallFact| -> Option<Value> {
        call.bindings.iter().find(|binding| binding.0 == param.qualified && binding.1 != param.default).map(|it| it.1)
    };
    let lost =
        session.calls_of(template).filter_map(|(unit, call)| Some((Site { unit, span: call.span }, given(call)?)));
    let lost: Vec<(Site, Value)> = lost.take(MOST_RELATED).collect();
    let effect: &str = if lost.is_empty() { "" } else { ", so the value that it is given is lost" };
    let message: String =
        format!("`{}` never uses `{}`{effect}", session.text(template.name), session.text(param.name));
    let finding: Finding =
        lost.into_iter().fold(Finding::new(unit.locate(param.site.span), message), |finding, lost| {
            finding.related(session.locate(lost.0), format!("`{:.60}` is lost here", session.val(lost.1)))
        });
    let parents: &[ClassRef] = match &unit.statement.stmt.kind {
        StmtKind::Class(class) => &class.parents,
        StmtKind::Multiclass(multiclass) => &multiclass.parents,
        _ => &[],
    };
    let passes = parents.iter().filter_map(|parent| Some((parent, pass_on(session, unit, template, parent, param)?)));
    passes.fold(finding, |finding, (parent, (place, text))| {
        finding.fix(
            format!("Pass `{}` to `{}`", session.text(param.name), unit.statement.word(parent.name())),
            place,
            text,
        )
    })
}

/// What to insert, and where, to give `param` to its namesake in `parent`.
fn pass_on(
    session: &Evaluation,
    unit: &Unit,
    own: Template,
    parent: &ClassRef,
    param: &Param,
) -> Option<(Location, String)> {
    let callee: &Signature =
        session.signature(Template { name: session.name(unit.statement.word(parent.name()))?, ..own })?;
    let position: usize = callee.params.iter().position(|it| it.name == param.name && it.ty == param.ty)?;
    let name: std::borrow::Cow<str> = session.text(param.name);
    let named: Vec<&str> =
        parent.args.iter().filter_map(|arg| Some(unit.statement.word(arg.name.as_ref()?.span))).collect();
    let argument: String = match position.checked_sub(parent.args.len() - named.len())? {
        0 if named.is_empty() => name.into_owned(),
        _ if named.contains(&&*name) || session.root().llvm_version < NAMED_ARGUMENTS_SINCE => return None,
        _ => format!("{name} = {name}"),
    };
    let whole: Location = unit.locate(parent.span);
    let after = |span: td_eval::hir::Span| -> TextSize { unit.locate(span).range.end() };
    Some(match parent.args.last() {
        Some(last) => (Location { range: TextRange::empty(after(last.value.span)), ..whole }, format!(", {argument}")),
        None => (whole, format!("{}<{argument}>", unit.statement.word(parent.name()))),
    })
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::lints::testing::{check, check_silent};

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
