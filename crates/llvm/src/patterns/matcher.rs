//! What has types, and still cannot be matched or made.

use smallvec::SmallVec;
use td_eval::Name;
use td_sema::problem::Spot;

use super::meaning::{KnownDef, PatternRole};
use super::pattern::Pattern;
use super::tree::{Node, NodeId};
use crate::{Problem, Rule, generators};

/// The last version that is known to refuse a `RegClassByHwMode` as an operand that stands for itself.
const PLAIN_CLASSES_UNTIL: u32 = 22;

/// The problem of a node, with the fragment that it came from and the def that it names.
fn refusal(
    rule: Rule,
    refused_by: &'static [&'static str],
    node: &Node,
    message: String,
) -> Problem {
    let mut problem = Problem::new(rule, refused_by, node.written.head(), message);
    problem.causes.extend(node.cause_in_fragment());
    if let Some(meaning) = node.meaning() {
        let label = format!("`{}` is defined here", meaning.name);
        problem
            .causes
            .push((Spot::heading().of(meaning.def), label));
    }
    problem
}

/// What keeps one node of an input from being matched.
fn cannot_be_matched(node: &Node) -> Option<Problem> {
    let name = node.def_name();
    let (rule, refused_by, message) = match node.role()? {
        PatternRole::Complex(_) if node.name.is_none() => (
            Rule::PatternName,
            generators::MATCHER,
            format!("a complex pattern needs a name, as in `{name}:$x`"),
        ),
        PatternRole::Node(info) if info.is_commutative && node.children.len() < 2 => (
            Rule::OperandCount,
            generators::PATTERNS,
            format!("`{name}` has `SDNPCommutative`, so it needs two operands"),
        ),
        PatternRole::Operand(..) => (
            Rule::MisplacedNode,
            generators::MATCHER,
            format!(
                "`{name}` is only an operand of instructions, and matches nothing; write a node such as `imm`, or make it an `ImmLeaf` too"
            ),
        ),
        PatternRole::Word(KnownDef::Node | KnownDef::NoRegister) => (
            Rule::MisplacedNode,
            generators::MATCHER,
            format!("`{name}` matches nothing; write a register class or a type"),
        ),
        PatternRole::Instruction(_) | PatternRole::Transform => (
            Rule::MisplacedNode,
            generators::PATTERNS,
            format!(
                "`{}` makes instructions, so it can stand only in the result of a pattern",
                node.label()
            ),
        ),
        _ => return None,
    };
    Some(refusal(rule, refused_by, node, message))
}

impl Pattern<'_> {
    /// Checks one alternative of the input, and the result.
    pub fn check_matcher(&mut self, input: NodeId, result: NodeId) {
        let mut problems = self.problems_in_input(input);
        problems.extend(self.problems_in_result(result));
        for problem in problems {
            self.builder.report(problem);
        }
    }

    fn problems_in_input(&self, input: NodeId) -> Vec<Problem> {
        let tree = &self.builder.tree;
        let mut problems = Vec::new();
        if matches!(tree[input].role(), Some(PatternRole::Complex(complex)) if !complex.has_roots) {
            let message = format!(
                "`{}` is the whole input, so it must list the nodes that it can match in `RootNodes`",
                tree[input].def_name()
            );
            problems.push(refusal(
                Rule::MisplacedNode,
                generators::PATTERNS,
                &tree[input],
                message,
            ));
        }
        let mut seen = SmallVec::<[Name; 8]>::new();
        let mut pending = SmallVec::<[NodeId; 16]>::from_slice(&[input]);
        while let Some(id) = pending.pop() {
            let node = &tree[id];
            // A name that is met again is only compared with its first.
            if node.name.is_some_and(|name| seen.contains(&name)) {
                continue;
            }
            seen.extend(node.name);
            if matches!(node.role(), Some(PatternRole::Complex(_))) && !node.is_leaf {
                seen.extend(node.children.iter().filter_map(|&part| tree[part].name));
                continue;
            }
            problems.extend(cannot_be_matched(node));
            pending.extend(node.children.iter().rev().copied());
        }
        problems
    }

    fn problems_in_result(&self, result: NodeId) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut pending = SmallVec::<[NodeId; 16]>::from_slice(&[result]);
        while let Some(id) = pending.pop() {
            let node = &self.builder.tree[id];
            if node.name.is_some() {
                continue;
            }
            let mut refuse = |refused_by, reason: &str| {
                let message = format!("`{}` {reason}", node.label());
                problems.push(refusal(Rule::MisplacedNode, refused_by, node, message));
            };
            let is_operation = matches!(
                node.role(),
                Some(PatternRole::Node(_) | PatternRole::Intrinsic(_) | PatternRole::Complex(_))
            );
            if is_operation && !node.is_leaf {
                refuse(
                    generators::MATCHER,
                    "is no instruction, so in a result it can only name a value of the input",
                );
                continue;
            }
            if self.is_class_by_mode(node)
                && self.builder.context.machine.version <= PLAIN_CLASSES_UNTIL
            {
                refuse(
                    generators::MATCHER,
                    "depends on the hardware mode, and a result can name only a plain register class",
                );
            }
            if id != result && node.results == 0 {
                refuse(
                    generators::PATTERNS,
                    "has no result, so it cannot be an operand",
                );
            }
            pending.extend(node.children.iter().copied());
        }
        problems
    }

    fn is_class_by_mode(&self, node: &Node) -> bool {
        let class = node
            .meaning()
            .filter(|meaning| matches!(meaning.role, PatternRole::Class(_)));
        class
            .and_then(|meaning| self.builder.context.snapshot.def(meaning.def))
            .is_some_and(|def| def.is_a("RegClassByHwMode"))
    }
}
