//! The modes that stand in for llvm-tblgen: one evaluation of exactly the file named.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use td_eval::{Database, Diagnostic, Purpose, Session, Severity};
use td_project::Project;

use crate::cli::{Cli, Mode};
use crate::report;

pub fn run(cli: &Cli, mode: Mode) -> ExitCode {
    let project: Project = Project::new(&[], cli.root.overrides());
    let mut db: Database = project.database();
    let path: PathBuf = input(&mut db, cli.file.as_deref());
    let mut session: Session = Session::new(project.root(&db, &path), Purpose::Batch);
    let finished: bool = session.run(&db).is_ok();
    let mut diagnostics: Vec<Diagnostic> = session.diagnostics();
    if cli.root.overrides().include_dirs.is_empty() {
        diagnostics.splice(..0, project.settings(&db, db.path(db.file(&path))).diagnostics);
    }
    report::print(&db, &diagnostics);
    let failed: bool = !finished || diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    let written: io::Result<()> = if failed { Ok(()) } else { write(&session, mode, cli.output.as_deref()) };
    // Freeing millions of values one by one would only delay the exit.
    std::mem::forget((session, db));
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            report::plain_error(&format!(
                "cannot write `{}`: {error}",
                cli.output.as_deref().unwrap_or("the output".as_ref()).display()
            ));
            ExitCode::FAILURE
        }
        _ => ExitCode::from(u8::from(failed)),
    }
}

/// The root's path. Standard input, and a pipe such as `<(...)`, are read now and only once.
fn input(db: &mut Database, file: Option<&Path>) -> PathBuf {
    let Some(path) = file.filter(|&path| path != "-") else {
        db.overlay_content(db.file("<stdin>".as_ref()), td_project::decode(io::stdin()));
        return "<stdin>".into();
    };
    if let Some(pipe) = path
        .metadata()
        .is_ok_and(|found| !found.is_file() && !found.is_dir())
        .then(|| std::fs::File::open(path).ok())
        .flatten()
    {
        db.overlay_content(db.file(path), td_project::decode(pipe));
    }
    path.to_owned()
}

fn write(session: &Session, mode: Mode, output: Option<&Path>) -> io::Result<()> {
    let mut out: Box<dyn Write> = match output.filter(|&path| path != "-") {
        Some(path) => Box::new(std::fs::File::create(path)?),
        None => Box::new(io::stdout().lock()),
    };
    match mode {
        Mode::PrintRecords => session.print_records(&mut out)?,
        Mode::DumpJson => session.dump_json(&mut out)?,
        Mode::NullBackend => {}
    }
    out.flush()
}
