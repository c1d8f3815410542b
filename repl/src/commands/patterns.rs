//! `:patterns`: why one pattern is chosen and not another.

use serde_json::json;
use td_ide::backend::{PatternRow, pattern_rows};
use td_ide::doc::table;

use super::Command;
use crate::prompt::Prompt;
use crate::reply::{Outcome, Reply};

pub const PATTERNS: Command = Command {
    usage: ":patterns NAME",
    help: "the patterns that make an instruction or match a node, as selection tries them",
    example: ":patterns ADDri",
    run: patterns,
};

fn patterns(prompt: &mut Prompt, name: &str) -> Outcome {
    let analysis = prompt.analysis();
    let def = prompt.record(name)?;
    if td_llvm::target(&analysis.snapshot).is_none() {
        return Err(
            "patterns are ranked only in a back end, and this root has no def of `Target`".into(),
        );
    }
    let rows = pattern_rows(&analysis, def);
    let cells = |row: &PatternRow| {
        let needs = [&row.predicates[..], &row.modes].concat();
        let needs = if needs.is_empty() {
            String::new()
        } else {
            format!("  [{}]", needs.join(", "))
        };
        vec![
            row.place.label(),
            row.complexity.to_string(),
            format!("{} -> {}{needs}", row.input, row.result),
        ]
    };
    let text = if rows.is_empty() {
        format!("no pattern makes or matches `{}`", def.name())
    } else {
        table(&rows.iter().map(cells).collect::<Vec<_>>())
    };
    Ok(Reply::text(text).with_json(json!({ "patterns": rows })))
}
