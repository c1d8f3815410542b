//! Records, classes and multiclasses as the prompt's text, and what it says of a name that is none.

use td_eval::{Class, Database, Evaluation, Field, Record, Val, spelling};
use td_sema::display::{self, class_names, compact};
use td_sema::{OrderedSet, Statement, place_label};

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
pub fn holder<'a>(eval: &'a Evaluation, name: &str) -> Result<td_eval::Holder<'a>, String> {
    let name = unqualified(name);
    let record = eval.record(name).map(td_eval::Holder::Record);
    record
        .or_else(|| eval.class(name).map(td_eval::Holder::Class))
        .or_else(|| td_ide::dialect::named_in_ir(eval, name).map(td_eval::Holder::Record))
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

/// The number of a `bits` value that is all known: `5`, `26 = 0x1a`, or past 128 bits only the latter.
pub fn number(val: Val) -> Option<String> {
    match display::number(val)? {
        (Some(decimal), Some(hex)) => Some(format!("{decimal} = {hex}")),
        (decimal, hex) => hex.or(decimal.map(|decimal| decimal.to_string())),
    }
}

/// A value for a table, where `bits` that are all known are their number.
pub fn cell(val: Val) -> String {
    match display::number(val) {
        Some((_, Some(hex))) => hex,
        Some((Some(decimal), None)) => decimal.to_string(),
        _ => compact(val).replace('\n', "\\n"),
    }
}

/// As llvm-tblgen prints it, with the number of each `bits` value, and each class used as a value by its arguments.
pub fn show_record(record: Record) -> String {
    let text = with_numbers(record.to_string(), record.fields());
    if record.is_instance() {
        return format!("// {}\n{text}", td_diff::identity(record));
    }
    text
}

/// The same for a class.
pub fn show_class(class: Class) -> String {
    with_numbers(class.to_string(), class.fields())
}

fn with_numbers<'a>(mut text: String, fields: impl Iterator<Item = (Field, Val<'a>)>) -> String {
    for (field, val) in fields {
        let Some(number) =
            number(val).or_else(|| display::has_instance(val).then(|| display::label(val)))
        else {
            continue;
        };
        let ending = format!(" {} = {val};\n", val.eval().text(field.name));
        if let Some(start) = text.find(&ending) {
            text.insert_str(start + ending.len() - 1, &format!("  // {number}"));
        }
    }
    text
}

/// `def NAME : PARENTS`.
pub fn head(record: Record) -> String {
    match record.parents() {
        _ if td_diff::is_anonymous(record) => {
            format!("def {}  // {}", record.name(), td_diff::identity(record))
        }
        [] => format!("def {}", record.name()),
        parents => format!(
            "def {} : {}",
            record.name(),
            class_names(record.eval(), parents)
        ),
    }
}

/// A multiclass as it is written, under its place and its ancestors.
pub fn show_multiclass(db: &Database, eval: &Evaluation, name: &str) -> Option<String> {
    let statement = Statement::around(eval, eval.multiclass(name)?.site)?;
    let mut ancestors = OrderedSet::default();
    let mut pending = vec![statement];
    while let Some(heir) = pending.pop() {
        for parent in heir
            .parents()
            .filter(|parent| ancestors.insert(parent.name().text()))
        {
            pending.extend(
                parent
                    .callee()
                    .and_then(|callee| Statement::around(eval, callee.site)),
            );
        }
    }
    let mut comment = place_label(db, statement.code.location());
    if !ancestors.is_empty() {
        comment += &format!(
            "; inherits {}",
            Vec::from_iter(ancestors.into_iter().rev()).join(" ")
        );
    }
    Some(format!(
        "// {comment}\n{}\n",
        statement.code.text().replace("\r\n", "\n")
    ))
}

/// The type with which the field of `RECORD.FIELD` is declared, which its value, such as `?`, may not show.
pub fn declared_type(eval: &Evaluation, expression: &str) -> Option<String> {
    let (record, field) = expression.split_once('.')?;
    Some(
        eval.type_name(
            eval.record(record.trim())?
                .field(eval.name(field.trim())?)?
                .0
                .ty,
        ),
    )
}
