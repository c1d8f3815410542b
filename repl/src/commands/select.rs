//! `:select`: a table of the records of a class.

use serde_json::json;
use td_eval::{Evaluation, RecordId, Type, TypeKind, Value};
use td_ide::doc::table;
use td_sema::words::counted;
use td_syntax::SyntaxKind;

use super::{Command, required, search};
use crate::prompt::Prompt;
use crate::render;
use crate::reply::{Failure, Outcome, Reply};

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

/// `text` between those of its separators that stand outside all brackets.
pub fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for token in td_syntax::tokens(text) {
        match token.kind {
            SyntaxKind::LParen | SyntaxKind::LSquare | SyntaxKind::LBrace | SyntaxKind::Less => {
                depth += 1
            }
            SyntaxKind::RParen | SyntaxKind::RSquare | SyntaxKind::RBrace | SyntaxKind::Greater => {
                depth -= 1
            }
            _ if depth == 0
                && text[token.range].eq_ignore_ascii_case(separator)
                && !is_field_name(text, token.range) =>
            {
                parts.push(text[start..token.range.start().into()].trim());
                start = token.range.end().into();
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts
}

/// `From` and `x.from` are fields, where `from` and `FROM` are the query's own words.
fn is_field_name(text: &str, range: td_syntax::TextRange) -> bool {
    let word = &text[range];
    text[..range.start().into()].ends_with('.')
        || (word != word.to_lowercase() && word != word.to_uppercase())
}

fn parse(text: &str) -> Option<Query<'_>> {
    let [columns, rest] = split(text, "from")[..] else {
        return None;
    };
    let (class, condition) = match split(rest, "where")[..] {
        [class] => (class, None),
        [class, condition] => (class, Some(condition)),
        _ => return None,
    };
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
    let class = search::class(&prompt.snapshot, query.class)?;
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
            vec![
                crate::render::with_identity(prompt, &prompt.snapshot.by_id(id).name())
                    .into_owned(),
            ]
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
fn spelled_out(session: &Evaluation, class: &str, column: &str) -> Vec<String> {
    match session.class(class).filter(|_| column == "*") {
        Some(class) => class
            .fields()
            .map(|(field, _)| session.text(field.name).into_owned())
            .collect(),
        None => vec![column.to_owned()],
    }
}

/// The value of an expression for each record. It is an error only if it has none for any.
fn for_each(
    prompt: &mut Prompt,
    class: &str,
    expression: &str,
    ids: &[RecordId],
) -> Result<Vec<Result<Value, String>>, Failure> {
    // A bare field is read directly, and may be one that only some of the records have.
    let session = &prompt.snapshot;
    if let Some(field) = session.name(expression).filter(|&field| {
        ids.iter()
            .any(|&id| session.by_id(id).field(field).is_some())
    }) {
        return Ok(ids
            .iter()
            .map(|&id| {
                Ok(session
                    .by_id(id)
                    .field(field)
                    .map_or(Value::UNSET, |(_, val)| val.value))
            })
            .collect());
    }
    let value = prompt.evaluate(expression, Some(class))?;
    let mut values = Vec::with_capacity(ids.len());
    for &id in ids {
        values.push(prompt.snapshot.for_record(value, id));
        td_eval::checkpoint();
    }
    match values.first() {
        Some(Err(message)) if values.iter().all(Result::is_err) => Err(format!(
            "`{expression}` fails for {}: {message}",
            prompt.snapshot.by_id(ids[0]).name()
        )
        .into()),
        _ => Ok(values),
    }
}

pub fn filter(
    prompt: &mut Prompt,
    class: &str,
    condition: &str,
    ids: &[RecordId],
) -> Result<Vec<RecordId>, Failure> {
    let values = for_each(prompt, class, condition, ids)?;
    let session = &prompt.snapshot;
    let is_number = |ty: Type| {
        matches!(
            session.type_kind(ty),
            TypeKind::None | TypeKind::Bit | TypeKind::Int | TypeKind::Bits(_)
        )
    };
    if let Some(ty) = values
        .iter()
        .flatten()
        .map(|&value| session.val(value).ty())
        .find(|&ty| !is_number(ty))
    {
        return Err(format!(
            "`{condition}` is a `{}`, but a condition is a bit or a number, as in `!eq(Size, 2)`",
            session.type_name(ty)
        )
        .into());
    }
    let truths: Vec<_> = values
        .into_iter()
        .map(|value| session.val(value.ok()?).as_int())
        .collect();
    if let Some(first) = truths.iter().position(Option::is_none) {
        let count = counted(
            truths.iter().filter(|truth| truth.is_none()).count(),
            "record",
        );
        prompt.note(format!(
            "left out {count} for which the condition has no value, such as {}",
            session.by_id(ids[first]).name()
        ));
    }
    Ok(ids
        .iter()
        .zip(truths)
        .filter(|(_, truth)| truth.is_some_and(|number| number != 0))
        .map(|(&id, _)| id)
        .collect())
}
