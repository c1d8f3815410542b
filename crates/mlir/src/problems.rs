//! All that mlir-tblgen refuses in a root. Each def's problems are remembered until it, or a def that it names, changes.

use std::sync::Arc;

use td_eval::{DefId, Derived, Question, Record, Snapshot};

use crate::entity::{Entity, OP, TYPE_OR_ATTRIBUTE};
use crate::rewrite::{REWRITE, Rewrite};
use crate::rule::{Problem, Report};
use crate::{INTERFACE, definitions, format};

/// The problems of a root's ops, types, attributes, interfaces and rewrites.
pub struct Problems(pub Report);

#[derive(Clone, PartialEq, Eq, Hash)]
struct ProblemsOf(DefId);

impl Question for ProblemsOf {
    type Answer = Arc<[Problem]>;
}

impl AsRef<Report> for Problems {
    fn as_ref(&self) -> &Report {
        &self.0
    }
}

impl Derived for Problems {
    fn derive(snapshot: &Snapshot) -> Problems {
        let mut report = Report::default();
        // Other projects have classes of the same names.
        if !crate::has_dialects(snapshot) {
            return Problems(report);
        }
        for record in [OP, TYPE_OR_ATTRIBUTE, INTERFACE, REWRITE]
            .into_iter()
            .flat_map(|class| snapshot.derived_from(class))
        {
            td_eval::checkpoint();
            let def = record.def_id();
            report.add(
                record.id,
                &snapshot.remember(ProblemsOf(def), || {
                    snapshot
                        .def(def)
                        .map(problems_of)
                        .unwrap_or_default()
                        .into()
                }),
            );
        }
        Problems(report)
    }
}

fn problems_of(record: Record) -> Vec<Problem> {
    if let Some(entity) = Entity::of(record) {
        let members = entity.members();
        let traits = entity.traits();
        let mut problems = definitions::problems(entity, &members, &traits);
        // A name that two members have would mean the wrong one in the format.
        if problems
            .iter()
            .all(|problem| problem.rule != crate::Rule::MemberName || problem.causes.is_empty())
        {
            problems.extend(format::problems(entity, &members, &traits));
        }
        return problems;
    }
    match Rewrite::of(record) {
        Some(rewrite) => rewrite.problems,
        None if record.is_a("DeclareInterfaceMethods") => Vec::new(),
        None => Vec::from_iter(definitions::interface_problem(record)),
    }
}
