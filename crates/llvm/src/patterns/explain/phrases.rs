//! Causes in words.

use super::{Cause, Explainer};
use crate::patterns::meaning::PatternRole;
use crate::patterns::system::{Claim, Constraint, Reason, Var};
use crate::patterns::tree::{Head, Node};

impl<'a> Explainer<'a> {
    pub(super) fn subject(&self, var: Var) -> String {
        self.node_of(var).map_or_else(
            || "the element".to_owned(),
            |node| node.subject(self.builder.context.snapshot),
        )
    }

    /// "`f32` because of `FPR32`"
    pub(super) fn type_with_cause(&self, cause: Cause) -> String {
        let types = match cause.constraint.claim {
            Claim::Sort(sort) if cause.set.is_open() => sort.noun().to_owned(),
            _ => self.solution.machine.show_set(cause.set),
        };
        format!("{types} because of {}", self.because(cause))
    }

    /// "`$a`, which is `i32` because of `GPR`"
    pub(super) fn described(&self, cause: Cause) -> String {
        format!(
            "{}, which is {}",
            self.subject(cause.var),
            self.type_with_cause(cause)
        )
    }

    /// "`add` needs it to be"
    pub(super) fn needs(&self, constraint: &Constraint) -> String {
        match constraint.reason {
            Reason::Profile(_) => {
                format!("`{}` needs it to be", self.node(constraint.node).label())
            }
            _ => "it must be".to_owned(),
        }
    }

    fn operand_label(&self, node: &'a Node, index: usize) -> &'a str {
        node.meaning()
            .and_then(|meaning| meaning.instruction())
            .map_or("", |instruction| &instruction.operands[index].label)
    }

    /// What made a claim, as it stands after "because of".
    pub(super) fn because(&self, cause: Cause) -> String {
        let node = self.node(cause.constraint.node);
        let name = node.def_name();
        let in_fragment = node
            .inside
            .and_then(|(fragment, _)| self.builder.context.snapshot.def(fragment));
        let fragment = in_fragment.map(td_sema::Fields::label).unwrap_or_default();
        match cause.constraint.reason {
            Reason::Given(index) if node.given[index].cast.is_some() => "its cast".to_owned(),
            Reason::Given(_) if node.fragments.is_empty() => format!("`{name}` in `{fragment}`"),
            Reason::Leaf if matches!(node.head, Head::Number(_)) => "being a number".to_owned(),
            Reason::Leaf if matches!(node.role(), Some(PatternRole::Register(_))) => {
                "the classes that hold it".to_owned()
            }
            Reason::Leaf
                if matches!(node.role(), Some(PatternRole::Type(_))) && node.name.is_some() =>
            {
                "the type written".to_owned()
            }
            Reason::Operand(index) => format!("`{}` of `{name}`", self.operand_label(node, index)),
            Reason::ImplicitResult => format!(
                "`{}`, the first of the `Defs` of `{name}`",
                implicit_name(node)
            ),
            Reason::Chosen => format!("the generator's choice among the types of `{name}`"),
            Reason::SameValue => "both sides of the pattern".to_owned(),
            _ => format!("`{}`", node.label()),
        }
    }

    /// A claim as a clause: "`add` needs an integer".
    pub(super) fn demand(&self, cause: Cause) -> String {
        let node = self.node(cause.constraint.node);
        let types = match cause.constraint.claim {
            Claim::Sort(sort) => sort.noun().to_owned(),
            Claim::Is(_) if cause.set.is_empty() => "one of several types".to_owned(),
            _ => self.solution.machine.show_set(cause.set),
        };
        match cause.constraint.reason {
            Reason::Leaf if matches!(node.head, Head::Number(_)) => {
                format!("`{}` is {types}", node.label())
            }
            Reason::Leaf
                if matches!(node.role(), Some(PatternRole::Class(_))) && node.name.is_some() =>
            {
                format!("`{}` holds {types}", node.def_name())
            }
            Reason::Leaf if matches!(node.role(), Some(PatternRole::Register(_))) => {
                format!("`{}` holds {types}", node.def_name())
            }
            Reason::Given(_) | Reason::Leaf => format!("{} makes it {types}", self.because(cause)),
            Reason::Operand(_) | Reason::Chosen => format!("{} is {types}", self.because(cause)),
            Reason::ImplicitResult => format!("{}, is {types}", self.because(cause)),
            Reason::Returns(_) => format!("{} gives {types}", self.because(cause)),
            _ => format!("{} needs {types}", self.because(cause)),
        }
    }
}

fn implicit_name(node: &Node) -> &str {
    let implicit = node
        .meaning()
        .and_then(|meaning| meaning.instruction()?.implicit_result.as_ref());
    implicit.map_or("", |(name, _)| name)
}
