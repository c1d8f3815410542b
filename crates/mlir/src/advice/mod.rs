//! What mlir-tblgen lets through, and only the C++ compiler or nobody would find.

mod placeholders;
mod repeats;
mod traits;

use rustc_hash::FxHashMap;
use td_eval::{Derived, Snapshot};

use crate::entity::{Entity, Sort};
use crate::rule::Report;
pub use placeholders::placeholders;
pub use traits::ops_named_by;

/// The likely mistakes in a root's dialects.
pub struct Advice(pub Report);

impl AsRef<Report> for Advice {
    fn as_ref(&self) -> &Report {
        &self.0
    }
}

impl Derived for Advice {
    fn derive(snapshot: &Snapshot) -> Advice {
        let mut report = Report::default();
        if !crate::has_dialects_or_passes(snapshot) {
            return Advice(report);
        }
        let entities: Vec<_> = Entity::all(snapshot).collect();
        let classes: Vec<_> = entities
            .iter()
            .filter(|entity| entity.sort == Sort::Op)
            .map(|op| op.cpp_class())
            .collect();
        let mut names = FxHashMap::default();
        for &entity in &entities {
            td_eval::checkpoint();
            let mut problems = traits::problems(entity, &classes);
            problems.extend(repeats::of_name(entity, &mut names));
            report.add(entity.record.id, &problems);
        }
        repeats::check_enums(snapshot, &mut report);
        repeats::check_passes(snapshot, &mut report);
        placeholders::check(snapshot, &mut report);
        Advice(report)
    }
}
