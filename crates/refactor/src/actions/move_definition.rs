//! Moves a definition, and what it needs, above the statement that uses it too early.
//!
//! ```text
//! def A : Late;   =>   class Late;
//! class Late;          def A : Late;
//! ```

use td_eval::{Diagnostic, DiagnosticKind};
use td_sema::words::counted;
use td_sema::{Code, order};

use super::Action;
use crate::Plan;
use crate::request::Request;
use crate::writing::move_above;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    request
        .errors
        .iter()
        .filter_map(|error| action(request, error))
        .collect()
}

fn action(request: &Request, error: &Diagnostic) -> Option<Action> {
    let eval = request.eval;
    let DiagnosticKind::Unknown(unknown) = &error.kind else {
        return None;
    };
    let defined = Code::inside(eval, unknown.defined_later?)?.unit;
    let used = Code::inside(eval, error.location)?.unit;
    let mut title = format!("Move `{}` above its first use", unknown.name);
    // In a `let` block the definition can only move within the block; outside, only above the whole block.
    let place = [used]
        .into_iter()
        .chain(eval.outers(used))
        .find(|unit| unit.outer == defined.outer);
    let moved = place.and_then(|place| order::statements_to_move(eval, defined.id, place));
    let (Some(place), Some(moved)) = (place, moved) else {
        let reason = "it stands in another block, or needs too much of what lies between";
        return Some(Action {
            title,
            plan: Err(reason.to_owned()),
        });
    };
    if moved.len() > 1 {
        title += &format!(
            ", with {} that it needs",
            counted(moved.len() - 1, "definition")
        );
    }
    Some(Action::new(
        title,
        Plan::mending(move_above(request.analysis, &moved, place)?, error),
    ))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::check;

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
        let source =
            "//- main.td\ndef A { dag D = (‸Op); }\ninclude \"b.td\"\n//- b.td\ndef Op;\ndef B;\n";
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
