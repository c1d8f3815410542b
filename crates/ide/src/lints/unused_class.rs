//! A class or multiclass that nothing names.

use rustc_hash::FxHashSet;
use td_eval::facts::{Role, Target, Template};
use td_eval::hir::StmtKind;
use td_eval::{Evaluation, File, Interrupted, Location, Unit};
use td_project::Level;

use super::scope::{is_library, spelled_elsewhere};
use super::{Finding, Findings, Lint, Scope};
use crate::Analysis;

pub(super) const LINT: Lint = Lint {
    code: "unused-class",
    level: Level::Hint,
    summary: "a class or multiclass that no root uses",
    details: "The editor fades it. A name counts as used if it is spelled in an inactive `#ifdef` region, or in any file \
              of another root that includes this file. Nothing in a folder named `include` is reported, since a library \
              serves roots that are not in the workspace. The fix removes it.",
    example: "class Shape { int Sides = 0; }
class OldShape { int Sides = 0; }
def Dot : Shape;",
    check,
};

fn check(a: &mut Analysis, scope: &Scope) -> Findings {
    let used: FxHashSet<Template> = used(a.session)?;
    let mut findings: Vec<Finding> = Vec::new();
    for file in scope.files().filter(|&file| !is_library(a, file)) {
        findings.extend(unused_in(a, file, &used)?);
    }
    Ok(findings)
}

/// The templates that a statement other than their own names.
fn used(session: &Evaluation) -> Result<FxHashSet<Template>, Interrupted> {
    let mut used: FxHashSet<Template> = FxHashSet::default();
    for unit in session.units() {
        session.check_interrupt()?;
        let own: Option<Template> = session.template_of(unit.id);
        let named = session.facts(unit.id).names.iter().filter_map(|fact| match (fact.role, fact.target) {
            (Role::Reads, Target::Class(name)) => Some(Template { name, is_multiclass: false }),
            (Role::Reads, Target::Multiclass(name)) => Some(Template { name, is_multiclass: true }),
            _ => None,
        });
        used.extend(named.filter(|&template| Some(template) != own));
    }
    Ok(used)
}

fn unused_in(a: &Analysis, file: File, used: &FxHashSet<Template>) -> Findings {
    let is_unused = |unit: &&Unit| -> bool { a.session.template_of(unit.id).is_some_and(|it| !used.contains(&it)) };
    let unused: Vec<&Unit> = a.session.units_in(file).filter(is_unused).collect();
    let names: FxHashSet<&str> = unused.iter().filter_map(|unit| unit.statement.declared_name()).collect();
    let spelled: FxHashSet<&str> = spelled_elsewhere(a, file, &names)?;
    let describe = |unit: &Unit| -> Option<Finding> {
        let name: &str = unit.statement.declared_name().filter(|name| !spelled.contains(name))?;
        td_isa::roles::table_over(a.session, name).is_none().then_some(())?;
        let kind: &str = unit.statement.word(unit.statement.stmt.span);
        let finding: Finding =
            Finding::new(unit.locate(unit.statement.stmt.name()?), format!("no root uses the {kind} `{name}`"));
        Some(finding.fix_by_removing(format!("Remove the {kind} `{name}`"), removal(a, unit)))
    };
    Ok(unused.into_iter().filter_map(describe).collect())
}

/// The statement, if it can be removed. A `let` without braces cannot lose its statement.
fn removal(a: &Analysis, unit: &Unit) -> Option<Location> {
    let outer: Option<&StmtKind> = unit.outer.and_then(|outer| a.session.unit(outer)).map(|it| &it.statement.stmt.kind);
    if matches!(outer, Some(StmtKind::Let(_, body)) if !body.braces) {
        return None;
    }
    Some(Location { file: unit.file, range: unit.range() })
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::lints::testing::{check, check_silent};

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
