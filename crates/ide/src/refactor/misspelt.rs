//! Mends a misspelt name, operator or include path, and an operator that LLVM has removed.
//!
//! ```text
//! def A : Opernad<i32>;   =>   def A : Operand<i32>;
//! ```

use td_eval::{Diagnostic, Location, spelling};

use super::actions::{Action, Plan, Request};
use super::edit::Edit;
use super::kit::Code;

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    actions.extend(
        request.errors(&["unknown-name", "unknown-field", "removed-operator"]).filter_map(|error| name(request, error)),
    );
    actions.extend(request.errors(&["include"]).filter_map(|error| path(request, error)));
    Some(())
}

fn name(request: &Request, error: &Diagnostic) -> Option<Action> {
    let (complaint, advice): (&str, &str) =
        error.message.split_once("; did you mean `").or(error.message.split_once("; write `"))?;
    let (right, wrong): (&str, &str) = (advice.split('`').next()?, complaint.rsplit('`').nth(1)?);
    let written: Code = request.code_at(error.location)?;
    let token: Code =
        written.tokens().map(|index| written.token(index)).find(|token| token.text().trim_matches('"') == wrong)?;
    // One error stands for all the uses of a name that is missing in many places.
    let places: Vec<Location> =
        if advice.contains(" times in this file") { unresolved(request, token.text()) } else { vec![token.location()] };
    let mut edit: Edit = Edit::default();
    places.iter().for_each(|&place| edit.replace(place, token.text().replace(wrong, right)));
    let many: String = if places.len() > 1 { format!(" in {} places", places.len()) } else { String::new() };
    Some(Action::new(format!("Change `{wrong}` to `{right}`{many}"), Plan::mending(edit, error)))
}

fn unresolved(request: &Request, word: &str) -> Vec<Location> {
    let statements = request.session.units_in(request.file).map(|unit| Code::whole(request.session, unit));
    let tokens = statements
        .filter(|code| code.text().contains(word))
        .flat_map(|code| code.tokens().map(move |index| code.token(index)));
    let is_unknown = |token: &Code| -> bool {
        let before: &str = token.word(token.span.start.saturating_sub(1));
        token.text() == word && token.target(token.span.start).is_none() && !matches!(before, "def" | "defm" | "#")
    };
    tokens.filter(is_unknown).map(Code::location).collect()
}

fn path(request: &Request, error: &Diagnostic) -> Option<Action> {
    let written: &str = request.page.slice(error.location.range);
    let wrong: &str = written.split('"').nth(1)?;
    let mut right: String = String::new();
    for part in wrong.split_inclusive('/') {
        let names: Vec<String> = request.a.project.includable(request.a.db, request.session.root(), &right);
        let is_there: bool = names.iter().any(|name| name == part) || part.starts_with('.');
        right +=
            if is_there { part } else { spelling::closest(part, names.iter().map(|name| (name.as_bytes(), name)))? };
    }
    let mut edit: Edit = Edit::default();
    edit.replace(error.location, written.replacen(wrong, &right, 1));
    (right != wrong).then(|| Action::new(format!("Change `{wrong}` to `{right}`"), Plan::mending(edit, error)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::check;

    #[test]
    fn mends_classes_fields_and_operators() {
        check(
            "Change `Opernad` to `Operand`",
            "class Operand;\ndef A : ‸Opernad;",
            expect![[r#"
            class Operand;
            def A : Operand;"#]],
        );
        check(
            "Change `Wdith` to `Width`",
            "class C { int Width = 0; }\ndef A : C { let ‸Wdith = 1; }",
            expect![[r#"
            class C { int Width = 0; }
            def A : C { let Width = 1; }"#]],
        );
        check(
            "Change `!getop` to `!getdagop`",
            "def o;\ndef A { dag D = (‸!getop((o)) 1); }",
            expect![[r#"
            def o;
            def A { dag D = (!getdagop((o)) 1); }"#]],
        );
    }

    #[test]
    fn mends_all_the_uses_that_one_error_stands_for() {
        let source = "def Zero;\ndef A { dag D = (‸Zreo Zreo, Zreo, Zreo, Zreo, Zreo, Zreo); }";
        check(
            "Change `Zreo` to `Zero` in 7 places",
            source,
            expect![[r#"
            def Zero;
            def A { dag D = (Zero Zero, Zero, Zero, Zero, Zero, Zero); }"#]],
        );
    }

    #[test]
    fn is_refused_if_the_name_does_not_fit_there() {
        check(
            "Change `Zreo` to `Zero`",
            "def Zero;\ndef A { int N = ‸Zreo; }",
            expect![
                "refused: it would add an error at main.td:2: the field `N` is an `int`, but `Zero` is a record of no class"
            ],
        );
    }

    #[test]
    fn mends_a_path() {
        let source = "//- main.td\ninclude ‸\"parts/Regsiters.td\"\ndef R0 : Reg;\n//- parts/Registers.td\nclass Reg;";
        check(
            "Change `parts/Regsiters.td` to `parts/Registers.td`",
            source,
            expect![[r#"
            include "parts/Registers.td"
            def R0 : Reg;
        "#]],
        );
    }
}
