//! Instructions that the disassembler cannot tell apart.
//!
//! Its generator sorts the encodings of one table into ever smaller groups, and fails at a group that
//! it cannot split. A group is split by the bits that all its members fix, and if they agree in
//! those, by a stretch of bits that some of them fix in full. So `01__` and `0110` are told apart,
//! while `1_` and `_1` are not, although they differ.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Evaluation, Record, RecordId};
use td_sema::problem::Spot;
use td_sema::words::counted;
use td_sema::{Fields, OrderedMap};

use super::{Encoding, Encodings, NAMESPACE, Word};
use crate::instruction::ENCODING_FIELD;
use crate::{Problem, Rule, generators};

/// Before this version the generator prints a conflict, leaves the instructions out, and succeeds.
const FATAL_SINCE: u32 = 21;

/// How often a table is sorted again. Conflicts that hide behind more show once those are mended.
const MOST_ROUNDS: usize = 8;

type EncodingGroup<'e> = Vec<&'e Encoding>;

/// Each conflict, as a problem of the later record.
pub(super) fn problems(eval: &Evaluation, encodings: &Encodings) -> Vec<(RecordId, Problem)> {
    let mut modes: td_sema::OrderedSet<_> = encodings
        .decoded()
        .filter_map(|encoding| encoding.mode)
        .map(Some)
        .collect();
    if modes.is_empty() {
        modes.insert(None);
    }
    let mut tables = OrderedMap::<_, EncodingGroup>::default();
    for encoding in encodings.decoded() {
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
    let mut reported = FxHashSet::default();
    let mut problems = Vec::new();
    for mut table in tables.into_values() {
        // One encoding can keep many from being split, so the rest are sorted again without it.
        for _ in 0..MOST_ROUNDS {
            let conflicts: Vec<_> = stuck_groups(eval, table.clone())
                .iter()
                .flat_map(|group| culprits(group))
                .collect();
            let blamed: FxHashSet<_> = conflicts
                .iter()
                .map(|(culprit, _)| culprit.holder)
                .collect();
            for (culprit, rivals) in conflicts
                .iter()
                .filter(|(culprit, _)| reported.insert(culprit.holder))
            {
                problems.push((culprit.holder, describe(eval, rivals, culprit)));
            }
            if blamed.is_empty() {
                break;
            }
            table.retain(|encoding| !blamed.contains(&encoding.holder));
        }
    }
    problems
}

/// The groups of a table that cannot be split, each in the order of the source.
fn stuck_groups<'e>(eval: &Evaluation, table: EncodingGroup<'e>) -> Vec<EncodingGroup<'e>> {
    if table.len() < 2 {
        return Vec::new();
    }
    let mut pending = vec![table];
    let mut stuck = Vec::new();
    while let Some(mut group) = pending.pop() {
        td_eval::checkpoint();
        let Some(mask) = splitting_bits(eval, &group) else {
            group.sort_by_key(|encoding| eval.by_id(encoding.holder).position());
            stuck.push(group);
            continue;
        };
        // Those that do not fix all of the bits stay together.
        let key = |encoding: &Encoding| {
            (encoding.fixed.mask & mask == mask).then(|| encoding.fixed.value & mask)
        };
        group.sort_by_cached_key(|encoding| key(encoding));
        let parts = group.chunk_by(|left, right| key(left) == key(right));
        pending.extend(parts.filter(|part| part.len() > 1).map(<[_]>::to_vec));
    }
    stuck
}

/// Whom to blame in such a group, each with its rivals: those that repeat an earlier encoding, or
/// else the one that shares words with the most others, and of several such the last.
fn culprits<'e>(group: &[&'e Encoding]) -> Vec<(&'e Encoding, EncodingGroup<'e>)> {
    let mut firsts = FxHashMap::default();
    let mut twins = Vec::new();
    for &encoding in group {
        let first = *firsts
            .entry((encoding.fixed.mask, encoding.fixed.value))
            .or_insert(encoding);
        if !std::ptr::eq(first, encoding) {
            twins.push((encoding, vec![first]));
        }
    }
    if !twins.is_empty() {
        return twins;
    }
    let with_rivals = |&own: &&'e Encoding| {
        td_eval::checkpoint();
        let others = group
            .iter()
            .copied()
            .filter(|&other| !std::ptr::eq(own, other));
        (
            own,
            others
                .filter(|other| other.fixed.overlaps(own.fixed))
                .collect::<EncodingGroup>(),
        )
    };
    let Some((culprit, mut rivals)) = group
        .iter()
        .map(with_rivals)
        .max_by_key(|(_, rivals)| rivals.len())
    else {
        return Vec::new();
    };
    if rivals.is_empty() {
        rivals.push(group[0]);
    }
    vec![(culprit, rivals)]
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
    if differing & in_all != Word::ZERO {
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

fn describe(eval: &Evaluation, rivals: &[&Encoding], later: &Encoding) -> Problem {
    let earlier = rivals[0];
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
        let why = match rivals.len() {
            _ if !earlier.fixed.overlaps(later.fixed) => {
                "no bit in which they differ is fixed by all the encodings like them".to_owned()
            }
            1 => "they agree in every bit that both fix".to_owned(),
            count => format!(
                "it agrees with that and {} in every bit that both fix",
                counted(count - 1, "other")
            ),
        };
        format!(
            "the disassembler cannot tell `{own_name}`, `{}`, from `{other_name}`, `{}`{table}: {why}",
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
