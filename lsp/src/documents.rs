//! The editor's open buffers, and the files that URIs stand for.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ropey::Rope;
use td_eval::{File, Poll};
use td_ide::Language;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::capabilities::ColumnEncoding;
use crate::state::State;

#[derive(Clone)]
pub struct Document {
    pub uri: lsp::Uri,
    pub file: File,
    pub version: i32,
    /// The path that it is known by, which may lead through links.
    path: PathBuf,
    text: Rope,
    kept: Arc<Mutex<Kept>>,
}

/// What the answers about a whole document keep for its next version.
#[derive(Default)]
pub struct Kept {
    pub colours: td_ide::highlighting::KeptColours,
    pub items: td_ide::structure::KeptItems,
    pub folds: td_ide::structure::KeptFolds,
    pub counts: td_ide::expansion::KeptCounts,
    /// The colours that the client has, and the number that it knows them by.
    pub sent: (u64, Vec<lsp::SemanticToken>),
}

impl Document {
    /// Whether it is a file, or is to become one. A view of an old revision is neither.
    pub fn is_editable(&self) -> bool {
        matches!(self.uri.scheme(), "file" | "untitled")
    }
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

    /// The same documents, with the files of another database.
    pub fn copy_for(&self, db: &td_eval::Database) -> Documents {
        Documents(
            self.0
                .iter()
                .map(|document| Document {
                    file: db.file(&document.path),
                    ..document.clone()
                })
                .collect(),
        )
    }

    fn take(&mut self, uri: &lsp::Uri) -> Option<Document> {
        self.0
            .iter()
            .position(|document| document.uri == *uri)
            .map(|index| self.0.remove(index))
    }
}

impl State {
    /// The file for a URI.
    pub fn file(&self, uri: &lsp::Uri) -> File {
        match self
            .documents
            .0
            .iter()
            .find(|document| document.uri == *uri)
        {
            Some(document) => document.file,
            None => self.workspace.db().file(&self.path_of(uri)),
        }
    }

    /// Runs `work` with what is kept for a file. Nothing is, unless it is open.
    pub fn with_kept<T>(&self, file: File, work: impl FnOnce(&mut Kept) -> T) -> T {
        let kept = self
            .documents
            .of_file(file)
            .map(|document| document.kept.clone())
            .unwrap_or_default();
        work(&mut td_eval::lock(&kept))
    }

    /// A buffer without a path, such as `untitled:1` or Neovim's `file://`, gets a name in the first
    /// open folder, so that its includes are found there. Only a name that ends in `.td` makes it
    /// one of the project's files, which a rename elsewhere would edit.
    fn path_of(&self, uri: &lsp::Uri) -> PathBuf {
        if let Some(path) = uri
            .to_file_path()
            .ok()
            .filter(|path| uri.scheme() == "file" && path.file_name().is_some())
        {
            return path;
        }
        let mut name = String::new();
        for byte in uri.as_str().bytes() {
            name += &if byte.is_ascii_alphanumeric() {
                char::from(byte).to_string()
            } else {
                format!("%{byte:02X}")
            };
        }
        if uri.scheme() == "untitled" {
            name += ".td";
        }
        self.workspace
            .folders()
            .first()
            .map_or(Path::new(""), PathBuf::as_path)
            .join(name)
    }

    /// The URI by which the editor knows a file, which may lead through a link.
    pub fn uri(&self, file: File) -> Option<lsp::Uri> {
        self.documents
            .of_file(file)
            .map(|document| document.uri.clone())
            .or_else(|| {
                lsp::Uri::from_file_path(
                    self.workspace
                        .project()
                        .as_opened(self.workspace.db(), self.workspace.db().path(file)),
                )
                .ok()
            })
    }

    fn put(&mut self, document: Document) {
        let file = self
            .workspace
            .set_text(&document.path, document.text.to_string());
        self.documents.0.push(Document { file, ..document });
        self.background.edited();
    }

    /// Takes a document's text off its file. The same file can be open under a second URI, through a link.
    fn lift(&mut self, file: File) {
        match self.documents.of_file(file) {
            Some(other) => _ = self.workspace.set_text(&other.path, other.text.to_string()),
            None => self.workspace.close(file),
        }
    }

    /// Takes in the changes on disk, and says whether there were any.
    pub fn poll(&mut self, depth: Poll) -> bool {
        if !self.workspace.poll(depth) {
            return false;
        }
        // A link that is pointed elsewhere takes the buffers that were opened through it along.
        let db = self.workspace.db();
        let moved: Vec<_> = self
            .documents
            .0
            .extract_if(.., |document| db.file(&document.path) != document.file)
            .collect();
        for document in moved {
            self.lift(document.file);
            self.put(document);
        }
        self.background.changed_elsewhere();
        true
    }
}

pub fn open(state: &mut State, params: lsp::DidOpenTextDocumentParams) {
    state.release_database();
    let lsp::TextDocumentItem {
        uri,
        version,
        text,
        language_id,
    } = params.text_document;
    state.documents.take(&uri);
    state.poll(Poll::Quick);
    let file = state.file(&uri);
    state.put(Document {
        file,
        path: state.path_of(&uri),
        uri,
        version,
        text: Rope::from(text),
        kept: Arc::default(),
    });
    match String::from(language_id).as_str() {
        "tablegen" => state.workspace.set_language(file, Language::TableGen),
        "c" | "cpp" => state.workspace.set_language(file, Language::Cpp),
        _ => {}
    }
}

pub fn change(state: &mut State, params: lsp::DidChangeTextDocumentParams) {
    state.release_database();
    let Some(mut document) = state
        .documents
        .take(&params.text_document.text_document_identifier.uri)
    else {
        return;
    };
    for change in params.content_changes {
        match change {
            lsp::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => {
                document.text = Rope::from(whole.text)
            }
            lsp::TextDocumentContentChangeEvent::TextDocumentContentChangePartial(part) => {
                let [start, end] = [part.range.start, part.range.end]
                    .map(|position| char_index(&document.text, position, state.client.encoding));
                document.text.remove(start.min(end)..start.max(end));
                document.text.insert(start.min(end), &part.text);
            }
        }
    }
    state.put(Document {
        version: params.text_document.version,
        ..document
    });
}

/// A position past the end of its line means that end, and one past the last line the end of the text.
fn char_index(text: &Rope, position: lsp::Position, encoding: ColumnEncoding) -> usize {
    let Some(line) = text.get_line(position.line as usize) else {
        return text.len_chars();
    };
    text.line_to_char(position.line as usize)
        + crate::convert::before_column(line.chars(), position.character, encoding).count()
}

pub fn close(state: &mut State, params: lsp::DidCloseTextDocumentParams) {
    state.release_database();
    let Some(closed) = state.documents.take(&params.text_document.uri) else {
        return;
    };
    state.lift(closed.file);
    state.background.changed_elsewhere();
}

pub fn saved(state: &mut State, _: lsp::DidSaveTextDocumentParams) {
    state.poll(Poll::Quick);
}

pub fn disk_changed(state: &mut State, _: lsp::DidChangeWatchedFilesParams) {
    state.poll(Poll::Everything);
}

pub fn folders_changed(state: &mut State, params: lsp::DidChangeWorkspaceFoldersParams) {
    let paths = |folders: &[lsp::WorkspaceFolder]| -> Vec<PathBuf> {
        folders
            .iter()
            .filter_map(|folder| folder.uri.to_file_path().ok())
            .collect()
    };
    let removed = paths(&params.event.removed);
    let mut folders = state.workspace.folders().to_vec();
    folders.retain(|folder| !removed.contains(folder));
    folders.extend(paths(&params.event.added));
    state.workspace.set_folders(&folders);
    state.background.changed_elsewhere();
}
