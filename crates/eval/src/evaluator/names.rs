//! What a name means where it stands.

use super::Evaluator;
use super::bodies::field_target;
use super::context::{Local, ScopeKind};
use crate::facts::{CompletionScope, Role, Target};
use crate::hir::{Expr, ExprKind, Span};
use crate::machine::problem::ErrorDetail;
use crate::machine::shapes::FieldSlot;
use crate::machine::symbols::{NameTable, Signature};
use crate::operators::Op;
use crate::value::{Type, Value, mask};
use crate::{ClassId, DefId, Name};

/// Something that a scope declares.
#[derive(Clone, Copy)]
enum InScope {
    Local(Local),
    /// The variable's name, its type, its mask, and what it refers to.
    Variable(Value, Type, u32, Target),
}

impl Evaluator<'_> {
    /// A variable, or a failed value if its type has failed.
    #[inline]
    pub(super) fn var(&mut self, name: Value, ty: Type, mask: u32) -> Value {
        if ty == Type::NONE {
            Value::POISON
        } else {
            self.m.store.var(name, ty, mask)
        }
    }

    #[inline]
    pub(super) fn own_field(&self, name: Value) -> Option<FieldSlot> {
        self.m.shapes[self.record.as_ref()?.draft.shape]
            .layout
            .field(name)
    }

    pub(super) fn is_local_here(&self, name: Value) -> bool {
        self.context
            .scopes
            .last()
            .is_some_and(|scope| scope.locals.iter().any(|local| local.name == name))
    }

    fn in_signature(&self, signature: &Signature, name: Value) -> Option<InScope> {
        let (qualified, ty) = match signature.param(Name(name)) {
            Some(param) => (param.qualified.0, param.ty),
            None => (name == self.m.own_name).then_some((signature.own_name, Type::STRING))?,
        };
        Some(InScope::Variable(
            qualified,
            ty,
            signature.mask,
            Target::Param(signature.template(), Name(name)),
        ))
    }

    /// A field hides a template argument of the same name.
    fn in_record(&self, name: Value) -> Option<InScope> {
        let record = self.record.as_ref()?;
        match self.own_field(name) {
            Some(field) => Some(InScope::Variable(
                name,
                field.ty,
                mask::plain(name),
                field_target(&record.draft, field),
            )),
            None => self.in_signature(record.class.as_ref()?, name),
        }
    }

    fn in_scopes(&self, name: Value) -> Option<InScope> {
        let among = |locals: &[Local]| {
            locals
                .iter()
                .rfind(|local| local.name == name)
                .copied()
                .map(InScope::Local)
        };
        // In an operator's body, the record's names come before the record's own defvars.
        if !self.bound.is_empty()
            && let Some(found) = among(&self.bound).or_else(|| self.in_record(name))
        {
            return Some(found);
        }
        self.context.scopes.iter().rev().find_map(|scope| {
            among(&scope.locals).or_else(|| match scope.kind {
                ScopeKind::Record => self.in_record(name),
                ScopeKind::Multiclass => {
                    self.in_signature(&self.multiclass.as_ref()?.signature, name)
                }
                _ => None,
            })
        })
    }

    fn local(&mut self, name: Value) -> Option<(Value, Target)> {
        Some(match self.in_scopes(name)? {
            InScope::Local(local) => (local.value, Target::Local(local.site)),
            InScope::Variable(variable, ty, mask, target) => (self.var(variable, ty, mask), target),
        })
    }

    fn global(&mut self, name: Value) -> Option<(Value, Target)> {
        if let Some(def) = self.m.def(name) {
            return Some((def, Target::Def(DefId(def))));
        }
        if let Some(value) = self.m.global(name) {
            return Some((value, Target::Global(Name(name))));
        }
        // A def may name itself, which is looked up once it is finished.
        let record = self
            .record
            .as_ref()
            .filter(|record| record.class.is_none() && record.draft.name == name)?;
        let ty = self.m.shapes[record.draft.shape].ty;
        let site = record.draft.origin.site;
        Some((
            self.m.store.operation(Op::Cast, ty, &[name]),
            Target::OwnDef(site),
        ))
    }

    /// A name's value. Where `spelled`, only variables count, and any other name is its own text.
    pub(super) fn name(&mut self, span: Span, expected: Option<Type>, spelled: bool) -> Value {
        if self.probe == Some(span.start) {
            self.note_scope(expected);
        }
        let name = self.intern(span);
        let Some((value, target)) = self
            .local(name)
            .or_else(|| if spelled { None } else { self.global(name) })
        else {
            return if spelled {
                name
            } else {
                self.unknown(span, name)
            };
        };
        self.note_name(span, Role::Reads, target);
        if !matches!(target, Target::Def(_)) {
            self.note_value(span, value);
        }
        value
    }

    #[cold]
    fn unknown(&mut self, span: Span, name: Value) -> Value {
        // It may be a field of a parent that could not be found.
        if self
            .record
            .as_ref()
            .map(|record| self.m.shapes[record.draft.shape].ty)
            .is_some_and(|ty| self.m.is_broken(ty))
        {
            return Value::POISON;
        }
        let word = self.source.word(span);
        self.at(span);
        if self.find_class(name).is_some() {
            self.note_name(span, Role::Reads, Target::Class(ClassId(name)));
            return self.m.fail(
                "wrong-kind",
                format!("`{word}` is a class; write `{word}<...>` for a record of it"),
            );
        }
        let nearby: Vec<_> = self.visible().into_iter().map(|(name, ..)| name).collect();
        let close = crate::spelling::closest(
            word,
            nearby
                .into_iter()
                .map(|name| (self.m.store.bytes(name.0), name)),
        );
        match close {
            Some(close) => {
                let message = format!(
                    "`{word}` is not defined; did you mean `{}`?",
                    self.m.store.text(close.0)
                );
                self.m.fail_about(
                    "unknown-name",
                    message,
                    ErrorDetail::Misspelt(name, Some(close.0)),
                )
            }
            None => self.m.fail_about(
                "unknown-name",
                format!("`{word}` is not defined"),
                ErrorDetail::Unknown(NameTable::Global, name),
            ),
        }
    }

    /// Evaluates an operator's body with its variables, and returns their names too.
    pub(crate) fn with_variables<const N: usize>(
        &mut self,
        variables: [(&Expr, Type); N],
        body: impl FnOnce(&mut Self) -> Value,
    ) -> ([Value; N], Value) {
        let depth = self.bound.len();
        let names = variables.map(|(written, ty)| {
            if !matches!(written.kind, ExprKind::Name) {
                return self.fail(
                    written.span,
                    "operator",
                    "expected a name for the variable here",
                );
            }
            let local = self.variable(written.span, ty);
            let taken = self.own_field(local.name).is_some()
                || self.bound[..depth]
                    .iter()
                    .any(|outer| outer.name == local.name);
            self.bound.push(local);
            match taken {
                true => self.fail(
                    written.span,
                    "duplicate-name",
                    format!(
                        "`{}` is already a field or a variable here",
                        self.source.word(written.span)
                    ),
                ),
                false => local.name,
            }
        });
        let value = body(self);
        self.bound.truncate(depth);
        (names, value)
    }

    fn own_fields(&self) -> impl Iterator<Item = (Name, Type, Target)> {
        let drafts = self.record.iter().map(|record| &record.draft);
        drafts.flat_map(|draft| {
            self.m.shapes[draft.shape]
                .layout
                .fields
                .iter()
                .rev()
                .map(|&field| (Name(field.name), field.ty, field_target(draft, field)))
        })
    }

    fn visible(&self) -> Vec<(Name, Type, Target)> {
        let locals = self.bound.iter().rev().chain(
            self.context
                .scopes
                .iter()
                .rev()
                .flat_map(|scope| &scope.locals),
        );
        let signatures = self
            .record
            .iter()
            .flat_map(|record| &record.class)
            .chain(self.multiclass.iter().map(|open| &open.signature));
        let params = signatures.flat_map(|signature| {
            let named = signature
                .params
                .iter()
                .map(|param| (param.name, param.ty))
                .chain([(Name(self.m.own_name), Type::STRING)]);
            named.map(|(name, ty)| (name, ty, Target::Param(signature.template(), name)))
        });
        let locals = locals.map(|local| {
            (
                Name(local.name),
                self.m.store.type_of(local.value),
                Target::Local(local.site),
            )
        });
        locals.chain(params).chain(self.own_fields()).collect()
    }

    #[cold]
    fn note_scope(&mut self, expected: Option<Type>) {
        self.scope = Some(CompletionScope {
            expected: expected.and_then(Type::some),
            visible: self.visible(),
            ..CompletionScope::default()
        });
        self.m.store.abandon();
    }

    /// At the probe, notes the fields of `record`, or else those of the open record.
    #[inline]
    pub(super) fn probe_fields(&mut self, span: Span, record: Option<Value>) {
        if self.probe == Some(span.start) {
            let visible = match record {
                Some(record) => self
                    .shapes_of(record)
                    .iter()
                    .flat_map(|&shape| &self.m.shapes[shape].layout.fields)
                    .rev()
                    .map(|&field| {
                        (
                            Name(field.name),
                            field.ty,
                            super::suffixes::accessed(record, field),
                        )
                    })
                    .collect(),
                None => self.own_fields().collect(),
            };
            self.scope = Some(CompletionScope {
                expected: None,
                visible,
                ..CompletionScope::default()
            });
            self.m.store.abandon();
        }
    }
}
