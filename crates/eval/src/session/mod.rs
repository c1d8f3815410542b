//! One root's evaluation, kept up to date by passes over its statements.

mod diagnostics;
mod dump;
mod history;
mod instantiations;
mod json;
mod memo;
mod pass;
mod scratch;
mod units;
mod views;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use td_syntax::TextSize;

pub use history::{Assigned, Holder, How};
pub use instantiations::Taken;
pub use units::Unit;
pub use views::{Dag, Record, Val, View};

use crate::language::Language;
use crate::machine::Machine;
use crate::{Database, File, Root, Walk};

/// Beyond this many bytes of source, no more room is set aside beforehand.
const LARGEST_EXPECTED: usize = 16 << 20;

/// The interrupt was raised. What had been evaluated is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Evaluate once, for the records and errors.
    Batch,
    /// Also keep what names refer to, and what each statement read, so that edits are cheap.
    Interactive,
}

pub struct Session {
    root: Root,
    purpose: Purpose,
    /// The database's revision that this pass is for.
    revision: Option<u64>,
    walk: Arc<Walk>,
    m: Machine,
    units: units::Units,
    pass: pass::Pass,
    scratch: Option<memo::Marks>,
    /// The memory in use after the first whole pass, when none of it was garbage.
    fresh_bytes: Option<usize>,
    generation: u64,
}

impl Session {
    /// Nothing is evaluated before [`Session::run`].
    pub fn new(root: Root, purpose: Purpose) -> Session {
        Session::sized(root, purpose, 0)
    }

    fn sized(root: Root, purpose: Purpose, source_bytes: usize) -> Session {
        Session {
            m: Machine::new(purpose == Purpose::Interactive, Language::of(root.llvm_version), source_bytes),
            root,
            purpose,
            revision: None,
            walk: Arc::default(),
            units: units::Units::new(purpose == Purpose::Interactive, source_bytes / 64),
            pass: pass::Pass::default(),
            scratch: None,
            fresh_bytes: None,
            generation: 0,
        }
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// Changes the root, keeping the statements that it shares with the old one.
    pub fn set_root(&mut self, root: Root) {
        if root != self.root {
            let other_language: bool = Language::of(root.llvm_version) != self.m.store.language;
            (self.root, self.revision) = (root, None);
            if other_language {
                self.start_afresh(0);
            }
        }
    }

    /// While `flag` is set, evaluation stops within about a millisecond.
    pub fn set_interrupt(&mut self, flag: Arc<AtomicBool>) {
        self.m.store.budget.interrupt = flag;
    }

    /// The flag, for another session that is to stop when this one would.
    pub fn interrupt(&self) -> Arc<AtomicBool> {
        self.m.store.budget.interrupt.clone()
    }

    /// For long work on the results to poll, so that it stops when evaluation would.
    pub fn check_interrupt(&self) -> Result<(), Interrupted> {
        if self.m.store.budget.interrupt.load(std::sync::atomic::Ordering::Relaxed) { Err(Interrupted) } else { Ok(()) }
    }

    /// The include walk that the current pass follows.
    pub fn walk(&self) -> &Arc<Walk> {
        &self.walk
    }

    /// Changes whenever the results may have: a key for what is derived from them. Values, records
    /// and sites of an earlier generation must not be used.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Evaluates the whole root as the database has it now.
    pub fn run(&mut self, db: &Database) -> Result<(), Interrupted> {
        self.refresh(db);
        self.advance(db, None)
    }

    /// Evaluates at least as far as the statement at `offset`, which is all that it can name.
    pub fn run_through(&mut self, db: &Database, file: File, offset: TextSize) -> Result<(), Interrupted> {
        self.refresh(db);
        self.advance(db, self.inclusion_of(file).map(|inclusion| (inclusion, u32::from(offset) + 1)))
    }

    /// Whether the whole root has been evaluated for the database as it is now.
    pub fn is_current(&mut self, db: &Database) -> bool {
        self.refresh(db);
        self.pass.done
    }

    /// How many statements this pass has taken, and how many of them it had to evaluate.
    pub fn statement_counts(&self) -> (usize, usize) {
        (self.units.order.len(), self.pass.evaluated)
    }

    /// Drops the garbage that edits leave, if it has outgrown the live data. The next pass then
    /// evaluates everything, so this is for when nobody is waiting. Says whether it did.
    pub fn collect_garbage(&mut self) -> bool {
        let worthwhile: bool = self.has_outgrown(32 << 20, 2);
        if worthwhile {
            self.start_afresh(0);
        }
        worthwhile
    }

    fn has_outgrown(&self, slack: usize, halves: usize) -> bool {
        self.fresh_bytes.is_some_and(|fresh| self.bytes_used() > fresh + fresh * halves / 4 + slack)
    }

    fn bytes_used(&self) -> usize {
        self.m.store.bytes_used() + self.m.cells.bytes_used()
    }

    fn start_afresh(&mut self, source_bytes: usize) {
        let (interrupt, generation): (Arc<AtomicBool>, u64) = (self.m.store.budget.interrupt.clone(), self.generation);
        *self = Session { generation: generation + 1, ..Session::sized(self.root.clone(), self.purpose, source_bytes) };
        self.set_interrupt(interrupt);
    }

    /// The inclusion that has the file's statements: the first, unless a guard emptied it.
    fn inclusion_of(&self, file: File) -> Option<usize> {
        self.walk.inclusions.iter().position(|inclusion| inclusion.variant.file == file)
    }

    /// Starts a new pass if one of the root's files has changed.
    fn refresh(&mut self, db: &Database) {
        self.end_scratch();
        if self.revision == Some(db.revision()) {
            return;
        }
        let walk: Arc<Walk> = db.walk(&self.root);
        if self.revision.is_none() || !Arc::ptr_eq(&walk, &self.walk) {
            if self.walk.inclusions.is_empty() || self.purpose == Purpose::Batch || self.has_outgrown(128 << 20, 4) {
                pass::lower_ahead(db, &walk);
                self.start_afresh(walk.active_bytes.min(LARGEST_EXPECTED));
            }
            self.walk = walk;
            self.restart();
        }
        self.revision = Some(db.revision());
    }
}
