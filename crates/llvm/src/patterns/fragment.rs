//! A fragment, read once: its alternatives, with the types that follow from it alone.

use td_eval::{Name, Record};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::{Aspect, Spot};

use super::meaning::{KnownDef, PatternContext};
use super::pattern::Pattern;
use super::read::{PatternReader, PatternSide};
use super::refusal;
use super::solve::Solution;
use super::system::System;
use super::tree::{DagField, Given, Head, Node, NodeId, Nodes, Tree};
use crate::values::operator_name;
use crate::{Problem, Rule, generators};

/// How deep fragments may be inside each other. One can be inside itself.
const DEEPEST: usize = 64;
const PARAMS_FIELD: &str = "Operands";
/// The flags that say which kind of access a fragment tests.
const ACCESSES: [&str; 3] = ["IsLoad", "IsStore", "IsAtomic"];
/// The flags that say how a load extends its value.
const EXTENSIONS: [&str; 4] = [
    "IsNonExtLoad",
    "IsAnyExtLoad",
    "IsSignExtLoad",
    "IsZeroExtLoad",
];

/// A `PatFrags`.
#[derive(Default)]
pub struct Fragment {
    /// The names of its operands.
    pub params: Vec<Name>,
    /// The most results that an alternative has.
    pub results: usize,
    /// It has C++ or flags that test the node.
    pub has_test: bool,
    pub(super) tree: Tree,
    /// With the fragments in them expanded.
    pub(super) alternatives: Nodes,
    /// What is wrong with it even if nothing uses it.
    pub(super) problems: Vec<Problem>,
    /// What is wrong with any pattern that uses it.
    pub(super) problems_of_use: Vec<Problem>,
    pub(super) is_broken: bool,
    pub(super) is_too_large: bool,
}

fn is_param(node: &Node) -> bool {
    node.is(KnownDef::Node) || matches!(node.head, Head::Name(_))
}

impl Fragment {
    pub(super) fn of(context: &PatternContext, record: Record) -> Fragment {
        let depth = context.open_fragments.get();
        let mut fragment = Fragment {
            params: params_of(record),
            results: 1,
            ..Fragment::default()
        };
        if depth >= DEEPEST {
            return Fragment {
                is_broken: true,
                is_too_large: true,
                ..fragment
            };
        }
        context.open_fragments.set(depth + 1);
        let Pattern {
            mut builder,
            inputs,
            solution,
            ..
        } = Pattern::of_fragment(context, record);
        context.open_fragments.set(depth);
        fragment.results = inputs
            .iter()
            .map(|&top| builder.tree[top].results)
            .max()
            .unwrap_or(1);
        fragment.alternatives = inputs;
        fragment.has_test = ["PredicateCode", "ImmediateCode"]
            .iter()
            .any(|code| !record.text(code).is_empty())
            || ACCESSES
                .iter()
                .chain(&["HasNoUse", "HasOneUse"])
                .any(|flag| record.flag(flag));
        let mut of_use = Vec::from_iter(conflicting_tests(record));
        of_use.extend(
            solution
                .and_then(|solution| keep_types(&mut builder, &solution, &fragment.alternatives)),
        );
        // Those that it has from the fragments in it are in other records, and are still only problems of a use.
        let (inherited, own): (Vec<_>, Vec<_>) = builder
            .problems
            .into_iter()
            .partition(|problem| problem.spot.0.def.is_some());
        fragment.problems_of_use = of_use
            .into_iter()
            .map(|problem| problem.of(record.def_id()))
            .chain(inherited)
            .collect();
        Fragment {
            tree: builder.tree,
            problems: own,
            is_broken: builder.is_broken,
            is_too_large: builder.is_too_large,
            ..fragment
        }
    }

    /// Which of its operands a node below the top stands for.
    pub(super) fn param_at(&self, id: NodeId) -> Option<usize> {
        let name = self.tree[id].name.filter(|_| is_param(&self.tree[id]))?;
        self.params.iter().position(|&param| param == name)
    }
}

/// The names of a fragment's operands.
pub fn params_of(fragment: Record) -> Vec<Name> {
    let args = fragment
        .dag(PARAMS_FIELD)
        .into_iter()
        .flat_map(|dag| dag.named_args());
    args.filter_map(|(_, name)| name).collect()
}

/// Holds the list of operands against the `node:$x` in the alternatives.
fn check_params(builder: &mut PatternReader, record: Record, written: &[NodeId]) {
    let Some(list) = record.dag(PARAMS_FIELD) else {
        return;
    };
    let nodes = written
        .iter()
        .flat_map(|&top| builder.tree.names_below(top));
    let uses: Vec<_> = nodes
        .filter(|&(_, id)| is_param(&builder.tree[id]))
        .collect();
    let params = params_of(record);
    let unused: Vec<_> = params
        .iter()
        .filter(|&&param| uses.iter().all(|&(name, _)| name != param))
        .map(|&param| builder.text(param))
        .collect();
    let has_unknown = uses.iter().any(|(name, _)| !params.contains(name));
    if !matches!(&*operator_name(list), "ops" | "outs" | "ins") {
        let spot = Spot::field(PARAMS_FIELD).then(Step::Operator);
        builder.refuse(
            Rule::MisplacedNode,
            spot,
            "the operands of a fragment are written as `(ops node:$a, ...)`",
        );
    }
    for (index, (value, name)) in list.named_args().enumerate() {
        let spot = Spot::field(PARAMS_FIELD).then(Step::Argument(index));
        let is_node = value.as_record().is_some_and(|def| def.label() == "node");
        let Some(name) = name.filter(|_| is_node) else {
            builder.refuse(
                Rule::PatternName,
                spot,
                "each operand of a fragment is written as `node:$name`",
            );
            continue;
        };
        let text = builder.text(name);
        let is_repeated = list
            .named_args()
            .take(index)
            .any(|(_, earlier)| earlier == Some(name));
        if is_repeated || (unused.contains(&text) && !has_unknown) {
            let fault = if is_repeated {
                "is an operand of the fragment twice".to_owned()
            } else {
                format!("is an operand of the fragment, but it has no `node:${text}`")
            };
            let problem =
                refusal(Rule::PatternName, spot, format!("`${text}` {fault}")).about(&text);
            builder.fail(
                problem.because(DagField::Alternatives.path().then(0).spot(), "the fragment"),
            );
        }
    }
    for (name, id) in uses.into_iter().filter(|(name, _)| !params.contains(name)) {
        let name = builder.text(name);
        let written = builder.tree[id].written;
        let problem = refusal(
            Rule::PatternName,
            written.mention(),
            format!("`${name}` is no operand of the fragment"),
        );
        let problem = problem
            .about(&name)
            .because(Spot::field(PARAMS_FIELD), "its operands");
        builder.fail(problem.suggesting(
            written.path.spot().only(Aspect::Name),
            unused.iter().map(String::as_str),
            "",
        ));
    }
}

impl<'c> Pattern<'c> {
    /// Reads a fragment as an input without a result.
    pub fn of_fragment(context: &'c PatternContext<'c>, record: Record) -> Pattern<'c> {
        let mut pattern = Pattern::new(context);
        let builder = &mut pattern.builder;
        let side = if record.is_a("OutPatFrag") {
            PatternSide::Result
        } else {
            PatternSide::Input
        };
        let dags = record.items(DagField::Alternatives.name()).enumerate();
        let written: Nodes = dags
            .map(|(index, dag)| {
                builder.read(dag, None, DagField::Alternatives.path().then(index), side)
            })
            .collect();
        check_params(builder, record, &written);
        let has_transform = record
            .record_in("OperandTransform")
            .is_some_and(|transform| !transform.text("XFormFunction").is_empty());
        for &top in &written {
            builder.tree[top].has_transform = has_transform;
            pattern.inputs.extend(builder.expand(top));
        }
        let mut system = System::default();
        let rules = system.add_trees(builder, &pattern.inputs);
        if !builder.is_broken && context.machine.is_complete {
            pattern
                .solution
                .insert(Solution::new(&context.machine, system))
                .settle(rules);
        }
        pattern
    }
}

/// Gives each node the types that follow from the fragment alone. If none fit, it returns why: the
/// generator minds that only where the fragment is used.
fn keep_types(
    builder: &mut PatternReader,
    solution: &Solution,
    alternatives: &[NodeId],
) -> Option<Problem> {
    if let Some(problem) = solution.contradiction(builder) {
        builder.is_broken = true;
        return Some(problem);
    }
    solution.check_numbers(builder);
    let nodes: Vec<_> = alternatives
        .iter()
        .flat_map(|&top| builder.tree.below(top))
        .collect();
    for id in nodes {
        let given = |result: usize| {
            Some(Given {
                result,
                types: solution.types(id, result)?,
                cast: None,
            })
        };
        builder.tree[id].given = (0..builder.tree[id].results).filter_map(given).collect();
    }
    None
}

/// Finds flags such as `IsSignExtLoad` and `IsZeroExtLoad`, of which the generated test can have only one.
fn conflicting_tests(record: Record) -> Option<Problem> {
    let problem = |field: &'static str, message: String| {
        Some(Problem::new(
            Rule::FragmentTest,
            generators::MATCHER,
            Spot::field(field),
            message,
        ))
    };
    let access = ACCESSES.into_iter().find(|flag| record.flag(flag));
    let Some(access) = access else {
        let is_tested =
            !record.text("PredicateCode").is_empty() && record.text("ImmediateCode").is_empty();
        record.record_in("MemoryVT").filter(|_| is_tested)?;
        return problem(
            "MemoryVT",
            "`MemoryVT` is tested only with `IsLoad`, `IsStore` or `IsAtomic`".to_owned(),
        );
    };
    for flags in [&ACCESSES[..], &EXTENSIONS] {
        let mut set = flags.iter().filter(|flag| record.flag(flag));
        if let (Some(first), Some(second)) = (set.next(), set.next()) {
            return problem(
                second,
                format!("a fragment cannot have both `{first}` and `{second}`"),
            );
        }
    }
    let misfit = if access == "IsStore" {
        &EXTENSIONS[..]
    } else {
        &["IsTruncStore"]
    };
    let flag = misfit.iter().find(|flag| record.flag(flag))?;
    problem(flag, format!("`{flag}` does not go with `{access}`"))
}
