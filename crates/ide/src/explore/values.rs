//! Values in less room than llvm-tblgen gives them.

use td_eval::{Evaluation, Run, Val, View};

/// As llvm-tblgen prints it, but `bits` as `0b101` or `{ 0b01, rd{3-0} }`.
pub fn compact(session: &Evaluation, val: Val) -> String {
    match val.view() {
        View::Bits => bit_runs(session, &val.runs().collect::<Vec<Run>>()),
        _ => val.to_string(),
    }
}

/// Runs from the lowest bit up, written from the highest down.
pub fn bit_runs(session: &Evaluation, runs: &[Run]) -> String {
    let continues = |low: &Run, high: &Run| -> bool {
        match (*low, *high) {
            (Run::Slice { base, start, len }, Run::Slice { base: other, start: next, .. }) => {
                base == other && start + len == next
            }
            (Run::Known { .. }, Run::Known { .. }) | (Run::Unset { .. }, Run::Unset { .. }) => true,
            _ => false,
        }
    };
    let pieces: Vec<String> = runs.chunk_by(continues).rev().map(|stretch| piece(session, stretch)).collect();
    if let [only] = &pieces[..] { only.clone() } else { format!("{{ {} }}", pieces.join(", ")) }
}

fn piece(session: &Evaluation, stretch: &[Run]) -> String {
    let width: u32 = stretch.iter().map(|run| run.width()).sum();
    match stretch[0] {
        Run::Known { .. } => {
            let digits = stretch.iter().rev().map(|&run| match run {
                Run::Known { bits, len } => format!("{bits:0width$b}", width = len as usize),
                _ => String::new(),
            });
            format!("{}{}", if width > 1 { "0b" } else { "" }, digits.collect::<String>())
        }
        Run::Unset { .. } => "?".repeat(width as usize),
        Run::Slice { base, start, .. } if width == 1 => format!("{}{{{start}}}", session.val(base)),
        Run::Slice { base, start, .. } => format!("{}{{{}-{start}}}", session.val(base), start + width - 1),
        Run::Single(bit) => session.val(bit).to_string(),
    }
}

/// For a table: `bits` that are all known as their number.
pub fn cell(session: &Evaluation, val: Val) -> String {
    match super::number(val) {
        Some(number) => number.rsplit(' ').next().unwrap_or_default().to_owned(),
        None => compact(session, val).replace('\n', "\\n"),
    }
}
