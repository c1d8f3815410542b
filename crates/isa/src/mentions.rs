//! The names that LLVM's back ends look up themselves, and that the language sees as mere text.

use td_eval::{Evaluation, Record, TypeKind, Val, Value};

/// The set operator whose first argument is a format for the names of registers.
pub const SEQUENCE: &str = "sequence";
/// Where that format takes its number.
pub const SEQUENCE_NUMBER: &str = "%u";

const FILTER: &str = "FilterClass";
/// The classes that pick records by [`FILTER`], each with its fields that name fields of those.
const TABLES: [(&str, &[&str]); 4] = [
    ("InstrMapping", &["RowFields", "ColFields"]),
    ("GenericTable", &["Fields", "PrimaryKey", "FilterClassField"]),
    ("GenericEnum", &["NameField", "ValueField"]),
    ("SearchIndex", &["Key"]),
];

pub enum Named {
    Class,
    /// A field of the records that derive from this class.
    FieldOf(String),
}

/// A field of a table or a mapping that holds a name.
pub struct Mention<'a> {
    pub record: Record<'a>,
    pub field: Value,
    pub named: Named,
}

pub fn of<'a>(session: &'a Evaluation, name: &str) -> Vec<Mention<'a>> {
    let holds =
        |val: Val| -> bool { val.items().chain([val]).any(|item| item.as_str().is_some_and(|own| own == name)) };
    let mut found: Vec<Mention> = Vec::new();
    for (record, fields) in
        TABLES.iter().flat_map(|&(class, fields)| session.derived_from(class).map(move |own| (own, fields)))
    {
        let table: Record = record.get("Table").and_then(Val::as_record).unwrap_or(record);
        let Some(class) = table.get(FILTER).and_then(Val::as_str) else { continue };
        for &field in fields.iter().chain([&FILTER]).filter(|field| record.get(field).is_some_and(holds)) {
            let named: Named = if field == FILTER { Named::Class } else { Named::FieldOf(class.to_string()) };
            found.extend(session.name(field).map(|field| Mention { record, field, named }));
        }
    }
    found
}

/// Whether the encoder would fill this field from an operand of the same name.
pub fn encodes_operand(record: Record, field: Value) -> bool {
    let is_bits =
        |ty: td_eval::Type| -> bool { matches!(record.session().type_kind(ty), TypeKind::Bit | TypeKind::Bits(_)) };
    record.field(field).is_some_and(|(field, _)| is_bits(field.ty)) && record.is_a("Instruction")
}
