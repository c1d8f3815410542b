//! Why a node has its type, and why it can have none: each narrowing is followed back to its cause.

mod contradiction;
mod phrases;
mod places;

use td_sema::problem::Spot;

use super::profile::Relation;
use super::read::PatternReader;
use super::solve::{Event, Solution};
use super::system::{Claim, Constraint, Reason, Var};
use super::tree::{Head, Node, NodeId};
use crate::Problem;
use crate::types::TypeSet;

/// A constraint, with what it left of a variable.
#[derive(Clone, Copy)]
struct Cause<'a> {
    constraint: &'a Constraint,
    var: Var,
    set: TypeSet,
}

/// Explains a solution in one mode.
struct Explainer<'a> {
    solution: &'a Solution,
    builder: &'a PatternReader<'a>,
    lane: usize,
}

impl Solution {
    /// The problem, if a node has no type in any mode.
    pub(super) fn contradiction(&self, builder: &PatternReader) -> Option<Problem> {
        self.failure?;
        Some(self.why_no_mode_fits(builder))
    }

    /// Tells why each mode has failed. The one that held out longest comes first, since the pattern is likely meant for it.
    pub(super) fn why_no_mode_fits(&self, builder: &PatternReader) -> Problem {
        let first_failure = |lane: usize| {
            self.trace
                .iter()
                .position(|event| event.lane == lane && event.set.is_empty())
        };
        let mut failures: Vec<_> = (0..self.modes.len()).filter_map(first_failure).collect();
        failures.sort_unstable();
        let mut all = Vec::new();
        for time in failures {
            let lane = self.trace[time].lane;
            let explainer = Explainer {
                solution: self,
                builder,
                lane,
            };
            all.push((
                self.machine.show_mode(self.modes[lane]),
                explainer.failure(time),
            ));
        }
        let Some((mode, mut problem)) = all.pop() else {
            unreachable!("a failure leaves an empty set in the trace")
        };
        all.retain(|(_, other)| other.message != problem.message);
        if !all.is_empty() {
            problem.message = format!("in {mode}, {}", problem.message);
        }
        for (mode, other) in all {
            if other.spot.0 == problem.spot.0 {
                problem.message += &format!("; in {mode}, {}", other.message);
            } else {
                problem
                    .causes
                    .push((other.spot.0, format!("in {mode}, {}", other.message)));
            }
        }
        problem
    }

    /// What has left a variable its types, in words and with its place. One for each mode that has another.
    pub(super) fn reasons(&self, builder: &PatternReader, var: Var) -> Vec<(String, Spot)> {
        let mut reasons = Vec::new();
        for (lane, &set) in self
            .sets(var)
            .iter()
            .enumerate()
            .filter(|(_, set)| !set.is_empty())
        {
            let explainer = Explainer {
                solution: self,
                builder,
                lane,
            };
            let Some(cause) = explainer.cause(var, self.trace.len(), |left| left == set) else {
                continue;
            };
            let mut words = explainer.because(cause);
            if let Some(other) = explainer
                .node_of(cause.var)
                .filter(|_| cause.var != var && is_stated(cause))
            {
                words = match other.head {
                    Head::Number(number) if cause.constraint.reason == Reason::Leaf => {
                        format!("the number `{number}`")
                    }
                    _ => format!("{words} on {}", other.subject(builder.context.snapshot)),
                };
            }
            if reasons.iter().all(|(known, _)| *known != words) {
                reasons.push((words, explainer.spot(cause)));
            }
        }
        reasons
    }
}

/// Whether the user has said it of a node, as against an operator needing it.
fn is_stated(cause: Cause) -> bool {
    matches!(cause.constraint.reason, Reason::Given(_) | Reason::Leaf)
}

impl<'a> Explainer<'a> {
    fn node(&self, id: NodeId) -> &'a Node {
        &self.builder.tree[id]
    }

    fn node_of(&self, var: Var) -> Option<&'a Node> {
        let owner = self.solution.system.owners[var.0 as usize];
        (owner != NodeId::NONE).then(|| self.node(owner))
    }

    /// The narrowings of a variable before some time, each with its time.
    fn history(
        &self,
        var: Var,
        before: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, &'a Event)> {
        let lane = self.lane;
        self.solution.trace[..before]
            .iter()
            .enumerate()
            .filter(move |(_, event)| event.var == var && event.lane == lane)
    }

    fn set_before(&self, var: Var, time: usize) -> Option<TypeSet> {
        Some(self.history(var, time).next_back()?.1.set)
    }

    /// The first narrowing after which `holds` is true of a variable, followed back through equal types.
    fn cause(
        &self,
        mut var: Var,
        mut before: usize,
        holds: impl Fn(TypeSet) -> bool,
    ) -> Option<Cause<'a>> {
        let mut found = None;
        while let Some((time, event)) = self
            .history(var, before)
            .find(|(_, event)| holds(event.set))
        {
            let constraint = &self.solution.system.constraints[event.constraint];
            found = Some(Cause {
                constraint,
                var,
                set: event.set,
            });
            let (Claim::Like(Relation::Same, other) | Claim::Follows(other)) = constraint.claim
            else {
                break;
            };
            var = if other == var { constraint.var } else { other };
            before = time;
        }
        found
    }
}
