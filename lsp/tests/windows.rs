//! Paths and URIs as editors spell them on Windows.
#![cfg(windows)]

mod wire;

use serde_json::json;
use wire::Editor;

const FILES: &[(&str, &str)] = &[
    (
        "Root.td",
        "include \"sub/Base.td\"\r\ninclude \"sub\\\\Other.td\"\r\ndef A : Base, Other;\r\n",
    ),
    ("sub/Base.td", "class Base;\r\n"),
    ("sub/Other.td", "class Other;\r\n"),
];

/// `file:///c%3A/…`, where others write `file:///C:/…`.
fn as_in_vs_code(uri: &str) -> String {
    let (drive, rest) = uri
        .strip_prefix("file:///")
        .unwrap()
        .split_once(':')
        .unwrap();
    format!("file:///{}%3A{rest}", drive.to_lowercase())
}

#[test]
fn an_include_may_have_either_slash() {
    let mut editor = Editor::new(FILES);
    editor.open("Root.td");
    for (name, file) in [("Ba‸se,", "sub/Base.td"), ("Oth‸er;", "sub/Other.td")] {
        let found = editor.request("textDocument/definition", editor.at("Root.td", name));
        assert_eq!(found[0]["uri"], editor.uri(file));
    }
}

#[test]
fn a_buffer_is_its_file_however_the_drive_is_written() {
    let mut editor = Editor::new(FILES);
    let uri = as_in_vs_code(&editor.uri("sub/Base.td"));
    let document = json!({"uri": uri, "languageId": "tablegen", "version": 1, "text": "\r\n\r\nclass Base;\r\n"});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    editor.open("Root.td");
    let found = editor.request("textDocument/definition", editor.at("Root.td", "Ba‸se,"));
    assert_eq!(found[0]["uri"], uri);
    assert_eq!(found[0]["range"]["start"]["line"], 2);
}
