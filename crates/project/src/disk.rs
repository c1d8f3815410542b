//! The machine's own disk.

use std::ffi::OsString;
use std::fs::{self, FileType, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use td_eval::limits::FILE_BYTES;
use td_eval::{
    Content, Database, Disk, FileKind, FileRewrite, FolderEntry, Stamp, Status, Text, Unreadable,
};

/// Within this time of a write, a second one may leave the same time stamp.
const STAMP_RESOLUTION: Duration = Duration::from_secs(2);

/// The files of this machine.
pub struct RealDisk;

impl RealDisk {
    /// An empty database that reads from the disk.
    pub fn database() -> Database {
        Database::new(std::sync::Arc::new(RealDisk))
    }
}

/// Makes a path absolute, keeping the links by which the shell reached the working folder.
pub fn absolute(path: &Path) -> PathBuf {
    let is_here =
        |folder: &PathBuf| folder.is_absolute() && canonical(folder) == canonical(Path::new("."));
    let here = std::env::var_os("PWD")
        .map(PathBuf::from)
        .filter(is_here)
        .unwrap_or_default();
    std::path::absolute(here.join(path)).unwrap_or_else(|_| path.to_owned())
}

/// A path from the working folder, if it lies below that.
pub fn from_here(path: &Path) -> &Path {
    std::env::current_dir()
        .ok()
        .and_then(|here| path.strip_prefix(here).ok())
        .unwrap_or(path)
}

/// The real path of a file. Of one that does not exist, the real path of as much as does.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |above: &Path| {
        let rest = path.strip_prefix(above).ok()?;
        Some(
            dunce::canonicalize(above)
                .ok()?
                .components()
                .chain(rest.components())
                .collect(),
        )
    };
    path.ancestors()
        .find_map(real)
        .unwrap_or_else(|| path.clone())
}

/// Reads a stream, such as standard input, as a file's text.
pub fn read_text(source: impl Read) -> Content {
    Text::decode(&read_to_limit(source, 0).map_err(|error| Unreadable::Refused(error.to_string()))?)
}

fn read_to_limit(source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let most = FILE_BYTES as u64 + 1;
    let mut bytes = Vec::with_capacity(expected.min(most) as usize);
    source.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn kind_of(file_type: FileType) -> FileKind {
    if file_type.is_symlink() {
        FileKind::Link
    } else if file_type.is_dir() {
        FileKind::Folder
    } else if file_type.is_file() {
        FileKind::File
    } else {
        FileKind::Other
    }
}

/// A file's identity, and when it last changed in any way. No program can set that time back.
#[cfg(unix)]
fn identity(metadata: &Metadata) -> (u64, Option<SystemTime>) {
    use std::os::unix::fs::MetadataExt;
    let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    (
        metadata.ino().rotate_left(32) ^ changed.as_nanos() as u64,
        SystemTime::UNIX_EPOCH.checked_add(changed),
    )
}

/// A file's identity, and when it last changed in any way.
#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> (u64, Option<SystemTime>) {
    let created = metadata
        .created()
        .ok()
        .and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    (
        created.map_or(0, |time| time.as_nanos() as u64),
        metadata.modified().ok(),
    )
}

impl Disk for RealDisk {
    fn status(&self, path: &Path) -> Status {
        let metadata = match fs::symlink_metadata(path) {
            Ok(metadata) => metadata,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                return Status::of_kind(FileKind::Other);
            }
            Err(_) => return Status::of_kind(FileKind::Absent),
        };
        let kind = kind_of(metadata.file_type());
        if kind == FileKind::Link {
            return Status {
                target: dunce::canonicalize(path).ok(),
                ..Status::of_kind(kind)
            };
        }
        let (identity, changed) = identity(&metadata);
        Status {
            stamp: Stamp {
                modified: metadata.modified().ok(),
                length: metadata.len(),
                identity,
            },
            // A file server's clock may be ahead.
            is_recent: changed.is_some_and(|time| {
                time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < STAMP_RESOLUTION
            }),
            ..Status::of_kind(kind)
        }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let metadata = fs::metadata(path)?;
        // Reading a pipe or a device might never end.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        read_to_limit(fs::File::open(path)?, metadata.len())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let mut entries = Vec::new();
        for entry in folder.read_dir()? {
            let entry = entry?;
            // An entry that has just been removed has no type.
            if let Ok(file_type) = entry.file_type() {
                entries.push(FolderEntry {
                    name: entry.file_name(),
                    kind: kind_of(file_type),
                });
            }
        }
        Ok(entries)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        canonical(path)
    }

    fn tracked(&self, top: &Path) -> Option<Vec<PathBuf>> {
        crate::git::paths(top, &["ls-files", "-z", "--cached"]).ok()
    }

    fn variable(&self, name: &str) -> Option<OsString> {
        std::env::var_os(name)
    }

    fn write(&self, rewrites: &[FileRewrite]) -> Result<(), String> {
        crate::write::write_all(rewrites)
    }
}
