//! The nodes of a pattern, each with the place where it is written.

use std::sync::Arc;

use smallvec::SmallVec;
use td_eval::{DefId, Evaluation, Name};
use td_sema::origin::Step;
use td_sema::problem::{Aspect, Spot};

use super::meaning::{KnownDef, Meaning, PatternRole};
use crate::types::Types;

/// How many steps a [`DagPath`] holds. With these it takes 16 bytes.
const MOST_STEPS: usize = 13;

/// A place in a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

/// Some nodes.
pub type Nodes = SmallVec<[NodeId; 4]>;

/// The nodes of a record's patterns, as they are written and with their fragments expanded.
/// The alternatives of a pattern share their leaves.
#[derive(Default)]
pub struct Tree(Vec<Node>);

/// An operator with its operands, or a leaf.
#[derive(Clone)]
pub struct Node {
    /// The operator, or the leaf itself.
    pub head: Head,
    /// It is no operator. A node or a fragment that is written without brackets is an operator.
    pub is_leaf: bool,
    /// Its `$name`.
    pub name: Option<Name>,
    /// Its operands.
    pub children: Nodes,
    /// How many results it has.
    pub results: usize,
    /// The types that casts and fragments give it.
    pub given: SmallVec<[Given; 1]>,
    /// Where it is in the record, or else the fragment that it comes from is.
    pub written: WrittenNode,
    /// Where it is in a fragment, if it comes from one.
    pub inside: Option<(DefId, WrittenNode)>,
    /// The fragments that it is the top of, the innermost first.
    pub fragments: SmallVec<[Arc<Meaning>; 2]>,
    /// Its fragment has a transform, which makes an instruction's operand of it.
    pub has_transform: bool,
}

/// What a node is.
#[derive(Clone)]
pub enum Head {
    /// A def.
    Def(Arc<Meaning>),
    /// A constant.
    Number(i64),
    /// A `$name` alone. It fills this many parts of an operand.
    Name(usize),
    /// The transform that an instruction's pattern implies.
    Transform,
    /// Something that has been reported.
    Broken,
}

/// The types that one result of a node is given before any rule applies.
#[derive(Clone)]
pub struct Given {
    /// Which result.
    pub result: usize,
    /// The types.
    pub types: Types,
    /// The cast that gives them. Otherwise the node's fragment does.
    pub cast: Option<DagPath>,
}

/// The fields that hold the dags of patterns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DagField {
    /// The input of a `Pat`.
    Input,
    /// The results of a `Pat`.
    Results,
    /// An instruction's own patterns.
    Own,
    /// The alternatives of a fragment.
    Alternatives,
    /// The default of an operand.
    Default,
}

/// The way to a part of a field. It is small enough for every node to have one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DagPath {
    field: DagField,
    length: u8,
    /// The way goes on, further than fits.
    is_cut: bool,
    /// The place of an element of the list, and then of an argument at each level.
    steps: [u8; MOST_STEPS],
}

/// Where and how a node is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct WrittenNode {
    /// The way to it.
    pub path: DagPath,
    /// It has brackets.
    pub is_dag: bool,
    /// Its name stands at its operator, as in `(add:$sum ...)`.
    pub names_operator: bool,
}

impl DagField {
    /// The field's name.
    pub fn name(self) -> &'static str {
        match self {
            DagField::Input => "PatternToMatch",
            DagField::Results => "ResultInstrs",
            DagField::Own => "Pattern",
            DagField::Alternatives => "Fragments",
            DagField::Default => "DefaultOps",
        }
    }

    /// The way to its whole value.
    pub fn path(self) -> DagPath {
        DagPath {
            field: self,
            length: 0,
            is_cut: false,
            steps: [0; MOST_STEPS],
        }
    }
}

impl DagPath {
    /// The way to an element or an argument of what it leads to.
    pub fn then(mut self, index: usize) -> DagPath {
        match (
            self.steps.get_mut(usize::from(self.length)),
            u8::try_from(index),
        ) {
            (Some(step), Ok(index)) if !self.is_cut => {
                *step = index;
                self.length += 1;
            }
            _ => self.is_cut = true,
        }
        self
    }

    /// The field that it starts at.
    pub fn field(self) -> DagField {
        self.field
    }

    /// Whether [`DagPath::spot`] is the part itself, and not something around it.
    pub fn is_exact(self) -> bool {
        !self.is_cut
    }

    /// The part that it leads to.
    pub fn spot(self) -> Spot {
        let is_list = matches!(
            self.field,
            DagField::Results | DagField::Own | DagField::Alternatives
        );
        let mut spot = Spot::field(self.field.name());
        for &step in &self.steps[..usize::from(self.length)] {
            let step = usize::from(step);
            spot.path.push(if is_list && spot.path.is_empty() {
                Step::Item(step)
            } else {
                Step::Argument(step)
            });
        }
        spot
    }

    /// The operator of the dag that it leads to.
    pub fn operator(self) -> Spot {
        self.spot().then(Step::Operator).only(Aspect::Value)
    }
}

impl WrittenNode {
    /// A leaf at this place.
    pub fn at(path: DagPath) -> WrittenNode {
        WrittenNode {
            path,
            is_dag: false,
            names_operator: false,
        }
    }

    /// The operator, or the leaf with its name.
    pub fn head(self) -> Spot {
        if self.is_dag {
            self.path.operator()
        } else {
            self.path.spot()
        }
    }

    /// The letters of its name.
    pub fn name(self) -> Spot {
        if self.names_operator {
            self.path.operator()
        } else {
            self.path.spot()
        }
        .only(Aspect::Name)
    }

    /// Its name with its class, or the name alone if it has brackets.
    pub fn mention(self) -> Spot {
        if self.is_dag {
            self.name()
        } else {
            self.path.spot()
        }
    }
}

impl Node {
    /// A leaf with one result.
    pub fn leaf(head: Head, name: Option<Name>, path: DagPath) -> Node {
        Node {
            head,
            is_leaf: true,
            name,
            children: Nodes::new(),
            results: 1,
            given: SmallVec::new(),
            written: WrittenNode::at(path),
            inside: None,
            fragments: SmallVec::new(),
            has_transform: false,
        }
    }

    /// Its def.
    pub fn meaning(&self) -> Option<&Arc<Meaning>> {
        if let Head::Def(meaning) = &self.head {
            Some(meaning)
        } else {
            None
        }
    }

    /// What its def is.
    pub fn role(&self) -> Option<&PatternRole> {
        Some(&self.meaning()?.role)
    }

    /// Whether its def is this word.
    pub fn is(&self, word: KnownDef) -> bool {
        matches!(self.role(), Some(PatternRole::Word(own)) if *own == word)
    }

    /// The name of its def, or else nothing.
    pub fn def_name(&self) -> &str {
        self.meaning().map_or("", |meaning| &meaning.name)
    }

    /// What the user wrote for it: its outermost fragment, its def or its number.
    pub fn label(&self) -> String {
        match (self.fragments.last(), &self.head) {
            (Some(meaning), _) | (None, Head::Def(meaning)) => meaning.name.clone(),
            (None, Head::Number(number)) => number.to_string(),
            _ => "?".to_owned(),
        }
    }

    /// "`$a`", "`5`" or "the result of `add`".
    pub fn subject(&self, eval: &Evaluation) -> String {
        match self.name {
            Some(name) => format!("`${}`", eval.text(name)),
            None if self.children.is_empty() && !self.written.is_dag => {
                format!("`{}`", self.label())
            }
            None if self.fragments.is_empty() && self.inside.is_some() => {
                format!("`{}` in the fragment", self.label())
            }
            None => format!("the result of `{}`", self.label()),
        }
    }

    /// How many parts of an instruction's operand it fills.
    pub fn fills(&self) -> usize {
        match (&self.head, self.role()) {
            (Head::Name(parts), _) => *parts,
            (_, Some(PatternRole::Complex(complex))) => complex.parts,
            (_, Some(PatternRole::Operand(_, parts))) => *parts,
            _ => 1,
        }
    }

    /// Where its results and operands are declared, with a label for that place.
    pub fn declaration(&self) -> Option<(Spot, String)> {
        let meaning = self.meaning().filter(|_| !self.is_leaf)?;
        let spot = match &meaning.role {
            PatternRole::Node(node) => Spot::field("NumResults").of(node.profile.def?),
            PatternRole::Word(_) => return None,
            _ => Spot::heading().of(meaning.def),
        };
        Some((
            spot,
            format!("the results and operands of `{}`", meaning.name),
        ))
    }

    /// Its operator or leaf in the fragment that it comes from.
    pub fn spot_in_fragment(&self) -> Option<Spot> {
        self.inside
            .map(|(fragment, written)| written.head().of(fragment))
    }

    /// That place with a label, as a cause of a problem.
    pub fn cause_in_fragment(&self) -> Option<(Spot, String)> {
        Some((
            self.spot_in_fragment()?,
            "it is this in the fragment".to_owned(),
        ))
    }

    /// Whether the record itself has it: it is in no fragment, or is the top of one.
    pub fn is_written(&self) -> bool {
        self.inside.is_none() || !self.fragments.is_empty()
    }
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.0[id.index()]
    }
}

impl std::ops::IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.0[id.index()]
    }
}

impl NodeId {
    /// No node.
    pub const NONE: NodeId = NodeId(u32::MAX);

    /// Its place, for a table beside the tree.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Tree {
    /// Adds a node.
    pub fn add(&mut self, node: Node) -> NodeId {
        self.0.push(node);
        NodeId(self.0.len() as u32 - 1)
    }

    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Every node, written or expanded.
    pub fn all(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.0.len() as u32).map(NodeId)
    }

    /// A node and all below it, each before its operands.
    pub fn below(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        let mut pending = SmallVec::<[NodeId; 16]>::from_slice(&[top]);
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(self[next].children.iter().rev().copied());
            Some(next)
        })
    }

    /// The nodes from `top` down that have a name, with that name.
    pub fn names_below(&self, top: NodeId) -> impl Iterator<Item = (Name, NodeId)> {
        self.below(top).filter_map(|id| Some((self[id].name?, id)))
    }
}
