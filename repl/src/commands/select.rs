//! `:select`: a table of the records of a class.

use serde_json::json;
use td_eval::{Evaluation, Value};
use td_ide::doc::table;
use td_sema::words::counted;

use super::query::{filter, for_each, split, split_condition};
use super::{Command, required};
use crate::prompt::Prompt;
use crate::reply::{Failure, Outcome, Reply};
use crate::{names, render};

pub const SELECT: Command = Command {
    usage: ":select FIELDS from CLASS [where EXPR]",
    help: "a table; FIELDS and EXPR are TableGen over each record's fields",
    example: ":select AsmString, Size from Instruction where !or(mayLoad, mayStore)",
    run: select,
};

struct Query<'a> {
    columns: Vec<&'a str>,
    class: &'a str,
    condition: Option<&'a str>,
}

fn parse(text: &str) -> Option<Query<'_>> {
    let [columns, rest] = split(text, "from")[..] else {
        return None;
    };
    let (class, condition) = split_condition(rest)?;
    let columns: Vec<_> = split(columns, ",")
        .into_iter()
        .filter(|column| !["", "NAME"].contains(column))
        .collect();
    Some(Query {
        columns,
        class,
        condition,
    })
}

fn select(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let query = parse(arguments).ok_or(Failure::Usage)?;
    let class = names::class(&prompt.snapshot, required(query.class)?)?;
    let mut ids: Vec<_> = prompt
        .snapshot
        .derived_from(class)
        .map(|record| record.id)
        .collect();
    if let Some(condition) = query.condition {
        ids = filter(prompt, class, required(condition)?, &ids)?;
    }
    let mut rows: Vec<_> = ids
        .iter()
        .map(|&id| {
            vec![render::with_identity(prompt, &prompt.snapshot.by_id(id).name()).into_owned()]
        })
        .collect();
    let mut objects: Vec<_> = rows
        .iter()
        .filter(|_| prompt.wants_json)
        .map(|row| json!({ "NAME": row[0] }))
        .collect();
    let columns: Vec<_> = query
        .columns
        .iter()
        .flat_map(|column| spelled_out(&prompt.snapshot, class, column))
        .collect();
    for column in &columns {
        let values = for_each(prompt, class, column, &ids)?;
        if let Some((index, Err(message))) =
            values.iter().enumerate().find(|(_, value)| value.is_err())
        {
            let count = counted(
                values.iter().filter(|value| value.is_err()).count(),
                "record",
            );
            prompt.note(format!(
                "`{column}` shows `?` where it fails, for {count} such as {}: {message}",
                rows[index][0]
            ));
        }
        for (index, value) in values.into_iter().enumerate() {
            let val = prompt.snapshot.val(value.unwrap_or(Value::UNSET));
            rows[index].push(crate::show::cell(val));
            if let Some(object) = objects.get_mut(index) {
                object[column] = render::value_json(&prompt.snapshot, val);
            }
        }
    }
    rows.insert(
        0,
        std::iter::once("NAME".to_owned()).chain(columns).collect(),
    );
    Ok(Reply::text(table(&rows)).with_json(json!({ "rows": objects })))
}

/// `*` stands for every field of the class.
fn spelled_out(eval: &Evaluation, class: &str, column: &str) -> Vec<String> {
    match eval.class(class).filter(|_| column == "*") {
        Some(class) => class
            .fields()
            .map(|(field, _)| eval.text(field.name).into_owned())
            .collect(),
        None => vec![column.to_owned()],
    }
}
