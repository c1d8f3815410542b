//! Move shared lets to an outer let.
//!
//! ```text
//!                                             let isCall = 1 in {
//! def A : I { let isCall = 1; }         =>    def A : I;
//! def B : I { let isCall = 1; }               def B : I;
//!                                             }
//! ```

use std::ops::Range;

use td_eval::AssignedBits;
use td_eval::hir::StmtKind;
use td_sema::words::{counted, joined};
use td_sema::{Definition, Member, MemberKind, Reach, order};
use td_syntax::TextEdit;

use super::Action;
use crate::Plan;
use crate::request::Request;
use crate::writing::drop_members;

/// How many neighbours on each side are looked at without a selection, so that listing stays instant.
const NEAREST: usize = 100;

/// How many lines the `let` may stand around for each that it saves. In a longer block, it is out of sight.
const LINES_FOR_ONE_SAVED: usize = 8;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    Vec::from_iter(action(request))
}

fn action(request: &Request) -> Option<Action> {
    let chosen = request.chosen();
    let defs = match chosen.len() {
        0 => return None,
        1 => &request.defs()[best_run(request, chosen.start)?],
        _ => &request.defs()[chosen],
    };
    let lets = shared(defs);
    // The outer `let` takes two lines, and a body that is left empty gives one back.
    let emptied = defs
        .iter()
        .filter(|def| def.members.len() == lets.len())
        .count();
    let saved = (defs.len() * lets.len() + emptied).checked_sub(2 + lets.len());
    let lines = || {
        defs.iter()
            .map(|def| def.code().text().lines().count())
            .sum::<usize>()
    };
    // A dialect keeps all of an op in its def.
    let is_clearer = |saved: usize| {
        lines() <= LINES_FOR_ONE_SAVED * (saved + 1) && !super::is_in_dialect(&defs[0])
    };
    if lets.is_empty()
        || !request.are_adjacent(defs)
        || !(request.has_selection() || saved.is_some_and(is_clearer))
    {
        return None;
    }
    let mut edit = TextEdit::default();
    for def in defs {
        drop_members(
            &request.layout,
            &mut edit,
            def,
            &movable(def, |member| is_among(member, &lets)),
            "",
        );
    }
    let title = format!(
        "Move shared lets to an outer let around {}",
        counted(defs.len(), "def")
    );
    Some(Action::new(
        title,
        Plan::keeping(request.edit(wrapped(request, defs, &lets, edit)?), |_| {
            false
        }),
    ))
}

fn is_among(member: &Member, others: &[&Member]) -> bool {
    others.iter().any(|other| other.reads_like(member))
}

/// The `let`s that `wanted` picks and that can stand around the def. An outer `let` sees no field,
/// and LLVM versions disagree about the order of its bit ranges.
fn movable<'d, 'a>(
    def: &'d Definition<'a>,
    wanted: impl Fn(&Member) -> bool,
) -> Vec<&'d Member<'a>> {
    def.leading(&[], |member| {
        member.kind == MemberKind::Let
            && member.bits == AssignedBits::Whole
            && wanted(member)
            && def
                .members
                .iter()
                .filter(|other| other.field() == member.field())
                .count()
                == 1
            && member
                .value
                .is_some_and(|value| value.code.reach() <= Reach::Scope)
    })
}

fn shared<'d, 'a>(defs: &'d [Definition<'a>]) -> Vec<&'d Member<'a>> {
    let first = &defs[0];
    let mut lets = movable(first, |member| {
        !first.statement.is_top_level() || order::can_stand_above(member.code, first.code().unit)
    });
    for def in &defs[1..] {
        let alike = movable(def, |member| is_among(member, &lets));
        lets.retain(|own| is_among(own, &alike));
    }
    lets
}

/// Of the runs of neighbours that share one of the def's lets, the one that saves most lines.
fn best_run(request: &Request, at: usize) -> Option<Range<usize>> {
    let defs = request.defs();
    let mut runs = Vec::new();
    for own in movable(&defs[at], |_| true) {
        let has_it =
            |position: usize| !movable(&defs[position], |member| own.reads_like(member)).is_empty();
        let run = request.run_around(at, NEAREST, |upper| {
            has_it(if upper < at { upper } else { upper + 1 })
        });
        if run.len() > 1 && runs.last() != Some(&run) {
            runs.push(run);
        }
    }
    runs.into_iter()
        .max_by_key(|run| (run.len() - 1) * shared(&defs[run.clone()]).len())
}

/// Puts the outer `let` around the defs, to which `edit` has been made.
fn wrapped(
    request: &Request,
    defs: &[Definition],
    lets: &[&Member],
    mut edit: TextEdit,
) -> Option<TextEdit> {
    let layout = &request.layout;
    let eol = layout.eol;
    let range = layout.with_comments(
        defs[0]
            .code()
            .range()
            .cover(defs[defs.len() - 1].code().range()),
    );
    let items: Vec<_> = lets
        .iter()
        .filter_map(|item| Some(format!("{} = {}", item.field(), item.value?.code.text())))
        .collect();
    let indent = layout.indent(range.start());
    let header = format!("let {} in {{", joined(items));
    if !indents_lets(request) {
        edit.insert(range.start(), format!("{header}{eol}{indent}"));
        edit.insert(range.end(), format!("{eol}{indent}}}"));
        return Some(edit);
    }
    let deeper = format!("{indent}{}", layout.step());
    let body = layout.shifted(&edit.apply_within(layout.text(), range)?, indent, &deeper);
    let mut whole = TextEdit::default();
    whole.replace(range, format!("{header}{eol}{deeper}{body}{eol}{indent}}}"));
    Some(whole)
}

/// Whether most of the file's `let` blocks are indented.
fn indents_lets(request: &Request) -> bool {
    let units: Vec<_> = request.eval.units_in(request.file).collect();
    let mut votes = 0;
    for pair in units.windows(2) {
        let opens = matches!(&pair[0].statement.stmt.kind, StmtKind::Let(_, block) if block.braces);
        if opens && pair[1].outer == Some(pair[0].id) {
            let [outer, inner] =
                [pair[0], pair[1]].map(|unit| request.layout.indent(unit.offset).len());
            votes += if inner > outer { 1 } else { -1 };
        }
    }
    votes > 0
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{check, check_not_offered};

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
          def b : I { let Size = n; }»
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
        let source = "class I { int A = 0; int B = 0; }\nlet B = 1 in def ‸X : I { let A = 1; }\ndef Y : I { let A = 1; }";
        check_not_offered("Move shared", source);
    }
}
