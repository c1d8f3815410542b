//! Hearing from the system when a folder of a loaded root changes. Neovim watches nothing for a server.
//!
//! An event only brings the next look at the disk forward. That look also comes by the clock, since
//! a network drive sends no events, and a checkout has more folders than one user may watch.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;
use td_eval::Database;

use crate::queue::Queue;

pub struct Watcher {
    system: RecommendedWatcher,
    folders: FxHashSet<PathBuf>,
}

impl Watcher {
    pub fn new(queue: Arc<Queue>) -> notify::Result<Watcher> {
        let is_queued = Arc::new(AtomicBool::new(false));
        let system = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let is_read = event.is_ok_and(|event| event.kind.is_access());
            if is_read || is_queued.swap(true, Ordering::SeqCst) {
                return;
            }
            let is_queued = is_queued.clone();
            queue.push(move |state| {
                is_queued.store(false, Ordering::SeqCst);
                state.background.poll_soon();
            });
        })?;
        Ok(Watcher {
            system,
            folders: FxHashSet::default(),
        })
    }

    /// Watches the folders that the loaded roots have files in, and no others.
    pub fn follow(&mut self, db: &Database) {
        let mut wanted = FxHashSet::default();
        for root in db.loaded_roots() {
            for file in db.walk(&root).files() {
                wanted.extend(db.path(file).parent().map(Path::to_owned));
            }
        }
        for folder in self.folders.difference(&wanted) {
            // It fails if the folder is gone, and then so is the watch.
            let _ = self.system.unwatch(folder);
        }
        for folder in wanted.difference(&self.folders) {
            if let Err(error) = self.system.watch(folder, RecursiveMode::NonRecursive) {
                tracing::info!("cannot watch {}: {error}", folder.display());
            }
        }
        self.folders = wanted;
    }
}
