//! Reading the objects of a git repository.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use rustc_hash::FxHashMap;

use super::git;

/// What a tree has under one name, with the id of its object.
#[derive(Clone)]
pub(super) enum TreeEntry {
    Tree(String),
    Blob(String),
    Link(String),
    Submodule(String),
}

/// A running `git cat-file --batch`.
pub(super) struct Objects {
    child: Child,
    answers: BufReader<ChildStdout>,
    trees: FxHashMap<String, FxHashMap<OsString, TreeEntry>>,
}

impl Objects {
    pub(super) fn start(top: &Path) -> io::Result<Objects> {
        let mut child = git(top)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Objects {
            child,
            answers,
            trees: FxHashMap::default(),
        })
    }

    pub(super) fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.request(id).map_err(|_| {
            io::Error::other(format!(
                "git lacks the object {id}; in a partial clone, fetch the revision's files first"
            ))
        })
    }

    /// Of an object that is too large to be read as text, only enough to tell so.
    fn request(&mut self, id: &str) -> io::Result<Vec<u8>> {
        writeln!(
            self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?,
            "{id}"
        )?;
        let mut header = String::new();
        let mut bytes = Vec::new();
        self.answers.read_line(&mut header)?;
        let size: u64 = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse().ok())
            .ok_or(io::ErrorKind::NotFound)?;
        let kept = size.min(td_eval::limits::FILE_BYTES as u64 + 1);
        if self.answers.by_ref().take(kept).read_to_end(&mut bytes)? as u64 != kept {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        io::copy(
            &mut self.answers.by_ref().take(size - kept + 1),
            &mut io::sink(),
        )
        .map(|_| bytes)
    }

    pub(super) fn tree(&mut self, id: &str) -> io::Result<&FxHashMap<OsString, TreeEntry>> {
        if !self.trees.contains_key(id) {
            let bytes = self.read(id)?;
            let mut rest = &bytes[..];
            self.trees.insert(
                id.to_owned(),
                std::iter::from_fn(|| next_entry(&mut rest, id.len() / 2)).collect(),
            );
        }
        Ok(&self.trees[id])
    }
}

/// A tree is a row of `MODE NAME\0ID`, with the id in binary.
fn next_entry(rest: &mut &[u8], id_length: usize) -> Option<(OsString, TreeEntry)> {
    let (head, tail) = rest.split_at(rest.iter().position(|&byte| byte == 0)?);
    let (mode, name) = head.split_at(head.iter().position(|&byte| byte == b' ')?);
    let id: String = tail
        .get(1..=id_length)?
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    *rest = &tail[id_length + 1..];
    let entry = match mode {
        b"40000" | b"040000" => TreeEntry::Tree(id),
        b"120000" => TreeEntry::Link(id),
        b"160000" => TreeEntry::Submodule(id),
        _ => TreeEntry::Blob(id),
    };
    Some((
        String::from_utf8_lossy(&name[1..]).into_owned().into(),
        entry,
    ))
}

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
