//! Adds the arguments that a class or multiclass needs: the argument of the same name where the
//! surrounding class has one, and otherwise an empty value to fill in.
//!
//! ```text
//! class Wide<int width> : Op<"w">;   =>   class Wide<int width> : Op<"w", width>;
//! ```

use td_eval::{Diagnostic, DiagnosticKind, Signature, TypeKind};
use td_sema::declarations::movable_default;
use td_sema::words::joined;
use td_sema::{Call, Expression, Reach};
use td_syntax::TextEdit;

use super::Action;
use crate::Plan;
use crate::request::Request;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    let errors = request
        .errors
        .iter()
        .filter(|error| error.kind == DiagnosticKind::MissingArgument);
    errors.filter_map(|error| action(request, error)).collect()
}

fn action(request: &Request, error: &Diagnostic) -> Option<Action> {
    let call = Call::at(request.eval, request.eval.site_of(error.location)?)?;
    let callee = call.callee()?;
    let given = call.given();
    let missing: Vec<_> = (0..given.len())
        .filter(|&index| given[index].is_none() && callee.params[index].required)
        .collect();
    let mut names = Vec::new();
    let mut values = Vec::new();
    for position in missing {
        let name = request.eval.text(callee.params[position].name);
        values.push((position, value_for(request, call, callee, position)));
        names.push(format!("`{name}`"));
    }
    let mut edit = TextEdit::default();
    call.append(
        &mut edit,
        &call.spell_added(values).filter(|added| !added.is_empty())?,
    );
    let noun = if names.len() > 1 {
        "arguments"
    } else {
        "argument"
    };
    Some(Action::new(
        format!("Add the missing {noun} {}", joined(names)),
        Plan::mending(request.edit(edit), error),
    ))
}

fn value_for(request: &Request, call: Call, callee: &Signature, position: usize) -> String {
    let eval = request.eval;
    let param = &callee.params[position];
    let around = eval
        .template_of(call.code.unit.id)
        .and_then(|template| eval.signature(template));
    if around
        .and_then(|around| around.param(param.name))
        .is_some_and(|own| own.ty == param.ty)
    {
        return eval.text(param.name).into_owned();
    }
    let is_movable = |value: &Expression| value.code.reach() == Reach::Anywhere;
    if let Some(default) = movable_default(eval, callee, position) {
        return default.code.text().to_owned();
    }
    let value = match eval.type_kind(param.ty) {
        TypeKind::Bit | TypeKind::Bits(_) | TypeKind::Int => "0",
        TypeKind::String => "\"\"",
        TypeKind::List(_) => "[]",
        // A record or a dag has no empty value, and `?` fails where the callee looks into it. So the
        // nearest call above is copied.
        _ => {
            let calls = Call::all_of(&request.analysis.snapshot, callee.template());
            let earlier =
                calls.filter(|other| eval.is_before(other.code.unit.id, call.code.unit.id));
            earlier
                .filter_map(|other| other.given()[position])
                .filter(is_movable)
                .last()
                .map_or("?", |value| value.code.text())
        }
    };
    value.to_owned()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::check;

    #[test]
    fn forwards_an_argument_or_gives_an_empty_value() {
        let source =
            "class Op<string s, int width, list<int> l>;\nclass Wide<int width> : ‸Op<\"w\">;";
        check(
            "Add the missing arguments `width`, `l`",
            source,
            expect![[r#"
            class Op<string s, int width, list<int> l>;
            class Wide<int width> : Op<"w", width, []>;"#]],
        );
    }

    #[test]
    fn passes_over_a_default_by_name_and_copies_a_record() {
        let source = "class T { int N = 1; }\ndef t : T;\nclass Op<int a = 1, T ty> { int N = ty.N; }\ndef A : Op<2, t>;\ndef B : ‸Op;";
        check(
            "Add the missing argument `ty`",
            source,
            expect![[r#"
            class T { int N = 1; }
            def t : T;
            class Op<int a = 1, T ty> { int N = ty.N; }
            def A : Op<2, t>;
            def B : Op<ty = t>;"#]],
        );
    }

    #[test]
    fn keeps_a_comment_between_the_brackets() {
        check(
            "Add the missing argument `a`",
            "class B<int a>;\ndef N : ‸B</*why*/>;",
            expect![[r#"
            class B<int a>;
            def N : B</*why*/0>;"#]],
        );
    }

    #[test]
    fn writes_a_default_out_where_llvm_has_no_named_arguments() {
        check(
            "Add the missing argument `b`",
            "class C<int a = 7, int b>;\ndef X : ‸C;\n//- tablegen.toml\nllvm-version = 16\n",
            expect![[r#"
                class C<int a = 7, int b>;
                def X : C<7, 0>;
            "#]],
        );
    }
}
