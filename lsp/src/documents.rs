//! The editor's open buffers, and the files that URIs stand for.

use std::path::{Path, PathBuf};

use ropey::{Rope, RopeSlice};
use td_eval::File;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::capabilities::Encoding;
use crate::state::State;

pub struct Document {
    pub uri: lsp::Uri,
    pub file: File,
    pub version: i32,
    text: Rope,
}

/// The one that was touched last comes last.
#[derive(Default)]
pub struct Documents(Vec<Document>);

impl Documents {
    pub fn of_file(&self, file: File) -> Option<&Document> {
        self.0.iter().rfind(|document| document.file == file)
    }

    pub fn latest_first(&self) -> impl Iterator<Item = &Document> {
        self.0.iter().rev()
    }

    fn take(&mut self, uri: &lsp::Uri) -> Option<Document> {
        self.0.iter().position(|document| document.uri == *uri).map(|index| self.0.remove(index))
    }
}

impl State {
    /// The file for a URI. A buffer without one, such as `untitled:1`, gets a name in the first
    /// open folder, so that its includes are found there.
    pub fn file(&self, uri: &lsp::Uri) -> File {
        if let Some(document) = self.documents.0.iter().find(|document| document.uri == *uri) {
            return document.file;
        }
        let made_up = || -> PathBuf {
            let name: String =
                uri.as_str()
                    .bytes()
                    .map(|byte| {
                        if byte.is_ascii_alphanumeric() { char::from(byte).to_string() } else { format!("%{byte:02X}") }
                    })
                    .collect();
            self.workspace.project().folders().first().map_or(Path::new(""), PathBuf::as_path).join(name)
        };
        self.workspace.db().file(
            &Some(uri)
                .filter(|uri| uri.scheme() == "file")
                .and_then(|uri| uri.to_file_path().ok())
                .unwrap_or_else(made_up),
        )
    }

    /// The URI by which the editor knows a file, which may lead through a link.
    pub fn uri(&self, file: File) -> Option<lsp::Uri> {
        self.documents.of_file(file).map(|document| document.uri.clone()).or_else(|| {
            lsp::Uri::from_file_path(self.workspace.project().as_opened(self.workspace.db().path(file))).ok()
        })
    }

    fn put(&mut self, document: Document) {
        self.workspace.set_text(document.file, document.text.to_string());
        self.documents.0.push(document);
        self.background.edited();
    }
}

pub fn open(state: &mut State, params: lsp::DidOpenTextDocumentParams) {
    let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
    state.documents.take(&uri);
    state.workspace.poll();
    state.put(Document { file: state.file(&uri), uri, version, text: Rope::from(text) });
}

pub fn change(state: &mut State, params: lsp::DidChangeTextDocumentParams) {
    let Some(mut document) = state.documents.take(&params.text_document.text_document_identifier.uri) else { return };
    for change in params.content_changes {
        match change {
            lsp::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => {
                document.text = Rope::from(whole.text)
            }
            lsp::TextDocumentContentChangeEvent::TextDocumentContentChangePartial(part) => {
                let [start, end]: [usize; 2] = [part.range.start, part.range.end]
                    .map(|position| char_index(&document.text, position, state.client.encoding));
                document.text.remove(start.min(end)..start.max(end));
                document.text.insert(start.min(end), &part.text);
            }
        }
    }
    state.put(Document { version: params.text_document.version, ..document });
}

/// A position past the end of its line means that end, and one past the last line the end of the text.
fn char_index(text: &Rope, position: lsp::Position, encoding: Encoding) -> usize {
    let Some(line): Option<RopeSlice> = text.get_line(position.line as usize) else { return text.len_chars() };
    text.line_to_char(position.line as usize)
        + crate::convert::before_column(line.chars(), position.character, encoding).count()
}

pub fn close(state: &mut State, params: lsp::DidCloseTextDocumentParams) {
    let Some(closed) = state.documents.take(&params.text_document.uri) else { return };
    // The same file can be open under a second URI, through a link.
    match state.documents.of_file(closed.file).map(|other| other.text.to_string()) {
        Some(text) => state.workspace.set_text(closed.file, text),
        None => state.workspace.close(closed.file),
    }
    state.background.changed_elsewhere();
}

pub fn disk_changed<Params>(state: &mut State, _: Params) {
    state.workspace.poll();
    state.workspace.look_again();
    state.background.changed_elsewhere();
}

pub fn folders_changed(state: &mut State, params: lsp::DidChangeWorkspaceFoldersParams) {
    let paths = |folders: &[lsp::WorkspaceFolder]| -> Vec<PathBuf> {
        folders.iter().filter_map(|folder| folder.uri.to_file_path().ok()).collect()
    };
    let (removed, project): (Vec<PathBuf>, &td_project::Project) =
        (paths(&params.event.removed), state.workspace.project());
    let kept =
        project.folders().iter().map(|folder| project.as_opened(folder)).filter(|folder| !removed.contains(folder));
    let folders: Vec<PathBuf> = kept.chain(paths(&params.event.added)).collect();
    state.workspace.set_folders(&folders);
    state.background.changed_elsewhere();
}
