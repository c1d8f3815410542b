//! The commands that load, forget, save and watch.

use std::path::{Path, PathBuf};

use serde_json::json;
use td_eval::{FileKind, FileRewrite};
use td_ide::terminal::{self, short_path};
use td_sema::words::counted;

use super::{Command, required};
use crate::prompt::{Prompt, Watch};
use crate::reply::{Failure, Notice, Outcome, Reply};

/// How much `:undo` quotes of what it takes back.
const LONGEST_UNDONE: usize = 70;

pub const LOAD: Command = Command {
    usage: ":load FILE",
    help: "start afresh with a file, or with the root that includes it",
    example: ":load examples/toy/Toy.td",
    run: load,
};

pub const UNDO: Command = Command {
    usage: ":undo",
    help: "take back the last statement, :load or :reset",
    example: ":undo",
    run: undo,
};

pub const RESET: Command = Command {
    usage: ":reset",
    help: "forget every input, and keep the loaded file",
    example: ":reset",
    run: reset,
};

pub const SAVE: Command = Command {
    usage: ":save FILE",
    help: "write the inputs as a .td file; :save! overwrites one",
    example: ":save mine.td",
    run: save,
};

pub const WATCH: Command = Command {
    usage: ":watch [EXPR]",
    help: "print a value whenever a save changes it; alone, list those watched",
    example: ":watch !size(!instances<Instruction>())",
    run: watch,
};

pub const UNWATCH: Command = Command {
    usage: ":unwatch [EXPR]",
    help: "stop watching a value, or all",
    example: ":unwatch",
    run: unwatch,
};

pub const ERRORS: Command = Command {
    usage: ":errors",
    help: "what is wrong in the loaded files",
    example: ":errors",
    run: errors,
};

/// A path as a shell would take it: quotes are dropped, and `~/` is the home folder.
fn path_of(written: &str) -> Result<PathBuf, Failure> {
    let path = required(written.trim().trim_matches('"'))?;
    Ok(path
        .strip_prefix("~/")
        .and_then(|below| Some(std::env::home_dir()?.join(below)))
        .unwrap_or_else(|| path.into()))
}

fn load(prompt: &mut Prompt, path: &str) -> Outcome {
    prompt.load(&path_of(path)?)?;
    Ok(loaded(prompt))
}

/// What is loaded, in a line.
pub fn loaded(prompt: &Prompt) -> Reply {
    let records = prompt.snapshot.records().len();
    let classes = prompt.snapshot.classes().count();
    let root = prompt.loaded().map(short_path).unwrap_or_default();
    Reply::text(format!(
        "{root}: {}, {}",
        counted(records, "record"),
        counted(classes, "class")
    ))
    .with_json(json!({ "root": root, "records": records, "classes": classes }))
}

fn undo(prompt: &mut Prompt, _: &str) -> Outcome {
    match prompt.undo()? {
        Some(text) => prompt.note(format!(
            "took back {}",
            td_syntax::text::one_line(&text, LONGEST_UNDONE)
        )),
        None => prompt.note("went back to what was there before"),
    }
    Ok(Reply::default())
}

fn reset(prompt: &mut Prompt, _: &str) -> Outcome {
    prompt.reset().map(|()| Reply::default())
}

fn save(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let overwrite = arguments.starts_with('!');
    let path = path_of(arguments.trim_start_matches('!'))?;
    let file = prompt.db().file(&path);
    if prompt.is_loaded(file) {
        return Err(format!(
            "`{}` is loaded, and the saved file would include it; choose another name",
            path.display()
        )
        .into());
    }
    let (text, copies) = prompt.as_source(prompt.db().path(file).parent().unwrap_or(Path::new("")));
    let real = prompt.db().path(file).to_owned();
    let before = match prompt.db().disk().status(&real).kind {
        FileKind::Absent => None,
        _ if !overwrite => {
            return Err(format!("`{0}` exists; `:save! {0}` overwrites it", path.display()).into());
        }
        _ => Some(
            prompt
                .db()
                .disk()
                .read(&real)
                .map_err(|error| format!("cannot write `{}`: {error}", path.display()))?,
        ),
    };
    prompt.write(&[FileRewrite {
        path: real,
        before,
        after: text.into_bytes(),
    }])?;
    let remark = if copies {
        ", with a copy of the loaded files in which a statement was replaced"
    } else {
        ""
    };
    prompt.note(format!("saved {}{remark}", path.display()));
    if prompt.has_errors() {
        prompt.note("it has errors, which `:errors` lists");
    }
    Ok(Reply::default())
}

fn watch(prompt: &mut Prompt, expression: &str) -> Outcome {
    if expression.is_empty() {
        let lines = prompt
            .watches
            .iter()
            .map(|watch| format!("{} = {}\n", watch.expression, watch.shown));
        return Ok(Reply::source(lines.collect::<String>()));
    }
    prompt.evaluate(expression, None)?;
    let mut watch = Watch {
        expression: expression.to_owned(),
        shown: String::new(),
    };
    let reply = prompt.look_at(&mut watch).ok_or(Failure::Interrupted)?;
    prompt
        .watches
        .retain(|other| other.expression != expression);
    prompt.watches.push(watch);
    Ok(reply)
}

fn unwatch(prompt: &mut Prompt, expression: &str) -> Outcome {
    if !expression.is_empty()
        && !prompt
            .watches
            .iter()
            .any(|watch| watch.expression == expression)
    {
        return Err(format!("`{expression}` is not watched; `:watch` lists what is").into());
    }
    prompt
        .watches
        .retain(|watch| !expression.is_empty() && watch.expression != expression);
    Ok(Reply::default())
}

fn errors(prompt: &mut Prompt, _: &str) -> Outcome {
    let found = prompt.diagnostics();
    let text: String = found
        .iter()
        .map(|diagnostic| terminal::render(prompt.db(), diagnostic, false))
        .collect();
    let json: serde_json::Value = found
        .iter()
        .map(|diagnostic| Notice::located(prompt.db(), diagnostic).json)
        .collect();
    Ok(Reply::text(if found.is_empty() {
        "Nothing is wrong."
    } else {
        &text
    })
    .with_json(json!({ "diagnostics": json })))
}
