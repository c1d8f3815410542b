//! A target's features, what each implies, and the predicates that ask for them.

mod problems;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Derived, Record, RecordId, Snapshot, Val};
use td_sema::Fields;

use crate::values::operator_name;

pub use problems::FeatureProblems;

/// The class of all processors.
pub const PROCESSOR: &str = "Processor";
/// The class of all features.
pub const FEATURE: &str = "SubtargetFeature";
/// How deep the condition of a predicate is read.
const DEEPEST: usize = 8;

/// The features of a root.
pub struct Features {
    /// For each feature, those that it names in `Implies`.
    implies: FxHashMap<RecordId, Vec<RecordId>>,
}

/// What a predicate asks of the features.
#[derive(Clone, PartialEq, Eq)]
pub enum Condition {
    /// That this one is on.
    Has(RecordId),
    /// The opposite of a condition.
    Not(Box<Condition>),
    /// That all of these hold.
    All(Vec<Condition>),
    /// That one of these holds.
    Any(Vec<Condition>),
}

impl Derived for Features {
    fn derive(snapshot: &Snapshot) -> Features {
        let implied = |feature: Record| {
            (
                feature.id,
                feature
                    .records_in("Implies")
                    .map(|implied| implied.id)
                    .collect(),
            )
        };
        Features {
            implies: snapshot.derived_from(FEATURE).map(implied).collect(),
        }
    }
}

/// The predicates of an instruction or a pattern that selection tests.
pub fn conditions(record: Record<'_>) -> Vec<Record<'_>> {
    record
        .records_in("Predicates")
        .filter(|predicate| !predicate.text("CondString").is_empty())
        .collect()
}

/// The instructions with a predicate that asks for a feature, alone or beside others.
pub fn enabled_by<'a>(eval: &'a td_eval::Evaluation, feature: Record) -> Vec<Record<'a>> {
    let asks = |&predicate: &Record| {
        Condition::of(predicate).is_some_and(|condition| condition.wanted().contains(&feature.id))
    };
    let asking: FxHashSet<_> = eval
        .derived_from("Predicate")
        .filter(asks)
        .map(|predicate| predicate.id)
        .collect();
    let needs = |record: &Record| {
        !asking.is_empty()
            && record
                .records_in("Predicates")
                .any(|predicate| asking.contains(&predicate.id))
    };
    crate::instruction::all(eval).filter(needs).collect()
}

impl Condition {
    /// What a predicate asks for the assembler. None if it is only C++.
    pub fn of(predicate: Record) -> Option<Condition> {
        Condition::read(
            predicate
                .get("AssemblerCondDag")
                .filter(|_| predicate.flag("AssemblerMatcherPredicate"))?,
            0,
        )
    }

    fn read(value: Val, depth: usize) -> Option<Condition> {
        let Some(dag) = value.as_dag().filter(|_| depth < DEEPEST) else {
            return value
                .as_record()
                .filter(|def| def.is_a(FEATURE))
                .map(|feature| Condition::Has(feature.id));
        };
        let mut parts = dag
            .args()
            .map(|(part, _)| Condition::read(part, depth + 1))
            .collect::<Option<Vec<_>>>()?;
        match &*operator_name(dag) {
            "all_of" => Some(Condition::All(parts)),
            "any_of" => Some(Condition::Any(parts)),
            "not" => Some(Condition::Not(Box::new(parts.pop()?))),
            _ => None,
        }
    }

    /// Whether it holds with just these features on.
    pub fn holds(&self, is_on: &impl Fn(RecordId) -> bool) -> bool {
        match self {
            Condition::Has(feature) => is_on(*feature),
            Condition::Not(inner) => !inner.holds(is_on),
            Condition::All(parts) => parts.iter().all(|part| part.holds(is_on)),
            Condition::Any(parts) => parts.iter().any(|part| part.holds(is_on)),
        }
    }

    /// The features that it asks to be on, in any of its cases.
    pub fn wanted(&self) -> Vec<RecordId> {
        match self {
            Condition::Has(feature) => vec![*feature],
            Condition::Not(_) => Vec::new(),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().flat_map(Condition::wanted).collect()
            }
        }
    }
}

impl Features {
    /// These features and all that they imply, each with the one that first implied it.
    pub fn closure(
        &self,
        given: impl IntoIterator<Item = RecordId>,
    ) -> td_sema::OrderedMap<RecordId, Option<RecordId>> {
        let mut all: td_sema::OrderedMap<_, _> =
            given.into_iter().map(|feature| (feature, None)).collect();
        let mut next = 0;
        while let Some((&feature, _)) = all.get_index(next) {
            for &implied in self.implies.get(&feature).into_iter().flatten() {
                all.entry(implied).or_insert(Some(feature));
            }
            next += 1;
        }
        all
    }

    /// Whether the assembler takes an instruction on a processor.
    pub fn allow(&self, processor: Record, instruction: Record) -> bool {
        let on = self.closure(processor.records_in("Features").map(|feature| feature.id));
        instruction
            .records_in("Predicates")
            .filter_map(Condition::of)
            .all(|condition| condition.holds(&|feature| on.contains_key(&feature)))
    }

    /// Whether `needed` holds on a processor that has all that `known` ask for. It errs towards yes.
    pub fn implies(&self, known: &[Record], needed: Record) -> bool {
        let wanted = known
            .iter()
            .filter_map(|&predicate| Condition::of(predicate))
            .flat_map(|condition| condition.wanted());
        let on: FxHashSet<_> = self.closure(wanted).into_keys().collect();
        known
            .iter()
            .any(|own| own.text("CondString") == needed.text("CondString"))
            || Condition::of(needed)
                .is_none_or(|condition| condition.holds(&|feature| on.contains(&feature)))
    }
}
