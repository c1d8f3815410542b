//! What is wrong in processors, in features and in the conditions on them.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Derived, Record, Snapshot};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;

use super::{Condition, FEATURE, FEATURES, Flaw, IMPLIES, PROCESSOR, TUNING};
use crate::instruction::Instruction;
use crate::{Problem, Report, Rule, generators};

/// Before this version, two features may have one name.
const UNIQUE_FEATURES_SINCE: u32 = 19;

/// The problems of a root's processors, features and predicates.
pub struct FeatureProblems(pub Report);

impl crate::CheckedPart for FeatureProblems {
    const GENERATORS: &[&[&str]] = &[
        generators::SCHEDULES,
        generators::ASSEMBLY,
        generators::DISASSEMBLER,
    ];

    fn report(&self) -> &Report {
        &self.0
    }
}

impl Derived for FeatureProblems {
    fn derive(snapshot: &Snapshot) -> FeatureProblems {
        let mut report = Report::default();
        for (class, noun, lists) in [
            (PROCESSOR, "processor", &[FEATURES, TUNING][..]),
            (FEATURE, "feature", &[IMPLIES]),
        ] {
            let mut by_name = FxHashMap::default();
            for record in snapshot.derived_from(class) {
                let mut problems = repeats(record, lists);
                let name = record.text("Name");
                let first = *by_name.entry(name.clone()).or_insert(record);
                if first.id != record.id && (class == PROCESSOR || !name.is_empty()) {
                    let message = format!("there is a {noun} named \"{name}\" already");
                    let refused_by = if class == PROCESSOR {
                        generators::SCHEDULES
                    } else if snapshot.root().llvm_version >= UNIQUE_FEATURES_SINCE {
                        generators::SUBTARGET
                    } else {
                        generators::NONE
                    };
                    problems.push(
                        Problem::new(
                            Rule::DuplicateName,
                            refused_by,
                            Spot::field("Name"),
                            message,
                        )
                        .because(Spot::field("Name").of(first.def_id()), "the first"),
                    );
                }
                report.add(record.id, &problems);
            }
        }
        for predicate in snapshot.derived_from("Predicate") {
            if predicate.flag("AssemblerMatcherPredicate") {
                report.add(predicate.id, condition_problem(predicate).as_slice());
            }
        }
        FeatureProblems(report)
    }
}

/// A malformed condition. Only the disassembler refuses one; the other generators write C++ that does not compile.
fn condition_problem(predicate: Record) -> Option<Problem> {
    let Err(Flaw::At(spot, message)) = Condition::of_predicate(predicate)? else {
        return None;
    };
    let tests_it = |record: Record| {
        Instruction(record).is_decoded()
            && record.number("Size") != Some(0)
            && record
                .records_in("Predicates")
                .any(|own| own.id == predicate.id)
    };
    let refused_by = if crate::instruction::all(predicate.eval()).any(tests_it) {
        generators::DISASSEMBLER
    } else {
        generators::NONE
    };
    Some(Problem::new(
        Rule::FeatureCondition,
        refused_by,
        spot,
        message,
    ))
}

/// The features that stand twice in some lists.
fn repeats(record: Record, lists: &[&'static str]) -> Vec<Problem> {
    let mut seen = FxHashMap::default();
    let mut reported = FxHashSet::default();
    let mut problems = Vec::new();
    for &list in lists {
        for (index, feature) in record.records_in(list).enumerate() {
            let spot =
                |(list, index): (&'static str, usize)| Spot::field(list).then(Step::Item(index));
            let first = *seen.entry(feature.id).or_insert((list, index));
            if first != (list, index) && reported.insert(feature.id) {
                let name = feature.label();
                let message = format!("`{name}` is in `{}` already", first.0);
                problems.push(
                    Problem::new(
                        Rule::RepeatedFeature,
                        generators::NONE,
                        spot((list, index)),
                        message,
                    )
                    .about_word(&name)
                    .because(spot(first), "the first"),
                );
            }
        }
    }
    problems
}
