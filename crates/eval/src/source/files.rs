//! Salsa's inputs: every path that has been looked at, and the poll that keeps them true.
//!
//! A query learns about the disk only through a [`File`], be it a file's text, a folder's entries
//! or that nothing is there. So whatever it was built on is checked again by [`Database::poll`].

#![allow(missing_docs, reason = "salsa writes the accessors of an input")]

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::disk::{FileKind, FolderEntry, Stamp, Status};
use super::{Database, Db, History, Text};
use crate::lock;

/// How many of the paths that were only listed or skimmed one [`Poll::Quick`] looks at.
const SKIMMED_PER_POLL: usize = 4000;

/// Why a file has no text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// There is no such file.
    Absent,
    /// There is one, and this is why it has no text.
    Refused(String),
}

/// A file's text, or why it has none.
pub type Content = Result<Arc<Text>, Unreadable>;

/// A real path: a file, a folder, or a place where nothing is.
#[salsa::input(debug)]
pub struct File {
    #[returns(deref)]
    pub path: PathBuf,
    #[returns(copy)]
    kind_on_disk: FileKind,
    /// The size and time of a regular file on disk.
    #[returns(copy)]
    pub stamp: Stamp,
    /// Its text was given by [`Database::overlay`], and hides what the disk holds.
    #[returns(copy)]
    pub overlaid: bool,
    #[returns(ref)]
    version: Arc<Version>,
    #[returns(ref)]
    pub(super) history: History,
}

/// What holds for all paths at once.
#[salsa::input(debug)]
pub(super) struct Globals {
    /// Grows when a link appears, goes or is pointed elsewhere, after which any path may mean another file.
    #[returns(copy)]
    links: u64,
    #[returns(ref)]
    overlays: Vec<File>,
}

/// What a file or folder holds until it next changes. It is read on first use.
#[derive(Debug)]
pub struct Version {
    content: OnceLock<Content>,
    entries: OnceLock<Result<Vec<FolderEntry>, String>>,
    /// Its text was read and not kept.
    was_skimmed: AtomicBool,
}

/// How much a poll looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poll {
    /// Every file that was read or missed, and the next share of those only listed or skimmed.
    Quick,
    /// Every file and folder that has been looked at.
    Everything,
}

/// The paths that a database knows.
#[derive(Default)]
pub(super) struct PathTable {
    by_spelling: FxHashMap<PathBuf, File>,
    /// The place in `seen` of each real path.
    by_path: FxHashMap<PathBuf, usize>,
    seen: Vec<(File, Status)>,
    /// The texts that stand for no path on disk, and that no poll looks at.
    sources: FxHashMap<PathBuf, File>,
    /// Where in `seen` the next quick poll goes on with the skimmed paths.
    next_skimmed: usize,
}

impl Version {
    fn unread() -> Version {
        Version {
            content: OnceLock::new(),
            entries: OnceLock::new(),
            was_skimmed: AtomicBool::new(false),
        }
    }

    fn holding(content: Content) -> Version {
        Version {
            content: content.into(),
            ..Version::unread()
        }
    }

    /// Notes that an answer rests on a text that is not kept, so that a change cannot be checked against it.
    fn note_skimming(&self) {
        if self.content.get().is_none() {
            self.was_skimmed.store(true, Ordering::Relaxed);
        }
    }

    fn is_only_skimmed(&self) -> bool {
        self.content.get().is_none()
            && (self.was_skimmed.load(Ordering::Relaxed) || self.entries.get().is_some())
    }
}

/// A folder's stamp changes with every file that a build writes, and no query needs it.
fn file_stamp(status: &Status) -> Stamp {
    if status.kind == FileKind::File {
        status.stamp
    } else {
        Stamp::default()
    }
}

impl File {
    /// What stands at the path. An unsaved buffer is a file.
    pub fn kind(self, db: &dyn Db) -> FileKind {
        if self.overlaid(db) {
            FileKind::File
        } else {
            self.kind_on_disk(db)
        }
    }

    /// Whether an `include` of it would find something.
    pub fn is_file(self, db: &dyn Db) -> bool {
        matches!(self.kind(db), FileKind::File | FileKind::Other)
    }

    /// Whether the disk has a regular file here, whatever lies over it.
    pub fn is_on_disk(self, db: &dyn Db) -> bool {
        self.kind_on_disk(db) == FileKind::File
    }

    /// Whether it is a folder.
    pub fn is_folder(self, db: &dyn Db) -> bool {
        self.kind(db) == FileKind::Folder
    }

    /// Its text, which stays in memory from now on.
    pub fn content(self, db: &dyn Db) -> &Content {
        self.version(db)
            .content
            .get_or_init(|| db.database().read(self.path(db), self.kind_on_disk(db)))
    }

    /// Its text without keeping it, for a search through thousands of files.
    pub fn skim(self, db: &dyn Db) -> Content {
        let version = self.version(db);
        version.note_skimming();
        version
            .content
            .get()
            .cloned()
            .unwrap_or_else(|| db.database().read(self.path(db), self.kind_on_disk(db)))
    }

    /// A folder's entries by name, or why it cannot be listed. Anything else has none.
    pub fn entries(self, db: &dyn Db) -> Result<&[FolderEntry], &str> {
        let listed = self
            .version(db)
            .entries
            .get_or_init(|| db.database().list(self.path(db), self.kind_on_disk(db)));
        listed.as_deref().map_err(String::as_str)
    }
}

impl Database {
    fn globals(&self) -> Globals {
        *self
            .globals
            .get_or_init(|| Globals::new(self, 0, Vec::new()))
    }

    /// The file that `path` leads to. It need not exist.
    pub fn file(&self, path: &Path) -> File {
        self.globals().links(self);
        let mut table = lock(&self.table);
        if let Some(&file) = table
            .sources
            .get(path)
            .or_else(|| table.by_spelling.get(path))
        {
            return file;
        }
        let real = self.disk.canonical(path);
        // Each part of the path is watched, since a link may take its place or be pointed elsewhere.
        for part in path
            .ancestors()
            .take_while(|part| !real.starts_with(part) && part.file_name().is_some())
        {
            let folder = self.disk.canonical(&part.with_file_name("").join("."));
            self.watch(
                &mut table,
                &folder.join(part.file_name().unwrap_or_default()),
            );
        }
        let file = self.watch(&mut table, &real);
        table.by_spelling.insert(path.to_owned(), file);
        file
    }

    /// Gives a text that is on no disk, such as an input of a prompt, a name to be included by. A
    /// new one changes no revision, so the name must not have been looked for before.
    pub fn set_source(&mut self, path: &Path, content: Content) -> File {
        let known = lock(&self.table).sources.get(path).copied();
        let Some(file) = known else {
            return self.add_source(path, Arc::new(Version::holding(content)));
        };
        if *file.content(self) != content {
            self.replace(file, Version::holding(content));
        }
        file
    }

    fn add_source(&self, path: &Path, version: Arc<Version>) -> File {
        let file = File::new(
            self,
            path.to_owned(),
            FileKind::Other,
            Stamp::default(),
            false,
            version,
            History::default(),
        );
        lock(&self.table).sources.insert(path.to_owned(), file);
        file
    }

    /// The file for an entry of a folder. It is quicker than [`Database::file`] unless the entry is a link.
    pub fn entry(&self, folder: File, entry: &FolderEntry) -> File {
        let path = folder.path(self).join(&entry.name);
        if entry.kind == FileKind::Link {
            self.file(&path)
        } else {
            self.watch(&mut lock(&self.table), &path)
        }
    }

    /// Returns the input for exactly this path, and makes one for each folder above it as well.
    fn watch(&self, table: &mut PathTable, path: &Path) -> File {
        if let Some(&index) = table.by_path.get(path) {
            return table.seen[index].0;
        }
        if let Some(folder) = path.parent().filter(|folder| folder.file_name().is_some()) {
            self.watch(table, folder);
        }
        let status = self.disk.status(path);
        let version = Arc::new(Version::unread());
        let file = File::new(
            self,
            path.to_owned(),
            status.kind,
            file_stamp(&status),
            false,
            version,
            History::default(),
        );
        table.by_path.insert(path.to_owned(), table.seen.len());
        table.seen.push((file, status));
        file
    }

    /// Gives `fork` the same files, sharing their texts.
    pub(super) fn copy_files_to(&self, fork: &mut Database) {
        let table = lock(&self.table);
        let mut copy = PathTable {
            by_path: table.by_path.clone(),
            ..PathTable::default()
        };
        for (file, status) in &table.seen {
            let path = file.path(self).to_owned();
            let version = file.version(self).clone();
            let own = File::new(
                fork,
                path,
                status.kind,
                file_stamp(status),
                file.overlaid(self),
                version,
                file.history(self).clone(),
            );
            copy.seen.push((own, status.clone()));
        }
        let overlays = self
            .overlays()
            .iter()
            .map(|file| copy.seen[copy.by_path[file.path(self)]].0)
            .collect();
        fork.table = Arc::new(Mutex::new(copy));
        fork.globals().set_overlays(fork).to(overlays);
        for (path, file) in &table.sources {
            fork.add_source(path, file.version(self).clone());
        }
    }

    fn read(&self, path: &Path, kind: FileKind) -> Content {
        if !matches!(kind, FileKind::File | FileKind::Other) {
            return Err(Unreadable::Absent);
        }
        match self.disk.read(path) {
            Ok(bytes) => Text::decode(&bytes),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(Unreadable::Absent),
            Err(error) => Err(Unreadable::Refused(error.to_string())),
        }
    }

    fn list(&self, path: &Path, kind: FileKind) -> Result<Vec<FolderEntry>, String> {
        if kind != FileKind::Folder {
            return Ok(Vec::new());
        }
        let mut entries = self.disk.list(path).map_err(|error| error.to_string())?;
        entries.sort_unstable_by(|left, right| left.name.cmp(&right.name));
        Ok(entries)
    }

    /// What the disk holds at the file's path now, whatever lies over it.
    pub fn saved(&self, file: File) -> Content {
        self.read(file.path(self), self.disk.status(file.path(self)).kind)
    }

    /// The files that have a text laid over them.
    pub fn overlays(&self) -> &[File] {
        self.globals().overlays(self)
    }

    /// Lays `text` over the file.
    pub fn overlay(&mut self, file: File, text: impl Into<String>) {
        self.overlay_content(file, Ok(Arc::new(Text::new(text))));
    }

    /// Lays a text, or the lack of one, over the file.
    pub fn overlay_content(&mut self, file: File, content: Content) {
        let old = file.version(self);
        if old.content.get() != Some(&content) || old.was_skimmed.load(Ordering::Relaxed) {
            self.replace(file, Version::holding(content));
        }
        if !file.overlaid(self) {
            let overlays = [self.overlays(), &[file]].concat();
            self.set_overlaid(file, true, overlays);
        }
    }

    /// Goes back to what the disk holds.
    pub fn remove_overlay(&mut self, file: File) {
        let overlays = self
            .overlays()
            .iter()
            .copied()
            .filter(|&other| other != file)
            .collect();
        self.set_overlaid(file, false, overlays);
        let index = lock(&self.table).by_path[file.path(self)];
        self.look_at(index);
        self.read_again(file);
    }

    fn set_overlaid(&mut self, file: File, overlaid: bool, overlays: Vec<File>) {
        file.set_overlaid(self).to(overlaid);
        self.globals().set_overlays(self).to(overlays);
        self.revision += 1;
    }

    fn replace(&mut self, file: File, version: Version) {
        file.set_version(self).to(Arc::new(version));
        self.revision += 1;
    }

    /// Takes in the changes on disk, at the cost of one `stat` a path. Returns the files and
    /// folders that changed; a link that changed is among them, and what it leads to is not.
    pub fn poll(&mut self, depth: Poll) -> Vec<File> {
        let mut changed = Vec::new();
        for index in self.due(depth) {
            let before = self.revision;
            let file = self.look_at(index);
            if self.revision != before {
                changed.push(file);
            }
        }
        changed
    }

    /// The places in the table that a poll looks at.
    fn due(&self, depth: Poll) -> Vec<usize> {
        let mut table = lock(&self.table);
        let count = table.seen.len();
        if depth == Poll::Everything {
            return (0..count).collect();
        }
        let is_skimmed = |&index: &usize| table.seen[index].0.version(self).is_only_skimmed();
        let in_turn = (table.next_skimmed..count).chain(0..table.next_skimmed);
        let share: Vec<_> = in_turn.filter(is_skimmed).take(SKIMMED_PER_POLL).collect();
        let chosen: FxHashSet<_> = share.iter().copied().collect();
        let due = (0..count)
            .filter(|index| !is_skimmed(index) || chosen.contains(index))
            .collect();
        table.next_skimmed = share.last().map_or(0, |last| last + 1);
        due
    }

    /// Brings one path of the table up to date, and returns its file.
    fn look_at(&mut self, index: usize) -> File {
        let file = lock(&self.table).seen[index].0;
        let new = self.disk.status(file.path(self));
        let old = std::mem::replace(&mut lock(&self.table).seen[index].1, new.clone());
        if old.target != new.target {
            lock(&self.table).by_spelling.clear();
            let links = self.globals().links(self);
            self.globals().set_links(self).to(links + 1);
            self.revision += 1;
        }
        if old.kind != new.kind {
            file.set_kind_on_disk(self).to(new.kind);
            self.revision += 1;
        }
        if file_stamp(&old) != file_stamp(&new) {
            file.set_stamp(self).to(file_stamp(&new));
            self.revision += 1;
        }
        if (old != new || old.is_recent) && !file.overlaid(self) {
            self.read_again(file);
        }
        file
    }

    /// Gives the file a new version, unless nobody has read it or it reads the same as before.
    fn read_again(&mut self, file: File) {
        let old = file.version(self).clone();
        let new = Version::unread();
        let path = file.path(self);
        let kind = file.kind_on_disk(self);
        let text_differs = old
            .content
            .get()
            .is_some_and(|content| content != new.content.get_or_init(|| self.read(path, kind)));
        let entries_differ = old
            .entries
            .get()
            .is_some_and(|entries| entries != new.entries.get_or_init(|| self.list(path, kind)));
        if text_differs || entries_differ || old.was_skimmed.load(Ordering::Relaxed) {
            self.replace(file, new);
        }
    }
}
