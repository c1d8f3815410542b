//! Text with a little structure, as a hover shows it. Whatever comes from a user's file goes in as
//! it is, and stays text in every rendering.

use td_eval::Location;
use td_sema::place_label;
use unicode_width::UnicodeWidthStr;

use crate::markdown::{self, code_span, escaped, fenced};

/// A comment's line that is longer than this was broken only because it was full.
const SHORTEST_FULL_LINE: usize = 60;

/// Blocks, one under another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Doc(pub Vec<Block>);

/// A paragraph of a [`Doc`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    /// Lines of TableGen.
    Source(String),
    /// Lines whose columns matter, such as a table or a diagram.
    Fixed(String),
    /// Short lines, one under another.
    Lines(Vec<Line>),
    /// A comment from the source.
    Comment(String),
    /// Markdown from the source. Its HTML, images and commands stay text.
    Markdown(String),
    /// Our own words, in which backticks mark code.
    Prose(&'static str),
    /// A line across.
    Rule,
}

/// The pieces of one line.
pub type Line = Vec<Inline>;

/// A piece of a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inline {
    /// Words.
    Text(String),
    /// Source or a name.
    Code(String),
    /// Shown as `FILE:LINE`, and as a link where that is possible.
    Place(Location),
}

/// A piece of words.
pub fn text(text: impl Into<String>) -> Inline {
    Inline::Text(text.into())
}

/// A piece of source.
pub fn code(code: impl Into<String>) -> Inline {
    Inline::Code(code.into())
}

/// A sentence of our own in which backticks mark code, as a message has them.
pub fn marked(sentence: &str) -> Line {
    let pieces = sentence
        .split('`')
        .enumerate()
        .filter(|(_, piece)| !piece.is_empty());
    pieces
        .map(|(index, piece)| {
            if index % 2 == 0 {
                text(piece)
            } else {
                code(piece)
            }
        })
        .collect()
}

/// Rows with their columns aligned, for [`Block::Fixed`].
pub fn table(rows: &[Vec<String>]) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column: usize| {
        rows.iter()
            .filter(|row| column + 1 < row.len())
            .map(|row| row[column].width())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<_> = (0..columns).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| {
            format!("{cell}{}  ", " ".repeat(width.saturating_sub(cell.width())))
        });
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<String>>().join("\n")
}

impl Doc {
    /// Adds a block, unless it is empty.
    pub fn push(&mut self, block: Block) {
        match &block {
            Block::Source(text)
            | Block::Fixed(text)
            | Block::Comment(text)
            | Block::Markdown(text)
                if text.trim().is_empty() => {}
            Block::Lines(lines) if lines.is_empty() => {}
            Block::Rule if self.0.last().is_none_or(|last| *last == Block::Rule) => {}
            _ => self.0.push(block),
        }
    }

    /// Adds each block that is not empty.
    pub fn extend(&mut self, blocks: impl IntoIterator<Item = Block>) {
        for block in blocks {
            self.push(block);
        }
    }

    fn blocks(&self) -> &[Block] {
        self.0.strip_suffix(&[Block::Rule]).unwrap_or(&self.0)
    }

    /// As plain text.
    pub fn plain(&self, db: &td_eval::Database) -> String {
        let inline = |inline: &Inline| match inline {
            Inline::Text(text) | Inline::Code(text) => text.clone(),
            Inline::Place(place) => place_label(db, *place),
        };
        let block = |block: &Block| match block {
            Block::Source(text)
            | Block::Fixed(text)
            | Block::Comment(text)
            | Block::Markdown(text) => Some(text.trim_end().to_owned()),
            Block::Prose(text) => Some((*text).to_owned()),
            Block::Lines(lines) => Some(
                lines
                    .iter()
                    .map(|line| line.iter().map(inline).collect())
                    .collect::<Vec<String>>()
                    .join("\n"),
            ),
            Block::Rule => None,
        };
        self.blocks()
            .iter()
            .filter_map(block)
            .collect::<Vec<String>>()
            .join("\n\n")
    }

    /// `link` gives the address of a place.
    pub fn markdown(
        &self,
        db: &td_eval::Database,
        link: &dyn Fn(Location) -> Option<String>,
    ) -> String {
        let inline = |inline: &Inline| match inline {
            Inline::Text(text) => escaped(text),
            Inline::Code(code) => code_span(code),
            Inline::Place(place) => match (escaped(&place_label(db, *place)), link(*place)) {
                (label, Some(address)) => markdown::link(&label, &address),
                (label, None) => label,
            },
        };
        let block = |block: &Block| match block {
            Block::Source(text) => fenced("tablegen", text),
            Block::Fixed(text) => fenced("text", text),
            Block::Comment(text) => comment(text),
            Block::Markdown(text) => markdown::rewritten(text),
            Block::Prose(text) => (*text).to_owned(),
            Block::Lines(lines) => lines
                .iter()
                .map(|line| line.iter().map(inline).collect())
                .collect::<Vec<String>>()
                .join("  \n"),
            Block::Rule => "---".to_owned(),
        };
        self.blocks()
            .iter()
            .map(block)
            .collect::<Vec<String>>()
            .join("\n\n")
    }
}

/// A comment's first plain sentences flow as text. From where it has layout or markup characters, it keeps its lines, in a fence.
fn comment(text: &str) -> String {
    let is_plain = |line: &&&str| {
        !line.starts_with(char::is_whitespace) && !line.contains("   ") && escaped(line) == **line
    };
    let lines: Vec<_> = text.lines().collect();
    let mut plain = lines.iter().take_while(is_plain).count();
    if plain < lines.len() {
        let last = lines[..plain].iter().rposition(|line| line.ends_with('.'));
        plain = last.map_or(0, |last| last + 1);
    }
    let (sentences, rest) = lines.split_at(plain);
    let mut out = String::new();
    for line in sentences {
        out += line;
        // Without the two blanks, Markdown would run the lines together.
        out += if line.len() > SHORTEST_FULL_LINE {
            "\n"
        } else {
            "  \n"
        };
    }
    out = out.replace("  \n  \n", "\n\n").replace("\n  \n", "\n\n");
    if !rest.is_empty() {
        out += &format!(
            "\n{}",
            fenced("text", rest.join("\n").trim_start_matches('\n'))
        );
    }
    out.trim().to_owned()
}
