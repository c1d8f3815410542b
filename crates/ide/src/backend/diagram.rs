//! An instruction's assembly string, operands and encoding.

use td_eval::{BitRange, Evaluation, Run, TypeKind, Val};
use td_llvm::instruction::{Instruction, Operand, OperandList};
use td_sema::display::{Style, VARIABLE_WIDTH, bit_runs, label_within};
use td_sema::words::joined;
use unicode_width::UnicodeWidthStr;

use crate::doc::{Block, table};

/// The widest that a diagram is drawn, and the most bits that it shows.
const COLUMNS: usize = 80;
const MOST_BITS: u32 = 512;
/// Longer runs of fixed or unset bits are split, so that a box fits on a line.
const BOX_BITS: u32 = 32;
const OPERAND_WIDTH: usize = 60;

/// The rows for the assembly string and the operands.
pub(super) fn instruction_rows(instruction: Instruction) -> Vec<Vec<String>> {
    let text = instruction
        .asm_string()
        .unwrap_or_default()
        .replace('\t', " ")
        .replace('\n', "; ");
    let mut rows = vec![vec!["asm".to_owned(), text]];
    let operands = instruction.operands();
    for list in OperandList::ALL {
        rows.push(vec![
            list.operator().to_owned(),
            joined(
                operands
                    .iter()
                    .filter(|operand| operand.list == list)
                    .map(operand),
            ),
        ]);
    }
    rows.retain(|row| !row[1].is_empty());
    rows
}

/// The diagram of an instruction's `Size` bytes. None if no bit is set.
pub(super) fn encoding(instruction: Instruction) -> Option<String> {
    let bits = instruction
        .encoding()
        .filter(|bits| bits.runs().any(|run| !matches!(run, Run::Unset { .. })))?;
    let width = match td_llvm::instruction::size_in_bytes(instruction.0) {
        0 => u32::MAX,
        bytes => bytes.saturating_mul(8),
    };
    Some(diagram_of(bits, width)).filter(|text| !text.is_empty())
}

/// A table of the assembly string and the operands, and a diagram of the encoding.
pub fn instruction(instruction: Instruction) -> Vec<Block> {
    let texts = [table(&instruction_rows(instruction))]
        .into_iter()
        .chain(encoding(instruction));
    texts
        .filter(|text| !text.is_empty())
        .map(Block::Fixed)
        .collect()
}

/// `GPR:$dst`.
fn operand(operand: &Operand) -> String {
    let mut text = label_within(operand.class(), OPERAND_WIDTH);
    if let Some(name) = &operand.name {
        text += &format!(":${name}");
    }
    text
}

/// A row of boxes under their bit numbers, from the highest bit down.
pub fn diagram(bits: Val) -> String {
    diagram_of(bits, u32::MAX)
}

/// The same for at most this many of the lowest bits.
fn diagram_of(bits: Val, most: u32) -> String {
    let mut lines: Vec<[String; 2]> = Vec::new();
    for (place, label) in boxes(bits, most).into_iter().rev() {
        let high = place.high().to_string();
        let low = place.low.to_string();
        let width = label.width().max(if place.width == 1 {
            low.len()
        } else {
            high.len() + low.len() + 1
        });
        if lines
            .last()
            .is_none_or(|[_, line]| line.width() + width + 3 > COLUMNS)
        {
            lines.push([" ".to_owned(), "|".to_owned()]);
        }
        let numbers = if place.width == 1 {
            low
        } else {
            format!("{high}{low:>0$}", width - high.len())
        };
        if let Some([above, line]) = lines.last_mut() {
            *above += &format!(" {numbers:^width$}  ");
            *line += &format!(" {label:^width$} |");
        }
    }
    lines
        .iter()
        .flatten()
        .map(|line| line.trim_end())
        .collect::<Vec<_>>()
        .join("\n")
}

/// The boxes from the lowest bit up. There are none for a value that is too wide to draw.
fn boxes(bits: Val, most: u32) -> Vec<(BitRange, String)> {
    let eval = bits.eval();
    let TypeKind::Bits(width @ 1..=MOST_BITS) = eval.type_kind(bits.ty()) else {
        return Vec::new();
    };
    let mut boxes = Vec::new();
    for stretch in bits
        .runs_in(BitRange {
            low: 0,
            width: width.min(most),
        })
        .chunk_by(steps_down)
    {
        let (place, run) = stretch[0];
        if let Some(Run::Slice { base, start, len }) = mirrored(stretch) {
            boxes.push((
                BitRange {
                    low: place.low,
                    width: len,
                },
                format!(
                    "{:.VARIABLE_WIDTH$}{{{start}-{}}}",
                    eval.val(base),
                    start + len - 1
                ),
            ));
            continue;
        }
        let step = if run.base().is_some() {
            place.width
        } else {
            BOX_BITS
        };
        for from in (0..place.width).step_by(step as usize) {
            let width = step.min(place.width - from);
            boxes.push((
                BitRange {
                    low: place.low + from,
                    width,
                },
                label(eval, run.part(from, width)),
            ));
        }
    }
    boxes
}

/// Whether two neighbouring bits hold neighbouring bits of one value, the other way round.
fn steps_down(lower: &(BitRange, Run), higher: &(BitRange, Run)) -> bool {
    matches!((lower.1, higher.1), (Run::Slice { base, start, len: 1 }, Run::Slice { base: same, start: below, len: 1 })
        if base == same && start == below + 1)
}

/// The slice that these runs hold from its highest bit up, as after `let Inst{0-5} = opcode`.
pub(super) fn mirrored(runs: &[(BitRange, Run)]) -> Option<Run> {
    let [_, .., (_, Run::Slice { base, start, .. })] = *runs else {
        return None;
    };
    runs.windows(2)
        .all(|pair| steps_down(&pair[0], &pair[1]))
        .then_some(Run::Slice {
            base,
            start,
            len: runs.len() as u32,
        })
}

/// `0110`, `??`, `rd` or `imm{4-1}`.
pub(super) fn label(eval: &Evaluation, run: Run) -> String {
    bit_runs(eval, &[run], Style::Boxed)
}
