//! `bits` values, as runs from the lowest bit up: known bits are packed, and a slice of a value
//! is one run. Runs are always merged as far as they go, so that equal bits have equal runs.

use smallvec::SmallVec;

use super::{Store, Type, Value, ValueKind, mask};
use crate::limits::{self, Limit};
use crate::operators::Op;

/// Neighbouring bits of a value that are of one sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    /// Zeros and ones.
    Known {
        /// The bits, the first in the lowest place.
        bits: u32,
        /// How many there are.
        len: u32,
    },
    /// `?`.
    Unset {
        /// How many there are.
        len: u32,
    },
    /// `base{start}` and the `len - 1` bits above it.
    Slice {
        /// The value that they are taken from.
        base: Value,
        /// The lowest bit that is taken.
        start: u32,
        /// How many there are.
        len: u32,
    },
    /// One value of type `bit`.
    Single(Value),
}

const FIELD: u32 = (1 << 15) - 1;

fn low_bits(len: u32) -> u64 {
    if len >= 64 { u64::MAX } else { (1 << len) - 1 }
}

impl Run {
    #[inline]
    pub(crate) fn decode(payload: Value, Value(shape): Value) -> Run {
        let len = shape & FIELD;
        match shape >> 30 {
            0 => Run::Known {
                bits: payload.0,
                len,
            },
            1 => Run::Unset { len },
            2 => Run::Slice {
                base: payload,
                start: shape >> 15 & FIELD,
                len,
            },
            _ => Run::Single(payload),
        }
    }

    #[inline]
    fn encode(self) -> [Value; 2] {
        match self {
            Run::Known { bits, len } => [Value(bits), Value(len)],
            Run::Unset { len } => [Value::NONE, Value(1 << 30 | len)],
            Run::Slice { base, start, len } => [base, Value(2 << 30 | start << 15 | len)],
            Run::Single(bit) => [bit, Value(3 << 30 | 1)],
        }
    }

    /// How many bits it has.
    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Run::Known { len, .. } | Run::Unset { len } | Run::Slice { len, .. } => len,
            Run::Single(_) => 1,
        }
    }

    /// The value that it takes its bits from.
    #[inline]
    pub fn base(self) -> Option<Value> {
        match self {
            Run::Slice { base, .. } | Run::Single(base) => Some(base),
            _ => None,
        }
    }

    /// `len` of its bits, from its bit `from` up.
    #[inline]
    pub fn part(self, from: u32, len: u32) -> Run {
        match self {
            Run::Known { bits, .. } => Run::Known {
                bits: bits >> from & low_bits(len) as u32,
                len,
            },
            Run::Unset { .. } => Run::Unset { len },
            Run::Slice { base, start, .. } => Run::Slice {
                base,
                start: start + from,
                len,
            },
            Run::Single(_) => self,
        }
    }
}

/// Collects runs, lowest first.
#[derive(Default)]
pub(crate) struct BitsBuilder {
    words: SmallVec<[Value; 32]>,
    /// The last run, which may still grow.
    last: Option<Run>,
    pub width: u32,
    poisoned: bool,
}

impl BitsBuilder {
    #[inline]
    pub(crate) fn push(&mut self, run: Run) {
        if self.width > limits::BITS_WIDTH {
            return;
        }
        self.width += run.width();
        match (&mut self.last, run) {
            (
                Some(Run::Known { bits, len }),
                Run::Known {
                    bits: more,
                    len: added,
                },
            ) if *len < 32 => {
                let all = u64::from(*bits) | u64::from(more) << *len;
                let total = *len + added;
                (*bits, *len) = (all as u32, total.min(32));
                if total > 32 {
                    self.start(Run::Known {
                        bits: (all >> 32) as u32,
                        len: total - 32,
                    });
                }
            }
            (Some(Run::Unset { len }), Run::Unset { len: added }) => *len += added,
            (
                Some(Run::Slice { base, start, len }),
                Run::Slice {
                    base: next,
                    start: from,
                    len: added,
                },
            ) if *base == next && *start + *len == from => *len += added,
            _ if run.width() == 0 => {}
            _ => self.start(run),
        }
    }

    #[inline]
    fn start(&mut self, run: Run) {
        if let Some([payload, shape]) = self.last.replace(run).map(Run::encode) {
            self.words.push(payload);
            self.words.push(shape);
        }
    }

    /// The low `len` bits of `number`, with zeros above its 64.
    #[inline]
    pub(crate) fn push_number(&mut self, mut number: u64, mut len: u32) {
        while len > 0 {
            let taken = len.min(32);
            self.push(Run::Known {
                bits: (number & low_bits(taken)) as u32,
                len: taken,
            });
            number >>= taken;
            len -= taken;
        }
    }

    /// A value that stands for one bit.
    pub(crate) fn push_bit(&mut self, store: &Store, bit: Value) {
        match store.kind(bit) {
            ValueKind::Bit => self.push(Run::Known {
                bits: u32::from(bit == Value::TRUE),
                len: 1,
            }),
            ValueKind::Unset => self.push(Run::Unset { len: 1 }),
            ValueKind::Poison => self.poisoned = true,
            ValueKind::VarBit => self.push(Run::Slice {
                base: store.words(bit)[0],
                start: store.words(bit)[1].index() as u32,
                len: 1,
            }),
            _ => self.push(Run::Single(bit)),
        }
    }

    /// `len` bits of `value` from bit `start` up. Where they are unset, those of `keep` stand instead.
    #[inline]
    pub(crate) fn push_part(
        &mut self,
        store: &Store,
        value: Value,
        start: u32,
        len: u32,
        keep: Option<Run>,
    ) {
        let unset =
            |from: u32, len: u32| keep.map_or(Run::Unset { len }, |kept| kept.part(from, len));
        match store.kind(value) {
            ValueKind::Bit => {
                for _ in 0..len {
                    self.push(Run::Known {
                        bits: u32::from(value == Value::TRUE),
                        len: 1,
                    });
                }
            }
            ValueKind::Int => self.push_number(
                (store.as_int(value).unwrap_or(0) as u64).rotate_right(start),
                len,
            ),
            ValueKind::Unset => self.push(unset(0, len)),
            ValueKind::Bits => {
                let mut position = 0;
                let mut copied = 0;
                for run in store.runs(value) {
                    let from = position.max(start);
                    let to = (position + run.width()).min(start + len);
                    if from < to {
                        self.push(if matches!(run, Run::Unset { .. }) {
                            unset(copied, to - from)
                        } else {
                            run.part(from - position, to - from)
                        });
                        copied += to - from;
                    }
                    position += run.width();
                }
                self.push_number(0, len - copied);
            }
            ValueKind::Poison
            | ValueKind::String
            | ValueKind::List
            | ValueKind::Dag
            | ValueKind::Def
            | ValueKind::Anonymous
            | ValueKind::Instance => self.poisoned = true,
            _ if store.is_its_own_bit(value) => {
                for _ in 0..len {
                    self.push_bit(store, value);
                }
            }
            _ => self.push(Run::Slice {
                base: value,
                start,
                len,
            }),
        }
    }

    pub(crate) fn finish(&mut self, store: &mut Store) -> Value {
        if self.poisoned {
            return Value::POISON;
        }
        if self.width > limits::BITS_WIDTH {
            return store.exceed(Limit::BitsWidth);
        }
        self.start(Run::Unset { len: 0 });
        let ty = store.bits_type(self.width);
        store.intern(ValueKind::Bits, Op::Add, ty, &self.words, |store| {
            let own = decode(&self.words).fold(0, |own, run| match run {
                // The next substitution, whatever it is for, turns this into its own bit 0.
                Run::Single(bit) if !store.is_its_own_bit(bit) => {
                    own | mask::UNSTABLE | mask::SYMBOLIC
                }
                Run::Slice { .. } => own | mask::SYMBOLIC,
                _ => own,
            });
            store.summary(decode(&self.words).filter_map(Run::base), own)
        })
    }
}

#[inline]
fn decode(words: &[Value]) -> impl DoubleEndedIterator<Item = Run> + Clone {
    words
        .chunks_exact(2)
        .map(|pair| Run::decode(pair[0], pair[1]))
}

impl Store {
    #[inline]
    pub(crate) fn runs(&self, bits: Value) -> impl DoubleEndedIterator<Item = Run> + Clone {
        decode(self.words(bits))
    }

    /// As in llvm-tblgen, bits past the 64th wrap around.
    #[inline]
    pub(super) fn known_bits(&self, bits: Value) -> Option<i64> {
        self.runs(bits)
            .enumerate()
            .try_fold(0, |number, (index, run)| match run {
                Run::Known { bits, .. } => Some(number | i64::from(bits) << (index % 2 * 32)),
                _ => None,
            })
    }

    pub(crate) fn bits_of_number(&mut self, number: i64, width: u32) -> Value {
        let mut builder = BitsBuilder::default();
        builder.push_number(number as u64, width);
        builder.finish(self)
    }

    /// The low `width` bits of any value, as a `bits` value.
    pub(crate) fn spread(&mut self, value: Value, width: u32) -> Value {
        let mut builder = BitsBuilder::default();
        builder.push_part(self, value, 0, width, None);
        builder.finish(self)
    }

    /// Whether the bits of this symbolic value are the value itself, and not `value{n}`.
    #[inline]
    fn is_its_own_bit(&self, value: Value) -> bool {
        let node = self.node(value);
        node.ty == Type::BIT
            && (self.language.bit_is_its_own_bit
                || !(node.kind == ValueKind::Op && matches!(node.op, Op::Cond | Op::Foldl)))
    }

    /// One bit of any value, as a value.
    pub(crate) fn bit_of(&mut self, value: Value, index: u32) -> Value {
        let mut builder = BitsBuilder::default();
        builder.push_part(self, value, index, 1, None);
        match builder.last {
            Some(Run::Known { bits, .. }) => Value::bit(bits == 1),
            Some(Run::Unset { .. }) => Value::UNSET,
            Some(Run::Slice { base, start, .. }) => {
                self.compound(ValueKind::VarBit, Type::BIT, &[base, Value::small(start)])
            }
            Some(Run::Single(bit)) => bit,
            None => Value::POISON,
        }
    }
}
