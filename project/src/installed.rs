//! The include folders of LLVMs that are installed on this machine. Nothing is run to find them.

use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::disk::canonical;

const PROJECTS: [&str; 3] = ["llvm", "mlir", "clang"];
const PREFIXES: [&str; 5] =
    ["/usr/local", "/usr", "/opt/homebrew/opt/llvm", "/usr/local/opt/llvm", "C:/Program Files/LLVM"];
/// Folders in which each version has its own prefix.
const VERSIONED: [&str; 4] = ["/usr/lib", "/usr/lib64", "/opt/homebrew/opt", "/usr/local/opt"];

#[derive(Default)]
pub(crate) struct Installed {
    folders: OnceLock<Vec<PathBuf>>,
    contents: OnceLock<Vec<PathBuf>>,
}

impl Installed {
    /// Those that the environment names first, then the newest first.
    pub(crate) fn folders(&self) -> &[PathBuf] {
        self.folders.get_or_init(|| {
            // These point at `PREFIX/lib/cmake/llvm`.
            let named = ["MLIR_DIR", "LLVM_DIR"]
                .into_iter()
                .filter_map(env::var_os)
                .filter_map(|folder| Some(Path::new(&folder).ancestors().nth(3)?.to_owned()));
            let path: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
            let tools = path.iter().flat_map(|folder| {
                ["llvm-tblgen", "mlir-tblgen"].map(|tool| folder.join(format!("{tool}{}", env::consts::EXE_SUFFIX)))
            });
            let on_path = tools
                .filter(|tool| tool.is_file())
                .filter_map(|tool| Some(canonical(&tool).ancestors().nth(2)?.to_owned()));
            let prefixes = named.chain(on_path).chain(versioned()).chain(PREFIXES.map(PathBuf::from));
            prefixes
                .map(|prefix| prefix.join("include"))
                .filter(|folder| PROJECTS.iter().any(|name| folder.join(name).is_dir()))
                .collect()
        })
    }

    pub(crate) fn holds(&self, path: &Path) -> bool {
        let contents = || -> Vec<PathBuf> {
            self.folders().iter().flat_map(|folder| PROJECTS.map(|name| canonical(&folder.join(name)))).collect()
        };
        self.contents.get_or_init(contents).iter().any(|folder| path.starts_with(folder))
    }
}

fn versioned() -> Vec<PathBuf> {
    let entries = VERSIONED.iter().filter_map(|folder| Path::new(folder).read_dir().ok()).flatten().flatten();
    let version = |entry: &std::fs::DirEntry| -> Option<u32> {
        entry.file_name().to_str()?.strip_prefix("llvm")?.trim_start_matches(['-', '@']).parse().ok()
    };
    let mut found: Vec<(Reverse<u32>, PathBuf)> =
        entries.filter_map(|entry| Some((Reverse(version(&entry)?), entry.path()))).collect();
    found.sort();
    found.into_iter().map(|(_, prefix)| prefix).collect()
}
