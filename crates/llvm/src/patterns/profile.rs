//! A node's type profile: how many results and operands it has, and the rules for their types.

use td_eval::{DefId, Record};
use td_sema::Fields;

use super::meaning::PatternContext;
use crate::types::{Sorts, TypeSet, Types};

/// An `SDTypeProfile`. Its rules count the results first, and then the operands.
pub struct Profile {
    /// Its def. A stand-in for a node may have none.
    pub def: Option<DefId>,
    /// How many results the node has.
    pub results: usize,
    /// How many operands it has, unless that varies.
    pub operands: Option<usize>,
    /// Each rule, with the place of what it is about.
    pub rules: Vec<(i64, Demand)>,
}

/// What a rule asks of a result or an operand.
#[derive(Clone)]
pub enum Demand {
    /// One of these types.
    Is(Types),
    /// A type of this sort.
    Sort(TypeSort),
    /// A relation to the result or operand at another place.
    Like(Relation, i64),
    /// The name of a type, which is narrower than what is at another place.
    NamesNarrower(i64),
    /// A vector of these.
    VectorOf(Types),
    /// Something that this version does not know.
    Unknown,
}

/// A sort of type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TypeSort {
    /// An integer, a pointer, or a vector of integers.
    Integer,
    /// A floating-point number, or a vector of them.
    Float,
    /// A vector.
    Vector,
}

/// How one type stands to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// They are equal.
    Same,
    /// Both are integers or both are floating-point, and the first has fewer bits, or fewer in each element.
    Narrower,
    /// The first is the element of the second.
    Element,
    /// Both are vectors of one element, and the first is shorter.
    Subvector,
    /// Both are scalars, or vectors of one length.
    SameLength,
    /// Both have the same number of bits.
    SameSize,
}

/// The classes of rules that relate two places, each with the field that holds the second.
const RELATIONS: [(&str, &str, Relation); 6] = [
    ("SDTCisSameAs", "OtherOperandNum", Relation::Same),
    ("SDTCisOpSmallerThanOp", "BigOperandNum", Relation::Narrower),
    ("SDTCisEltOfVec", "OtherOpNum", Relation::Element),
    ("SDTCisSubVecOfVec", "OtherOpNum", Relation::Subvector),
    (
        "SDTCisSameNumEltsAs",
        "OtherOperandNum",
        Relation::SameLength,
    ),
    ("SDTCisSameSizeAs", "OtherOperandNum", Relation::SameSize),
];
const SORTS: [(&str, TypeSort); 3] = [
    ("SDTCisInt", TypeSort::Integer),
    ("SDTCisFP", TypeSort::Float),
    ("SDTCisVec", TypeSort::Vector),
];

impl Profile {
    pub(super) fn of(context: &PatternContext, node: Record) -> Profile {
        let Some(profile) = node.record_in("TypeProfile") else {
            return Profile {
                def: None,
                results: 1,
                operands: None,
                rules: Vec::new(),
            };
        };
        let count = |field: &str| u8::try_from(profile.number(field)?).ok().map(usize::from);
        let rule = |rule: Record| {
            (
                rule.number("OperandNum").unwrap_or(0),
                demand(context, rule).unwrap_or(Demand::Unknown),
            )
        };
        Profile {
            def: Some(profile.def_id()),
            results: count("NumResults").unwrap_or(0),
            operands: profile
                .number("NumOperands")
                .and_then(|count| usize::try_from(count).ok()),
            rules: profile.records_in("Constraints").map(rule).collect(),
        }
    }
}

fn demand(context: &PatternContext, rule: Record) -> Option<Demand> {
    if let Some(&(_, sort)) = SORTS.iter().find(|(class, _)| rule.is_a(class)) {
        Some(Demand::Sort(sort))
    } else if let Some(&(_, field, relation)) =
        RELATIONS.iter().find(|(class, ..)| rule.is_a(class))
    {
        Some(Demand::Like(relation, rule.number(field)?))
    } else if rule.is_a("SDTCisVT") {
        context.types_in(rule, "VT").map(Demand::Is)
    } else if rule.is_a("SDTCisPtrTy") {
        Some(Demand::Is(Types::plain(context.machine.sorts.pointer)))
    } else if rule.is_a("SDTCVecEltisVT") {
        context.types_in(rule, "VT").map(Demand::VectorOf)
    } else if rule.is_a("SDTCisVTSmallerThanOp") {
        rule.number("OtherOperandNum").map(Demand::NamesNarrower)
    } else {
        None
    }
}

impl TypeSort {
    /// The types of this sort.
    pub fn types(self, sorts: &Sorts) -> TypeSet {
        match self {
            TypeSort::Integer => sorts.integer | sorts.integer_pointer,
            TypeSort::Float => sorts.float,
            TypeSort::Vector => sorts.vector,
        }
    }

    /// "an integer"
    pub fn noun(self) -> &'static str {
        match self {
            TypeSort::Integer => "an integer",
            TypeSort::Float => "a floating-point type",
            TypeSort::Vector => "a vector",
        }
    }
}

impl Relation {
    /// What the first is to the second, and the second to the first, as in "it must be narrower than".
    pub fn phrases(self) -> [&'static str; 2] {
        match self {
            Relation::Same => ["of the same type as"; 2],
            Relation::Narrower => ["narrower than", "wider than"],
            Relation::Element => ["the element type of", "a vector of"],
            Relation::Subvector => ["a part of", "a longer vector of the same elements as"],
            Relation::SameLength => ["of as many elements as"; 2],
            Relation::SameSize => ["of as many bits as"; 2],
        }
    }
}
