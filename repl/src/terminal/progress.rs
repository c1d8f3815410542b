//! A sign of life while something takes long.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Quicker work shows nothing.
const DELAY: Duration = Duration::from_millis(300);
const FRAME: Duration = Duration::from_millis(100);

/// Shows until it is dropped, and then leaves no trace.
pub struct Spinner(Option<(Sender<()>, JoinHandle<()>)>);

impl Spinner {
    pub fn start(doing: &'static str) -> Spinner {
        let (stop, stopped) = mpsc::channel();
        Spinner(
            td_ide::terminal::can_redraw()
                .then(|| (stop, std::thread::spawn(move || spin(doing, &stopped)))),
        )
    }
}

fn spin(doing: &str, stopped: &Receiver<()>) {
    let started = Instant::now();
    if stopped.recv_timeout(DELAY) != Err(RecvTimeoutError::Timeout) {
        return;
    }
    for frame in ['|', '/', '-', '\\'].iter().cycle() {
        let _ = write!(
            io::stderr(),
            "\r{frame} {doing}, {:.1} s (Ctrl-C stops)",
            started.elapsed().as_secs_f32()
        );
        if stopped.recv_timeout(FRAME) != Err(RecvTimeoutError::Timeout) {
            break;
        }
    }
    let _ = write!(io::stderr(), "\r\x1b[K");
}

impl Drop for Spinner {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
