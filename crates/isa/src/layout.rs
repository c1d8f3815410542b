//! Which assignment each bit of a field has its value from.

use td_eval::{Assigned, Evaluation, Run, TypeKind, Val, Value};

use crate::{BitRange, Holder, runs_in};

#[derive(Clone, Debug)]
pub struct Layout {
    pub field: Value,
    pub width: u32,
    /// The field's value, which in a class may hold other fields and arguments.
    pub value: Value,
    /// Every assignment in the order in which they are carried out, also those that lose.
    pub assignments: Vec<Assigned>,
    /// They cover the field, from its lowest bit up.
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub bits: BitRange,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The assignment to a range at this place in [`Layout::assignments`].
    Range(usize),
    /// A part of what the whole field was given, as in `{a, b}`.
    Whole,
    /// Nothing was put here: it is unset, or still the zeros that the field began with.
    Gap,
}

impl Layout {
    /// None unless the field is of a `bits` type.
    pub fn of(session: &Evaluation, holder: Holder, field: Value) -> Option<Layout> {
        let (declared, value): (td_eval::Field, Val) = holder.field(session, field)?;
        let TypeKind::Bits(width @ 1..) = session.type_kind(declared.ty) else { return None };
        let assignments: Vec<Assigned> = holder.history(session, field);
        let mut pieces: Vec<Piece> = Vec::new();
        let mut low: u32 = 0;
        for stretch in winners(&assignments, width).chunk_by(|left, right| left == right) {
            let bits: BitRange = BitRange { low, width: stretch.len() as u32 };
            match stretch[0] {
                Some(index) => pieces.push(Piece { bits, origin: Origin::Range(index) }),
                None => pieces.extend(unassigned(value, bits)),
            }
            low += bits.width;
        }
        Some(Layout { field, width, value: value.value, assignments, pieces })
    }

    /// Whether there is more to it than one value.
    pub fn is_pieced(&self) -> bool {
        self.pieces.len() > 1 || self.pieces.iter().any(|piece| matches!(piece.origin, Origin::Range(_)))
    }

    pub fn assignment(&self, piece: Piece) -> Option<&Assigned> {
        if let Origin::Range(index) = piece.origin { self.assignments.get(index) } else { None }
    }
}

/// For each bit, the assignment to a range that sets it last.
fn winners(assignments: &[Assigned], width: u32) -> Vec<Option<usize>> {
    let mut winners: Vec<Option<usize>> = vec![None; width as usize];
    for (index, assigned) in assignments.iter().enumerate().filter(|(_, assigned)| assigned.wins) {
        assigned.bits.written().iter().filter(|&&bit| bit < width).for_each(|&bit| winners[bit as usize] = Some(index));
    }
    winners
}

fn unassigned(value: Val, bits: BitRange) -> Vec<Piece> {
    let runs: Vec<(BitRange, Run)> = runs_in(value, bits).collect();
    let is_blank = |run: &Run| -> bool { matches!(run, Run::Unset { .. } | Run::Known { bits: 0, .. }) };
    if runs.iter().all(|(_, run)| is_blank(run)) {
        return vec![Piece { bits, origin: Origin::Gap }];
    }
    let piece = |stretch: &[(BitRange, Run)]| -> Piece {
        let bits: BitRange = BitRange { low: stretch[0].0.low, width: stretch.iter().map(|run| run.0.width).sum() };
        Piece { bits, origin: if matches!(stretch[0].1, Run::Unset { .. }) { Origin::Gap } else { Origin::Whole } }
    };
    runs.chunk_by(|left, right| matches!((left.1, right.1), (Run::Known { .. }, Run::Known { .. })))
        .map(piece)
        .collect()
}
