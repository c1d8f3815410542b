//! The modes that stand in for llvm-tblgen: one evaluation of exactly the file named.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use td_eval::{Database, Evaluation, Purpose};
use td_project::{Project, RealDisk};

use crate::cli::{Cli, DumpMode};
use crate::report;

pub fn run(cli: &Cli, mode: DumpMode) -> ExitCode {
    let mut db = RealDisk::database();
    let path = input(&mut db, cli.file.as_deref());
    let project = Project::new(&[], cli.root.overrides()).with_paths(&db, &[&path]);
    let eval = td_eval::Session::new(Purpose::Batch).run(&db, &project.root(&db, &path));
    let mut diagnostics = project.settings(&db, db.file(&path)).diagnostics.clone();
    diagnostics.extend(project.diagnostics(&db, &eval));
    report::print(&db, &diagnostics);
    let failed = diagnostics.iter().any(|diagnostic| diagnostic.is_error());
    let written = if failed {
        Ok(())
    } else {
        write(&db, &eval, mode, cli)
    };
    // Freeing millions of values one by one would only delay the exit.
    std::mem::forget((eval, db));
    if let Err(problem) = &written {
        report::plain_error(problem);
    }
    ExitCode::from(u8::from(failed || written.is_err()))
}

/// The root's path. Standard input, and a pipe such as `<(...)`, are read now and only once.
fn input(db: &mut Database, file: Option<&Path>) -> PathBuf {
    let Some(path) = file.filter(|&path| path != "-") else {
        db.overlay_content(
            db.file("<stdin>".as_ref()),
            td_project::read_text(io::stdin()),
        );
        return "<stdin>".into();
    };
    let is_pipe = path
        .metadata()
        .is_ok_and(|found| !found.is_file() && !found.is_dir());
    if is_pipe && let Ok(pipe) = std::fs::File::open(path) {
        db.overlay_content(db.file(path), td_project::read_text(pipe));
    }
    path.to_owned()
}

fn write(db: &Database, eval: &Evaluation, mode: DumpMode, cli: &Cli) -> Result<(), String> {
    let failed =
        |path: &Path, error: io::Error| format!("cannot write `{}`: {error}", path.display());
    let Some(output) = cli.output.as_deref().filter(|&path| path != "-") else {
        if cli.depfile.is_some() {
            return Err("`-d` needs an output file; name one with `-o`".to_owned());
        }
        return match print(eval, mode, &mut io::stdout().lock()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(failed("the output".as_ref(), error))
            }
            _ => Ok(()),
        };
    };
    if let Some(depfile) = &cli.depfile {
        std::fs::write(depfile, dependencies(db, eval, output))
            .map_err(|error| failed(depfile, error))?;
    }
    let write_output = || {
        if !cli.write_if_changed {
            return print(eval, mode, &mut std::fs::File::create(output)?);
        }
        let mut bytes = Vec::new();
        print(eval, mode, &mut bytes)?;
        if std::fs::read(output).is_ok_and(|old| old == bytes) {
            Ok(())
        } else {
            std::fs::write(output, bytes)
        }
    };
    write_output().map_err(|error| failed(output, error))
}

fn print(eval: &Evaluation, mode: DumpMode, out: &mut impl Write) -> io::Result<()> {
    match mode {
        DumpMode::PrintRecords => eval.print_records(out)?,
        DumpMode::DumpJson => eval.dump_json(out)?,
        DumpMode::NullBackend => {}
    }
    out.flush()
}

/// A Makefile rule that makes `output` depend on each included file.
fn dependencies(db: &Database, eval: &Evaluation, output: &Path) -> String {
    let escaped = |path: &Path| {
        path.to_string_lossy()
            .replace('$', "$$")
            .replace('#', "\\#")
            .replace(' ', "\\ ")
    };
    let included: std::collections::BTreeSet<&Path> = eval
        .walk()
        .files()
        .skip(1)
        .map(|file| db.path(file))
        .collect();
    let mut rule = escaped(output) + ":";
    for path in included {
        rule += &format!(" {}", escaped(path));
    }
    rule + "\n"
}
