//! The order in which llvm-tblgen numbers registers and indices, on which the lanes depend.

use td_eval::{Evaluation, Record, natural_order};

use super::{Reg, Register, Registers};

pub(super) fn by_name<'a>(eval: &'a Evaluation, class: &str) -> Vec<Record<'a>> {
    let mut defs: Vec<_> = eval.derived_from(class).collect();
    defs.sort_by(|left, right| natural_order(left.name().as_bytes(), right.name().as_bytes()));
    defs
}

/// The defs, then the members of each `RegisterTuples`.
pub(super) fn register_order(eval: &Evaluation, registers: &Registers) -> Vec<Reg> {
    let defs: Vec<_> = (0..registers.by_record.len()).map(Reg).collect();
    let tuples = by_name(eval, super::TUPLES)
        .into_iter()
        .filter_map(|def| registers.members(def.id)?.clone().ok());
    let sorted = |mut group: Vec<Reg>| -> Vec<Reg> {
        group.sort_by_cached_key(|&reg| sort_key(&registers[reg]));
        group
    };
    std::iter::once(defs)
        .chain(tuples)
        .flat_map(sorted)
        .collect()
}

/// Its stated position, how many stretches of letters and digits its name has, the letters, the numbers.
type SortKey<'a> = (i64, usize, Vec<&'a [u8]>, Vec<(usize, &'a [u8])>);

fn sort_key(register: &Register) -> SortKey<'_> {
    let stretches = register
        .name
        .as_bytes()
        .chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
    let (numbers, letters): (Vec<&[u8]>, Vec<&[u8]>) =
        stretches.partition(|stretch| stretch[0].is_ascii_digit());
    let count = numbers.len() + letters.len();
    (
        register.position,
        count,
        letters,
        numbers
            .into_iter()
            .map(|digits| (digits.len(), digits))
            .collect(),
    )
}
