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
use crate::server::Routes;

pub fn register(routes: Routes) -> Routes {
    routes
        .notification::<DidOpenTextDocumentNotification>(documents::open)
        .notification::<DidChangeTextDocumentNotification>(documents::change)
        .notification::<DidCloseTextDocumentNotification>(documents::close)
        .notification::<DidSaveTextDocumentNotification>(documents::saved)
        .notification::<DidChangeWatchedFilesNotification>(documents::disk_changed)
        .notification::<DidChangeWorkspaceFoldersNotification>(documents::folders_changed)
        .quick::<DefinitionRequest>(navigation::definition)
        .quick::<ImplementationRequest>(navigation::implementations)
        .slow::<ReferencesRequest>(navigation::references)
        .quick::<DocumentHighlightRequest>(navigation::highlights)
        .deferred::<DocumentLinkRequest>(navigation::links)
        .quick::<WorkspaceSymbolRequest>(navigation::workspace_symbols)
        .quick::<TypeHierarchyPrepareRequest>(navigation::hierarchy)
        .quick::<TypeHierarchySupertypesRequest>(navigation::supertypes)
        .quick::<TypeHierarchySubtypesRequest>(navigation::subtypes)
        .quick::<PrepareRenameRequest>(rename::prepare)
        .slow::<RenameRequest>(rename::rename)
        .slow::<WillRenameFilesRequest>(rename::files)
        .quick::<LinkedEditingRangeRequest>(rename::linked)
        .quick::<HoverRequest>(assistance::hover)
        .quick::<CompletionRequest>(assistance::completion)
        .quick::<SignatureHelpRequest>(assistance::signature_help)
        .deferred::<InlayHintRequest>(assistance::inlay_hints)
        .deferred::<CodeLensRequest>(assistance::lenses)
        .deferred::<DocumentSymbolRequest>(structure::outline)
        .deferred::<FoldingRangeRequest>(structure::folds)
        .quick::<SelectionRangeRequest>(structure::selections)
        .quick::<DocumentOnTypeFormattingRequest>(structure::indent)
        .deferred::<SemanticTokensRequest>(colours::full)
        .deferred::<SemanticTokensDeltaRequest>(colours::delta)
        .deferred::<SemanticTokensRangeRequest>(colours::range)
        .request::<CodeActionRequest>(actions::list)
        .slow::<CodeActionResolveRequest>(actions::resolve)
        .request::<ExecuteCommandRequest>(commands::execute)
}
