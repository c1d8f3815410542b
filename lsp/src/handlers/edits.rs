//! An edit as the client takes it.

use serde_json::{Map, Value, json};
use td_eval::File;
use td_sema::Edit;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::client::Outgoing;
use crate::state::{Answer, Refusal, State};

const VERSIONED_EDITS: &str = "/workspace/workspaceEdit/documentChanges";

/// An edit with the open documents that it changes, at the versions that it is for.
pub struct ClientEdit {
    pub edit: lsp::WorkspaceEdit,
    versions: Vec<(lsp::Uri, i32)>,
}

impl State {
    /// Refuses a buffer that only shows a text, such as that of an old revision.
    pub fn may_edit(&self, file: File) -> Answer<()> {
        match self
            .documents
            .of_file(file)
            .filter(|document| !document.is_editable())
        {
            Some(view) => Err(Refusal::Failed(format!(
                "this `{}:` buffer is no file on disk; edit the file itself",
                view.uri.scheme()
            ))),
            None => Ok(()),
        }
    }

    /// Where the client allows, each open file's edits name its version, so that they cannot land on newer text.
    pub fn client_edit(&self, edit: &Edit) -> Answer<ClientEdit> {
        let mut versioned = Vec::new();
        let mut plain = Map::new();
        let mut versions = Vec::new();
        for (file, part) in edit.parts() {
            self.may_edit(file)?;
            let Some(uri) = self.uri(file) else {
                return Err(Refusal::Failed(format!(
                    "the editor has no name for {}",
                    self.workspace.db().path(file).display()
                )));
            };
            let positions = self.positions(file);
            let edits: Value = part
                .replacements()
                .iter()
                .map(|each| json!({"range": positions.range(each.range), "newText": each.text}))
                .collect();
            let version = self
                .documents
                .of_file(file)
                .map(|document| document.version);
            versioned
                .push(json!({"textDocument": {"uri": uri, "version": version}, "edits": edits}));
            plain.insert(uri.to_string(), edits);
            versions.extend(version.map(|version| (uri, version)));
        }
        let whole = if self.client.has(VERSIONED_EDITS) {
            json!({"documentChanges": versioned})
        } else {
            json!({"changes": plain})
        };
        Ok(ClientEdit {
            edit: serde_json::from_value(whole)
                .map_err(|error| Refusal::Failed(error.to_string()))?,
            versions,
        })
    }

    /// Hands over an edit that took a while. If its text has changed since, an editor that knows
    /// versions drops it, so the user is told. Any other editor would misplace it, so it is refused.
    pub fn hand_over(
        &self,
        what: &str,
        ClientEdit { edit, versions }: ClientEdit,
    ) -> Answer<lsp::WorkspaceEdit> {
        let has_changed = |(uri, version): &(lsp::Uri, i32)| {
            self.documents
                .latest_first()
                .any(|now| now.uri == *uri && now.version != *version)
        };
        if versions.iter().any(has_changed) {
            let reason = "the text changed while it was checked; ask for it again";
            if !self.client.has(VERSIONED_EDITS) {
                return Err(Refusal::Failed(reason.to_owned()));
            }
            self.outbox.send(Outgoing::Warning(format!(
                "{what} no longer fits: {reason}"
            )));
        }
        Ok(edit)
    }
}
