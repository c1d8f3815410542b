//! `tdrepl diff`: the records of a work tree beside those of a revision, or of another tree.

mod comparing;
mod pairs;
mod sides;

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::{Value as Json, json};
use td_diff::{Detail, Report};
use td_ide::terminal::printable;
use td_project::{Project, RealDisk};
use td_sema::words::{counted, some_of};

use crate::cli::DiffOptions;
use comparing::Differences;
use pairs::pairs;
pub use sides::Side;

pub const NOTHING: &str = "No differences.\n";
/// How many of the roots that differ are named.
const MOST_ROOTS: usize = 8;
/// After this many lines, the user is told how to get fewer.
const LONG_REPORT: usize = 200;

pub fn run(options: &DiffOptions) -> ExitCode {
    let db = RealDisk::database();
    let project = Project::new(&[], options.root.overrides());
    let outcome = pairs(&project, &db, options)
        .and_then(|(project, pairs)| comparing::compare_all(&project, pairs, options));
    let (text, status) = match outcome {
        Ok(compared) => {
            let is_partial = compared.iter().any(Option::is_none);
            let diffs: Vec<_> = compared.into_iter().flatten().collect();
            (
                report(&diffs, is_partial, options),
                u8::from(diffs.iter().any(|diff| !diff.is_empty())),
            )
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

fn report(diffs: &[Differences], is_partial: bool, options: &DiffOptions) -> String {
    if options.json {
        let roots: Json = diffs
            .iter()
            .map(|diff| as_json(&diff.root, &diff.report))
            .collect();
        return format!(
            "{}\n",
            json!({ "differs": diffs.iter().any(|diff| !diff.is_empty()), "roots": roots })
        );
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
    for Differences { root, fate, .. } in diffs {
        if let Some(fate) = fate {
            text += &format!(
                "The root {root} is {fate}. What it includes from other folders is not listed.\n"
            );
        }
    }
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
