//! The dags of a rewrite, and the symbols that they bind.

use std::borrow::Cow;

use td_eval::{Record, Val, View};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::{Aspect, Spot};

use crate::LABEL_WIDTH;
use crate::entity::{Entity, Sort};
use crate::member::OdsMemberKind;

/// A dag or a leaf of a rewrite.
#[derive(Clone)]
pub struct RewriteNode<'a> {
    /// Its value.
    pub value: Val<'a>,
    /// The name of a leaf, or that at a dag's operator.
    pub name: Option<Cow<'a, str>>,
    /// Where it is.
    pub spot: Spot,
}

/// What the operator of a dag is.
#[derive(Clone, Copy)]
pub enum RewriteHead<'a> {
    /// An op.
    Op(Entity<'a>),
    /// A `NativeCodeCall`.
    Native(Record<'a>),
    /// `either`, `variadic`, `location`, `returnType` or `replaceWithValue`.
    Directive(&'static str),
    /// Anything else.
    Other,
}

/// What a name stands for.
#[derive(Clone)]
pub struct RewriteSymbol<'a> {
    /// Without the `$`, and without a `__0` that picks one result.
    pub name: String,
    /// An operand, an attribute, a property or a result. What C++ gives is `Other`.
    pub kind: OdsMemberKind,
    /// The op that it is a member or the results of, with the member's place among the arguments.
    pub owner: Option<(Entity<'a>, Option<usize>)>,
    /// The letters that bind it.
    pub spot: Spot,
}

const DIRECTIVES: [&str; 5] = [
    "either",
    "variadic",
    "location",
    "returnType",
    "replaceWithValue",
];

/// `pair` for `pair__1`, which is one of its results.
pub fn pack_name(name: &str) -> &str {
    name.rsplit_once("__")
        .filter(|(_, index)| index.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(name, |(pack, _)| pack)
}

/// The 1 of `pair__1`.
pub fn pack_index(name: &str) -> Option<usize> {
    name.rsplit_once("__")?.1.parse().ok()
}

impl<'a> RewriteHead<'a> {
    /// What a def is as an operator.
    pub fn of(def: Record<'a>) -> RewriteHead<'a> {
        if let Some(op) = Entity::of(def).filter(|entity| entity.sort == Sort::Op) {
            return RewriteHead::Op(op);
        }
        if def.is_a("NativeCodeCall") {
            return RewriteHead::Native(def);
        }
        DIRECTIVES
            .into_iter()
            .find(|name| *name == def.label())
            .map_or(RewriteHead::Other, RewriteHead::Directive)
    }
}

impl<'a> RewriteNode<'a> {
    fn new(value: Val<'a>, name: Option<Cow<'a, str>>, spot: Spot) -> RewriteNode<'a> {
        RewriteNode {
            value,
            name: value.as_dag().map_or(name, |dag| dag.operator_name()),
            spot,
        }
    }

    /// The dag in a field, or each of a list of them.
    pub(super) fn all_in(record: Record<'a>, field: &'static str) -> Vec<RewriteNode<'a>> {
        let whole = record.get(field).map(|value| (value, Spot::field(field)));
        let items = record
            .items(field)
            .enumerate()
            .map(|(index, item)| (item, Spot::field(field).then(Step::Item(index))));
        whole
            .into_iter()
            .chain(items)
            .filter(|(value, _)| value.as_dag().is_some())
            .map(|(value, spot)| RewriteNode::new(value, None, spot))
            .collect()
    }

    /// None for a leaf.
    pub(super) fn head(&self) -> Option<RewriteHead<'a>> {
        Some(
            self.value
                .as_dag()?
                .operator()
                .as_record()
                .map_or(RewriteHead::Other, RewriteHead::of),
        )
    }

    pub(super) fn is(&self, directive: &str) -> bool {
        matches!(self.head(), Some(RewriteHead::Directive(own)) if own == directive)
    }

    /// Whether it says something of the op that it is in, and is no argument of that.
    pub(super) fn is_remark(&self) -> bool {
        self.is("location") || self.is("returnType")
    }

    /// Whether it is a `$name` or a `?` alone.
    pub(super) fn is_bare(&self) -> bool {
        matches!(self.value.view(), View::Unset)
    }

    pub(super) fn is_a(&self, class: &str) -> bool {
        self.value.as_record().is_some_and(|def| def.is_a(class))
    }

    pub(super) fn children(&self) -> Vec<RewriteNode<'a>> {
        let arguments = self
            .value
            .as_dag()
            .into_iter()
            .flat_map(|dag| dag.args().enumerate());
        arguments
            .map(|(index, (value, name))| {
                RewriteNode::new(value, name, self.spot.clone().then(Step::Argument(index)))
            })
            .collect()
    }

    /// The operator of a dag, or a leaf.
    pub(super) fn head_spot(&self) -> Spot {
        if self.value.as_dag().is_some() {
            self.spot.clone().then(Step::Operator).only(Aspect::Value)
        } else {
            self.spot.clone()
        }
    }

    pub(super) fn letters(&self) -> Spot {
        self.head_spot().only(Aspect::Name)
    }

    /// The operator of a dag, or a leaf's value, for a message.
    pub(super) fn label(&self) -> String {
        let value = self.value.as_dag().map_or(self.value, |dag| dag.operator());
        value.as_record().map_or_else(
            || format!("{value:.LABEL_WIDTH$}"),
            |def| def.label().into_owned(),
        )
    }
}
