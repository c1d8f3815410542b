//! One alternative of a pattern, measured: how much it matches, what it does, and the modes that it is for.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;
use td_eval::{DefId, Name};

use super::meaning::{Effects, KnownDef, Meaning, PatternRole};
use super::solve::Solution;
use super::tree::{Head, Node, NodeId, Tree};
use crate::types::{Mode, Modes, Mvt, TypeSet};

/// The bits of the widest integer that a processor is taken to have, and of one that a hardware mode vouches for.
const WIDEST_PLAIN: u32 = 32;
const WIDEST_BY_MODE: u32 = 64;

/// One alternative of a pattern's input.
pub struct Alternative {
    pub(super) top: NodeId,
    /// Its complexity without `AddedComplexity`.
    pub size: i64,
    /// What its nodes do.
    pub effects: Effects,
    /// The last def in it that does something, or else its top.
    pub(super) doer: Option<DefId>,
    /// Equal for alternatives that match the same.
    pub(super) shape: u64,
    /// The modes that it is for, among those that its types tell apart.
    pub modes: Modes,
    /// Those that they tell apart.
    pub known_modes: Modes,
    /// Whether it gives a vector, and whether a floating-point type. Such patterns are tried last.
    pub(super) sort: (bool, bool),
    /// A digest of each node that has operands, with its tests and types. There are none if it has a
    /// type that a processor may lack: a vector, a float, or a wide integer that no hardware mode vouches for.
    pub(super) operations: SmallVec<[u64; 2]>,
}

/// The types of a pattern with its nodes.
#[derive(Clone, Copy)]
pub(super) struct Typed<'a> {
    pub tree: &'a Tree,
    pub solution: &'a Solution,
}

/// The fragments at a node that test it.
pub(super) fn tests(node: &Node) -> impl Iterator<Item = &Arc<Meaning>> {
    node.fragments.iter().filter(
        |meaning| matches!(&meaning.role, PatternRole::Fragment(fragment) if fragment.has_test),
    )
}

impl Typed<'_> {
    fn sets(&self, id: NodeId) -> &[TypeSet] {
        self.solution
            .system
            .var(id, 0)
            .map_or(&[], |var| self.solution.sets(var))
    }

    /// The node itself, or for a `bitconvert` to the type that its operand has, that operand.
    pub fn simplified(self, mut id: NodeId) -> NodeId {
        while let ("bitconvert", &[operand], None) = (
            self.tree[id].def_name(),
            self.tree[id].children.as_slice(),
            self.tree[id].name,
        ) && self.sets(id) == self.sets(operand)
            && self.sets(id).iter().all(|set| set.single().is_some())
        {
            id = operand;
        }
        id
    }

    /// The modes in which every node has a type.
    pub fn modes(self, input: NodeId, result: NodeId) -> Modes {
        let mut modes = Modes::default();
        for (lane, &mode) in self.solution.modes.iter().enumerate() {
            let mut vars = self
                .solution
                .vars_below(self.tree, input)
                .chain(self.solution.vars_below(self.tree, result));
            if self.solution.modes.len() == 1
                || vars.all(|(_, var)| !self.solution.set(var, lane).is_empty())
            {
                modes.insert(mode);
            }
        }
        modes
    }

    pub fn alternative(self, top: NodeId, result: NodeId) -> Alternative {
        let sorts = &self.solution.machine.sorts;
        let modes = self.modes(top, result);
        let mut known_modes = Modes::default();
        for &mode in &self.solution.modes {
            known_modes.insert(mode);
        }
        let mut effects = Effects::default();
        let mut doer = self.tree[top].meaning();
        let mut operations = SmallVec::new();
        for id in self.tree.below(top) {
            let node = &self.tree[id];
            let before = effects;
            match node.role() {
                Some(PatternRole::Node(info)) => effects = effects | info.effects,
                Some(PatternRole::Intrinsic(info)) => effects = effects | info.effects,
                Some(PatternRole::Complex(info)) if node.is_leaf => {
                    effects = effects | info.effects
                }
                _ => {}
            }
            if effects != before {
                doer = node.meaning();
            }
            if id == top || !node.children.is_empty() {
                operations.push(self.operation(id));
            }
        }
        let machine = &self.solution.machine;
        let widest = if known_modes.are_several() {
            WIDEST_BY_MODE
        } else {
            WIDEST_PLAIN
        };
        let is_wide = |ty: Mvt| machine[ty].size > Some(widest);
        let may_be_lacking =
            |set: &TypeSet| set.overlaps(sorts.vector | sorts.float) || set.iter().any(is_wide);
        if self
            .tree
            .below(top)
            .any(|id| self.sets(id).iter().any(may_be_lacking))
        {
            operations.clear();
        }
        let gives = |sort: TypeSet| self.sets(top).iter().any(|set| set.overlaps(sort));
        Alternative {
            top,
            size: self.size(self.simplified(top)),
            effects,
            doer: doer.map(|meaning| meaning.def),
            shape: self.shape(top, modes),
            modes,
            known_modes,
            sort: (gives(sorts.vector), gives(sorts.float)),
            operations,
        }
    }

    fn operation(self, id: NodeId) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        hash_head(&self.tree[id], &mut hasher);
        for test in tests(&self.tree[id]) {
            test.def.hash(&mut hasher);
        }
        for &part in [id].iter().chain(&self.tree[id].children) {
            // A type that an operand names counts as the operand's type.
            self.tree[part]
                .meaning()
                .filter(|_| self.tree[part].name.is_none() && self.tree[part].is_leaf)
                .map(|leaf| leaf.def)
                .hash(&mut hasher);
            self.sets(part)
                .iter()
                .rev()
                .find_map(|set| set.single())
                .hash(&mut hasher);
        }
        hasher.finish()
    }

    /// How much an input matches: 3 for each node, 1 more for a test, and 2 more for a fixed number.
    /// A complex pattern counts for what it says it does, and a register for nothing.
    fn size(self, id: NodeId) -> i64 {
        let node = &self.tree[id];
        let mut size: i64 = match (&node.head, node.role()) {
            (_, Some(PatternRole::Complex(complex))) => {
                return complex.complexity.saturating_add(3);
            }
            (Head::Number(_), _) => 5,
            // Its first operand is its number.
            (_, Some(PatternRole::Intrinsic(_))) => 8,
            _ => 3,
        };
        size += i64::from(tests(node).next().is_some());
        for id in node.children.iter().map(|&child| self.simplified(child)) {
            let child = &self.tree[id];
            let is_value = child.results > 0
                && !self
                    .sets(id)
                    .iter()
                    .any(|set| set.overlaps(self.solution.machine.sorts.other));
            size = size.saturating_add(match (&child.head, child.role()) {
                _ if !child.is_leaf && !is_value => 0,
                _ if !child.is_leaf => td_eval::deeper(|| self.size(id)),
                (Head::Number(_), _) => 5,
                (_, Some(PatternRole::Complex(_))) => self.size(id),
                _ if child.is(KnownDef::Splat) => 4,
                _ => i64::from(tests(child).next().is_some()),
            });
        }
        size
    }

    /// A digest of what an input matches, and of the classes that it names, which GlobalISel minds.
    fn shape(self, top: NodeId, modes: Modes) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        let mut names = SmallVec::<[(Name, usize); 8]>::new();
        for (place, id) in self.tree.below(top).enumerate() {
            let node = &self.tree[id];
            hash_head(node, &mut hasher);
            for test in tests(node) {
                test.def.hash(&mut hasher);
            }
            names
                .iter()
                .find(|&&(name, _)| Some(name) == node.name)
                .map(|&(_, first)| first)
                .hash(&mut hasher);
            names.extend(node.name.map(|name| (name, place)));
            for var in (0..node.results).filter_map(|result| self.solution.system.var(id, result)) {
                let live = self
                    .solution
                    .modes
                    .iter()
                    .zip(self.solution.sets(var))
                    .filter(|&(&mode, _)| modes.contains(mode));
                for (mode, set) in live {
                    (mode == &Mode::DEFAULT, set.single()).hash(&mut hasher);
                }
            }
        }
        td_eval::digest(&(hasher.finish(), modes))
    }

    /// A digest of a result, with each name taken for its place in the input.
    pub fn result_shape(self, input: NodeId, result: NodeId) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        let names: SmallVec<[_; 8]> = self.tree.names_below(input).map(|(name, _)| name).collect();
        for node in self.tree.below(result).map(|id| &self.tree[id]) {
            match node.name {
                Some(name) => names
                    .iter()
                    .position(|&bound| bound == name)
                    .hash(&mut hasher),
                None => hash_head(node, &mut hasher),
            }
        }
        hasher.finish()
    }
}

fn hash_head(node: &Node, hasher: &mut impl Hasher) {
    match &node.head {
        Head::Def(meaning) => meaning.def.hash(hasher),
        Head::Number(number) => number.hash(hasher),
        _ => {}
    }
    node.children.len().hash(hasher);
}
