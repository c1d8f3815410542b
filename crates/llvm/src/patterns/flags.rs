//! `mayLoad`, `mayStore` and `hasSideEffects` against the patterns that select an instruction.
//!
//! An instruction that leaves a flag at `?` takes its flags from the first pattern that makes it
//! alone: its own, or else the `Pat` whose name sorts first. One that sets all three is held against
//! every such pattern. Then every pattern's effects must be those of some instruction of its result.

use rustc_hash::FxHashMap;
use td_eval::{DefId, Record, Snapshot};
use td_sema::Fields;
use td_sema::problem::{Spot, TextChange};
use td_sema::words::joined;

use super::alternative::Alternative;
use super::instruction::FLAG_FIELDS;
use super::meaning::{Effects, Meaning};
use super::{PatternEntry, Selection, refusal};
use crate::instruction::{INSTRUCTION, instruction_set};
use crate::{Problem, Report, Rule};

/// What each flag says of a pattern, in the order of [`FLAG_FIELDS`].
const DEEDS: [&str; 3] = ["may load", "may store", "has side effects"];
/// Places in that order.
const STORES: usize = 1;
const SIDE_EFFECTS: usize = 2;

fn listed(effects: Effects) -> [bool; 3] {
    [effects.loads, effects.stores, effects.has_side_effects]
}

fn flags(instruction: &Meaning) -> [Option<bool>; 3] {
    instruction
        .instruction()
        .map_or([None; 3], |info| info.flags)
}

/// The pattern that an instruction takes its flags from.
#[derive(Clone, Copy)]
struct FlagPattern<'a> {
    entry: &'a PatternEntry,
    /// None if it has an error.
    effects: Option<Effects>,
}

impl Selection {
    pub(super) fn check_flags(&self, snapshot: &Snapshot) -> Report {
        let pats = self
            .entries
            .iter()
            .filter(|entry| !entry.is_own)
            .map(|entry| entry.record);
        let instructions = snapshot
            .derived_from(INSTRUCTION)
            .map(|instruction| instruction.id);
        let mut report = Report {
            checked: instructions.chain(pats).collect(),
            problems: Vec::new(),
        };
        let set = instruction_set(snapshot);
        let guesses = set.and_then(|set| set.number("guessInstructionProperties")) != Some(0);
        let sources = self.sources(snapshot);
        for entry in &self.entries {
            if let Some(problem) = entry_problem(snapshot, entry, &sources, guesses) {
                report.problems.push((entry.record, problem));
            }
        }
        if !guesses {
            for instruction in snapshot.derived_from(INSTRUCTION) {
                if !sources.contains_key(&instruction.def_id())
                    && let Some(problem) = undecided(instruction)
                {
                    report.problems.push((instruction.id, problem));
                }
            }
        }
        report
    }

    /// The source of each instruction that leaves a flag open and has one.
    fn sources(&self, snapshot: &Snapshot) -> FxHashMap<DefId, FlagPattern<'_>> {
        let mut sources = FxHashMap::<DefId, FlagPattern>::default();
        let mut rivals = FxHashMap::<DefId, Vec<FlagPattern>>::default();
        for entry in &self.entries {
            let effects = entry
                .verdict
                .alternatives
                .first()
                .map(|first| first.effects);
            let own = entry.is_own.then(|| snapshot.by_id(entry.record).def_id());
            let def = match (&*entry.verdict.instructions, own) {
                (_, Some(own)) if entry.verdict.is_faulty => own,
                ([(only, _)], _)
                    if flags(only).contains(&None)
                        && (effects.is_some() || entry.verdict.is_faulty) =>
                {
                    only.def
                }
                _ => continue,
            };
            let source = FlagPattern { entry, effects };
            let first = *sources.entry(def).or_insert(source);
            if !first.entry.is_own {
                rivals.entry(def).or_default().push(source);
            }
        }
        for (def, rivals) in rivals.into_iter().filter(|(_, rivals)| {
            rivals
                .iter()
                .any(|rival| rival.effects != rivals[0].effects)
        }) {
            let name = |source: &FlagPattern| snapshot.by_id(source.entry.record).name();
            let first = rivals.into_iter().min_by(|left, right| {
                td_eval::natural_order(name(left).as_bytes(), name(right).as_bytes())
            });
            sources.extend(first.map(|first| (def, first)));
        }
        sources
    }
}

/// The problem of the first alternative of a pattern whose effects its instructions' flags do not fit.
fn entry_problem(
    snapshot: &Snapshot,
    entry: &PatternEntry,
    sources: &FxHashMap<DefId, FlagPattern>,
    guesses: bool,
) -> Option<Problem> {
    for (index, alternative) in entry.verdict.alternatives.iter().enumerate() {
        let is_source = |source: &FlagPattern| std::ptr::eq(source.entry, entry) && index == 0;
        let effects = alternative.effects;
        let problem = match &*entry.verdict.instructions {
            [(only, _)] if sources.get(&only.def).is_none_or(is_source) => {
                disagreement(entry, only, effects)
            }
            _ => None,
        };
        if let Some(problem) =
            problem.or_else(|| uncovered(snapshot, entry, effects, sources, guesses))
        {
            return Some(with_doer(snapshot, problem, alternative));
        }
    }
    None
}

/// Points at the node that gives an alternative its effects.
fn with_doer(snapshot: &Snapshot, mut problem: Problem, alternative: &Alternative) -> Problem {
    let Some(doer) = alternative.doer else {
        return problem;
    };
    if alternative.effects.loads
        && alternative.effects.stores
        && let Some(def) = snapshot.def(doer)
        && def.is_a("Intrinsic")
    {
        problem.message += &format!("; `{}` lacks `IntrNoMem`", def.label());
    }
    problem.because(
        Spot::heading().of(doer),
        "the node, whose properties say what it does",
    )
}

/// The problem of a flag, shown at the flag for an instruction's own pattern and else at the instruction in the result.
fn flag_problem(entry: &PatternEntry, message: String, flag: Option<(usize, bool)>) -> Problem {
    let mut places = Vec::new();
    for (instruction, path) in &entry.verdict.instructions {
        let at_flag = flag
            .filter(|&(index, _)| flags(instruction)[index].is_some())
            .map(|(index, _)| Spot::field(FLAG_FIELDS[index]));
        let declared = (
            at_flag.unwrap_or_else(Spot::heading).of(instruction.def),
            format!("the flags of `{}`", instruction.name),
        );
        let label = "the pattern".to_owned();
        if entry.is_own {
            places.extend([declared, (path.spot(), label)]);
        } else {
            places.extend([(path.operator(), label), declared]);
        }
    }
    let spot = places.remove(0);
    let mut problem = Problem {
        spot,
        causes: places,
        ..refusal(Rule::PatternFlags, Spot::heading(), message)
    };
    if entry.is_own
        && let Some((index, wanted)) = flag
    {
        for words in [["0", "1"], ["false", "true"]] {
            let [old, new] = [!wanted, wanted].map(|value| words[usize::from(value)].to_owned());
            problem = problem.mended_by(
                format!("Set `{}` to `{new}`", FLAG_FIELDS[index]),
                Spot::field(FLAG_FIELDS[index]),
                TextChange::Replace(old, new),
            );
        }
    }
    problem
}

/// A flag that is 0 where the pattern has the effect. `mayStore` must not be 1 without it either.
fn disagreement(entry: &PatternEntry, instruction: &Meaning, effects: Effects) -> Option<Problem> {
    let has = listed(effects);
    let index = (0..3).find(|&index| {
        flags(instruction)[index] == Some(!has[index]) && (has[index] || index == STORES)
    })?;
    let does = if has[index] {
        DEEDS[index]
    } else {
        "stores nothing"
    };
    let message = format!(
        "the pattern {does}, but `{}` has `{} = {}`",
        instruction.name,
        FLAG_FIELDS[index],
        u8::from(!has[index])
    );
    Some(flag_problem(entry, message, Some((index, has[index]))))
}

/// The weightiest effect of a pattern, if no instruction of its result has it.
fn uncovered(
    snapshot: &Snapshot,
    entry: &PatternEntry,
    effects: Effects,
    sources: &FxHashMap<DefId, FlagPattern>,
    guesses: bool,
) -> Option<Problem> {
    let instructions = &entry.verdict.instructions;
    let needed = [
        effects.loads && !effects.stores,
        effects.stores && !effects.has_side_effects,
        effects.has_side_effects,
    ];
    let has = |instruction: &Meaning, index: usize| match (
        flags(instruction)[index],
        sources.get(&instruction.def),
    ) {
        (Some(true), _) => true,
        (_, Some(source)) => source.effects.is_none_or(|effects| listed(effects)[index]),
        (flag, None) => flag.is_none() && (!guesses || index == SIDE_EFFECTS),
    };
    let index = (0..3).rfind(|&index| {
        needed[index]
            && !instructions.is_empty()
            && !instructions
                .iter()
                .any(|(instruction, _)| has(instruction, index))
    })?;
    let lack = match &**instructions {
        [(only, _)] => format!("`{}` does not have", only.name),
        _ => "none of its instructions has".to_owned(),
    };
    let mut problem = flag_problem(
        entry,
        format!(
            "the pattern {}, but {lack} `{}`",
            DEEDS[index], FLAG_FIELDS[index]
        ),
        Some((index, true)),
    );
    for (instruction, _) in instructions {
        if let Some(source) = sources
            .get(&instruction.def)
            .filter(|source| !source.entry.is_own)
        {
            let label = format!("`{}` takes its flags from this pattern", instruction.name);
            problem = problem.because(
                Spot::heading().of(snapshot.by_id(source.entry.record).def_id()),
                label,
            );
        }
    }
    Some(problem)
}

/// The flags that an instruction without a pattern leaves open, in a target that does not guess them.
fn undecided(instruction: Record) -> Option<Problem> {
    let open = FLAG_FIELDS.iter().filter(|field| {
        instruction
            .get(field)
            .is_some_and(|flag| flag.as_int().is_none())
    });
    let open: Vec<_> = open.map(|field| format!("`{field}`")).collect();
    if open.is_empty() {
        return None;
    }
    let message = format!(
        "`{}` must set {}: no pattern makes it alone, and the target has `guessInstructionProperties = 0`",
        instruction.name(),
        joined(&open)
    );
    Some(refusal(Rule::PatternFlags, Spot::heading(), message))
}

/// A complex pattern cannot have the properties that only a node can.
pub(super) fn complex_problem(complex: Record) -> Option<Problem> {
    let is_of_nodes = |property: Record| {
        [
            "SDNPCommutative",
            "SDNPAssociative",
            "SDNPOutGlue",
            "SDNPInGlue",
        ]
        .contains(&&*property.label())
    };
    let (index, property) = complex
        .records_in("Properties")
        .enumerate()
        .find(|&(_, property)| is_of_nodes(property))?;
    let spot = Spot::field("Properties").then(td_sema::origin::Step::Item(index));
    Some(refusal(
        Rule::PatternFlags,
        spot,
        format!(
            "only a node can have `{}`, and not a complex pattern",
            property.label()
        ),
    ))
}
