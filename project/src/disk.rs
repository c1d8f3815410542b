//! Reading files, and telling cheaply whether they have changed.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use td_eval::limits::FILE_BYTES;
use td_eval::{Content, Decoding, Disk, Text, Unreadable};

use crate::lock;

/// Within this time of a write, a second one may leave the same time stamp.
const STAMP_RESOLUTION: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    modified: Option<SystemTime>,
    length: u64,
}

fn stamp(metadata: &Metadata) -> Stamp {
    Stamp { modified: metadata.modified().ok(), length: metadata.len() }
}

#[derive(Default)]
pub struct RealDisk {
    /// What each file looked like when it was read, if that can be trusted to tell a change.
    stamps: Mutex<FxHashMap<PathBuf, Option<Stamp>>>,
}

/// The real path of a file. Of one that does not exist, the real path of as much as does.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    let path: PathBuf = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |above: &Path| -> Option<PathBuf> {
        Some(dunce::canonicalize(above).ok()?.components().chain(path.strip_prefix(above).ok()?.components()).collect())
    };
    path.ancestors().find_map(real).unwrap_or_else(|| path.clone())
}

/// Reads a file's bytes, or those of standard input, as text.
pub fn decode(source: impl Read) -> Content {
    let mut bytes: Vec<u8> = Vec::new();
    source
        .take(FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Unreadable::Refused(error.to_string()))?;
    if bytes.len() > FILE_BYTES {
        return Err(too_large());
    }
    let (text, encoding, lossy): (_, &encoding_rs::Encoding, bool) = encoding_rs::UTF_8.decode(&bytes);
    let mark: Option<&str> = encoding_rs::Encoding::for_bom(&bytes).map(|_| encoding.name());
    Ok(Arc::new(Text::decoded(text.into_owned(), Decoding { mark, lossy })))
}

fn too_large() -> Unreadable {
    Unreadable::Refused(format!("it is larger than the limit of {} MB", FILE_BYTES >> 20))
}

impl RealDisk {
    pub(crate) fn may_have_changed(&self, path: &Path) -> bool {
        lock(&self.stamps).get(path) != Some(&fs::metadata(path).ok().as_ref().map(stamp))
    }
}

impl Disk for RealDisk {
    fn canonical(&self, path: &Path) -> PathBuf {
        canonical(path)
    }

    fn read(&self, path: &Path) -> Content {
        let metadata: io::Result<Metadata> = fs::metadata(path);
        let seen: Option<Stamp> = metadata.as_ref().ok().map(stamp);
        let is_recent = |modified: SystemTime| -> bool { modified.elapsed().is_ok_and(|age| age < STAMP_RESOLUTION) };
        if seen.and_then(|seen| seen.modified).is_some_and(is_recent) {
            lock(&self.stamps).remove(path);
        } else {
            lock(&self.stamps).insert(path.to_owned(), seen);
        }
        match metadata {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                Err(Unreadable::Refused(error.to_string()))
            }
            Err(_) => Err(Unreadable::Absent),
            Ok(metadata) if metadata.is_dir() => Err(Unreadable::Absent),
            // Reading a pipe or a device might never end.
            Ok(metadata) if !metadata.is_file() => Err(Unreadable::Refused("it is not a regular file".to_owned())),
            Ok(metadata) if metadata.len() > FILE_BYTES as u64 => Err(too_large()),
            Ok(_) => decode(fs::File::open(path).map_err(|error| Unreadable::Refused(error.to_string()))?),
        }
    }
}
