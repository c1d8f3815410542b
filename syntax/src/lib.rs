//! TableGen text to a lossless tree. Parsing never fails, and this crate knows no other.
//!
//! The parser writes a [`FlatTree`], which is all that evaluation needs. A [`Parse`] adds the
//! rowan tree, with comments and layout, for the files that someone is looking at.

pub mod ast;
pub mod comments;
mod edit;
mod flat;
mod grammar;
mod green;
mod kind;
mod layout;
mod lexer;
mod lines;
pub mod literal;
mod parser;
pub mod preprocess;
mod reparse;
pub mod text;

pub use edit::{Replacement, TextEdit};
pub use flat::{FlatNode, FlatTree, Token};
pub use kind::{KEYWORDS, SyntaxKind, TableGen};
pub use layout::FileLayout;
pub use lexer::{is_identifier, tokens};
pub use lines::Lines;
pub use parser::MAX_NESTING;
pub use rowan::{GreenNode, GreenNodeData, NodeOrToken, TextRange, TextSize, WalkEvent};

/// A node of the lossless tree.
pub type SyntaxNode = rowan::SyntaxNode<TableGen>;
/// A token of the lossless tree.
pub type SyntaxToken = rowan::SyntaxToken<TableGen>;
/// A node or a token.
pub type SyntaxElement = rowan::SyntaxElement<TableGen>;

/// Something that the text lacks or should not have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Where it is.
    pub range: TextRange,
    /// What is wrong.
    pub message: String,
    /// Where the parser stood, which tells a reparse whose error this is.
    at: TextSize,
}

impl SyntaxError {
    fn new(range: TextRange, message: impl Into<String>) -> SyntaxError {
        SyntaxError {
            range,
            message: message.into(),
            at: range.start(),
        }
    }
}

/// A file's lossless tree and its syntax errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parse {
    green: GreenNode,
    errors: Vec<SyntaxError>,
    inactive: Vec<TextRange>,
    /// A `}` is missing, so that where blocks end depends on the whole file.
    unbalanced: bool,
}

impl Parse {
    /// Parses `text`, of which [`preprocess`] has switched off the `inactive` ranges.
    pub fn new(text: &str, inactive: &[TextRange]) -> Parse {
        let parsed = grammar::source_file(text, inactive);
        Parse {
            green: green::file(text, inactive, &parsed.tree),
            errors: parsed.errors,
            inactive: inactive.to_vec(),
            unbalanced: parsed.first_unclosed.is_some(),
        }
    }

    /// The same as `Parse::new(new_text, inactive)`, sharing the statements that did not change.
    pub fn reparse(&self, old_text: &str, new_text: &str, inactive: &[TextRange]) -> Parse {
        reparse::reparse(self, old_text, new_text, inactive)
            .unwrap_or_else(|| Parse::new(new_text, inactive))
    }

    /// The root of the tree.
    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.green.clone())
    }

    /// The tree without positions, whose nodes later parses share.
    pub fn green(&self) -> &GreenNodeData {
        &self.green
    }

    /// The errors, in order.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }
}

/// Parses a file without building its rowan tree.
pub fn parse_flat(text: &str, inactive: &[TextRange]) -> (FlatTree, Vec<SyntaxError>) {
    let parsed = grammar::source_file(text, inactive);
    (parsed.tree, parsed.errors)
}

/// Parses a text that is one value, as typed at the prompt. The root's first child is the value.
pub fn parse_value(text: &str) -> (FlatTree, Vec<SyntaxError>) {
    let parsed = grammar::lone_value(text);
    (parsed.tree, parsed.errors)
}

/// Some bytes of a text as a range.
pub fn text_range(bytes: std::ops::Range<usize>) -> TextRange {
    TextRange::new(
        TextSize::new(bytes.start as u32),
        TextSize::new(bytes.end as u32),
    )
}
