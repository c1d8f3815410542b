//! What deriving from a class means to the back ends, beyond the fields that it gives.

use td_eval::{Class, Evaluation, Record, Value, View};

const OPERAND_CLASSES: [&str; 2] = ["Operand", "RegisterOperand"];

/// Whether the class's defs are operands of instructions.
pub fn makes_operands(session: &Evaluation, class: Class) -> bool {
    class.ancestors().iter().chain([&class.signature.name]).any(|&name| OPERAND_CLASSES.contains(&&*session.text(name)))
}

/// The fields whose dags a generator matches against its input: those of an instruction, a `Pat`,
/// an alias, a compression and an MLIR rewrite.
const PATTERN_FIELDS: [&str; 5] = ["Pattern", "PatternToMatch", "ResultInst", "Input", "sourcePattern"];

/// The classes whose defs are numbered or emitted in the order in which they are written.
const ORDERED_CLASSES: [&str; 3] = ["ValueType", "Interface", "AttrOrTypeDef"];

/// Returns a test of whether a def's place among the others shows in generated code. Of two patterns
/// that match equally well, the earlier wins.
pub fn has_significant_order(session: &Evaluation) -> impl Fn(Record) -> bool + use<> {
    let fields: Vec<Value> = PATTERN_FIELDS.iter().filter_map(|name| session.name(name)).collect();
    let ordered: rustc_hash::FxHashSet<_> =
        ORDERED_CLASSES.iter().flat_map(|class| session.derived_from(class)).map(|record| record.id).collect();
    move |record| {
        let mut values = fields.iter().filter_map(|&name| record.field(name));
        ordered.contains(&record.id)
            || values.any(|(_, value)| {
                matches!(value.view(), View::Dag(_)) || value.items().any(|item| item.as_dag().is_some())
            })
    }
}

/// The searchable table, enum or instruction mapping whose rows are the defs of this class.
pub fn table_over(session: &Evaluation, class: &str) -> Option<String> {
    let (field, class): (td_eval::Value, td_eval::Value) = (session.name("FilterClass")?, session.name(class)?);
    let mut records = session.records();
    records.find(|table| table.field(field).is_some_and(|(_, val)| val.value == class)).map(|table| table.name().into())
}
