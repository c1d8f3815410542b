//! The protocol, over the real wire.

mod wire;

use serde_json::{Value, json};
use wire::Editor;

const TARGET: &[(&str, &str)] = &[
    ("T/CMakeLists.txt", "set(LLVM_TARGET_DEFINITIONS T.td)\n"),
    (
        "T/T.td",
        "include \"base/Base.td\"\ninclude \"Ops.td\"\ndef Late : Use<ADDrr>;\n",
    ),
    (
        "T/Ops.td",
        "multiclass Forms<int n> {\n  def rr : Op<n, 1>;\n}\ndefm ADD : Forms<8>;\ndef Own : Use<ADDrr>;\n",
    ),
    (
        "include/base/Base.td",
        "class Op<int width, int cost> { int Width = width; int Cost = cost; }\nclass Use<Op op> { Op Used = op; }\n",
    ),
];
const OPS: &str = "T/Ops.td";
/// Keeps the evaluator busy until it is stopped or meets a limit.
const RUNAWAY: &str =
    "foreach i = 0...9999 in foreach j = 0...9999 in foreach k = 0...9999 in assert 1, \"\";\n";

fn opened() -> Editor {
    let mut editor = Editor::new(TARGET);
    editor.open(OPS);
    editor
}

fn lines(locations: &Value) -> Vec<u64> {
    locations
        .as_array()
        .unwrap()
        .iter()
        .map(|location| location["range"]["start"]["line"].as_u64().unwrap())
        .collect()
}

#[test]
fn an_included_file_needs_no_settings_and_its_errors_come_and_go() {
    let mut editor = opened();
    assert_eq!(editor.errors(OPS, 0), [""; 0]);
    editor.replace(OPS, "Forms<8>", "Forms<\"8\">");
    assert_eq!(
        editor.errors(OPS, 1),
        ["the argument `n` is an `int`, but `\"8\"` is a `string`"]
    );
    editor.replace(OPS, "\"8\"", "9");
    assert_eq!(editor.errors(OPS, 0), [""; 0]);
    assert_eq!(
        lines(&editor.request("textDocument/definition", editor.at(OPS, "<ADD‸rr>"))),
        [1, 3]
    );
}

#[test]
fn an_error_in_a_closed_file_is_published_there_and_taken_back() {
    let mut editor = opened();
    editor.replace(
        OPS,
        "defm ADD : Forms<8>;\ndef Own : Use<ADDrr>;",
        "defm SUB : Forms<8>;",
    );
    assert!(editor.errors("T/T.td", 1)[0].contains("`ADDrr` is not defined"));
    editor.close(OPS);
    assert_eq!(editor.errors("T/T.td", 0), [""; 0]);
}

#[test]
fn a_change_on_disk_is_seen_without_any_notification() {
    let mut editor = opened();
    editor.errors(OPS, 0);
    editor.write(
        "include/base/Base.td",
        "class Op<int width> { int Width = width; }\nclass Use<Op op> { Op Used = op; }\n",
    );
    assert!(editor.errors(OPS, 1)[0].contains("takes 1 template argument"));
}

#[test]
fn positions_follow_the_encoding_that_the_client_prefers() {
    for (encoding, column) in [("utf-8", 17), ("utf-16", 14), ("utf-32", 13)] {
        let mut editor =
            Editor::with_capabilities(&[], json!({"general": {"positionEncodings": [encoding]}}));
        assert_eq!(
            editor.initialized["capabilities"]["positionEncoding"],
            encoding
        );
        editor.open_with("untitled:1", "/*😀é*/ class C;\r\ndef A : C;");
        let found = editor.request("textDocument/definition", editor.at("untitled:1", ": ‸C"));
        assert_eq!(
            found,
            json!([{"uri": "untitled:1", "range": {"start": {"line": 0, "character": column}, "end": {"line": 0, "character": column + 1}}}])
        );
    }
}

#[test]
fn edits_apply_in_order_and_wild_positions_are_clamped() {
    let mut editor = Editor::new(&[]);
    editor.open_with(
        "a.td",
        "def A { int N = 1; }\r\nassert !eq(A.N, 0), \"N is \" # !add(A.N, 0);",
    );
    for n in 1..50 {
        editor.replace("a.td", &format!("= {n};"), &format!("= {};", n + 1));
    }
    assert_eq!(editor.errors("a.td", 1), ["assertion failed: N is 50"]);
    let past = |line: u32| json!({"start": {"line": line, "character": 999}, "end": {"line": line, "character": 999}});
    let changes = json!([{"range": past(0), "text": " def B;"}, {"range": past(99), "text": "\ndef C { int x = B.y; }"}]);
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": {"uri": editor.uri("a.td"), "version": 50}, "contentChanges": changes}),
    );
    assert_eq!(editor.errors("a.td", 2)[1], "`B` has no field `y`");
}

#[test]
fn only_a_cancellation_stops_a_request() {
    let mut editor = Editor::new(&[]);
    editor.open_with("a.td", &format!("def A;\n{}", RUNAWAY.repeat(5)));
    let cancelled = editor.start("textDocument/hover", editor.at("a.td", "def ‸A"));
    editor.notify("$/cancelRequest", json!({"id": cancelled}));
    assert_eq!(editor.finish(cancelled).unwrap_err()["code"], -32800);
    let earlier = editor.start("textDocument/hover", editor.at("a.td", "def ‸A"));
    editor.replace("a.td", &RUNAWAY.repeat(5), "");
    assert_eq!(
        editor.finish(earlier).unwrap()["contents"]["kind"],
        "plaintext"
    );
    assert_eq!(
        editor.request("textDocument/hover", editor.at("a.td", "def ‸A"))["contents"]["kind"],
        "plaintext"
    );
}

#[test]
fn a_slow_request_is_answered_for_the_text_that_it_was_asked_about() {
    let mut editor = Editor::new(&[]);
    editor.open_with(
        "a.td",
        "class Base;\nforeach i = 0...20000 in def d#i : Base;\n",
    );
    let mut params = editor.at("a.td", "class ‸Base");
    params["context"] = json!({"includeDeclaration": false});
    let asked = editor.start("textDocument/references", params);
    editor.replace("a.td", "class Base;", "\n\nclass Other;");
    let found = editor.finish(asked).unwrap();
    assert_eq!(found[0]["range"]["start"]["line"], 1, "{found}");
}

#[test]
fn bad_messages_cost_nothing() {
    let mut editor = opened();
    editor.notify("workspace/unheardOf", json!({}));
    editor.send_bytes("{not json");
    // JavaScript writes half of an emoji like this. It stands for one UTF-16 unit.
    let half = r#"{"textDocument": {"uri": "untitled:1", "languageId": "", "version": 1, "text": "/*\ud83d*/ def A;"}}"#;
    editor.send_bytes(&format!(
        r#"{{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {half}}}"#
    ));
    let outline = editor.request("textDocument/documentSymbol", editor.document("untitled:1"));
    assert_eq!(outline[0]["location"]["range"]["start"]["character"], 6);
    assert_eq!(
        editor
            .try_request("textDocument/unheardOf", json!({}))
            .unwrap_err()["code"],
        -32601
    );
    assert_eq!(
        editor
            .try_request("textDocument/hover", json!({"wrong": 1}))
            .unwrap_err()["code"],
        -32602
    );
    let nowhere = json!({"textDocument": {"uri": editor.uri("missing.td")}, "position": {"line": 9, "character": 9}});
    assert_eq!(editor.request("textDocument/hover", nowhere), Value::Null);
    assert_eq!(
        lines(&editor.request("textDocument/definition", editor.at(OPS, ": ‸Forms"))),
        [0]
    );
}

#[test]
fn exit_and_a_closed_input_end_the_process() {
    let mut editor = opened();
    editor.request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));

    let mut editor = Editor::new(&[]);
    editor.open_with("a.td", &format!("def A;\n{}", RUNAWAY.repeat(5)));
    editor.start("textDocument/hover", editor.at("a.td", "def ‸A"));
    editor.server.stdin.take();
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
}

#[cfg(unix)]
#[test]
fn a_file_that_is_opened_through_a_link_keeps_its_uri() {
    let mut editor = Editor::new(TARGET);
    std::os::unix::fs::symlink(editor.path("T"), editor.path("linked")).unwrap();
    editor.open("linked/Ops.td");
    editor.replace("linked/Ops.td", "Use<ADDrr>", "Use<ADDri>");
    assert!(editor.errors("linked/Ops.td", 1)[0].contains("did you mean `ADDrr`"));
    assert_eq!(
        editor.request(
            "textDocument/definition",
            editor.at("linked/Ops.td", ": ‸Forms")
        )[0]["uri"],
        editor.uri("linked/Ops.td")
    );
}

#[test]
fn the_root_can_be_seen_and_switched() {
    let mut editor = opened();
    editor.write(
        "Other.td",
        "include \"base/Base.td\"\ndef ADDrr;\ninclude \"T/Ops.td\"\n",
    );
    let uri = editor.uri(OPS);
    let root = editor.command("tdlsp.root", json!({"uri": uri})).unwrap();
    assert_eq!(
        (&root["root"], &root["includeDirs"]),
        (
            &json!(editor.path("T/T.td")),
            &json!([editor.path("T"), editor.path("include")])
        )
    );
    editor.notify("textDocument/didSave", editor.document(OPS));
    assert_eq!(
        editor
            .command("tdlsp.roots", json!({"uri": uri}))
            .unwrap()
            .as_array()
            .unwrap()
            .len(),
        2
    );
    editor
        .command(
            "tdlsp.switchRoot",
            json!({"uri": uri, "root": editor.path("Other.td")}),
        )
        .unwrap();
    assert!(editor.errors(OPS, 2)[0].contains("already a def `ADDrr`"));
    assert!(
        editor
            .command(
                "tdlsp.switchRoot",
                json!({"uri": uri, "root": editor.path("include/base/Base.td")})
            )
            .is_err()
    );
}

#[test]
fn the_changes_since_head_include_unsaved_text() {
    let mut editor = opened();
    let argument = json!({"uri": editor.uri(OPS)});
    td_fixture::commit(editor.folder.path());
    assert_eq!(
        editor.command("tdlsp.changes", argument.clone()).unwrap()["text"],
        "No differences.\n"
    );
    editor.replace(OPS, "Forms<8>", "Forms<16>");
    let text = editor.command("tdlsp.changes", argument).unwrap()["text"].to_string();
    assert!(
        text.contains("ADDrr") && text.contains("Width") && text.contains("16"),
        "{text}"
    );
}

#[test]
fn a_mistake_in_the_settings_is_reported_at_its_place() {
    let mut editor = opened();
    editor.write("tablegen.toml", "defines = []\nllvm-verson = 21\n");
    let shown = editor.diagnostics("tablegen.toml", |all| !all.is_empty());
    assert_eq!(
        shown[0]["range"]["start"],
        json!({"line": 1, "character": 0})
    );
}

#[test]
fn every_feature_is_offered_and_answers() {
    let mut editor =
        Editor::with_capabilities(TARGET, json!({"window": {"workDoneProgress": true}}));
    editor.open(OPS);
    let document = editor.document(OPS);
    let whole = json!({"start": {"line": 0, "character": 0}, "end": {"line": 9, "character": 0}});
    let with = |mut params: Value, key: &str, value: Value| {
        params[key] = value;
        params
    };
    let lens = editor.request("textDocument/codeLens", document.clone())[0]["command"].clone();
    assert_eq!(lens["title"], "1 record");
    assert!(
        editor
            .command("tdlsp.expand", lens["arguments"][0].clone())
            .unwrap()["text"]
            .as_str()
            .unwrap()
            .contains("int Width = 8;")
    );
    let item = editor.request(
        "textDocument/prepareTypeHierarchy",
        editor.at(OPS, ": ‸Op<"),
    )[0]
    .clone();
    for (provider, method, params, pointer, expected) in [
        (
            "documentSymbol",
            "textDocument/documentSymbol",
            document.clone(),
            "/1/containerName",
            json!("Forms"),
        ),
        (
            "foldingRange",
            "textDocument/foldingRange",
            document.clone(),
            "/0/endLine",
            json!(1),
        ),
        (
            "semanticTokens",
            "textDocument/semanticTokens/full",
            document.clone(),
            "/data/1",
            json!(11),
        ),
        (
            "inlayHint",
            "textDocument/inlayHint",
            with(document.clone(), "range", whole),
            "/1/label",
            json!("cost:"),
        ),
        (
            "selectionRange",
            "textDocument/selectionRange",
            with(
                document.clone(),
                "positions",
                json!([{"line": 3, "character": 6}]),
            ),
            "/0/parent/range/end/character",
            json!(20),
        ),
        (
            "completion",
            "textDocument/completion",
            editor.at(OPS, "Use<AD‸Drr"),
            "/items/0/label",
            json!("ADDrr"),
        ),
        (
            "signatureHelp",
            "textDocument/signatureHelp",
            editor.at(OPS, "Op<n, ‸1"),
            "/activeParameter",
            json!(1),
        ),
        (
            "documentHighlight",
            "textDocument/documentHighlight",
            editor.at(OPS, "int ‸n"),
            "/1/range/start/line",
            json!(1),
        ),
        (
            "references",
            "textDocument/references",
            with(
                editor.at(OPS, "defm ‸ADD"),
                "context",
                json!({"includeDeclaration": false}),
            ),
            "/1/uri",
            json!(editor.uri("T/T.td")),
        ),
        (
            "documentLink",
            "textDocument/documentLink",
            editor.document("T/T.td"),
            "/1/target",
            json!(editor.uri(OPS)),
        ),
        (
            "workspaceSymbol",
            "workspace/symbol",
            json!({"query": "addrr"}),
            "/0/name",
            json!("ADDrr"),
        ),
        (
            "typeHierarchy",
            "typeHierarchy/subtypes",
            json!({"item": item}),
            "/0/name",
            json!("ADDrr"),
        ),
    ] {
        assert!(
            !editor.initialized["capabilities"][format!("{provider}Provider")].is_null(),
            "{provider}"
        );
        let answer = editor.request(method, params);
        assert_eq!(
            answer.pointer(pointer),
            Some(&expected),
            "{method}: {answer}"
        );
    }
    editor.wait(|editor| {
        editor
            .received
            .iter()
            .any(|message| message["params"]["value"]["kind"] == "end")
    });
}

#[test]
fn the_log_names_each_request_evaluation_and_lint_with_its_file() {
    let mut log = tempfile::NamedTempFile::new().unwrap();
    let mut editor =
        Editor::with_server(&[("a.td", "class Spare;\ndef A;\n")], json!({}), |server| {
            server
                .args(["--log", "debug"])
                .stderr(log.reopen().unwrap());
        });
    editor.open("a.td");
    editor.request("textDocument/hover", editor.at("a.td", "def ‸A"));
    editor.diagnostics("a.td", |found| !found.is_empty());
    let text = std::io::read_to_string(&mut log).unwrap();
    for what in ["textDocument/hover", "evaluating", "linting"] {
        let is_it = |line: &str| {
            [what, "a.td", "took"]
                .iter()
                .all(|word| line.contains(word))
        };
        assert!(text.lines().any(is_it), "{what} in {text}");
    }
}
