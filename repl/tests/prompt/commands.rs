//! The corners of the commands. Their ordinary use is in the manual, which is tested too.

use expect_test::{Expect, expect};

use crate::{Folder, TOY};

const SOURCE: &str = "\
def ops; def GPR; def Low;
class Wrap<dag d> { dag D = d; }
class Inst<int n, dag d = (ops)> { int Size = n; bits<4> Code; Wrap W = Wrap<d>; }
multiclass Inner<int n> { def r : Inst<!add(n, 1), (ops GPR)>; def i : Inst<n>; }
multiclass Outer<int m> { defm _x : Inner<!mul(m, 2)>; defm _y : Inner<m>; }
foreach k = [1, 2] in defm A#k : Outer<k>;
def B : Inst<9> { let Code{3-2} = 1; let Code{1-0} = 2; string Only = \"b\"; }
";

fn check(script: &str, expected: Expect) {
    let folder = Folder::new();
    folder.write("a.td", SOURCE);
    expected.assert_eq(&folder.transcript(&["a.td"], script));
}

#[test]
fn why_follows_arguments_through_multiclasses() {
    check(
        ":why A2_xr.Size\n:why B.Code\n:why Inst.Size\n:why B.size\n:why B",
        expect![[r#"
            int A2_xr.Size = 5
            wins  a.td:3    class Inst  declares Size = n
                    a.td:4    argument    Inst:n = !add(Inner::n, 1)
                    a.td:5    argument    Inner::n = !mul(Outer::m, 2)
                    a.td:6    argument    Outer::m = k
                    a.td:6    argument    k = 2
            bits<4> B.Code = 0b0110  // 6
                  a.td:3  class Inst  declares Code
            wins  a.td:7  the def     let Code{3-2} = 1
            wins  a.td:7  the def     let Code{1-0} = 2
            int Inst.Size = Inst:n
            wins  a.td:3  class Inst  declares Size = n
            error: `B` has no field `size`; did you mean `Size`?
            error: write `:why RECORD.FIELD`, as in `:why SUBrr.isCommutable`
        "#]],
    );
}

#[test]
fn where_knows_instances_and_templates() {
    check(
        ":where A1_yi\n:where anonymous_1\n:where Outer\n:where Outr",
        expect![[r#"
            a.td:4  def i : Inst<n>  // in multiclass Inner
            a.td:5  defm _y : Inner<m>  // in multiclass Outer
            a.td:6  defm A#k : Outer<k>
            a.td:3  Wrap<d>  // in class Inst
            a.td:4  multiclass Inner
            a.td:5  multiclass Outer
            error: nothing is named `Outr`; did you mean `Outer`?
        "#]],
    );
}

#[test]
fn expand_takes_names_that_are_put_together() {
    let folder = Folder::new();
    folder.write("a.td", SOURCE);
    let names = |name: &str| {
        let out = folder
            .run(&["a.td", "-e", &format!(":expand {name}")], "")
            .out;
        out.lines()
            .filter_map(|line| line.strip_prefix("def ")?.split(' ').next())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(names("A2"), "A2_xr A2_xi A2_yr A2_yi");
    assert_eq!(names("A2_y"), "A2_yr A2_yi");
    assert_eq!(names("Inner").split(' ').count(), 8);
    assert_eq!(names("Nothing"), "");
}

#[test]
fn uses_looks_inside_instances() {
    check(
        ":uses GPR in Inst\n:uses Low",
        expect![[r#"
        A1_xr  W
        A1_yr  W
        A2_xr  W
        A2_yr  W
        no records
    "#]],
    );
}

#[test]
fn select_says_what_it_left_out() {
    check(
        ":select Code, Only, !add(Size, 1) from Inst where !eq(Code, 6)\n:select from Inst where !match(NAME, \"1_y\")\n\
         :select Size from Inst where W\n:select Nope from Inst\n:select Size from B\n:select Size",
        expect![[r#"
            left out 8 records for which the condition has no value, such as A1_xr
            NAME  Code  Only  !add(Size, 1)
            B     6     "b"   10
            NAME
            A1_yr
            A1_yi
            error: `W` is a `Wrap`, but a condition is a bit or a number, as in `!eq(Size, 2)`
            <input>:1:1: error: `Nope` is not defined [unknown-name]
            1 | Nope
              | ^^^^
            error: `B` is not a class; `:show B` lists its ancestors
            error: write `:select FIELDS from CLASS [where EXPR]`, as in `:select AsmString, Size from Instruction where !or(mayLoad, mayStore)`
        "#]],
    );
}

#[test]
fn mistakes_get_advice() {
    check(
        ":shw B\n:s\n:undo\n:compare B Inst\n:reset now",
        expect![[r#"
            error: there is no command `:shw`; did you mean `:show`?
            error: `:s` could be `:show` or `:select` or `:sched` or `:swap` or `:save`
            error: there is nothing to undo
            error: `Inst` is a class, not a record; `:derived Inst` lists its records
            error: `:reset` takes no arguments
        "#]],
    );
}

#[test]
fn an_encoding_is_printed_and_an_ascending_range_is_read_upwards() {
    let source = "class Instruction;\nclass I<bits<4> op> : Instruction { bits<4> r; bits<8> Inst; let Inst{0-3} = op; let Inst{4-7} = r; }\ndef X : I<3>;\n";
    let folder = Folder::new();
    folder.write("up.td", source);
    expect![[r#"
        { r{0}, r{1}, r{2}, r{3}, 1, 1, 0, 0 }
        { 1, 1, 0, 0 }  // 12 = 0xc
          7    4   3  0
        | r{0-3} | 1100 |

        bits<8> Inst
        bits  source  value
        4-7   r
        0-3   op      0b0011 (3)
    "#]]
    .assert_eq(&folder.transcript(&["up.td"], "X.Inst\nX.Inst{3-0}\n:layout X.Inst\n"));
    assert!(
        folder
            .transcript(&[TOY], ":show ADD\n")
            .contains("`:expand ADD` lists")
    );
}

#[test]
fn a_class_by_hardware_mode_has_members_in_each() {
    let folder = Folder::new();
    folder.write(
        "m.td",
        "def add; class Register; def R0 : Register; def R1 : Register; def Narrow; def Wide;
        class RegisterClass<dag d> { dag MemberList = d; } class HwMode; def M32 : HwMode; def M64 : HwMode;
        def Low : RegisterClass<(add R0)>; def All : RegisterClass<(add R0, R1)>;
        class RegClassByHwMode<list<HwMode> m, list<RegisterClass> c> { list<HwMode> Modes = m; list<RegisterClass> Objects = c; }
        def Ptr : RegClassByHwMode<[M32, M64], [Low, All]>;",
    );
    assert_eq!(
        folder.run(&["m.td", "-e", ":members Ptr"], "").out,
        "Ptr in M32 is Low: R0\nPtr in M64 is All: R0 R1\n"
    );
}

#[test]
fn an_instance_is_found_by_its_class() {
    let folder = Folder::new();
    folder.write(
        "i.td",
        "class Width<int n> { int N = n; } def A { Width w = Width<8>; }",
    );
    for question in [":find wid", ":find W*h", ":find anonymous_0"] {
        let ran = folder.run(&["i.td", "-e", question], "");
        assert_eq!(ran.out, "anonymous_0  Width<8>\n", "{question}");
    }
}
