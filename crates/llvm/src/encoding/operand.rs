//! An operand as an encoding has it: where its bits lie, and which registers they can name.

use td_eval::{BitRange, Record};
use td_sema::Fields;

use super::Word;
use super::segments::{Segment, SegmentContent};
use crate::operands::Constraints;
use crate::registers::wrappers::{classes_by_mode, register_class};
use crate::registers::{Reg, Registers};

/// An operand, or a part of one, that has bits in an encoding.
pub(super) struct EncodedOperand<'a> {
    /// As the encoding has it, without a `$`.
    pub name: String,
    /// A place in [`Constraints::operands`].
    pub operand: usize,
    /// Which part of that.
    part: usize,
    pub class: Record<'a>,
    /// Each stretch of the word, with the operand's bit that it begins at.
    places: Vec<(BitRange, u32)>,
}

/// The fields of an encoding, in the order of the operands.
pub(super) fn fields<'a>(
    constraints: &Constraints<'a>,
    segments: &[Segment],
) -> Vec<EncodedOperand<'a>> {
    let mut fields = Vec::<EncodedOperand>::new();
    for segment in segments {
        let (Some(name), SegmentContent::Operand { from, .. }) =
            (segment.operand(), &segment.content)
        else {
            continue;
        };
        if let Some(known) = fields.iter_mut().find(|field| field.name == name) {
            known.places.push((segment.bits, *from));
        } else if let Ok(part) =
            constraints.part(&format!("${name}"), td_sema::problem::Spot::heading(), 0)
        {
            let operand = &constraints.operands[part.operand];
            let class = if operand.is_named(name) {
                Some(operand.class())
            } else {
                operand.parts().get(part.part).map(|part| part.0)
            };
            let Some(class) = class.and_then(td_eval::Val::as_record) else {
                continue;
            };
            fields.push(EncodedOperand {
                name: name.to_owned(),
                operand: part.operand,
                part: part.part,
                class,
                places: vec![(segment.bits, *from)],
            });
        }
    }
    fields.sort_by_key(|field| (field.operand, field.part));
    fields
}

/// The registers that an operand of this class can be. None if it is no register.
pub(super) fn members<'r>(registers: &'r Registers, class: Record) -> Option<&'r [Reg]> {
    let class = classes_by_mode(class)
        .first()
        .map(|&(_, class)| class)
        .or_else(|| register_class(class))?;
    registers.members(class.id)?.as_deref().ok()
}

impl EncodedOperand<'_> {
    /// The bits of the operand that are encoded.
    pub fn mask(&self) -> u64 {
        self.read(!Word::ZERO)
    }

    /// The operand's value in a word.
    pub fn read(&self, word: Word) -> u64 {
        self.places.iter().fold(0, |value, &(bits, from)| {
            value | word.get(bits).checked_shl(from).unwrap_or(0)
        })
    }

    /// The bits of a word that hold this value.
    pub fn write(&self, value: u64) -> Word {
        let part = |&(bits, from): &(BitRange, u32)| {
            Word::at(bits.low, value.checked_shr(from).unwrap_or(0)) & Word::ones(bits)
        };
        self.places
            .iter()
            .map(part)
            .fold(Word::ZERO, |word, part| word | part)
    }

    /// Each register that it can be, with the value that stands for that. Where registers have no numbers, their order serves.
    /// None for a number, and for registers that share numbers although there are bits for more: C++ tells those apart.
    pub fn registers(&self, registers: &Registers) -> Option<Vec<(Reg, u64)>> {
        let members = members(registers, self.class)?;
        let numbers: Vec<_> = members
            .iter()
            .map(|&reg| registers.number(self.class.eval(), reg))
            .collect();
        let are_numbered = numbers.iter().any(|&number| number != 0);
        let distinct: td_sema::OrderedSet<_> = numbers.iter().collect();
        if are_numbered
            && distinct.len() < numbers.len()
            && numbers.iter().all(|&number| number <= self.mask() >> 1)
        {
            return None;
        }
        let value = |index: usize| {
            if are_numbered {
                numbers[index]
            } else {
                index as u64
            }
        };
        Some(
            members
                .iter()
                .enumerate()
                .map(|(index, &reg)| (reg, value(index) & self.mask()))
                .collect(),
        )
    }

    /// The C++ function that its class names in a field such as `DecoderMethod`.
    pub fn method(&self, field: &str) -> Option<String> {
        Some(self.class.text(field).into_owned()).filter(|name| !name.is_empty())
    }
}
