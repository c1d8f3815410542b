//! The fixes of the lints that are shown on the lines of the cursor.

use td_eval::DiagnosticKind;

use super::Action;
use crate::Plan;
use crate::request::Request;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    let mut actions = Vec::new();
    if request
        .findings
        .iter()
        .any(|finding| finding.diagnostic.kind == DiagnosticKind::RepeatsClass)
    {
        actions = super::use_class::offer(request);
    }
    for fix in request.findings.iter().flat_map(|finding| &finding.fixes) {
        actions.push(Action::new(
            &fix.title,
            Plan::fixing(fix.edit(request.analysis)),
        ));
    }
    actions
}

#[cfg(test)]
mod tests {
    use td_fixture::Fixture;

    use crate::ActionKind;
    use crate::testing::listed;

    /// The text after the first quick fix at the cursor.
    fn fixed(source: &str) -> String {
        let fixture = Fixture::new(source);
        let plan = listed(&fixture, |kind| kind == ActionKind::QuickFix)
            .remove(0)
            .plan
            .unwrap();
        assert_eq!(plan.prove(&fixture.analysis(), &|_, _, _| {}), Ok(()));
        plan.edit.applied(&fixture.db, fixture.file).unwrap()
    }

    #[test]
    fn fixes_pass_their_proof() {
        assert_eq!(fixed("def A;\nclass ‸Spare;\ndef B;\n"), "def A;\ndef B;\n");
        let classes = "class P<int n = 0> { int N = n; }\ndef A : Q<1>;\n";
        let around = |line: &str| classes.replace("def A", &format!("{line}\ndef A"));
        assert_eq!(
            fixed(&around("class Q<int ‸n> : P;")),
            around("class Q<int n> : P<n>;")
        );
    }

    #[test]
    fn a_repetition_leads_to_use_class() {
        let classes = "class C { int X = 0; int Y = 0; }\nclass D : C { let X = 1; let Y = 2; }\n";
        assert_eq!(
            fixed(&format!(
                "{classes}def ‸A : C {{ let X = 1; let Y = 2; }}\n"
            )),
            format!("{classes}def A : D;\n")
        );
    }

    #[test]
    fn no_fix_drops_or_strands_a_comment() {
        assert_eq!(
            fixed("def A;\n// Never use it.\nclass ‸Spare; // Old.\ndef B;\n"),
            "def A;\ndef B;\n"
        );
        assert_eq!(
            fixed("def A { int x = 1; int /*again*/ ‸x = 2; }"),
            "def A { int x = 1; let /*again*/ x = 2; }"
        );
        assert_eq!(
            fixed("def A { bits<2> x = 1; bits</*wide*/2> ‸x = 2; }"),
            "def A { bits<2> x = 1; /*wide*/ let x = 2; }"
        );
    }
}
