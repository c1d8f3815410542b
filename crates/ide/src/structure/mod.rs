//! The outline, folds and selections.

mod folds;
mod outline;

use td_syntax::{SyntaxKind, SyntaxNode, TextRange, TextSize, ast};

pub use folds::{FoldKind, KeptFolds, folds};
pub use outline::{KeptItems, OutlineItem, outline};

/// Ever larger ranges around a cursor.
pub fn selections(root: &SyntaxNode, offset: TextSize) -> Vec<TextRange> {
    let Some(token) = ast::tokens_at(root, offset)
        .min_by_key(|token| (token.kind().is_trivia(), token.kind() != SyntaxKind::Ident))
    else {
        return Vec::new();
    };
    let mut ranges: Vec<_> = [token.text_range()]
        .into_iter()
        .chain(token.parent_ancestors().map(|node| node.text_range()))
        .collect();
    ranges.dedup();
    ranges
}
