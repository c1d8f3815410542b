//! The errors to show for a root.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use td_eval::{Database, Diagnostic, DiagnosticKind, File, Location, Severity, Walk};
use td_project::RootReason;
use td_sema::{Analysis, OrderedMap, includes, place_label};

use crate::settings_problems;

/// With this many unknown names, a file that nothing includes is taken for part of a missing root.
const UNKNOWN_IN_A_FRAGMENT: usize = 5;
/// One that has includes of its own is more likely a root with mistakes. It takes more names, and a
/// build that evidently leaves it alone.
const UNKNOWN_DESPITE_INCLUDES: usize = 20;
/// How many of an included file's errors the mark at its `include` points to.
const ERRORS_AT_AN_INCLUDE: usize = 5;

/// For how many unknown names other files are searched.
const NAMES_SOUGHT: usize = 8;

/// What evaluating a root reports, in any of its files, and what is wrong with its settings.
pub fn errors(analysis: &Analysis, found: RootReason) -> Vec<Diagnostic> {
    let Analysis {
        db,
        project,
        snapshot,
    } = analysis;
    let mut all = project.diagnostics(db, snapshot);
    if is_fragment(analysis, found) {
        all.retain(|diagnostic| {
            matches!(
                diagnostic.kind,
                DiagnosticKind::Malformed | DiagnosticKind::MissingInclude(_)
            )
        });
        all.push(fragment_notice(analysis));
    }
    name_missing_includes(analysis, &mut all);
    all.extend(settings_problems(
        project.settings(db, analysis.root_file()),
    ));
    all
}

/// Where a file that the root could include defines an unknown name, says that instead of guessing at a misspelling.
fn name_missing_includes(analysis: &Analysis, errors: &mut [Diagnostic]) {
    let includer = LazyCell::new(|| includes::place_for_part(&analysis.view()));
    let mut includable = FxHashMap::default();
    for error in errors
        .iter_mut()
        .filter(|error| error.code == "unknown-name")
        .take(NAMES_SOUGHT)
    {
        let DiagnosticKind::Unknown(unknown) = &error.kind else {
            continue;
        };
        if unknown.defined_later.is_some() || unknown.is_computed {
            continue;
        }
        let near = error.location.file;
        if let Some(include) = *includer {
            let includer = analysis.db.name(include.file);
            error.message = format!(
                "{}; no root includes this file yet, so include it from {}",
                unknown.plain_message, includer
            );
            continue;
        }
        let files = includable
            .entry(near)
            .or_insert_with(|| includes::includable(&analysis.view(), near));
        if let Some(file) = files.iter().find(|file| {
            (file.is_public || file.is_beside) && file.declares(analysis.db, &unknown.name)
        }) {
            error.message = format!(
                "{}; it is in `{}`, which is not included",
                unknown.plain_message, file.written
            );
        }
    }
}

/// Whether the root is only a part of one that could not be found, so that its names mean nothing.
pub fn is_fragment(analysis: &Analysis, found: RootReason) -> bool {
    let walk = analysis.snapshot.walk();
    if !matches!(found, RootReason::Unincluded | RootReason::Includer)
        || walk.missing().next().is_some()
    {
        return false;
    }
    let unknown = analysis.snapshot.unknown_names();
    if walk.inclusions.len() == 1 {
        return unknown >= UNKNOWN_IN_A_FRAGMENT;
    }
    unknown >= UNKNOWN_DESPITE_INCLUDES
        && analysis
            .project
            .is_left_out_of_build(analysis.db, analysis.root_file())
}

fn fragment_notice(analysis: &Analysis) -> Diagnostic {
    let file = analysis.root_file();
    let mut message = format!(
        "this file uses {} names that it does not define, and no root was found that includes it, \
         so only its syntax is checked; include it from a root, or name that root in tablegen.toml",
        analysis.snapshot.unknown_names()
    );
    if let Err(cut_short) = analysis.project.relatives(analysis.db, file) {
        message += &format!(". {cut_short}");
    }
    let location = Location {
        file,
        range: analysis.db.text(file).line(0),
    };
    Diagnostic::new(Severity::Warning, "no-root", location, message)
}

/// An error at each `include` in `file` that brings in files with `errors`, since those may not be open.
pub fn include_marks(
    db: &Database,
    walk: &Walk,
    file: File,
    errors: &[Diagnostic],
) -> Vec<Diagnostic> {
    let mut through = FxHashMap::default();
    let mut by_include = OrderedMap::<Location, Vec<&Diagnostic>>::default();
    for error in errors
        .iter()
        .filter(|error| error.is_error() && error.location.file != file)
    {
        let include = through.entry(error.location.file).or_insert_with(|| {
            walk.includes_leading_to(error.location.file)
                .into_iter()
                .find(|include| include.file == file)
        });
        if let Some(include) = *include {
            by_include.entry(include).or_default().push(error);
        }
    }
    let mut marks = Vec::new();
    for (location, errors) in by_include {
        let first = errors[0];
        let what = match errors.len() {
            1 => "error in an included file,".to_owned(),
            count => format!("{count} errors in included files, the first"),
        };
        let message = format!(
            "{what} at {}: {}",
            place_label(db, first.location),
            first.message
        );
        let mut mark = Diagnostic::new(Severity::Error, "included-error", location, message);
        for error in errors.iter().take(ERRORS_AT_AN_INCLUDE) {
            mark.related.push((error.location, error.message.clone()));
        }
        marks.push(mark);
    }
    marks.sort_by_key(|mark| mark.location.range.start());
    marks
}
