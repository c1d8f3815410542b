//! What the worker does when nothing is queued: errors, then lints, a look at the disk, and tidying up.
//! Any of it stops when work arrives, and the statements evaluated by then are kept.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use td_eval::{Diagnostic, File, Interrupted, Poll, Root, Severity};
use td_ide::{Workspace, lints};

use crate::client::Outgoing;
use crate::state::State;

/// Neovim does not watch files for a server, so the server looks for itself.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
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
struct Report {
    errors: Vec<Diagnostic>,
    lints: Vec<Diagnostic>,
    /// What they were found for, if the root may have to make room for others.
    fingerprint: Option<u64>,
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
    reports: FxHashMap<Root, Report>,
    /// The groups whose lints have yet to be run for this version, each with the pause that it waits for.
    unlinted: Vec<(Group, Duration)>,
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
        }
    }

    pub fn edited(&mut self) {
        self.stale = true;
        self.last_change = Instant::now();
    }

    pub fn changed_elsewhere(&mut self) {
        self.edited();
        self.needs_refresh = true;
    }

    /// After a fault, waits for the next change, so that it does not recur without end.
    pub fn give_up(&mut self) {
        self.stale = false;
        self.unlinted.clear();
    }

    /// Whether all diagnostics have been published for the texts as they are.
    #[cfg(test)]
    pub fn is_settled(&self) -> bool {
        !self.stale && self.unlinted.is_empty()
    }

    /// How long the worker may wait for queued work.
    pub fn patience(&self) -> Duration {
        let next = self.unlinted.first().map_or(self.next_poll, |&(_, pause)| self.last_change + pause);
        if self.stale { Duration::ZERO } else { next.saturating_duration_since(Instant::now()) }
    }
}

impl State {
    pub fn work_in_background(&mut self) {
        if self.background.stale {
            self.background.stale = self.diagnose().is_err();
            return;
        }
        if let Some((group, _)) = self.background.unlinted.first().cloned() {
            if self.finish(&group).is_ok() {
                self.background.unlinted.remove(0);
            }
            return;
        }
        self.background.next_poll = Instant::now() + POLL_INTERVAL;
        if !self.poll(Poll::Quick)
            && self.background.last_change.elapsed() > LONG_PAUSE
            && self.workspace.db().loaded_roots().iter().any(|root| self.workspace.db().session(root).collect_garbage())
        {
            self.background.stale = true;
        }
    }

    /// Publishes the errors of the root that is being worked in, and then of the others that are in memory.
    fn diagnose(&mut self) -> Result<(), Interrupted> {
        let open = self.documents.latest_first().map(|document| document.file);
        let files: Vec<File> = open.filter(|&file| !self.workspace.is_settings(file)).collect();
        let mut groups: Vec<Group> = Vec::new();
        let mut evaluated: Vec<Root> = Vec::new();
        for &file in &files {
            self.workspace.check_interrupt()?;
            let root = self.workspace.choice(file).root;
            if !evaluated.contains(&root) && (groups.is_empty() || self.workspace.is_loaded(&root)) {
                self.evaluate(&root, file)?;
                evaluated.push(root.clone());
            }
            if evaluated.contains(&root) {
                let findings = lints::latest(&self.workspace.analysis(file), file);
                self.publish_open(&root, file, findings.into_iter().map(|found| found.diagnostic).collect());
            }
            match groups.iter_mut().find(|group| group.root == root) {
                Some(group) => group.files.push(file),
                None => groups.push(Group { root, files: vec![file] }),
            }
        }
        self.background.reports.retain(|root, _| groups.iter().any(|group| group.root == *root));
        let pause = |group: &Group| {
            let is_error = |found: &Diagnostic| found.severity == Severity::Error;
            let has_errors =
                evaluated.contains(&group.root) && self.background.reports[&group.root].errors.iter().any(is_error);
            if has_errors { ERROR_PAUSE } else { LINT_PAUSE }
        };
        self.background.unlinted = groups.iter().map(|group| (group.clone(), pause(group))).collect();
        self.background.unlinted.sort_by_key(|&(_, pause)| pause);
        self.background.groups = groups;
        self.keep_latest_loaded();
        self.publish_other_files();
        if std::mem::take(&mut self.background.needs_refresh) || files.len() > 1 {
            for what in self.client.refreshes() {
                self.outbox.send(Outgoing::Refresh(what));
            }
        }
        Ok(())
    }

    /// Finds the errors of `root`, which `file` is shown in.
    fn evaluate(&mut self, root: &Root, file: File) -> Result<(), Interrupted> {
        let _progress = (!self.workspace.is_loaded(root)).then(|| self.outbox.progress("Evaluating TableGen"));
        let errors = self.workspace.root_diagnostics(file)?;
        self.background.reports.insert(root.clone(), Report { errors, ..Report::default() });
        Ok(())
    }

    /// Publishes a group's errors and lints. A root that has made room for others is evaluated
    /// again only if something that it reads has changed.
    fn finish(&mut self, Group { root, files }: &Group) -> Result<(), Interrupted> {
        let mut sorted = files.clone();
        sorted.sort_by_key(|&file| self.workspace.db().path(file));
        let is_crowded = !Workspace::has_room_for(self.background.groups.len());
        let fingerprint = if is_crowded { Some(self.workspace.fingerprint(&sorted)?) } else { None };
        let known = self.background.reports.get(root).and_then(|report| report.fingerprint);
        if fingerprint.is_none() || known != fingerprint {
            self.keep_latest_loaded();
            self.evaluate(root, files[0])?;
            let found = self.workspace.choice(files[0]).found;
            let mut analysis = self.workspace.analysis(files[0]);
            lints::update(&mut analysis, found, files)?;
            let lints =
                files.iter().flat_map(|&file| lints::latest(&analysis, file)).map(|found| found.diagnostic).collect();
            let report = self.background.reports.entry(root.clone()).or_default();
            (report.lints, report.fingerprint) = (lints, fingerprint);
        }
        for &file in files {
            let lints = self.background.reports[root].lints.iter().filter(|found| found.location.file == file);
            self.publish_open(root, file, lints.cloned().collect());
        }
        self.publish_other_files();
        Ok(())
    }

    /// Makes the root that is being worked in the last to make room for another.
    fn keep_latest_loaded(&mut self) {
        if let Some(latest) = self.background.groups.first().filter(|group| self.workspace.is_loaded(&group.root)) {
            self.workspace.analysis(latest.files[0]);
        }
    }

    fn publish_open(&mut self, root: &Root, file: File, lints: Vec<Diagnostic>) {
        let db = self.workspace.db();
        let errors = &self.background.reports[root].errors;
        let mut all: Vec<Diagnostic> = errors.iter().filter(|error| error.location.file == file).cloned().collect();
        all.extend(td_ide::include_marks(db, &db.walk(root), file, errors));
        all.extend(lints);
        self.publish(file, all);
    }

    /// A file that is not shown in a root of its own gets what any evaluated root says of it.
    fn publish_other_files(&mut self) {
        let mut reports: Vec<(&Root, &Report)> = self.background.reports.iter().collect();
        reports.sort_by_key(|(root, _)| (&root.path, &root.defines));
        let mut all: Vec<Diagnostic> = reports.iter().flat_map(|(_, report)| report.errors.iter().cloned()).collect();
        let mut by_file: FxHashMap<File, Vec<Diagnostic>> =
            self.published.files().map(|file| (file, Vec::new())).collect();
        for document in self.documents.latest_first().filter(|document| self.workspace.is_settings(document.file)) {
            all.extend(self.workspace.settings_diagnostics(document.file));
            by_file.entry(document.file).or_default();
        }
        let mut seen = rustc_hash::FxHashSet::default();
        for diagnostic in all.iter().filter(|&diagnostic| seen.insert(diagnostic)) {
            by_file.entry(diagnostic.location.file).or_default().push(diagnostic.clone());
        }
        for file in self.background.groups.iter().flat_map(|group| &group.files) {
            by_file.remove(file);
        }
        for (file, diagnostics) in by_file {
            self.publish(file, diagnostics);
        }
    }
}
