//! The arena of values.

use smallvec::SmallVec;

use super::budget::Budget;
use super::strings::Strings;
use super::table::InternTable;
use super::types::TypeTable;
use super::{Arena, OPEN, SMALL_INT, TAG, Type, Value, ValueKind, ValueNode, mask};
use crate::limits::{self, Limit};
use crate::operators::Op;

#[derive(Clone)]
pub(crate) struct Store {
    pub language: crate::language::LanguageVersion,
    pub nodes: Arena<ValueNode>,
    pub pool: Arena<Value>,
    table: InternTable,
    pub(super) strings: Strings,
    pub(super) types: TypeTable,
    pub budget: Budget,
}

/// What a node takes over from the values in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    pub mask: u32,
    depth: u16,
    parts: u32,
}

impl Store {
    /// Room is set aside for what a root of this size usually needs. Growing would copy all of it,
    /// and memory that is never touched costs nothing.
    pub(crate) fn new(source_bytes: usize) -> Store {
        let mut store = Store {
            language: Default::default(),
            nodes: Arena::with_capacity(source_bytes / 4),
            pool: Arena::with_capacity(source_bytes),
            table: InternTable::new(source_bytes / 40),
            strings: Strings::new(source_bytes),
            types: TypeTable::new(),
            budget: Budget::default(),
        };
        for kind in [
            ValueKind::Poison,
            ValueKind::Unset,
            ValueKind::Poison,
            ValueKind::Bit,
            ValueKind::Bit,
        ] {
            store.unique(
                kind,
                if kind == ValueKind::Bit {
                    Type::BIT
                } else {
                    Type::NONE
                },
                &[],
                0,
            );
        }
        store
    }

    pub(crate) fn bytes_used(&self) -> usize {
        let values =
            self.nodes.len() * size_of::<ValueNode>() + self.pool.len() * size_of::<Value>();
        values + self.table.bytes() + self.strings.bytes() + self.budget.record_bytes
    }

    #[inline]
    pub(crate) fn node(&self, value: Value) -> &ValueNode {
        &self.nodes[value.index()]
    }

    #[inline]
    pub(crate) fn kind(&self, value: Value) -> ValueKind {
        match value.0 & TAG {
            super::STRING => ValueKind::String,
            SMALL_INT => ValueKind::Int,
            _ => self.node(value).kind,
        }
    }

    #[inline]
    pub(crate) fn type_of(&self, value: Value) -> Type {
        match value.0 & TAG {
            super::STRING => Type::STRING,
            SMALL_INT => Type::INT,
            _ => self.node(value).ty,
        }
    }

    #[inline]
    pub(crate) fn mask(&self, value: Value) -> u32 {
        if value.is_node() {
            self.node(value).mask
        } else {
            0
        }
    }

    #[inline]
    pub(crate) fn is_concrete(&self, value: Value) -> bool {
        self.mask(value) & mask::SYMBOLIC == 0
    }

    /// The words of a node.
    #[inline]
    pub(crate) fn words(&self, value: Value) -> &[Value] {
        let node = self.node(value);
        &self.pool[node.start as usize..][..node.len as usize]
    }

    /// The words of `value` if it is of this kind.
    #[inline]
    pub(crate) fn of_kind(&self, value: Value, kind: ValueKind) -> Option<&[Value]> {
        (value.is_node() && self.node(value).kind == kind).then(|| self.words(value))
    }

    #[inline]
    pub(crate) fn as_list(&self, value: Value) -> Option<&[Value]> {
        self.of_kind(value, ValueKind::List)
    }

    pub(crate) fn operands_of(&self, value: Value, op: Op) -> Option<&[Value]> {
        self.of_kind(value, ValueKind::Op)
            .filter(|_| self.node(value).op == op)
    }

    /// The values directly inside `value`.
    pub(crate) fn children(&self, value: Value) -> SmallVec<[Value; 8]> {
        match self.kind(value) {
            ValueKind::Bits => self.runs(value).filter_map(|run| run.base()).collect(),
            ValueKind::List
            | ValueKind::Dag
            | ValueKind::VarBit
            | ValueKind::Field
            | ValueKind::Instance
            | ValueKind::Op => self.words(value).into(),
            _ => SmallVec::new(),
        }
    }

    #[inline]
    pub(crate) fn int(&mut self, number: i64) -> Value {
        if (-(1 << 29)..1 << 29).contains(&number) {
            return Value(SMALL_INT | number as u32 & !TAG);
        }
        let halves = [Value(number as u32), Value((number >> 32) as u32)];
        self.intern(ValueKind::Int, Op::Add, Type::INT, &halves, |_| {
            Summary::default()
        })
    }

    /// The number, if `value` is an `int` itself.
    #[inline]
    pub(crate) fn as_int(&self, value: Value) -> Option<i64> {
        value.as_small().or_else(|| {
            self.of_kind(value, ValueKind::Int)
                .map(|halves| i64::from(halves[1].0) << 32 | i64::from(halves[0].0))
        })
    }

    /// The number, if `value` is an `int`, a `bit`, or `bits` that are all known.
    #[inline]
    pub(crate) fn as_number(&self, value: Value) -> Option<i64> {
        match value {
            Value::FALSE => Some(0),
            Value::TRUE => Some(1),
            _ if value.is_open() => None,
            _ if self.kind(value) == ValueKind::Bits => self.known_bits(value),
            _ => self.as_int(value),
        }
    }

    pub(crate) fn var(&mut self, name: Value, ty: Type, bit: u32) -> Value {
        self.intern(ValueKind::Var, Op::Add, ty, &[name], |_| Summary {
            mask: bit | mask::SYMBOLIC,
            ..Summary::default()
        })
    }

    pub(crate) fn list(&mut self, element: Type, items: &[Value]) -> Value {
        if items.len() > limits::LIST_LENGTH {
            return self.exceed(Limit::ListLength);
        }
        let ty = self.list_type(element);
        self.compound(ValueKind::List, ty, items)
    }

    /// A list, dag, field access, bit of a value, or instance.
    #[inline]
    pub(crate) fn compound(&mut self, kind: ValueKind, ty: Type, words: &[Value]) -> Value {
        if words.contains(&Value::POISON) {
            return Value::POISON;
        }
        let own = if matches!(kind, ValueKind::List | ValueKind::Dag) {
            0
        } else {
            mask::SYMBOLIC
        };
        self.intern(kind, Op::Add, ty, words, |store| {
            store.summary(words.iter().copied(), own)
        })
    }

    /// An operation that has not folded.
    pub(crate) fn operation(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if operands.contains(&Value::POISON) {
            return Value::POISON;
        }
        self.intern(ValueKind::Op, op, ty, operands, |store| {
            let mut summary =
                store.summary(operands.iter().copied(), op.own_mask(store, ty, operands));
            if !op.bound_variables(operands).is_empty() {
                summary.mask = summary.mask & !mask::PLAIN
                    | store.free_in_binder(op, operands, &mut Vec::new(), &mut 100_000);
            }
            summary
        })
    }

    fn free_in_binder(
        &self,
        op: Op,
        operands: &[Value],
        bound: &mut Vec<Value>,
        fuel: &mut u32,
    ) -> u32 {
        let Some((&body, others)) = operands.split_last() else {
            return 0;
        };
        let outside = others.iter().fold(0, |mask, &operand| {
            mask | self.free_variables(operand, bound, fuel)
        });
        let depth = bound.len();
        bound.extend(op.bound_variables(operands));
        let inside = self.free_variables(body, bound, fuel);
        bound.truncate(depth);
        outside | inside
    }

    /// The bits of the plain variables in `value` that are not `bound`.
    fn free_variables(&self, value: Value, bound: &mut Vec<Value>, fuel: &mut u32) -> u32 {
        let held = self.mask(value) & mask::PLAIN;
        if *fuel == 0 || !bound.iter().any(|&name| held & mask::plain(name) != 0) {
            return held;
        }
        *fuel -= 1;
        let node = self.node(value);
        let words = self.words(value);
        crate::deeper(|| match node.kind {
            ValueKind::Var => u32::from(!bound.contains(&words[0])) * held,
            ValueKind::Op if !node.op.bound_variables(words).is_empty() => {
                self.free_in_binder(node.op, words, bound, fuel)
            }
            _ => self.children(value).iter().fold(0, |mask, &child| {
                mask | self.free_variables(child, bound, fuel)
            }),
        })
    }

    #[inline]
    pub(super) fn summary(&self, values: impl Iterator<Item = Value>, own_mask: u32) -> Summary {
        let mut summary = Summary {
            mask: own_mask,
            depth: 0,
            parts: 0,
        };
        for value in values {
            if value.is_node() {
                let node = self.node(value);
                summary.mask |= node.mask;
                summary.depth = summary.depth.max(node.depth);
                summary.parts = summary.parts.saturating_add(node.parts);
            } else {
                summary.parts = summary
                    .parts
                    .saturating_add(1 + self.bytes(value).len() as u32 / 16);
            }
        }
        summary
    }

    #[inline]
    pub(super) fn intern(
        &mut self,
        kind: ValueKind,
        op: Op,
        ty: Type,
        words: &[Value],
        summary: impl FnOnce(&Store) -> Summary,
    ) -> Value {
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        if !self.spend(8 + words.len()) {
            return Value::POISON;
        }
        let head = (u64::from(ty.0) << 16 | (kind as u64) << 8 | op as u64).wrapping_mul(MIX);
        let mixed = words.iter().fold(head, |hash, word| {
            (hash.rotate_left(26) ^ u64::from(word.0)).wrapping_mul(MIX)
        });
        let hash = (mixed >> 32) as u32;
        let same = |id: u32| {
            let node = self.node(Value(id));
            node.kind == kind
                && node.op == op
                && node.ty == ty
                && node.len as usize == words.len()
                && self
                    .words(Value(id))
                    .iter()
                    .zip(words)
                    .all(|(left, right)| left == right)
        };
        if let Some(id) = self.table.find(hash, same) {
            return Value(id);
        }
        let summary = summary(self);
        if summary.depth >= limits::VALUE_DEPTH || summary.parts >= limits::VALUE_PARTS {
            return self.exceed(if summary.depth >= limits::VALUE_DEPTH {
                Limit::ValueDepth
            } else {
                Limit::ValueParts
            });
        }
        let value = self.push(kind, op, ty, words, summary);
        if kind == ValueKind::Instance {
            // Room for its two cells, which are not part of what it is.
            self.pool.extend([Value::NONE; 2]);
        }
        self.table.insert(hash, value.0);
        value
    }

    /// A node that is equal to no other.
    pub(crate) fn unique(
        &mut self,
        kind: ValueKind,
        ty: Type,
        words: &[Value],
        mask: u32,
    ) -> Value {
        self.push(
            kind,
            Op::Add,
            ty,
            words,
            Summary {
                mask,
                ..Summary::default()
            },
        )
    }

    #[inline]
    fn push(
        &mut self,
        kind: ValueKind,
        op: Op,
        ty: Type,
        words: &[Value],
        Summary { mask, depth, parts }: Summary,
    ) -> Value {
        let value = Value(self.nodes.len() as u32 | if mask & mask::OPEN == 0 { 0 } else { OPEN });
        let start = self.pool.len() as u32;
        let len = words.len() as u32;
        self.nodes.push(ValueNode {
            kind,
            op,
            depth: depth + 1,
            ty,
            start,
            len,
            mask,
            parts: parts + 1,
            stamp: 0,
            memo: Value::NONE,
        });
        self.pool.extend_from_slice(words);
        value
    }
}
