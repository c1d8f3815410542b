//! Which roots `tdrepl diff` compares, from its paths and revisions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use td_eval::{Database, File, Root};
use td_ide::changes::open_revision;
use td_project::{Project, Revision};

use super::Side;
use crate::cli::DiffOptions;
use crate::reply::{Failure, Notice};
use crate::report::to_stderr;

/// The two sides of one root.
pub struct Pair {
    pub sides: [Side; 2],
    /// The user named it. Any other root is left out if it had errors before, as a test may be meant to.
    pub is_required: bool,
}

/// Whether an argument names revisions, and no file or folder.
fn is_revision(db: &Database, argument: &Path) -> bool {
    let file = db.file(argument);
    let is_path = file.is_file(db)
        || file.is_folder(db)
        || argument.extension().is_some_and(|ending| ending == "td");
    !is_path
}

/// The roots to compare, and the project that they are in.
pub fn pairs(
    project: &Project,
    db: &Database,
    options: &DiffOptions,
) -> Result<(Project, Vec<Pair>), Failure> {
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
    let project = project.with_paths(db, &paths[..paths.len().min(2)]);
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
    let pairs = match (paths, base) {
        ([file], base) => revision_pairs(&project, db, file, base.unwrap_or("HEAD")),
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

/// A work tree or a revision.
struct Tree {
    db: Database,
    revision: Option<String>,
}

impl Tree {
    fn side(&self, project: &Project, root: &Root) -> Side {
        match &self.revision {
            Some(revision) => Side::at_revision(project, &self.db, root, revision),
            None => Side::on_disk(project, &self.db, root),
        }
    }
}

/// The old and the new tree for `REV`, `A..B` or `A...B`. The last starts where the two parted, as git's does.
fn trees(db: &Database, path: &Path, revisions: &str) -> Result<[Tree; 2], String> {
    let at = |revision: &str, name: &str| {
        Ok::<_, String>(Tree {
            db: open_revision(path, revision)?,
            revision: Some(name.to_owned()),
        })
    };
    let Some((old, new)) = revisions.split_once("..") else {
        return Ok([
            at(revisions, revisions)?,
            Tree {
                db: db.clone(),
                revision: None,
            },
        ]);
    };
    let [old, own] =
        [old, new.trim_start_matches('.')].map(|name| if name.is_empty() { "HEAD" } else { name });
    let start = if new.starts_with('.') {
        Revision::merge_base(path, old, own)?
    } else {
        old.to_owned()
    };
    Ok([at(&start, old)?, at(own, own)?])
}

/// The `.td` files below a folder whose text differs, or that only one tree has.
fn changed_below(trees: &[Tree; 2], folder: &Path) -> Result<Vec<PathBuf>, String> {
    let mut paths = BTreeSet::new();
    for Tree { db, .. } in trees {
        let files =
            td_project::td_files(db, db.file(folder)).map_err(|cut_short| cut_short.to_string())?;
        paths.extend(files.into_iter().map(|file| db.path(file).to_owned()));
    }
    let text = |tree: &Tree, path: &Path| tree.db.file(path).skim(&tree.db).ok();
    Ok(paths
        .into_iter()
        .filter(|path| text(&trees[0], path) != text(&trees[1], path))
        .collect())
}

/// Every root that includes the file at `path`, or a changed one below it, in either tree, if it reads anything else than it did.
fn revision_pairs(
    project: &Project,
    db: &Database,
    path: &Path,
    revisions: &str,
) -> Result<Vec<Pair>, Failure> {
    let file = db.file(path);
    let is_folder = file.is_folder(db);
    let inside = if is_folder {
        db.path(file).join("any.td")
    } else {
        db.path(file).to_owned()
    };
    let trees = trees(db, &inside, revisions)?;
    let mut roots = Vec::new();
    let paths = if is_folder {
        changed_below(&trees, db.path(file))?
    } else {
        let holder = trees
            .iter()
            .rfind(|tree| tree.db.file(&inside).is_file(&tree.db))
            .filter(|tree| tree.revision.is_some());
        roots.push(match holder {
            Some(Tree { db, .. }) => project.root_to_load(db, db.file(&inside)).root,
            None => root_of(project, db, path)?,
        });
        vec![inside]
    };
    for Tree { db, .. } in trees.iter().rev() {
        let files: Vec<File> = paths
            .iter()
            .map(|path| db.file(path))
            .filter(|file| file.is_file(db))
            .collect();
        for choice in project
            .roots_of(db, &files)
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
        let sides = trees.each_ref().map(|tree| tree.side(project, root));
        let is_required = pairs.is_empty() && !is_folder;
        let is_known = pairs.iter().any(|pair| {
            pair.sides
                .iter()
                .map(|side| &side.root)
                .eq(sides.iter().map(|side| &side.root))
        });
        if is_required || !(is_known || sides[0].reads_the_same_as(&sides[1])) {
            pairs.push(Pair { sides, is_required });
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
