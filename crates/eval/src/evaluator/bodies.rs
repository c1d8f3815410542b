//! The parents and members of a class or def, and the `let`s around it.

use std::sync::Arc;

use super::context::ScopeKind;
use super::{Evaluator, OpenRecord, Opening};
use crate::facts::{FieldOwner, Role, Target};
use crate::hir::{Assignment, ClassRef, Declaration, LetMode, Member, Span};
use crate::machine::Let;
use crate::machine::problem::ErrorFrame;
use crate::machine::records::Draft;
use crate::machine::shapes::FieldSlot;
use crate::machine::symbols::{ClassData, NameTable};
use crate::value::{Type, Value, mask};
use crate::{ClassId, Name};

/// How many of the latest facts about outer `let`s a new one is compared with. A repeat only costs memory.
const RECENT_OUTER_LETS: usize = 64;

/// What a mention of one of the draft's fields refers to.
pub(super) fn field_target(draft: &Draft, field: FieldSlot) -> Target {
    Target::Field(
        field.owner.some().map(ClassId).map_or_else(
            || FieldOwner::Body(draft.origin.def_site()),
            FieldOwner::Class,
        ),
        Name(field.name),
    )
}

impl Evaluator<'_> {
    pub(super) fn record_body(&mut self, parents: &[ClassRef], members: &[Member]) {
        self.scoped(ScopeKind::Record, Vec::new(), |e| {
            for parent in parents.iter() {
                e.parent(parent);
            }
            // If the class has been named already, it must show its parents from here on.
            let own = e
                .record
                .as_ref()
                .and_then(|record| record.class.as_ref())
                .map(|class| class.name);
            if own.is_some_and(|own| e.m.lookup(NameTable::Ancestry, own.0).is_some()) {
                e.publish_class(false);
            }
            if let Some(mut record) = e.record.take() {
                if e.source.damaged {
                    record.draft.shape = e.m.break_shape(record.draft.shape);
                }
                e.apply_lets(&mut record.draft);
                e.record = Some(record);
            }
            for member in members.iter() {
                e.member(member);
            }
        });
    }

    fn parent(&mut self, parent: &ClassRef) -> Option<()> {
        let callee = self.intern(parent.name());
        let own_class = self
            .record
            .as_ref()?
            .class
            .as_ref()
            .map(|open| (open.name.0, open.own_name, open.mask));
        let found = self.find_class(callee);
        let in_cycle = |class: &Arc<ClassData>| {
            own_class.is_some_and(|(own, ..)| callee == own || class.ancestors.contains(&own))
        };
        let Some(class) = found.clone().filter(|class| !in_cycle(class)) else {
            match found {
                Some(_) => {
                    _ = self.fail(
                        parent.name(),
                        "inheritance-cycle",
                        "a class cannot derive from itself",
                    )
                }
                None => self.unknown_callee(parent, NameTable::Class),
            }
            let draft = &mut self.record.as_mut()?.draft;
            draft.shape = self.m.break_shape(draft.shape);
            return None;
        };
        let name = match own_class {
            Some((_, own_name, mask)) => self.var(own_name, Type::STRING, mask),
            None => self.record.as_ref()?.draft.name,
        };
        let mut bindings = self.bind(parent, &class.signature, name, true);
        self.at(parent.name());
        let OpenRecord { draft, class: own } = self.record.as_mut()?;
        self.m.inherit(draft, &class, &mut bindings);
        // To llvm-tblgen a class's own arguments are fields, and their defaults are substituted too.
        for param in own.iter_mut().flat_map(|own| &mut own.params) {
            if self.m.store.mask(param.default) & mask::UNSTABLE != 0 {
                let mut resolver = self.m.resolver(&mut bindings, self.m.current(draft));
                let default = self.m.resolve(param.default, &mut resolver);
                param.default = self.m.for_field(default, param.ty).unwrap_or(Value::POISON);
            }
        }
        Some(())
    }

    pub(super) fn apply_lets(&mut self, draft: &mut Draft) {
        let problems = self.m.problems.len();
        self.m.store.spend(4 * self.context.lets.len());
        for assignment in &self.context.lets {
            let field = self.m.assign(draft, assignment, "inherits");
            if let Some((facts, field)) = self.facts.as_mut().zip(field) {
                let fact = (assignment.field_site, field_target(draft, field));
                if !facts
                    .outer_lets
                    .iter()
                    .rev()
                    .take(RECENT_OUTER_LETS)
                    .any(|known| *known == fact)
                {
                    facts.outer_lets.push(fact);
                }
            }
        }
        self.m
            .blame(problems, || ErrorFrame::Record(draft.origin.clone()));
    }

    pub(super) fn outer_let(&mut self, item: &Assignment) -> Option<Let> {
        let bits = self.bit_numbers(&item.bits);
        let probed = item
            .field
            .filter(|_| self.probe.is_some() && item.bits.is_empty());
        let expected = probed.and_then(|field| self.likely_type(field));
        let value = self.value(&item.value, expected);
        Some(self.assignment(item, item.field?, bits, value))
    }

    /// For completion: the type of this field in the last class that has it.
    fn likely_type(&mut self, field: Span) -> Option<Type> {
        let name = self.intern(field);
        self.m.declared.iter().rev().find_map(|declared| {
            let crate::machine::symbols::Declared::Class(class, _) = declared else {
                return None;
            };
            let layout = &self.m.shapes[class.shape].layout;
            Some(layout.fields[layout.position(name)?].ty)
        })
    }

    /// If the bit range failed, the whole field is set to a failed value.
    fn assignment(
        &mut self,
        item: &Assignment,
        field: Span,
        bits: Option<Vec<u32>>,
        value: Value,
    ) -> Let {
        let field_site = self.site(field);
        let value_site = self.site(item.value.span);
        let value = if bits.is_some() { value } else { Value::POISON };
        if item.mode != LetMode::Replace {
            self.require_version(Span::token(field.start - 1), "let ", 23);
        }
        Let {
            field: self.intern(field),
            mode: item.mode,
            bits: bits.unwrap_or_default(),
            value,
            field_site,
            value_site,
        }
    }

    fn member(&mut self, member: &Member) -> Option<()> {
        match member {
            Member::Field(declaration) => self.field(declaration)?,
            Member::Let(item) => self.body_let(item)?,
            Member::Defvar(defvar) => {
                if let Opening::Local(local) = self.defvar(defvar) {
                    self.context.scopes.last_mut()?.locals.push(local);
                }
            }
            Member::Check(check) => {
                let check = self.check(check);
                self.record.as_mut()?.draft.checks.push(check);
            }
        }
        Some(())
    }

    fn body_let(&mut self, item: &Assignment) -> Option<()> {
        let span = item.field?;
        self.probe_fields(span, None);
        let name = self.intern(span);
        let bits = self.bit_numbers(&item.bits);
        let field = self.own_field(name);
        let expected = match (field, &bits) {
            (Some(field), Some(bits))
                if !bits.is_empty() && self.m.store.width(field.ty).is_some() =>
            {
                self.m.store.bits_type(bits.len() as u32)
            }
            (Some(field), Some(_)) => field.ty,
            _ => Type::NONE,
        };
        let value = self.value(&item.value, Some(expected));
        let assignment = self.assignment(item, span, bits, value);
        let draft = &mut self.record.as_mut()?.draft;
        let field = self.m.assign(draft, &assignment, "has")?;
        let target = field_target(draft, field);
        self.note_name(span, Role::Sets, target);
        Some(())
    }

    /// The name of a field or a template argument, unless it is reserved.
    pub(super) fn declared_name(&mut self, span: Span) -> Option<Value> {
        if self.source.word(span) == "NAME" {
            self.fail(
                span,
                "duplicate-name",
                "`NAME` is reserved for the record's own name",
            );
            return None;
        }
        Some(self.intern(span))
    }

    fn field(&mut self, declaration: &Declaration) -> Option<()> {
        let ty = self.type_of(&declaration.ty);
        let span = declaration.name?;
        let name = self.declared_name(span)?;
        if self.is_local_here(name) {
            self.fail(
                span,
                "duplicate-name",
                format!(
                    "there is already a variable `{}` here",
                    self.source.word(span)
                ),
            );
        }
        self.at(span);
        let blank = self.m.for_field(Value::UNSET, ty)?;
        let OpenRecord { draft, class } = self.record.as_mut()?;
        // Declaring a field again resets it, and keeps its place and its first type.
        let position = self.m.shapes[draft.shape]
            .layout
            .position(name)
            .unwrap_or_else(|| {
                let owner = class.as_ref().map_or(Value::NONE, |class| class.name.0);
                self.m.shapes.extend(
                    &mut draft.shape,
                    FieldSlot {
                        name,
                        ty,
                        owner,
                        loose: declaration.loose,
                    },
                );
                draft.values.push(blank);
                draft.values.len() - 1
            });
        let field = self.m.shapes[draft.shape].layout.fields[position];
        draft.values[position] = self
            .m
            .for_field(blank, field.ty)
            .unwrap_or_else(|| self.m.redeclared(field, ty));
        let target = field_target(draft, field);
        self.note_name(span, Role::Declares, target);

        let written = declaration.value.as_ref()?;
        let value = self.value(written, Some(ty));
        let field_site = self.site(span);
        let value_site = self.site(written.span);
        self.m.assign(
            &mut self.record.as_mut()?.draft,
            &Let {
                field: name,
                mode: LetMode::Replace,
                bits: Vec::new(),
                value,
                field_site,
                value_site,
            },
            "has",
        );
        Some(())
    }
}
