//! What a name in a command stands for, and what the prompt says if it stands for nothing.

use td_eval::{Evaluation, Holder, Record, spelling};
use td_llvm::features::typed_name;

/// The record of this name, or a message that says why there is none.
pub fn record<'a>(eval: &'a Evaluation, name: &str) -> Result<Record<'a>, String> {
    let name = unqualified(name);
    eval.record(name)
        .ok_or_else(|| match (eval.class(name), eval.multiclass(name)) {
            (Some(_), _) => {
                format!("`{name}` is a class, not a record; `:derived {name}` lists its records")
            }
            (_, Some(_)) => format!("`{name}` is a multiclass, not a record"),
            _ => unknown(eval, name),
        })
}

/// `ADD` for `RISCV::ADD`, as C++ and its debuggers write it.
pub fn unqualified(name: &str) -> &str {
    name.rsplit_once("::").map_or(name, |(_, own)| own)
}

/// The record, or else the class, of this name.
pub fn holder<'a>(eval: &'a Evaluation, name: &str) -> Result<Holder<'a>, String> {
    let name = unqualified(name);
    let record = eval.record(name).map(Holder::Record);
    record
        .or_else(|| eval.class(name).map(Holder::Class))
        .or_else(|| td_ide::dialect::named_in_ir(eval, name).map(Holder::Record))
        .ok_or_else(|| unknown(eval, name))
}

/// Says that nothing has this name, and what is spelled like it.
pub fn unknown(eval: &Evaluation, name: &str) -> String {
    if td_ide::explore::defms_named(eval, name).next().is_some() {
        return format!("`{name}` is a defm, not a record; `:expand {name}` lists its records");
    }
    let templates = eval
        .classes()
        .map(|class| class.signature)
        .chain(eval.multiclasses());
    let names = eval
        .records()
        .filter_map(Record::name_value)
        .chain(templates.map(|signature| signature.name));
    format!(
        "nothing is named `{name}`{}",
        suggestion(name, names.map(|name| eval.text(name)))
    )
}

/// "; did you mean `x`?", or nothing.
pub fn suggestion<'a>(
    wrong: &str,
    names: impl Iterator<Item = std::borrow::Cow<'a, str>>,
) -> String {
    let names: Vec<_> = names.collect();
    let near = spelling::closest(wrong, names.iter().map(|name| (name.as_bytes(), name)));
    near.map(|near| format!("; did you mean `{near}`?"))
        .unwrap_or_default()
}

/// The defs of some classes that users type so, or else the def of that name.
pub fn typed<'a>(
    eval: &'a Evaluation,
    classes: &[&str],
    name: &str,
    noun: &str,
) -> Result<Vec<Record<'a>>, String> {
    let all = || classes.iter().flat_map(|class| eval.derived_from(class));
    let mut found: Vec<_> = all().filter(|&record| typed_name(record) == name).collect();
    if found.is_empty() {
        found.extend(
            record(eval, name)
                .ok()
                .filter(|record| classes.iter().any(|class| record.is_a(class))),
        );
    }
    if found.is_empty() {
        return Err(format!(
            "no {noun} is named `{name}`{}",
            suggestion(name, all().map(|record| typed_name(record).into()))
        ));
    }
    Ok(found)
}

/// `name`, if it is a class.
pub fn class<'n>(eval: &Evaluation, name: &'n str) -> Result<&'n str, String> {
    if eval.class(name).is_some() {
        return Ok(name);
    }
    if eval.record(name).is_some() || eval.multiclass(name).is_some() {
        return Err(format!(
            "`{name}` is not a class; `:show {name}` lists its ancestors"
        ));
    }
    Err(unknown(eval, name))
}
