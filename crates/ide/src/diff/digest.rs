//! Digests of values and records that are equal between sessions, whatever the anonymous numbers.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Evaluation, Field, Op, Record, RecordId, RecordKind, Run, Type, Val, Value, View};

const ANONYMOUS: &str = "anonymous_";

pub(super) fn hash(content: impl Hash) -> u64 {
    foldhash::quality::FixedState::with_seed(0).hash_one(content)
}

/// The digests of the parts of a record or a class.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Parts {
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
    parts: Parts,
}

pub(super) struct Digester<'a> {
    pub session: &'a Evaluation,
    values: FxHashMap<Value, u64>,
    heads: FxHashMap<(Value, Type, bool), u64>,
    /// None while the record is being digested, since it may mention itself.
    records: FxHashMap<RecordId, Option<Parts>>,
    last: FxHashMap<usize, Last>,
    /// The anonymous records by name.
    anonymous: OnceCell<FxHashMap<Cow<'a, str>, Record<'a>>>,
    spelled: Spelled,
}

/// The anonymous numbers that the source spells out, as in `def ld_anonymous_1`. In a name or a
/// string, these are only text.
#[derive(Default)]
struct Spelled {
    numbers: FxHashSet<u64>,
    /// A word or a string ends in `anonymous_`, so that any number may be pasted on.
    any: bool,
}

impl Spelled {
    fn of(session: &Evaluation) -> Spelled {
        let mut spelled = Spelled::default();
        let texts = session.walk().inclusions.iter().map(|read| read.text.as_str());
        for text in texts.filter(|text| memchr::memmem::find(text.as_bytes(), ANONYMOUS.as_bytes()).is_some()) {
            for token in td_syntax::tokens(text).filter(|token| !token.kind.is_trivia()) {
                for rest in text[token.range].split(ANONYMOUS).skip(1) {
                    spelled.numbers.extend(split_number(rest).map(|(number, _)| number));
                    spelled.any |= matches!(rest, "" | "\"" | "}]");
                }
            }
        }
        spelled
    }
}

/// The number that a text starts with, and the rest of it.
fn split_number(text: &str) -> Option<(u64, &str)> {
    let rest: &str = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// The number in `anonymous_7`, and in `anonymous_7rr` of a `defm` without a name.
pub(super) fn number_in(name: &str) -> Option<u64> {
    split_number(name.split_once(ANONYMOUS)?.1).map(|(number, _)| number)
}

impl<'a> Digester<'a> {
    pub(super) fn new(session: &'a Evaluation) -> Digester<'a> {
        Digester {
            session,
            values: FxHashMap::default(),
            heads: FxHashMap::default(),
            records: FxHashMap::default(),
            last: FxHashMap::default(),
            anonymous: OnceCell::new(),
            spelled: Spelled::of(session),
        }
    }

    fn anonymous(&self) -> &FxHashMap<Cow<'a, str>, Record<'a>> {
        self.anonymous.get_or_init(|| {
            self.session
                .records()
                .filter(|&record| self.is_anonymous(record))
                .map(|record| (record.name(), record))
                .collect()
        })
    }

    /// Whether the record has no name of its own, or one that holds a number which was given out, as
    /// the defs of a `defm` without a name do.
    pub(super) fn is_anonymous(&self, record: Record) -> bool {
        record.kind() != RecordKind::Named || number_in(&record.name()).is_some_and(|number| self.was_given_out(number))
    }

    fn was_given_out(&self, number: u64) -> bool {
        number < self.session.anonymous_count().into() && !self.spelled.any && !self.spelled.numbers.contains(&number)
    }

    /// The digest of a text without its anonymous numbers.
    pub(super) fn masked(&self, text: &str) -> u64 {
        let mut pieces = text.split(ANONYMOUS);
        let first: u64 = hash(pieces.next());
        pieces.fold(first, |digest, piece| {
            hash((
                digest,
                split_number(piece).filter(|&(number, _)| self.was_given_out(number)).map_or(piece, |(_, rest)| rest),
            ))
        })
    }

    pub(super) fn names(&self, names: impl Iterator<Item = Value>) -> u64 {
        names.fold(0, |digest, name| hash((digest, self.session.text(name))))
    }

    /// A field's name and type.
    pub(super) fn head(&mut self, field: Field) -> u64 {
        let session: &Evaluation = self.session;
        let digest = || -> u64 { hash((session.text(field.name), session.type_name(field.ty), field.loose)) };
        *self.heads.entry((field.name, field.ty, field.loose)).or_insert_with(digest)
    }

    pub(super) fn record(&mut self, record: Record<'a>) -> Parts {
        if let Some(known) = self.records.get(&record.id) {
            return known.unwrap_or_default();
        }
        self.records.insert(record.id, None);
        let mut last: Last = self.last.remove(&record.shape_id()).unwrap_or_else(|| self.blank(record));
        for (position, (_, val)) in record.fields().enumerate() {
            if last.values[position] != val.value {
                let term: u64 = hash((last.heads[position], self.value(val)));
                last.parts.fields = last.parts.fields.wrapping_sub(last.terms[position]).wrapping_add(term);
                (last.values[position], last.terms[position]) = (val.value, term);
            }
        }
        let parts: Parts = last.parts;
        self.last.insert(record.shape_id(), last);
        self.records.insert(record.id, Some(parts));
        // If it mentions itself, that was digested without its content.
        self.values.remove(&record.def().value);
        parts
    }

    fn blank(&mut self, record: Record) -> Last {
        let heads: Vec<u64> = record.fields().map(|(field, _)| self.head(field)).collect();
        let parts: Parts = Parts {
            fields: 0,
            field_order: hash(&heads),
            parents: self.names(record.parents().iter().copied()),
            ancestors: self.names(record.ancestors()),
        };
        Last { values: vec![Value::NONE; heads.len()], terms: vec![0; heads.len()], heads, parts }
    }

    pub(super) fn value(&mut self, val: Val<'a>) -> u64 {
        if let Some(&known) = self.values.get(&val.value) {
            return known;
        }
        let digest: u64 = stacker::maybe_grow(256 << 10, 4 << 20, || self.content(val));
        self.values.insert(val.value, digest);
        digest
    }

    fn content(&mut self, val: Val<'a>) -> u64 {
        match val.view() {
            View::Bit(_) | View::Int(_) => hash(("number", val.as_int())),
            // A checkout may have other line ends than git's objects.
            View::String { bytes, is_code } => {
                hash(("string", is_code, self.name(&String::from_utf8_lossy(bytes).replace("\r\n", "\n"))))
            }
            View::Def(record) if record.kind() != RecordKind::Named => {
                let parts = self.record(record);
                hash(("anonymous", parts.fields, parts.parents))
            }
            View::Def(record) => hash(("def", self.name(&record.name()))),
            View::List(_) => val.items().fold(hash("list"), |digest, item| hash((digest, self.value(item)))),
            View::Bits => val.runs().fold(hash("bits"), |digest, run| hash((digest, self.run(run)))),
            View::Dag(dag) => std::iter::once((dag.operator(), dag.operator_name()))
                .chain(dag.args())
                .fold(hash("dag"), |digest, (arg, name)| {
                    hash((digest, self.value(arg), name.map(|name| self.masked(&name))))
                }),
            // The first operand of these is a type, by an id that only its own session knows.
            View::Operation(Op::Isa | Op::Exists | Op::Instances, operands) => {
                let written: String = format!("{val:.1000}");
                let start: u64 = hash(written.split('(').next());
                operands[1..]
                    .iter()
                    .fold(start, |digest, &operand| hash((digest, self.value(self.session.val(operand)))))
            }
            View::Operation(op @ (Op::Cast | Op::GetDagArg), _) => {
                self.with_children((op, self.session.type_name(val.ty())), val)
            }
            View::Operation(op, _) => self.with_children(op, val),
            View::Var(name) => hash(("variable", self.session.text(name))),
            View::VarBit(base, index) => hash(("bit", self.value(self.session.val(base)), index)),
            other => self.with_children(std::mem::discriminant(&other), val),
        }
    }

    /// A name stands for itself, and an anonymous one for its record's content.
    fn name(&mut self, name: &str) -> u64 {
        let content: Option<Parts> =
            number_in(name).and_then(|_| self.anonymous().get(name).copied()).map(|record| self.record(record));
        hash((self.masked(name), content.map(|parts| (parts.fields, parts.parents))))
    }

    pub(super) fn run(&mut self, run: Run) -> u64 {
        match run {
            Run::Known { bits, len } => hash((0, bits, len)),
            Run::Unset { len } => hash((1, len)),
            Run::Slice { base, start, len } => hash((2, self.value(self.session.val(base)), start, len)),
            Run::Single(bit) => hash((3, self.value(self.session.val(bit)))),
        }
    }

    fn with_children(&mut self, start: impl Hash, val: Val<'a>) -> u64 {
        val.children().fold(hash(start), |digest, child| hash((digest, self.value(child))))
    }
}
