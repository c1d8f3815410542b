//! Where a value lands. A class keeps its fields symbolic, so its bits can be followed back through
//! fields, arguments and slices to the kind of record that they come from, before any def does so.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{Facts, FieldOwner, Target, Template};
use td_eval::hir::{Assignment, ExprKind, Member, Stmt, StmtKind};
use td_eval::{Evaluation, Field, Interrupted, Op, Record, Run, Type, Unit, Val, Value, View};

use crate::{BitRange, Holder, number_in, runs_in};

/// How many fields and casts one bit is followed through. It also ends cycles.
const DEEPEST: usize = 24;

/// A field, told from its namesakes by the class that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldName {
    pub owner: Value,
    pub name: Value,
}

impl From<Field> for FieldName {
    fn from(field: Field) -> FieldName {
        FieldName { owner: field.owner.unwrap_or_default(), name: field.name }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Field(FieldName),
    /// A template argument by its qualified name, or a loop's variable.
    Argument(Value),
    /// This field of any record of this type, as in `D.Value`.
    Member(Type, Value),
}

/// Some bits of a source fill a range of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feed {
    pub word: FieldName,
    pub bits: BitRange,
    pub source: Source,
    /// The lowest bit that is taken from the source.
    pub from: u32,
    /// The field or argument that the source is put into, unless that is the word itself.
    pub through: Option<Source>,
    /// Where this was seen first.
    pub holder: Holder,
}

impl Feed {
    /// The bits that are taken from the source.
    pub fn taken(&self) -> BitRange {
        BitRange { low: self.from, width: self.bits.width }
    }

    /// What the range holds when `record` is the source.
    pub fn number_of(&self, record: Record) -> Option<u64> {
        let Source::Member(ty, member) = self.source else { return None };
        let classes: &[Value] = record.session().classes_of(ty);
        let value: Val = record.field(member)?.1;
        let fits: bool = classes.iter().all(|&class| record.ancestors().any(|ancestor| ancestor == class));
        (fits && !classes.is_empty()).then(|| number_in(value, self.taken()))?
    }

    /// The named defs that can be the source, each with what the range then holds.
    pub fn carriers<'a>(&self, session: &'a Evaluation) -> Vec<(Record<'a>, u64)> {
        let Source::Member(ty, _) = self.source else { return Vec::new() };
        let Some(&class) = session.classes_of(ty).first() else { return Vec::new() };
        let named = session.derived_from(&session.text(class)).filter(|record| record.name_value().is_some());
        named.filter_map(|record| Some((record, self.number_of(record)?))).collect()
    }
}

/// The feeds of every word of a class or a record. A word is a `bits` field of several runs.
pub fn feeds_of(session: &Evaluation, holder: Holder) -> Vec<Feed> {
    let mut tracer: Tracer = Tracer::new(session);
    tracer.words(holder);
    tracer.feeds
}

/// The feeds of one value, which `holder` puts into `bits` of `word`.
pub fn feeds_of_value(
    session: &Evaluation,
    holder: Holder,
    word: FieldName,
    bits: BitRange,
    value: Value,
) -> Vec<Feed> {
    let mut tracer: Tracer = Tracer::new(session);
    tracer.follow(Path { word, bits, from: 0, through: None, holder, depth: 0 }, value);
    tracer.feeds
}

/// The feeds of all classes, each once.
pub struct Flows(pub Vec<Feed>);

impl Flows {
    pub fn of(session: &Evaluation) -> Result<Flows, Interrupted> {
        let mut tracer: Tracer = Tracer::new(session);
        for class in session.classes() {
            session.check_interrupt()?;
            tracer.words(Holder::Class(class.signature.name));
        }
        if !tracer.feeds.is_empty() {
            tracer.beyond_classes()?;
        }
        Ok(Flows(tracer.feeds))
    }

    /// Where the fields of a record land, each with what the range then holds.
    pub fn landings(&self, record: Record) -> Vec<(Feed, u64)> {
        self.0.iter().filter_map(|feed| Some((*feed, feed.number_of(record)?))).collect()
    }
}

/// A feed whose source is still being looked for.
#[derive(Clone, Copy)]
struct Path {
    word: FieldName,
    bits: BitRange,
    from: u32,
    through: Option<Source>,
    holder: Holder,
    depth: usize,
}

struct Tracer<'a> {
    session: &'a Evaluation,
    feeds: Vec<Feed>,
    found: FxHashSet<(FieldName, BitRange, u32, Source)>,
}

impl Tracer<'_> {
    fn new(session: &Evaluation) -> Tracer<'_> {
        Tracer { session, feeds: Vec::new(), found: FxHashSet::default() }
    }

    fn words(&mut self, holder: Holder) {
        for (field, value) in holder.fields(self.session) {
            if value.runs().nth(1).is_some() {
                let bits: BitRange = BitRange { low: 0, width: value.runs().map(Run::width).sum() };
                self.follow(Path { word: field.into(), bits, from: 0, through: None, holder, depth: 0 }, value.value);
            }
        }
    }

    fn follow(&mut self, path: Path, value: Value) {
        let (value, path): (Val, Path) = (self.session.val(value), Path { depth: path.depth + 1, ..path });
        match value.view() {
            _ if path.depth > DEEPEST => {}
            View::Bits => self.runs(path, value),
            View::VarBit(base, bit) => self.follow(Path { from: bit, ..path }, base),
            View::Operation(Op::Cast, &[operand]) => self.follow(path, operand),
            View::Var(name) => self.variable(path, name),
            View::Field(record, member) => {
                let through: Option<Source> = match self.session.val(record).view() {
                    View::Var(name) => match self.source_named(path.holder, name) {
                        field @ Source::Field(_) => Some(field),
                        argument => path.through.or(Some(argument)),
                    },
                    _ => path.through,
                };
                self.add(Path { through, ..path }, Source::Member(self.session.val(record).ty(), member));
            }
            _ => {}
        }
    }

    fn runs(&mut self, path: Path, value: Val) {
        for (place, run) in runs_in(value, BitRange { low: path.from, width: path.bits.width }) {
            let bits: BitRange = BitRange { low: path.bits.low + place.low - path.from, width: place.width };
            match run {
                Run::Slice { base, start, .. } => self.follow(Path { bits, from: start, ..path }, base),
                Run::Single(bit) => self.follow(Path { bits, from: 0, ..path }, bit),
                Run::Known { .. } | Run::Unset { .. } => {}
            }
        }
    }

    fn source_named(&self, holder: Holder, name: Value) -> Source {
        holder.field(self.session, name).map_or(Source::Argument(name), |(field, _)| Source::Field(field.into()))
    }

    fn variable(&mut self, path: Path, name: Value) {
        let source: Source = self.source_named(path.holder, name);
        self.add(path, source);
        if let Some((_, value)) = path.holder.field(self.session, name) {
            self.follow(Path { through: Some(source), ..path }, value.value);
        }
    }

    fn add(&mut self, Path { word, bits, from, through, holder, .. }: Path, source: Source) {
        if self.found.insert((word, bits, from, source)) {
            self.feeds.push(Feed { word, bits, source, from, through, holder });
        }
    }

    /// Follows each field and argument on to what multiclasses, loops and defs put into it.
    fn beyond_classes(&mut self) -> Result<(), Interrupted> {
        let mut given: FxHashMap<Source, Vec<Value>> = members_given_to_fields(self.session);
        let mut next: usize = 0;
        while let Some(&Feed { word, bits, source, from, holder, .. }) = self.feeds.get(next) {
            self.session.check_interrupt()?;
            // No class of that name exists, so names in the given values are not taken for fields.
            let path: Path =
                Path { word, bits, from, through: Some(source), holder: Holder::Class(Value::NONE), depth: 0 };
            let known: usize = self.feeds.len();
            let values: &[Value] = given.entry(source).or_insert_with(|| arguments_given(self.session, source));
            values.iter().for_each(|&value| self.follow(path, value));
            self.feeds[known..].iter_mut().for_each(|feed| (feed.holder, feed.through) = (holder, Some(source)));
            next += 1;
        }
        Ok(())
    }
}

/// The symbolic values that calls give to a template argument.
fn arguments_given(session: &Evaluation, source: Source) -> Vec<Value> {
    let Source::Argument(qualified) = source else { return Vec::new() };
    let text: std::borrow::Cow<str> = session.text(qualified);
    let callee: Option<Template> = text
        .split_once(':')
        .and_then(|(owner, rest)| Some(Template { name: session.name(owner)?, is_multiclass: rest.starts_with(':') }));
    let bindings = callee.into_iter().flat_map(|callee| session.calls_of(callee)).flat_map(|(_, call)| &call.bindings);
    let mut seen: FxHashSet<Value> = FxHashSet::default();
    let values = bindings.filter(|binding| binding.0 == qualified).map(|binding| binding.1);
    values.filter(|&value| value.is_open() && seen.insert(value)).collect()
}

/// The `x.Member` of each `let Field = x.Member` in multiclasses and loops.
fn members_given_to_fields(session: &Evaluation) -> FxHashMap<Source, Vec<Value>> {
    let mut given: FxHashMap<Source, Vec<Value>> = FxHashMap::default();
    for unit in session.units() {
        let mut pending: Vec<&Stmt> = vec![&unit.statement.stmt];
        while let Some(stmt) = pending.pop() {
            pending.extend(stmt.nested());
            for (field, value) in lets_of(stmt).filter_map(|item| member_given(session, unit, item)) {
                given.entry(Source::Field(field)).or_default().push(value);
            }
        }
    }
    given
}

fn lets_of(stmt: &Stmt) -> impl Iterator<Item = &Assignment> {
    let (items, members): (&[Assignment], &[Member]) = match &stmt.kind {
        StmtKind::Let(items, _) => (items, &[]),
        StmtKind::Def(def) => (&[], &def.members),
        _ => (&[], &[]),
    };
    items
        .iter()
        .chain(members.iter().filter_map(|member| if let Member::Let(item) = member { Some(item) } else { None }))
}

fn member_given(session: &Evaluation, unit: &Unit, item: &Assignment) -> Option<(FieldName, Value)> {
    let token: td_eval::hir::Span =
        item.field.filter(|_| item.bits.is_empty() && matches!(item.value.kind, ExprKind::Field(..)))?;
    let facts: &Facts = session.facts(unit.id);
    let outer = || -> Option<Target> { Some(facts.outer_lets.iter().find(|set| set.0 == unit.site(token))?.1) };
    let Target::Field(FieldOwner::Class(owner), name) =
        facts.name_at(token.start).map(|fact| fact.target).or_else(outer)?
    else {
        return None;
    };
    Some((FieldName { owner, name }, facts.value_at(item.value.span)?.value))
}
