//! The modes that stand in for llvm-tblgen, and files as people save them.

use std::io::Write;
use std::process::{Command, Stdio};

/// The exit status, standard output and standard error, in a folder with these files.
fn tdrepl(files: &[(&str, &[u8])], args: &[&str]) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let output = Command::new(env!("CARGO_BIN_EXE_tdrepl"))
        .args(args)
        .current_dir(folder.path())
        .output()
        .unwrap();
    let written = std::fs::read_to_string(folder.path().join("out.txt")).unwrap_or_default();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap() + &written,
        String::from_utf8(output.stderr).unwrap(),
    )
}

const CLEAN: &str = "// Größe\n#ifndef ONCE\n#define ONCE\ndef A { code C = [{a\nb}]; }\n#endif\n";

#[test]
fn a_file_gives_the_same_records_however_it_was_saved() {
    let records = |content: &[u8]| tdrepl(&[("a.td", content)], &["--print-records", "a.td"]);
    let (_, clean, _) = records(CLEAN.as_bytes());
    assert!(clean.ends_with("def A {\n  code C = [{a\nb}];\n}\n"));
    let utf16: Vec<_> = format!("\u{feff}{CLEAN}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin1: Vec<_> = CLEAN.chars().map(|c| c as u8).collect();
    let saved = [
        (CLEAN.replace('\n', "\r\n").into_bytes(), false),
        (CLEAN.trim_end().into(), false),
        (latin1, false),
        (format!("\u{feff}{CLEAN}").into_bytes(), true),
        (utf16, true),
    ];
    for (content, refused_by_llvm) in saved {
        let (status, out, errors) = records(&content);
        assert_eq!(
            (
                status,
                &out,
                errors.contains("warning: llvm-tblgen refuses")
            ),
            (Some(0), &clean, refused_by_llvm),
            "{errors}"
        );
    }
}

#[test]
fn a_byte_that_is_not_utf8_in_a_string_is_an_error() {
    let (status, _, errors) = tdrepl(
        &[("a.td", b"def A { string S = \"gr\xf6\xdfe\"; }")],
        &["--null-backend", "a.td"],
    );
    assert!(
        status == Some(1)
            && errors.starts_with("a.td:1:20: error: this string holds a byte that is not UTF-8"),
        "{errors}"
    );
}

#[test]
fn with_any_folder_given_includes_are_searched_as_llvm_tblgen_does() {
    let files: &[(&str, &[u8])] = &[
        ("src/a.td", b"include \"b.td\""),
        ("src/b.td", b"#ifdef X\ndef Beside;\n#endif\n"),
        ("lib/b.td", b"def Given;"),
    ];
    assert!(
        tdrepl(files, &["--print-records", "-DX", "src/a.td"])
            .1
            .contains("def Beside")
    );
    assert!(
        tdrepl(files, &["-Ilib", "src/a.td", "-o", "out.txt"])
            .1
            .contains("def Given")
    );
    let (status, out, errors) = tdrepl(files, &["-I", "none", "src/a.td", "-o", "out.txt"]);
    assert!(
        status == Some(1)
            && out.is_empty()
            && errors
                .replace('\\', "/")
                .starts_with("src/a.td:1:9: error: cannot find `b.td`"),
        "{errors}"
    );
}

#[test]
fn an_error_shows_its_source_and_keeps_control_characters_from_the_terminal() {
    let (_, _, errors) = tdrepl(
        &[("a.td", b"class Box;\n\tdef A : Boks; // \x1b[2J\n")],
        &["--null-backend", "a.td"],
    );
    assert_eq!(
        errors,
        "a.td:2:10: error: there is no class `Boks` [unknown-name]\n2 |     def A : Boks; // \\u{1b}[2J\n  |             ^^^^\n"
    );
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdrepl"));
    let mut child = command
        .arg("--print-records")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(b"foreach i = 0...20000 in def A # i;")
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
