//! What a pattern, an alias or a compression does, in a line.

use td_eval::{Record, RecordKind, Val};
use td_sema::Fields;
use td_sema::display::{label, outline};
use td_sema::words::joined;

use crate::values::in_cast;

/// For each kind of def, its fields with what it takes and with what it gives.
const SIDES: [(&str, &str); 3] = [
    ("PatternToMatch", "ResultInstrs"),
    ("AsmString", "ResultInst"),
    ("Input", "Output"),
];

/// The value in a cast such as `(i32 x)`, unless its name would be lost.
fn uncast(val: Val<'_>) -> Option<Val<'_>> {
    let (inner, name) = in_cast(val)?;
    name.is_none().then_some(inner)
}

/// Whether a leaf may stand for more nodes than one, so that the pattern would read wrong without it.
fn matches_a_tree(leaf: Val) -> bool {
    leaf.as_record()
        .is_some_and(|record| record.is_a("ComplexPattern"))
}

/// `(add (shl $rs1, 1), $rs2) -> SH1ADD [HasStdExtZba]`
pub fn gist(record: Record) -> Option<String> {
    let (input, output) = SIDES
        .iter()
        .find_map(|(input, output)| record.get(input).zip(record.get(output)))?;
    let output = output.items().next().unwrap_or(output);
    let output = std::iter::successors(Some(output), |&val| uncast(val)).last()?;
    let made = output.as_dag().map_or(output, |dag| dag.operator());
    let made = match made
        .as_record()
        .filter(|made| made.kind() == RecordKind::Nameless)
    {
        Some(nameless) => format!(
            "{} {}",
            nameless.label(),
            nameless
                .text("AsmString")
                .split_whitespace()
                .next()
                .unwrap_or("")
        ),
        None => outline(made, &uncast, matches_a_tree),
    };
    let mut text = format!("{} -> {made}", outline(input, &uncast, matches_a_tree));
    let predicates: Vec<_> = record
        .records_in("Predicates")
        .map(|own| label(own.def()))
        .collect();
    if !predicates.is_empty() {
        text += &format!(" [{}]", joined(predicates));
    }
    Some(text)
}
