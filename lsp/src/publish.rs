//! Sending diagnostics, and knowing which the client has.

use rustc_hash::FxHashMap;
use td_eval::{Diagnostic, File};
use tower_lsp_server::gen_lsp_types as lsp;

use crate::client::Outgoing;
use crate::state::State;

/// More than this in one file help nobody, and slow the editor down.
const MOST_PER_FILE: usize = 500;

/// What was last sent for each file. A file that is open under two URIs has two entries.
#[derive(Default)]
pub struct Published(FxHashMap<File, Vec<lsp::PublishDiagnosticsParams>>);

impl Published {
    pub fn files(&self) -> impl Iterator<Item = File> {
        self.0.keys().copied()
    }
}

impl State {
    /// Sends all of a file's diagnostics for its current version, unless the client has just these.
    pub fn publish(&mut self, file: File, mut diagnostics: Vec<Diagnostic>) {
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        let diagnostics: Vec<_> = diagnostics
            .iter()
            .take(MOST_PER_FILE)
            .map(|found| self.diagnostic(found))
            .collect();
        let open = self
            .documents
            .latest_first()
            .filter(|document| document.file == file);
        let mut addresses: Vec<_> = open
            .map(|document| (document.uri.clone(), Some(document.version)))
            .collect();
        if addresses.is_empty() && !diagnostics.is_empty() {
            addresses.extend(self.uri(file).map(|uri| (uri, None)));
        }
        let new: Vec<_> = addresses
            .into_iter()
            .map(|(uri, version)| lsp::PublishDiagnosticsParams {
                uri,
                version,
                diagnostics: diagnostics.clone(),
            })
            .collect();
        let old = self.published.0.remove(&file).unwrap_or_default();
        if old != new {
            // A client may take two spellings of a URI, such as `c++` and `c%2B%2B`, for one. So the
            // old spelling is cleared first, or that would clear the new one.
            for gone in old
                .into_iter()
                .filter(|old| new.iter().all(|new| new.uri != old.uri))
            {
                // After a link has been pointed elsewhere, the URI is another file's.
                if self
                    .documents
                    .latest_first()
                    .all(|document| document.uri != gone.uri)
                {
                    self.outbox
                        .send(Outgoing::Diagnostics(lsp::PublishDiagnosticsParams {
                            uri: gone.uri,
                            version: None,
                            diagnostics: Vec::new(),
                        }));
                }
            }
            for params in &new {
                self.outbox.send(Outgoing::Diagnostics(params.clone()));
            }
        }
        if !new.is_empty() {
            self.published.0.insert(file, new);
        }
    }
}
