//! What the server sends unasked, in the order in which the worker said it.

use std::sync::atomic::{AtomicI32, Ordering};

use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types as lsp;

pub enum Outgoing {
    Diagnostics(lsp::PublishDiagnosticsParams),
    /// A piece of long work: its title, and the steps that follow until the channel closes.
    Progress(lsp::ProgressToken, String, UnboundedReceiver<(String, u32)>),
    Refresh(Refresh),
    Warning(String),
    /// A line for the editor's log.
    Log(String),
}

/// What the client should ask for again.
#[derive(Clone, Copy)]
pub enum Refresh {
    Colours,
    Hints,
    Lenses,
}

#[derive(Clone)]
pub struct Outbox {
    sender: UnboundedSender<Outgoing>,
    last_token: std::sync::Arc<AtomicI32>,
    pub shows_progress: bool,
}

/// Long work that the client shows until this is dropped.
pub struct ShownProgress(Option<UnboundedSender<(String, u32)>>);

impl Outbox {
    pub fn new(sender: UnboundedSender<Outgoing>) -> Outbox {
        Outbox {
            sender,
            last_token: Default::default(),
            shows_progress: false,
        }
    }

    pub fn send(&self, message: Outgoing) {
        // It fails only once the connection is gone.
        let _ = self.sender.send(message);
    }

    pub fn progress(&self, title: impl Into<String>) -> ShownProgress {
        ShownProgress(self.shows_progress.then(|| {
            let (steps, receiver) = tokio::sync::mpsc::unbounded_channel();
            let token = lsp::ProgressToken::Int(self.last_token.fetch_add(1, Ordering::Relaxed));
            self.send(Outgoing::Progress(token, title.into(), receiver));
            steps
        }))
    }
}

impl ShownProgress {
    /// Reports that `done` of `total` roots are done, and `root` is next.
    pub fn root(&self, done: usize, total: usize, root: &td_eval::Root) {
        let message = format!("{} ({} of {total})", td_eval::name_of(&root.path), done + 1);
        for steps in self.0.iter() {
            _ = steps.send((message.clone(), (100 * done / total.max(1)) as u32));
        }
    }
}

/// Whatever needs the client's answer goes on by itself, so that a slow client delays no diagnostics.
pub async fn deliver(client: Client, mut outgoing: UnboundedReceiver<Outgoing>) {
    while let Some(message) = outgoing.recv().await {
        match message {
            Outgoing::Diagnostics(params) => {
                client
                    .publish_diagnostics(params.uri, params.diagnostics, params.version)
                    .await
            }
            Outgoing::Progress(token, title, steps) => {
                _ = tokio::spawn(show_progress(client.clone(), token, title, steps))
            }
            Outgoing::Warning(message) => {
                client
                    .show_message(lsp::MessageType::Warning, message)
                    .await
            }
            Outgoing::Log(message) => client.log_message(lsp::MessageType::Info, message).await,
            Outgoing::Refresh(what) => _ = tokio::spawn(refresh(client.clone(), what)),
        }
    }
}

async fn refresh(client: Client, what: Refresh) -> tower_lsp_server::jsonrpc::Result<()> {
    match what {
        Refresh::Colours => client.semantic_tokens_refresh().await,
        Refresh::Hints => client.inlay_hint_refresh().await,
        Refresh::Lenses => client.code_lens_refresh().await,
    }
}

async fn show_progress(
    client: Client,
    token: lsp::ProgressToken,
    title: String,
    mut steps: UnboundedReceiver<(String, u32)>,
) {
    if client
        .create_work_done_progress(token.clone())
        .await
        .is_err()
    {
        return;
    }
    let send = |value: Value| {
        client.send_notification::<lsp::ProgressNotification>(lsp::ProgressParams {
            token: token.clone(),
            value,
        })
    };
    send(json!(lsp::WorkDoneProgressBegin {
        title,
        percentage: Some(0),
        ..Default::default()
    }))
    .await;
    while let Some((message, percentage)) = steps.recv().await {
        send(json!(lsp::WorkDoneProgressReport {
            message: Some(message),
            percentage: Some(percentage),
            cancellable: None
        }))
        .await;
    }
    send(json!(lsp::WorkDoneProgressEnd::default())).await;
}
