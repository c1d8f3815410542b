//! Keeps the includes right when `.td` files, or folders with some, are renamed or moved.

use std::path::{Component, Path, PathBuf};

use td_eval::{Database, File, Include, Location, Root};
use td_project::Project;
use td_sema::{Edit, OrderedMap, OrderedSet, place_label};
use td_syntax::{TextRange, TextSize};

use crate::Refused;

/// What follows from moving some files.
#[derive(Default)]
pub struct Moved {
    /// The new paths in includes. It is for the files where they are now.
    pub edit: Edit,
    /// What is left for the user to do.
    pub notes: Vec<String>,
}

/// The edit for `moves`, each of which is the path of a file or a folder and its new path.
pub fn includes_after(
    db: &Database,
    project: &Project,
    moves: &[(PathBuf, PathBuf)],
) -> Result<Moved, Refused> {
    let moves: Vec<_> = moves
        .iter()
        .map(|(from, to)| (db.file(from), db.real_path(to)))
        .collect();
    let after = |path: &Path| {
        let moved = moves.iter().find_map(|&(from, to)| {
            Some(
                to.components()
                    .chain(path.strip_prefix(db.path(from)).ok()?.components())
                    .collect(),
            )
        });
        moved.unwrap_or_else(|| path.to_owned())
    };
    let mut files = Vec::new();
    for &(from, _) in &moves {
        files.extend(if from.is_folder(db) {
            td_project::td_files(db, from)?
        } else {
            vec![from]
        });
    }
    let mut moved = Moved::default();
    let mut paths = OrderedMap::<Location, OrderedSet<String>>::default();
    for choice in project.roots_of(db, &files).complete()? {
        td_eval::checkpoint();
        let folders = folders_after(db, &choice.root, &after);
        for inclusion in &db.walk(&choice.root).inclusions {
            let file = inclusion.variant.file;
            for include in inclusion
                .includes
                .iter()
                .filter(|_| !td_project::is_installed(db, file))
            {
                if let Some(path) = include
                    .file
                    .and_then(|target| path_after(db, include, target, &folders, &after))
                {
                    let quote = TextSize::new(1);
                    let range = TextRange::new(
                        include.operand.start() + quote,
                        include.operand.end() - quote,
                    );
                    paths
                        .entry(Location { file, range })
                        .or_default()
                        .insert(path);
                }
            }
        }
        let root = db.real_path(&choice.root.path);
        let name = td_eval::name_of(root);
        let is_with_its_build = moves
            .iter()
            .any(|&(from, _)| from.is_folder(db) && root.starts_with(db.path(from)));
        if choice.found.is_declared() && after(root) != root && !is_with_its_build {
            moved.notes.push(format!(
                "`{name}` is {}; change it there too.",
                choice.found.describe()
            ));
        }
    }
    for (place, paths) in paths {
        match &Vec::from_iter(paths)[..] {
            [only] if !only.contains(['"', '\\', '\n']) => moved.edit.replace(place, only),
            _ => moved.notes.push(format!(
                "No one path suits the include at {}; change it yourself.",
                place_label(db, place)
            )),
        }
    }
    moved.notes.dedup();
    Ok(moved)
}

/// The folders in which a root finds its includes after the move. Its own goes with it.
fn folders_after(db: &Database, root: &Root, after: &dyn Fn(&Path) -> PathBuf) -> Vec<PathBuf> {
    let file = db.real_path(&root.path);
    let folder_after = |folder: &PathBuf| match db.real_path(folder) {
        real if Some(real) == file.parent() => after(file).parent().unwrap_or(real).to_owned(),
        real => after(real),
    };
    root.include_dirs.iter().map(folder_after).collect()
}

/// What an include must say after the move. None if it still finds its file.
fn path_after(
    db: &Database,
    include: &Include,
    target: File,
    folders: &[PathBuf],
    after: &dyn Fn(&Path) -> PathBuf,
) -> Option<String> {
    let new = after(db.path(target));
    if folders
        .iter()
        .any(|folder| db.real_path(&folder.join(&include.path)) == new)
    {
        return None;
    }
    // The folder that it was found in keeps the manner of the path, such as `llvm/Target/…`.
    let old = db
        .path(target)
        .ancestors()
        .nth(Path::new(&include.path).components().count());
    let holding = folders.iter().filter(|folder| new.starts_with(folder));
    let folder = holding
        .min_by_key(|folder| Some(folder.as_path()) != old)
        .or(folders.first())?;
    let common = folder
        .components()
        .zip(new.components())
        .take_while(|(left, right)| left == right)
        .count();
    let upwards = folder
        .components()
        .skip(common)
        .map(|_| Component::ParentDir);
    let parts: Vec<_> = upwards
        .chain(new.components().skip(common))
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use td_fixture::{Fixture, TOP};

    /// The edited files, and then the notes.
    fn moved(source: &str, from: &str, to: &str) -> String {
        let fixture = Fixture::new(source);
        let moves = [(Path::new(TOP).join(from), Path::new(TOP).join(to))];
        let moved = super::includes_after(&fixture.db, &fixture.project, &moves).unwrap();
        let texts = moved
            .edit
            .files()
            .map(|file| moved.edit.applied(&fixture.db, file).unwrap());
        texts.chain(moved.notes).collect()
    }

    const TREE: &str = "//- lib/T.td\ninclude \"Regs.td\"\ninclude \"t/Base.td\"\n//- lib/Regs.td\n//- include/t/Base.td\n//- lib/CMakeLists.txt\nset(LLVM_TARGET_DEFINITIONS T.td)\ntablegen(LLVM T.inc -gen-emitter)\n";

    #[test]
    fn an_include_keeps_its_manner() {
        assert_eq!(
            moved(TREE, "lib/Regs.td", "lib/regs/All.td"),
            "include \"regs/All.td\"\ninclude \"t/Base.td\"\n"
        );
        assert_eq!(
            moved(TREE, "include/t", "include/toy"),
            "include \"Regs.td\"\ninclude \"toy/Base.td\"\n"
        );
        assert_eq!(moved(TREE, "lib", "source"), "");
    }

    #[test]
    fn a_root_that_moves_keeps_its_files() {
        assert_eq!(
            moved(TREE, "lib/T.td", "lib/main/T.td"),
            "include \"../Regs.td\"\ninclude \"t/Base.td\"\n`T.td` is named in CMakeLists.txt; change it there too."
        );
    }
}
