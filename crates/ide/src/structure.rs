//! The outline, folds and selections.

use td_eval::File;
use td_sema::RootView;
use td_syntax::text::one_line;
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize, ast};

use crate::completion::Kind;
use crate::dialect;

/// A declaration in the outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Its name as it is written.
    pub name: String,
    /// Its type or its parents.
    pub detail: String,
    /// What it is.
    pub kind: Kind,
    /// All of it.
    pub range: TextRange,
    /// Its name.
    pub name_range: TextRange,
    /// What it declares in turn.
    pub children: Vec<Item>,
}

/// The declarations of a file. In a dialect, an op has its names in IR and in C++, and a pass its flag.
pub fn outline(view: &RootView, file: File) -> Vec<Item> {
    let mut items = items_in(&view.tree(file));
    if dialect::is_dialect(view) {
        let snapshot = view.analysis().snapshot;
        for item in items.iter_mut().filter(|item| item.kind == Kind::Record) {
            let aliases = snapshot
                .record(&item.name)
                .map(dialect::aliases)
                .unwrap_or_default();
            if !aliases.is_empty() {
                item.detail = aliases.join(", ");
            }
        }
    }
    items
}

/// The declarations in a node. `let`s, loops and `if`s are looked through.
fn items_in(node: &SyntaxNode) -> Vec<Item> {
    let holds_items = |child: &SyntaxNode| {
        child.kind().is_statement()
            || matches!(
                child.kind(),
                SyntaxKind::Block | SyntaxKind::Else | SyntaxKind::Body | SyntaxKind::Field
            )
    };
    node.children()
        .filter(holds_items)
        .flat_map(|child| item(&child).map_or_else(|| items_in(&child), |item| vec![item]))
        .collect()
}

fn item(node: &SyntaxNode) -> Option<Item> {
    let kind = match node.kind() {
        SyntaxKind::Class => Kind::Class,
        SyntaxKind::Multiclass => Kind::Multiclass,
        SyntaxKind::Def | SyntaxKind::Defm => Kind::Record,
        SyntaxKind::Field => Kind::Field,
        SyntaxKind::Defvar | SyntaxKind::Defset => Kind::Variable,
        SyntaxKind::Deftype => Kind::Type,
        _ => return None,
    };
    let name = node.children().find(|child| {
        if kind == Kind::Record {
            child.kind().is_value()
        } else {
            child.kind() == SyntaxKind::Name
        }
    })?;
    let described = node.children().flat_map(|child| match child.kind() {
        SyntaxKind::ParentList => child
            .children()
            .filter_map(|parent| Some(parent.first_token()?.text().to_owned()))
            .collect(),
        SyntaxKind::Type => vec![child.to_string()],
        _ => Vec::new(),
    });
    let detail = described.collect::<Vec<String>>().join(", ");
    Some(Item {
        name: one_line(&name.to_string(), 80),
        detail,
        kind,
        range: node.text_range(),
        name_range: name.text_range(),
        children: items_in(node),
    })
}

/// What a range that can be folded holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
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
pub fn folds(root: &SyntaxNode) -> Vec<(TextRange, Fold)> {
    let mut folds: Vec<(TextRange, Fold)> = Vec::new();
    // Comment lines and includes fold in runs, which anything else or an empty line ends.
    let mut run: Option<usize> = None;
    for element in root.descendants_with_tokens() {
        let range = element.text_range();
        let text = element.as_token().map_or("", SyntaxToken::text);
        let fold: Option<Fold> = match element.kind() {
            SyntaxKind::Whitespace if text.matches('\n').count() < 2 => continue,
            _ if element
                .ancestors()
                .skip(usize::from(element.as_node().is_some()))
                .take(2)
                .any(|above| above.kind() == SyntaxKind::Include) =>
            {
                continue;
            }
            SyntaxKind::LineComment | SyntaxKind::BlockComment => Some(Fold::Comment),
            SyntaxKind::Include => Some(Fold::Includes),
            SyntaxKind::Inactive => Some(Fold::Inactive),
            SyntaxKind::Code | SyntaxKind::List | SyntaxKind::Else => Some(Fold::Code),
            kind => kind.is_statement().then_some(Fold::Code),
        };
        match (run.map(|index| &mut folds[index]), fold) {
            (Some((open, kind)), Some(fold)) if *kind == fold => *open = open.cover(range),
            _ => {
                run = matches!(fold, Some(Fold::Comment | Fold::Includes)).then_some(folds.len());
                folds.extend(fold.map(|fold| (range, fold)));
            }
        }
    }
    folds
}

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
