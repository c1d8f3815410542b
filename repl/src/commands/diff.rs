//! `:diff`.

use td_diff::{Detail, Files};
use td_ide::terminal::short_path;

use super::Command;
use crate::diff::{self, Side};
use crate::prompt::Prompt;
use crate::reply::{Outcome, Reply};

pub const DIFF: Command = Command {
    usage: ":diff [REV]",
    help: "how the records here differ from those of a git revision, or of HEAD",
    example: ":diff HEAD~1",
    run: since,
};

fn since(prompt: &mut Prompt, arguments: &str) -> Outcome {
    let root = prompt
        .loaded()
        .ok_or("no file is loaded, so there is nothing to compare; see `:load`")?;
    let revision = arguments
        .strip_prefix("--base")
        .map_or(arguments, |rest| rest.trim_start_matches([' ', '=']));
    Side::check(
        &prompt.project,
        &prompt.db,
        &prompt.snapshot,
        "what is loaded",
    )?;
    let revision = if revision.is_empty() {
        "HEAD"
    } else {
        revision
    };
    let old_db = td_ide::changes::open_revision(root, revision)?;
    let base = Side::at_revision(&prompt.project, &old_db, prompt.snapshot.root(), revision);
    let old = base.checked(
        &prompt.project,
        prompt.snapshot.of_other_version(&base.db, &base.root),
    )?;
    let files = Files {
        old: &base.db,
        new: &prompt.db,
        only: None,
    };
    let found = td_diff::compare(&old, &prompt.snapshot).report(Some(files));
    let text = |detail: Detail| {
        if found.is_empty() {
            diff::NOTHING.to_owned()
        } else {
            found.text(detail)
        }
    };
    Ok(Reply {
        brief: Some(text(Detail::Brief)),
        ..Reply::text(text(Detail::All))
    }
    .with_json(diff::as_json(&short_path(root), &found)))
}
