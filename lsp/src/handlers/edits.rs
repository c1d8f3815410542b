//! An edit as the client takes it.

use serde_json::{Map, Value, json};
use td_eval::File;
use td_ide::refactor::edit::Edit;
use td_ide::refactor::proof::Refused;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::convert::Positions;
use crate::state::{Answer, Refusal, State};

impl From<Refused> for Refusal {
    fn from(refused: Refused) -> Refusal {
        match refused {
            Refused::Interrupted => Refusal::Interrupted,
            Refused::Because(reason) => Refusal::Failed(reason),
        }
    }
}

impl State {
    /// Refuses a buffer that only shows a text, such as that of an old revision.
    pub fn may_edit(&self, file: File) -> Answer<()> {
        match self.documents.of_file(file).filter(|document| !document.is_editable()) {
            Some(view) => Err(Refusal::Failed(format!(
                "this `{}:` buffer is no file on disk; edit the file itself",
                view.uri.scheme()
            ))),
            None => Ok(()),
        }
    }

    /// Where the client allows, each open file's edits name its version, so that they cannot land on newer text.
    pub fn workspace_edit(&self, edit: &Edit) -> Answer<lsp::WorkspaceEdit> {
        let (mut versioned, mut plain): (Vec<Value>, Map<String, Value>) = (Vec::new(), Map::new());
        for file in edit.files() {
            self.may_edit(file)?;
            let nameless = || -> Refusal {
                Refusal::Failed(format!("the editor has no name for {}", self.workspace.db().path(file).display()))
            };
            let (uri, edits): (lsp::Uri, Value) = (self.uri(file).ok_or_else(nameless)?, self.text_edits(edit, file));
            let version: Option<i32> = self.documents.of_file(file).map(|document| document.version);
            versioned.push(json!({"textDocument": {"uri": uri, "version": version}, "edits": edits}));
            plain.insert(uri.to_string(), edits);
        }
        let whole: Value = match self.client.has("/workspace/workspaceEdit/documentChanges") {
            true => json!({"documentChanges": versioned}),
            false => json!({"changes": plain}),
        };
        serde_json::from_value(whole).map_err(|error| Refusal::Failed(error.to_string()))
    }

    fn text_edits(&self, edit: &Edit, file: File) -> Value {
        let positions: Positions = self.positions(file);
        let edits = edit.replacements(file).iter();
        edits.map(|each| json!({"range": positions.range(each.range), "newText": each.text})).collect()
    }
}
