//! Piped input, `-e`, and files that are saved meanwhile.

use std::io::Write;

use expect_test::expect;

use crate::{Feed, Folder, TOY};

#[test]
fn goes_on_after_an_error_and_then_fails() {
    let ran = Folder::new()
        .run(&[], "class P<int n> {\n  int Twice = !mul(n, 2);\n}\ndef A : Missing;\ndef A : P<21>;\nA.Twice\n");
    assert_eq!(
        (&*ran.out, ran.status),
        ("def A {\t// P\n  int Twice = 42;\n}\n42\n", 1)
    );
    assert!(
        ran.err.contains("`Missing`") && !ran.err.contains('\x1b'),
        "{}",
        ran.err
    );
}

#[test]
fn unfinished_input_is_an_error() {
    for input in [
        "def A {\n",
        "def A",
        "!add(1,\n",
        "/* open\n",
        "#ifdef A\n",
        "def A { code c = [{\n",
    ] {
        let ran = Folder::new().run(&[], input);
        assert!(
            ran.status == 1 && ran.err.contains("error") && ran.out.is_empty(),
            "{input}: {}",
            ran.err
        );
    }
    assert_eq!(Folder::new().run(&[], "def A\n:type 1\n").out, "int\n");
}

#[test]
fn a_failed_input_leaves_nothing_behind() {
    let ran = Folder::new().run(&[], "def Good; def : Nope;\n:find *\ndef;\n");
    assert_eq!(ran.out, "def anonymous_0 {\n}\n");
}

#[test]
fn an_include_prints_a_count_and_a_def_only_itself() {
    let transcript = Folder::new().transcript(
        &[],
        "include \"examples/toy/ToyCore.td\"\ndef i4 : ValueType<4>;\n",
    );
    let (count, rest) = transcript.split_once('\n').unwrap();
    assert!(count.starts_with("// included 75 records and "), "{count}");
    assert_eq!(rest, "def i4 {\t// ValueType\n  int Size = 4;\n}\n");
}

#[test]
fn an_else_may_come_on_the_next_line() {
    assert_eq!(
        Folder::new()
            .run(&[], "if 0 then { def A; }\r\nelse { def B; }\r\n")
            .out,
        "def B {\n}\n"
    );
}

#[test]
fn json_is_one_line_for_each_input() {
    expect![[r#"
        {"type":"bits<2>","value":[0,1]}
        {"records":[{"ancestors":[],"fields":{"s":"x"},"name":"A"}]}
        {"errors":[{"code":"unknown-name","column":1,"end_column":2,"end_line":1,"file":"<input>","line":1,"message":"`B` is not defined","related":[],"severity":"error"}]}
        {"names":["A"]}
        {"type":"list<{}>"}
    "#]]
        .assert_eq(&Folder::new().run(&["--json"], "0b10\ndef A { string s = \"x\"; }\nB\n:find A\n:type [A]\n").out);
}

#[test]
fn text_cannot_steer_the_terminal() {
    let folder = Folder::new();
    folder.write("a.td", "def A { string s = \"\x1b[2J\"; }");
    assert_eq!(
        folder.run(&["a.td", "-e", "A.s"], "").out,
        "\"\\u{1b}[2J\"\n"
    );
}

#[test]
fn an_included_file_loads_its_root() {
    let ran = Folder::new().run(&["examples/toy/ToyFormats.td", "-e", "ADDrr.Size"], "");
    assert_eq!((&*ran.out, ran.status), ("4\n", 0));
    assert!(
        ran.err.contains("Toy.td, so that root is loaded"),
        "{}",
        ran.err
    );
}

#[test]
fn a_file_with_errors_can_be_explored() {
    let folder = Folder::new();
    folder.write("a.td", "def Broken : Nope;\ndef Fine { int x = 1; }");
    let ran = folder.run(&["a.td", "-e", "def Mine { int x = Fine.x; }"], "");
    assert_eq!(
        (&*ran.out, ran.status, ran.err.matches("error:").count()),
        ("def Mine {\n  int x = 1;\n}\n", 1, 1)
    );
    assert_eq!(folder.run(&["absent.td", "-e", "1"], "").status, 1);
}

#[test]
fn a_save_takes_effect_and_a_watch_reports_it() {
    let folder = Folder::new();
    let mut child = folder.command(&[TOY]).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut out = Feed::of(child.stdout.take().unwrap());
    let mut err = Feed::of(child.stderr.take().unwrap());
    writeln!(stdin, "def ScalarDomain : Domain<3>;\nMOVE.Size").unwrap();
    out.until("}\n2\n");
    folder.edit(
        "examples/toy/ToyFormats.td",
        "let Size = 2;",
        "let Size = 3;",
    );
    writeln!(stdin, "MOVE.Size\nScalarDomain.Value\n:watch MOVE.Size").unwrap();
    assert_eq!(out.until("= 3\n"), "3\n{ 1, 1 }  // 3\nMOVE.Size = 3\n");
    err.until(
        "reloaded ToyFormats.td: 2 records changed (MOVE, READCTL), 1 class changed (ShortInst)",
    );
    err.until("`def ScalarDomain` is still replaced by an input\n");
    folder.edit(
        "examples/toy/ToyFormats.td",
        "let Size = 3;",
        "let Size = 6;",
    );
    out.until("MOVE.Size = 6\n");
    err.until("reloaded ToyFormats.td: 2 records changed (MOVE, READCTL)");
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn the_working_folder_may_have_any_name() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    for name in [&b"a \"b\" \\n"[..], b"line\nbreak", b"caf\xe9"] {
        let inside = folder.path("").join(std::ffi::OsStr::from_bytes(name));
        // Some file systems refuse a name that is not UTF-8.
        if std::fs::create_dir(&inside).is_ok() {
            let output = folder
                .command(&["-e", "defvar a = 1;", "-e", "a"])
                .current_dir(inside)
                .output()
                .unwrap();
            assert_eq!(
                output.stdout,
                b"1\n",
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
    }
}

#[test]
fn help_version_and_completions() {
    let folder = Folder::new();
    assert!(folder.run(&["--help"], "").out.contains("Examples:"));
    assert_eq!(
        folder.run(&["--version"], "").out,
        format!("tdrepl {}\n", env!("CARGO_PKG_VERSION"))
    );
    assert!(
        folder
            .run(&["completions", "bash"], "")
            .out
            .contains("--print-records")
    );
}

#[test]
fn a_command_is_text_only_inside_a_comment_or_a_code_block() {
    let folder = Folder::new();
    let ran = folder.run(&[], "def A { code c = [{ x }];\n:type 1\n");
    assert_eq!(ran.out, "int\n");
    let ran = folder.run(&[], "/*\n:type 1\n*/\n2\n");
    assert_eq!((ran.out.as_str(), ran.err.as_str()), ("2\n", ""));
}
