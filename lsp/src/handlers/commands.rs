//! The commands that editors build their own on. Each takes one object; docs/editors.md lists them.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use td_eval::File;
use td_ide::changes;
use td_ide::expansion::{self, Expansion};
use td_project::Choice;
use td_syntax::TextRange;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::aside::finished;
use crate::reply::Reply;
use crate::state::{Answer, Refusal, State};

#[derive(Clone, Deserialize)]
struct CommandArguments {
    uri: lsp::Uri,
    position: Option<lsp::Position>,
    name: Option<String>,
    root: Option<PathBuf>,
    message: Option<String>,
    key: Option<expansion::ExpansionKey>,
    /// The action whose edit must have been made.
    after: Option<super::actions::ListedAction>,
}

#[derive(Clone, Copy)]
enum Command {
    Quick(fn(&mut State, File, CommandArguments) -> Answer<Value>),
    /// It may read other roots, or another revision.
    Slow(fn(&State, File) -> Answer<Value>),
}

const COMMANDS: &[(&str, Command)] = &[
    ("tdlsp.root", Command::Quick(root)),
    ("tdlsp.roots", Command::Slow(roots)),
    ("tdlsp.switchRoot", Command::Quick(switch_root)),
    ("tdlsp.expand", Command::Quick(expand)),
    ("tdlsp.say", Command::Quick(say)),
    ("tdlsp.changes", Command::Slow(changes)),
];

pub fn names() -> Vec<&'static str> {
    COMMANDS.iter().map(|&(name, _)| name).collect()
}

pub fn execute(state: &mut State, params: lsp::ExecuteCommandParams, reply: Reply<Option<Value>>) {
    match parse(params) {
        Ok((Command::Quick(run), arguments)) => reply.answer(state, |state| {
            run(state, state.file(&arguments.uri), arguments).map(Some)
        }),
        Ok((Command::Slow(run), arguments)) => state.answer_aside(reply, move |state| {
            finished(run(state, state.file(&arguments.uri)).map(Some))
        }),
        Err(refusal) => reply.send(Ok(Err(refusal))),
    }
}

fn parse(params: lsp::ExecuteCommandParams) -> Answer<(Command, CommandArguments)> {
    let Some(&(name, command)) = COMMANDS.iter().find(|(name, _)| *name == params.command) else {
        return Err(Refusal::Invalid(format!(
            "there is no command `{}`",
            params.command
        )));
    };
    let given = params
        .arguments
        .into_iter()
        .flatten()
        .next()
        .unwrap_or_default();
    let arguments = serde_json::from_value(given)
        .map_err(|error| Refusal::Invalid(format!("`{name}` takes one object: {error}")))?;
    Ok((command, arguments))
}

fn describe(state: &State, Choice { root, found }: Choice) -> Value {
    let shown = |path: &PathBuf| {
        state
            .workspace
            .project()
            .as_opened(state.workspace.db(), path)
            .to_string_lossy()
            .into_owned()
    };
    json!({
        "root": shown(&root.path),
        "reason": found.describe(),
        "includeDirs": root.include_dirs.iter().map(shown).collect::<Vec<String>>(),
        "defines": root.defines,
        "llvmVersion": root.llvm_version,
    })
}

fn root(state: &mut State, file: File, _: CommandArguments) -> Answer<Value> {
    let choice = state.workspace.choice(file);
    Ok(describe(state, choice))
}

fn roots(state: &State, file: File) -> Answer<Value> {
    let search = state
        .workspace
        .project()
        .roots_of(state.workspace.db(), &[file]);
    if let Some(cut_short) = search.cut_short {
        state.outbox.send(crate::client::Outgoing::Warning(format!(
            "Roots may be missing: {cut_short}."
        )));
    }
    Ok(search
        .roots
        .into_iter()
        .map(|choice| describe(state, choice))
        .collect())
}

fn switch_root(state: &mut State, file: File, arguments: CommandArguments) -> Answer<Value> {
    let path = arguments
        .root
        .as_ref()
        .ok_or_else(|| Refusal::Invalid("the path of a `root` is missing".to_owned()))?;
    state
        .workspace
        .switch_root(file, path)
        .map_err(Refusal::Failed)?;
    state.background.changed_elsewhere();
    root(state, file, arguments)
}

fn expand(state: &mut State, file: File, arguments: CommandArguments) -> Answer<Value> {
    let offset = state
        .positions(file)
        .offset(arguments.position.unwrap_or_default());
    let analysis = state.workspace.analysis(file);
    let found = match (&arguments.key, &arguments.name) {
        (Some(key), _) => expansion::follow(
            &analysis.snapshot,
            file,
            arguments.position.map(|_| offset),
            key,
        ),
        (None, Some(name)) => expansion::named(&analysis.snapshot, name, TextRange::empty(offset)),
        (None, None) => expansion::expand(&analysis, file, offset),
    };
    let Some(Expansion {
        title,
        text,
        anchor,
        key,
    }) = found
    else {
        return Ok(Value::Null);
    };
    Ok(
        json!({"title": title, "text": text, "range": state.positions(file).range(anchor), "key": key}),
    )
}

/// Shows what an action has left to do. Editors run it even if the edit was refused, and then it says nothing.
fn say(state: &mut State, _: File, arguments: CommandArguments) -> Answer<Value> {
    let message = arguments
        .message
        .ok_or_else(|| Refusal::Invalid("a `message` is missing".to_owned()))?;
    if arguments
        .after
        .is_none_or(|action| super::actions::has_landed(state, &action))
    {
        state.outbox.send(crate::client::Outgoing::Warning(message));
    }
    Ok(Value::Null)
}

fn changes(state: &State, file: File) -> Answer<Value> {
    let _progress = state.outbox.progress("Comparing with HEAD");
    let analysis = state.workspace.analysis(file);
    let report =
        changes::since(&analysis, "HEAD").map_err(|reason| Refusal::Failed(reason.to_string()))?;
    let text = if report.is_empty() {
        changes::NO_DIFFERENCES.to_owned()
    } else {
        report.text(changes::Detail::Brief)
    };
    let mut files = serde_json::Map::new();
    for (name, file) in changes::files_by_name(&analysis) {
        if text.contains(&name) {
            files.insert(name, json!(state.uri(file)));
        }
    }
    let root = td_eval::name_of(&analysis.snapshot.root().path);
    Ok(json!({"title": format!("{root} since HEAD"), "text": text, "files": files}))
}
