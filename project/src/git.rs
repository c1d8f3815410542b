//! A revision of a git repository as a [`Disk`], read from its objects without touching the work tree.
//!
//! Only plumbing is run, with everything switched off by which a repository's own configuration
//! could start a program or reach the network.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use td_eval::{Content, Disk, Unreadable};

use crate::disk::{RealDisk, canonical, decode};
use crate::lock;

/// How many symbolic links one path may lead through.
const MOST_LINKS: usize = 16;

/// Files that are not the repository's own are read from the disk: those outside it, those of
/// another repository inside it, and those that git ignores, such as generated ones.
pub struct Revision {
    top: PathBuf,
    tree: String,
    objects: Mutex<Objects>,
    submodules: Mutex<FxHashMap<PathBuf, Result<Arc<Revision>, String>>>,
}

#[derive(Clone)]
enum Entry {
    Tree(String),
    Blob(String),
    Link(String),
    Submodule(String),
}

/// A running `git cat-file --batch`.
struct Objects {
    child: Child,
    answers: BufReader<ChildStdout>,
    trees: FxHashMap<String, FxHashMap<Vec<u8>, Entry>>,
}

fn git(folder: &Path) -> Command {
    let mut command: Command = Command::new("git");
    command.arg("-C").arg(folder).args(["--no-pager", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
    // A partial clone would fetch what it lacks, by a transport that its configuration chooses.
    command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("GIT_OPTIONAL_LOCKS", "0")]);
    // In a hook these name the hook's repository, which need not be the file's.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command.stdin(Stdio::null());
    command
}

/// The line that git prints, or else what it has to say against that.
fn ask(folder: &Path, arguments: &[&OsStr]) -> Result<String, String> {
    let output: Output = git(folder).args(arguments).output().map_err(|error| format!("cannot run `git`: {error}"))?;
    let line =
        |bytes: &[u8]| -> String { String::from_utf8_lossy(bytes).lines().next().unwrap_or_default().to_owned() };
    if output.status.success() { Ok(line(&output.stdout)) } else { Err(line(&output.stderr).replace("fatal: ", "")) }
}

impl Revision {
    /// The revision of the repository that `folder` is in.
    pub fn open(folder: &Path, revision: &str) -> Result<Revision, String> {
        let up: String = ask(folder, &["rev-parse", "--show-cdup"].map(OsStr::new))
            .map_err(|reason| format!("cannot read `{revision}` for `{}`: {reason}", folder.display()))?;
        let top: PathBuf = canonical(&folder.join(up));
        let resolve = |name: &str| -> Option<String> {
            let arguments: [&OsStr; 5] = ["rev-parse", "--verify", "--quiet", "--end-of-options", name].map(OsStr::new);
            let id: String = ask(&top, &arguments).ok()?;
            id.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(id)
        };
        let tree: String = Some(revision)
            .filter(|name| !name.starts_with('-'))
            .and_then(|name| resolve(&format!("{}^{{tree}}", resolve(name)?)))
            .ok_or_else(|| format!("there is no revision `{revision}` in `{}`", top.display()))?;
        let objects: Objects = Objects::start(&top).map_err(|error| format!("cannot run `git`: {error}"))?;
        Ok(Revision { top, tree, objects: Mutex::new(objects), submodules: Mutex::default() })
    }

    /// Whether the revision itself has this file.
    pub fn holds(&self, path: &Path) -> bool {
        !matches!(self.committed(&canonical(path), 0), Err(Unreadable::Absent))
    }

    fn committed(&self, path: &Path, links: usize) -> Content {
        let mut rest: std::path::Components =
            path.strip_prefix(&self.top).map_err(|_| Unreadable::Absent)?.components();
        let (mut entry, mut here): (Entry, PathBuf) = (Entry::Tree(self.tree.clone()), self.top.clone());
        while let (Entry::Tree(tree), Some(name)) = (&entry, rest.clone().next()) {
            entry = lock(&self.objects).entry(tree, name.as_os_str())?;
            here.push(name);
            rest.next();
        }
        match entry {
            Entry::Blob(id) if rest.next().is_none() => decode(&lock(&self.objects).read(&id)?[..]),
            Entry::Link(_) if links == MOST_LINKS => {
                Err(Unreadable::Refused("its symbolic links form a cycle".to_owned()))
            }
            Entry::Link(id) => {
                let target: String = String::from_utf8_lossy(&lock(&self.objects).read(&id)?).into_owned();
                self.read_at(&here.with_file_name("").join(target).join(rest), links + 1)
            }
            Entry::Submodule(commit) => self.submodule(here, &commit)?.read_at(path, links),
            Entry::Tree(_) | Entry::Blob(_) => Err(Unreadable::Absent),
        }
    }

    fn submodule(&self, folder: PathBuf, commit: &str) -> Result<Arc<Revision>, Unreadable> {
        let open = |folder: &PathBuf| -> Result<Arc<Revision>, String> {
            let checked_out: Option<Revision> =
                Revision::open(folder, commit).ok().filter(|inner| inner.top == *folder);
            checked_out
                .map(Arc::new)
                .ok_or_else(|| format!("the submodule `{}` lacks the commit {commit}", folder.display()))
        };
        lock(&self.submodules).entry(folder).or_insert_with_key(open).clone().map_err(Unreadable::Refused)
    }

    fn read_at(&self, path: &Path, links: usize) -> Content {
        let path: PathBuf = without_dots(path);
        match self.committed(&path, links) {
            Err(Unreadable::Absent) if path.is_file() && self.is_foreign(&path) => RealDisk::default().read(&path),
            content => content,
        }
    }

    fn is_foreign(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.top) else { return true };
        let literal: PathBuf = Path::new(".").join(inside);
        let check: [&OsStr; 5] =
            ["check-ignore".as_ref(), "--no-index".as_ref(), "-q".as_ref(), "--".as_ref(), literal.as_ref()];
        path.ancestors().skip(1).take_while(|&folder| folder != self.top).any(|folder| folder.join(".git").exists())
            || ask(&self.top, &check).is_ok()
    }
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        if part == Component::ParentDir {
            _ = plain.pop()
        } else {
            plain.push(part)
        }
        plain
    })
}

impl Disk for Revision {
    /// Links inside the repository are the revision's to follow, since the work tree's may lead elsewhere.
    fn canonical(&self, path: &Path) -> PathBuf {
        if path.starts_with(&self.top) { without_dots(path) } else { canonical(path) }
    }

    fn read(&self, path: &Path) -> Content {
        self.read_at(path, 0)
    }
}

impl Objects {
    fn start(top: &Path) -> io::Result<Objects> {
        let mut child: Child = git(top)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let answers: BufReader<ChildStdout> = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Objects { child, answers, trees: FxHashMap::default() })
    }

    fn read(&mut self, id: &str) -> Result<Vec<u8>, Unreadable> {
        let lacking = |_: io::Error| -> Unreadable {
            Unreadable::Refused(format!(
                "git lacks the object {id}; in a partial clone, fetch the revision's files first"
            ))
        };
        self.request(id).map_err(lacking)
    }

    /// Of an object that is too large to be read as text, only enough to tell so.
    fn request(&mut self, id: &str) -> io::Result<Vec<u8>> {
        writeln!(self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?, "{id}")?;
        let (mut header, mut bytes): (String, Vec<u8>) = (String::new(), Vec::new());
        self.answers.read_line(&mut header)?;
        let size: u64 =
            header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or(io::ErrorKind::NotFound)?;
        let kept: u64 = size.min(td_eval::limits::FILE_BYTES as u64 + 1);
        if self.answers.by_ref().take(kept).read_to_end(&mut bytes)? as u64 != kept {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        io::copy(&mut self.answers.by_ref().take(size - kept + 1), &mut io::sink()).map(|_| bytes)
    }

    fn entry(&mut self, tree: &str, name: &OsStr) -> Result<Entry, Unreadable> {
        if !self.trees.contains_key(tree) {
            let bytes: Vec<u8> = self.read(tree)?;
            let mut rest: &[u8] = &bytes;
            self.trees.insert(tree.to_owned(), std::iter::from_fn(|| next_entry(&mut rest, tree.len() / 2)).collect());
        }
        self.trees[tree].get(name.as_encoded_bytes()).cloned().ok_or(Unreadable::Absent)
    }
}

/// A tree is a row of `MODE NAME\0ID`, with the id in binary.
fn next_entry(rest: &mut &[u8], id_length: usize) -> Option<(Vec<u8>, Entry)> {
    let (head, tail): (&[u8], &[u8]) = rest.split_at(rest.iter().position(|&byte| byte == 0)?);
    let (mode, name): (&[u8], &[u8]) = head.split_at(head.iter().position(|&byte| byte == b' ')?);
    let id: String = tail.get(1..=id_length)?.iter().map(|byte| format!("{byte:02x}")).collect();
    *rest = &tail[id_length + 1..];
    let entry: Entry = match mode {
        b"40000" | b"040000" => Entry::Tree(id),
        b"120000" => Entry::Link(id),
        b"160000" => Entry::Submodule(id),
        _ => Entry::Blob(id),
    };
    Some((name[1..].to_vec(), entry))
}

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
