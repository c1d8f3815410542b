//! The one evaluator behind the editor, the prompt and the batch dump. It knows the language, and
//! no LLVM class; it reads files only through a [`Disk`].
//!
//! A [`Database`] holds the files, and gives the [`Snapshot`] of a [`Root`]. Behind that a
//! [`Session`] evaluates in passes, and each pass runs again only the statements whose inputs changed.

mod bit_range;
mod diagnostic;
mod evaluator;
pub mod facts;
mod ids;
mod interrupt;
mod language;
pub mod limits;
mod machine;
mod operators;
mod session;
mod source;
pub mod spelling;
mod timing;
mod value;

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use td_syntax::TextRange;

pub use bit_range::{AssignedBits, BitOwners, BitRange, WrittenRange};
pub use diagnostic::{Diagnostic, DiagnosticKind, Severity, Unknown};
pub use facts::CompletionScope;
pub use ids::{ClassId, DefId, Name};
pub use interrupt::{Interrupted, checkpoint, current_interrupt, interruptibly};
pub use language::NAMED_ARGUMENTS_SINCE;
pub use machine::convert::bits_needed;
pub use machine::records::{Link, Origin, RecordId, RecordKind};
pub use machine::symbols::{Global, Param, Signature};
pub use operators::{Op, Operator, natural_order};
pub use session::{
    Assigned, Class, Dag, Derived, Evaluation, Field, Fold, Holder, HolderId, How, Purpose,
    Question, Record, Session, Setter, Snapshot, Taken, Unit, Val, View, WrittenIn, anonymous,
};
pub use source::{
    Content, Database, Db, Decoding, Disk, File, FileKind, FileRewrite, FileStep, FolderEntry,
    Include, Inclusion, Lowered, MemoryDisk, Poll, Root, Stamp, Status, Text, Unreadable, Variant,
    Walk, follow_links, hir, name_of,
};
pub use timing::log_time;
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
    /// The top-level statement.
    pub unit: UnitId,
    /// The tokens in it.
    pub span: hir::Span,
}

/// A range of a file as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The file.
    pub file: File,
    /// The bytes.
    pub range: TextRange,
}

/// Locks a mutex whose content stays sound if a thread panics while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn hasher() -> impl std::hash::Hasher {
    foldhash::quality::FixedState::with_seed(0).build_hasher()
}

/// 64 bits that stand for `content`. Never 0, which in a cell means "absent".
pub fn digest(content: &impl Hash) -> u64 {
    foldhash::quality::FixedState::with_seed(0)
        .hash_one(content)
        .max(1)
}

/// Runs a step of a recursion whose depth the input decides, on more stack if need be.
#[inline]
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}
