//! What the worker does when nothing is queued: errors, then answers about whole files, lints, a look at the disk, and tidying up.
//! Evaluation stops when work arrives, and the statements evaluated by then are kept. The lints
//! have a thread of their own, which only an edit stops.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use td_checks::{Latest, Stage};
use td_eval::{Diagnostic, File, Poll, Root, log_time};
use td_ide::Language;

use crate::client::Outgoing;
use crate::queue::Work;
use crate::state::State;
use crate::worker::{self, Stopped, guarded};

/// How often the disk is looked at when the system tells of no change.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// How long a save is given to finish, after the system has told of it.
const SAVE_PAUSE: Duration = Duration::from_millis(50);
/// A pause after which nobody is likely to wait for the root to be evaluated afresh.
const LONG_PAUSE: Duration = Duration::from_secs(3);
/// Lints, and roots that are not in memory, wait for this pause in typing.
const LINT_PAUSE: Duration = Duration::from_millis(150);
/// Lints do not run on a root with errors. Their findings outlast an error for this long, so
/// that they do not flicker while a statement is typed.
const ERROR_PAUSE: Duration = Duration::from_millis(800);

/// One root, and the open files that are shown in it.
#[derive(Clone)]
struct Group {
    root: Root,
    files: Vec<File>,
}

/// The latest findings of one root.
#[derive(Default)]
struct RootReport {
    errors: Vec<Diagnostic>,
    lints: Vec<Diagnostic>,
}

impl RootReport {
    /// What is shown also in a file that is not open.
    fn for_any_file(&self) -> impl Iterator<Item = &Diagnostic> {
        self.errors
            .iter()
            .chain(self.lints.iter().filter(|found| found.is_error()))
    }
}

/// One run of the lints over one group.
struct LintRun {
    group: Group,
    /// What stops it, which also tells it from the other runs.
    interrupt: Arc<AtomicBool>,
}

pub struct Background {
    /// Some text has changed since the diagnostics were published.
    stale: bool,
    /// Something other than the buffer being typed in has changed, which clients do not ask again for.
    needs_refresh: bool,
    last_change: Instant,
    next_poll: Instant,
    /// That of the file touched last comes first.
    groups: Vec<Group>,
    reports: FxHashMap<Root, RootReport>,
    /// The groups whose lints have yet to be run for this version, each with the pause that it waits for.
    unlinted: Vec<(Group, Duration)>,
    /// What stops the lints of the first of those, while they run.
    linting: Option<Arc<AtomicBool>>,
    /// The requests that wait for the errors to be published.
    deferred: VecDeque<Work>,
}

impl Background {
    pub fn new() -> Background {
        let now = Instant::now();
        Background {
            stale: false,
            needs_refresh: false,
            last_change: now,
            next_poll: now,
            groups: Vec::new(),
            reports: FxHashMap::default(),
            unlinted: Vec::new(),
            linting: None,
            deferred: VecDeque::new(),
        }
    }

    pub fn defer(&mut self, work: Work) {
        self.deferred.push_back(work);
    }

    pub fn stop_lints(&mut self) {
        if let Some(interrupt) = self.linting.take() {
            interrupt.store(true, Ordering::Relaxed);
        }
    }

    pub fn edited(&mut self) {
        self.stop_lints();
        self.stale = true;
        self.last_change = Instant::now();
    }

    pub fn changed_elsewhere(&mut self) {
        self.edited();
        self.needs_refresh = true;
    }

    /// Brings the next look at the disk forward.
    pub fn poll_soon(&mut self) {
        self.next_poll = self.next_poll.min(Instant::now() + SAVE_PAUSE);
    }

    /// After a fault, waits for the next change, so that it does not recur without end.
    pub fn give_up(&mut self) {
        self.stale = false;
        self.stop_lints();
        self.unlinted.clear();
    }

    /// Whether all diagnostics have been published for the texts as they are.
    pub fn is_settled(&self) -> bool {
        !self.stale && self.unlinted.is_empty()
    }

    /// Whether the lints' thread is at work.
    #[cfg(test)]
    pub fn is_linting(&self) -> bool {
        self.linting.is_some()
    }

    /// The group whose lints are to start next, with its pause.
    fn next_to_lint(&self) -> Option<&(Group, Duration)> {
        self.unlinted.first().filter(|_| self.linting.is_none())
    }

    /// How long the worker may wait for queued work.
    pub fn timeout(&self) -> Duration {
        let next = self
            .next_to_lint()
            .map_or(self.next_poll, |&(_, pause)| self.last_change + pause);
        if self.stale || !self.deferred.is_empty() {
            Duration::ZERO
        } else {
            next.saturating_duration_since(Instant::now())
        }
    }
}

impl State {
    /// Answers all that has been deferred, since the text that it was asked about may change next.
    pub fn answer_deferred(&mut self) {
        while let Some(work) = self.background.deferred.pop_front() {
            work(self);
        }
    }

    pub fn work_in_background(&mut self) {
        if self.background.stale {
            self.diagnose();
            self.background.stale = false;
            return;
        }
        if let Some(work) = self.background.deferred.pop_front() {
            return work(self);
        }
        if let Some((group, _)) = self.background.next_to_lint().cloned() {
            return self.start_lints(group);
        }
        self.background.next_poll = Instant::now() + POLL_INTERVAL;
        if !self.poll(Poll::Quick)
            && self.background.last_change.elapsed() > LONG_PAUSE
            && self.background.linting.is_none()
            && self.running.is_empty()
            && self
                .workspace
                .db()
                .loaded_roots()
                .iter()
                .any(|root| self.workspace.db().session(root).collect_garbage())
        {
            self.background.stale = true;
        }
    }

    /// Publishes the errors of the root that is being worked in, and then of the others that are in memory.
    fn diagnose(&mut self) {
        let open = self.documents.latest_first().map(|document| document.file);
        let files: Vec<_> = open
            .filter(|&file| self.workspace.language(file) == Language::TableGen)
            .collect();
        let mut groups: Vec<Group> = Vec::new();
        let mut evaluated = Vec::new();
        for &file in &files {
            td_eval::checkpoint();
            let root = self.workspace.choice(file).root;
            if !evaluated.contains(&root)
                && (groups.is_empty() || self.workspace.db().is_loaded(&root))
            {
                self.load(&root, file);
                self.report(&root, file);
                evaluated.push(root.clone());
            }
            if evaluated.contains(&root) {
                self.publish_open(&root, file);
            }
            match groups.iter_mut().find(|group| group.root == root) {
                Some(group) => group.files.push(file),
                None => groups.push(Group {
                    root,
                    files: vec![file],
                }),
            }
        }
        self.workspace
            .retain_findings(|root| groups.iter().any(|group| group.root == *root));
        self.background
            .reports
            .retain(|root, _| groups.iter().any(|group| group.root == *root));
        let pause = |group: &Group| {
            let has_errors = evaluated.contains(&group.root)
                && self.background.reports[&group.root]
                    .errors
                    .iter()
                    .any(Diagnostic::is_error);
            if has_errors { ERROR_PAUSE } else { LINT_PAUSE }
        };
        self.background.unlinted = groups
            .iter()
            .map(|group| (group.clone(), pause(group)))
            .collect();
        self.background.unlinted.sort_by_key(|&(_, pause)| pause);
        self.background.groups = groups;
        self.keep_latest_loaded();
        self.publish_other_files();
        if std::mem::take(&mut self.background.needs_refresh) || files.len() > 1 {
            for what in self.client.refreshes() {
                self.outbox.send(Outgoing::Refresh(what));
            }
        }
    }

    /// Evaluates `root`, which `file` is shown in, so that requests about it are answered at once.
    fn load(&self, root: &Root, file: File) {
        let _progress = (!self.workspace.db().is_loaded(root))
            .then(|| self.outbox.progress("Evaluating TableGen"));
        self.workspace.analysis(file);
    }

    /// Finds the errors of `root`, which `file` is shown in, and moves its last findings along.
    fn report(&mut self, root: &Root, file: File) {
        let report = RootReport {
            errors: self.workspace.root_diagnostics(file),
            lints: self.workspace.lint_diagnostics(root),
        };
        self.background.reports.insert(root.clone(), report);
    }

    /// Starts a group's lints.
    fn start_lints(&mut self, group: Group) {
        self.keep_latest_loaded();
        self.report(&group.root, group.files[0]);
        let interrupt = Arc::<AtomicBool>::default();
        self.background.linting = Some(interrupt.clone());
        let mut workspace = self.workspace.clone();
        let queue = self.queue.clone();
        let started = worker::spawn("lints", move || {
            for stage in Stage::ALL {
                let start = Instant::now();
                let outcome = guarded(&interrupt, || workspace.lint(&group.files, stage));
                let has_stopped = outcome.is_err();
                if !has_stopped {
                    log_time(
                        format_args!("linting {} ({stage:?})", group.root.path.display()),
                        start,
                    );
                }
                let run = LintRun {
                    group: group.clone(),
                    interrupt: interrupt.clone(),
                };
                queue.push(move |state| state.take_findings(&run, stage, outcome));
                if has_stopped {
                    break;
                }
            }
        });
        if let Err(error) = started {
            tracing::error!("cannot start a thread: {error}");
            self.background.give_up();
        }
    }

    /// Publishes what one stage of the lints has found.
    fn take_findings(
        &mut self,
        run: &LintRun,
        stage: Stage,
        outcome: Result<Arc<Latest>, Stopped>,
    ) {
        // Lints that have been stopped were for another text.
        if !self
            .background
            .linting
            .as_ref()
            .is_some_and(|current| Arc::ptr_eq(current, &run.interrupt))
        {
            return;
        }
        let findings = match outcome {
            Ok(findings) => findings,
            Err(Stopped::Interrupted) => return self.background.stop_lints(),
            Err(Stopped::Panicked) => return self.recover(),
        };
        self.workspace.set_findings(&run.group.root, findings);
        let report = self
            .background
            .reports
            .entry(run.group.root.clone())
            .or_default();
        report.lints = self.workspace.lint_diagnostics(&run.group.root);
        if Stage::ALL.last() == Some(&stage) {
            self.background.linting = None;
            self.background.unlinted.remove(0);
        }
        self.publish_group(&run.group);
    }

    fn publish_group(&mut self, Group { root, files }: &Group) {
        for &file in files {
            self.publish_open(root, file);
        }
        self.publish_other_files();
    }

    /// Makes the root that is being worked in the last to make room for another.
    fn keep_latest_loaded(&mut self) {
        if let Some(latest) = self
            .background
            .groups
            .first()
            .filter(|group| self.workspace.db().is_loaded(&group.root))
        {
            self.workspace.view(latest.files[0]);
        }
    }

    fn publish_open(&mut self, root: &Root, file: File) {
        let db = self.workspace.db();
        let report = &self.background.reports[root];
        let own = |all: &[Diagnostic]| -> Vec<Diagnostic> {
            all.iter()
                .filter(|found| found.location.file == file)
                .cloned()
                .collect()
        };
        let mut all = own(&report.errors);
        // An error in a file that is open shows there, and a mark would only repeat it.
        let groups = self
            .background
            .groups
            .iter()
            .filter(|group| group.root == *root);
        let open: Vec<_> = groups.flat_map(|group| &group.files).collect();
        let unseen = report
            .for_any_file()
            .filter(|found| !open.contains(&&found.location.file));
        let unseen: Vec<_> = unseen.cloned().collect();
        all.extend(td_checks::include_marks(db, &db.walk(root), file, &unseen));
        all.extend(own(&report.lints));
        self.publish(file, all);
    }

    /// A file that is not shown in a root of its own gets what any evaluated root says of it.
    fn publish_other_files(&mut self) {
        let mut reports: Vec<_> = self.background.reports.iter().collect();
        reports.sort_by_key(|(root, _)| (&root.path, &root.defines));
        let mut all: Vec<_> = reports
            .iter()
            .flat_map(|(_, report)| report.for_any_file().cloned())
            .collect();
        let mut by_file: FxHashMap<_, _> = self
            .published
            .files()
            .map(|file| (file, Vec::new()))
            .collect();
        for document in self
            .documents
            .latest_first()
            .filter(|document| self.workspace.language(document.file) == Language::Settings)
        {
            all.extend(self.workspace.settings_diagnostics(document.file));
            by_file.entry(document.file).or_default();
        }
        let mut seen = rustc_hash::FxHashSet::default();
        for diagnostic in all.iter().filter(|&diagnostic| seen.insert(diagnostic)) {
            by_file
                .entry(diagnostic.location.file)
                .or_default()
                .push(diagnostic.clone());
        }
        for file in self.background.groups.iter().flat_map(|group| &group.files) {
            by_file.remove(file);
        }
        for (file, diagnostics) in by_file {
            self.publish(file, diagnostics);
        }
    }
}
