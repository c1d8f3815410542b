//! Where a part of a value was written.

use td_fixture::Fixture;
use td_sema::origin::{Step, origin};

/// The place of a part of `RECORD.FIELD`, with a `~` if it is only near.
fn written(source: &str, field: &str, path: &[Step]) -> String {
    let fixture = Fixture::new(source);
    let analysis = fixture.analysis();
    assert_eq!(*analysis.snapshot.diagnostics(), []);
    let (record, field) = field.split_once('.').unwrap();
    let found = origin(
        analysis.snapshot.record(record).unwrap(),
        analysis.snapshot.name(field).unwrap(),
        path,
    )
    .unwrap();
    let shown = fixture.show(found.place);
    let marked = &shown[shown.find('«').unwrap()..shown.find('»').unwrap()]["«".len()..];
    let line = shown.split(':').nth(1).unwrap();
    let name = found.name.map_or("", |name| name.text());
    format!(
        "{}{line}: {marked}{name}",
        if found.is_exact { "" } else { "~" }
    )
}

const TARGET: &str = r#"def set; def add; def sub; def ins; def GPR; def FPR;
class I<dag operands, string asm, list<dag> pattern = []> { dag In = operands; string Asm = asm; list<dag> Pattern = pattern; }
multiclass Alu<string mnemonic, dag node, bit swap = 0> {
  defvar more = (ins FPR:$b);
  def rr : I<!con((ins GPR:$a), more), mnemonic # "\t$a, " # "$b", !if(swap, [(set node)], [(set GPR:$d, node)])>;
}
defm ADD : Alu<"add", (add GPR:$a, FPR:$b)>;
defm SUB : Alu<"sub", (sub GPR:$a, GPR:$b), 1>;
"#;

#[test]
fn a_node_of_a_dag_is_followed_through_arguments_and_choices() {
    let path = [Step::Item(0), Step::Argument(1), Step::Argument(1)];
    assert_eq!(written(TARGET, "ADDrr.Pattern", &path), "7: FPR$b");
    assert_eq!(
        written(TARGET, "ADDrr.Pattern", &path[..2]),
        "7: (add GPR:$a, FPR:$b)"
    );
    assert_eq!(
        written(
            TARGET,
            "SUBrr.Pattern",
            &[Step::Item(0), Step::Argument(0), Step::Operator]
        ),
        "8: sub"
    );
}

#[test]
fn an_argument_of_a_concatenation_is_found_in_its_own_dag() {
    assert_eq!(
        written(TARGET, "ADDrr.In", &[Step::Argument(0)]),
        "5: GPR$a"
    );
    assert_eq!(
        written(TARGET, "ADDrr.In", &[Step::Argument(1)]),
        "4: FPR$b"
    );
}

#[test]
fn an_offset_in_a_pasted_string_is_found_past_an_escape() {
    assert_eq!(written(TARGET, "SUBrr.Asm", &[Step::Offset(1)]), "8: ub");
    assert_eq!(written(TARGET, "SUBrr.Asm", &[Step::Offset(4)]), "5: $a, ");
    assert_eq!(written(TARGET, "SUBrr.Asm", &[Step::Offset(9)]), "5: b");
}

#[test]
fn fields_of_the_record_of_another_and_of_an_instance_are_followed() {
    let source = "class Box<list<int> l> { list<int> Items = l; }\ndef Other : Box<[1, 2]>;\n\
        def A { list<int> Own = [3]; list<int> All = Own # Other.Items # Box<[4]>.Items; }";
    let item = |index| written(source, "A.All", &[Step::Item(index)]);
    assert_eq!([item(0), item(2), item(3)], ["3: 3", "2: 2", "3: 4"]);
}

#[test]
fn a_computed_part_gets_the_nearest_expression() {
    assert_eq!(
        written(
            "def A { list<int> L = !range(3); }",
            "A.L",
            &[Step::Item(1)]
        ),
        "~1: !range(3)"
    );
}
