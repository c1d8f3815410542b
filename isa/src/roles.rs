//! What deriving from a class means to the back ends, beyond the fields that it gives.

use td_eval::{Class, Record, Session, Value, View};

const OPERAND_CLASSES: [&str; 2] = ["Operand", "RegisterOperand"];

/// Whether the class's defs are operands of instructions.
pub fn makes_operands(session: &Session, class: &Class) -> bool {
    class.ancestors().iter().chain([&class.signature.name]).any(|&name| OPERAND_CLASSES.contains(&&*session.text(name)))
}

/// The fields whose dags a generator matches against its input: those of an instruction, a `Pat`,
/// an alias, a compression and an MLIR rewrite.
const PATTERN_FIELDS: [&str; 5] = ["Pattern", "PatternToMatch", "ResultInst", "Input", "sourcePattern"];

/// Returns a test of whether a def holds a pattern. Of two patterns that match equally well, the earlier wins.
pub fn holds_pattern(session: &Session) -> impl Fn(Record) -> bool + use<> {
    let fields: Vec<Value> = PATTERN_FIELDS.iter().filter_map(|name| session.name(name)).collect();
    move |record| {
        let mut values = fields.iter().filter_map(|&name| record.field(name));
        values
            .any(|(_, value)| matches!(value.view(), View::Dag(_)) || value.items().any(|item| item.as_dag().is_some()))
    }
}

/// The searchable table, enum or instruction mapping whose rows are the defs of this class.
pub fn table_over(session: &Session, class: &str) -> Option<String> {
    let (field, class): (td_eval::Value, td_eval::Value) = (session.name("FilterClass")?, session.name(class)?);
    let mut records = session.records();
    records.find(|table| table.field(field).is_some_and(|(_, val)| val.value == class)).map(|table| table.name().into())
}
