//! Use named arguments.
//!
//! ```text
//! def A : Op<8, "print">;   =>   def A : Op<width = 8, method = "print">;
//! ```

use td_eval::Signature;

use super::actions::{Action, Plan, Request};
use super::edit::Edit;
use super::kit::{Call, Code};
use super::proof::{Change, Of};

const FIRST_LLVM_WITH_NAMES: u32 = 17;

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    let around = request.statement()?.calls().filter(|(code, _)| code.range().contains_range(request.range));
    let (code, callee): (Code, &Signature) = around.min_by_key(|(code, _)| code.tokens().len())?;
    let call: Call = code.as_call();
    let positional: &[(Option<&str>, Code)] = &call.args[..call.positional()];
    // `?` cannot be given by name, and no positional argument can follow a named one.
    let first: usize = positional.iter().rposition(|(_, value)| value.text() == "?").map_or(0, |last| last + 1);
    let mut edit: Edit = Edit::default();
    for ((_, value), param) in positional.iter().zip(&callee.params).skip(first) {
        let name: &str = &request.session.text(param.name);
        let label: &str = value.labelled().strip_suffix(value.text())?;
        let says_only_the_name: bool = label.trim_matches(['/', '*', '=', ' ']) == name;
        let start: td_syntax::TextSize =
            value.range().start() - td_syntax::TextSize::of(if says_only_the_name { label } else { "" });
        if says_only_the_name {
            edit.let_go(label.trim());
        }
        edit.replace(request.page.at(td_syntax::TextRange::new(start, value.range().start())), format!("{name} = "));
    }
    if !edit.is_empty() && request.session.root().llvm_version >= FIRST_LLVM_WITH_NAMES {
        // An instance that waits in a class for its arguments remembers how they were given.
        let plan: Plan =
            Plan::keeping(edit, |of: Of, change: Change| of == Of::Classes && matches!(change, Change::Value(_)));
        actions.push(Action::new(format!("Use named arguments for `{}`", call.name), plan));
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::{check, check_not_offered};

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
        class Mid<int k> : Out<In<‸k>, 2>;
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
}
