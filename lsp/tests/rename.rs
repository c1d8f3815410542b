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

const BACK_END: [(&str, &str); 2] = [
    (
        "T.td",
        "class Instruction { string Namespace = \"T\"; }\ndef MOVE : Instruction;\n",
    ),
    (
        "Uses.cpp",
        "int a = T::MOVE;\n#define ID(X) T::MO##X\nint b = ID(VE);\n",
    ),
];

fn rename_move(capabilities: Value) -> (Editor, Value) {
    let mut editor = Editor::with_capabilities(
        &BACK_END,
        json!({"workspace": {"workspaceEdit": capabilities}}),
    );
    editor.open("T.td");
    let mut at = editor.at("T.td", "MO‸VE");
    at["newName"] = "MOVED".into();
    let edit = editor.request("textDocument/rename", at);
    (editor, edit)
}

#[test]
fn a_possible_use_is_confirmed_where_the_client_can_ask() {
    let (_, edit) = rename_move(json!({"documentChanges": true, "changeAnnotationSupport": {}}));
    assert_eq!(
        edit["changeAnnotations"]["possible"]["needsConfirmation"],
        true
    );
    assert_eq!(
        edit["documentChanges"][1]["edits"],
        json!([
            {"range": range(0, 11, 15), "newText": "MOVED"},
            {"range": range(2, 11, 13), "newText": "VED", "annotationId": "possible"},
        ])
    );
}

#[test]
fn a_possible_use_is_listed_where_it_cannot() {
    let (mut editor, edit) = rename_move(json!({"documentChanges": true}));
    assert_eq!(
        edit["documentChanges"][1]["edits"],
        json!([{"range": range(0, 11, 15), "newText": "MOVED"}])
    );
    let said = "The rename leaves 1 possible use in C++ for you to check: Uses.cpp:3.";
    editor.wait_until_told(said);
}

#[test]
fn a_cpp_buffer_gets_only_definition_and_hover() {
    let mut editor = Editor::new(&BACK_END);
    editor.open("Uses.cpp");
    let at = editor.at("Uses.cpp", "T::MO‸VE");
    assert_eq!(
        editor.request("textDocument/definition", at.clone())[0]["range"],
        range(1, 4, 8)
    );
    assert!(editor.request("textDocument/hover", at.clone()).is_object());
    for method in ["prepareRename", "completion", "documentSymbol"] {
        assert_eq!(
            editor.request(&format!("textDocument/{method}"), at.clone()),
            Value::Null
        );
    }
}
