//! `$builder` where `$_builder` is meant.

use td_eval::{Record, Snapshot};
use td_sema::operands::names_in;
use td_sema::problem::{Spot, TextChange};
use td_sema::{Fields, OrderedSet};

use crate::rule::{Problem, Report, Rule, doubted};

const PARAMETER: &str = "AttrOrTypeParameter";

/// The classes with C++ in which the generators fill in placeholders, each with those fields and placeholders.
const PLACEHOLDERS: [(&str, &[&str], &[&str]); 7] = [
    ("OpBuilder", &["body"], &["builder", "state"]),
    ("AttrOrTypeBuilder", &["body"], &["ctxt", "get"]),
    (
        "InterfaceMethod",
        &["body", "defaultBody"],
        &["op", "type", "attr", "self"],
    ),
    (
        "NativeCodeCall",
        &["expression"],
        &["builder", "self", "loc"],
    ),
    (
        "Attr",
        &["constBuilderCall", "convertFromStorage"],
        &["builder", "self", "ctxt"],
    ),
    ("TypeConstraint", &["builderCall"], &["builder", "ctxt"]),
    (
        PARAMETER,
        &["parser", "printer", "allocator", "comparator"],
        &[
            "parser",
            "printer",
            "self",
            "ctxt",
            "dst",
            "allocator",
            "lhs",
            "rhs",
        ],
    ),
];

/// The placeholders that may be filled in, without their `$_`. Those of a parameter count only in its own
/// fields, since the C++ of the others is mostly given as an argument, whose `field` is not known.
pub fn placeholders(field: Option<&str>) -> OrderedSet<&'static str> {
    let mut all = OrderedSet::default();
    for (class, fields, names) in PLACEHOLDERS {
        if class != PARAMETER || field.is_some_and(|field| fields.contains(&field)) {
            all.extend(names);
        }
    }
    all
}

/// Checks the C++ of builders, methods, constraints and parameters.
pub(super) fn check(snapshot: &Snapshot, report: &mut Report) {
    for (class, fields, placeholders) in PLACEHOLDERS {
        for record in snapshot.derived_from(class) {
            report.add(record.id, &problems(record, fields, placeholders));
        }
    }
    for record in snapshot.derived_from("Constraint") {
        if let Some(test) = record.record_in("predicate") {
            report.add(
                test.id,
                &problems(test, &["predExpr"], &["self", "builder"]),
            );
        }
    }
}

fn problems(record: Record, fields: &[&'static str], placeholders: &[&str]) -> Vec<Problem> {
    let mut problems = Vec::new();
    for &field in fields {
        for (start, name) in names_in(&record.text(field)) {
            if placeholders.contains(&name) {
                problems.push(lost_underscore(
                    Spot::text(field, start..start + name.len()),
                    name,
                ));
            }
        }
    }
    problems
}

/// The problem of a `$name` that should be `$_name`, with that fix.
pub(super) fn lost_underscore(letters: Spot, name: &str) -> Problem {
    let message = format!("nothing is put in for `${name}`; did you mean `$_{name}`?");
    let change = TextChange::Replace(name.to_owned(), format!("_{name}"));
    doubted(Rule::Placeholder, letters.clone(), message)
        .about(name)
        .mended_by(format!("Change to `$_{name}`"), letters, change)
}
