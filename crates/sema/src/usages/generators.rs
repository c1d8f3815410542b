//! How `llvm` and `mlir` add their kinds of use to a search.

use td_eval::facts::Target;
use td_eval::{Class, Location, Name, Record, Snapshot};

use super::{Affixes, CppName, CppScope, Lookup};
use crate::Code;

/// The uses that the language sees as mere text, and that a family of generators looks up itself.
pub trait Generators: Sync {
    /// The strings in which records name a class or a field called `name`.
    fn mentions<'a>(&self, _snapshot: &'a Snapshot, _name: &str) -> Vec<Mention<'a>> {
        Vec::new()
    }

    /// The strings that are taken for the names of records.
    fn lookups(&self, _snapshot: &Snapshot) -> Vec<Lookup> {
        Vec::new()
    }

    /// The places that select one of some records without naming it, as a regular expression does.
    fn selectors(
        &self,
        _snapshot: &Snapshot,
        _is_sought: &dyn Fn(Record) -> bool,
    ) -> Vec<Location> {
        Vec::new()
    }

    /// The places in strings that spell the whole name of a def, as `%sub{name}` does.
    fn quotations(&self, _record: Record) -> Vec<Location> {
        Vec::new()
    }

    /// Whether the generators ask for a class, a def or a field by its name.
    fn asks_for(&self, _snapshot: &Snapshot, _target: Target) -> bool {
        false
    }

    /// The names that C++ has for a record, and those that the code generated for it expects of C++.
    /// They come in an order that does not depend on how anything is named.
    fn cpp_names(&self, _record: Record) -> Vec<CppName> {
        Vec::new()
    }

    /// The names that C++ has for the operand `name` of a record.
    fn cpp_names_of_operand(&self, _record: Record, _name: &str) -> Vec<CppName> {
        Vec::new()
    }

    /// What those names put around the names of defs and operands, and around strings.
    fn affixes(&self) -> Vec<Affixes> {
        Vec::new()
    }

    /// The records that may have a name in C++ which is one of these `stems` between its affixes.
    fn records_with_cpp_stems<'a>(
        &self,
        _snapshot: &'a Snapshot,
        _stems: &[&str],
    ) -> Vec<Record<'a>> {
        Vec::new()
    }

    /// What the C++ in a string of a record is put into. None if it is no C++, or that is not known.
    fn cpp_scope(&self, _record: Record, _string: &str) -> Option<CppScope> {
        None
    }

    /// The symbol that a `$name` is about: `pair` for `pair__1`, if that picks a part of it.
    fn operand_stem<'n>(&self, name: &'n str) -> &'n str {
        name
    }

    /// Whether a string without a `$` that is given to this class is the name of an operand.
    fn takes_operand_name(&self, _class: Class) -> bool {
        false
    }

    /// Whether a field of a record is filled from the operand of the same name.
    fn fills_from_operand(&self, _record: Record, _field: Name) -> bool {
        false
    }

    /// The parts of `region` that keep the operand `name` to themselves.
    fn operand_scopes<'a>(&self, _region: Code<'a>, _name: &str) -> Vec<Code<'a>> {
        Vec::new()
    }

    /// A use of the operand `name` of `scope` in text that cannot be edited with certainty.
    fn hidden_operand_use<'a>(&self, _scope: Code<'a>, _name: &str) -> Option<Code<'a>> {
        None
    }
}

/// A field of a record that holds the name of a class or of a field.
pub struct Mention<'a> {
    /// The record, such as a table.
    pub record: Record<'a>,
    /// The field that has the name, alone or in a list.
    pub field: Name,
    /// What the name stands for.
    pub targets: Vec<Target>,
}
