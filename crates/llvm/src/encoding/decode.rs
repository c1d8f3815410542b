//! From a word to the instructions that it can be.

use std::cmp::Reverse;

use td_eval::{RecordId, Snapshot};
use td_sema::Fields;

use super::operand::{self, EncodedOperand};
use super::{Encoding, Encodings, Fixed, Word};
use crate::assembly::printed_text;
use crate::instruction::Instruction;
use crate::operands::Constraints;
use crate::registers::Registers;

/// How the bytes of an instruction lie in memory. Only the target's C++ knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ByteOrder {
    /// The lowest byte first.
    Little,
    /// The highest first.
    Big,
    /// The highest pair of bytes first, and the lower byte of each pair.
    Halfwords,
}

/// An instruction whose fixed bits a word has.
pub struct Decoded {
    /// The instruction.
    pub instruction: RecordId,
    /// Its asm string with the operands put in.
    pub text: String,
    /// Those that have bits.
    pub operands: Vec<DecodedOperand>,
    /// The bits that it takes.
    pub word: Word,
    /// How many they are.
    pub width: u32,
    /// How they were made of bytes.
    pub order: Option<ByteOrder>,
    /// Its decoder namespace.
    pub namespace: String,
    /// The C++ function that decodes all of it, if it has one.
    pub decoder: Option<String>,
    /// What speaks against it.
    pub doubt: Option<String>,
    fixed_bits: u32,
}

/// The value that a word has for an operand.
pub struct DecodedOperand {
    /// Without the `$`.
    pub name: String,
    /// Its bits, put together.
    pub raw: u64,
    /// The register that those name, or else the number.
    pub text: String,
    /// The C++ function that makes the operand of those bits, and may make something else of them.
    pub decoder: Option<String>,
}

impl ByteOrder {
    /// All of them, the commonest first.
    pub const ALL: [ByteOrder; 3] = [ByteOrder::Little, ByteOrder::Big, ByteOrder::Halfwords];

    /// The word that asks for it.
    pub fn keyword(self) -> &'static str {
        match self {
            ByteOrder::Little => "little",
            ByteOrder::Big => "big",
            ByteOrder::Halfwords => "halfwords",
        }
    }

    /// Its name, for the user.
    pub fn name(self) -> &'static str {
        match self {
            ByteOrder::Little => "little-endian",
            ByteOrder::Big => "big-endian",
            ByteOrder::Halfwords => "little-endian halfwords, the higher first",
        }
    }

    fn word(self, bytes: &[u8]) -> Word {
        match self {
            ByteOrder::Little => Word::of_bytes(bytes.iter().copied()),
            ByteOrder::Big => Word::of_bytes(bytes.iter().rev().copied()),
            ByteOrder::Halfwords => Word::of_bytes(bytes.chunks(2).rev().flatten().copied()),
        }
    }
}

/// The instructions that a word can be, the likeliest first. `width` is how many bits it was written with.
pub fn decode_word(snapshot: &Snapshot, word: Word, width: u32) -> Vec<Decoded> {
    let encodings = snapshot.derived::<Encodings>();
    let wide_enough = encodings
        .all
        .iter()
        .filter(|encoding| encoding.width >= word.width());
    let mut all: Vec<_> = wide_enough
        .filter_map(|encoding| decode(snapshot, &encodings, encoding, word))
        .collect();
    sort(snapshot, &mut all);
    all.sort_by_key(|found| (found.width < width, found.width));
    all
}

/// The instructions that some bytes can begin with, in any of some orders, the likeliest first.
pub fn decode_bytes(snapshot: &Snapshot, bytes: &[u8], orders: &[ByteOrder]) -> Vec<Decoded> {
    let encodings = snapshot.derived::<Encodings>();
    let mut all = Vec::new();
    for encoding in &encodings.all {
        let Some(own) = bytes.get(..encoding.width.div_ceil(8) as usize) else {
            continue;
        };
        let mut tried = Vec::new();
        for &order in orders {
            let word = order.word(own);
            if !tried.contains(&word) {
                tried.push(word);
                all.extend(
                    decode(snapshot, &encodings, encoding, word).map(|found| Decoded {
                        order: Some(order),
                        ..found
                    }),
                );
            }
        }
    }
    sort(snapshot, &mut all);
    all.sort_by_key(|found| {
        (
            found.width as usize != 8 * bytes.len(),
            found.doubt.is_some(),
            found.order,
        )
    });
    all
}

/// A disassembler tries its main table before those of extensions, and a special case before the general one.
/// The main table is the nameless one, or else the largest.
fn sort(snapshot: &Snapshot, all: &mut [Decoded]) {
    let mut sizes = rustc_hash::FxHashMap::<_, usize>::default();
    for encoding in snapshot.derived::<Encodings>().decoded() {
        *sizes
            .entry(encoding.namespace(snapshot).into_owned())
            .or_default() += 1;
    }
    all.sort_by_key(|found| {
        let predicates = snapshot
            .by_id(found.instruction)
            .items("Predicates")
            .count();
        (
            found.doubt.is_some(),
            !found.namespace.is_empty(),
            Reverse(sizes.get(&found.namespace).copied()),
            Reverse(found.fixed_bits),
            predicates,
        )
    });
}

fn decode(
    snapshot: &Snapshot,
    encodings: &Encodings,
    encoding: &Encoding,
    word: Word,
) -> Option<Decoded> {
    let whole = Fixed {
        mask: !Word::ZERO,
        value: word,
    };
    if !encoding.is_decoded || !encoding.fixed.overlaps(whole) {
        return None;
    }
    let registers = snapshot.derived::<Registers>();
    let instruction = Instruction(snapshot.by_id(encoding.instruction));
    let holder = snapshot.by_id(encoding.holder);
    let constraints = Constraints::of(instruction);
    let fields = operand::fields(&constraints, &encodings.segments(holder));
    let mut doubt =
        (!encoding.soft.overlaps(whole)).then(|| "bits of its `SoftFail` differ".to_owned());
    let mut operands = Vec::new();
    for field in &fields {
        let raw = field.read(word);
        let decoder = field.method("DecoderMethod");
        let members = field.registers(&registers);
        let register = members.iter().flatten().find(|&&(_, value)| value == raw);
        if members.is_some() && register.is_none() && decoder.is_none() {
            doubt.get_or_insert_with(|| format!("`{}` has no register {raw}", field.class.label()));
        }
        let text = register.map_or_else(
            || raw.to_string(),
            |&(reg, _)| registers.spellings(snapshot, reg).swap_remove(0),
        );
        operands.push(DecodedOperand {
            name: field.name.clone(),
            raw,
            text,
            decoder,
        });
    }
    let text = printed_text(instruction).filled(|name| {
        shown(&registers, &constraints, &fields, &operands, name)
            .unwrap_or_else(|| format!("${name}"))
    });
    Some(Decoded {
        instruction: encoding.instruction,
        text,
        operands,
        word,
        width: encoding.width,
        order: None,
        namespace: encoding.namespace(snapshot).into_owned(),
        decoder: Some(holder.text("DecoderMethod").into_owned()).filter(|name| !name.is_empty()),
        doubt,
        fixed_bits: encoding.fixed.mask.count(),
    })
}

/// The text of a whole operand: that of its parts, of the operand that it is tied to, or of its only register.
fn shown(
    registers: &Registers,
    constraints: &Constraints,
    fields: &[EncodedOperand],
    decoded: &[DecodedOperand],
    name: &str,
) -> Option<String> {
    let place = constraints.find(name)?.operand;
    let operand = &constraints.operands[place];
    // C++ prints such an operand, as it does a condition, and as nothing when it has its default.
    if let Some(default) = operand.default_number() {
        let raw = fields
            .iter()
            .zip(decoded)
            .find(|(field, _)| field.operand == place)
            .map(|(_, own)| own.raw);
        return Some(
            raw.filter(|&raw| raw != default as u64)
                .map_or(String::new(), |raw| format!("<{name}={raw}>")),
        );
    }
    for candidate in constraints.with_tied(place) {
        let parts: Vec<_> = fields
            .iter()
            .zip(decoded)
            .filter(|(field, _)| field.operand == candidate)
            .map(|(_, operand)| &*operand.text)
            .collect();
        match parts[..] {
            [] => {}
            [only] => return Some(only.to_owned()),
            _ => return Some(format!("<{}>", parts.join(", "))),
        }
    }
    let class = operand.class().as_record()?;
    let &[only] = operand::members(registers, class)? else {
        return None;
    };
    Some(registers.spellings(class.eval(), only).swap_remove(0))
}
