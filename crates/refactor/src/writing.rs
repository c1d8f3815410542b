//! The steps that several actions take in the text: dropping members, moving statements, keeping comments.

use rustc_hash::FxHashSet;
use td_eval::Unit;
use td_sema::{Analysis, Definition, Edit, Member, Statement};
use td_syntax::text::squeezed;
use td_syntax::{FileLayout, TextEdit, TextRange, comments, preprocess};

use crate::request::Request;

/// How many statements a new one may go above, to stay out of a paragraph.
const LONGEST_PARAGRAPH: usize = 8;

/// Removes members from a body, and the braces too if nothing is left. Their comments go above the
/// statement, but for those that the text `kept` has.
pub(crate) fn drop_members(
    layout: &FileLayout,
    edit: &mut TextEdit,
    from: &Definition,
    members: &[&Member],
    kept: &str,
) {
    let is_blank = |start, end| layout.text()[TextRange::new(start, end)].trim().is_empty();
    let mut ranges: Vec<_> = members
        .iter()
        .map(|member| layout.with_comments(member.code.range()))
        .collect();
    ranges.sort_by_key(|range| range.start());
    let mut runs: Vec<TextRange> = Vec::new();
    for range in ranges {
        layout.keep_comments(edit, range, kept, from.code().range().start());
        match runs.last_mut() {
            Some(last) if is_blank(last.end(), range.start()) => *last = last.cover(range),
            _ => runs.push(range),
        }
    }
    if let [only] = runs[..]
        && is_blank(from.body.first().range().end(), only.start())
        && is_blank(only.end(), from.body.last().range().start())
    {
        let body = from.body.range();
        let header_end = from.body.previous().range().end();
        edit.replace(
            if is_blank(header_end, body.start()) {
                body.cover_offset(header_end)
            } else {
                body
            },
            ";",
        );
        return;
    }
    for run in runs {
        edit.delete(layout.removal(run));
    }
}

/// The edit that moves statements, with their comments, above `place`. None if a directive may hide one of the two places.
pub(crate) fn move_above(analysis: &Analysis, moved: &[&Unit], place: &Unit) -> Option<Edit> {
    let to = analysis.layout(place.file);
    let stand_together = |first: &&Unit, second: &&Unit| {
        let gap = analysis
            .db
            .borrow_text(first.file)
            .as_str()
            .get(first.range().end().into()..second.offset.into());
        first.file == second.file
            && gap.is_some_and(|gap| td_syntax::tokens(gap).all(|token| token.kind.is_trivia()))
    };
    let mut edit = Edit::default();
    let mut texts = Vec::new();
    for run in moved.chunk_by(stand_together) {
        let file = run[0].file;
        let from = analysis.layout(file);
        let range = from.with_comments(run[0].range().cover(run[run.len() - 1].range()));
        let passed = if file == place.file {
            range.cover(place.range())
        } else {
            range
        };
        if preprocess::has_directive(&from.text()[passed]) {
            return None;
        }
        texts.push(to.shifted(&from.text()[range], from.indent(range.start()), ""));
        edit.in_file(file).delete(from.removal(range));
    }
    if !texts.is_empty() {
        to.insert_above(
            edit.in_file(place.file),
            place.range(),
            &texts.join(&to.eol.repeat(2)),
        );
    }
    Some(edit)
}

/// The statement above which a new one can stand without parting `place` from those that it follows without a blank line.
/// None of the statements that are passed declares a word of the `new` text.
pub(crate) fn start_of_paragraph<'a>(
    request: &Request<'a>,
    place: &'a Unit,
    new: &str,
) -> &'a Unit {
    let words: FxHashSet<_> = td_syntax::tokens(new)
        .map(|token| &new[token.range])
        .collect();
    let above: Vec<_> = request
        .eval
        .units_in(request.file)
        .take_while(|unit| unit.id != place.id)
        .collect();
    let mut start = place;
    for (passed, &unit) in above.iter().rev().enumerate() {
        if request.layout.has_blank_line(TextRange::new(
            unit.range().end().min(start.offset),
            start.offset,
        )) {
            break;
        }
        let statement = Statement::of(request.eval, unit);
        let is_passable = statement.is_def()
            && unit.outer == place.outer
            && !words.contains(statement.heading().text())
            && request.sections.are_together(unit.offset, place.offset);
        if !is_passable || passed >= LONGEST_PARAGRAPH {
            return place;
        }
        start = unit;
    }
    start
}

/// Breaks the lines that the edit makes too long, in each file.
pub(crate) fn fit_lines(analysis: &Analysis, edit: &mut Edit) {
    for file in Vec::from_iter(edit.files()) {
        let part = edit.in_file(file);
        *part = analysis.layout(file).fitted(part);
    }
}

/// Writes each comment that the edit would lose in front of what replaces it.
pub(crate) fn keep_comments(analysis: &Analysis, edit: &mut Edit) {
    let mut kept = FxHashSet::default();
    for (_, part) in edit.parts() {
        kept.extend(
            part.replacements()
                .iter()
                .flat_map(|each| comments::in_text(&each.text))
                .map(squeezed),
        );
        kept.extend(
            part.dropped_comments()
                .iter()
                .map(|comment| squeezed(comment)),
        );
    }
    for file in Vec::from_iter(edit.files()) {
        let layout = analysis.layout(file);
        let part = edit.in_file(file);
        for index in 0..part.replacements().len() {
            let range = part.replacements()[index].range;
            let mut lost = String::new();
            for comment in comments::in_text(&layout.text()[range])
                .filter(|comment| !kept.contains(&squeezed(comment)))
            {
                lost += comment;
                if comment.starts_with("//") {
                    lost += layout.eol;
                    lost += layout.indent(range.start());
                } else {
                    lost += " ";
                }
            }
            part.prepend_to(index, &lost);
        }
    }
}

#[cfg(test)]
mod tests {
    use td_fixture::Fixture;
    use td_sema::Edit;
    use td_syntax::{TextEdit, TextRange, TextSize};

    #[test]
    fn a_comment_is_not_lost_because_another_is_kept() {
        let source = "def A /* a */ /* about */;";
        let fixture = Fixture::new(source);
        let mut part = TextEdit::default();
        part.replace(TextRange::up_to(TextSize::of(source)), "def B /* about */;");
        let mut edit = Edit::of(fixture.file, part);
        super::keep_comments(&fixture.analysis(), &mut edit);
        assert_eq!(
            edit.applied(&fixture.db, fixture.file).unwrap(),
            "/* a */ def B /* about */;"
        );
    }
}
