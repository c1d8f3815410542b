//! Asking git.
//!
//! Only plumbing is run, with everything switched off by which a repository's own configuration
//! could start a program or reach the network.

mod objects;
mod revision;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use revision::Revision;

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args([
        "--no-pager",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.hooksPath=/dev/null",
    ]);
    // A partial clone would fetch what it lacks, by a transport that its configuration chooses.
    command.envs([
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_ALLOW_PROTOCOL", ""),
        ("GIT_OPTIONAL_LOCKS", "0"),
    ]);
    // In a hook these name the hook's repository, which need not be the file's.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command.stdin(Stdio::null());
    command
}

/// What git prints, or else what it has to say against that.
fn ask(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = git(folder)
        .args(arguments)
        .output()
        .map_err(|error| format!("cannot run `git`: {error}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout)
            .trim_end_matches(['\n', '\r'])
            .to_owned());
    }
    Err(String::from_utf8_lossy(&output.stderr)
        .lines()
        .next()
        .unwrap_or_default()
        .replace("fatal: ", ""))
}

/// The paths that git prints, each with a NUL after it.
pub(crate) fn paths(folder: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>, String> {
    Ok(ask(folder, arguments)?
        .split_terminator('\0')
        .map(PathBuf::from)
        .collect())
}
