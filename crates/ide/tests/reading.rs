//! Hover, completion, signature help and the outline.

use expect_test::{Expect, expect};
use td_fixture::Fixture;
use td_ide::structure;

const BASE: &str = "class Reg; class Wide : Reg; def r0 : Reg; def w0 : Wide; def other;
class Inst<string asm, int size = 4> {
  string Asm = asm;
  int Size = size; // In bytes.
  bits<4> Cond = 0b1110;
  Reg Base = ?;
}
";

fn hover(source: &str, expected: Expect) {
    let fixture = Fixture::new(&format!("{BASE}{source}"));
    let (_, doc) = fixture.at_cursor(td_ide::hover::hover).unwrap();
    expected.assert_eq(&doc.plain(&fixture.db));
}

/// The first few offers.
fn complete(source: &str, expected: Expect) {
    let completions =
        Fixture::new(&format!("{BASE}{source}")).at_cursor(td_ide::completion::complete);
    expected.assert_eq(
        &completions
            .items
            .iter()
            .take(4)
            .map(|item| item.label.as_str())
            .collect::<Vec<_>>()
            .join(" | "),
    );
}

#[test]
fn a_record_shows_its_comment_its_origin_and_its_nearest_values_first() {
    hover(
        "multiclass M {\n  // The short form.\n  def s : Inst<NAME> { let Cond = 1; }\n}\ndefm ADD : M;\ndefvar x = ‸ADDs;",
        expect![[r#"
            def ADDs : Inst

            The short form.

            from def s at main.td:10
            through defm ADD : M at main.td:12

            Cond = 0b0001 (1)
            Asm = "ADD"
            Size = 4
            Base = ?"#]],
    );
}

#[test]
fn the_comment_at_the_end_of_the_line_before_is_not_a_doc_comment() {
    hover(
        "def A; // About A.\ndef ‸B;",
        expect![[r#"
        def B

        defined at main.td:9"#]],
    );
}

#[test]
fn a_field_shows_which_let_won() {
    hover(
        "class Small : Inst<\"\"> { let Size = 2; }\nlet ‸Size = 1 in def A : Small;",
        expect![[r#"
        int Size = 1

        In bytes.

        wins: let Size = 1 around it, main.td:9
        loses: let Size = 2 in Small, main.td:8
        loses: Size = size in Inst, main.td:4"#]],
    );
}

#[test]
fn statements_show_their_records() {
    hover(
        "multiclass M { def a; def b; def; }\ndefm ‸X : M;",
        expect![[r#"
        defm X : M

        makes 3 records, 1 of them anonymous

        Xa, Xb"#]],
    );
    hover(
        "‸foreach i = 0...2 in def R # i;",
        expect![[r#"
        foreach i = 0...2 in

        makes 3 records

        R0, R1, R2"#]],
    );
    hover(
        "multiclass M { def ‸a; }\ndefm X : M;\ndefm Y : M;",
        expect![[r#"
        def a

        makes 2 records

        Xa, Ya"#]],
    );
}

#[test]
fn arguments_and_expressions_show_the_values_that_they_take() {
    let users = "multiclass Outer<int k> { foreach j = [k, 5] in if !lt(j, 5) then defm _#j : M<j>; }\ndefm X : Outer<1>;\ndefm Y : M<2>;";
    hover(
        &format!("multiclass M<int n> {{ def a : Inst<\"\", ‸n>; }}\n{users}"),
        expect![[r#"
        int n

        takes 2 values

        1, 2

        template argument of M, main.td:8"#]],
    );
    hover(
        &format!("multiclass M<int n> {{ def a : Inst<\"\", ‸!mul(n, 8)>; }}\n{users}"),
        expect![[r#"
        !mul(a, b, ...) -> int

        The product of the operands.

        takes 2 values

        8, 16"#]],
    );
}

#[test]
fn text_from_a_file_stays_text() {
    let fixture = Fixture::new(
        "// [run](command:x) <img src=y>\ndef ‸A { string S = \"``` [x](command:y)\"; }",
    );
    let (_, doc) = fixture.at_cursor(td_ide::hover::hover).unwrap();
    expect![[r#"
        ```tablegen
        def A
        ```

        ```text
        [run](command:x) <img src=y>
        ```

        ````tablegen
        S = "``` [x](command:y)"
        ````

        defined at main.td:2"#]]
    .assert_eq(&doc.markdown(&fixture.db, &|_| None));
}

#[test]
fn the_sentences_of_a_comment_flow_and_its_layout_stays() {
    let full = "This line is long enough to have been broken only for its width,";
    let fixture = Fixture::new(&format!(
        "// {full}\n// here.\n// Kinds:\n//   a  one\ndef ‸A;"
    ));
    let (_, doc) = fixture.at_cursor(td_ide::hover::hover).unwrap();
    let shown = doc.markdown(&fixture.db, &|_| None);
    assert!(
        shown.contains(&format!(
            "{full}\nhere.  \n\n```text\nKinds:\n  a  one\n```"
        )),
        "{shown}"
    );
}

#[test]
fn completion_knows_the_place() {
    complete("multiclass Inner { def a; }\ndef A : In‸", expect!["Inst"]);
    complete(
        "multiclass Inner { def a; }\ndefm A : In‸",
        expect!["Inner"],
    );
    complete(
        "def A : Inst<\"\"> { let ‸\ndef B;",
        expect!["Base | Cond | Size | Asm"],
    );
    complete(
        "let S‸ = 2 in def A : Inst<\"\">;",
        expect!["Size | Asm | Base"],
    );
    complete("def A : Inst<\"\">;\ndefvar x = A.C‸", expect!["Cond"]);
    complete("def A : Inst<\"\", si‸>;", expect!["size = "]);
    complete("defvar x = !listc‸", expect!["!listconcat"]);
    complete("mul‸", expect!["multiclass"]);
    complete("foreach i = [1] in if 1 then def A;\nels‸", expect!["else"]);
    complete("if 1 then def A; else def B;\nels‸", expect![""]);
    complete(
        "def A { dag d = (other r0:$src); string s = \"$‸\"; }",
        expect!["$src"],
    );
    complete(
        "include \"sub/‸\n//- sub/Regs.td\n//- sub/notes.txt\n",
        expect![[r#"Regs.td""#]],
    );
}

#[test]
fn completion_ranks_by_the_expected_type_and_offers_only_what_is_defined() {
    complete(
        "class C<Reg mine, int n> : Inst<\"\"> { let Base = ‸ }\ndef r1 : Reg;",
        expect!["mine | r0 | w0 | Reg"],
    );
    complete("def A { Wide w = ‸; }", expect!["w0 | Wide | w | Reg"]);
}

#[test]
fn completion_is_bounded() {
    let completions = Fixture::new("foreach i = 0...999 in def R # i;\ndefvar x = R‸")
        .at_cursor(td_ide::completion::complete);
    assert_eq!(
        (
            completions.items.len(),
            completions.incomplete,
            completions.items[0].label.as_str()
        ),
        (100, true, "R0")
    );
}

#[test]
fn signature_help_follows_position_and_name() {
    for (source, active) in [
        ("def A : Inst<‸", "string asm"),
        ("def A : Inst<size = ‸1>;", "int size = 4"),
        ("def A : Inst<!substr(\"a\", ‸", "start"),
    ] {
        let help = Fixture::new(&format!("{BASE}{source}"))
            .at_cursor(td_ide::signature::signature_help)
            .unwrap();
        assert_eq!(
            &help.label[help.params[help.active.unwrap()].clone()],
            active
        );
    }
}

#[test]
fn the_outline_looks_through_lets_and_loops() {
    let fixture = Fixture::new(
        "let X = 1 in { class C { int X; } }\nmulticlass M { foreach i = [1] in def a # i : C; def; }",
    );
    let file = fixture.file;
    let items = structure::outline(&fixture.view(), file, &mut Default::default());
    let shown: Vec<_> = items
        .iter()
        .map(|item| {
            (
                &item.name,
                item.children
                    .iter()
                    .map(|child| (&child.name, &child.detail))
                    .collect::<Vec<_>>(),
            )
        })
        .collect();
    expect![[r#"[("C", [("X", "int")]), ("M", [("a # i", "C")])]"#]]
        .assert_eq(&format!("{shown:?}"));
}

#[test]
fn inactive_text_and_resolved_names_are_coloured() {
    let source = "#ifdef NO\nskipped\n#endif\nclass C<int n> { int F = n; }";
    let colours = Fixture::new(source).at_cursor(|view, file, _| {
        td_ide::highlighting::colours(
            view,
            file,
            td_syntax::TextRange::up_to(99.into()),
            &mut Default::default(),
        )
    });
    expect![[r#"[("\nskipped\n", None), ("C", Some(Class)), ("n", Some(Argument)), ("F", Some(Field)), ("n", Some(Argument))]"#]].assert_eq(&format!(
        "{:?}",
        colours.iter().map(|found| (&source[found.range], found.kind)).collect::<Vec<_>>()
    ));
}

#[test]
fn a_doc_comment_stands_above_the_header_of_its_own_def() {
    let first = "// Of Y.\nlet Size = 1 in\ndef Y : Inst<\"\">;\n";
    hover(
        &format!("{first}// Of Z.\nforeach i = [1] in\ndef Z # i : Reg;\ndefvar x = ‸Z1;"),
        expect![[r#"
        def Z1 : Reg

        Of Z.

        defined at main.td:13"#]],
    );
}

#[test]
fn a_value_of_which_no_bit_is_left_does_not_win() {
    hover(
        "def X : Inst<\"\"> { let Cond{3-2} = 1; let ‸Cond{1-0} = 2; }",
        expect![[r#"
            bits<4> Cond = 0b0110 (6)

            bits   source  value
              3-2  1       0b01 (1)
            > 1-0  2       0b10 (2)

            wins: let Cond{1-0} = 2 in the def, main.td:8
            wins: let Cond{3-2} = 1 in the def, main.td:8
            loses: Cond = 0b1110 in Inst, main.td:5"#]],
    );
}

#[test]
fn a_variable_does_not_show_itself_as_its_value() {
    hover(
        "foreach ‸j = [1, 2] in def P # j;",
        expect![[r#"
        int j

        takes 2 values

        1, 2

        variable, main.td:8"#]],
    );
    hover(
        "defvar x = !foreach(e, [1, 2], ‸e);",
        expect![[r#"
        int e

        variable, main.td:8"#]],
    );
}

#[test]
fn a_cast_is_followed_through_a_nameless_defm() {
    hover(
        "multiclass M { def rr : Reg; def u { Reg b = !cast<Reg>(NAME # \"r‸r\"); } }\ndefm : M;",
        expect![[r#"
            !cast<Reg>(NAME # "rr")

            = anonymous_0rr"#]],
    );
}

#[test]
fn completion_knows_an_outer_lets_type_and_the_habits_of_the_file() {
    complete(
        "def a;\nlet Base = ‸ in def A : Inst<\"\">;",
        expect!["r0 | w0 | Reg | Wide"],
    );
    complete(
        "def a;\ndef operands;\ndef lengthy;\ndefvar x = (operands lengthy);\ndefvar y = (operands ‸);",
        expect!["lengthy | operands | x | a"],
    );
}

#[test]
fn a_long_text_is_closed_and_an_instance_shows_its_class() {
    let long = "word ".repeat(30);
    hover(
        &format!(
            "def ‸A {{ code C = [{{{long}}}]; string S = \"{long}\"; list<Reg> L = [r0, Wide<>]; }}"
        ),
        expect![[r#"
            def A

            C = [{word word word word word word word word word word word word word word word word word word word wor… }]
            S = "word word word word word word word word word word word word word word word word word word word word…"
            L = [r0, Wide<>]

            defined at main.td:8"#]],
    );
}

#[test]
fn a_string_that_names_a_def_completes_with_the_defs_of_its_class() {
    let defs = "class Kind; def KindA : Kind; def KindB : Kind; def KindOfOther;\n";
    complete(
        &format!("{defs}defvar x = !cast<Kind>(\"Ki‸\n"),
        expect!["KindA | KindB"],
    );
    for operator in ["!cast", "!exists"] {
        complete(
            &format!("{defs}defvar x = {operator}<Kind>(\"Ki‸\");"),
            expect!["KindA | KindB"],
        );
    }
}

#[test]
fn an_inlay_hint_is_left_out_where_the_argument_speaks_for_itself() {
    let source = "def outs; def ins; def set; class I<dag oops, dag iops, int opcode, int size, list<dag> pattern>;
        defvar Opcode = 1; def ‸A : I<(outs), (ins), Opcode, 4, [(set)]>;";
    let hints = Fixture::new(source).at_cursor(|view, file, _| {
        td_ide::signature::argument_names(
            view,
            file,
            td_syntax::TextRange::up_to(td_syntax::TextSize::of(source)),
        )
    });
    assert_eq!(
        hints.into_iter().map(|(_, name)| name).collect::<Vec<_>>(),
        ["size"]
    );
}

#[test]
fn an_assignment_keeps_its_mode() {
    hover(
        "class L { list<int> All = [1]; }\ndef A : L { let append ‸All = [2]; }",
        expect![[r#"
            list<int> All = [1, 2]

            wins: let append All = [2] in the def, main.td:9
            wins: All = [1] in L, main.td:8"#]],
    );
}

#[test]
fn a_name_that_only_looks_anonymous_is_a_name() {
    hover(
        "def : Reg;\ndef ‸ld_anonymous_0 : Reg;",
        expect![[r#"
        def ld_anonymous_0 : Reg

        defined at main.td:9"#]],
    );
}

#[test]
fn wide_bits_are_not_cut_to_a_signed_number() {
    hover(
        "class Mask<bits<64> low, bits<72> high>;\ndefvar one = !cast<bits<64>>(1);\ndef ‸A { Mask M = Mask<0x8000000000000000, {0b00000001, one}>; }",
        expect![[r#"
            def A

            M = Mask<9223372036854775808, 18446744073709551617>  // anonymous_0

            defined at main.td:10"#]],
    );
}

#[test]
fn an_argument_that_is_named_in_quotes_is_not_offered_again() {
    complete(
        "def A : Inst<\"asm\" = \"a\", ‸>;",
        expect!["size =  | r0 | w0 | other"],
    );
}

#[test]
fn name_does_not_get_the_comment_of_its_multiclass() {
    let fixture =
        Fixture::new("// Two forms.\nmulticlass M { def a { string s = ‸NAME; } }\ndefm X : M;");
    let (_, doc) = fixture.at_cursor(td_ide::hover::hover).unwrap();
    let text = doc.plain(&fixture.db);
    assert!(
        text.contains("\"X\"") && !text.contains("Two forms"),
        "{text}"
    );
}
