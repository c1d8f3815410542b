//! Ctrl-C and its kin: they stop an evaluation at a terminal, and never leave files half written.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Ctrl-C only sets a flag, and so needs no holding back.
static CATCHES_INTERRUPT: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C set `interrupt` in place of ending the program.
pub fn catch_interrupt(interrupt: Arc<AtomicBool>) {
    CATCHES_INTERRUPT.store(flag::register(SIGINT, interrupt).is_ok(), Ordering::SeqCst);
}

struct Handlers {
    /// A signal ends the program at once.
    is_fatal: Arc<AtomicBool>,
    /// The last signal that arrived, or 0.
    arrived: Arc<AtomicUsize>,
}

static HANDLERS: LazyLock<Handlers> = LazyLock::new(|| {
    let handlers = Handlers {
        is_fatal: Arc::new(AtomicBool::new(true)),
        arrived: Arc::default(),
    };
    let mut signals = vec![SIGTERM];
    if !CATCHES_INTERRUPT.load(Ordering::SeqCst) {
        signals.push(SIGINT);
    }
    #[cfg(unix)]
    {
        signals.push(signal_hook::consts::SIGHUP);
        // Past a limit on the size of files, a write then fails as it does on a full disk.
        _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    }
    for signal in signals {
        _ = flag::register_usize(signal, handlers.arrived.clone(), signal as usize);
        _ = flag::register_conditional_default(signal, handlers.is_fatal.clone());
    }
    handlers
});

/// Runs `work` to its end. A signal that arrives meanwhile takes effect afterwards.
pub fn held_back<T>(work: impl FnOnce() -> T) -> T {
    HANDLERS.is_fatal.store(false, Ordering::SeqCst);
    let result = work();
    HANDLERS.is_fatal.store(true, Ordering::SeqCst);
    let signal = HANDLERS.arrived.swap(0, Ordering::SeqCst);
    if signal != 0 {
        _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    }
    result
}
