//! Code actions over the wire.

mod wire;

use serde_json::{Value, json};
use wire::Editor;

const SOURCE: &str = "class Op { int X = 0; int Y = 0; }\nclass One : Op { let X = 1; let Y = 2; }\ndef A1 : Op { let X = 1; let Y = 2; }\ndef A2 : Op { let X = 1; let Y = 2; }\n";

fn editor(source: &str, capabilities: Value) -> Editor {
    let mut editor = Editor::with_capabilities(&[("a.td", source)], capabilities);
    editor.open("a.td");
    editor
}

fn modern() -> Value {
    json!({
        "workspace": {"workspaceEdit": {"documentChanges": true}},
        "textDocument": {"codeAction": {"disabledSupport": true, "resolveSupport": {"properties": ["edit"]}}},
        "experimental": {"tablegenRename": true},
    })
}

fn actions(editor: &mut Editor, piece: &str, only: Value) -> Vec<Value> {
    let at = editor.at("a.td", piece);
    let range = json!({"start": at["position"], "end": at["position"]});
    let params = json!({"textDocument": at["textDocument"], "range": range, "context": {"diagnostics": [], "only": only}});
    editor
        .request("textDocument/codeAction", params)
        .as_array()
        .unwrap()
        .clone()
}

fn titled(editor: &mut Editor, piece: &str, title: &str) -> Value {
    let all = actions(editor, piece, Value::Null);
    all.iter()
        .find(|action| action["title"] == title)
        .unwrap_or_else(|| panic!("only {all:#?}"))
        .clone()
}

#[test]
fn resolve_gives_an_edit_for_one_version_and_refuses_newer_text() {
    let mut editor = editor(SOURCE, modern());
    let action = titled(&mut editor, "def ‸A", "Use class `One`");
    assert_eq!(action.get("edit"), None);
    let change =
        &editor.request("codeAction/resolve", action.clone())["edit"]["documentChanges"][0];
    assert_eq!(
        change["textDocument"],
        json!({"uri": editor.uri("a.td"), "version": 1})
    );
    assert_eq!(
        [
            &change["edits"][0]["newText"],
            &change["edits"][1]["newText"]
        ],
        ["One", ";"]
    );

    editor.replace("a.td", "def A2", "def C");
    let refusal = editor
        .try_request("codeAction/resolve", action)
        .unwrap_err();
    let said = "Use class `One` was not applied: the text has changed since it was listed; ask for it again";
    assert_eq!(refusal["message"], said);
    editor.wait_until_told(said);
}

#[test]
fn a_client_without_resolve_gets_only_proven_edits() {
    let mut editor = editor(
        &format!("{SOURCE}def T {{ string FilterClass = \"One\"; }}"),
        json!({}),
    );
    let all = actions(&mut editor, "def ‸A", Value::Null);
    let titles: Vec<_> = all
        .iter()
        .map(|action| action["title"].as_str().unwrap())
        .collect();
    assert_eq!(
        titles,
        [
            "Extract class from 2 defs",
            "Move shared lets to an outer let around 2 defs"
        ]
    );
    assert!(
        all.iter()
            .all(|action| action["edit"]["changes"][editor.uri("a.td")].is_array())
    );
    assert_eq!(all[0].get("command"), None);
}

#[test]
fn only_picks_kinds_and_their_subkinds() {
    let mut editor = editor(SOURCE, modern());
    let mut count = |only: Value| actions(&mut editor, "def ‸A", only).len();
    assert_eq!(
        [
            json!(["refactor"]),
            json!(["refactor.extract"]),
            json!(["quickfix", "refactor.ex"])
        ]
        .map(&mut count),
        [4, 1, 0]
    );
}

#[test]
fn extracting_leaves_the_user_renaming_the_class() {
    let mut editor = editor(SOURCE, modern());
    let command = &titled(&mut editor, "def ‸A", "Extract class from 2 defs")["command"];
    assert_eq!(command["command"], "tablegen.rename");
    assert_eq!(
        command["arguments"],
        json!([{"uri": editor.uri("a.td"), "position": {"line": 3, "character": 6}, "name": "ABase"}])
    );
}

#[test]
fn a_full_word_is_a_reason_and_a_stale_constant_a_message() {
    let source =
        "class I<bits<2> mode> { bits<3> TSFlags; let TSFlags{2-1} = mode; }\ndef A : I<4>;\n";
    let mut editor = editor(source, modern());
    let reason = &titled(&mut editor, "I<‸4>", "Widen `mode` to 3 bits")["disabled"]["reason"];
    assert_eq!(
        reason,
        "`TSFlags` is full: it has 3 bits, and `TSFlags{2-1}` would become `TSFlags{3-1}`"
    );

    editor.write("I.h", "enum { ModeShift = 1, ModeMask = 3 << ModeShift };");
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    editor.replace("a.td", "bits<3> TSFlags", "bits<8> TSFlags");
    let command = &titled(
        &mut editor,
        "I<‸4>",
        "Widen `mode` to 3 bits (C++ must follow: ModeMask)",
    )["command"];
    let follow_up = |editor: &mut Editor| {
        editor
            .command(
                command["command"].as_str().unwrap(),
                command["arguments"][0].clone(),
            )
            .unwrap()
    };
    follow_up(&mut editor);
    editor.replace("a.td", "bits<2> mode", "bits<3> mode");
    editor.errors("a.td", 1);
    assert!(
        editor
            .received
            .iter()
            .all(|message| message["method"] != "window/showMessage"),
        "the edit had not landed"
    );
    follow_up(&mut editor);
    let said = "The C++ now disagrees in 1 constant:\nModeMask must become 7 << 1 (I.h:1)";
    editor.wait_until_told(said);
}

#[test]
fn a_missing_include_is_created_only_in_a_folder_that_exists() {
    let source = "include \"new.td\"\ninclude \"../out.td\"\ninclude \"no/where.td\"\n";
    let mut capabilities = modern();
    capabilities["workspace"]["workspaceEdit"]["resourceOperations"] = json!(["create"]);
    let mut editor = editor(source, capabilities);
    let action = titled(&mut editor, "ne‸w.td", "Create `new.td`");
    let change = &editor.request("codeAction/resolve", action)["edit"]["documentChanges"][0];
    assert_eq!(
        (&change["kind"], &change["uri"]),
        (&json!("create"), &json!(editor.uri("new.td")))
    );
    for piece in ["ou‸t.td", "wher‸e.td"] {
        assert!(
            !json!(actions(&mut editor, piece, Value::Null))
                .to_string()
                .contains("Create")
        );
    }
}

#[test]
fn a_view_of_an_old_revision_gets_no_edits() {
    let mut editor = editor(SOURCE, modern());
    let document = json!({"uri": "fugitive:///repo/.git//1234/a.td", "languageId": "tablegen", "version": 1, "text": SOURCE});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    let mut at = editor.at("a.td", "def ‸A");
    at["textDocument"]["uri"] = document["uri"].clone();
    let range = json!({"start": at["position"], "end": at["position"]});
    let listing =
        json!({"textDocument": at["textDocument"], "range": range, "context": {"diagnostics": []}});
    assert_eq!(
        editor.request("textDocument/codeAction", listing),
        json!([])
    );
    at["newName"] = "Z".into();
    assert!(
        editor.try_request("textDocument/rename", at).unwrap_err()["message"]
            .as_str()
            .unwrap()
            .contains("no file on disk")
    );
}
