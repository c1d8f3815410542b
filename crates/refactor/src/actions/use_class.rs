//! Use class: derives a def from an existing class that gives what the def spells out.
//!
//! ```text
//! def VSrc : RegisterOperand<VS> {      def VSrc : RegImmOperand<VS> {
//!   let OperandType = "IMM";        =>    let Matcher = VSrcMatcher;
//!   let Matcher = VSrcMatcher;          }
//! }
//! ```

use td_diff::Change;
use td_sema::fitting::{Finder, Fit};
use td_sema::{Call, Definition, order};
use td_syntax::{FileLayout, TextEdit};

use super::Action;
use crate::Plan;
use crate::request::Request;
use crate::writing::{drop_members, fit_lines, move_above, start_of_paragraph};

/// How many classes are offered for one def, those that save most first.
const MOST_OFFERED: usize = 3;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    let Some(def) = request.defs()[request.chosen()].first() else {
        return Vec::new();
    };
    let mut finder = Finder::new(request.eval);
    let is_usable = |fit: &Fit| {
        (request.has_selection()
            || fit.is_class_unused()
            || fit.covered.len() > 1
            || fit.is_evident(request.analysis))
            && fit.is_usable(request.analysis, &request.sections)
    };
    let mut actions = Vec::new();
    for fit in finder
        .fits(def, None)
        .into_iter()
        .filter(is_usable)
        .take(MOST_OFFERED)
    {
        let class = fit.class;
        let title = format!("Use class `{}`", class.name());
        actions.extend(plan(request, &[fit]).map(|plan| Action::new(&title, plan)));
        let mut all = Vec::new();
        for def in request.defs() {
            td_eval::checkpoint();
            all.extend(
                finder
                    .fits(def, Some(class.id()))
                    .into_iter()
                    .find(is_usable),
            );
        }
        if all.len() > 1 {
            let title = format!(
                "{title} in all {} defs of this file that spell it out",
                all.len()
            );
            actions.extend(plan(request, &all).map(|plan| Action::new(title, plan)));
        }
    }
    actions
}

fn plan<'a>(request: &Request<'a>, fits: &[Fit<'_, 'a>]) -> Option<Plan> {
    let first = fits.first()?;
    let moved = first.classes_to_move(&request.sections)?;
    let moved_text: String = moved
        .iter()
        .map(|unit| &request.layout.text()[unit.range()])
        .collect();
    let place = start_of_paragraph(
        request,
        order::outermost_in_file(first.def.code()),
        &moved_text,
    );
    let mut edit = move_above(request.analysis, &moved, place)?;
    let class_text = Definition::of_class(first.class)?.code().text();
    for fit in fits {
        rewrite_parents(&request.layout, edit.in_file(request.file), fit);
        drop_members(
            &request.layout,
            edit.in_file(request.file),
            fit.def,
            &fit.covered,
            class_text,
        );
    }
    // It is a quick fix too, and those are not fitted.
    fit_lines(request.analysis, &mut edit);
    Some(Plan::keeping(edit, |change| {
        matches!(change, Change::Gained(..)) && !change.is_of_class()
    }))
}

fn rewrite_parents(layout: &FileLayout, edit: &mut TextEdit, fit: &Fit) {
    let calls = &fit.def.parents[fit.parents.clone()];
    // Arguments that stay as they are keep their layout.
    if let [only] = calls
        && only.arguments().len() > 0
        && let Some((same, more)) = fit.arguments.split_at_checked(only.arguments().len())
        && only
            .arguments()
            .zip(same)
            .all(|(old, new)| old.name.is_none() && old.value.code.labelled_text() == new)
    {
        edit.replace(only.name().range(), fit.class.name());
        only.append(edit, more);
        return;
    }
    let range = calls[0]
        .code
        .range()
        .cover(calls[calls.len() - 1].code.range());
    let text = Call::spell(&fit.class.name(), &fit.arguments);
    layout.keep_comments(edit, range, &text, fit.def.code().range().start());
    edit.replace(range, text + layout.space_before_brace(range.end()));
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{check, check_not_offered};

    const BASE: &str = r#"
        //- base.td
        class Op<int width, string print = "p"> { int W = width; string P = print; string Kind = ""; bit Signed = 0; }
        class Needs<int n> { int N = n; }
        //- main.td
        include "base.td"
"#;

    fn with_base(source: &str) -> String {
        BASE.to_owned() + source.trim_start_matches('\n')
    }

    #[test]
    fn drops_what_the_class_covers_and_keeps_comments() {
        let source = with_base(
            r#"
        class Imm<int w> : Op<w> { let Kind = "imm"; }
        def ‸A : Op<8> {
          let Kind = "imm"; // Why.
          let Signed = 1;
        }
        "#,
        );
        check(
            "Use class `Imm`",
            &source,
            expect![[r#"
                include "base.td"
                class Imm<int w> : Op<w> { let Kind = "imm"; }
                // Why.
                def A : Imm<8> {
                  let Signed = 1;
                }
            "#]],
        );
    }

    #[test]
    fn works_out_arguments_through_classes_and_pastes() {
        let source = with_base(
            r#"
        class Named<string name, int w> : Op<w> { let Kind = "OPERAND_" # name; }
        class Signed<int w, string name, bit s = true> : Named<name, w>, Needs<w> { let Signed = s; }
        def ‸A : Op</*width=*/8, "p">, Needs<8> { let Signed = 1; let Kind = "OPERAND_S8"; }
        "#,
        );
        check(
            "Use class `Signed`",
            &source,
            expect![[r#"
                include "base.td"
                class Named<string name, int w> : Op<w> { let Kind = "OPERAND_" # name; }
                class Signed<int w, string name, bit s = true> : Named<name, w>, Needs<w> { let Signed = s; }
                def A : Signed</*width=*/8, "S8">;
            "#]],
        );
    }

    #[test]
    fn does_every_def_and_moves_the_class_up() {
        let source = with_base(
            r#"

        // The first.
        def A : Op<1> { let Kind = "imm"; }

        // Immediates.
        class Imm<int w> : Op<w> { let Kind = "imm"; }

        multiclass M<int w> {
          def ‸i : Op<w> {
            let Kind = "imm";
          }
        }
        defm B : M<2>;
        "#,
        );
        check(
            "Use class `Imm` in all 2 defs of this file that spell it out",
            &source,
            expect![[r#"
            include "base.td"
            // Immediates.
            class Imm<int w> : Op<w> { let Kind = "imm"; }

            // The first.
            def A : Imm<1>;

            multiclass M<int w> {
              def i : Imm<w>;
            }
            defm B : M<2>;
        "#]],
        );
    }

    #[test]
    fn is_not_offered_where_a_field_would_change() {
        let class = r#"class Imm<int w> : Op<w> { let Kind = "imm"; let Signed = 1; }"#;
        for def in [
            r#"def ‸A : Op<8> { let Kind = "imm"; }"#,
            r#"def ‸A : Op<8, "q"> { let Kind = "imm"; let Signed = 1; }"#,
            r#"let Signed = 0 in def ‸A : Op<8> { let Kind = "imm"; let Signed = 1; }"#,
        ] {
            check_not_offered("Use class", &with_base(&format!("{class}\n{def}")));
        }
    }

    #[test]
    fn is_refused_where_a_table_would_gain_a_row() {
        let source = with_base(
            r#"
        class Imm<int w> : Op<w> { let Kind = "imm"; }
        def Table { string FilterClass = "Imm"; }
        def ‸A : Op<8> { let Kind = "imm"; }
        "#,
        );
        check(
            "Use class `Imm`",
            &source,
            expect!["refused: it would change the rows of `Table`, which are the defs of `Imm`"],
        );
    }

    #[test]
    fn is_refused_for_another_root() {
        let source = r#"
        //- a.td
        class Op { int X = 0; }
        class One : Op { let X = 1; }
        include "shared.td"
        //- b.td
        class Op { int X = 0; int Y = 0; }
        class One : Op { let X = 1; let Y = 5; }
        include "shared.td"
        //- shared.td
        def ‸A : Op { let X = 1; }
        "#;
        check(
            "Use class `One`",
            source,
            expect!["refused: in the root b.td, it would change `Y` of A from 0 to 5"],
        );
    }

    #[test]
    fn sees_a_directive_after_a_comment() {
        let source = "/* optional */ #ifndef X\nclass Imm<int w> : Op<w> { let Kind = \"imm\"; }\n#endif\ndef ‸A : Op<8> { let Kind = \"imm\"; }";
        check_not_offered("Use class", &with_base(source));
    }
}
