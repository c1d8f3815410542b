//! What the client can do, and what the server tells it in return.

use std::path::PathBuf;

use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types as lsp;

use crate::client::Refresh;
use crate::handlers::{colours, commands};
use crate::state::State;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn width(self, c: char) -> usize {
        match self {
            Encoding::Utf8 => c.len_utf8(),
            Encoding::Utf16 => c.len_utf16(),
            Encoding::Utf32 => 1,
        }
    }
}

#[derive(Clone, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    declared: Value,
}

impl Abilities {
    /// A capability by its JSON pointer, such as `/textDocument/hover/contentFormat`.
    pub fn get(&self, capability: &str) -> &Value {
        self.declared.pointer(capability).unwrap_or(&Value::Null)
    }

    pub fn has(&self, capability: &str) -> bool {
        *self.get(capability) == true
    }

    pub fn lists(&self, capability: &str, item: impl Into<Value>) -> bool {
        self.get(capability)
            .as_array()
            .is_some_and(|items| items.contains(&item.into()))
    }

    pub fn refreshes(&self) -> impl Iterator<Item = Refresh> {
        let all = [
            ("semanticTokens", Refresh::Colours),
            ("inlayHint", Refresh::Hints),
            ("codeLens", Refresh::Lenses),
        ];
        all.into_iter()
            .filter(|(name, _)| self.has(&format!("/workspace/{name}/refreshSupport")))
            .map(|(_, what)| what)
    }
}

pub fn initialize(state: &mut State, params: lsp::InitializeParams) -> lsp::InitializeResult {
    state.client.declared = serde_json::to_value(&params.capabilities).unwrap_or_default();
    let known = |name: &Value| -> Option<(Encoding, &str)> {
        [
            (Encoding::Utf8, "utf-8"),
            (Encoding::Utf16, "utf-16"),
            (Encoding::Utf32, "utf-32"),
        ]
        .into_iter()
        .find(|(_, own)| name == own)
    };
    let preferred = state
        .client
        .get("/general/positionEncodings")
        .as_array()
        .and_then(|names| names.iter().find_map(known));
    let (encoding, encoding_name) = preferred.unwrap_or((Encoding::Utf16, "utf-16"));
    state.client.encoding = encoding;
    state.outbox.shows_progress = state.client.has("/window/workDoneProgress");
    state.workspace.set_folders(&folders(params));
    lsp::InitializeResult {
        capabilities: serde_json::from_value(offered(encoding_name)).unwrap_or_default(),
        server_info: Some(lsp::ServerInfo {
            name: "tdlsp".to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        }),
    }
}

fn folders(params: lsp::InitializeParams) -> Vec<PathBuf> {
    let uris: Vec<lsp::Uri> = match params.workspace_folders_initialize_params.workspace_folders {
        Some(lsp::WorkspaceFolders::WorkspaceFolderList(folders)) => {
            folders.into_iter().map(|folder| folder.uri).collect()
        }
        #[expect(
            deprecated,
            reason = "a client without workspace folders sends only this"
        )]
        _ => params.root_uri.into_iter().collect(),
    };
    uris.iter()
        .filter_map(|uri| uri.to_file_path().ok())
        .collect()
}

fn offered(encoding: &str) -> Value {
    json!({
        "positionEncoding": encoding,
        "textDocumentSync": {"openClose": true, "change": 2, "save": true},
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": {"prepareProvider": true},
        "linkedEditingRangeProvider": true,
        "hoverProvider": true,
        "completionProvider": {"triggerCharacters": [".", "!", "$", "/", "\""]},
        "signatureHelpProvider": {"triggerCharacters": ["<", "(", ","]},
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "foldingRangeProvider": true,
        "selectionRangeProvider": true,
        "documentLinkProvider": {},
        "semanticTokensProvider": {"legend": {"tokenTypes": colours::TYPES, "tokenModifiers": colours::MODIFIERS}, "full": true, "range": true},
        "inlayHintProvider": true,
        "typeHierarchyProvider": true,
        "codeActionProvider": crate::handlers::actions::capability(),
        "codeLensProvider": {},
        "executeCommandProvider": {"commands": commands::names()},
    })
}
