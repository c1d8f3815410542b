//! `:diff`.

use td_diff::Detail;
use td_ide::changes::{self, NO_DIFFERENCES};
use td_ide::terminal::short_path;

use super::Command;
use crate::diff;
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
    let revision = if revision.is_empty() {
        "HEAD"
    } else {
        revision
    };
    let found = changes::since(&prompt.analysis(), revision)?;
    let text = |detail: Detail| {
        if found.is_empty() {
            NO_DIFFERENCES.to_owned()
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
