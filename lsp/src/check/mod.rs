//! `tdlsp check`: what the editor would show, for a terminal or CI.

mod formats;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use td_eval::{Database, Diagnostic, File, FileKind, Root, Severity};
use td_ide::Workspace;
use td_ide::terminal::{printable, short_path};
use td_project::{Choice, Overrides, Project, RealDisk};
use td_sema::OrderedSet;
use td_sema::words::counted;

use formats::OutputFormat;

pub const MISUSE: u8 = 2;

#[derive(clap::Args)]
pub struct Options {
    /// Files, or folders to search for .td files
    #[arg(value_name = "PATH", default_value = ".", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    format: OutputFormat,

    /// Exit with 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,

    /// Leave out hints and the output of `dump`
    #[arg(long)]
    no_hints: bool,

    /// Look for includes here first, and then wherever they are found without it
    #[arg(short = 'I', value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    include_dirs: Vec<PathBuf>,

    /// Define a macro
    #[arg(short = 'D', value_name = "NAME", value_parser = td_syntax::preprocess::macro_argument)]
    defines: Vec<String>,
}

pub fn help() -> String {
    let lints: String = td_checks::LINTS
        .iter()
        .map(|lint| format!("  {:26}{}\n", lint.code, lint.summary))
        .collect();
    format!(
        "Lints:\n{lints}\nExit status: 1 on an error, 2 on misuse, else 0.\n\nExamples:
  tdlsp check llvm/lib/Target
  tdlsp check --no-hints --deny-warnings MyInstrInfo.td
  tdlsp check --format json . > findings.json"
    )
}

pub fn run(options: &Options) -> ExitCode {
    let db = RealDisk::database();
    let overrides = Overrides {
        include_dirs: options.include_dirs.clone(),
        defines: options.defines.clone(),
        ..Overrides::default()
    };
    let project = Project::new(&[], overrides).with_paths(&db, &options.paths);
    let workspace = Workspace::new(db, project);
    let (files, choices) = match files_and_roots(&workspace, &options.paths) {
        Ok(found) => found,
        Err(problem) => {
            tell(&format!("error: {}\n", printable(&problem)));
            return ExitCode::from(MISUSE);
        }
    };
    let mut found = findings(&workspace, &choices, &files);
    found.retain(|diagnostic| !options.no_hints || diagnostic.severity <= Severity::Warning);
    if print(options.format.render(workspace.db(), &found).as_bytes()).is_err() {
        return ExitCode::from(MISUSE);
    }
    let [errors, warnings, hints] =
        [Severity::Error, Severity::Warning, Severity::Hint].map(|severity| {
            found
                .iter()
                .filter(|diagnostic| diagnostic.severity == severity)
                .count()
        });
    let [files, roots] = [counted(files.len(), "file"), counted(choices.len(), "root")];
    let hints = if options.no_hints {
        String::new()
    } else {
        format!(", {}", counted(hints, "hint"))
    };
    tell(&format!(
        "{files} in {roots}: {}, {}{hints}\n",
        counted(errors, "error"),
        counted(warnings, "warning")
    ));
    ExitCode::from(u8::from(
        errors > 0 || (options.deny_warnings && warnings > 0),
    ))
}

/// Writes to standard output. A reader that has seen enough, as `head`, is no failure.
pub fn print(bytes: &[u8]) -> Result<(), ()> {
    match io::stdout()
        .write_all(bytes)
        .and_then(|()| io::stdout().flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            tell(&format!("error: cannot write the output: {error}\n"));
            Err(())
        }
        _ => Ok(()),
    }
}

fn tell(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

fn files_at(db: &Database, path: &Path) -> Result<Vec<File>, String> {
    let file = db.file(path);
    match file.kind(db) {
        FileKind::Absent | FileKind::Link => Err(format!(
            "cannot read `{}`: there is no such file or folder",
            short_path(path)
        )),
        FileKind::File | FileKind::Other => Ok(vec![file]),
        FileKind::Folder => match td_project::td_files(db, file) {
            Ok(files) if files.is_empty() => Err(format!(
                "there is no .td file in `{}`, other than any that git ignores",
                short_path(path)
            )),
            listed => listed.map_err(|cut_short| cut_short.to_string()),
        },
    }
}

/// The files at `paths`, and the roots to check them in.
fn files_and_roots(
    workspace: &Workspace,
    paths: &[PathBuf],
) -> Result<(Vec<File>, Vec<Choice>), String> {
    let mut files = OrderedSet::default();
    for path in paths {
        files.extend(files_at(workspace.db(), path)?);
    }
    let files = Vec::from_iter(files);
    let choices =
        td_ide::check::roots_for(workspace, &files).map_err(|cut_short| cut_short.to_string())?;
    Ok((files, choices))
}

/// Checks the files, and on a terminal shows which root is at work.
fn findings(workspace: &Workspace, choices: &[Choice], files: &[File]) -> Vec<Diagnostic> {
    let shows_progress = td_ide::terminal::can_redraw();
    let redraw = |line: &str| {
        if shows_progress {
            tell(&format!("\r\x1b[K{line}"));
        }
    };
    let progress = |turn: usize, total: usize, root: &Root| {
        redraw(&format!(
            "[{}/{total}] {:.60}",
            turn + 1,
            td_ide::terminal::printable(&td_eval::name_of(&root.path))
        ))
    };
    let found = td_ide::check::check(workspace, choices, files, &progress);
    redraw("");
    found
}
