//! `tdrepl diff` as a reviewer uses it, and anonymous records by what they are.

use expect_test::expect;

use crate::{Folder, TOY};

const SHARED: &str =
    "class Wrap<int n> { int N = n; }\nclass Op<Wrap w> { Wrap W = w; int Size = 4; }\n";

/// Two roots that share their files, in one commit.
fn repository() -> Folder {
    let folder = Folder::new();
    folder.write("lib/base.td", SHARED);
    folder.write("own/ops.td", "include \"../lib/base.td\"\ndef A : Op<Wrap<1>>;\ndef B : Op<Wrap<2>>;\ndef User { Op o = B; }\n");
    for root in ["own/a.td", "own/b.td"] {
        folder.write(root, "include \"ops.td\"\n");
    }
    folder.commit();
    folder
}

#[test]
fn each_change_is_told_once_and_the_rare_one_first() {
    let folder = repository();
    folder.edit("lib/base.td", "Size = 4", "Size = 8");
    folder.edit("own/ops.td", "Wrap<1>", "Wrap<7>");
    expect![[r#"
        2 records changed:
          ops.td:2  A: W: Wrap<1> -> Wrap<7>
          base.td:2  2 Op records: Size: 4 -> 8
            A, B
        1 class changed:
          base.td:2  Op: Size: 4 -> 8
        In 2 roots: own/a.td, own/b.td
    "#]]
    .assert_eq(&folder.run(&["diff"], "").out);
    expect![[r#"
        1 record changed:
          ops.td:2  A: W: Wrap<1> -> Wrap<7>
        In 2 roots: own/a.td, own/b.td
    "#]]
    .assert_eq(&folder.run(&["diff", "--only", "own"], "").out);
    assert_eq!(folder.run(&["diff", "--only", "nowhere"], "").status, 2);
}

#[test]
fn a_range_compares_two_revisions_and_not_the_work_tree() {
    let folder = repository();
    folder.edit("own/ops.td", "Wrap<1>", "Wrap<7>");
    folder.commit();
    folder.edit("own/ops.td", "Wrap<2>", "Wrap<9>");
    for range in ["HEAD~1...HEAD", "HEAD~1..", "HEAD~1..HEAD"] {
        let out = folder.run(&["diff", range], "").out;
        assert!(
            out.contains("Wrap<7>") && !out.contains("Wrap<9>"),
            "{range}: {out}"
        );
    }
    assert_eq!(folder.run(&["diff", "HEAD...HEAD~1"], "").status, 0);
}

#[test]
fn a_rename_is_one_line_and_hides_no_other_change() {
    let folder = repository();
    folder.edit("own/ops.td", "def B : Op<Wrap<2>>", "def C : Op<Wrap<3>>");
    folder.edit("own/ops.td", "o = B", "o = C");
    folder.edit("lib/base.td", "Size", "Bytes");
    expect![[r#"
        1 record renamed:
          ops.td:3  B -> C
        1 field renamed:
          base.td:2  Size -> Bytes
        1 record changed:
          ops.td:3  C: W: Wrap<2> -> Wrap<3>
        In 2 roots: own/a.td, own/b.td
    "#]]
    .assert_eq(&folder.run(&["diff"], "").out);
}

#[test]
fn a_pattern_is_listed_by_what_it_does() {
    expect![[r#"
        ToyInstructions.td:46 (load $address) -> LOAD  ResultInstrs  // anonymous_15
        ToyAssembly.td:5 "load $rd, [$rs1]" -> LOAD  ResultInst  // anonymous_28
    "#]]
    .assert_eq(&Folder::new().run(&[TOY, "-e", ":uses LOAD"], "").out);
}

#[test]
fn a_word_of_another_instruction_says_so() {
    let out = Folder::new()
        .run(&[TOY, "-e", ":encode add r1, r2, r3"], "")
        .out;
    let word = out
        .split_whitespace()
        .find(|word| word.starts_with("0x"))
        .unwrap();
    let decoded = |name: &str| {
        Folder::new()
            .run(&[TOY, "-e", &format!(":decode {name}.Inst {word}")], "")
            .out
    };
    assert!(
        decoded("SUBrr").contains("is not `SUBrr` but `ADDrr`"),
        "{}",
        decoded("SUBrr")
    );
    assert!(!decoded("ADDrr").contains("is not"));
}

#[test]
fn a_rename_is_known_by_its_place() {
    let folder = repository();
    folder.edit(
        "own/ops.td",
        "def User",
        "class Tag;\ndef X : Tag;\ndef Y : Tag;\ndef Plain { int N = 1; }\ndef User",
    );
    folder.commit();
    folder.edit(
        "own/ops.td",
        "def X : Tag;\ndef Y : Tag;\ndef Plain { int N = 1; }",
        "def V : Tag;\ndef W : Tag;\ndef Other { int N = 2; }",
    );
    expect![[r#"
        3 records renamed:
          ops.td:5  X -> V
          ops.td:6  Y -> W
          ops.td:7  Plain -> Other
        1 record changed:
          ops.td:7  Other: N: 1 -> 2
    "#]]
    .assert_eq(&folder.run(&["diff", "own/a.td"], "").out);
}

#[test]
fn a_removed_let_is_shown_where_it_stood() {
    let folder = repository();
    folder.edit("own/ops.td", "def A", "let Size = 2 in def A");
    folder.commit();
    folder.edit("own/ops.td", "let Size = 2 in def A", "def A");
    expect![[r#"
        1 record changed:
          ops.td:2  A: Size: 2 -> 4
    "#]]
    .assert_eq(&folder.run(&["diff", "own/a.td"], "").out);
}
