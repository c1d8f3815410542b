//! An `Inst` field cut into what each stretch of it holds, be it `bits` or a dag of variable length.

use std::borrow::Cow;

use td_eval::{BitRange, Record, Run, Val, View};
use td_sema::problem::{Aspect, Spot};

use super::Word;
use crate::instruction::ENCODING_FIELD;
use crate::values::{arguments, operator_name};
use crate::{Problem, Rule, generators};

/// How deep the dags of an encoding may nest.
const DEEPEST: usize = 32;

/// Neighbouring bits of an encoding.
#[derive(Clone)]
pub(super) struct Segment<'a> {
    pub bits: BitRange,
    pub content: SegmentContent<'a>,
}

#[derive(Clone)]
pub(super) enum SegmentContent<'a> {
    Known(u32),
    /// `?`.
    Unset,
    /// Bits of an operand, from bit `from` up.
    Operand {
        name: Cow<'a, str>,
        from: u32,
        source: OperandName,
    },
    /// Something that the generators take for neither a number nor an operand.
    Other,
}

/// How an encoding names an operand.
#[derive(Clone)]
pub(super) enum OperandName {
    /// By a field of that name. One that is declared with `field` needs no operand.
    Field { is_loose: bool },
    /// By a string such as `"$dst.reg"`, which is written here. The name is all of it.
    String(Box<Spot>),
}

/// The segments of a record's encoding, from its lowest bit up. None if it has none, or one that is too wide.
pub(super) fn segments(holder: Record<'_>) -> Option<Result<Vec<Segment<'_>>, Box<Problem>>> {
    let value = holder.get(ENCODING_FIELD)?;
    let mut all = Segments {
        holder,
        list: Vec::new(),
        width: 0,
    };
    match value.view() {
        View::Bits => all.add_bits(value),
        View::Dag(_) => {
            if let Err(problem) =
                all.add_dag(value, &Spot::field(ENCODING_FIELD).of(holder.def_id()))
            {
                return Some(Err(problem));
            }
        }
        _ => return None,
    }
    (all.width <= Word::BITS).then_some(Ok(all.list))
}

struct Segments<'a> {
    holder: Record<'a>,
    list: Vec<Segment<'a>>,
    width: u32,
}

fn refused(spot: &Spot, message: impl Into<String>) -> Result<(), Box<Problem>> {
    Err(Problem::new(Rule::Encoding, generators::ENCODINGS, spot.clone(), message).into())
}

impl<'a> Segments<'a> {
    fn add(&mut self, width: u32, content: SegmentContent<'a>) {
        self.list.push(Segment {
            bits: BitRange {
                low: self.width,
                width,
            },
            content,
        });
        self.width = self.width.saturating_add(width);
    }

    fn add_bits(&mut self, value: Val<'a>) {
        for run in value.runs() {
            let content = match run {
                Run::Known { bits, .. } => SegmentContent::Known(bits),
                Run::Unset { .. } => SegmentContent::Unset,
                Run::Slice { base, start, .. } => self.field(value.eval().val(base), start),
                Run::Single(bit) => self.field(value.eval().val(bit), 0),
            };
            self.add(run.width(), content);
        }
    }

    fn field(&self, base: Val<'a>, from: u32) -> SegmentContent<'a> {
        let eval = base.eval();
        match base.view() {
            View::VarBit(whole, bit) => self.field(eval.val(whole), bit),
            View::Var(name) => {
                let is_loose = self.holder.field(name).is_none_or(|(field, _)| field.loose);
                SegmentContent::Operand {
                    name: eval.text(name),
                    from,
                    source: OperandName::Field { is_loose },
                }
            }
            _ => SegmentContent::Other,
        }
    }

    /// Reads `(ascend …)`, `(descend …)`, `(operand "$x", 3)` or `(slice "$x", 7, 4)`. Any other dag adds nothing.
    fn add_dag(&mut self, value: Val<'a>, spot: &Spot) -> Result<(), Box<Problem>> {
        let Some(dag) = value
            .as_dag()
            .filter(|_| spot.path.len() < DEEPEST && self.width <= Word::BITS)
        else {
            self.width = u32::MAX;
            return Ok(());
        };
        let operator = operator_name(dag);
        let mut parts = arguments(dag, spot);
        let number = |index: usize| u32::try_from(parts.get(index)?.0.as_int()?).ok();
        let bits = match &*operator {
            "ascend" | "descend" => {
                if operator == "descend" {
                    parts.reverse();
                }
                return parts
                    .iter()
                    .try_for_each(|(part, spot)| self.add_part(*part, spot));
            }
            "operand" => number(1).filter(|&width| width > 0).map(|width| (0, width)),
            "slice" => number(1)
                .zip(number(2))
                .map(|(high, low)| (high.min(low), high.abs_diff(low).saturating_add(1))),
            _ => return Ok(()),
        };
        let Some(((from, width), name)) =
            bits.zip(parts.first().and_then(|(name, _)| name.as_str()))
        else {
            let takes = if operator == "slice" {
                "its highest and its lowest bit"
            } else {
                "a number of bits"
            };
            return refused(
                spot,
                format!("`{operator}` takes the name of an operand as a string, and then {takes}"),
            );
        };
        let source = OperandName::String(parts.swap_remove(0).1.only(Aspect::Value).into());
        self.add(width, SegmentContent::Operand { name, from, source });
        Ok(())
    }

    fn add_part(&mut self, part: Val<'a>, spot: &Spot) -> Result<(), Box<Problem>> {
        match part.view() {
            View::Dag(_) => return self.add_dag(part, spot),
            View::Bit(bit) => self.add(1, SegmentContent::Known(bit.into())),
            View::Bits if part.runs().all(|run| matches!(run, Run::Known { .. })) => {
                self.add_bits(part)
            }
            View::Bits => {
                return refused(
                    spot,
                    "in an encoding of variable length, every bit needs a value; take an operand's bits with `operand` or `slice`",
                );
            }
            _ => {
                return refused(
                    spot,
                    format!("`{part:.40}` has no width; write it as bits, as in `0b0101`"),
                );
            }
        }
        Ok(())
    }
}

impl Segment<'_> {
    /// The name of the operand that it has bits of, without a `$`.
    pub fn operand(&self) -> Option<&str> {
        match &self.content {
            SegmentContent::Operand { name, .. } => Some(name.trim_start_matches('$')),
            _ => None,
        }
    }
}
