//! The second tier: the same bytes and the same exit status as llvm-tblgen 22.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use td_fixture::generator;

const REFERENCE: &str = "llvm-tblgen-22";

fn run(program: &str, mode: &str, file: &Path, includes: &Path) -> Output {
    Command::new(program)
        .arg(mode)
        .arg("-I")
        .arg(includes)
        .arg("-I")
        .arg(file.parent().unwrap())
        .arg(file)
        .output()
        .unwrap_or_else(|error| panic!("{program}: {error}"))
}

/// Whether the reference accepts the file. Where it crashes, either verdict is fine.
fn compare(file: &Path, includes: &Path) -> bool {
    ["--print-records", "--dump-json"].iter().all(|mode| {
        let theirs = run(REFERENCE, mode, file, includes);
        let ours = run(env!("CARGO_BIN_EXE_tdrepl"), mode, file, includes);
        let context = || {
            format!(
                "{mode} {}\n{}\n{}",
                file.display(),
                String::from_utf8_lossy(&theirs.stderr),
                String::from_utf8_lossy(&ours.stderr)
            )
        };
        assert!(matches!(ours.status.code(), Some(0 | 1)), "{}", context());
        if let Some(status @ (0 | 1)) = theirs.status.code() {
            assert_eq!(ours.status.code(), Some(status), "{}", context());
            let lines = |output: &Output| {
                String::from_utf8_lossy(&output.stdout)
                    .split(['\n', '{'])
                    .map(str::to_owned)
                    .collect::<Vec<_>>()
            };
            assert!(
                theirs.stdout == ours.stdout,
                "{:?}\n{}",
                lines(&theirs)
                    .into_iter()
                    .zip(lines(&ours))
                    .find(|(theirs, ours)| theirs != ours),
                context()
            );
        }
        theirs.status.success()
    })
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let db = td_project::RealDisk::database();
    td_project::td_files(&db, db.file(folder))
        .unwrap()
        .into_iter()
        .map(|file| db.path(file).to_owned())
        .collect()
}

#[test]
#[ignore = "needs llvm-tblgen-22"]
fn the_projects_own_cases() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases");
    for (folder, accepted) in [("accept", true), ("reject", false)] {
        let files = files_below(&cases.join(folder));
        assert!(files.len() > 40);
        for file in files.iter() {
            assert_eq!(compare(file, &cases), accepted, "{}", file.display());
        }
    }
    assert!(compare(&cases.join("../../examples/toy/Toy.td"), &cases));
}

#[test]
#[ignore = "needs llvm-tblgen-22, llvm-22-dev and libmlir-22-dev"]
fn the_files_that_debian_installs() {
    let includes = td_fixture::installed_includes();
    for project in ["llvm", "mlir"] {
        let accepted = files_below(&includes.join(project))
            .iter()
            .filter(|file| compare(file, &includes))
            .count();
        assert!(
            accepted > 10,
            "only {accepted} files of {project} stand alone"
        );
    }
}

#[test]
#[ignore = "needs llvm-tblgen-22"]
fn generated_programs() {
    let rounds = td_fixture::rounds(300);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let accepted = (0..rounds).filter(|&seed| {
        // A program that differs stays behind, to be looked at.
        let file = folder.join(format!("generated-{seed}.td"));
        std::fs::write(&file, generator::program(seed)).unwrap();
        let accepted = compare(&file, folder);
        std::fs::remove_file(file).unwrap();
        accepted
    });
    let accepted = accepted.count() as u64;
    println!("llvm-tblgen accepts {accepted} of {rounds}");
    assert!(accepted * 2 > rounds);
}
