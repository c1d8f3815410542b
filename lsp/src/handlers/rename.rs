//! Rename and linked editing.

use td_eval::{File, Poll};
use td_ide::refactor::edit::Edit;
use td_ide::refactor::operands;
use td_ide::refactor::proof::Refused;
use td_ide::refactor::rename::{self, Renamable};
use td_syntax::{TextRange, TextSize};
use tower_lsp_server::gen_lsp_types as lsp;

use crate::client::Progress;
use crate::convert::Positions;
use crate::state::{Answer, Refusal, State};

fn refusal(refused: Refused) -> Refusal {
    match refused {
        Refused::Because(reason) => Refusal::Failed(format!("Cannot rename: {reason}")),
        other => other.into(),
    }
}

pub fn prepare(state: &mut State, params: lsp::PrepareRenameParams) -> Answer<Option<lsp::PrepareRenameResult>> {
    let (file, offset): (File, TextSize) = state.cursor(&params.text_document_position_params);
    state.may_edit(file)?;
    let found: Renamable = rename::prepare(&mut state.workspace.analysis(file), file, offset).map_err(refusal)?;
    Ok(Some(lsp::PrepareRenameResult::Range(state.positions(file).range(found.range))))
}

pub fn rename(state: &mut State, params: lsp::RenameParams) -> Answer<Option<lsp::WorkspaceEdit>> {
    let (file, offset): (File, TextSize) = state.cursor(&params.text_document_position_params);
    // The edits of a file that is not open carry no version, so they must be for what is on disk now.
    state.poll(Poll::Everything);
    state.may_edit(file)?;
    let progress: Progress = state.outbox.progress("Renaming");
    let report = |done: usize, total: usize, root: &td_eval::Root| progress.root(done, total, root);
    let edit: Edit = rename::rename(&mut state.workspace, file, offset, &params.new_name, &report).map_err(refusal)?;
    state.workspace_edit(&edit).map(Some)
}

pub fn linked(state: &mut State, params: lsp::LinkedEditingRangeParams) -> Answer<Option<lsp::LinkedEditingRanges>> {
    let (file, offset): (File, TextSize) = state.cursor(&params.text_document_position_params);
    let ranges: Vec<TextRange> = operands::linked_ranges(&state.workspace.analysis(file), file, offset);
    let positions: Positions = state.positions(file);
    Ok((ranges.len() > 1 && state.may_edit(file).is_ok()).then(|| lsp::LinkedEditingRanges {
        ranges: ranges.into_iter().map(|range| positions.range(range)).collect(),
        word_pattern: Some("[A-Za-z0-9_]+".to_owned()),
    }))
}
