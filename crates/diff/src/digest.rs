//! Digests of values and records that are equal between evaluations, whatever the anonymous numbers.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use td_eval::anonymous::{number_in, unnumbered};
use td_eval::{
    ClassId, Evaluation, Field, Name, Op, Record, RecordId, RecordKind, Run, Type, Val, Value,
    View, digest,
};

/// The digests of the parts of a record or a class.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct PartDigests {
    /// The fields' names, types and values, in any order.
    pub fields: u64,
    pub field_order: u64,
    pub parents: u64,
    pub ancestors: u64,
}

/// The last record of a shape. The next one mostly has the same values, which then cost one comparison.
struct Last {
    heads: Vec<u64>,
    values: Vec<Value>,
    terms: Vec<u64>,
    parts: PartDigests,
}

pub(crate) struct Digester<'a> {
    pub eval: &'a Evaluation,
    values: FxHashMap<Value, u64>,
    heads: FxHashMap<(Name, Type, bool), u64>,
    /// None while the record is being digested, since it may mention itself.
    records: FxHashMap<RecordId, Option<PartDigests>>,
    last: FxHashMap<usize, Last>,
    /// The anonymous records by name.
    anonymous: OnceCell<FxHashMap<Cow<'a, str>, Record<'a>>>,
}

/// A digest of what a value is, apart from its children, its text, its record and any type that it names.
pub(crate) fn form(val: Val) -> u64 {
    let run_form = |run: Run| match run {
        Run::Known { bits, len } => (0, bits, len),
        Run::Unset { len } => (1, 0, len),
        Run::Slice { start, len, .. } => (2, start, len),
        Run::Single(_) => (3, 0, 1),
    };
    match val.view() {
        View::Bit(_) | View::Int(_) => digest(&("number", val.as_int())),
        View::String { is_code, .. } => digest(&("string", is_code)),
        View::Bits => val
            .runs()
            .fold(digest(&"bits"), |sum, run| digest(&(sum, run_form(run)))),
        View::Dag(dag) => dag.parts().fold(digest(&"dag"), |sum, (_, name)| {
            digest(&(sum, name.is_some()))
        }),
        View::VarBit(_, index) => digest(&("bit", index)),
        View::Operation(op, _) => digest(&op),
        other => digest(&std::mem::discriminant(&other)),
    }
}

impl<'a> Digester<'a> {
    pub fn new(eval: &'a Evaluation) -> Digester<'a> {
        Digester {
            eval,
            values: FxHashMap::default(),
            heads: FxHashMap::default(),
            records: FxHashMap::default(),
            last: FxHashMap::default(),
            anonymous: OnceCell::new(),
        }
    }

    fn anonymous(&self) -> &FxHashMap<Cow<'a, str>, Record<'a>> {
        self.anonymous.get_or_init(|| {
            self.eval
                .records()
                .filter(|&record| record.is_anonymous())
                .map(|record| (record.name(), record))
                .collect()
        })
    }

    /// The digest of a text without its anonymous numbers.
    pub fn masked(&self, text: &str) -> u64 {
        digest(&unnumbered(text, |number| self.eval.was_given_out(number)))
    }

    pub fn class_names(&self, classes: impl IntoIterator<Item = ClassId>) -> u64 {
        classes
            .into_iter()
            .fold(0, |sum, class| digest(&(sum, self.eval.text(class.name()))))
    }

    /// A field's name and type.
    pub fn head(&mut self, field: Field) -> u64 {
        let eval = self.eval;
        *self
            .heads
            .entry((field.name, field.ty, field.loose))
            .or_insert_with(|| {
                digest(&(eval.text(field.name), eval.type_name(field.ty), field.loose))
            })
    }

    /// A field's name, type and value.
    pub fn field(&mut self, (field, val): (Field, Val<'a>)) -> u64 {
        digest(&(self.head(field), self.value(val)))
    }

    pub fn record(&mut self, record: Record<'a>) -> PartDigests {
        if let Some(known) = self.records.get(&record.id) {
            return known.unwrap_or_default();
        }
        self.records.insert(record.id, None);
        let mut last = self
            .last
            .remove(&record.shape_id())
            .unwrap_or_else(|| self.blank(record));
        for (position, (_, val)) in record.fields().enumerate() {
            if last.values[position] != val.value {
                let term = digest(&(last.heads[position], self.value(val)));
                last.parts.fields = last
                    .parts
                    .fields
                    .wrapping_sub(last.terms[position])
                    .wrapping_add(term);
                last.values[position] = val.value;
                last.terms[position] = term;
            }
        }
        let parts = last.parts;
        self.last.insert(record.shape_id(), last);
        self.records.insert(record.id, Some(parts));
        // If it mentions itself, that was digested without its content.
        self.values.remove(&record.def().value);
        parts
    }

    fn blank(&mut self, record: Record) -> Last {
        let heads: Vec<_> = record.fields().map(|(field, _)| self.head(field)).collect();
        let parts = PartDigests {
            fields: 0,
            field_order: digest(&heads),
            parents: self.class_names(record.parents().iter().copied()),
            ancestors: self.class_names(record.ancestors()),
        };
        Last {
            values: vec![Value::NONE; heads.len()],
            terms: vec![0; heads.len()],
            heads,
            parts,
        }
    }

    pub fn value(&mut self, val: Val<'a>) -> u64 {
        if let Some(&known) = self.values.get(&val.value) {
            return known;
        }
        let sum = td_eval::deeper(|| {
            let own = digest(&(form(val), self.content(val)));
            val.children()
                .fold(own, |sum, child| digest(&(sum, self.value(child))))
        });
        self.values.insert(val.value, sum);
        sum
    }

    /// A digest of what a value holds beside its form and its children.
    fn content(&mut self, val: Val<'a>) -> u64 {
        match val.view() {
            // A checkout may have other line ends than git's objects.
            View::String { bytes, .. } => {
                self.name(&String::from_utf8_lossy(bytes).replace("\r\n", "\n"))
            }
            View::Def(record) if record.kind() != RecordKind::Named => {
                let parts = self.record(record);
                digest(&(parts.fields, parts.parents))
            }
            View::Def(record) => self.name(&record.name()),
            View::Var(name) => digest(&self.eval.text(name)),
            View::Operation(Op::Cast | Op::GetDagArg, _) => digest(&self.eval.type_name(val.ty())),
            _ => val
                .type_operand()
                .map_or(0, |ty| digest(&self.eval.type_name(ty))),
        }
    }

    /// A name stands for itself, and an anonymous one for its record's content.
    fn name(&mut self, name: &str) -> u64 {
        let record = number_in(name).and_then(|_| self.anonymous().get(name).copied());
        let content = record
            .map(|record| self.record(record))
            .map(|parts| (parts.fields, parts.parents));
        digest(&(self.masked(name), content))
    }

    pub fn run(&mut self, run: Run) -> u64 {
        match run {
            Run::Known { bits, len } => digest(&(0, bits, len)),
            Run::Unset { len } => digest(&(1, len)),
            Run::Slice { base, start, len } => {
                digest(&(2, self.value(self.eval.val(base)), start, len))
            }
            Run::Single(bit) => digest(&(3, self.value(self.eval.val(bit)))),
        }
    }
}
