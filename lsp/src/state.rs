//! All that the server knows.

use std::sync::Arc;

use td_eval::Database;
use td_ide::Workspace;
use td_project::Project;

use crate::aside::Running;
use crate::background::Background;
use crate::capabilities::Abilities;
use crate::client::Outbox;
use crate::documents::Documents;
use crate::publish::Published;
use crate::queue::Queue;

pub struct State {
    pub workspace: Workspace,
    pub documents: Documents,
    pub client: Abilities,
    pub outbox: Outbox,
    pub queue: Arc<Queue>,
    pub background: Background,
    pub published: Published,
    /// The slow requests that share the database.
    pub running: Vec<Running>,
    /// The last action whose proof failed.
    pub refused: Option<crate::handlers::actions::ListedAction>,
}

/// Why a request has no answer.
#[derive(Debug)]
pub enum Refusal {
    Invalid(String),
    /// For the user to read.
    Failed(String),
}

pub type Answer<T> = Result<T, Refusal>;

impl State {
    pub fn new(db: Database, queue: Arc<Queue>, outbox: Outbox) -> State {
        State {
            workspace: Workspace::new(db, Project::default()),
            documents: Documents::default(),
            client: Abilities::default(),
            outbox,
            queue,
            background: Background::new(),
            published: Published::default(),
            running: Vec::new(),
            refused: None,
        }
    }

    /// What a request on another thread needs, over a clone or a fork of the workspace.
    pub fn copy_over(&self, workspace: Workspace) -> State {
        State {
            documents: self.documents.copy_for(workspace.db()),
            workspace,
            client: self.client.clone(),
            outbox: self.outbox.clone(),
            queue: self.queue.clone(),
            background: Background::new(),
            published: Published::default(),
            running: Vec::new(),
            refused: None,
        }
    }
}
