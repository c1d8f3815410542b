//! The work that waits for the one thread that owns the workspace. It is done in the order in which
//! it arrived, so each request sees the text that it was asked about.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::state::State;

pub type Work = Box<dyn FnOnce(&mut State) + Send>;

#[derive(Default)]
pub struct Queue {
    waiting: Mutex<VecDeque<Work>>,
    arrived: Condvar,
    /// Set while work waits, which stops what the worker does in between.
    pub is_wanted: Arc<AtomicBool>,
}

impl Queue {
    pub fn push(&self, work: impl FnOnce(&mut State) + Send + 'static) {
        let mut waiting = td_eval::lock(&self.waiting);
        waiting.push_back(Box::new(work));
        self.is_wanted.store(true, Ordering::Relaxed);
        self.arrived.notify_one();
    }

    /// The next work, unless none arrives within `timeout`.
    pub fn next(&self, timeout: Duration) -> Option<Work> {
        let waited =
            self.arrived
                .wait_timeout_while(td_eval::lock(&self.waiting), timeout, |waiting| {
                    waiting.is_empty()
                });
        let (mut waiting, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let next = waiting.pop_front();
        self.is_wanted.store(!waiting.is_empty(), Ordering::Relaxed);
        next
    }
}
