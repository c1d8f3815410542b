//! Rename and linked editing over the wire.

mod wire;

use serde_json::{Value, json};
use wire::Editor;

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn a_rename_is_versioned_and_reaches_a_file_that_is_not_open() {
    let files = [
        ("base.td", "/* 😀 */ class Old;\n"),
        (
            "a.td",
            "include \"base.td\"\ndef a : Old;\ndef b; class Taken;\n",
        ),
    ];
    let mut editor = Editor::with_capabilities(
        &files,
        json!({"workspace": {"workspaceEdit": {"documentChanges": true}}}),
    );
    editor.open("a.td");
    let mut at = editor.at("a.td", "O‸ld");
    assert_eq!(
        editor.request("textDocument/prepareRename", at.clone()),
        range(1, 8, 11)
    );

    at["newName"] = "New".into();
    let changes = editor.request("textDocument/rename", at.clone())["documentChanges"].take();
    assert_eq!(
        changes[0]["textDocument"],
        json!({"uri": editor.uri("base.td"), "version": null})
    );
    assert_eq!(
        changes[0]["edits"],
        json!([{"range": range(0, 15, 18), "newText": "New"}])
    );
    assert!(changes[1]["textDocument"]["version"].is_number());

    at["newName"] = "Taken".into();
    let error = editor.try_request("textDocument/rename", at).unwrap_err();
    assert_eq!(
        error["message"],
        "Cannot rename: there is already a class `Taken`, at a.td:3"
    );
}

#[test]
fn an_operands_class_is_linked_within_its_def_even_if_it_is_half_typed() {
    let source = "def a : I<(ins GP:$x, GP:$y),\n[(f (i32 GP:$x), r.GP:$x, Imm:$x)]>;\ndef b : I<(ins GP:$x)>;\n";
    let mut editor = Editor::new(&[("a.td", source)]);
    editor.open("a.td");
    let mut linked = |piece| {
        let at = editor.at("a.td", piece);
        editor.request("textDocument/linkedEditingRange", at)
    };
    assert_eq!(
        linked("ins GP‸:$x, ")["ranges"],
        json!([range(0, 15, 17), range(1, 9, 11)])
    );
    assert_eq!(linked("G‸P:$y"), Value::Null);
    assert_eq!(linked("ins GP:$‸x, "), Value::Null);
}
