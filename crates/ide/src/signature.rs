//! Signature help, and the names of positional arguments as inlay hints.

use std::ops::Range;

use td_eval::{Evaluation, File, Interrupted, Op, Signature};
use td_syntax::ast::{self, AstNode};
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize};

use crate::doc::{Block, Doc};
use crate::source::doc_comment;
use crate::{Analysis, render};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureHelp {
    pub label: String,
    /// Where each parameter stands in the label.
    pub params: Vec<Range<usize>>,
    pub active: Option<usize>,
    pub doc: Doc,
}

/// The class or multiclass that a `ClassRef` node names.
pub fn callee<'a>(session: &'a Evaluation, reference: &SyntaxNode) -> Option<&'a Signature> {
    let name: SyntaxToken = reference.first_token()?;
    let class = || session.class(name.text()).map(|class| class.signature);
    let multiclass = || session.multiclass(name.text());
    match reference
        .parent()
        .filter(|list| list.kind() == SyntaxKind::ParentList)
        .and_then(|list| list.parent())
        .map(|owner| owner.kind())
    {
        Some(SyntaxKind::Defm) if reference.prev_sibling().is_some() => class().or_else(multiclass),
        Some(SyntaxKind::Defm | SyntaxKind::Multiclass) => multiclass(),
        _ => class(),
    }
}

pub fn signature_help(a: &mut Analysis, file: File, offset: TextSize) -> Result<Option<SignatureHelp>, Interrupted> {
    let tree: SyntaxNode = a.tree(file);
    let at: Option<SyntaxToken> = ast::tokens_at(&tree, offset).last();
    let last: Option<SyntaxToken> =
        std::iter::successors(at, |token| ast::token_before(&tree, token)).find(|token| !token.kind().is_trivia());
    let is_open = |node: &SyntaxNode| -> bool {
        let (opener, closer): (SyntaxKind, SyntaxKind) = match node.kind() {
            SyntaxKind::ArgList => (SyntaxKind::Less, SyntaxKind::Greater),
            SyntaxKind::Operation => (SyntaxKind::LParen, SyntaxKind::RParen),
            _ => return false,
        };
        count_before(node, opener, offset) > 0 && count_before(node, closer, offset) == 0
    };
    let Some(call) = last.and_then(|token| token.parent_ancestors().find(is_open)) else { return Ok(None) };
    let position: usize = count_before(&call, SyntaxKind::Comma, offset);
    if call.kind() == SyntaxKind::Operation {
        return Ok(call
            .first_token()
            .and_then(|bang| Op::named(&bang.text()[1..]))
            .map(|op| of_operator(op, position)));
    }
    a.session.run_through(a.db, file, call.text_range().start())?;
    Ok(call
        .parent()
        .and_then(|reference| callee(a.session, &reference))
        .map(|signature| of_template(a, signature, &call, position)))
}

fn count_before(node: &SyntaxNode, kind: SyntaxKind, offset: TextSize) -> usize {
    node.children_with_tokens().filter(|child| child.kind() == kind && child.text_range().end() <= offset).count()
}

fn of_template(a: &Analysis, signature: &Signature, list: &SyntaxNode, position: usize) -> SignatureHelp {
    let mut label: String = format!("{}<", a.session.text(signature.name));
    let mut params: Vec<Range<usize>> = Vec::new();
    for param in &signature.params {
        label += if params.is_empty() { "" } else { ", " };
        let start: usize = label.len();
        label += &render::param(a.session, param);
        params.push(start..label.len());
    }
    let name: Option<String> = list
        .children()
        .filter_map(ast::Arg::cast)
        .nth(position)
        .and_then(|arg| arg.name())
        .map(|name| name.syntax().to_string());
    let active: Option<usize> = name
        .map_or(Some(position), |name| signature.params.iter().position(|param| a.session.text(param.name) == name));
    let mut doc: Doc = Doc::default();
    doc.push(Block::Comment(
        a.session.locate(signature.site).map(|place| doc_comment(a.db, place)).unwrap_or_default(),
    ));
    SignatureHelp { label: label + ">", active: active.filter(|&active| active < params.len()), params, doc }
}

fn of_operator(op: Op, position: usize) -> SignatureHelp {
    let label: &str = op.info().signature;
    let mut start: usize = label.find('(').map_or(0, |open| open + 1);
    let mut params: Vec<Range<usize>> = Vec::new();
    for param in label[start..label.rfind(')').unwrap_or(label.len())].split(", ") {
        params.push(start..start + param.len());
        start += param.len() + 2;
    }
    let repeated: Option<usize> = params.iter().position(|param| &label[param.clone()] == "...");
    let active: Option<usize> =
        Some(repeated.map_or(position, |repeated| position.min(repeated))).filter(|&active| active < params.len());
    SignatureHelp { label: label.to_owned(), params, active, doc: Doc(vec![Block::Prose(op.info().doc)]) }
}

/// The name of each positional argument in `range` that does not already say what it is.
pub fn argument_names(a: &mut Analysis, file: File, range: TextRange) -> Result<Vec<(TextSize, String)>, Interrupted> {
    a.session.run_through(a.db, file, range.end())?;
    let mut hints: Vec<(TextSize, String)> = Vec::new();
    let mut walk = a.tree(file).preorder();
    while let Some(event) = walk.next() {
        match event {
            td_syntax::WalkEvent::Enter(node) if node.text_range().intersect(range).is_none() => walk.skip_subtree(),
            td_syntax::WalkEvent::Enter(node) if node.kind() == SyntaxKind::ArgList => {
                hints.extend(names_in(a.session, &node).into_iter().flatten())
            }
            _ => {}
        }
    }
    hints.retain(|&(offset, _)| range.contains_inclusive(offset));
    hints.sort();
    Ok(hints)
}

fn names_in(session: &Evaluation, list: &SyntaxNode) -> Option<Vec<(TextSize, String)>> {
    let signature: &Signature = callee(session, &list.parent()?).filter(|signature| signature.params.len() > 1)?;
    let positional = list.children().filter_map(ast::Arg::cast).take_while(|arg| arg.name().is_none());
    let named = positional.zip(&signature.params).map(|(arg, param)| (arg.syntax().clone(), session.text(param.name)));
    let telling =
        named.filter(|(arg, name)| arg.first_token().is_some_and(|first| !first.text().eq_ignore_ascii_case(name)));
    Some(telling.map(|(arg, name)| (arg.text_range().start(), name.into_owned())).collect())
}
