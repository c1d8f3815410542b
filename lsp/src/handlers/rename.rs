//! Rename and linked editing.

use td_refactor::{Refused, rename};
use tower_lsp_server::gen_lsp_types as lsp;

use super::edits::ClientEdit;
use crate::aside::Finish;
use crate::state::{Answer, Refusal, State};

fn refusal(refused: Refused) -> Refusal {
    Refusal::Failed(format!("Cannot rename: {refused}"))
}

pub fn prepare(
    state: &State,
    params: lsp::PrepareRenameParams,
) -> Answer<Option<lsp::PrepareRenameResult>> {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    state.may_edit(file)?;
    let found =
        rename::prepare(&mut state.workspace.analysis(file), file, offset).map_err(refusal)?;
    Ok(Some(lsp::PrepareRenameResult::Range(
        state.positions(file).range(found.range),
    )))
}

pub fn rename(state: &State, params: lsp::RenameParams) -> Finish<Option<lsp::WorkspaceEdit>> {
    let edit = proved(state, &params);
    Box::new(move |state| state.hand_over("The rename", edit?).map(Some))
}

fn proved(state: &State, params: &lsp::RenameParams) -> Answer<ClientEdit> {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    state.may_edit(file)?;
    let progress = state.outbox.progress("Renaming");
    let mut analysis = state.workspace.analysis(file);
    let edit = rename::rename(
        &mut analysis,
        file,
        offset,
        &params.new_name,
        &|done, total, root| progress.root(done, total, root),
    );
    state.client_edit(&edit.map_err(refusal)?)
}

pub fn linked(
    state: &State,
    params: lsp::LinkedEditingRangeParams,
) -> Answer<Option<lsp::LinkedEditingRanges>> {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    let ranges = td_refactor::linked_ranges(&state.workspace.view(file).tree(file), offset);
    if ranges.len() < 2 || state.may_edit(file).is_err() {
        return Ok(None);
    }
    let positions = state.positions(file);
    let ranges = ranges
        .into_iter()
        .map(|range| positions.range(range))
        .collect();
    Ok(Some(lsp::LinkedEditingRanges {
        ranges,
        word_pattern: Some("[A-Za-z0-9_]+".to_owned()),
    }))
}
