//! The commands that look at one thing.

use serde_json::{Value as Json, json};
use td_eval::{Class, Evaluation};
use td_ide::doc::Doc;

use super::{Command, required};
use crate::prompt::Prompt;
use crate::reply::{Outcome, Reply};
use crate::{names, render, show};

pub const SHOW: Command = Command {
    usage: ":show NAME",
    help: "a record, class or multiclass, with its ancestors",
    example: ":show ADDrr",
    run: show,
};

pub const TYPE: Command = Command {
    usage: ":type EXPR",
    help: "an expression's type",
    example: ":type ADDrr.Inst",
    run: type_of,
};

/// A record, a class and a multiclass may share a name, so this shows each that there is.
fn show(prompt: &mut Prompt, name: &str) -> Outcome {
    let eval = &prompt.snapshot;
    let name = names::unqualified(required(name)?);
    let mut parts = Vec::new();
    let mut explanation = Doc::default();
    explanation.extend(
        eval.record(name)
            .map(td_ide::dialect::explanation)
            .unwrap_or_default(),
    );
    let explanation = explanation.plain(prompt.db());
    let is_explained = !explanation.is_empty();
    if is_explained {
        parts.push((
            "explanation",
            format!("{explanation}\n\n"),
            explanation.into(),
        ));
    }
    parts.extend(eval.record(name).map(|record| {
        (
            "record",
            show::show_record(record),
            render::record_json(record),
        )
    }));
    parts.extend(
        eval.class(name)
            .map(|class| ("class", show::show_class(class), class_json(eval, class))),
    );
    parts.extend(
        show::show_multiclass(prompt.db(), eval, name)
            .map(|text| ("multiclass", text.clone(), text.into())),
    );
    if parts.is_empty() {
        let global = eval
            .name(name)
            .and_then(|name| eval.global(name))
            .map(|global| global.value);
        return global
            .map(|value| render::value(eval, value))
            .ok_or_else(|| names::unknown(eval, name).into());
    }
    let text: String = parts.iter().map(|(_, text, _)| text.as_str()).collect();
    let reply = if is_explained {
        Reply::text(text)
    } else {
        Reply::source(text)
    };
    Ok(reply.with_json(
        parts
            .into_iter()
            .map(|(kind, _, json)| (kind, json))
            .collect::<Json>(),
    ))
}

fn class_json(eval: &Evaluation, class: Class) -> Json {
    let ancestors: Vec<_> = class
        .ancestors()
        .iter()
        .map(|&ancestor| eval.text(ancestor.name()))
        .collect();
    let params = class.signature.params.iter();
    json!({
        "name": eval.text(class.signature.name),
        "arguments": params.map(|param| json!({ "name": eval.text(param.name), "type": eval.type_name(param.ty) })).collect::<Json>(),
        "ancestors": ancestors,
        "fields": render::fields_json(eval, class.fields()),
    })
}

fn type_of(prompt: &mut Prompt, expression: &str) -> Outcome {
    let value = prompt.evaluate(required(expression)?, None)?;
    let name = show::declared_type(&prompt.snapshot, expression)
        .unwrap_or_else(|| prompt.snapshot.type_name(prompt.snapshot.val(value).ty()));
    Ok(Reply::source(&name).with_json(json!({ "type": name })))
}
