//! The commands that list records, or compare two.

use std::borrow::Cow;

use serde_json::json;
use td_eval::{Record, Val};
use td_ide::doc::table;
use td_ide::explore::{self, RecordUse};

use super::{Command, required};
use crate::prompt::Prompt;
use crate::reply::{Failure, Outcome, Reply};
use crate::{names, render};

pub const FIND: Command = Command {
    usage: ":find GLOB",
    help: "records by name; a word without * or ? is found anywhere, in any case",
    example: ":find ADD*",
    run: find,
};

pub const DERIVED: Command = Command {
    usage: ":derived CLASS",
    help: "the records of a class",
    example: ":derived Domain",
    run: derived,
};

pub const USES: Command = Command {
    usage: ":uses NAME [in CLASS]",
    help: "the records whose values mention a record, or any of a class",
    example: ":uses LowGPR in Instruction",
    run: uses,
};

pub const COMPARE: Command = Command {
    usage: ":compare A B",
    help: "the fields in which two records differ",
    example: ":compare ADDrr SUBrr",
    run: compare,
};

/// An empty list says so, where a script will not take that for a name.
fn listed(prompt: &mut Prompt, reply: Reply) -> Outcome {
    if reply.text.is_empty() {
        prompt.note("no records");
    }
    Ok(reply)
}

fn find(prompt: &mut Prompt, pattern: &str) -> Outcome {
    let found = explore::find(&prompt.snapshot, required(pattern)?)?;
    let reply = render::names(prompt, found.into_iter().map(Record::name).collect());
    listed(prompt, reply)
}

fn derived(prompt: &mut Prompt, name: &str) -> Outcome {
    let reply = render::names(
        prompt,
        prompt
            .snapshot
            .derived_from(names::class(&prompt.snapshot, required(name)?)?)
            .map(Record::name)
            .collect(),
    );
    listed(prompt, reply)
}

fn uses(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let eval = &prompt.snapshot;
    let (name, records): (_, Vec<_>) = match arguments.split_whitespace().collect::<Vec<_>>()[..] {
        [name] => (name, eval.records().collect()),
        [name, "in", class] => (
            name,
            eval.derived_from(names::class(eval, class)?).collect(),
        ),
        _ => return Err(Failure::Usage),
    };
    let name = names::holder(eval, name)?.name();
    let found = explore::uses(eval, &name, records.into_iter());
    let mut named = Vec::new();
    // What an anonymous record is would make the column too wide for the names.
    let mut lines = Vec::new();
    for RecordUse { record, fields } in &found {
        let fields = fields.join(", ");
        match eval.record(record) {
            Some(own) if own.is_anonymous() => {
                let identity = td_diff::told(prompt.db(), own);
                lines.push(format!("{identity}  {fields}  // {record}"));
            }
            _ => named.push(vec![record.clone(), fields]),
        }
    }
    if !named.is_empty() {
        lines.insert(0, table(&named));
    }
    let text = lines.join("\n");
    listed(
        prompt,
        Reply::text(text).with_json(json!({ "uses": found })),
    )
}

fn compare(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let [left, right] = arguments.split_whitespace().collect::<Vec<&str>>()[..] else {
        return Err(Failure::Usage);
    };
    let eval = &prompt.snapshot;
    let records = [prompt.record(left)?, prompt.record(right)?];
    let differences = td_diff::compare_records(records[0], records[1]);
    let mut rows = Vec::new();
    let mut add = |label: String, values: [String; 2]| {
        let [first, second] = values;
        rows.extend([
            vec![label, left.to_owned(), first],
            vec![String::new(), right.to_owned(), second],
        ]);
    };
    let parents: [Vec<Cow<str>>; 2] = records.map(|record| {
        record
            .parents()
            .iter()
            .map(|&class| eval.text(class.name()))
            .collect()
    });
    if parents[0] != parents[1] {
        add(
            "(parents)".to_owned(),
            parents.each_ref().map(|classes| classes.join(", ")),
        );
    }
    let cell =
        |val: Option<Val>| val.map_or("(no such field)".to_owned(), |val| crate::show::cell(val));
    let mut fields = serde_json::Map::new();
    for difference in differences {
        let values = [difference.old, difference.new].map(|side| side.map(|(_, val)| val));
        add(difference.name().into_owned(), values.map(cell));
        let sides = [left, right]
            .into_iter()
            .zip(values)
            .filter_map(|(name, val)| Some((name, render::value_json(eval, val?))));
        fields.insert(difference.name().into_owned(), sides.collect());
    }
    let text = if rows.is_empty() {
        format!("{left} and {right} differ only in name")
    } else {
        table(&rows)
    };
    Ok(Reply::text(text).with_json(json!({ "parents": parents, "fields": fields })))
}
