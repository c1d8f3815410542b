//! The evaluator: nothing panics or outlasts an interrupt, and an edit equals a fresh evaluation.

#![no_main]

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use td_eval::{Database, Purpose, Root, Session};

/// Runaway input would take seconds to meet a limit.
const PATIENCE: Duration = Duration::from_millis(100);

static INTERRUPT: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static WATCHDOG: LazyLock<mpsc::Sender<()>> = LazyLock::new(|| {
    let (feed, fed) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            INTERRUPT.store(
                fed.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout),
                Ordering::Relaxed,
            );
        }
    });
    feed
});

fn results(db: &mut Database, session: &Session, root: &Root, text: &str) -> Vec<u8> {
    db.overlay(db.file(&root.path), text);
    let snapshot = session.run(db, root);
    let mut out = format!("{:?}", snapshot.diagnostics()).into_bytes();
    // A full buffer stops the printing.
    let mut printed = vec![0; 1 << 14];
    let mut room = &mut printed;
    let _ = snapshot
        .print_records(&mut room)
        .and_then(|()| snapshot.dump_json(&mut room));
    out.extend(printed);
    out
}

fn compare(text: &str) {
    let root = Root {
        include_dirs: vec!["".into()],
        llvm_version: 22 + text.len() as u32 % 2,
        ..Root::new("a")
    };
    let mut db = Database::in_memory();
    let kept = Session::new(Purpose::Interactive);
    let dropped = text.bytes().map(usize::from).sum::<usize>() % (text.lines().count() + 1);
    let before: String = text
        .split_inclusive('\n')
        .enumerate()
        .filter(|&(number, _)| number != dropped)
        .map(|(_, line)| line)
        .collect();
    results(&mut db, &kept, &root, &before);
    let fresh = Session::new(Purpose::Interactive);
    assert!(results(&mut db, &kept, &root, text) == results(&mut db, &fresh, &root, text));
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = WATCHDOG.send(());
    let _ = td_eval::interruptibly(&INTERRUPT, || compare(text));
});
