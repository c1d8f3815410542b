//! From two values that differ to the parts of them that do.

use td_eval::{Dag, Evaluation, Field, Record, Run, Val, View};

use super::digest::{Digester, number_in};
use super::fields::align;
use super::side::{Fields, Subject};
use crate::explore::{bit_runs, compact, one_line};

/// A value that differs in more parts than this is shown whole.
const MOST_PARTS: usize = 4;
const DEEPEST: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

pub(super) struct Narrower<'d, 'a> {
    pub old: &'d mut Digester<'a>,
    pub new: &'d mut Digester<'a>,
}

fn whole(old: String, new: String) -> Vec<Part> {
    vec![Part { path: String::new(), old: Some(old), new: Some(new) }]
}

fn under(step: &str, parts: Vec<Part>) -> impl Iterator<Item = Part> {
    parts.into_iter().map(move |part| Part { path: format!("{step}{}", part.path), ..part })
}

fn anonymous(val: Val) -> Option<Record> {
    val.as_record().filter(|record| number_in(&record.name()).is_some())
}

/// A value, or for an anonymous record something of its content.
fn shown(session: &Evaluation, val: Val) -> String {
    match anonymous(val).map(Subject::Record) {
        Some(subject) => format!("{} {}", subject.parents().join(", "), sketch(subject)),
        None => compact(session, val),
    }
}

/// The start of a record's body.
pub(super) fn sketch(subject: Subject) -> String {
    let session: &Evaluation = subject.session();
    let fields = subject.fields().into_iter().take(3).map(|(field, val)| {
        let value: String =
            if matches!(val.view(), View::Bits) { compact(session, val) } else { format!("{val:.100}") };
        format!("{} = {value}; ", session.text(field.name))
    });
    format!("{{ {} }}", one_line(&fields.collect::<String>(), 100)).replace("{  }", "{}")
}

impl<'a> Narrower<'_, 'a> {
    pub(super) fn field(&mut self, old: Option<(Field, Val<'a>)>, new: Option<(Field, Val<'a>)>) -> Vec<Part> {
        self.slots(old, new, 0)
    }

    fn slots(&mut self, old: Option<(Field, Val<'a>)>, new: Option<(Field, Val<'a>)>, depth: usize) -> Vec<Part> {
        let declaration = |session: &Evaluation, (field, val): (Field, Val)| -> String {
            format!(
                "{}{} {}",
                if field.loose { "field " } else { "" },
                session.type_name(field.ty),
                shown(session, val)
            )
        };
        match (old, new) {
            (Some(old), Some(new)) if self.old.head(old.0) == self.new.head(new.0) => self.values(old.1, new.1, depth),
            _ => vec![Part {
                path: String::new(),
                old: old.map(|slot| declaration(self.old.session, slot)),
                new: new.map(|slot| declaration(self.new.session, slot)),
            }],
        }
    }

    fn is_equal(&mut self, old: Val<'a>, new: Val<'a>) -> bool {
        self.old.value(old) == self.new.value(new)
    }

    fn values(&mut self, old: Val<'a>, new: Val<'a>, depth: usize) -> Vec<Part> {
        if self.is_equal(old, new) {
            return Vec::new();
        }
        let parts: Vec<Part> = match (old.view(), new.view()) {
            _ if depth > DEEPEST => Vec::new(),
            (View::Bits, View::Bits) => self.bits(old, new),
            (View::List(_), View::List(_)) => self.lists(old, new, depth),
            (View::Dag(left), View::Dag(right))
                if self.old.masked(&old.to_string()) == self.new.masked(&new.to_string()) =>
            {
                self.dags(left, right, depth)
            }
            _ => anonymous(old)
                .zip(anonymous(new))
                .map(|(left, right)| self.records(left, right, depth))
                .unwrap_or_default(),
        };
        if (1..=MOST_PARTS).contains(&parts.len()) {
            parts
        } else {
            whole(shown(self.old.session, old), shown(self.new.session, new))
        }
    }

    /// Each stretch of bits that differs. A short value is easier to read whole.
    fn bits(&mut self, old: Val<'a>, new: Val<'a>) -> Vec<Part> {
        let singles = |val: Val| -> Vec<Run> {
            val.runs().flat_map(|run| (0..run.width()).map(move |bit| run.part(bit, 1))).collect()
        };
        let (left, right): (Vec<Run>, Vec<Run>) = (singles(old), singles(new));
        if left.len() != right.len() || left.len() <= 8 {
            return Vec::new();
        }
        let differing: Vec<usize> =
            (0..left.len()).filter(|&bit| self.old.run(left[bit]) != self.new.run(right[bit])).collect();
        let mut stretches: Vec<&[usize]> = differing.chunk_by(|low, high| low + 1 == *high).rev().collect();
        if stretches.len() > MOST_PARTS {
            stretches = vec![&differing];
        }
        let part = |bits: &[usize]| -> Part {
            let (low, high): (usize, usize) = (bits[0], bits[bits.len() - 1]);
            Part {
                path: if low == high { format!("{{{low}}}") } else { format!("{{{high}-{low}}}") },
                old: Some(bit_runs(self.old.session, &left[low..=high])),
                new: Some(bit_runs(self.new.session, &right[low..=high])),
            }
        };
        stretches.into_iter().map(part).collect()
    }

    fn lists(&mut self, old: Val<'a>, new: Val<'a>, depth: usize) -> Vec<Part> {
        let (left, right): (Vec<Val>, Vec<Val>) = (old.items().collect(), new.items().collect());
        let start: usize = left.iter().zip(&right).take_while(|(old, new)| self.is_equal(**old, **new)).count();
        let backwards = left[start..].iter().rev().zip(right[start..].iter().rev());
        let end: usize = backwards.take_while(|(old, new)| self.is_equal(**old, **new)).count();
        let (left, right): (&[Val], &[Val]) = (&left[start..left.len() - end], &right[start..right.len() - end]);
        if let ([old], [new]) = (left, right) {
            return under(&format!("[{start}]"), self.values(*old, *new, depth + 1)).collect();
        }
        let middle = |session: &Evaluation, items: &[Val]| -> String {
            let dots = |any: bool| -> Option<String> { any.then(|| "…".to_owned()) };
            let parts = dots(start > 0).into_iter().chain(items.iter().map(|&item| shown(session, item)));
            format!(
                "[{}]",
                parts.chain(dots(end > 0 && (start == 0 || !items.is_empty()))).collect::<Vec<String>>().join(", ")
            )
        };
        whole(middle(self.old.session, left), middle(self.new.session, right))
    }

    /// Dags that print alike, and differ inside their anonymous records.
    fn dags(&mut self, old: Dag<'a>, new: Dag<'a>, depth: usize) -> Vec<Part> {
        let mut parts: Vec<Part> =
            under("(operator)", self.values(old.operator(), new.operator(), depth + 1)).collect();
        for (index, ((left, _), (right, name))) in old.args().zip(new.args()).enumerate() {
            if parts.len() <= MOST_PARTS {
                let step: String = name.map_or_else(|| format!("({index})"), |name| format!("(${name})"));
                parts.extend(under(&step, self.values(left, right, depth + 1)));
            }
        }
        parts
    }

    fn records(&mut self, old: Record<'a>, new: Record<'a>, depth: usize) -> Vec<Part> {
        let (before, after): (Fields, Fields) = (old.fields().collect(), new.fields().collect());
        let mut parts: Vec<Part> = Vec::new();
        if self.old.record(old).parents == self.new.record(new).parents {
            for (left, right) in align(old.session(), &before, new.session(), &after) {
                let Some(position) = right.filter(|_| parts.len() <= MOST_PARTS) else { continue };
                let step: String = format!(".{}", new.session().text(after[position].0.name));
                parts.extend(under(&step, self.slots(left.map(|at| before[at]), Some(after[position]), depth + 1)));
            }
        }
        parts
    }
}
