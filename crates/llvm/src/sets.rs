//! The operators that combine ordered sets of registers or of instructions.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Dag, Evaluation, Record, Val, View};
use td_sema::origin::Step;

/// The members in order, or what is wrong with the expression.
pub type Set<Member> = Result<Vec<Member>, String>;

const OPERATORS: [&str; 10] = [
    "add",
    "sub",
    "and",
    "shl",
    "trunc",
    "rotl",
    "rotr",
    "sequence",
    "decimate",
    "interleave",
];
/// How deep expressions and the sets that they name may nest.
const DEEPEST: usize = 200;

/// Whether a value looks like a set. Patterns use the same operators, but name their operands.
pub fn is_set_expression(value: Val) -> bool {
    value
        .as_dag()
        .is_some_and(|dag| operator(dag).is_some() && dag.args().all(|(_, name)| name.is_none()))
}

fn operator(dag: Dag) -> Option<&'static str> {
    let record = dag.operator().as_record()?;
    OPERATORS.into_iter().find(|&name| name == record.name())
}

/// What sets are made of.
pub(crate) trait Universe {
    type Member: Copy + Eq + Hash;
    /// "a register"
    const MEMBER: &str;
    /// Another name for `add`.
    const UNION: &str = "add";

    /// The members that a def stands for, at a depth of nesting.
    fn expand(&mut self, def: Record, depth: usize) -> Set<Self::Member>;

    /// The members of a dag whose operator only this universe has.
    fn apply(&mut self, _dag: Dag) -> Option<Set<Self::Member>> {
        None
    }
}

/// The members of an expression that stands at a depth of nesting.
pub(crate) fn evaluate<U: Universe>(universe: &mut U, value: Val, depth: usize) -> Set<U::Member> {
    SetEvaluator {
        eval: value.eval(),
        universe,
        known: FxHashMap::default(),
    }
    .set(value, depth)
}

/// The way from a failing expression to its innermost part that fails too, with that part's error.
pub(crate) fn way_to_failure<'a>(
    whole: Val<'a>,
    error_of: impl Fn(Val) -> Option<String>,
) -> Option<(Vec<(Step, Val<'a>)>, String)> {
    let mut message = error_of(whole)?;
    let mut way = Vec::new();
    let mut value = whole;
    loop {
        let parts: Vec<_> = match value.as_dag() {
            Some(dag) => dag
                .args()
                .enumerate()
                .map(|(index, (part, _))| (Step::Argument(index), part))
                .collect(),
            None => value
                .items()
                .enumerate()
                .map(|(index, part)| (Step::Item(index), part))
                .collect(),
        };
        let mut sets = parts
            .into_iter()
            .filter(|(_, part)| matches!(part.view(), View::Dag(_) | View::List(_) | View::Def(_)));
        let Some((step, part, own)) = sets
            .find_map(|(step, part)| Some((step, part, error_of(part)?)))
            .filter(|_| way.len() < DEEPEST)
        else {
            way.extend(value.as_dag().map(|dag| (Step::Operator, dag.operator())));
            return Some((way, message));
        };
        way.push((step, part));
        value = part;
        message = own;
    }
}

struct SetEvaluator<'a, U: Universe> {
    eval: &'a Evaluation,
    universe: &'a mut U,
    /// Equal parts are shared, so a small value can hold exponentially many.
    known: FxHashMap<td_eval::Value, Vec<U::Member>>,
}

impl<U: Universe> SetEvaluator<'_, U> {
    fn set(&mut self, value: Val, depth: usize) -> Set<U::Member> {
        let set = match (value.view(), self.known.get(&value.value)) {
            (_, Some(known)) => return Ok(known.clone()),
            _ if depth > DEEPEST => {
                return Err(format!("sets are nested more than {DEEPEST} deep"));
            }
            (View::Def(record), _) => return self.universe.expand(record, depth + 1),
            (View::List(_), _) => self.union(&value.items().collect::<Vec<_>>(), depth + 1)?,
            (View::Dag(dag), _) => self.apply(dag, depth + 1)?,
            _ => {
                return Err(format!(
                    "`{value:.60}` is not {} or a set of them",
                    U::MEMBER
                ));
            }
        };
        self.known.insert(value.value, set.clone());
        Ok(set)
    }

    fn each(&mut self, values: &[Val], depth: usize) -> Result<Vec<Vec<U::Member>>, String> {
        values.iter().map(|&value| self.set(value, depth)).collect()
    }

    fn union(&mut self, values: &[Val], depth: usize) -> Set<U::Member> {
        Ok(distinct(self.each(values, depth)?.into_iter().flatten()))
    }

    fn apply(&mut self, dag: Dag, depth: usize) -> Set<U::Member> {
        if let Some(set) = self.universe.apply(dag) {
            return set;
        }
        let is_union = dag
            .operator()
            .as_record()
            .is_some_and(|def| def.name() == U::UNION);
        let name = if is_union { Some("add") } else { operator(dag) }
            .ok_or_else(|| format!("`{:.60}` is not an operator on sets", dag.operator()))?;
        let args: Vec<_> = dag.args().map(|(value, _)| value).collect();
        match (name, &args[..]) {
            ("add", _) => self.union(&args, depth),
            ("interleave", _) => Ok(interleaved(&self.each(&args, depth)?)),
            ("sequence", _) => self.sequence(&args, depth),
            ("sub", [first, rest @ ..]) if !rest.is_empty() => {
                self.sieve(*first, rest, false, depth)
            }
            ("sub", _) => Err("`sub` needs a set and what to take from it".to_owned()),
            ("and", [first, second]) => self.sieve(*first, &[*second], true, depth),
            ("and", _) => Err("`and` needs two sets".to_owned()),
            (_, [set, count]) if let View::Int(count) = count.view() => {
                counted(name, self.set(*set, depth)?, count)
            }
            _ => Err(format!("`{name}` needs a set and a number")),
        }
    }

    /// The members of `set` that are, or are not, in one of the `others`.
    fn sieve(&mut self, set: Val, others: &[Val], inside: bool, depth: usize) -> Set<U::Member> {
        let others: FxHashSet<_> = self.union(others, depth)?.into_iter().collect();
        Ok(self
            .set(set, depth)?
            .into_iter()
            .filter(|member| others.contains(member) == inside)
            .collect())
    }

    fn sequence(&mut self, args: &[Val], depth: usize) -> Set<U::Member> {
        let numbers: Option<Vec<u32>> = args
            .iter()
            .skip(1)
            .map(|arg| arg.as_int()?.try_into().ok())
            .collect();
        let (format, first, last, step) = match (
            args.first().and_then(|format| format.as_str()),
            numbers.as_deref(),
        ) {
            (Some(format), Some(&[first, last])) => (format, first, last, 1),
            (Some(format), Some(&[first, last, step @ (1..)])) => (format, first, last, step),
            _ => {
                return Err(
                    "`sequence` needs a format, a first and a last number, and may have a step"
                        .to_owned(),
                );
            }
        };
        let mut members = Vec::new();
        for distance in (0..=first.abs_diff(last)).step_by(step as usize) {
            let name = formatted(
                &format,
                if first <= last {
                    first + distance
                } else {
                    first - distance
                },
            )?;
            let record = self
                .eval
                .record(&name)
                .ok_or_else(|| format!("there is no def `{name}`"))?;
            members.extend(self.universe.expand(record, depth)?);
        }
        Ok(distinct(members))
    }
}

/// Each member once, in the order of their first appearance.
pub(crate) fn distinct<T: Copy + Eq + Hash>(members: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    members
        .into_iter()
        .filter(|&member| seen.insert(member))
        .collect()
}

fn interleaved<T: Copy + Eq + Hash>(sets: &[Vec<T>]) -> Vec<T> {
    let longest = sets.iter().map(Vec::len).max().unwrap_or(0);
    distinct((0..longest).flat_map(|position| {
        sets.iter()
            .filter_map(move |set| set.get(position).copied())
    }))
}

/// The operators that take a set and a number.
fn counted<T>(operator: &str, mut set: Vec<T>, count: i64) -> Set<T> {
    let turn = count.rem_euclid(set.len().max(1) as i64) as usize;
    match (operator, usize::try_from(count)) {
        ("rotl", _) => set.rotate_left(turn),
        ("rotr", _) => set.rotate_right(turn),
        ("shl", Ok(count)) => _ = set.drain(..count.min(set.len())),
        ("trunc", Ok(count)) => set.truncate(count),
        ("decimate", Ok(step @ 1..)) => set = set.into_iter().step_by(step).collect(),
        _ => return Err(format!("`{operator}` cannot take the number {count}")),
    }
    Ok(set)
}

/// `format` with its one conversion, such as `%u` or `%02x`, replaced.
fn formatted(format: &str, number: u32) -> Result<String, String> {
    let unusable = || format!("the format \"{format}\" needs one `%u`");
    let (before, rest) = format.split_once('%').ok_or_else(unusable)?;
    let (padding, rest) = rest.split_at(
        rest.find(|c: char| !c.is_ascii_digit())
            .ok_or_else(unusable)?,
    );
    let width = padding.parse::<u8>().map_or(0, usize::from);
    let digits = match rest.as_bytes()[0] {
        b'u' | b'd' | b'i' => format!("{number:0width$}"),
        b'x' => format!("{number:0width$x}"),
        b'X' => format!("{number:0width$X}"),
        b'o' => format!("{number:0width$o}"),
        _ => return Err(unusable()),
    };
    Ok(format!("{before}{digits}{}", &rest[1..]))
}
