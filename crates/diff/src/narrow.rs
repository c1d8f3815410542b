//! From two values that differ to the parts of them that do.

use td_eval::{BitRange, Dag, Field, Holder, Record, Run, Val, View};
use td_sema::display::{Style, bit_runs, compact};
use td_sema::words::joined;

use crate::digest::Digester;
use crate::identity::identity;
use crate::{Pair, align};

/// A `bits` value of up to this many is easier to read whole.
const SHORT_BITS: usize = 8;
/// A value that differs in more parts than this is shown whole.
const MOST_PARTS: usize = 4;
/// So is one that lies deeper than this in its field.
const DEEPEST: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ChangedPart {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

pub(crate) struct Narrower<'d, 'a> {
    pub old: &'d mut Digester<'a>,
    pub new: &'d mut Digester<'a>,
}

fn whole(old: String, new: String) -> Vec<ChangedPart> {
    vec![ChangedPart {
        path: String::new(),
        old: Some(old),
        new: Some(new),
    }]
}

fn under(step: &str, parts: Vec<ChangedPart>) -> impl Iterator<Item = ChangedPart> {
    parts.into_iter().map(move |part| ChangedPart {
        path: format!("{step}{}", part.path),
        ..part
    })
}

fn anonymous(val: Val) -> Option<Record> {
    val.as_record().filter(|&record| record.is_anonymous())
}

/// A value, or for an anonymous record what it is.
fn shown(val: Val) -> String {
    anonymous(val)
        .filter(|record| !record.is_instance())
        .map_or_else(|| compact(val), identity)
}

impl<'a> Narrower<'_, 'a> {
    pub(crate) fn field(
        &mut self,
        old: Option<(Field, Val<'a>)>,
        new: Option<(Field, Val<'a>)>,
    ) -> Vec<ChangedPart> {
        self.slots(old, new, 0)
    }

    fn slots(
        &mut self,
        old: Option<(Field, Val<'a>)>,
        new: Option<(Field, Val<'a>)>,
        depth: usize,
    ) -> Vec<ChangedPart> {
        let declaration = |(field, val): (Field, Val)| {
            format!(
                "{}{} {}",
                if field.loose { "field " } else { "" },
                val.eval().type_name(field.ty),
                shown(val)
            )
        };
        match (old, new) {
            (Some(old), Some(new)) if self.old.head(old.0) == self.new.head(new.0) => {
                self.values(old.1, new.1, depth)
            }
            _ => vec![ChangedPart {
                path: String::new(),
                old: old.map(declaration),
                new: new.map(declaration),
            }],
        }
    }

    fn is_equal(&mut self, old: Val<'a>, new: Val<'a>) -> bool {
        self.old.value(old) == self.new.value(new)
    }

    fn values(&mut self, old: Val<'a>, new: Val<'a>, depth: usize) -> Vec<ChangedPart> {
        if self.is_equal(old, new) {
            return Vec::new();
        }
        let parts = match (old.view(), new.view()) {
            _ if depth > DEEPEST => Vec::new(),
            (View::Bits, View::Bits) => self.bits(old, new),
            (View::List(_), View::List(_)) => self.lists(old, new, depth),
            (View::Dag(left), View::Dag(right))
                if self.old.masked(&old.to_string()) == self.new.masked(&new.to_string()) =>
            {
                self.dags(left, right, depth)
            }
            // The arguments say more than the fields that come of them.
            (View::Def(left), View::Def(_)) if left.is_instance() && shown(old) != shown(new) => {
                Vec::new()
            }
            _ => anonymous(old)
                .zip(anonymous(new))
                .map(|(left, right)| self.records(left, right, depth))
                .unwrap_or_default(),
        };
        if (1..=MOST_PARTS).contains(&parts.len()) {
            parts
        } else {
            whole(shown(old), shown(new))
        }
    }

    /// Each stretch of bits that differs. A short value is easier to read whole.
    fn bits(&mut self, old: Val<'a>, new: Val<'a>) -> Vec<ChangedPart> {
        let singles = |val: Val| -> Vec<Run> {
            val.runs()
                .flat_map(|run| (0..run.width()).map(move |bit| run.part(bit, 1)))
                .collect()
        };
        let left = singles(old);
        let right = singles(new);
        if left.len() != right.len() || left.len() <= SHORT_BITS {
            return Vec::new();
        }
        let differing: Vec<_> = (0..left.len())
            .filter(|&bit| self.old.run(left[bit]) != self.new.run(right[bit]))
            .collect();
        let mut stretches: Vec<_> = differing
            .chunk_by(|low, high| low + 1 == *high)
            .rev()
            .collect();
        if stretches.len() > MOST_PARTS {
            stretches = vec![&differing];
        }
        let part = |bits: &[usize]| {
            let low = bits[0];
            let high = bits[bits.len() - 1];
            ChangedPart {
                path: format!(
                    "{{{}}}",
                    BitRange {
                        low: low as u32,
                        width: (high - low + 1) as u32
                    }
                ),
                old: Some(bit_runs(self.old.eval, &left[low..=high], Style::Exact)),
                new: Some(bit_runs(self.new.eval, &right[low..=high], Style::Exact)),
            }
        };
        stretches.into_iter().map(part).collect()
    }

    fn lists(&mut self, old: Val<'a>, new: Val<'a>, depth: usize) -> Vec<ChangedPart> {
        let left: Vec<_> = old.items().collect();
        let right: Vec<_> = new.items().collect();
        let start = left
            .iter()
            .zip(&right)
            .take_while(|(old, new)| self.is_equal(**old, **new))
            .count();
        let backwards = left[start..].iter().rev().zip(right[start..].iter().rev());
        let end = backwards
            .take_while(|(old, new)| self.is_equal(**old, **new))
            .count();
        let left = &left[start..left.len() - end];
        let right = &right[start..right.len() - end];
        if let ([old], [new]) = (left, right) {
            return under(&format!("[{start}]"), self.values(*old, *new, depth + 1)).collect();
        }
        let middle = |items: &[Val]| {
            let mut parts: Vec<_> = items.iter().map(|&item| shown(item)).collect();
            if end > 0 && (start == 0 || !items.is_empty()) {
                parts.push("…".to_owned());
            }
            if start > 0 {
                parts.insert(0, "…".to_owned());
            }
            format!("[{}]", joined(parts))
        };
        whole(middle(left), middle(right))
    }

    /// Dags that print alike, and differ inside their anonymous records.
    fn dags(&mut self, old: Dag<'a>, new: Dag<'a>, depth: usize) -> Vec<ChangedPart> {
        let mut parts: Vec<_> = under(
            "(operator)",
            self.values(old.operator(), new.operator(), depth + 1),
        )
        .collect();
        for (index, ((left, _), (right, name))) in old.args().zip(new.args()).enumerate() {
            if parts.len() <= MOST_PARTS {
                let step = name.map_or_else(|| format!("({index})"), |name| format!("(${name})"));
                parts.extend(under(&step, self.values(left, right, depth + 1)));
            }
        }
        parts
    }

    fn records(&mut self, old: Record<'a>, new: Record<'a>, depth: usize) -> Vec<ChangedPart> {
        let before: Vec<_> = old.fields().collect();
        let after: Vec<_> = new.fields().collect();
        let mut parts = Vec::new();
        if self.old.record(old).parents == self.new.record(new).parents {
            for (left, right) in align(Pair {
                old: Holder::Record(old),
                new: Holder::Record(new),
            }) {
                let Some(position) = right.filter(|_| parts.len() <= MOST_PARTS) else {
                    continue;
                };
                let step = format!(".{}", new.eval().text(after[position].0.name));
                parts.extend(under(
                    &step,
                    self.slots(left.map(|at| before[at]), Some(after[position]), depth + 1),
                ));
            }
        }
        parts
    }
}
