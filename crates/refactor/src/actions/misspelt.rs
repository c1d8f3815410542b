//! Mends a misspelt name, operator or include path, and an operator that LLVM has removed.
//!
//! ```text
//! def A : Opernad<i32>;   =>   def A : Operand<i32>;
//! ```

use td_eval::{Diagnostic, DiagnosticKind, Location, Unknown, spelling};
use td_sema::{Code, Edit, Expression, Statement};

use super::Action;
use crate::Plan;
use crate::request::Request;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    let action = |error: &Diagnostic| match &error.kind {
        DiagnosticKind::Unknown(unknown) => name(request, error, unknown),
        DiagnosticKind::MissingInclude(wrong) => path(request, error, wrong),
        _ => None,
    };
    request.errors.iter().filter_map(action).collect()
}

fn name(request: &Request, error: &Diagnostic, unknown: &Unknown) -> Option<Action> {
    let wrong = unknown.name.as_str();
    let right = unknown.meant.as_deref()?;
    let token = Code::inside(request.eval, error.location)?
        .tokens()
        .find(|token| token.text().trim_matches('"') == wrong)?;
    let places = if unknown.is_repeated {
        unresolved(request, token.text())
    } else {
        vec![token.location()]
    };
    let mut title = format!("Change `{wrong}` to `{right}`");
    if places.len() > 1 {
        title += &format!(" in {} places", places.len());
    }
    Some(Action::new(
        title,
        Plan::mending(
            Edit::replacing(places, &token.text().replace(wrong, right)),
            error,
        ),
    ))
}

/// Each place in the file where `word` is used as a name and means nothing.
fn unresolved(request: &Request, word: &str) -> Vec<Location> {
    let mut places = Vec::new();
    for unit in request.eval.units_in(request.file) {
        for token in Statement::of(request.eval, unit).code.tokens() {
            if token.text() == word && token.target().is_none() && !is_plain_text(token) {
                places.push(token.location());
            }
        }
    }
    places
}

/// Whether an unknown word stands for its own letters, as it does in a record's name and after a `#`.
fn is_plain_text(token: Code) -> bool {
    let in_name = token
        .statement()
        .record_name()
        .is_some_and(|name| name.code.first() == token);
    let is_pasted_on = |expr: Expression| {
        matches!(expr.syntax.kind, td_eval::hir::ExprKind::Paste(..))
            && expr
                .children()
                .skip(1)
                .any(|part| part.code.first() == token)
    };
    in_name || token.expressions_around().any(is_pasted_on)
}

fn path(request: &Request, error: &Diagnostic, wrong: &str) -> Option<Action> {
    let analysis = request.analysis;
    let mut right = String::new();
    for part in wrong.split_inclusive('/') {
        let names = analysis
            .project
            .includable(analysis.db, request.eval.root(), &right);
        if part.starts_with('.') || names.iter().any(|name| name == part) {
            right += part;
        } else {
            right += spelling::closest(part, names.iter().map(|name| (name.as_bytes(), name)))?;
        }
    }
    // A file that is included here already is more likely the model for a new one.
    let mut includes = request
        .eval
        .walk()
        .inclusion_of(request.file)?
        .includes
        .iter();
    let is_itself = analysis.db.path(request.file).ends_with(&right);
    if right == wrong || is_itself || includes.any(|include| include.path == right) {
        return None;
    }
    let edit = Edit::replacing(
        [error.location],
        &analysis.text_at(error.location).replacen(wrong, &right, 1),
    );
    Some(Action::new(
        format!("Change `{wrong}` to `{right}`"),
        Plan::mending(edit, error),
    ))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::check;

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
