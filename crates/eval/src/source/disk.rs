//! The one trait behind which all I/O sits, and a disk that lives in memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crate::lock;

/// How many symbolic links one path may lead through.
const MOST_LINKS: usize = 32;

/// What stands at a path, without following a link there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Nothing is there.
    Absent,
    /// A plain file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// A pipe, a device, or something that may not be looked at.
    Other,
}

/// What tells one state of a file or folder from the next, without reading it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stamp {
    /// When it was last written.
    pub modified: Option<SystemTime>,
    /// Its size in bytes.
    pub length: u64,
    /// Changes when the file is replaced by another, even one of the same size and time.
    pub identity: u64,
}

/// The answer to [`Disk::status`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// What is there.
    pub kind: FileKind,
    /// What tells one version of it from the next.
    pub stamp: Stamp,
    /// It was written so recently that a second write may leave the same stamp.
    pub is_recent: bool,
    /// Where a link leads.
    pub target: Option<PathBuf>,
}

impl Status {
    /// The status of something that has no stamp.
    pub fn of_kind(kind: FileKind) -> Status {
        Status {
            kind,
            stamp: Stamp::default(),
            is_recent: false,
            target: None,
        }
    }
}

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderEntry {
    /// Its name in the folder.
    pub name: OsString,
    /// What it is.
    pub kind: FileKind,
}

/// The bytes that a file is to get.
#[derive(Clone, Debug)]
pub struct FileRewrite {
    /// The real path, so that a link to the file stays a link.
    pub path: PathBuf,
    /// What the file must still hold. `None` if it must not exist.
    pub before: Option<Vec<u8>>,
    /// The bytes to write.
    pub after: Vec<u8>,
}

/// Where files come from: the machine, a git revision, or memory.
pub trait Disk: Send + Sync {
    /// What is at a path.
    fn status(&self, path: &Path) -> Status;

    /// The bytes of a regular file. Of one past the size limit, only enough to tell so.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The entries of a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>>;

    /// The one path by which a file is known, however it was reached. It need not exist.
    fn canonical(&self, path: &Path) -> PathBuf {
        follow_links(self, path, &mut 0)
    }

    /// The paths that git tracks in the checkout at `top`, relative to it. `None` if git cannot say.
    fn tracked(&self, _top: &Path) -> Option<Vec<PathBuf>> {
        None
    }

    /// A variable of the environment.
    fn variable(&self, _name: &str) -> Option<OsString> {
        None
    }

    /// Rewrites all of the files or none. The error is for the user to read.
    fn write(&self, _rewrites: &[FileRewrite]) -> Result<(), String> {
        Err("these files cannot be written".to_owned())
    }
}

/// Returns `path` with its links and `..` resolved, by asking `disk` about each part.
pub fn follow_links(disk: &(impl Disk + ?Sized), path: &Path, followed: &mut usize) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::Prefix(_) | Component::RootDir => real.push(part),
            Component::Normal(name) => {
                real.push(name);
                if let Some(target) = disk.status(&real).target
                    && *followed < MOST_LINKS
                {
                    *followed += 1;
                    real = follow_links(disk, &target, followed);
                }
            }
        }
    }
    real
}

enum Stored {
    File(Vec<u8>, u64),
    Link(PathBuf),
}

#[derive(Default)]
struct Memory {
    stored: BTreeMap<PathBuf, Stored>,
    variables: BTreeMap<String, OsString>,
    /// Counts the changes, and stands in for the time.
    clock: u64,
}

/// A disk in memory, for sources that are given as text. A folder exists while something is in it.
#[derive(Default)]
pub struct MemoryDisk(Mutex<Memory>);

impl MemoryDisk {
    /// Creates or replaces a file.
    pub fn put(&self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) {
        let mut memory = lock(&self.0);
        memory.clock += 1;
        let file = Stored::File(bytes.into(), memory.clock);
        memory.stored.insert(path.into(), file);
    }

    /// Creates or replaces a symbolic link. A relative target starts at the link's folder.
    pub fn link(&self, path: impl Into<PathBuf>, target: impl AsRef<Path>) {
        let path = path.into();
        let link = Stored::Link(path.with_file_name("").join(target));
        let mut memory = lock(&self.0);
        memory.clock += 1;
        memory.stored.insert(path, link);
    }

    /// Removes a file or a link, or a folder with all that is in it.
    pub fn remove(&self, path: &Path) {
        let mut memory = lock(&self.0);
        memory.clock += 1;
        memory.stored.retain(|stored, _| !stored.starts_with(path));
    }

    /// Sets a variable of the environment.
    pub fn set_variable(&self, name: &str, value: impl Into<OsString>) {
        lock(&self.0)
            .variables
            .insert(name.to_owned(), value.into());
    }
}

impl Disk for MemoryDisk {
    fn status(&self, path: &Path) -> Status {
        let memory = lock(&self.0);
        let stamp = |time: u64, length: usize| Stamp {
            modified: Some(SystemTime::UNIX_EPOCH + Duration::from_secs(time)),
            length: length as u64,
            identity: 0,
        };
        match memory.stored.range(path.to_owned()..).next() {
            Some((found, Stored::File(bytes, time))) if found == path => Status {
                stamp: stamp(*time, bytes.len()),
                ..Status::of_kind(FileKind::File)
            },
            Some((found, Stored::Link(target))) if found == path => Status {
                target: Some(target.clone()),
                ..Status::of_kind(FileKind::Link)
            },
            Some((found, _)) if found.starts_with(path) => Status {
                stamp: stamp(memory.clock, 0),
                ..Status::of_kind(FileKind::Folder)
            },
            _ => Status::of_kind(FileKind::Absent),
        }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match lock(&self.0).stored.get(path) {
            Some(Stored::File(bytes, _)) => Ok(bytes.clone()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let mut entries: Vec<FolderEntry> = Vec::new();
        for (path, stored) in lock(&self.0).stored.range(folder.to_owned()..) {
            let Ok(below) = path.strip_prefix(folder) else {
                break;
            };
            let mut parts = below.iter();
            let Some(name) = parts.next() else { continue };
            let kind = match (parts.next(), stored) {
                (Some(_), _) => FileKind::Folder,
                (None, Stored::File(..)) => FileKind::File,
                (None, Stored::Link(_)) => FileKind::Link,
            };
            if entries.last().is_none_or(|last| last.name != name) {
                entries.push(FolderEntry {
                    name: name.to_owned(),
                    kind,
                });
            }
        }
        Ok(entries)
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        lock(&self.0).variables.get(name).cloned()
    }

    fn write(&self, rewrites: &[FileRewrite]) -> Result<(), String> {
        if let Some(stale) = rewrites
            .iter()
            .find(|rewrite| self.read(&rewrite.path).ok() != rewrite.before)
        {
            return Err(stale.has_changed());
        }
        for rewrite in rewrites {
            self.put(&rewrite.path, &*rewrite.after);
        }
        Ok(())
    }
}

impl FileRewrite {
    /// The message for a file that no longer holds what it did.
    pub fn has_changed(&self) -> String {
        format!("`{}` has changed on disk", self.path.display())
    }
}
