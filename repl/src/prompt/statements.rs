//! Taking statements in, or leaving everything as it was.

use std::collections::HashSet;

use td_diff::RecordDigests;
use td_eval::{Diagnostic, DiagnosticKind, File, Severity, Unit, UnitId};
use td_sema::declarations::{Outlined, outline};
use td_sema::words::counted;
use td_syntax::SyntaxKind;

use super::Prompt;
use super::program::{Program, entry_file};
use super::redefine;
use crate::render;
use crate::reply::{Failure, Notice, Outcome, Reply};

/// A program that has been evaluated, with what is newly wrong in it.
struct Tried {
    program: Program,
    fresh: Vec<Diagnostic>,
}

impl Tried {
    fn failed(&self) -> bool {
        self.fresh.iter().any(Diagnostic::is_error)
    }
}

fn has_include(text: &str) -> bool {
    td_syntax::tokens(text).any(|token| token.kind == SyntaxKind::IncludeKw)
}

/// Whether an input has errors that a whole pass would only repeat. A name that exists may be meant to replace
/// another, a malformed text is explained from the whole program, and only a pass frees what a runaway has filled.
fn is_plainly_wrong(found: &[Diagnostic]) -> bool {
    let needs_a_pass = |own: &Diagnostic| {
        matches!(
            own.kind,
            DiagnosticKind::AlreadyDefined(_) | DiagnosticKind::Malformed
        ) || own.code == "limit"
    };
    found.iter().any(Diagnostic::is_error) && !found.iter().any(needs_a_pass)
}

impl Prompt {
    pub(super) fn enter(&mut self, text: &str) -> Outcome {
        let text = text.trim_end();
        let file = super::program::set_entry(self.workspace.db_mut(), self.program.count + 1, text);
        self.append(file, text)
            .unwrap_or_else(|| self.accept(self.program.with(text)))
    }

    /// Takes in or refuses an input that only adds to the program, at the cost of that input alone.
    /// None if it is not of that kind.
    fn append(&mut self, file: File, text: &str) -> Option<Outcome> {
        let fills_a_class = |statement: &Outlined| {
            statement.kind == SyntaxKind::Class
                && statement
                    .name
                    .is_some_and(|name| self.snapshot.class(&text[name]).is_some())
        };
        if outline(text).iter().any(fills_a_class) || has_include(text) {
            return None;
        }
        self.stale = true;
        let before = std::mem::replace(&mut self.snapshot, self.nothing.clone());
        // An error in a loaded file may excuse the names that the input lacks.
        let was_sound = !self.has_errors();
        let is_refused = |found: &[Diagnostic]| was_sound && is_plainly_wrong(found);
        let (snapshot, fresh) = before.append(self.db(), file, is_refused);
        self.snapshot = snapshot;
        if is_refused(&fresh) {
            self.stale = false;
            return Some(Err(self.refusal(&fresh, file)));
        }
        if fresh.iter().any(|found| found.severity != Severity::Note) {
            return None;
        }
        self.program.push(text);
        self.earlier.push(None);
        self.tell(&fresh);
        self.known.extend(fresh);
        self.stale = false;
        Some(Ok(self.made_by(file)))
    }

    /// An `if` is evaluated as soon as it is whole, so its `else` enters both again.
    pub(super) fn enter_else(&mut self, text: &str) -> Outcome {
        let last = self
            .program
            .last_entry()
            .cloned()
            .ok_or("this `else` follows no `if`")?;
        let mut joined = self.program.clone();
        joined
            .entries
            .insert(joined.count, format!("{last}\n{}", text.trim_end()).into());
        self.accept(joined)
    }

    fn accept(&mut self, longer: Program) -> Outcome {
        // Until the input is accepted, the session holds something other than the program.
        self.stale = true;
        let outcome = self.take_in(longer);
        if matches!(outcome, Err(Failure::Errors(_))) {
            // If this is interrupted, the next input takes it up again.
            _ = self.catch_up();
        }
        outcome
    }

    fn take_in(&mut self, longer: Program) -> Outcome {
        let file = entry_file(self.db(), longer.count);
        let appended = self.attempt(longer)?;
        let tried = self.replace_namesakes(appended, file)?;
        if tried.failed() {
            return Err(self.refusal(&tried.fresh, file));
        }
        self.earlier
            .push(Some(std::mem::replace(&mut self.program, tried.program)));
        self.known = self.diagnostics();
        self.stale = false;
        self.tell(&tried.fresh);
        Ok(self.made_by(file))
    }

    fn attempt(&mut self, program: Program) -> Result<Tried, Failure> {
        let may_include = program.last_entry().is_some_and(|text| has_include(text));
        self.run_program(&program, may_include)?;
        let fresh = Diagnostic::new_among(self.known.iter(), self.diagnostics()).collect();
        Ok(Tried { program, fresh })
    }

    fn replace_namesakes(&mut self, appended: Tried, file: File) -> Result<Tried, Failure> {
        let mut names = redefine::clashes(&self.snapshot, file, &appended.fresh);
        names.extend(redefine::filled_classes(&self.snapshot, file));
        if names.is_empty() {
            return Ok(appended);
        }
        let (replaced, note) = self.replace(&appended.program, file, names)?;
        if replaced.failed() && !appended.failed() {
            return self.attempt(appended.program);
        }
        if let Some(note) = note.filter(|_| !replaced.failed()) {
            self.note(note);
        }
        Ok(replaced)
    }

    /// Puts the last input of `longer` in the place of whatever holds `names`, and says what that did.
    fn replace(
        &mut self,
        longer: &Program,
        file: File,
        mut names: Vec<(String, Unit)>,
    ) -> Result<(Tried, Option<String>), Failure> {
        let mut count = 0;
        loop {
            self.attempt(self.program.clone())?;
            let olds = self.holders(&names)?;
            if olds.is_empty() {
                // The input clashes only with itself.
                return Ok((self.attempt(longer.clone())?, None));
            }
            let unchanged = olds.iter().map(|old| old.first_touched).min().unwrap_or(0);
            let before = RecordDigests::of(&self.snapshot, unchanged);
            let tried = self.first_that_fits(self.arrangements(longer, &olds), file)?;
            // Many clashes of one statement are reported as one, so more may show only now.
            let more = redefine::clashes(&self.snapshot, file, &tried.fresh);
            if more.is_empty() || std::mem::replace(&mut count, olds.len()) == olds.len() {
                let gone: Vec<_> = olds.iter().map(|old| old.description.as_str()).collect();
                let effect = before.changes_to(&RecordDigests::of(&self.snapshot, unchanged));
                return Ok((
                    tried,
                    Some(format!("replaced {}: {effect}", gone.join(", "))),
                ));
            }
            names.extend(more);
        }
    }

    /// The first program in which the input itself has no error, or else the one in which it has the fewest.
    fn first_that_fits(&mut self, programs: Vec<Program>, file: File) -> Result<Tried, Failure> {
        let mut failed = Vec::new();
        for program in programs {
            let tried = self.attempt(program)?;
            let own = tried
                .fresh
                .iter()
                .filter(|found| found.is_error() && found.location.file == file);
            match own.count() {
                0 => return Ok(tried),
                errors => failed.push((errors, tried.program)),
            }
        }
        let best = failed.into_iter().min_by_key(|&(errors, _)| errors);
        self.attempt(best.ok_or("there is no place for this statement")?.1)
    }

    fn refusal(&self, fresh: &[Diagnostic], file: File) -> Failure {
        let shown = fresh.iter().take(super::MOST_ERRORS);
        let mut notices: Vec<_> = shown
            .map(|found| Notice::located(self.db(), found))
            .collect();
        let elsewhere = fresh
            .iter()
            .filter(|found| found.is_error() && found.location.file != file)
            .count();
        if elsewhere > 0 {
            let message = format!(
                "this input would cause {} elsewhere, so nothing was changed",
                counted(elsewhere, "error")
            );
            notices.push(Notice::plain("note", &message));
        }
        Failure::Errors(notices)
    }

    /// The records that an input's own statements made, after a count of what it included.
    fn made_by(&self, file: File) -> Reply {
        let own: Vec<_> = self
            .snapshot
            .units_in(file)
            .flat_map(|unit| self.snapshot.records_of(unit.id))
            .collect();
        let mut reply = render::records(&own, self.wants_json);
        if self
            .snapshot
            .walk()
            .inclusion_of(file)
            .is_some_and(|inclusion| !inclusion.includes.is_empty())
        {
            let walk = self.snapshot.walk();
            let inside: HashSet<_> = walk
                .files()
                .filter(|&other| {
                    walk.includes_leading_to(other)
                        .iter()
                        .any(|include| include.file == file)
                })
                .collect();
            let is_included = |id: UnitId| {
                self.snapshot
                    .unit(id)
                    .is_some_and(|unit| unit.file != file && inside.contains(&unit.file))
            };
            let records = self
                .snapshot
                .records()
                .filter(|record| is_included(record.unit()))
                .count();
            let classes = self
                .snapshot
                .classes()
                .filter(|class| is_included(class.signature.site.unit))
                .count();
            let line = format!(
                "// included {} and {}\n",
                counted(records, "record"),
                counted(classes, "class")
            );
            reply.text.insert_str(0, &line);
            if let Some(brief) = &mut reply.brief {
                brief.insert_str(0, &line);
            }
            if let Some(json) = &mut reply.json {
                json["included"] = serde_json::json!({ "records": records, "classes": classes });
            }
        }
        reply
    }
}
