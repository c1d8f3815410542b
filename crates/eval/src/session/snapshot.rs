//! A finished pass, and what is derived from it.

use std::any::{Any, TypeId};
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::{Evaluation, Session};
use crate::{ClassId, Database, Diagnostic, File, Interrupted, RecordId, Root, lock};

/// The evaluation of a whole root. It never changes under its holder, who may be on any thread.
///
/// The few questions that evaluate something beside the root take `&mut self`. They add values,
/// and leave every id that was handed out as it is.
#[derive(Clone)]
pub struct Snapshot {
    eval: Arc<Evaluation>,
    session: Session,
}

/// Something that is worked out from a whole root on first use, and kept with its snapshot.
///
/// What holds ids of an evaluation is kept here, since they last no longer. What holds none, or
/// depends on other files too, is a salsa query that calls [`Database::snapshot`].
pub trait Derived: Any + Send + Sync {
    /// Works it out.
    fn derive(snapshot: &Snapshot) -> Self;
}

type Shared = Arc<dyn Any + Send + Sync>;

/// What has been worked out from a finished pass.
#[derive(Default)]
pub(super) struct DerivedTable {
    /// For each type that is [`Derived`], a `OnceLock<Arc<T>>`.
    by_type: Mutex<FxHashMap<TypeId, Shared>>,
    /// The records of each class that has been asked for.
    pub by_class: Mutex<FxHashMap<ClassId, Arc<[RecordId]>>>,
    pub spelled_numbers: OnceLock<super::anonymous::SpelledNumbers>,
}

impl Clone for DerivedTable {
    fn clone(&self) -> DerivedTable {
        DerivedTable {
            by_type: Mutex::new(lock(&self.by_type).clone()),
            ..DerivedTable::default()
        }
    }
}

impl Deref for Snapshot {
    type Target = Evaluation;

    fn deref(&self) -> &Evaluation {
        &self.eval
    }
}

struct Diagnostics(Arc<[Diagnostic]>);

impl Derived for Diagnostics {
    fn derive(snapshot: &Snapshot) -> Diagnostics {
        Diagnostics(snapshot.eval.all_diagnostics().into())
    }
}

impl Snapshot {
    pub(super) fn new(eval: Arc<Evaluation>, session: Session) -> Snapshot {
        debug_assert!(eval.pass.done);
        Snapshot { eval, session }
    }

    /// Returns the `T` of this root.
    pub fn derived<T: Derived>(&self) -> Arc<T> {
        let new_slot = || -> Arc<dyn Any + Send + Sync> { Arc::new(OnceLock::<Arc<T>>::new()) };
        let slot = lock(&self.eval.derived.by_type)
            .entry(TypeId::of::<T>())
            .or_insert_with(new_slot)
            .clone();
        let Ok(slot) = slot.downcast::<OnceLock<Arc<T>>>() else {
            unreachable!("a slot is filed under its own type")
        };
        super::remembered::note_untracked_read();
        slot.get_or_init(|| Arc::new(T::derive(self))).clone()
    }

    /// Everything that the language has to report: by file for syntax, then in order.
    pub fn diagnostics(&self) -> Arc<[Diagnostic]> {
        self.derived::<Diagnostics>().0.clone()
    }

    /// Whether one of the diagnostics is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics().iter().any(Diagnostic::is_error)
    }

    /// The session that it came from, for another to start from.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Evaluates another version of the root, at the cost of what differs. `db` may be any database.
    pub fn of_other_version(&self, db: &Database, root: &Root) -> Snapshot {
        self.session.fork().run(db, root)
    }

    /// Goes on with one more file after the root, at the cost of that file alone, and returns what is wrong
    /// in it. The file must include no other. It is taken back at once if `is_refused` says so of its
    /// diagnostics, and otherwise by the session's next [`Session::run`].
    pub fn append(
        mut self,
        db: &Database,
        file: File,
        is_refused: impl Fn(&[Diagnostic]) -> bool,
    ) -> (Snapshot, Vec<Diagnostic>) {
        let diagnostics = self.modify(|eval| {
            let end = eval.end();
            let diagnostics = eval.append(db, file)?;
            if is_refused(&diagnostics) {
                eval.take_back(file, end);
            }
            Ok(diagnostics)
        });
        (self, diagnostics)
    }

    pub(super) fn modify<T>(
        &mut self,
        change: impl FnOnce(&mut Evaluation) -> Result<T, Interrupted>,
    ) -> T {
        self.session
            .modify(&mut self.eval, change)
            .unwrap_or_else(|interrupted| interrupted.unwind())
    }
}
