//! The commands that say where something comes from.

use serde_json::json;
use td_ide::doc::table;
use td_ide::explore::{self, WhyStep};
use td_sema::display::compact;
use td_syntax::text::one_line;

use super::{Command, required};
use crate::prompt::Prompt;
use crate::reply::{Failure, Outcome, Reply};
use crate::{names, render, show};

/// How much of a source or a value `:why` shows.
const SOURCE_WIDTH: usize = 100;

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

pub const EXPAND: Command = Command {
    usage: ":expand NAME",
    help: "the records of a defm",
    example: ":expand ADD",
    run: expand,
};

fn why(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let (owner, field) = arguments.rsplit_once(['.', ' ']).ok_or(Failure::Usage)?;
    let eval = &*prompt.snapshot;
    let owner = required(owner.trim())?;
    let holder = names::holder(eval, owner)?;
    let Some((found, val)) = eval
        .name(required(field)?)
        .and_then(|name| holder.field(name))
    else {
        let suggestion = names::suggestion(
            field,
            holder.fields().map(|(field, _)| eval.text(field.name)),
        );
        return Err(format!("`{owner}` has no field `{field}`{suggestion}").into());
    };
    let number = show::number(val)
        .map(|number| format!("  // {number}"))
        .unwrap_or_default();
    let result = format!(
        "{} {owner}.{field} = {}{number}",
        eval.type_name(found.ty),
        compact(val)
    );
    let steps = explore::why(prompt.db(), holder, found.name);
    Ok(Reply::text(format!("{result}\n{}", steps_table(&steps)))
        .with_json(json!({ "result": result, "steps": steps })))
}

fn steps_table(steps: &[WhyStep]) -> String {
    let mut rows = Vec::new();
    for step in steps {
        let mark = if step.wins { "wins" } else { "" };
        rows.push(vec![
            mark.to_owned(),
            step.place.label(),
            step.holder.clone(),
            one_line(&step.source, SOURCE_WIDTH),
        ]);
        for input in &step.inputs {
            let place = input
                .place
                .as_ref()
                .map(|place| format!("  {}", place.label()))
                .unwrap_or_default();
            let kind = if input.place.is_some() {
                "  argument"
            } else {
                "  field"
            };
            rows.push(vec![
                String::new(),
                place,
                kind.to_owned(),
                format!(
                    "  {} = {}",
                    input.name,
                    one_line(&input.value, SOURCE_WIDTH)
                ),
            ]);
        }
    }
    table(&rows)
}

fn origins(prompt: &mut Prompt, name: &str) -> Outcome {
    let name = names::unqualified(required(name)?);
    let origins = explore::origins(&prompt.analysis(), name);
    if origins.is_empty() {
        return Err(names::unknown(&prompt.snapshot, name).into());
    }
    let mut rows = Vec::new();
    for origin in &origins {
        let within = origin
            .within
            .as_ref()
            .map(|template| format!("  // in {template}"))
            .unwrap_or_default();
        rows.push(vec![
            origin.place.label(),
            format!("{}{within}", origin.head),
        ]);
    }
    Ok(Reply::text(table(&rows)).with_json(json!({ "chain": origins })))
}

fn expand(prompt: &mut Prompt, name: &str) -> Outcome {
    let records = explore::expansion(&prompt.snapshot, required(name)?);
    if records.is_empty() {
        return Err(format!("no defm named `{name}` made a record").into());
    }
    Ok(render::records(&records, prompt.wants_json))
}
