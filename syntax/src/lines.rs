//! Where the lines of a text start.

use crate::{TextRange, TextSize};

/// An index of one text. Lines end at `\n`, `\r\n` and `\r`, as in LSP, and count from 0.
#[derive(Debug)]
pub struct Lines {
    starts: Vec<u32>,
}

impl Lines {
    /// Indexes `text`.
    pub fn new(text: &str) -> Lines {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Lines {
            starts: std::iter::once(0)
                .chain(ends.map(|at| at as u32 + 1))
                .collect(),
        }
    }

    /// The line that holds `offset`.
    pub fn line_of(&self, offset: TextSize) -> u32 {
        self.starts.partition_point(|&start| start <= offset.into()) as u32 - 1
    }

    /// A line of `text` without its end. Past the last line, the empty range at the end of the text.
    pub fn line(&self, text: &str, line: u32) -> TextRange {
        let start = |line: usize| {
            self.starts
                .get(line)
                .map_or(text.len(), |&start| start as usize)
        };
        let first = start(line as usize);
        let content = text[first..start(line as usize + 1)].trim_end_matches(['\n', '\r']);
        crate::text_range(first..first + content.len())
    }
}
