//! What build files say: which files are roots, and with which flags they are evaluated.

pub(crate) mod bazel;
pub(crate) mod cmake;
pub(crate) mod compile_commands;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use td_eval::{Database, Db, File};

use crate::checkout::folder_of;
use crate::{Project, RootReason};

const CMAKE_FILE: &str = "CMakeLists.txt";
const BUILD_FILES: [&str; 3] = [CMAKE_FILE, "BUILD", "BUILD.bazel"];
/// Build files are looked for this many folders up even where that leaves the checkout.
const LEVELS_OUTSIDE: usize = 3;

/// One way in which a build evaluates a root.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Build {
    pub root: File,
    pub source: RootReason,
    pub defines: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    /// The generators that are run, as in `gen-emitter`.
    pub generators: Vec<String>,
}

impl Build {
    fn new(root: File, source: RootReason) -> Build {
        Build {
            root,
            source,
            defines: Vec::new(),
            include_dirs: Vec::new(),
            generators: Vec::new(),
        }
    }

    /// Takes what it knows from a generator's command line. Folders are relative to `folder`.
    /// A word that still holds a variable is passed over.
    fn add_flags(&mut self, folder: &Path, words: &[String]) {
        let mut words = words.iter().flat_map(|word| word.split_whitespace());
        while let Some(word) = words.next() {
            let mut operand = |flag: &str| match word.strip_prefix(flag)? {
                "" => words.next(),
                attached => Some(attached.trim_start_matches('=')),
            };
            if let Some(name) = operand("-D") {
                if td_syntax::preprocess::is_macro_name(name)
                    && !self.defines.iter().any(|known| known == name)
                {
                    self.defines.push(name.to_owned());
                }
            } else if let Some(path) = operand("-I") {
                if !path.contains('$') {
                    self.include_dirs.push(folder.join(path));
                }
            } else if word.starts_with('-') && word.trim_start_matches('-').starts_with("gen-") {
                self.generators
                    .push(word.trim_start_matches('-').to_owned());
            }
        }
        self.defines.sort();
    }
}

/// Adds `new` to `builds`. Runs of one root with the same macros give the same records, and count as one.
fn merge(builds: &mut Vec<Build>, new: Build) {
    let Some(known) = builds
        .iter_mut()
        .rfind(|known| known.root == new.root && known.defines == new.defines)
    else {
        builds.push(new);
        return;
    };
    known.generators.extend(new.generators);
    for folder in new.include_dirs {
        if !known.include_dirs.contains(&folder) {
            known.include_dirs.push(folder);
        }
    }
}

pub(crate) fn is_build_file(name: &OsStr) -> bool {
    BUILD_FILES.iter().any(|known| name == *known)
}

/// The builds that one `CMakeLists.txt` or Bazel `BUILD` file declares.
#[salsa::tracked(returns(deref))]
pub(crate) fn declared_in(db: &dyn Db, build_file: File) -> Vec<Build> {
    let db = db.database();
    let text = build_file.skim(db).unwrap_or_default();
    let path = db.path(build_file);
    if path.ends_with(CMAKE_FILE) {
        cmake::builds(db, folder_of(path), text.as_str())
    } else {
        bazel::builds(db, folder_of(path), text.as_str())
    }
}

/// The build files in `folder` and above it, the nearest first.
#[salsa::tracked(returns(deref))]
fn build_files_above(db: &dyn Db, project: Project, folder: PathBuf) -> Vec<File> {
    let db = db.database();
    let top = project.top_of(db, &folder);
    let folders = folder
        .ancestors()
        .enumerate()
        .take_while(|&(level, above)| level < LEVELS_OUTSIDE || above.starts_with(&top));
    let files = folders.flat_map(|(_, above)| BUILD_FILES.map(|name| db.file(&above.join(name))));
    files.filter(|file| file.is_file(db)).collect()
}

impl Project {
    /// The build files in the file's folder and above it, the nearest first.
    pub fn build_files_near<'db>(&self, db: &'db Database, file: File) -> &'db [File] {
        build_files_above(db, self.clone(), folder_of(&self.home(db, file)).to_owned())
    }

    /// Whether a file of this name comes from nowhere: it is not beside `root`, and the nearest build file names
    /// the `.inc` files that it makes, but not this one.
    pub fn is_unaccounted_for(&self, db: &Database, root: File, name: &str) -> bool {
        let is_silent = |&build: &File| {
            let text = db.borrow_text(build).as_str();
            text.contains(".inc") && !text.contains(name)
        };
        let is_there = crate::cpp_files(db, db.file(self.cpp_home(db, root)))
            .iter()
            .any(|&file| db.path(file).ends_with(name));
        !is_there
            && self
                .build_files_near(db, root)
                .first()
                .is_some_and(is_silent)
    }

    /// What the build files in the file's folder and above it declare, the nearest first.
    pub(crate) fn builds_near<'db>(
        &self,
        db: &'db Database,
        file: File,
    ) -> impl Iterator<Item = &'db Build> + use<'db> {
        self.build_files_near(db, file)
            .iter()
            .flat_map(|&build_file| declared_in(db, build_file))
    }

    /// The builds of a root that the build files in its folder and above it declare.
    pub(crate) fn builds_of(&self, db: &Database, root: File) -> Vec<Build> {
        let mut builds = Vec::new();
        for &build_file in self.build_files_near(db, root) {
            for build in by_root(db, build_file).get(&root).into_iter().flatten() {
                merge(&mut builds, build.clone());
            }
        }
        builds
    }

    /// The generators that the build runs on a root, as in `gen-emitter`. `None` if no build file names any.
    pub fn generators(&self, db: &Database, root: File) -> Option<Vec<String>> {
        let generators: Vec<_> = self
            .builds_of(db, root)
            .into_iter()
            .flat_map(|build| build.generators)
            .collect();
        (!generators.is_empty()).then_some(generators)
    }

    /// Whether a root is only an input of a project's tests: it is below a `test` beside an `include`, and no build names it.
    pub fn is_test_input(&self, db: &Database, root: File) -> bool {
        let is_suite = |folder: &Path| crate::sources::is_suite(db, folder);
        self.builds_of(db, root).is_empty() && db.path(root).ancestors().skip(1).any(is_suite)
    }

    /// Whether the build evidently leaves a file alone: the build files near it name other roots, and never it.
    pub fn is_left_out_of_build(&self, db: &Database, file: File) -> bool {
        let stem = db
            .path(file)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let names_it = |build_file: &File| {
            build_file
                .skim(db)
                .is_ok_and(|text| text.as_str().contains(&*stem))
        };
        self.builds_near(db, file).next().is_some()
            && !self.build_files_near(db, file).iter().any(names_it)
    }
}

#[salsa::tracked(returns(ref))]
fn by_root(db: &dyn Db, build_file: File) -> rustc_hash::FxHashMap<File, Vec<Build>> {
    let mut index = rustc_hash::FxHashMap::<File, Vec<Build>>::default();
    for build in declared_in(db, build_file) {
        merge(index.entry(build.root).or_default(), build.clone());
    }
    index
}

/// Splits the text after an opening quote into what the string holds and what follows its `end`.
fn quoted<'a>(text: &'a str, end: &str) -> (&'a str, &'a str) {
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        if !is_escaped && text[at..].starts_with(end) {
            return (&text[..at], &text[at + end.len()..]);
        }
        is_escaped = !is_escaped && c == '\\';
    }
    (text, "")
}
