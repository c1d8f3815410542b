//! An instruction's assembly string, operands and encoding.

use td_eval::{Evaluation, Record, RecordKind, Run, TypeKind, Val, Value};
use td_isa::instruction::{Instruction, Operand};
use td_isa::{BitRange, runs_in};
use unicode_width::UnicodeWidthStr;

use crate::doc::{Block, table};

/// The widest that a diagram is drawn, and the most bits that it shows.
const COLUMNS: usize = 80;
const WIDEST: u32 = 512;
/// Longer runs of fixed or unset bits are split, so that a box fits on a line.
const BOX_BITS: u32 = 32;

pub fn instruction(record: Record, instruction: &Instruction) -> Vec<Block> {
    let session: &Evaluation = record.session();
    let operand = |Operand { class, name }: &Operand| -> String {
        format!(
            "{}{}",
            operand_class(session.val(*class)),
            name.as_ref().map(|name| format!(":${name}")).unwrap_or_default()
        )
    };
    let list = |operands: &[Operand]| -> String { operands.iter().map(operand).collect::<Vec<String>>().join(", ") };
    let asm: String =
        instruction.asm_string.map(|asm| session.text(asm).replace('\t', " ").replace('\n', "; ")).unwrap_or_default();
    let rows = [("asm", asm), ("outs", list(&instruction.outs)), ("ins", list(&instruction.ins))].into_iter();
    let rows: Vec<Vec<String>> =
        rows.filter(|row| !row.1.is_empty()).map(|(name, text)| vec![name.into(), text]).collect();
    let encoding: Option<Val> = instruction.encoding.and_then(|name| record.field(name)).map(|(_, value)| value);
    let drawn = encoding.filter(|value| value.runs().any(|run| !matches!(run, Run::Unset { .. })));
    let texts = [table(&rows)].into_iter().chain(drawn.map(|value| diagram(session, value.value)));
    texts.filter(|text| !text.is_empty()).map(Block::Fixed).collect()
}

/// A class used as a value has no name worth showing, so its class and its registers stand for it.
fn operand_class(class: Val) -> String {
    match class.as_record().map(|record| (record, record.kind(), record.parents())) {
        Some((record, RecordKind::Instance, &[parent])) => {
            let inner: String = record.get("RegClass").map_or("…".to_owned(), |registers| format!("{registers:.60}"));
            format!("{}<{inner}>", record.session().text(parent))
        }
        _ => format!("{class:.60}"),
    }
}

/// A row of boxes under their bit numbers, from the highest bit down.
pub fn diagram(session: &Evaluation, bits: Value) -> String {
    let mut lines: Vec<[String; 2]> = Vec::new();
    for (place, label) in boxes(session, session.val(bits)).into_iter().rev() {
        let (high, low): (String, String) = (place.high().to_string(), place.low.to_string());
        let width: usize = label.width().max(if place.width == 1 { low.len() } else { high.len() + low.len() + 1 });
        if lines.last().is_none_or(|[_, line]| line.width() + width + 3 > COLUMNS) {
            lines.push([" ".to_owned(), "|".to_owned()]);
        }
        let numbers: String = if place.width == 1 { low } else { format!("{high}{low:>0$}", width - high.len()) };
        if let Some([above, line]) = lines.last_mut() {
            *above += &format!(" {numbers:^width$}  ");
            *line += &format!(" {label:^width$} |");
        }
    }
    lines.iter().flatten().map(|line| line.trim_end()).collect::<Vec<&str>>().join("\n")
}

/// From the lowest bit up. None for a value that is too wide to draw.
fn boxes(session: &Evaluation, value: Val) -> Vec<(BitRange, String)> {
    let TypeKind::Bits(width @ 1..=WIDEST) = session.type_kind(value.ty()) else { return Vec::new() };
    let split = |(place, run): (BitRange, Run)| -> Vec<(BitRange, String)> {
        let step: u32 = if run.base().is_some() { place.width } else { BOX_BITS };
        let part = |from: u32| -> (BitRange, String) {
            let width: u32 = step.min(place.width - from);
            (BitRange { low: place.low + from, width }, label(session, run.part(from, width)))
        };
        (0..place.width).step_by(step as usize).map(part).collect()
    };
    let runs: Vec<(BitRange, Run)> = runs_in(value, BitRange { low: 0, width }).collect();
    let drawn = |stretch: &[(BitRange, Run)]| -> Vec<(BitRange, String)> {
        match mirrored(stretch) {
            Some(Run::Slice { base, start, len }) => {
                let label: String = format!("{:.40}{{{start}-{}}}", session.val(base), start + len - 1);
                vec![(BitRange { low: stretch[0].0.low, width: len }, label)]
            }
            _ => split(stretch[0]),
        }
    };
    runs.chunk_by(steps_down).flat_map(drawn).collect()
}

/// Whether two neighbouring bits hold neighbouring bits of one value, the other way round.
fn steps_down(lower: &(BitRange, Run), higher: &(BitRange, Run)) -> bool {
    matches!((lower.1, higher.1), (Run::Slice { base, start, len: 1 }, Run::Slice { base: same, start: below, len: 1 })
        if base == same && start == below + 1)
}

/// The slice that these runs hold from its highest bit up, as after `let Inst{0-5} = opcode`.
pub(super) fn mirrored(runs: &[(BitRange, Run)]) -> Option<Run> {
    let [_, .., (_, Run::Slice { base, start, .. })] = *runs else { return None };
    runs.windows(2).all(|pair| steps_down(&pair[0], &pair[1])).then_some(Run::Slice {
        base,
        start,
        len: runs.len() as u32,
    })
}

/// `0110`, `??`, `rd` or `imm{4-1}`.
pub(super) fn label(session: &Evaluation, run: Run) -> String {
    match run {
        Run::Known { bits, len } => format!("{bits:00$b}", len as usize),
        Run::Unset { len } => "?".repeat(len as usize),
        Run::Single(bit) => format!("{:.40}", session.val(bit)),
        Run::Slice { base, len, .. } if session.type_kind(session.val(base).ty()) == TypeKind::Bits(len) => {
            format!("{:.40}", session.val(base))
        }
        Run::Slice { base, start, len } => {
            format!("{:.40}{{{}}}", session.val(base), BitRange { low: start, width: len })
        }
    }
}
