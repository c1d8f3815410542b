//! Keeps what an edit writes within the file's width, and the lines below it aligned as they were.
//!
//! Actions write each piece on one line, and leave the breaking to this.

use super::FileLayout;
use crate::ast::tokens_at;
use crate::{SyntaxKind, TextEdit, TextRange, TextSize};

/// A break must move what follows it at least this far to the left.
const LEAST_GAIN: usize = 4;
const PASTE_DEPTH: usize = 2;
/// Each break lays its passage out again, so longer passages are left as they are.
const MOST_WORDS: usize = 5_000;

/// A token, with the blanks before it.
struct SpacedToken<'t> {
    kind: SyntaxKind,
    text: &'t str,
    start: TextSize,
    gap: &'t str,
    /// How many brackets are open around it.
    depth: usize,
    /// The first item of the list that it is in, the first piece of its value, and the start of its statement.
    first_item: usize,
    first_piece: usize,
    statement: usize,
    /// Where it goes, if it starts a line that is not left as it is.
    indent: Option<Indent>,
}

#[derive(Clone, Copy)]
enum Indent {
    /// In the column of another word.
    Under(usize),
    /// Two steps deeper than the line of another word.
    Hanging(usize),
}

/// Where a word has come to stand.
#[derive(Clone, Copy)]
struct PlacedWord {
    column: usize,
    /// The column after its first line.
    end: usize,
    line_indent: usize,
    starts_line: bool,
}

/// The words that one pair of brackets aligns its lines with.
#[derive(Clone, Copy, Default)]
struct Anchors {
    item: Option<usize>,
    piece: Option<usize>,
    statement: Option<usize>,
}

fn words_of(text: &str) -> Vec<SpacedToken<'_>> {
    let mut words = Vec::<SpacedToken>::new();
    let mut outer = Vec::new();
    let mut anchors = Anchors::default();
    let mut end = 0;
    for token in crate::tokens(text).filter(|token| token.kind != SyntaxKind::Whitespace) {
        let index = words.len();
        // The arguments of a dag stand under the first of them, not under its operator.
        if let [.., open, operator] = &words[..]
            && (open.kind, operator.kind) == (SyntaxKind::LParen, SyntaxKind::Ident)
            && matches!(
                token.kind,
                SyntaxKind::Ident | SyntaxKind::LParen | SyntaxKind::DagName
            )
        {
            anchors.item = None;
            anchors.piece = None;
        }
        // Nothing is aligned with a comment.
        let outside = anchors;
        words.push(SpacedToken {
            kind: token.kind,
            text: &text[token.range],
            start: token.range.start(),
            gap: &text[end..token.range.start().into()],
            depth: outer.len(),
            first_item: *anchors.item.get_or_insert(index),
            first_piece: *anchors.piece.get_or_insert(index),
            statement: *anchors.statement.get_or_insert(index),
            indent: None,
        });
        end = token.range.end().into();
        match token.kind {
            kind if kind.is_comment() => anchors = outside,
            SyntaxKind::Less | SyntaxKind::LParen | SyntaxKind::LSquare | SyntaxKind::LBrace => {
                outer.push(anchors);
                anchors = Anchors {
                    statement: anchors
                        .statement
                        .filter(|_| token.kind != SyntaxKind::LBrace),
                    ..Anchors::default()
                };
            }
            SyntaxKind::Greater | SyntaxKind::RParen | SyntaxKind::RSquare | SyntaxKind::RBrace => {
                anchors = outer.pop().unwrap_or_default();
            }
            SyntaxKind::Semi => anchors = Anchors::default(),
            SyntaxKind::DefKw
            | SyntaxKind::DefmKw
            | SyntaxKind::ClassKw
            | SyntaxKind::MulticlassKw
            | SyntaxKind::LetKw => {
                anchors = Anchors {
                    statement: Some(index),
                    ..Anchors::default()
                };
            }
            SyntaxKind::Colon if is_heading_colon(&words, index) => {
                anchors.item = None;
                anchors.piece = None;
            }
            SyntaxKind::Comma | SyntaxKind::Equal => anchors.piece = None,
            _ => {}
        }
    }
    words
}

/// Whether a word is the `:` before the parents.
fn is_heading_colon(words: &[SpacedToken], index: usize) -> bool {
    words[index].kind == SyntaxKind::Colon
        && words[index].depth == words[words[index].statement].depth
}

fn is_line_end(c: char) -> bool {
    c == '\n' || c == '\r'
}

/// The column after a text that starts in `column`.
fn column_after(text: &str, column: usize) -> usize {
    match text.rsplit_once(is_line_end) {
        Some((_, last)) => last.chars().count(),
        None => column + text.chars().count(),
    }
}

impl FileLayout<'_> {
    /// The same edit, with the lines that it makes too long broken.
    pub fn fitted(&self, edit: &TextEdit) -> TextEdit {
        let mut passages = Vec::<(TextRange, TextEdit)>::new();
        for each in edit.replacements() {
            let mut range = self.passage_around(each.range);
            let mut own = TextEdit::default();
            if let Some((last, earlier)) = passages.pop_if(|(last, _)| range.start() <= last.end())
            {
                range = range.cover(last);
                own = earlier;
            }
            own.replace(each.range, &each.text);
            passages.push((range, own));
        }
        let mut fitted = TextEdit::default();
        for comment in edit.dropped_comments() {
            fitted.drop_comment(comment);
        }
        for (range, own) in passages {
            match self.fitted_passage(range, &own) {
                Some(text) => fitted.replace(range, text),
                None => {
                    for each in own.replacements() {
                        fitted.replace(each.range, &each.text);
                    }
                }
            }
        }
        fitted
    }

    /// The whole lines of the defs, classes and tokens that a range touches.
    fn passage_around(&self, mut range: TextRange) -> TextRange {
        loop {
            let mut wider = self
                .line(range.start())
                .cover(self.line(range.end()))
                .cover(range);
            for offset in [range.start(), range.end()] {
                for token in tokens_at(&self.root, offset)
                    .filter(|token| token.kind() != SyntaxKind::Whitespace)
                {
                    let statement = token.parent_ancestors().find(|node| {
                        matches!(
                            node.kind(),
                            SyntaxKind::Def | SyntaxKind::Defm | SyntaxKind::Class
                        )
                    });
                    let whole = statement.map_or(token.text_range(), |node| node.text_range());
                    if whole.start() < offset && offset < whole.end() {
                        wider = wider.cover(whole);
                    }
                }
            }
            if wider == range {
                return range;
            }
            range = wider;
        }
    }

    /// The new text of a passage. None if the edit needs no help there.
    fn fitted_passage(&self, range: TextRange, edit: &TextEdit) -> Option<String> {
        let text = edit.apply_within(self.text, range)?;
        let mut words = words_of(&text);
        if words.len() > MOST_WORDS || self.step().contains('\t') {
            return None;
        }
        let old_words = words_of(&self.text[range]);
        let (_, old_places) = self.lay_out(&old_words);
        // A word that was there before is allowed what it had: its alignment, and the length of its line.
        let mut limits = vec![self.width(); words.len()];
        for index in 0..words.len() {
            let origin = edit.origin(range.start() + words[index].start) - range.start();
            let Ok(old) = old_words.binary_search_by_key(&origin, |word| word.start) else {
                continue;
            };
            limits[index] = limits[index].max(old_places[old].end);
            let was_aligned = old_places[old].starts_line
                && old_words[old].first_item != old
                && old_places[old].column == old_places[old_words[old].first_item].column;
            let word = &mut words[index];
            if was_aligned
                && word.text == old_words[old].text
                && word.gap.contains(is_line_end)
                && word.first_item != index
            {
                word.indent = Some(Indent::Under(word.first_item));
            }
        }
        let mut from = 0;
        loop {
            let (laid_out, places) = self.lay_out(&words);
            let sticks_out = |&index: &usize| {
                places[index].end > limits[index] && !words[index].kind.is_trivia()
            };
            let Some(over) = (from..words.len()).find(sticks_out) else {
                let whole = laid_out + &text[text.trim_end().len()..];
                return (whole != text).then_some(whole);
            };
            match self.best_break(&words, &places, over) {
                Some((index, indent)) => words[index].indent = Some(indent),
                None => from = over + 1,
            }
        }
    }

    /// Where to break the line in which the word `over` sticks out: where the rest fits, in the fewest brackets, and late.
    /// If one break is enough a comma beats the `:` before the parents, and otherwise that goes first.
    fn best_break(
        &self,
        words: &[SpacedToken],
        places: &[PlacedWord],
        over: usize,
    ) -> Option<(usize, Indent)> {
        let first = (0..=over).rfind(|&index| places[index].starts_line)?;
        let last = (over + 1..words.len())
            .find(|&index| places[index].starts_line)
            .unwrap_or(words.len())
            - 1;
        let mut candidates = Vec::new();
        for index in (first + 1..=over)
            .filter(|&index| words[index].indent.is_none() && !words[index].kind.is_comment())
        {
            let word = &words[index];
            let hanging = Indent::Hanging(word.statement);
            let after = words[index - 1].kind;
            let is_colon = is_heading_colon(words, index);
            let indents = match after {
                _ if is_colon => vec![hanging],
                SyntaxKind::Comma => vec![Indent::Under(word.first_item), hanging],
                SyntaxKind::Equal if word.depth == words[word.statement].depth => vec![hanging],
                SyntaxKind::Hash => vec![Indent::Under(word.first_piece), hanging],
                _ => continue,
            };
            let ends_item = |&next: &usize| {
                words[next].depth <= word.depth && words[next].kind == after && !is_colon
            };
            let item_end = (index..last).find(ends_item).unwrap_or(last);
            let length_to = |end: usize| {
                let ends = (index..=end)
                    .filter(|&own| !words[own].kind.is_comment())
                    .map(|own| places[own].end);
                ends.max().unwrap_or(0).saturating_sub(places[index].column)
            };
            // A paste reads as one string, so it is broken last.
            let depth = word.depth
                + if after == SyntaxKind::Hash {
                    PASTE_DEPTH
                } else {
                    0
                };
            for (choice, indent) in indents.into_iter().enumerate() {
                let column = self.column_of(indent, places);
                let overflows = |end: usize| column + length_to(end) > self.width();
                let is_enough = !overflows(last) && choice == 0 && after != SyntaxKind::Hash;
                let manner = (
                    is_enough == is_colon,
                    choice == 0 && overflows(item_end) && word.depth > 0,
                    choice,
                );
                if column + LEAST_GAIN <= places[index].column
                    && (choice == 0 || !overflows(item_end))
                {
                    candidates.push((
                        (!is_enough, depth, manner, std::cmp::Reverse(index)),
                        (index, indent),
                    ));
                }
            }
        }
        candidates
            .into_iter()
            .min_by_key(|&(order, _)| order)
            .map(|(_, chosen)| chosen)
    }

    fn column_of(&self, indent: Indent, places: &[PlacedWord]) -> usize {
        match indent {
            Indent::Under(other) => places[other].column,
            Indent::Hanging(other) => places[other].line_indent + 2 * self.step().len(),
        }
    }

    fn lay_out(&self, words: &[SpacedToken]) -> (String, Vec<PlacedWord>) {
        let mut text = String::new();
        let mut places = Vec::<PlacedWord>::new();
        let mut column = 0;
        for word in words {
            let gap = match word.indent {
                Some(indent) => {
                    let breaks = word.gap.trim_end_matches([' ', '\t']);
                    let breaks = if breaks.is_empty() { self.eol } else { breaks };
                    format!("{breaks}{}", " ".repeat(self.column_of(indent, &places)))
                }
                None => word.gap.to_owned(),
            };
            column = column_after(&gap, column);
            let previous = places.len().checked_sub(1);
            let is_first = previous.is_none() || gap.contains(is_line_end);
            let first_line = word.text.split(is_line_end).next().unwrap_or_default();
            places.push(PlacedWord {
                column,
                end: column_after(first_line, column),
                line_indent: previous
                    .filter(|_| !is_first)
                    .map_or(column, |previous| places[previous].line_indent),
                starts_line: is_first
                    || previous.is_some_and(|previous| words[previous].text.contains(is_line_end)),
            });
            column = column_after(word.text, column);
            text += &gap;
            text += word.text;
        }
        (text, places)
    }
}

#[cfg(test)]
mod tests {
    use crate::{FileLayout, Lines, Parse, TextEdit, TextRange, TextSize};

    /// The text with its first `Old` replaced and fitted.
    fn fitted(text: &str, new: &str) -> String {
        let lines = Lines::new(text);
        let layout = FileLayout::new(text, &lines, Parse::new(text, &[]).syntax());
        let mut edit = TextEdit::default();
        edit.replace(
            TextRange::at(TextSize::new(text.find("Old").unwrap() as u32), 3.into()),
            new,
        );
        layout.fitted(&edit).apply(text).unwrap()
    }

    #[test]
    fn aligned_lines_stay_aligned() {
        assert_eq!(
            fitted("def a : Old<1,\n            2>;\n", "Longer"),
            "def a : Longer<1,\n               2>;\n"
        );
        assert_eq!(
            fitted("def a : Old<1,\n  2>;\n", "Longer"),
            "def a : Longer<1,\n  2>;\n"
        );
    }

    #[test]
    fn nothing_is_aligned_with_a_comment() {
        let name = "N".repeat(60);
        assert_eq!(
            fitted(
                "def a :        // Note.\n  Old<1>, SecondParent<2>;\n",
                &name
            ),
            format!("def a :        // Note.\n  {name}<1>,\n  SecondParent<2>;\n")
        );
    }

    #[test]
    fn a_long_line_is_broken_in_the_fewest_brackets() {
        let name = "N".repeat(50);
        assert_eq!(
            fitted("def a : Old<1, 2>, Second<\"some text\", 3>;\n", &name),
            format!("def a : {name}<1, 2>,\n        Second<\"some text\", 3>;\n")
        );
        assert_eq!(
            fitted("def a {\n  let SomeLongFieldName = Old<1, 2>;\n}\n", &name),
            format!("def a {{\n  let SomeLongFieldName =\n      {name}<1, 2>;\n}}\n")
        );
    }
}
