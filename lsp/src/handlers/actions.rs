//! Code actions. Listing proves nothing; the proof runs on resolve, or up front for a client without resolve.

use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use td_eval::File;
use td_ide::refactor::actions::{self, Action, Kind, Plan};
use td_syntax::TextRange;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::client::Progress;
use crate::state::{Answer, Refusal, State};

const KINDS: [(Kind, &str); 4] = [
    (Kind::QuickFix, "quickfix"),
    (Kind::Extract, "refactor.extract"),
    (Kind::Inline, "refactor.inline"),
    (Kind::Rewrite, "refactor.rewrite"),
];

/// What finds an action again, and tells whether its text is still the same.
#[derive(Serialize, Deserialize)]
struct Listed {
    uri: lsp::Uri,
    range: lsp::Range,
    title: String,
    text: String,
}

pub fn capability() -> Value {
    json!({"codeActionKinds": KINDS.map(|(_, name)| name), "resolveProvider": true})
}

fn kind_name(kind: Kind) -> &'static str {
    KINDS.iter().find(|(known, _)| *known == kind).map_or("", |(_, name)| name)
}

pub fn list(state: &mut State, params: lsp::CodeActionParams) -> Answer<Option<Vec<lsp::CodeActionResponse>>> {
    let only: Option<Vec<String>> = serde_json::from_value(json!(params.context.only)).unwrap_or_default();
    let is_wanted = |kind: Kind| -> bool {
        let covers = |asked: &String| -> bool {
            asked.is_empty() || format!("{}.", kind_name(kind)).starts_with(&format!("{asked}."))
        };
        only.as_ref().is_none_or(|only| only.iter().any(covers))
    };
    let (uri, range): (lsp::Uri, lsp::Range) = (params.text_document.uri, params.range);
    let (file, mut shown): (File, Vec<Value>) = (state.file(&uri), Vec::new());
    for (kind, action) in actions_at(state, file, range, is_wanted)? {
        let listed: Listed = Listed { uri: uri.clone(), range, title: action.title.clone(), text: digest(state, file) };
        shown.extend(show(state, kind, &action, &listed)?);
    }
    serde_json::from_value(json!(shown)).map_err(|error| Refusal::Failed(error.to_string()))
}

pub fn resolve(state: &mut State, mut unresolved: lsp::CodeAction) -> Answer<lsp::CodeAction> {
    let listed: Listed = serde_json::from_value(json!(unresolved.data))
        .map_err(|_| Refusal::Invalid("this action was not listed by tdlsp".to_owned()))?;
    if state.workspace.poll() {
        state.background.changed_elsewhere();
    }
    let stale =
        || -> Refusal { Refusal::Failed("the text has changed since this action was listed; ask for it again".into()) };
    let file: File =
        Some(state.file(&listed.uri)).filter(|&file| digest(state, file) == listed.text).ok_or_else(stale)?;
    let mut again = actions_at(state, file, listed.range, |_| true)?.into_iter().map(|(_, action)| action);
    let action: Action = again.find(|action| action.title == listed.title).ok_or_else(stale)?;
    unresolved.edit = Some(proven(state, file, &action).map_err(|refusal| match refusal {
        Refusal::Failed(reason) => Refusal::Failed(format!("{} was not applied: {reason}", action.title)),
        other => other,
    })?);
    Ok(unresolved)
}

fn actions_at(
    state: &mut State,
    file: File,
    range: lsp::Range,
    wanted: impl Fn(Kind) -> bool,
) -> Answer<Vec<(Kind, Action)>> {
    if state.workspace.is_settings(file) {
        return Ok(Vec::new());
    }
    let range: TextRange = state.positions(file).text_range(range);
    Ok(actions::list(&mut state.workspace.analysis(file), file, range, wanted)?)
}

/// As a string, since JavaScript's numbers have too few bits.
fn digest(state: &State, file: File) -> String {
    rustc_hash::FxBuildHasher.hash_one(state.workspace.db().text(file).as_str()).to_string()
}

fn proven(state: &mut State, file: File, action: &Action) -> Answer<lsp::WorkspaceEdit> {
    let plan: &Plan = action.plan.as_ref().map_err(|reason| Refusal::Failed(reason.clone()))?;
    let progress: Progress = state.outbox.progress(format!("Checking: {}", action.title));
    plan.prove(&mut state.workspace, file, &|done, total, root| progress.root(done, total, root))?;
    state.workspace_edit(&plan.edit)
}

/// None for an action that is refused, if the client has no way to say why.
fn show(state: &mut State, kind: Kind, action: &Action, listed: &Listed) -> Answer<Option<Value>> {
    let file: File = state.file(&listed.uri);
    let resolves: bool = state.client.lists("/textDocument/codeAction/resolveSupport/properties", "edit");
    let disables: bool = state.client.has("/textDocument/codeAction/disabledSupport");
    let mut shown: Value = json!({"title": action.title, "kind": kind_name(kind), "data": listed});
    if let Ok(plan) = &action.plan {
        shown["diagnostics"] = json!(plan.mends.as_ref().map(|error| [state.diagnostic(error)]));
        shown["command"] = json!(afterwards(state, file, plan));
    }
    if resolves && (action.plan.is_ok() || (kind == Kind::QuickFix && !disables)) {
        return Ok(Some(shown));
    }
    match proven(state, file, action) {
        Ok(edit) => shown["edit"] = json!(edit),
        Err(Refusal::Failed(reason)) if disables => shown["disabled"] = json!({"reason": reason}),
        Err(Refusal::Failed(_)) => return Ok(None),
        Err(other) => return Err(other),
    }
    Ok(Some(shown))
}

/// The command for the editor to run once it has made the edit.
fn afterwards(state: &State, file: File, plan: &Plan) -> Option<Value> {
    let uri: lsp::Uri = state.uri(file)?;
    if let Some(note) = &plan.note {
        return Some(
            json!({"title": "Say what is left", "command": "tdlsp.say", "arguments": [{"uri": uri, "message": note}]}),
        );
    }
    let offset: td_syntax::TextSize = plan.new_name.filter(|_| state.client.has("/experimental/tablegenRename"))?;
    let edited: String = plan.edit.applied(state.workspace.db(), file)?;
    let position: lsp::Position = state.positions_in(td_eval::Text::new(edited).into()).position(offset);
    Some(json!({"title": "Rename", "command": "tablegen.rename", "arguments": [{"uri": uri, "position": position}]}))
}
