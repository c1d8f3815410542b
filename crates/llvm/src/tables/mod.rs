//! Tables that name classes and fields in strings: searchable tables, their enums, and instruction mappings.

mod enums;
mod mappings;
mod searchable;

use td_eval::{Derived, Record, Snapshot, Val};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;

use crate::{Problem, Report, Rule};

/// The field in which a table names the class of its rows.
pub(crate) const FILTER: &str = "FilterClass";

/// The problems of a root's tables.
pub struct TableProblems(pub Report);

impl crate::CheckedPart for TableProblems {
    const GENERATORS: &[&[&str]] = &[
        crate::generators::TABLES,
        crate::generators::INSTRUCTION_INFO,
    ];

    fn report(&self) -> &Report {
        &self.0
    }
}

impl Derived for TableProblems {
    fn derive(snapshot: &Snapshot) -> TableProblems {
        let mut report = Report::default();
        enums::check(snapshot, &mut report);
        searchable::check(snapshot, &mut report);
        mappings::check(snapshot, &mut report);
        TableProblems(report)
    }
}

/// A table that is being checked, with the kind of its problems.
#[derive(Clone, Copy)]
struct CheckedTable<'a> {
    record: Record<'a>,
    rule: Rule,
    refused_by: &'static [&'static str],
}

/// A string that names a field of the rows.
struct Column {
    name: String,
    spot: Spot,
}

impl Column {
    /// The letters of its name.
    fn letters(&self) -> Spot {
        self.spot.clone().bytes(0..self.name.len())
    }
}

/// The strings in a field, be it one or a list.
fn columns(record: Record, field: &'static str) -> Vec<Column> {
    let whole = record.get(field).map(|value| (value, Spot::field(field)));
    let items = record
        .items(field)
        .enumerate()
        .map(|(index, item)| (item, Spot::field(field).then(Step::Item(index))));
    let column = |(value, spot): (Val, Spot)| {
        Some(Column {
            name: value.as_str()?.into_owned(),
            spot,
        })
    };
    whole.into_iter().chain(items).filter_map(column).collect()
}

impl<'a> CheckedTable<'a> {
    fn problem(self, spot: Spot, message: impl Into<String>) -> Problem {
        Problem::new(self.rule, self.refused_by, spot, message)
    }

    /// The defs of its `FilterClass`.
    fn rows(self) -> Result<Vec<Record<'a>>, Box<Problem>> {
        let eval = self.record.eval();
        let name = self.record.text(FILTER);
        if eval.class(&name).is_some() {
            return Ok(eval.derived_from(&name).collect());
        }
        if name.is_empty() {
            return Err(self
                .problem(
                    Spot::heading(),
                    format!("`{}` needs a `{FILTER}`", self.record.label()),
                )
                .into());
        }
        let letters = Spot::text(FILTER, 0..name.len());
        let classes: Vec<_> = eval.classes().map(|class| class.name()).collect();
        let problem = self
            .problem(letters.clone(), format!("there is no class `{name}`"))
            .about_word(&name);
        Err(problem
            .suggesting(letters, classes.iter().map(AsRef::as_ref), "")
            .into())
    }

    /// A column's value in each row. Every row must have the field.
    fn values(self, column: &Column, rows: &[Record<'a>]) -> Result<Vec<Val<'a>>, Box<Problem>> {
        let name = self.record.eval().name(&column.name);
        let mut values = Vec::new();
        for &row in rows {
            let Some((_, value)) = name.and_then(|name| row.field(name)) else {
                return Err(self.missing_field(row, column).into());
            };
            values.push(value);
        }
        Ok(values)
    }

    fn missing_field(self, row: Record, column: &Column) -> Problem {
        let fields: Vec<_> = row
            .fields()
            .map(|(field, _)| row.eval().text(field.name))
            .collect();
        let message = format!(
            "`{}` is a row of `{}`, but has no field `{}`",
            row.label(),
            self.record.label(),
            column.name
        );
        self.problem(column.letters(), message)
            .about_word(&column.name)
            .because(Spot::name_of(row), "the row")
            .suggesting(column.letters(), fields.iter().map(AsRef::as_ref), "")
    }

    /// The problem of a row whose value in a column is of no use. `why` goes on from the field's name.
    fn row_problem(self, row: Record, column: &Column, why: &str) -> (td_eval::RecordId, Problem) {
        let message = format!("`{}` {why}", column.name);
        let problem = self
            .problem(Spot::field(column.name.clone()), message)
            .about_word(&column.name);
        (
            row.id,
            problem.because(
                column.spot.clone().of(self.record.def_id()),
                format!("`{}` reads it", self.record.label()),
            ),
        )
    }
}
