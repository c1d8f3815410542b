//! Where a cursor stands in a dag that is being typed. Its text has not been evaluated, so this reads the tree.

use td_eval::{Evaluation, Record, RecordId};
use td_llvm::patterns::{Operands, Place};
use td_syntax::{SyntaxKind, SyntaxNode};

/// What a place in a pattern is for.
pub struct Slot {
    /// The sort of def that can stand there.
    pub place: Place,
    /// The class or type that its instruction or node declares for it.
    pub class: Option<RecordId>,
    /// The class whose defs it takes, where that is no value.
    pub kind: Option<&'static str>,
    /// It is the operator of one of an instruction's own patterns.
    pub is_top: bool,
}

/// The def that a dag has as its operator, if it is written as a plain name.
pub fn operator<'a>(eval: &'a Evaluation, dag: &SyntaxNode) -> Option<Record<'a>> {
    let name = dag
        .first_child()?
        .first_child()
        .filter(|value| value.kind() == SyntaxKind::NameRef)?;
    eval.record(name.first_token()?.text())
}

/// How many nodes of its kind stand before a node.
fn position(node: &SyntaxNode) -> usize {
    std::iter::successors(node.prev_sibling(), SyntaxNode::prev_sibling)
        .filter(|before| before.kind() == node.kind())
        .count()
}

/// What the `DagArg` node `part` is for, if it is in a pattern.
pub fn slot(eval: &Evaluation, part: &SyntaxNode) -> Option<Slot> {
    let is_operator = position(part) == 0;
    for part in part
        .ancestors()
        .filter(|node| node.kind() == SyntaxKind::DagArg)
    {
        let Some(index) = position(&part).checked_sub(1) else {
            continue;
        };
        let Some(operator) = operator(eval, &part.parent()?) else {
            continue;
        };
        if let Some(places) = Place::below(operator) {
            let wanted = Operands::of(operator)
                .and_then(|all| all.operands.into_iter().nth(index))
                .filter(|_| !is_operator);
            return Some(Slot {
                place: places[usize::from(is_operator)],
                class: wanted.as_ref().and_then(|wanted| wanted.class),
                kind: wanted.and_then(|wanted| wanted.kind),
                is_top: false,
            });
        }
    }
    let argument = part
        .ancestors()
        .find(|node| node.kind() == SyntaxKind::Arg)?;
    let class = eval.class(argument.parent()?.parent()?.first_token()?.text())?;
    let in_list = part
        .ancestors()
        .take_while(|node| *node != argument)
        .any(|node| node.kind() == SyntaxKind::List);
    let places = Place::in_argument(class, position(&argument), in_list)?;
    Some(Slot {
        place: places[usize::from(is_operator)],
        class: None,
        kind: None,
        is_top: is_operator && in_list,
    })
}
