//! `tdrepl diff`: the records of a work tree beside those of a revision, or of another tree.

mod sides;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::{Value as Json, json};
use td_eval::{Database, Session};
use td_ide::diff::{Detail, Diff};
use td_ide::terminal::{printable, short_path};
use td_project::Project;

use crate::cli::DiffOptions;
use crate::reply::{Failure, Notice};
use crate::script::to_stderr;
pub use sides::Side;

pub const NOTHING: &str = "No differences.\n";

pub fn run(options: &DiffOptions) -> ExitCode {
    let project: Project = Project::new(&[], options.root.overrides());
    let outcome: Result<Vec<(String, Diff)>, Failure> =
        pairs(&project, options).and_then(|pairs| pairs.into_iter().map(compare).collect());
    let (text, status): (String, u8) = match outcome {
        Ok(diffs) => (report(&diffs, options), u8::from(diffs.iter().any(|(_, diff)| !diff.is_empty()))),
        Err(failure) => {
            let json: Json = crate::script::tell_failure(failure);
            (if options.json { format!("{json}\n") } else { String::new() }, 2)
        }
    };
    ExitCode::from(match io::stdout().write_all(text.as_bytes()) {
        Err(error) if crate::script::tell_write_error(&error) => 2,
        _ => status,
    })
}

/// The old and the new side of each root to compare.
fn pairs(project: &Project, options: &DiffOptions) -> Result<Vec<[Side; 2]>, Failure> {
    let db: Database = project.database();
    let of_files = |old: &Path, new: &Path| -> Result<Vec<[Side; 2]>, Failure> {
        Ok(vec![Side::in_two_trees(project, &db, [&root_of(project, &db, old)?, &root_of(project, &db, new)?])])
    };
    match (&options.paths[..], &options.base) {
        ([file], base) => {
            let root: PathBuf = root_of(project, &db, file)?;
            let base: &str = base.as_deref().unwrap_or("HEAD");
            let nearest: [Side; 2] = [Side::at_revision(project, &root, base)?, Side::on_disk(project, &db, &root)];
            let others = project.all_roots(&db, db.file(file)).into_iter().map(|choice| choice.root.path);
            let others = others
                .filter(|other| db.file(other) != db.file(&root))
                .filter_map(|other| further_pair(project, &db, &other, base));
            Ok(std::iter::once(nearest).chain(others).collect())
        }
        (_, Some(_)) => Err("`--base` goes with one file; two paths are compared with each other".into()),
        ([old, new], None) if old.is_dir() && new.is_dir() => folder_pairs(project, &db, [old, new]),
        ([old, new], None) => of_files(old, new),
        ([old, new, file], None) => of_files(&old.join(file), &new.join(file)),
        _ => Err("name one file, two files, or two folders".into()),
    }
}

fn root_of(project: &Project, db: &Database, path: &Path) -> Result<PathBuf, Failure> {
    let (root, remark): (PathBuf, Option<String>) = crate::prompt::root_for(project, db, path)?;
    remark.into_iter().for_each(|remark| to_stderr(&Notice::plain("note", &remark)));
    Ok(root)
}

/// Another root that includes the file, if anything in it has changed. One that was no good before is left out.
fn further_pair(project: &Project, db: &Database, root: &Path, base: &str) -> Option<[Side; 2]> {
    let new: Side = Side::on_disk(project, db, root);
    let old: Option<Side> = Side::at_revision(project, root, base).ok();
    if old.as_ref().is_some_and(|old| old.reads_the_same_as(&new)) {
        return None;
    }
    let old: Option<Side> = old.filter(|old| old.clone().evaluate(Default::default()).is_ok());
    if old.is_none() {
        let remark: String =
            format!("{} is not compared, because it cannot be evaluated at `{base}`", short_path(root));
        to_stderr(&Notice::plain("note", &remark));
    }
    Some([old?, new])
}

/// Every root below either folder that is not made of the same texts in both.
fn folder_pairs(project: &Project, db: &Database, folders: [&PathBuf; 2]) -> Result<Vec<[Side; 2]>, Failure> {
    let folders: [&Path; 2] = folders.map(|folder| db.path(db.file(folder)));
    let below = |folder: &Path| -> Vec<PathBuf> {
        let opened: Project = Project::new(&[folder.to_owned()], Default::default());
        let roots = opened.roots_around(db, &folder.join("any.td")).into_iter();
        roots.filter_map(|choice| Some(choice.root.path.strip_prefix(folder).ok()?.to_owned())).collect()
    };
    let roots: BTreeSet<PathBuf> = folders.into_iter().flat_map(below).collect();
    if roots.is_empty() {
        return Err("neither folder holds a root; name the two files to compare".into());
    }
    let all =
        roots.iter().map(|root| Side::in_two_trees(project, db, [&folders[0].join(root), &folders[1].join(root)]));
    Ok(all.filter(|[old, new]| !old.reads_the_same_as(new)).collect())
}

fn compare([old, new]: [Side; 2]) -> Result<(String, Diff), Failure> {
    let name: String = short_path(&new.root.path);
    let (before, after): (Option<Result<Session, Failure>>, Result<Session, Failure>) = std::thread::scope(|scope| {
        let before = std::thread::Builder::new()
            .stack_size(8 << 20)
            .spawn_scoped(scope, move || old.evaluate(Default::default()));
        let after: Result<Session, Failure> = new.evaluate(Default::default());
        (before.ok().and_then(|thread| thread.join().ok()), after)
    });
    let after: Session = after?;
    Ok((name, td_ide::diff::compare(&before.ok_or("the old side could not be evaluated")??, &after)?))
}

fn report(diffs: &[(String, Diff)], options: &DiffOptions) -> String {
    if options.json {
        let roots: Json = diffs.iter().map(|(root, diff)| as_json(root, diff)).collect();
        return format!("{}\n", json!({ "differs": diffs.iter().any(|(_, diff)| !diff.is_empty()), "roots": roots }));
    }
    let section = |(root, diff): &(String, Diff)| -> String {
        let title: String = if diffs.len() > 1 || options.paths.iter().all(|path| path.is_dir()) {
            format!("== {root}\n")
        } else {
            String::new()
        };
        title + &diff.text(if options.all { Detail::All } else { Detail::Brief })
    };
    let text: String = diffs.iter().filter(|(_, diff)| !diff.is_empty()).map(section).collect();
    if text.is_empty() { NOTHING.to_owned() } else { printable(&text).into_owned() }
}

pub fn as_json(root: &str, diff: &Diff) -> Json {
    let mut json: Json = json!(diff);
    json["root"] = root.into();
    json
}
