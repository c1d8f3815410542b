//! A mistake costs one error, and the statements after it still stand.

use expect_test::{Expect, expect};
use td_syntax::Parse;

fn check(text: &str, expected: Expect) {
    let parse = Parse::new(text, &[]);
    let top: Vec<_> = parse
        .syntax()
        .children()
        .map(|node| format!("{:?}", node.kind()))
        .collect();
    let errors = parse
        .errors()
        .iter()
        .map(|error| format!("\n`{}`: {}", &text[error.range], error.message));
    expected.assert_eq(&format!("{}{}", top.join(" "), errors.collect::<String>()));
}

#[test]
fn half_typed_def() {
    check(
        "def Half : Operand<i32> { let Prin\ndefm SUB : M;",
        expect![[r#"
        Def Defm
        `Prin`: expected `=` after this"#]],
    );
    check(
        "def Half : Op<1,\ndefm SUB : M;",
        expect![[r#"
        Def Defm
        `,`: expected a value after this"#]],
    );
    check(
        "def A { int x = 1;\nlet y = 2 in def B;",
        expect![[r#"
        Def Let
        `{`: this `{` is never closed"#]],
    );
}

#[test]
fn members_recover_one_by_one() {
    check(
        "def A { int x = 1\n int y = ; Size = 2; let z = (a b c); }\ndef B;",
        expect![[r#"
        Def Def
        `1`: expected `;` after this
        `;`: expected a value, found `;`
        `Size`: write `let` before the field's name to set it, or a type to declare it
        `c`: expected `,` or `)`, found `c`"#]],
    );
}

#[test]
fn a_missing_brace_is_placed_by_indentation() {
    check(
        "multiclass M {\n  def a;\n\ndefm X : M;\ndef Y;\n",
        expect![[r#"
        Multiclass Defm Def
        `{`: this `{` is never closed"#]],
    );
}

#[test]
fn pasted_characters_are_named() {
    check(
        "def A { string s = “x”; }",
        expect![[r#"
        Def
        `“x”`: curly quotes do not make a string; use straight double quotes (")"#]],
    );
    check(
        "def\u{a0}A;",
        expect![[r#"
        Def
        ` `: this is a no-break space (U+00A0); replace it with a plain space"#]],
    );
    check(
        "<<<<<<< HEAD\ndef A;\n=======\ndef A;\n>>>>>>> topic\ndef B;",
        expect![[r#"
        Def Def
        `<<<<<<< HEAD`: this is a merge conflict marker; resolve the conflict
        `=======`: this is a merge conflict marker; resolve the conflict"#]],
    );
}

#[test]
fn deep_nesting_meets_the_limit() {
    check(
        &format!("defvar x = {}1{};", "[".repeat(5000), "]".repeat(5000)),
        expect![[r#"
        Defvar
        `[`: this nests deeper than the limit of 400 levels"#]],
    );
    check(
        &format!("defvar x = a{};", ".b".repeat(5000)),
        expect![[r#"
        Defvar
        `.`: this nests deeper than the limit of 400 levels"#]],
    );
}

#[test]
fn a_misspelt_multiclass_is_one_error() {
    check(
        "mutliclass M<int n> {\n  def a : C<n>;\n  defm b : N<n>;\n}\ndefm X : M<1>;\n",
        expect![[r#"
            Multiclass Defm
            `mutliclass`: `mutliclass` is no keyword; did you mean `multiclass`?"#]],
    );
}
