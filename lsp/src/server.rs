//! The wire. Handlers here only queue work, and do so before their first `.await`, which keeps
//! edits and requests in the order in which they arrived.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;
use td_ide::Language;
use tokio::sync::mpsc;
use tower_lsp_server::gen_lsp_types::{self as lsp, Notification, Request};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::{LanguageServer, LspService, LspServiceBuilder, Server};

use crate::aside::Finish;
use crate::input::MessageInput;
use crate::queue::Queue;
use crate::reply::{self, Reply};
use crate::state::{Answer, State};
use crate::{capabilities, client, handlers, worker};

/// Requests wait on the worker, and must not keep later edits from being read meanwhile.
const IN_FLIGHT: usize = 100_000;
/// Where a request has its file.
const DOCUMENT: &str = "/textDocument/uri";
/// All else in a C++ buffer is left to its own server.
const FOR_CPP: [&str; 2] = ["textDocument/definition", "textDocument/hover"];
/// How long the server goes on after the end of its input.
const LAST_WORDS: std::time::Duration = std::time::Duration::from_secs(1);

pub struct Backend {
    queue: Arc<Queue>,
    shut_down: Arc<AtomicBool>,
}

pub struct Routes(LspServiceBuilder<Backend>);

impl Routes {
    /// A request that the worker answers at once.
    pub fn quick<R: Request + 'static>(
        self,
        handler: fn(&State, R::Params) -> Answer<R::Result>,
    ) -> Routes {
        self.request::<R>(move |state, params, reply| {
            reply.answer(state, |state| handler(state, params))
        })
    }

    /// A request about a whole file. Nobody waits for it as for a key's completion or errors, so it comes after those.
    pub fn deferred<R: Request + 'static>(
        self,
        handler: fn(&State, R::Params) -> Answer<R::Result>,
    ) -> Routes {
        self.request::<R>(move |state, params, reply| {
            state.background.defer(Box::new(move |state| {
                reply.answer(state, |state| handler(state, params))
            }));
        })
    }

    /// A request that may read other roots.
    pub fn slow<R: Request<Params: Clone> + 'static>(
        self,
        handler: fn(&State, R::Params) -> Finish<R::Result>,
    ) -> Routes {
        self.request::<R>(move |state, params, reply| {
            state.answer_aside(reply, move |state| handler(state, params.clone()))
        })
    }

    /// A request that decides for itself which it is.
    pub fn request<R: Request + 'static>(
        self,
        handler: impl Fn(&mut State, R::Params, Reply<R::Result>) + Copy + Send + Sync + 'static,
    ) -> Routes {
        let route = move |backend: &Backend, params: R::Params| {
            let written = serde_json::to_value(&params).unwrap_or_default();
            let (reply, pending) = reply::channel(described(R::METHOD.as_str(), &written));
            backend
                .queue
                .push(move |state| match no_answer::<R>(state, &written) {
                    Some(nothing) => reply.answer(state, |_| Ok(nothing)),
                    None => handler(state, params, reply),
                });
            pending.answer()
        };
        Routes(self.0.custom_method(R::METHOD.as_str(), route))
    }

    pub fn notification<N: Notification + 'static>(
        self,
        handler: fn(&mut State, N::Params),
    ) -> Routes {
        let route = move |backend: &Backend, params: N::Params| {
            backend.queue.push(move |state| {
                state.answer_deferred();
                handler(state, params);
            });
            std::future::ready(())
        };
        Routes(self.0.custom_method(N::METHOD.as_str(), route))
    }
}

/// A request for the log: its method, with its command and its file if it has those.
fn described(method: &str, params: &Value) -> String {
    let mut words = vec![method];
    for pointer in ["/command", DOCUMENT, "/arguments/0/uri"] {
        words.extend(params.pointer(pointer).and_then(Value::as_str));
    }
    td_ide::terminal::printable(&words.join(" ")).into_owned()
}

/// The empty result, if a request is about a buffer for which we have no such feature.
fn no_answer<R: Request>(state: &State, params: &Value) -> Option<R::Result> {
    let uri = params.pointer(DOCUMENT)?.clone();
    let is_answered = match state
        .workspace
        .language(state.file(&serde_json::from_value(uri).ok()?))
    {
        Language::TableGen => true,
        Language::Cpp => FOR_CPP.contains(&R::METHOD.as_str()),
        Language::Settings => false,
    };
    (!is_answered).then(|| serde_json::from_value(Value::Null).ok())?
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        let (reply, pending) = reply::channel("initialize".to_owned());
        self.queue.push(move |state| {
            reply.answer(state, |state| Ok(capabilities::initialize(state, params)))
        });
        pending.answer().await
    }

    async fn shutdown(&self) -> Result<()> {
        self.shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }
}

/// Serves until `exit` or the end of the input. The status is 0 only after a `shutdown`.
pub fn serve() -> ExitCode {
    let Ok(runtime) = tokio::runtime::Builder::new_current_thread().build() else {
        return ExitCode::FAILURE;
    };
    let queue = Arc::<Queue>::default();
    let shut_down = Arc::<AtomicBool>::default();
    let (outbox, outgoing) = mpsc::unbounded_channel();
    if worker::start(queue.clone(), client::Outbox::new(outbox)).is_err() {
        return ExitCode::FAILURE;
    }
    let builder = LspService::build_with_lifecycle_methods(|connection| {
        runtime.spawn(client::deliver(connection, outgoing));
        Backend {
            queue,
            shut_down: shut_down.clone(),
        }
    });
    let (service, socket) = handlers::register(Routes(builder)).0.finish();
    let status = move || u8::from(!shut_down.load(Ordering::Relaxed));
    let status_at_end = status.clone();
    // At the end of the input nobody is left to read the answers, so work that is slow to end is not waited for.
    let at_end = move || {
        std::thread::sleep(LAST_WORDS);
        std::process::exit(status_at_end().into());
    };
    let Ok(input) = MessageInput::start(at_end) else {
        return ExitCode::FAILURE;
    };
    runtime.block_on(
        Server::new(input, tokio::io::stdout(), socket)
            .concurrency_level(IN_FLIGHT)
            .serve(service),
    );
    ExitCode::from(status())
}
