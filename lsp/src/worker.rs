//! The thread that owns the workspace: queued work first, and diagnostics in between.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tower_lsp_server::jsonrpc::{Error, ErrorCode};

use crate::client::Outbox;
use crate::queue::Queue;
use crate::state::{Answer, Refusal, State};

/// LSP's `RequestFailed`: the request was understood, and the message says why it is refused.
const REQUEST_FAILED: i64 = -32803;

pub fn start(queue: Arc<Queue>, outbox: Outbox) -> std::io::Result<()> {
    let run = move || {
        let mut state: State = State::new(td_project::RealDisk::database(), queue.interrupt.clone(), outbox);
        loop {
            match queue.next(state.background.patience()) {
                Some(work) => guarded(&mut state, work),
                None => guarded(&mut state, State::work_in_background),
            };
        }
    };
    std::thread::Builder::new().name("workspace".to_owned()).stack_size(16 << 20).spawn(run).map(drop)
}

/// A panic costs one piece of work, and the evaluations that it may have left half done.
fn guarded<T>(state: &mut State, work: impl FnOnce(&mut State) -> T) -> Option<T> {
    let result: Option<T> =
        match catch_unwind(AssertUnwindSafe(|| td_eval::interruptibly(&state.workspace.interrupt(), || work(state)))) {
            Ok(Err(_)) => return None,
            other => other.ok().and_then(Result::ok),
        };
    if result.is_none() {
        state.workspace.unload();
        state.background.give_up();
    }
    result
}

pub fn answer<T>(state: &mut State, work: impl FnOnce(&mut State) -> Answer<T>) -> Result<T, Error> {
    let failure = |code: ErrorCode, message: String| -> Error { Error { code, message: message.into(), data: None } };
    match guarded(state, work) {
        Some(Ok(answer)) => Ok(answer),
        Some(Err(Refusal::Interrupted)) => Err(Error::content_modified()),
        Some(Err(Refusal::Invalid(message))) => Err(Error::invalid_params(message)),
        Some(Err(Refusal::Failed(message))) => Err(failure(ErrorCode::ServerError(REQUEST_FAILED), message)),
        None => Err(failure(ErrorCode::InternalError, "tdlsp has a fault here; its log has the details".to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_one_request() {
        let (sender, _receiver) = tokio::sync::mpsc::unbounded_channel();
        let mut state = State::new(td_eval::Database::in_memory(), Arc::default(), Outbox::new(sender));
        let failed = answer::<u8>(&mut state, |_| panic!("a fault"));
        assert_eq!(failed.unwrap_err().code, ErrorCode::InternalError);
        assert_eq!(answer(&mut state, |_| Ok(7)), Ok(7));
    }
}
