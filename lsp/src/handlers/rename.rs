//! Rename, of a symbol or a file, and linked editing.

use td_eval::{Database, Location};
use td_refactor::Refused;
use td_refactor::moving::{self, Moved};
use td_refactor::rename::{self, Renamed};
use td_sema::words::{counted, some_of};
use td_sema::{OrderedSet, place_label};
use tower_lsp_server::gen_lsp_types as lsp;

use super::edits::ClientEdit;
use crate::aside::Finish;
use crate::client::Outgoing;
use crate::state::{Answer, Refusal, State};

/// How many places a message names.
const MOST_PLACES_SHOWN: usize = 12;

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
    hand_over("The rename", proved(state, &params))
}

/// Hands over an edit, and says what it leaves to the user.
fn hand_over(
    what: &'static str,
    found: Answer<(ClientEdit, Vec<Outgoing>)>,
) -> Finish<Option<lsp::WorkspaceEdit>> {
    Box::new(move |state| {
        let (edit, messages) = found?;
        let edit = state.hand_over(what, edit)?;
        for message in messages {
            state.outbox.send(message);
        }
        Ok(Some(edit))
    })
}

fn proved(state: &State, params: &lsp::RenameParams) -> Answer<(ClientEdit, Vec<Outgoing>)> {
    let (file, offset) = state.cursor(&params.text_document_position_params);
    state.may_edit(file)?;
    let progress = state.outbox.progress("Renaming");
    let mut analysis = state.workspace.analysis(file);
    let report = |done, total, root: &td_eval::Root| progress.root(done, total, root);
    let Renamed {
        edit,
        mut possible,
        mut unfollowed,
        note,
    } = rename::rename(&mut analysis, file, offset, &params.new_name, &report).map_err(refusal)?;
    if !state.can_confirm() {
        for (file, part) in std::mem::take(&mut possible).parts() {
            unfollowed.extend(part.replacements().iter().map(|each| Location {
                file,
                range: each.range,
            }));
        }
    }
    let mut messages = Vec::from_iter(note.map(|note| Outgoing::Warning(note.to_owned())));
    messages.extend(left_behind(state.workspace.db(), unfollowed));
    Ok((state.client_edit_with(&edit, &possible)?, messages))
}

/// The warning about the places that may be uses and are not edited, and if it cannot hold them all, their list for the log.
fn left_behind(db: &Database, mut places: Vec<Location>) -> Vec<Outgoing> {
    places.sort_by_key(|place| (db.path(place.file), place.range.start()));
    let labels = Vec::from_iter(
        places
            .iter()
            .map(|&place| place_label(db, place))
            .collect::<OrderedSet<_>>(),
    );
    if labels.is_empty() {
        return Vec::new();
    }
    let warning = format!(
        "The rename leaves {} in C++ for you to check: {}.",
        counted(labels.len(), "possible use"),
        some_of(&labels, MOST_PLACES_SHOWN)
    );
    if labels.len() <= MOST_PLACES_SHOWN {
        return vec![Outgoing::Warning(warning)];
    }
    let line = |place: &Location| {
        format!(
            "{}:{}",
            db.path(place.file).display(),
            db.text(place.file).line_of(place.range.start()) + 1
        )
    };
    let lines = Vec::from_iter(places.iter().map(line).collect::<OrderedSet<_>>());
    vec![
        Outgoing::Log(format!("Possible uses:\n{}", lines.join("\n"))),
        Outgoing::Warning(format!("{warning} The server's log has them all.")),
    ]
}

/// The includes that must change before some files or folders move.
pub fn files(state: &State, params: lsp::RenameFilesParams) -> Finish<Option<lsp::WorkspaceEdit>> {
    let paths = |file: &lsp::FileRename| {
        Some((
            file.old_uri.to_file_path().ok()?,
            file.new_uri.to_file_path().ok()?,
        ))
    };
    let moves: Vec<_> = params.files.iter().filter_map(paths).collect();
    // Editors move the files whatever the answer, and hide an error.
    let moved = moving::includes_after(state.workspace.db(), state.workspace.project(), &moves)
        .unwrap_or_else(|reason| Moved {
            notes: vec![format!("No include was updated: {reason}.")],
            ..Moved::default()
        });
    let messages = moved.notes.into_iter().map(Outgoing::Warning).collect();
    hand_over(
        "The change of includes",
        state.client_edit(&moved.edit).map(|edit| (edit, messages)),
    )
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
