//! Reading records, and what records and classes have in common.

use bytemuck::TransparentWrapper;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::remembered::note_untracked_read;
use super::{Class, Evaluation, Val};
use crate::machine::numbering;
use crate::machine::records::Finished;
use crate::machine::shapes::{FieldLayout, FieldSlot, Shape};
use crate::{ClassId, DefId, Name, Origin, RecordId, RecordKind, Type, UnitId, Value, lock};

/// A def, or a class used as a value. It displays as `--print-records` prints it.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    eval: &'a Evaluation,
    /// It holds for this pass only.
    pub id: RecordId,
}

/// A field of a record or a class, without its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// The class that first declared it, unless the def did.
    pub owner: Option<ClassId>,
    /// Declared with `field`: it prints first, and may stay unresolved.
    pub loose: bool,
}

/// What has fields.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    /// Its values may hold its arguments and other fields.
    Class(Class<'a>),
    /// Its values are final.
    Record(Record<'a>),
}

/// A [`Holder`] without its evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HolderId {
    /// A class.
    Class(ClassId),
    /// A record.
    Record(RecordId),
}

impl From<FieldSlot> for Field {
    fn from(slot: FieldSlot) -> Field {
        Field {
            name: Name(slot.name),
            ty: slot.ty,
            owner: slot.owner.some().map(ClassId),
            loose: slot.loose,
        }
    }
}

impl Evaluation {
    /// The record with this id.
    #[inline]
    pub fn by_id(&self, id: RecordId) -> Record<'_> {
        Record { eval: self, id }
    }

    /// The record that a def stands for. There is none while it is being finished.
    pub fn def(&self, def: DefId) -> Option<Record<'_>> {
        self.val(def.0).as_record()
    }

    /// The class or record with this id.
    pub fn holder(&self, id: HolderId) -> Option<Holder<'_>> {
        match id {
            HolderId::Class(class) => self.class_named(class).map(Holder::Class),
            HolderId::Record(record) => Some(Holder::Record(self.by_id(record))),
        }
    }

    /// All records, in the order in which they were finished.
    pub fn records(
        &self,
    ) -> impl DoubleEndedIterator<Item = Record<'_>> + ExactSizeIterator + Clone {
        note_untracked_read();
        let order = &self.m.records.order;
        order[..self.scratch.map_or(order.len(), |marks| marks.records)]
            .iter()
            .map(|&id| self.by_id(id))
    }

    /// The records that a `def` has made, which leaves out classes used as values.
    pub fn defs(&self) -> impl Iterator<Item = Record<'_>> + Clone {
        self.records().filter(|record| !record.is_instance())
    }

    /// How many anonymous numbers have been given out.
    pub fn anonymous_count(&self) -> u32 {
        self.m.numbering.next
    }

    /// The records that one top-level statement made.
    pub fn records_of(&self, unit: UnitId) -> impl Iterator<Item = Record<'_>> {
        self.memo(unit)
            .into_iter()
            .flat_map(|memo| &memo.records)
            .map(|&id| self.by_id(id))
    }

    /// The record of this name, which may be `anonymous_N`.
    pub fn record(&self, name: &str) -> Option<Record<'_>> {
        let string = self.m.store.known_string(name);
        if let Some(cell) = string.map(|string| self.m.store.string_cell(string))
            && self.m.cells.peek(cell).value != 0
        {
            self.note_read(cell + 1);
            return Some(self.by_id(RecordId(self.m.cells.peek(cell).index)));
        }
        note_untracked_read();
        let names = [
            Some(
                self.m
                    .anonymous_name(numbering::number_in(name.as_bytes())?)?,
            ),
            string,
        ];
        self.m
            .records
            .order
            .iter()
            .map(|&id| self.by_id(id))
            .find(|record| names.contains(&Some(record.data().name)))
    }

    /// The records that derive from a class, in the order in which they were finished.
    pub fn derived_from(&self, class: &str) -> impl Iterator<Item = Record<'_>> + use<'_> {
        note_untracked_read();
        let ids = self.class(class).map_or_else(Arc::default, |class| {
            if !self.pass.done {
                return self.ids_derived_from(class.id());
            }
            let mut known = lock(&self.derived.by_class);
            let ids = known
                .entry(class.id())
                .or_insert_with(|| self.ids_derived_from(class.id()));
            ids.clone()
        });
        (0..ids.len()).map(move |position| self.by_id(ids[position]))
    }

    fn ids_derived_from(&self, class: ClassId) -> Arc<[RecordId]> {
        let mut by_shape = Vec::new();
        let derives = |record: &Record| {
            let shape = record.shape_id();
            by_shape.resize(by_shape.len().max(shape + 1), None);
            *by_shape[shape].get_or_insert_with(|| record.derives_from(class))
        };
        self.records()
            .filter(derives)
            .map(|record| record.id)
            .collect()
    }
}

impl<'a> Record<'a> {
    fn data(self) -> &'a Finished {
        &self.eval.m.records[self.id]
    }

    fn shape(self) -> &'a Shape {
        &self.eval.m.shapes[self.eval.m.records.shape(self.id)]
    }

    /// The evaluation that it belongs to.
    pub fn eval(self) -> &'a Evaluation {
        self.eval
    }

    /// Its name, which may be `anonymous_N`.
    pub fn name(self) -> Cow<'a, str> {
        let name = self.data().name;
        if name.is_string() {
            return self.eval.m.store.text(name);
        }
        note_untracked_read();
        format!(
            "{}{}",
            crate::machine::numbering::ANONYMOUS_PREFIX,
            self.eval.m.number_of(name)
        )
        .into()
    }

    /// Its name, unless that is only an anonymous number.
    pub fn name_value(self) -> Option<Name> {
        Some(self.data().name)
            .filter(|name| name.is_string())
            .map(Name)
    }

    /// How it came to be.
    pub fn kind(self) -> RecordKind {
        self.data().kind
    }

    /// Whether it is a class used as a value.
    pub fn is_instance(self) -> bool {
        self.kind() == RecordKind::Instance
    }

    /// For a class used as a value, what it was given, each with its name if it was given by that.
    pub fn arguments(self) -> Vec<(Option<Name>, Val<'a>)> {
        let Some(instance) = self.data().instance.some() else {
            return Vec::new();
        };
        let params = self
            .parents()
            .first()
            .and_then(|&class| self.eval.class_named(class))
            .map_or(&[][..], |class| &class.signature.params);
        let name = |key: Value| {
            params
                .iter()
                .find(|param| param.qualified.0 == key)
                .map(|param| param.name)
        };
        self.eval.m.store.words(instance)[1..]
            .chunks_exact(2)
            .map(|pair| (name(pair[0]), self.eval.val(pair[1])))
            .collect()
    }

    /// The record as a value.
    pub fn as_val(self) -> Val<'a> {
        self.eval.val(self.data().def)
    }

    /// The id that stands for it in facts.
    pub fn def_id(self) -> DefId {
        DefId(self.data().def)
    }

    /// The value that stands for it in other records.
    pub fn def(self) -> Val<'a> {
        self.eval.val(self.data().def)
    }

    /// The def and the defms that it comes from.
    pub fn origin(self) -> &'a Origin {
        &self.data().origin
    }

    /// The top-level statement that made it.
    pub fn unit(self) -> UnitId {
        self.data().unit
    }

    /// A key that orders records as they were made.
    pub fn position(self) -> impl Ord + use<> {
        let earlier = self
            .eval
            .records_of(self.unit())
            .position(|record| record.id == self.id);
        (self.eval.rank(self.unit()), earlier)
    }

    /// A small number that is equal only for records with the same fields and parents.
    #[inline]
    pub fn shape_id(self) -> usize {
        self.eval.m.records.shape(self.id).0 as usize
    }

    /// The names of its fields that are `?` as a whole.
    pub fn unset_fields(self) -> impl Iterator<Item = Name> + 'a {
        let (layout, values) = Holder::Record(self).parts();
        let unset = values
            .iter()
            .zip(&layout.fields)
            .filter(|&(&value, _)| value == Value::UNSET);
        unset.map(|(_, slot)| Name(slot.name))
    }

    /// The classes that it names.
    pub fn parents(self) -> &'a [ClassId] {
        ClassId::wrap_slice(&self.shape().parents)
    }

    /// In llvm-tblgen's order: each parent after its own ancestors.
    pub fn ancestors(self) -> impl Iterator<Item = ClassId> + 'a {
        self.eval.m.ancestors(&self.shape().parents).map(ClassId)
    }

    /// Whether the class is among its ancestors.
    pub fn derives_from(self, class: ClassId) -> bool {
        self.ancestors().any(|ancestor| ancestor == class)
    }

    /// Whether a class of this name is among its ancestors.
    pub fn is_a(self, class: &str) -> bool {
        self.eval
            .m
            .store
            .known_string(class)
            .is_some_and(|class| self.derives_from(ClassId(class)))
    }

    /// Whether it can be given where a record of this type is wanted.
    pub fn fits(self, ty: Type) -> bool {
        self.eval
            .classes_of(ty)
            .iter()
            .all(|&class| self.derives_from(class))
    }

    /// Its fields, in the order of their declaration.
    pub fn fields(
        self,
    ) -> impl DoubleEndedIterator<Item = (Field, Val<'a>)> + ExactSizeIterator + Clone {
        Holder::Record(self).fields()
    }

    /// The field of this name.
    #[inline]
    pub fn field(self, name: Name) -> Option<(Field, Val<'a>)> {
        Holder::Record(self).field(name)
    }

    /// The value of the field of this name.
    pub fn get(self, field: &str) -> Option<Val<'a>> {
        Holder::Record(self).get(field)
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Holder::Record(*self).printed_with(|_| None))
    }
}

impl<'a> Holder<'a> {
    #[inline]
    fn parts(self) -> (&'a FieldLayout, &'a [Value]) {
        match self {
            Holder::Class(class) => (&class.shape().layout, &class.data.values),
            Holder::Record(record) => (&record.shape().layout, &record.data().values),
        }
    }

    /// As llvm-tblgen prints it, with a comment after each field for whose value `remark` has one.
    pub fn printed_with(self, remark: impl Fn(Val) -> Option<String>) -> String {
        let eval = self.eval();
        let remark = |value| remark(eval.val(value));
        match self {
            Holder::Class(class) => {
                eval.printed("class ", |printer| printer.class(class.data, &remark))
            }
            Holder::Record(record) => {
                eval.printed("def ", |printer| printer.record(record.data(), &remark))
            }
        }
    }

    /// The evaluation that it belongs to.
    pub fn eval(self) -> &'a Evaluation {
        match self {
            Holder::Class(class) => class.eval(),
            Holder::Record(record) => record.eval,
        }
    }

    /// What finds it again.
    pub fn id(self) -> HolderId {
        match self {
            Holder::Class(class) => HolderId::Class(class.id()),
            Holder::Record(record) => HolderId::Record(record.id),
        }
    }

    /// Its name.
    pub fn name(self) -> Cow<'a, str> {
        match self {
            Holder::Class(class) => class.name(),
            Holder::Record(record) => record.name(),
        }
    }

    /// The record, unless it is a class.
    pub fn as_record(self) -> Option<Record<'a>> {
        if let Holder::Record(record) = self {
            Some(record)
        } else {
            None
        }
    }

    /// The classes that it names.
    pub fn parents(self) -> &'a [ClassId] {
        match self {
            Holder::Class(class) => class.parents(),
            Holder::Record(record) => record.parents(),
        }
    }

    /// Each parent after its own ancestors.
    pub fn ancestors(self) -> Vec<ClassId> {
        match self {
            Holder::Class(class) => class.ancestors().to_vec(),
            Holder::Record(record) => record.ancestors().collect(),
        }
    }

    /// Its fields, in the order of their declaration.
    pub fn fields(
        self,
    ) -> impl DoubleEndedIterator<Item = (Field, Val<'a>)> + ExactSizeIterator + Clone {
        let (layout, values) = self.parts();
        let eval = self.eval();
        layout
            .fields
            .iter()
            .zip(values)
            .map(move |(&slot, &value)| (slot.into(), eval.val(value)))
    }

    /// The field of this name.
    #[inline]
    pub fn field(self, name: Name) -> Option<(Field, Val<'a>)> {
        let (layout, values) = self.parts();
        let position = layout.position(name.0)?;
        Some((
            layout.fields[position].into(),
            self.eval().val(values[position]),
        ))
    }

    /// The value of the field of this name.
    pub fn get(self, field: &str) -> Option<Val<'a>> {
        self.field(self.eval().name(field)?).map(|(_, value)| value)
    }
}
