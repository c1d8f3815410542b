//! The work that waits for the one thread that owns the workspace, and what interrupts what.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::state::State;

pub type Work = Box<dyn FnOnce(&mut State) + Send>;

/// What a notification does to the requests before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It moves text, so that their positions would be stale.
    Overtakes,
    Waits,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Task {
    #[default]
    Idle,
    Background,
    /// Work that must be finished.
    Certain,
    /// A request, which an edit or a cancellation ends.
    Request(u64),
}

#[derive(Default)]
struct Inner {
    waiting: VecDeque<(Task, Work)>,
    running: Task,
    last_request: u64,
    /// The requests up to this one have been overtaken.
    overtaken: u64,
}

#[derive(Default)]
pub struct Queue {
    inner: Mutex<Inner>,
    arrived: Condvar,
    pub interrupt: Arc<AtomicBool>,
}

/// A place in the queue. Dropping it gives that up, and stops the work if it has begun.
pub struct Ticket {
    queue: Arc<Queue>,
    task: Task,
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn push(&self, mut inner: MutexGuard<Inner>, task: Task, work: Work) {
        inner.waiting.push_back((task, work));
        if inner.running == Task::Background {
            self.interrupt.store(true, Ordering::Relaxed);
        }
        self.arrived.notify_one();
    }

    pub fn notify(&self, effect: Effect, work: Work) {
        if effect == Effect::Overtakes {
            self.drop_requests();
        }
        self.push(self.lock(), Task::Certain, work);
    }

    /// Queues a request. One that is not `positional` is answered whatever follows it.
    pub fn request(self: &Arc<Queue>, positional: bool, work: Work) -> Ticket {
        let mut inner: MutexGuard<Inner> = self.lock();
        inner.last_request += 1;
        let task: Task = if positional { Task::Request(inner.last_request) } else { Task::Certain };
        self.push(inner, task, work);
        Ticket { queue: self.clone(), task }
    }

    pub fn drop_requests(&self) {
        let mut inner: MutexGuard<Inner> = self.lock();
        inner.overtaken = inner.last_request;
        self.stop(&mut inner, |task| matches!(task, Task::Request(_)));
    }

    fn stop(&self, inner: &mut Inner, unwanted: impl Fn(Task) -> bool) {
        inner.waiting.retain(|&(task, _)| !unwanted(task));
        if unwanted(inner.running) {
            self.interrupt.store(true, Ordering::Relaxed);
        }
    }

    /// The next work. If none arrives within `patience`, it is the turn of the background.
    pub fn next(&self, patience: Duration) -> Option<Work> {
        let mut inner: MutexGuard<Inner> = self.lock();
        inner.running = Task::Idle;
        let waited = self.arrived.wait_timeout_while(inner, patience, |inner| inner.waiting.is_empty());
        let (mut inner, _) = waited.unwrap_or_else(PoisonError::into_inner);
        self.interrupt.store(false, Ordering::Relaxed);
        let next: Option<(Task, Work)> = inner.waiting.pop_front();
        inner.running = next.as_ref().map_or(Task::Background, |&(task, _)| task);
        next.map(|(_, work)| work)
    }
}

impl Ticket {
    pub fn is_overtaken(&self) -> bool {
        matches!(self.task, Task::Request(id) if id <= self.queue.lock().overtaken)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.queue.stop(&mut self.queue.lock(), |task| task == self.task && task != Task::Certain);
    }
}
