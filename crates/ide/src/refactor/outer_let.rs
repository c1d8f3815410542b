//! Move shared lets to an outer let.
//!
//! ```text
//!                                             let isCall = 1 in {
//! def A : I { let isCall = 1; }         =>    def A : I;
//! def B : I { let isCall = 1; }               def B : I;
//!                                             }
//! ```

use std::ops::Range;

use td_eval::hir::StmtKind;
use td_syntax::{TextRange, TextSize};

use super::actions::{Action, Plan, Request};
use super::edit::{self, Edit, Replacement};
use super::kit::{Line, LineKind, Page, Reach, Written};
use crate::render::counted;

/// How many neighbours on each side are looked at without a selection, so that listing stays instant.
const NEAREST: usize = 100;

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    let chosen: Range<usize> = Some(request.chosen()).filter(|chosen| !chosen.is_empty())?;
    let defs: &[Written] = &request.defs()[if chosen.len() > 1 { chosen } else { best_run(request, chosen.start)? }];
    defs.windows(2).all(|pair| request.page.are_adjacent(&pair[0], &pair[1])).then_some(())?;
    let lets: Vec<&Line> = Some(shared(request, defs)).filter(|lets| !lets.is_empty())?;
    let mut dropped: Edit = Edit::default();
    for def in defs {
        request.page.drop_lines(&mut dropped, def, &movable(def, |line| lets.iter().any(|own| own.same(line))), "");
    }
    let edit: Edit = wrapped(request, defs, &lets, dropped)?;
    let title: String = format!("Move shared lets to an outer let around {}", counted(defs.len(), "def"));
    actions.push(Action::new(title, Plan::keeping(edit, |_, _| false)));
    Some(())
}

/// An outer `let` sees no field, and LLVM versions disagree about the order of its bit ranges.
fn movable<'d, 'a>(def: &'d Written<'a>, wanted: impl Fn(&Line) -> bool) -> Vec<&'d Line<'a>> {
    let is_only = |line: &Line| -> bool { def.lines.iter().filter(|other| other.field == line.field).count() == 1 };
    def.leading(&[], |line| {
        (line.kind == LineKind::Let && line.bits.is_empty() && wanted(line) && is_only(line))
            && line.value.is_some_and(|value| value.reach() <= Reach::Scope)
    })
}

fn shared<'d, 'a>(request: &Request, defs: &'d [Written<'a>]) -> Vec<&'d Line<'a>> {
    let mut lets: Vec<&Line> = movable(&defs[0], |line| {
        !defs[0].is_top_level() || request.order.can_stand_above(line.code, defs[0].code.unit)
    });
    for def in &defs[1..] {
        let alike: Vec<&Line> = movable(def, |line| lets.iter().any(|own| own.same(line)));
        lets.retain(|own| alike.iter().any(|line| own.same(line)));
    }
    lets
}

/// Of the runs of neighbours that share one of the def's lets, the one that saves most lines.
fn best_run(request: &Request, at: usize) -> Option<Range<usize>> {
    let defs: &[Written] = request.defs();
    let run = |own: &Line| -> Range<usize> {
        let joins = |next: usize, upper: usize| -> bool {
            request.page.are_adjacent(&defs[upper], &defs[upper + 1])
                && !movable(&defs[next], |line| own.same(line)).is_empty()
        };
        let start: usize =
            (at.saturating_sub(NEAREST)..at).rev().take_while(|&next| joins(next, next)).last().unwrap_or(at);
        start
            ..(at + 1..defs.len().min(at + 1 + NEAREST)).take_while(|&next| joins(next, next - 1)).last().unwrap_or(at)
                + 1
    };
    let runs = movable(&defs[at], |_| true).into_iter().map(run).filter(|run| run.len() > 1);
    runs.max_by_key(|run| (run.len() - 1) * shared(request, &defs[run.clone()]).len())
}

fn wrapped(request: &Request, defs: &[Written], lets: &[&Line], mut edit: Edit) -> Option<Edit> {
    let (page, eol): (&Page, &str) = (&request.page, request.page.eol);
    let range: TextRange = page.annotated(defs[0].code.range().cover(defs[defs.len() - 1].code.range()));
    let items: Vec<String> =
        lets.iter().filter_map(|line| Some(format!("{} = {}", line.field, line.value?.text()))).collect();
    let indent: &str = page.indent(range.start());
    let header: String = page.shifted(&page.filled("let ", &items, " in {"), "", indent);
    if !indents_lets(request) {
        edit.insert(page.file, range.start(), format!("{header}{eol}{indent}"));
        edit.insert(page.file, range.end(), format!("{eol}{indent}}}"));
        return Some(edit);
    }
    let inside = |each: &Replacement| -> Option<Replacement> {
        Some(Replacement { range: each.range.checked_sub(range.start())?, text: each.text.clone() })
    };
    let body: String = edit::apply(
        page.slice(range),
        &edit.replacements(page.file).iter().map(inside).collect::<Option<Vec<Replacement>>>()?,
    )?;
    let (deeper, mut whole): (String, Edit) = (format!("{indent}{}", page.step()), Edit::default());
    whole.replace(
        page.at(range),
        format!("{header}{eol}{deeper}{}{eol}{indent}}}", page.shifted(&body, indent, &deeper)),
    );
    Some(whole)
}

/// Whether most of the file's `let` blocks are indented.
fn indents_lets(request: &Request) -> bool {
    let (page, units): (&Page, Vec<&td_eval::Unit>) = (&request.page, request.session.units_in(request.file).collect());
    let vote = |pair: &[&td_eval::Unit]| -> i32 {
        let (outer, inner): (TextSize, TextSize) = (pair[0].offset, pair[1].offset);
        let opens: bool = matches!(&pair[0].statement.stmt.kind, StmtKind::Let(_, block) if block.braces);
        match opens && pair[1].outer == Some(pair[0].id) {
            true if page.indent(inner).len() > page.indent(outer).len() => 1,
            true => -1,
            false => 0,
        }
    };
    units.windows(2).map(vote).sum::<i32>() > 0
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::{check, check_not_offered};

    #[test]
    fn wraps_the_neighbours_that_share_lets() {
        let source = r#"
        class I { bit isCall = 0; list<int> Uses = []; int Size = 0; int Cost = 0; }
        def A : I { let Size = 2; }
        // Calls.
        def ‸B : I {
          let isCall = 1;
          let Uses = [1];
          let Cost = Size;
        }
        def C : I { let Uses = [1]; let isCall = 1; let Cost = Size; } // The last.
        def D : I;
        "#;
        check(
            "Move shared lets to an outer let around 2 defs",
            source,
            expect![[r#"
            class I { bit isCall = 0; list<int> Uses = []; int Size = 0; int Cost = 0; }
            def A : I { let Size = 2; }
            let isCall = 1, Uses = [1] in {
            // Calls.
            def B : I {
              let Cost = Size;
            }
            def C : I { let Cost = Size; } // The last.
            }
            def D : I;
        "#]],
        );
    }

    #[test]
    fn indents_where_the_file_does_but_not_inside_code() {
        let source = r#"
        class I { int Size = 0; code Body = ""; }
        let Size = 1 in {
          def A : I;
        }
        multiclass M<int n> {
          def ‸a : I {
            let Size = n;
            let Body = [{
              return;
            }];
          }
          def b : I { let Size = n; }
        }
        defm X : M<4>;
        "#;
        check(
            "Move shared lets to an outer let around 2 defs",
            source,
            expect![[r#"
            class I { int Size = 0; code Body = ""; }
            let Size = 1 in {
              def A : I;
            }
            multiclass M<int n> {
              let Size = n in {
                def a : I {
                  let Body = [{
                  return;
                }];
                }
                def b : I;
              }
            }
            defm X : M<4>;
        "#]],
        );
    }

    #[test]
    fn stays_inside_one_block() {
        let source =
            "class I { int A = 0; int B = 0; }\nlet B = 1 in def ‸X : I { let A = 1; }\ndef Y : I { let A = 1; }";
        check_not_offered("Move shared", source);
    }
}
