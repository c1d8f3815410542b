//! A diagnostic with the ways to mend it.

use td_eval::{Diagnostic, DiagnosticKind, Location, Severity};
use td_project::Level;
use td_sema::{Analysis, Edit, includes};

use crate::Lint;

/// How many related places a finding lists.
pub(crate) const MOST_RELATED: usize = 12;
/// About how many bytes of source a message quotes.
pub(crate) const LONGEST_QUOTE: usize = 40;

/// One thing that a check has found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What the user is told.
    pub diagnostic: Diagnostic,
    /// The edits that would mend it, each on its own.
    pub fixes: Vec<Fix>,
    /// A generator that the build runs would stop at it.
    pub is_refused: bool,
}

/// One replacement that mends a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// Its entry in the editor's menu.
    pub title: String,
    /// What it replaces.
    pub location: Location,
    /// None if it removes the statement there, with its comments.
    pub text: Option<String>,
    /// A name in that text, whose file is included too if the root lacks it.
    pub needs: Option<String>,
}

impl Fix {
    /// The edit that it stands for.
    pub fn edit(&self, analysis: &Analysis) -> Edit {
        let Location { file, range } = self.location;
        let mut edit = Edit::default();
        match &self.text {
            Some(text) => edit.replace(self.location, text),
            None => analysis
                .layout(file)
                .remove_statement(edit.in_file(file), range),
        }
        if let Some(name) = self
            .needs
            .as_ref()
            .filter(|name| analysis.snapshot.record(name).is_none())
            && let Some(home) = includes::includable(&analysis.view(), file)
                .iter()
                .find(|home| home.declares(analysis.db, name))
        {
            includes::add(&analysis.view(), file, &home.written, edit.in_file(file));
        }
        edit
    }
}

impl Finding {
    pub(crate) fn new(location: Location, message: String) -> Finding {
        Finding {
            diagnostic: Diagnostic::new(Severity::Warning, "", location, message),
            fixes: Vec::new(),
            is_refused: false,
        }
    }

    pub(crate) fn of_kind(self, kind: DiagnosticKind) -> Finding {
        Finding {
            diagnostic: self.diagnostic.of_kind(kind),
            ..self
        }
    }

    /// Makes it a hint whatever the level, for a lesser case of its lint.
    pub(crate) fn make_minor(&mut self) {
        self.diagnostic.severity = Severity::Hint;
    }

    /// Adds a related place, unless it is listed already or the list is full.
    pub(crate) fn relate(&mut self, place: impl Into<Option<Location>>, label: impl Into<String>) {
        let Diagnostic {
            location, related, ..
        } = &mut self.diagnostic;
        let Some(place) = place.into() else { return };
        if place != *location
            && related.len() < MOST_RELATED
            && related.iter().all(|(known, _)| *known != place)
        {
            related.push((place, label.into()));
        }
    }

    /// Adds a fix that puts `text` at a place, if there is one.
    pub(crate) fn add_fix(
        &mut self,
        title: String,
        place: impl Into<Option<Location>>,
        text: impl Into<String>,
    ) {
        if let Some(location) = place.into() {
            self.fixes.push(Fix {
                title,
                location,
                text: Some(text.into()),
                needs: None,
            });
        }
    }

    /// The finding with its lint's code and the level that the user has chosen, or else the lint's
    /// own. That is an error only where the build would fail. None if the level is off.
    pub(crate) fn at_level(mut self, lint: &Lint, chosen: Option<Level>) -> Option<Finding> {
        let level = match (chosen, lint.level) {
            (Some(level), _) => level,
            (None, Level::Error) if !self.is_refused => Level::Warning,
            (None, level) => level,
        };
        self.diagnostic.code = lint.code;
        self.diagnostic.severity = match (level, self.diagnostic.severity) {
            (Level::Off, _) => return None,
            (Level::Hint, _) | (_, Severity::Hint) => Severity::Hint,
            (Level::Warning, _) => Severity::Warning,
            (Level::Error, _) => Severity::Error,
        };
        Some(self)
    }
}
