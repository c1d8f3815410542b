//! The commands that look at one thing.

use serde_json::{Value as Json, json};
use td_eval::{Class, Evaluation};
use td_ide::doc::Doc;

use super::{Command, required};
use crate::prompt::Prompt;
use crate::render;
use crate::reply::{Outcome, Reply};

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
    let session = &prompt.snapshot;
    let name = crate::show::unqualified(required(name)?);
    let mut parts = Vec::new();
    let mut explanation = Doc::default();
    explanation.extend(
        session
            .record(name)
            .map(td_ide::dialect::explanation)
            .unwrap_or_default(),
    );
    let explanation = explanation.plain(&prompt.db);
    let is_explained = !explanation.is_empty();
    if is_explained {
        parts.push((
            "explanation",
            format!("{explanation}\n\n"),
            explanation.into(),
        ));
    }
    parts.extend(session.record(name).map(|record| {
        (
            "record",
            crate::show::show_record(record),
            render::record_json(record),
        )
    }));
    parts.extend(session.class(name).map(|class| {
        (
            "class",
            crate::show::show_class(class),
            class_json(session, class),
        )
    }));
    parts.extend(
        crate::show::show_multiclass(&prompt.db, session, name)
            .map(|text| ("multiclass", text.clone(), text.into())),
    );
    if parts.is_empty() {
        let global = session
            .name(name)
            .and_then(|name| session.global(name))
            .map(|global| global.value);
        return global
            .map(|value| render::value(session, value))
            .ok_or_else(|| crate::show::unknown(session, name).into());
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

fn class_json(session: &Evaluation, class: Class) -> Json {
    let ancestors: Vec<_> = class
        .ancestors()
        .iter()
        .map(|&ancestor| session.text(ancestor.name()))
        .collect();
    let params = class.signature.params.iter();
    json!({
        "name": session.text(class.signature.name),
        "arguments": params.map(|param| json!({ "name": session.text(param.name), "type": session.type_name(param.ty) })).collect::<Json>(),
        "ancestors": ancestors,
        "fields": render::fields_json(session, class.fields()),
    })
}

fn type_of(prompt: &mut Prompt, expression: &str) -> Outcome {
    let value = prompt.evaluate(required(expression)?, None)?;
    let name = crate::show::declared_type(&prompt.snapshot, expression)
        .unwrap_or_else(|| prompt.snapshot.type_name(prompt.snapshot.val(value).ty()));
    Ok(Reply::source(&name).with_json(json!({ "type": name })))
}
