//! Putting the alternatives of fragments in the place of their uses.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};
use td_sema::problem::Spot;
use td_sema::words::{counted, wrong_count};

use super::counts::count_problem;
use super::fragment::Fragment;
use super::meaning::{Meaning, PatternRole};
use super::read::PatternReader;
use super::tree::{Node, NodeId, Nodes};

/// One use of a fragment.
struct FragmentUse<'a> {
    meaning: &'a Arc<Meaning>,
    fragment: &'a Fragment,
    node: &'a Node,
}

impl PatternReader<'_> {
    /// The alternatives of a written node, without fragments.
    pub fn expand(&mut self, id: NodeId) -> Nodes {
        if !self.has_room() {
            return Nodes::new();
        }
        let is_fragment = matches!(self.tree[id].role(), Some(PatternRole::Fragment(_)));
        if self.tree[id].children.is_empty() && !is_fragment {
            return smallvec![id];
        }
        let node = self.tree[id].clone();
        if let Some(meaning) = node.meaning()
            && let PatternRole::Fragment(fragment) = &meaning.role
        {
            return td_eval::deeper(|| {
                self.expand_use(&FragmentUse {
                    meaning,
                    fragment,
                    node: &node,
                })
            });
        }
        let operands: SmallVec<[Nodes; 4]> = node
            .children
            .iter()
            .map(|&child| td_eval::deeper(|| self.expand(child)))
            .collect();
        self.combine(node, &operands)
    }

    fn expand_use(&mut self, used: &FragmentUse) -> Nodes {
        let FragmentUse {
            meaning,
            fragment,
            node,
        } = *used;
        if fragment.params.len() != node.children.len() {
            let names: Vec<_> = fragment
                .params
                .iter()
                .map(|&name| format!("${}", self.text(name)))
                .collect();
            let message = wrong_count(
                &meaning.name,
                &counted(names.len(), "operand"),
                &names,
                node.children.len(),
            );
            let problem = count_problem(&self.tree, node, names.len(), message);
            self.fail(problem.because(
                Spot::field("Operands").of(meaning.def),
                format!("the operands of `{}`", meaning.name),
            ));
            return Nodes::new();
        }
        for problem in &fragment.problems_of_use {
            self.report(problem.clone());
        }
        self.is_too_large |= fragment.is_too_large;
        if fragment.is_broken {
            self.is_broken = true;
            return Nodes::new();
        }
        let mut tops = Nodes::new();
        for &alternative in &fragment.alternatives {
            tops.extend(self.instantiate(used, alternative));
        }
        for &top in &tops {
            let top = &mut self.tree[top];
            top.name = node.name;
            top.given.extend(node.given.iter().cloned());
            top.fragments.push(meaning.clone());
        }
        tops
    }

    /// Copies a node of a fragment, with the use's operands in the place of its parameters.
    fn instantiate(&mut self, used: &FragmentUse, id: NodeId) -> Nodes {
        let original = &used.fragment.tree[id];
        let mut operands = SmallVec::<[Nodes; 4]>::new();
        for &child in &original.children {
            operands.push(td_eval::deeper(|| match used.fragment.param_at(child) {
                Some(param) => self.expand(used.node.children[param]),
                None => self.instantiate(used, child),
            }));
        }
        let copy = Node {
            written: used.node.written,
            inside: original
                .inside
                .or(Some((used.meaning.def, original.written))),
            ..original.clone()
        };
        self.combine(copy, &operands)
    }

    /// A copy of `node` for each choice of one alternative of each operand.
    fn combine(&mut self, mut node: Node, operands: &[Nodes]) -> Nodes {
        let count = operands.iter().fold(1, |count: usize, operand| {
            count.saturating_mul(operand.len())
        });
        let mut copies = Nodes::new();
        for choice in 0..count {
            if !self.has_room() {
                return Nodes::new();
            }
            let mut rest = choice;
            for (child, operand) in node.children.iter_mut().zip(operands).rev() {
                *child = operand[rest % operand.len()];
                rest /= operand.len();
            }
            if choice + 1 == count {
                copies.push(self.tree.add(node));
                break;
            }
            copies.push(self.tree.add(node.clone()));
        }
        copies
    }
}
