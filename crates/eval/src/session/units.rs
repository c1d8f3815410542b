//! The lasting identity of statements, and where each one stands in this pass.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use td_syntax::{TextRange, TextSize};

use super::Evaluation;
use super::memo::Memo;
use crate::facts::{Facts, Template};
use crate::hir::{Span, Statement, Stmt, StmtKind};
use crate::machine::Machine;
use crate::value::Arena;
use crate::{File, Location, Signature, Site, UnitId};

/// The unit of whatever is evaluated outside the root's statements.
pub(super) const SCRATCH: UnitId = UnitId(0);

/// How many of the statements that are expected next may be gone, before a statement is looked up instead.
const LOOK_AHEAD: usize = 8;

/// A top-level statement where a root reads it. It is what a memo is kept for.
#[derive(Clone, Debug)]
pub struct Unit {
    /// What it is known by across edits.
    pub id: UnitId,
    /// Its file.
    pub file: File,
    /// Where it starts.
    pub offset: TextSize,
    /// Its text and parts.
    pub statement: Arc<Statement>,
    /// The `let` or defset that it stands in.
    pub outer: Option<UnitId>,
    pub(super) inclusion: usize,
}

impl Unit {
    pub(super) fn scratch(file: File, offset: TextSize, statement: Arc<Statement>) -> Unit {
        Unit {
            id: SCRATCH,
            file,
            offset,
            statement,
            outer: None,
            inclusion: 0,
        }
    }

    /// Some of its tokens, in terms that outlast a move.
    pub fn site(&self, span: Span) -> Site {
        Site {
            unit: self.id,
            span,
        }
    }

    /// Where some of its tokens are now.
    pub fn locate(&self, span: Span) -> Location {
        Location {
            file: self.file,
            range: self.statement.range(span) + self.offset,
        }
    }

    /// The statement's text in its file. Of a `let` or defset, that is only the header.
    pub fn range(&self) -> TextRange {
        TextRange::at(self.offset, self.statement.text_len())
    }
}

/// Where a statement stands in this pass; see [`Unit`].
pub(super) struct Whereabouts {
    pub file: File,
    pub offset: TextSize,
    pub outer: Option<UnitId>,
    pub inclusion: usize,
}

#[derive(Clone, Default)]
pub(super) struct Slot {
    pub unit: Option<Unit>,
    pub memo: Option<Arc<Memo>>,
    /// The pass that last placed it.
    pass: u64,
    /// Its place in the order of that pass.
    rank: usize,
    /// Its place in [`Units::namesakes`].
    namesakes: usize,
}

/// The slots of the statements that look alike, and how many of them this pass has taken.
#[derive(Clone, Default)]
struct Namesakes {
    file_key: u64,
    slots: SmallVec<[UnitId; 2]>,
    pass: u64,
    taken: usize,
}

#[derive(Clone)]
pub(super) struct Units {
    pub slots: Arena<Slot>,
    /// Whether there will be further passes, in which statements must be known again.
    reused: bool,
    /// By a digest of the file's path, which holds in every database, and the statement's identity.
    by_identity: FxHashMap<(u64, u64), usize>,
    namesakes: Arena<Namesakes>,
    /// What the last pass took after the statements that this one has, the next at the end. Most come again in that order.
    expected: Vec<UnitId>,
    free: Vec<UnitId>,
    pass: u64,
    pub order: Vec<UnitId>,
    pub by_inclusion: Vec<Vec<UnitId>>,
}

impl Units {
    pub(super) fn new(reused: bool, capacity: usize) -> Units {
        let mut slots = Arena::with_capacity(capacity);
        slots.push(Slot::default());
        Units {
            slots,
            reused,
            by_identity: FxHashMap::default(),
            namesakes: Arena::default(),
            expected: Vec::new(),
            free: Vec::new(),
            pass: 0,
            order: Vec::new(),
            by_inclusion: Vec::new(),
        }
    }

    pub(super) fn restart(&mut self, inclusions: usize) {
        self.pass += 1;
        self.expected.extend(self.order.drain(..).rev());
        for units in &mut self.by_inclusion {
            units.clear();
        }
        self.by_inclusion.resize(inclusions, Vec::new());
    }

    /// Takes back all statements of this pass but the first `kept`.
    pub(super) fn rewind(&mut self, kept: usize, inclusions: usize) {
        for id in self.order.drain(kept..).rev() {
            let slot = &mut self.slots[id.index()];
            slot.pass = 0;
            self.namesakes[slot.namesakes].taken -= 1;
            if let Some(unit) = &slot.unit {
                self.by_inclusion[unit.inclusion].pop();
            }
            self.expected.push(id);
        }
        self.by_inclusion.resize(inclusions, Vec::new());
    }

    /// Says what another database calls the file of an inclusion.
    pub(super) fn set_file(&mut self, inclusion: usize, file: File) {
        for id in &self.by_inclusion[inclusion] {
            if let Some(unit) = &mut self.slots[id.index()].unit {
                unit.file = file;
            }
        }
    }

    /// The place in `namesakes` for a statement. The guess spares a look-up, which is half the cost of a memo that holds.
    fn namesakes_of(&mut self, statement: &Arc<Statement>, file_key: u64) -> usize {
        let is_it = |id: &UnitId| {
            let slot = &self.slots[id.index()];
            slot.unit
                .as_ref()
                .is_some_and(|unit| Arc::ptr_eq(&unit.statement, statement))
                && self.namesakes[slot.namesakes].file_key == file_key
        };
        if let Some(skipped) = self.expected.iter().rev().take(LOOK_AHEAD).position(is_it) {
            let position = self.expected.len() - 1 - skipped;
            let id = self.expected[position];
            self.expected.truncate(position);
            return self.slots[id.index()].namesakes;
        }
        *self
            .by_identity
            .entry((file_key, statement.identity))
            .or_insert_with(|| {
                self.namesakes.push(Namesakes {
                    file_key,
                    ..Namesakes::default()
                });
                self.namesakes.len() - 1
            })
    }

    /// Gives a statement the slot that it had in the last pass, or a new one.
    pub(super) fn place(
        &mut self,
        statement: &Arc<Statement>,
        at: Whereabouts,
        file_key: u64,
    ) -> UnitId {
        let mut unshared = Namesakes::default();
        let group = self.reused.then(|| self.namesakes_of(statement, file_key));
        let namesakes = group.map_or(&mut unshared, |group| &mut self.namesakes[group]);
        if std::mem::replace(&mut namesakes.pass, self.pass) != self.pass {
            namesakes.taken = 0;
        }
        if namesakes.taken == namesakes.slots.len() {
            namesakes.slots.push(self.free.pop().unwrap_or_else(|| {
                self.slots.push(Slot::default());
                UnitId(self.slots.len() as u32 - 1)
            }));
        }
        let id = namesakes.slots[namesakes.taken];
        namesakes.taken += 1;
        self.order.push(id);
        self.by_inclusion[at.inclusion].push(id);
        let slot = &mut self.slots[id.index()];
        let known = slot
            .unit
            .take()
            .map(|unit| unit.statement)
            .filter(|known| Arc::ptr_eq(known, statement));
        let Whereabouts {
            file,
            offset,
            outer,
            inclusion,
        } = at;
        let statement = known.unwrap_or_else(|| statement.clone());
        slot.unit = Some(Unit {
            id,
            file,
            offset,
            statement,
            outer,
            inclusion,
        });
        slot.pass = self.pass;
        slot.rank = self.order.len() - 1;
        slot.namesakes = group.unwrap_or(0);
        id
    }

    /// After a whole pass, frees the slots of the statements that are gone.
    pub(super) fn sweep(&mut self, m: &mut Machine) {
        self.expected.clear();
        if self.order.len() + self.free.len() + 1 == self.slots.len() {
            return;
        }
        for namesakes in self.namesakes.iter_mut() {
            let taken = if namesakes.pass == self.pass {
                namesakes.taken
            } else {
                0
            };
            while namesakes.slots.len() > taken
                && let Some(id) = namesakes.slots.pop()
            {
                if let Some(memo) = std::mem::take(&mut self.slots[id.index()]).memo {
                    memo.release(m);
                }
                self.free.push(id);
            }
        }
    }
}

impl Evaluation {
    /// The statement with this id, if the root still has it.
    pub fn unit(&self, id: UnitId) -> Option<&Unit> {
        self.units
            .slots
            .get(id.index())
            .filter(|slot| slot.pass == self.units.pass || id == SCRATCH)?
            .unit
            .as_ref()
    }

    /// Whether the pass takes `first` before `second`.
    pub fn is_before(&self, first: UnitId, second: UnitId) -> bool {
        self.rank(first) < self.rank(second)
    }

    /// How many statements the pass takes before this one.
    pub fn rank(&self, id: UnitId) -> Option<usize> {
        self.unit(id)
            .filter(|_| id != SCRATCH)
            .map(|_| self.units.slots[id.index()].rank)
    }

    /// The statements inside a top-level `let` or defset, at any depth.
    pub fn units_inside<'a>(&'a self, outer: &'a Unit) -> impl Iterator<Item = &'a Unit> {
        let after = self
            .rank(outer.id)
            .map_or(&[][..], |rank| &self.units.order[rank + 1..]);
        let units = after.iter().filter_map(|&id| self.unit(id));
        units.take_while(|unit| self.outers(unit).any(|around| around.id == outer.id))
    }

    /// The statements that this pass has taken, in order.
    pub fn units(&self) -> impl DoubleEndedIterator<Item = &Unit> {
        self.units.order.iter().filter_map(|&id| self.unit(id))
    }

    /// The statements of a file, in order; once for each time that it is included.
    pub fn units_in(&self, file: File) -> impl Iterator<Item = &Unit> {
        let lists = self
            .walk
            .positions_of(file)
            .iter()
            .map(|&inclusion| &self.units.by_inclusion[inclusion]);
        lists.flatten().filter_map(|&id| self.unit(id))
    }

    /// The statement that holds the byte at `offset`.
    pub fn unit_at(&self, file: File, offset: TextSize) -> Option<&Unit> {
        self.walk.positions_of(file).iter().find_map(|&inclusion| {
            let ids = &self.units.by_inclusion[inclusion];
            let after =
                ids.partition_point(|&id| self.unit(id).is_some_and(|unit| unit.offset <= offset));
            self.unit(*ids[..after].last()?)
                .filter(|unit| unit.range().contains(offset))
        })
    }

    /// The top-level `let`s and defsets that a statement stands in, from the innermost out.
    pub fn outers(&self, unit: &Unit) -> impl Iterator<Item = &Unit> + use<'_> {
        std::iter::successors(unit.outer.and_then(|outer| self.unit(outer)), |inner| {
            self.unit(inner.outer?)
        })
    }

    /// The statements around a site, from the outermost `let` or defset in.
    pub fn enclosing(&self, site: Site) -> Vec<(&Unit, &Stmt)> {
        let Some(unit) = self.unit(site.unit) else {
            return Vec::new();
        };
        let mut all: Vec<_> = self
            .outers(unit)
            .map(|outer| (outer, &outer.statement.stmt))
            .collect();
        all.reverse();
        all.extend(
            unit.statement
                .stmt
                .around(site.span)
                .map(|stmt| (unit, stmt)),
        );
        all
    }

    /// The class or multiclass that a statement names as its parent at this position.
    pub fn callee(&self, unit: &Unit, stmt: &Stmt, position: usize) -> Option<&Signature> {
        let name = unit.statement.word(stmt.parents().get(position)?.name());
        let class = || self.class(name).map(|class| class.signature);
        match stmt.kind {
            // After its multiclasses, a defm may name classes.
            StmtKind::Defm(_) if position > 0 => class().or_else(|| self.multiclass(name)),
            StmtKind::Defm(_) | StmtKind::Multiclass(_) => self.multiclass(name),
            _ => class(),
        }
    }

    /// The tokens that lie inside a range of one statement.
    pub fn site_of(&self, Location { file, range }: Location) -> Option<Site> {
        self.unit_at(file, range.start())
            .map(|unit| unit.site(unit.statement.span_of(range - unit.offset)))
    }

    /// Where a site is now.
    pub fn locate(&self, site: Site) -> Option<Location> {
        self.unit(site.unit).map(|unit| unit.locate(site.span))
    }

    /// The source of a site.
    pub fn source(&self, site: Site) -> &str {
        self.unit(site.unit)
            .map_or("", |unit| unit.statement.text(site.span))
    }

    /// What evaluation found out about a statement. Empty in a batch session.
    pub fn facts(&self, id: UnitId) -> &Facts {
        static NONE: Facts = Facts {
            names: Vec::new(),
            values: Vec::new(),
            calls: Vec::new(),
            loops: Vec::new(),
            outer_lets: Vec::new(),
        };
        self.memo(id)
            .and_then(|memo| memo.facts.as_deref())
            .unwrap_or(&NONE)
    }

    /// A number that stays the same until a statement is evaluated again.
    pub fn version_of(&self, id: UnitId) -> u64 {
        self.memo(id).map_or(0, |memo| memo.version)
    }

    pub(super) fn memo(&self, id: UnitId) -> Option<&Memo> {
        self.unit(id)
            .and(self.units.slots[id.index()].memo.as_deref())
    }

    /// The class or multiclass that a statement is.
    pub fn template_of(&self, id: UnitId) -> Option<Template> {
        let statement = &self.unit(id)?.statement;
        let is_multiclass = match statement.stmt.kind {
            StmtKind::Class(_) => false,
            StmtKind::Multiclass(_) => true,
            _ => return None,
        };
        Some(Template {
            name: self.name(statement.declared_name()?)?,
            is_multiclass,
        })
    }
}
