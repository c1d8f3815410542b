//! The one evaluator behind the editor, the prompt and the batch dump. It knows the language, and
//! no LLVM class; it reads files only through a [`Disk`].
//!
//! A [`Database`] holds what is per file. A [`Session`] evaluates one [`Root`] in passes, and each
//! pass runs again only the statements whose inputs changed.

mod evaluator;
pub mod facts;
mod language;
pub mod limits;
mod machine;
mod operators;
mod session;
mod source;
pub mod spelling;
mod value;

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use td_syntax::TextRange;

pub use machine::problem::Misfit;
pub use machine::records::{Link, Origin, RecordId, RecordKind};
pub use machine::shapes::Field;
pub use machine::symbols::{Class, Global, Multiclass, Param, Signature};
pub use operators::{Op, Operator, natural_order};
pub use session::*;
pub use source::{
    Content, Database, Db, Decoding, Disk, File, FileKind, FolderEntry, Include, Inclusion, Lowered, MemoryDisk, Poll,
    Rewrite, Root, Stamp, Status, Step, Text, Unreadable, Variant, Walk, follow_links, hir,
};
pub use value::bits::Run;
pub use value::{Type, TypeKind, Value};

/// A top-level statement, looking through `let`s, defsets and includes: the unit of reuse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UnitId(u32);

impl UnitId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A piece of a statement. Unlike a [`Location`], it stays the same when the statement moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub unit: UnitId,
    pub span: hir::Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: File,
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    /// The output of a `dump`.
    Note,
    Hint,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub location: Location,
    pub related: Vec<(Location, String)>,
}

/// Locks a mutex whose content stays sound if a thread panics while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn hasher() -> impl std::hash::Hasher {
    foldhash::quality::FixedState::with_seed(0).build_hasher()
}

/// 64 bits that stand for `content`. Never 0, which in a cell means "absent".
fn digest(content: &impl Hash) -> u64 {
    foldhash::quality::FixedState::with_seed(0).hash_one(content).max(1)
}

/// Runs a step of a recursion whose depth the input decides, on more stack if need be.
#[inline]
fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}
