//! The prompt without its terminal: a root, the inputs laid over it, and the answer to each input.

mod live;
mod program;
mod redefine;
mod save;
mod statements;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use td_diff::RecordDigests;
use td_eval::{Database, Diagnostic, FileRewrite, Poll, Record, Root, Value};
use td_ide::{Workspace, root_for};
use td_project::{Overrides, Project, RealDisk};
use td_sema::Analysis;

use crate::input::{self, Input};
use crate::reply::{Failure, Notice, Outcome, Reply};
use crate::{commands, render};
pub use live::Watch;
use program::{Overlays, Program};

/// How many of a loaded file's errors are shown at once.
const MOST_ERRORS: usize = 20;

pub struct Prompt {
    workspace: Workspace,
    /// Wholly evaluated whenever a command runs.
    pub snapshot: td_eval::Snapshot,

    /// Replies need their JSON. Those for which it is costly leave it out otherwise.
    pub wants_json: bool,
    /// The whole of the last reply that was cut short.
    pub shortened: Option<Reply>,
    pub watches: Vec<Watch>,
    pub preview: Option<commands::Preview>,
    pub has_quit: bool,
    pub interrupt: Arc<AtomicBool>,
    /// A loaded file had an error at some time.
    pub met_errors: bool,
    /// The root with its folders, as they were last looked for.
    root: Root,
    /// What `snapshot` is while a pass runs. Holding on to the last one would make the pass copy it.
    nothing: td_eval::Snapshot,
    program: Program,
    /// What `:undo` goes back to. `None` stands for the program without its last input.
    earlier: Vec<Option<Program>>,
    has_started: bool,
    overlays: Overlays,
    /// What is wrong already, and so is no fault of the next input.
    known: Vec<Diagnostic>,
    /// The session has not caught up with the program, or what it found has not been told.
    stale: bool,
    /// With the generation that it was taken in, and how many statements it leaves out.
    last_digests: Option<((u64, usize), RecordDigests)>,
    notices: Vec<Notice>,
}

impl Prompt {
    pub fn new(overrides: Overrides, wants_json: bool) -> Prompt {
        let project = Project::new(&[], overrides);
        let mut db = RealDisk::database();
        db.overlay(db.file(program::NO_FILE.as_ref()), "");
        let root = Root::new(program::NO_FILE);
        let nothing = db.snapshot(&root);
        db.unload(&root);
        Prompt {
            workspace: Workspace::new(db, project),
            snapshot: nothing.clone(),
            nothing,
            root,
            has_started: false,

            wants_json,
            shortened: None,
            watches: Vec::new(),
            preview: None,
            has_quit: false,
            interrupt: Arc::default(),
            met_errors: false,
            program: Program::default(),
            earlier: Vec::new(),
            overlays: Overlays::default(),
            known: Vec::new(),
            stale: true,
            last_digests: None,
            notices: Vec::new(),
        }
    }

    /// Answers one whole input. If that fails, nothing has changed.
    pub fn answer(&mut self, text: &str) -> Outcome {
        self.interrupt.store(false, Ordering::Relaxed);
        self.stoppable(|prompt| prompt.carry_out(text))
    }

    /// Runs `work`, which Ctrl-C can stop.
    pub fn stoppable<T>(
        &mut self,
        work: impl FnOnce(&mut Prompt) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        td_eval::interruptibly(&self.interrupt.clone(), || work(self))?
    }

    fn carry_out(&mut self, text: &str) -> Outcome {
        let input = input::classify(text);
        // These must work even if the root takes for ever.
        if !matches!(
            input,
            Input::Blank | Input::Command("quit" | "help" | "load", _)
        ) {
            self.refresh()?;
        }
        match input {
            Input::Blank => Ok(Reply::default()),
            Input::Command(name, arguments) => commands::run(self, name, arguments),
            Input::Statements => self.enter(text),
            Input::Else => self.enter_else(text),
            Input::Value => self
                .evaluate(text, None)
                .map(|value| render::value(&self.snapshot, value)),
        }
    }

    pub fn db(&self) -> &Database {
        self.workspace.db()
    }

    pub fn analysis(&self) -> Analysis<'_> {
        Analysis {
            db: self.db(),
            project: self.workspace.project(),
            snapshot: self.snapshot.clone(),
        }
    }

    /// Lends the snapshot to `work`. Were it shared, evaluating anything in it would copy it first.
    pub fn with_analysis<T>(&mut self, work: impl FnOnce(&mut Analysis) -> T) -> T {
        let snapshot = std::mem::replace(&mut self.snapshot, self.nothing.clone());
        let mut analysis = Analysis {
            db: self.workspace.db(),
            project: self.workspace.project(),
            snapshot,
        };
        let outcome = td_eval::interruptibly(&self.interrupt, || work(&mut analysis));
        self.snapshot = analysis.snapshot;
        outcome.unwrap_or_else(|interrupted| interrupted.unwind())
    }

    /// What is wrong in the loaded files and the inputs.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.workspace
            .project()
            .diagnostics(self.db(), &self.snapshot)
    }

    /// The value of an expression, which lasts until the next one is evaluated. With `class`, it may
    /// name that class's fields, for [`td_eval::Snapshot::for_record`] to put in.
    pub fn evaluate(&mut self, text: &str, class: Option<&str>) -> Result<Value, Failure> {
        let text = td_eval::Text::new(text.trim_end().trim_end_matches(';'));
        let file = self
            .workspace
            .db_mut()
            .set_source("<input>".as_ref(), Ok(text.into()));
        let (value, diagnostics) = self.snapshot.evaluate(self.workspace.db(), file, class);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Failure::located(self.db(), &diagnostics));
        }
        self.tell(&diagnostics);
        if value == Value::POISON {
            return Err(
                "this has no value, because of an error in a loaded file; `:errors` lists them"
                    .into(),
            );
        }
        Ok(value)
    }

    /// The record of this name, or an error that suggests a similar one.
    pub fn record(&self, name: &str) -> Result<Record<'_>, Failure> {
        if name.is_empty() {
            return Err(Failure::Usage);
        }
        Ok(crate::names::record(&self.snapshot, name)?)
    }

    /// Writes all of the files or none. A signal to stop waits until that is done.
    pub fn write(&self, rewrites: &[FileRewrite]) -> Result<(), String> {
        crate::signals::held_back(|| self.db().disk().write(rewrites))
    }

    /// Says something on standard error, apart from the reply.
    pub fn note(&mut self, message: impl AsRef<str>) {
        self.notices.push(Notice::plain("note", message.as_ref()));
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn tell(&mut self, diagnostics: &[Diagnostic]) {
        self.notices.extend(
            diagnostics
                .iter()
                .take(MOST_ERRORS)
                .map(|found| Notice::located(self.workspace.db(), found)),
        );
        if diagnostics.len() > MOST_ERRORS {
            self.note(format!(
                "… and {} more; `:errors` lists them all",
                diagnostics.len() - MOST_ERRORS
            ));
        }
    }

    /// The root file, if one is loaded.
    pub fn loaded(&self) -> Option<&Path> {
        self.program.root.as_deref()
    }

    /// Starts afresh with the root that `path` belongs to.
    pub fn load(&mut self, path: &Path) -> Result<(), Failure> {
        self.stale |= self.workspace.poll(Poll::Everything);
        let project = self.workspace.project().with_paths(self.db(), &[path]);
        let (root, remark) = root_for(&project, self.db(), path)?;
        // `:undo` may go back to a root that needs the earlier folders.
        self.workspace
            .set_folders(&[self.workspace.folders(), project.folders()].concat());
        if let Some(remark) = remark {
            self.note(remark);
        }
        self.switch_to(Program::of(Some(root.path)))
    }

    /// Forgets the inputs, and keeps the loaded file.
    pub fn reset(&mut self) -> Result<(), Failure> {
        self.switch_to(Program::of(self.program.root.clone()))
    }

    fn switch_to(&mut self, program: Program) -> Result<(), Failure> {
        let old = std::mem::replace(&mut self.program, program);
        // The file of the command line is where everything starts.
        if old != self.program && (self.has_started || old != Program::default()) {
            self.earlier.push(Some(old));
        }
        self.catch_up()
    }

    /// Takes back the last statement, `:load` or `:reset`, and gives the statement's text.
    pub fn undo(&mut self) -> Result<Option<Arc<str>>, Failure> {
        let before = self
            .earlier
            .pop()
            .ok_or("there is nothing to undo")?
            .unwrap_or_else(|| self.program.without_last());
        let undone = self
            .program
            .last_entry()
            .filter(|_| self.program.count > before.count)
            .cloned();
        self.program = before;
        self.catch_up().map(|()| undone)
    }

    /// Evaluates the program as it is now, and tells what has newly gone wrong. The database then has all
    /// the inputs, where until then only the snapshot has those that were appended.
    pub fn catch_up(&mut self) -> Result<(), Failure> {
        self.stale = true;
        self.run_program(&self.program.clone(), true)?;
        let found = self.diagnostics();
        // One that has other words now is told again.
        let messages: HashSet<_> = found.iter().map(|now| &now.message).collect();
        let told = self
            .known
            .iter()
            .filter(|old| messages.contains(&old.message));
        let fresh: Vec<_> = Diagnostic::new_among(told, found.clone()).collect();
        self.met_errors |= fresh.iter().any(Diagnostic::is_error);
        self.tell(&fresh);
        self.known = found;
        self.stale = false;
        Ok(())
    }

    /// Evaluates `program`.
    fn run_program(&mut self, program: &Program, find_folders: bool) -> Result<(), Failure> {
        self.has_started = true;
        self.snapshot = self.nothing.clone();
        self.overlays.lay(self.workspace.db_mut(), program);
        self.stoppable(|prompt| {
            if find_folders {
                let path = program.root.as_deref().unwrap_or(program::NO_FILE.as_ref());
                let root = prompt.workspace.project().root_with(
                    prompt.db(),
                    path,
                    vec![program::INPUTS.into()],
                );
                prompt.workspace.replace_root(&prompt.root, &root);
                prompt.root = root;
            }
            prompt.snapshot = prompt.db().snapshot(&prompt.root);
            Ok(())
        })
    }
}
