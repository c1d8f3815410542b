//! Parses again only the statements that an edit touches.
//!
//! The parser restarts after the last clean statement before the edit, in the innermost block
//! around it, and stops as soon as it stands where an old statement began.

use rowan::{GreenNode, GreenNodeData, NodeOrToken};

use crate::grammar::{at_block_end, statement_or_junk};
use crate::parser::Parser;
use crate::{Parse, SyntaxError, SyntaxKind, TextRange, TextSize, green, text_range};

struct Splice<'a> {
    new_text: &'a str,
    inactive: &'a [TextRange],
    /// The replaced part of the old text.
    old: TextRange,
    new_end: TextSize,
}

impl Splice<'_> {
    fn moved(&self, offset: TextSize) -> TextSize {
        if offset < self.old.end() {
            offset
        } else {
            offset - self.old.end() + self.new_end
        }
    }
}

/// The state of the parser in a node.
#[derive(Clone, Copy)]
struct ParserState {
    offset: TextSize,
    depth: u32,
    in_multiclass: bool,
}

struct Replaced {
    node: GreenNode,
    /// The part of the old text that was parsed again, and its new errors.
    window: TextRange,
    errors: Vec<SyntaxError>,
}

pub(crate) fn reparse(
    old: &Parse,
    old_text: &str,
    new_text: &str,
    inactive: &[TextRange],
) -> Option<Parse> {
    let before = old_text.as_bytes();
    let after = new_text.as_bytes();
    let prefix = common_length(
        before.chunks(64),
        after.chunks(64),
        before.iter(),
        after.iter(),
    );
    let before = &before[prefix..];
    let after = &after[prefix..];
    let suffix = common_length(
        before.rchunks(64),
        after.rchunks(64),
        before.iter().rev(),
        after.iter().rev(),
    );
    let new_end = TextSize::new((new_text.len() - suffix) as u32);
    let edit = Splice {
        new_text,
        inactive,
        old: text_range(prefix..old_text.len() - suffix),
        new_end,
    };

    let untouched = |region: &TextRange| region.intersect(edit.old).is_none();
    let moved =
        |region: &TextRange| TextRange::new(edit.moved(region.start()), edit.moved(region.end()));
    let same_regions = old.inactive.iter().all(untouched)
        && old.inactive.iter().map(moved).eq(inactive.iter().copied());
    // A conflict marker looks for its partner anywhere below it.
    let conflicted = |text: &str| memchr::memmem::find(text.as_bytes(), b"\n>>>>>>>").is_some();
    if old.unbalanced || !same_regions || conflicted(old_text) || conflicted(new_text) {
        return None;
    }
    let top = ParserState {
        offset: TextSize::new(0),
        depth: 0,
        in_multiclass: false,
    };
    let Replaced {
        node,
        window,
        errors: new_errors,
    } = within(&old.green, top, &edit)?;
    let mut errors: Vec<_> = old
        .errors
        .iter()
        .filter(|error| error.at < window.start())
        .cloned()
        .collect();
    errors.extend(new_errors);
    for error in old
        .errors
        .iter()
        .filter(|error| error.at >= window.end() && window.end() < TextSize::of(old_text))
    {
        if error.range.start() < window.end() {
            return None;
        }
        errors.push(SyntaxError {
            range: moved(&error.range),
            message: error.message.clone(),
            at: edit.moved(error.at),
        });
    }
    Some(Parse {
        green: node,
        errors,
        inactive: inactive.to_vec(),
        unbalanced: false,
    })
}

/// How many bytes two texts share, comparing whole chunks first.
fn common_length<'a>(
    left_chunks: impl Iterator<Item = &'a [u8]>,
    right_chunks: impl Iterator<Item = &'a [u8]>,
    left: impl Iterator<Item = &'a u8>,
    right: impl Iterator<Item = &'a u8>,
) -> usize {
    let whole: usize = left_chunks
        .zip(right_chunks)
        .take_while(|(a, b)| a == b)
        .map(|(chunk, _)| chunk.len())
        .sum();
    whole
        + left
            .skip(whole)
            .zip(right.skip(whole))
            .take_while(|(a, b)| a == b)
            .count()
}

/// A child's kind, its range, and itself if it is a node.
type Child<'a> = (SyntaxKind, TextRange, Option<&'a GreenNodeData>);

fn within(node: &GreenNodeData, context: ParserState, edit: &Splice) -> Option<Replaced> {
    let kind: SyntaxKind = node.kind().into();
    let mut offset = context.offset;
    let children: Vec<_> = (node.children())
        .map(|child| {
            offset += child.text_len();
            (
                child.kind().into(),
                TextRange::new(offset - child.text_len(), offset),
                child.into_node(),
            )
        })
        .collect();
    let around = |&(kind, range, _): &Child| {
        let holds_statements =
            kind.is_statement() || matches!(kind, SyntaxKind::Block | SyntaxKind::Else);
        holds_statements && range.start() < edit.old.start() && edit.old.end() < range.end()
    };
    if let Some(index) = children.iter().position(around) {
        let inner = ParserState {
            offset: children[index].1.start(),
            depth: context.depth + u32::from(kind.is_statement()),
            in_multiclass: context.in_multiclass || kind == SyntaxKind::Multiclass,
        };
        let old = children[index].2?;
        // An empty body is an error of the multiclass, not of its block.
        let stands = |new: &Replaced| {
            kind != SyntaxKind::Multiclass || !(is_empty(old) || is_empty(&new.node))
        };
        if let Some(replaced) = within(old, inner, edit).filter(stands) {
            return Some(Replaced {
                node: node.replace_child(index, replaced.node.into()),
                ..replaced
            });
        }
    }
    matches!(kind, SyntaxKind::SourceFile | SyntaxKind::Block)
        .then(|| run(node, &children, context, edit))?
}

fn is_empty(block: &GreenNodeData) -> bool {
    block
        .children()
        .filter(|child| !SyntaxKind::from(child.kind()).is_trivia())
        .nth(2)
        .is_none()
}

fn run(
    node: &GreenNodeData,
    children: &[Child],
    context: ParserState,
    edit: &Splice,
) -> Option<Replaced> {
    let in_block = SyntaxKind::from(node.kind()) == SyntaxKind::Block;
    let (first, mut p) = restart(children, in_block, edit)?;
    let start = first
        .checked_sub(1)
        .map_or(context.offset, |before| children[before].1.end());
    p.depth = context.depth;
    p.in_multiclass = context.in_multiclass;

    let mut end = first;
    loop {
        let here = p.range().start();
        let behind = |(_, range, _): &Child| {
            range.start() < edit.old.end() || edit.moved(range.start()) < here
        };
        end += children[end..]
            .iter()
            .take_while(|child| behind(child))
            .count();
        let same_place = children.get(end).is_some_and(|(kind, range, _)| {
            // Junk, and an error at the token itself, would depend on what was parsed before it.
            let neutral = (kind.is_statement() || *kind == SyntaxKind::RBrace) && !p.recovering;
            let was_clean = children[..end]
                .iter()
                .rfind(|child| !child.0.is_trivia())
                .is_none_or(ends_cleanly);
            let same_token = p.current().starts_statement() || p.at(*kind);
            edit.moved(range.start()) == here && neutral && was_clean && same_token
        });
        if same_place || (!in_block && p.at(SyntaxKind::Eof)) {
            break;
        }
        if in_block && at_block_end(&p) {
            return None;
        }
        statement_or_junk(&mut p);
    }
    let at_end = p.at(SyntaxKind::Eof);
    let parsed = p.finish();
    let window_end = children
        .get(end)
        .map_or(context.offset + node.text_len(), |child| child.1.start());
    if parsed.first_unclosed.is_some() || (at_end && end < children.len()) {
        return None;
    }
    let fresh = green::children(edit.new_text, edit.inactive, &parsed.tree, start.into());
    Some(Replaced {
        node: node.splice_children(first..end, fresh),
        window: TextRange::new(start, window_end),
        errors: parsed.errors,
    })
}

/// The first child to parse again, and a parser that stands before it.
fn restart<'a>(
    children: &[Child],
    in_block: bool,
    edit: &Splice<'a>,
) -> Option<(usize, Parser<'a>)> {
    let before = children.partition_point(|(_, range, _)| range.end() <= edit.old.start());
    for (index, child) in children[..before].iter().enumerate().rev() {
        if ends_cleanly(child) {
            let p = Parser::new(edit.new_text, edit.inactive, child.1.end().into());
            // Anything else might continue the statement before, or be reported differently after it.
            if p.current().starts_statement()
                || p.at(SyntaxKind::Eof)
                || (in_block && p.at(SyntaxKind::RBrace))
            {
                return Some((index + 1, p));
            }
        }
    }
    (!in_block).then(|| (0, Parser::new(edit.new_text, edit.inactive, 0)))
}

/// Whether the parser had no need to look past this child to finish it.
fn ends_cleanly(&(kind, _, mut node): &Child) -> bool {
    while let Some(inner) = node {
        match inner.children().next_back() {
            _ if SyntaxKind::from(inner.kind()) == SyntaxKind::Error => return false,
            Some(NodeOrToken::Node(last)) => node = Some(last),
            Some(NodeOrToken::Token(last)) => {
                return matches!(
                    last.kind().into(),
                    SyntaxKind::Semi | SyntaxKind::RBrace | SyntaxKind::String
                );
            }
            None => return false,
        }
    }
    kind == SyntaxKind::LBrace
}
