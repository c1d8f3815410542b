//! Records, classes and multiclasses as text.

use std::borrow::Cow;

use td_eval::hir::StmtKind;
use td_eval::{Class, Database, Evaluation, Field, Record, Run, Unit, Val, Value, View, spelling};

use crate::doc::place_label;

/// The record of this name, or a message that says why there is none.
pub fn record<'a>(session: &'a Evaluation, name: &str) -> Result<Record<'a>, String> {
    session.record(name).ok_or_else(|| match (session.class(name), session.multiclass(name)) {
        (Some(_), _) => format!("`{name}` is a class, not a record; `:derived {name}` lists its records"),
        (_, Some(_)) => format!("`{name}` is a multiclass, not a record"),
        _ => unknown(session, name),
    })
}

/// Says that nothing has this name, and what is spelled like it.
pub fn unknown(session: &Evaluation, name: &str) -> String {
    if super::origins::defms_named(session, name).next().is_some() {
        return format!("`{name}` is a defm, not a record; `:expand {name}` lists its records");
    }
    let templates = session.classes().map(|class| class.signature).chain(session.multiclasses());
    let values = session.records().filter_map(Record::name_value).chain(templates.map(|signature| signature.name));
    let names: Vec<Cow<str>> = values.map(|name| session.text(name)).collect();
    match spelling::closest(name, names.iter().map(|name| (name.as_bytes(), name))) {
        Some(near) => format!("nothing is named `{name}`; did you mean `{near}`?"),
        None => format!("nothing is named `{name}`"),
    }
}

/// The number of a `bits` value that is all known: `5`, `26 = 0x1a`, or past 128 bits only the latter.
pub fn number(val: Val) -> Option<String> {
    let mut bits: Vec<u32> = Vec::new();
    for run in val.runs() {
        let Run::Known { bits: known, len } = run else { return None };
        bits.extend((0..len).map(|bit| known >> bit & 1));
    }
    let digit =
        |nibble: &[u32]| -> Option<char> { char::from_digit(nibble.iter().rfold(0, |sum, bit| sum * 2 + bit), 16) };
    let hex: String = bits.chunks(4).rev().filter_map(digit).collect();
    (!bits.is_empty()).then(|| match u128::from_str_radix(&hex, 16) {
        Ok(small @ ..10) => small.to_string(),
        Ok(number) => format!("{number} = {number:#x}"),
        Err(_) => format!("0x{}", hex.trim_start_matches('0')),
    })
}

/// As llvm-tblgen prints it, with the number of each `bits` value.
pub fn show_record(record: Record) -> String {
    with_numbers(record.session(), record.to_string(), record.fields())
}

pub fn show_class(session: &Evaluation, class: Class) -> String {
    with_numbers(session, class.to_string(), session.class_fields(class))
}

fn with_numbers<'a>(session: &Evaluation, mut text: String, fields: impl Iterator<Item = (Field, Val<'a>)>) -> String {
    for (field, val) in fields.filter(|(_, val)| matches!(val.view(), View::Bits)) {
        let Some(number) = number(val) else { continue };
        let ending: String = format!("> {} = {val};\n", session.text(field.name));
        if let Some(start) = text.find(&ending) {
            text.insert_str(start + ending.len() - 1, &format!("  // {number}"));
        }
    }
    text
}

/// `def NAME : PARENTS`.
pub fn head(record: Record) -> String {
    let parents: Vec<Cow<str>> = record.parents().iter().map(|&parent| record.session().text(parent)).collect();
    format!("def {}{}{}", record.name(), if parents.is_empty() { "" } else { " : " }, parents.join(", "))
}

/// A multiclass as it is written, under its place and its ancestors.
pub fn show_multiclass(db: &Database, session: &Evaluation, name: &str) -> Option<String> {
    let unit: &Unit = session.unit(session.multiclass(name)?.site.unit)?;
    let mut ancestors: Vec<&str> = Vec::new();
    let mut pending: Vec<&Unit> = vec![unit];
    while let Some(heir) = pending.pop() {
        let StmtKind::Multiclass(written) = &heir.statement.stmt.kind else { continue };
        for parent in written.parents.iter().map(|parent| heir.statement.word(parent.name())) {
            if !ancestors.contains(&parent) {
                ancestors.insert(0, parent);
                pending.extend(session.multiclass(parent).and_then(|found| session.unit(found.site.unit)));
            }
        }
    }
    let place: String = place_label(db, unit.locate(unit.statement.stmt.span));
    let lineage: String =
        if ancestors.is_empty() { String::new() } else { format!("; inherits {}", ancestors.join(" ")) };
    Some(format!("// {place}{lineage}\n{}\n", unit.statement.text(unit.statement.stmt.span).replace("\r\n", "\n")))
}

/// The type with which the field of `RECORD.FIELD` is declared, which its value, such as `?`, may not show.
pub fn declared_type(session: &Evaluation, expression: &str) -> Option<String> {
    let (record, field): (&str, &str) = expression.split_once('.')?;
    let field: Value = session.name(field.trim())?;
    Some(session.type_name(session.record(record.trim())?.field(field)?.0.ty))
}
