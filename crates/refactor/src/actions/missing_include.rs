//! Includes the file that defines an unknown name.
//!
//! ```text
//!                            include "Traits.td"
//! def A : Op<[Pure]>;   =>   def A : Op<[Pure]>;
//! ```

use std::path::{Path, PathBuf};

use td_eval::hir::StmtKind;
use td_eval::{Diagnostic, DiagnosticKind, Root};
use td_sema::declarations::declared_names;
use td_sema::{Analysis, Code, order};
use td_syntax::{TextEdit, TextRange};

use super::Action;
use crate::Plan;
use crate::request::Request;

/// How many files are offered for one name.
const MOST_OFFERED: usize = 3;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    let mut actions = Vec::new();
    for error in &request.errors {
        if let DiagnosticKind::Unknown(unknown) = &error.kind
            && error.code == "unknown-name"
            && unknown.defined_later.is_none()
            && !unknown.is_computed
        {
            let paths = paths_defining(request, &unknown.name);
            actions.extend(
                paths
                    .iter()
                    .take(MOST_OFFERED)
                    .filter_map(|path| action(request, error, path)),
            );
        }
    }
    actions
}

/// The files that the root lacks and that declare `name`, as an include would write them. Those in
/// the root's own folders come first.
fn paths_defining(request: &Request, name: &str) -> Vec<String> {
    let Analysis {
        db,
        project,
        snapshot,
    } = request.analysis;
    let installed = project
        .installed_files(db, snapshot.root())
        .into_iter()
        .map(|path| db.file(&path));
    let mut found = Vec::new();
    for file in project
        .files_around(db, Some(request.file))
        .iter()
        .copied()
        .chain(installed)
    {
        td_eval::checkpoint();
        if snapshot.walk().inclusion_of(file).is_none()
            && let Some(written) = as_included(snapshot.root(), db.path(file))
            && declared_names(db, file, name)
                .iter()
                .any(|declared| *declared.name == *name)
        {
            found.push(written);
        }
    }
    found.sort();
    found.into_iter().map(|(_, path)| path).collect()
}

/// The path below the nearest of the root's folders, or else below a folder named `include`, after a rank for that folder.
fn as_included(root: &Root, path: &Path) -> Option<(usize, String)> {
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
    (!written.contains(['"', '\\', '\n'])).then_some((rank, written))
}

/// Writes the include after those that the file begins with, or else above its first statement.
fn action(request: &Request, error: &Diagnostic, path: &str) -> Option<Action> {
    let layout = &request.layout;
    let used = order::outermost_in_file(Code::inside(request.eval, error.location)?);
    let statements = request
        .eval
        .units_in(request.file)
        .filter(|unit| !matches!(unit.statement.stmt.kind, StmtKind::Include));
    let first = statements.min_by_key(|unit| unit.offset).unwrap_or(used);
    let ends = request
        .eval
        .walk()
        .inclusion_of(request.file)?
        .includes
        .iter()
        .map(|include| include.range.end());
    let line = format!("include \"{path}\"");
    let mut edit = TextEdit::default();
    match ends
        .filter(|&end| end <= first.offset && request.sections.are_together(end, first.offset))
        .max()
    {
        Some(end) => edit.insert(
            layout.with_comments(TextRange::empty(end)).end(),
            format!("{}{line}", layout.eol),
        ),
        None => layout.insert_above(&mut edit, first.range(), &line),
    }
    Some(Action::new(
        format!("Include `{path}`"),
        Plan::mending(request.edit(edit), error),
    ))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{check, check_not_offered};

    #[test]
    fn follows_the_other_includes_even_into_a_new_folder() {
        let source = r#"
        //- lib/ops.td
        #ifndef OPS
        #define OPS
        include "base.td" // The basics.

        def A : Op<‸Pure>;
        #endif
        //- lib/base.td
        class Trait;
        class Op<Trait t>;
        //- include/ir/Traits.td
        def Pure : Trait;
        "#;
        check(
            "Include `ir/Traits.td`",
            source,
            expect![[r##"
            #ifndef OPS
            #define OPS
            include "base.td" // The basics.
            include "ir/Traits.td"

            def A : Op<Pure>;
            #endif
        "##]],
        );
    }

    #[test]
    fn goes_above_the_first_statement() {
        check(
            "Include `b.td`",
            "//- a.td\n// Title.\n\ndef A : ‸Reg;\n//- b.td\nclass Reg;\n",
            expect![[r#"
            // Title.

            include "b.td"

            def A : Reg;
        "#]],
        );
        check_not_offered(
            "Include `b",
            "//- a.td\ndef A : ‸Reg;\n//- b.td\n// class Reg;\nclass Regs;\n",
        );
    }
}
