//! Records, classes and multiclasses as the prompt's text.

use td_eval::{Class, Database, Evaluation, Holder, Record, Val};
use td_sema::display::{self, class_names, compact};
use td_sema::{Statement, place_label};

/// The number of a `bits` value that is all known: `5`, `26 = 0x1a`, or past 128 bits only the latter.
pub fn number(val: Val) -> Option<String> {
    match display::number(val)? {
        (Some(decimal), Some(hex)) => Some(format!("{decimal} = {hex}")),
        (decimal, hex) => hex.or(decimal.map(|decimal| decimal.to_string())),
    }
}

/// A value for a table, where `bits` that are all known are their number.
pub fn cell(val: Val) -> String {
    display::short_number(val).unwrap_or_else(|| compact(val).replace('\n', "\\n"))
}

/// As llvm-tblgen prints it, with the number of each `bits` value, and each class used as a value by its arguments.
pub fn show_record(record: Record) -> String {
    let text = Holder::Record(record).printed_with(remark);
    if record.is_instance() {
        return format!("// {}\n{text}", td_diff::identity(record));
    }
    text
}

/// The same for a class.
pub fn show_class(class: Class) -> String {
    Holder::Class(class).printed_with(remark)
}

fn remark(val: Val) -> Option<String> {
    number(val).or_else(|| display::has_instance(val).then(|| display::label(val)))
}

/// `def NAME : PARENTS`.
pub fn head(record: Record) -> String {
    match record.parents() {
        _ if record.is_anonymous() => {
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
    let ancestors = td_ide::explore::multiclass_ancestors(statement);
    let mut comment = place_label(db, statement.code.location());
    if !ancestors.is_empty() {
        comment += &format!("; inherits {}", ancestors.join(" "));
    }
    Some(format!(
        "// {comment}\n{}\n",
        statement.code.text().replace("\r\n", "\n")
    ))
}

/// The type with which the field of `RECORD.FIELD` is declared, which its value, such as `?`, may not show.
pub fn declared_type(eval: &Evaluation, expression: &str) -> Option<String> {
    let (record, field) = expression.split_once('.')?;
    let record = eval.record(record.trim())?;
    let (field, _) = record.field(eval.name(field.trim())?)?;
    Some(eval.type_name(field.ty))
}
