//! Adds the arguments that a class or multiclass needs: the argument of the same name where the
//! surrounding class has one, and otherwise an empty value to fill in.
//!
//! ```text
//! class Wide<int width> : Op<"w">;   =>   class Wide<int width> : Op<"w", width>;
//! ```

use td_eval::facts::Template;
use td_eval::{Diagnostic, Evaluation, Param, Signature, TypeKind};

use super::actions::{Action, Plan, Request};
use super::edit::Edit;
use super::kit::shape::default_of;
use super::kit::{Call, Code, Reach};

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    actions.extend(request.errors(&["missing-argument"]).filter_map(|error| action(request, error)));
    Some(())
}

fn action(request: &Request, error: &Diagnostic) -> Option<Action> {
    let (session, name): (&Evaluation, Code) = (request.session, request.code_at(error.location)?);
    let (code, callee): (Code, &Signature) =
        Code::whole(session, name.unit).calls().find(|(code, _)| code.span.start == name.span.start)?;
    let call: Call = code.as_call();
    let given: Vec<Option<Code>> = call.given(callee);
    let missing: Vec<usize> =
        (0..given.len()).filter(|&index| given[index].is_none() && callee.params[index].required).collect();
    let by_position: bool =
        call.positional() == call.args.len() && *missing.last()? + 1 == call.args.len() + missing.len();
    let written = |&index: &usize| -> String {
        let value: String = value_for(request, code, callee, index);
        if by_position { value } else { format!("{} = {value}", session.text(callee.params[index].name)) }
    };
    let (values, mut edit): (Vec<String>, Edit) = (missing.iter().map(written).collect(), Edit::default());
    match call.args.last() {
        Some((_, last)) => edit.insert(request.file, last.range().end(), format!(", {}", values.join(", "))),
        None if code.tokens().len() > 1 => {
            edit.insert(request.file, code.token(code.span.end - 1).range().start(), values.join(", "))
        }
        None => edit.replace(code.location(), Call::spell(call.name, &values)),
    }
    let names: Vec<String> =
        missing.iter().map(|&index| format!("`{}`", session.text(callee.params[index].name))).collect();
    let title: String =
        format!("Add the missing argument{} {}", if names.len() > 1 { "s" } else { "" }, names.join(", "));
    Some(Action::new(title, Plan::mending(edit, error)))
}

fn value_for(request: &Request, call: Code, callee: &Signature, index: usize) -> String {
    let (session, param): (&Evaluation, &Param) = (request.session, &callee.params[index]);
    let around: Option<&Signature> = session.template_of(call.unit.id).and_then(|template| session.signature(template));
    if around.is_some_and(|around| around.params.iter().any(|own| (own.name, own.ty) == (param.name, param.ty))) {
        return session.text(param.name).into_owned();
    }
    let default: Option<Code> = session
        .class_named(callee.name)
        .filter(|_| !callee.is_multiclass)
        .and_then(|class| default_of(session, class, index));
    let value: &str = match session.type_kind(param.ty) {
        _ if default.is_some_and(|default| default.reach() == Reach::Anywhere) => default.map_or("?", Code::text),
        TypeKind::Bit | TypeKind::Bits(_) | TypeKind::Int => "0",
        TypeKind::String => "\"\"",
        TypeKind::List(_) => "[]",
        _ => last_given(request, call, callee, index).unwrap_or("?"),
    };
    value.to_owned()
}

/// A record or a dag has no empty value, and `?` fails where the callee looks into it. So the nearest call above is copied.
fn last_given<'a>(request: &Request<'a>, call: Code, callee: &Signature, index: usize) -> Option<&'a str> {
    let (session, template): (&Evaluation, Template) =
        (request.session, Template { name: callee.name, is_multiclass: callee.is_multiclass });
    let earlier = session.calls_of(template).filter(|&(unit, _)| request.order.is_before(unit, call.unit.id));
    let values = earlier.filter_map(|(unit, other)| {
        Code::at(session, session.unit(unit)?.site(other.span))?.as_call().given(callee)[index]
    });
    values.filter(|value| value.reach() == Reach::Anywhere).last().map(Code::text)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::check;

    #[test]
    fn forwards_an_argument_or_gives_an_empty_value() {
        let source = "class Op<string s, int width, list<int> l>;\nclass Wide<int width> : ‸Op<\"w\">;";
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
}
