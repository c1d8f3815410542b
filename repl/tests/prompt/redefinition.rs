//! Defining a name again, taking that back, and saving the result.

use crate::{Folder, TOY};

/// The last line that a script prints, which must have no error.
#[track_caller]
fn last_line(args: &[&str], script: &str) -> String {
    let ran = Folder::new().run(args, script);
    assert_eq!(ran.status, 0, "{}", ran.err);
    ran.out.lines().last().unwrap().to_owned()
}

#[test]
fn users_are_evaluated_again() {
    let cases = [
        "class C { int x = 1; }\ndef A : C;\nclass C { int x = 2; }",
        "defvar v = 1; def A { int x = v; }\ndefvar v = 2;",
        "def B { int x = 1; }\ndef A { int x = B.x; }\ndef B { int x = 3; }\ndef B { int x = 2; }",
        "multiclass M { def \"\" { int x = 1; } }\ndefm A : M;\nmulticlass M { def \"\" { int x = 2; } }",
        "deftype T = string;\ndeftype T = int;\ndef A { T x = 2; }",
        "class C;\ndef A : C;\nclass C { int x = 2; }",
        "class C { int x = 2; }\nlet x = 1 in def A : C;\ndef A : C;",
        "class C { int x = 1; }\ndef A : C;\ndefvar u = 2;\ndefvar v = u;\nclass C { int x = v; }",
        "foreach i = 0...9 in def R#i { int x = 1; }\ndef A { int x = R7.x; }\nforeach i = 0...8 in def R#i { int x = 2; }",
        "class C { int x = 1; } def A : C;\nclass C { int y = 1; } def A : C { int x = !add(y, 1); }",
        "class L;\nclass C { L l; }\nclass L { C c; int x = 2; }\ndef A : L;",
        "def A { int x = 2; }\ndef A { int x = 1; }\n:undo",
        "def A { int x = 2; }\n:reset\n:undo",
    ];
    for script in cases {
        assert_eq!(last_line(&[], &format!("{script}\nA.x\n")), "2", "{script}");
    }
}

#[test]
fn a_statement_of_a_loaded_file_is_replaced_and_no_line_moves() {
    let script = "def ADDpp : ShortInst<5, (outs), (ins), \"\", []>;\n";
    assert_eq!(last_line(&[TOY], &format!("{script}ADDpp.Size")), "2");
    assert_eq!(
        last_line(&[TOY], &format!("{script}:where STORE")),
        last_line(&[TOY], ":where STORE")
    );
    assert_eq!(
        last_line(&[TOY], &format!("{script}:undo\nADDpp.Size")),
        "4"
    );
}

#[test]
fn what_would_break_a_user_is_refused() {
    let ran = Folder::new().run(&[TOY], "class Domain;\ndef ADDri;\nADDvv.D.Value\n");
    assert_eq!(ran.out, "{ 1, 0 }  // 2\n");
    assert!(
        ran.err.contains("so nothing was changed")
            && ran.err.contains("one of the 3 records of `defm ADD`"),
        "{}",
        ran.err
    );
}

#[test]
fn save_never_overwrites_unasked() {
    let folder = Folder::new();
    folder.write("mine.td", "precious");
    assert_eq!(
        (
            folder.run(&[], "def A;\n:save mine.td\n").status,
            &*folder.read("mine.td")
        ),
        (1, "precious")
    );
    assert_eq!(
        (
            folder.run(&[], "def A;\n1\n:save! mine.td\n").status,
            &*folder.read("mine.td")
        ),
        (0, "def A;\n")
    );
    assert_eq!(
        (
            folder.run(&["mine.td"], ":save! mine.td\n").status,
            &*folder.read("mine.td")
        ),
        (1, "def A;\n")
    );
}

#[test]
fn a_saved_file_gives_the_prompt_its_records_again() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..12 {
        let mut input = || {
            let a = random.u8(..2);
            let b = random.u8(..2);
            let n = random.u8(..4);
            match random.u8(..8) {
                0 => format!("defvar v{a} = {n}; // a comment"),
                1 => format!("class C{a} {{ int x = {n}; }}"),
                2 => format!("class C{a} {{ int x = v{b}; }}"),
                3 => format!("def D{a} : C{b}; def E{n} {{ int x = D{a}.x; }}"),
                4 => format!("let x = {n} in {{ def D{a} : C{b}; def F{n} : C{a}; }}"),
                5 => format!("def VectorDomain : Domain<{n}>;"),
                6 => format!("def MemoryDomain : Domain<v{a}>;"),
                _ => ":undo".to_owned(),
            }
        };
        let script: String = (0..25).map(|_| input() + "\n").collect();
        let questions = "\"now\"\n:select TSFlags from Instruction\n:find ?*\nD0.x\nD1.x\nE0.x\nE1.x\nF0.x\nF1.x\n";
        let folder = Folder::new();
        let live = folder
            .run(&[TOY], &format!("{script}:save saved.td\n{questions}"))
            .out;
        assert_eq!(
            folder.run(&["saved.td", "--null-backend"], "").err,
            "",
            "{script}"
        );
        assert_eq!(
            live.split_once("\"now\"").unwrap().1,
            &folder.run(&["saved.td"], questions).out[5..],
            "{script}"
        );
    }
}

#[test]
fn an_old_error_in_other_words_is_no_reason_to_refuse_an_input() {
    let folder = Folder::new();
    folder.write("a.td", "def First;\ndef A { dag D = (Misspelt); }\n");
    let ran = folder.run(
        &["a.td"],
        "def First; def Misspelled; def Misspelt2;\n:errors\n",
    );
    assert!(ran.err.contains("replaced `def First`"), "{}", ran.err);
    assert!(ran.out.contains("did you mean"), "{}", ran.out);
}

#[test]
fn an_input_that_fails_leaves_nothing_behind() {
    let class = "class C<int n> { int N = n; }\ndef : C<0>;\n";
    let failing = [
        "defvar v = C<1>; def A : C<2>; class D; def B : Gone;",
        "let N = 3 in { def : C<4>; defset list<C> S = { def E : C<\"x\">; } }",
    ];
    let rest = "def : C<5>;\nclass D<int d>;\ndef A : C<6>;\ndefvar v = C<1>;\nv\n:find *\n:undo\n:find *\n";
    let folder = Folder::new();
    let clean = folder.run(&[], &format!("{class}{rest}"));
    assert!(!clean.err.contains("error"), "{}", clean.err);
    for input in failing {
        let ran = folder.run(&[], &format!("{class}{input}\n{rest}"));
        assert!(ran.err.contains("error"));
        assert_eq!(ran.out, clean.out);
    }
}

#[test]
fn a_name_that_a_failed_defm_might_have_made_is_excused() {
    let folder = Folder::new();
    folder.write("a.td", "defm ADD : Missing;\n");
    let ran = folder.run(&["a.td"], "def X { dag D = (ADDrr); }\n");
    assert!(
        ran.out.contains("def X") && !ran.err.contains("ADDrr"),
        "{}{}",
        ran.out,
        ran.err
    );
}

#[test]
fn an_input_that_defines_a_name_twice_is_refused() {
    for input in ["foreach i = [1, 1] in def F#i;", "def H; def I; def H;"] {
        let ran = Folder::new().run(&["-e", input], "");
        assert_eq!((ran.status, &*ran.out), (1, ""));
        assert!(
            ran.err.contains("duplicate-def") && !ran.err.contains("replaced"),
            "{}",
            ran.err
        );
    }
}

#[test]
fn a_slip_in_a_redefinition_is_the_only_error() {
    let ran = Folder::new().run(&[], "def R;\ndef U { dag d = (R); }\ndef R : Nope;\n");
    assert_eq!(ran.err.matches("error").count(), 1, "{}", ran.err);
    assert!(ran.err.contains("there is no class `Nope`"), "{}", ran.err);
}
