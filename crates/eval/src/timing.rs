//! Tells the log how long something took, so that a user can say what was slow.

use std::fmt;
use std::time::{Duration, Instant};

/// Work that takes longer than this is logged without being asked.
const SLOW: Duration = Duration::from_secs(1);

/// Logs the time since `start`, if the program has a log.
pub fn log_time(what: fmt::Arguments, start: Instant) {
    let elapsed = start.elapsed();
    if elapsed > SLOW {
        tracing::info!("{what} took {elapsed:.1?}");
    } else {
        tracing::debug!("{what} took {elapsed:.1?}");
    }
}
