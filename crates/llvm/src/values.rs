//! The ways to read a value that several parts of the model share.

use std::borrow::Cow;

use td_eval::{Dag, Name, Record, RecordId, Val};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;

use crate::types::VALUE_TYPE;

/// The name of a dag's operator. It is empty if that is no def.
pub(crate) fn operator_name(dag: Dag<'_>) -> Cow<'_, str> {
    dag.operator()
        .as_record()
        .map(Fields::label)
        .unwrap_or_default()
}

/// Whether a value is a dag with this operator.
pub(crate) fn has_operator(value: Val, operator: &str) -> bool {
    value
        .as_dag()
        .is_some_and(|dag| operator_name(dag) == operator)
}

/// The value in a cast such as `(i32 x:$name)`, with its name.
pub(crate) fn in_cast(value: Val<'_>) -> Option<(Val<'_>, Option<Name>)> {
    let dag = value.as_dag().filter(|dag| dag.args().len() == 1)?;
    dag.operator()
        .as_record()
        .filter(|operator| operator.is_a(VALUE_TYPE))?;
    dag.named_args().next()
}

/// A value and its name, without any casts around it.
pub(crate) fn without_casts(mut value: Val<'_>, mut name: Option<Name>) -> (Val<'_>, Option<Name>) {
    while let Some(inner) = in_cast(value) {
        (value, name) = inner;
    }
    (value, name)
}

/// The arguments of a dag that is written at `spot`, each with its own spot.
pub(crate) fn arguments<'a>(dag: Dag<'a>, spot: &Spot) -> Vec<(Val<'a>, Spot)> {
    let mut arguments = Vec::new();
    for (index, (value, _)) in dag.args().enumerate() {
        arguments.push((value, spot.clone().then(Step::Argument(index))));
    }
    arguments
}

/// Each hardware mode that a `HwModeSelect` names, with its object.
pub(crate) fn by_mode(choice: Record<'_>) -> impl Iterator<Item = (Record<'_>, Record<'_>)> {
    choice.records_in("Modes").zip(choice.records_in("Objects"))
}

/// Whether a field of a record holds this def.
pub(crate) fn refers_to(record: Record, field: &str, def: RecordId) -> bool {
    record.record_in(field).is_some_and(|own| own.id == def)
}
