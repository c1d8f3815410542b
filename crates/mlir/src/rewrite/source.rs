//! What a rewrite matches, and the constraints on that.

use td_eval::Record;
use td_sema::Fields;

use super::Rewrite;
use super::symbols::{RewriteHead, RewriteNode};
use crate::entity::Entity;
use crate::member::{OdsMember, OdsMemberKind};

/// The most symbols that a constraint takes.
const MOST_ENTITIES: usize = 4;
/// Since this version, an op with a property can be matched.
const PROPERTIES_SINCE: u32 = 21;

impl<'a> Rewrite<'a> {
    /// Returns the op that is replaced.
    pub(super) fn match_root(&mut self, source: &RewriteNode<'a>) -> Option<Entity<'a>> {
        let Some(RewriteHead::Op(op)) = source.head() else {
            self.refuse(
                source,
                format!(
                    "a rewrite begins with the op that it replaces, and `{}` is none",
                    source.label()
                ),
            );
            self.bind_loosely(source);
            return None;
        };
        self.match_op(source, op);
        Some(op)
    }

    /// Binds every name below a dag that has an error, so that its uses get none.
    fn bind_loosely(&mut self, node: &RewriteNode<'a>) {
        for child in self.children(node) {
            if child
                .name
                .as_deref()
                .is_some_and(|name| self.find(name).is_none())
            {
                self.bind(&child, OdsMemberKind::Other, None);
            }
            self.bind_loosely(&child);
        }
    }

    fn match_dag(&mut self, node: &RewriteNode<'a>) {
        match node.head() {
            Some(RewriteHead::Op(op)) => self.match_op(node, op),
            Some(RewriteHead::Native(call)) => self.match_native(node, call),
            _ => {
                self.refuse(
                    node,
                    format!(
                        "only an op or a `NativeCodeCall` can be matched here, and `{}` is neither",
                        node.label()
                    ),
                );
                self.bind_loosely(node);
            }
        }
    }

    fn match_native(&mut self, node: &RewriteNode<'a>, call: Record) {
        if node.name.is_some() {
            self.refuse(
                node,
                "a `NativeCodeCall` that matches gives no value, so it cannot be named",
            );
        } else if call.text("expression").matches("$_self").count() != 1 {
            self.refuse(
                node,
                "a `NativeCodeCall` that matches must have `$_self` just once",
            );
        }
        for child in self
            .children(node)
            .into_iter()
            .filter(|child| !child.is_remark())
        {
            if child.head().is_some() {
                self.refuse(
                    &child,
                    "the arguments of a `NativeCodeCall` that matches cannot be dags",
                );
                self.bind_loosely(&child);
            } else if child.is_a("RegionConstraint") || child.is_a("SuccessorConstraint") {
                self.refuse(
                    &child,
                    format!("`{}` is neither a type nor an attribute", child.label()),
                );
            }
            self.bind(
                &child,
                if child.is_a("AttrConstraint") {
                    OdsMemberKind::Attribute
                } else {
                    OdsMemberKind::Other
                },
                None,
            );
        }
    }

    fn match_op(&mut self, node: &RewriteNode<'a>, op: Entity<'a>) {
        let arguments = op.arguments();
        let mut given = Vec::new();
        for child in self
            .children(node)
            .into_iter()
            .filter(|child| !child.is_remark())
        {
            if !child.is("either") {
                given.push((child, false));
                continue;
            }
            let pair = self.children(&child);
            if pair.len() != 2 {
                self.refuse(&child, "`either` takes two operands");
                return self.bind_loosely(node);
            }
            given.extend(pair.into_iter().map(|one| (one, true)));
        }
        self.bind(node, OdsMemberKind::Result, Some((op, None)));
        if !self.has_count(node, op, &arguments, given.len()) {
            return self.bind_loosely(node);
        }
        for (index, ((child, is_either), argument)) in given.iter().zip(&arguments).enumerate() {
            if *is_either && child.head().is_none() && argument.kind != OdsMemberKind::Operand {
                self.problems.push(Rewrite::misfit(
                    child,
                    op,
                    argument,
                    "cannot be in `either`, which swaps operands",
                ));
            }
            if child.is("variadic") {
                self.match_list(child, op, argument, index);
            } else if child.head().is_none() {
                self.match_leaf(child, op, argument, index);
            } else {
                if argument.kind == OdsMemberKind::Operand && argument.may_be_absent() && !is_either
                {
                    self.problems.push(Rewrite::misfit(child, op, argument, "varies in length, so it can be matched only by a name or by `(variadic …)`"));
                }
                self.match_dag(child);
            }
        }
    }

    fn match_list(
        &mut self,
        list: &RewriteNode<'a>,
        op: Entity<'a>,
        argument: &OdsMember,
        index: usize,
    ) {
        if !argument.is_variadic() {
            self.problems
                .push(Rewrite::misfit(list, op, argument, "is not variadic"));
        }
        self.bind(list, OdsMemberKind::Operand, Some((op, Some(index))));
        for child in self.children(list) {
            match child.head() {
                Some(_) => self.match_dag(&child),
                None => self.bind(&child, OdsMemberKind::Operand, Some((op, Some(index)))),
            }
        }
    }

    fn match_leaf(
        &mut self,
        leaf: &RewriteNode<'a>,
        op: Entity<'a>,
        argument: &OdsMember,
        index: usize,
    ) {
        self.bind(leaf, argument.kind, Some((op, Some(index))));
        let label = leaf.label();
        let why = match argument.kind {
            OdsMemberKind::Property if op.record.eval().root().llvm_version < PROPERTIES_SINCE => {
                "cannot be matched in this MLIR".to_owned()
            }
            _ if leaf.is_bare() => return,
            OdsMemberKind::Operand if !leaf.is_a("TypeConstraint") => {
                format!("can be matched only by a type, and `{label}` is none")
            }
            OdsMemberKind::Operand
                if argument.may_be_absent() && leaf.value.value != argument.value.value =>
            {
                "varies in length, so it cannot be given another constraint".to_owned()
            }
            OdsMemberKind::Attribute if !leaf.is_a("AttrConstraint") => {
                format!("can be matched only by an attribute, and `{label}` is none")
            }
            _ => return,
        };
        self.problems
            .push(Rewrite::misfit(leaf, op, argument, &why));
    }

    /// One of the further conditions, such as `(HasOneUse $x)`.
    pub(super) fn constraint(&mut self, node: &RewriteNode<'a>) {
        let children = self.children(node);
        let Some(def) = node
            .value
            .as_dag()
            .and_then(|dag| dag.operator().as_record())
            .filter(|def| def.is_a("Constraint"))
        else {
            return self.refuse(node, format!("`{}` is no constraint", node.label()));
        };
        if def.is_a("TypeConstraint") && children.len() != 1 {
            self.refuse(
                node,
                format!("`{}` is a type, so it takes one value", def.label()),
            );
        } else if def.is_a("AttrConstraint") {
            self.refuse(
                node,
                format!(
                    "`{}` is an attribute, so it stands in the source, as in `{0}:$name`",
                    def.label()
                ),
            );
        } else if children.len() > MOST_ENTITIES {
            self.refuse(
                node,
                format!("a constraint takes at most {MOST_ENTITIES} symbols"),
            );
        }
        for child in &children {
            self.look_up(child);
        }
        if node.name.is_some() {
            self.look_up(node);
        }
    }
}
