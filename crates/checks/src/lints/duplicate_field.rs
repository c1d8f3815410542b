//! `bit HasRoof = 1; bit HasRoof = 0;`

use rustc_hash::FxHashMap;
use td_eval::facts::{FieldOwner, Target};
use td_eval::hir::Span;
use td_project::Level;
use td_sema::declarations::declaration;
use td_sema::{Analysis, Code, Member, MemberKind};

use crate::{Finding, Lint, LintScope, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "duplicate-field",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a field declared twice in one body",
    details: "The second declaration silently resets the field, and keeps the first one's type. Declaring an inherited \
              field again with a value, or repeating a declaration word for word, is only a hint. The fix writes `let`.",
    example: "class Car {
  bit HasRoof = 1;
  int Doors = 4;
  bit HasRoof = 0;
}",
    check,
};

fn check(analysis: &Analysis, scope: &LintScope) -> Vec<Finding> {
    let mut findings = Vec::new();
    for statement in scope.statements(&analysis.snapshot) {
        let mut seen = FxHashMap::default();
        for field in statement
            .members()
            .filter(|member| member.kind == MemberKind::Declaration)
        {
            findings.extend(match seen.insert(field.field(), field.clone()) {
                Some(earlier) => twice(&earlier, &field),
                None => inherited(&field),
            });
        }
    }
    findings
}

fn twice(earlier: &Member, field: &Member) -> Option<Finding> {
    let is_same = earlier.reads_like(field);
    let effect = if is_same {
        ""
    } else {
        "; the last value wins, and the first type"
    };
    let mut finding = with_let(
        field,
        format!("`{}` is declared twice in this body{effect}", field.field()),
    )?;
    finding.relate(earlier.name?.location(), "first declared here");
    if is_same {
        finding.make_minor();
    }
    Some(finding)
}

/// The hint for an inherited field that is declared again with a value. Without one it is the usual
/// way to name an operand's bits, and `let` cannot say it.
fn inherited(field: &Member) -> Option<Finding> {
    let eval = field.value?.code.eval;
    let target @ Target::Field(FieldOwner::Class(owner), _) = field.name?.target()? else {
        return None;
    };
    let owner = eval.class_named(owner)?;
    if owner.signature.site.unit == field.code.unit.id {
        return None;
    }
    let message = format!(
        "`{}` is inherited from `{}`; set it with `let`",
        field.field(),
        owner.name()
    );
    let mut finding = with_let(field, message)?;
    finding.relate(
        declaration(eval, target).map(Code::location),
        "first declared here",
    );
    finding.make_minor();
    Some(finding)
}

/// A finding at the field's name, with the fix that turns the declaration into a `let`.
fn with_let(field: &Member, message: String) -> Option<Finding> {
    let name = field.name?;
    let mut finding = Finding::new(name.location(), message);
    if field.value.is_some() {
        let ty = field.code.part(Span {
            end: name.span.start,
            ..field.code.span
        });
        let text = if ty.range().end() == name.range().start() {
            "let "
        } else {
            "let"
        };
        finding.add_fix(
            format!("Set `{}` with `let`", name.text()),
            ty.location(),
            text,
        );
    }
    Some(finding)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::check;

    #[test]
    fn twice_in_one_body() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:5: bit «HasRoof» = 0;
              warning: `HasRoof` is declared twice in this body; the last value wins, and the first type
              first declared here: main.td:3: bit «HasRoof» = 1;
              Set `HasRoof` with `let` => let HasRoof = 0;
        "#]],
        );
    }

    #[test]
    fn lesser_cases_are_hints() {
        check(
            &LINT,
            r#"
            class Car { int Doors = 4; bits<2> r; }
            def Roadster : Car { field int Doors = 2; bits<2> r; }
            def Van { bit x; bit x; }
            "#,
            expect![[r#"
                main.td:3: def Roadster : Car { field int «Doors» = 2; bits<2> r; }
                  hint: `Doors` is inherited from `Car`; set it with `let`
                  first declared here: main.td:2: class Car { int «Doors» = 4; bits<2> r; }
                  Set `Doors` with `let` => def Roadster : Car { let Doors = 2; bits<2> r; }
                main.td:4: def Van { bit x; bit «x»; }
                  hint: `x` is declared twice in this body
                  first declared here: main.td:4: def Van { bit «x»; bit x; }
            "#]],
        );
    }
}
