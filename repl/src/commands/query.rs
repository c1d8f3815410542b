//! What `:select` and `:swap` share: clauses, and an expression over the fields of each record.

use td_eval::{RecordId, Type, TypeKind, Value};
use td_sema::words::counted;
use td_syntax::SyntaxKind;

use crate::prompt::Prompt;
use crate::reply::Failure;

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

/// The value of an expression for each record. It is an error only if it has none for any.
pub fn for_each(
    prompt: &mut Prompt,
    class: &str,
    expression: &str,
    ids: &[RecordId],
) -> Result<Vec<Result<Value, String>>, Failure> {
    // A bare field is read directly, and may be one that only some of the records have.
    let eval = &prompt.snapshot;
    if let Some(field) = eval
        .name(expression)
        .filter(|&field| ids.iter().any(|&id| eval.by_id(id).field(field).is_some()))
    {
        return Ok(ids
            .iter()
            .map(|&id| {
                Ok(eval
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

/// Those of `ids`, which are of `class`, for which a condition holds.
pub fn filter(
    prompt: &mut Prompt,
    class: &str,
    condition: &str,
    ids: &[RecordId],
) -> Result<Vec<RecordId>, Failure> {
    let values = for_each(prompt, class, condition, ids)?;
    let eval = &prompt.snapshot;
    let is_number = |ty: Type| {
        matches!(
            eval.type_kind(ty),
            TypeKind::None | TypeKind::Bit | TypeKind::Int | TypeKind::Bits(_)
        )
    };
    if let Some(ty) = values
        .iter()
        .flatten()
        .map(|&value| eval.val(value).ty())
        .find(|&ty| !is_number(ty))
    {
        return Err(format!(
            "`{condition}` is a `{}`, but a condition is a bit or a number, as in `!eq(Size, 2)`",
            eval.type_name(ty)
        )
        .into());
    }
    let truths: Vec<_> = values
        .into_iter()
        .map(|value| eval.val(value.ok()?).as_int())
        .collect();
    if let Some(first) = truths.iter().position(Option::is_none) {
        let count = counted(
            truths.iter().filter(|truth| truth.is_none()).count(),
            "record",
        );
        prompt.note(format!(
            "left out {count} for which the condition has no value, such as {}",
            eval.by_id(ids[first]).name()
        ));
    }
    Ok(ids
        .iter()
        .zip(truths)
        .filter(|(_, truth)| truth.is_some_and(|number| number != 0))
        .map(|(&id, _)| id)
        .collect())
}

/// What stands before `where`, and the condition after it if there is one. None if there are several.
pub fn split_condition(text: &str) -> Option<(&str, Option<&str>)> {
    match split(text, "where")[..] {
        [head] => Some((head, None)),
        [head, condition] => Some((head, Some(condition))),
        _ => None,
    }
}
