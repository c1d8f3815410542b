//! All that the server knows.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use td_eval::{Database, Interrupted};
use td_ide::Workspace;
use td_project::Project;

use crate::background::Background;
use crate::capabilities::Abilities;
use crate::client::Outbox;
use crate::documents::Documents;
use crate::publish::Published;

pub struct State {
    pub workspace: Workspace,
    pub documents: Documents,
    pub client: Abilities,
    pub outbox: Outbox,
    pub background: Background,
    pub published: Published,
    /// The last action whose proof failed.
    pub refused: Option<crate::handlers::actions::Listed>,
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
    pub fn new(db: Database, interrupt: Arc<AtomicBool>, outbox: Outbox) -> State {
        let workspace: Workspace = Workspace::new(db, Project::default(), interrupt);
        State {
            workspace,
            documents: Documents::default(),
            client: Abilities::default(),
            outbox,
            background: Background::new(),
            published: Published::default(),
            refused: None,
        }
    }
}
