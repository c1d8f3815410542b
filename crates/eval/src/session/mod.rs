//! One root's evaluation. A [`Session`] drives passes over its statements, an [`Evaluation`] holds
//! the results as far as a pass has come, and a [`Snapshot`] is one whose pass is finished.

pub mod anonymous;
mod declarations;
mod diagnostics;
mod driver;
mod dump;
mod history;
mod instantiations;
mod json;
mod lineage;
mod memo;
mod pass;
mod records;
mod remembered;
mod scratch;
mod snapshot;
mod units;
mod values;
mod waypoints;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use declarations::Class;
pub use driver::{Purpose, Session};
pub use history::{Assigned, How, Setter, WrittenIn};
pub use instantiations::Taken;
pub use records::{Field, Holder, HolderId, Record};
pub use remembered::Question;
pub use snapshot::{Derived, Snapshot};
pub use units::Unit;
pub use values::{Dag, Fold, Val, View};

use crate::language::LanguageVersion;
use crate::machine::Machine;
use crate::{Database, Root, Walk};

/// Beyond this many bytes of source, no more room is set aside beforehand.
const LARGEST_EXPECTED: usize = 16 << 20;

/// The records, classes and facts of one root, as far as a pass has come.
#[derive(Clone)]
pub struct Evaluation {
    root: Root,
    walk: Arc<Walk>,
    m: Machine,
    units: units::Units,
    pass: pass::Pass,
    waypoints: Vec<Arc<waypoints::Waypoint>>,
    lowered_files: pass::LoweredFiles,
    scratch: Option<memo::Marks>,
    /// The memory in use after the first whole pass, when none of it was garbage.
    fresh_bytes: Option<usize>,
    /// Differs between any two passes.
    generation: u64,
    derived: snapshot::DerivedTable,
    remembered: remembered::Remembered,
}

impl Evaluation {
    fn new(db: &Database, root: &Root, walk: Arc<Walk>, purpose: Purpose) -> Evaluation {
        pass::lower_ahead(db, &walk, &pass::LoweredFiles::default());
        let is_interactive = purpose == Purpose::Interactive;
        let source_bytes = walk.active_bytes.min(LARGEST_EXPECTED);
        let mut eval = Evaluation {
            root: root.clone(),
            walk,
            m: Machine::new(
                is_interactive,
                LanguageVersion::of(root.llvm_version),
                source_bytes,
            ),
            units: units::Units::new(is_interactive, source_bytes / 64),
            pass: pass::Pass::default(),
            waypoints: Vec::new(),
            lowered_files: pass::LoweredFiles::default(),
            scratch: None,
            fresh_bytes: None,
            generation: 0,
            derived: snapshot::DerivedTable::default(),
            remembered: remembered::Remembered::default(),
        };
        eval.restart();
        eval
    }

    /// The root that it is of.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The include walk that the pass follows.
    pub fn walk(&self) -> &Arc<Walk> {
        &self.walk
    }

    /// How many statements this pass has taken, and how many of them it had to evaluate.
    pub fn statement_counts(&self) -> (usize, usize) {
        (self.units.order.len(), self.pass.evaluated)
    }

    /// A number that differs between any two passes.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Whether a pass over `root` can start from these memos.
    fn can_be_reused_for(&self, root: &Root) -> bool {
        self.m.cells.tracking
            && self.m.store.language == LanguageVersion::of(root.llvm_version)
            && !self.has_outgrown(128 << 20, 4)
    }

    /// Starts a new pass over other texts, keeping the statements that they share with the last.
    fn follow(&mut self, db: &Database, root: &Root, walk: Arc<Walk>) {
        self.end_scratch();
        if !self.root.is_same_as(root) {
            self.fresh_bytes = None;
            pass::lower_ahead(db, &walk, &self.lowered_files);
        }
        self.root = root.clone();
        let old = std::mem::replace(&mut self.walk, walk);
        self.rewind_from(db, &old);
    }

    /// Marks all that was derived from the results as out of date.
    fn next_generation(&mut self) {
        self.generation = next_version();
        self.derived = snapshot::DerivedTable::default();
    }

    /// Whether garbage has added `slack` bytes, and this many quarters of what a fresh pass needs.
    fn has_outgrown(&self, slack: usize, quarters: usize) -> bool {
        self.fresh_bytes
            .is_some_and(|fresh| self.bytes_used() > fresh + fresh * quarters / 4 + slack)
    }

    fn bytes_used(&self) -> usize {
        self.m.store.bytes_used() + self.m.cells.bytes_used()
    }
}

/// A number that has not been given out before.
fn next_version() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
