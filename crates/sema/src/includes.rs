//! The files that a root could include and does not, and how to include one.

use std::path::{Path, PathBuf};

use td_eval::hir::StmtKind;
use td_eval::{File, Root};
use td_syntax::preprocess::Sections;
use td_syntax::{TextEdit, TextRange};

use crate::declarations::declared_names;
use crate::{Analysis, Code, order};

/// A file that the root lacks.
pub struct Includable {
    /// The file.
    pub file: File,
    /// Its path as an `include` would write it.
    pub written: String,
    /// It is meant for such a root: it is in one of the root's public folders, or beside the file that asks.
    pub is_near: bool,
}

/// The files around `near` and the installed ones that the root lacks. Those in the root's own folders come first.
pub fn includable(analysis: &Analysis, near: File) -> Vec<Includable> {
    let Analysis {
        db,
        project,
        snapshot,
    } = analysis;
    let installed = project.installed_files(db, snapshot.root());
    let mut found = Vec::new();
    for file in project
        .files_around(db, Some(near))
        .iter()
        .copied()
        .chain(installed.iter().map(|path| db.file(path)))
    {
        td_eval::checkpoint();
        let path = db.path(file);
        if snapshot.walk().inclusion_of(file).is_none()
            && let Some((rank, folder, written)) = as_included(snapshot.root(), path)
        {
            let is_near = (rank != usize::MAX && folder.ends_with("include"))
                || path.parent() == db.path(near).parent();
            found.push((
                rank,
                Includable {
                    file,
                    written,
                    is_near,
                },
            ));
        }
    }
    found.sort_by(|a, b| (a.0, &a.1.written).cmp(&(b.0, &b.1.written)));
    found.into_iter().map(|(_, file)| file).collect()
}

impl Includable {
    /// Whether the file declares a name at its top level.
    pub fn declares(&self, analysis: &Analysis, name: &str) -> bool {
        declared_names(analysis.db, self.file, name)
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

/// Includes `path` in the file of the code that needs it: after the includes that the file begins
/// with, or else above its first statement.
pub fn add(analysis: &Analysis, user: Code, path: &str, edit: &mut TextEdit) {
    let file = user.unit.file;
    let layout = analysis.layout(file);
    let sections = Sections::new(layout.text());
    let statements = user
        .eval
        .units_in(file)
        .filter(|unit| !matches!(unit.statement.stmt.kind, StmtKind::Include));
    let first = statements
        .min_by_key(|unit| unit.offset)
        .unwrap_or(order::outermost_in_file(user));
    let includes = user
        .eval
        .walk()
        .inclusion_of(file)
        .into_iter()
        .flat_map(|own| &own.includes);
    let ends = includes.map(|include| include.range.end());
    let line = format!("include \"{path}\"");
    match ends
        .filter(|&end| end <= first.offset && sections.are_together(end, first.offset))
        .max()
    {
        Some(end) => edit.insert(
            layout.with_comments(TextRange::empty(end)).end(),
            format!("{}{line}", layout.eol),
        ),
        None => layout.insert_above(edit, first.range(), &line),
    }
}
