//! Lints as an editor gets them, and as `tdlsp check` prints them.

mod wire;

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use wire::Editor;

const TWICE: &str = "def Car {\n  bit HasRoof = 1;\n  bit HasRoof = 0;\n}\n";

/// The exit status, the output, and what is said beside it.
fn tdlsp(folder: &Path, args: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_tdlsp"))
        .args(args)
        .current_dir(folder)
        .output()
        .unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

fn check(files: &[(&str, &str)], args: &[&str]) -> (i32, String, String) {
    let folder = td_fixture::folder(files);
    tdlsp(folder.path(), &[&["check"], args].concat())
}

/// `LINE severity code` for each finding, and the lines of its related places.
fn scenario(name: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reports");
    let (_, out, _) = tdlsp(
        &folder,
        &["check", "--format", "json", &format!("{name}.td")],
    );
    let brief = |it: &Value| {
        let related: String = it["related"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!(" {}", it["line"]))
            .collect();
        format!(
            "{} {} {}{related}",
            it["line"],
            it["severity"].as_str().unwrap(),
            it["code"].as_str().unwrap()
        )
    };
    serde_json::from_str::<Vec<Value>>(&out)
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

#[test]
fn reported_slips_are_found() {
    assert_eq!(
        scenario("argument-not-forwarded"),
        ["3 warning unused-template-argument 4"]
    );
    assert_eq!(
        scenario("encoding-overlap"),
        ["4 warning overlapping-bits 3"]
    );
    assert_eq!(
        scenario("field-declared-twice"),
        ["4 warning duplicate-field 2", "6 hint duplicate-field 3"]
    );
    assert_eq!(
        scenario("unused-class"),
        ["2 hint unused-class", "3 hint unused-class"]
    );
    assert_eq!(scenario("outer-let-beats-class"), [""; 0]);
}

#[test]
#[ignore = "needs llvm-tblgen-22"]
fn an_encoding_is_checked_against_an_installed_llvm() {
    assert_eq!(
        scenario_briefly("encoding-operand-name"),
        ["11 error unknown-encoding-operand"]
    );
}

/// The same without the related places, some of which are in the installed LLVM.
fn scenario_briefly(name: &str) -> Vec<String> {
    let brief = |finding: &String| finding.split(' ').take(3).collect::<Vec<_>>().join(" ");
    scenario(name).iter().map(brief).collect()
}

#[test]
#[ignore = "needs llvm-22-dev"]
fn back_ends_are_checked_against_an_installed_llvm() {
    for (name, expected) in [
        (
            "pat-result-unbound",
            &[
                "15 error pattern-name",
                "16 error operand-count",
                "17 error operand-count",
            ][..],
        ),
        ("pattern-type-ambiguous", &["15 error open-type"]),
        ("pattern-type-empty", &["17 error type-contradiction"]),
        ("gisel-subreg-index", &["14 warning unknown-sub-register"]),
        ("type-before-operator", &["15 error syntax"]),
        ("decoding-conflict", &["21 error decoding-conflict"]),
        ("sched-write-twice", &["23 error resources-twice"]),
        ("table-enum-not-identifier", &["4 warning enumerator-name"]),
    ] {
        assert_eq!(scenario_briefly(name), expected, "{name}");
    }
}

#[test]
fn the_example_target_has_no_warning() {
    let (status, out, _) = tdlsp(
        Path::new(env!("CARGO_MANIFEST_DIR")),
        &["check", "--deny-warnings", "../examples/toy"],
    );
    assert_eq!(status, 0, "{out}");
}

#[test]
fn exit_statuses() {
    assert_eq!(check(&[("a.td", TWICE)], &[]).0, 0);
    assert_eq!(check(&[("a.td", TWICE)], &["--deny-warnings"]).0, 1);
    assert_eq!(
        check(
            &[
                ("a.td", TWICE),
                ("tablegen.toml", "lints.duplicate-field = 'error'")
            ],
            &[]
        )
        .0,
        1
    );
    assert_eq!(check(&[("a.td", "def A : Missing;")], &["a.td"]).0, 1);
    assert_eq!(
        check(
            &[("a.td", "#ifdef X\ndef A : Missing;\n#endif\n")],
            &["-DX"]
        )
        .0,
        1
    );
    for misuse in [
        &["absent.td"][..],
        &[],
        &["--format", "xml"],
        &["-D", "A=1"],
    ] {
        let (status, out, err) = check(&[], misuse);
        assert!(
            status == 2 && out.is_empty() && err.starts_with("error: "),
            "{misuse:?}: {err}"
        );
    }
}

#[test]
fn a_file_of_two_roots_is_reported_once() {
    let root = "include \"shared.td\"\n";
    let (_, out, err) = check(&[("a.td", root), ("b.td", root), ("shared.td", TWICE)], &[]);
    assert_eq!(
        out.matches("shared.td:3:7: warning: `HasRoof` is declared twice")
            .count(),
        1,
        "{out}"
    );
    assert_eq!(err, "3 files in 2 roots: 0 errors, 1 warning, 0 hints\n");
}

#[test]
fn text_cannot_end_an_annotation() {
    let (_, out, _) = check(
        &[("a,b.td", "assert 0, \"5%\\n::error::x\";")],
        &["--format", "github"],
    );
    assert!(
        out.starts_with("::error file=a%2Cb.td,line=1,") && out.ends_with("5%25%0A::error::x\n"),
        "{out}"
    );
    assert_eq!(out.lines().count(), 1);
}

#[test]
fn help_and_completions() {
    assert!(
        tdlsp(Path::new("."), &["check", "--help"])
            .1
            .contains("overridden-let")
    );
    assert!(
        tdlsp(Path::new("."), &["completions", "bash"])
            .1
            .contains("--deny-warnings")
    );
}

#[test]
fn a_finding_stays_through_an_error_and_goes_when_mended() {
    let mut editor = Editor::new(&[("a.td", TWICE)]);
    editor.open("a.td");
    let shown = editor.diagnostics("a.td", |all| !all.is_empty());
    assert_eq!(
        (&shown[0]["code"], &shown[0]["severity"]),
        (&json!("duplicate-field"), &json!(2))
    );
    editor.replace("a.td", "def Car", "def A : Missing;\ndef Car");
    let first = editor.diagnostics("a.td", |_| true);
    assert_eq!(
        first
            .iter()
            .map(|it| &it["range"]["start"]["line"])
            .collect::<Vec<_>>(),
        [0, 3]
    );
    editor.replace("a.td", " : Missing", "");
    editor.replace("a.td", "bit HasRoof = 0", "let HasRoof = 1");
    editor.diagnostics("a.td", |all| all.is_empty());
}

#[test]
fn check_fails_when_the_build_would() {
    let unknown: String = (0..20)
        .map(|index| format!("def p{index} {{ int N = missing{index}; }}\n"))
        .collect();
    assert_eq!(
        check(
            &[
                ("main.td", "include \"parts.td\"\n"),
                ("parts.td", &unknown)
            ],
            &[]
        )
        .0,
        1
    );
    assert_eq!(check(&[("main.td", &unknown)], &[]).0, 1);
    let cmake = (
        "CMakeLists.txt",
        "set(LLVM_TARGET_DEFINITIONS one.td)\nset(LLVM_TARGET_DEFINITIONS two.td)\n",
    );
    assert_eq!(
        check(&[cmake, ("one.td", ""), ("unbuilt.td", &unknown)], &[]).0,
        0
    );

    let shared = [
        cmake,
        ("shared.td", "class C;\n"),
        ("one.td", "include \"shared.td\"\n"),
        ("two.td", "include \"shared.td\"\ndef a : C, Old;\n"),
    ];
    assert_eq!(check(&shared, &["shared.td"]).0, 1);
    assert_eq!(
        check(
            &[
                cmake,
                ("one.td", "def a : C;\n"),
                ("two.td", "class C;\ninclude \"one.td\"\n")
            ],
            &[]
        )
        .0,
        1
    );
}

#[test]
fn an_include_folder_adds_to_the_search() {
    let files = [
        (
            "src/m.td",
            "include \"near.td\"\ninclude \"far.td\"\ndef a : N, F;\n",
        ),
        ("src/near.td", "class N;"),
        ("a/far.td", ""),
        ("b/far.td", "class F;"),
    ];
    assert_eq!(check(&files, &["src/m.td", "-I", "b"]).0, 0);
}

#[test]
fn an_error_in_an_included_file_marks_the_include() {
    let mut editor = Editor::new(&[
        ("a.td", "def A;\ninclude \"b.td\"\n"),
        ("b.td", "include \"c.td\"\n"),
        ("c.td", "def : X;\ndef : Y;\n"),
    ]);
    editor.open("a.td");
    let shown = editor.diagnostics("a.td", |all| !all.is_empty());
    assert_eq!(shown[0]["range"]["start"]["line"], 1);
    assert_eq!(
        shown[0]["message"],
        "2 errors in included files, the first at c.td:1: there is no class `X`"
    );
    // Once that file is open, it shows them itself.
    editor.open("c.td");
    editor.errors("a.td", 0);
    editor.close("c.td");
    editor.errors("a.td", 1);
}

#[test]
fn a_deleted_file_is_missed_though_its_tab_is_open() {
    let mut editor = Editor::new(&[("a.td", "include \"b.td\"\n"), ("b.td", "")]);
    editor.open("a.td");
    editor.open("b.td");
    editor.errors("b.td", 0);
    std::fs::remove_file(editor.path("b.td")).unwrap();
    assert!(editor.errors("a.td", 1)[0].contains("`b.td` has been deleted"));
}

#[test]
fn an_expansion_is_found_again_by_its_key() {
    let source = "multiclass M { def r; }\ndefm A : M;\ndefm B : M;\n";
    let mut editor = Editor::new(&[("a.td", source)]);
    editor.open("a.td");
    let mut place = json!({"uri": editor.uri("a.td"), "position": {"line": 1, "character": 5}});
    place["key"] = editor.command("tdlsp.expand", place.clone()).unwrap()["key"].clone();
    editor.replace("a.td", "defm A : M;\n", "");
    assert_eq!(
        editor.command("tdlsp.expand", place.clone()).unwrap(),
        Value::Null
    );
    editor.replace("a.td", "defm B : M;\n", "defm B : M;\ndefm A : M ;\n");
    let found = editor.command("tdlsp.expand", place).unwrap();
    assert_eq!(
        (&found["title"], &found["range"]["start"]["line"]),
        (&json!("A"), &json!(2))
    );
}
