//! The outline, folds and selections.

use td_eval::File;
use td_sema::RootView;
use td_syntax::text::one_line;
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize, WalkEvent, ast};

use crate::completion::Kind;
use crate::dialect;
use crate::reuse::{Reuse, SameNode};

/// What [`outline`] keeps of a file.
pub type KeptItems = Reuse<SameNode, Vec<Item>>;
/// What [`folds`] keeps of a file.
pub type KeptFolds = Reuse<SameNode, Vec<(TextRange, Fold)>>;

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
pub fn outline(view: &RootView, file: File, kept: &mut KeptItems) -> Vec<Item> {
    let mut items = items_in(&view.tree(file), &mut |node| top_level_items(node, kept));
    kept.finish();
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
fn items_in(node: &SyntaxNode, of_child: &mut dyn FnMut(&SyntaxNode) -> Vec<Item>) -> Vec<Item> {
    let holds_items = |child: &SyntaxNode| {
        child.kind().is_statement()
            || matches!(
                child.kind(),
                SyntaxKind::Block | SyntaxKind::Else | SyntaxKind::Body | SyntaxKind::Field
            )
    };
    node.children()
        .filter(holds_items)
        .flat_map(|child| of_child(&child))
        .collect()
}

/// What a node declares, or else those in it.
fn items_of(node: &SyntaxNode) -> Vec<Item> {
    item(node).map_or_else(|| items_in(node, &mut items_of), |item| vec![item])
}

fn top_level_items(node: &SyntaxNode, kept: &mut KeptItems) -> Vec<Item> {
    let Some(key) = SameNode::of(node) else {
        return item(node).map_or_else(
            || items_in(node, &mut |child| top_level_items(child, kept)),
            |item| vec![item],
        );
    };
    let mut items = kept.part(key, || items_of(&node.clone_subtree())).clone();
    shift(&mut items, node.text_range().start());
    items
}

fn shift(items: &mut [Item], by: TextSize) {
    for item in items {
        item.range += by;
        item.name_range += by;
        shift(&mut item.children, by);
    }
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
        children: items_in(node, &mut items_of),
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
pub fn folds(root: &SyntaxNode, kept: &mut KeptFolds) -> Vec<(TextRange, Fold)> {
    let folds = folds_in(root, Some(kept));
    kept.finish();
    folds
}

fn folds_in(root: &SyntaxNode, mut kept: Option<&mut KeptFolds>) -> Vec<(TextRange, Fold)> {
    let mut folds: Vec<(TextRange, Fold)> = Vec::new();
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
