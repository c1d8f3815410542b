//! What deriving from a class means to the generators, beyond the fields that it gives.

use td_eval::{Class, Evaluation, Record, View};

const OPERAND_CLASSES: [&str; 2] = ["Operand", "RegisterOperand"];
/// The fields whose dags a generator matches against its input: those of an instruction, a `Pat`,
/// an alias and a compression.
const PATTERN_FIELDS: [&str; 4] = ["Pattern", "PatternToMatch", "ResultInst", "Input"];

/// Whether the class's defs are operands of instructions.
pub fn makes_operands(class: Class) -> bool {
    OPERAND_CLASSES
        .iter()
        .filter_map(|name| class.eval().class(name))
        .any(|base| class.is_or_derives_from(base.id()))
}

/// Whether the defs of a class are what an operand is made for, as types and register classes are, and not made for an operand.
pub fn is_chosen_by_operands(class: &str) -> bool {
    [
        "ValueType",
        "RegisterClass",
        "RegisterOperand",
        "DAGOperand",
    ]
    .contains(&class)
}

/// Tells the defs whose place among the others shows in generated code. Of two patterns that match
/// equally well the earlier wins, and value types are numbered in order.
pub fn order_shows(eval: &Evaluation) -> impl Fn(Record) -> bool + use<> {
    let fields: Vec<_> = PATTERN_FIELDS
        .iter()
        .filter_map(|name| eval.name(name))
        .collect();
    let holds_pattern = move |record: Record| {
        let mut values = fields.iter().filter_map(|&name| record.field(name));
        values.any(|(_, value)| {
            matches!(value.view(), View::Dag(_))
                || value.items().any(|item| item.as_dag().is_some())
        })
    };
    let value_type = eval.class("ValueType").map(|class| class.id());
    move |record| {
        holds_pattern(record) || value_type.is_some_and(|class| record.derives_from(class))
    }
}
