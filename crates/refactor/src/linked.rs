//! The places where a statement gives one operand its class. This reads only the tree, so it also
//! holds while the class is half typed.

use td_syntax::ast::{self, AstNode};
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize};

/// A `GPR:$src`.
pub(crate) struct WrittenOperand {
    pub class: SyntaxToken,
    pub name: SyntaxToken,
}

impl WrittenOperand {
    fn of(arg: &SyntaxNode) -> Option<WrittenOperand> {
        let (class, name) = ast::DagArg::cast(arg.clone())?.class_and_name()?;
        Some(WrittenOperand { class, name })
    }

    /// The operand that the cursor is on, be it on its class or its name.
    pub fn at(tree: &SyntaxNode, offset: TextSize) -> Option<WrittenOperand> {
        WrittenOperand::of(
            &td_sema::token_at(tree, offset)?
                .parent_ancestors()
                .find(|node| node.kind() == SyntaxKind::DagArg)?,
        )
    }

    /// Its class, wherever the same statement gives it to the same name.
    pub fn twins(&self) -> Vec<TextRange> {
        let statement = self
            .class
            .parent_ancestors()
            .find(|node| node.kind().is_statement());
        let args = statement
            .iter()
            .flat_map(SyntaxNode::descendants)
            .filter(|node| node.kind() == SyntaxKind::DagArg);
        let is_twin = |other: &WrittenOperand| {
            other.class.text() == self.class.text() && other.name.text() == self.name.text()
        };
        args.filter_map(|arg| WrittenOperand::of(&arg))
            .filter(is_twin)
            .map(|twin| twin.class.text_range())
            .collect()
    }
}

/// With the cursor on the `GPR` of `GPR:$src`, that and the others of its statement.
pub fn linked_ranges(tree: &SyntaxNode, offset: TextSize) -> Vec<TextRange> {
    match WrittenOperand::at(tree, offset) {
        Some(operand) if operand.class.text_range().contains_inclusive(offset) => operand.twins(),
        _ => Vec::new(),
    }
}
