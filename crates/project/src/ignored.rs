//! What is no part of a project: what git ignores and does not track, and outside git, hidden folders.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashSet;
use td_eval::{Database, Db, File, FileKind};

use crate::checkout::folder_of;
use crate::listing::is_td;

/// The rules that hold in one folder.
#[derive(Clone, Default)]
pub(crate) struct Rules<'db> {
    /// The top of the git checkout that it is in.
    repository: Option<File>,
    /// The innermost last.
    patterns: Vec<&'db Gitignore>,
    /// The folder is ignored, and is entered only for the files that git tracks there.
    is_ignored: bool,
}

impl<'db> Rules<'db> {
    /// The rules that the folders above `folder` set. If they ignore it, the user has still asked
    /// for it, so there are none.
    pub(crate) fn above(db: &'db Database, folder: &Path) -> Rules<'db> {
        let mut rules = Rules::default();
        let steps: Vec<_> = folder.ancestors().collect();
        for pair in steps.windows(2).rev() {
            rules.read(db, db.file(pair[1]), |name| {
                db.file(&pair[1].join(name)).kind(db) != FileKind::Absent
            });
            if rules.matches(pair[0], true) {
                rules = Rules::default();
            }
        }
        rules
    }

    /// Adds the rules of `folder` itself. `holds` says whether it has an entry of some name.
    pub(crate) fn read(&mut self, db: &'db Database, folder: File, holds: impl Fn(&str) -> bool) {
        let path = db.path(folder);
        if holds(".git") {
            let excluded = patterns(
                db,
                db.file(&git_folder(db, folder).join("info/exclude")),
                path.to_owned(),
            );
            *self = Rules {
                repository: Some(folder),
                patterns: vec![excluded],
                is_ignored: false,
            };
        }
        if self.repository.is_some() && holds(".gitignore") {
            self.patterns.push(patterns(
                db,
                db.file(&path.join(".gitignore")),
                path.to_owned(),
            ));
        }
    }

    /// The rules that hold inside the entry at `path`, or `None` if it is no part of the project.
    pub(crate) fn enter(&self, db: &Database, path: &Path, kind: FileKind) -> Option<Rules<'db>> {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        // Bazel's links lead to its outputs, and back into the checkout.
        if kind == FileKind::Link && name.starts_with(b"bazel-") {
            return None;
        }
        let Some(repository) = self.repository else {
            return (!name.starts_with(b".")).then(Rules::default);
        };
        if !self.is_ignored && !self.matches(path, kind == FileKind::Folder) {
            return Some(self.clone());
        }
        // If git cannot say what it tracks, anything may be.
        let is_tracked = tracked(db, repository)
            .as_ref()
            .is_none_or(|tracked| tracked.contains(path));
        is_tracked.then(|| Rules {
            is_ignored: true,
            ..self.clone()
        })
    }

    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self
            .patterns
            .iter()
            .rev()
            .map(|patterns| patterns.matched(path, is_folder));
        verdicts
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}

#[salsa::tracked(no_eq, returns(ref))]
fn patterns(db: &dyn Db, file: File, folder: PathBuf) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in file.skim(db).unwrap_or_default().as_str().lines() {
        // A pattern that cannot be read ignores nothing.
        _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// In a submodule or a work tree, `.git` is a file that names the folder.
fn git_folder(db: &Database, repository: File) -> PathBuf {
    let path = db.path(repository).join(".git");
    let text = db.text(db.file(&path));
    text.as_str()
        .strip_prefix("gitdir:")
        .map_or(path.clone(), |named| folder_of(&path).join(named.trim()))
}

/// The `.td` files that git tracks, and the folders that hold them.
#[salsa::tracked(returns(ref))]
fn tracked(db: &dyn Db, repository: File) -> Option<FxHashSet<PathBuf>> {
    let db = db.database();
    // Reading the stamp makes the query run again when the index changes.
    db.file(&git_folder(db, repository).join("index")).stamp(db);
    let top = db.path(repository);
    let mut paths = FxHashSet::default();
    for path in db.disk().tracked(top)?.iter().filter(|path| is_td(path)) {
        paths.extend(path.ancestors().map(|part| top.join(part)));
    }
    Some(paths)
}
