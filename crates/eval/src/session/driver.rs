//! What keeps one root's evaluation up to date, and hands it out.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use td_syntax::TextSize;

use super::{Evaluation, Snapshot};
use crate::facts::CompletionScope;
use crate::{Database, File, Interrupted, Root, Text, lock};

/// What an evaluation is kept for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Evaluate once, for the records and errors.
    Batch,
    /// Also keep what names refer to, and what each statement read, so that edits are cheap.
    Interactive,
}

/// Drives the passes over one root. Clones share the evaluation.
///
/// A pass changes the evaluation in place, unless a [`Snapshot`] of it is still held. Then the pass
/// works on a copy, so whoever holds a snapshot never sees it change.
#[derive(Clone)]
pub struct Session {
    purpose: Purpose,
    /// Empty before the first pass. It is also taken out during one, so a panic leaves nothing half done.
    kept: Arc<Mutex<Option<Arc<Evaluation>>>>,
}

impl Session {
    /// Nothing is evaluated before [`Session::run`].
    pub fn new(purpose: Purpose) -> Session {
        Session {
            purpose,
            kept: Arc::default(),
        }
    }

    /// A session of its own that starts from this one's memos. It may be run on any database.
    pub fn fork(&self) -> Session {
        let kept = self.kept.try_lock().ok().and_then(|kept| kept.clone());
        Session {
            purpose: self.purpose,
            kept: Arc::new(Mutex::new(kept)),
        }
    }

    /// Evaluates the whole root as the database has it now.
    pub fn run(&self, db: &Database, root: &Root) -> Snapshot {
        let eval = self.update(
            db,
            root,
            |eval| eval.pass.done,
            |eval| eval.advance(db, None),
        );
        Snapshot::new(eval, self.clone())
    }

    /// Evaluates at least as far as the statement at `offset`, which is all that it can name.
    pub fn run_through(
        &self,
        db: &Database,
        root: &Root,
        file: File,
        offset: TextSize,
    ) -> Arc<Evaluation> {
        let stop = db
            .walk(root)
            .position_of(file)
            .map(|inclusion| (inclusion, u32::from(offset) + 1));
        self.update(
            db,
            root,
            |eval| eval.has_passed(stop),
            |eval| eval.advance(db, stop),
        )
    }

    /// What can be named at `offset` if the file's text were `edited`, which has a name there. The
    /// evaluation that it comes with has the statements before that one.
    pub fn scope_at(
        &self,
        db: &Database,
        root: &Root,
        file: File,
        edited: &Text,
        offset: TextSize,
    ) -> (Arc<Evaluation>, Option<CompletionScope>) {
        let mut scope = None;
        let probe = |eval: &mut Evaluation| {
            scope = eval.scope_in_edited(db, file, edited, offset)?;
            Ok(())
        };
        (self.update(db, root, |_| false, probe), scope)
    }

    /// Drops the evaluation if the garbage that edits leave has outgrown the live data, and says
    /// whether it did. The next pass then evaluates everything, so this is for when nobody waits.
    pub fn collect_garbage(&self) -> bool {
        lock(&self.kept)
            .take_if(|eval| eval.has_outgrown(32 << 20, 2))
            .is_some()
    }

    /// Calls `go_on`, unless the evaluation is for the files as they are and has come far enough.
    fn update(
        &self,
        db: &Database,
        root: &Root,
        is_far_enough: impl FnOnce(&Evaluation) -> bool,
        go_on: impl FnOnce(&mut Evaluation) -> Result<(), Interrupted>,
    ) -> Arc<Evaluation> {
        let start = Instant::now();
        let walk = db.walk(root);
        let mut kept = lock(&self.kept);
        let mut eval = match kept.take() {
            Some(eval) if Arc::ptr_eq(&eval.walk, &walk) => eval,
            Some(mut eval) if eval.can_be_reused_for(root) => {
                Arc::make_mut(&mut eval).follow(db, root, walk);
                eval
            }
            unusable => {
                drop(unusable);
                Arc::new(Evaluation::new(db, root, walk, self.purpose))
            }
        };
        let mut outcome = Ok(());
        if !is_far_enough(&eval) {
            let own = Arc::make_mut(&mut eval);
            own.end_scratch();
            outcome = go_on(own);
            crate::log_time(format_args!("evaluating {}", root.path.display()), start);
        } else if let Some(unshared) = Arc::get_mut(&mut eval) {
            unshared.end_scratch();
        }
        *kept = Some(eval.clone());
        drop(kept);
        match outcome {
            Ok(()) => eval,
            Err(interrupted) => interrupted.unwind(),
        }
    }

    /// Changes an evaluation that was handed out. The session's own hold on it forces no copy.
    pub(super) fn modify<T>(
        &self,
        eval: &mut Arc<Evaluation>,
        change: impl FnOnce(&mut Evaluation) -> T,
    ) -> T {
        let mut kept = lock(&self.kept);
        let is_latest = kept.take_if(|kept| Arc::ptr_eq(kept, eval)).is_some();
        let result = change(Arc::make_mut(eval));
        if is_latest {
            *kept = Some(eval.clone());
        }
        result
    }
}
