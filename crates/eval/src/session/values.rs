//! Reading values, and walking through them.

use std::borrow::Cow;
use std::fmt;
use std::ops::BitOr;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Evaluation, Record};
use crate::value::ValueKind;
use crate::{BitRange, ClassId, DefId, Name, Op, Run, Type, Value};

/// A value with the evaluation that it belongs to. It displays as llvm-tblgen prints it; a
/// precision, as in `{:.80}`, cuts it short.
#[derive(Clone, Copy)]
pub struct Val<'a> {
    eval: &'a Evaluation,
    /// Equal values of one evaluation have equal ids.
    pub value: Value,
}

/// An operator with its arguments.
#[derive(Clone, Copy)]
pub struct Dag<'a> {
    eval: &'a Evaluation,
    words: &'a [Value],
}

/// The top level of a value.
#[derive(Clone, Copy)]
pub enum View<'a> {
    /// `?`
    Unset,
    /// An error stands in its place.
    Failed,
    /// A known `bit`.
    Bit(bool),
    /// A known `int`.
    Int(i64),
    /// A known `string` or `code`.
    String {
        /// It need not be UTF-8, since `!substr` may cut a character in two.
        bytes: &'a [u8],
        /// It prints in `[{ }]`.
        is_code: bool,
    },
    /// See [`Val::runs`].
    Bits,
    /// A list's elements.
    List(&'a [Value]),
    /// A dag.
    Dag(Dag<'a>),
    /// A record.
    Def(Record<'a>),
    /// A field, a loop's variable, or a template argument; see [`Evaluation::argument`].
    Var(Name),
    /// One bit of a value that is not known yet.
    VarBit(Value, u32),
    /// A field of a record that is not known yet.
    Field(Value, Name),
    /// A class used as a value, whose arguments are not known yet.
    Instance(ClassId),
    /// An operation that has not folded, with its operands.
    Operation(Op, &'a [Value]),
    /// `anonymous_N`, before it becomes a string.
    AnonymousName,
}

impl Evaluation {
    /// The value with this id.
    pub fn val(&self, value: Value) -> Val<'_> {
        Val { eval: self, value }
    }
}

impl fmt::Display for Val<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(
            &self
                .eval
                .m
                .show_up_to(self.value, f.precision().unwrap_or(usize::MAX)),
        )
    }
}

impl<'a> Val<'a> {
    /// The evaluation that it belongs to.
    pub fn eval(self) -> &'a Evaluation {
        self.eval
    }

    /// What it is.
    pub fn view(self) -> View<'a> {
        let store = &self.eval.m.store;
        let value = self.value;
        match store.kind(value) {
            ValueKind::Unset => View::Unset,
            ValueKind::Poison => View::Failed,
            ValueKind::Bit => View::Bit(value == Value::TRUE),
            ValueKind::Int => self.as_int().map_or(View::Failed, View::Int),
            ValueKind::String => View::String {
                bytes: store.bytes(value),
                is_code: value.is_code(),
            },
            ValueKind::Bits => View::Bits,
            ValueKind::List => View::List(store.words(value)),
            ValueKind::Dag => View::Dag(Dag {
                eval: self.eval,
                words: store.words(value),
            }),
            ValueKind::Def => self.as_record().map_or(View::Failed, View::Def),
            ValueKind::Anonymous => View::AnonymousName,
            ValueKind::Var => View::Var(Name(store.words(value)[0])),
            ValueKind::VarBit => {
                View::VarBit(store.words(value)[0], store.words(value)[1].index() as u32)
            }
            ValueKind::Field => View::Field(store.words(value)[0], Name(store.words(value)[1])),
            ValueKind::Instance => View::Instance(ClassId(store.words(value)[0])),
            ValueKind::Op if self.type_operand().is_some() => {
                View::Operation(store.node(value).op, &store.words(value)[1..])
            }
            ValueKind::Op => View::Operation(store.node(value).op, store.words(value)),
        }
    }

    /// The `T` of an `!isa<T>`, `!exists<T>` or `!instances<T>` that has not folded.
    pub fn type_operand(self) -> Option<Type> {
        let store = &self.eval.m.store;
        let words = store.of_kind(self.value, ValueKind::Op)?;
        let notation = store.node(self.value).op.info().notation;
        (notation == crate::operators::Notation::TypeOperand).then(|| Type::of_operand(words[0]))
    }

    /// Its type.
    pub fn ty(self) -> Type {
        self.eval.m.store.type_of(self.value)
    }

    /// Whether nothing in it is still to be worked out.
    pub fn is_concrete(self) -> bool {
        self.eval.m.store.is_concrete(self.value)
    }

    /// The number of an `int`, a `bit`, or `bits` that are all known.
    pub fn as_int(self) -> Option<i64> {
        self.eval.m.store.as_number(self.value)
    }

    /// The text of a known `string` or `code`.
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.value
            .is_string()
            .then(|| self.eval.m.store.text(self.value))
    }

    /// The record that it is.
    pub fn as_record(self) -> Option<Record<'a>> {
        let cell = self.eval.m.store.of_kind(self.value, ValueKind::Def)?[0].0;
        self.eval.note_read(cell + 1);
        self.eval
            .m
            .peek_record(self.value)
            .map(|id| self.eval.by_id(id))
    }

    /// The def that it is. Unlike [`Val::as_record`], this reads nothing of the record.
    pub fn as_def(self) -> Option<DefId> {
        self.eval
            .m
            .store
            .of_kind(self.value, ValueKind::Def)
            .map(|_| DefId(self.value))
    }

    /// The dag that it is.
    pub fn as_dag(self) -> Option<Dag<'a>> {
        self.eval
            .m
            .store
            .of_kind(self.value, ValueKind::Dag)
            .map(|words| Dag {
                eval: self.eval,
                words,
            })
    }

    /// The elements of a list, and none for any other value.
    pub fn items(self) -> impl DoubleEndedIterator<Item = Val<'a>> + ExactSizeIterator + Clone {
        self.eval
            .m
            .store
            .as_list(self.value)
            .unwrap_or_default()
            .iter()
            .map(move |&item| self.eval.val(item))
    }

    /// The runs of a `bits` value from its lowest bit up, and none for any other value.
    pub fn runs(self) -> impl DoubleEndedIterator<Item = Run> + 'a {
        let store = &self.eval.m.store;
        (store.kind(self.value) == ValueKind::Bits)
            .then(|| store.runs(self.value))
            .into_iter()
            .flatten()
    }

    /// The parts of its runs that lie in `wanted`, lowest first, each with its place.
    pub fn runs_in(self, wanted: BitRange) -> Vec<(BitRange, Run)> {
        let mut parts = Vec::new();
        let mut low = 0;
        for run in self.runs() {
            if let Some(common) = wanted.common(BitRange {
                low,
                width: run.width(),
            }) {
                parts.push((common, run.part(common.low - low, common.width)));
            }
            low += run.width();
        }
        parts
    }

    /// The number in some of its bits, if they are all known and at most 64.
    pub fn number_in(self, bits: BitRange) -> Option<u64> {
        if bits.width > 64 {
            return None;
        }
        if !matches!(self.view(), View::Bits) {
            return Some((self.as_int()? as u64).checked_shr(bits.low).unwrap_or(0) & bits.ones());
        }
        let mut number = 0;
        for (place, run) in self.runs_in(bits) {
            let Run::Known { bits: known, .. } = run else {
                return None;
            };
            number |= u64::from(known) << (place.low - bits.low);
        }
        Some(number)
    }

    /// The values directly inside it, names included.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Val<'a>> {
        let mut children = self.eval.m.store.children(self.value);
        if self.type_operand().is_some() {
            children.remove(0);
        }
        children
            .into_iter()
            .filter_map(Value::some)
            .map(move |child| self.eval.val(child))
    }

    /// Itself and all the values inside it, each once, in the order in which they are written.
    pub fn descendants(self) -> impl Iterator<Item = Val<'a>> {
        let mut pending = vec![self];
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let next = std::iter::from_fn(|| pending.pop()).find(|val| seen.insert(val.value))?;
            pending.extend(next.children().rev());
            Some(next)
        })
    }

    /// The variables in it, each once.
    pub fn variables(self) -> impl Iterator<Item = Name> + 'a {
        self.descendants().filter_map(|inner| {
            if let View::Var(name) = inner.view() {
                Some(name)
            } else {
                None
            }
        })
    }
}

impl<'a> Dag<'a> {
    /// What stands first in it.
    pub fn operator(self) -> Val<'a> {
        self.eval.val(self.words[0])
    }

    /// The `name` of `(op:$name ...)`.
    pub fn operator_name(self) -> Option<Cow<'a, str>> {
        self.eval.val(self.words[1]).as_str()
    }

    /// Each argument, with its name without the `$`.
    pub fn args(
        self,
    ) -> impl DoubleEndedIterator<Item = (Val<'a>, Option<Cow<'a, str>>)> + ExactSizeIterator + Clone
    {
        self.words[2..]
            .chunks_exact(2)
            .map(move |arg| (self.eval.val(arg[0]), self.eval.val(arg[1]).as_str()))
    }

    /// Each argument with its name, as ids.
    pub fn named_args(self) -> impl ExactSizeIterator<Item = (Val<'a>, Option<Name>)> + Clone {
        self.words[2..]
            .chunks_exact(2)
            .map(move |arg| (self.eval.val(arg[0]), self.name_in(arg[1])))
    }

    /// The `name` of `(op:$name ...)`, as an id.
    pub fn own_name(self) -> Option<Name> {
        self.name_in(self.words[1])
    }

    fn name_in(self, word: Value) -> Option<Name> {
        (word.is_string() && !self.eval.m.store.bytes(word).is_empty())
            .then(|| Name(word.formatted(false)))
    }

    /// The operator and then the arguments, each with its name.
    pub fn parts(self) -> impl Iterator<Item = (Val<'a>, Option<Cow<'a, str>>)> {
        std::iter::once((self.operator(), self.operator_name())).chain(self.args())
    }
}

/// Sums up what values hold, looking at each only once however many records share it.
///
/// The parts of a value are its children. Those of a class used as a value are its fields, since
/// it is written inside whatever uses it.
pub struct Fold<T, F> {
    known: FxHashMap<Value, T>,
    step: F,
    /// For each shape, the values of its last record with their sums. The next one mostly has the same.
    last: FxHashMap<usize, Vec<(Value, T)>>,
}

impl<T: Copy + Default + BitOr<Output = T>, F: Fn(Val, T) -> T> Fold<T, F> {
    /// `step` gives the sum for a value, from the value and the union of the sums of its parts.
    pub fn new(step: F) -> Fold<T, F> {
        Fold {
            known: FxHashMap::default(),
            step,
            last: FxHashMap::default(),
        }
    }

    /// The sum for one value.
    pub fn of(&mut self, val: Val) -> T {
        if let Some(&known) = self.known.get(&val.value) {
            return known;
        }
        // An instance may mention itself.
        self.known.insert(val.value, T::default());
        let inner = crate::deeper(
            || match val.as_record().filter(|record| record.is_instance()) {
                Some(instance) => instance
                    .fields()
                    .fold(T::default(), |sum, (_, part)| sum | self.of(part)),
                None => val
                    .children()
                    .fold(T::default(), |sum, part| sum | self.of(part)),
            },
        );
        let sum = (self.step)(val, inner);
        self.known.insert(val.value, sum);
        sum
    }

    /// The sum for each field of a record, in the order of the fields.
    pub fn of_fields(&mut self, record: Record) -> impl Iterator<Item = T> {
        let mut last = self.last.remove(&record.shape_id()).unwrap_or_default();
        last.resize(record.fields().len(), (Value::NONE, T::default()));
        for ((_, val), known) in record.fields().zip(&mut last) {
            if known.0 != val.value {
                *known = (val.value, self.of(val));
            }
        }
        self.last
            .entry(record.shape_id())
            .or_insert(last)
            .iter()
            .map(|&(_, sum)| sum)
    }

    /// The union of the sums for a record's fields.
    pub fn of_record(&mut self, record: Record) -> T {
        self.of_fields(record).fold(T::default(), BitOr::bitor)
    }
}
