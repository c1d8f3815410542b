//! Instructions that the disassembler cannot tell apart.
//!
//! Its generator sorts the encodings of one table into ever smaller groups, and fails at a group that
//! it cannot split. A group is split by the bits that all its members fix, and if they agree in
//! those, by a stretch of bits that some of them fix in full. So `01__` and `0110` are told apart,
//! while `1_` and `_1` are not, although they differ.

use rustc_hash::FxHashSet;
use td_eval::{Evaluation, Record, RecordId};
use td_sema::OrderedMap;
use td_sema::problem::Spot;

use super::{Encoding, Encodings, NAMESPACE, Word};
use crate::fields::Fields;
use crate::instruction::ENCODING_FIELD;
use crate::{Problem, Rule, generators};

/// Before this version the generator prints a conflict, leaves the instructions out, and succeeds.
const FATAL_SINCE: u32 = 21;

type Group<'e> = Vec<&'e Encoding>;

/// Each conflict, as a problem of the later record.
pub(super) fn problems(eval: &Evaluation, encodings: &Encodings) -> Vec<(RecordId, Problem)> {
    let decoded = || encodings.all.iter().filter(|encoding| encoding.is_decoded);
    let mut modes: td_sema::OrderedSet<_> = decoded()
        .filter_map(|encoding| encoding.mode)
        .map(Some)
        .collect();
    if modes.is_empty() {
        modes.insert(None);
    }
    let mut tables = OrderedMap::<_, Group>::default();
    for encoding in decoded() {
        for &mode in modes
            .iter()
            .filter(|&&mode| encoding.mode.is_none() || encoding.mode == mode)
        {
            tables
                .entry((encoding.namespace(eval), encoding.size, mode))
                .or_default()
                .push(encoding);
        }
    }
    let mut pending: Vec<_> = tables.into_values().collect();
    let mut reported = FxHashSet::default();
    let mut problems = Vec::new();
    while let Some(mut group) = pending.pop() {
        td_eval::checkpoint();
        if let Some(mask) = splitting_bits(eval, &group) {
            // Those that do not fix all of the bits stay together.
            let key = |encoding: &Encoding| {
                (encoding.fixed.mask & mask == mask).then(|| encoding.fixed.value & mask)
            };
            group.sort_by_cached_key(|encoding| key(encoding));
            let parts = group.chunk_by(|left, right| key(left) == key(right));
            pending.extend(parts.filter(|part| part.len() > 1).map(<[_]>::to_vec));
            continue;
        }
        group.sort_by_key(|encoding| eval.by_id(encoding.holder).position());
        for (index, later) in group.iter().enumerate().skip(1) {
            let twin = group[..index]
                .iter()
                .find(|earlier| earlier.fixed == later.fixed);
            if reported.insert(later.holder) {
                problems.push((
                    later.holder,
                    describe(eval, twin.unwrap_or(&group[0]), later),
                ));
            }
        }
    }
    problems
}

/// The bits by which a group is split. None if there are none.
fn splitting_bits(eval: &Evaluation, group: &[&Encoding]) -> Option<Word> {
    let first = group[0].fixed.value;
    let mut in_all = !Word::ZERO;
    let mut in_some = Word::ZERO;
    let mut differing = Word::ZERO;
    for encoding in group {
        in_all = in_all & encoding.fixed.mask;
        in_some = in_some | encoding.fixed.mask;
        differing = differing | (encoding.fixed.value ^ first);
    }
    if differing & in_all != Word::ZERO || group.len() == 1 {
        return Some(in_all);
    }
    let values_in = |mask: &Word| {
        let full = group
            .iter()
            .filter(|encoding| encoding.fixed.mask & *mask == *mask);
        full.map(|encoding| encoding.fixed.value & *mask)
            .collect::<FxHashSet<_>>()
            .len()
    };
    // The lowest of the stretches that take the most values.
    let stretches = (in_some & !in_all)
        .ranges()
        .into_iter()
        .rev()
        .map(Word::ones);
    let best = stretches
        .max_by_key(values_in)
        .filter(|mask| values_in(mask) > 0);
    if best.is_some() || group.len() != 3 {
        return best;
    }
    // A group of three gets a last try, by the lowest bits that only some fix, of the first by name.
    let own = |encoding: &&Encoding| {
        Some((
            eval.by_id(encoding.instruction).name(),
            *(encoding.fixed.mask & !in_all).ranges().first()?,
        ))
    };
    group
        .iter()
        .filter_map(own)
        .min_by(|left, right| left.0.cmp(&right.0))
        .map(|(_, bits)| Word::ones(bits))
}

fn describe(eval: &Evaluation, earlier: &Encoding, later: &Encoding) -> Problem {
    let [other, own] = [earlier, later].map(|encoding| eval.by_id(encoding.holder));
    let [other_name, own_name] =
        [earlier, later].map(|encoding| eval.by_id(encoding.instruction).label());
    let bits = |encoding: &Encoding| encoding.fixed.digits(encoding.width);
    let table = match &*own.text(NAMESPACE) {
        "" => String::new(),
        name => format!(" in the decoder namespace `{name}`"),
    };
    let message = if earlier.fixed == later.fixed {
        format!(
            "`{own_name}` has the same fixed bits as `{other_name}`{table}, `{}`; change its encoding or its `{NAMESPACE}`, or set `isCodeGenOnly`",
            bits(later)
        )
    } else {
        format!(
            "the disassembler cannot tell `{own_name}`, `{}`, from `{other_name}`, `{}`{table}: they agree in every bit that both fix",
            bits(later),
            bits(earlier)
        )
    };
    let is_fatal = eval.root().llvm_version >= FATAL_SINCE;
    let refused_by = if is_fatal {
        generators::DISASSEMBLER
    } else {
        generators::NONE
    };
    let mut problem = Problem::new(Rule::DecodingConflict, refused_by, Spot::heading(), message)
        .because(Spot::name_of(other), format!("`{other_name}`"));
    for (record, name) in [(own, own_name), (other, other_name)] {
        problem = with_own_bits(problem, record, &name);
    }
    problem
}

/// Points at the encoding of a record, if its def has a hand in that.
fn with_own_bits(problem: Problem, record: Record, name: &str) -> Problem {
    let history = record
        .eval()
        .name(ENCODING_FIELD)
        .map(|field| record.history(field))
        .unwrap_or_default();
    if history
        .last()
        .is_some_and(|step| step.written_in == td_eval::WrittenIn::Def)
    {
        return problem.because(
            Spot::field(ENCODING_FIELD).of(record.def_id()),
            format!("bits of `{name}`"),
        );
    }
    problem
}
