//! `InstrMapping`: from one instruction to its relatives, which agree with it in some fields.

use rustc_hash::FxHashMap;
use td_eval::{Snapshot, Val};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;
use td_sema::words::counted;

use super::{CheckedTable, columns};
use crate::{Problem, Report, Rule, generators};

pub(super) fn check(snapshot: &Snapshot, report: &mut Report) {
    for record in snapshot.derived_from("InstrMapping") {
        td_eval::checkpoint();
        let table = CheckedTable {
            record,
            rule: Rule::InstructionMapping,
            refused_by: generators::INSTRUCTION_INFO,
        };
        let problem = check_mapping(table, report).err();
        report.add(record.id, problem.map(|problem| *problem).as_slice());
    }
}

/// A value as the generator compares it with a column's string.
fn text_of(value: Val) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

fn check_mapping(table: CheckedTable, report: &mut Report) -> Result<(), Box<Problem>> {
    let record = table.record;
    let rows = table.rows()?;
    let each = |field| {
        columns(record, field)
            .iter()
            .map(|column| table.values(column, &rows))
            .collect::<Result<Vec<_>, _>>()
    };
    let shared = each("RowFields")?;
    let differing = each("ColFields")?;
    let wanted: Vec<Vec<_>> = record
        .items("ValueCols")
        .map(|column| column.items().map(text_of).collect())
        .collect();
    let key: Vec<_> = record.items("KeyCol").map(text_of).collect();
    if wanted.is_empty() {
        return Err(table
            .problem(
                Spot::field("ValueCols"),
                "`ValueCols` needs at least one column",
            )
            .into());
    }
    if let Some(index) = wanted
        .iter()
        .position(|column| column.len() != differing.len())
    {
        let message = format!(
            "this column has {}, but `ColFields` has {}",
            counted(wanted[index].len(), "value"),
            counted(differing.len(), "field")
        );
        return Err(table
            .problem(Spot::field("ValueCols").then(Step::Item(index)), message)
            .because(Spot::field("ColFields"), "its fields")
            .into());
    }
    let mut texts = FxHashMap::default();
    let mut families = FxHashMap::<Vec<_>, Vec<_>>::default();
    for (index, &row) in rows.iter().enumerate() {
        let column: Vec<_> = differing.iter().map(|values| values[index].value).collect();
        let own = texts.entry(column).or_insert_with(|| {
            let texts: Vec<_> = differing
                .iter()
                .map(|values| text_of(values[index]))
                .collect();
            (
                key.starts_with(&texts),
                wanted.iter().position(|column| *column == texts),
            )
        });
        families
            .entry(shared.iter().map(|values| values[index].value).collect())
            .or_default()
            .push((row, own.0, own.1));
    }
    report.checked.extend(rows.iter().map(|row| row.id));
    for family in families.values() {
        let Some(&(from, ..)) = family.iter().find(|(_, is_key, _)| *is_key) else {
            continue;
        };
        let mut first_in = FxHashMap::default();
        for &(row, _, column) in family {
            let Some(column) = column else { continue };
            let first = *first_in.entry(column).or_insert(row);
            if first.id != row.id {
                let message = format!(
                    "`{}` would map `{}` both to `{}` and to `{}`: the two agree in all its `RowFields` and `ColFields`",
                    record.label(),
                    from.label(),
                    first.label(),
                    row.label()
                );
                let problem = table
                    .problem(Spot::heading(), message)
                    .about_word(&record.label())
                    .because(Spot::name_of(first), "the other");
                report.problems.push((
                    row.id,
                    problem.because(Spot::field("RowFields").of(record.def_id()), "the mapping"),
                ));
            }
        }
    }
    Ok(())
}
