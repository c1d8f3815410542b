//! Finding records by name and by content, and setting two side by side.

use rustc_hash::FxHashMap;
use serde::Serialize;
use td_eval::{Evaluation, Interrupted, Record, RecordKind, Val, Value, View};

/// Whether `name` fits a pattern in which `*` is any text and `?` any one character.
pub fn glob_matches(pattern: &str, name: &str) -> bool {
    let (pattern, name): (&[u8], &[u8]) = (pattern.as_bytes(), name.as_bytes());
    let (mut at, mut read, mut star): (usize, usize, Option<(usize, usize)>) = (0, 0, None);
    while read < name.len() {
        match (pattern.get(at), star) {
            (Some(b'*'), _) => (at, star) = (at + 1, Some((at + 1, read))),
            (Some(&wanted), _) if wanted == b'?' || wanted == name[read] => (at, read) = (at + 1, read + 1),
            (_, Some((after, from))) => (at, read, star) = (after, from + 1, Some((after, from + 1))),
            (_, None) => return false,
        }
    }
    pattern[at..].iter().all(|&rest| rest == b'*')
}

#[derive(Clone, Debug, Serialize)]
pub struct Use {
    pub record: String,
    pub fields: Vec<String>,
}

/// What a value must hold to mention a name: the record, or an instance of the class.
struct Sought<'a> {
    session: &'a Evaluation,
    def: Option<Value>,
    class: Option<Value>,
    known: FxHashMap<Value, bool>,
}

impl Sought<'_> {
    fn is_in(&mut self, val: Val) -> bool {
        if let Some(&known) = self.known.get(&val.value) {
            return known;
        }
        // An instance may mention itself.
        self.known.insert(val.value, false);
        let found: bool = stacker::maybe_grow(256 << 10, 4 << 20, || match val.view() {
            View::Def(record) => Some(val.value) == self.def || self.is_in_record(record),
            _ => val.children().any(|child| self.is_in(child)),
        });
        self.known.insert(val.value, found);
        found
    }

    /// An instance is written in the value itself, so what it holds counts too.
    fn is_in_record(&mut self, record: Record) -> bool {
        self.class.is_some_and(|class| record.ancestors().any(|ancestor| ancestor == class))
            || (record.kind() == RecordKind::Instance && record.fields().any(|(_, val)| self.is_in(val)))
    }
}

/// Those of `records` whose values mention the record `name`, or if it is a class any record of it.
pub fn uses<'a>(
    session: &'a Evaluation,
    name: &str,
    records: impl Iterator<Item = Record<'a>>,
) -> Result<Vec<Use>, Interrupted> {
    let def: Option<Value> = session.record(name).map(|record| record.def().value);
    let class: Option<Value> = session.class(name).filter(|_| def.is_none()).map(|class| class.signature.name);
    let mut sought: Sought = Sought { session, def, class, known: FxHashMap::default() };
    // A record mostly has the values of the last one of its shape, which then need no look-up.
    let mut lasts: FxHashMap<usize, Vec<(Value, bool)>> = FxHashMap::default();
    let mut found: Vec<Use> = Vec::new();
    for record in records {
        sought.session.check_interrupt()?;
        let last: &mut Vec<(Value, bool)> =
            lasts.entry(record.shape_id()).or_insert_with(|| vec![(Value::NONE, false); record.fields().len()]);
        let mut fields: Vec<String> = Vec::new();
        for ((field, val), seen) in record.fields().zip(last) {
            if seen.0 != val.value {
                *seen = (val.value, sought.is_in(val));
            }
            if seen.1 {
                fields.push(session.text(field.name).into_owned());
            }
        }
        found.extend((!fields.is_empty()).then(|| Use { record: record.name().into_owned(), fields }));
    }
    Ok(found)
}

/// A field in which two records differ, and its value in each that has it.
pub struct Difference<'a> {
    pub field: Value,
    pub values: [Option<Val<'a>>; 2],
}

pub fn differences<'a>(left: Record<'a>, right: Record<'a>) -> Vec<Difference<'a>> {
    let names = left.fields().chain(right.fields().filter(|(field, _)| left.field(field.name).is_none()));
    let all = names.map(|(field, _)| Difference {
        field: field.name,
        values: [left, right].map(|record| Some(record.field(field.name)?.1)),
    });
    // Lists of different element types can hold the same.
    let differs = |difference: &Difference| -> bool {
        let [Some(first), Some(second)] = difference.values else { return true };
        first.value != second.value && first.to_string() != second.to_string()
    };
    all.filter(differs).collect()
}
