//! Which LLVM a tree is, or is written for.

use std::path::Path;

use td_eval::{Database, Db, File};

use crate::builds::cmake;

/// The header that names the version, below an include folder.
pub(crate) const CONFIG_HEADER: &str = "llvm/Config/llvm-config.h";
const SOURCES: [&str; 2] = ["cmake/Modules/LLVMVersion.cmake", "llvm/CMakeLists.txt"];
/// For each version from the newest down, a file of `llvm/Target` with a word that it was the first to have.
const FIRST_WORDS: [(u32, &str, &str); 8] = [
    (22, "Target.td", "RegClassByHwMode"),
    (21, "TargetSchedule.td", "CycleTunables"),
    (20, "Target.td", "FAKE_USE"),
    (19, "Target.td", "SubRegRangeByHwMode"),
    (18, "Target.td", "JUMP_TABLE_DEBUG_INFO"),
    (17, "TargetSchedule.td", "StartAtCycles"),
    (16, "Target.td", "MEMBARRIER"),
    (15, "Target.td", "ICALL_BRANCH_FUNNEL"),
];

/// The version of the LLVM whose files are included from `folder`.
pub(crate) fn of_include_folder(db: &Database, folder: &Path) -> Option<u32> {
    if !["llvm", "mlir"]
        .iter()
        .any(|name| db.file(&folder.join(name)).is_folder(db))
    {
        return None;
    }
    major(db, db.file(&folder.join(CONFIG_HEADER)))
        .or_else(|| of_checkout(db, folder))
        .or_else(|| of_target_classes(db, folder))
}

/// The version of a copy of LLVM's files that comes without one. None from 22 on, where nothing tells the later ones apart.
fn of_target_classes(db: &Database, folder: &Path) -> Option<u32> {
    let has = |&&(_, name, word): &&(u32, &str, &str)| {
        has_word(
            db,
            db.file(&folder.join("llvm/Target").join(name)),
            word.to_owned(),
        )
    };
    FIRST_WORDS
        .iter()
        .find(has)
        .map(|&(version, ..)| version)
        .filter(|&version| version < FIRST_WORDS[0].0)
}

#[salsa::tracked(returns(copy))]
fn has_word(db: &dyn Db, file: File, word: String) -> bool {
    file.content(db)
        .as_ref()
        .is_ok_and(|text| text.as_str().contains(&word))
}

/// The version of the LLVM checkout that `folder` is in.
pub(crate) fn of_checkout(db: &Database, folder: &Path) -> Option<u32> {
    folder.ancestors().find_map(|above| {
        SOURCES
            .iter()
            .find_map(|source| major(db, db.file(&above.join(source))))
    })
}

/// The version that a project's CMake files ask for, in `folder` or above it up to `top`.
pub(crate) fn required(db: &Database, folder: &Path, top: &Path) -> Option<u32> {
    let mut folders = folder
        .ancestors()
        .take_while(|above| above.starts_with(top));
    folders.find_map(|above| package_version(db, db.file(&above.join("CMakeLists.txt"))))
}

/// Reads `find_package(LLVM 19.1 REQUIRED)`. LLVM's package accepts only its own version, not later ones.
#[salsa::tracked(returns(copy))]
fn package_version(db: &dyn Db, file: File) -> Option<u32> {
    let text = file
        .skim(db)
        .ok()
        .filter(|text| text.as_str().contains("find_package"))?;
    let mut variables = cmake::Variables::default();
    cmake::commands(text.as_str()).iter().find_map(|command| {
        match variables.run(command).as_slice() {
            [package, version, ..]
                if command.name == "find_package" && (package == "LLVM" || package == "MLIR") =>
            {
                leading_number(version)
            }
            _ => None,
        }
    })
}

/// Reads `set(LLVM_VERSION_MAJOR 21)` and `#define LLVM_VERSION_MAJOR 21` alike.
#[salsa::tracked(returns(copy))]
fn major(db: &dyn Db, file: File) -> Option<u32> {
    file.content(db)
        .as_ref()
        .ok()?
        .as_str()
        .split("LLVM_VERSION_MAJOR")
        .skip(1)
        .find_map(leading_number)
}

fn leading_number(text: &str) -> Option<u32> {
    text.trim_start()
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}
