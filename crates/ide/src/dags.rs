//! Where a cursor stands in a dag that is being typed. Its text has not been evaluated, so this reads the tree.

use td_eval::{Class, ClassId, Evaluation, Record, RecordId};
use td_llvm::instruction::OperandList;
use td_llvm::patterns::{Operands, PatternPlace};
use td_syntax::ast::{self, AstNode};
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken};

use crate::calls;

/// What a place in a pattern is for.
pub struct PatternSlot {
    /// The sort of def that can stand there.
    pub place: PatternPlace,
    /// The class or type that its instruction or node declares for it.
    pub class: Option<RecordId>,
    /// The class whose defs it takes, where that is no value.
    pub kind: Option<&'static str>,
    /// It is the operator of one of an instruction's own patterns.
    pub is_top: bool,
}

/// The def that a dag has as its operator, if it is written as a plain name.
pub fn operator<'a>(eval: &'a Evaluation, dag: &SyntaxNode) -> Option<Record<'a>> {
    let operator = ast::Dag::cast(dag.clone())?.parts().next()?.value()?;
    eval.record(operator.as_name()?.text())
}

/// The classes that a node is in the arguments of, the innermost first.
fn callees<'a>(eval: &'a Evaluation, node: &SyntaxNode) -> impl Iterator<Item = Class<'a>> {
    let calls = node
        .ancestors()
        .filter_map(|outer| calls::call_of(&ast::Arg::cast(outer)?));
    calls.filter_map(|call| eval.class_named(calls::callee(eval, &call)?.template().class()?))
}

/// What the operator of a dag takes where that stands.
pub fn operands(operator: Record, dag: &SyntaxNode) -> Option<Operands> {
    // An error in an instruction's arguments leaves it without its lists, which is not the same as empty ones.
    let is_lost = |list: OperandList| {
        operator
            .get(list.field())
            .is_some_and(|value| value.as_dag().is_none())
    };
    if OperandList::ALL.into_iter().any(is_lost) {
        return None;
    }
    let callee = callees(operator.eval(), dag).next();
    callee
        .and_then(|class| Operands::in_assembly(class, operator))
        .or_else(|| Operands::of(operator))
}

/// How many nodes of its kind stand before a node.
fn position(node: &SyntaxNode) -> usize {
    std::iter::successors(node.prev_sibling(), SyntaxNode::prev_sibling)
        .filter(|before| before.kind() == node.kind())
        .count()
}

/// What the `DagArg` node `part` is for, if it is in a pattern.
pub fn slot(eval: &Evaluation, part: &SyntaxNode) -> Option<PatternSlot> {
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
        if let Some(places) = PatternPlace::below(operator) {
            let wanted = operands(operator, &part)
                .and_then(|all| all.operands.into_iter().nth(index))
                .filter(|_| !is_operator);
            return Some(PatternSlot {
                place: places[usize::from(is_operator)],
                class: wanted.as_ref().and_then(|wanted| wanted.class),
                kind: wanted.and_then(|wanted| wanted.kind),
                is_top: false,
            });
        }
    }
    let argument = part.ancestors().find_map(ast::Arg::cast)?;
    let callee = calls::callee(eval, &calls::call_of(&argument)?)?;
    let class = eval.class_named(callee.template().class()?)?;
    let in_list = part
        .ancestors()
        .take_while(|node| node != argument.syntax())
        .any(|node| node.kind() == SyntaxKind::List);
    let places = PatternPlace::in_argument(class, calls::position_of(eval, &argument)?, in_list)?;
    Some(PatternSlot {
        place: places[usize::from(is_operator)],
        class: None,
        kind: None,
        is_top: is_operator && in_list,
    })
}

/// The classes whose defs suit the `DagArg` node `part` in a dialect: constraints in a list of members, and ops in a rewrite.
pub fn dialect_classes(eval: &Evaluation, part: &SyntaxNode) -> Vec<ClassId> {
    let names = if position(part) == 0 {
        let rewrite = eval
            .class(td_mlir::rewrite::REWRITE)
            .map(|class| class.id());
        let is_rewrite = callees(eval, part)
            .any(|class| rewrite.is_some_and(|rewrite| class.is_or_derives_from(rewrite)));
        if is_rewrite {
            td_mlir::rewrite::OPERATORS
        } else {
            &[]
        }
    } else {
        let field = ast::assigned_field(part);
        let operator = part.parent().and_then(|dag| operator(eval, &dag));
        operator.map_or(&[][..], |operator| {
            td_mlir::constraint_classes(&operator.name(), field.as_ref().map(SyntaxToken::text))
        })
    };
    names
        .iter()
        .filter(|_| td_mlir::has_dialects(eval))
        .filter_map(|name| Some(eval.class(name)?.id()))
        .collect()
}
