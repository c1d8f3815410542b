//! `tdrepl diff`: the records of a work tree beside those of a revision, or of another tree.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use serde_json::{Value as Json, json};
use td_diff::{Detail, Report};
use td_eval::Database;
use td_ide::changes::{
    self, Compared, DiffFilter, LeftOut, NO_DIFFERENCES, NotCompared, PairFinder, RootDifferences,
};
use td_ide::terminal::printable;
use td_project::{Project, RealDisk, Revision};
use td_sema::words::{counted, some_of};

use crate::cli::DiffOptions;
use crate::reply::{Failure, Notice};
use crate::report::to_stderr;

/// How many of a side's errors are shown.
const MOST_ERRORS: usize = 10;
/// How many of the roots that differ are named.
const MOST_ROOTS: usize = 8;
/// After this many lines, the user is told how to get fewer.
const LONG_REPORT: usize = 200;

pub fn run(options: &DiffOptions) -> ExitCode {
    let db = RealDisk::database();
    let (text, status) = match compare(&db, options) {
        Ok((diffs, left_out)) => {
            let differs = diffs.iter().any(|diff| !diff.is_empty());
            // "Nothing differs" cannot be said while a root is not compared.
            let status = if differs {
                1
            } else if left_out.iter().all(|root| root.is_test) {
                0
            } else {
                2
            };
            (report(&db, &diffs, &left_out, options), status)
        }
        Err(failure) => {
            let json = crate::report::tell_failure(failure);
            (
                if options.json {
                    format!("{json}\n")
                } else {
                    String::new()
                },
                2,
            )
        }
    };
    ExitCode::from(match io::stdout().write_all(text.as_bytes()) {
        Err(error) if crate::report::tell_write_error(&error) => 2,
        _ => status,
    })
}

fn note(message: &str) {
    to_stderr(&Notice::plain("note", message));
}

/// Whether an argument names revisions, and no file or folder.
fn is_revision(db: &Database, argument: &Path) -> bool {
    let file = db.file(argument);
    let is_path = file.is_file(db)
        || file.is_folder(db)
        || argument.extension().is_some_and(|ending| ending == "td")
        || changes::was_a_folder(argument);
    !is_path
}

/// Compares what the command line names. It gives the differences of each root, and the roots that are left out.
fn compare(
    db: &Database,
    options: &DiffOptions,
) -> Result<(Vec<RootDifferences>, Vec<LeftOut>), Failure> {
    let (base, paths) = match options.paths.split_first() {
        Some((first, rest))
            if options.base.is_none() && rest.len() < 2 && is_revision(db, first) =>
        {
            (first.to_str(), rest)
        }
        _ => (options.base.as_deref(), &options.paths[..]),
    };
    if let (Some(old), [new]) = (base, paths)
        && is_revision(db, new)
    {
        return Err(format!("to compare two revisions, write `{old}..{}`", new.display()).into());
    }
    let top;
    let paths = if paths.is_empty() {
        top = Revision::open(&td_project::absolute(Path::new(".")), "HEAD")?
            .top()
            .to_owned();
        std::slice::from_ref(&top)
    } else {
        paths
    };
    let project =
        Project::new(&[], options.root.overrides()).with_paths(db, &paths[..paths.len().min(2)]);

    let finder = PairFinder {
        db,
        project: &project,
        note: &note,
    };
    let is_folder = |path: &Path| db.file(path).is_folder(db);
    let pairs = match (paths, base) {
        ([file], base) => finder.in_revisions(file, base.unwrap_or("HEAD"))?,
        (_, Some(_)) => {
            return Err(
                "`--base` goes with one file; two paths are compared with each other".into(),
            );
        }
        ([old, new], None) if is_folder(old) && is_folder(new) => finder.of_folders([old, new])?,
        ([old, new], None) => finder.of_files(old, new)?,
        ([old, new, file], None) => finder.of_file_in([old, new], file)?,
        _ => return Err("name one file, two files, or two folders".into()),
    };
    let selection = DiffFilter {
        only: &options.only,
        whole_roots: options.all || options.json,
    };
    let mut diffs = Vec::new();
    let mut left_out = Vec::new();
    for outcome in changes::compare_all(&project, pairs, &selection) {
        match outcome? {
            Compared::Differences(differences) => diffs.push(*differences),
            Compared::LeftOut(own) => {
                let why = if own.is_test {
                    "and is a test"
                } else {
                    "in the revision"
                };
                note(&format!(
                    "{} is not compared, because it cannot be evaluated {why}",
                    own.root
                ));
                left_out.push(own);
            }
        }
    }
    Ok((diffs, left_out))
}

impl From<NotCompared> for Failure {
    fn from(reason: NotCompared) -> Failure {
        match &reason {
            NotCompared::Errors { side, db, errors } => {
                let shown = errors.iter().take(MOST_ERRORS);
                let mut notices: Vec<_> = shown.map(|error| Notice::located(db, error)).collect();
                let count = counted(errors.len(), "error");
                notices.push(Notice::plain(
                    "error",
                    &format!("{side} has {count}, so nothing was compared"),
                ));
                Failure::Errors(notices)
            }
            NotCompared::Ignored { .. } => {
                format!("{reason}; `tdrepl diff OLD NEW` compares two files").into()
            }
            NotCompared::NoSuchPath(path) => format!(
                "`--only {}` is no file or folder on either side",
                path.display()
            )
            .into(),
            NotCompared::Other(reason) => reason.as_str().into(),
        }
    }
}

fn report(
    db: &Database,
    diffs: &[RootDifferences],
    left_out: &[LeftOut],
    options: &DiffOptions,
) -> String {
    if options.json {
        let roots: Json = diffs
            .iter()
            .map(|diff| as_json(&diff.root, &diff.report))
            .collect();
        let mut json =
            json!({ "differs": diffs.iter().any(|diff| !diff.is_empty()), "roots": roots });
        if !left_out.is_empty() {
            json["left_out"] = left_out.iter().map(|own| own.root.as_str()).collect();
        }
        return format!("{json}\n");
    }
    let (roots, mut reports): (Vec<_>, Vec<_>) = diffs
        .iter()
        .filter(|diff| !diff.is_empty())
        .map(|diff| (diff.root.clone(), diff.report.clone()))
        .unzip();
    let all = if reports.len() == 1 {
        reports.remove(0)
    } else {
        Report::merged(reports)
    };
    let mut text = all.text(if options.all {
        Detail::All
    } else {
        Detail::Brief
    });
    if options.only.is_empty() && !options.all && text.lines().nth(LONG_REPORT).is_some() {
        text += "`--only PATH` keeps the changes in one file or folder.\n";
    }
    for RootDifferences { root, fate, .. } in diffs {
        if let Some(fate) = fate {
            text += &format!(
                "The root {root} is {fate}. What it includes from other folders is not listed.\n"
            );
        }
    }
    if !roots.is_empty()
        && (diffs.len() > 1 || options.paths.iter().all(|path| !db.file(path).is_file(db)))
    {
        let most = if options.all { usize::MAX } else { MOST_ROOTS };
        text += &format!(
            "In {}: {}\n",
            counted(roots.len(), "root"),
            some_of(&roots, most)
        );
    }
    match (text.is_empty(), !left_out.is_empty()) {
        (true, true) => "No differences in the roots that could be compared.\n".to_owned(),
        (true, false) => NO_DIFFERENCES.to_owned(),
        (false, _) => printable(&text).into_owned(),
    }
}

pub fn as_json(root: &str, diff: &Report) -> Json {
    let mut json = json!(diff);
    json["root"] = root.into();
    json
}
