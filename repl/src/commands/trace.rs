//! The commands that say where something comes from.

use serde_json::json;
use td_eval::Record;
use td_ide::doc::table;
use td_ide::explore::{self, Source, Why};

use super::{Command, required};
use crate::prompt::Prompt;
use crate::render;
use crate::reply::{Failure, Outcome, Reply};

pub const WHY: Command = Command {
    usage: ":why RECORD.FIELD",
    help: "every assignment to a field, which won, and the arguments that fed it",
    example: ":why SUBrr.isCommutable",
    run: why,
};

pub const WHERE: Command = Command {
    usage: ":where NAME",
    help: "the def, then each defm that led to it",
    example: ":where ADDri",
    run: origins,
};

pub const EXPAND: Command =
    Command { usage: ":expand NAME", help: "the records of a defm", example: ":expand ADD", run: expand };

fn why(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let (owner, field): (&str, &str) = arguments.rsplit_once(['.', ' ']).ok_or(Failure::Usage)?;
    let why: Why = explore::why(&prompt.db, &prompt.snapshot, required(owner.trim())?, required(field)?)?;
    Ok(Reply::text(why.text(100)).with_json(why))
}

fn origins(prompt: &mut Prompt, name: &str) -> Outcome {
    let sources: Vec<Source> = explore::origins(&prompt.db, &prompt.snapshot, required(name)?)?;
    let row = |source: &Source| -> Vec<String> {
        let within: String = source.within.as_ref().map(|template| format!("  // in {template}")).unwrap_or_default();
        vec![source.place.label.clone(), format!("{}{within}", source.head)]
    };
    Ok(Reply::text(table(&sources.iter().map(row).collect::<Vec<Vec<String>>>()))
        .with_json(json!({ "chain": sources })))
}

fn expand(prompt: &mut Prompt, name: &str) -> Outcome {
    let records: Vec<Record> = explore::expansion(&prompt.snapshot, required(name)?)?;
    Ok(render::records(&records, prompt.wants_json))
}
