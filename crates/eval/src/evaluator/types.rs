//! Types as written, and `deftype`.

use super::Evaluator;
use crate::facts::{Role, Target};
use crate::hir::{Span, TypeKind, TypeRef};
use crate::limits::{self, Limit};
use crate::machine::problem::ErrorDetail;
use crate::machine::symbols::{Declared, Global, NameTable};
use crate::value::Type;
use crate::{ClassId, Name};

impl Evaluator<'_> {
    /// The type, or [`Type::NONE`] after an error.
    pub(super) fn type_of(&mut self, written: &TypeRef) -> Type {
        match &written.kind {
            TypeKind::Missing => Type::NONE,
            TypeKind::Bit => Type::BIT,
            TypeKind::Int => Type::INT,
            TypeKind::String | TypeKind::Code => Type::STRING,
            TypeKind::Dag => Type::DAG,
            &TypeKind::Bits(width) => match u32::try_from(width) {
                Ok(width @ ..=limits::BITS_WIDTH) => self.m.store.bits_type(width),
                _ => {
                    self.fail(
                        written.span,
                        "limit",
                        if width < 0 {
                            "a width cannot be negative".to_owned()
                        } else {
                            Limit::BitsWidth.message()
                        },
                    );
                    Type::NONE
                }
            },
            TypeKind::List(element) => self
                .type_of(element)
                .some()
                .map_or(Type::NONE, |element| self.m.store.list_type(element)),
            TypeKind::Named => self.named_type(written.span),
        }
    }

    fn named_type(&mut self, span: Span) -> Type {
        let name = self.intern(span);
        if let Some(ty) = self.m.alias(name) {
            self.note_name(span, Role::Reads, Target::Alias(Name(name)));
            return ty;
        }
        // Naming a class as a type depends only on its being there, not on its fields.
        if self.m.lookup(NameTable::Ancestry, name).is_some() || self.find_class(name).is_some() {
            self.note_name(span, Role::Reads, Target::Class(ClassId(name)));
            return self.m.store.record_type(&mut [name]);
        }
        self.at(span);
        self.m.fail_about(
            "unknown-name",
            format!("there is no class or type `{}`", self.source.word(span)),
            ErrorDetail::Unknown(NameTable::Class, name),
        );
        Type::NONE
    }

    pub(super) fn deftype(&mut self, span: Option<Span>, written: &TypeRef) {
        let mut ty = self.type_of(written);
        if self.m.store.is_record_type(ty) {
            self.fail(
                written.span,
                "type-mismatch",
                "`deftype` cannot give a class another name",
            );
            ty = Type::NONE;
        }
        let Some(span) = span else { return };
        let name = self.intern(span);
        self.note_name(span, Role::Declares, Target::Alias(Name(name)));
        self.at(span);
        match [NameTable::Alias, NameTable::Class]
            .into_iter()
            .find(|&table| self.m.lookup(table, name).is_some())
        {
            Some(table) => {
                _ = self.m.fail_about(
                    "duplicate-name",
                    format!("there is already a type `{}`", self.source.word(span)),
                    ErrorDetail::Declared(table, name),
                )
            }
            None => self.m.declare(Declared::Alias(Global {
                name: Name(name),
                value: ty.as_operand(),
                site: self.site(span),
            })),
        }
    }
}
