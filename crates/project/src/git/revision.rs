//! A revision of a git repository as a [`Disk`], read from its objects without touching the work tree.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Disk, FileKind, FolderEntry, Status, follow_links, lock};

use super::objects::{Objects, TreeEntry};
use super::{ask, paths};
use crate::RealDisk;
use crate::checkout::folder_of;
use crate::disk::canonical;

/// Files that are not the repository's own are read from the disk: those outside it, those of
/// another repository inside it, and those that git ignores, such as generated ones.
pub struct Revision {
    top: PathBuf,
    tree: String,
    objects: Mutex<Objects>,
    submodules: Mutex<FxHashMap<PathBuf, Result<Arc<Revision>, String>>>,
    /// The files and folders of the work tree that git ignores.
    ignored: OnceLock<FxHashSet<PathBuf>>,
}

/// Where the revision's answer for a path comes from.
enum PathSource {
    Tree(String),
    Blob(String),
    Link(String),
    Submodule(Arc<Revision>),
    WorkTree,
    Nowhere,
}

impl Revision {
    /// The revision of the repository that `folder` is in, or would be in if it existed.
    pub fn open(folder: &Path, revision: &str) -> Result<Revision, String> {
        let folder = folder
            .ancestors()
            .find(|above| above.is_dir())
            .unwrap_or(folder);
        let up = ask(folder, &["rev-parse", "--show-cdup"]).map_err(|reason| {
            format!(
                "cannot read `{revision}` for `{}`: {reason}",
                folder.display()
            )
        })?;
        let top = canonical(&folder.join(up));
        let resolve = |name: &str| {
            let id = ask(
                &top,
                &["rev-parse", "--verify", "--quiet", "--end-of-options", name],
            )
            .ok()?;
            id.bytes()
                .all(|byte| byte.is_ascii_hexdigit())
                .then_some(id)
        };
        let tree = Some(revision)
            .filter(|name| !name.starts_with('-'))
            .and_then(|name| resolve(&format!("{}^{{tree}}", resolve(name)?)))
            .ok_or_else(|| format!("there is no revision `{revision}` in `{}`", top.display()))?;
        let objects = Objects::start(&top).map_err(|error| format!("cannot run `git`: {error}"))?;
        Ok(Revision {
            top,
            tree,
            objects: Mutex::new(objects),
            submodules: Mutex::default(),
            ignored: OnceLock::new(),
        })
    }

    /// The last commit that two revisions have in common, in the repository that `folder` is in.
    pub fn merge_base(folder: &Path, left: &str, right: &str) -> Result<String, String> {
        let folder = folder
            .ancestors()
            .find(|above| above.is_dir())
            .unwrap_or(folder);
        ask(folder, &["merge-base", "--end-of-options", left, right]).map_err(|reason| {
            if reason.is_empty() {
                format!("`{left}` and `{right}` have no commit in common")
            } else {
                reason
            }
        })
    }

    /// The top folder of the repository.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// Whether the path is read from the work tree, so that the revision has no older text for it.
    pub fn is_outside(&self, path: &Path) -> bool {
        match self.source(&self.canonical(path)) {
            Ok(PathSource::Submodule(inner)) => inner.is_outside(path),
            source => matches!(source, Ok(PathSource::WorkTree)),
        }
    }

    fn source(&self, path: &Path) -> io::Result<PathSource> {
        let Ok(inside) = path.strip_prefix(&self.top) else {
            return Ok(PathSource::WorkTree);
        };
        let mut source = PathSource::Tree(self.tree.clone());
        let mut here = self.top.clone();
        for name in inside {
            let PathSource::Tree(tree) = &source else {
                return Ok(PathSource::Nowhere);
            };
            here.push(name);
            let entry = lock(&self.objects).tree(tree)?.get(name).cloned();
            source = match entry {
                Some(TreeEntry::Tree(id)) => PathSource::Tree(id),
                Some(TreeEntry::Blob(id)) => PathSource::Blob(id),
                Some(TreeEntry::Link(id)) => PathSource::Link(id),
                Some(TreeEntry::Submodule(commit)) => return self.submodule(here, &commit),
                None if self.is_foreign(path) => return Ok(PathSource::WorkTree),
                None => return Ok(PathSource::Nowhere),
            };
        }
        Ok(source)
    }

    fn submodule(&self, folder: PathBuf, commit: &str) -> io::Result<PathSource> {
        // One that was never checked out has no files on either side.
        if !folder.join(".git").exists() {
            return Ok(PathSource::Nowhere);
        }
        let open = |folder: &PathBuf| {
            let checked_out = Revision::open(folder, commit)
                .ok()
                .filter(|inner| inner.top == *folder);
            checked_out.map(Arc::new).ok_or_else(|| {
                format!(
                    "the submodule `{}` lacks the commit {commit}",
                    folder.display()
                )
            })
        };
        lock(&self.submodules)
            .entry(folder)
            .or_insert_with_key(open)
            .clone()
            .map(PathSource::Submodule)
            .map_err(io::Error::other)
    }

    /// Whether a path that the revision lacks is one that git leaves alone.
    fn is_foreign(&self, path: &Path) -> bool {
        if path.symlink_metadata().is_err() {
            return false;
        }
        let ignored = self.ignored.get_or_init(|| {
            let listed = paths(
                &self.top,
                &[
                    "ls-files",
                    "-z",
                    "--others",
                    "--ignored",
                    "--exclude-standard",
                    "--directory",
                ],
            );
            listed
                .unwrap_or_default()
                .iter()
                .map(|path| self.top.join(path))
                .collect()
        });
        let mut parts = path.ancestors().take_while(|&part| part != self.top);
        parts.any(|part| {
            part.ends_with(".git") || ignored.contains(part) || part.join(".git").exists()
        })
    }
}

impl Disk for Revision {
    fn status(&self, path: &Path) -> Status {
        match self.source(path) {
            Ok(PathSource::Tree(_)) => Status::of_kind(FileKind::Folder),
            Ok(PathSource::Blob(_)) => Status::of_kind(FileKind::File),
            Ok(PathSource::Link(id)) => {
                let written = lock(&self.objects).read(&id).ok();
                let target = written
                    .map(|written| folder_of(path).join(&*String::from_utf8_lossy(&written)));
                Status {
                    target,
                    ..Status::of_kind(FileKind::Link)
                }
            }
            Ok(PathSource::Submodule(inner)) => inner.status(path),
            Ok(PathSource::WorkTree) => RealDisk.status(path),
            Ok(PathSource::Nowhere) => Status::of_kind(FileKind::Absent),
            // Reading it gives the reason.
            Err(_) => Status::of_kind(FileKind::Other),
        }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.source(path)? {
            PathSource::Blob(id) => lock(&self.objects).read(&id),
            PathSource::Submodule(inner) => inner.read(path),
            PathSource::WorkTree => RealDisk.read(path),
            PathSource::Tree(_) | PathSource::Link(_) | PathSource::Nowhere => {
                Err(io::ErrorKind::NotFound.into())
            }
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let tree = match self.source(folder)? {
            PathSource::Tree(id) => lock(&self.objects).tree(&id)?.clone(),
            PathSource::Submodule(inner) => return inner.list(folder),
            PathSource::WorkTree => return RealDisk.list(folder),
            PathSource::Blob(_) | PathSource::Link(_) | PathSource::Nowhere => {
                return Err(io::ErrorKind::NotFound.into());
            }
        };
        let mut entries = RealDisk.list(folder).unwrap_or_default();
        entries.retain(|entry| {
            !tree.contains_key(&entry.name) && self.is_foreign(&folder.join(&entry.name))
        });
        for (name, entry) in tree {
            let kind = match entry {
                TreeEntry::Tree(_) | TreeEntry::Submodule(_) => FileKind::Folder,
                TreeEntry::Blob(_) => FileKind::File,
                TreeEntry::Link(_) => FileKind::Link,
            };
            entries.push(FolderEntry { name, kind });
        }
        Ok(entries)
    }

    /// Links inside the repository are the revision's to follow, since the work tree's may lead elsewhere.
    fn canonical(&self, path: &Path) -> PathBuf {
        follow_links(
            self,
            &std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
            &mut 0,
        )
    }

    fn tracked(&self, top: &Path) -> Option<Vec<PathBuf>> {
        match self.source(top).ok()? {
            PathSource::Tree(id) => {
                paths(&self.top, &["ls-tree", "-r", "-z", "--name-only", &id]).ok()
            }
            PathSource::Submodule(inner) => inner.tracked(top),
            _ => RealDisk.tracked(top),
        }
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        RealDisk.variable(name)
    }
}
