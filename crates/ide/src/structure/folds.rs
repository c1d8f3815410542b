//! The ranges that an editor can fold.

use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, WalkEvent};

use crate::reuse::{Reuse, SameNode};

/// What [`folds`] keeps of a file.
pub type KeptFolds = Reuse<SameNode, Vec<(TextRange, FoldKind)>>;

/// What a range that can be folded holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    /// A statement, a list or a code block.
    Code,
    /// Comments.
    Comment,
    /// Includes.
    Includes,
    /// What a directive has switched off.
    Inactive,
}

/// The ranges that can be folded, by their start. Some lie within one line.
pub fn folds(root: &SyntaxNode, kept: &mut KeptFolds) -> Vec<(TextRange, FoldKind)> {
    let folds = folds_in(root, Some(kept));
    kept.finish();
    folds
}

fn folds_in(root: &SyntaxNode, mut kept: Option<&mut KeptFolds>) -> Vec<(TextRange, FoldKind)> {
    let mut folds: Vec<(TextRange, FoldKind)> = Vec::new();
    // Comment lines and includes fold in runs, which anything else or an empty line ends.
    let mut run: Option<usize> = None;
    let mut walk = root.preorder_with_tokens();
    while let Some(event) = walk.next() {
        let WalkEvent::Enter(element) = event else {
            continue;
        };
        let range = element.text_range();
        if let (Some(kept), Some(node)) = (&mut kept, element.as_node())
            && let Some(key) = SameNode::of(node)
        {
            let inside = kept.part(key, || folds_in(&node.clone_subtree(), None));
            folds.extend(
                inside
                    .iter()
                    .map(|&(own, fold)| (own + range.start(), fold)),
            );
            run = None;
            walk.skip_subtree();
            continue;
        }
        let text = element.as_token().map_or("", SyntaxToken::text);
        let fold = match element.kind() {
            SyntaxKind::Whitespace if text.matches('\n').count() < 2 => continue,
            _ if element
                .ancestors()
                .skip(usize::from(element.as_node().is_some()))
                .take(2)
                .any(|above| above.kind() == SyntaxKind::Include) =>
            {
                continue;
            }
            SyntaxKind::LineComment | SyntaxKind::BlockComment => Some(FoldKind::Comment),
            SyntaxKind::Include => Some(FoldKind::Includes),
            SyntaxKind::Inactive => Some(FoldKind::Inactive),
            SyntaxKind::Code | SyntaxKind::List | SyntaxKind::Else => Some(FoldKind::Code),
            kind => kind.is_statement().then_some(FoldKind::Code),
        };
        match (run.map(|index| &mut folds[index]), fold) {
            (Some((open, kind)), Some(fold)) if *kind == fold => *open = open.cover(range),
            _ => {
                run = matches!(fold, Some(FoldKind::Comment | FoldKind::Includes))
                    .then_some(folds.len());
                folds.extend(fold.map(|fold| (range, fold)));
            }
        }
    }
    folds
}
