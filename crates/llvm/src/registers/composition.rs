//! Gives every sub-register of every register an index, making up those that no def names, and
//! learns which index is reached by taking one after another.
//!
//! Lanes are dealt out in the order of the indices, so the order in which they are made up here is
//! part of the result, and is the one that llvm-tblgen's output shows.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Evaluation, Record, RecordId};
use td_sema::Fields;

use super::order::{by_name, register_order};
use super::{Reg, Register, Registers, in_default_mode};

/// Longer concatenations come only from indices that cover themselves.
const MOST_PIECES: usize = 1 << 12;
/// A chain of nested registers makes up indices with ever longer names.
const MOST_INDICES: usize = 20_000;

/// A place in [`Composer::indices`].
type Idx = usize;

/// The bits of a register that an index names, as far as they are known and in one piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IndexBits {
    /// Its width in bits, if that is known.
    pub size: Option<u32>,
    /// Its lowest bit, if that is fixed.
    pub offset: Option<u32>,
}

#[derive(Default)]
pub(super) struct RegisterNode {
    pub name: String,
    /// Its def, or that of the index which a made-up one starts with.
    pub def: Option<RecordId>,
    pub inferred: bool,
    pub extent: IndexBits,
    /// For each index that can follow it, the one index that does both steps.
    pub then: FxHashMap<Idx, Idx>,
    /// The indices that it is a concatenation of.
    pieces: Vec<Idx>,
    /// It names some register that is not artificial.
    real: bool,
}

/// All the sub-registers of one register, both ways.
#[derive(Default)]
struct Inside {
    by_index: BTreeMap<Idx, Reg>,
    index_of: FxHashMap<Reg, Idx>,
    /// Equal for registers with the same indices.
    shape: usize,
}

impl Inside {
    fn add(&mut self, index: Idx, reg: Reg) -> bool {
        let is_free = !self.by_index.contains_key(&index);
        if is_free {
            self.by_index.insert(index, reg);
            self.index_of.entry(reg).or_insert(index);
        }
        is_free
    }
}

struct Composer<'a> {
    registers: &'a Registers,
    indices: Vec<RegisterNode>,
    /// For each register, its direct parts.
    parts: Vec<Vec<(Idx, Reg)>>,
    inside: Vec<Inside>,
    by_pieces: FxHashMap<Vec<Idx>, Idx>,
    shapes: FxHashMap<Vec<Idx>, usize>,
    /// An index, and a shape all of whose indices are known to follow it.
    exhausted: FxHashSet<(Idx, usize)>,
}

/// The indices of a root.
pub(super) struct Composed {
    /// The declared ones first.
    pub nodes: Vec<RegisterNode>,
    /// For each register, the places of the indices of its sub-registers.
    pub of_registers: Vec<Vec<Idx>>,
}

/// The indices, or what is wrong with the registers.
pub(super) fn compose(eval: &Evaluation, registers: &Registers) -> Result<Composed, String> {
    let mut composer = Composer::new(eval, registers);
    let order = register_order(eval, registers);
    let nested = composer.parts_first(&order)?;
    composer.stage(&nested, Composer::name_nested);
    composer.flatten_pieces();
    let led_by = composer.led_by(&order);
    composer.stage(&order, |composer, reg| composer.name_spanned(reg, &led_by));
    composer.stage(&order, |composer, reg| {
        composer.learn_steps(reg, &composer.sub_registers(reg))
    });
    if composer.indices.len() > MOST_INDICES {
        return Err(format!(
            "the registers need more than {MOST_INDICES} sub-register indices"
        ));
    }
    let of_registers = composer
        .inside
        .iter()
        .map(|inside| inside.by_index.keys().copied().collect())
        .collect();
    Ok(Composed {
        nodes: composer.indices,
        of_registers,
    })
}

fn declared(def: Record) -> RegisterNode {
    let range = in_default_mode(def, "SubRegRanges").unwrap_or(def);
    let known = |field: &str| u16::try_from(range.number(field)?).ok().map(u32::from);
    let extent = IndexBits {
        size: known("Size"),
        offset: known("Offset"),
    };
    RegisterNode {
        name: def.name().into_owned(),
        def: Some(def.id),
        extent,
        ..RegisterNode::default()
    }
}

impl<'a> Composer<'a> {
    fn new(eval: &Evaluation, registers: &'a Registers) -> Composer<'a> {
        let defs = by_name(eval, "SubRegIndex");
        let places: FxHashMap<_, _> = defs
            .iter()
            .enumerate()
            .map(|(place, def)| (def.id, place))
            .collect();
        let parts = |register: &Register| -> Vec<(Idx, Reg)> {
            register
                .parts
                .iter()
                .filter_map(|&(index, part)| Some((*places.get(&index)?, part)))
                .collect()
        };
        let mut composer = Composer {
            registers,
            indices: defs.iter().map(|&def| declared(def)).collect(),
            parts: registers.list.iter().map(parts).collect(),
            inside: registers.list.iter().map(|_| Inside::default()).collect(),
            by_pieces: FxHashMap::default(),
            shapes: FxHashMap::default(),
            exhausted: FxHashSet::default(),
        };
        for (index, &def) in defs.iter().enumerate() {
            let listed = |field: &str| -> Vec<Idx> {
                def.records_in(field)
                    .filter_map(|other| places.get(&other.id).copied())
                    .collect()
            };
            composer.indices[index].pieces = listed("CoveringSubRegIndices");
            if let [first, second] = listed("ComposedOf")[..] {
                composer.learn(first, second, index);
            }
        }
        composer
    }

    fn stage(&mut self, order: &[Reg], step: impl Fn(&mut Self, Reg)) {
        for &reg in order {
            td_eval::checkpoint();
            if self.indices.len() <= MOST_INDICES {
                step(self, reg);
            }
        }
    }

    /// `order`, but with each register after its parts.
    fn parts_first(&self, order: &[Reg]) -> Result<Vec<Reg>, String> {
        let mut done = Vec::default();
        let mut finished = FxHashMap::default();
        let mut pending: Vec<_> = order.iter().rev().map(|&reg| (reg, false)).collect();
        while let Some((reg, leaving)) = pending.pop() {
            match (leaving, finished.get(&reg)) {
                (false, Some(true)) => continue,
                (false, Some(false)) => {
                    return Err(format!(
                        "`{}` is a part of itself",
                        self.registers[reg].name
                    ));
                }
                (false, None) => {
                    pending.push((reg, true));
                    pending.extend(self.parts[reg.0].iter().rev().map(|part| (part.1, false)));
                }
                (true, _) => done.push(reg),
            }
            finished.insert(reg, leaving);
        }
        Ok(done)
    }

    fn sub_registers(&self, reg: Reg) -> Vec<(Idx, Reg)> {
        self.inside[reg.0]
            .by_index
            .iter()
            .map(|(&index, &sub)| (index, sub))
            .collect()
    }

    /// Notes that `first` and then `second` is `both`. What was learnt earlier stands.
    fn learn(&mut self, first: Idx, second: Idx, both: Idx) {
        let Entry::Vacant(unknown) = self.indices[first].then.entry(second) else {
            return;
        };
        unknown.insert(both);
        let outer = self.indices[first].extent;
        let inner = self.indices[second].extent;
        if let (Some(start), Some(further), None) =
            (outer.offset, inner.offset, self.indices[both].extent.offset)
        {
            self.indices[both].extent = IndexBits {
                size: inner.size,
                offset: Some(start.saturating_add(further)),
            };
        }
    }

    fn make_up(&mut self, name: String, start: Idx, extent: IndexBits, pieces: Vec<Idx>) -> Idx {
        let def = self.indices[start].def;
        self.indices.push(RegisterNode {
            name,
            def,
            inferred: true,
            extent,
            pieces,
            ..RegisterNode::default()
        });
        self.indices.len() - 1
    }

    /// The index that takes both steps. It is made up if there is none.
    fn both(&mut self, first: Idx, second: Idx) -> Idx {
        if let Some(&known) = self.indices[first].then.get(&second) {
            return known;
        }
        let name = format!(
            "{}_then_{}",
            self.indices[first].name, self.indices[second].name
        );
        let both = self.make_up(name, first, IndexBits::default(), Vec::new());
        self.learn(first, second, both);
        both
    }

    /// Names the parts of a register and all that is in them. A part's sub-register keeps its own
    /// index if that is free, and otherwise is reached in two steps.
    fn name_nested(&mut self, reg: Reg) {
        let mut inside = Inside::default();
        let mut unnamed = FxHashSet::default();
        let mut ways = self.parts[reg.0].clone();
        ways.retain(|&(index, part)| inside.add(index, part));
        for &(index, part) in &ways {
            self.indices[index].real |= !self.registers[part].artificial;
            let inherited = self.inside[part.0].by_index.iter();
            unnamed.extend(
                inherited
                    .filter(|&(&index, &sub)| !inside.add(index, sub))
                    .map(|(_, &sub)| sub),
            );
        }
        self.name_by_known_steps(&mut inside, &mut ways, &mut unnamed);
        for &(first, part) in ways.iter().rev() {
            for (second, sub) in self
                .sub_registers(part)
                .into_iter()
                .filter(|(_, sub)| unnamed.remove(sub))
            {
                let both = self.both(first, second);
                inside.by_index.remove(&both);
                inside.add(both, sub);
            }
        }
        self.note_pieces(reg, &inside);
        self.inside[reg.0] = inside;
        self.note_shape(reg);
    }

    fn note_shape(&mut self, reg: Reg) {
        let indices: Vec<_> = self.inside[reg.0].by_index.keys().copied().collect();
        let next = self.shapes.len();
        self.inside[reg.0].shape = *self.shapes.entry(indices).or_insert(next);
    }

    /// Uses the compositions that exist before any is made up. What they reach is a way further in.
    fn name_by_known_steps(
        &self,
        inside: &mut Inside,
        ways: &mut Vec<(Idx, Reg)>,
        unnamed: &mut FxHashSet<Reg>,
    ) {
        let mut next = 0;
        while let Some(&(first, part)) = ways.get(next) {
            for (second, &sub) in &self.inside[part.0].by_index {
                let both = self.indices[first].then.get(second).copied();
                if let Some(both) =
                    both.filter(|&both| unnamed.contains(&sub) && inside.add(both, sub))
                {
                    unnamed.remove(&sub);
                    ways.push((both, sub));
                }
            }
            next += 1;
        }
    }

    /// The index of a part that is made up of its own parts is the concatenation of theirs.
    fn note_pieces(&mut self, reg: Reg, inside: &Inside) {
        for &(index, part) in &self.parts[reg.0] {
            let Register {
                covered,
                artificial,
                ..
            } = self.registers[part];
            let piece = |&(own, sub): &(Idx, Reg)| {
                inside
                    .index_of
                    .get(&sub)
                    .copied()
                    .filter(|_| self.indices[own].real)
            };
            if covered && !artificial && self.indices[index].pieces.is_empty() {
                let pieces: Option<Vec<_>> = self.parts[part.0].iter().map(piece).collect();
                self.indices[index].pieces = pieces.unwrap_or_default();
            }
        }
    }

    fn pieces_of<'i>(&'i self, index: &'i Idx) -> &'i [Idx] {
        if self.indices[*index].pieces.is_empty() {
            std::slice::from_ref(index)
        } else {
            &self.indices[*index].pieces
        }
    }

    /// Breaks concatenations down into indices that are none, by which they are then looked up.
    fn flatten_pieces(&mut self) {
        for index in 0..self.indices.len() {
            let mut flat = Vec::new();
            let mut pending = self.indices[index].pieces.clone();
            for _ in 0..MOST_PIECES {
                let Some(piece) = pending.pop() else { break };
                if self.indices[piece].pieces.is_empty() {
                    flat.push(piece);
                }
                pending.extend(&self.indices[piece].pieces);
            }
            flat.reverse();
            self.by_pieces.entry(flat.clone()).or_insert(index);
            self.indices[index].pieces = flat;
        }
    }

    /// For each register, those that are made up of it and further parts.
    fn led_by(&self, order: &[Reg]) -> Vec<Vec<Reg>> {
        let mut led = vec![Vec::new(); self.parts.len()];
        for &reg in order
            .iter()
            .filter(|&&reg| self.registers[reg].covered && self.parts[reg.0].len() > 1)
        {
            led[self.parts[reg.0][0].1.0].push(reg);
        }
        led
    }

    /// Names the registers that are not nested in this one, but whose parts all are.
    fn name_spanned(&mut self, reg: Reg, led_by: &[Vec<Reg>]) {
        if !self.registers[reg].covered {
            return;
        }
        let mut spanned = Vec::new();
        let mut leaders: VecDeque<_> = self.inside[reg.0].by_index.values().copied().collect();
        while let Some(leader) = leaders.pop_front() {
            for &other in led_by[leader.0].iter().filter(|&&other| other != reg) {
                let Some(pieces) = self.pieces_within(reg, other) else {
                    continue;
                };
                let index = self
                    .by_pieces
                    .get(&pieces)
                    .copied()
                    .unwrap_or_else(|| self.concatenate(pieces));
                if self.inside[reg.0].add(index, other) {
                    spanned.push((index, other));
                    leaders.push_back(other);
                }
            }
        }
        self.note_shape(reg);
        self.learn_steps(reg, &spanned);
    }

    /// The indices by which `outer` reaches the parts of a register that it has no index for yet.
    fn pieces_within(&self, outer: Reg, inner: Reg) -> Option<Vec<Idx>> {
        let index_of = &self.inside[outer.0].index_of;
        let parts = &self.parts[inner.0];
        let is_new = !index_of.contains_key(&inner)
            && parts
                .iter()
                .rev()
                .all(|part| index_of.contains_key(&part.1));
        is_new.then(|| {
            parts
                .iter()
                .flat_map(|part| self.pieces_of(&index_of[&part.1]))
                .copied()
                .collect()
        })
    }

    fn concatenate(&mut self, pieces: Vec<Idx>) -> Idx {
        let name = pieces
            .iter()
            .map(|&piece| &*self.indices[piece].name)
            .collect::<Vec<_>>()
            .join("_");
        let extents: Vec<_> = pieces
            .iter()
            .map(|&piece| self.indices[piece].extent)
            .collect();
        let end = |extent: IndexBits| extent.offset?.checked_add(extent.size?);
        let is_unbroken = extents
            .windows(2)
            .all(|pair| end(pair[0]).is_some() && end(pair[0]) == pair[1].offset);
        let size = extents
            .iter()
            .try_fold(0, |sum: u32, extent| sum.checked_add(extent.size?));
        let extent = IndexBits {
            size,
            offset: extents[0].offset.filter(|_| is_unbroken),
        };
        let index = self.make_up(name, pieces[0], extent, pieces.clone());
        self.by_pieces.insert(pieces, index);
        index
    }

    /// Compares how `reg` reaches what is inside these sub-registers with how they do.
    fn learn_steps(&mut self, reg: Reg, subs: &[(Idx, Reg)]) {
        let inside = std::mem::take(&mut self.inside);
        for &(first, sub) in subs {
            if !self.exhausted.insert((first, inside[sub.0].shape)) {
                continue;
            }
            for (&second, innermost) in &inside[sub.0].by_index {
                match inside[reg.0].index_of.get(innermost) {
                    Some(&both) => self.learn(first, second, both),
                    None => _ = self.exhausted.remove(&(first, inside[sub.0].shape)),
                }
            }
        }
        self.inside = inside;
    }
}
