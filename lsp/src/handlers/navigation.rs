//! Requests that answer with places.

use td_eval::File;
use td_eval::facts::Role;
use td_ide::completion::NameKind;
use td_ide::definition;
use td_ide::references;
use td_ide::symbols::{self, WorkspaceSymbol};
use td_syntax::TextRange;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::aside::{Finish, finished};
use crate::convert::symbol_kind;
use crate::state::{Answer, State};

pub fn definition(
    state: &State,
    params: lsp::DefinitionParams,
) -> Answer<Option<lsp::DefinitionResponse>> {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    let places = match state.workspace.language(file) {
        td_ide::Language::Cpp => td_ide::cpp::definition(&state.workspace, file, offset),
        _ => definition::definition(&state.workspace.view(file), file, offset),
    };
    let locations: Vec<_> = places
        .into_iter()
        .filter_map(|place| state.location(place))
        .collect();
    Ok(Some(lsp::DefinitionResponse::Definition(
        lsp::Definition::LocationList(locations),
    )))
}

pub fn implementations(
    state: &State,
    params: lsp::ImplementationParams,
) -> Answer<Option<lsp::ImplementationResponse>> {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    let places = td_ide::cpp::implementations(&state.workspace.analysis(file), file, offset);
    let locations = places
        .into_iter()
        .filter_map(|place| state.location(place))
        .collect();
    Ok(Some(lsp::ImplementationResponse::Definition(
        lsp::Definition::LocationList(locations),
    )))
}

pub fn references(
    state: &State,
    params: lsp::ReferenceParams,
) -> Finish<Option<Vec<lsp::Location>>> {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    let progress = state.outbox.progress("Finding references");

    let report = |done: usize, total: usize, root: &td_eval::Root| progress.root(done, total, root);
    let (found, cut_short) =
        references::references(&mut state.workspace.analysis(file), file, offset, &report);
    if let Some(cut_short) = cut_short {
        state.outbox.send(crate::client::Outgoing::Warning(format!(
            "References may be missing: {cut_short}."
        )));
    }
    let wanted = found
        .iter()
        .filter(|reference| params.context.include_declaration || reference.role != Role::Declares);
    finished(Ok(Some(
        wanted
            .filter_map(|reference| state.location(reference.place))
            .collect(),
    )))
}

pub fn highlights(
    state: &State,
    params: lsp::DocumentHighlightParams,
) -> Answer<Option<Vec<lsp::DocumentHighlight>>> {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    let positions = state.positions(file);
    let highlight = |reference: td_sema::usages::Usage| -> lsp::DocumentHighlight {
        let kind = if reference.role == Role::Reads {
            lsp::DocumentHighlightKind::Read
        } else {
            lsp::DocumentHighlightKind::Write
        };
        lsp::DocumentHighlight {
            range: positions.range(reference.place.range),
            kind: Some(kind),
        }
    };
    Ok(Some(
        references::highlights(&mut state.workspace.analysis(file), file, offset)
            .into_iter()
            .map(highlight)
            .collect(),
    ))
}

pub fn links(
    state: &State,
    params: lsp::DocumentLinkParams,
) -> Answer<Option<Vec<lsp::DocumentLink>>> {
    let file = state.file(&params.text_document.uri);
    let includes = definition::include_links(&state.workspace.view(file), file);
    let link = |(range, included): (TextRange, File)| -> lsp::DocumentLink {
        lsp::DocumentLink {
            range: state.positions(file).range(range),
            target: state.uri(included),
            ..lsp::DocumentLink::default()
        }
    };
    Ok(Some(includes.into_iter().map(link).collect()))
}

pub fn information(
    name: String,
    kind: NameKind,
    location: lsp::Location,
    container_name: Option<String>,
) -> lsp::SymbolInformation {
    #[expect(deprecated, reason = "the struct has the field all the same")]
    lsp::SymbolInformation {
        deprecated: None,
        location,
        base_symbol_information: lsp::BaseSymbolInformation {
            name,
            kind: symbol_kind(kind),
            tags: None,
            container_name,
        },
    }
}

pub fn workspace_symbols(
    state: &State,
    params: lsp::WorkspaceSymbolParams,
) -> Answer<Option<lsp::WorkspaceSymbolResponse>> {
    let found = symbols::search(&state.workspace, params.query.trim());
    let convert = |symbol: WorkspaceSymbol| {
        Some(information(
            symbol.name,
            symbol.kind,
            state.location(symbol.place)?,
            Some(symbol.detail).filter(|detail| !detail.is_empty()),
        ))
    };
    Ok(Some(lsp::WorkspaceSymbolResponse::SymbolInformationList(
        found.into_iter().filter_map(convert).collect(),
    )))
}

type HierarchyItems = Answer<Option<Vec<lsp::TypeHierarchyItem>>>;

/// Each item carries the file that the hierarchy began in, so that all of it comes from one root.
fn items(state: &State, symbols: Vec<WorkspaceSymbol>, start: &lsp::Uri) -> HierarchyItems {
    let item = |WorkspaceSymbol {
                    name,
                    kind,
                    place,
                    detail,
                }: WorkspaceSymbol| {
        let lsp::Location { uri, range } = state.location(place)?;
        let data = Some(start.as_str().into());
        Some(lsp::TypeHierarchyItem {
            name,
            kind: symbol_kind(kind),
            tags: None,
            detail: Some(detail),
            uri,
            range,
            selection_range: range,
            data,
        })
    };
    Ok(Some(symbols.into_iter().filter_map(item).collect()))
}

pub fn hierarchy(state: &State, params: lsp::TypeHierarchyPrepareParams) -> HierarchyItems {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    let found = symbols::hierarchy_item(&state.workspace.analysis(file), file, offset);
    items(
        state,
        found.into_iter().collect(),
        &params.text_document_position_params.text_document.uri,
    )
}

fn relatives(
    state: &State,
    item: lsp::TypeHierarchyItem,
    find: fn(&td_eval::Evaluation, &str, NameKind) -> Vec<WorkspaceSymbol>,
) -> HierarchyItems {
    let start = item
        .data
        .and_then(|data| serde_json::from_value(data).ok())
        .unwrap_or(item.uri);
    let analysis = state.workspace.analysis(state.file(&start));
    let found = find(
        &analysis.snapshot,
        &item.name,
        if item.kind == symbol_kind(NameKind::Class) {
            NameKind::Class
        } else {
            NameKind::Record
        },
    );
    items(state, found, &start)
}

pub fn supertypes(state: &State, params: lsp::TypeHierarchySupertypesParams) -> HierarchyItems {
    relatives(state, params.item, symbols::supertypes)
}

pub fn subtypes(state: &State, params: lsp::TypeHierarchySubtypesParams) -> HierarchyItems {
    relatives(state, params.item, symbols::subtypes)
}
