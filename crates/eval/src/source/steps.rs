//! A file as the flat run of steps that a pass takes through it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use td_syntax::{
    FlatNode, FlatTree, GreenNodeData, Parse, SyntaxError, SyntaxKind, TextRange, TextSize,
};

use super::hir::Statement;
use super::lower;

/// One step through a file's top-level statements.
#[derive(Clone, Debug)]
pub enum FileStep {
    /// A statement, and where it starts. A `let` or `defset` stays open until its `Close`.
    Run(TextSize, Arc<Statement>),
    /// The innermost open `let` or defset ends.
    Close,
}

/// A file, ready for evaluation.
#[derive(Debug, Default)]
pub struct Lowered {
    /// Its statements, in order.
    pub steps: Vec<FileStep>,
    /// Its syntax errors.
    pub errors: Vec<SyntaxError>,
}

/// The statements of a rowan tree by the address of their nodes, which a reparse keeps.
pub(super) type ByNode = FxHashMap<usize, Arc<Statement>>;

fn is_item(kind: SyntaxKind, among_statements: bool) -> bool {
    kind.is_statement() || (among_statements && kind == SyntaxKind::Error)
}

impl Lowered {
    pub(crate) fn of_text(text: &str, inactive: &[TextRange]) -> Lowered {
        let (tree, errors) = td_syntax::parse_flat(text, inactive);
        let mut lowered = Lowered {
            steps: Vec::new(),
            errors,
        };
        lowered.add_flat(text, &tree, tree.root());
        lowered
    }

    fn add_flat(&mut self, text: &str, tree: &FlatTree, parent: FlatNode) {
        for node in parent.children() {
            if node.kind() == SyntaxKind::Block {
                self.add_flat(text, tree, node);
            } else if is_item(node.kind(), !parent.kind().is_statement())
                && !node.tokens().is_empty()
            {
                let (offset, statement) = lower::statement(
                    text,
                    tree.tokens(),
                    node,
                    node.child(SyntaxKind::Block).is_some(),
                );
                self.steps.push(FileStep::Run(offset, Arc::new(statement)));
                if lower::is_transparent(node.kind()) {
                    self.add_flat(text, tree, node);
                    self.steps.push(FileStep::Close);
                }
            }
        }
    }

    /// Lowers a tree, taking from `known` the statements that it shares with an earlier one.
    pub(super) fn of_tree(text: &str, parse: &Parse, known: &ByNode) -> (Lowered, ByNode) {
        let mut walk = TreeWalk {
            text,
            known,
            steps: Vec::new(),
            seen: ByNode::default(),
        };
        walk.seen.reserve(known.len());
        walk.add(parse.green(), TextSize::new(0));
        (
            Lowered {
                steps: walk.steps,
                errors: parse.errors().to_vec(),
            },
            walk.seen,
        )
    }
}

struct TreeWalk<'a> {
    text: &'a str,
    known: &'a ByNode,
    steps: Vec<FileStep>,
    seen: ByNode,
}

impl TreeWalk<'_> {
    fn add(&mut self, parent: &GreenNodeData, mut offset: TextSize) {
        let among_statements = !SyntaxKind::from(parent.kind()).is_statement();
        for child in parent.children() {
            match (child.into_node(), child.kind().into()) {
                (Some(node), SyntaxKind::Block) => self.add(node, offset),
                (Some(node), kind)
                    if is_item(kind, among_statements) && node.text_len() > 0.into() =>
                {
                    self.item(node, offset)
                }
                _ => {}
            }
            offset += child.text_len();
        }
    }

    fn item(&mut self, node: &GreenNodeData, offset: TextSize) {
        let transparent = lower::is_transparent(node.kind().into());
        let address = std::ptr::from_ref(node).addr();
        let statement = self.known.get(&address).cloned().unwrap_or_else(|| {
            let tree = FlatTree::of(
                node,
                offset,
                if transparent {
                    lower::is_nested
                } else {
                    |_| false
                },
            );
            let braces = node
                .children()
                .any(|child| child.kind() == SyntaxKind::Block.into());
            Arc::new(lower::statement(self.text, tree.tokens(), tree.root(), braces).1)
        });
        self.seen.insert(address, statement.clone());
        self.steps.push(FileStep::Run(offset, statement));
        if transparent {
            self.add(node, offset);
            self.steps.push(FileStep::Close);
        }
    }
}

/// Parses and lowers one value, as typed at the prompt.
pub(crate) fn lone_value(text: &str) -> (Statement, Vec<SyntaxError>) {
    let (tree, errors) = td_syntax::parse_value(text);
    (lower::lone_value(text, tree.tokens(), tree.root()), errors)
}
