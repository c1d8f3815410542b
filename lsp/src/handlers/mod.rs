//! One function for each request, and one line that registers it.

pub mod actions;
mod assistance;
pub mod colours;
pub mod commands;
mod edits;
mod navigation;
mod rename;
mod structure;

use tower_lsp_server::gen_lsp_types::*;

use crate::documents;
use crate::queue::Effect;
use crate::server::Routes;

pub fn register(routes: Routes) -> Routes {
    routes
        .notification::<DidOpenTextDocumentNotification>(Effect::Waits, documents::open)
        .notification::<DidChangeTextDocumentNotification>(Effect::Overtakes, documents::change)
        .notification::<DidCloseTextDocumentNotification>(Effect::Waits, documents::close)
        .notification::<DidSaveTextDocumentNotification>(Effect::Waits, documents::saved)
        .notification::<DidChangeWatchedFilesNotification>(Effect::Waits, documents::disk_changed)
        .notification::<DidChangeWorkspaceFoldersNotification>(Effect::Waits, documents::folders_changed)
        .request::<DefinitionRequest>(navigation::definition)
        .request::<ReferencesRequest>(navigation::references)
        .request::<DocumentHighlightRequest>(navigation::highlights)
        .request::<DocumentLinkRequest>(navigation::links)
        .request::<WorkspaceSymbolRequest>(navigation::workspace_symbols)
        .request::<TypeHierarchyPrepareRequest>(navigation::hierarchy)
        .request::<TypeHierarchySupertypesRequest>(navigation::supertypes)
        .request::<TypeHierarchySubtypesRequest>(navigation::subtypes)
        .request::<PrepareRenameRequest>(rename::prepare)
        .request::<RenameRequest>(rename::rename)
        .request::<LinkedEditingRangeRequest>(rename::linked)
        .request::<HoverRequest>(assistance::hover)
        .request::<CompletionRequest>(assistance::completion)
        .request::<SignatureHelpRequest>(assistance::signature_help)
        .request::<InlayHintRequest>(assistance::inlay_hints)
        .request::<CodeLensRequest>(assistance::lenses)
        .request::<DocumentSymbolRequest>(structure::outline)
        .request::<FoldingRangeRequest>(structure::folds)
        .request::<SelectionRangeRequest>(structure::selections)
        .request::<SemanticTokensRequest>(colours::full)
        .request::<SemanticTokensRangeRequest>(colours::range)
        .request::<CodeActionRequest>(actions::list)
        .request::<CodeActionResolveRequest>(actions::resolve)
        .request::<ExecuteCommandRequest>(commands::execute)
}
