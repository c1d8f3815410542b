//! The way back to the client for one request.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, ErrorCode};

use crate::state::{Answer, Refusal, State};
use crate::worker::{Stopped, guarded};

/// LSP's `RequestFailed`: the request was understood, and the message says why it is refused.
const REQUEST_FAILED: i64 = -32803;

pub struct Reply<T> {
    /// The request, for the log.
    what: String,
    asked: Instant,
    sender: oneshot::Sender<Result<T, Error>>,
    /// Stops the work for this request.
    pub interrupt: Arc<AtomicBool>,
}

/// The client's end. Dropping it, as a cancellation does, stops the work.
pub struct PendingReply<T> {
    receiver: oneshot::Receiver<Result<T, Error>>,
    interrupt: Arc<AtomicBool>,
}

pub fn channel<T>(what: String) -> (Reply<T>, PendingReply<T>) {
    let (sender, receiver) = oneshot::channel();
    let interrupt = Arc::<AtomicBool>::default();
    (
        Reply {
            what,
            asked: Instant::now(),
            sender,
            interrupt: interrupt.clone(),
        },
        PendingReply {
            receiver,
            interrupt,
        },
    )
}

impl<T> Reply<T> {
    pub fn is_cancelled(&self) -> bool {
        self.sender.is_closed()
    }

    /// Does the work on the worker, and sends its answer.
    pub fn answer(self, state: &mut State, work: impl FnOnce(&mut State) -> Answer<T>) {
        if self.is_cancelled() {
            return;
        }
        let outcome = guarded(&self.interrupt, || work(state));
        if matches!(outcome, Err(Stopped::Panicked)) {
            state.recover();
        }
        self.send(outcome);
    }

    pub fn send(self, outcome: Result<Answer<T>, Stopped>) {
        td_eval::log_time(format_args!("{}", self.what), self.asked);
        let failure = |code, message: String| Error {
            code,
            message: message.into(),
            data: None,
        };
        // It fails only if nobody waits any more.
        let _ = self.sender.send(match outcome {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(Refusal::Invalid(message))) => Err(Error::invalid_params(message)),
            Ok(Err(Refusal::Failed(message))) => {
                Err(failure(ErrorCode::ServerError(REQUEST_FAILED), message))
            }
            Err(Stopped::Interrupted) => Err(Error::request_cancelled()),
            Err(Stopped::Panicked) => Err(fault()),
        });
    }
}

fn fault() -> Error {
    Error {
        code: ErrorCode::InternalError,
        message: "tdlsp has a fault here; its log has the details".into(),
        data: None,
    }
}

impl<T> PendingReply<T> {
    pub async fn answer(mut self) -> Result<T, Error> {
        (&mut self.receiver).await.unwrap_or_else(|_| Err(fault()))
    }
}

impl<T> Drop for PendingReply<T> {
    fn drop(&mut self) {
        self.receiver.close();
        self.interrupt.store(true, Ordering::SeqCst);
    }
}
