//! The files that a root could include and does not, and how to include one.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashSet;
use td_eval::{Database, File, Location, Root};
use td_project::RootReason;
use td_syntax::preprocess::Sections;
use td_syntax::{FileLayout, SyntaxKind, TextEdit, TextRange, TextSize, literal};

use crate::RootView;
use crate::declarations::declared_names;

/// The parts of a back end begin with its name, which has at least this many letters.
const SHORTEST_FAMILY_NAME: usize = 2;

/// A file that the root lacks.
pub struct Includable {
    /// The file.
    pub file: File,
    /// Its path as an `include` would write it.
    pub written: String,
    /// It is below an `include` that is installed, or is one of the root's folders.
    pub is_public: bool,
    /// It is in the folder of the file that asks.
    pub is_beside: bool,
}

/// The files around `near` and the installed ones that the root lacks. Those in the root's own folders come first.
pub fn includable(view: &RootView, near: File) -> Vec<Includable> {
    let RootView { db, project, root } = view;
    let walk = view.walk();
    let installed = project.installed_files(db, root);
    let own = project
        .files_around(db, Some(near))
        .iter()
        .map(|&file| (file, db.path(file)));
    // An installed LLVM has `llvm/` beside `mlir/`, and both have a class `Pat`.
    let libraries: FxHashSet<_> = walk
        .files()
        .filter_map(|file| Some(library(&as_included(root, db.path(file))?.2).to_owned()))
        .collect();
    let is_foreign = |file: File, written: &str| {
        td_project::is_installed(db, file) && !libraries.contains(library(written))
    };
    let reads_installed = walk.files().any(|file| td_project::is_installed(db, file));
    let mut found = Vec::new();
    for (file, path) in own.chain(installed.iter().map(|path| (db.file(path), path.as_path()))) {
        td_eval::checkpoint();
        if walk.inclusion_of(file).is_none()
            && let Some((rank, folder, written)) = as_included(root, path)
            && !(reads_installed && is_foreign(file, &written))
        {
            let is_public = (rank != usize::MAX || td_project::is_installed(db, file))
                && folder.ends_with("include");
            found.push((
                rank,
                Includable {
                    file,
                    written,
                    is_public,
                    is_beside: path.parent() == db.path(near).parent(),
                },
            ));
        }
    }
    found.sort_by(|a, b| (a.0, &a.1.written).cmp(&(b.0, &b.1.written)));
    found.into_iter().map(|(_, file)| file).collect()
}

/// The path as written and in full, if the `include` at a cursor lacks a `.td` file that belongs in a folder of the user's.
pub fn to_create(view: &RootView, cursor: Location) -> Option<(String, PathBuf)> {
    let walk = view.walk();
    let mut includes = walk.inclusion_of(cursor.file)?.includes.iter();
    let include = includes.find(|include| include.range.intersect(cursor.range).is_some())?;
    let written = Path::new(&include.path);
    let is_plain = written
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    if include.file.is_some() || !is_plain || written.extension()? != "td" {
        return None;
    }
    let mut paths: Vec<_> = view
        .root
        .include_dirs
        .iter()
        .map(|folder| folder.join(written))
        .collect();
    paths.retain(|path| {
        let folder = view.db.file(path.parent().unwrap_or(path));
        folder.is_folder(view.db) && !td_project::is_installed(view.db, folder)
    });
    let own_folder = view.db.path(cursor.file).parent();
    let path = paths
        .into_iter()
        .min_by_key(|path| path.parent() != own_folder)?;
    Some((include.path.clone(), path))
}

/// The `include` that this root should follow, if it looks like a new part of another: it includes nothing, and
/// neither does the file beside it that is named most like it, which that `include` brings in.
pub fn place_for_part(view: &RootView) -> Option<Location> {
    let RootView { db, project, root } = view;
    let own = db.file(&root.path);
    if !view.walk().inclusion_of(own)?.includes.is_empty()
        || project.find_root(db, own).found != RootReason::Unincluded
    {
        return None;
    }
    let name = |file: File| {
        db.path(file)
            .file_name()
            .unwrap_or_default()
            .as_encoded_bytes()
    };
    let likeness = |file: File| {
        name(file)
            .iter()
            .zip(name(own))
            .take_while(|(a, b)| a == b)
            .count()
    };
    let mut beside = project.files_around(db, Some(own)).to_vec();
    beside.retain(|&file| file != own && db.path(file).parent() == db.path(own).parent());
    let most = beside
        .iter()
        .map(|&file| likeness(file))
        .max()
        .filter(|&most| most >= SHORTEST_FAMILY_NAME)?;
    beside.retain(|&file| likeness(file) == most);
    let walk = db.walk(&project.find_root(db, *beside.last()?).root);
    // After the last of them, it can use what they all define.
    let last = walk
        .inclusions
        .iter()
        .rfind(|read| beside.contains(&read.variant.file));
    let model = last.filter(|read| read.includes.is_empty())?.variant.file;
    let include = *walk.includes_leading_to(model).first()?;
    (db.path(include.file).parent() == db.path(own).parent()).then_some(include)
}

/// `mlir` for `mlir/IR/OpBase.td`.
fn library(written: &str) -> &str {
    written.split('/').next().unwrap_or(written)
}

impl Includable {
    /// Whether the file declares a name at its top level.
    pub fn declares(&self, db: &Database, name: &str) -> bool {
        declared_names(db, self.file, name)
            .iter()
            .any(|declared| *declared.name == *name)
    }
}

/// The nearest of the root's folders, or else a folder named `include`, between its rank and the path below it.
fn as_included<'p>(root: &'p Root, path: &'p Path) -> Option<(usize, &'p Path, String)> {
    let own = root
        .include_dirs
        .iter()
        .map(PathBuf::as_path)
        .enumerate()
        .filter(|(_, folder)| path.starts_with(folder));
    let public = path
        .ancestors()
        .find(|folder| folder.ends_with("include"))
        .map(|folder| (usize::MAX, folder));
    let (rank, folder) = own
        .clone()
        .find(|(_, folder)| folder.ends_with("include"))
        .or(own.min())
        .or(public)?;
    let parts = path
        .strip_prefix(folder)
        .ok()?
        .iter()
        .map(|part| part.to_str())
        .collect::<Option<Vec<_>>>()?;
    let written = parts.join("/");
    (!written.contains(['"', '\\', '\n'])).then_some((rank, folder, written))
}

/// Includes `path` in a file: after the includes that it begins with, or else above its first statement.
pub fn add(view: &RootView, file: File, path: &str, edit: &mut TextEdit) {
    let layout = view.layout(file);
    let sections = Sections::new(layout.text());
    let tree = view.tree(file);
    let Some(first) = tree
        .children()
        .find(|node| node.kind() != SyntaxKind::Include)
        .map(|node| node.text_range())
    else {
        return;
    };
    let ends = tree
        .children()
        .take_while(|node| node.kind() == SyntaxKind::Include)
        .map(|include| include.text_range().end());
    match ends
        .filter(|&end| sections.are_together(end, first.start()))
        .max()
    {
        Some(end) => add_below(&layout, end, path, edit),
        None => layout.insert_above(edit, first, &format!("include {}", literal::quote(path))),
    }
}

/// Includes `path` on the line below the `include` that ends at `end`, and its comment.
pub fn add_below(layout: &FileLayout, end: TextSize, path: &str, edit: &mut TextEdit) {
    edit.insert(
        layout.with_comments(TextRange::empty(end)).end(),
        format!(
            "{}{}include {}",
            layout.eol,
            layout.indent(end),
            literal::quote(path)
        ),
    );
}
