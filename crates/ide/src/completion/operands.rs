//! The `$name`s that can be written in a dag, an asm string or a constraint.

use td_eval::File;
use td_llvm::instruction::{Instruction, Operand, OperandList};
use td_sema::{Code, RootView};
use td_syntax::{SyntaxKind, SyntaxToken};

use super::NameKind;
use super::ranking::{OfferDetail, Offers, Tier};
use crate::dialect::names::records_at;

/// The other `$name`s of the statement. `sigil` is the `$`, unless a `${` has been typed.
pub(super) fn written(offers: &mut Offers, token: &SyntaxToken, sigil: &str) {
    let statement = token
        .parent_ancestors()
        .find(|node| node.kind().is_statement());
    for other in statement
        .iter()
        .flat_map(|node| node.descendants_with_tokens())
        .filter_map(|element| element.into_token())
    {
        if other.kind() == SyntaxKind::DagName && other != *token {
            offers.add(
                &format!("{sigil}{}", &other.text()[1..]),
                Tier::Near,
                NameKind::Operand,
                OfferDetail::None,
            );
        }
    }
}

/// The operands of the instructions that a string has a part in, wherever they are declared.
pub(super) fn evaluated(
    view: &RootView,
    offers: &mut Offers,
    file: File,
    token: &SyntaxToken,
    sigil: &str,
) {
    let analysis = view.analysis();
    let eval = &*analysis.snapshot;
    let Some(string) = Code::token_at(eval, file, token.text_range().start()) else {
        return;
    };
    let mut add = |name: &str| {
        offers.add(
            &format!("{sigil}{name}"),
            Tier::Near,
            NameKind::Operand,
            OfferDetail::None,
        )
    };
    for instruction in records_at(string).filter_map(Instruction::of) {
        // Only a constraint can name a part of an operand.
        let parts: Vec<_> = instruction
            .operands()
            .iter()
            .flat_map(Operand::part_names)
            .filter(|_| !token.text().contains(['=', '@']))
            .collect();
        for name in instruction
            .operand_names()
            .iter()
            .filter(|name| !parts.contains(name))
        {
            add(name);
        }
    }
    // A class that nothing uses yet may still have its lists from a parent.
    let class = string
        .statement()
        .template()
        .and_then(|template| eval.class_named(template.class()?));
    let lists = OperandList::ALL.map(|list| class?.field(eval.name(list.field())?)?.1.as_dag());
    for name in lists
        .into_iter()
        .flatten()
        .flat_map(|list| list.args())
        .filter_map(|(_, name)| name)
    {
        add(&name);
    }
}
