//! What deriving from a class means to the back ends, beyond the fields that it gives.

use td_eval::{Class, Session};

const OPERAND_CLASSES: [&str; 2] = ["Operand", "RegisterOperand"];

/// Whether the class's defs are operands of instructions.
pub fn makes_operands(session: &Session, class: &Class) -> bool {
    class.ancestors().iter().chain([&class.signature.name]).any(|&name| OPERAND_CLASSES.contains(&&*session.text(name)))
}

/// The searchable table, enum or instruction mapping whose rows are the defs of this class.
pub fn table_over(session: &Session, class: &str) -> Option<String> {
    let (field, class): (td_eval::Value, td_eval::Value) = (session.name("FilterClass")?, session.name(class)?);
    let mut records = session.records();
    records.find(|table| table.field(field).is_some_and(|(_, val)| val.value == class)).map(|table| table.name().into())
}
