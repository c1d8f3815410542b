//! Records and classes, seen alike, each with its digests.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use td_eval::{Class, Evaluation, Field, Interrupted, Record, RecordKind, UnitId, Val, Value};

use super::digest::{Digester, Parts, hash, number_in};

pub(super) type Fields<'a> = Vec<(Field, Val<'a>)>;

#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Record(Record<'a>),
    Class(&'a Evaluation, Class<'a>),
}

pub(super) struct Entry<'a> {
    pub subject: Subject<'a>,
    pub name: Cow<'a, str>,
    /// The digest of its name without any anonymous number.
    pub label: u64,
    pub parts: Parts,
    pub is_anonymous: bool,
    /// Its place among the records, if that shows in generated code.
    pub pattern_rank: Option<usize>,
}

/// One session's records and classes.
pub(super) struct Side<'a> {
    pub classes: Vec<Entry<'a>>,
    pub named: Vec<Entry<'a>>,
    /// In the order of their numbers.
    pub anonymous: Vec<Entry<'a>>,
}

impl<'a> Side<'a> {
    /// What the statements after the first `skipped` have made.
    pub(super) fn of(digester: &mut Digester<'a>, skipped: usize) -> Result<Side<'a>, Interrupted> {
        let session: &Evaluation = digester.session;
        let (mut named, mut anonymous): (Vec<Entry>, Vec<Entry>) = (Vec::new(), Vec::new());
        let earlier: FxHashSet<UnitId> = session.units().take(skipped).map(|unit| unit.id).collect();
        let has_significant_order = td_isa::roles::has_significant_order(session);
        for (rank, record) in session.records().filter(|record| !earlier.contains(&record.unit())).enumerate() {
            session.check_interrupt()?;
            let name: Cow<str> = record.name();
            let entry: Entry = Entry {
                subject: Subject::Record(record),
                label: if record.kind() == RecordKind::Named { digester.masked(&name) } else { 0 },
                is_anonymous: digester.is_anonymous(record),
                pattern_rank: (record.kind() != RecordKind::Instance && has_significant_order(record)).then_some(rank),
                name,
                parts: digester.record(record),
            };
            if entry.is_anonymous { anonymous.push(entry) } else { named.push(entry) }
        }
        anonymous.sort_by_cached_key(|entry| number_in(&entry.name));
        let classes = session.classes().filter(|class| !earlier.contains(&class.signature.site.unit));
        let classes: Vec<Entry> = classes.map(|class| class_entry(digester, class)).collect();
        Ok(Side { classes, named, anonymous })
    }
}

fn class_entry<'a>(digester: &mut Digester<'a>, class: Class<'a>) -> Entry<'a> {
    let session: &Evaluation = digester.session;
    let subject: Subject = Subject::Class(session, class);
    let mut parts: Parts = Parts {
        parents: digester.names(session.class_parents(class).iter().copied()),
        ancestors: digester.names(class.ancestors().iter().copied()),
        ..Parts::default()
    };
    for (field, val) in subject.fields() {
        let head: u64 = digester.head(field);
        parts.fields = parts.fields.wrapping_add(hash((head, digester.value(val))));
        parts.field_order = hash((parts.field_order, head));
    }
    Entry {
        subject,
        label: 0,
        name: session.text(class.signature.name),
        parts,
        is_anonymous: false,
        pattern_rank: None,
    }
}

impl<'a> Subject<'a> {
    pub(super) fn session(self) -> &'a Evaluation {
        match self {
            Subject::Record(record) => record.session(),
            Subject::Class(session, _) => session,
        }
    }

    /// A class's template arguments count as its first fields, named `Class:argument`.
    pub(super) fn fields(self) -> Fields<'a> {
        match self {
            Subject::Record(record) => record.fields().collect(),
            Subject::Class(session, class) => {
                let params = class.signature.params.iter().map(|param| {
                    (
                        Field { name: param.qualified, ty: param.ty, owner: None, loose: false },
                        session.val(param.default),
                    )
                });
                params.chain(session.class_fields(class)).collect()
            }
        }
    }

    pub(super) fn parents(self) -> Vec<String> {
        let parents: &[Value] = match self {
            Subject::Record(record) => record.parents(),
            Subject::Class(session, class) => session.class_parents(class),
        };
        parents.iter().map(|&parent| self.session().text(parent).into_owned()).collect()
    }

    pub(super) fn ancestors(self) -> Vec<Cow<'a, str>> {
        match self {
            Subject::Record(record) => record.ancestors().map(|class| record.session().text(class)).collect(),
            Subject::Class(session, class) => class.ancestors().iter().map(|&class| session.text(class)).collect(),
        }
    }

    pub(super) fn is_instance(self) -> bool {
        matches!(self, Subject::Record(record) if record.kind() == RecordKind::Instance)
    }

    /// The text of the top-level statement that made it.
    pub(super) fn statement(self) -> &'a str {
        let Subject::Record(record) = self else { return "" };
        record.session().unit(record.unit()).map_or("", |unit| unit.statement.text(unit.statement.stmt.span))
    }
}
