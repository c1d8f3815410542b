//! `GenericEnum`: an enumerator for each def of a class.

use rustc_hash::FxHashMap;
use td_eval::{Record, Snapshot, Val};
use td_sema::Fields;
use td_sema::problem::Spot;
use td_syntax::preprocess::is_macro_name;

use super::{CheckedTable, Column, columns};
use crate::{Problem, Report, Rule, generators};

pub(super) const ENUM: &str = "GenericEnum";

pub(super) fn check(snapshot: &Snapshot, report: &mut Report) {
    for record in snapshot.derived_from(ENUM) {
        td_eval::checkpoint();
        let table = CheckedTable {
            record,
            rule: Rule::SearchableTable,
            refused_by: generators::TABLES,
        };
        let problem = check_enum(table, report).err();
        report.add(record.id, problem.map(|problem| *problem).as_slice());
    }
}

fn check_enum(table: CheckedTable, report: &mut Report) -> Result<(), Box<Problem>> {
    let rows = table.rows()?;
    let own = table.record.label();
    report.checked.extend(rows.iter().map(|row| row.id));
    if let Some(column) = columns(table.record, "ValueField").pop() {
        for (&row, value) in rows.iter().zip(table.values(&column, &rows)?) {
            if value.as_int().is_none() {
                report.problems.push(table.row_problem(
                    row,
                    &column,
                    &format!("is `{value:.40}`, but `{own}` needs a number"),
                ));
            }
        }
    }
    let Some(column) = columns(table.record, "NameField").pop() else {
        return Ok(());
    };
    let mut seen = FxHashMap::default();
    for (&row, value) in rows.iter().zip(table.values(&column, &rows)?) {
        let Some(name) = value.as_str() else {
            report.problems.push(table.row_problem(
                row,
                &column,
                &format!("is `{value:.40}`, but `{own}` needs a string"),
            ));
            continue;
        };
        let first = *seen.entry(name.clone()).or_insert(row);
        if !is_macro_name(&name) {
            report.problems.push(name_problem(
                table,
                row,
                &column,
                value,
                "which is no C++ identifier",
            ));
        } else if first.id != row.id {
            let (id, problem) = name_problem(table, row, &column, value, "which it has already");
            report
                .problems
                .push((id, problem.because(Spot::name_of(first), "the first")));
        }
    }
    Ok(())
}

/// The generator writes such an enumerator out, and the C++ compiler refuses it.
fn name_problem(
    table: CheckedTable,
    row: Record,
    column: &Column,
    name: Val,
    why: &str,
) -> (td_eval::RecordId, Problem) {
    let advice = CheckedTable {
        rule: Rule::EnumeratorName,
        refused_by: generators::NONE,
        ..table
    };
    advice.row_problem(
        row,
        column,
        &format!(
            "gives `{}` the enumerator {name:.60}, {why}",
            table.record.label()
        ),
    )
}
