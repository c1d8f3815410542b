//! Where a cause is written: in the pattern, and in the declarations that it rests on.

use td_sema::origin::Step;
use td_sema::problem::Spot;

use super::{Cause, Explainer};
use crate::patterns::meaning::PatternRole;
use crate::patterns::system::{Reason, rule_spot};

impl Explainer<'_> {
    /// Where in the record a claim is made.
    pub(super) fn spot(&self, cause: Cause) -> Spot {
        let node = self.node(cause.constraint.node);
        match cause.constraint.reason {
            Reason::Given(index) => node.given[index]
                .cast
                .map_or_else(|| node.written.head(), |cast| cast.operator()),
            _ => node.written.head(),
        }
    }

    /// The declarations that a claim rests on.
    pub(super) fn declarations(&self, cause: Cause) -> impl Iterator<Item = Spot> + use<> {
        let node = self.node(cause.constraint.node);
        let declared = node.meaning().and_then(|meaning| {
            let spot = match (cause.constraint.reason, &meaning.role) {
                (Reason::Profile(index), PatternRole::Node(info)) => {
                    rule_spot(&info.profile, index)?
                }
                (Reason::Operand(index), PatternRole::Instruction(info)) => {
                    info.operands[index].spot()
                }
                (Reason::ImplicitResult, _) => Spot::field("Defs").then(Step::Item(0)),
                (Reason::Returns(index), _) => Spot::field("RetTypes").then(Step::Item(index)),
                (Reason::Param(index), _) => Spot::field("ParamTypes").then(Step::Item(index)),
                (Reason::Leaf, PatternRole::Class(_)) => Spot::field(if meaning.wraps_class {
                    "RegClass"
                } else {
                    "RegTypes"
                }),
                (Reason::Leaf, PatternRole::Complex(_)) => Spot::field("Ty"),
                (Reason::Leaf, PatternRole::Operand(..)) => Spot::field("Type"),
                _ => return None,
            };
            Some(spot.of(meaning.def))
        });
        let class = match (
            cause.constraint.reason,
            node.meaning().and_then(|meaning| meaning.instruction()),
        ) {
            (Reason::Operand(index), Some(info)) => info.operands[index]
                .class
                .and_then(|class| self.builder.context.snapshot.def(class)),
            _ => None,
        };
        let of_class = class.and_then(|class| {
            let field = ["Type", "RegTypes", "RegClass"]
                .into_iter()
                .find(|field| class.get(field).is_some())?;
            Some(Spot::field(field).of(class.def_id()))
        });
        node.spot_in_fragment()
            .into_iter()
            .chain(declared)
            .chain(of_class)
    }
}
