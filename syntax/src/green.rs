//! Builds rowan's tree from a flat one, putting the trivia back.

use rustc_hash::FxHashMap;

use rowan::{GreenNode, GreenToken, NodeOrToken};

use crate::lexer::Lexer;
use crate::{FlatNode, FlatTree, SyntaxKind, TextRange, Token};

pub(crate) type GreenElement = NodeOrToken<GreenNode, GreenToken>;

pub(crate) fn file(text: &str, inactive: &[TextRange], tree: &FlatTree) -> GreenNode {
    GreenNode::new(
        SyntaxKind::SourceFile.into(),
        children(text, inactive, tree, 0),
    )
}

/// The children of the tree's root, from `start` up to the first token that the parser left.
pub(crate) fn children(
    text: &str,
    inactive: &[TextRange],
    tree: &FlatTree,
    start: usize,
) -> Vec<GreenElement> {
    let lexer = Lexer::new(text, inactive, start);
    let mut builder = GreenBuilder {
        text,
        lexer,
        tokens: tree.tokens(),
        next: 0,
        shared: FxHashMap::default(),
        stack: Vec::new(),
    };
    builder.contents(tree.root());
    builder.trivia();
    builder.stack
}

struct GreenBuilder<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    tokens: &'a [Token],
    next: usize,
    shared: FxHashMap<(SyntaxKind, &'a str), GreenToken>,
    stack: Vec<GreenElement>,
}

impl GreenBuilder<'_> {
    fn contents(&mut self, node: FlatNode) {
        for child in node.children() {
            self.tokens_until(child.tokens().start);
            // An empty node stays beside the token before it.
            if !child.tokens().is_empty() {
                self.trivia();
            }
            let first = self.stack.len();
            self.contents(child);
            let green = GreenNode::new(child.kind().into(), self.stack.drain(first..));
            self.stack.push(green.into());
        }
        self.tokens_until(node.tokens().end);
    }

    fn tokens_until(&mut self, end: u32) {
        while self.next < end as usize {
            self.trivia();
            self.token();
            self.next += 1;
        }
    }

    fn trivia(&mut self) {
        while self.lexer.position < usize::from(self.tokens[self.next].range.start()) {
            self.token();
        }
    }

    fn token(&mut self) {
        let Token { kind, range } = self.lexer.token();
        let text = &self.text[range];
        let green = self
            .shared
            .entry((kind, text))
            .or_insert_with(|| GreenToken::new(kind.into(), text));
        self.stack.push(green.clone().into());
    }
}
