//! Values and records as replies.

use std::borrow::Cow;

use serde_json::{Map, Value as Json, json};
use td_eval::{Evaluation, Field, Record, RecordKind, Val, Value};
use td_sema::display::{has_instance, label};
use td_sema::words::counted;

use crate::prompt::Prompt;
use crate::reply::Reply;

pub fn value(eval: &Evaluation, value: Value) -> Reply {
    let val = eval.val(value);
    let text = match (
        val.as_record()
            .filter(|record| record.kind() != RecordKind::Named),
        crate::show::number(val),
    ) {
        // Its name says nothing, and may be gone by the next input.
        (Some(record), _) => crate::show::show_record(record),
        (None, Some(number)) => format!("{val}  // {number}"),
        (None, None) if has_instance(val) => format!("{val}  // {}", label(val)),
        (None, None) => val.to_string(),
    };
    Reply::source(text)
        .with_json(json!({ "type": eval.type_name(val.ty()), "value": value_json(eval, val) }))
}

/// As in `--dump-json`.
pub fn value_json(eval: &Evaluation, val: Val) -> Json {
    serde_json::from_str(&eval.to_json(val.value)).unwrap_or_else(|_| val.to_string().into())
}

pub fn fields_json<'a>(
    eval: &Evaluation,
    fields: impl Iterator<Item = (Field, Val<'a>)>,
) -> Map<String, Json> {
    fields
        .map(|(field, val)| (eval.text(field.name).into_owned(), value_json(eval, val)))
        .collect()
}

pub fn record_json(record: Record) -> Json {
    let eval = record.eval();
    let ancestors: Vec<_> = record
        .ancestors()
        .map(|class| eval.text(class.name()))
        .collect();
    json!({ "name": record.name(), "ancestors": ancestors, "fields": fields_json(eval, record.fields()) })
}

/// Whole records. Where there are several and they are long, a terminal shows their names.
pub fn records(records: &[Record], wants_json: bool) -> Reply {
    let text: String = records
        .iter()
        .map(|&record| crate::show::show_record(record))
        .collect();
    let heads = records
        .iter()
        .map(|&record| crate::show::head(record) + "\n");
    Reply {
        brief: (records.len() > 1).then(|| {
            format!(
                "// {}\n{}",
                counted(records.len(), "record"),
                heads.collect::<String>()
            )
        }),
        json: wants_json.then(
            || json!({ "records": records.iter().copied().map(record_json).collect::<Json>() }),
        ),
        ..Reply::source(text)
    }
}

/// One name on each line, in natural order. An anonymous one has what it is after it.
pub fn names(prompt: &Prompt, mut names: Vec<Cow<str>>) -> Reply {
    // Names share long starts, which are quicker to skip than to compare.
    names.sort_unstable_by(|left, right| {
        let same = left
            .bytes()
            .zip(right.bytes())
            .take_while(|(own, other)| own == other && !own.is_ascii_digit());
        let start = same.count();
        td_eval::natural_order(&left.as_bytes()[start..], &right.as_bytes()[start..])
    });
    let lines: Vec<_> = names
        .iter()
        .map(|name| with_identity(prompt, name))
        .collect();
    Reply::text(lines.join("\n")).with_json(json!({ "names": names }))
}

/// The name of a record, and if that is anonymous, what it is.
pub fn with_identity<'n>(prompt: &Prompt, name: &'n str) -> Cow<'n, str> {
    let record = td_eval::anonymous::number_in(name).and_then(|_| prompt.snapshot.record(name));
    match record.filter(|&record| !prompt.wants_json && record.is_anonymous()) {
        Some(record) => format!("{name}  {}", td_diff::told(prompt.db(), record)).into(),
        None => name.into(),
    }
}
