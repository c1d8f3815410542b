//! One mistake gives one message, where it can be mended.

mod support;

use expect_test::{Expect, expect};
use support::Loaded;
use td_eval::Purpose;

fn check(source: &str, expected: Expect) {
    let loaded = Loaded::new(source);
    expected.assert_eq(&loaded.report(&loaded.session(Purpose::Batch)));
}

#[test]
fn a_value_that_does_not_fit_is_reported_at_the_value_and_only_there() {
    check(
        "class Domain<bits<3> val> { bits<3> Value = val; }\ndef MVE : Domain<8>;\ndef Use { bits<3> D = MVE.Value; }",
        expect![[r#"
        2 `8`: 8 needs 4 bits, but `val` is `bits<3>`
          2 `MVE`: in this def
    "#]],
    );
    check(
        "class C { bits<2> B = 4; }\nforeach i = 0...9 in def A # i : C;",
        expect![[r#"
        1 `4`: 4 needs 3 bits, but `B` is `bits<2>`
          2 `A`: in this def
    "#]],
    );
}

#[test]
fn an_error_in_an_instantiation_stands_at_the_defm_with_its_chain() {
    check(
        "class C<int n> { int Each = !div(12, n); }\nmulticlass M<int n> { def a : C<n>; }\nmulticlass N<int n> { defm b : M<n>; }\ndefm X : N<1>;\ndefm Y : N<0>;",
        expect![[r#"
        5 `N`: division by zero in `!div(12, 0)`
          1 `!div(12, n)`: this is what fails
          2 `a`: in this def
          3 `M`: through this use of `M`
    "#]],
    );
}

#[test]
fn an_error_in_every_instantiation_stands_once_in_the_template() {
    let users: String = (0..50).map(|n| format!("defm X{n} : M;\n")).collect();
    check(
        &format!(
            "class C;\nmulticlass M {{ def a {{ C c = !cast<C>(NAME # \"typo\"); }} }}\n{users}"
        ),
        expect![[r#"
        2 `!cast<C>(NAME # "typo")`: `!cast<C>` finds no def `X0typo` (for 50 uses)
          3 `M`: used here
          4 `M`: used here
          5 `M`: used here
          6 `M`: used here
          7 `M`: used here
          2 `a`: in this def
    "#]],
    );
}

#[test]
fn what_follows_from_an_error_is_silent() {
    check(
        "class Inst { int Size = 0; }\ndef A : Insn { let Size = 2; }\ndef B { Inst i = A; int n = A.Size; }",
        expect![[r#"
        2 `Insn`: there is no class `Insn`; did you mean `Inst`?
    "#]],
    );
    check(
        "multiclass Forms { def rr; }\ndefm ADD : Form;\ndefvar x = ADDrr;\ndefvar y = Unrelated;",
        expect![[r#"
        2 `Form`: there is no multiclass `Form`; did you mean `Forms`?
        4 `Unrelated`: `Unrelated` is not defined
    "#]],
    );
    check(
        "foreach i = missing in def R # i;\ndefvar x = R1;\ndefvar y = Other;",
        expect![[r#"
            1 `missing`: `missing` is not defined
            3 `Other`: `Other` is not defined
        "#]],
    );
    check(
        "class C<int n> { int N = n; int M = }\ndef A : C<1> { let M = 2; let Lost = 1; }",
        expect![[r#"
        1 `}`: expected a value, found `}`
    "#]],
    );
}

#[test]
fn independent_errors_are_all_reported() {
    check(
        "class C<int n> { int Size = n; }\ndef A : C<\"s\"> { let Sise = 1; }\ndef B : C;\ndef A;\ndefvar x = Later;\ndef Later;",
        expect![[r#"
            2 `"s"`: the argument `n` is an `int`, but `"s"` is a `string`
            2 `Sise`: `A` has no field `Sise`; did you mean `Size`?
            3 `C`: `C` needs a value for `int n`
              1 `C`: declared here
            4 `A`: there is already a def `A`
              2 `A`: defined here
            5 `Later`: `Later` is not defined; its definition comes later, and must come before its first use
              6 `Later`: defined here
        "#]],
    );
}

#[test]
fn a_removed_operator_names_its_successor_and_still_works() {
    check(
        "def a; def b;\ndefvar d = !setop((a 1), b);\nassert !eq(!getop(d), a), \"is \" # !repr(d);",
        expect![[r#"
        2 `!setop`: `!setop` was removed in LLVM 22; write `!setdagop`
        3 `!getop`: `!getop` was removed in LLVM 22; write `!getdagop`
        3 `!eq(!getop(d), a)`: assertion failed: is (b 1)
    "#]],
    );
}

#[test]
fn what_crashes_llvm_tblgen_is_a_located_error() {
    check(
        "include \"other.td\"\n//- other.td\ninclude \"main.td\"",
        expect![[r#"
        1 `"main.td"`: `main.td` includes itself, in a cycle that no `#ifndef` guard ends
    "#]],
    );
    check(
        "class A;\nclass B : A;\nclass A : B;\nclass R : R;",
        expect![[r#"
        3 `B`: a class cannot derive from itself
        4 `R`: a class cannot derive from itself
    "#]],
    );
    check(
        "defvar a = !div(1, 0);\ndefvar b = !subst(\"\", \"x\", \"y\");\nclass T<list<int> l> { list<int> t = !tail(l); }\ndef : T<[]>;",
        expect![[r#"
        1 `!div(1, 0)`: division by zero in `!div(1, 0)`
        2 `!subst("", "x", "y")`: `!subst` cannot replace an empty string
        4 `T`: `!tail` cannot take an empty list
          3 `!tail(l)`: this is what fails
    "#]],
    );
    check(
        "def A { bits<4> b; let b{4000000} = 1; }\nclass C<int a>;\ndef B : C<a = >;",
        expect![[r#"
        3 `>`: expected a value, found `>`
        1 `b`: bit 4000000 is out of range; `b` is a `bits<4>`
    "#]],
    );
    check(
        "def anonymous_0;\nclass C;\ndefvar x = C<>;",
        expect![[r#"
        3 `C`: this record would be `anonymous_0`, but a def already has that name; rename that def
    "#]],
    );
}

#[test]
fn runaway_input_meets_a_limit_and_the_rest_of_the_root_stands() {
    for runaway in [
        "class R<int n> { int V = R<!add(n, 1)>.V; }\ndef A : R<0>;",
        "foreach i = 0...2000000000 in def A # i;",
        "defvar x = !listsplat(0, 2000000000);",
        "def A { bits<2000000000> b; }",
        "defvar x = !foldl(\"x\", !range(60), s, i, s # s);",
        "def op; defvar x = !foldl((op), !range(60), d, i, (op d, d));",
        "def op; defvar x = !foldl((op), !range(100000), d, i, (op d));",
    ] {
        let session = Loaded::new(&format!("{runaway}\ndef After;")).session(Purpose::Interactive);
        let found = session.diagnostics();
        assert!(
            found.len() == 1
                && found[0].message.contains("limit")
                && session.record("After").is_some(),
            "{runaway}: {found:?}"
        );
    }
}

#[test]
fn arguments_out_of_place_give_one_error() {
    let class = "class C<int a, int n, string b, dag c, list<int> d";
    check(
        &format!("{class}>;\ndef op;\ndef X : C<1, \"s\", (op), [1]>;"),
        expect![[r#"
        3 `C`: `C` needs a value for `list<int> d`
          1 `C`: declared here
    "#]],
    );
    check(
        &format!("{class} = []>;\ndef op;\ndef X : C<1, \"s\", (op), [1]>;"),
        expect![[r#"
        3 `"s"`: the argument `n` is an `int`, but `"s"` is a `string`
    "#]],
    );
    check(
        "class C<int a string b, dag c>;\ndef op;\ndef X : C<1, \"s\", (op)>;",
        expect![[r#"
        1 `string`: expected `,` or `>`, found the keyword `string`
    "#]],
    );
}

#[test]
fn an_outer_let_names_the_record_that_lacks_its_field() {
    check(
        "class C { int v = 0; }\nmulticlass M { def a : C; def b; }\nlet v = 1 in { def P : C; defm Q : M; }",
        expect![[r#"
            3 `v`: `Qb` inherits no field `v`
              2 `b`: in this def
              3 `M`: through this use of `M`
        "#]],
    );
}

#[test]
fn names_that_a_cast_computes_do_not_count_as_written() {
    let loaded = Loaded::new(
        "class B;\nforeach i = 0...9 in def A # i { B b = !cast<B>(\"r\" # i); }\ndef C : D;",
    );
    assert_eq!(loaded.session(Purpose::Batch).unknown_names(), 1);
}

#[test]
fn an_endless_recursion_stands_at_the_recursive_call() {
    check(
        "class Count<int n> {\n  int Next = !add(n, 1);\n  int Value = Count<Next>.Value;\n}\ndef A { int x = Count<0>.Value; }",
        expect![[r#"
            3 `Count`: class instances nest deeper than the recursion limit of 20000; does this call ever end? A condition on a field stays open inside its class; test an argument or a `defvar`
        "#]],
    );
}
