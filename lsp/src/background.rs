//! What the worker does when nothing is queued: errors, then lints, a look at the disk, and tidying up.
//! Any of it stops when work arrives, and the statements evaluated by then are kept.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use td_eval::{Diagnostic, File, Interrupted};
use td_ide::lints;
use td_project::Found;
use tower_lsp_server::gen_lsp_types as lsp;

use crate::client::{Outgoing, Progress};
use crate::state::State;

/// Neovim does not watch files for a server, so the server looks for itself.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// A pause after which nobody is likely to wait for the root to be evaluated afresh.
const LONG_PAUSE: Duration = Duration::from_secs(3);
/// Lints wait for this pause in typing.
const LINT_PAUSE: Duration = Duration::from_millis(150);
/// More than this in one file help nobody, and slow the editor down.
const MOST_PER_FILE: usize = 500;

pub struct Background {
    /// Some text has changed since the diagnostics were published.
    stale: bool,
    /// Something other than the buffer being typed in has changed, which clients do not ask again for.
    needs_refresh: bool,
    last_change: Instant,
    next_poll: Instant,
    /// The latest findings of each root that an open file is shown in.
    by_root: BTreeMap<PathBuf, Vec<Diagnostic>>,
    /// The open files whose lints have yet to be run for this version, by root; the last goes first.
    unlinted: Vec<(PathBuf, Vec<File>)>,
    published: FxHashMap<lsp::Uri, (Option<i32>, Vec<lsp::Diagnostic>)>,
}

impl Background {
    pub fn new() -> Background {
        let now: Instant = Instant::now();
        Background {
            stale: false,
            needs_refresh: false,
            last_change: now,
            next_poll: now,
            by_root: BTreeMap::new(),
            unlinted: Vec::new(),
            published: FxHashMap::default(),
        }
    }

    pub fn edited(&mut self) {
        (self.stale, self.last_change) = (true, Instant::now());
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

    /// How long the worker may wait for queued work.
    pub fn patience(&self) -> Duration {
        let next: Instant = self.lints_due().unwrap_or(self.next_poll);
        if self.stale { Duration::ZERO } else { next.saturating_duration_since(Instant::now()) }
    }

    fn lints_due(&self) -> Option<Instant> {
        (!self.unlinted.is_empty()).then(|| self.last_change + LINT_PAUSE)
    }

    fn lint_later(&mut self, root: &PathBuf, file: File) {
        match self.unlinted.iter_mut().find(|(known, _)| known == root) {
            Some((_, files)) => files.push(file),
            None => self.unlinted.insert(0, (root.clone(), vec![file])),
        }
    }
}

impl State {
    pub fn work_in_background(&mut self) {
        if self.background.stale {
            self.background.stale = self.diagnose().is_err();
            return;
        }
        if let Some((root, files)) = self.background.unlinted.pop() {
            if self.lint(&root, &files).is_err() {
                self.background.unlinted.push((root, files));
            }
            return;
        }
        self.background.next_poll = Instant::now() + POLL_INTERVAL;
        if self.workspace.poll() {
            self.background.changed_elsewhere();
        } else if self.background.last_change.elapsed() > LONG_PAUSE
            && self.workspace.each_loaded(|a| a.session.collect_garbage()).contains(&true)
        {
            self.background.stale = true;
        }
    }

    /// Evaluates the root of each open file, that of the last one touched first.
    fn diagnose(&mut self) -> Result<(), Interrupted> {
        let open: Vec<File> = self
            .documents
            .latest_first()
            .map(|document| document.file)
            .filter(|&file| !self.workspace.is_settings(file))
            .collect();
        let mut shown_in: FxHashMap<File, PathBuf> = FxHashMap::default();
        let mut done: Vec<PathBuf> = Vec::new();
        self.background.unlinted.clear();
        for (position, &file) in open.iter().enumerate() {
            // Bringing back a root that had to make room would only push out another.
            if let Some(root) = self.workspace.unloaded_root(file).filter(|_| position > 0) {
                shown_in.insert(file, root);
                continue;
            }
            let _progress: Option<Progress> =
                self.workspace.is_cold(file).then(|| self.outbox.progress("Evaluating TableGen"));
            let root: PathBuf = self.workspace.choice(file).root.path;
            if !done.contains(&root) {
                let diagnostics: Vec<Diagnostic> = self.workspace.root_diagnostics(file)?;
                self.background.by_root.insert(root.clone(), diagnostics);
                done.push(root.clone());
            }
            self.publish_open(&root, file);
            self.background.lint_later(&root, file);
            shown_in.insert(file, root);
        }
        open.first().into_iter().for_each(|&latest| _ = self.workspace.choice(latest));
        self.background.by_root.retain(|root, _| shown_in.values().any(|used| used == root));
        self.publish_other_files(&shown_in, &done);
        if std::mem::take(&mut self.background.needs_refresh) || open.len() > 1 {
            self.client.refreshes().for_each(|what| self.outbox.send(Outgoing::Refresh(what)));
        }
        Ok(())
    }

    /// Runs the lints for the open files of one root, and publishes them with that version's errors.
    fn lint(&mut self, root: &PathBuf, files: &[File]) -> Result<(), Interrupted> {
        let found: Found = self.workspace.choice(files[0]).found;
        lints::update(&mut self.workspace.analysis(files[0]), found, files)?;
        files.iter().for_each(|&file| self.publish_open(root, file));
        // The root that is being worked in must stay the last to make room.
        let latest: Option<File> = self.documents.latest_first().map(|document| document.file).next();
        latest
            .filter(|&file| !self.workspace.is_cold(file))
            .into_iter()
            .for_each(|file| _ = self.workspace.choice(file));
        Ok(())
    }

    /// Until the lints have run again, their findings in unchanged statements stay, so that nothing flickers.
    fn publish_open(&mut self, root: &PathBuf, file: File) {
        let errors = self.background.by_root.get(root).into_iter().flatten();
        let errors = errors.filter(|error| error.location.file == file).cloned();
        let findings = lints::latest(&self.workspace.analysis(file), file).into_iter().map(|found| found.diagnostic);
        self.publish(file, errors.chain(findings).collect());
    }

    /// A file that is not shown in a root of its own gets what any evaluated root says of it.
    fn publish_other_files(&mut self, shown_in: &FxHashMap<File, PathBuf>, evaluated: &[PathBuf]) {
        let mut by_file: FxHashMap<File, Vec<Diagnostic>> = FxHashMap::default();
        let settings = self
            .documents
            .latest_first()
            .map(|document| document.file)
            .filter(|&file| self.workspace.is_settings(file));
        let settings: Vec<Diagnostic> = settings.flat_map(|file| self.workspace.settings_diagnostics(file)).collect();
        for diagnostic in evaluated.iter().flat_map(|root| &self.background.by_root[root]).chain(&settings) {
            let listed: &mut Vec<Diagnostic> = by_file.entry(diagnostic.location.file).or_default();
            if listed.len() < MOST_PER_FILE && !listed.contains(diagnostic) {
                listed.push(diagnostic.clone());
            }
        }
        let wanted: Vec<lsp::Uri> = by_file
            .keys()
            .filter_map(|&file| self.uri(file))
            .chain(self.documents.latest_first().map(|open| open.uri.clone()))
            .collect();
        for (uri, _) in self.background.published.extract_if(|uri, _| !wanted.contains(uri)) {
            self.outbox.send(Outgoing::Diagnostics(lsp::PublishDiagnosticsParams {
                uri,
                version: None,
                diagnostics: Vec::new(),
            }));
        }
        self.documents.latest_first().for_each(|document| _ = by_file.entry(document.file).or_default());
        by_file
            .into_iter()
            .filter(|(file, _)| !shown_in.contains_key(file))
            .for_each(|(file, diagnostics)| self.publish(file, diagnostics));
    }

    /// Sends all of a file's diagnostics for its current version, unless the client has just these.
    fn publish(&mut self, file: File, mut diagnostics: Vec<Diagnostic>) {
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
        let diagnostics: Vec<lsp::Diagnostic> =
            diagnostics.iter().take(MOST_PER_FILE).map(|diagnostic| self.diagnostic(diagnostic)).collect();
        let open = self.documents.latest_first().filter(|document| document.file == file);
        let mut addresses: Vec<(lsp::Uri, Option<i32>)> =
            open.map(|document| (document.uri.clone(), Some(document.version))).collect();
        addresses.extend(self.uri(file).filter(|_| addresses.is_empty()).map(|uri| (uri, None)));
        for (uri, version) in addresses {
            let news: (Option<i32>, Vec<lsp::Diagnostic>) = (version, diagnostics.clone());
            if self.background.published.insert(uri.clone(), news.clone()).as_ref() != Some(&news) {
                self.outbox.send(Outgoing::Diagnostics(lsp::PublishDiagnosticsParams {
                    uri,
                    version,
                    diagnostics: news.1,
                }));
            }
        }
    }
}
