//! Whose a comment is. Hover shows a declaration's comments, and refactorings move them with it.

use crate::ast::{token_before, tokens_at};
use crate::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize};

/// What marks the heading of a section or a file, which belongs to no one statement.
const HEADING_MARKS: [&str; 6] = [
    "===",
    "-----",
    "//---",
    "/////",
    "Copyright",
    "SPDX-License",
];
/// A comment that is indented by more than this beyond the code below it carries on the one at
/// the end of the line before.
const DEEPEST_INDENT: usize = 4;
/// How many lines of a comment document a declaration.
const DOCUMENTATION_LINES: usize = 30;

/// The comments in a piece of source, without their line ends.
pub fn in_text(text: &str) -> impl Iterator<Item = &str> {
    let searched = if text.contains('/') { text } else { "" };
    crate::tokens(searched)
        .filter(|token| token.kind.is_comment())
        .map(|token| text[token.range].trim_end())
}

/// `range` with the comments on the lines just above it, and the one at the end of its last line.
pub fn attached(root: &SyntaxNode, range: TextRange) -> TextRange {
    let mut whole = range;
    if let Some(first) = token_from(root, range.start())
        && let Some(top) = above(root, &first).first()
    {
        whole = whole.cover(top.text_range());
    }
    let rest = rest_of_line(root, range.end());
    if rest
        .iter()
        .all(|token| token.kind().is_comment() && line_ends(token.text().trim_end()) == 0)
        && let Some(last) = rest.last()
    {
        whole =
            whole.cover_offset(last.text_range().start() + TextSize::of(last.text().trim_end()));
    }
    whole
}

/// The text that documents what is declared at `offset`: the comment above its line, or else the
/// one at the end of that line.
pub fn documentation(root: &SyntaxNode, offset: TextSize) -> String {
    let Some(name) = token_from(root, offset) else {
        return String::new();
    };
    let mut first = first_on_line(root, name.clone());
    let is_in_param = |token: &SyntaxToken| {
        token
            .parent_ancestors()
            .any(|node| node.kind() == SyntaxKind::Param)
    };
    if is_in_param(&name) && !is_in_param(&first) {
        // The comments of this line are the class's.
        return String::new();
    }
    let mut comments = above(root, &first);
    while comments.is_empty()
        && let Some(header) = header_before(&first)
    {
        first = header;
        comments = above(root, &first);
    }
    if comments.is_empty() {
        comments.extend(
            rest_of_line(root, offset)
                .into_iter()
                .find(|token| token.kind() == SyntaxKind::LineComment),
        );
    }
    let lines = comments
        .iter()
        .flat_map(|comment| comment.text().lines())
        .map(without_markers);
    lines
        .take(DOCUMENTATION_LINES)
        .collect::<Vec<_>>()
        .join("\n")
        .trim_matches('\n')
        .to_owned()
}

/// The token that starts at `offset`, or holds it.
fn token_from(root: &SyntaxNode, offset: TextSize) -> Option<SyntaxToken> {
    tokens_at(root, offset)
        .next()
        .filter(|token| token.text_range().contains(offset))
}

fn line_ends(text: &str) -> usize {
    text.matches('\n').count().max(text.matches('\r').count())
}

/// How far a token is indented, if it is the first of its line.
fn indentation(root: &SyntaxNode, token: &SyntaxToken) -> Option<usize> {
    let Some(gap) = token_before(root, token) else {
        return Some(0);
    };
    let indent = gap.text().rsplit(['\n', '\r']).next()?;
    let starts_line = indent.len() < gap.text().len() || gap.text_range().start() == 0.into();
    (gap.kind() == SyntaxKind::Whitespace && starts_line).then_some(indent.len())
}

fn first_on_line(root: &SyntaxNode, mut token: SyntaxToken) -> SyntaxToken {
    while indentation(root, &token).is_none()
        && let Some(earlier) = token_before(root, &token)
    {
        token = earlier;
    }
    token
}

/// The tokens other than blanks from `offset` to the end of its line.
fn rest_of_line(root: &SyntaxNode, offset: TextSize) -> Vec<SyntaxToken> {
    let mut tokens = Vec::new();
    let mut next = offset;
    while let Some(token) = token_from(root, next) {
        next = token.text_range().end();
        let ends_line = line_ends(token.text()) > 0;
        if token.kind() != SyntaxKind::Whitespace {
            tokens.push(token);
        }
        if ends_line {
            break;
        }
    }
    tokens
}

/// The comments on the lines just above a token that is the first of its line, from the top.
fn above(root: &SyntaxNode, token: &SyntaxToken) -> Vec<SyntaxToken> {
    let Some(indent) = indentation(root, token) else {
        return Vec::new();
    };
    let mut comments = Vec::new();
    while let Some(gap) = token_before(root, comments.last().unwrap_or(token))
        && line_ends(gap.text()) == 1
        && let Some(comment) = token_before(root, &gap)
        && comment.kind().is_comment()
        && indentation(root, &comment).is_some_and(|own| own <= indent + DEEPEST_INDENT)
        && !HEADING_MARKS
            .iter()
            .any(|mark| comment.text().contains(mark))
    {
        comments.push(comment);
    }
    comments.reverse();
    comments
}

/// The start of a `let ... in` or `foreach ... in` that is for the statement at `first` alone.
fn header_before(first: &SyntaxToken) -> Option<SyntaxToken> {
    let outer = first
        .parent()
        .filter(|node| node.kind().is_statement())?
        .parent()?;
    if matches!(outer.kind(), SyntaxKind::Let | SyntaxKind::Foreach) {
        outer.first_token()
    } else {
        None
    }
}

fn without_markers(line: &str) -> &str {
    let line = line
        .trim()
        .trim_end_matches("*/")
        .trim_start_matches('/')
        .trim_start_matches('*');
    line.strip_prefix(' ').unwrap_or(line).trim_end()
}
