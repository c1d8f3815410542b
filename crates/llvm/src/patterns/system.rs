//! The constraints on the types of a pattern, each with the reason for it.
//!
//! Their order is part of the result. A node whose type is still unknown takes any type that it is
//! given, but a rule such as "an integer" first limits it to those that some register class holds.

use std::ops::Range;

use smallvec::SmallVec;
use td_eval::Name;
use td_sema::origin::Step;
use td_sema::problem::Spot;

use super::counts::{check_sequence, has_count, refuse_operands, refuse_rule};
use super::instruction::InstructionInfo;
use super::meaning::{IntrinsicInfo, KnownDef, Meaning, PatternRole};
use super::profile::{Demand, Profile, Relation, TypeSort};
use super::read::PatternReader;
use super::tree::{Head, Node, NodeId, Tree};
use crate::Rule;
use crate::types::Types;

/// The type of one result of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Var(pub u32);

/// What a constraint says of its variable.
#[derive(Clone)]
pub(super) enum Claim {
    Is(Types),
    Sort(TypeSort),
    Like(Relation, Var),
    /// It can only be what the other can be. The other is not narrowed in return.
    Follows(Var),
}

/// Why a node makes a claim.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    /// A cast or a fragment, by its place among what the node is given. It is applied once, before all others.
    Given(usize),
    /// It is that leaf.
    Leaf,
    /// A rule of its profile, by its place.
    Profile(usize),
    /// A result of an intrinsic.
    Returns(usize),
    /// An operand of an intrinsic.
    Param(usize),
    /// A result or an operand of an instruction, by its place among the operands.
    Operand(usize),
    /// The register that an instruction sets besides.
    ImplicitResult,
    /// Two nodes stand for one value.
    SameValue,
    /// Nothing decides, so the generator takes the first type.
    Chosen,
}

#[derive(Clone)]
pub(super) struct Constraint {
    pub var: Var,
    pub claim: Claim,
    pub node: NodeId,
    pub reason: Reason,
}

/// The variables and constraints of one record's patterns.
#[derive(Default)]
pub(super) struct System {
    pub constraints: Vec<Constraint>,
    /// The node of each variable.
    pub owners: Vec<NodeId>,
    /// For each node that has been added, the variable of its first result.
    first_vars: Vec<Option<Var>>,
}

impl System {
    /// The variable of one result of a node, if it has that result.
    pub fn var(&self, id: NodeId, result: usize) -> Option<Var> {
        let var = Var(self.first_vars.get(id.index()).copied()??.0 + result as u32);
        (self.owners.get(var.0 as usize) == Some(&id)).then_some(var)
    }

    /// Adds the constraints of some trees in which equal names are one value. Returns their places.
    pub fn add_trees(&mut self, builder: &mut PatternReader, tops: &[NodeId]) -> Range<usize> {
        let start = self.constraints.len();
        for &top in tops {
            self.add_node(builder, top);
        }
        let mut last = SmallVec::<[(Name, NodeId); 8]>::new();
        for (name, id) in tops.iter().flat_map(|&top| builder.tree.names_below(top)) {
            match last.iter_mut().find(|(known, _)| *known == name) {
                Some((_, earlier)) => self.equate((std::mem::replace(earlier, id), 0), (id, 0)),
                None => last.push((name, id)),
            }
        }
        start..self.constraints.len()
    }

    /// Gives each name in the result the type that it has in the input.
    pub fn add_names_of_result(&mut self, tree: &Tree, inputs: &[NodeId], result: NodeId) {
        let bound: SmallVec<[_; 8]> = inputs
            .iter()
            .flat_map(|&top| tree.names_below(top))
            .collect();
        for (name, id) in tree.names_below(result) {
            // `GPR:$x` as a whole result only says where the value is, and may be another type there.
            if id == result && matches!(tree[id].role(), Some(PatternRole::Class(_))) {
                continue;
            }
            let source = bound
                .iter()
                .find(|(known, _)| *known == name)
                .and_then(|&(_, source)| self.var(source, 0));
            if let Some(source) = source {
                self.claim(
                    self.var(id, 0),
                    Claim::Follows(source),
                    id,
                    Reason::SameValue,
                );
            }
        }
    }

    /// Says that two results are one value, if both exist.
    pub fn equate(
        &mut self,
        (left, left_result): (NodeId, usize),
        (right, right_result): (NodeId, usize),
    ) {
        if let Some(other) = self.var(right, right_result).filter(|_| left != right) {
            self.claim(
                self.var(left, left_result),
                Claim::Like(Relation::Same, other),
                right,
                Reason::SameValue,
            );
        }
    }

    pub fn claim(&mut self, var: Option<Var>, claim: Claim, node: NodeId, reason: Reason) {
        if let Some(var) = var {
            self.constraints.push(Constraint {
                var,
                claim,
                node,
                reason,
            });
        }
    }

    fn claim_types(
        &mut self,
        var: Option<Var>,
        types: Option<&Types>,
        node: NodeId,
        reason: Reason,
    ) {
        if let Some(types) = types {
            self.claim(var, Claim::Is(types.clone()), node, reason);
        }
    }

    /// Gives a node its variables, unless it has them.
    pub fn declare(&mut self, tree: &Tree, id: NodeId) {
        self.first_vars.resize(tree.size(), None);
        if self.first_vars[id.index()].is_some() {
            return;
        }
        self.first_vars[id.index()] = Some(Var(self.owners.len() as u32));
        self.owners
            .extend(std::iter::repeat_n(id, tree[id].results));
        for (index, given) in tree[id].given.iter().enumerate() {
            self.claim_types(
                self.var(id, given.result),
                Some(&given.types),
                id,
                Reason::Given(index),
            );
        }
    }

    /// A variable for a type that no node has, such as the one that an operand names.
    fn add_spare(&mut self, owner: NodeId, types: &Types, node: NodeId, reason: Reason) -> Var {
        // The one before it keeps it from being taken for a further result of its owner.
        self.owners.extend([NodeId::NONE, owner]);
        let var = Var(self.owners.len() as u32 - 1);
        self.claim_types(Some(var), Some(types), node, reason);
        var
    }

    fn add_node(&mut self, builder: &mut PatternReader, id: NodeId) {
        self.declare(&builder.tree, id);
        let children = builder.tree[id].children.clone();
        for &child in &children {
            self.declare(&builder.tree, child);
        }
        let Head::Def(meaning) = builder.tree[id].head.clone() else {
            if matches!(builder.tree[id].head, Head::Number(_)) {
                self.claim(
                    self.var(id, 0),
                    Claim::Sort(TypeSort::Integer),
                    id,
                    Reason::Leaf,
                );
            }
            return self.add_all(builder, &children);
        };
        if builder.tree[id].is_leaf {
            return self.add_leaf(builder, id, &meaning);
        }
        match &meaning.role {
            PatternRole::Node(node) => {
                self.add_all(builder, &children);
                if node
                    .profile
                    .operands
                    .is_none_or(|count| has_count(builder, id, count))
                {
                    self.add_profile(builder, id, &node.profile);
                }
                return;
            }
            PatternRole::Intrinsic(intrinsic) => return self.add_intrinsic(builder, id, intrinsic),
            PatternRole::Instruction(instruction) => self.add_instruction(builder, id, instruction),
            PatternRole::Complex(complex)
                if complex.types.single() != builder.context.machine.sorts.untyped.single()
                    || complex.types.depends_on_mode() =>
            {
                self.claim_types(self.var(id, 0), Some(&complex.types), id, Reason::Leaf);
            }
            PatternRole::Transform => _ = has_count(builder, id, 1),
            PatternRole::Word(KnownDef::Set | KnownDef::Implicit) => {
                let message = format!(
                    "`{}` can stand only at the top of an instruction's own pattern",
                    meaning.name
                );
                builder.refuse(
                    Rule::MisplacedNode,
                    builder.tree[id].written.head(),
                    message,
                );
            }
            _ => {}
        }
        self.add_all(builder, &children);
    }

    fn add_all(&mut self, builder: &mut PatternReader, nodes: &[NodeId]) {
        for &id in nodes {
            td_eval::deeper(|| self.add_node(builder, id));
        }
    }

    fn add_leaf(&mut self, builder: &mut PatternReader, id: NodeId, meaning: &Meaning) {
        let sorts = &builder.context.machine.sorts;
        let is_named = builder.tree[id].name.is_some();
        let types = match &meaning.role {
            // Without a name, a class or a type is an operand that stands for itself.
            PatternRole::Class(_) if !is_named && !meaning.wraps_class => Types::plain(sorts.id),
            PatternRole::Type(_) if !is_named => Types::plain(sorts.other),
            PatternRole::Class(types)
            | PatternRole::Type(types)
            | PatternRole::Operand(types, _)
            | PatternRole::Register(Some(types)) => types.clone(),
            PatternRole::Complex(complex) => complex.types.clone(),
            PatternRole::Index => Types::plain(sorts.id),
            PatternRole::Condition => Types::plain(sorts.other),
            PatternRole::PointerClass => Types::plain(sorts.integer_pointer),
            PatternRole::Register(None)
            | PatternRole::Word(
                KnownDef::Node | KnownDef::SourceValue | KnownDef::Splat | KnownDef::NoRegister,
            ) => return,
            role => {
                let name = &meaning.name;
                let message = match role {
                    PatternRole::Intrinsic(_)
                    | PatternRole::Instruction(_)
                    | PatternRole::Transform => format!(
                        "`{name}` is {}, and needs brackets: `({name} ...)`",
                        meaning.noun()
                    ),
                    _ => format!("`{name}` is no register class, type or other leaf of a pattern"),
                };
                return builder.refuse(
                    Rule::MisplacedNode,
                    builder.tree[id].written.head(),
                    message,
                );
            }
        };
        self.claim(self.var(id, 0), Claim::Is(types), id, Reason::Leaf);
    }

    fn add_profile(&mut self, builder: &mut PatternReader, id: NodeId, profile: &Profile) {
        for (index, (place, demand)) in profile.rules.iter().enumerate() {
            let node = &builder.tree[id];
            let other_place = match demand {
                Demand::Like(_, other) | Demand::NamesNarrower(other) => *other,
                _ => *place,
            };
            let (Some((own, result)), Some(other)) = (
                at_place(node, id, profile, *place),
                at_place(node, id, profile, other_place),
            ) else {
                return refuse_rule(builder, id, profile, index, *place.max(&other_place));
            };
            let (Some(var), Some(other)) = (self.var(own, result), self.var(other.0, other.1))
            else {
                continue;
            };
            let reason = Reason::Profile(index);
            let (var, claim) = match demand {
                Demand::Is(types) => (var, Claim::Is(types.clone())),
                Demand::Sort(sort) => (var, Claim::Sort(*sort)),
                Demand::Like(relation, _) => (var, Claim::Like(*relation, other)),
                Demand::VectorOf(types) => (
                    self.add_spare(NodeId::NONE, types, id, reason),
                    Claim::Like(Relation::Element, var),
                ),
                Demand::NamesNarrower(_) => {
                    let named = &builder.tree[own];
                    let Some(PatternRole::Type(types)) = named.role() else {
                        // In a fragment too: the generator does not wait to see what it is given.
                        let message = format!(
                            "`{}` takes the name of a type here, such as `i8`",
                            node.def_name()
                        );
                        builder.refuse(Rule::MisplacedNode, named.written.head(), message);
                        continue;
                    };
                    (
                        self.add_spare(own, types, own, Reason::Leaf),
                        Claim::Like(Relation::Narrower, other),
                    )
                }
                Demand::Unknown => continue,
            };
            self.claim(Some(var), claim, id, reason);
        }
    }

    fn add_intrinsic(
        &mut self,
        builder: &mut PatternReader,
        id: NodeId,
        intrinsic: &IntrinsicInfo,
    ) {
        for (index, types) in intrinsic.results.iter().enumerate() {
            self.claim_types(self.var(id, index), Some(types), id, Reason::Returns(index));
        }
        has_count(builder, id, intrinsic.params.len());
        for (index, child) in builder.tree[id].children.clone().into_iter().enumerate() {
            self.add_all(builder, &[child]);
            self.claim_types(
                self.var(child, 0),
                intrinsic.params.get(index),
                id,
                Reason::Param(index),
            );
        }
    }

    fn add_instruction(
        &mut self,
        builder: &mut PatternReader,
        id: NodeId,
        instruction: &InstructionInfo,
    ) {
        let outs = instruction.written_outs();
        for (index, out) in instruction.operands[..outs].iter().enumerate() {
            self.claim_types(
                self.var(id, index),
                out.types.as_ref(),
                id,
                Reason::Operand(index),
            );
        }
        let implicit = instruction.implicit_result.as_ref().map(|(_, types)| types);
        self.claim_types(self.var(id, outs), implicit, id, Reason::ImplicitResult);
        let node = &builder.tree[id];
        if let ("INSERT_SUBREG", Some(&whole)) = (node.def_name(), node.children.first()) {
            self.equate((whole, 0), (id, 0));
        }
        let fills: SmallVec<[_; 12]> = node
            .children
            .iter()
            .map(|&child| builder.tree[child].fills())
            .collect();
        let slots = instruction.slots(&fills);
        for (&child, &slot) in node.children.iter().zip(&slots) {
            self.claim_types(
                self.var(child, 0),
                instruction.types_of(slot),
                id,
                Reason::Operand(slot.operand),
            );
        }
        if node.def_name() == "REG_SEQUENCE" {
            check_sequence(builder, id);
        } else if slots.len() > fills.len()
            || (slots.len() < fills.len() && !instruction.is_variadic)
        {
            refuse_operands(builder, id, instruction, &slots);
        }
    }
}

/// The node and the result that a profile's rule means by a place.
fn at_place(node: &Node, id: NodeId, profile: &Profile, place: i64) -> Option<(NodeId, usize)> {
    let place = usize::try_from(place).ok()?;
    match place.checked_sub(profile.results) {
        None => Some((id, place)),
        Some(operand) => Some((*node.children.get(operand)?, 0)),
    }
}

/// Where a rule of a profile is written.
pub(super) fn rule_spot(profile: &Profile, index: usize) -> Option<Spot> {
    Some(
        Spot::field("Constraints")
            .then(Step::Item(index))
            .of(profile.def?),
    )
}
