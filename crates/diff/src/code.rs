//! The lines in which two blocks of code differ.

use similar::{ChangeTag, TextDiff};

/// How many equal lines are kept on each side of a change.
const CONTEXT: usize = 1;

/// One line of a comparison.
pub(crate) enum ComparedLine<'t> {
    Same(&'t str),
    Removed(&'t str),
    Added(&'t str),
    /// It stands for the equal lines between two changes.
    Gap,
}

/// Whether a printed value has code, and more than one line. A mere string does not count, since its source has `\n` too.
pub(crate) fn has_lines(value: &str) -> bool {
    value.contains("[{") && value.contains('\n')
}

/// The lines that differ, with those right beside them.
pub(crate) fn compare<'t>(old: &'t str, new: &'t str) -> Vec<ComparedLine<'t>> {
    let old: Vec<_> = old.lines().collect();
    let new: Vec<_> = new.lines().collect();
    let diff = TextDiff::from_slices(&old, &new);
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(CONTEXT) {
        if !lines.is_empty() {
            lines.push(ComparedLine::Gap);
        }
        for change in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            lines.push(match change.tag() {
                ChangeTag::Equal => ComparedLine::Same(change.value()),
                ChangeTag::Delete => ComparedLine::Removed(change.value()),
                ChangeTag::Insert => ComparedLine::Added(change.value()),
            });
        }
    }
    lines
}
