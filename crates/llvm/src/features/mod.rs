//! A target's features, what each implies, and the predicates that ask for them.

mod problems;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Derived, Record, RecordId, Snapshot, Val};
use td_sema::origin::Step;
use td_sema::problem::Spot;
use td_sema::{Fields, OrderedMap};

use crate::values::{arguments, operator_name};

pub use problems::FeatureProblems;

/// The class of all processors.
pub const PROCESSOR: &str = "Processor";
/// The class of all features.
pub const FEATURE: &str = "SubtargetFeature";
/// The lists of a processor's features and of those that only tune it, and the list of a feature.
const FEATURES: &str = "Features";
const TUNING: &str = "TuneFeatures";
const IMPLIES: &str = "Implies";
/// How deep the condition of a predicate is read.
const DEEPEST: usize = 8;
const CONDITION: &str = "AssemblerCondDag";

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

/// Why a condition cannot be read.
enum Flaw {
    /// This part is wrong, for this reason.
    At(Spot, String),
    TooDeep,
}

impl Derived for Features {
    fn derive(snapshot: &Snapshot) -> Features {
        let implied = |feature: Record| {
            (
                feature.id,
                feature
                    .records_in(IMPLIES)
                    .map(|implied| implied.id)
                    .collect(),
            )
        };
        Features {
            implies: snapshot.derived_from(FEATURE).map(implied).collect(),
        }
    }
}

/// The name that users type for a processor or a feature, or else that of its def.
pub fn typed_name(record: Record) -> String {
    let name = record.text("Name");
    if name.is_empty() { record.name() } else { name }.into_owned()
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
        Condition::of_predicate(predicate)?.ok()
    }

    /// The same, or what is wrong with it.
    fn of_predicate(predicate: Record) -> Option<Result<Condition, Flaw>> {
        let value = predicate
            .get(CONDITION)
            .filter(|_| predicate.flag("AssemblerMatcherPredicate"))?;
        Some(Condition::read(value, &Spot::field(CONDITION)))
    }

    /// Fails at the first part that is neither a feature nor an operator on them.
    fn read(value: Val, spot: &Spot) -> Result<Condition, Flaw> {
        let Some(dag) = value.as_dag() else {
            return match value.as_record().filter(|def| def.is_a(FEATURE)) {
                Some(feature) => Ok(Condition::Has(feature.id)),
                None => Err(Flaw::At(
                    spot.clone(),
                    format!("`{value:.40}` is no `{FEATURE}`"),
                )),
            };
        };
        let parts = || -> Result<Vec<Condition>, Flaw> {
            if spot.path.len() >= DEEPEST {
                return Err(Flaw::TooDeep);
            }
            arguments(dag, spot)
                .iter()
                .map(|(part, spot)| Condition::read(*part, spot))
                .collect()
        };
        let message = match (&*operator_name(dag), dag.args().len()) {
            ("not", 1) => return Ok(Condition::Not(Box::new(parts()?.remove(0)))),
            ("all_of", 1..) => return Ok(Condition::All(parts()?)),
            ("any_of", 1..) => return Ok(Condition::Any(parts()?)),
            ("not", _) => "`not` takes one feature or condition".to_owned(),
            (name @ ("all_of" | "any_of"), _) => format!("`{name}` needs at least one feature"),
            _ => format!(
                "a condition on features is `all_of`, `any_of` or `not`, and not `{:.40}`",
                dag.operator()
            ),
        };
        Err(Flaw::At(spot.clone().then(Step::Operator), message))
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
    ) -> OrderedMap<RecordId, Option<RecordId>> {
        let mut all: OrderedMap<_, _> = given.into_iter().map(|feature| (feature, None)).collect();
        let mut next = 0;
        while let Some((&feature, _)) = all.get_index(next) {
            for &implied in self.implies.get(&feature).into_iter().flatten() {
                all.entry(implied).or_insert(Some(feature));
            }
            next += 1;
        }
        all
    }

    /// The [`Features::closure`] of what a processor has, or of what a feature implies.
    pub fn of(&self, record: Record) -> OrderedMap<RecordId, Option<RecordId>> {
        let list = if record.is_a(PROCESSOR) {
            FEATURES
        } else {
            IMPLIES
        };
        self.closure(record.records_in(list).map(|feature| feature.id))
    }

    /// The same for the features that a processor is tuned with.
    pub fn tuning_of(&self, processor: Record) -> OrderedMap<RecordId, Option<RecordId>> {
        self.closure(processor.records_in(TUNING).map(|feature| feature.id))
    }

    /// The processors that have a feature, or are tuned with it.
    pub fn processors_with<'a>(&self, feature: Record<'a>) -> Vec<Record<'a>> {
        let has_it = |&processor: &Record| {
            self.of(processor).contains_key(&feature.id)
                || self.tuning_of(processor).contains_key(&feature.id)
        };
        feature
            .eval()
            .derived_from(PROCESSOR)
            .filter(has_it)
            .collect()
    }

    /// Whether the assembler takes an instruction on a processor.
    pub fn allow(&self, processor: Record, instruction: Record) -> bool {
        let on = self.of(processor);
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
