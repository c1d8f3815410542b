//! Requests that answer with something to read.

use serde_json::json;
use td_ide::completion::{self, Completions, NameKind};
use td_ide::doc::{Block, Doc};
use td_ide::expansion;
use td_ide::signature::{self, SignatureHelp};
use td_syntax::{TextRange, TextSize};
use tower_lsp_server::gen_lsp_types as lsp;

use crate::state::{Answer, State};

/// The editor's own command that a lens runs, with the arguments of `tdlsp.expand`.
const SHOW_EXPANSION: &str = "tablegen.showExpansion";

pub fn hover(state: &State, params: lsp::HoverParams) -> Answer<Option<lsp::Hover>> {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    let found = match state.workspace.language(file) {
        td_ide::Language::Cpp => td_ide::cpp::hover(&state.workspace, file, offset),
        _ => td_ide::hover::hover(&state.workspace.view(file), file, offset),
    };
    Ok(found.map(|(range, doc)| lsp::Hover {
        contents: lsp::Contents::MarkupContent(
            state.markup(&doc, "/textDocument/hover/contentFormat"),
        ),
        range: Some(state.positions(file).range(range)),
    }))
}

pub fn completion(
    state: &State,
    params: lsp::CompletionParams,
) -> Answer<Option<lsp::CompletionResponse>> {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    let Completions {
        replaces,
        items,
        incomplete,
    } = completion::complete(&state.workspace.view(file), file, offset);
    let positions = state.positions(file);
    let range = positions.range(replaces);
    let mut shown = Vec::new();
    for (rank, item) in items.into_iter().enumerate() {
        let documentation = (!item.doc.is_empty()).then(|| {
            state.markup(
                &Doc(vec![Block::Prose(item.doc)]),
                "/textDocument/completion/completionItem/documentationFormat",
            )
        });
        shown.push(lsp::CompletionItem {
            kind: Some(item_kind(state, item.kind)),
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            documentation: documentation.map(lsp::Documentation::MarkupContent),
            sort_text: Some(format!("{rank:03}")),
            text_edit: Some(lsp::CompletionItemTextEdit::TextEdit(lsp::TextEdit {
                range,
                new_text: item.label.clone(),
            })),
            additional_text_edits: item
                .include
                .map(|(_, edit)| positions.edits(edit.replacements())),
            label: item.label,
            ..lsp::CompletionItem::default()
        });
    }
    Ok(Some(lsp::CompletionResponse::CompletionList(
        lsp::CompletionList {
            is_incomplete: incomplete,
            items: shown,
            ..lsp::CompletionList::default()
        },
    )))
}

fn item_kind(state: &State, kind: NameKind) -> lsp::CompletionItemKind {
    // A client that lists no kinds knows only the first 18.
    let knows_all = state
        .client
        .get("/textDocument/completion/completionItemKind/valueSet")
        .is_array();
    match kind {
        NameKind::Class => lsp::CompletionItemKind::Class,
        NameKind::Multiclass | NameKind::Operator => lsp::CompletionItemKind::Function,
        NameKind::Record if knows_all => lsp::CompletionItemKind::Constant,
        NameKind::Record => lsp::CompletionItemKind::Value,
        NameKind::Field => lsp::CompletionItemKind::Field,
        NameKind::Argument | NameKind::Variable | NameKind::Operand => {
            lsp::CompletionItemKind::Variable
        }
        NameKind::Type => lsp::CompletionItemKind::Interface,
        NameKind::Keyword => lsp::CompletionItemKind::Keyword,
        NameKind::Text => lsp::CompletionItemKind::Text,
        NameKind::Folder if knows_all => lsp::CompletionItemKind::Folder,
        NameKind::File | NameKind::Folder => lsp::CompletionItemKind::File,
    }
}

pub fn signature_help(
    state: &State,
    params: lsp::SignatureHelpParams,
) -> Answer<Option<lsp::SignatureHelp>> {
    const INFORMATION: &str = "/textDocument/signatureHelp/signatureInformation";
    let (file, offset) = state.cursor(&params.text_document_position_params);
    let Some(SignatureHelp {
        label,
        params,
        active,
        doc,
    }) = signature::signature_help(&state.workspace.view(file), file, offset)
    else {
        return Ok(None);
    };
    let by_offset = state.client.has(&format!(
        "{INFORMATION}/parameterInformation/labelOffsetSupport"
    ));
    let positions = state.positions(file);
    let parameter = |range: &std::ops::Range<usize>| -> lsp::ParameterInformation {
        let label = match by_offset {
            true => lsp::ParameterInformationLabel::Tuple((
                positions.width(&label[..range.start]),
                positions.width(&label[..range.end]),
            )),
            false => lsp::ParameterInformationLabel::String(label[range.clone()].to_owned()),
        };
        lsp::ParameterInformation {
            label,
            documentation: None,
        }
    };
    let information = lsp::SignatureInformation {
        parameters: Some(params.iter().map(parameter).collect()),
        documentation: (!doc.0.is_empty()).then(|| {
            lsp::Documentation::MarkupContent(
                state.markup(&doc, &format!("{INFORMATION}/documentationFormat")),
            )
        }),
        active_parameter: None,
        label,
    };
    let active_parameter = Some(lsp::ActiveParameter::Int(
        active.unwrap_or(params.len()) as u32
    ));
    Ok(Some(lsp::SignatureHelp {
        signatures: vec![information],
        active_signature: Some(0),
        active_parameter,
    }))
}

pub fn inlay_hints(
    state: &State,
    params: lsp::InlayHintParams,
) -> Answer<Option<Vec<lsp::InlayHint>>> {
    let file = state.file(&params.text_document.uri);
    let positions = state.positions(file);
    let hint = |(offset, name): (TextSize, String)| -> lsp::InlayHint {
        lsp::InlayHint {
            position: positions.position(offset),
            label: lsp::Label::String(format!("{name}:")),
            kind: Some(lsp::InlayHintKind::Parameter),
            padding_left: None,
            padding_right: Some(true),
            text_edits: None,
            tooltip: None,
            data: None,
        }
    };
    Ok(Some(
        signature::argument_names(
            &state.workspace.view(file),
            file,
            positions.text_range(params.range),
        )
        .into_iter()
        .map(hint)
        .collect(),
    ))
}

pub fn lenses(state: &State, params: lsp::CodeLensParams) -> Answer<Option<Vec<lsp::CodeLens>>> {
    let file = state.file(&params.text_document.uri);
    let positions = state.positions(file);
    let lens = |(range, count): (TextRange, usize)| -> lsp::CodeLens {
        let range = positions.range(range);
        let arguments = Some(vec![
            json!({"uri": params.text_document.uri, "position": range.start}),
        ]);
        let command = lsp::Command {
            title: td_sema::words::counted(count, "record"),
            tooltip: None,
            command: SHOW_EXPANSION.to_owned(),
            arguments,
        };
        lsp::CodeLens {
            range,
            command: Some(command),
            data: None,
        }
    };
    Ok(Some(
        state
            .with_kept(file, |kept| {
                expansion::defm_counts(
                    &state.workspace.analysis(file).snapshot,
                    file,
                    &mut kept.counts,
                )
            })
            .into_iter()
            .map(lens)
            .collect(),
    ))
}
