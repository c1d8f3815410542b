//! The fixes of the lints that are shown on the lines of the cursor.

use td_syntax::TextRange;

use super::actions::{Action, Plan, Request};
use super::edit::Edit;
use super::proof::{Change, Of};
use crate::lints::{self, Finding};

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    let lines: TextRange = request.page.line(request.range.start()).cover(request.page.line(request.range.end()));
    let mut shown: Vec<Finding> = lints::latest(request.a, request.file);
    shown.retain(|finding| finding.diagnostic.location.range.intersect(lines).is_some());
    if shown.iter().any(|finding| finding.diagnostic.code == lints::repeated_class::LINT.code) {
        super::use_class::offer(request, actions);
    }
    actions.extend(
        shown.into_iter().flat_map(|finding| finding.fixes).map(|fix| action(fix.edit(request.a.db), fix.title)),
    );
    Some(())
}

/// A fix is meant to change fields, but no def may be lost.
fn action(edit: Edit, title: String) -> Action {
    let intent = |of: Of, change: Change| -> bool {
        of != Of::Records || !matches!(change, Change::Removed(item) if !item.is_anonymous)
    };
    Action::new(title, Plan::new(edit, intent))
}

#[cfg(test)]
mod tests {
    use td_syntax::TextRange;

    use crate::refactor::actions::{Kind, list};
    use crate::refactor::testing::Fixture;

    /// The text after the first quick fix at the cursor.
    fn fixed(source: &str) -> String {
        let mut fixture = Fixture::new(source);
        let (file, cursor) = (fixture.file, TextRange::empty(fixture.offset));
        let found = fixture.workspace.choice(file).found;
        crate::lints::update(&mut fixture.analysis(), found, &[file]).unwrap();
        let (_, action) = list(&mut fixture.analysis(), file, cursor, |kind| kind == Kind::QuickFix).unwrap().remove(0);
        let plan = action.plan.unwrap();
        assert!(plan.prove(&mut fixture.workspace, file, &|_, _, _| {}).is_ok());
        plan.edit.applied(fixture.workspace.db(), file).unwrap()
    }

    #[test]
    fn fixes_pass_their_proof() {
        assert_eq!(fixed("def A;\nclass ‸Spare;\ndef B;\n"), "def A;\ndef B;\n");
        let classes = "class P<int n = 0> { int N = n; }\ndef A : Q<1>;\n";
        let around = |line: &str| classes.replace("def A", &format!("{line}\ndef A"));
        assert_eq!(fixed(&around("class Q<int ‸n> : P;")), around("class Q<int n> : P<n>;"));
    }

    #[test]
    fn a_repetition_leads_to_use_class() {
        let classes = "class C { int X = 0; int Y = 0; }\nclass D : C { let X = 1; let Y = 2; }\ndef U : D;\n";
        assert_eq!(
            fixed(&format!("{classes}def ‸A : C {{ let X = 1; let Y = 2; }}\n")),
            format!("{classes}def A : D;\n")
        );
    }

    #[test]
    fn no_fix_drops_or_strands_a_comment() {
        assert_eq!(fixed("def A;\n// Never use it.\nclass ‸Spare; // Old.\ndef B;\n"), "def A;\ndef B;\n");
        assert_eq!(fixed("def A { int x = 1; int /*again*/ ‸x = 2; }"), "def A { int x = 1; let /*again*/ x = 2; }");
        assert_eq!(
            fixed("def A { bits<2> x = 1; bits</*wide*/2> ‸x = 2; }"),
            "def A { bits<2> x = 1; /*wide*/ let x = 2; }"
        );
    }
}
