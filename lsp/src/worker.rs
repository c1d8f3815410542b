//! The thread that owns the workspace: queued work first, and diagnostics in between.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::client::Outbox;
use crate::queue::Queue;
use crate::state::State;
use crate::watching::Watcher;

/// Why work has no result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stopped {
    Interrupted,
    Panicked,
}

pub fn start(queue: Arc<Queue>, outbox: Outbox) -> std::io::Result<()> {
    spawn("workspace", move || {
        let mut state = State::new(td_project::RealDisk::database(), queue.clone(), outbox);
        let never = Arc::default();
        let mut watcher = Watcher::new(queue.clone())
            .inspect_err(|error| tracing::info!("cannot watch files: {error}"));
        loop {
            let outcome = match queue.next(state.background.timeout()) {
                Some(work) => guarded(&never, || work(&mut state)),
                None => guarded(&queue.is_wanted, || {
                    state.work_in_background();
                    if let Ok(watcher) = &mut watcher
                        && state.background.is_settled()
                    {
                        watcher.follow(state.workspace.db());
                    }
                }),
            };
            if outcome == Err(Stopped::Panicked) {
                state.recover();
            }
        }
    })
}

/// Starts a thread with a stack that is large enough for evaluation.
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new()
        .name(name.to_owned())
        .stack_size(16 << 20)
        .spawn(work)
        .map(drop)
}

/// Runs `work` until it ends, panics, or `interrupt` is set.
pub fn guarded<T>(interrupt: &Arc<AtomicBool>, work: impl FnOnce() -> T) -> Result<T, Stopped> {
    match catch_unwind(AssertUnwindSafe(|| td_eval::interruptibly(interrupt, work))) {
        Ok(Ok(result)) => Ok(result),
        Ok(Err(_)) => Err(Stopped::Interrupted),
        Err(_) => Err(Stopped::Panicked),
    }
}

impl State {
    /// After a panic, drops the evaluations that it may have left half done.
    pub fn recover(&mut self) {
        self.workspace.unload();
        self.background.give_up();
    }
}
