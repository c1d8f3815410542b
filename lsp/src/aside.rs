//! Slow requests, which run on threads of their own so that no quick one waits behind them.
//!
//! Such a request shares the database, with all that is known in it. If the text changes meanwhile,
//! the request is stopped, and starts again on a fork that was taken before the change.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::reply::Reply;
use crate::state::{Answer, State};
use crate::worker::{self, Stopped, guarded};

/// The last step of a slow request. The worker takes it, and so sees the text as it is by then.
pub type Finish<T> = Box<dyn FnOnce(&mut State) -> Answer<T> + Send>;

/// A last step that only hands the answer over.
pub fn finished<T: Send + 'static>(answer: Answer<T>) -> Finish<T> {
    Box::new(move |_| answer)
}

/// A slow request that has not been answered.
pub struct Running {
    /// Its interrupt, which also tells it from the others.
    interrupt: Arc<AtomicBool>,
    /// The state as it was asked about, once that has changed.
    fork: Option<Box<State>>,
}

impl State {
    /// Starts a slow request.
    pub fn answer_aside<T: Send + 'static>(
        &mut self,
        reply: Reply<T>,
        work: impl Fn(&State) -> Finish<T> + Send + 'static,
    ) {
        // The edits and places of a file that is not open carry no version, so they must be for what is on disk now.
        self.poll(td_eval::Poll::Everything);
        self.start(None, reply, work);
    }

    fn start<T: Send + 'static>(
        &mut self,
        fork: Option<Box<State>>,
        reply: Reply<T>,
        work: impl Fn(&State) -> Finish<T> + Send + 'static,
    ) {
        reply.interrupt.store(false, Ordering::SeqCst);
        if reply.is_cancelled() {
            return;
        }
        let interrupt = reply.interrupt.clone();
        let copy = fork.unwrap_or_else(|| {
            self.running.push(Running {
                interrupt: interrupt.clone(),
                fork: None,
            });
            Box::new(self.copy_over(self.workspace.clone()))
        });
        let started = worker::spawn("request", move || {
            let outcome = guarded(&reply.interrupt, || work(&copy));
            let queue = copy.queue.clone();
            drop(copy);
            queue.push(move |state| {
                let fork = state.stop_tracking(&reply.interrupt);
                match outcome {
                    Ok(finish) => reply.answer_finally(state, finish),
                    Err(Stopped::Interrupted) => state.start(fork, reply, work),
                    Err(Stopped::Panicked) => {
                        state.recover();
                        reply.send(Err(Stopped::Panicked));
                    }
                }
            });
            // The allocator would keep the memory of the roots that were copied, and each request would add to it.
            mimalloc::collect(true);
        });
        if let Err(error) = started {
            tracing::error!("cannot start a thread: {error}");
            self.stop_tracking(&interrupt);
        }
    }

    fn stop_tracking(&mut self, interrupt: &Arc<AtomicBool>) -> Option<Box<State>> {
        let position = self
            .running
            .iter()
            .position(|running| Arc::ptr_eq(&running.interrupt, interrupt))?;
        self.running.remove(position).fork
    }

    /// Makes the other threads let go of the database, so that a text can change.
    pub fn release_database(&mut self) {
        self.background.stop_lints();
        for position in 0..self.running.len() {
            if self.running[position].fork.is_none() {
                self.running[position].fork = Some(Box::new(self.copy_over(self.workspace.fork())));
                self.running[position]
                    .interrupt
                    .store(true, Ordering::SeqCst);
            }
        }
    }
}

impl<T> Reply<T> {
    fn answer_finally(self, state: &mut State, finish: Finish<T>) {
        // An edit may have asked it to stop just as it was done.
        self.interrupt.store(false, Ordering::SeqCst);
        self.answer(state, finish);
    }
}
