//! What the generator makes of a pattern whose types are known: which alternatives it keeps, how much
//! each matches, and what it still refuses.

use std::sync::Arc;

use smallvec::SmallVec;
use td_eval::DefId;
use td_sema::problem::Spot;

use super::alternative::{Alternative, Typed, tests};
use super::meaning::{KnownDef, Meaning, PatternRole};
use super::pattern::Pattern;
use super::read::MOST_NODES;
use super::refusal;
use super::tree::{DagPath, Head, Node, NodeId, Tree};
use crate::{Problem, Rule, generators};

/// Before this version, the test of a `bitconvert` that changes nothing is dropped without a word.
const TESTED_CAST_REFUSED_SINCE: u32 = 20;

/// All that the checks over several patterns need of one.
#[derive(Default)]
pub(super) struct Verdict {
    pub problems: Box<[Problem]>,
    /// Those that the generator keeps.
    pub alternatives: Box<[Alternative]>,
    /// The instructions of its result, the outermost first, each with its place.
    pub instructions: Box<[(Arc<Meaning>, DagPath)]>,
    /// Equal for results that are written alike.
    pub result_shape: u64,
    /// Each class that the result takes a sub-register of, with the index and its place.
    pub sub_registers: Box<[(DefId, DefId, DagPath)]>,
    /// What its instructions do cannot be told from it, since it has an error.
    pub is_faulty: bool,
}

impl Pattern<'_> {
    /// Runs the checks that come after the types, and sums the pattern up.
    pub fn judge(&mut self) -> Verdict {
        let mut verdict = Verdict::default();
        if let Some(result) = self.result {
            let tree = &self.builder.tree;
            let instruction = |id: NodeId| {
                Some((
                    tree[id]
                        .meaning()
                        .filter(|meaning| meaning.instruction().is_some())?
                        .clone(),
                    tree[id].written.path,
                ))
            };
            verdict.instructions = tree.below(result).filter_map(instruction).collect();
            verdict.sub_registers = tree
                .below(result)
                .flat_map(|id| sub_registers(tree, id))
                .collect();
            let is_unbound = self.builder.check_unbound(&self.inputs, result);
            verdict.is_faulty = self.builder.is_broken || !self.builder.problems.is_empty();
            if !verdict.is_faulty && self.solution.is_some() {
                (verdict.alternatives, verdict.result_shape) = self.kept_alternatives(result);
            }
            let kept: Vec<_> = verdict
                .alternatives
                .iter()
                .map(|alternative| alternative.top)
                .collect();
            let checked = if verdict.is_faulty {
                &self.inputs[..]
            } else {
                &kept
            };
            if !is_unbound {
                for &input in checked {
                    if !self.builder.check_unbound(&[input], result) {
                        self.builder.check_dead(input, result);
                    }
                }
            }
            for &input in &kept {
                self.check_matcher(input, result);
            }
        }
        verdict.is_faulty |= self.builder.is_broken;
        if self.builder.is_too_large {
            let message = format!(
                "this pattern is not checked: its fragments are inside themselves, or make more than {MOST_NODES} nodes"
            );
            self.builder.problems = vec![Problem::new(
                Rule::DroppedPattern,
                generators::NONE,
                Spot::heading(),
                message,
            )];
        }
        verdict.problems = std::mem::take(&mut self.builder.problems).into();
        verdict
    }

    /// The alternatives that the generator keeps, and the shape of the result. It is a problem if there are none.
    fn kept_alternatives(&mut self, result: NodeId) -> (Box<[Alternative]>, u64) {
        let Some(solution) = &self.solution else {
            return Default::default();
        };
        let typed = Typed {
            tree: &self.builder.tree,
            solution,
        };
        let mut kept = Vec::new();
        let mut why_not = None;
        for &input in &self.inputs {
            match self.why_dropped(typed, input, result) {
                None => kept.push(typed.alternative(input, result)),
                Some(problem) => why_not = why_not.or(Some(problem)),
            }
        }
        let result_shape = self
            .inputs
            .first()
            .map_or(0, |&input| typed.result_shape(input, result));
        if let Some(problem) = why_not
            .filter(|_| kept.is_empty() && !solution.is_uncertain)
            .or_else(|| idle_cast(typed, &kept))
        {
            self.builder.report(problem);
        }
        (kept.into(), result_shape)
    }

    fn why_dropped(&self, typed: Typed, input: NodeId, result: NodeId) -> Option<Problem> {
        let Typed { tree, solution } = typed;
        let dropped = |id: NodeId, why: String| {
            let message = format!("the generator leaves this pattern out: {why}");
            Some(Problem::new(
                Rule::DroppedPattern,
                generators::NONE,
                tree[id].written.head(),
                message,
            ))
        };
        let mut vars = solution
            .vars_below(tree, input)
            .chain(solution.vars_below(tree, result));
        if let Some((id, _)) = vars.find(|&(_, var)| !solution.is_known(var)) {
            return dropped(
                id,
                format!(
                    "nothing gives {} a type",
                    tree[id].subject(self.builder.context.snapshot)
                ),
            );
        }
        if let Some((id, constant)) = tree
            .below(input)
            .find_map(|id| Some((id, constant_on_the_left(tree, id)?)))
        {
            return dropped(
                constant,
                format!(
                    "`{}` is commutative, so a constant is always its last operand",
                    tree[id].label()
                ),
            );
        }
        if typed.modes(input, result).is_empty() {
            let mut problem = solution.why_no_mode_fits(&self.builder);
            problem.message = format!(
                "the generator leaves this pattern out, as it fits no mode: {}",
                problem.message
            );
            return Some(Problem {
                rule: Rule::DroppedPattern,
                refused_by: generators::NONE,
                ..problem
            });
        }
        None
    }
}

/// The problem of a fragment that has a test, and is a `bitconvert` that changes nothing.
fn idle_cast(typed: Typed, kept: &[Alternative]) -> Option<Problem> {
    if typed.solution.machine.version < TESTED_CAST_REFUSED_SINCE {
        return None;
    }
    let tree = typed.tree;
    let mut nodes = kept
        .iter()
        .flat_map(|alternative| tree.below(alternative.top));
    let id = nodes.find(|&id| typed.simplified(id) != id && tests(&tree[id]).next().is_some())?;
    let message = "this fragment is a `bitconvert` to the type that its operand has already, so the generator cannot keep its test";
    Some(refusal(
        Rule::FragmentTest,
        tree[id].written.head(),
        message,
    ))
}

fn is_constant(node: &Node) -> bool {
    matches!(node.head, Head::Number(_))
        || node.is(KnownDef::Splat)
        || (!node.is_leaf && node.def_name() == "imm")
}

/// The constant that a commutative node has before an operand which is none. LLVM never builds such a node.
fn constant_on_the_left(tree: &Tree, id: NodeId) -> Option<NodeId> {
    let is_commutative = match tree[id].role()? {
        PatternRole::Node(node) => node.is_commutative,
        PatternRole::Intrinsic(intrinsic) => intrinsic.is_commutative,
        _ => false,
    };
    let (&last, others) = tree[id].children.split_last().filter(|_| is_commutative)?;
    others
        .iter()
        .copied()
        .find(|&child| is_constant(&tree[child]) && !is_constant(&tree[last]))
}

/// The classes that a built-in takes sub-registers of, where the pattern says them, each with the index.
fn sub_registers(tree: &Tree, id: NodeId) -> SmallVec<[(DefId, DefId, DagPath); 2]> {
    let children = &tree[id].children;
    let class_at = |id: NodeId| {
        tree[id]
            .meaning()
            .filter(|meaning| matches!(meaning.role, PatternRole::Class(_)))
            .map(|meaning| meaning.def)
    };
    let class_of_value = |id: NodeId| match (tree[id].def_name(), tree[id].meaning()?.instruction())
    {
        ("COPY_TO_REGCLASS", _) => class_at(*tree[id].children.get(1)?),
        ("REG_SEQUENCE", _) => class_at(*tree[id].children.first()?),
        (_, Some(instruction)) if instruction.written_outs() > 0 => instruction.operands[0].class,
        _ => None,
    };
    let class = match (tree[id].def_name(), children.first()) {
        ("REG_SEQUENCE", Some(&first)) => class_at(first),
        ("EXTRACT_SUBREG" | "INSERT_SUBREG", Some(&whole)) => class_of_value(whole),
        _ => None,
    };
    let index = |&child: &NodeId| {
        let index = tree[child]
            .meaning()
            .filter(|meaning| matches!(meaning.role, PatternRole::Index))?;
        Some((class?, index.def, tree[child].written.path))
    };
    children.iter().filter_map(index).collect()
}
