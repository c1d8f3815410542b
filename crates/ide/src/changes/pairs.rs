//! Which roots are compared, for some paths and revisions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use td_eval::{Database, Root};
use td_project::{Project, Revision};

use super::{NotCompared, RootSide, open_revision};
use crate::workspace::root_for;

/// The two sides of one root.
pub struct RootPair {
    pub(super) sides: [RootSide; 2],
    /// The user named it. Any other root is left out if it had errors before, as a test may be meant to.
    pub(super) is_required: bool,
}

/// Finds the roots to compare.
pub struct PairFinder<'a> {
    /// The files as they are now.
    pub db: &'a Database,
    /// The settings, the builds and the roots.
    pub project: &'a Project,
    /// Is told when a file is compared by way of the root that includes it.
    pub note: &'a dyn Fn(&str),
}

/// A work tree or a revision.
struct FileTree {
    db: Database,
    revision: Option<String>,
}

impl FileTree {
    fn side(&self, project: &Project, root: &Root) -> RootSide {
        match &self.revision {
            Some(revision) => RootSide::at_revision(project, &self.db, root, revision),
            None => RootSide::on_disk(project, &self.db, root),
        }
    }
}

/// The old and the new tree for `REV`, `A..B` or `A...B`. The last starts where the two parted, as git's does.
fn trees(db: &Database, path: &Path, revisions: &str) -> Result<[FileTree; 2], NotCompared> {
    let at = |revision: &str, name: &str| {
        Ok::<_, NotCompared>(FileTree {
            db: open_revision(path, revision)?,
            revision: Some(name.to_owned()),
        })
    };
    let Some((old, new)) = revisions.split_once("..") else {
        return Ok([
            at(revisions, revisions)?,
            FileTree {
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
fn changed_below(trees: &[FileTree; 2], folder: &Path) -> Result<Vec<PathBuf>, NotCompared> {
    let mut paths = BTreeSet::new();
    for FileTree { db, .. } in trees {
        let files = td_project::td_files(db, db.file(folder))?;
        paths.extend(files.into_iter().map(|file| db.path(file).to_owned()));
    }
    let text = |tree: &FileTree, path: &Path| tree.db.file(path).skim(&tree.db).ok();
    Ok(paths
        .into_iter()
        .filter(|path| text(&trees[0], path) != text(&trees[1], path))
        .collect())
}

impl PairFinder<'_> {
    /// The roots of two files.
    pub fn of_files(&self, old: &Path, new: &Path) -> Result<Vec<RootPair>, NotCompared> {
        Ok(vec![self.named([&self.root_of(old)?, &self.root_of(new)?])])
    }

    /// The roots of one file in two folders. Either folder may lack it.
    pub fn of_file_in(
        &self,
        folders: [&Path; 2],
        file: &Path,
    ) -> Result<Vec<RootPair>, NotCompared> {
        let db = self.db;
        let paths = folders.map(|folder| folder.join(file));
        let [in_old, in_new] = paths.each_ref().map(|path| db.file(path).is_file(db));
        if in_old == in_new || !folders.iter().all(|folder| db.file(folder).is_folder(db)) {
            return self.of_files(&paths[0], &paths[1]);
        }
        let roots = paths.map(|path| self.project.root(db, db.real_path(&path)));
        Ok(vec![self.named(roots.each_ref())])
    }

    fn named(&self, roots: [&Root; 2]) -> RootPair {
        RootPair {
            sides: RootSide::in_two_trees(self.project, self.db, roots),
            is_required: true,
        }
    }

    fn root_of(&self, path: &Path) -> Result<Root, String> {
        let (root, remark) = root_for(self.project, self.db, path)?;
        if let Some(remark) = remark {
            (self.note)(&remark);
        }
        Ok(root)
    }

    /// Every root that includes the file at `path`, or a changed one below it, in either of the `revisions`,
    /// if it reads anything else than it did.
    pub fn in_revisions(&self, path: &Path, revisions: &str) -> Result<Vec<RootPair>, NotCompared> {
        let db = self.db;
        let project = self.project;
        let file = db.file(path);
        let whole = db.path(file);
        let trees = trees(db, whole, revisions)?;
        let is_folder = file.is_folder(db)
            || trees
                .iter()
                .any(|FileTree { db, .. }| db.file(whole).is_folder(db));
        let mut roots = Vec::new();
        let paths = if is_folder {
            changed_below(&trees, whole)?
        } else {
            let holder = trees
                .iter()
                .rfind(|tree| tree.db.file(whole).is_file(&tree.db))
                .filter(|tree| tree.revision.is_some());
            roots.push(match holder {
                Some(FileTree { db, .. }) => project.root_to_load(db, db.file(whole)).root,
                None => self.root_of(path)?,
            });
            vec![whole.to_owned()]
        };
        for FileTree { db, .. } in trees.iter().rev() {
            let files: Vec<_> = paths
                .iter()
                .map(|path| db.file(path))
                .filter(|file| file.is_file(db))
                .collect();
            for choice in project.roots_of(db, &files).complete()? {
                if !roots.iter().any(|known| choice.root.is_same_as(known)) {
                    roots.push(choice.root);
                }
            }
        }
        let mut pairs = Vec::<RootPair>::new();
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
                pairs.push(RootPair { sides, is_required });
            }
        }
        Ok(pairs)
    }

    /// Every root below either folder that is not made of the same texts in both.
    pub fn of_folders(&self, folders: [&Path; 2]) -> Result<Vec<RootPair>, NotCompared> {
        let db = self.db;
        let project = self.project;
        let folders = folders.map(|folder| db.real_path(folder));
        let mut roots = BTreeSet::new();
        for folder in folders {
            let search = td_project::td_files(db, db.file(folder))
                .and_then(|files| project.roots_of(db, &files).complete());
            for choice in search? {
                if let Ok(below) = choice.root.path.strip_prefix(folder) {
                    roots.insert((below.to_owned(), choice.root.defines));
                }
            }
        }
        if roots.is_empty() {
            return Err(NotCompared::Other(
                "neither folder holds a root; name the two files to compare".to_owned(),
            ));
        }
        let mut pairs = Vec::new();
        for (below, defines) in roots {
            let roots = folders.map(|folder| Root {
                defines: defines.clone(),
                ..Root::new(folder.join(&below))
            });
            let pair = self.named(roots.each_ref());
            if !pair.sides[0].reads_the_same_as(&pair.sides[1]) {
                pairs.push(pair);
            }
        }
        Ok(pairs)
    }
}
