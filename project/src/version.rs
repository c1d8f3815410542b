//! Which LLVM a tree is.

use std::path::Path;

use td_eval::{Database, Root};

const SOURCES: [&str; 2] = ["cmake/Modules/LLVMVersion.cmake", "llvm/CMakeLists.txt"];

/// The version of the LLVM that the root takes its includes from, or else of the one that it is in.
pub(crate) fn llvm_version(db: &Database, root: &Root) -> Option<u32> {
    let of_checkout = |path: &Path| -> Option<u32> {
        path.ancestors().find_map(|folder| SOURCES.iter().find_map(|source| major(db, &folder.join(source))))
    };
    let mut llvm_folders =
        root.include_dirs.iter().filter(|folder| folder.join("llvm").is_dir() || folder.join("mlir").is_dir());
    let included: Option<u32> = llvm_folders
        .find_map(|folder| major(db, &folder.join("llvm/Config/llvm-config.h")).or_else(|| of_checkout(folder)));
    included.or_else(|| of_checkout(root.path.parent()?))
}

/// Reads `set(LLVM_VERSION_MAJOR 21)` and `#define LLVM_VERSION_MAJOR 21` alike.
fn major(db: &Database, path: &Path) -> Option<u32> {
    let number =
        |after: &str| -> Option<u32> { after.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok() };
    crate::text_of(db, path)?.as_str().split("LLVM_VERSION_MAJOR").skip(1).find_map(number)
}
