//! `tablegen_compile_commands.yml`, which LLVM's CMake writes into a build folder. It lacks the
//! flags that a rule passes directly, so it is a hint.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use td_eval::{Database, File, Text};
use yaml_serde::Value;

use crate::disk::canonical;
use crate::{Project, lock};

const NAME: &str = "tablegen_compile_commands.yml";

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Command {
    pub root: PathBuf,
    pub include_dirs: Vec<PathBuf>,
}

pub(crate) type Cache = FxHashMap<PathBuf, (Arc<Text>, Arc<[Command]>)>;

fn parse(text: &str) -> Arc<[Command]> {
    // CMake writes Windows paths without escaping them, and the parser repeats an error for ever.
    let text: String = text.replace('\\', "/");
    let documents = yaml_serde::Deserializer::from_str(&text).map_while(|document| Value::deserialize(document).ok());
    let command = |entry: Value| -> Option<Command> {
        let folders = entry
            .get("includes")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .split(';')
            .filter(|folder| !folder.is_empty());
        Some(Command {
            root: canonical(Path::new(entry.get("filepath")?.as_str()?)),
            include_dirs: folders.map(PathBuf::from).collect(),
        })
    };
    documents.filter_map(command).collect()
}

impl Project {
    /// The commands of every database in a folder above `path`, or in a build folder beside one.
    pub(crate) fn compile_commands(&self, db: &Database, path: &Path) -> Vec<Arc<[Command]>> {
        let top: PathBuf = self.top_of(path);
        let above = path.ancestors().skip(1).take_while(|folder| folder.starts_with(&top));
        let places = above.flat_map(|folder| {
            [folder.to_owned(), folder.join("build")].into_iter().chain(build_folders(folder, folder == top))
        });
        let mut files: Vec<File> = Vec::new();
        places
            .map(|folder| db.file(&folder.join(NAME)))
            .for_each(|file| files.extend((!files.contains(&file)).then_some(file)));
        let commands = |file: File| -> Option<Arc<[Command]>> {
            let text: Arc<Text> = file.content(db).clone().ok()?;
            let mut cache = lock(&self.compile_commands);
            if cache.get(db.path(file)).is_none_or(|(known, _)| !Arc::ptr_eq(known, &text)) {
                cache.insert(db.path(file).to_owned(), (text.clone(), parse(text.as_str())));
            }
            cache.get(db.path(file)).map(|(_, commands)| commands.clone())
        };
        files.into_iter().filter_map(commands).collect()
    }
}

/// The folders under `folder` that hold a database, two levels down at the top of a checkout.
fn build_folders(folder: &Path, deep: bool) -> Vec<PathBuf> {
    let inside = |folder: &Path| -> Vec<PathBuf> {
        let entries = folder.read_dir().into_iter().flatten().flatten().take(500);
        entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file())).map(|entry| entry.path()).collect()
    };
    let mut folders: Vec<PathBuf> = inside(folder);
    let is_build = |folder: &&PathBuf| -> bool {
        deep && folder.file_name().is_some_and(|name| name == "out" || name.to_string_lossy().contains("build"))
    };
    folders.extend(folders.iter().filter(is_build).flat_map(|build| inside(build)).collect::<Vec<PathBuf>>());
    folders.retain(|folder| folder.join(NAME).is_file());
    folders.sort();
    folders
}
