//! One version of a file's text.

use std::sync::{Arc, OnceLock};

use td_syntax::preprocess::Scanner;
use td_syntax::{TextRange, TextSize};

use super::{Content, Unreadable};
use crate::limits::FILE_BYTES;

/// What was found while decoding a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decoding {
    /// The encoding that its byte-order mark names. llvm-tblgen refuses any mark.
    pub mark: Option<&'static str>,
    /// Some bytes could not be decoded, and stand in the text as U+FFFD.
    pub lossy: bool,
}

#[derive(Debug, Default)]
pub struct Text {
    text: String,
    pub decoding: Decoding,
    pub(super) directives: Scanner,
    line_starts: OnceLock<Vec<u32>>,
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        self.text == other.text && self.decoding == other.decoding
    }
}

impl Eq for Text {}

impl Text {
    pub fn new(text: impl Into<String>) -> Text {
        Text { text: text.into(), ..Text::default() }
    }

    pub fn decoded(text: String, decoding: Decoding) -> Text {
        Text { text, decoding, ..Text::default() }
    }

    /// Reads a file's bytes as text.
    pub fn decode(bytes: &[u8]) -> Content {
        if bytes.len() > FILE_BYTES {
            return Err(Unreadable::Refused(format!("it is larger than the limit of {} MB", FILE_BYTES >> 20)));
        }
        let (text, encoding, lossy) = encoding_rs::UTF_8.decode(bytes);
        let mark = encoding_rs::Encoding::for_bom(bytes).map(|_| encoding.name());
        Ok(Arc::new(Text::decoded(text.into_owned(), Decoding { mark, lossy })))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Lines end at `\n`, `\r\n` and `\r`, as in LSP.
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes: &[u8] = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    /// The line that holds `offset`, counted from 0.
    pub fn line_of(&self, offset: TextSize) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset.into()) as u32 - 1
    }

    /// A line without its end. Past the last line, the empty range at the end of the text.
    pub fn line(&self, line: u32) -> TextRange {
        let start =
            |line: usize| -> usize { self.line_starts().get(line).map_or(self.text.len(), |&start| start as usize) };
        let content: &str = self.text[start(line as usize)..start(line as usize + 1)].trim_end_matches(['\n', '\r']);
        TextRange::at(TextSize::new(start(line as usize) as u32), TextSize::of(content))
    }
}
