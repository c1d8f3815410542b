//! An edit as the client takes it.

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
        let mut whole = lsp::WorkspaceEdit::default();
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
            let edits = part.replacements().iter().map(|each| lsp::TextEdit {
                range: positions.range(each.range),
                new_text: each.text.clone(),
            });
            let version = self
                .documents
                .of_file(file)
                .map(|document| document.version);
            versions.extend(version.map(|version| (uri.clone(), version)));
            if self.client.has(VERSIONED_EDITS) {
                let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
                    version,
                    text_document_identifier: lsp::TextDocumentIdentifier { uri },
                };
                let change = lsp::TextDocumentEdit {
                    text_document,
                    edits: edits.map(lsp::Edit::TextEdit).collect(),
                };
                whole
                    .document_changes
                    .get_or_insert_default()
                    .push(lsp::DocumentChange::TextDocumentEdit(change));
            } else {
                whole
                    .changes
                    .get_or_insert_default()
                    .insert(uri, edits.collect());
            }
        }
        Ok(ClientEdit {
            edit: whole,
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
