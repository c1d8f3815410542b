//! `tdlsp check`: what the editor would show, for a terminal or CI.

mod formats;

use std::cmp::Reverse;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Database, Diagnostic, File, Interrupted, Location, Root, Severity};
use td_ide::render::counted;
use td_ide::terminal::short_path;
use td_ide::{Analysis, Workspace, lints};
use td_project::{Choice, Found, Overrides, Project};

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

    /// Look for includes here and nowhere else, as llvm-tblgen does. Without any, they are found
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
    let paths: Vec<PathBuf> = match options.paths.iter().map(|path| files_at(path)).collect::<Result<Vec<_>, _>>() {
        Ok(lists) => lists.concat(),
        Err(problem) => {
            tell(&format!("error: {problem}\n"));
            return ExitCode::from(MISUSE);
        }
    };
    let mut workspace: Workspace = Workspace::new(project(options), Default::default());
    let mut seen: FxHashSet<File> = FxHashSet::default();
    let files: Vec<File> =
        paths.iter().map(|path| workspace.db().file(path)).filter(|&file| seen.insert(file)).collect();
    let choices: Vec<Choice> = roots(&workspace, &files);
    let mut found: Vec<Diagnostic> = findings(&mut workspace, &choices, &files);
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

fn files_at(path: &Path) -> Result<Vec<PathBuf>, String> {
    match std::fs::metadata(path) {
        Err(error) => Err(format!("cannot read `{}`: {error}", short_path(path))),
        Ok(metadata) if !metadata.is_dir() => Ok(vec![path.to_owned()]),
        Ok(_) => Some(td_project::td_files(path))
            .filter(|files| !files.is_empty())
            .ok_or_else(|| format!("there is no .td file in `{}`, other than any that git ignores", short_path(path))),
    }
}

/// Each folder counts as open in an editor, with the checkout around it.
fn project(options: &Options) -> Project {
    let (include_dirs, defines): (Vec<PathBuf>, Vec<String>) = (options.include_dirs.clone(), options.defines.clone());
    let mut project: Project = Project::new(&[], Overrides { include_dirs, defines, llvm_version: None });
    let db: Database = project.database();
    let folders = options.paths.iter().filter(|path| path.is_dir());
    let tops: Vec<PathBuf> = folders.map(|folder| project.top_of(db.path(db.file(&folder.join("any.td"))))).collect();
    project.set_folders(&tops);
    project
}

/// Roots that cover the files between them, the largest first so that the threads end together.
fn roots(workspace: &Workspace, files: &[File]) -> Vec<Choice> {
    let db: &Database = workspace.db();
    let files_of = |choice: &Choice| -> Vec<File> { files_of(db, &choice.root) };
    let (mut choices, mut covered): (Vec<Choice>, FxHashSet<File>) = Default::default();
    for &file in files {
        if !covered.contains(&file) {
            let choice: Choice = workspace.project().find_root(db, file);
            covered.extend(files_of(&choice));
            choices.push(choice);
        }
    }
    let size = |choice: &Choice| -> usize { files_of(choice).iter().map(|&file| db.text(file).as_str().len()).sum() };
    choices.sort_by_cached_key(|choice| Reverse(size(choice)));
    choices
}

fn files_of(db: &Database, root: &Root) -> Vec<File> {
    db.walk(root).inclusions.iter().map(|inclusion| inclusion.variant.file).collect()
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
    let in_each = workspace.in_roots(&roots, &progress, |a| in_root(a, how[a.session.root()], files, &roots));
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
fn in_root(a: &mut Analysis, found: Found, files: &[File], roots: &[Root]) -> Result<Vec<Diagnostic>, Interrupted> {
    let mut all: Vec<Diagnostic> = a.diagnostics(found)?;
    let is_settings = |file: File| -> bool { a.db.path(file).ends_with(td_project::SETTINGS_FILE) };
    all.retain(|it| {
        it.severity == Severity::Error || files.contains(&it.location.file) || is_settings(it.location.file)
    });
    // Where one root includes another, that one's files are linted there alone.
    let own: Vec<File> = files_of(a.db, a.session.root());
    let inner = roots.iter().filter(|root| own.contains(&a.db.file(&root.path))).map(|root| files_of(a.db, root));
    let theirs: FxHashSet<File> = inner.filter(|theirs| !theirs.contains(&own[0])).flatten().collect();
    let linted: Vec<File> = files.iter().copied().filter(|file| !theirs.contains(file)).collect();
    all.extend(lints::run(a, found, &linted)?.into_iter().flatten().map(|finding| finding.diagnostic));
    Ok(all)
}
