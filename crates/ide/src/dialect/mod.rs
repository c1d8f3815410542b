//! What MLIR makes of records, for hover, navigation, completion and the prompt.

mod describe;
pub(crate) mod formats;
pub(crate) mod names;

use td_eval::Record;
use td_mlir::Entity;
use td_sema::RootView;

pub use describe::explanation;

/// Whether a root reads any of MLIR's files. This needs no evaluation.
pub(crate) fn is_dialect(view: &RootView) -> bool {
    view.walk()
        .files()
        .any(|file| view.db.path(file).iter().any(|part| part == "mlir"))
}

/// The op, type or attribute that is written so in IR, as `comb.mux` is.
pub fn named_in_ir<'a>(eval: &'a td_eval::Evaluation, name: &str) -> Option<Record<'a>> {
    Entity::all(eval)
        .find(|entity| entity.ir_name().is_some_and(|own| own == name))
        .map(|entity| entity.record)
}

/// What users call a record besides its def's name: `comb.mux` and `MuxOp`, or the flag of a pass.
pub(crate) fn aliases(record: Record) -> Vec<String> {
    match Entity::of(record) {
        Some(entity) => entity
            .ir_name()
            .into_iter()
            .chain([entity.cpp_class()])
            .collect(),
        None => Vec::from_iter(td_mlir::about::pass_flag(record).map(String::from)),
    }
}
