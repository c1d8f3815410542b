//! The LLVMs outside a project that its includes can come from. Nothing is run to find them.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use td_eval::{Database, Db, File};

use crate::builds::{bazel, cmake, compile_commands};
use crate::checkout::folder_of;
use crate::{Project, text_of, version};

/// The first parts of the paths by which an installation's files are included.
pub(crate) const PROJECTS: [&str; 3] = ["llvm", "mlir", "clang"];
/// For each project, a file that only a whole copy of it has. Others add their own files under these names.
pub(crate) const CORE_FILES: [(&str, &str); 2] =
    [("llvm", "Target/Target.td"), ("mlir", "IR/OpBase.td")];
/// Each of these points at `PREFIX/lib/cmake/NAME`, in an installation or a build tree.
const PACKAGE_VARIABLES: [&str; 2] = ["MLIR_DIR", "LLVM_DIR"];
const PREFIXES: [&str; 3] = ["/usr/local", "/usr", "C:/Program Files/LLVM"];
/// Folders in which each LLVM has a prefix of its own, named `llvm`, `llvm-19` or `llvm@19`.
const SHELVES: [&str; 5] = [
    "/usr/lib",
    "/usr/lib64",
    "/opt/homebrew/opt",
    "/usr/local/opt",
    "/home/linuxbrew/.linuxbrew/opt",
];

/// One LLVM, whose projects fit each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Installation {
    pub include_dirs: Vec<PathBuf>,
    pub version: Option<u32>,
    /// Why it is a candidate; it follows "because".
    pub reason: String,
    /// It is a build tree with its sources, which are somebody's to edit.
    is_source: bool,
}

impl Installation {
    fn new(
        db: &Database,
        mut include_dirs: Vec<PathBuf>,
        reason: String,
        is_source: bool,
    ) -> Option<Installation> {
        include_dirs.retain(|folder| {
            PROJECTS
                .iter()
                .any(|name| db.file(&folder.join(name)).is_folder(db))
        });
        let version = include_dirs
            .iter()
            .find_map(|folder| version::of_include_folder(db, folder));
        (!include_dirs.is_empty()).then_some(Installation {
            include_dirs,
            version,
            reason,
            is_source,
        })
    }

    /// The LLVM that is installed or built at `prefix`.
    fn at(db: &Database, prefix: &Path, reason: String) -> Option<Installation> {
        let mut folders = source_folders(db, prefix);
        let is_source = !folders.is_empty();
        if !folders.contains(&prefix.join("include")) {
            folders.push(prefix.join("include"));
        }
        Installation::new(db, folders, reason, is_source)
    }

    /// The same for a folder such as `PREFIX/lib/cmake/mlir`.
    fn of_package(db: &Database, folder: &Path, reason: String) -> Option<Installation> {
        // Debian has links to these folders in `/usr/lib/cmake`.
        [db.real_path(folder), folder]
            .iter()
            .find_map(|folder| Installation::at(db, folder.ancestors().nth(3)?, reason.clone()))
    }

    /// Whether it has files that are included as `project/...`.
    pub(crate) fn has(&self, db: &Database, project: &str) -> bool {
        self.include_dirs
            .iter()
            .any(|folder| db.file(&folder.join(project)).is_folder(db))
    }
}

/// The include folders of the sources that a build tree was made from. An installation has none.
fn source_folders(db: &Database, prefix: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for (package, variable) in [
        ("mlir/MLIRConfig.cmake", "MLIR_INCLUDE_DIRS"),
        ("llvm/LLVMConfig.cmake", "LLVM_INCLUDE_DIRS"),
    ] {
        for lib in ["lib", "lib64"] {
            let Some(text) = text_of(db, &prefix.join(lib).join("cmake").join(package)) else {
                continue;
            };
            let mut variables = cmake::Variables::default();
            for command in cmake::commands(text.as_str()) {
                variables.run(&command);
            }
            folders.extend(
                variables
                    .get(variable)
                    .iter()
                    .filter(|path| !path.contains('$'))
                    .map(PathBuf::from),
            );
        }
    }
    let cache = db.file(&prefix.join("CMakeCache.txt"));
    if let Some(source) =
        cached(db, cache, "LLVM_SOURCE_DIR").or_else(|| cached(db, cache, "CMAKE_HOME_DIRECTORY"))
    {
        folders.extend(PROJECTS.map(|name| source.with_file_name(name).join("include")));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    folders.retain(|folder| seen.insert(folder.clone()));
    if folders == [prefix.join("include")] {
        folders.clear();
    }
    folders
}

/// The path that a `CMakeCache.txt` holds for a variable, in a line such as `LLVM_DIR:PATH=/opt/llvm`.
fn cached(db: &Database, cache: File, variable: &str) -> Option<PathBuf> {
    let text = cache.skim(db).ok()?;
    let line = text
        .as_str()
        .lines()
        .find_map(|line| line.strip_prefix(variable)?.strip_prefix(':'))?;
    Some(folder_of(db.path(cache)).join(line.split_once('=')?.1))
}

/// Those that the environment names.
#[salsa::tracked(returns(deref))]
fn named(db: &dyn Db) -> Vec<Installation> {
    let db = db.database();
    let of_variable = |name: &str| {
        Installation::of_package(
            db,
            Path::new(&db.disk().variable(name)?),
            format!("`{name}` points at it"),
        )
    };
    PACKAGE_VARIABLES
        .into_iter()
        .filter_map(of_variable)
        .collect()
}

/// Those whose tools are on `PATH`, then those in the system's usual places, the newest first.
#[salsa::tracked(returns(deref))]
fn on_system(db: &dyn Db) -> Vec<Installation> {
    let db = db.database();
    let mut on_path = Vec::new();
    for folder in std::env::split_paths(&db.disk().variable("PATH").unwrap_or_default()) {
        for name in ["llvm-tblgen", "mlir-tblgen"] {
            let tool = db.file(&folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)));
            if let Some(prefix) = db
                .path(tool)
                .ancestors()
                .nth(2)
                .filter(|_| tool.is_file(db))
            {
                on_path.extend(Installation::at(
                    db,
                    prefix,
                    format!("its `{name}` is on `PATH`"),
                ));
            }
        }
    }
    let homebrew = db
        .disk()
        .variable("HOMEBREW_PREFIX")
        .map(|prefix| Path::new(&prefix).join("opt"));
    let mut prefixes = Vec::new();
    for shelf in homebrew.into_iter().chain(SHELVES.map(PathBuf::from)) {
        for entry in db.file(&shelf).entries(db).unwrap_or_default() {
            let Some(suffix) = entry
                .name
                .to_str()
                .and_then(|name| name.strip_prefix("llvm"))
            else {
                continue;
            };
            let number = suffix.trim_start_matches(['-', '@']).parse::<u32>().ok();
            if suffix.is_empty() || number.is_some() {
                prefixes.push((shelf.join(&entry.name), number));
            }
        }
    }
    prefixes.extend(PREFIXES.map(|prefix| (PathBuf::from(prefix), None)));
    let mut usual = Vec::new();
    for (prefix, number) in prefixes {
        if let Some(found) =
            Installation::at(db, &prefix, "it is the newest that is installed".to_owned())
        {
            usual.push(Installation {
                version: found.version.or(number),
                ..found
            });
        }
    }
    usual.sort_by_key(|found| Reverse(found.version));
    [on_path, usual].concat()
}

/// The LLVM that Bazel has fetched for the workspace at `top`.
fn fetched_by_bazel(db: &Database, top: &Path) -> Option<Installation> {
    let name = top.file_name()?.to_string_lossy();
    // `bazel-out` leads to `OUTPUT_BASE/execroot/NAME/bazel-out`.
    let output_base = db
        .real_path(&top.join("bazel-out"))
        .ancestors()
        .nth(3)
        .filter(|base| !top.starts_with(base));
    let places = [top.to_owned(), top.join(format!("bazel-{name}"))]
        .into_iter()
        .chain(output_base.map(Path::to_owned));
    for external in places.map(|place| place.join("external")) {
        // With modules, the name of a repository starts with that of the extension which made it.
        let entries = db.file(&external).entries(db).unwrap_or_default();
        for entry in entries
            .iter()
            .filter(|entry| entry.name.to_string_lossy().ends_with("llvm-project"))
        {
            let folders =
                PROJECTS.map(|name| external.join(&entry.name).join(name).join("include"));
            if let Some(found) =
                Installation::new(db, folders.into(), "Bazel has fetched it".to_owned(), false)
            {
                return Some(found);
            }
        }
    }
    None
}

/// The LLVMs that a root in `folder` can be built with, the likeliest first.
#[salsa::tracked(returns(deref))]
pub(crate) fn candidates(db: &dyn Db, project: Project, folder: PathBuf) -> Vec<Installation> {
    let db = db.database();
    let mut found = named(db).to_vec();
    for &cache in
        compile_commands::build_outputs(db, project.clone(), folder.clone(), "CMakeCache.txt")
    {
        for variable in PACKAGE_VARIABLES {
            if let Some(package) = cached(db, cache, variable) {
                let reason = format!(
                    "`{variable}` in `{}` points at it",
                    db.path(cache).display()
                );
                found.extend(Installation::of_package(db, &package, reason));
            }
        }
    }
    let top = project.top_of(db, &folder);
    for above in folder
        .ancestors()
        .take_while(|above| above.starts_with(&top))
    {
        if above == top
            || bazel::WORKSPACE_FILES
                .iter()
                .any(|name| db.file(&above.join(name)).is_file(db))
        {
            found.extend(fetched_by_bazel(db, above));
        }
    }
    found.extend_from_slice(on_system(db));
    found
}

/// The real folders of the LLVMs that are installed for the whole machine or named by the environment.
#[salsa::tracked(returns(deref))]
fn system_folders(db: &dyn Db) -> Vec<PathBuf> {
    let db = db.database();
    let mut folders = Vec::new();
    for installation in named(db)
        .iter()
        .chain(on_system(db))
        .filter(|found| !found.is_source)
    {
        for folder in &installation.include_dirs {
            folders.extend(PROJECTS.map(|name| db.real_path(&folder.join(name)).to_owned()));
        }
    }
    folders
}

/// Whether the file belongs to an LLVM that is installed for the whole machine or named by the environment.
pub(crate) fn is_on_system(db: &Database, file: File) -> bool {
    system_folders(db)
        .iter()
        .any(|folder| db.path(file).starts_with(folder))
}

/// Whether the file belongs to an LLVM that was installed or fetched, and is not the user's to edit.
pub fn is_installed(db: &Database, file: File) -> bool {
    let is_marked = |folder: &Path| {
        let beside = |name: &str| db.file(&folder.with_file_name(name));
        match folder.file_name().and_then(|name| name.to_str()) {
            // Only building LLVM makes this header.
            Some(name) if PROJECTS.contains(&name) => beside(version::CONFIG_HEADER).is_file(db),
            Some("external") => beside("execroot").is_folder(db),
            _ => false,
        }
    };
    is_on_system(db, file) || db.path(file).ancestors().any(is_marked)
}

/// Whether the file at the real `path` is one of the installation's.
pub(crate) fn holds(db: &Database, installation: &Installation, path: &Path) -> bool {
    let mut folders = installation
        .include_dirs
        .iter()
        .flat_map(|folder| PROJECTS.map(|name| folder.join(name)));
    folders.any(|folder| path.starts_with(db.real_path(&folder)))
}

/// The include folders of the machine's installations that hold `file`.
pub(crate) fn beside(db: &Database, file: File) -> Vec<PathBuf> {
    let holders = named(db)
        .iter()
        .chain(on_system(db))
        .filter(|installation| holds(db, installation, db.path(file)));
    holders
        .flat_map(|installation| installation.include_dirs.clone())
        .collect()
}
