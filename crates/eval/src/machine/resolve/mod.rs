//! Substitution: putting values in for variables, and folding what that makes known.

mod bindings;
mod operations;

use smallvec::SmallVec;

pub(crate) use self::bindings::Bindings;
use self::bindings::BoundValue;
use super::Machine;
use super::shapes::FieldLayout;
use crate::limits::{self, Limit};
use crate::value::bits::{BitsBuilder, Run};
use crate::value::{Type, Value, ValueKind, ValueNode, mask};

/// The record that a value is being worked out for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Current {
    pub name: Value,
    pub ty: Type,
}

impl Current {
    pub(crate) const NONE: Current = Current {
        name: Value::NONE,
        ty: Type::NONE,
    };
    /// Some record, but none that can be named.
    pub(crate) const UNNAMED: Current = Current {
        name: Value::UNSET,
        ty: Type::RECORD,
    };
}

const WAITING: Value = Value::NONE;
const BUSY: Value = Value(u32::MAX);

/// The fields of a record that is being finished, as values for each other.
pub(super) struct FinishingFields<'a> {
    pub layout: &'a FieldLayout,
    pub values: &'a mut [Value],
    /// For each field, what a mention of it stands for.
    pub states: &'a mut [Value],
    /// A nameless def's first name, and the one that it got because that was taken.
    pub renamed: Option<(Value, Value)>,
}

pub(super) enum Env<'a> {
    Bindings(&'a mut Bindings),
    Fields(FinishingFields<'a>),
}

#[derive(Clone, Copy)]
struct ResolveMode {
    mask: u32,
    stamp: u32,
    /// Nothing more will be learnt, so that a missing def is missing for good.
    is_final: bool,
    /// A bit whose source is unset stays a reference to that source.
    keeps_unset: bool,
    first_shadow: u32,
}

/// No variable was left standing.
const RESOLVED: u32 = u32::MAX;

pub(crate) struct Resolver<'a> {
    pub(super) env: Env<'a>,
    pub current: Current,
    mode: ResolveMode,
    base: ResolveMode,
    /// The stamp for the arguments of instances, which are never final.
    argument_stamp: u32,
    /// Variables of enclosing operators, which hide the environment's.
    shadows: SmallVec<[Value; 4]>,
    /// Of the variables left standing, the outermost: 0 if free, else 1 + its place in `shadows`.
    unresolved: u32,
    /// How often a value was needed while it was being worked out.
    cycles: u32,
}

impl Machine {
    /// Stamps are even: the low bit of a node's says that a variable was left standing.
    fn new_stamp(&mut self) -> u32 {
        if self.last_stamp >= u32::MAX - 3 {
            for node in self.store.nodes.iter_mut() {
                node.stamp = 0;
            }
            self.last_stamp = 0;
        }
        self.last_stamp += 2;
        self.last_stamp
    }

    #[inline]
    pub(crate) fn resolver<'a>(
        &mut self,
        bindings: &'a mut Bindings,
        current: Current,
    ) -> Resolver<'a> {
        if bindings.stamp == 0 {
            bindings.stamp = self.new_stamp();
        }
        let mode = ResolveMode {
            mask: bindings.mask | mask::UNSTABLE,
            stamp: bindings.stamp,
            is_final: false,
            keeps_unset: false,
            first_shadow: 0,
        };
        Resolver::new(Env::Bindings(bindings), current, mode, mode.stamp)
    }

    /// One last substitution outside any record.
    pub(crate) fn settle(&mut self, value: Value, bindings: &mut Bindings) -> Value {
        let mode = self.final_mode(bindings.mask, false);
        let argument_stamp = self.new_stamp();
        self.resolve(
            value,
            &mut Resolver::new(Env::Bindings(bindings), Current::NONE, mode, argument_stamp),
        )
    }

    pub(super) fn field_resolver<'a>(
        &mut self,
        fields: FinishingFields<'a>,
        current: Current,
    ) -> Resolver<'a> {
        let mode = self.final_mode(mask::PLAIN, true);
        Resolver::new(Env::Fields(fields), current, mode, self.new_stamp())
    }

    fn final_mode(&mut self, variables: u32, keeps_unset: bool) -> ResolveMode {
        let mask = variables | mask::ANONYMOUS | mask::PENDING | mask::UNSTABLE;
        ResolveMode {
            mask,
            stamp: self.new_stamp(),
            is_final: true,
            keeps_unset,
            first_shadow: 0,
        }
    }

    /// `body` with values for plain variables, as an operator applies it to one element.
    pub(crate) fn substitute(
        &mut self,
        body: Value,
        values: &[(Value, Value)],
        current: Current,
    ) -> Value {
        let mut bindings = Bindings::default();
        // Of two variables with one name, the later counts.
        for (_, &(name, value)) in values
            .iter()
            .enumerate()
            .filter(|&(at, own)| values[at + 1..].iter().all(|later| later.0 != own.0))
        {
            bindings.push(name, mask::plain(name), value);
        }
        let mut resolver = self.resolver(&mut bindings, current);
        self.resolve(body, &mut resolver)
    }

    #[inline(always)]
    pub(crate) fn resolve(&mut self, value: Value, r: &mut Resolver) -> Value {
        if !value.is_open() {
            return value;
        }
        let node = self.store.node(value);
        if node.mask & r.mode.mask == 0 {
            if node.mask & mask::VARIABLES != 0 {
                r.unresolved = 0;
            }
            return value;
        }
        if node.stamp & !1 == r.mode.stamp {
            if node.stamp & 1 == 1 {
                r.unresolved = 0;
            }
            return node.memo;
        }
        self.visit(value, r)
    }

    fn visit(&mut self, value: Value, r: &mut Resolver) -> Value {
        let outer = std::mem::replace(&mut r.unresolved, RESOLVED);
        let cycles = r.cycles;
        self.nesting += 1;
        let result = if self.nesting.is_multiple_of(32) {
            self.rebuild_deep(value, r)
        } else {
            self.rebuild(value, r)
        };
        self.nesting -= 1;
        if r.cycles == cycles && matches!(r.unresolved, 0 | RESOLVED) {
            let node = &mut self.store.nodes[value.index()];
            node.stamp = r.mode.stamp | u32::from(r.unresolved == 0);
            node.memo = result;
        }
        r.unresolved = r.unresolved.min(outer);
        result
    }

    #[cold]
    fn rebuild_deep(&mut self, value: Value, r: &mut Resolver) -> Value {
        if self.nesting > u32::from(limits::VALUE_DEPTH) + 8 * self.recursion {
            return self.store.exceed(Limit::ValueDepth);
        }
        crate::deeper(|| self.rebuild(value, r))
    }

    fn rebuild(&mut self, value: Value, r: &mut Resolver) -> Value {
        let node = *self.store.node(value);
        if !self.store.spend(4 + node.len as usize) {
            return Value::POISON;
        }
        let word =
            |machine: &Machine, index: usize| machine.store.pool[node.start as usize + index];
        match node.kind {
            ValueKind::Var => self.variable(word(self, 0), r).unwrap_or(value),
            ValueKind::Op => self.resolve_operation(value, &node, r),
            ValueKind::Bits => self.resolve_bits(value, &node, r),
            ValueKind::Field => match self.resolve(word(self, 0), r) {
                record if record == word(self, 0) => value,
                record => self.access(record, word(self, 1), node.ty),
            },
            ValueKind::VarBit => match self.resolve(word(self, 0), r) {
                bits if bits == word(self, 0) => value,
                bits => self.store.bit_of(bits, word(self, 1).index() as u32),
            },
            ValueKind::List | ValueKind::Dag => self.resolve_items(value, &node, r),
            ValueKind::Instance => self.resolve_instance(value, r),
            ValueKind::Anonymous => self.resolve_anonymous_name(value, r),
            _ => value,
        }
    }

    #[inline]
    fn resolve_all(&mut self, words: &mut [Value], r: &mut Resolver) -> bool {
        let mut changed = false;
        for word in words {
            let old = *word;
            *word = self.resolve(old, r);
            changed |= *word != old;
        }
        changed
    }

    #[inline(never)]
    fn resolve_items(&mut self, value: Value, node: &ValueNode, r: &mut Resolver) -> Value {
        let mut words: SmallVec<[Value; 24]> = SmallVec::from_slice(self.store.words(value));
        // A dag's arguments come before its operator.
        let (last, first) = words.split_at_mut(usize::from(node.kind == ValueKind::Dag));
        if self.resolve_all(first, r) | self.resolve_all(last, r) {
            self.store.compound(node.kind, node.ty, &words)
        } else {
            value
        }
    }

    fn resolve_anonymous_name(&mut self, anonymous: Value, r: &mut Resolver) -> Value {
        if let Env::Fields(FinishingFields {
            renamed: Some((old, new)),
            ..
        }) = r.env
            && old == anonymous
        {
            return self.spell(new);
        }
        r.unresolved = 0;
        if r.mode.is_final {
            self.spell(anonymous)
        } else {
            anonymous
        }
    }

    #[inline]
    fn variable(&mut self, name: Value, r: &mut Resolver) -> Option<Value> {
        let first = r.mode.first_shadow as usize;
        if let Some(shadow) = r.shadows[first..]
            .iter()
            .rposition(|&shadow| shadow == name)
        {
            r.unresolved = (first + shadow + 1) as u32;
            return None;
        }
        let found = match &r.env {
            Env::Bindings(bindings) => bindings
                .items
                .iter()
                .position(|item| item.name == name)
                .and_then(|index| self.binding(index, r)),
            Env::Fields(fields) => fields
                .layout
                .position(name)
                .and_then(|index| self.field(index, r)),
        };
        r.unresolved = if found.is_none_or(|value| self.has_variables(value)) {
            0
        } else {
            RESOLVED
        };
        found
    }

    /// Whether a substitution would meet a variable in it. One behind `!and(0, ...)` is never met.
    #[inline]
    pub(crate) fn has_variables(&mut self, value: Value) -> bool {
        let held = if value.is_open() {
            self.store.mask(value)
        } else {
            0
        };
        held & mask::VARIABLES != 0 && (held & mask::UNSTABLE == 0 || self.meets_a_variable(value))
    }

    #[cold]
    fn meets_a_variable(&mut self, value: Value) -> bool {
        let mut nothing = Bindings::default();
        let mut resolver = self.resolver(&mut nothing, Current::NONE);
        self.resolve(value, &mut resolver);
        resolver.unresolved != RESOLVED
    }

    #[inline]
    fn binding(&mut self, index: usize, r: &mut Resolver) -> Option<Value> {
        let Env::Bindings(bindings) = &mut r.env else {
            return None;
        };
        let BoundValue { given, state, .. } = bindings.items[index];
        if !given.is_open() {
            return Some(given);
        }
        // llvm-tblgen leaves a value alone if its binding is the only one that is not being worked out.
        if state == BUSY || (state == WAITING && bindings.items.len() - bindings.busy == 1) {
            r.cycles += u32::from(bindings.busy > 0);
            self.unsettled += u32::from(bindings.busy > 0);
            return (state == WAITING).then_some(given);
        }
        if state != WAITING {
            return Some(state);
        }
        bindings.items[index].state = BUSY;
        bindings.busy += 1;
        let value = self.resolve_from_top(given, r);
        if let Env::Bindings(bindings) = &mut r.env {
            bindings.items[index].state = value;
            bindings.busy -= 1;
        }
        Some(value)
    }

    #[inline]
    fn field(&mut self, index: usize, r: &mut Resolver) -> Option<Value> {
        let Env::Fields(fields) = &mut r.env else {
            return None;
        };
        let held = fields.values[index];
        let state = fields.states[index];
        match state {
            WAITING if !held.is_open() => (held != Value::UNSET).then_some(held),
            WAITING => {
                fields.states[index] = BUSY;
                let value = self.resolve_from_top(held, r);
                if let Env::Fields(fields) = &mut r.env {
                    fields.states[index] = value;
                }
                Some(value)
            }
            BUSY => {
                r.cycles += 1;
                None
            }
            _ => Some(state),
        }
    }

    /// Resolves a variable's value, which no operator or instance around the variable reaches.
    #[inline]
    fn resolve_from_top(&mut self, value: Value, r: &mut Resolver) -> Value {
        let inner = std::mem::replace(
            &mut r.mode,
            ResolveMode {
                first_shadow: r.shadows.len() as u32,
                ..r.base
            },
        );
        let result = self.resolve(value, r);
        r.mode = inner;
        result
    }

    #[inline(never)]
    fn resolve_bits(&mut self, bits: Value, node: &ValueNode, r: &mut Resolver) -> Value {
        let mut changed = node.mask & mask::UNSTABLE != 0;
        let mut built = self.map_runs(node, r.mode.keeps_unset, |machine, base| {
            let resolved = machine.resolve(base, r);
            changed |= resolved != base;
            resolved
        });
        if changed {
            built.finish(&mut self.store)
        } else {
            bits
        }
    }

    /// The bits of `node`, with each value that they are taken from replaced.
    #[inline(always)]
    fn map_runs(
        &mut self,
        node: &ValueNode,
        keeps_unset: bool,
        mut replace: impl FnMut(&mut Machine, Value) -> Value,
    ) -> BitsBuilder {
        let mut built = BitsBuilder::default();
        for word in (node.start as usize..(node.start + node.len) as usize).step_by(2) {
            let run = Run::decode(self.store.pool[word], self.store.pool[word + 1]);
            let Some(base) = run.base() else {
                built.push(run);
                continue;
            };
            let replaced = replace(self, base);
            let start = if let Run::Slice { start, .. } = run {
                start
            } else {
                0
            };
            built.push_part(
                &self.store,
                replaced,
                start,
                run.width(),
                keeps_unset.then_some(run),
            );
        }
        built
    }

    #[inline(never)]
    fn resolve_instance(&mut self, pending: Value, r: &mut Resolver) -> Value {
        let mut words: SmallVec<[Value; 16]> = SmallVec::from_slice(self.store.words(pending));
        let outer = r.mode;
        if outer.is_final {
            let stamp = if outer.stamp == r.base.stamp {
                r.argument_stamp
            } else {
                self.new_stamp()
            };
            r.mode = ResolveMode {
                stamp,
                is_final: false,
                keeps_unset: false,
                ..outer
            };
        }
        let changed = self.resolve_all(&mut words, r);
        r.mode = outer;
        if !changed {
            return pending;
        }
        let instance =
            self.store
                .compound(ValueKind::Instance, self.store.type_of(pending), &words);
        self.instance(instance, r.unresolved == RESOLVED, |machine| {
            machine.first_site(pending)
        })
    }

    /// `record.field`, whose type is `ty` unless the record turns out to know better.
    pub(crate) fn access(&mut self, record: Value, field: Value, ty: Type) -> Value {
        let mut ty = ty;
        if self.store.kind(record) == ValueKind::Def {
            let Some(id) = self.record(record) else {
                return self.fail(
                    "self-reference",
                    format!(
                        "a def cannot read its own field through its name; write `{}` alone",
                        self.store.text(field)
                    ),
                );
            };
            let layout = &self.shapes[self.records[id].shape].layout;
            let Some(position) = layout.position(field) else {
                return self.missing_field(record, field);
            };
            let value = self.records[id].values[position];
            if self.store.is_concrete(value) {
                return value;
            }
            ty = layout.fields[position].ty;
        }
        self.store.compound(ValueKind::Field, ty, &[record, field])
    }

    /// An encoding in place of a reference to it, which is all that a record would keep.
    pub(crate) fn as_stored(&mut self, value: Value) -> Value {
        match (
            self.store.kind(value),
            self.store.children(value).as_slice(),
        ) {
            (ValueKind::Field, &[record, field]) => {
                let stored = |id: crate::RecordId| {
                    Some(
                        self.records[id].values
                            [self.shapes[self.records[id].shape].layout.position(field)?],
                    )
                };
                self.peek_record(record).and_then(stored).unwrap_or(value)
            }
            (ValueKind::VarBit, _) => {
                let bits = self.store.words(value)[0];
                let index = self.store.words(value)[1];
                let bits = self.as_stored(bits);
                self.store.bit_of(bits, index.index() as u32)
            }
            (ValueKind::Bits, _) if !self.store.is_concrete(value) => {
                let node = *self.store.node(value);
                self.map_runs(&node, false, |machine, base| machine.as_stored(base))
                    .finish(&mut self.store)
            }
            _ => value,
        }
    }

    #[cold]
    fn missing_field(&mut self, record: Value, field: Value) -> Value {
        if self.is_broken(self.store.type_of(record)) {
            return Value::POISON;
        }
        self.fail(
            "unknown-field",
            format!(
                "`{}` has no field `{}`",
                self.show(record),
                self.store.text(field)
            ),
        )
    }
}

impl<'a> Resolver<'a> {
    #[inline]
    fn new(env: Env<'a>, current: Current, mode: ResolveMode, argument_stamp: u32) -> Resolver<'a> {
        Resolver {
            env,
            current,
            mode,
            base: mode,
            argument_stamp,
            shadows: SmallVec::new(),
            unresolved: RESOLVED,
            cycles: 0,
        }
    }
}
