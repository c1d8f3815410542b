//! What a rewrite makes.

use td_eval::Record;
use td_sema::Fields;
use td_sema::operands::names_in;
use td_sema::problem::Spot;
use td_sema::words::counted;

use super::Rewrite;
use super::symbols::{RewriteHead, RewriteNode, pack_name};
use crate::entity::Entity;
use crate::member::{OdsMember, OdsMemberKind};
use crate::rule::{Rule, doubted, refused};

pub(super) fn results_of(op: Entity) -> usize {
    op.record
        .dag("results")
        .map_or(0, |results| results.args().len())
}

/// How many values a result gives.
fn values_of(node: &RewriteNode) -> usize {
    match node.head() {
        Some(RewriteHead::Op(op))
            if node
                .name
                .as_deref()
                .is_none_or(|name| pack_name(name) == name) =>
        {
            results_of(op)
        }
        Some(RewriteHead::Native(call)) => call
            .number("numReturns")
            .and_then(|count| count.try_into().ok())
            .unwrap_or(1),
        _ => 1,
    }
}

/// Whether a leaf is a constant, which needs no symbol.
fn is_constant(leaf: &RewriteNode) -> bool {
    ["ConstantAttr", "ConstantProp"]
        .iter()
        .chain(&crate::CASE_CLASSES)
        .any(|class| leaf.is_a(class))
}

impl<'a> Rewrite<'a> {
    /// The last results replace those of the `root`. Any before them, and the `supplements`, are only made.
    pub(super) fn make_all(
        &mut self,
        root: Option<Entity<'a>>,
        results: &[RewriteNode<'a>],
        supplements: &[RewriteNode<'a>],
    ) {
        for node in results.iter().chain(supplements) {
            self.bind_results(node);
        }
        let wanted = root.map_or(0, results_of);
        let mut given = 0;
        for node in results.iter().rev() {
            let own = values_of(node);
            if given < wanted && given + own > wanted {
                let message = format!(
                    "`{}` has {}, but only {} of them would replace the matched op; pick those by a name, as in `$name__0`",
                    node.label(),
                    counted(own, "result"),
                    wanted - given
                );
                self.refuse(node, message);
            } else if given < wanted && matches!(node.head(), Some(RewriteHead::Op(_))) {
                self.refuse_return_type(node);
            }
            given += own;
        }
        if let Some(root) = root.filter(|_| given < wanted) {
            let message = format!(
                "`{}` has {}, but the rewrite gives {}",
                root.record.label(),
                counted(wanted, "result"),
                counted(given, "value")
            );
            self.problems.push(refused(
                Rule::Rewrite,
                results
                    .last()
                    .map_or_else(Spot::heading, RewriteNode::head_spot),
                message,
            ));
        }
        for node in results.iter().chain(supplements) {
            self.make(node);
        }
    }

    fn refuse_return_type(&mut self, node: &RewriteNode<'a>) {
        if let Some(stated) = node.children().iter().find(|child| child.is("returnType")) {
            self.refuse(stated, "this op takes the types of the one that it replaces, so it cannot have a `returnType`");
        }
    }

    /// A result can use what any other binds.
    fn bind_results(&mut self, node: &RewriteNode<'a>) {
        match node.head() {
            Some(RewriteHead::Op(op)) => self.bind(node, OdsMemberKind::Result, Some((op, None))),
            Some(RewriteHead::Native(_)) => self.bind(node, OdsMemberKind::Other, None),
            Some(RewriteHead::Directive(name)) if node.name.is_some() && name != "variadic" => {
                self.refuse(node, format!("`{name}` cannot be named"))
            }
            _ => {}
        }
        for child in self.children(node) {
            self.bind_results(&child);
        }
    }

    /// Checks a dag or a leaf that gives a value, and returns what that is as far as it is known.
    fn make(&mut self, node: &RewriteNode<'a>) -> Option<OdsMemberKind> {
        let Some(head) = node.head() else {
            return self.make_leaf(node);
        };
        let mut children = self.children(node);
        let remarks = children.split_off(
            children
                .iter()
                .rposition(|child| !child.is_remark())
                .map_or(0, |last| last + 1),
        );
        self.make_remarks(head, &remarks);
        match head {
            RewriteHead::Op(op) => {
                let arguments = op.arguments();
                if self.has_count(node, op, &arguments, children.len()) {
                    for (child, argument) in children.iter().zip(&arguments) {
                        self.make_argument(child, op, argument);
                    }
                    return Some(OdsMemberKind::Result);
                }
            }
            RewriteHead::Directive("replaceWithValue")
                if children.len() != 1 || is_constant(&children[0]) =>
            {
                self.refuse(node, "`replaceWithValue` takes one symbol")
            }
            RewriteHead::Native(call) => self.check_placeholders(node, call, children.len()),
            RewriteHead::Directive("variadic" | "replaceWithValue") => {}
            RewriteHead::Directive(name) => {
                self.refuse(node, format!("`{name}` cannot stand here"))
            }
            RewriteHead::Other => self.refuse(
                node,
                format!("`{}` is neither an op nor a `NativeCodeCall`", node.label()),
            ),
        }
        for child in &children {
            self.make(child);
        }
        None
    }

    /// Checks the `location` and the `returnType` at the end of a dag with this `head`.
    fn make_remarks(&mut self, head: RewriteHead, remarks: &[RewriteNode<'a>]) {
        for (index, remark) in remarks.iter().enumerate() {
            if remarks[..index]
                .iter()
                .any(|earlier| earlier.label() == remark.label())
                || (remark.is("returnType") && !matches!(head, RewriteHead::Op(_)))
            {
                self.refuse(
                    remark,
                    format!(
                        "there cannot be {} `{}` here",
                        if index > 0 { "another" } else { "a" },
                        remark.label()
                    ),
                );
            }
            let arguments = self.children(remark);
            if arguments.is_empty() && remark.is("location") {
                self.refuse(remark, "`location` needs a symbol or a string");
            }
            for argument in arguments
                .iter()
                .filter(|argument| argument.value.as_str().is_none())
            {
                if remark.is("returnType")
                    && argument
                        .head()
                        .is_some_and(|head| !matches!(head, RewriteHead::Native(_)))
                {
                    self.refuse(argument, "a dag in `returnType` must be a `NativeCodeCall`");
                }
                self.make(argument);
            }
        }
    }

    /// Reports a `$2` in the C++ of a call that is `given` fewer arguments.
    fn check_placeholders(&mut self, node: &RewriteNode<'a>, call: Record, given: usize) {
        let code = call.text("expression");
        let is_open = |&(start, digits): &(usize, &str)| {
            !code[start + digits.len()..].starts_with("...")
                && digits.parse().is_ok_and(|number: usize| number >= given)
        };
        if let Some((_, digits)) = names_in(&code).into_iter().find(is_open) {
            let message = format!(
                "`{}` uses `${digits}`, and is given {}",
                node.label(),
                counted(given, "argument")
            );
            self.problems
                .push(doubted(Rule::RewriteArgument, node.head_spot(), message));
        }
    }

    fn make_leaf(&mut self, leaf: &RewriteNode<'a>) -> Option<OdsMemberKind> {
        if leaf.value.as_str().is_some() {
            self.refuse(leaf, "a string is no value here; write `ConstantStrAttr<StrAttr, \"…\">` or a `NativeCodeCall`");
            return None;
        }
        if is_constant(leaf) {
            let base = leaf
                .value
                .as_record()
                .and_then(|constant| constant.record_in("attr"));
            if let Some(base) = base.filter(|base| base.text("constBuilderCall").trim().is_empty())
            {
                self.refuse(
                    leaf,
                    format!(
                        "`{}` has no `constBuilderCall`, so no constant of it can be made",
                        base.label()
                    ),
                );
            }
            return Some(OdsMemberKind::Attribute);
        }
        let kind = self.look_up(leaf)?;
        if leaf.is_a("AttrConstraint") {
            self.refuse(
                leaf,
                format!(
                    "`{}` only matches; in a result, write the name alone",
                    leaf.label()
                ),
            );
        }
        leaf.is_bare().then_some(kind)
    }

    fn make_argument(&mut self, child: &RewriteNode<'a>, op: Entity<'a>, argument: &OdsMember) {
        let made = self.make(child);
        let is_op = matches!(child.head(), Some(RewriteHead::Op(_)));
        let why = match argument.kind {
            OdsMemberKind::Operand if is_constant(child) => {
                "needs a value, and this is an attribute; make a constant op of it"
            }
            OdsMemberKind::Operand if argument.is_variadic() && is_op => {
                "is variadic, so an op stands there inside `(variadic …)`"
            }
            OdsMemberKind::Attribute | OdsMemberKind::Property
                if child
                    .head()
                    .is_some_and(|head| !matches!(head, RewriteHead::Native(_))) =>
            {
                "can be made only by a `NativeCodeCall`"
            }
            kind => {
                let is_value = |kind: OdsMemberKind| {
                    matches!(kind, OdsMemberKind::Operand | OdsMemberKind::Result)
                };
                let Some((given, name)) = made.zip(child.name.as_deref()).filter(|&(given, _)| {
                    given != OdsMemberKind::Other
                        && kind != OdsMemberKind::Other
                        && is_value(given) != is_value(kind)
                }) else {
                    return;
                };
                let message = format!(
                    "`${name}` is {}, but is given for {} of `{}`",
                    given.one(),
                    argument.subject(),
                    op.record.label()
                );
                let mut problem = doubted(Rule::RewriteArgument, child.letters(), message)
                    .about(name)
                    .because(
                        argument.spot.clone().of(op.record.def_id()),
                        "it is declared here",
                    );
                problem.causes.extend(
                    self.find(name)
                        .map(|symbol| (symbol.spot.clone(), "it is bound here".to_owned())),
                );
                return self.problems.push(problem);
            }
        };
        self.problems
            .push(Rewrite::misfit(child, op, argument, why));
    }
}
