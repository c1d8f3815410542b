//! A root's errors with what only the project knows: where an include was looked for, and which
//! LLVM was used.

use std::path::{Path, PathBuf};

use td_eval::{
    Database, Diagnostic, DiagnosticKind, File, Location, Root, Severity, Snapshot, Walk,
};

use crate::checkout::{Effort, folder_of};
use crate::includes::Setup;
use crate::installed::{self, PROJECTS};
use crate::{Project, SETTINGS_FILE, is_installed, listing, version};

const UNTIL_FOUND: &str = "Until it is found, unknown names are not reported and no lint runs";
/// How many include folders a message names.
const FOLDERS_NAMED: usize = 6;
/// How many of the errors in an installed LLVM are shown beside the one message about them.
const ERRORS_SHOWN: usize = 3;

impl Project {
    /// What the evaluation has to report, for the user to read.
    pub fn diagnostics(&self, db: &Database, snapshot: &Snapshot) -> Vec<Diagnostic> {
        let mut all = snapshot.diagnostics().to_vec();
        let root = snapshot.root();
        let walk = snapshot.walk();
        let setup = self.setup_of(db, root);
        all.retain(|found| {
            found.kind != DiagnosticKind::NewerSyntax
                || (setup.is_version_known && !is_installed(db, found.location.file))
        });
        if !self.builds_of(db, db.file(&root.path)).is_empty() {
            all.extend(guessed_includes(db, setup, walk));
        }
        crate::unclosed::blame_code_blocks(db, walk, &mut all);
        if !all.iter().any(Diagnostic::is_error) {
            return all;
        }
        for diagnostic in &mut all {
            if let DiagnosticKind::MissingInclude(path) = &diagnostic.kind {
                diagnostic.message = self.missing_include(db, root, path);
            }
        }
        if !self.overrides.is_exact && !is_installed(db, db.file(&root.path)) {
            blame_llvm(db, setup, walk, &mut all);
        }
        all
    }

    fn missing_include(&self, db: &Database, root: &Root, path: &str) -> String {
        if is_generated(db, root, path) {
            return format!(
                "the build makes `{path}`, and no build folder with it was found; build once, or add that folder to `include-dirs` in {SETTINGS_FILE}. {UNTIL_FOUND}"
            );
        }
        let mut places: Vec<_> = root
            .include_dirs
            .iter()
            .take(FOLDERS_NAMED)
            .map(|folder| format!("`{}`", folder.display()))
            .collect();
        if root.include_dirs.len() > FOLDERS_NAMED {
            places.push(format!(
                "{} more include folders",
                root.include_dirs.len() - FOLDERS_NAMED
            ));
        }
        let mut advice = "add its folder with `-I`".to_owned();
        if !self.overrides.is_exact {
            let home = self.home(db, db.file(&root.path));
            let extent = self.own_extents(db, folder_of(&home), Effort::Quick)[0];
            let share = if listing::own(db, extent).cut_short.is_some() {
                "part of what is"
            } else {
                "all that is"
            };
            places.push(format!(
                "{share} below `{}`",
                db.path(extent.folder).display()
            ));
            advice = format!("add its folder to `include-dirs` in {SETTINGS_FILE}");
            let project = PROJECTS
                .iter()
                .find(|project| Path::new(path).starts_with(project));
            match (&self.setup_of(db, root).installation, project) {
                (Some(used), Some(_)) => {
                    advice += &format!(
                        ". {} is used because {}",
                        name_of(used.version),
                        used.reason
                    )
                }
                (None, Some(project))
                    if !root
                        .include_dirs
                        .iter()
                        .any(|folder| db.file(&folder.join(project)).is_folder(db)) =>
                {
                    advice = format!(
                        "no installed LLVM has `{project}/`: install it, set `LLVM_DIR` or `MLIR_DIR`, or {advice}"
                    );
                }
                (_, None) => advice = format!("create it, or {advice}"),
                _ => {}
            }
        }
        format!(
            "cannot find `{path}`; {advice}. {UNTIL_FOUND}. It was looked for in {}",
            places.join(", ")
        )
    }
}

/// Whether the `CMakeLists.txt` where a missing file would be has its name, or the end of a name such as `Ops.yamlgen.td`.
fn is_generated(db: &Database, root: &Root, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let mark = name
        .find('.')
        .map(|dot| &name[dot..])
        .filter(|end| end.matches('.').count() > 1)
        .map_or_else(|| format!("tablegen({name}"), str::to_owned);
    root.include_dirs.iter().any(|folder| {
        db.file(&folder.join(path).with_file_name("CMakeLists.txt"))
            .skim(db)
            .is_ok_and(|text| text.as_str().contains(&mark))
    })
}

/// A hint at the first include that each guessed folder serves, since the build may not look there.
fn guessed_includes(db: &Database, setup: &Setup, walk: &Walk) -> Vec<Diagnostic> {
    let mut hints = Vec::new();
    for folder in &setup.guessed_folders {
        let mut includes = walk.inclusions.iter().flat_map(|from| {
            from.includes
                .iter()
                .map(|include| (from.variant.file, include))
        });
        if let Some((file, include)) =
            includes.find(|(_, include)| include.file == Some(db.file(&folder.join(&include.path))))
        {
            let message = format!(
                "`{}` is taken from `{}`, which no build file near this root names; if that is right, add the folder to `include-dirs` in {SETTINGS_FILE}",
                include.path,
                folder.display()
            );
            let location = Location {
                file,
                range: include.operand,
            };
            hints.push(Diagnostic::new(
                Severity::Hint,
                "guessed-include",
                location,
                message,
            ));
        }
    }
    hints
}

fn name_of(version: Option<u32>) -> String {
    version.map_or("an LLVM of unknown version".to_owned(), |version| {
        format!("LLVM {version}")
    })
}

/// Replaces the errors in an installed LLVM's files with one that says which LLVM that is. If its
/// version is not the tree's, that is said of any errors.
fn blame_llvm(db: &Database, setup: &Setup, walk: &Walk, all: &mut Vec<Diagnostic>) {
    let is_foreign = |file: File| {
        is_installed(db, file)
            || setup
                .installation
                .as_ref()
                .is_some_and(|used| installed::holds(db, used, db.path(file)))
    };
    let Some(first) = walk
        .inclusions
        .iter()
        .find(|inclusion| is_foreign(inclusion.variant.file))
    else {
        return;
    };
    let Some(mut location) = first.included_at else {
        return;
    };
    let inside: Vec<_> = all
        .extract_if(.., |found| {
            found.is_error() && is_installed(db, found.location.file)
        })
        .collect();
    let mix = mix(db, setup);
    if inside.is_empty() && mix.is_none() {
        return;
    }
    if let Some(error) = inside.first() {
        let includes = walk.includes_leading_to(error.location.file);
        location = includes
            .into_iter()
            .find(|place| !is_foreign(place.file))
            .unwrap_or(location);
    }
    let (folder, version, reason) = match &setup.installation {
        Some(used) => (
            used.include_dirs[0].clone(),
            used.version,
            used.reason.as_str(),
        ),
        None => {
            let folder = folder_of_project(db, &setup.root, first.variant.file);
            (
                folder.clone(),
                version::of_include_folder(db, &folder),
                "it is among the include folders",
            )
        }
    };
    let name = format!("{} in `{}`", name_of(version), folder.display());
    let mut message = match inside.as_slice() {
        [] => format!("the errors in this root may come from using {name}"),
        [only] => format!("{name} has an error with this root: {}", only.message),
        [first, rest @ ..] => {
            format!(
                "{name} has {} errors with this root, the first being: {}",
                rest.len() + 1,
                first.message
            )
        }
    };
    if let Some(mix) = mix {
        message += &format!("; {mix}");
    }
    message += &format!(
        ". That LLVM is used because {reason}. To use another, set `LLVM_DIR` or `MLIR_DIR`, or name its folders in `include-dirs` in {SETTINGS_FILE}"
    );
    let severity = if inside.is_empty() {
        Severity::Warning
    } else {
        Severity::Error
    };
    let mut related: Vec<_> = inside
        .iter()
        .take(ERRORS_SHOWN)
        .map(|error| (error.location, error.message.clone()))
        .collect();
    related.extend(
        inside
            .first()
            .into_iter()
            .flat_map(|error| error.related.iter().cloned()),
    );
    all.insert(
        0,
        Diagnostic {
            related,
            ..Diagnostic::new(severity, "llvm-version", location, message)
        },
    );
}

/// Says how the root's parts differ in version, if they are known to.
fn mix(db: &Database, setup: &Setup) -> Option<String> {
    let installed = setup.installation.as_ref().and_then(|used| used.version);
    if let Some((tree, installed)) = setup.tree_version.zip(installed)
        && tree != installed
    {
        return Some(format!("this tree is for LLVM {tree}"));
    }
    let version_of = |project: &str| {
        let folder = setup
            .root
            .include_dirs
            .iter()
            .find(|folder| db.file(&folder.join(project)).is_folder(db))?;
        version::of_include_folder(db, folder)
    };
    let (llvm, mlir) = version_of("llvm").zip(version_of("mlir"))?;
    (llvm != mlir).then(|| format!("`llvm/` comes from LLVM {llvm} and `mlir/` from LLVM {mlir}"))
}

/// The include folder through which an installed file is read.
fn folder_of_project(db: &Database, root: &Root, file: File) -> PathBuf {
    let holds_it = |folder: &&PathBuf| {
        PROJECTS
            .iter()
            .any(|name| db.path(file).starts_with(db.real_path(&folder.join(name))))
    };
    root.include_dirs
        .iter()
        .find(holds_it)
        .cloned()
        .unwrap_or_else(|| folder_of(db.path(file)).to_owned())
}
