//! Patterns for a reader: the type of each node, each alternative in full, and who matches what.

use rustc_hash::FxHashSet;
use td_eval::{DefId, Fold, Record, RecordId, Snapshot, Val};
use td_sema::Fields;
use td_sema::problem::{Aspect, Spot};

use super::alternative::{Typed, tests};
use super::meaning::{PatternContext, PatternRole};
use super::order::Ranked;
use super::pattern::Pattern;
use super::tree::{DagField, Head, NodeId, Tree};
use super::{PatternEntry, Selection, VerdictOn, records_with_patterns};
use crate::features::conditions;
use crate::types::{Mode, TargetTypes};

/// A node as it is written, with what has been inferred of it.
pub struct TypedNode {
    /// Its operator or leaf, its name, and its casts.
    pub spots: Vec<Spot>,
    /// "`$a`", or "the result of `add`".
    pub subject: String,
    /// Its types in words, with the modes where they differ.
    pub types: String,
    /// What has fixed them, as it stands after "because of", each with its place.
    pub reasons: Vec<(String, Spot)>,
}

/// One alternative of a pattern.
pub struct Candidate {
    /// The `Pat`, or the instruction whose pattern it is.
    pub record: RecordId,
    /// What it matches, with its fragments expanded. One that tests a node stays as a comment.
    pub input: String,
    /// What it makes.
    pub result: String,
    /// How much it matches, with `AddedComplexity`.
    pub complexity: i64,
    /// The names of its predicates.
    pub predicates: Vec<String>,
    /// The hardware modes that it is for, unless that is all.
    pub modes: Vec<String>,
}

/// Whether a record is a `Pat`, a fragment, or an instruction with a pattern.
pub fn has_pattern(record: Record) -> bool {
    VerdictOn::of(record).is_some() || record.is_a("PatFrags")
}

/// The nodes of a record's pattern that have a type. An alternative that has another repeats its node.
pub fn typed_nodes(snapshot: &Snapshot, record: Record) -> Vec<TypedNode> {
    let context = PatternContext::new(snapshot);
    let pattern = match VerdictOn::of(record) {
        Some(question) => question.read(&context),
        None => Some(Pattern::of_fragment(&context, record)),
    };
    let Some(Pattern {
        builder,
        inputs,
        result,
        outputs,
        solution: Some(solution),
    }) = pattern
    else {
        return Vec::new();
    };
    let tree = &builder.tree;
    // The result of an instruction's own pattern is written nowhere.
    let result = result.filter(|&result| tree[result].written.path.field() != DagField::Own);
    let mut nodes = Vec::new();
    for id in inputs
        .iter()
        .chain(&outputs)
        .copied()
        .chain(result)
        .flat_map(|top| tree.below(top))
    {
        let node = &tree[id];
        let types: Vec<_> = (0..node.results)
            .filter_map(|result| solution.types(id, result))
            .map(|types| context.machine.show_types(&types))
            .collect();
        let Some(var) = solution
            .system
            .var(id, 0)
            .filter(|_| !types.is_empty() && node.is_written())
        else {
            continue;
        };
        let head = if node.written.is_dag {
            node.written.head()
        } else {
            node.written.head().only(Aspect::Value)
        };
        let mut spots = vec![head];
        spots.extend(node.name.map(|_| node.written.name()));
        spots.extend(
            node.given
                .iter()
                .filter_map(|given| Some(given.cast?.operator())),
        );
        nodes.push(TypedNode {
            spots,
            subject: node.subject(snapshot),
            types: types.join(" and "),
            reasons: solution.reasons(&builder, var),
        });
    }
    nodes
}

/// The alternatives of one record's pattern that the generator keeps.
pub fn alternatives(snapshot: &Snapshot, record: Record) -> Vec<Candidate> {
    let context = PatternContext::new(snapshot);
    let entry =
        VerdictOn::of(record).and_then(|question| PatternEntry::of(&context, record, question));
    let ranked = entry.iter().flat_map(|entry| {
        entry
            .verdict
            .alternatives
            .iter()
            .map(move |alternative| Ranked::new(snapshot, entry, alternative))
    });
    ranked
        .filter_map(|ranked| candidate(&context, &ranked, |_, _| true))
        .collect()
}

/// The patterns that make an instruction, or that match a node or a fragment, in the order in which selection tries them.
pub fn patterns_with(snapshot: &Snapshot, def: Record) -> Vec<Candidate> {
    let context = PatternContext::new(snapshot);
    let selection = snapshot.derived::<Selection>();
    let wanted = def.def_id();
    let is_made = context.meaning(wanted).instruction().is_some();
    let mentioning = if is_made {
        FxHashSet::default()
    } else {
        records_mentioning(&context, wanted)
    };
    let mut all = Vec::new();
    for entry in &selection.entries {
        if mentioning.contains(&entry.record)
            || entry
                .verdict
                .instructions
                .iter()
                .any(|(instruction, _)| instruction.def == wanted)
        {
            all.extend(
                entry
                    .verdict
                    .alternatives
                    .iter()
                    .map(|alternative| Ranked::new(snapshot, entry, alternative)),
            );
        }
    }
    all.sort_by(Ranked::compare);
    all.iter()
        .filter_map(|ranked| {
            candidate(&context, ranked, |tree, top| {
                is_made || holds(tree, top, wanted)
            })
        })
        .collect()
}

/// Whether a def is a node from `top` down, or a fragment that one comes from.
fn holds(tree: &Tree, top: NodeId, def: DefId) -> bool {
    tree.below(top).any(|id| {
        tree[id]
            .meaning()
            .into_iter()
            .chain(&tree[id].fragments)
            .any(|meaning| meaning.def == def)
    })
}

/// The records whose patterns name a def, or a fragment that holds it.
fn records_mentioning(context: &PatternContext, def: DefId) -> FxHashSet<RecordId> {
    let snapshot = context.snapshot;
    let mut names = FxHashSet::from_iter([def]);
    for record in snapshot.derived_from("PatFrags") {
        if let PatternRole::Fragment(fragment) = &context.meaning(record.def_id()).role
            && fragment
                .alternatives
                .iter()
                .any(|&top| holds(&fragment.tree, top, def))
        {
            names.insert(record.def_id());
        }
    }
    let mut mentions = Fold::new(|val: Val, inner: bool| {
        inner || val.as_def().is_some_and(|def| names.contains(&def))
    });
    let mut records = FxHashSet::default();
    for (record, _) in records_with_patterns(snapshot) {
        td_eval::checkpoint();
        if [DagField::Own, DagField::Input, DagField::Results]
            .iter()
            .filter_map(|field| record.get(field.name()))
            .any(|dags| mentions.of(dags))
        {
            records.insert(record.id);
        }
    }
    records
}

/// Describes an alternative, if its input or its result is `wanted`.
fn candidate(
    context: &PatternContext,
    ranked: &Ranked,
    wanted: impl Fn(&Tree, NodeId) -> bool,
) -> Option<Candidate> {
    td_eval::checkpoint();
    // Reading a pattern again gives the same nodes.
    let pattern = VerdictOn::of(ranked.record)?.read(context)?;
    let typed = Typed {
        tree: &pattern.builder.tree,
        solution: pattern.solution.as_ref()?,
    };
    let alternative = ranked.alternative;
    let result = pattern.result?;
    if !wanted(typed.tree, alternative.top) && !wanted(typed.tree, result) {
        return None;
    }
    let machine = &context.machine;
    let modes = alternative
        .modes
        .iter()
        .filter(|_| alternative.modes != alternative.known_modes);
    Some(Candidate {
        record: ranked.record.id,
        input: with_cast(
            machine,
            typed,
            alternative.top,
            alternative.modes.iter().collect(),
            text(context.snapshot, typed, alternative.top, true),
        ),
        result: text(context.snapshot, typed, result, false),
        complexity: ranked.complexity,
        predicates: conditions(ranked.record)
            .into_iter()
            .map(|predicate| predicate.label().into_owned())
            .collect(),
        modes: modes.map(|mode| machine[mode].name.clone()).collect(),
    })
}

/// An input with the type that it gives, if that has a name.
fn with_cast(
    machine: &TargetTypes,
    typed: Typed,
    top: NodeId,
    modes: Vec<Mode>,
    text: String,
) -> String {
    let Some(types) = typed.solution.types(top, 0) else {
        return text;
    };
    let first = modes
        .first()
        .map(|&mode| types.in_mode(mode))
        .unwrap_or_default();
    let plain = first
        .single()
        .filter(|_| modes.iter().all(|&mode| types.in_mode(mode) == first))
        .map(|ty| &machine[ty].name);
    let by_mode = || {
        machine.named_by_mode.iter().find(|(_, named)| {
            modes
                .iter()
                .all(|&mode| named.in_mode(mode) == types.in_mode(mode))
        })
    };
    match plain.or_else(|| Some(&by_mode()?.0)) {
        Some(name) => format!("({name} {text})"),
        None => text,
    }
}

fn text(snapshot: &Snapshot, typed: Typed, id: NodeId, is_input: bool) -> String {
    let node = &typed.tree[typed.simplified(id)];
    let name = node.name.map(|name| format!("${}", snapshot.text(name)));
    let tested: Vec<_> = tests(node)
        .map(|fragment| fragment.name.as_str())
        .filter(|_| is_input)
        .collect();
    let comment = if tested.is_empty() {
        String::new()
    } else {
        format!(" /*{}*/", tested.join(", "))
    };
    let operands = node
        .children
        .iter()
        .map(|&child| td_eval::deeper(|| text(snapshot, typed, child, is_input)))
        .collect::<Vec<_>>()
        .join(", ");
    let value = match (&node.head, &name) {
        (_, Some(name)) if !is_input => return name.clone(),
        (Head::Transform, _) => return operands,
        (Head::Number(number), _) => number.to_string(),
        _ if !node.children.is_empty() => {
            return format!(
                "({}{comment} {operands}){}",
                node.def_name(),
                name.map(|name| format!(":{name}")).unwrap_or_default()
            );
        }
        _ if matches!(
            node.role(),
            Some(PatternRole::Instruction(_) | PatternRole::Intrinsic(_))
        ) =>
        {
            format!("({})", node.def_name())
        }
        _ => node.def_name().to_owned(),
    };
    format!(
        "{value}{}{comment}",
        name.map(|name| format!(":{name}")).unwrap_or_default()
    )
}
