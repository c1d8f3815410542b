//! Operators that are given too few or too many operands.

use td_sema::problem::Spot;
use td_sema::words::{counted, wrong_count};

use super::instruction::{InstructionInfo, ResultOperand};
use super::meaning::PatternRole;
use super::profile::Profile;
use super::read::PatternReader;
use super::refusal;
use super::system::rule_spot;
use super::tree::{Node, NodeId, Tree};
use crate::instruction::OperandList;
use crate::{Problem, Rule};

/// The problem of a node that takes `count` operands. If it is given more, it is at the first of those.
pub(super) fn count_problem(tree: &Tree, node: &Node, count: usize, message: String) -> Problem {
    let extra = node
        .children
        .get(count)
        .map(|&extra| tree[extra].written.head());
    let problem = refusal(
        Rule::OperandCount,
        extra.unwrap_or_else(|| node.written.head()),
        message,
    );
    problem
        .because(node.written.head(), "the operator")
        .because(node.written.path.spot(), "the operands are given here")
}

pub(super) fn refuse_rule(
    builder: &mut PatternReader,
    id: NodeId,
    profile: &Profile,
    index: usize,
    place: i64,
) {
    let node = &builder.tree[id];
    let message = format!(
        "`{}` is given {}, but its type profile has a rule for place {place}, counting from 0 over its {} and then its operands",
        node.def_name(),
        counted(node.children.len(), "operand"),
        counted(profile.results, "result")
    );
    let mut problem = count_problem(&builder.tree, node, usize::MAX, message);
    problem
        .causes
        .extend(rule_spot(profile, index).map(|spot| (spot, "the rule".to_owned())));
    problem.causes.extend(node.declaration());
    builder.fail(problem);
}

/// Whether a node has this many operands. It is reported if not.
pub(super) fn has_count(builder: &mut PatternReader, id: NodeId, count: usize) -> bool {
    let node = &builder.tree[id];
    if node.children.len() == count {
        return true;
    }
    let mut problem = count_problem(
        &builder.tree,
        node,
        count,
        wrong_count(
            node.def_name(),
            &counted(count, "operand"),
            &[""; 0],
            node.children.len(),
        ),
    );
    problem.causes.extend(node.declaration());
    builder.fail(problem);
    false
}

pub(super) fn refuse_operands(
    builder: &mut PatternReader,
    id: NodeId,
    instruction: &InstructionInfo,
    slots: &[ResultOperand],
) {
    let node = &builder.tree[id];
    let name = |slot: &ResultOperand| {
        let name = instruction.operands[slot.operand].dollar_name();
        slot.part.map_or_else(
            || name.to_owned(),
            |part| format!("part {} of {name}", part + 1),
        )
    };
    let names: Vec<_> = slots.iter().map(name).collect();
    let at_least = if instruction.is_variadic {
        "at least "
    } else {
        ""
    };
    let takes = format!("{at_least}{}", counted(slots.len(), "operand"));
    let mut problem = count_problem(
        &builder.tree,
        node,
        slots.len(),
        wrong_count(node.def_name(), &takes, &names, node.children.len()),
    );
    for operand in slots
        .iter()
        .filter(|slot| slot.part == Some(0))
        .map(|slot| &instruction.operands[slot.operand])
    {
        let parts = operand
            .class
            .map(|class| Spot::field("MIOperandInfo").of(class));
        problem
            .causes
            .extend(parts.map(|spot| (spot, format!("the parts of `{}`", operand.class_name()))));
    }
    if let Some(meaning) = node.meaning() {
        let list = OperandList::Ins.field();
        problem = problem.because(
            Spot::field(list).of(meaning.def),
            format!("the operands of `{}`", meaning.name),
        );
    }
    builder.fail(problem);
}

/// `REG_SEQUENCE` takes a register class, and then one or more values, each with its index.
pub(super) fn check_sequence(builder: &mut PatternReader, id: NodeId) {
    let children = builder.tree[id].children.clone();
    if children.len() < 3 || children.len().is_multiple_of(2) {
        let takes = "a register class and then pairs of a value and a sub-register index";
        let message = wrong_count("REG_SEQUENCE", takes, &[""; 0], children.len()) + " operands";
        builder.fail(count_problem(
            &builder.tree,
            &builder.tree[id],
            usize::MAX,
            message,
        ));
        return;
    }
    for (index, &child) in children.iter().enumerate().step_by(2) {
        let child = &builder.tree[child];
        let wanted = match (index, child.meaning()) {
            (0, Some(class))
                if matches!(class.role, PatternRole::Class(_)) && !class.wraps_class =>
            {
                continue;
            }
            (0, _) => "a register class first",
            _ if matches!(child.role(), Some(PatternRole::Index)) => continue,
            _ => "a sub-register index after each value",
        };
        builder.refuse(
            Rule::MisplacedNode,
            child.written.head(),
            format!(
                "`REG_SEQUENCE` takes {wanted}, and {} is none",
                child.subject(builder.context.snapshot)
            ),
        );
    }
}
