//! `:swap` and `:apply`.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;
use td_diff::Detail;
use td_eval::{Database, File, FileRewrite, RecordId, Text};
use td_ide::explore::Glob;
use td_ide::terminal::short_path;
use td_refactor::swap::{self, Swap, Swaps};
use td_sema::Edit;
use td_sema::words::{counted, some_of};

use super::{Command, query, required};
use crate::prompt::Prompt;
use crate::reply::{Failure, Outcome, Reply};

/// How many records are named that a swap misses, and that it changes beside those chosen.
const MOST_MISSED: usize = 8;
const MOST_OTHERS: usize = 12;

pub const SWAP: Command = Command {
    usage: ":swap OLD=NEW... in GLOB... [where EXPR]",
    help: "preview replacing operands in the source of the chosen records",
    example: ":swap GPR=GPRnoSP in LOAD STORE",
    run: preview,
};

pub const APPLY: Command = Command {
    usage: ":apply",
    help: "write what the last :swap showed",
    example: ":apply",
    run: apply,
};

/// What the last `:swap` showed.
pub struct Preview {
    rewrites: Vec<FileRewrite>,
    names: Vec<String>,
    /// Every file that it was evaluated with.
    basis: Vec<(File, Arc<Text>)>,
}

struct SwapRequest<'a> {
    pairs: Vec<(&'a str, &'a str)>,
    globs: Vec<&'a str>,
    condition: Option<&'a str>,
}

fn parse(text: &str) -> Option<SwapRequest<'_>> {
    let (head, condition) = query::split_condition(text)?;
    let words: Vec<_> = super::words(head).collect();
    let (pairs, globs) = match words.iter().position(|&word| word == "in") {
        Some(at) => (&words[..at], &words[at + 1..]),
        None if condition.is_some() => (&words[..], &["*"][..]),
        None => return None,
    };
    let pairs: Vec<_> = pairs
        .iter()
        .map(|pair| pair.split_once('='))
        .collect::<Option<_>>()?;
    (!pairs.is_empty() && !globs.is_empty()).then(|| SwapRequest {
        pairs,
        globs: globs.to_vec(),
        condition,
    })
}

fn preview(prompt: &mut Prompt, arguments: &str) -> Outcome {
    prompt.preview = None;
    let request = parse(arguments).ok_or(Failure::Usage)?;
    // The proof evaluates what the database has.
    prompt.catch_up()?;
    let swaps = swaps(prompt, &request)?;
    let chosen = chosen(prompt, &request, &swaps)?;
    let swap = swap::swap(&prompt.analysis(), &swaps, &chosen)
        .map_err(|reason| format!("cannot swap: {reason}"))?;
    if swap.edit.is_empty() {
        return Err(format!("{}, so there is nothing to replace", missed(&swap)).into());
    }
    prompt.preview = Some(staged(prompt, &swap.edit)?);
    Ok(reply(prompt.db(), &swap))
}

fn swaps<'a>(prompt: &Prompt, request: &SwapRequest<'a>) -> Result<Swaps<'a>, Failure> {
    let mut swaps = Swaps::default();
    for &(old, new) in &request.pairs {
        let def = prompt.record(old)?.def_id();
        let replacement = prompt.record(new)?;
        if let Some(unit) = prompt.snapshot.unit(replacement.unit()) {
            on_disk(prompt.db(), unit.file)?;
        }
        if old == new || swaps.insert(def, new).is_some() {
            return Err(format!("give `{old}` one replacement, other than itself").into());
        }
    }
    Ok(swaps)
}

fn on_disk(db: &Database, file: File) -> Result<(), String> {
    if !file.overlaid(db) {
        return Ok(());
    }
    let path = short_path(db.path(file));
    Err(format!(
        "{path} has text that was entered here and is in no file; `:reset` forgets that"
    ))
}

/// The records that are asked for and have one of the old operands.
fn chosen(
    prompt: &mut Prompt,
    request: &SwapRequest,
    swaps: &Swaps,
) -> Result<Vec<RecordId>, Failure> {
    let mut globs = Vec::new();
    for pattern in &request.globs {
        let glob = Glob::new(pattern)?;
        if !prompt
            .snapshot
            .records()
            .any(|record| glob.matches(&record.name()))
        {
            return Err(format!("no record is named `{pattern}`").into());
        }
        globs.push(glob);
    }
    let mut fields_of = swap::fields_with(swaps);
    let named = prompt
        .snapshot
        .records()
        .filter(|record| globs.iter().any(|glob| glob.matches(&record.name())));
    let having = named.filter(|&record| !fields_of(record).is_empty());
    let mut ids: Vec<_> = having.map(|record| record.id).collect();
    if let Some(condition) = request.condition.filter(|_| !ids.is_empty()) {
        ids = meeting(prompt, required(condition)?, ids)?;
        if ids.is_empty() {
            return Err(
                format!("none of the records with such an operand meets `{condition}`").into(),
            );
        }
    }
    let olds: Vec<_> = request
        .pairs
        .iter()
        .map(|(old, _)| format!("`{old}`"))
        .collect();
    if ids.is_empty() {
        Err(format!("none of these records has {} in a dag", olds.join(" or ")).into())
    } else {
        Ok(ids)
    }
}

/// The condition is read, for each record, with the first of its classes that has the fields for it.
fn meeting(
    prompt: &mut Prompt,
    condition: &str,
    mut rest: Vec<RecordId>,
) -> Result<Vec<RecordId>, Failure> {
    let mut seen = BTreeSet::new();
    let ancestors = rest
        .iter()
        .flat_map(|&id| prompt.snapshot.by_id(id).ancestors());
    let classes: Vec<_> = ancestors
        .map(|class| prompt.snapshot.text(class.name()).into_owned())
        .filter(|class| seen.insert(class.clone()))
        .collect();
    let mut kept = Vec::new();
    let mut failure = None;
    let count = rest.len();
    for class in classes {
        let (own, others): (Vec<RecordId>, Vec<RecordId>) = rest
            .iter()
            .partition(|&&id| prompt.snapshot.by_id(id).is_a(&class));
        if own.is_empty() {
            continue;
        }
        match query::filter(prompt, &class, condition, &own) {
            Ok(met) => {
                kept.extend(met);
                rest = others;
            }
            Err(Failure::Interrupted) => return Err(Failure::Interrupted),
            Err(other) => _ = failure.get_or_insert(other),
        }
    }
    if !rest.is_empty() && rest.len() < count {
        prompt.note(format!(
            "left out {} without the fields of the condition",
            counted(rest.len(), "record")
        ));
    }
    match failure {
        Some(failure) if rest.len() == count => Err(failure),
        _ => Ok(kept),
    }
}

fn staged(prompt: &Prompt, edit: &Edit) -> Result<Preview, String> {
    let db = prompt.db();
    let rewrite = |file: File| -> Result<FileRewrite, String> {
        on_disk(db, file)?;
        td_project::rewrite(
            db,
            file,
            edit.replacements(file)
                .iter()
                .map(|own| (own.range, &*own.text)),
        )
    };
    let read = prompt
        .snapshot
        .walk()
        .inclusions
        .iter()
        .map(|inclusion| inclusion.variant.file);
    Ok(Preview {
        rewrites: edit.files().map(rewrite).collect::<Result<_, _>>()?,
        names: edit.files().map(|file| short_path(db.path(file))).collect(),
        basis: read
            .filter(|file| !file.overlaid(db))
            .map(|file| (file, db.text(file)))
            .collect(),
    })
}

fn missed(swap: &Swap) -> String {
    format!(
        "an operand of {} is computed, and is written nowhere",
        some_of(&swap.missed, MOST_MISSED)
    )
}

fn reply(db: &Database, swap: &Swap) -> Reply {
    let patch: String = swap
        .edit
        .files()
        .map(|file| patch(db, &swap.edit, file))
        .collect();
    let text =
        |detail: Detail| {
            let mut parts = vec![patch.clone(), swap.report.text(detail)];
            parts.extend(swap.elsewhere.iter().map(|(root, diff)| {
                format!("In {}:\n{}", short_path(&root.path), diff.text(detail))
            }));
            parts.extend(warnings(swap));
            parts.push("Nothing is written until `:apply`.".to_owned());
            parts
                .iter()
                .map(|part| part.trim_end())
                .collect::<Vec<&str>>()
                .join("\n\n")
        };
    let elsewhere: Vec<_> = swap
        .elsewhere
        .iter()
        .map(|(root, diff)| crate::diff::as_json(&short_path(&root.path), diff))
        .collect();
    // Whoever applies it must have seen all that it writes, and the warnings at its end.
    Reply::text(text(Detail::Brief)).whole().with_json(
        json!({"patch": patch, "diff": swap.report, "others": swap.others, "missed": swap.missed, "elsewhere": elsewhere}),
    )
}

fn warnings(swap: &Swap) -> Vec<String> {
    let mut warnings = Vec::new();
    if !swap.others.is_empty() {
        let count = counted(swap.others.len(), "other record");
        let names = some_of(&swap.others, MOST_OTHERS);
        warnings.push(format!(
            "A shared multiclass, class or defm changes {count} too: {names}"
        ));
    }
    if !swap.missed.is_empty() {
        warnings.push(format!("Not replaced: {}.", missed(swap)));
    }
    warnings
}

/// A unified diff without context.
fn patch(db: &Database, edit: &Edit, file: File) -> String {
    let [old, new] = [
        db.text(file).as_str(),
        &edit
            .applied(db, file)
            .unwrap_or_else(|| unreachable!("the proof has applied it")),
    ]
    .map(|text| text.replace("\r\n", "\n"));
    let name = short_path(db.path(file));
    similar::TextDiff::from_lines(&old, &new)
        .unified_diff()
        .context_radius(0)
        .missing_newline_hint(false)
        .header(&name, &name)
        .to_string()
}

fn apply(prompt: &mut Prompt, _: &str) -> Outcome {
    let preview = prompt
        .preview
        .as_ref()
        .ok_or("there is nothing to apply; `:swap` shows a change first")?;
    let stale = preview
        .basis
        .iter()
        .find(|(file, text)| prompt.db().text(*file) != *text);
    if let Some(&(file, _)) = stale {
        let path = short_path(prompt.db().path(file));
        return Err(format!(
            "nothing was written: `{path}` has changed since the preview; run `:swap` again"
        )
        .into());
    }
    prompt
        .write(&preview.rewrites)
        .map_err(|reason| format!("the swap was not applied: {reason}"))?;
    let names = prompt
        .preview
        .take()
        .map(|preview| preview.names)
        .unwrap_or_default();
    Ok(Reply::text(format!("wrote {}", names.join(", "))).with_json(json!({ "written": names })))
}
