//! All that the server knows.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use td_eval::Interrupted;
use td_ide::Workspace;
use td_project::{Overrides, Project};

use crate::background::Background;
use crate::capabilities::Abilities;
use crate::client::Outbox;
use crate::documents::Documents;

pub struct State {
    pub workspace: Workspace,
    pub documents: Documents,
    pub client: Abilities,
    pub outbox: Outbox,
    pub background: Background,
}

/// Why a request has no answer.
#[derive(Debug)]
pub enum Refusal {
    Interrupted,
    Invalid(String),
    /// For the user to read.
    Failed(String),
}

pub type Answer<T> = Result<T, Refusal>;

impl From<Interrupted> for Refusal {
    fn from(_: Interrupted) -> Refusal {
        Refusal::Interrupted
    }
}

impl State {
    pub fn new(interrupt: Arc<AtomicBool>, outbox: Outbox) -> State {
        let workspace: Workspace = Workspace::new(Project::new(&[], Overrides::default()), interrupt);
        State {
            workspace,
            documents: Documents::default(),
            client: Abilities::default(),
            outbox,
            background: Background::new(),
        }
    }
}
