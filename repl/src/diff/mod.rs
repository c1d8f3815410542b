//! `tdrepl diff`: the records of a work tree beside those of a revision, or of another tree.

mod sides;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::{Value as Json, json};
use td_diff::{Detail, Report};
use td_eval::{Database, FileKind, Root};
use td_ide::terminal::{printable, short_path};
use td_project::{Project, RealDisk};

use crate::cli::DiffOptions;
use crate::reply::{Failure, Notice};
use crate::script::to_stderr;
pub use sides::Side;

pub const NOTHING: &str = "No differences.\n";

/// The two sides of one root.
struct Pair {
    sides: [Side; 2],
    /// The user named it. Any other root is left out if it had errors before, as a test may be meant to.
    is_required: bool,
}

pub fn run(options: &DiffOptions) -> ExitCode {
    let db = RealDisk::database();
    let project = Project::new(&[], options.root.overrides());
    let outcome = pairs(&project, &db, options).and_then(|(project, pairs)| {
        pairs
            .into_iter()
            .map(|pair| compare(&project, pair))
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

/// The roots to compare, and the project that they are in.
fn pairs(
    project: &Project,
    db: &Database,
    options: &DiffOptions,
) -> Result<(Project, Vec<Pair>), Failure> {
    let project = project.with_paths(db, &options.paths[..options.paths.len().min(2)]);
    let of_files = |old: &Path, new: &Path| -> Result<Vec<Pair>, Failure> {
        let sides = Side::in_two_trees(
            &project,
            db,
            [&root_of(&project, db, old)?, &root_of(&project, db, new)?],
        );
        Ok(vec![Pair {
            sides,
            is_required: true,
        }])
    };
    let is_folder = |path: &Path| db.file(path).is_folder(db);
    let pairs = match (&options.paths[..], &options.base) {
        ([file], base) => revision_pairs(&project, db, file, base.as_deref().unwrap_or("HEAD")),
        (_, Some(_)) => {
            Err("`--base` goes with one file; two paths are compared with each other".into())
        }
        ([old, new], None) if is_folder(old) && is_folder(new) => {
            folder_pairs(&project, db, [old, new])
        }
        ([old, new], None) => of_files(old, new),
        ([old, new, file], None) => {
            let paths = [old.join(file), new.join(file)];
            match paths.each_ref().map(|path| db.file(path).is_file(db)) {
                [true, false] | [false, true] if is_folder(old) && is_folder(new) => {
                    let roots = paths.map(|path| project.root(db, db.path(db.file(&path))));
                    Ok(vec![Pair {
                        sides: Side::in_two_trees(&project, db, roots.each_ref()),
                        is_required: true,
                    }])
                }
                _ => of_files(&paths[0], &paths[1]),
            }
        }
        _ => Err("name one file, two files, or two folders".into()),
    }?;
    Ok((project, pairs))
}

fn root_of(project: &Project, db: &Database, path: &Path) -> Result<Root, Failure> {
    let (root, remark) = crate::prompt::root_for(project, db, path)?;
    if let Some(remark) = remark {
        to_stderr(&Notice::plain("note", &remark));
    }
    Ok(root)
}

/// Every root that includes `path` now or did in the revision, if it reads anything else than it did.
fn revision_pairs(
    project: &Project,
    db: &Database,
    path: &Path,
    base: &str,
) -> Result<Vec<Pair>, Failure> {
    let file = db.file(path);
    let exists = file.kind(db) != FileKind::Absent;
    let nearest = if exists {
        Some(root_of(project, db, path)?)
    } else {
        None
    };
    let old_db = td_ide::changes::open_revision(db.path(file), base)?;
    let old_file = old_db.file(db.path(file));
    let nearest = match nearest {
        Some(root) => root,
        None if old_file.is_file(&old_db) => project.root_to_load(&old_db, old_file).root,
        None => root_of(project, db, path)?,
    };
    let mut roots = vec![nearest];
    for (db, file) in [(db, file), (&old_db, old_file)]
        .into_iter()
        .filter(|(db, file)| file.is_file(*db))
    {
        for choice in project
            .roots_of(db, &[file])
            .complete()
            .map_err(|cut_short| cut_short.to_string())?
        {
            if roots.iter().all(|known| {
                (&known.path, &known.defines) != (&choice.root.path, &choice.root.defines)
            }) {
                roots.push(choice.root);
            }
        }
    }
    let mut pairs: Vec<Pair> = Vec::new();
    for root in &roots {
        let sides = [
            Side::at_revision(project, &old_db, root, base),
            Side::on_disk(project, db, root),
        ];
        let is_known = pairs.iter().any(|pair| {
            pair.sides
                .iter()
                .map(|side| &side.root)
                .eq(sides.iter().map(|side| &side.root))
        });
        if pairs.is_empty() || !(is_known || sides[0].reads_the_same_as(&sides[1])) {
            pairs.push(Pair {
                sides,
                is_required: pairs.is_empty(),
            });
        }
    }
    Ok(pairs)
}

/// Every root below either folder that is not made of the same texts in both.
fn folder_pairs(
    project: &Project,
    db: &Database,
    folders: [&PathBuf; 2],
) -> Result<Vec<Pair>, Failure> {
    let folders = folders.map(|folder| db.path(db.file(folder)));
    let mut roots = BTreeSet::new();
    for folder in folders {
        let search = td_project::td_files(db, db.file(folder))
            .and_then(|files| project.roots_of(db, &files).complete());
        for choice in search.map_err(|cut_short| cut_short.to_string())? {
            if let Ok(below) = choice.root.path.strip_prefix(folder) {
                roots.insert((below.to_owned(), choice.root.defines));
            }
        }
    }
    if roots.is_empty() {
        return Err("neither folder holds a root; name the two files to compare".into());
    }
    let mut pairs = Vec::new();
    for (below, defines) in roots {
        let roots = folders.map(|folder| Root {
            defines: defines.clone(),
            ..Root::new(folder.join(&below))
        });
        let sides = Side::in_two_trees(project, db, roots.each_ref());
        if !sides[0].reads_the_same_as(&sides[1]) {
            pairs.push(Pair {
                sides,
                is_required: true,
            });
        }
    }
    Ok(pairs)
}

/// The root's name and its differences, or `None` if it is left out.
fn compare(
    project: &Project,
    Pair {
        sides: [old, new],
        is_required,
    }: Pair,
) -> Result<Option<(String, Report)>, Failure> {
    let name = short_path(&new.root.path);
    let (before, after) = std::thread::scope(|scope| {
        let before = std::thread::Builder::new()
            .stack_size(8 << 20)
            .spawn_scoped(scope, move || old.evaluate(project));
        let after = new.evaluate(project);
        (before.ok().and_then(|thread| thread.join().ok()), after)
    });
    let before = before.ok_or("the old side could not be evaluated")?;
    if before.is_err() && !is_required {
        to_stderr(&Notice::plain(
            "note",
            &format!("{name} is not compared, because it cannot be evaluated in the revision"),
        ));
        return Ok(None);
    }
    let after = after?;
    Ok(Some((name, td_diff::compare(&*before?, &after).report())))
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
    let section = |(root, diff): &(String, Report)| {
        let title = if diffs.len() > 1 || options.paths.iter().all(|path| path.is_dir()) {
            format!("== {root}\n")
        } else {
            String::new()
        };
        title
            + &diff.text(if options.all {
                Detail::All
            } else {
                Detail::Brief
            })
    };
    let text: String = diffs
        .iter()
        .filter(|(_, diff)| !diff.is_empty())
        .map(section)
        .collect();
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
