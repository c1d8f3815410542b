//! An edit with what it sets out to change.

use std::cell::LazyCell;
use std::path::PathBuf;

use td_checks::Askers;
use td_diff::{Change, Diff};
use td_eval::{Diagnostic, File, Snapshot};
use td_sema::{Analysis, Edit, Progress};
use td_syntax::{TextRange, TextSize};

use crate::proof::{self, Edited, Refused, Trial};

type Intent = dyn Fn(Change) -> bool + Send + Sync;
type Check = dyn Fn(&Analysis, &Snapshot, &Diff) -> Result<(), Refused> + Send + Sync;

/// An edit that is not proved yet.
pub struct Plan {
    /// The edit.
    pub edit: Edit,
    /// An empty file that it makes.
    pub creates: Option<PathBuf>,
    /// The error that it must remove.
    pub mends: Option<Diagnostic>,
    /// What is left for the user to do.
    pub note: Option<String>,
    /// It mends a finding.
    is_fix: bool,
    /// See [`Plan::unproved`].
    needs_proof: bool,
    /// Says whether the edit set out to make a change.
    intent: Box<Intent>,
    /// What must hold of the root before and after, and cannot be read off each change alone.
    check: Option<Box<Check>>,
    /// The keyword and the name of a statement that it adds, whose name was made up.
    made_up: Option<(&'static str, String)>,
}

impl Plan {
    /// An edit that may make the changes that `intent` picks, and no others.
    pub(crate) fn new(edit: Edit, intent: impl Fn(Change) -> bool + Send + Sync + 'static) -> Plan {
        Plan {
            edit,
            intent: Box::new(intent),
            is_fix: false,
            needs_proof: true,
            check: None,
            creates: None,
            mends: None,
            made_up: None,
            note: None,
        }
    }

    /// An edit that keeps every record and value, but for what `also` picks. Fields, ancestors and
    /// instances may come in another order, which decides nothing.
    pub(crate) fn keeping(
        edit: Edit,
        also: impl Fn(Change) -> bool + Send + Sync + 'static,
    ) -> Plan {
        Plan::new(edit, move |change| match change {
            Change::FieldOrder(_) | Change::AncestorOrder(_) => true,
            Change::Moved(item) => item
                .holder
                .as_record()
                .is_some_and(|record| record.is_instance()),
            _ => also(change),
        })
    }

    /// An edit that removes an error. What the error had spoilt changes, but no def may be lost.
    pub(crate) fn mending(edit: Edit, error: &Diagnostic) -> Plan {
        let loses_a_name =
            |change: Change| matches!(change, Change::Removed(item) if !item.is_anonymous);
        Plan::new(edit, move |change| !loses_a_name(change)).removing(error)
    }

    /// An edit that mends a finding. It is meant to change fields, but no def may be lost.
    pub(crate) fn fixing(edit: Edit) -> Plan {
        Plan {
            is_fix: true,
            ..Plan::new(edit, |change| !change.loses_a_def())
        }
    }

    /// An edit whose purpose is to have a file judged at all, so that the errors in it are no reason against it.
    pub(crate) fn unproved(edit: Edit) -> Plan {
        Plan {
            needs_proof: false,
            ..Plan::new(edit, |_| true)
        }
    }

    /// Makes an empty file, so there is nothing to prove.
    pub(crate) fn creating(path: PathBuf) -> Plan {
        Plan {
            creates: Some(path),
            ..Plan::unproved(Edit::default())
        }
    }

    pub(crate) fn checked(
        self,
        check: impl Fn(&Analysis, &Snapshot, &Diff) -> Result<(), Refused> + Send + Sync + 'static,
    ) -> Plan {
        Plan {
            check: Some(Box::new(check)),
            ..self
        }
    }

    pub(crate) fn removing(self, error: &Diagnostic) -> Plan {
        Plan {
            mends: Some(error.clone()),
            ..self
        }
    }

    /// Says that the name in the new `keyword name` is made up, for the user to rename.
    pub(crate) fn naming(self, keyword: &'static str, name: &str) -> Plan {
        Plan {
            made_up: Some((keyword, name.to_owned())),
            ..self
        }
    }

    /// Where the made-up name stands in `file` after the edit.
    pub fn new_name(&self, file: File) -> Option<TextRange> {
        let (keyword, name) = self.made_up.as_ref()?;
        let heading = format!("{keyword} {name}");
        self.edit
            .get(file)?
            .new_ranges()
            .find_map(|(replacement, range)| {
                let offset = replacement.text.find(&heading)? + heading.len() - name.len();
                Some(TextRange::at(
                    range.start() + TextSize::new(offset as u32),
                    TextSize::of(name),
                ))
            })
    }

    /// Evaluates the edit in the root of `analysis`, and then in every other that it touches.
    pub fn prove(&self, analysis: &Analysis, progress: Progress) -> Result<(), Refused> {
        if !self.needs_proof {
            return Ok(());
        }
        let edited = Edited::new(&self.edit);
        proof::in_touched_roots(analysis, &self.edit, progress, |analysis| {
            self.prove_in(analysis, &edited.trial(analysis)?)
        })?;
        Ok(())
    }

    fn prove_in(&self, analysis: &Analysis, trial: &Trial) -> Result<(), Refused> {
        trial.adds_no_error(analysis, &self.edit, self.mends.as_ref())?;
        let diff = proof::only_intended(
            td_diff::compare(&analysis.snapshot, &trial.snapshot),
            &self.intent,
        )?;
        if self.mends.is_none() {
            keeps_classes(analysis, &diff)?;
        }
        let changes_values = |change: &Change| {
            !change.is_of_class()
                && matches!(
                    change,
                    Change::Field(_) | Change::Added(_) | Change::Removed(_)
                )
        };
        if diff.changes.iter().any(changes_values) {
            trial.still_builds(analysis, &self.edit, self.is_fix)?;
        }
        self.check
            .as_ref()
            .map_or(Ok(()), |check| check(analysis, &trial.snapshot, &diff))
    }
}

/// Refuses to let a def join or leave a class that a generator or a table knows by name. No field shows that.
fn keeps_classes(analysis: &Analysis, diff: &Diff) -> Result<(), Refused> {
    let mut classes = td_sema::OrderedSet::default();
    for &change in diff.changes.iter().filter(|change| !change.is_of_class()) {
        match change {
            Change::Gained(pair, class) => classes.insert(pair.new.eval().text(class.name())),
            Change::Lost(pair, class) => classes.insert(pair.old.eval().text(class.name())),
            _ => continue,
        };
    }
    let askers = LazyCell::new(|| Askers::new(analysis));
    match classes
        .iter()
        .find_map(|class| askers.reason_for_members(class))
    {
        Some(reason) => Err(Refused(reason)),
        None => Ok(()),
    }
}
