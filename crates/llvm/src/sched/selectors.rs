//! The instructions that `(instrs …)` and `(instregex …)` select.

use std::ops::Range;
use std::sync::Arc;

use td_eval::{Dag, DefId, Derived, Question, Record, RecordId, Snapshot, Val};
use td_sema::problem::{Aspect, Spot};

use super::{INSTRUCTIONS_FIELD, OVERRIDE};
use crate::sets::{self, Set, Universe};
use crate::values::{arguments, has_operator, operator_name};

/// The operator whose arguments are regular expressions.
pub const REGEX: &str = "instregex";
/// How deep the dags of a set are searched for regular expressions.
const DEEPEST: usize = 8;

/// A root's instructions, sorted by name.
struct ByName {
    names: Arc<Names>,
    ids: Vec<RecordId>,
    /// Stands for the names.
    digest: u64,
}

struct Names {
    texts: Vec<String>,
    defs: Vec<DefId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct SortedNames;

impl Question for SortedNames {
    type Answer = Arc<Names>;
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Matches(String);

impl Question for Matches {
    type Answer = Arc<Result<Vec<Range<usize>>, String>>;
}

impl Derived for ByName {
    fn derive(snapshot: &Snapshot) -> ByName {
        let all: Vec<_> = crate::instruction::all(snapshot).collect();
        let digest = td_eval::digest(&all.iter().map(|record| record.def_id()).collect::<Vec<_>>());
        let names = snapshot.remember_given(digest, SortedNames, || {
            let mut named: Vec<_> = all
                .iter()
                .map(|record| (record.name().into_owned(), record.def_id()))
                .collect();
            named.sort_unstable_by(|left, right| left.0.cmp(&right.0));
            let (texts, defs) = named.into_iter().unzip();
            Arc::new(Names { texts, defs })
        });
        let ids = names
            .defs
            .iter()
            .filter_map(|&def| Some(snapshot.def(def)?.id))
            .collect();
        ByName { names, ids, digest }
    }
}

impl ByName {
    fn matching(&self, snapshot: &Snapshot, regex: &str) -> Set<RecordId> {
        let work_out = || Arc::new(super::regex::matches(regex, &self.names.texts));
        match &*snapshot.remember_given(self.digest, Matches(regex.to_owned()), work_out) {
            Ok(ranges) => Ok(ranges
                .iter()
                .flat_map(|range| &self.ids[range.clone()])
                .copied()
                .collect()),
            Err(why) => Err(format!("\"{regex}\" is no regular expression: {why}")),
        }
    }
}

/// The instructions that a regular expression matches, by name, or why it is none.
pub fn matching(snapshot: &Snapshot, regex: &str) -> Set<RecordId> {
    snapshot.derived::<ByName>().matching(snapshot, regex)
}

/// Whether a value is a dag of one of the two operators.
pub fn is_selector(value: Val) -> bool {
    has_operator(value, REGEX) || has_operator(value, Selector::UNION)
}

/// Evaluates sets of instructions. Any def can be a member.
pub struct Selector<'a> {
    snapshot: &'a Snapshot,
    by_name: Arc<ByName>,
}

impl<'a> Selector<'a> {
    /// For the instructions of one root.
    pub fn new(snapshot: &'a Snapshot) -> Selector<'a> {
        Selector {
            snapshot,
            by_name: snapshot.derived(),
        }
    }

    /// The members of an expression.
    pub fn members(&self, value: Val) -> Set<RecordId> {
        sets::evaluate(
            &mut Selector {
                by_name: self.by_name.clone(),
                ..*self
            },
            value,
            0,
        )
    }

    /// The members of one argument of `instregex`, of which there must be some.
    pub(super) fn of_regex(&self, argument: Val) -> Set<RecordId> {
        let regex = argument
            .as_str()
            .ok_or_else(|| format!("`{REGEX}` takes strings, and `{argument:.40}` is none"))?;
        let members = self.by_name.matching(self.snapshot, &regex)?;
        if members.is_empty() {
            return Err(format!(
                "\"{regex}\" matches no instruction; it is matched against the start of their names"
            ));
        }
        Ok(members)
    }
}

impl Universe for Selector<'_> {
    type Member = RecordId;
    const MEMBER: &'static str = "an instruction";
    const UNION: &'static str = "instrs";

    fn expand(&mut self, def: Record, depth: usize) -> Set<RecordId> {
        match def.get(INSTRUCTIONS_FIELD) {
            Some(set) if def.is_a(OVERRIDE) => sets::evaluate(self, set, depth),
            _ => Ok(vec![def.id]),
        }
    }

    fn apply(&mut self, dag: Dag) -> Option<Set<RecordId>> {
        if operator_name(dag) != REGEX {
            return None;
        }
        let each: Result<Vec<_>, _> = dag
            .args()
            .map(|(argument, _)| self.of_regex(argument))
            .collect();
        Some(each.map(|sets| sets::distinct(sets.into_iter().flatten())))
    }
}

/// The arguments of each `instregex` in an `InstRW`.
pub(super) fn regexes_of(record: Record<'_>) -> Vec<(Val<'_>, Spot)> {
    let mut pending = Vec::from_iter(
        record
            .get(INSTRUCTIONS_FIELD)
            .map(|set| (set, Spot::field(INSTRUCTIONS_FIELD).only(Aspect::Value))),
    );
    let mut seen = rustc_hash::FxHashSet::default();
    let mut regexes = Vec::new();
    while let Some((value, spot)) = pending.pop() {
        let Some(dag) = value
            .as_dag()
            .filter(|_| spot.path.len() < DEEPEST && seen.insert(value.value))
        else {
            continue;
        };
        let parts = arguments(dag, &spot);
        if operator_name(dag) == REGEX {
            regexes.extend(parts);
        } else {
            pending.extend(parts);
        }
    }
    regexes
}

/// Each regular expression that matches one of some instructions, as a part of its `InstRW`.
pub fn regexes_matching(
    snapshot: &Snapshot,
    is_sought: impl Fn(RecordId) -> bool,
) -> Vec<(Record<'_>, Spot)> {
    let mut found = Vec::new();
    let selector = std::cell::LazyCell::new(|| Selector::new(snapshot));
    for record in snapshot.derived_from(OVERRIDE) {
        td_eval::checkpoint();
        for (regex, spot) in regexes_of(record) {
            if selector
                .of_regex(regex)
                .is_ok_and(|members| members.into_iter().any(&is_sought))
            {
                found.push((record, spot));
            }
        }
    }
    found
}
