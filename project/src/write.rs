//! Rewriting files: all of them or none, and with every byte kept that an edit does not replace.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use td_eval::Text;
use td_syntax::TextRange;
use tempfile::NamedTempFile;

use crate::disk::{canonical, decode};

/// The bytes that a file has, and those that it is to get.
pub struct Rewrite {
    /// The real path, so that a link to the file stays a link.
    path: PathBuf,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Rewrite {
    /// The ranges are in `text`, in order and apart. Fails if the file does not hold that text.
    pub fn new<'a>(
        path: &Path,
        text: &Text,
        replacements: impl IntoIterator<Item = (TextRange, &'a str)>,
    ) -> Result<Rewrite, String> {
        let path: PathBuf = canonical(path);
        let before: Vec<u8> = fs::read(&path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
        if decode(&before[..]).ok().as_deref() != Some(text) {
            return Err(changed(&path));
        }
        let (encoding, mark): (&Encoding, usize) = Encoding::for_bom(&before).unwrap_or((UTF_8, 0));
        let (mut after, mut rest, mut done): (Vec<u8>, &[u8], usize) = (before[..mark].to_vec(), &before[mark..], 0);
        for (range, new) in replacements {
            after.extend(take(&mut rest, &text.as_str()[done..range.start().into()], encoding));
            take(&mut rest, &text.as_str()[range], encoding);
            after.extend(encoded(new, encoding));
            done = range.end().into();
        }
        after.extend(rest);
        Ok(Rewrite { path, before, after })
    }

    fn failed(&self, error: io::Error) -> String {
        format!("cannot write `{}`: {error}", self.path.display())
    }

    fn is_unchanged(&self) -> Result<(), String> {
        if fs::read(&self.path).is_ok_and(|now| now == self.before) { Ok(()) } else { Err(changed(&self.path)) }
    }

    /// A file beside this one, ready to take its place.
    fn stage(&self, bytes: &[u8]) -> io::Result<NamedTempFile> {
        let metadata: Metadata = fs::metadata(&self.path)?;
        if metadata.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        // Replacing a file asks only its folder for leave, so the file itself is asked here.
        fs::OpenOptions::new().write(true).open(&self.path)?;
        let mut staged: NamedTempFile = NamedTempFile::new_in(self.path.parent().unwrap_or(Path::new(".")))?;
        staged.write_all(bytes)?;
        keep_owner(staged.as_file(), &metadata);
        staged.as_file().set_permissions(metadata.permissions())?;
        staged.as_file().sync_all().map(|()| staged)
    }
}

fn changed(path: &Path) -> String {
    format!("`{}` has changed on disk", path.display())
}

/// As far as this user may: one who can write to another's file can keep at most its group.
#[cfg(unix)]
fn keep_owner(file: &fs::File, metadata: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(metadata.uid()), Some(metadata.gid())).or_else(|_| fchown(file, None, Some(metadata.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &fs::File, _: &Metadata) {}

/// Takes from `bytes` those that were decoded as `text`.
fn take<'a>(bytes: &mut &'a [u8], text: &str, encoding: &'static Encoding) -> &'a [u8] {
    let length: usize =
        if encoding == UTF_8 { undecoded_length(bytes, text.len()) } else { 2 * text.encode_utf16().count() };
    let (taken, rest): (&[u8], &[u8]) = bytes.split_at(length.min(bytes.len()));
    *bytes = rest;
    taken
}

/// Each stretch that is no UTF-8, such as a Latin-1 letter, was decoded as one U+FFFD.
fn undecoded_length(bytes: &[u8], mut decoded: usize) -> usize {
    let mut length: usize = 0;
    for chunk in bytes.utf8_chunks() {
        if decoded <= chunk.valid().len() {
            return length + decoded;
        }
        decoded = decoded.saturating_sub(chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8());
        length += chunk.valid().len() + chunk.invalid().len();
    }
    length
}

fn encoded(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    let unit: fn(u16) -> [u8; 2] = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    if encoding == UTF_8 { text.into() } else { text.encode_utf16().flat_map(unit).collect() }
}

/// The old bytes are staged as well as the new, so that going back needs no room on the disk.
pub fn write_all(rewrites: &[Rewrite]) -> Result<(), String> {
    rewrites.iter().try_for_each(Rewrite::is_unchanged)?;
    let stage = |own: &Rewrite| -> Result<(NamedTempFile, NamedTempFile), String> {
        own.stage(&own.after).and_then(|new| Ok((new, own.stage(&own.before)?))).map_err(|error| own.failed(error))
    };
    let staged: Vec<(NamedTempFile, NamedTempFile)> = rewrites.iter().map(stage).collect::<Result<_, _>>()?;
    let mut written: Vec<(&Rewrite, NamedTempFile)> = Vec::new();
    for (own, (new, old)) in rewrites.iter().zip(staged) {
        match own.is_unchanged().and_then(|()| new.persist(&own.path).map_err(|fault| own.failed(fault.error))) {
            Ok(_) => written.push((own, old)),
            Err(reason) => return Err(written.into_iter().fold(reason, restore)),
        }
    }
    Ok(())
}

fn restore(reason: String, (own, old): (&Rewrite, NamedTempFile)) -> String {
    let Err(fault) = old.persist(&own.path) else { return reason };
    let kept: PathBuf = fault.file.keep().map(|(_, path)| path).unwrap_or_default();
    format!(
        "{reason}; `{}` was written and cannot be put back, but its old text is in `{}`",
        own.path.display(),
        kept.display()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Replaces each `old` with `newer`.
    fn rewrite(path: &Path) -> Rewrite {
        let text = decode(fs::File::open(path).unwrap()).unwrap();
        let found = text.as_str().match_indices("old");
        Rewrite::new(path, &text, found.map(|(at, _)| (TextRange::at((at as u32).into(), 3.into()), "newer"))).unwrap()
    }

    #[test]
    fn every_other_byte_stays_however_the_file_was_saved() {
        let forms: [fn(&str) -> Vec<u8>; 5] = [
            |word| format!("// é😀\r\n{word}\r{word}\n").into(),
            |word| format!("\u{feff}{word} \u{fffd} {word}").into(),
            |word| {
                [b"// \xe9\xe9 \xf0\x9f\xe2\x82 \xed\xa0\x80\xe9", word.as_bytes(), b"\xff", word.as_bytes(), b"\xc3"]
                    .concat()
            },
            |word| format!("\u{feff}😀{word}é{word}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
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
        paths.iter().for_each(|path| fs::write(path, "old").unwrap());
        let rewrites = paths.each_ref().map(|path| rewrite(path));
        fs::write(&paths[1], "odd").unwrap();
        assert!(write_all(&rewrites).unwrap_err().ends_with("b.td` has changed on disk"));
        fs::write(&paths[1], "old").unwrap();
        let mut permissions = fs::metadata(&paths[1]).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&paths[1], permissions).unwrap();
        assert!(write_all(&rewrites).unwrap_err().ends_with("it is read-only"));
        assert_eq!(fs::read_to_string(&paths[0]).unwrap(), "old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_stays_a_link_and_permissions_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real.td"), folder.path().join("link.td"));
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o754)).unwrap();
        symlink(&real, &link).unwrap();
        write_all(&[rewrite(&link)]).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "newer");
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o754);
    }
}
