//! Writing to the machine's disk: all of the files or none.
//!
//! Each file's new bytes go to a file beside it, which then takes its place in one step. So a full
//! disk is met before anything has changed.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::Path;

use td_eval::FileRewrite;
use tempfile::NamedTempFile;

use crate::checkout::folder_of;

/// One file's new bytes, and its old ones, so that going back needs no room on the disk.
struct Staged<'a> {
    rewrite: &'a FileRewrite,
    new: NamedTempFile,
    old: Option<NamedTempFile>,
}

pub(crate) fn write_all(rewrites: &[FileRewrite]) -> Result<(), String> {
    rewrites.iter().try_for_each(is_unchanged)?;
    let mut staged = Vec::new();
    for rewrite in rewrites {
        let stage =
            |bytes: &[u8]| stage(&rewrite.path, bytes).map_err(|error| failed(rewrite, error));
        // Nothing can fail after the last file has taken its place.
        let may_go_back = staged.len() + 1 < rewrites.len();
        let old = rewrite
            .before
            .as_deref()
            .filter(|_| may_go_back)
            .map(stage)
            .transpose()?;
        staged.push(Staged {
            rewrite,
            new: stage(&rewrite.after)?,
            old,
        });
    }
    let mut written = Vec::new();
    for Staged { rewrite, new, old } in staged {
        if let Err(reason) = put_in_place(rewrite, new) {
            return Err(written.into_iter().fold(reason, restore));
        }
        written.push((rewrite, old));
    }
    Ok(())
}

fn put_in_place(rewrite: &FileRewrite, new: NamedTempFile) -> Result<(), String> {
    is_unchanged(rewrite)?;
    let placed = if rewrite.before.is_some() {
        new.persist(&rewrite.path)
    } else {
        new.persist_noclobber(&rewrite.path)
    };
    placed
        .map(drop)
        .map_err(|fault| failed(rewrite, fault.error))
}

fn failed(rewrite: &FileRewrite, error: io::Error) -> String {
    format!("cannot write `{}`: {error}", rewrite.path.display())
}

fn is_unchanged(rewrite: &FileRewrite) -> Result<(), String> {
    if fs::read(&rewrite.path).ok() == rewrite.before {
        Ok(())
    } else {
        Err(rewrite.has_changed())
    }
}

/// Returns a file beside `path` that is ready to take its place.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // Unlike a plain temporary file, this one gets the permissions of any new file.
    let mut staged =
        tempfile::Builder::new().make_in(folder_of(path), |path| fs::File::create_new(path))?;
    if let Ok(metadata) = fs::metadata(path) {
        if metadata.permissions().readonly() {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "it is read-only",
            ));
        }
        // Replacing a file asks only its folder for leave, so the file itself is asked here.
        fs::OpenOptions::new().write(true).open(path)?;
        keep_owner(staged.as_file(), &metadata);
        staged.as_file().set_permissions(metadata.permissions())?;
    }
    staged.as_file_mut().write_all(bytes)?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// As far as this user may: one who can write to another's file can keep at most its group.
#[cfg(unix)]
fn keep_owner(file: &fs::File, metadata: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(metadata.uid()), Some(metadata.gid()))
        .or_else(|_| fchown(file, None, Some(metadata.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &fs::File, _: &Metadata) {}

/// Undoes one rewrite. Returns `reason`, with what the user must know if that fails.
fn restore(reason: String, (rewrite, old): (&FileRewrite, Option<NamedTempFile>)) -> String {
    let path = rewrite.path.display();
    let Some(old) = old else {
        return if fs::remove_file(&rewrite.path).is_ok() {
            reason
        } else {
            format!("{reason}; `{path}` was written")
        };
    };
    let Err(fault) = old.persist(&rewrite.path) else {
        return reason;
    };
    let kept = fault.file.keep().map(|(_, path)| path).unwrap_or_default();
    format!(
        "{reason}; `{path}` was written and cannot be put back, but its old text is in `{}`",
        kept.display()
    )
}

#[cfg(test)]
mod tests {
    use td_syntax::TextRange;

    use super::*;

    /// Replaces each `old` with `newer`.
    fn rewrite(path: &Path) -> FileRewrite {
        let db = crate::RealDisk::database();
        let text = db.text(db.file(path));
        let found = text.as_str().match_indices("old");
        crate::rewrite(
            &db,
            db.file(path),
            found.map(|(at, _)| (TextRange::at((at as u32).into(), 3.into()), "newer")),
        )
        .unwrap()
    }

    #[test]
    fn every_other_byte_stays_however_the_file_was_saved() {
        let forms: [fn(&str) -> Vec<u8>; 5] = [
            |word| format!("// é😀\r\n{word}\r{word}\n").into(),
            |word| format!("\u{feff}{word} \u{fffd} {word}").into(),
            |word| {
                [
                    b"// \xe9\xe9 \xf0\x9f\xe2\x82 \xed\xa0\x80\xe9",
                    word.as_bytes(),
                    b"\xff",
                    word.as_bytes(),
                    b"\xc3",
                ]
                .concat()
            },
            |word| {
                format!("\u{feff}😀{word}é{word}")
                    .encode_utf16()
                    .flat_map(u16::to_le_bytes)
                    .collect()
            },
            |word| {
                [0xfeff, 0xd800]
                    .into_iter()
                    .chain(format!(" {word}\r\n").encode_utf16())
                    .flat_map(u16::to_be_bytes)
                    .collect()
            },
        ];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.td");
        for form in forms {
            fs::write(&path, form("old")).unwrap();
            write_all(&[rewrite(&path)]).unwrap();
            assert_eq!(fs::read(&path).unwrap(), form("newer"));
        }
    }

    #[test]
    fn one_file_that_has_changed_or_is_read_only_stops_all() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a.td", "b.td"].map(|name| folder.path().join(name));
        for path in paths.iter() {
            fs::write(path, "old").unwrap();
        }
        let rewrites = paths.each_ref().map(|path| rewrite(path));
        fs::write(&paths[1], "odd").unwrap();
        assert!(
            write_all(&rewrites)
                .unwrap_err()
                .ends_with("b.td` has changed on disk")
        );
        fs::write(&paths[1], "old").unwrap();
        let mut permissions = fs::metadata(&paths[1]).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&paths[1], permissions).unwrap();
        assert!(
            write_all(&rewrites)
                .unwrap_err()
                .ends_with("it is read-only")
        );
        assert_eq!(fs::read_to_string(&paths[0]).unwrap(), "old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_stays_a_link_and_permissions_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let real = folder.path().join("real.td");
        let link = folder.path().join("link.td");
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o754)).unwrap();
        symlink(&real, &link).unwrap();
        write_all(&[rewrite(&link)]).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "newer");
        assert_eq!(
            fs::metadata(&real).unwrap().permissions().mode() & 0o777,
            0o754
        );
    }
}
