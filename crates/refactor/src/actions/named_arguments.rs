//! Use named arguments.
//!
//! ```text
//! def A : Op<8, "print">;   =>   def A : Op<width = 8, method = "print">;
//! ```

use td_diff::Change;
use td_eval::NAMED_ARGUMENTS_SINCE;
use td_eval::hir::ExprKind;
use td_sema::Expression;
use td_syntax::{TextEdit, TextRange, TextSize};

use super::Action;
use crate::Plan;
use crate::request::Request;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    Vec::from_iter(action(request))
}

fn action(request: &Request) -> Option<Action> {
    if request.eval.root().llvm_version < NAMED_ARGUMENTS_SINCE {
        return None;
    }
    let calls = request
        .token()?
        .statement()
        .calls()
        .filter(|call| call.code.range().contains_range(request.range));
    let call = calls.min_by_key(|call| call.code.range().len())?;
    let positional: Vec<_> = call.positional().collect();
    // Names make a call longer, which pays only where a bare number or flag hides what it is.
    let is_bare =
        |value: &Expression| matches!(value.syntax.kind, ExprKind::Int(_) | ExprKind::Binary(_));
    if !request.has_selection() && (positional.len() < 2 || !positional.iter().any(is_bare)) {
        return None;
    }
    // `?` cannot be given by name, and no positional argument can follow a named one.
    let first = positional
        .iter()
        .rposition(|value| matches!(value.syntax.kind, ExprKind::Unset))
        .map_or(0, |last| last + 1);
    let mut edit = TextEdit::default();
    for (value, param) in positional.iter().zip(&call.callee()?.params).skip(first) {
        let value = value.code;
        let name = request.eval.text(param.name);
        let label = value.labelled_text().strip_suffix(value.text())?;
        let mut start = value.range().start();
        if label.trim_matches(['/', '*', '=', ' ']) == name {
            start -= TextSize::of(label);
            edit.drop_comment(label.trim());
        }
        edit.replace(
            TextRange::new(start, value.range().start()),
            format!("{name} = "),
        );
    }
    if edit.replacements().is_empty() {
        return None;
    }
    // An instance that waits in a class for its arguments remembers how they were given.
    let plan = Plan::keeping(request.edit(edit), |change| {
        matches!(change, Change::Field(_)) && change.is_of_class()
    });
    Some(Action::new(
        format!("Use named arguments for `{}`", call.name().text()),
        plan,
    ))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{check, check_not_offered};

    #[test]
    fn names_what_follows_the_last_unset_argument() {
        let source = r#"
        multiclass M<int a, int b, list<int> c, int d, int e = 0> { def x { int A = a; } }
        defm A : ‸M<1, ?, [1, 2], /*d=*/4, e = 5>;
        "#;
        check(
            "Use named arguments for `M`",
            source,
            expect![[r#"
            multiclass M<int a, int b, list<int> c, int d, int e = 0> { def x { int A = a; } }
            defm A : M<1, ?, c = [1, 2], d = 4, e = 5>;
        "#]],
        );
    }

    #[test]
    fn takes_the_innermost_call() {
        let source = r#"
        class In<int n> { int N = n; }
        class Out<In i, int m> { In I = i; }
        class Mid<int k> : Out<In<‸k»>, 2>;
        def A : Mid<1>;
        "#;
        check(
            "Use named arguments for `In`",
            source,
            expect![[r#"
            class In<int n> { int N = n; }
            class Out<In i, int m> { In I = i; }
            class Mid<int k> : Out<In<n = k>, 2>;
            def A : Mid<1>;
        "#]],
        );
        check_not_offered("Use named", "class C<int n>;\ndef A : ‸C<n = 1>;");
    }

    #[test]
    fn an_unknown_name_is_no_bare_number() {
        check_not_offered(
            "Use named",
            "class C<string s, int n>;\ndef A : ‸C<\"a\", Nope>;",
        );
    }
}
