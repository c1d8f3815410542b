//! `tdlsp check`: what the editor would show, for a terminal or CI.

mod formats;

use std::cmp::Reverse;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Database, Diagnostic, File, FileKind, Interrupted, Location, Root, Severity};
use td_ide::render::counted;
use td_ide::terminal::{printable, short_path};
use td_ide::{Analysis, Workspace, lints};
use td_project::{Choice, Found, Overrides, Project, RealDisk};

use formats::Format;

pub const MISUSE: u8 = 2;

#[derive(clap::Args)]
pub struct Options {
    /// Files, or folders to search for .td files
    #[arg(value_name = "PATH", default_value = ".", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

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
    #[arg(short = 'D', value_name = "NAME", value_parser = macro_name)]
    defines: Vec<String>,
}

fn macro_name(name: &str) -> Result<String, &'static str> {
    td_syntax::preprocess::is_macro_name(name).then(|| name.to_owned()).ok_or("a macro is a name, and has no value")
}

pub fn help() -> String {
    let lints: String = lints::LINTS.iter().map(|lint| format!("  {:26}{}\n", lint.code, lint.summary)).collect();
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
    let mut workspace = Workspace::new(db, project, Default::default());
    let (files, choices) = match files_and_roots(&workspace, &options.paths) {
        Ok(found) => found,
        Err(problem) => {
            tell(&format!("error: {}\n", printable(&problem)));
            return ExitCode::from(MISUSE);
        }
    };
    let mut found = findings(&mut workspace, &choices, &files);
    found.retain(|diagnostic| !options.no_hints || diagnostic.severity <= Severity::Warning);
    if print(options.format.render(workspace.db(), &found).as_bytes()).is_err() {
        return ExitCode::from(MISUSE);
    }
    let [errors, warnings, hints]: [usize; 3] = [Severity::Error, Severity::Warning, Severity::Hint]
        .map(|severity| found.iter().filter(|diagnostic| diagnostic.severity == severity).count());
    let [files, roots]: [String; 2] = [counted(files.len(), "file"), counted(choices.len(), "root")];
    let hints: String = if options.no_hints { String::new() } else { format!(", {}", counted(hints, "hint")) };
    tell(&format!("{files} in {roots}: {}, {}{hints}\n", counted(errors, "error"), counted(warnings, "warning")));
    ExitCode::from(u8::from(errors > 0 || (options.deny_warnings && warnings > 0)))
}

/// Writes to standard output. A reader that has seen enough, as `head`, is no failure.
pub fn print(bytes: &[u8]) -> Result<(), ()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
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
        FileKind::Absent | FileKind::Link => {
            Err(format!("cannot read `{}`: there is no such file or folder", short_path(path)))
        }
        FileKind::File | FileKind::Other => Ok(vec![file]),
        FileKind::Folder => match td_project::td_files(db, file) {
            Ok(files) if files.is_empty() => {
                Err(format!("there is no .td file in `{}`, other than any that git ignores", short_path(path)))
            }
            listed => listed.map_err(|cut_short| cut_short.to_string()),
        },
    }
}

/// The files at `paths`, and the roots to check them in: every root that the build evaluates them
/// in, the roots among them, and one more for each file that those leave out.
/// The largest come first, so that the threads end together.
fn files_and_roots(workspace: &Workspace, paths: &[PathBuf]) -> Result<(Vec<File>, Vec<Choice>), String> {
    let (db, project) = (workspace.db(), workspace.project());
    let mut wanted = FxHashSet::default();
    let mut files = Vec::new();
    for path in paths {
        files.extend(files_at(db, path)?.into_iter().filter(|&file| wanted.insert(file)));
    }
    let mut choices = project.roots_of(db, &files).complete().map_err(|cut_short| cut_short.to_string())?;
    // Any other root may be a test that is meant to fail.
    choices.retain(|choice| choice.found.is_declared() || wanted.contains(&db.file(&choice.root.path)));
    let mut covered: FxHashSet<File> = choices.iter().flat_map(|choice| files_of(db, &choice.root)).collect();
    for &file in &files {
        if !covered.contains(&file) {
            let choice = project.root_to_load(db, file);
            covered.extend(files_of(db, &choice.root));
            choices.push(choice);
        }
    }
    choices.sort_by_cached_key(|choice| Reverse(db.walk(&choice.root).active_bytes));
    Ok((files, choices))
}

fn files_of(db: &Database, root: &Root) -> Vec<File> {
    db.walk(root).files().collect()
}

/// Each finding once, by file and place.
fn findings(workspace: &mut Workspace, choices: &[Choice], files: &[File]) -> Vec<Diagnostic> {
    let roots: Vec<Root> = choices.iter().map(|choice| choice.root.clone()).collect();
    let how: FxHashMap<&Root, Found> = choices.iter().map(|choice| (&choice.root, choice.found)).collect();
    let shows_progress: bool = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let redraw = |line: &str| {
        if shows_progress {
            tell(&format!("\r\x1b[K{line}"))
        }
    };
    let progress = |turn: usize, total: usize, root: &Root| {
        redraw(&format!(
            "[{}/{total}] {:.60}",
            turn + 1,
            short_path(Path::new(root.path.file_name().unwrap_or_default()))
        ))
    };
    let files: FxHashSet<File> = files.iter().copied().collect();
    let by_file: FxHashMap<File, &Root> = roots.iter().map(|root| (workspace.db().file(&root.path), root)).collect();
    let in_each = workspace.in_roots(&roots, &progress, |a| in_root(a, how[a.session.root()], &files, &by_file));
    redraw("");
    let mut seen: FxHashSet<(Location, &str, Option<String>)> = FxHashSet::default();
    let mut all: Vec<Diagnostic> = in_each.unwrap_or_default().concat();
    // A lint at a template words itself after the records of each root.
    let is_lint = |code: &str| -> bool { lints::LINTS.iter().any(|lint| lint.code == code) };
    all.retain(|it| seen.insert((it.location, it.code, (!is_lint(it.code)).then(|| it.message.clone()))));
    all.sort_by_key(|it| (workspace.db().path(it.location.file), it.location.range.start(), it.severity));
    all
}

/// An error anywhere in the root is shown, since it spoils the files that were asked for.
fn in_root(
    a: &mut Analysis,
    found: Found,
    files: &FxHashSet<File>,
    roots: &FxHashMap<File, &Root>,
) -> Result<Vec<Diagnostic>, Interrupted> {
    let mut all: Vec<Diagnostic> = a.diagnostics(found)?;
    let is_settings = |file: File| -> bool { a.db.path(file).ends_with(td_project::SETTINGS_FILE) };
    all.retain(|it| {
        it.severity == Severity::Error || files.contains(&it.location.file) || is_settings(it.location.file)
    });
    let own = files_of(a.db, a.session.root());
    // A file that could not be checked passes only if the build is known to leave it alone.
    for notice in all.iter_mut().filter(|it| it.code == "no-root") {
        if !a.project.is_left_out_of_build(a.db, notice.location.file) {
            notice.severity = Severity::Error;
        }
    }
    // Where one root includes another, that one's files are linted there alone.
    let inner = own.iter().filter_map(|file| roots.get(file)).map(|root| files_of(a.db, root));
    let theirs: FxHashSet<File> = inner.filter(|theirs| !theirs.contains(&own[0])).flatten().collect();
    let linted: Vec<File> = own.iter().copied().filter(|file| files.contains(file) && !theirs.contains(file)).collect();
    all.extend(lints::run(a, found, &linted)?.into_iter().flatten().map(|finding| finding.diagnostic));
    Ok(all)
}
