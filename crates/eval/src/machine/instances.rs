//! Classes used as values. Equal arguments give the same anonymous record, made on first use.

use std::sync::Arc;

use super::Machine;
use super::problem::ErrorFrame;
use super::records::{Draft, RecordKind};
use super::resolve::{Bindings, Current};
use super::symbols::{ClassData, Signature};
use crate::hir::Span;
use crate::limits::{self, Limit};
use crate::value::Value;
use crate::{Site, UnitId};

/// The words after an instance's own, which hold the cells of where it was first written, and of
/// its def, fields and name.
#[derive(Clone, Copy)]
enum InstanceCell {
    Site,
    Def,
}

impl Signature {
    /// Binds each argument to its value in `args`, which are pairs of a position or a qualified
    /// name and a value, or else to its default.
    #[inline]
    pub(crate) fn bind(&self, args: &[Value], bindings: &mut Bindings) {
        let positional = args
            .chunks_exact(2)
            .take_while(|arg| !arg[0].is_string())
            .count();
        for (position, param) in self.params.iter().enumerate() {
            let named = || {
                args[2 * positional..]
                    .chunks_exact(2)
                    .find(|arg| arg[0] == param.qualified.0)
                    .map(|arg| arg[1])
            };
            let given = if position < positional {
                Some(args[2 * position + 1])
            } else {
                named()
            };
            bindings.push(param.qualified.0, self.mask, given.unwrap_or(param.default));
        }
    }
}

impl Machine {
    #[inline]
    fn instance_cell(&mut self, instance: Value, slot: InstanceCell) -> u32 {
        let node = self.store.node(instance);
        let word = (node.start + node.len) as usize + slot as usize;
        if self.store.pool[word] == Value::NONE {
            self.store.pool[word] =
                Value(self.cells.allocate(if matches!(slot, InstanceCell::Def) {
                    3
                } else {
                    1
                }));
        }
        self.store.pool[word].0
    }

    /// Where an instance that still waits for its arguments was first written.
    pub(super) fn first_site(&mut self, pending: Value) -> Site {
        let cell = self.instance_cell(pending, InstanceCell::Site);
        match self.cells.read(cell).value.checked_sub(1) {
            Some(packed) => Site {
                unit: UnitId((packed >> 32) as u32),
                span: Span::token(packed as u32),
            },
            None => self.place,
        }
    }

    /// The def for `instance` if its arguments are `known`, else the instance as it is.
    #[inline]
    pub(crate) fn instance(
        &mut self,
        instance: Value,
        known: bool,
        site: impl FnOnce(&mut Machine) -> Site,
    ) -> Value {
        if instance == Value::POISON {
            return instance;
        }
        let cell = self.instance_cell(
            instance,
            if known {
                InstanceCell::Def
            } else {
                InstanceCell::Site
            },
        );
        let found = self.cells.read(cell).value;
        if found != 0 {
            return if known { Value(found as u32) } else { instance };
        }
        let site = site(self);
        if known {
            return self.instantiate(instance, cell, site);
        }
        self.cells.write(
            cell,
            (u64::from(site.unit.0) << 32 | u64::from(site.span.start)) + 1,
            0,
        );
        instance
    }

    #[inline(never)]
    fn instantiate(&mut self, instance: Value, cell: u32, site: Site) -> Value {
        let Some(class) = self.class(self.store.words(instance)[0]) else {
            return Value::POISON;
        };
        if self.recursion >= limits::RECURSION {
            self.endless_call = Some(site);
            return self.store.exceed(Limit::Recursion);
        }
        let problems = self.problems.len();
        self.recursion += 1;
        let def = crate::deeper(|| self.make_instance(instance, &class, cell, site));
        self.recursion -= 1;
        self.blame(problems, || {
            ErrorFrame::Instance(class.signature.name.0, site)
        });
        def
    }

    fn make_instance(
        &mut self,
        instance: Value,
        class: &Arc<ClassData>,
        cell: u32,
        site: Site,
    ) -> Value {
        let name = self.next_anonymous_name();
        if self.is_reserved(name) {
            return self.name_is_reserved(name);
        }
        let mut draft = Draft::new(name, RecordKind::Instance, site);
        draft.shape = self
            .merge(draft.shape, class.shape, class.signature.name.0)
            .shape;
        draft.values = class.values.clone();
        draft.checks = class.checks.clone();
        let mut bindings = Bindings::default();
        class
            .signature
            .bind(&self.store.words(instance)[1..], &mut bindings);
        let mut resolver = self.resolver(&mut bindings, Current::UNNAMED);
        self.resolve_draft(&mut draft, &mut resolver);
        self.resolve_fields(&mut draft, None);
        self.run_checks(&mut draft);
        if self.store.halted() {
            return Value::POISON;
        }
        let id = self.file(draft, cell, instance);
        self.cells.write(cell + 2, name.0.into(), 0);
        self.records[id].def
    }
}
