//! The mistakes that llvm-tblgen lets through. A lint is one file, and one line in [`LINTS`].

mod blame;
mod duplicate_field;
mod header_drift;
mod lane_budget;
mod latest;
mod levels;
mod operand_mismatch;
mod overlapping_bits;
mod overridden_let;
pub(crate) mod repeated_class;
pub(crate) mod scope;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod unknown_encoding_operand;
mod unknown_operand;
mod unused_class;
mod unused_template_argument;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Diagnostic, File, Interrupted, Location, Severity};
use td_project::{Found, Level};

use crate::Analysis;
use crate::refactor::edit::Edit;
use crate::refactor::kit::Page;
pub use latest::{latest, update};
use levels::Levels;
pub use levels::settings_problems;
use scope::Scope;

pub const LINTS: &[&Lint] = &[
    &header_drift::LINT,
    &overlapping_bits::LINT,
    &operand_mismatch::LINT,
    &unknown_operand::LINT,
    &unknown_encoding_operand::LINT,
    &lane_budget::LINT,
    &overridden_let::LINT,
    &duplicate_field::LINT,
    &unused_template_argument::LINT,
    &unused_class::LINT,
    &repeated_class::LINT,
];

/// How many related places a finding lists.
const MOST_RELATED: usize = 12;

type Findings = Result<Vec<Finding>, Interrupted>;

/// A lint's one declaration. The manual's entries are made from it.
pub struct Lint {
    pub code: &'static str,
    /// Unless the settings or a comment give another.
    pub level: Level,
    pub summary: &'static str,
    /// Markdown.
    pub details: &'static str,
    /// Source that the lint reports, after LLVM's classes have been declared.
    pub example: &'static str,
    /// It may also return findings outside the scope, and several at one place; the first is kept.
    check: fn(&mut Analysis, &Scope) -> Findings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub fixes: Vec<Fix>,
}

/// One replacement that mends a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub location: Location,
    /// None if it removes the statement there, with its comments.
    pub text: Option<String>,
}

impl Fix {
    /// The edit that it stands for.
    pub fn edit(&self, db: &td_eval::Database) -> Edit {
        let mut edit = Edit::default();
        match &self.text {
            Some(text) => edit.replace(self.location, text),
            None => Page::new(db, self.location.file).remove_statement(&mut edit, self.location.range),
        }
        edit
    }
}

impl Finding {
    fn new(location: Location, message: String) -> Finding {
        let diagnostic: Diagnostic = Diagnostic {
            kind: Default::default(),
            severity: Severity::Warning,
            code: "",
            message,
            location,
            related: Vec::new(),
        };
        Finding { diagnostic, fixes: Vec::new() }
    }

    /// A lesser case of its lint, which is a hint whatever the level.
    fn minor(mut self) -> Finding {
        self.diagnostic.severity = Severity::Hint;
        self
    }

    fn related(mut self, place: impl Into<Option<Location>>, label: impl Into<String>) -> Finding {
        let related: &mut Vec<(Location, String)> = &mut self.diagnostic.related;
        let is_new = |place: &Location| -> bool {
            *place != self.diagnostic.location && related.iter().all(|known| known.0 != *place)
        };
        let place: Option<Location> = place.into().filter(|_| related.len() < MOST_RELATED).filter(is_new);
        related.extend(place.map(|place| (place, label.into())));
        self
    }

    fn fix(mut self, title: String, place: impl Into<Option<Location>>, text: impl Into<String>) -> Finding {
        self.fixes.extend(place.into().map(|location| Fix { title, location, text: Some(text.into()) }));
        self
    }

    fn fix_by_removing(mut self, title: String, statement: Option<Location>) -> Finding {
        self.fixes.extend(statement.map(|location| Fix { title, location, text: None }));
        self
    }

    fn at_level(mut self, lint: &Lint, level: Level) -> Option<Finding> {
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

/// The findings in `files`, other than installed ones. None if the root, which was `found` in that
/// way, has errors or is a fragment: its records then say nothing reliable.
pub fn run(a: &mut Analysis, found: Found, files: &[File]) -> Result<Option<Vec<Finding>>, Interrupted> {
    a.session.run(a.db)?;
    if a.is_fragment(found) || a.session.diagnostics().iter().any(|found| found.severity == Severity::Error) {
        return Ok(None);
    }
    let scope: Scope = Scope::new(a, files);
    let levels: FxHashMap<File, Levels> = scope.files().map(|file| (file, Levels::of(a, file))).collect();
    let mut all: Vec<Finding> = levels.values().flat_map(Levels::problems).collect();
    for lint in LINTS.iter().filter(|lint| levels.values().any(|levels| levels.may_show(lint))) {
        a.session.check_interrupt()?;
        let mut seen: FxHashSet<Location> = FxHashSet::default();
        all.extend((lint.check)(a, &scope)?.into_iter().filter_map(|finding| {
            let Location { file, range }: Location = finding.diagnostic.location;
            let level: Level = levels.get(&file)?.at(lint, range.start());
            seen.insert(finding.diagnostic.location).then(|| finding.at_level(lint, level))?
        }));
    }
    all.sort_by_key(|finding| finding.diagnostic.location.range.start());
    Ok(Some(all))
}
