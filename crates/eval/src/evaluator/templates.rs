//! `class` and `multiclass`.

use std::sync::Arc;

use super::context::ScopeKind;
use super::{Evaluator, OpenRecord};
use crate::facts::{Role, Target, Template};
use crate::hir::{self, Block, Declaration, Member, Span};
use crate::machine::expand::{BodyEntry, ExpandState};
use crate::machine::problem::ErrorDetail;
use crate::machine::records::{Draft, Link, RecordKind};
use crate::machine::shapes::ShapeId;
use crate::machine::symbols::{ClassData, Declared, Multiclass, NameTable, Param, Signature};
use crate::value::{Type, Value, mask};
use crate::{ClassId, Name};

impl Signature {
    /// The class or multiclass that it is the signature of.
    pub fn template(&self) -> Template {
        Template {
            name: self.name,
            is_multiclass: self.is_multiclass,
        }
    }
}

impl Evaluator<'_> {
    fn signature(&mut self, span: Span, is_multiclass: bool, shifted: bool) -> Signature {
        let name = self.intern(span);
        self.note_name(
            span,
            Role::Declares,
            if is_multiclass {
                Target::Multiclass(Name(name))
            } else {
                Target::Class(ClassId(name))
            },
        );
        let mut signature = Signature {
            name: Name(name),
            site: self.site(span),
            is_multiclass,
            shifted,
            ..Signature::default()
        };
        (signature.mask, signature.broken) =
            (mask::arguments(name, is_multiclass), self.source.damaged);
        signature.own_name = self.qualified(signature.template(), "NAME");
        signature
    }

    fn qualified(&mut self, template: Template, name: &str) -> Value {
        let qualified = [
            &*self.m.store.text(template.name.0),
            if template.is_multiclass { "::" } else { ":" },
            name,
        ]
        .concat();
        self.m.store.name(&qualified)
    }

    /// The signature that template arguments are added to.
    fn open_signature(&mut self) -> Option<&mut Signature> {
        self.record
            .as_mut()
            .and_then(|record| record.class.as_mut())
            .or(self.multiclass.as_mut().map(|open| &mut open.signature))
    }

    fn param(&mut self, declaration: &Declaration) -> Option<()> {
        let ty = self.type_of(&declaration.ty);
        let span = declaration.name?;
        let template = self.open_signature()?.template();
        let name = self.declared_name(span)?;
        self.note_name(span, Role::Declares, Target::Param(template, Name(name)));
        if self.open_signature()?.param(Name(name)).is_some() {
            self.fail(
                span,
                "duplicate-name",
                format!(
                    "there is already a template argument `{}`",
                    self.source.word(span)
                ),
            );
            let signature = self.open_signature()?;
            signature.broken = true;
            signature.shifted = true;
            return None;
        }
        let qualified = self.qualified(template, self.source.word(span));
        let itself = self.var(
            qualified,
            ty,
            mask::arguments(template.name.0, template.is_multiclass),
        );
        self.note_value(span, itself);
        // An argument is not visible in its own default, which may name a def of the same name.
        let value = declaration
            .value
            .as_ref()
            .map_or(Value::UNSET, |written| self.value(written, Some(ty)));
        self.at(declaration
            .value
            .as_ref()
            .map_or(span, |written| written.span));
        self.m.note_misfit(value, ty, name, false);
        let default = self.m.for_field(value, ty);
        let what = || format!("the argument `{}`", self.source.word(span));
        let default = default.unwrap_or_else(|| self.m.wrong_type(&what(), ty, value));
        let param = Param {
            name: Name(name),
            qualified: Name(qualified),
            ty,
            default,
            required: !self.m.is_complete(default),
            site: self.site(span),
        };
        let params = &mut self.open_signature()?.params;
        params.push(param);
        let searched = params.len();
        if !self.m.store.spend(searched) {
            return None;
        }
        Some(())
    }

    fn already_declared(&mut self, span: Span, what: &str, table: NameTable, name: Value) {
        self.at(span);
        self.m.fail_about(
            "duplicate-name",
            format!("there is already {what} `{}`", self.source.word(span)),
            ErrorDetail::Declared(table, name),
        );
    }

    pub(super) fn class(&mut self, class: &hir::Template<Box<[Member]>>) {
        let Some(span) = class.name else { return };
        let signature = self.signature(span, false, class.params_damaged);
        let mut draft = Draft::new(signature.name.0, RecordKind::Named, signature.site);
        let earlier = self.m.class(signature.name.0);
        // A class with nothing in it is a forward declaration.
        self.declares = earlier
            .as_ref()
            .is_none_or(|class| class.shape == ShapeId::EMPTY && class.signature.params.is_empty());
        if !self.declares {
            self.already_declared(span, "a class", NameTable::Class, signature.name.0);
        } else if self.m.alias(signature.name.0).is_some() {
            self.already_declared(span, "a type", NameTable::Alias, signature.name.0);
        }
        draft.checks = earlier
            .map(|class| class.checks.clone())
            .unwrap_or_default();
        self.record = Some(OpenRecord {
            draft,
            class: Some(signature),
        });
        self.scoped(ScopeKind::Record, Vec::new(), |e| {
            for param in class.params.iter() {
                e.param(param);
            }
            e.record_body(&class.parents, &class.body);
        });
        self.publish_class(true);
        self.record = None;
    }

    /// Makes the open class visible as it stands. Its own body can name it before it is finished.
    pub(super) fn publish_class(&mut self, finished: bool) {
        let Some(OpenRecord {
            draft,
            class: Some(signature),
        }) = self.record.as_ref().filter(|_| self.declares)
        else {
            return;
        };
        let shape = self.m.seal(draft.shape);
        let ancestors: Vec<_> = self
            .m
            .ancestors(&self.m.shapes[shape].parents)
            .take(crate::limits::LIST_LENGTH + 1)
            .collect();
        if !self
            .m
            .store
            .afford_list((ancestors.len() + draft.values.len()) as u128)
        {
            return;
        }
        let class = ClassData {
            signature: signature.clone(),
            shape,
            values: draft.values.clone(),
            checks: draft.checks.clone(),
            ancestors,
        };
        let digest = if finished { self.m.digest(&class) } else { 1 };
        if self
            .m
            .declared
            .last()
            .is_some_and(|last| last.site() == class.signature.site)
        {
            self.m.declared.pop();
        }
        self.m.declare(Declared::Class(Arc::new(class), digest));
    }

    pub(super) fn find_class(&mut self, name: Value) -> Option<Arc<ClassData>> {
        if self
            .record
            .as_ref()
            .and_then(|record| record.class.as_ref())
            .is_some_and(|open| open.name == Name(name))
        {
            self.publish_class(false);
        }
        self.m.class(name)
    }

    pub(super) fn find_multiclass(&mut self, name: Value) -> Option<Arc<Multiclass>> {
        match self
            .multiclass
            .as_ref()
            .filter(|open| self.declares && open.signature.name == Name(name))
        {
            Some(open) => Some(Arc::new(Multiclass {
                signature: open.signature.clone(),
                entries: open.entries.clone(),
            })),
            None => self.m.multiclass(name),
        }
    }

    pub(super) fn multiclass(&mut self, multiclass: &hir::Template<Block>) {
        let Some(span) = multiclass.name else { return };
        let signature = self.signature(span, true, multiclass.params_damaged);
        self.declares = self.m.multiclass(signature.name.0).is_none();
        if !self.declares {
            self.already_declared(
                span,
                "a multiclass",
                NameTable::Multiclass,
                signature.name.0,
            );
        }
        let own_name = self.var(signature.own_name, Type::STRING, signature.mask);
        let entries: Vec<_> = signature
            .broken
            .then_some(BodyEntry::Gap(own_name))
            .into_iter()
            .collect();
        self.multiclass = Some(Multiclass { signature, entries });
        self.scoped(ScopeKind::Multiclass, Vec::new(), |e| {
            for param in multiclass.params.iter() {
                e.param(param);
            }
            for parent in &multiclass.parents {
                let mut entries = Vec::new();
                e.expand_multiclass(parent, own_name, Link::Inherited, &mut entries);
                for open in e.multiclass.iter_mut() {
                    open.entries.append(&mut entries);
                }
            }
            e.block(&multiclass.body);
        });
        if let Some(mut multiclass) = self.multiclass.take().filter(|_| self.declares) {
            let mut held = |draft: &mut Draft| {
                self.m.store.budget.record_bytes +=
                    2 * size_of::<BodyEntry>() + size_of_val(&draft.values[..])
            };
            for entry in multiclass.entries.iter_mut() {
                entry.drafts(&mut held);
            }
            multiclass.entries.shrink_to_fit();
            let digest = self.m.digest(&multiclass);
            self.m
                .declare(Declared::Multiclass(Arc::new(multiclass), digest));
        }
    }

    /// Adds the entries of the multiclass that `reference` names to `results`.
    pub(super) fn expand_multiclass(
        &mut self,
        reference: &hir::ClassRef,
        name: Value,
        link: Link,
        results: &mut Vec<BodyEntry>,
    ) {
        let callee = self.intern(reference.name());
        let Some(multiclass) = self.find_multiclass(callee) else {
            self.unknown_callee(reference, NameTable::Multiclass);
            return results.push(BodyEntry::Gap(name));
        };
        let converts = link == Link::Defm || self.m.store.language.converts_parent_arguments;
        let bindings = self.bind(reference, &multiclass.signature, name, converts);
        let is_final = self.multiclass.is_none() && self.loops.is_empty();
        let through = Some((self.site(reference.name()), link));
        self.m.expand(
            &multiclass.entries,
            &mut ExpandState {
                bindings,
                through,
                is_final,
                results: Some(results),
            },
        );
    }
}
