//! Which assignment each bit of a field has its value from.

use td_eval::{Assigned, BitOwners, BitRange, Holder, Name, Run, TypeKind, Val, WrittenRange};

/// A `bits` field of a class or record, cut into the pieces that it was assigned in.
#[derive(Clone)]
pub struct Layout<'a> {
    /// The class or record.
    pub holder: Holder<'a>,
    /// The field.
    pub field: Name,
    /// How many bits it has.
    pub width: u32,
    /// Its value, which in a class may hold other fields and arguments.
    pub value: Val<'a>,
    /// They cover the field, from its lowest bit up.
    pub pieces: Vec<LayoutPiece>,
}

/// Neighbouring bits with one source.
#[derive(Clone, Debug)]
pub struct LayoutPiece {
    /// The bits.
    pub bits: BitRange,
    /// What they come from.
    pub source: PieceSource,
}

/// What some bits of a field come from.
#[derive(Clone, Debug)]
pub enum PieceSource {
    /// This assignment to a range.
    Range(Assigned),
    /// A part of what the whole field was given, as in `{a, b}`.
    Whole,
    /// Nothing was put here: it is unset, or still the zeros that the field began with.
    Gap,
}

impl LayoutPiece {
    /// The assignment to a range that it comes from.
    pub fn assignment(&self) -> Option<&Assigned> {
        if let PieceSource::Range(assigned) = &self.source {
            Some(assigned)
        } else {
            None
        }
    }

    /// Its bits, in the direction in which they were assigned.
    pub fn written(&self) -> WrittenRange {
        let ascends = self
            .assignment()
            .and_then(|assigned| assigned.bits.range())
            .is_some_and(|range| range.ascends);
        WrittenRange {
            bits: self.bits,
            ascends: ascends && self.bits.width > 1,
        }
    }
}

impl<'a> Layout<'a> {
    /// None unless the field is of a `bits` type.
    pub fn of(holder: Holder<'a>, field: Name) -> Option<Layout<'a>> {
        let (declared, value) = holder.field(field)?;
        let TypeKind::Bits(width @ 1..) = holder.eval().type_kind(declared.ty) else {
            return None;
        };
        let mut history = holder.history(field);
        history.retain(|assigned| assigned.wins);
        let owners = BitOwners::new(history.iter().map(|assigned| assigned.bits.written()));
        let winners: Vec<_> = (0..width).map(|bit| owners.of(bit)).collect();
        let mut pieces = Vec::new();
        let mut low = 0;
        for stretch in winners.chunk_by(|left, right| left == right) {
            let bits = BitRange {
                low,
                width: stretch.len() as u32,
            };
            match stretch[0] {
                Some(index) => pieces.push(LayoutPiece {
                    bits,
                    source: PieceSource::Range(history[index].clone()),
                }),
                None => pieces.extend(unassigned(value, bits)),
            }
            low += bits.width;
        }
        Some(Layout {
            holder,
            field,
            width,
            value,
            pieces,
        })
    }

    /// Whether there is more to it than one value.
    pub fn is_pieced(&self) -> bool {
        self.pieces.len() > 1 || self.pieces.iter().any(|piece| piece.assignment().is_some())
    }
}

/// The pieces of bits that no range has set.
fn unassigned(value: Val, bits: BitRange) -> Vec<LayoutPiece> {
    let runs = value.runs_in(bits);
    if runs
        .iter()
        .all(|(_, run)| matches!(run, Run::Unset { .. } | Run::Known { bits: 0, .. }))
    {
        return vec![LayoutPiece {
            bits,
            source: PieceSource::Gap,
        }];
    }
    let piece = |stretch: &[(BitRange, Run)]| LayoutPiece {
        bits: BitRange {
            low: stretch[0].0.low,
            width: stretch.iter().map(|(place, _)| place.width).sum(),
        },
        source: if matches!(stretch[0].1, Run::Unset { .. }) {
            PieceSource::Gap
        } else {
            PieceSource::Whole
        },
    };
    runs.chunk_by(|left, right| matches!((left.1, right.1), (Run::Known { .. }, Run::Known { .. })))
        .map(piece)
        .collect()
}
