//! Moves a definition, and what it needs, above the statement that uses it too early.
//!
//! ```text
//! def A : Late;   =>   class Late;
//! class Late;          def A : Late;
//! ```

use td_eval::{Diagnostic, Location, Unit};

use super::actions::{Action, Plan, Request};
use super::edit::Edit;
use super::kit::{Code, Order};
use crate::render::counted;

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    actions.extend(request.errors(&["unknown-name"]).filter_map(|error| action(request, error)));
    Some(())
}

fn action(request: &Request, error: &Diagnostic) -> Option<Action> {
    let &(later, _): &(Location, String) = error.related.iter().find(|(_, label)| label == "defined here")?;
    let (used, defined): (Code, Code) = (request.code_at(error.location)?, request.code_at(later)?);
    let title: String = format!("Move `{}` above its first use", error.message.split('`').nth(1)?);
    // In a `let` block the definition can only move within the block; outside, only above the whole block.
    let mut around = std::iter::successors(Some(used.unit), |inner| request.session.unit(inner.outer?));
    let place: Option<&Unit> = around.find(|unit| unit.outer == defined.unit.outer);
    let Some((movers, place)) =
        place.and_then(|place| Some((request.order.movers(request.session, defined.unit.id, place)?, place)))
    else {
        return Some(Action::withheld(title, "it stands in another block, or needs too much of what lies between"));
    };
    let mut edit: Edit = Edit::default();
    Order::move_above(request.a.db, &mut edit, &movers, place)?;
    let with: String = if movers.len() > 1 {
        format!(", with {} that it needs", counted(movers.len() - 1, "definition"))
    } else {
        String::new()
    };
    Some(Action::new(title + &with, Plan::mending(edit, error)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::check;

    #[test]
    fn moves_what_the_definition_needs_too() {
        let source = r#"
        class Inst { int Size = 0; }

        let Size = 4 in {
          def A : Inst, ‸Late;
        }

        def Unit;

        def Other;

        // Comes late.
        class Late { dag D = (Unit); }
        "#;
        check(
            "Move `Late` above its first use, with 1 definition that it needs",
            source,
            expect![[r#"
            class Inst { int Size = 0; }

            def Unit;

            // Comes late.
            class Late { dag D = (Unit); }

            let Size = 4 in {
              def A : Inst, Late;
            }

            def Other;
        "#]],
        );
    }

    #[test]
    fn moves_a_def_from_another_file() {
        let source = "//- main.td\ndef A { dag D = (‸Op); }\ninclude \"b.td\"\n//- b.td\ndef Op;\ndef B;\n";
        check(
            "Move `Op` above its first use",
            source,
            expect![[r#"
                def Op;

                def A { dag D = (Op); }
                include "b.td"
                //- b.td
                def B;
            "#]],
        );
    }

    #[test]
    fn leaves_a_def_in_its_let() {
        let source = "class C { int X = 0; }\ndef A { C Other = ‸B; }\nlet X = 1 in def B : C;";
        check(
            "Move `B` above its first use",
            source,
            expect!["withheld: it stands in another block, or needs too much of what lies between"],
        );
    }
}
