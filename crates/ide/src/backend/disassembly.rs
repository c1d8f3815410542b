//! From a word or a run of bytes to the instructions that they can be.

use td_eval::{Record, Snapshot};
use td_llvm::encoding::{self, ByteOrder, Decoded, Word};
use td_llvm::features::Features;

/// Decodes for one processor and one decoder namespace, or for all.
pub struct Disassembler<'a> {
    /// The root.
    pub snapshot: &'a Snapshot,
    /// The orders that bytes may be in.
    pub orders: Vec<ByteOrder>,
    /// Only the instructions that this processor has.
    pub processor: Option<Record<'a>>,
    /// Only the instructions of this decoder namespace.
    pub namespace: Option<&'a str>,
}

impl Disassembler<'_> {
    /// The instructions that a word of `width` bits can be, the likeliest first.
    pub fn word(&self, word: Word, width: u32) -> Vec<Decoded> {
        self.narrowed(encoding::decode_word(self.snapshot, word, width))
    }

    /// The same for each instruction in a run of bytes, and how many bytes are left from the first that starts none.
    pub fn bytes(&self, mut rest: &[u8]) -> (Vec<Vec<Decoded>>, usize) {
        let mut found = Vec::new();
        let mut orders = self.orders.clone();
        while !rest.is_empty() {
            let mut matches = self.narrowed(encoding::decode_bytes(self.snapshot, rest, &orders));
            let Some(&Decoded {
                order: best, width, ..
            }) = matches.first()
            else {
                break;
            };
            matches.retain(|other| other.order == best || other.width == width);
            // The first instruction settles the order, though two bytes do not tell the two little-endian ones apart.
            let may_be_halfwords = width <= u16::BITS && best == Some(ByteOrder::Little);
            orders.retain(|&order| {
                Some(order) == best || (may_be_halfwords && order == ByteOrder::Halfwords)
            });
            rest = &rest[width.div_ceil(8) as usize..];
            found.push(matches);
        }
        (found, rest.len())
    }

    /// Keeps the matches that are of its processor and its namespace.
    fn narrowed(&self, mut matches: Vec<Decoded>) -> Vec<Decoded> {
        if let Some(namespace) = self.namespace {
            matches.retain(|found| found.namespace == namespace);
        }
        if let Some(processor) = self.processor {
            let features = self.snapshot.derived::<Features>();
            matches
                .retain(|found| features.allow(processor, self.snapshot.by_id(found.instruction)));
        }
        matches
    }
}
