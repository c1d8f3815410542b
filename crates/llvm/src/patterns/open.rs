//! What is checked once the types have settled: that one is left for each node, and that numbers fit theirs.

use td_sema::problem::{Aspect, TextChange};

use super::read::PatternReader;
use super::refusal;
use super::solve::Solution;
use super::system::{Reason, Var};
use super::tree::{Head, NodeId};
use crate::types::TypeSet;
use crate::{Problem, Rule};

/// How many casts are offered for an open type.
const MOST_CASTS: usize = 4;
/// Before this version, numbers were held only against types of fewer than 32 bits.
const WIDE_NUMBERS_SINCE: u32 = 20;

impl Solution {
    /// Reports each number that its type has too few bits for, signed or not.
    pub(super) fn check_numbers(&self, builder: &mut PatternReader) {
        for constraint in self
            .system
            .constraints
            .iter()
            .filter(|constraint| constraint.reason == Reason::Leaf)
        {
            let node = &builder.tree[constraint.node];
            let Head::Number(number) = node.head else {
                continue;
            };
            let Some(types) = self
                .sets(constraint.var)
                .iter()
                .map(|set| set.single())
                .collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let limit = if self.machine.version >= WIDE_NUMBERS_SINCE {
                64
            } else {
                32
            };
            let is_too_narrow = |bits: u32| {
                bits < limit && !(-(1 << (bits - 1))..1_i128 << bits).contains(&i128::from(number))
            };
            let Some(narrow) = types
                .into_iter()
                .find(|&ty| self.machine[ty].size.is_some_and(is_too_narrow))
            else {
                continue;
            };
            let message = format!("`{number}` does not fit in `{}`", self.machine[narrow].name);
            let mut problem = refusal(Rule::TypeContradiction, node.written.head(), message);
            for (reason, spot) in self.reasons(builder, constraint.var) {
                problem = problem.because(spot, format!("it has that type because of {reason}"));
            }
            builder.report(problem);
        }
    }

    /// The problem of the first node in `tops` that several types are left for. One that the user
    /// wrote is preferred to one in a fragment, since it can be given a cast.
    pub(super) fn open_type(&self, builder: &PatternReader, tops: &[NodeId]) -> Option<Problem> {
        let tree = &builder.tree;
        let open: Vec<_> = tops
            .iter()
            .flat_map(|&top| self.vars_below(tree, top))
            .filter(|&(_, var)| self.is_open(var))
            .collect();
        let &(id, var) = open
            .iter()
            .find(|&&(id, _)| tree[id].is_written())
            .or(open.first())?;
        let node = &tree[id];
        let result = (0..node.results).find(|&result| self.system.var(id, result) == Some(var))?;
        let subject = node.subject(builder.context.snapshot);
        let message = format!(
            "nothing fixes the type of {subject}: it can be {}",
            self.machine.show_types(&self.types(id, result)?)
        );
        let mut problem = refusal(Rule::OpenType, node.written.head(), message);
        problem.causes.extend(node.cause_in_fragment());
        let parent = tops
            .iter()
            .flat_map(|&top| tree.below(top))
            .find(|&parent| tree[parent].children.contains(&id));
        problem
            .causes
            .extend(node.declaration().or_else(|| tree[parent?].declaration()));
        for &(other, _) in open.iter().filter(|&&(other, _)| other != id) {
            let label = format!(
                "the type of {} is open too",
                tree[other].subject(builder.context.snapshot)
            );
            problem.causes.push((
                tree[other]
                    .spot_in_fragment()
                    .unwrap_or_else(|| tree[other].written.head()),
                label,
            ));
        }
        if node.is_written() && node.results == 1 && node.written.path.is_exact() {
            for cast in self.casts(builder, id, var).into_iter().take(MOST_CASTS) {
                let spot = node.written.path.spot().only(Aspect::Whole);
                problem = problem.mended_by(
                    format!("Cast to `{cast}`"),
                    spot,
                    TextChange::Wrap(format!("({cast} "), ")".to_owned()),
                );
            }
        }
        Some(problem)
    }

    /// The names of the types that would close a variable, those that depend on the mode first. Where
    /// the result has narrowed the same name further, only those that fit there.
    fn casts(&self, builder: &PatternReader, id: NodeId, var: Var) -> Vec<String> {
        let mut sets = self.sets(var).to_vec();
        for (index, &owner) in self.system.owners.iter().enumerate() {
            let other = Var(index as u32);
            if owner != NodeId::NONE
                && builder.tree[id].name.is_some()
                && builder.tree[owner].name == builder.tree[id].name
                && self.is_known(other)
            {
                for (set, &theirs) in sets.iter_mut().zip(self.sets(other)) {
                    *set = *set & theirs;
                }
            }
        }
        let live = || {
            self.modes
                .iter()
                .zip(&sets)
                .filter(|(_, set)| !set.is_empty())
        };
        let by_mode = self.machine.named_by_mode.iter().filter(|(_, types)| {
            live().count() > 1 && live().all(|(&mode, &set)| types.in_mode(mode).overlaps(set))
        });
        let any = sets.iter().fold(TypeSet::default(), |sum, &set| sum | set);
        by_mode
            .map(|(name, _)| name.clone())
            .chain(any.iter().map(|ty| self.machine[ty].name.clone()))
            .collect()
    }
}
