//! An asm string as one syntax of a target reads it.

use std::ops::Range;

use td_sema::operands::{TextPiece, pieces};
use td_sema::problem::Spot;

/// The field that holds the text of an instruction or an alias.
pub const ASM_FIELD: &str = "AsmString";
/// What may follow a `\`.
const ESCAPED: &str = "nt${|}\\";

/// An asm string with each `{a|b}` replaced by one of its choices.
pub struct AsmText {
    /// The result.
    pub text: String,
    /// For each byte of it, the offset in the whole string.
    offsets: Vec<usize>,
    /// The offset of a `{` that is never closed. The text ends before it.
    pub unclosed: Option<usize>,
}

/// The offset of the `}` that closes the `{` at `open`.
fn closing(whole: &str, open: usize) -> Option<usize> {
    let mut depth = 0;
    for (offset, byte) in whole.bytes().enumerate().skip(open) {
        if byte == b'{' {
            depth += 1;
        } else if byte == b'}' && !whole[..offset].ends_with('\\') {
            depth -= 1;
            if depth == 0 {
                return Some(offset);
            }
        }
    }
    None
}

/// Why the printer cannot read a piece, if it cannot.
fn flaw_of(piece: TextPiece, written: &str) -> Option<String> {
    Some(match piece {
        TextPiece::Escape if written.len() == 1 || !ESCAPED.contains(&written[1..]) => {
            let escapes = "`n`, `t`, `$`, `{`, `|`, `}` or `\\`";
            format!("`{written}` is no escape; `\\` goes before {escapes}")
        }
        TextPiece::Operand { is_open: true, .. } => {
            format!("a `}}` or a `:` must follow `{written}`")
        }
        TextPiece::Operand {
            modifier: Some(""), ..
        } => format!("`{written}` lacks a modifier after its `:`"),
        TextPiece::Operand {
            name: "",
            modifier: None,
            ..
        } => format!("this `{written}` names no operand; write `$$` for a dollar sign"),
        _ => return None,
    })
}

impl AsmText {
    /// Takes choice number `variant` everywhere, counting from 0.
    pub fn new(whole: &str, variant: usize) -> AsmText {
        let mut flat = AsmText {
            text: String::new(),
            offsets: Vec::new(),
            unclosed: None,
        };
        let mut next = 0;
        for (open, _) in whole.match_indices('{') {
            if open < next || whole[next..open].ends_with(['$', '\\']) {
                continue;
            }
            flat.take(whole, next..open);
            let Some(close) = closing(whole, open) else {
                flat.unclosed = Some(open);
                return flat;
            };
            let mut start = open + 1;
            for (index, choice) in whole[open + 1..close].split('|').enumerate() {
                if index == variant {
                    flat.take(whole, start..start + choice.len());
                }
                start += choice.len() + 1;
            }
            next = close + 1;
        }
        flat.take(whole, next..whole.len());
        flat
    }

    fn take(&mut self, whole: &str, range: Range<usize>) {
        self.text += &whole[range.clone()];
        self.offsets.extend(range);
    }

    /// Where some of its bytes are in the record's string.
    pub(crate) fn spot(&self, bytes: Range<usize>) -> Spot {
        match self.offsets.get(bytes) {
            Some([first, .., last]) => Spot::text(ASM_FIELD, *first..last + 1),
            Some([only]) => Spot::text(ASM_FIELD, *only..only + 1),
            _ => Spot::field(ASM_FIELD),
        }
    }

    /// The first thing in it that the printer cannot read, with the reason.
    pub(crate) fn flaw(&self) -> Option<(Range<usize>, String)> {
        for (range, piece) in pieces(&self.text) {
            if let Some(message) = flaw_of(piece, &self.text[range.clone()]) {
                return Some((range, message));
            }
        }
        None
    }

    /// The text that a printer makes of it, given that of each operand.
    pub fn filled(&self, mut operand: impl FnMut(&str) -> String) -> String {
        let mut filled = String::new();
        for (range, piece) in pieces(&self.text) {
            match (piece, &self.text[range]) {
                (TextPiece::Text, text) => filled += text,
                (TextPiece::Escape, "\\n" | "\\t") => filled.push(' '),
                (TextPiece::Escape, escape) => filled += &escape[1..],
                (TextPiece::Operand { name, .. }, _) => filled += &operand(name),
            }
        }
        filled.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
