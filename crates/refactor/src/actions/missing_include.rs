//! Includes the file that defines an unknown name.
//!
//! ```text
//!                            include "Traits.td"
//! def A : Op<[Pure]>;   =>   def A : Op<[Pure]>;
//! ```

use td_eval::DiagnosticKind;
use td_sema::includes;
use td_syntax::TextEdit;

use super::Action;
use crate::Plan;
use crate::request::Request;

/// How many files are offered for one name.
const MOST_OFFERED: usize = 3;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    let mut actions = Vec::new();
    for error in &request.errors {
        if let DiagnosticKind::Unknown(unknown) = &error.kind
            && error.code == "unknown-name"
            && unknown.defined_later.is_none()
            && !unknown.is_computed
        {
            let mut files = includes::includable(&request.analysis.view(), request.file);
            files.retain(|file| file.declares(request.analysis.db, &unknown.name));
            for file in files.iter().take(MOST_OFFERED) {
                let mut edit = TextEdit::default();
                includes::add(
                    &request.analysis.view(),
                    request.file,
                    &file.written,
                    &mut edit,
                );
                actions.push(Action::new(
                    format!("Include `{}`", file.written),
                    Plan::mending(request.edit(edit), error),
                ));
            }
        }
    }
    actions
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{check, check_not_offered};

    #[test]
    fn follows_the_other_includes_even_into_a_new_folder() {
        let source = r#"
        //- lib/ops.td
        #ifndef OPS
        #define OPS
        include "base.td" // The basics.

        def A : Op<‸Pure>;
        #endif
        //- lib/base.td
        class Trait;
        class Op<Trait t>;
        //- include/ir/Traits.td
        def Pure : Trait;
        "#;
        check(
            "Include `ir/Traits.td`",
            source,
            expect![[r##"
            #ifndef OPS
            #define OPS
            include "base.td" // The basics.
            include "ir/Traits.td"

            def A : Op<Pure>;
            #endif
        "##]],
        );
    }

    #[test]
    fn goes_above_the_first_statement() {
        check(
            "Include `b.td`",
            "//- a.td\n// Title.\n\ndef A : ‸Reg;\n//- b.td\nclass Reg;\n",
            expect![[r#"
            // Title.

            include "b.td"

            def A : Reg;
        "#]],
        );
        check_not_offered(
            "Include `b",
            "//- a.td\ndef A : ‸Reg;\n//- b.td\n// class Reg;\nclass Regs;\n",
        );
    }
}
