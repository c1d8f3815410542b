//! Formats that are half typed. The rules themselves are tested with their lints, in `td-checks`.

use td_fixture::Fixture;
use td_mlir::{Entity, Problems};

fn op_with(format: &str) -> Fixture {
    Fixture::of_dialect(&format!(
        r#"def Demo_AOp : Demo_Op<"a"> {{ let arguments = (ins I32:$in); let assemblyFormat = "{format}"; }}"#
    ))
}

#[test]
fn a_longer_name_does_not_stand_for_the_member_that_it_begins_with() {
    let fixture = op_with("$initial attr-dict");
    let analysis = fixture.analysis();
    let found = analysis.snapshot.derived::<Problems>();
    let messages: Vec<_> = found
        .0
        .problems
        .iter()
        .map(|(_, problem)| &problem.message)
        .collect();
    assert_eq!(
        messages,
        ["`Demo_AOp` has nothing named `$initial`; did you mean `$in`?"]
    );
}

#[test]
fn a_custom_without_a_name_calls_nothing() {
    let called = |format: &str| {
        let fixture = op_with(format);
        let analysis = fixture.analysis();
        let op = Entity::of(analysis.snapshot.record("Demo_AOp").unwrap()).unwrap();
        Vec::from_iter(op.duties().into_iter().map(|duty| duty.name))
    };
    assert_eq!(called("custom<In>($in) attr-dict"), ["parseIn", "printIn"]);
    assert!(called("custom<>($in) attr-dict").is_empty());
}
