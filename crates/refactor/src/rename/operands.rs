//! The proof that an operand is renamed in all of a record or in none of it, and does not meet another of the new name.

use td_checks::GENERATORS;
use td_diff::{Change, Diff};
use td_eval::{Fold, Record, Val};
use td_sema::Analysis;
use td_sema::operands::names_in;

use super::Rename;
use super::verdict::describe;
use crate::Refused;

// A set of the two names is a `u8` of these bits.
const OLD: u8 = 1;
const NEW: u8 = 2;
const BOTH: u8 = OLD | NEW;
/// The sum of a value has the names in its strings in the lowest bits, and those in its dags this far up.
const IN_DAG: u32 = 2;

/// Which of the two names a record has.
#[derive(PartialEq, Eq)]
struct NamesHeld {
    /// As a `$name` in a value.
    operands: u8,
    /// As a field that is filled from an operand.
    fields: u8,
}

pub(super) fn are_wholly_renamed(
    analysis: &Analysis,
    rename: &Rename,
    diff: &Diff,
) -> Result<(), Refused> {
    let mut old_values = Fold::new(|val: Val, inside| sum(rename, val, inside));
    let mut new_values = Fold::new(|val: Val, inside| sum(rename, val, inside));
    for change in &diff.changes {
        let Change::Renamed(pair) = change else {
            continue;
        };
        let (Some(old), Some(new)) = (pair.old.as_record(), pair.new.as_record()) else {
            continue;
        };
        let before = NamesHeld::of(rename, old, old_values.of_record(old));
        let after = NamesHeld::of(rename, new, new_values.of_record(new));
        // Then only a field, or the operand of a class used as a value, has changed.
        if before.operands & OLD == 0 || (before == after && before.operands != BOTH) {
            continue;
        }
        if before.operands & NEW != 0 {
            return Err(Refused(format!(
                "{} already has an operand `${}`",
                describe(analysis, old),
                rename.new
            )));
        }
        if (after.operands | after.fields) & OLD != 0 {
            let name = &rename.symbol.name;
            return Err(Refused(format!(
                "{} also has `${name}` from a place that cannot be followed",
                describe(analysis, old)
            )));
        }
    }
    Ok(())
}

fn bit_of(rename: &Rename, name: &str) -> u8 {
    if name == rename.symbol.name {
        OLD
    } else if name == rename.new {
        NEW
    } else {
        0
    }
}

fn sum(rename: &Rename, val: Val, inside: u8) -> u8 {
    let mut sum = inside;
    if let Some(text) = val.as_str() {
        for (_, name) in names_in(&text) {
            sum |= bit_of(rename, name);
        }
    } else if let Some(dag) = val.as_dag() {
        for name in dag.parts().filter_map(|(_, name)| name) {
            sum |= bit_of(rename, &name) << IN_DAG;
        }
    } else if val.as_record().is_some() {
        // A class used as a value speaks of its user's operands, unless it has one of that name itself.
        sum = inside & BOTH & !(inside >> IN_DAG);
    }
    sum
}

impl NamesHeld {
    fn of(rename: &Rename, record: Record, sum: u8) -> NamesHeld {
        let mut fields = 0;
        for name in [&rename.symbol.name, rename.new] {
            if let Some(field) = record.eval().name(name)
                && GENERATORS
                    .iter()
                    .any(|generators| generators.fills_from_operand(record, field))
            {
                fields |= bit_of(rename, name);
            }
        }
        NamesHeld {
            operands: (sum | sum >> IN_DAG) & BOTH,
            fields,
        }
    }
}
