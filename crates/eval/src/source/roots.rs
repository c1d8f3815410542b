//! The roots that a database keeps evaluated.
//!
//! Salsa decides whether a root has to be evaluated again, and the session's memos decide which of
//! its statements. A query that asks for a snapshot depends on every file of the root, so its own
//! result stays good after the evaluation has been unloaded.

use super::{Database, Db, File, Root};
use crate::{Purpose, Session, Snapshot, lock};

/// The sessions of the loaded roots, the one used last at the end.
#[derive(Default)]
pub(super) struct LoadedRoots(Vec<(Root, Session)>);

impl LoadedRoots {
    fn position(&self, root: &Root) -> Option<usize> {
        self.0.iter().position(|(known, _)| known.is_same_as(root))
    }
}

#[salsa::tracked(no_eq)]
fn pass(db: &dyn Db, _file: File, root: Root) {
    db.database().session(&root).run(db.database(), &root);
}

impl Database {
    /// The evaluation of a root, which stays loaded until [`Database::unload`].
    pub fn snapshot(&self, root: &Root) -> Snapshot {
        pass(self, self.file(&root.path), root.clone());
        // This has work to do only if the root was unloaded since, or completion has stepped back in it.
        self.session(root).run(self, root)
    }

    /// The session of a root, for evaluating only a part of it.
    pub fn session(&self, root: &Root) -> Session {
        let mut loaded = lock(&self.loaded);
        let session = match loaded.position(root) {
            Some(index) => loaded.0.remove(index).1,
            None => Session::new(Purpose::Interactive),
        };
        loaded.0.push((root.clone(), session.clone()));
        session
    }

    /// Lets a root that is not loaded start from the memos of another's session.
    pub fn start_from(&self, root: &Root, donor: &Session) {
        let session = donor.fork();
        let mut loaded = lock(&self.loaded);
        if loaded.position(root).is_none() {
            loaded.0.push((root.clone(), session));
        }
    }

    /// The roots that are in memory, the one used last at the end.
    pub fn loaded_roots(&self) -> Vec<Root> {
        lock(&self.loaded)
            .0
            .iter()
            .map(|(root, _)| root.clone())
            .collect()
    }

    /// Whether the root is in memory.
    pub fn is_loaded(&self, root: &Root) -> bool {
        lock(&self.loaded).position(root).is_some()
    }

    /// Frees a root's evaluation.
    pub fn unload(&self, root: &Root) {
        let mut loaded = lock(&self.loaded);
        let session = loaded.position(root).map(|index| loaded.0.remove(index));
        // Freeing it takes a while, and must not hold up the other roots.
        drop(loaded);
        drop(session);
    }

    /// Lets a fork start from the memos of all the loaded roots.
    pub(super) fn copy_roots_to(&self, fork: &Database) {
        for (root, session) in &lock(&self.loaded).0 {
            fork.start_from(root, session);
        }
    }
}
