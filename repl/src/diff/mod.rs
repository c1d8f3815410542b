//! `tdrepl diff`: the records of a work tree beside those of a revision, or of another tree.

mod pairs;
mod sides;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::{Value as Json, json};
use td_diff::{Detail, Files, Report};
use td_eval::FileKind;
use td_ide::terminal::{printable, short_path};
use td_project::{Project, RealDisk};
use td_sema::words::{counted, some_of};

use crate::cli::DiffOptions;
use crate::reply::{Failure, Notice};
use crate::script::to_stderr;
use pairs::{Pair, pairs};
pub use sides::Side;

pub const NOTHING: &str = "No differences.\n";
/// How many of the roots that differ are named.
const MOST_ROOTS: usize = 8;

pub fn run(options: &DiffOptions) -> ExitCode {
    let db = RealDisk::database();
    let project = Project::new(&[], options.root.overrides());
    let outcome = pairs(&project, &db, options).and_then(|(project, pairs)| {
        pairs
            .into_iter()
            .map(|pair| compare(&project, pair, &options.only))
            .collect()
    });
    let (text, status) = match outcome {
        Ok::<Vec<Option<(String, Report)>>, Failure>(compared) => {
            let is_partial = compared.contains(&None);
            let diffs: Vec<_> = compared.into_iter().flatten().collect();
            (
                report(&diffs, is_partial, options),
                u8::from(diffs.iter().any(|(_, diff)| !diff.is_empty())),
            )
        }
        Err(failure) => {
            let json = crate::script::tell_failure(failure);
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
        Err(error) if crate::script::tell_write_error(&error) => 2,
        _ => status,
    })
}

/// The files and folders that the paths of `--only` stand for. One that is in either of two trees stands for both.
fn wanted_paths(sides: &[Side; 2], only: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let tops = sides::tops(sides.each_ref().map(|side| side.root.path.as_path()));
    let mut all = Vec::new();
    for path in only {
        let whole = sides[1].db.path(sides[1].db.file(path));
        let below = tops
            .iter()
            .filter_map(|top| whole.strip_prefix(top).ok())
            .min_by_key(|below| below.iter().count());
        let mut own = vec![whole.to_owned()];
        for top in tops.iter().filter(|_| tops[0] != tops[1]) {
            own.extend(
                below
                    .into_iter()
                    .chain([path.as_path()])
                    .map(|below| top.join(below)),
            );
        }
        own.retain(|path| {
            sides
                .iter()
                .any(|side| side.db.file(path).kind(&side.db) != FileKind::Absent)
        });
        if own.is_empty() {
            return Err(format!(
                "`--only {}` is no file or folder on either side",
                path.display()
            ));
        }
        all.extend(own);
    }
    Ok(all)
}

/// The root's name and its differences, or `None` if it is left out.
fn compare(
    project: &Project,
    Pair { sides, is_required }: Pair,
    only: &[PathBuf],
) -> Result<Option<(String, Report)>, Failure> {
    let wanted = wanted_paths(&sides, only)?;
    let [old, new] = sides;
    let name = short_path(&new.root.path);
    let (before, after) = std::thread::scope(|scope| {
        let before = std::thread::Builder::new()
            .stack_size(8 << 20)
            .spawn_scoped(scope, move || (old.evaluate(project), old));
        let after = new.evaluate(project);
        (before.ok().and_then(|thread| thread.join().ok()), after)
    });
    let (before, old) = before.ok_or("the old side could not be evaluated")?;
    let is_meant_to_fail =
        || after.is_err() && project.is_test_input(&new.db, new.db.file(&new.root.path));
    if !is_required && (before.is_err() || is_meant_to_fail()) {
        let place = if before.is_err() {
            "in the revision"
        } else {
            "and is a test"
        };
        to_stderr(&Notice::plain(
            "note",
            &format!("{name} is not compared, because it cannot be evaluated {place}"),
        ));
        return Ok(None);
    }
    let after = after?;
    let is_wanted = |path: &Path| wanted.iter().any(|own| path.starts_with(own));
    let files = Files {
        old: &old.db,
        new: &new.db,
        only: if only.is_empty() {
            None
        } else {
            Some(&is_wanted)
        },
    };
    Ok(Some((
        name,
        td_diff::compare(&*before?, &after).report(Some(files)),
    )))
}

fn report(diffs: &[(String, Report)], is_partial: bool, options: &DiffOptions) -> String {
    if options.json {
        let roots: Json = diffs
            .iter()
            .map(|(root, diff)| as_json(root, diff))
            .collect();
        return format!(
            "{}\n",
            json!({ "differs": diffs.iter().any(|(_, diff)| !diff.is_empty()), "roots": roots })
        );
    }
    let (roots, mut reports): (Vec<_>, Vec<_>) = diffs
        .iter()
        .filter(|(_, diff)| !diff.is_empty())
        .cloned()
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
    if !roots.is_empty() && (diffs.len() > 1 || options.paths.iter().all(|path| !path.is_file())) {
        let most = if options.all { usize::MAX } else { MOST_ROOTS };
        text += &format!(
            "In {}: {}\n",
            counted(roots.len(), "root"),
            some_of(&roots, most)
        );
    }
    match (text.is_empty(), is_partial) {
        (true, true) => "No differences in the roots that could be compared.\n".to_owned(),
        (true, false) => NOTHING.to_owned(),
        (false, _) => printable(&text).into_owned(),
    }
}

pub fn as_json(root: &str, diff: &Report) -> Json {
    let mut json = json!(diff);
    json["root"] = root.into();
    json
}
