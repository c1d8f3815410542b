//! The parser's output: nodes in preorder over the tokens that are not trivia.

use std::ops::Range;

use crate::{GreenNodeData, NodeOrToken, SyntaxKind, TextRange, TextSize};

/// One token of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: SyntaxKind,
    /// Where it is.
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FlatEntry {
    pub(crate) kind: SyntaxKind,
    pub(crate) first_token: u32,
    pub(crate) end_token: u32,
    pub(crate) descendants: u32,
}

/// A tree without trivia, as nodes in preorder over its tokens.
#[derive(Debug, Default)]
pub struct FlatTree {
    pub(crate) tokens: Vec<Token>,
    pub(crate) nodes: Vec<FlatEntry>,
}

impl FlatTree {
    /// The flat form of a node that starts at `offset`, leaving out the children that `skip` names.
    pub fn of(node: &GreenNodeData, offset: TextSize, skip: fn(SyntaxKind) -> bool) -> FlatTree {
        let mut tree = FlatTree::default();
        tree.append(node, offset, skip);
        tree
    }

    fn append(&mut self, node: &GreenNodeData, mut offset: TextSize, skip: fn(SyntaxKind) -> bool) {
        let index = self.nodes.len();
        let first_token = self.tokens.len() as u32;
        self.nodes.push(FlatEntry {
            kind: node.kind().into(),
            first_token,
            end_token: first_token,
            descendants: 0,
        });
        for child in node.children() {
            let kind: SyntaxKind = child.kind().into();
            match child {
                _ if kind.is_trivia() || skip(kind) => {}
                NodeOrToken::Node(inner) => self.append(inner, offset, |_| false),
                NodeOrToken::Token(token) => self.tokens.push(Token {
                    kind,
                    range: TextRange::at(offset, token.text_len()),
                }),
            }
            offset += child.text_len();
        }
        self.nodes[index].end_token = self.tokens.len() as u32;
        self.nodes[index].descendants = (self.nodes.len() - index - 1) as u32;
    }

    /// The node of the whole text.
    pub fn root(&self) -> FlatNode<'_> {
        FlatNode { nodes: &self.nodes }
    }

    /// The tokens that are not trivia.
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }
}

/// A node and, after it, its descendants.
#[derive(Clone, Copy, Debug)]
pub struct FlatNode<'a> {
    nodes: &'a [FlatEntry],
}

impl<'a> FlatNode<'a> {
    /// What it is.
    pub fn kind(self) -> SyntaxKind {
        self.nodes[0].kind
    }

    /// Its place in [`FlatTree::tokens`].
    pub fn tokens(self) -> Range<u32> {
        self.nodes[0].first_token..self.nodes[0].end_token
    }

    /// The nodes directly inside it.
    pub fn children(self) -> impl Iterator<Item = FlatNode<'a>> + Clone {
        let mut rest = &self.nodes[1..];
        std::iter::from_fn(move || {
            let (nodes, after) = rest.split_at(rest.first()?.descendants as usize + 1);
            rest = after;
            Some(FlatNode { nodes })
        })
    }

    /// The first of those of one kind.
    pub fn child(self, kind: SyntaxKind) -> Option<FlatNode<'a>> {
        self.children().find(|child| child.kind() == kind)
    }

    /// Whether it is or holds a node of this kind.
    pub fn holds(self, kind: SyntaxKind) -> bool {
        self.nodes.iter().any(|entry| entry.kind == kind)
    }
}
