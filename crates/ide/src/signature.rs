//! Signature help, and the names of positional arguments as inlay hints.

use std::ops::Range;

use td_eval::{Evaluation, File, Op, Signature};
use td_llvm::instruction::OperandList;
use td_mlir::{Entity, OdsMember, Sort};
use td_sema::display::label;
use td_sema::{Call, Code, Expression, RootView, Statement};
use td_syntax::{SyntaxKind, SyntaxNode, TextRange, TextSize, ast, comments};

use crate::doc::{Block, Doc};
use crate::render;

/// The signature of the call at a cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureHelp {
    /// The signature.
    pub label: String,
    /// Where each parameter stands in the label.
    pub params: Vec<Range<usize>>,
    /// The parameter that the cursor gives.
    pub active: Option<usize>,
    /// The comment of the class, or the description of the operator.
    pub doc: Doc,
}

/// The signature of the innermost class, operator or node whose arguments are open at the cursor.
pub fn signature_help(view: &RootView, file: File, offset: TextSize) -> Option<SignatureHelp> {
    let tree = view.tree(file);
    let mut before = std::iter::successors(ast::tokens_at(&tree, offset).last(), |token| {
        ast::token_before(&tree, token)
    });
    let is_open = |node: &SyntaxNode| {
        let (opener, closer) = match node.kind() {
            SyntaxKind::ArgList => (SyntaxKind::Less, SyntaxKind::Greater),
            SyntaxKind::Operation | SyntaxKind::Dag => (SyntaxKind::LParen, SyntaxKind::RParen),
            _ => return false,
        };
        count_before(node, opener, offset) > 0 && count_before(node, closer, offset) == 0
    };
    let mut open = before
        .find(|token| !token.kind().is_trivia())?
        .parent_ancestors()
        .filter(is_open);
    // A cast, and a dag that is no pattern, leave the help to what is around them.
    open.find_map(|node| match node.kind() {
        SyntaxKind::Dag => Some(of_dag(view, file, &node, offset)).filter(Option::is_some),
        _ => Some(of_call(view, file, &node, offset)),
    })?
}

/// The operands of an instruction, a node, a fragment or an intrinsic, or the arguments of an op.
fn of_dag(
    view: &RootView,
    file: File,
    dag: &SyntaxNode,
    offset: TextSize,
) -> Option<SignatureHelp> {
    let eval = view.evaluated_through(file, dag.text_range().start());
    let operator = crate::dags::operator(&eval, dag)?;
    let (operands, results, is_variadic): (Vec<_>, Vec<_>, _) =
        match Entity::of(operator).filter(|entity| entity.sort == Sort::Op) {
            Some(op) => {
                let shown = |member: &OdsMember| {
                    format!("{}:${}", label(member.value), member.name)
                        .trim_end_matches(":$")
                        .to_owned()
                };
                (
                    op.arguments().iter().map(shown).collect(),
                    op.members()
                        .iter()
                        .filter(|member| member.kind == td_mlir::OdsMemberKind::Result)
                        .map(shown)
                        .collect(),
                    false,
                )
            }
            None => {
                let all = crate::dags::operands(operator, dag)?;
                (
                    all.operands
                        .into_iter()
                        .map(|operand| operand.label)
                        .collect(),
                    all.results,
                    all.is_variadic,
                )
            }
        };
    let mut label = format!("({}", operator.name());
    let mut params = Vec::new();
    for operand in operands
        .iter()
        .map(String::as_str)
        .chain(is_variadic.then_some("..."))
    {
        label += if params.is_empty() { " " } else { ", " };
        params.push(label.len()..label.len() + operand.len());
        label += operand;
    }
    label += ")";
    if !results.is_empty() {
        label += &format!(" -> {}", results.join(", "));
    }
    let position = count_before(dag, SyntaxKind::Comma, offset).min(if is_variadic {
        operands.len()
    } else {
        usize::MAX
    });
    Some(SignatureHelp {
        label,
        active: (position < params.len()).then_some(position),
        params,
        doc: Doc::default(),
    })
}

fn of_call(
    view: &RootView,
    file: File,
    list: &SyntaxNode,
    offset: TextSize,
) -> Option<SignatureHelp> {
    let position = count_before(list, SyntaxKind::Comma, offset);
    if list.kind() == SyntaxKind::Operation {
        return Some(of_operator(
            Op::named(&list.first_token()?.text()[1..])?,
            position,
        ));
    }
    let start = list.parent()?.text_range().start();
    let eval = view.evaluated_through(file, start);
    let name = Code::token_at(&eval, file, start)?;
    let call = Call::at(&eval, name.site())?;
    let signature = call.callee()?;
    let active = call.position_of_written(position);
    Some(of_template(view, &eval, signature, active))
}

fn count_before(node: &SyntaxNode, kind: SyntaxKind, offset: TextSize) -> usize {
    node.children_with_tokens()
        .filter(|child| child.kind() == kind && child.text_range().end() <= offset)
        .count()
}

fn of_template(
    view: &RootView,
    eval: &Evaluation,
    signature: &Signature,
    active: Option<usize>,
) -> SignatureHelp {
    let mut label = format!("{}<", eval.text(signature.name));
    let mut params = Vec::new();
    for position in 0..signature.params.len() {
        if position > 0 {
            label += ", ";
        }
        let start = label.len();
        label += &render::param(eval, signature, position);
        params.push(start..label.len());
    }
    let mut doc = Doc::default();
    if let Some(place) = eval.locate(signature.site) {
        doc.push(Block::Comment(comments::documentation(
            &view.tree(place.file),
            place.range.start(),
        )));
    }
    SignatureHelp {
        label: label + ">",
        active: active.filter(|&active| active < params.len()),
        params,
        doc,
    }
}

fn of_operator(op: Op, position: usize) -> SignatureHelp {
    let label = op.info().signature;
    let mut start = label.find('(').map_or(0, |open| open + 1);
    let mut params = Vec::new();
    for param in label[start..label.rfind(')').unwrap_or(label.len())].split(", ") {
        params.push(start..start + param.len());
        start += param.len() + ", ".len();
    }
    let repeated = params
        .iter()
        .position(|param| &label[param.clone()] == "...");
    let position = position.min(repeated.unwrap_or(usize::MAX));
    let active = (position < params.len()).then_some(position);
    SignatureHelp {
        label: label.to_owned(),
        params,
        active,
        doc: Doc(vec![Block::Prose(op.info().doc)]),
    }
}

/// Whether an argument says what it is: it spells the name, has a label, or is a list of operands or a pattern.
fn speaks_for_itself(value: Expression, name: &str) -> bool {
    let code = value.code;
    let name = name.to_lowercase();
    let is_structure = value.dag_parts().len() > 0 || code.first().text() == "[";
    code.first().text().to_lowercase().contains(&name)
        && (name.len() > 2 || code.first().text().len() == name.len())
        || code.labelled_text() != code.text()
        || OperandList::written_as(value).is_some()
        || (is_structure && ["pattern", "pat", "patterns", "result"].contains(&name.as_str()))
}

/// The name of each positional argument in `range` that does not already say what it is.
pub fn argument_names(view: &RootView, file: File, range: TextRange) -> Vec<(TextSize, String)> {
    let eval = view.evaluated_through(file, range.end());
    let units = eval
        .units_in(file)
        .filter(|unit| unit.range().intersect(range).is_some());
    let mut hints = Vec::new();
    for call in units
        .flat_map(|unit| Statement::of(&eval, unit).descendants())
        .flat_map(Statement::calls)
    {
        let Some(signature) = call.callee().filter(|signature| signature.params.len() > 1) else {
            continue;
        };
        for (value, param) in call.positional().zip(&signature.params) {
            let name = eval.text(param.name);
            let offset = value.code.range().start();
            if range.contains_inclusive(offset)
                && !value.code.span.is_empty()
                && !speaks_for_itself(value, &name)
            {
                hints.push((offset, name.into_owned()));
            }
        }
    }
    hints.sort();
    // A file may be included twice.
    hints.dedup();
    hints
}
