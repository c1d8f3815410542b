//! One version of a file's text.

use std::sync::{Arc, OnceLock};

use td_syntax::preprocess::Scanner;
use td_syntax::{Lines, TextRange, TextSize};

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

/// One version of a file's text, with its lines.
#[derive(Debug, Default)]
pub struct Text {
    text: String,
    /// How it was got from the file's bytes.
    pub decoding: Decoding,
    pub(super) directives: Scanner,
    lines: OnceLock<Lines>,
}

impl PartialEq for Text {
    fn eq(&self, other: &Text) -> bool {
        self.text == other.text && self.decoding == other.decoding
    }
}

impl Eq for Text {}

impl Text {
    /// A text that needed no decoding.
    pub fn new(text: impl Into<String>) -> Text {
        Text {
            text: text.into(),
            ..Text::default()
        }
    }

    /// A text that was decoded in this way.
    pub fn decoded(text: String, decoding: Decoding) -> Text {
        Text {
            text,
            decoding,
            ..Text::default()
        }
    }

    /// Reads a file's bytes as text.
    pub fn decode(bytes: &[u8]) -> Content {
        if bytes.len() > FILE_BYTES {
            return Err(Unreadable::Refused(format!(
                "it is larger than the limit of {} MB",
                FILE_BYTES >> 20
            )));
        }
        let (text, encoding, lossy) = encoding_rs::UTF_8.decode(bytes);
        let mark = encoding_rs::Encoding::for_bom(bytes).map(|_| encoding.name());
        Ok(Arc::new(Text::decoded(
            text.into_owned(),
            Decoding { mark, lossy },
        )))
    }

    /// All of it.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Where its lines start.
    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(&self.text))
    }

    /// The line that holds `offset`, counted from 0.
    pub fn line_of(&self, offset: TextSize) -> u32 {
        self.lines().line_of(offset)
    }

    /// A line without its end. Past the last line, the empty range at the end of the text.
    pub fn line(&self, line: u32) -> TextRange {
        self.lines().line(&self.text, line)
    }
}
