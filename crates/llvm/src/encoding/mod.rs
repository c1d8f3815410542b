//! Encodings as a mask and a value. Conflicts, disassembly and free space all read that one table.

mod advice;
mod conflicts;
mod decode;
mod encode;
mod free;
mod operand;
mod problems;
mod segments;
mod word;

use td_eval::{BitRange, Derived, Evaluation, Record, RecordId, Snapshot};
use td_sema::Fields;

use crate::instruction::{Instruction, instruction_set};
use crate::operands::Constraints;
use crate::values::by_mode;
pub use advice::EncodingAdvice;
pub use decode::{ByteOrder, Decoded, DecodedOperand, decode_bytes, decode_word};
pub use encode::{Encoded, encode, encode_line};
pub use free::{WIDEST_RANGE, occupancy, width_for};
pub use problems::EncodingProblems;
use segments::{Segment, SegmentContent};
pub use word::{Fixed, Word};

/// The field that puts encodings into tables of their own.
const NAMESPACE: &str = "DecoderNamespace";

/// One way in which an instruction is encoded.
#[derive(Clone)]
pub struct Encoding {
    /// The instruction.
    pub instruction: RecordId,
    /// The record with the `Inst`: the instruction, an `AdditionalEncoding`, or that of a hardware mode.
    pub holder: RecordId,
    /// The hardware mode, unless it is for all.
    pub mode: Option<RecordId>,
    /// How many bits it has: those of its `Size`, or as many as its dag gives.
    pub width: u32,
    /// The bits that tell it from others, which leaves out those of `SoftFail`.
    pub fixed: Fixed,
    /// Those of `SoftFail`, as they should be.
    pub soft: Fixed,
    /// Its `Size`, in bytes.
    size: u32,
    /// The disassembler has it in a table.
    pub is_decoded: bool,
}

/// Every encoding of a root that is not all `?`.
pub struct Encodings {
    /// In the order of their instructions.
    pub all: Vec<Encoding>,
    /// The target numbers the bits of an `Inst` from the highest down.
    is_mirrored: bool,
}

/// The records that hold an instruction's encodings, each with its hardware mode.
fn holders(instruction: Record<'_>) -> Vec<(Record<'_>, Option<RecordId>)> {
    let Some(choice) = instruction.record_in("EncodingInfos") else {
        return vec![(instruction, None)];
    };
    by_mode(choice)
        .map(|(mode, holder)| (holder, Some(mode.id)))
        .collect()
}

/// Whether a record's encoding is a dag.
fn has_variable_length(holder: Record) -> bool {
    holder.dag(crate::instruction::ENCODING_FIELD).is_some()
}

/// How many bits some segments have.
fn width_of(segments: &[Segment]) -> u32 {
    segments.last().map_or(0, |last| last.bits.high() + 1)
}

impl Derived for Encodings {
    fn derive(snapshot: &Snapshot) -> Encodings {
        let set = instruction_set(snapshot);
        let mut encodings = Encodings {
            all: Vec::new(),
            is_mirrored: set.is_some_and(|set| set.flag("isLittleEndianEncoding")),
        };
        for record in crate::instruction::all(snapshot) {
            td_eval::checkpoint();
            if Instruction(record).is_encoded() {
                for (holder, mode) in holders(record) {
                    encodings.add(Instruction(record), holder, mode);
                }
            }
        }
        for holder in snapshot.derived_from("AdditionalEncoding") {
            if let Some(instruction) = holder.record_in("AliasOf").and_then(Instruction::of) {
                encodings.add(instruction, holder, None);
            }
        }
        encodings
    }
}

impl Encodings {
    /// The classes of the operands that have bits in one of an instruction's encodings.
    pub(crate) fn operand_classes<'a>(
        &self,
        instruction: Instruction<'a>,
        holder: Record,
    ) -> Vec<Record<'a>> {
        let fields = operand::fields(&Constraints::of(instruction), &self.segments(holder));
        fields.into_iter().map(|field| field.class).collect()
    }

    fn add(&mut self, instruction: Instruction, holder: Record, mode: Option<RecordId>) {
        let segments = self.segments(holder);
        let mut known = Fixed::default();
        for segment in &segments {
            if let SegmentContent::Known(number) = segment.content {
                known.set(segment.bits, number.into());
            }
        }
        if segments
            .iter()
            .all(|segment| matches!(segment.content, SegmentContent::Unset))
        {
            return;
        }
        let mut soft = Word::ZERO;
        let mut low = 0;
        for run in holder
            .get("SoftFail")
            .into_iter()
            .flat_map(td_eval::Val::runs)
        {
            if let td_eval::Run::Known { bits, .. } = run {
                soft = soft | Word::at(low, bits.into());
            }
            low += run.width();
        }
        let size = crate::instruction::size_in_bytes(holder).min(Word::BITS / 8);
        let is_variable = has_variable_length(holder);
        let width = if is_variable || size == 0 {
            width_of(&segments)
        } else {
            8 * size
        };
        self.all.push(Encoding {
            instruction: instruction.0.id,
            holder: holder.id,
            mode,
            width,
            fixed: known.within(Word::lowest(width) & !soft),
            soft: known.within(Word::lowest(width) & soft),
            size,
            is_decoded: instruction.is_decoded() && (is_variable || size > 0),
        });
    }

    /// The segments of an encoding, with the bits numbered as in the machine's word.
    fn segments<'a>(&self, holder: Record<'a>) -> Vec<Segment<'a>> {
        let segments = segments::segments(holder)
            .and_then(Result::ok)
            .unwrap_or_default();
        if !self.is_mirrored {
            return segments;
        }
        let width = width_of(&segments);
        let mut mirrored = Vec::new();
        for Segment { bits, content } in segments.into_iter().rev() {
            for bit in (0..bits.width).rev() {
                let mut content = content.clone();
                match &mut content {
                    SegmentContent::Known(number) => *number = *number >> bit & 1,
                    SegmentContent::Operand { from, .. } => *from += bit,
                    SegmentContent::Unset | SegmentContent::Other => {}
                }
                mirrored.push(Segment {
                    bits: BitRange {
                        low: width - 1 - bits.low - bit,
                        width: 1,
                    },
                    content,
                });
            }
        }
        mirrored
    }

    /// Those that the disassembler has in a table.
    fn decoded(&self) -> impl Iterator<Item = &Encoding> {
        self.all.iter().filter(|encoding| encoding.is_decoded)
    }

    /// The encodings of one instruction.
    pub fn of(&self, instruction: RecordId) -> impl Iterator<Item = &Encoding> {
        self.all
            .iter()
            .filter(move |encoding| encoding.instruction == instruction)
    }
}

impl Encoding {
    /// Its decoder namespace.
    pub fn namespace<'a>(&self, eval: &'a Evaluation) -> std::borrow::Cow<'a, str> {
        eval.by_id(self.holder).text(NAMESPACE)
    }
}
