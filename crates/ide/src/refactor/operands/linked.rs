//! The places where a statement gives one operand its class. This reads only the tree, so it also
//! holds while the class is half typed.

use td_eval::File;
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize};

use crate::Analysis;

/// A `GPR:$src`.
pub(super) struct Operand {
    pub class: SyntaxToken,
    pub name: SyntaxToken,
}

impl Operand {
    fn of(arg: &SyntaxNode) -> Option<Operand> {
        let all = arg.descendants_with_tokens().filter_map(|element| element.into_token());
        let tokens: Vec<SyntaxToken> = all.filter(|token| !token.kind().is_trivia()).take(4).collect();
        let [class, _, name]: [SyntaxToken; 3] = tokens.try_into().ok()?;
        (class.kind() == SyntaxKind::Ident && name.kind() == SyntaxKind::DagName).then_some(Operand { class, name })
    }

    /// The operand that the cursor is on, be it on its class or its name.
    pub fn at(a: &Analysis, file: File, offset: TextSize) -> Option<Operand> {
        Operand::of(&a.token_at(file, offset)?.parent_ancestors().find(|node| node.kind() == SyntaxKind::DagArg)?)
    }

    /// Its class, wherever the same statement gives it to the same name.
    pub fn twins(&self) -> Vec<TextRange> {
        let statement: Option<SyntaxNode> = self.class.parent_ancestors().find(|node| node.kind().is_statement());
        let args = statement.iter().flat_map(SyntaxNode::descendants).filter(|node| node.kind() == SyntaxKind::DagArg);
        let is_twin = |other: &Operand| -> bool {
            other.class.text() == self.class.text() && other.name.text() == self.name.text()
        };
        args.filter_map(|arg| Operand::of(&arg)).filter(is_twin).map(|twin| twin.class.text_range()).collect()
    }
}

/// With the cursor on the `GPR` of `GPR:$src`, that and its twins.
pub fn linked_ranges(a: &Analysis, file: File, offset: TextSize) -> Vec<TextRange> {
    let operand: Option<Operand> = Operand::at(a, file, offset);
    operand.filter(|own| own.class.text_range().contains_inclusive(offset)).map(|own| own.twins()).unwrap_or_default()
}
