//! The roots that a `CMakeLists.txt` names.

use std::path::{Path, PathBuf};

use td_eval::Database;

impl crate::Project {
    /// Whether the CMake file beside `root` runs generators, and the one with this option is not among them.
    pub fn skips_generator(&self, db: &Database, root: &Path, option: &str) -> bool {
        crate::text_of(db, &root.with_file_name("CMakeLists.txt"))
            .is_some_and(|text| text.as_str().contains("-gen-") && !text.as_str().contains(option))
    }
}

/// The `.td` files that the CMake file of `folder` hands to a generator.
pub(crate) fn roots_in(db: &Database, folder: &Path) -> Vec<PathBuf> {
    let Some(text) = crate::text_of(db, &folder.join("CMakeLists.txt")) else { return Vec::new() };
    let code = text.as_str().lines().map(|line| line.split('#').next().unwrap_or_default());
    let words: Vec<&str> = code
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "()\"".contains(c)))
        .filter(|word| !word.is_empty())
        .collect();
    let mut roots: Vec<PathBuf> = Vec::new();
    for pair in words.windows(2) {
        let name: String = match pair[0] {
            "LLVM_TARGET_DEFINITIONS" | "SOURCE" | "TD_FILE" if pair[1].ends_with(".td") => {
                pair[1].replace("${CMAKE_CURRENT_SOURCE_DIR}/", "")
            }
            "add_mlir_dialect" | "add_mlir_interface" => format!("{}.td", pair[1]),
            _ => continue,
        };
        if !name.contains('$') && !roots.contains(&folder.join(&name)) {
            roots.push(folder.join(name));
        }
    }
    roots
}
