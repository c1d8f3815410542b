//! The errors to show for a file.

use std::hash::BuildHasher;

use rustc_hash::FxHashMap;
use td_eval::{Database, Diagnostic, File, Interrupted, Location, Root, Severity, Walk};
use td_project::Found;

use super::Workspace;
use crate::Analysis;
use crate::doc::place_label;

/// With this many unknown names, a file that nothing includes is taken for part of a missing root.
const UNKNOWN_IN_A_FRAGMENT: usize = 5;
/// One that has includes of its own is more likely a root with mistakes. It takes more names, and a
/// build that evidently leaves it alone.
const UNKNOWN_DESPITE_INCLUDES: usize = 20;
/// How many of an included file's errors the mark at its `include` points to.
const ERRORS_AT_AN_INCLUDE: usize = 5;

impl Workspace {
    /// What evaluating the root of `file` reports, in any of its files, and what is wrong with its settings.
    pub fn root_diagnostics(&mut self, file: File) -> Result<Vec<Diagnostic>, Interrupted> {
        let choice = self.choice(file);
        let mut all = self.analysis(file).diagnostics(choice.found)?;
        all.extend(self.unsaved_includes(&choice.root));
        Ok(all)
    }

    /// The includes that lead to a buffer which the disk lacks, so that the build would not find it.
    fn unsaved_includes(&self, root: &Root) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for open in self.open.iter().filter(|open| !open.file.is_on_disk(&self.db)) {
            let Some(location) = self.db.walk(root).inclusion_of(open.file).and_then(|read| read.included_at) else {
                continue;
            };
            let (severity, state) = if open.was_on_disk {
                (Severity::Error, "has been deleted")
            } else {
                (Severity::Warning, "has never been saved")
            };
            let name = self.db.path(open.file).file_name().unwrap_or_default().display();
            let message =
                format!("`{name}` {state}, and is only in the editor; the build will not find it until you save it");
            found.push(Diagnostic {
                kind: Default::default(),
                severity,
                code: "include",
                message,
                location,
                related: Vec::new(),
            });
        }
        found
    }

    /// What is wrong in a `tablegen.toml`.
    pub fn settings_diagnostics(&self, file: File) -> Vec<Diagnostic> {
        crate::lints::settings_problems(self.project.settings(&self.db, file))
    }

    /// A number that stays the same while the errors and lints of `files`, which share a root, do.
    /// It spares evaluating a root again that is no longer in memory.
    pub fn fingerprint(&mut self, files: &[File]) -> Result<u64, Interrupted> {
        let choice = self.choice(files[0]);
        crate::interim(&self.db, |db| {
            let root = db.file(&choice.root.path);
            let mut read: Vec<File> = db.walk(&choice.root).files().collect();
            read.extend(self.project.headers(db, root));
            for &file in files.iter().chain([&root]) {
                read.extend(self.project.settings(db, file).file);
                read.extend(self.project.relatives(db, file).unwrap_or_default());
            }
            let versions: Vec<(u64, bool)> =
                read.iter().map(|file| (file.version_id(db), file.is_on_disk(db))).collect();
            let build = (self.project.generators(db, root), self.project.is_left_out_of_build(db, root));
            let settings = &self.project.settings(db, root).diagnostics;
            rustc_hash::FxBuildHasher.hash_one((&choice.root, choice.found, files, versions, build, settings))
        })
    }
}

/// An error at each `include` in `file` that brings in files with `errors`, since those may not be open.
pub fn include_marks(db: &Database, walk: &Walk, file: File, errors: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut through: FxHashMap<File, Option<Location>> = FxHashMap::default();
    let mut by_include: FxHashMap<Location, Vec<&Diagnostic>> = FxHashMap::default();
    for error in errors.iter().filter(|error| error.severity == Severity::Error && error.location.file != file) {
        let include = through.entry(error.location.file).or_insert_with(|| {
            walk.includes_leading_to(error.location.file).into_iter().find(|include| include.file == file)
        });
        if let Some(include) = *include {
            by_include.entry(include).or_default().push(error);
        }
    }
    let mut marks = Vec::new();
    for (location, errors) in by_include {
        let mut message =
            format!("error in an included file, at {}: {}", place_label(db, errors[0].location), errors[0].message);
        if errors.len() > 1 {
            message += &format!(" (and {} more)", errors.len() - 1);
        }
        let related =
            errors.iter().take(ERRORS_AT_AN_INCLUDE).map(|error| (error.location, error.message.clone())).collect();
        marks.push(Diagnostic {
            kind: Default::default(),
            severity: Severity::Error,
            code: "included-error",
            message,
            location,
            related,
        });
    }
    marks.sort_by_key(|mark| mark.location.range.start());
    marks
}

impl Analysis<'_> {
    /// The errors of this root, which was `found` in that way.
    pub fn diagnostics(&mut self, found: Found) -> Result<Vec<Diagnostic>, Interrupted> {
        self.session.run(self.db)?;
        let file = self.db.file(&self.session.root().path);
        let mut all = self.project.diagnostics(self.db, self.session);
        if self.is_fragment(found) {
            all.retain(|diagnostic| matches!(diagnostic.code, "syntax" | "directive" | "include" | "encoding"));
            all.push(self.fragment_notice(file));
        }
        all.extend(crate::lints::settings_problems(self.project.settings(self.db, file)));
        Ok(all)
    }

    /// Whether the root is only a part of one that could not be found, so that its names mean nothing.
    pub fn is_fragment(&self, found: Found) -> bool {
        let walk = self.session.walk();
        if !matches!(found, Found::Unincluded | Found::Includer) || walk.missing().next().is_some() {
            return false;
        }
        if walk.inclusions.len() == 1 {
            return self.session.unknown_names() >= UNKNOWN_IN_A_FRAGMENT;
        }
        self.session.unknown_names() >= UNKNOWN_DESPITE_INCLUDES
            && self.project.is_left_out_of_build(self.db, self.db.file(&self.session.root().path))
    }

    fn fragment_notice(&self, file: File) -> Diagnostic {
        let mut message = format!(
            "this file uses {} names that it does not define, and no root was found that includes it, so only its syntax is checked; \
             include it from a root, or name that root in tablegen.toml",
            self.session.unknown_names()
        );
        if let Err(cut_short) = self.project.relatives(self.db, file) {
            message += &format!(". {cut_short}");
        }
        let location = Location { file, range: self.db.text(file).line(0) };
        Diagnostic {
            kind: Default::default(),
            severity: Severity::Warning,
            code: "no-root",
            message,
            location,
            related: Vec::new(),
        }
    }
}
