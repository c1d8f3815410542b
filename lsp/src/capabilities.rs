//! What the client can do, and what the server tells it in return.

use std::path::PathBuf;

use serde_json::Value;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::client::Refresh;
use crate::handlers::{colours, commands};
use crate::state::State;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColumnEncoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl ColumnEncoding {
    fn named(kind: &lsp::PositionEncodingKind) -> Option<ColumnEncoding> {
        [
            ColumnEncoding::Utf8,
            ColumnEncoding::Utf16,
            ColumnEncoding::Utf32,
        ]
        .into_iter()
        .find(|encoding| encoding.kind() == *kind)
    }

    fn kind(self) -> lsp::PositionEncodingKind {
        match self {
            ColumnEncoding::Utf8 => lsp::PositionEncodingKind::UTF8,
            ColumnEncoding::Utf16 => lsp::PositionEncodingKind::UTF16,
            ColumnEncoding::Utf32 => lsp::PositionEncodingKind::UTF32,
        }
    }

    pub fn width(self, c: char) -> usize {
        match self {
            ColumnEncoding::Utf8 => c.len_utf8(),
            ColumnEncoding::Utf16 => c.len_utf16(),
            ColumnEncoding::Utf32 => 1,
        }
    }
}

#[derive(Clone, Default)]
pub struct Abilities {
    pub encoding: ColumnEncoding,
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
    let general = params.capabilities.general.as_ref();
    let asked = general.and_then(|general| general.position_encodings.as_ref());
    let encoding = asked
        .into_iter()
        .flatten()
        .find_map(ColumnEncoding::named)
        .unwrap_or_default();
    state.client.encoding = encoding;
    state.outbox.shows_progress = state.client.has("/window/workDoneProgress");
    let switched = params
        .initialization_options
        .as_ref()
        .and_then(|options| options.get("switchedRoots"));
    state.workspace.prefer(
        switched
            .and_then(|roots| serde_json::from_value(roots.clone()).ok())
            .unwrap_or_default(),
    );
    state.workspace.set_folders(&folders(params));
    lsp::InitializeResult {
        capabilities: offered(encoding),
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

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

/// Asks to be told before a `.td` file or any folder moves.
fn file_operations() -> lsp::FileOperationOptions {
    let kinds = [
        ("**/*.td", lsp::FileOperationPatternKind::File),
        ("**", lsp::FileOperationPatternKind::Folder),
    ];
    let filter = |(glob, kind): (&str, _)| {
        lsp::FileOperationFilter::new(
            Some("file".to_owned()),
            lsp::FileOperationPattern::new(glob.to_owned(), Some(kind), None),
        )
    };
    lsp::FileOperationOptions {
        will_rename: Some(lsp::FileOperationRegistrationOptions {
            filters: kinds.map(filter).into(),
        }),
        ..Default::default()
    }
}

fn offered(encoding: ColumnEncoding) -> lsp::ServerCapabilities {
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::Incremental),
        save: Some(true.into()),
        ..Default::default()
    };
    let folders = lsp::WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(true.into()),
    };
    let rename = lsp::RenameOptions {
        prepare_provider: Some(true),
        ..Default::default()
    };
    let colours = lsp::SemanticTokensOptions {
        legend: lsp::SemanticTokensLegend {
            token_types: strings(&colours::TYPES),
            token_modifiers: strings(&colours::MODIFIERS),
        },
        range: Some(true.into()),
        full: Some(lsp::SemanticTokensFullDelta { delta: Some(true) }.into()),
        ..Default::default()
    };
    lsp::ServerCapabilities {
        position_encoding: Some(encoding.kind()),
        text_document_sync: Some(sync.into()),
        workspace: Some(lsp::WorkspaceOptions {
            workspace_folders: Some(folders),
            file_operations: Some(file_operations()),
            ..Default::default()
        }),
        definition_provider: Some(true.into()),
        implementation_provider: Some(true.into()),
        references_provider: Some(true.into()),
        document_highlight_provider: Some(true.into()),
        rename_provider: Some(rename.into()),
        linked_editing_range_provider: Some(true.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(lsp::CompletionOptions {
            trigger_characters: Some(strings(&[".", "!", "$", "/", "\""])),
            ..Default::default()
        }),
        signature_help_provider: Some(lsp::SignatureHelpOptions {
            trigger_characters: Some(strings(&["<", "(", ","])),
            ..Default::default()
        }),
        document_symbol_provider: Some(true.into()),
        workspace_symbol_provider: Some(true.into()),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        document_on_type_formatting_provider: Some(lsp::DocumentOnTypeFormattingOptions {
            first_trigger_character: "\n".to_owned(),
            more_trigger_character: None,
        }),
        document_link_provider: Some(Default::default()),
        semantic_tokens_provider: Some(colours.into()),
        inlay_hint_provider: Some(true.into()),
        type_hierarchy_provider: Some(true.into()),
        code_action_provider: Some(crate::handlers::actions::capability().into()),
        code_lens_provider: Some(Default::default()),
        execute_command_provider: Some(lsp::ExecuteCommandOptions {
            commands: strings(&commands::names()),
            ..Default::default()
        }),
        ..Default::default()
    }
}
