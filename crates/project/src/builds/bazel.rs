//! The rules of a Bazel `BUILD` file that have a `td_file`. Nothing is run, so only literal strings count.

use std::path::{Path, PathBuf};

use td_eval::Database;

use super::Build;
use crate::RootReason;

/// What stands at the top of a Bazel workspace.
pub(crate) const WORKSPACE_FILES: [&str; 3] = ["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"];

/// The strings of one rule, each with the attribute that it is in.
type BazelRule<'a> = Vec<(&'a str, &'a str)>;

/// What the `BUILD` file in `folder` hands to generators.
pub(super) fn builds(db: &Database, folder: &Path, text: &str) -> Vec<Build> {
    if !text.contains("td_file") {
        return Vec::new();
    }
    let mut builds = Vec::new();
    for rule in rules(text) {
        let strings = |attribute: &'static str| {
            rule.iter()
                .filter(move |(name, _)| *name == attribute)
                .map(|(_, string)| *string)
        };
        let Some(root) = strings("td_file")
            .next()
            .and_then(|label| path_of(db, folder, label))
        else {
            continue;
        };
        let mut common = Build::new(db.file(&root), RootReason::Bazel);
        common
            .include_dirs
            .extend(strings("includes").map(|path| folder.join(path)));
        // In `tbl_outs`, the flags of one run stand together, beside the name of its output.
        let words: Vec<_> = strings("tbl_outs").chain(strings("opts")).collect();
        let before = builds.len();
        for flags in words
            .split(|word| !word.starts_with('-') && word.contains('.'))
            .filter(|flags| !flags.is_empty())
        {
            let mut build = common.clone();
            build.add_flags(
                folder,
                &flags
                    .iter()
                    .map(|&flag| flag.to_owned())
                    .collect::<Vec<String>>(),
            );
            builds.push(build);
        }
        if builds.len() == before {
            builds.push(common);
        }
    }
    builds
}

/// The file that a label such as `ops.td`, `:ops.td` or `//lib:ops.td` names.
fn path_of(db: &Database, folder: &Path, label: &str) -> Option<PathBuf> {
    if label.starts_with('@') || !label.ends_with(".td") {
        return None;
    }
    let Some(from_top) = label.strip_prefix("//") else {
        return Some(folder.join(label.trim_start_matches(':')));
    };
    let is_top = |above: &&Path| {
        WORKSPACE_FILES
            .iter()
            .any(|name| db.file(&above.join(name)).is_file(db))
    };
    Some(
        folder
            .ancestors()
            .find(is_top)?
            .join(from_top.replace(':', "/").trim_start_matches('/')),
    )
}

fn rules(text: &str) -> Vec<BazelRule<'_>> {
    let mut rules: Vec<BazelRule> = Vec::new();
    let mut attribute = "";
    // How many parentheses are open. A rule in a list comprehension stands in square brackets only.
    let mut depth = 0_usize;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        if let Some(quote) = ["\"\"\"", "'''", "\"", "'"]
            .into_iter()
            .find(|quote| rest.starts_with(quote))
        {
            let (string, after) = super::quoted(&rest[quote.len()..], quote);
            if let Some(rule) = rules.last_mut().filter(|_| depth > 0) {
                rule.push((attribute, string));
            }
            rest = after;
        } else if first == '#' {
            rest = rest.split_once('\n').unwrap_or_default().1;
        } else if first.is_alphanumeric() || first == '_' {
            let (word, after) = rest.split_at(
                rest.find(|c: char| !c.is_alphanumeric() && c != '_')
                    .unwrap_or(rest.len()),
            );
            if depth == 1 && after.trim_start().starts_with('=') {
                attribute = word;
            }
            rest = after;
        } else {
            if first == '(' && depth == 0 {
                rules.push(BazelRule::new());
                attribute = "";
            }
            match first {
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            rest = &rest[first.len_utf8()..];
        }
    }
    rules
}
