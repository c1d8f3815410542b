//! `GenericTable` and `SearchIndex`: a row for each def of a class, and functions that look them up.

use td_eval::{Record, Snapshot, TypeKind, Val, View};
use td_sema::Fields;
use td_sema::problem::Spot;

use super::enums::ENUM;
use super::{CheckedTable, Column, FILTER, columns};
use crate::instruction::INSTRUCTION;
use crate::values::refers_to;
use crate::{Problem, Report, Rule, generators};

/// The widest key.
const KEY_BITS: u32 = 64;

/// What the values of a column become.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ColumnSort {
    Text,
    Number {
        width: u32,
    },
    /// An instruction, an intrinsic or a member of an enum.
    Enumerator,
}

pub(super) fn check(snapshot: &Snapshot, report: &mut Report) {
    for record in snapshot.derived_from("GenericTable") {
        td_eval::checkpoint();
        let table = CheckedTable {
            record,
            rule: Rule::SearchableTable,
            refused_by: generators::TABLES,
        };
        report.checked.push(record.id);
        let rows = match rows(table) {
            Ok(rows) => rows,
            Err(problem) => {
                report.problems.push((record.id, *problem));
                continue;
            }
        };
        report.checked.extend(rows.iter().map(|row| row.id));
        let mut sorts = Vec::new();
        for column in columns(record, "Fields") {
            let sort = match sort_of(table, &column, &rows, report) {
                Ok(sort) => sort,
                Err(problem) => {
                    report.problems.push((record.id, *problem));
                    None
                }
            };
            sorts.push((column.name, sort));
        }
        if let Some(problem) =
            key_problem(table, record, ["PrimaryKey", "PrimaryKeyEarlyOut"], &sorts)
        {
            report.problems.push((record.id, problem));
        }
        for index in snapshot.derived_from("SearchIndex") {
            if refers_to(index, "Table", record.id) {
                let problem = key_problem(table, index, ["Key", "EarlyOut"], &sorts);
                report.add(index.id, problem.as_slice());
            }
        }
    }
}

/// The rows that its `FilterClassField` lets in, of which there must be some.
fn rows(table: CheckedTable<'_>) -> Result<Vec<Record<'_>>, Box<Problem>> {
    let mut rows = table.rows()?;
    if let Some(column) = columns(table.record, "FilterClassField").pop() {
        let values = table.values(&column, &rows)?;
        if let Some((row, value)) = rows
            .iter()
            .zip(&values)
            .find(|(_, value)| !matches!(value.view(), View::Bit(_)))
        {
            let message = format!(
                "`{}` must be a `bit` with a value, but is `{value:.40}` in `{}`",
                column.name,
                row.label()
            );
            return Err(table
                .problem(column.spot, message)
                .because(Spot::name_of(*row), "the row")
                .into());
        }
        rows = rows
            .into_iter()
            .zip(values)
            .filter(|(_, value)| value.as_int() == Some(1))
            .map(|(row, _)| row)
            .collect();
    }
    if rows.is_empty() {
        let message = format!(
            "`{}` has no rows: no def of `{}` is in it",
            table.record.label(),
            table.record.text(FILTER)
        );
        return Err(table.problem(Spot::field(FILTER), message).into());
    }
    Ok(rows)
}

/// The enum that `TypeOf_x` names for a column.
fn enum_of<'a>(
    table: CheckedTable<'a>,
    column: &Column,
) -> Result<Option<Record<'a>>, Box<Problem>> {
    let field = format!("TypeOf_{}", column.name);
    let Some(value) = table
        .record
        .get(&field)
        .filter(|value| value.as_str().is_none_or(|name| name != "code"))
    else {
        return Ok(None);
    };
    let named = value
        .as_str()
        .and_then(|name| table.record.eval().record(&name))
        .filter(|def| def.is_a(ENUM));
    let message = format!("`{field}` must be \"code\" or the name of a `{ENUM}`, as a string");
    named
        .map(Some)
        .ok_or_else(|| table.problem(Spot::field(field), message).into())
}

/// None if a row has a problem, which is reported.
fn sort_of<'a>(
    table: CheckedTable<'a>,
    column: &Column,
    rows: &[Record<'a>],
    report: &mut Report,
) -> Result<Option<ColumnSort>, Box<Problem>> {
    let own = table.record.label();
    let members = enum_of(table, column)?.map(|def| def.text(FILTER));
    let values = table.values(column, rows)?;
    let mut sort = None;
    let mut seen = rustc_hash::FxHashSet::default();
    for (&row, value) in rows.iter().zip(values) {
        if seen.contains(&value.value) {
            continue;
        }
        let is_enumerator = |def: Record| {
            members.as_ref().map_or_else(
                || def.is_a(INSTRUCTION) || def.is_a("Intrinsic"),
                |class| def.is_a(class) || def.eval().class(class).is_none(),
            )
        };
        let why = match value.view() {
            _ if !is_complete(value) => format!("has no value, and `{own}` needs one in every row"),
            View::Def(def) if members.is_some() && !is_enumerator(def) => format!(
                "is `{}`, which is no member of the enum that `{own}` names for it",
                def.label()
            ),
            _ if members.is_some() && value.as_record().is_none() => {
                let message = format!(
                    "`{}` is of type `{}`, and a column of an enum holds its defs",
                    column.name,
                    value.eval().type_name(value.ty())
                );
                return Err(table
                    .problem(Spot::field(format!("TypeOf_{}", column.name)), message)
                    .into());
            }
            view => {
                sort = Some(match (view, value.eval().type_kind(value.ty())) {
                    (View::String { .. }, _) => ColumnSort::Text,
                    (View::Bit(_), _) => ColumnSort::Number { width: 1 },
                    (_, TypeKind::Bits(width)) => ColumnSort::Number { width },
                    (View::Def(def), _) if is_enumerator(def) => ColumnSort::Enumerator,
                    _ => return Err(type_problem(table, column, row, value)),
                });
                seen.insert(value.value);
                continue;
            }
        };
        report.problems.push(table.row_problem(row, column, &why));
    }
    Ok(sort)
}

fn is_complete(value: Val) -> bool {
    !matches!(value.view(), View::Unset)
        && value
            .runs()
            .all(|run| matches!(run, td_eval::Run::Known { .. }))
}

fn type_problem(table: CheckedTable, column: &Column, row: Record, value: Val) -> Box<Problem> {
    let advice = match value.view() {
        View::Int(_) => "; declare it as `bits<n>`".to_owned(),
        View::Def(_) => format!("; name its enum in `string TypeOf_{}`", column.name),
        _ => String::new(),
    };
    let message = format!(
        "a table cannot hold `{}`, which is of type `{}`{advice}",
        column.name,
        value.eval().type_name(value.ty())
    );
    let declaration = Spot::field(column.name.clone())
        .only(td_sema::problem::Aspect::Declaration)
        .of(row.def_id());
    table
        .problem(column.spot.clone(), message)
        .about_word(&column.name)
        .because(declaration, "the field")
        .into()
}

/// What is wrong in the key of a table or an index. `fields` are those for the key and for leaving early.
fn key_problem(
    table: CheckedTable,
    holder: Record,
    [field, early]: [&'static str; 2],
    sorts: &[(String, Option<ColumnSort>)],
) -> Option<Problem> {
    let is_primary = holder.id == table.record.id;
    let keys = columns(holder, field);
    if is_primary
        && !keys.is_empty()
        && holder
            .get("PrimaryKeyName")
            .is_some_and(|name| name.as_str().is_none())
    {
        return Some(table.problem(
            Spot::field(field),
            "a table with a `PrimaryKey` needs a `PrimaryKeyName`",
        ));
    }
    keys.iter().enumerate().find_map(|(index, key)| {
        let name = &key.name;
        let Some((_, sort)) = sorts.iter().find(|(column, _)| column == name) else {
            let problem = table
                .problem(
                    key.letters(),
                    format!(
                        "`{name}` is not among the `Fields` of `{}`",
                        table.record.label()
                    ),
                )
                .about_word(name);
            let problem = problem.because(
                Spot::field("Fields").of(table.record.def_id()),
                "its fields",
            );
            return Some(problem.suggesting(
                key.letters(),
                sorts.iter().map(|(column, _)| column.as_str()),
                "",
            ));
        };
        let message = match (*sort)? {
            ColumnSort::Text if is_primary => {
                format!("`{name}` is a string, which only a `SearchIndex` can look up")
            }
            ColumnSort::Text if index == 0 && holder.flag(early) => {
                format!("`{early}` needs a first key that is no string, and `{name}` is one")
            }
            ColumnSort::Number { width } if width > KEY_BITS => {
                format!("`{name}` has {width} bits, and a key has at most {KEY_BITS}")
            }
            _ => return None,
        };
        Some(table.problem(key.spot.clone(), message))
    })
}
