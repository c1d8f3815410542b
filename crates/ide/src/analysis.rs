//! What every feature works on: one root's evaluation, and what has been derived from it.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use td_eval::{Database, Evaluation};
use td_project::Project;

pub struct Analysis<'a> {
    pub db: &'a Database,
    pub project: &'a Project,
    pub session: &'a mut td_eval::Snapshot,
    pub cache: &'a Cache,
}

type Entry = (Option<u64>, Arc<dyn Any + Send + Sync>);

/// Results that are worth keeping beside a session, one of each type.
#[derive(Default)]
pub struct Cache(RefCell<FxHashMap<TypeId, Entry>>);

impl Cache {
    /// A result that holds until the session evaluates anything again. The pass must be complete.
    pub fn per_pass<T: Any + Send + Sync, E>(
        &self,
        session: &Evaluation,
        derive: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        self.get(Some(session.generation()), derive)
    }

    /// State that outlives edits, and checks for itself what still holds.
    pub fn lasting<T: Any + Send + Sync + Default>(&self) -> Arc<T> {
        let Ok(state): Result<Arc<T>, std::convert::Infallible> = self.get(None, || Ok(T::default()));
        state
    }

    fn get<T: Any + Send + Sync, E>(
        &self,
        generation: Option<u64>,
        derive: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let known: Option<Entry> =
            self.0.borrow().get(&TypeId::of::<T>()).filter(|entry| entry.0 == generation).cloned();
        if let Some(known) = known.and_then(|(_, result)| result.downcast().ok()) {
            return Ok(known);
        }
        let result: Arc<T> = Arc::new(derive()?);
        self.0.borrow_mut().insert(TypeId::of::<T>(), (generation, result.clone()));
        Ok(result)
    }
}
