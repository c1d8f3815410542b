//! Includes the file that defines an unknown name.
//!
//! ```text
//!                            include "Traits.td"
//! def A : Op<[Pure]>;   =>   def A : Op<[Pure]>;
//! ```

use td_eval::DiagnosticKind;
use td_sema::{Edit, includes};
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
            if let Some(action) = include_this_file(request) {
                return vec![action];
            }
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

/// A new part of a back end lacks names because its root does not include it yet.
fn include_this_file(request: &Request) -> Option<Action> {
    let analysis = request.analysis;
    let above = includes::place_for_part(&analysis.view())?;
    let name = |file| analysis.db.path(file).file_name()?.to_str();
    let mut edit = TextEdit::default();
    includes::add_below(
        &analysis.layout(above.file),
        above.range.end(),
        name(request.file)?,
        &mut edit,
    );
    Some(Action::new(
        format!("Include this file from `{}`", name(above.file)?),
        Plan::unproved(Edit::of(above.file, edit)),
    ))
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
    fn a_new_part_is_included_after_its_namesake() {
        let source = r#"
        //- ToyInstrMul.td
        def MUL : ‸Inst<Slip>;
        //- Toy.td
        class Inst;
        include "ToyInstrAdd.td" // Adding.
        include "ToyPatterns.td"
        //- ToyInstrAdd.td
        def ADD : Inst;
        //- ToyPatterns.td
        "#;
        check(
            "Include this file from `Toy.td`",
            source,
            expect![[r#"
            //- Toy.td
            class Inst;
            include "ToyInstrAdd.td" // Adding.
            include "ToyInstrMul.td"
            include "ToyPatterns.td"
        "#]],
        );
        check_not_offered("Include `Toy", source);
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
