//! Which bits of which word a value ends up in. A class keeps its fields symbolic, so its bits can be
//! followed back through fields, arguments and slices to the kind of record that they come from,
//! before any def does so.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{FieldOwner, Target};
use td_eval::{
    BitRange, ClassId, Derived, Evaluation, Field, Holder, Name, Op, Record, Run, Snapshot, Type,
    Val, View,
};
use td_sema::flow::open_values_given;

/// How many fields and casts one bit is followed through. It also ends cycles.
const DEEPEST: usize = 24;

/// A field, told from its namesakes by the class that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldName {
    /// The class, unless a def declares it.
    pub owner: Option<ClassId>,
    /// The name.
    pub name: Name,
}

impl From<Field> for FieldName {
    fn from(field: Field) -> FieldName {
        FieldName {
            owner: field.owner,
            name: field.name,
        }
    }
}

/// What bits are taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitSource {
    /// A field of the same record.
    Field(FieldName),
    /// A template argument or a loop's variable, as values name it.
    Variable(Name),
    /// This field of any record of this type, as in `D.Value`.
    Member(Type, Name),
}

/// Some bits of a source fill a range of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitDestination {
    /// The `bits` field that is filled.
    pub word: FieldName,
    /// The range of it.
    pub bits: BitRange,
    /// What fills it.
    pub source: BitSource,
    /// The lowest bit that is taken from the source.
    pub from: u32,
    /// The field or argument that the source is put into, unless that is the word itself.
    pub through: Option<BitSource>,
}

impl BitDestination {
    /// The bits that are taken from the source.
    pub fn taken(&self) -> BitRange {
        BitRange {
            low: self.from,
            width: self.bits.width,
        }
    }

    /// What the range holds when `record` is the source.
    pub fn number_of(&self, record: Record) -> Option<u64> {
        let BitSource::Member(ty, member) = self.source else {
            return None;
        };
        let (_, value) = record.field(member)?;
        if record.eval().classes_of(ty).is_empty() || !record.fits(ty) {
            None
        } else {
            value.number_in(self.taken())
        }
    }

    /// The named defs that can be the source, each with what the range then holds.
    pub fn source_defs<'a>(&self, eval: &'a Evaluation) -> Vec<(Record<'a>, u64)> {
        let BitSource::Member(ty, _) = self.source else {
            return Vec::new();
        };
        let Some(&class) = eval.classes_of(ty).first() else {
            return Vec::new();
        };
        let named = eval
            .derived_from(&eval.text(class.name()))
            .filter(|record| record.name_value().is_some());
        named
            .filter_map(|record| Some((record, self.number_of(record)?)))
            .collect()
    }
}

/// The destinations in every word of a class or a record. A word is a `bits` field of several runs.
pub fn destinations_in(holder: Holder) -> Vec<BitDestination> {
    let mut tracer = Tracer::default();
    tracer.words(holder);
    tracer.found
}

/// The destinations for one value, which `holder` puts into `bits` of `word`.
pub fn destinations_of_value(
    holder: Holder,
    word: FieldName,
    bits: BitRange,
    value: Val,
) -> Vec<BitDestination> {
    let mut tracer = Tracer::default();
    tracer.follow(OpenDestination::start(holder, word, bits), value);
    tracer.found
}

/// The destinations in all classes, each once.
pub struct AllDestinations(pub Vec<BitDestination>);

impl Derived for AllDestinations {
    fn derive(snapshot: &Snapshot) -> AllDestinations {
        let mut tracer = Tracer::default();
        for class in snapshot.classes() {
            td_eval::checkpoint();
            tracer.words(Holder::Class(class));
        }
        tracer.beyond_classes(snapshot);
        AllDestinations(tracer.found)
    }
}

/// A destination whose source is still being looked for.
#[derive(Clone, Copy)]
struct OpenDestination<'a> {
    word: FieldName,
    bits: BitRange,
    from: u32,
    through: Option<BitSource>,
    /// What the fields in the value are fields of.
    holder: Option<Holder<'a>>,
    depth: usize,
}

impl<'a> OpenDestination<'a> {
    /// The path of a value that `holder` puts into `bits` of `word`.
    fn start(holder: Holder<'a>, word: FieldName, bits: BitRange) -> OpenDestination<'a> {
        OpenDestination {
            word,
            bits,
            from: 0,
            through: None,
            holder: Some(holder),
            depth: 0,
        }
    }

    fn source_named(&self, name: Name) -> BitSource {
        let field = self.holder.and_then(|holder| holder.field(name));
        field.map_or(BitSource::Variable(name), |(field, _)| {
            BitSource::Field(field.into())
        })
    }
}

#[derive(Default)]
struct Tracer {
    found: Vec<BitDestination>,
    seen: FxHashSet<(FieldName, BitRange, u32, BitSource)>,
}

impl Tracer {
    fn words(&mut self, holder: Holder) {
        for (field, value) in holder
            .fields()
            .filter(|(_, value)| value.runs().nth(1).is_some())
        {
            let bits = BitRange {
                low: 0,
                width: value.runs().map(Run::width).sum(),
            };
            self.follow(OpenDestination::start(holder, field.into(), bits), value);
        }
    }

    fn follow(&mut self, path: OpenDestination, value: Val) {
        let eval = value.eval();
        let path = OpenDestination {
            depth: path.depth + 1,
            ..path
        };
        match value.view() {
            _ if path.depth > DEEPEST => {}
            View::Bits => self.runs(path, value),
            View::VarBit(base, bit) => {
                self.follow(OpenDestination { from: bit, ..path }, eval.val(base))
            }
            View::Operation(Op::Cast, &[operand]) => self.follow(path, eval.val(operand)),
            View::Var(name) => {
                let source = path.source_named(name);
                self.add(path, source);
                if let Some((_, value)) = path.holder.and_then(|holder| holder.field(name)) {
                    self.follow(
                        OpenDestination {
                            through: Some(source),
                            ..path
                        },
                        value,
                    );
                }
            }
            View::Field(record, member) => {
                let through = match eval.val(record).view() {
                    View::Var(name) => match path.source_named(name) {
                        field @ BitSource::Field(_) => Some(field),
                        variable => path.through.or(Some(variable)),
                    },
                    _ => path.through,
                };
                self.add(
                    OpenDestination { through, ..path },
                    BitSource::Member(eval.val(record).ty(), member),
                );
            }
            _ => {}
        }
    }

    fn runs(&mut self, path: OpenDestination, value: Val) {
        for (place, run) in value.runs_in(BitRange {
            low: path.from,
            width: path.bits.width,
        }) {
            let bits = BitRange {
                low: path.bits.low + place.low - path.from,
                width: place.width,
            };
            match run {
                Run::Slice { base, start, .. } => self.follow(
                    OpenDestination {
                        bits,
                        from: start,
                        ..path
                    },
                    value.eval().val(base),
                ),
                Run::Single(bit) => self.follow(
                    OpenDestination {
                        bits,
                        from: 0,
                        ..path
                    },
                    value.eval().val(bit),
                ),
                Run::Known { .. } | Run::Unset { .. } => {}
            }
        }
    }

    fn add(
        &mut self,
        OpenDestination {
            word,
            bits,
            from,
            through,
            ..
        }: OpenDestination,
        source: BitSource,
    ) {
        if self.seen.insert((word, bits, from, source)) {
            self.found.push(BitDestination {
                word,
                bits,
                source,
                from,
                through,
            });
        }
    }

    /// Follows each field and argument on to what multiclasses, loops and defs put into it.
    fn beyond_classes(&mut self, snapshot: &Snapshot) {
        let mut given = FxHashMap::default();
        let mut next = 0;
        while let Some(&BitDestination {
            word,
            bits,
            source,
            from,
            ..
        }) = self.found.get(next)
        {
            td_eval::checkpoint();
            let path = OpenDestination {
                word,
                bits,
                from,
                through: Some(source),
                holder: None,
                depth: 0,
            };
            let known = self.found.len();
            for &value in &*given
                .entry(source)
                .or_insert_with(|| values_given(snapshot, source))
            {
                self.follow(path, value);
            }
            for destination in &mut self.found[known..] {
                destination.through = Some(source);
            }
            next += 1;
        }
    }
}

fn values_given(snapshot: &Snapshot, source: BitSource) -> Vec<Val<'_>> {
    match source {
        BitSource::Variable(variable) => match snapshot.argument(variable) {
            Some((template, name)) => open_values_given(snapshot, Target::Param(template, name)),
            None => Vec::new(),
        },
        BitSource::Field(FieldName {
            owner: Some(class),
            name,
        }) => {
            let mut values =
                open_values_given(snapshot, Target::Field(FieldOwner::Class(class), name));
            values.retain(|value| matches!(value.view(), View::Field(..)));
            values
        }
        _ => Vec::new(),
    }
}
