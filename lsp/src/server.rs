//! The wire. Handlers here only queue work, and do so before their first `.await`, which keeps
//! edits and requests in the order in which they arrived.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::{mpsc, oneshot};
use tower_lsp_server::gen_lsp_types::{self as lsp, Notification, Request};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::{LanguageServer, LspService, LspServiceBuilder, Server};

use crate::input::Input;
use crate::queue::{Effect, Queue, Ticket};
use crate::state::State;
use crate::{capabilities, client, handlers, worker};

/// Requests wait on the worker, and must not keep later edits from being read meanwhile.
const IN_FLIGHT: usize = 100_000;

pub struct Backend {
    queue: Arc<Queue>,
    shut_down: Arc<AtomicBool>,
}

pub type Handler<R> = fn(&mut State, <R as Request>::Params) -> crate::state::Answer<<R as Request>::Result>;

pub struct Routes(LspServiceBuilder<Backend>);

impl Routes {
    pub fn request<R: Request + 'static>(self, handler: Handler<R>) -> Routes {
        let route = move |backend: &Backend, params: R::Params| backend.ask(true, move |state| handler(state, params));
        Routes(self.0.custom_method(R::METHOD.as_str(), route))
    }

    pub fn notification<N: Notification + 'static>(self, effect: Effect, handler: fn(&mut State, N::Params)) -> Routes {
        let route = move |backend: &Backend, params: N::Params| {
            backend.queue.notify(effect, Box::new(move |state| handler(state, params)));
            std::future::ready(())
        };
        Routes(self.0.custom_method(N::METHOD.as_str(), route))
    }
}

impl Backend {
    /// Queues `work` now. Dropping the future, as a cancellation does, stops it.
    fn ask<T: Send + 'static, W>(&self, positional: bool, work: W) -> impl Future<Output = Result<T>> + use<T, W>
    where
        W: FnOnce(&mut State) -> crate::state::Answer<T> + Send + 'static,
    {
        let (reply, answer): (oneshot::Sender<Result<T>>, oneshot::Receiver<Result<T>>) = oneshot::channel();
        let ticket: Ticket =
            self.queue.request(positional, Box::new(|state| _ = reply.send(worker::answer(state, work))));
        async move {
            // The work is dropped undone when an edit overtakes it.
            let answer: Result<T> = answer.await.unwrap_or_else(|_| Err(Error::content_modified()));
            if ticket.is_overtaken() { Err(Error::content_modified()) } else { answer }
        }
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        self.ask(false, move |state| Ok(capabilities::initialize(state, params))).await
    }

    async fn shutdown(&self) -> Result<()> {
        self.shut_down.store(true, Ordering::Relaxed);
        self.queue.drop_requests();
        Ok(())
    }
}

/// Serves until `exit` or the end of the input. The status is 0 only after a `shutdown`.
pub fn serve() -> ExitCode {
    let Ok(runtime) = tokio::runtime::Builder::new_current_thread().build() else { return ExitCode::FAILURE };
    let (queue, shut_down): (Arc<Queue>, Arc<AtomicBool>) = Default::default();
    let (outbox, outgoing): (mpsc::UnboundedSender<client::Outgoing>, _) = mpsc::unbounded_channel();
    if worker::start(queue.clone(), client::Outbox::new(outbox)).is_err() {
        return ExitCode::FAILURE;
    }
    let builder: LspServiceBuilder<Backend> = LspService::build_with_lifecycle_methods(|connection| {
        runtime.spawn(client::deliver(connection, outgoing));
        Backend { queue: queue.clone(), shut_down: shut_down.clone() }
    });
    let (service, socket) = handlers::register(Routes(builder)).0.finish();
    // At the end of the input, nobody is left to read the answers.
    let Ok(input) = Input::start(move || queue.drop_requests()) else { return ExitCode::FAILURE };
    runtime.block_on(Server::new(input, tokio::io::stdout(), socket).concurrency_level(IN_FLIGHT).serve(service));
    ExitCode::from(u8::from(!shut_down.load(Ordering::Relaxed)))
}
