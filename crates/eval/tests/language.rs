//! The language's cases, and what llvm-tblgen 22 cannot be asked about.

mod support;

use expect_test::{Expect, expect, expect_file};
use support::{Loaded, cases};
use td_eval::{Purpose, Severity};

/// The second tier holds the same cases against llvm-tblgen itself.
#[test]
fn accepted_cases_give_their_records() {
    let mut all = Vec::new();
    for (name, text) in cases("accept") {
        let loaded = Loaded::new(&text);
        let session = loaded.session(Purpose::Batch);
        assert!(
            session
                .diagnostics()
                .iter()
                .all(|found| found.severity != Severity::Error),
            "{name}: {}",
            loaded.report(&session)
        );
        all.extend(format!("//- {name}\n").bytes());
        session.print_records(&mut all).unwrap();
    }
    expect_file!["../../../tests/cases/accept.txt"].assert_eq(&String::from_utf8(all).unwrap());
}

#[test]
fn rejected_cases_give_their_errors() {
    let report = |(name, text): (String, String)| {
        let loaded = Loaded::new(&text);
        let session = loaded.session(Purpose::Batch);
        assert!(
            session
                .diagnostics()
                .iter()
                .any(|found| found.severity == Severity::Error),
            "{name}"
        );
        format!("//- {name}\n{}", loaded.report(&session))
    };
    expect_file!["../../../tests/cases/reject.txt"]
        .assert_eq(&cases("reject").into_iter().map(report).collect::<String>());
}

fn check(llvm_version: u32, source: &str, expected: Expect) {
    let loaded = Loaded {
        llvm_version,
        ..Loaded::new(source)
    };
    let session = loaded.session(Purpose::Batch);
    let records = session.records().filter(|record| record.fields().len() > 0);
    let shown = records.map(|record| {
        format!(
            "{}: {}\n",
            record.name(),
            record
                .fields()
                .map(|(_, value)| value.to_string())
                .collect::<Vec<_>>()
                .join("; ")
        )
    });
    expected.assert_eq(&(shown.collect::<String>() + &loaded.report(&session)));
}

#[test]
fn let_append_and_prepend() {
    let trip = "def seq;\nclass Trip { list<int> Stops = [2]; string Note = ?; dag Plan = (seq 1); int append = 0; }\n";
    let body = "let append Stops = [3]; let prepend Stops = [1]; let append Note = \"go\"; let append Plan = (seq 2); let append = 7;";
    check(
        23,
        &format!(
            "{trip}def Tour : Trip {{ {body} }}\nlet append Stops = [8], Note = \"n\" in let append Stops = [9] in def Loop : Trip;"
        ),
        expect![[r#"
        Tour: [1, 2, 3]; "go"; (seq 1, 2); 7
        Loop: [2, 8, 9]; "n"; (seq 1); 0
    "#]],
    );
    check(
        23,
        "def A { int n = 1; bits<2> b; let append n = 2; let append b{0} = 1; }",
        expect![[r#"
        A: <error>; <error>
        1 `2`: only a list, string or dag can be extended, but `n` is an `int`
        1 `1`: `append` and `prepend` take no bit range
    "#]],
    );
}

#[test]
fn sort_switch_and_an_outer_let_with_braces() {
    check(
        23,
        "class R<int t> { int Time = t; }\ndef Ann : R<9>; def Bo : R<4>; def Cy : R<9>;\ndef Race { list<R> Order = !sort(r, [Cy, Ann, Bo], r.Time); list<string> S = !sort(s, [\"b\", \"a\"], s); }",
        expect![[r#"
        Ann: 9
        Bo: 4
        Cy: 9
        Race: [Bo, Cy, Ann]; ["a", "b"]
    "#]],
    );
    check(
        23,
        "class Coin<int c> { string Name = !switch(c, 1: \"penny\", 5: \"nickel\", \"other\"); }\ndef Five : Coin<5>;\ndef Nine : Coin<9>;\ndefvar x = !switch(1, 2);",
        expect![[r#"
        Five: "nickel"
        Nine: "other"
        4 `!switch`: expected `!switch(key, case: value, ..., default)`, but the number of operands is 2
    "#]],
    );
    check(
        23,
        "class Reg { bits<4> Mask = 0; }\nlet Mask{1...0} = 0b10 in def New : Reg;\nlet Mask<1...0> = 0b10 in def Old : Reg;",
        expect![[r#"
        New: { 0, 0, 1, 0 }
        Old: { 0, 0, 1, 0 }
    "#]],
    );
}

#[test]
fn cond_is_lazy_from_24() {
    let share = "class Share<int n> { int Each = !cond(!eq(n, 0): 0, true: !div(12, n)); }\ndef Nobody : Share<0>;\ndef Three : Share<3>;";
    check(
        24,
        share,
        expect![[r#"
        Nobody: 0
        Three: 4
    "#]],
    );
    check(
        23,
        share,
        expect![[r#"
        Nobody: <error>
        Three: 4
        2 `Share`: division by zero in `!div(12, 0)`
          1 `!cond(!eq(n, 0): 0, true: !div(12, n))`: this is what fails
    "#]],
    );
}

#[test]
fn an_include_may_stand_in_any_block() {
    let part = "\n//- part.td\nlet N = n in def _ # n : C;";
    check(
        22,
        &format!(
            "class C {{ int N = 0; }}\nforeach n = [1, 2] in {{ include \"part.td\" }}\nmulticlass M<int n> {{ include \"part.td\" }}\ndefm X : M<3>;{part}"
        ),
        expect![[r#"
        _1: 1
        _2: 2
        X_3: 3
    "#]],
    );
}

#[test]
fn valid_input_that_crashes_llvm_tblgen() {
    check(
        22,
        "class T { int N = 1; }\nmulticlass M { dump \"note\"; def a; }\ndefm X : M, T;\n#ifdef NO\nskipped\n#endif",
        expect![[r#"
            Xa: 1
            6 `#endif`: llvm-tblgen fails on an `#endif` that ends the file without a newline; add one
            3 `T`: llvm-tblgen crashes on a class after a multiclass that has a `dump` in it; remove the `dump`
            2 `"note"`: note
        "#]],
    );
}

#[test]
fn line_ends_do_not_reach_the_records() {
    check(
        22,
        "def A {\r\n  int Size = !size([{a\r\nb}]);\r\n}\r\n",
        expect![[r#"
        A: 3
    "#]],
    );
}

#[test]
fn recursion_and_lists_reach_what_llvm_tblgen_manages() {
    let source = "class Sum<int n> { int V = !if(n, !add(n, Sum<!sub(n, 1)>.V), 0); }\ndef A { int V = Sum<5000>.V; int L = !size(!range(1000000)); }";
    let session = Loaded::new(source).session(Purpose::Batch);
    assert_eq!(
        session
            .record("A")
            .unwrap()
            .fields()
            .map(|(_, value)| value.as_int())
            .collect::<Vec<_>>(),
        [Some(12_502_500), Some(1_000_000)]
    );
}

#[test]
fn a_parent_multiclass_has_its_arguments_converted_from_23() {
    let source = "multiclass M<bits<8> v> { def NAME { bit x = !eq(v, -1); } }\nmulticlass N : M<-1>;\ndefm X : N;";
    check(
        22,
        source,
        expect![[r#"
        X: 1
    "#]],
    );
    check(
        23,
        source,
        expect![[r#"
        X: 0
    "#]],
    );
}

#[test]
fn a_cond_of_type_bit_is_its_own_bit_from_23() {
    let source = "def X { field bit c; field bits<1> w = { !cond(c: c, true: c) }; }";
    for (llvm_version, has_index) in [(22, true), (23, false)] {
        let mut db = td_eval::Database::in_memory();
        db.overlay(db.file("m.td".as_ref()), source);
        let root = td_eval::Root {
            llvm_version,
            ..td_eval::Root::new("m.td")
        };
        let session = td_eval::Session::new(td_eval::Purpose::Batch).run(&db, &root);
        assert_eq!(
            session.record("X").unwrap().to_string().contains("){0}"),
            has_index
        );
    }
}

#[test]
fn a_cond_that_chooses_what_cannot_be_converted_yet_gets_a_warning() {
    check(
        22,
        "class D<bit w> { int s = 3; bits<2> x = !cond(w: s, true: 0b01); }\ndef C : D<true>;",
        expect![[r#"
        C: 3; { 1, 1 }
        2 `D`: llvm-tblgen crashes on a `!cond` that chooses `s` before that can be converted to its type, `bits<2>`; write `!cast<bits<2>>(...)` around that value, or use `!if`
          1 `!cond(w: s, true: 0b01)`: this is what fails
    "#]],
    );
}

#[test]
fn two_numbers_are_no_range() {
    check(
        22,
        "class C<list<int> l> { list<int> x = l[5 1]; }",
        expect![[r#"
        1 `1`: expected `,` or `...` before this number
    "#]],
    );
}
