//! The strings that hold an assembly format, and their colours.

use td_mlir::Entity;
use td_mlir::format::{FORMAT_FIELD, TokenKind, tokens};
use td_sema::origin::origin;
use td_sema::{Code, OrderedSet, Statement};
use td_syntax::{SyntaxToken, TextRange, TextSize, ast, literal};

use crate::completion::NameKind;

/// Whether a token is written in a value of `assemblyFormat`. This reads the tree, since the text may be half typed.
pub(crate) fn is_in_format(token: &SyntaxToken) -> bool {
    token
        .parent()
        .and_then(|node| ast::assigned_field(&node))
        .is_some_and(|field| field.text() == FORMAT_FIELD)
}

/// The literals in a statement that are a format or a piece of one, be it through an argument of a parent.
fn pieces(statement: Statement<'_>) -> OrderedSet<td_eval::Site> {
    let mut values: Vec<_> = statement
        .assignments()
        .filter(|member| member.name.is_some_and(|name| name.text() == FORMAT_FIELD))
        .filter_map(|member| member.value)
        .collect();
    if statement.is_def() && statement.is_top_level() && values.is_empty() {
        for entity in statement.records().into_iter().filter_map(Entity::of) {
            let written = statement
                .code
                .eval
                .name(FORMAT_FIELD)
                .and_then(|field| origin(entity.record, field, &[]));
            values.extend(
                written
                    .into_iter()
                    .flat_map(|written| written.source.contributors())
                    .map(|source| source.expr)
                    .filter(|expr| statement.code.contains(expr.code)),
            );
        }
    }
    // A mnemonic or a name that is pasted in has none of the marks of a format.
    let is_piece = |token: &Code| {
        token.text().starts_with(['"', '['])
            && (token.text().contains(['$', '`']) || token.text().contains("-dict"))
    };
    values
        .into_iter()
        .flat_map(|value| value.code.tokens())
        .filter(is_piece)
        .map(Code::site)
        .collect()
}

/// The colours inside the formats of a statement.
pub(crate) fn colours(statement: Statement) -> Vec<(TextRange, NameKind)> {
    let mut all = Vec::new();
    for piece in pieces(statement)
        .into_iter()
        .filter_map(|site| Code::at(statement.code.eval, site))
    {
        let inside = literal::inside(piece.text());
        let inner = &piece.text()[inside.clone()];
        let at =
            |offset: usize| piece.range().start() + TextSize::new((inside.start + offset) as u32);
        let mut previous = None;
        for token in tokens(inner) {
            let kind = match token.kind {
                TokenKind::Literal | TokenKind::String => Some(NameKind::Text),
                TokenKind::Variable => Some(NameKind::Operand),
                TokenKind::Directive => Some(NameKind::Keyword),
                TokenKind::Word if previous == Some(TokenKind::Mark('<')) => {
                    Some(NameKind::Multiclass)
                }
                TokenKind::Mark(_) => Some(NameKind::Operator),
                TokenKind::Word | TokenKind::Stray => None,
            };
            all.extend(kind.map(|kind| {
                (
                    TextRange::new(at(token.range.start), at(token.range.end)),
                    kind,
                )
            }));
            previous = Some(token.kind);
        }
    }
    all
}
