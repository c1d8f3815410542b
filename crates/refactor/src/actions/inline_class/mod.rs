//! Inline class: writes a class's parents and body where it is a parent. On the class's own name,
//! it does so for every use and removes the class.
//!
//! ```text
//! class Imm<int w> : Op<w> { let Kind = "imm"; }
//! def A : Imm<8>;                                   =>   def A : Op<8> { let Kind = "imm"; }
//! ```

mod heir;

use rustc_hash::{FxHashMap, FxHashSet};
use td_diff::Change;
use td_eval::facts::Target;
use td_eval::{Class, Val, View};
use td_sema::usages::spelled_elsewhere;
use td_sema::words::counted;
use td_sema::{Call, Definition, Edit};

use super::Action;
use crate::Plan;
use crate::request::Request;
use heir::ClassUse;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    Vec::from_iter(action(request))
}

fn action(request: &Request) -> Option<Action> {
    let name = request
        .token()
        .filter(|name| name.range().contains_range(request.range))?;
    let Target::Class(class) = name.target()? else {
        return None;
    };
    let class = request.eval.class_named(class)?;
    let written = Definition::of_class(class)?;
    if class.signature.site != name.site() {
        let call = Call::at(request.eval, name.site())?;
        Definition::of(call.heir?.0)?;
        let title = format!("Inline class `{}`", name.text());
        return Some(Action {
            title,
            plan: plan(request, class, &written, &[call], false),
        });
    }
    let mut calls: Vec<_> =
        Call::all_of(&request.analysis.snapshot, class.signature.template()).collect();
    calls.dedup_by_key(|call| call.code.location());
    let title = format!(
        "Inline class `{}` in its {} and remove it",
        name.text(),
        counted(calls.len(), "use")
    );
    (!calls.is_empty()).then(|| Action {
        title,
        plan: plan(request, class, &written, &calls, true),
    })
}

fn plan(
    request: &Request,
    class: Class,
    written: &Definition,
    calls: &[Call],
    removes: bool,
) -> Result<Plan, String> {
    let analysis = request.analysis;
    let name = class.name().into_owned();
    if let Some(reason) = td_checks::Askers::new(analysis).reason(Target::Class(class.id())) {
        return Err(reason);
    }
    let class_file = written.code().unit.file;
    let class_layout = analysis.layout(class_file);
    let mut layouts = FxHashMap::default();
    let mut edit = Edit::default();
    for &call in calls {
        td_eval::checkpoint();
        let file = call.code.unit.file;
        if analysis.db.path(file).parent() != analysis.db.path(class_file).parent() {
            return Err(format!(
                "`{name}` is shared beyond its folder, and a back end may look for its defs by that name"
            ));
        }
        let layout = layouts.entry(file).or_insert_with(|| analysis.layout(file));
        ClassUse::of(class, written, call)
            .and_then(|each| each.rewrite(&class_layout, layout, edit.in_file(file), removes))
            .map_err(|reason| format!("at {}, {reason}", analysis.label(call.code)))?;
    }
    if removes {
        if !spelled_elsewhere(analysis, class_file, &FxHashSet::from_iter([name.as_str()]))
            .is_empty()
        {
            return Err(format!(
                "`{name}` is also spelled in an inactive `#ifdef` region or in another root"
            ));
        }
        if written.code().unit.outer.is_some() {
            return Err("the class stands in a `let`; move it out first".to_owned());
        }
        class_layout.remove_statement(edit.in_file(class_file), written.code().range());
    }
    Ok(Plan::keeping(edit, move |change| match change {
        Change::Lost(pair, class) => pair.old.eval().text(class.name()) == name,
        // An operation that waits in a class for its arguments is folded further once its constants are written out.
        Change::Field(field) => {
            change.is_of_class()
                && field
                    .values()
                    .is_some_and(|(old, new)| waits(old) && waits(new))
        }
        Change::Removed(item) => removes && change.is_of_class() && item.holder.name() == name,
        _ => false,
    }))
}

/// Whether a value holds an operation that is not folded yet.
fn waits(val: Val) -> bool {
    val.descendants()
        .any(|part| matches!(part.view(), View::Operation(..)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::check;

    #[test]
    fn puts_in_arguments_defaults_and_the_name() {
        let source = r#"
        class Op<int w> { int W = w; string Kind = ""; bit Signed = 0; int Cost = 0; bits<4> Code; }
        class Imm<bits<3> w, list<int> more = []> : Op<w> {
          let Kind = NAME # "Imm";
          let Signed = 1;
          let Cost = 7;
          let Code = {1, w};
          int Count = !size(more);
        }
        let Cost = 2 in
        def A : ‸Imm<5> {
          let Signed = 0;
        }
        "#;
        check(
            "Inline class `Imm`",
            source,
            expect![[r#"
            class Op<int w> { int W = w; string Kind = ""; bit Signed = 0; int Cost = 0; bits<4> Code; }
            class Imm<bits<3> w, list<int> more = []> : Op<w> {
              let Kind = NAME # "Imm";
              let Signed = 1;
              let Cost = 7;
              let Code = {1, w};
              int Count = !size(more);
            }
            let Cost = 2 in
            def A : Op<5> {
              let Kind = "A" # "Imm";
              let Code = {1, !cast<bits<3>>(5)};
              int Count = !size([]<int>);
              let Signed = 0;
            }
        "#]],
        );
    }

    #[test]
    fn types_an_argument_by_its_form_and_not_by_its_letters() {
        let source = r#"
        class R { int N = 1; } def r0 : R;
        class C<R r, list<int> a, list<int> b = a> { int X = !add(r.N, !size(b)); }
        def A : ‸C<!cast<R>("r" # 0), [ ]>;
        "#;
        check(
            "Inline class `C`",
            source,
            expect![[r#"
            class R { int N = 1; } def r0 : R;
            class C<R r, list<int> a, list<int> b = a> { int X = !add(r.N, !size(b)); }
            def A {
              int X = !add(!cast<R>("r" # 0).N, !size([ ]<int>));
            }
        "#]],
        );
    }

    #[test]
    fn inlines_every_use_and_removes_the_class() {
        let source = r#"
        //- main.td
        class Op;

        class ‸Sized<int n> {
          int Size = n; // In bytes.
        }

        class Word : Sized<4>, Op;
        include "more.td"
        //- more.td
        def A : Op, Sized<1> { int B = 2; }
        def W : Word;
        "#;
        check(
            "Inline class `Sized` in its 2 uses and remove it",
            source,
            expect![[r#"
            class Op;

            class Word : Op {
              int Size = 4; // In bytes.
            }
            include "more.td"
            //- more.td
            def A : Op {
              int Size = 1; // In bytes.
              int B = 2; }
            def W : Word;
        "#]],
        );
    }

    #[test]
    fn is_refused_where_the_class_is_needed() {
        let source = "class B;\nclass C : B { int X = 1; }\ndef A : ‸C;\ndef User { C Kept = A; }";
        check(
            "Inline class `C`",
            source,
            expect![
                "refused: it would add an error at main.td:4: the field `Kept` is a `C`, but `A` is a `B`"
            ],
        );
        let source = "class ‸C { int X = 1; }\ndef User { int X = C<>.X; }";
        check(
            "Inline class `C` in its 1 use and remove it",
            source,
            expect!["withheld: at main.td:2, it is used where there is no body to write into"],
        );
    }

    #[test]
    fn leaves_a_class_that_a_back_end_may_know() {
        let source = "//- main.td\ninclude \"lib/t.td\"\ndef R0 : ‸Register;\n//- lib/t.td\nclass Register { int Size = 0; }";
        check(
            "Inline class `Register`",
            source,
            expect![
                "withheld: `Register` is shared beyond its folder, and a back end may look for its defs by that name"
            ],
        );
    }

    #[test]
    fn keeps_a_class_that_inactive_text_uses() {
        check(
            "Inline class `C` in its 1 use and remove it",
            "class ‸C { int X = 1; }\ndef A : C;\n#ifdef FOO\ndef Z : C;\n#endif\n",
            expect![
                "withheld: `C` is also spelled in an inactive `#ifdef` region or in another root"
            ],
        );
    }
}
