//! Looking up and declaring names. Every look-up goes through a cell, and so into the trace.

use std::sync::Arc;

use super::expand::BodyEntry;
use super::records::{PendingCheck, RecordId};
use super::shapes::ShapeId;
use super::{Machine, cells, numbering};
use crate::value::{Type, Value, ValueKind};
use crate::{Name, Site};

/// A template argument.
#[derive(Clone, Debug, Hash)]
pub struct Param {
    /// Its name as it is written.
    pub name: Name,
    /// `Class:name` or `Multiclass::name`.
    pub qualified: Name,
    /// Its type.
    pub ty: Type,
    /// Its value where none is given.
    pub default: Value,
    /// It has no default, or one with a `?` in it.
    pub required: bool,
    /// Its name in the source.
    pub site: Site,
}

/// What a class and a multiclass have in common.
#[derive(Clone, Debug, Default, Hash)]
pub struct Signature {
    /// Its name.
    pub name: Name,
    /// That name in the source.
    pub site: Site,
    /// Its arguments, in order.
    pub params: Vec<Param>,
    /// If not, it is a class.
    pub is_multiclass: bool,
    /// The qualified `NAME`.
    pub(crate) own_name: Value,
    pub(crate) mask: u32,
    /// An error may have cost it arguments, fields or defs.
    pub(crate) broken: bool,
    /// An error may have moved its arguments to other positions.
    pub(crate) shifted: bool,
}

impl Signature {
    /// The place of the argument of this name.
    pub fn position_of(&self, name: Name) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    /// The argument of this name.
    pub fn param(&self, name: Name) -> Option<&Param> {
        self.params.iter().find(|param| param.name == name)
    }
}

#[derive(Debug, Hash)]
pub(crate) struct ClassData {
    pub signature: Signature,
    pub(crate) shape: ShapeId,
    pub(crate) values: Vec<Value>,
    pub(crate) checks: Vec<PendingCheck>,
    /// Each parent after its own ancestors. One that is reached twice stands twice.
    pub(crate) ancestors: Vec<Value>,
}

#[derive(Debug, Hash)]
pub(crate) struct Multiclass {
    pub signature: Signature,
    pub(crate) entries: Vec<BodyEntry>,
}

/// A global `defvar`, a `defset`, or a `deftype` (whose value is its type).
#[derive(Clone, Copy, Debug)]
pub struct Global {
    /// Its name.
    pub name: Name,
    /// Its value.
    pub value: Value,
    /// Its name in the source.
    pub site: Site,
}

/// A declaration, with a digest of all that its users can depend on.
#[derive(Clone, Debug)]
pub(crate) enum Declared {
    Class(Arc<ClassData>, u64),
    Multiclass(Arc<Multiclass>, u64),
    Global(Global),
    Alias(Global),
}

/// Which of the cells of a name is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NameTable {
    Class,
    /// A class's ancestors alone, which is all that a conversion depends on.
    Ancestry,
    Multiclass,
    Global,
    Alias,
}

impl Declared {
    pub(crate) fn key(&self) -> (NameTable, Value) {
        match self {
            Declared::Class(class, _) => (NameTable::Class, class.signature.name.0),
            Declared::Multiclass(multiclass, _) => {
                (NameTable::Multiclass, multiclass.signature.name.0)
            }
            Declared::Global(global) => (NameTable::Global, global.name.0),
            Declared::Alias(alias) => (NameTable::Alias, alias.name.0),
        }
    }

    pub(crate) fn site(&self) -> Site {
        match self {
            Declared::Class(class, _) => class.signature.site,
            Declared::Multiclass(multiclass, _) => multiclass.signature.site,
            Declared::Global(global) | Declared::Alias(global) => global.site,
        }
    }
}

impl Machine {
    fn symbol_cell(&mut self, table: NameTable, name: Value) -> u32 {
        *self
            .symbol_cells
            .entry(name)
            .or_insert_with(|| self.cells.allocate(NameTable::Alias as usize + 1))
            + table as u32
    }

    pub(crate) fn declare(&mut self, declared: Declared) {
        let (table, name) = declared.key();
        let cell = self.symbol_cell(table, name);
        let index = self.declared.len() as u32;
        let value = match &declared {
            Declared::Class(class, digest) => {
                self.cells
                    .write(cell + 1, crate::digest(&class.ancestors), index);
                self.forget_lineages();
                *digest
            }
            Declared::Multiclass(_, digest) => *digest,
            Declared::Global(global) | Declared::Alias(global) => global.value.0.into(),
        };
        self.cells.write(cell, value, index);
        self.declared.push(declared);
    }

    /// A digest for a cell, or just "present" if nothing will be compared.
    pub(crate) fn digest(&self, content: &impl std::hash::Hash) -> u64 {
        if self.cells.tracking {
            crate::digest(content)
        } else {
            1
        }
    }

    pub(crate) fn lookup(&mut self, table: NameTable, name: Value) -> Option<&Declared> {
        let cell = self.symbol_cell(table, name);
        let found = self.cells.read(cell);
        (found.value != 0).then(|| &self.declared[found.index as usize])
    }

    pub(super) fn ancestry_digest(&mut self, class: Value) -> u64 {
        let cell = self.symbol_cell(NameTable::Ancestry, class);
        self.cells.read(cell).value
    }

    /// The cell of a name, if any statement has asked for it.
    pub(crate) fn known_symbol_cell(&self, table: NameTable, name: Value) -> Option<u32> {
        Some(self.symbol_cells.get(&name)? + table as u32)
    }

    /// A look-up for a finished pass, which leaves no trace.
    pub(crate) fn peek(&self, table: NameTable, name: Value) -> Option<&Declared> {
        let found = self.cells.peek(self.known_symbol_cell(table, name)?);
        (found.value != 0).then(|| &self.declared[found.index as usize])
    }

    pub(crate) fn peek_class(&self, name: Value) -> Option<&Arc<ClassData>> {
        if let Declared::Class(class, _) = self.peek(NameTable::Class, name)? {
            Some(class)
        } else {
            None
        }
    }

    pub(crate) fn class(&mut self, name: Value) -> Option<Arc<ClassData>> {
        if let Declared::Class(class, _) = self.lookup(NameTable::Class, name)? {
            Some(class.clone())
        } else {
            None
        }
    }

    pub(crate) fn multiclass(&mut self, name: Value) -> Option<Arc<Multiclass>> {
        if let Declared::Multiclass(multiclass, _) = self.lookup(NameTable::Multiclass, name)? {
            Some(multiclass.clone())
        } else {
            None
        }
    }

    pub(crate) fn global(&mut self, name: Value) -> Option<Value> {
        if let Declared::Global(global) = self.lookup(NameTable::Global, name)? {
            Some(global.value)
        } else {
            None
        }
    }

    pub(crate) fn alias(&mut self, name: Value) -> Option<Type> {
        if let Declared::Alias(alias) = self.lookup(NameTable::Alias, name)? {
            Some(Type::of_operand(alias.value))
        } else {
            None
        }
    }

    /// The first of the two cells for a def of this name: one for the def, one for its fields.
    #[inline]
    pub(super) fn string_cell(&mut self, name: Value) -> u32 {
        if self.store.string_cell(name) == 0 {
            let cell = self.cells.allocate(2);
            self.store.set_string_cell(name, cell);
        }
        self.store.string_cell(name)
    }

    /// The def whose name is this string.
    #[inline]
    pub(crate) fn def(&mut self, name: Value) -> Option<Value> {
        let cell = self.string_cell(name);
        Value(self.cells.read(cell).value as u32)
            .some()
            .or_else(|| self.anonymous_def(name))
    }

    fn anonymous_def(&mut self, name: Value) -> Option<Value> {
        let token = self.anonymous_name_spelled_by(name)?;
        let cell = self.token_cell(token);
        Value(self.cells.read(cell).value as u32)
            .some()
            .or_else(|| {
                // An instance is filed under its arguments, not under its name.
                self.cells.volatile.set(true);
                let numbered_unit = crate::UnitId(self.store.words(token)[0].0);
                let found = self
                    .records
                    .instances_of_unit(numbered_unit)
                    .find(|&id| self.records[id].name == token);
                found.map(|id| self.records[id].def)
            })
    }

    /// The cells under which a new def of this name is filed.
    pub(super) fn cell_for_name(&mut self, name: Value) -> u32 {
        if self.store.kind(name) == ValueKind::Anonymous {
            return self.token_cell(name);
        }
        if numbering::number_in(self.store.bytes(name)).is_some() {
            match self.anonymous_name_spelled_by(name) {
                Some(token) => return self.token_cell(token),
                None => self.cells.write(cells::RESERVED_NAMES, 1, 0),
            }
        }
        self.string_cell(name)
    }

    /// The record that a def stands for. There is none while it is being finished.
    pub(crate) fn peek_record(&self, def: Value) -> Option<RecordId> {
        let found = self
            .cells
            .peek(self.store.of_kind(def, ValueKind::Def)?[0].0);
        (found.value != 0).then_some(RecordId(found.index))
    }

    /// The same, for reading its fields.
    #[inline]
    pub(crate) fn record(&mut self, def: Value) -> Option<RecordId> {
        self.cells
            .read(self.store.of_kind(def, ValueKind::Def)?[0].0 + 1);
        self.peek_record(def)
    }

    /// A def's name as a string.
    pub(crate) fn name_of(&mut self, def: Value) -> Value {
        let [Value(cell), name] = *self.store.words(def) else {
            return Value::POISON;
        };
        let name = name
            .some()
            .unwrap_or_else(|| Value(self.cells.read(cell + 2).value as u32));
        name.some().map_or(Value::POISON, |name| self.spell(name))
    }
}
