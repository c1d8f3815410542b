//! Build folders, and the `tablegen_compile_commands.yml` that LLVM's CMake writes into one. It lacks
//! the flags that a rule passes directly, so it is a hint.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use td_eval::{Database, Db, File, FileKind};
use yaml_serde::Value;

use crate::Project;
use crate::checkout::folder_of;

const NAME: &str = "tablegen_compile_commands.yml";
/// In a folder with more subfolders than this, only those that are named like a build folder are tried.
const MOST_TRIED: usize = 100;

/// The include folders of each root.
type Commands = FxHashMap<File, Vec<PathBuf>>;

#[salsa::tracked(returns(ref))]
fn commands(db: &dyn Db, file: File) -> Commands {
    let db = db.database();
    // CMake writes Windows paths without escaping them, and the parser repeats an error for ever.
    let text = db.text(file).as_str().replace('\\', "/");
    let mut commands = Commands::default();
    for entry in yaml_serde::Deserializer::from_str(&text)
        .map_while(|document| Value::deserialize(document).ok())
    {
        let Some(root) = entry
            .get("filepath")
            .and_then(Value::as_str)
            .map(without_expressions)
        else {
            continue;
        };
        let folders = without_expressions(
            entry
                .get("includes")
                .and_then(Value::as_str)
                .unwrap_or_default(),
        );
        let folders = folders
            .split(';')
            .map(PathBuf::from)
            .filter(|folder| folder.has_root());
        commands
            .entry(db.file(Path::new(&root)))
            .or_insert_with(|| folders.collect());
    }
    commands
}

/// Resolves CMake's generator expressions as in a build tree: `$<BUILD_INTERFACE:x>` is `x`. Any
/// other cannot be known, and takes with it the elements of the list that it is part of.
fn without_expressions(list: &str) -> String {
    const UNKNOWN: &str = "\0";
    let mut open = vec![String::new()];
    let mut rest = list;
    while let Some(first) = rest.chars().next() {
        if let Some(after) = rest.strip_prefix("$<") {
            open.push(String::new());
            rest = after;
            continue;
        }
        rest = &rest[first.len_utf8()..];
        let closed = if first == '>' && open.len() > 1 {
            open.pop()
        } else {
            None
        };
        let Some(current) = open.last_mut() else {
            break;
        };
        match closed
            .as_deref()
            .map(|expression| expression.split_once(':').unwrap_or_default())
        {
            Some(("BUILD_INTERFACE" | "BUILD_LOCAL_INTERFACE" | "1", value)) => {
                current.push_str(value)
            }
            Some(_) => current.push_str(UNKNOWN),
            None => current.push(first),
        }
    }
    open[0]
        .split(';')
        .filter(|element| !element.contains(UNKNOWN))
        .collect::<Vec<&str>>()
        .join(";")
}

/// The folders under `folder` that may be build folders; at the top of a checkout, two levels down.
#[salsa::tracked(returns(deref))]
fn build_folders(db: &dyn Db, folder: File, is_top: bool) -> Vec<PathBuf> {
    let db = db.database();
    let is_named_like_one = |path: &PathBuf| {
        path.file_name().is_some_and(|name| {
            name == "out" || name.to_string_lossy().to_lowercase().contains("build")
        })
    };
    let inside = |folder: File| {
        let entries = folder.entries(db).unwrap_or_default().iter();
        let folders = entries.filter(|entry| {
            matches!(entry.kind, FileKind::Folder | FileKind::Link) && entry.name != ".git"
        });
        let mut paths: Vec<_> = folders
            .map(|entry| db.path(folder).join(&entry.name))
            .collect();
        if paths.len() > MOST_TRIED {
            paths.retain(is_named_like_one);
        }
        paths
    };
    let mut folders = inside(folder);
    if is_top {
        let deeper: Vec<_> = folders
            .iter()
            .filter(|path| is_named_like_one(path))
            .flat_map(|path| inside(db.file(path)))
            .collect();
        folders.extend(deeper);
    }
    folders
}

/// The files of this name in `folder`, in those above it, and in build folders beside them. The newest comes first.
#[salsa::tracked(returns(deref))]
pub(crate) fn build_outputs(
    db: &dyn Db,
    project: Project,
    folder: PathBuf,
    name: &'static str,
) -> Vec<File> {
    let db = db.database();
    let top = project.top_of(db, &folder);
    let mut files = Vec::new();
    for above in folder
        .ancestors()
        .take_while(|above| above.starts_with(&top))
    {
        let beside = build_folders(db, db.file(above), above == top)
            .iter()
            .map(PathBuf::as_path);
        for file in std::iter::once(above)
            .chain(beside)
            .map(|place| db.file(&place.join(name)))
        {
            if file.is_file(db) && !files.contains(&file) {
                files.push(file);
            }
        }
    }
    files.sort_by_key(|file| Reverse(file.stamp(db).modified));
    files
}

impl Project {
    fn compile_commands<'db>(
        &self,
        db: &'db Database,
        near: File,
    ) -> impl Iterator<Item = &'db Commands> + use<'db> {
        let folder = folder_of(&self.home(db, near)).to_owned();
        build_outputs(db, self.clone(), folder, NAME)
            .iter()
            .map(|&file| commands(db, file))
    }

    /// The include folders that the newest build which evaluates `root` gives it.
    pub(crate) fn compiled_with<'db>(
        &self,
        db: &'db Database,
        root: File,
    ) -> Option<&'db [PathBuf]> {
        self.compile_commands(db, root)
            .find_map(|commands| commands.get(&root))
            .map(Vec::as_slice)
    }

    /// The roots that a build evaluates in the folder of `file` or above it.
    pub(crate) fn compiled_near(&self, db: &Database, file: File) -> Vec<File> {
        let roots = self
            .compile_commands(db, file)
            .flat_map(|commands| commands.keys().copied());
        let mut roots: Vec<_> = roots
            .filter(|&root| db.path(file).starts_with(folder_of(db.path(root))))
            .collect();
        roots.sort_by_key(|&root| db.path(root));
        roots.dedup();
        roots
    }
}
