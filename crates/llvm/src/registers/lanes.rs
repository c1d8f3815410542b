//! Lane masks. An index that nothing can follow gets a lane; any other has the lanes that it leads to.

use std::collections::BTreeMap;

use td_eval::RecordId;

use super::Registers;
use super::composition::{Composed, IndexBits, RegisterNode, compose};

/// The bits of LLVM's `LaneBitmask`.
pub const LANE_BUDGET: usize = 64;

/// Any number of lanes, lowest first. The masks of one target are equally long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaneMask(Vec<u64>);

/// `0x` and 16 digits, or as many more as the target needs.
impl std::fmt::Display for LaneMask {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("0x")?;
        self.0
            .iter()
            .rev()
            .try_for_each(|word| write!(f, "{word:016X}"))
    }
}

impl LaneMask {
    /// How many lanes it has.
    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

/// A sub-register index.
#[derive(Clone, Debug)]
pub struct Index {
    /// Its name.
    pub name: String,
    /// Its def. For an inferred index, the def of the index that it starts with.
    pub def: Option<RecordId>,
    /// No def declares it.
    pub inferred: bool,
    /// The bits that it covers.
    pub extent: IndexBits,
    /// The lane that it spends, if it has no smaller parts.
    pub lane: Option<usize>,
    /// The lanes that it covers.
    pub mask: LaneMask,
}

/// Indices that spend lanes, and that start with declared indices whose names differ only in a number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaneFamily {
    /// The declared indices.
    pub heads: Vec<String>,
    /// Places in [`Lanes::indices`], one for each lane.
    pub spenders: Vec<usize>,
}

/// The indices of a root, and the lanes that they spend.
#[derive(Clone, Debug, Default)]
pub struct Lanes {
    /// The declared ones by name, then the inferred ones.
    pub indices: Vec<Index>,
    /// How many lanes they need.
    pub used: usize,
    /// For each register, the places of the indices of its sub-registers.
    of_registers: Vec<Vec<usize>>,
}

/// The lanes of a root, or what is wrong with its registers.
pub struct LanesOfRoot(pub Result<Lanes, String>);

impl td_eval::Derived for LanesOfRoot {
    fn derive(snapshot: &td_eval::Snapshot) -> LanesOfRoot {
        LanesOfRoot(compose(snapshot, &snapshot.derived::<Registers>()).map(assign_lanes))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct RunsOutOfLanes;

impl td_eval::Question for RunsOutOfLanes {
    type Answer = bool;
}

impl LanesOfRoot {
    /// Whether a root needs more lanes than LLVM has. This is worked out again only when its registers change.
    pub fn run_out(snapshot: &td_eval::Snapshot) -> bool {
        let classes = [
            "Register",
            "RegisterTuples",
            "RegisterClass",
            "CalleeSavedRegs",
            "SubRegIndex",
        ];
        snapshot.remember_for_classes(&classes, RunsOutOfLanes, || {
            snapshot
                .derived::<LanesOfRoot>()
                .0
                .as_ref()
                .is_ok_and(|lanes| lanes.ran_out_at().is_some())
        })
    }
}

impl Lanes {
    /// The index that a def declares.
    pub fn of_def(&self, def: RecordId) -> Option<&Index> {
        self.indices
            .iter()
            .find(|index| index.def == Some(def) && !index.inferred)
    }

    /// The indices at which a register has a sub-register.
    pub fn indices_of(&self, reg: super::Reg) -> impl Iterator<Item = &Index> {
        self.of_registers[reg.0]
            .iter()
            .map(|&place| &self.indices[place])
    }

    /// The first index for which LLVM has no lane left.
    pub fn ran_out_at(&self) -> Option<&Index> {
        self.indices
            .iter()
            .find(|index| index.lane == Some(LANE_BUDGET))
    }

    /// The costliest first.
    pub fn families(&self) -> Vec<LaneFamily> {
        let mut by_stem = BTreeMap::new();
        for (place, index) in self
            .indices
            .iter()
            .enumerate()
            .filter(|(_, index)| index.lane.is_some())
        {
            let head = &index
                .def
                .and_then(|def| self.of_def(def))
                .unwrap_or(index)
                .name;
            let stem = head.replace(|c: char| c.is_ascii_digit(), "");
            let family = by_stem.entry(stem).or_insert(LaneFamily {
                heads: Vec::new(),
                spenders: Vec::new(),
            });
            if !family.heads.iter().any(|known| known == head) {
                family.heads.push(head.to_owned());
            }
            family.spenders.push(place);
        }
        let mut families: Vec<_> = by_stem.into_values().collect();
        for family in &mut families {
            family
                .heads
                .sort_by(|left, right| td_eval::natural_order(left.as_bytes(), right.as_bytes()));
        }
        families.sort_by_key(|family| std::cmp::Reverse(family.spenders.len()));
        families
    }
}

fn assign_lanes(
    Composed {
        nodes,
        of_registers,
    }: Composed,
) -> Lanes {
    let used = nodes.iter().filter(|node| node.then.is_empty()).count();
    let mut free = 0..;
    let mut index = |node: &RegisterNode| {
        let lane = node.then.is_empty().then(|| free.next()).flatten();
        let mut mask = LaneMask(vec![0; used.div_ceil(64).max(1)]);
        if let Some(lane) = lane {
            mask.0[lane / 64] = 1 << (lane % 64);
        }
        Index {
            name: node.name.clone(),
            def: node.def,
            inferred: node.inferred,
            extent: node.extent,
            lane,
            mask,
        }
    };
    let mut indices: Vec<_> = nodes.iter().map(&mut index).collect();
    while spread(&nodes, &mut indices) {
        td_eval::checkpoint();
    }
    Lanes {
        indices,
        used,
        of_registers,
    }
}

/// Gives each index the lanes of those that it leads to, and says whether any was new.
fn spread(nodes: &[RegisterNode], indices: &mut [Index]) -> bool {
    let mut grew = false;
    for (outer, inner) in nodes
        .iter()
        .enumerate()
        .flat_map(|(at, node)| node.then.values().map(move |&to| (at, to)))
    {
        for word in 0..indices[outer].mask.0.len() {
            let new = indices[inner].mask.0[word] & !indices[outer].mask.0[word];
            indices[outer].mask.0[word] |= new;
            grew |= new != 0;
        }
    }
    grew
}
