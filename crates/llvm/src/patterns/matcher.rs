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

impl Pattern<'_> {
    /// Checks one alternative of the input, and the result.
    pub fn check_matcher(&mut self, input: NodeId, result: NodeId) {
        let tree = &self.builder.tree;
        let mut problems = Vec::new();
        let mut refuse = |rule: Rule, refused_by, node: &Node, message: String| {
            let mut problem = Problem::new(rule, refused_by, node.written.head(), message);
            problem.causes.extend(node.cause_in_fragment());
            problem.causes.extend(node.meaning().map(|meaning| {
                (
                    Spot::heading().of(meaning.def),
                    format!("`{}` is defined here", meaning.name),
                )
            }));
            problems.push(problem);
        };
        if matches!(tree[input].role(), Some(PatternRole::Complex(complex)) if !complex.has_roots) {
            let message = format!(
                "`{}` is the whole input, so it must list the nodes that it can match in `RootNodes`",
                tree[input].def_name()
            );
            refuse(
                Rule::MisplacedNode,
                generators::PATTERNS,
                &tree[input],
                message,
            );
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
            let name = node.def_name();
            match node.role() {
                Some(PatternRole::Complex(_)) if !node.is_leaf => {
                    seen.extend(node.children.iter().filter_map(|&part| tree[part].name));
                    continue;
                }
                Some(PatternRole::Complex(_)) if node.name.is_none() => {
                    refuse(
                        Rule::PatternName,
                        generators::MATCHER,
                        node,
                        format!("a complex pattern needs a name, as in `{name}:$x`"),
                    );
                }
                Some(PatternRole::Node(info)) if info.is_commutative && node.children.len() < 2 => {
                    refuse(
                        Rule::OperandCount,
                        generators::PATTERNS,
                        node,
                        format!("`{name}` has `SDNPCommutative`, so it needs two operands"),
                    );
                }
                Some(PatternRole::Operand(..)) => {
                    let message = format!(
                        "`{name}` is only an operand of instructions, and matches nothing; write a node such as `imm`, or make it an `ImmLeaf` too"
                    );
                    refuse(Rule::MisplacedNode, generators::MATCHER, node, message);
                }
                Some(PatternRole::Word(KnownDef::Node | KnownDef::NoRegister)) => {
                    refuse(
                        Rule::MisplacedNode,
                        generators::MATCHER,
                        node,
                        format!("`{name}` matches nothing; write a register class or a type"),
                    );
                }
                Some(PatternRole::Instruction(_) | PatternRole::Transform) => {
                    refuse(
                        Rule::MisplacedNode,
                        generators::PATTERNS,
                        node,
                        format!(
                            "`{}` makes instructions, so it can stand only in the result of a pattern",
                            node.label()
                        ),
                    );
                }
                _ => {}
            }
            pending.extend(node.children.iter().rev().copied());
        }
        pending.push(result);
        while let Some(id) = pending.pop() {
            let node = &tree[id];
            if node.name.is_some() {
                continue;
            }
            if matches!(
                node.role(),
                Some(PatternRole::Node(_) | PatternRole::Intrinsic(_) | PatternRole::Complex(_))
            ) && !node.is_leaf
            {
                let message = format!(
                    "`{}` is no instruction, so in a result it can only name a value of the input",
                    node.label()
                );
                refuse(Rule::MisplacedNode, generators::MATCHER, node, message);
                continue;
            }
            let def = node.meaning().and_then(|meaning| {
                self.builder
                    .context
                    .snapshot
                    .def(meaning.def)
                    .filter(|_| matches!(meaning.role, PatternRole::Class(_)))
            });
            if def.is_some_and(|def| def.is_a("RegClassByHwMode"))
                && self.builder.context.machine.version <= PLAIN_CLASSES_UNTIL
            {
                refuse(
                    Rule::MisplacedNode,
                    generators::MATCHER,
                    node,
                    format!(
                        "`{}` depends on the hardware mode, and a result can name only a plain register class",
                        node.label()
                    ),
                );
            }
            if id != result && node.results == 0 {
                refuse(
                    Rule::MisplacedNode,
                    generators::PATTERNS,
                    node,
                    format!(
                        "`{}` has no result, so it cannot be an operand",
                        node.label()
                    ),
                );
            }
            pending.extend(node.children.iter().copied());
        }
        for problem in problems {
            self.builder.report(problem);
        }
    }
}
