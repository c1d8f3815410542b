//! An edit as the client takes it.

use std::path::Path;

use td_eval::File;
use td_sema::Edit;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::client::Outgoing;
use crate::state::{Answer, Refusal, State};

const VERSIONED_EDITS: &str = "/workspace/workspaceEdit/documentChanges";

const ANNOTATED_EDITS: &str = "/workspace/workspaceEdit/changeAnnotationSupport";
/// The annotation of the replacements that the user is to confirm.
const POSSIBLE: &str = "possible";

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
        self.client_edit_with(edit, &Edit::default())
    }

    /// Whether the client can ask the user about each of some replacements.
    pub fn can_confirm(&self) -> bool {
        self.client.has(VERSIONED_EDITS) && self.client.get(ANNOTATED_EDITS).is_object()
    }

    /// The same, with `possible` replacements for a client that can confirm them.
    pub fn client_edit_with(&self, edit: &Edit, possible: &Edit) -> Answer<ClientEdit> {
        let mut whole = lsp::WorkspaceEdit::default();
        if !possible.is_empty() {
            let annotation = lsp::ChangeAnnotation::new(
                "Possible uses".to_owned(),
                Some(true),
                Some("only a compiler could tell".to_owned()),
            );
            whole.change_annotations = Some([(POSSIBLE.to_owned(), annotation)].into());
        }
        let mut versions = Vec::new();
        for file in edit
            .files()
            .chain(possible.files())
            .collect::<td_sema::OrderedSet<_>>()
        {
            self.may_edit(file)?;
            let uri = self.uri_to_edit(file)?;
            let positions = self.positions(file);
            let edits = positions.edits(edit.replacements(file));
            let annotated = |each| {
                lsp::Edit::AnnotatedTextEdit(lsp::AnnotatedTextEdit::new(POSSIBLE.to_owned(), each))
            };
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
                    edits: edits
                        .into_iter()
                        .map(lsp::Edit::TextEdit)
                        .chain(
                            positions
                                .edits(possible.replacements(file))
                                .into_iter()
                                .map(annotated),
                        )
                        .collect(),
                };
                whole
                    .document_changes
                    .get_or_insert_default()
                    .push(lsp::DocumentChange::TextDocumentEdit(change));
            } else {
                whole.changes.get_or_insert_default().insert(uri, edits);
            }
        }
        Ok(ClientEdit {
            edit: whole,
            versions,
        })
    }

    /// Adds the making of an empty file to an edit.
    pub fn add_creation(
        &self,
        ClientEdit { edit, .. }: &mut ClientEdit,
        path: &Path,
    ) -> Answer<()> {
        let create = lsp::CreateFile {
            uri: self.uri_to_edit(self.workspace.db().file(path))?,
            options: Some(lsp::CreateFileOptions {
                overwrite: Some(false),
                ignore_if_exists: Some(true),
            }),
            annotation_id: None,
        };
        edit.document_changes
            .get_or_insert_default()
            .push(lsp::DocumentChange::CreateFile(create));
        Ok(())
    }

    fn uri_to_edit(&self, file: File) -> Answer<lsp::Uri> {
        let path = self.workspace.db().path(file).display();
        self.uri(file)
            .ok_or_else(|| Refusal::Failed(format!("the editor has no name for {path}")))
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
