//! The problem of a node that no type fits, told by its two causes.

use super::{Cause, Explainer, is_stated};
use crate::patterns::profile::Relation;
use crate::patterns::refusal;
use crate::patterns::solve::Event;
use crate::patterns::system::{Claim, Constraint, Reason, Var};
use crate::types::TypeSet;
use crate::{Problem, Rule};

impl<'a> Explainer<'a> {
    /// Explains the narrowing that first left a set empty.
    pub(super) fn failure(&self, time: usize) -> Problem {
        let machine = &self.solution.machine;
        let Event {
            var, constraint, ..
        } = self.solution.trace[time];
        let constraint = &self.solution.system.constraints[constraint];
        // A relation notes both its sides, and the first must not be taken for what the second was up against.
        let start = self.solution.trace[..time].iter().rposition(|event| {
            !std::ptr::eq(
                &self.solution.system.constraints[event.constraint],
                constraint,
            )
        });
        let time = start.map_or(0, |last| last + 1);
        let had = self.set_before(var, time);
        let clashes = |other: TypeSet| move |set: TypeSet| machine.meet(set, other).is_empty();
        let own = |set: TypeSet| Cause {
            constraint,
            var,
            set,
        };
        let causes = match (&constraint.claim, had) {
            (Claim::Is(types), Some(had)) => {
                let wanted = types.in_mode(self.solution.modes[self.lane]);
                self.cause(var, time, clashes(wanted))
                    .or_else(|| self.cause(var, time, |set| set == had))
                    .zip(Some(own(wanted)))
            }
            (Claim::Sort(sort), Some(_)) => {
                let wanted = sort.types(&machine.sorts);
                self.cause(var, time, |set| !set.overlaps(wanted))
                    .zip(Some(own(wanted)))
            }
            (&Claim::Like(Relation::Same, other) | &Claim::Follows(other), Some(had)) => {
                let other = if other == var { constraint.var } else { other };
                let theirs = self.cause(other, time, clashes(had));
                theirs
                    .and_then(|theirs| Some((self.cause(var, time, clashes(theirs.set))?, theirs)))
            }
            (&Claim::Like(relation, other), _) => {
                return self.broken_relation(constraint, relation, other, time);
            }
            _ => None,
        };
        let Some((first, second)) = causes else {
            let message = format!(
                "{}, and no register class holds such a type",
                self.demand(own(TypeSet::default()))
            );
            return self.problem(constraint, message, &[own(TypeSet::default())]);
        };
        let (first, second) = self.plainest(constraint, first, second);
        let (fact, demand) = if is_stated(first) || !is_stated(second) {
            (first, second)
        } else {
            (second, first)
        };
        let [fact_node, demand_node] = [fact, demand].map(|cause| self.node_of(cause.var));
        let is_one_value = fact.var == demand.var
            || fact_node
                .zip(demand_node)
                .is_some_and(|(own, other)| own.name.is_some() && own.name == other.name);
        let but = if is_stated(demand) && !is_one_value {
            format!(
                "{} {} {}",
                self.needs(constraint),
                Relation::Same.phrases()[0],
                self.described(demand)
            )
        } else {
            self.demand(demand)
        };
        let mut message = format!(
            "{} is {}, but {but}",
            self.subject(fact.var),
            self.type_with_cause(fact)
        );
        if matches!(demand.constraint.claim, Claim::Sort(sort) if sort.types(&machine.sorts).overlaps(fact.set))
        {
            message += " that a register class holds";
        }
        self.problem(constraint, message, &[fact, demand])
    }

    /// Where a node needs two types to be equal and also of some sort, and one is of another sort, that says more.
    fn plainest(
        &self,
        failed: &'a Constraint,
        first: Cause<'a>,
        second: Cause<'a>,
    ) -> (Cause<'a>, Cause<'a>) {
        let (Claim::Like(Relation::Same, other), Reason::Profile(_)) =
            (&failed.claim, failed.reason)
        else {
            return (first, second);
        };
        let of_node = self
            .solution
            .system
            .constraints
            .iter()
            .filter(|constraint| constraint.node == failed.node);
        for constraint in
            of_node.filter(|constraint| [failed.var, *other].contains(&constraint.var))
        {
            let Claim::Sort(sort) = constraint.claim else {
                continue;
            };
            let set = sort.types(&self.solution.machine.sorts);
            if let Some(misfit) = [first, second]
                .into_iter()
                .find(|cause| !cause.set.overlaps(set))
            {
                return (
                    misfit,
                    Cause {
                        constraint,
                        var: misfit.var,
                        set,
                    },
                );
            }
        }
        (first, second)
    }

    fn broken_relation(
        &self,
        constraint: &'a Constraint,
        relation: Relation,
        right: Var,
        time: usize,
    ) -> Problem {
        let sides = [constraint.var, right];
        let causes = sides.map(|var| {
            let had = self.set_before(var, time)?;
            self.cause(var, time, |set| set == had)
        });
        // The side that the user has written a type for is the subject.
        let own = usize::from(!causes[0].is_some_and(is_stated) && causes[1].is_some());
        let sorts = &self.solution.machine.sorts;
        let sort_of = |cause: Cause| {
            (
                cause.set.overlaps(sorts.vector),
                cause.set.overlaps(sorts.float),
            )
        };
        let are_unlike = relation == Relation::Narrower
            && causes[0].zip(causes[1]).is_some_and(|(left, right)| {
                !left.set.is_open() && !right.set.is_open() && sort_of(left) != sort_of(right)
            });
        let phrase = if are_unlike {
            "of the same sort as"
        } else {
            relation.phrases()[own]
        };
        let needs = format!("{} {phrase}", self.needs(constraint));
        let other = match causes[1 - own] {
            Some(cause) if self.node_of(cause.var).is_none() => {
                self.solution.machine.show_set(cause.set)
            }
            Some(cause) => format!(
                "{}, which is {}",
                self.subject(sides[1 - own]),
                self.type_with_cause(cause)
            ),
            None => format!(
                "{}, and no register class holds a type for that",
                self.subject(sides[1 - own])
            ),
        };
        let message = match causes[own] {
            Some(cause) => format!(
                "{} is {}, but {needs} {other}",
                self.subject(sides[own]),
                self.type_with_cause(cause)
            ),
            None => format!("no type fits {}: {needs} {other}", self.subject(sides[own])),
        };
        let causes: Vec<_> = [causes[own], causes[1 - own]]
            .into_iter()
            .flatten()
            .collect();
        self.problem(constraint, message, &causes)
    }

    fn problem(&self, failed: &Constraint, message: String, causes: &[Cause]) -> Problem {
        let at_failure = Cause {
            constraint: failed,
            var: failed.var,
            set: TypeSet::default(),
        };
        let first = causes.first().copied().unwrap_or(at_failure);
        let mut problem = refusal(Rule::TypeContradiction, self.spot(first), message);
        let label = |cause: Cause| {
            if is_stated(cause) {
                format!(
                    "this makes it {}",
                    self.solution.machine.show_set(cause.set)
                )
            } else {
                self.demand(cause)
            }
        };
        problem.spot.1 = label(first);
        for &cause in causes {
            let spots = [self.spot(cause)]
                .into_iter()
                .chain(self.declarations(cause));
            problem
                .causes
                .extend(spots.map(|spot| (spot, label(cause))));
        }
        let node = self.node(failed.node);
        let spots = [node.written.head()]
            .into_iter()
            .chain(node.spot_in_fragment());
        problem
            .causes
            .extend(spots.map(|spot| (spot, "the two meet here".to_owned())));
        problem
    }
}
