//! Includes the file that defines an unknown name.
//!
//! ```text
//!                            include "Traits.td"
//! def A : Op<[Pure]>;   =>   def A : Op<[Pure]>;
//! ```

use std::path::{Path, PathBuf};

use td_eval::hir::StmtKind;
use td_eval::{Database, Diagnostic, Root, Unit};

use super::actions::{Action, Plan, Request};
use super::edit::Edit;
use super::kit::{Order, Page};

const MOST_OFFERED: usize = 3;

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    for error in
        request.errors(&["unknown-name"]).filter(|error| error.related.iter().all(|(_, label)| label != "defined here"))
    {
        let name: &str =
            Some(request.page.slice(error.location.range)).filter(|name| td_syntax::is_identifier(name))?;
        actions.extend(
            paths_defining(request, name).iter().take(MOST_OFFERED).filter_map(|path| action(request, error, path)),
        );
    }
    Some(())
}

/// As an include would write them, those in the root's own folders first.
fn paths_defining(request: &Request, name: &str) -> Vec<String> {
    let (db, root): (&Database, &Root) = (request.a.db, request.session.root());
    let mut files: Vec<PathBuf> =
        request.a.project.files_around(db, Some(request.file)).iter().map(|&file| db.path(file).to_owned()).collect();
    files.extend(request.a.project.installed_files(db, root));
    let is_new = |path: &&PathBuf| -> bool { request.session.walk().inclusion_of(db.file(path)).is_none() };
    let written = files.iter().filter(is_new).filter_map(|path| Some((as_included(root, path)?, path)));
    let mut found: Vec<(usize, String)> = written
        .filter(|(_, path)| defines(db.file(path).skim(db).unwrap_or_default().as_str(), name))
        .map(|(written, _)| written)
        .collect();
    found.sort();
    found.into_iter().map(|(_, path)| path).collect()
}

/// The path below the nearest of the root's folders, or else below a folder named `include`, after a rank for that folder.
fn as_included(root: &Root, path: &Path) -> Option<(usize, String)> {
    let own = root.include_dirs.iter().map(PathBuf::as_path).enumerate().filter(|(_, folder)| path.starts_with(folder));
    let public = path.ancestors().find(|folder| folder.ends_with("include")).map(|folder| (usize::MAX, folder));
    let (rank, folder): (usize, &Path) =
        own.clone().find(|(_, folder)| folder.ends_with("include")).or(own.min()).or(public)?;
    let parts: Option<Vec<&str>> = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_str()).collect();
    Some((rank, parts?.join("/"))).filter(|(_, written)| !written.contains(['"', '\\', '\n']))
}

fn defines(text: &str, name: &str) -> bool {
    let is_definition = |(at, _): (usize, &str)| -> bool {
        let before: &str = text[..at].rsplit(['\n', '\r']).next().unwrap_or("");
        matches!(before.trim(), "class" | "multiclass" | "def" | "defvar" | "deftype")
            && before.ends_with([' ', '\t'])
            && !text[at + name.len()..].starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '#'))
    };
    text.match_indices(name).any(is_definition)
}

/// After the includes that the file begins with, or else above its first statement.
fn action(request: &Request, error: &Diagnostic, path: &str) -> Option<Action> {
    let (page, used): (&Page, &Unit) = (&request.page, Order::anchor(request.code_at(error.location)?));
    let units = request.session.units_in(request.file);
    let first: &Unit = units
        .filter(|unit| !matches!(unit.statement.stmt.kind, StmtKind::Include))
        .min_by_key(|unit| unit.offset)
        .unwrap_or(used);
    let includes = request.session.walk().inclusion_of(request.file)?.includes.iter();
    let last = includes
        .map(|include| include.range.end())
        .filter(|&end| end <= first.offset && page.region(end) == page.region(first.offset))
        .max();
    let (line, mut edit): (String, Edit) = (format!("include \"{path}\""), Edit::default());
    match last {
        Some(end) => edit.insert(
            page.file,
            page.annotated(td_syntax::TextRange::empty(end)).end(),
            format!("{}{line}", page.eol),
        ),
        None => page.insert_above(&mut edit, first.range(), &line),
    }
    Some(Action::new(format!("Include `{path}`"), Plan::mending(edit, error)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::{check, check_not_offered};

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
        check_not_offered("Include `b", "//- a.td\ndef A : ‸Reg;\n//- b.td\n// class Reg;\nclass Regs;\n");
    }
}
