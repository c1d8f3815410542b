//! Code actions. Listing proves nothing; the proof runs on resolve, or up front for a client without resolve.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use td_eval::{File, Location};
use td_refactor::{Action, ActionKind, Plan};
use tower_lsp_server::gen_lsp_types as lsp;

use super::edits::ClientEdit;
use crate::aside::{Finish, finished};
use crate::client::Outgoing;
use crate::reply::Reply;
use crate::state::{Answer, Refusal, State};

const RESOLVED_PROPERTIES: &str = "/textDocument/codeAction/resolveSupport/properties";
const FILE_OPERATIONS: &str = "/workspace/workspaceEdit/resourceOperations";

const KINDS: [(ActionKind, lsp::CodeActionKind); 4] = [
    (ActionKind::QuickFix, lsp::CodeActionKind::QuickFix),
    (ActionKind::Extract, lsp::CodeActionKind::RefactorExtract),
    (ActionKind::Inline, lsp::CodeActionKind::RefactorInline),
    (ActionKind::Rewrite, lsp::CodeActionKind::RefactorRewrite),
];

/// What finds an action again, and tells whether its text is still the same.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedAction {
    uri: lsp::Uri,
    range: lsp::Range,
    title: String,
    text: String,
    /// Its edit changes that text.
    edits_it: bool,
}

pub fn capability() -> lsp::CodeActionOptions {
    lsp::CodeActionOptions {
        code_action_kinds: Some(KINDS.map(|(_, kind)| kind).into()),
        resolve_provider: Some(true),
        ..Default::default()
    }
}

fn client_kind(kind: ActionKind) -> Option<lsp::CodeActionKind> {
    KINDS
        .into_iter()
        .find(|(known, _)| *known == kind)
        .map(|(_, kind)| kind)
}

type Actions = Option<Vec<lsp::CodeActionResponse>>;

pub fn list(state: &mut State, params: lsp::CodeActionParams, reply: Reply<Actions>) {
    if state.client.lists(RESOLVED_PROPERTIES, "edit") {
        reply.answer(state, |state| listed(state, params));
    } else {
        state.answer_aside(reply, move |state| finished(listed(state, params.clone())));
    }
}

fn listed(state: &State, params: lsp::CodeActionParams) -> Answer<Actions> {
    let is_wanted = |kind: ActionKind| {
        let name = format!(
            "{}.",
            client_kind(kind).map(String::from).unwrap_or_default()
        );
        let covers = |asked: String| asked.is_empty() || name.starts_with(&format!("{asked}."));
        params
            .context
            .only
            .as_ref()
            .is_none_or(|only| only.iter().cloned().map(String::from).any(covers))
    };
    let uri = params.text_document.uri;
    let range = params.range;
    let file = state.file(&uri);
    let mut shown = Vec::new();
    for (kind, action) in actions_at(state, file, range, is_wanted)? {
        let edits_it = action
            .plan
            .as_ref()
            .is_ok_and(|plan| plan.edit.files().any(|edited| edited == file));
        let listed = ListedAction {
            uri: uri.clone(),
            range,
            title: action.title.clone(),
            text: digest(state, file),
            edits_it,
        };
        shown.extend(show(state, kind, &action, &listed)?.map(lsp::CodeActionResponse::CodeAction));
    }
    Ok(Some(shown))
}

pub fn resolve(state: &State, mut unresolved: lsp::CodeAction) -> Finish<lsp::CodeAction> {
    let Ok(listed) = serde_json::from_value::<ListedAction>(json!(unresolved.data)) else {
        return finished(Err(Refusal::Invalid(
            "this action was not listed by tdlsp".to_owned(),
        )));
    };
    let proved = edit_of(state, &listed);
    Box::new(move |state| {
        match proved
            .and_then(|(edit, command)| Ok((state.hand_over(&listed.title, edit)?, command)))
        {
            Ok((edit, command)) => {
                state.refused = None;
                unresolved.edit = Some(edit);
                unresolved.command = command;
                Ok(unresolved)
            }
            Err(Refusal::Failed(reason) | Refusal::Invalid(reason)) => {
                // Editors hide the error of a resolve.
                let message = format!("{} was not applied: {reason}", listed.title);
                state.outbox.send(Outgoing::Warning(message.clone()));
                state.refused = Some(listed);
                Err(Refusal::Failed(message))
            }
        }
    })
}

/// Finds a listed action again and proves it. Returns its edit, and the command that is to follow.
fn edit_of(state: &State, listed: &ListedAction) -> Answer<(ClientEdit, Option<lsp::Command>)> {
    let stale =
        || Refusal::Failed("the text has changed since it was listed; ask for it again".into());
    let file = Some(state.file(&listed.uri))
        .filter(|&file| digest(state, file) == listed.text)
        .ok_or_else(stale)?;
    let mut again = actions_at(state, file, listed.range, |_| true)?
        .into_iter()
        .map(|(_, action)| action);
    let action = again
        .find(|action| action.title == listed.title)
        .ok_or_else(stale)?;
    let edit = proven(state, file, &action)?;
    Ok((
        edit,
        action
            .plan
            .ok()
            .and_then(|plan| afterwards(state, &plan, listed)),
    ))
}

/// Whether the editor has made the action's edit, as far as the server can tell.
pub fn has_landed(state: &State, action: &ListedAction) -> bool {
    state.refused.as_ref() != Some(action)
        && !(action.edits_it && digest(state, state.file(&action.uri)) == action.text)
}

fn actions_at(
    state: &State,
    file: File,
    range: lsp::Range,
    wanted: impl Fn(ActionKind) -> bool,
) -> Answer<Vec<(ActionKind, Action)>> {
    if state.may_edit(file).is_err() {
        return Ok(Vec::new());
    }
    let analysis = state.workspace.analysis(file);
    let cursor = Location {
        file,
        range: state.positions(file).text_range(range),
    };
    let findings = state.workspace.findings(analysis.snapshot.root());
    let mut actions = td_refactor::list(&analysis, &findings, cursor, wanted);
    if !state.client.lists(FILE_OPERATIONS, "create") {
        actions.retain(|(_, action)| {
            !action
                .plan
                .as_ref()
                .is_ok_and(|plan| plan.creates.is_some())
        });
    }
    Ok(actions)
}

/// As a string, since JavaScript's numbers have too few bits.
fn digest(state: &State, file: File) -> String {
    td_eval::digest(&state.workspace.db().text(file).as_str()).to_string()
}

fn proven(state: &State, file: File, action: &Action) -> Answer<ClientEdit> {
    let plan = action
        .plan
        .as_ref()
        .map_err(|reason| Refusal::Failed(reason.clone()))?;
    let progress = state.outbox.progress(format!("Checking: {}", action.title));
    plan.prove(&state.workspace.analysis(file), &|done, total, root| {
        progress.root(done, total, root)
    })
    .map_err(|refused| Refusal::Failed(refused.0))?;
    let mut edit = state.client_edit(&plan.edit)?;
    if let Some(path) = &plan.creates {
        state.add_creation(&mut edit, path)?;
    }
    Ok(edit)
}

/// None for an action that is refused, if the client has no way to say why.
fn show(
    state: &State,
    kind: ActionKind,
    action: &Action,
    listed: &ListedAction,
) -> Answer<Option<lsp::CodeAction>> {
    let file = state.file(&listed.uri);
    let resolves = state.client.lists(RESOLVED_PROPERTIES, "edit");
    let disables = state.client.has("/textDocument/codeAction/disabledSupport");
    let mut shown = lsp::CodeAction {
        title: action.title.clone(),
        kind: client_kind(kind),
        data: Some(json!(listed)),
        ..Default::default()
    };
    if let Ok(plan) = &action.plan {
        shown.diagnostics = plan
            .mends
            .as_ref()
            .map(|error| vec![state.diagnostic(error)]);
        // Editors run a listed command even if the resolve fails, so it waits for that where it can.
        if !(resolves && state.client.lists(RESOLVED_PROPERTIES, "command")) {
            shown.command = afterwards(state, plan, listed);
        }
    }
    if resolves && (action.plan.is_ok() || (kind == ActionKind::QuickFix && !disables)) {
        return Ok(Some(shown));
    }
    match proven(state, file, action) {
        Ok(proved) => shown.edit = Some(proved.edit),
        Err(Refusal::Failed(reason)) if disables => {
            shown.disabled = Some(lsp::CodeActionDisabled { reason })
        }
        Err(Refusal::Failed(_)) => return Ok(None),
        Err(other) => return Err(other),
    }
    Ok(Some(shown))
}

/// The command for the editor to run once it has made the edit.
fn afterwards(state: &State, plan: &Plan, listed: &ListedAction) -> Option<lsp::Command> {
    let command = |title: &str, name: &str, argument: Value| lsp::Command {
        title: title.to_owned(),
        tooltip: None,
        command: name.to_owned(),
        arguments: Some(vec![argument]),
    };
    let uri = &listed.uri;
    let file = state.file(&listed.uri);
    if let Some(note) = &plan.note {
        let argument = json!({"uri": uri, "message": note, "after": listed});
        return Some(command("Say what is left", "tdlsp.say", argument));
    }
    let range = plan
        .new_name(file)
        .filter(|_| state.client.has("/experimental/tablegenRename"))?;
    let edited = state
        .positions_in(td_eval::Text::new(plan.edit.applied(state.workspace.db(), file)?).into());
    // The editor starts the rename only if it finds the name there.
    let argument = json!({"uri": uri, "position": edited.position(range.start()), "name": &edited.text.as_str()[range]});
    Some(command("Rename", "tablegen.rename", argument))
}
