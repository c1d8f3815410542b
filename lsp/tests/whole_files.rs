//! The answers about a whole file, which are put together from what earlier versions gave.

mod wire;

use serde_json::{Value, json};
use wire::Editor;

const FILE: &str = "a.td";
const TEXT: &str = "// One.
// Two.
class Op<int n> {
  int N = n;
}
multiclass Forms<int n> {
  def rr : Op<n>;
}
let N = 2 in {
  defm ADD : Forms<1>;
  def Lone : Op<3> {
    int More = 1;
  }
}
defm SUB : Forms<2>;
def Use { Op o = ADDrr; }
";
const EDITS: [(&str, &str); 6] = [
    ("// One.", "\n// One."),
    ("  def rr", "  def ri : Op<0>;\n  def rr"),
    ("def Lone :", "def  Alone\n    :"),
    ("defm ADD", "defvar ADDrr = SUB;\n  defm MUL"),
    ("class Op", "clas Op"),
    ("clas Op", "class Op"),
];

fn answers(editor: &mut Editor) -> [Value; 3] {
    ["documentSymbol", "foldingRange", "codeLens"]
        .map(|method| editor.request(&format!("textDocument/{method}"), editor.document(FILE)))
}

#[test]
fn after_edits_they_are_those_of_a_file_just_opened() {
    let mut editor = Editor::new(&[(FILE, TEXT)]);
    editor.open(FILE);
    for (old, new) in EDITS {
        answers(&mut editor);
        let before = editor.request("textDocument/semanticTokens/full", editor.document(FILE));
        editor.replace(FILE, old, new);
        let edited = answers(&mut editor);
        let mut params = editor.document(FILE);
        params["previousResultId"] = before["resultId"].clone();
        let delta = editor.request("textDocument/semanticTokens/full/delta", params);
        let mut colours = before["data"].as_array().unwrap().clone();
        let edit = &delta["edits"][0];
        let [start, count] =
            ["start", "deleteCount"].map(|key| edit[key].as_u64().unwrap() as usize);
        colours.splice(
            start..start + count,
            edit["data"].as_array().unwrap().clone(),
        );

        let text = editor.text(FILE).to_owned();
        editor.close(FILE);
        editor.open_with(FILE, &text);
        assert_eq!(edited, answers(&mut editor), "{new}");
        let fresh = editor.request("textDocument/semanticTokens/full", editor.document(FILE));
        assert_eq!(json!(colours), fresh["data"], "{new}");
    }
}

#[test]
fn one_that_is_asked_before_an_edit_is_for_the_text_before_it() {
    let mut editor = Editor::new(&[(FILE, TEXT)]);
    editor.open(FILE);
    let outline = editor.start("textDocument/documentSymbol", editor.document(FILE));
    editor.replace(FILE, "def Use", "def Later");
    assert!(
        editor
            .finish(outline)
            .unwrap()
            .to_string()
            .contains("\"Use\"")
    );
}

#[test]
fn colours_that_the_client_has_lost_are_sent_whole() {
    let mut editor = Editor::new(&[(FILE, TEXT)]);
    editor.open(FILE);
    let mut params = editor.document(FILE);
    params["previousResultId"] = json!("7");
    let answer = editor.request("textDocument/semanticTokens/full/delta", params);
    assert!(!answer["data"].as_array().unwrap().is_empty());
}
