//! `tdrepl diff`.

use expect_test::{Expect, expect};

use crate::{Folder, TOY};

fn check(old: &str, new: &str, expected: Expect) {
    let folder = Folder::new();
    folder.write("old.td", old);
    folder.write("new.td", new);
    let ran = folder.run(&["diff", "old.td", "new.td"], "");
    assert_eq!(
        (ran.status, &*ran.err),
        (i32::from(ran.out != "No differences.\n"), "")
    );
    expected.assert_eq(&ran.out);
}

#[test]
fn renumbering_is_no_difference() {
    let body = "class C<int n> { int N = n; } multiclass M { def r : C<7> { string Own = NAME; } }
        def A { list<C> l = [C<1>, C<2>]; string s = !cast<string>(C<1>); } defm : M; def : C<3>;";
    check(
        body,
        &format!("multiclass TakesANumber {{ def; }} {body}"),
        expect![[r#"
        No differences.
    "#]],
    );
}

#[test]
fn a_change_inside_an_anonymous_record_is_found() {
    let source = |a: u8, b: u8| {
        format!(
            "def op; class C<int n> {{ int N = n; }} def A {{ dag d = (op C<{a}>:$x); }} def B {{ list<C> l = [C<{b}>]; }}"
        )
    };
    check(
        &source(1, 2),
        &source(2, 1),
        expect![[r#"
            2 records changed:
              new.td:1  A: d($x): C<1> -> C<2>
              new.td:1  B: l[0]: C<2> -> C<1>
        "#]],
    );
}

#[test]
fn classes_without_fields_are_told_apart() {
    let source = |a: &str, b: &str| {
        format!(
            "class T; class X : T; class Y : T; def {{ list<T> l = [X<>, Y<>]; }} def A {{ T t = {a}<>; T u = {b}<>; }}"
        )
    };
    check(
        &source("X", "Y"),
        &source("Y", "X"),
        expect![[r#"
            1 record changed:
              new.td:1  A: t: X<> -> Y<>
              new.td:1  A: u: Y<> -> X<>
        "#]],
    );
}

#[test]
fn equal_changes_are_grouped() {
    let source = |bit: u8| {
        format!(
            "class I<int n> {{ bits<32> F = n; let F{{18}} = {bit}; }} foreach i = 1...1204 in def R#i : I<i>;"
        )
    };
    check(
        &source(0),
        &source(1),
        expect![[r#"
            1,204 records changed:
              new.td:1  1,204 I records: F{18}: 0 -> 1
                R1, R2, R3, R4, R5 and 1,199 more
            1 class changed:
              new.td:1  I: F{18}: 0 -> 1
        "#]],
    );
}

#[test]
fn fields_lists_and_types() {
    check(
        "def A { int gone = 1; int t = 1; list<int> l = [1, 2, 3]; string s = \"a\"; } def Old; def O { int a; int b; }",
        "def A { bit t = 1; list<int> l = [1, 2, 9, 3]; code s = [{a}]; int come = 2; } def New; def O { int b; int a; }",
        expect![[r#"
            1 record renamed:
              new.td:1  Old -> New
            1 record changed:
              new.td:1  A: t: int 1 -> bit 1
              new.td:1  A: l: […] -> […, 9, …]
              new.td:1  A: s: "a" -> [{a}]
              new.td:1  A: come: added, with int 2
              old.td:1  A: gone: removed, had int 1
            Order of fields changed in 1 record: O
        "#]],
    );
}

#[test]
fn a_new_field_is_one_change_whatever_its_values() {
    let source =
        |body: &str| format!("class I<int n> {{ {body} }} foreach i = 1...3 in def R#i : I<i>;");
    check(
        &source(""),
        &source("int N = n;"),
        expect![[r#"
            3 records changed:
              new.td:1  3 I records: N: added, with various values
                R1, R2, R3
            1 class changed:
              new.td:1  I: N: added, with int I:n
        "#]],
    );
}

#[test]
fn records_that_mention_themselves_are_told_apart() {
    let source = |first: u8| {
        format!(
            "class C<int n> {{ int N = n; C Own = !cast<C>(NAME); }} def : C<1>; def : C<2>; def A {{ C c = anonymous_{first}; }}"
        )
    };
    check(
        &source(0),
        &source(1),
        expect![[r#"
            1 record changed:
              new.td:1  A: c.N: 1 -> 2
              new.td:1  A: c.Own: C<1> -> C<2>
        "#]],
    );
}

#[test]
fn expressions_in_classes_are_compared_by_what_they_say() {
    let source = |first: &str, ty: &str, op: &str| {
        format!(
            "class A; class B; multiclass M<{first} x> {{ def; }} class C<string s, int n> {{ bit e = !exists<{ty}>(s); int m = !{op}(n, 2); }}"
        )
    };
    check(
        &source("int", "A", "add"),
        &source("list<list<B>>", "A", "add"),
        expect![[r#"
        No differences.
    "#]],
    );
    check(
        &source("int", "A", "add"),
        &source("int", "B", "mul"),
        expect![[r#"
            No record's values changed.
            1 class changed:
              new.td:1  C: e: !cast<bit>(!exists<A>(C:s)) -> !cast<bit>(!exists<B>(C:s))
              new.td:1  C: m: !add(C:n, 2) -> !mul(C:n, 2)
        "#]],
    );
}

#[test]
fn ancestors_and_order_are_apart_from_values() {
    let classes = "class P<int n> { int N = n; } class Q<int n> : P<n>;";
    check(
        &format!("{classes} def A : P<0>; def : P<1>; def : P<2>; def : P<3>;"),
        &format!("{classes} def A : Q<0>; def : P<2>; def : Q<3>; def : P<1>;"),
        expect![[r#"
            No record's values changed.
            Ancestors changed in 2 records:
              +Q: A, Q<3>
            1 anonymous record moved in the order, which can decide between patterns:
              ~ new.td:1  P<1>
        "#]],
    );
}

#[test]
fn one_of_several_equal_records_goes() {
    let source = |numbers: &str| {
        format!("class P<int n> {{ int N = n; }} foreach n = [{numbers}] in def : P<n>;")
    };
    check(
        &source("5, 1, 2, 1, 3, 1, 6"),
        &source("2, 1, 3, 1"),
        expect![[r#"
            3 records removed:
              - old.td:1  P { N = 5; }
              - old.td:1  P { N = 1; }
              - old.td:1  P { N = 6; }
        "#]],
    );
}

#[test]
fn the_base_comes_from_git_and_the_work_tree_is_left_alone() {
    let folder = Folder::new();
    let formats = "examples/toy/ToyFormats.td";
    folder.commit();
    assert_eq!(folder.run(&["diff", TOY], "").status, 0);
    folder.edit(formats, "let Size = 2;", "let Size = 3;");
    folder.commit();
    folder.edit(formats, "let Size = 3;", "let Size = 5;");
    assert!(
        folder
            .run(&["diff", formats], "")
            .out
            .contains("Size: 3 -> 5")
    );
    let ran = folder.run(&["diff", "--base", "HEAD~1", "--json", TOY], "");
    let json: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    let change = &json["roots"][0]["records"]["values"][0];
    assert_eq!(
        (ran.status, &change["old"], &change["names"][1]),
        (1, &"2".into(), &"READCTL".into())
    );
    assert!(folder.read(formats).contains("let Size = 5;"));
}

#[test]
fn errors_give_status_2() {
    let folder = Folder::new();
    folder.commit();
    folder.write("new.td", "def A;");
    folder.write("bad.td", "def A : Nope;");
    let cases: [&[&str]; 5] = [
        &["absent.td"],
        &["new.td", "bad.td"],
        &["bad.td", "new.td"],
        &["--base", "nope", TOY],
        &["--base=--output=x", TOY],
    ];
    for args in cases {
        let ran = folder.run(&[&["diff"], args].concat(), "");
        assert!(
            ran.status == 2 && ran.out.is_empty() && ran.err.contains("error"),
            "{args:?}: {}",
            ran.err
        );
    }
    assert!(!folder.path("x").exists());
}

#[test]
fn ignored_files_are_shared_and_new_ones_are_not() {
    let folder = Folder::new();
    folder.write(".gitignore", "build\n");
    folder.write("build/gen.td", "def Generated;");
    folder.write("second/part.td", "def A { int x = 1; }");
    folder.write("root.td", "include \"gen.td\"\ninclude \"part.td\"");
    folder.commit();
    folder.write("first/part.td", "def A { int x = 2; }");
    let ran = folder.run(&["diff", "-Ibuild", "-Ifirst", "-Isecond", "root.td"], "");
    assert_eq!(
        ran.out, "1 record changed:\n  part.td:1  A: x: 1 -> 2\n",
        "{}",
        ran.err
    );
}

#[test]
fn a_new_root_is_named_and_its_library_is_not_listed() {
    let folder = Folder::new();
    folder.write("include/lib.td", "def Library;");
    folder.commit();
    folder.write("own/root.td", "include \"lib.td\"");
    let ran = folder.run(&["diff", "own/root.td"], "");
    let said = "The root own/root.td is new. What it includes from other folders is not listed.\n";
    assert_eq!((ran.status, &*ran.out.replace('\\', "/")), (1, said));
    assert!(
        folder
            .run(&["diff", "--all", "own/root.td"], "")
            .out
            .contains("Library")
    );
}

#[test]
fn two_trees_each_use_their_own_includes() {
    let folder = Folder::new();
    for (tree, value) in [("old", 1), ("new", 2)] {
        folder.write(
            &format!("{tree}/inc/base.td"),
            &format!("defvar v = {value};"),
        );
        folder.write(
            &format!("{tree}/lib/root.td"),
            "include \"base.td\"\ndef A { int x = v; }",
        );
    }
    let cases: [&[&str]; 3] = [
        &["old/lib/root.td", "new/lib/root.td"],
        &["old", "new", "lib/root.td"],
        &["old", "new"],
    ];
    for args in cases {
        let ran = folder.run(&[&["diff", "-Inew/inc"], args].concat(), "");
        assert!(
            ran.out.contains("A: x: 1 -> 2"),
            "{args:?}: {}{}",
            ran.out,
            ran.err
        );
    }
}

#[cfg(unix)]
#[test]
fn links_and_submodules_are_read_as_they_were() {
    let folder = Folder::new();
    folder.write("one.td", "def A { int x = 1; }");
    folder.write("two.td", "def A { int x = 2; }");
    folder.write("sub/part.td", "def B { int x = 3; }");
    folder.write("root.td", "include \"link.td\"\ninclude \"sub/part.td\"");
    std::os::unix::fs::symlink("one.td", folder.path("link.td")).unwrap();
    for args in [
        &["-C", "sub", "init", "-q"][..],
        &["-C", "sub", "add", "."],
        &["-C", "sub", "commit", "-qm", "Step"],
    ] {
        folder.git(args);
    }
    folder.commit();
    std::fs::remove_file(folder.path("link.td")).unwrap();
    std::os::unix::fs::symlink("two.td", folder.path("link.td")).unwrap();
    folder.edit("sub/part.td", "3", "4");
    assert_eq!(
        folder.run(&["diff", "root.td"], "").out,
        "2 records changed:\n  two.td:1  A: x: 1 -> 2\n  part.td:1  B: x: 3 -> 4\n"
    );
}

#[cfg(unix)]
#[test]
fn nothing_that_the_repository_configures_is_run() {
    let folder = Folder::new();
    folder.write(".gitattributes", "*.td filter=mark diff=mark\n");
    folder.commit();
    let mark = format!("touch {}", folder.path("ran").display());
    for key in [
        "core.fsmonitor",
        "core.pager",
        "filter.mark.smudge",
        "filter.mark.clean",
        "diff.mark.textconv",
        "remote.origin.uploadpack",
    ] {
        folder.git(&["config", key, &mark]);
    }
    assert_eq!(folder.run(&["diff", "--base", "HEAD", TOY], "").status, 0);
    // As a partial clone of itself, it would ask that remote for an object that it lacks.
    folder.git(&[
        "config",
        "remote.origin.url",
        &folder.path("").display().to_string(),
    ]);
    folder.git(&["config", "remote.origin.promisor", "true"]);
    assert_eq!(
        folder
            .run(&["diff", "--base", &"1".repeat(40), TOY], "")
            .status,
        2
    );
    assert!(!folder.path("ran").exists());
}

#[test]
fn a_shared_file_is_compared_in_every_root_that_includes_it() {
    let folder = Folder::new();
    folder.write(
        "s.td",
        "class B { int x = 0; }\nmulticlass M { let x = 1 in def a : B; }\n",
    );
    folder.write("r.td", "include \"s.td\"\ndefm A : M;\n");
    folder.write("bad.td", "include \"s.td\"\ndef A : Nope;\n");
    folder.commit();
    folder.edit("s.td", "x = 1", "x = 9");
    let ran = folder.run(&["diff", "s.td"], "");
    assert!(
        ran.status == 1 && ran.out.contains("In 1 root: r.td") && ran.out.contains("x: 1 -> 9"),
        "{}",
        ran.out
    );
    assert!(ran.err.contains("bad.td is not compared"), "{}", ran.err);
}

#[test]
fn the_order_of_named_patterns_is_a_difference() {
    let source = |first: &str, second: &str| {
        format!(
            "def add; class I {{ list<dag> Pattern = [(add)]; }} def {first} : I; def {second} : I; def x{first}; def x{second};"
        )
    };
    check(
        &source("FAST", "SLOW"),
        &source("SLOW", "FAST"),
        expect![[r#"
            No record's values changed.
            1 record moved in the order, which can decide between patterns or change generated code:
              ~ new.td:1  SLOW : I
        "#]],
    );
}

#[test]
fn a_name_that_only_looks_anonymous_is_a_name() {
    let source = |n: u8| {
        format!("def; def; def; def ld_anonymous_{n}; def A {{ string S = \"anonymous_{n}\"; }}")
    };
    check(
        &source(1),
        &source(2),
        expect![[r#"
            1 record renamed:
              new.td:1  ld_anonymous_1 -> ld_anonymous_2
            1 record changed:
              new.td:1  A: S: "anonymous_1" -> "anonymous_2"
        "#]],
    );
}

#[test]
fn each_side_finds_its_own_includes_and_roots() {
    let folder = Folder::new();
    folder.write("inc/c.td", "class Base;");
    folder.write("lib/m.td", "include \"c.td\"\ndef a : Base;");
    folder.write("lib/gone.td", "include \"c.td\"\ndef b : Base;");
    folder.commit();
    folder.git(&["mv", "inc", "headers"]);
    assert_eq!(folder.run(&["diff", "lib/m.td"], "").status, 0);
    folder.git(&["mv", "headers", "inc"]);
    folder.git(&["rm", "-q", "lib/gone.td"]);
    folder.write("lib/new.td", "def c;");
    for (path, said) in [
        ("lib/gone.td", "  b : Base"),
        ("inc/c.td", "  b : Base"),
        ("lib/new.td", "new.td:1  c"),
    ] {
        let ran = folder.run(&["diff", path], "");
        assert!(
            ran.status == 1 && ran.out.contains(said),
            "{path}: {}{}",
            ran.out,
            ran.err
        );
    }
}

#[cfg(unix)]
#[test]
fn a_save_that_cannot_be_written_keeps_the_old_file() {
    let folder = Folder::new();
    folder.write("mine.td", "def Precious;");
    let script = format!(
        "ulimit -f 0; exec '{}' -e 'def Other;' -e ':save! mine.td'",
        crate::TDREPL
    );
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"));
    assert_eq!(folder.read("mine.td"), "def Precious;");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn the_dump_modes_take_a_builds_flags() {
    let folder = Folder::new();
    folder.write("m.td", "include \"c d.td\"\n");
    folder.write("c d.td", "def A;\n");
    let args = [
        "-I.",
        "m.td",
        "--write-if-changed",
        "-no-warn-on-unused-template-args",
        "-o",
        "out",
        "-d",
        "out.d",
    ];
    assert_eq!(folder.run(&args, "").status, 0);
    assert!(
        folder.read("out.d").starts_with("out: ") && folder.read("out.d").ends_with("c\\ d.td\n")
    );
    let old = std::time::SystemTime::UNIX_EPOCH;
    std::fs::File::options()
        .write(true)
        .open(folder.path("out"))
        .unwrap()
        .set_modified(old)
        .unwrap();
    assert_eq!(folder.run(&args, "").status, 0);
    assert_eq!(
        folder.path("out").metadata().unwrap().modified().unwrap(),
        old
    );
}

#[test]
fn a_folder_that_git_ignores_is_not_called_unchanged() {
    let folder = Folder::new();
    folder.write(".gitignore", "made\n");
    folder.commit();
    folder.write("made/a.td", "def A;");
    let ran = folder.run(&["diff", "made"], "");
    assert_eq!(ran.status, 2);
    assert!(ran.err.contains("git ignores `made`"), "{}", ran.err);
}

#[test]
fn a_deleted_folder_can_be_named() {
    let folder = Folder::new();
    folder.write("a/a.td", "def Gone;\n");
    folder.commit();
    std::fs::remove_dir_all(folder.path("a")).unwrap();
    for arguments in [
        &["diff", "a"][..],
        &["diff", "--only", "a"],
        &["diff", "--only", "a/a.td"],
    ] {
        let ran = folder.run(arguments, "");
        assert!(
            ran.status == 1 && ran.out.contains("Gone"),
            "{arguments:?}: {}{}",
            ran.out,
            ran.err
        );
    }
}

#[test]
fn a_root_that_is_left_out_is_not_called_unchanged() {
    let folder = Folder::new();
    folder.write("a/a.td", "def A : Nope;\n");
    folder.commit();
    folder.write("a/a.td", "def A;\n");
    let ran = folder.run(&["diff", "--json"], "");
    assert_eq!(
        (ran.status, &*ran.out),
        (
            2,
            "{\"differs\":false,\"left_out\":[\"a/a.td\"],\"roots\":[]}\n"
        )
    );
}
