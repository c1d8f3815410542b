//! `bit HasRoof = 1; bit HasRoof = 0;`

use rustc_hash::FxHashMap;
use td_eval::facts::{FieldOwner, Target};
use td_eval::hir::{Declaration, Member, Span};
use td_eval::{Evaluation, Location, Unit};
use td_project::Level;

use super::{Finding, Findings, Lint, Scope};
use crate::source::members;
use crate::{Analysis, definition};

pub(super) const LINT: Lint = Lint {
    code: "duplicate-field",
    level: Level::Warning,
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

fn check(a: &mut Analysis, scope: &Scope) -> Findings {
    let mut findings: Vec<Finding> = Vec::new();
    scope.each_statement(a.session, |unit, stmt| {
        let mut seen: FxHashMap<&str, &Declaration> = FxHashMap::default();
        for member in members(stmt) {
            let Member::Field(field @ Declaration { name: Some(name), .. }) = member else { continue };
            findings.extend(match seen.insert(unit.statement.word(*name), field) {
                Some(earlier) => twice(unit, earlier, field),
                None => inherited(a.session, unit, field),
            });
        }
    })?;
    Ok(findings)
}

fn twice(unit: &Unit, earlier: &Declaration, field: &Declaration) -> Option<Finding> {
    let written = |field: &Declaration| -> [Option<&str>; 2] {
        [Some(field.ty.span), field.value.as_ref().map(|it| it.span)].map(|span| Some(unit.statement.text(span?)))
    };
    let is_same: bool = written(earlier) == written(field);
    let effect: &str = if is_same { "" } else { "; the last value wins, and the first type" };
    let message: String = format!("`{}` is declared twice in this body{effect}", unit.statement.word(field.name?));
    let finding: Finding = with_let(unit, field, message)?.related(unit.locate(earlier.name?), "first declared here");
    Some(if is_same { finding.minor() } else { finding })
}

/// Without a value it is the usual way to name an operand's bits, and `let` cannot say it.
fn inherited(session: &Evaluation, unit: &Unit, field: &Declaration) -> Option<Finding> {
    let target: Target = session.facts(unit.id).name_at(field.value.as_ref().and(field.name)?.start)?.target;
    let Target::Field(FieldOwner::Class(owner), name) = target else { return None };
    if session.class_named(owner)?.signature.site.unit == unit.id {
        return None;
    }
    let message: String =
        format!("`{}` is inherited from `{}`; set it with `let`", session.text(name), session.text(owner));
    let first: Option<Location> = definition::declaration(session, target).and_then(|site| session.locate(site));
    Some(with_let(unit, field, message)?.related(first, "first declared here").minor())
}

fn with_let(unit: &Unit, field: &Declaration, message: String) -> Option<Finding> {
    let ty: Span = Span { start: field.ty.span.start - u32::from(field.loose), end: field.name?.start };
    let [ty, name]: [Location; 2] = [ty, field.name?].map(|span| unit.locate(span));
    let text: &str = if ty.range.end() == name.range.start() { "let " } else { "let" };
    let title: String = format!("Set `{}` with `let`", unit.statement.word(field.name?));
    Some(Finding::new(name, message).fix(title, field.value.as_ref().map(|_| ty), text))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::lints::testing::check;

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
