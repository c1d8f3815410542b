//! Reading the results: records, values and declarations, as far as the pass has come.

use std::borrow::Cow;
use std::fmt;

use super::Session;
use crate::facts::Template;
use crate::machine::numbering;
use crate::machine::print::Printer;
use crate::machine::records::Finished;
use crate::machine::shapes::Shape;
use crate::machine::symbols::{Declared, Table};
use crate::value::Kind;
use crate::{
    Class, Field, Global, Multiclass, Op, Origin, RecordId, RecordKind, Run, Signature, Type, TypeKind, UnitId, Value,
};

#[derive(Clone, Copy)]
pub struct Record<'a> {
    session: &'a Session,
    pub id: RecordId,
}

/// A value with the session that it belongs to. It displays as llvm-tblgen prints it; a precision,
/// as in `{:.80}`, cuts it short.
#[derive(Clone, Copy)]
pub struct Val<'a> {
    session: &'a Session,
    pub value: Value,
}

#[derive(Clone, Copy)]
pub struct Dag<'a> {
    session: &'a Session,
    words: &'a [Value],
}

/// The top level of a value.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Unset,
    /// An error stands in its place.
    Failed,
    Bit(bool),
    Int(i64),
    String {
        bytes: &'a [u8],
        is_code: bool,
    },
    /// See [`Val::runs`].
    Bits,
    List(&'a [Value]),
    Dag(Dag<'a>),
    Def(Record<'a>),
    /// A field, a loop's variable, or a qualified template argument, by name.
    Var(Value),
    VarBit(Value, u32),
    /// A record and the name of one of its fields.
    Field(Value, Value),
    /// A class's name, then a position or a qualified name and a value for each argument.
    Instance(Value, &'a [Value]),
    Operation(Op, &'a [Value]),
    /// `anonymous_N`, before it becomes a string.
    AnonymousName,
}

impl Session {
    pub fn val(&self, value: Value) -> Val<'_> {
        Val { session: self, value }
    }

    /// The value that stands for a name, if the root has ever seen that text.
    pub fn name(&self, text: &str) -> Option<Value> {
        self.m.store.known_string(text)
    }

    /// The text of a name or a string.
    pub fn text(&self, string: Value) -> Cow<'_, str> {
        self.m.store.text(string)
    }

    pub fn type_name(&self, ty: Type) -> String {
        self.m.store.type_name(ty)
    }

    pub fn type_kind(&self, ty: Type) -> TypeKind {
        self.m.store.type_kind(ty)
    }

    /// The classes of a record type.
    pub fn classes_of(&self, ty: Type) -> &[Value] {
        self.m.store.classes(ty)
    }

    /// Whether a value of type `ty` can be given where a `wanted` is needed.
    pub fn is_convertible(&mut self, ty: Type, wanted: Type) -> bool {
        self.m.is_convertible(ty, wanted)
    }

    pub fn by_id(&self, id: RecordId) -> Record<'_> {
        Record { session: self, id }
    }

    /// In the order in which they were finished.
    pub fn records(&self) -> impl DoubleEndedIterator<Item = Record<'_>> + ExactSizeIterator + Clone {
        self.m.records.order[..self.scratch.map_or(self.m.records.order.len(), |marks| marks.records)]
            .iter()
            .map(|&id| self.by_id(id))
    }

    /// How many anonymous numbers have been given out.
    pub fn anonymous_count(&self) -> u32 {
        self.m.numbering.next
    }

    /// The records that one statement made.
    pub fn records_of(&self, unit: UnitId) -> impl Iterator<Item = Record<'_>> {
        self.memo(unit).into_iter().flat_map(|memo| &memo.records).map(|&id| self.by_id(id))
    }

    /// The record of this name, which may be `anonymous_N`.
    pub fn record(&self, name: &str) -> Option<Record<'_>> {
        let cell: Option<crate::machine::cells::Cell> =
            self.name(name).map(|name| self.m.cells.peek(self.m.store.string_cell(name)));
        if let Some(cell) = cell.filter(|cell| cell.value != 0) {
            return Some(self.by_id(RecordId(cell.index)));
        }
        let draw: Value = self.m.drawn_as(numbering::number_in(name.as_bytes())?)?;
        let names: [Option<Value>; 2] = [Some(draw), self.name(name)];
        self.m.records.order.iter().map(|&id| self.by_id(id)).find(|record| names.contains(&Some(record.data().name)))
    }

    /// The records that derive from a class, in the order in which they were finished.
    pub fn derived(&self, class: &str) -> impl Iterator<Item = Record<'_>> + use<'_> {
        let class: Option<Value> = self.name(class);
        let mut by_shape: Vec<Option<bool>> = Vec::new();
        self.records().filter(move |record| {
            let shape: usize = record.shape_id();
            by_shape.resize(by_shape.len().max(shape + 1), None);
            *by_shape[shape].get_or_insert_with(|| record.ancestors().any(|ancestor| Some(ancestor) == class))
        })
    }

    fn declared(&self) -> impl Iterator<Item = &Declared> {
        // A forward declaration is in the list as well as the class that fills it.
        self.m.declared.iter().filter(|declared| {
            self.m.peek(declared.key().0, declared.key().1).is_some_and(|last| std::ptr::eq(last, *declared))
        })
    }

    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.declared()
            .filter_map(|declared| if let Declared::Class(class, _) = declared { Some(&**class) } else { None })
    }

    pub fn multiclasses(&self) -> impl Iterator<Item = &Multiclass> {
        self.declared().filter_map(|declared| {
            if let Declared::Multiclass(multiclass, _) = declared { Some(&**multiclass) } else { None }
        })
    }

    /// The global `defvar`s and the defsets.
    pub fn globals(&self) -> impl Iterator<Item = &Global> {
        self.declared().filter_map(|declared| if let Declared::Global(global) = declared { Some(global) } else { None })
    }

    /// The `deftype`s, each with its type.
    pub fn aliases(&self) -> impl Iterator<Item = (&Global, Type)> {
        self.declared().filter_map(|declared| {
            if let Declared::Alias(alias) = declared { Some((alias, Type::of_operand(alias.value))) } else { None }
        })
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        self.class_named(self.name(name)?)
    }

    pub fn class_named(&self, name: Value) -> Option<&Class> {
        self.m.peek_class(name).map(|class| &**class)
    }

    pub fn multiclass(&self, name: &str) -> Option<&Multiclass> {
        if let Declared::Multiclass(multiclass, _) = self.m.peek(Table::Multiclass, self.name(name)?)? {
            Some(multiclass)
        } else {
            None
        }
    }

    pub fn global(&self, name: Value) -> Option<&Global> {
        if let Declared::Global(global) = self.m.peek(Table::Global, name)? { Some(global) } else { None }
    }

    pub fn signature(&self, template: Template) -> Option<&Signature> {
        match self.m.peek(if template.is_multiclass { Table::Multiclass } else { Table::Class }, template.name)? {
            Declared::Class(class, _) => Some(&class.signature),
            Declared::Multiclass(multiclass, _) => Some(&multiclass.signature),
            _ => None,
        }
    }

    /// A class's fields with their values, which may hold its arguments.
    pub fn class_fields<'a>(
        &'a self,
        class: &'a Class,
    ) -> impl DoubleEndedIterator<Item = (Field, Val<'a>)> + ExactSizeIterator {
        self.m.shapes[class.shape]
            .layout
            .fields
            .iter()
            .zip(&class.values)
            .map(|(&field, &value)| (field, self.val(value)))
    }

    pub fn class_field(&self, class: &Class, name: Value) -> Option<(Field, Val<'_>)> {
        let layout: &crate::machine::shapes::Layout = &self.m.shapes[class.shape].layout;
        layout.position(name).map(|position| (layout.fields[position], self.val(class.values[position])))
    }

    pub fn class_parents(&self, class: &Class) -> &[Value] {
        &self.m.shapes[class.shape].parents
    }

    /// A class as `--print-records` prints it.
    pub fn print_class(&self, class: &Class) -> String {
        self.printed("class ", |printer| printer.class(class))
    }

    fn printed(&self, prefix: &str, print: impl FnOnce(&mut Printer)) -> String {
        let mut printer: Printer = self.m.printer(usize::MAX);
        printer.text(prefix);
        print(&mut printer);
        String::from_utf8_lossy(&printer.out).into_owned()
    }
}

impl Class {
    /// Each parent after its own ancestors. One that is reached twice stands twice.
    pub fn ancestors(&self) -> &[Value] {
        &self.ancestors
    }
}

impl<'a> Record<'a> {
    fn data(self) -> &'a Finished {
        &self.session.m.records[self.id]
    }

    fn shape(self) -> &'a Shape {
        &self.session.m.shapes[self.data().shape]
    }

    pub fn session(self) -> &'a Session {
        self.session
    }

    pub fn name(self) -> Cow<'a, str> {
        let name: Value = self.data().name;
        if name.is_string() {
            self.session.text(name)
        } else {
            format!("anonymous_{}", self.session.m.number_of(name)).into()
        }
    }

    /// Its name as a value, unless it is anonymous.
    pub fn name_value(self) -> Option<Value> {
        Some(self.data().name).filter(|name| name.is_string())
    }

    pub fn kind(self) -> RecordKind {
        self.data().kind
    }

    /// The value that stands for it in other records.
    pub fn def(self) -> Val<'a> {
        self.session.val(self.data().def)
    }

    pub fn origin(self) -> &'a Origin {
        &self.data().origin
    }

    /// The statement that made it.
    pub fn unit(self) -> UnitId {
        self.data().unit
    }

    /// A small number that is equal only for records with the same fields and parents.
    pub fn shape_id(self) -> usize {
        self.data().shape.0 as usize
    }

    pub fn parents(self) -> &'a [Value] {
        &self.shape().parents
    }

    /// In llvm-tblgen's order: each parent after its own ancestors.
    pub fn ancestors(self) -> impl Iterator<Item = Value> + 'a {
        self.session.m.ancestors(self.parents())
    }

    pub fn is_a(self, class: &str) -> bool {
        self.session.name(class).is_some_and(|class| self.ancestors().any(|ancestor| ancestor == class))
    }

    /// In the order of their declaration.
    pub fn fields(self) -> impl DoubleEndedIterator<Item = (Field, Val<'a>)> + ExactSizeIterator + Clone {
        self.shape()
            .layout
            .fields
            .iter()
            .zip(&self.data().values)
            .map(move |(&field, &value)| (field, self.session.val(value)))
    }

    pub fn field(self, name: Value) -> Option<(Field, Val<'a>)> {
        let position: usize = self.shape().layout.position(name)?;
        Some((self.shape().layout.fields[position], self.session.val(self.data().values[position])))
    }

    pub fn get(self, field: &str) -> Option<Val<'a>> {
        self.field(self.session.name(field)?).map(|(_, value)| value)
    }
}

/// As `--print-records` prints it.
impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.session.printed("def ", |printer| printer.record(self.data())))
    }
}

impl fmt::Display for Val<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.session.m.show_up_to(self.value, f.precision().unwrap_or(usize::MAX)))
    }
}

impl<'a> Val<'a> {
    pub fn view(self) -> View<'a> {
        let (store, value): (&'a crate::value::Store, Value) = (&self.session.m.store, self.value);
        match store.kind(value) {
            Kind::Unset => View::Unset,
            Kind::Poison => View::Failed,
            Kind::Bit => View::Bit(value == Value::TRUE),
            Kind::Int => View::Int(self.as_int().unwrap_or(0)),
            Kind::String => View::String { bytes: store.bytes(value), is_code: value.is_code() },
            Kind::Bits => View::Bits,
            Kind::List => View::List(store.words(value)),
            Kind::Dag => View::Dag(Dag { session: self.session, words: store.words(value) }),
            Kind::Def => self.as_record().map_or(View::Failed, View::Def),
            Kind::Anonymous => View::AnonymousName,
            Kind::Var => View::Var(store.words(value)[0]),
            Kind::VarBit => View::VarBit(store.words(value)[0], store.words(value)[1].index() as u32),
            Kind::Field => View::Field(store.words(value)[0], store.words(value)[1]),
            Kind::Instance => View::Instance(store.words(value)[0], &store.words(value)[1..]),
            Kind::Op => View::Operation(store.node(value).op, store.words(value)),
        }
    }

    pub fn ty(self) -> Type {
        self.session.m.store.type_of(self.value)
    }

    /// Whether nothing in it is still to be worked out.
    pub fn is_concrete(self) -> bool {
        self.session.m.store.is_concrete(self.value)
    }

    /// The number of an `int`, a `bit`, or `bits` that are all known.
    pub fn as_int(self) -> Option<i64> {
        self.session.m.store.as_number(self.value)
    }

    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.value.is_string().then(|| self.session.text(self.value))
    }

    pub fn as_record(self) -> Option<Record<'a>> {
        self.session.m.peek_record(self.value).map(|id| self.session.by_id(id))
    }

    pub fn as_dag(self) -> Option<Dag<'a>> {
        self.session.m.store.of_kind(self.value, Kind::Dag).map(|words| Dag { session: self.session, words })
    }

    /// The elements of a list, and none for any other value.
    pub fn items(self) -> impl DoubleEndedIterator<Item = Val<'a>> + ExactSizeIterator + Clone {
        self.session.m.store.as_list(self.value).unwrap_or_default().iter().map(move |&item| self.session.val(item))
    }

    /// The runs of a `bits` value from its lowest bit up, and none for any other value.
    pub fn runs(self) -> impl DoubleEndedIterator<Item = Run> + 'a {
        (self.session.m.store.kind(self.value) == Kind::Bits)
            .then(|| self.session.m.store.runs(self.value))
            .into_iter()
            .flatten()
    }

    /// The values directly inside it, names included.
    pub fn children(self) -> impl Iterator<Item = Val<'a>> {
        self.session
            .m
            .store
            .children(self.value)
            .into_iter()
            .filter_map(Value::some)
            .map(move |child| self.session.val(child))
    }
}

impl<'a> Dag<'a> {
    pub fn operator(self) -> Val<'a> {
        self.session.val(self.words[0])
    }

    pub fn operator_name(self) -> Option<Cow<'a, str>> {
        self.session.val(self.words[1]).as_str()
    }

    /// Each argument, with its name without the `$`.
    pub fn args(self) -> impl DoubleEndedIterator<Item = (Val<'a>, Option<Cow<'a, str>>)> + ExactSizeIterator + Clone {
        self.words[2..].chunks_exact(2).map(move |arg| (self.session.val(arg[0]), self.session.val(arg[1]).as_str()))
    }
}
