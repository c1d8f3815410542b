//! Following files as they are saved, and the values that are watched.

use td_diff::RecordDigests;
use td_eval::{File, Unit};
use td_sema::words::counted;

use super::Prompt;
use crate::render;
use crate::reply::{Failure, Reply};

/// How many of the saved files are named.
const MOST_FILES: usize = 3;

pub struct Watch {
    pub expression: String,
    /// Its value as it was last printed, or why it had none.
    pub shown: String,
}

impl Prompt {
    /// Brings the session up to date, also after an evaluation that was stopped.
    pub fn refresh(&mut self) -> Result<(), Failure> {
        self.look_for_saves()?;
        if self.stale { self.catch_up() } else { Ok(()) }
    }

    /// Takes in the files that were saved, with one line on what that changed.
    pub fn look_for_saves(&mut self) -> Result<(), Failure> {
        let mut saved = self.workspace.db_mut().poll(td_eval::Poll::Quick);
        let cut_files = self.overlays.saved(self.db(), &self.program);
        if saved.is_empty() && cut_files.is_empty() {
            return Ok(());
        }
        self.interrupt
            .store(false, std::sync::atomic::Ordering::Relaxed);
        // A file may have been touched and not changed.
        saved.retain(|&file| {
            self.snapshot
                .walk()
                .inclusion_of(file)
                .is_some_and(|read| read.text != self.db().text(file))
        });
        saved.extend(cut_files);
        if saved.is_empty() {
            return self.catch_up();
        }
        let unchanged = self.statements_before(&saved);
        // The session still holds the records of the old text, unless an input or Ctrl-C left it behind.
        let was_current = !std::mem::replace(&mut self.stale, true);
        let before = was_current.then(|| self.digests(unchanged));
        self.catch_up()?;
        let mut effects = Vec::new();
        if let Some(before) = before {
            let after = self.digests(unchanged);
            effects.push(before.changes_to(&after));
            self.last_digests = Some(((self.snapshot.generation(), unchanged), after));
        }
        let errors = self.known.iter().filter(|found| found.is_error()).count();
        if errors > 0 || effects.is_empty() {
            effects.push(counted(errors, "error"));
        }
        let masked = self
            .program
            .cuts
            .iter()
            .filter(|cut| saved.contains(&cut.file));
        effects.extend(masked.map(|cut| format!("`{}` is still replaced by an input", cut.key)));
        let name = |&file: &File| self.db().name(file).to_string();
        let mut names: Vec<_> = saved.iter().map(name).collect();
        names.sort();
        self.note(format!(
            "reloaded {}: {}",
            td_sema::words::some_of(&names, MOST_FILES),
            effects.join("; ")
        ));
        Ok(())
    }

    pub fn has_errors(&self) -> bool {
        self.known.iter().any(td_eval::Diagnostic::is_error)
    }

    /// The same file is often saved again, and then the last digests still hold.
    fn digests(&mut self, unchanged: usize) -> RecordDigests {
        let kept = self
            .last_digests
            .take()
            .filter(|(key, _)| *key == (self.snapshot.generation(), unchanged));
        kept.map_or_else(
            || RecordDigests::of(&self.snapshot, unchanged),
            |(_, digests)| digests,
        )
    }

    /// How many statements are taken before any of these files is read.
    fn statements_before(&self, files: &[File]) -> usize {
        let reads = self
            .snapshot
            .walk()
            .inclusions
            .iter()
            .filter(|read| files.contains(&read.variant.file));
        let includes: Vec<_> = reads.map(|read| read.included_at).collect();
        let is_reached = |unit: &Unit| {
            includes.iter().any(|place| {
                place.is_none_or(|place| {
                    place.file == unit.file && unit.range().contains_range(place.range)
                })
            })
        };
        self.snapshot.units().position(is_reached).unwrap_or(0)
    }

    /// The watched expressions whose values are no longer those last printed.
    pub fn changed_watches(&mut self) -> Vec<Reply> {
        if self.stale {
            return Vec::new();
        }
        let mut watches = std::mem::take(&mut self.watches);
        let changed: Vec<_> = watches
            .iter_mut()
            .filter_map(|watch| self.look_at(watch))
            .collect();
        self.watches = watches;
        changed
    }

    /// The watch's value, if that has changed.
    pub fn look_at(&mut self, watch: &mut Watch) -> Option<Reply> {
        let told = self.notices.len();
        let value = match self.stoppable(|prompt| prompt.evaluate(&watch.expression, None)) {
            Ok(value) => render::value(&self.snapshot, value),
            Err(Failure::Errors(errors)) => {
                let message = errors
                    .first()
                    .and_then(|error| error.json["message"].as_str())
                    .unwrap_or_default();
                Reply::text(format!("?  // {message}"))
                    .with_json(serde_json::json!({ "error": message }))
            }
            Err(_) => return None,
        };
        self.notices.truncate(told);
        if watch.shown == value.text {
            return None;
        }
        let mut json = value.json.unwrap_or_default();
        json["watch"] = watch.expression.as_str().into();
        watch.shown = value.text;
        Some(Reply::source(format!("{} = {}", watch.expression, watch.shown)).with_json(json))
    }
}
