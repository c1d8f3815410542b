//! All that the editor would show for some files, in every root that matters to them.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Diagnostic, File, Root, Severity};
use td_project::{Choice, CutShort, RootReason};
use td_sema::{Analysis, Progress, in_roots};

use crate::Workspace;

/// The roots to check `files` in: every root that the build evaluates them in, the roots among
/// them, and one more for each file that those leave out.
pub fn roots_for(workspace: &Workspace, files: &[File]) -> Result<Vec<Choice>, CutShort> {
    let db = workspace.db();
    let wanted: FxHashSet<_> = files.iter().collect();
    let mut choices = workspace.project().roots_of(db, files).complete()?;
    // Any other root may be a test that is meant to fail.
    choices.retain(|choice| {
        choice.found.is_declared() || wanted.contains(&db.file(&choice.root.path))
    });
    let mut covered = FxHashSet::default();
    for choice in &choices {
        covered.extend(db.walk(&choice.root).files());
    }
    for &file in files {
        if !covered.contains(&file) {
            let choice = workspace.project().root_to_load(db, file);
            covered.extend(db.walk(&choice.root).files());
            choices.push(choice);
        }
    }
    Ok(choices)
}

/// Each error and finding once, by file and place.
pub fn check(
    workspace: &Workspace,
    choices: &[Choice],
    files: &[File],
    progress: Progress,
) -> Vec<Diagnostic> {
    let db = workspace.db();
    let project = workspace.project();
    let roots: Vec<_> = choices.iter().map(|choice| choice.root.clone()).collect();
    let found: FxHashMap<_, _> = choices
        .iter()
        .map(|choice| (&choice.root, choice.found))
        .collect();
    let by_file = roots
        .iter()
        .map(|root| (db.file(&root.path), root))
        .collect();
    let files = files.iter().copied().collect();
    let in_each = in_roots(db, &roots, progress, |db, root| {
        in_root(
            &Analysis::of(db, project, root),
            found[root],
            &files,
            &by_file,
        )
    });
    let mut all = in_each.concat();
    let mut seen = FxHashSet::default();
    all.retain(|diagnostic| {
        // A lint at a template words itself after the records of each root.
        let is_lint = td_checks::LINTS
            .iter()
            .any(|lint| lint.code == diagnostic.code);
        seen.insert((
            diagnostic.location,
            diagnostic.code,
            (!is_lint).then(|| diagnostic.message.clone()),
        ))
    });
    all.sort_by_key(|diagnostic| {
        (
            db.path(diagnostic.location.file),
            diagnostic.location.range.start(),
            diagnostic.severity,
        )
    });
    all
}

fn in_root(
    analysis: &Analysis,
    found: RootReason,
    files: &FxHashSet<File>,
    roots: &FxHashMap<File, &Root>,
) -> Vec<Diagnostic> {
    let db = analysis.db;
    let mut all = td_checks::errors(analysis, found);
    // An error anywhere in the root is shown, since it spoils the files that were asked for.
    all.retain(|diagnostic| {
        let file = diagnostic.location.file;
        diagnostic.is_error()
            || files.contains(&file)
            || db.path(file).ends_with(td_project::SETTINGS_FILE)
    });
    // A file that could not be checked passes only if the build is known to leave it alone.
    for notice in all
        .iter_mut()
        .filter(|diagnostic| diagnostic.code == "no-root")
    {
        if !analysis
            .project
            .is_left_out_of_build(db, notice.location.file)
        {
            notice.severity = Severity::Error;
        }
    }
    // Where one root includes another, that one's files are linted there alone.
    let walk = analysis.snapshot.walk();
    let mut of_inner_roots = FxHashSet::default();
    for inner in walk
        .files()
        .filter_map(|file| roots.get(&file))
        .map(|root| db.walk(root))
    {
        if inner.inclusion_of(analysis.root_file()).is_none() {
            of_inner_roots.extend(inner.files());
        }
    }
    let linted: Vec<_> = walk
        .files()
        .filter(|file| files.contains(file) && !of_inner_roots.contains(file))
        .collect();
    all.extend(
        td_checks::lint_all(analysis, found, &linted)
            .into_iter()
            .flatten()
            .map(|finding| finding.diagnostic),
    );
    all
}
