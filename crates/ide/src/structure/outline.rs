//! The declarations of a file, as a tree.

use td_eval::File;
use td_sema::RootView;
use td_syntax::text::one_line;
use td_syntax::{SyntaxKind, SyntaxNode, TextRange, TextSize};

use crate::completion::NameKind;
use crate::dialect;
use crate::reuse::{Reuse, SameNode};

/// How much of a computed name is shown.
const LONGEST_NAME: usize = 80;

/// What [`outline`] keeps of a file.
pub type KeptItems = Reuse<SameNode, Vec<OutlineItem>>;

/// A declaration in the outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutlineItem {
    /// Its name as it is written.
    pub name: String,
    /// Its type or its parents.
    pub detail: String,
    /// What it is.
    pub kind: NameKind,
    /// All of it.
    pub range: TextRange,
    /// Its name.
    pub name_range: TextRange,
    /// What it declares in turn.
    pub children: Vec<OutlineItem>,
}

/// The declarations of a file. In a dialect, an op has its names in IR and in C++, and a pass its flag.
pub fn outline(view: &RootView, file: File, kept: &mut KeptItems) -> Vec<OutlineItem> {
    let mut items = items_in(&view.tree(file), &mut |node| top_level_items(node, kept));
    kept.finish();
    if dialect::is_dialect(view) {
        let snapshot = view.analysis().snapshot;
        for item in items
            .iter_mut()
            .filter(|item| item.kind == NameKind::Record)
        {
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
fn items_in(
    node: &SyntaxNode,
    of_child: &mut dyn FnMut(&SyntaxNode) -> Vec<OutlineItem>,
) -> Vec<OutlineItem> {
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
fn items_of(node: &SyntaxNode) -> Vec<OutlineItem> {
    item(node).map_or_else(|| items_in(node, &mut items_of), |item| vec![item])
}

fn top_level_items(node: &SyntaxNode, kept: &mut KeptItems) -> Vec<OutlineItem> {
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

fn shift(items: &mut [OutlineItem], by: TextSize) {
    for item in items {
        item.range += by;
        item.name_range += by;
        shift(&mut item.children, by);
    }
}

fn item(node: &SyntaxNode) -> Option<OutlineItem> {
    let kind = match node.kind() {
        SyntaxKind::Class => NameKind::Class,
        SyntaxKind::Multiclass => NameKind::Multiclass,
        SyntaxKind::Def | SyntaxKind::Defm => NameKind::Record,
        SyntaxKind::Field => NameKind::Field,
        SyntaxKind::Defvar | SyntaxKind::Defset => NameKind::Variable,
        SyntaxKind::Deftype => NameKind::Type,
        _ => return None,
    };
    let name = node.children().find(|child| {
        if kind == NameKind::Record {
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
    Some(OutlineItem {
        name: one_line(&name.to_string(), LONGEST_NAME),
        detail,
        kind,
        range: node.text_range(),
        name_range: name.text_range(),
        children: items_in(node, &mut items_of),
    })
}
