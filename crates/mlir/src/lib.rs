//! A dialect as MLIR's generators see it. Whatever knows a class or a convention of ODS lives here.

mod uses;

use td_eval::{Evaluation, RecordId};

pub use uses::Mlir;

/// The classes whose defs are emitted, or tried, in the order in which they are written.
const ORDERED_CLASSES: [&str; 2] = ["Interface", "AttrOrTypeDef"];
/// The field in which a rewrite has what it matches.
const PATTERN_FIELD: &str = "sourcePattern";

/// The defs whose place among the others shows in generated code.
pub fn ordered_defs(eval: &Evaluation) -> Vec<RecordId> {
    let pattern = eval.name(PATTERN_FIELD);
    let rewrites = eval
        .defs()
        .take_while(|_| pattern.is_some())
        .filter(|def| pattern.and_then(|name| def.field(name)).is_some());
    rewrites
        .chain(
            ORDERED_CLASSES
                .iter()
                .flat_map(|class| eval.derived_from(class)),
        )
        .map(|record| record.id)
        .collect()
}
