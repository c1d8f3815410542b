//! Definition and references.

use expect_test::{Expect, expect};
use td_fixture::Fixture;

const PASTED: &str = "class Op<int n> { int Width = n; }
class Use<Op op> { Op Used = op; }
multiclass Forms<int n> {
  def rr : Op<n>;
  def : Use<!cast<Op>(NAME # \"rr\")>;
}
multiclass Sizes { defm _8 : Forms<8>; }
defm ADD : Sizes;
defm SUB : Forms<16>;
def Late : Use<ADD_8rr>;
";

fn marked(piece: &str) -> String {
    PASTED.replacen(&piece.replace('‸', ""), piece, 1)
}

fn definition(source: &str, expected: Expect) {
    let fixture = Fixture::new(source);
    let places = fixture.at_cursor(td_ide::definition::definition);
    expected.assert_eq(&fixture.show_all(places));
}

fn references(source: &str, expected: Expect) {
    let fixture = Fixture::new(source);
    let found = td_ide::references::references(
        &mut fixture.analysis(),
        fixture.file,
        fixture.offset,
        &|_, _, _| {},
    )
    .0;
    expected.assert_eq(&fixture.show_all(found.iter().map(|reference| reference.place)));
}

#[test]
fn a_pasted_name_leads_to_its_def_and_each_defm_outwards() {
    definition(
        &marked("<ADD_‸8rr>"),
        expect![[r#"
        main.td:4: def «rr» : Op<n>;
        main.td:7: multiclass Sizes { defm «_8» : Forms<8>; }
        main.td:8: defm «ADD» : Sizes;
    "#]],
    );
}

#[test]
fn a_string_in_a_cast_leads_through_the_instantiations() {
    definition(
        &marked("\"r‸r\""),
        expect![[r#"
        main.td:4: def «rr» : Op<n>;
    "#]],
    );
}

#[test]
fn a_let_leads_to_the_declaration() {
    definition(
        "class A { int X = 0; }\nclass B : A { let X = 1; }\ndef C : B { let ‸X = 2; }",
        expect![[r#"
        main.td:1: class A { int «X» = 0; }
    "#]],
    );
    definition(
        "class A { int X = 0; }\nclass Other { int X = 0; }\nlet ‸X = 1 in { def C : A; }",
        expect![[r#"
        main.td:1: class A { int «X» = 0; }
    "#]],
    );
    definition(
        "def A { int Own = 1; }\ndefvar v = A.‸Own;",
        expect![[r#"
        main.td:1: def A { int «Own» = 1; }
    "#]],
    );
}

#[test]
fn arguments_variables_and_types() {
    definition(
        "class A<int x, int y = 0>;\ndef B : A<1, ‸y = 2>;",
        expect![[r#"
        main.td:1: class A<int x, int «y» = 0>;
    "#]],
    );
    definition(
        "foreach i = [1] in def A # ‸i;",
        expect![[r#"
        main.td:1: foreach «i» = [1] in def A # i;
    "#]],
    );
    definition(
        "defvar x = 1;\ndefvar l = !foreach(x, [1], ‸x);",
        expect![[r#"
        main.td:2: defvar l = !foreach(«x», [1], x);
    "#]],
    );
    definition(
        "deftype Byte = bits<8>;\ndef A { ‸Byte b; }",
        expect![[r#"
        main.td:1: deftype «Byte» = bits<8>;
    "#]],
    );
    definition(
        "class Node;\nclass Edge<‸Node n>;\nclass Node { int id; }",
        expect![[r#"
        main.td:3: class «Node» { int id; }
    "#]],
    );
}

#[test]
fn includes_macros_and_operands() {
    definition(
        "include \"‸inc.td\"\n//- inc.td\ndef A;",
        expect![[r#"
        inc.td:1: «»def A;
    "#]],
    );
    definition(
        "include \"inc.td\"\n#ifdef ‸ON\n#endif\n//- inc.td\n#define ON\n",
        expect![[r#"
        inc.td:1: #define «ON»
    "#]],
    );
    let formats = "def ins; def R;\nclass I<dag d, string s> { dag In = d; string Asm = s; }\n";
    definition(
        &format!("{formats}def A : I<(ins R:$Rd, R:$Rn), \"add $Rd, ${{‸Rn}}\">;"),
        expect![[r#"
        main.td:3: def A : I<(ins R:$Rd, R:«$Rn»), "add $Rd, ${Rn}">;
    "#]],
    );
    definition(
        &format!(
            "{formats}class Unary<string s> : I<(ins R:$Rn), s>;\ndef A : Unary<\"neg $‸Rn\">;"
        ),
        expect![[r#"
            main.td:3: class Unary<string s> : I<(ins R:«$Rn»), s>;
        "#]],
    );
}

#[test]
fn names_resolve_below_a_syntax_error() {
    definition(
        &marked("<ADD_‸8rr>").replace("defm ADD", "def Half : Op<1> { let Wid\ndefm ADD"),
        expect![[r#"
        main.td:4: def «rr» : Op<n>;
        main.td:7: multiclass Sizes { defm «_8» : Forms<8>; }
        main.td:9: defm «ADD» : Sizes;
    "#]],
    );
}

#[test]
fn references_include_pasted_and_cast_uses() {
    references(
        &marked("<ADD_‸8rr>"),
        expect![[r#"
        main.td:4: def «rr» : Op<n>;
        main.td:5: def : Use<«!cast<Op>(NAME # "rr")»>;
        main.td:10: def Late : Use<«ADD_8rr»>;
    "#]],
    );
    references(
        &marked("defm ‸SUB"),
        expect![[r#"
        main.td:5: def : Use<«!cast<Op>(NAME # "rr")»>;
        main.td:9: defm «SUB» : Forms<16>;
    "#]],
    );
}

#[test]
fn references_of_a_field_leave_out_its_namesakes() {
    references(
        "class A { int ‸X = 0; int Y = X; }\nclass B { int X = 0; }\nlet X = 1 in def a : A;\ndef b : B { let X = a.X; }",
        expect![[r#"
            main.td:1: class A { int «X» = 0; int Y = X; }
            main.td:1: class A { int X = 0; int Y = «X»; }
            main.td:3: let «X» = 1 in def a : A;
            main.td:4: def b : B { let X = a.«X»; }
        "#]],
    );
}

#[test]
fn references_reach_every_root_that_includes_the_declaration() {
    let source = "//- One.td\ninclude \"Base.td\"\ndef a : ‸Shared;\n//- Two.td\ninclude \"Base.td\"\ndef b : Shared;\n\
                  //- Unrelated.td\nclass Shared;\ndef c : Shared;\n//- Base.td\nclass Shared;\n";
    references(
        source,
        expect![[r#"
        Base.td:1: class «Shared»;
        One.td:2: def a : «Shared»;
        Two.td:2: def b : «Shared»;
    "#]],
    );
}

#[test]
fn references_of_name_are_its_uses_alone() {
    references(
        "multiclass M { def ‸NAME#a; def NAME#b; }",
        expect![[r#"
        main.td:1: multiclass M { def «NAME»#a; def NAME#b; }
        main.td:1: multiclass M { def NAME#a; def «NAME»#b; }
    "#]],
    );
}

#[test]
fn highlights_of_an_operand_keep_to_its_statement() {
    let fixture = Fixture::new(
        "def ins; class I<dag d> { string C = \"\"; }
multiclass M { let C = \"$a\" in def x : I<(ins $‸a)>; def y : I<(ins $a)>; }
defm A : M;
def B : I<(ins $a)>;",
    );
    let found =
        td_ide::references::highlights(&mut fixture.analysis(), fixture.file, fixture.offset);
    expect![[r#"
        main.td:2: multiclass M { let C = "$«a»" in def x : I<(ins $a)>; def y : I<(ins $a)>; }
        main.td:2: multiclass M { let C = "$a" in def x : I<(ins $«a»)>; def y : I<(ins $a)>; }
    "#]]
    .assert_eq(&fixture.show_all(found.iter().map(|usage| usage.place)));
}

#[test]
fn references_include_a_test_for_the_name() {
    references(
        "class C; def ‸A : C;\ndefvar has = !exists<C>(\"A\");",
        expect![[r#"
            main.td:1: class C; def «A» : C;
            main.td:2: defvar has = !exists<C>("«A»");
        "#]],
    );
}
