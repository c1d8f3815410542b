//! Stopping long work. It unwinds, as salsa's own cancellation does, so no function on the way
//! needs to pass the news on, and none can mistake half an answer for a whole one.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The interrupt was raised. The statements and queries that were finished by then are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupted;

thread_local! {
    static FLAG: RefCell<Arc<AtomicBool>> = RefCell::default();
}

/// Runs `work`, which stops at its next [`checkpoint`] once `flag` is set.
pub fn interruptibly<T>(
    flag: &Arc<AtomicBool>,
    work: impl FnOnce() -> T,
) -> Result<T, Interrupted> {
    let outer = FLAG.replace(flag.clone());
    let outcome = catch_unwind(AssertUnwindSafe(work));
    FLAG.set(outer);
    match outcome {
        Ok(result) => Ok(result),
        Err(payload) if payload.is::<Interrupted>() || payload.is::<salsa::Cancelled>() => {
            Err(Interrupted)
        }
        Err(panic) => resume_unwind(panic),
    }
}

/// The flag that stops this thread's work, for a thread that does a share of it.
pub fn current_interrupt() -> Arc<AtomicBool> {
    FLAG.with_borrow(Arc::clone)
}

/// Unwinds to [`interruptibly`] if its flag is set. Long loops call this on every turn.
pub fn checkpoint() {
    if is_raised() {
        Interrupted.unwind();
    }
}

pub(crate) fn is_raised() -> bool {
    FLAG.with_borrow(|flag| flag.load(Ordering::Relaxed))
}

impl Interrupted {
    /// Passes the interrupt on to the next [`interruptibly`].
    pub fn unwind(self) -> ! {
        resume_unwind(Box::new(self))
    }
}
