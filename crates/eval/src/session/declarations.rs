//! Reading classes, multiclasses, global variables and types.

use bytemuck::TransparentWrapper;
use std::borrow::Cow;
use std::fmt;

use super::remembered::note_untracked_read;
use super::{Evaluation, Field, Holder, Val};
use crate::facts::Template;
use crate::machine::print::Printer;
use crate::machine::shapes::Shape;
use crate::machine::symbols::{ClassData, Declared, NameTable};
use crate::{ClassId, Global, Name, Signature, Type, TypeKind};

/// A class. It displays as `--print-records` prints it.
#[derive(Clone, Copy)]
pub struct Class<'a> {
    eval: &'a Evaluation,
    pub(super) data: &'a ClassData,
    /// Its name, place and arguments.
    pub signature: &'a Signature,
}

impl Evaluation {
    /// The name with this text, if the root has ever seen it.
    pub fn name(&self, text: &str) -> Option<Name> {
        self.m.store.known_string(text).map(Name)
    }

    /// The text of a name.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        self.m.store.text(name.0)
    }

    /// A type as it is written.
    pub fn type_name(&self, ty: Type) -> String {
        self.m.store.type_name(ty)
    }

    /// The top level of a type.
    pub fn type_kind(&self, ty: Type) -> TypeKind {
        self.m.store.type_kind(ty)
    }

    /// How many bits a `bit` or `bits` type has.
    pub fn width_of(&self, ty: Type) -> Option<u32> {
        if ty == Type::BIT {
            Some(1)
        } else {
            self.m.store.width(ty)
        }
    }

    /// The classes of a record type.
    pub fn classes_of(&self, ty: Type) -> &[ClassId] {
        ClassId::wrap_slice(self.m.store.classes(ty))
    }

    fn declared(&self) -> impl Iterator<Item = &Declared> {
        note_untracked_read();
        // A forward declaration is in the list as well as the class that fills it.
        self.m.declared.iter().filter(|&declared| {
            let (table, name) = declared.key();
            self.m
                .peek(table, name)
                .is_some_and(|last| std::ptr::eq(last, declared))
        })
    }

    fn class_handle<'a>(&'a self, data: &'a ClassData) -> Class<'a> {
        Class {
            eval: self,
            data,
            signature: &data.signature,
        }
    }

    /// All classes, in order.
    pub fn classes(&self) -> impl Iterator<Item = Class<'_>> {
        self.declared().filter_map(|declared| match declared {
            Declared::Class(class, _) => Some(self.class_handle(class)),
            _ => None,
        })
    }

    /// All multiclasses, in order.
    pub fn multiclasses(&self) -> impl Iterator<Item = &Signature> {
        self.declared().filter_map(|declared| match declared {
            Declared::Multiclass(multiclass, _) => Some(&multiclass.signature),
            _ => None,
        })
    }

    /// The global `defvar`s and the defsets.
    pub fn globals(&self) -> impl Iterator<Item = &Global> {
        self.declared().filter_map(|declared| {
            if let Declared::Global(global) = declared {
                Some(global)
            } else {
                None
            }
        })
    }

    /// The `deftype`s, each with its type.
    pub fn aliases(&self) -> impl Iterator<Item = (&Global, Type)> {
        self.declared().filter_map(|declared| {
            self.alias(Name(declared.key().1))
                .filter(|_| declared.key().0 == NameTable::Alias)
        })
    }

    /// The class of this name.
    pub fn class(&self, name: &str) -> Option<Class<'_>> {
        let class = self
            .m
            .store
            .known_string(name)
            .and_then(|name| self.class_named(ClassId(name)));
        if class.is_none() {
            note_untracked_read();
        }
        class
    }

    /// The class with this id.
    pub fn class_named(&self, id: ClassId) -> Option<Class<'_>> {
        self.note_read(self.m.known_symbol_cell(NameTable::Class, id.0)?);
        self.m
            .peek_class(id.0)
            .map(|class| self.class_handle(class))
    }

    /// The multiclass of this name.
    pub fn multiclass(&self, name: &str) -> Option<&Signature> {
        self.signature(Template {
            name: self.name(name)?,
            is_multiclass: true,
        })
    }

    /// The global `defvar` or the defset of this name.
    pub fn global(&self, name: Name) -> Option<&Global> {
        if let Declared::Global(global) = self.m.peek(NameTable::Global, name.0)? {
            Some(global)
        } else {
            None
        }
    }

    /// The `deftype` of this name, with its type.
    pub fn alias(&self, name: Name) -> Option<(&Global, Type)> {
        let Declared::Alias(alias) = self.m.peek(NameTable::Alias, name.0)? else {
            return None;
        };
        Some((alias, Type::of_operand(alias.value)))
    }

    /// The name, place and arguments of a class or multiclass.
    pub fn signature(&self, template: Template) -> Option<&Signature> {
        match self.m.peek(
            if template.is_multiclass {
                NameTable::Multiclass
            } else {
                NameTable::Class
            },
            template.name.0,
        )? {
            Declared::Class(class, _) => Some(&class.signature),
            Declared::Multiclass(multiclass, _) => Some(&multiclass.signature),
            _ => None,
        }
    }

    /// If a variable in a value is a template argument or `NAME`, its template and its own name.
    pub fn argument(&self, variable: Name) -> Option<(Template, Name)> {
        let qualified = self.text(variable);
        let (owner, rest) = qualified.split_once(':')?;
        let template = Template {
            name: self.name(owner)?,
            is_multiclass: rest.starts_with(':'),
        };
        Some((template, self.name(rest.trim_start_matches(':'))?))
    }

    pub(super) fn printed(&self, prefix: &str, print: impl FnOnce(&mut Printer)) -> String {
        let mut printer = self.m.printer(usize::MAX);
        printer.text(prefix);
        print(&mut printer);
        String::from_utf8_lossy(&printer.out).into_owned()
    }
}

impl<'a> Class<'a> {
    pub(super) fn shape(self) -> &'a Shape {
        &self.eval.m.shapes[self.data.shape]
    }

    /// The evaluation that it belongs to.
    pub fn eval(self) -> &'a Evaluation {
        self.eval
    }

    /// What finds it again.
    pub fn id(self) -> ClassId {
        ClassId(self.signature.name.0)
    }

    /// Its name.
    pub fn name(self) -> Cow<'a, str> {
        self.eval.text(self.signature.name)
    }

    /// The classes that it names.
    pub fn parents(self) -> &'a [ClassId] {
        ClassId::wrap_slice(&self.shape().parents)
    }

    /// Each parent after its own ancestors. One that is reached twice stands twice.
    pub fn ancestors(self) -> &'a [ClassId] {
        ClassId::wrap_slice(&self.data.ancestors)
    }

    /// Whether it is this class, or derives from it.
    pub fn is_or_derives_from(self, class: ClassId) -> bool {
        self.id() == class || self.ancestors().contains(&class)
    }

    /// Its fields with their values, which may hold its arguments.
    pub fn fields(
        self,
    ) -> impl DoubleEndedIterator<Item = (Field, Val<'a>)> + ExactSizeIterator + Clone {
        Holder::Class(self).fields()
    }

    /// The field of this name.
    pub fn field(self, name: Name) -> Option<(Field, Val<'a>)> {
        Holder::Class(self).field(name)
    }
}

impl fmt::Display for Class<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&crate::Holder::Class(*self).printed_with(|_| None))
    }
}
