//! Why a node has its type, and why it can have none: each narrowing is followed back to its cause.

use td_sema::origin::Step;
use td_sema::problem::Spot;

use super::meaning::Role;
use super::profile::Relation;
use super::read::Builder;
use super::refusal;
use super::solve::{Event, Solution};
use super::system::{Claim, Constraint, Reason, Var, rule_spot};
use super::tree::{Head, Node, NodeId};
use crate::types::TypeSet;
use crate::{Problem, Rule};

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
    builder: &'a Builder<'a>,
    lane: usize,
}

impl Solution {
    /// The problem, if a node has no type in any mode.
    pub(super) fn contradiction(&self, builder: &Builder) -> Option<Problem> {
        self.failure?;
        Some(self.why_no_mode_fits(builder))
    }

    /// Tells why each mode has failed. The one that held out longest comes first, since the pattern is likely meant for it.
    pub(super) fn why_no_mode_fits(&self, builder: &Builder) -> Problem {
        let first_failure = |lane: usize| {
            self.trace
                .iter()
                .position(|event| event.lane == lane && event.set.is_empty())
        };
        let mut failures: Vec<_> = (0..self.modes.len()).filter_map(first_failure).collect();
        failures.sort_unstable();
        let explained = |&time: &usize| {
            let lane = self.trace[time].lane;
            (
                self.machine.show_mode(self.modes[lane]),
                Explainer {
                    solution: self,
                    builder,
                    lane,
                }
                .failure(time),
            )
        };
        let mut all: Vec<_> = failures.iter().map(explained).collect();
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
    pub(super) fn reasons(&self, builder: &Builder, var: Var) -> Vec<(String, Spot)> {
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
        Some(self.solution.system.owners[var.0 as usize])
            .filter(|&id| id != NodeId::NONE)
            .map(|id| self.node(id))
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

    /// Explains the narrowing that first left a set empty.
    fn failure(&self, time: usize) -> Problem {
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
        let needs = format!(
            "{} {}",
            self.needs(constraint),
            if are_unlike {
                "of the same sort as"
            } else {
                relation.phrases()[own]
            }
        );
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

    fn subject(&self, var: Var) -> String {
        self.node_of(var).map_or_else(
            || "the element".to_owned(),
            |node| node.subject(self.builder.context.snapshot),
        )
    }

    /// "`f32` because of `FPR32`"
    fn type_with_cause(&self, cause: Cause) -> String {
        let types = match cause.constraint.claim {
            Claim::Sort(sort) if cause.set.is_open() => sort.noun().to_owned(),
            _ => self.solution.machine.show_set(cause.set),
        };
        format!("{types} because of {}", self.because(cause))
    }

    /// "`$a`, which is `i32` because of `GPR`"
    fn described(&self, cause: Cause) -> String {
        format!(
            "{}, which is {}",
            self.subject(cause.var),
            self.type_with_cause(cause)
        )
    }

    /// "`add` needs it to be"
    fn needs(&self, constraint: &Constraint) -> String {
        match constraint.reason {
            Reason::Profile(_) => {
                format!("`{}` needs it to be", self.node(constraint.node).label())
            }
            _ => "it must be".to_owned(),
        }
    }

    fn operand_label(&self, node: &'a Node, index: usize) -> &'a str {
        node.meaning()
            .and_then(|meaning| meaning.instruction())
            .map_or("", |instruction| &instruction.operands[index].label)
    }

    /// What made a claim, as it stands after "because of".
    fn because(&self, cause: Cause) -> String {
        let node = self.node(cause.constraint.node);
        let name = node.def_name();
        let in_fragment = node
            .inside
            .and_then(|(fragment, _)| self.builder.context.snapshot.def(fragment));
        let fragment = in_fragment.map(td_sema::Fields::label).unwrap_or_default();
        match cause.constraint.reason {
            Reason::Given(index) if node.given[index].cast.is_some() => "its cast".to_owned(),
            Reason::Given(_) if node.fragments.is_empty() => format!("`{name}` in `{fragment}`"),
            Reason::Leaf if matches!(node.head, Head::Number(_)) => "being a number".to_owned(),
            Reason::Leaf if matches!(node.role(), Some(Role::Register(_))) => {
                "the classes that hold it".to_owned()
            }
            Reason::Leaf if matches!(node.role(), Some(Role::Type(_))) && node.name.is_some() => {
                "the type written".to_owned()
            }
            Reason::Operand(index) => format!("`{}` of `{name}`", self.operand_label(node, index)),
            Reason::ImplicitResult => format!(
                "`{}`, the first of the `Defs` of `{name}`",
                implicit_name(node)
            ),
            Reason::Chosen => format!("the generator's choice among the types of `{name}`"),
            Reason::SameValue => "both sides of the pattern".to_owned(),
            _ => format!("`{}`", node.label()),
        }
    }

    /// A claim as a clause: "`add` needs an integer".
    fn demand(&self, cause: Cause) -> String {
        let node = self.node(cause.constraint.node);
        let types = match cause.constraint.claim {
            Claim::Sort(sort) => sort.noun().to_owned(),
            Claim::Is(_) if cause.set.is_empty() => "one of several types".to_owned(),
            _ => self.solution.machine.show_set(cause.set),
        };
        match cause.constraint.reason {
            Reason::Leaf if matches!(node.head, Head::Number(_)) => {
                format!("`{}` is {types}", node.label())
            }
            Reason::Leaf if matches!(node.role(), Some(Role::Class(_))) && node.name.is_some() => {
                format!("`{}` holds {types}", node.def_name())
            }
            Reason::Leaf if matches!(node.role(), Some(Role::Register(_))) => {
                format!("`{}` holds {types}", node.def_name())
            }
            Reason::Given(_) | Reason::Leaf => format!("{} makes it {types}", self.because(cause)),
            Reason::Operand(_) | Reason::Chosen => format!("{} is {types}", self.because(cause)),
            Reason::ImplicitResult => format!("{}, is {types}", self.because(cause)),
            Reason::Returns(_) => format!("{} gives {types}", self.because(cause)),
            _ => format!("{} needs {types}", self.because(cause)),
        }
    }

    /// Where in the record a claim is made.
    fn spot(&self, cause: Cause) -> Spot {
        let node = self.node(cause.constraint.node);
        match cause.constraint.reason {
            Reason::Given(index) => node.given[index]
                .cast
                .map_or_else(|| node.written.head(), |cast| cast.operator()),
            _ => node.written.head(),
        }
    }

    /// The declarations that a claim rests on.
    fn declarations(&self, cause: Cause) -> impl Iterator<Item = Spot> + use<> {
        let node = self.node(cause.constraint.node);
        let declared = node.meaning().and_then(|meaning| {
            let spot = match (cause.constraint.reason, &meaning.role) {
                (Reason::Profile(index), Role::Node(info)) => rule_spot(&info.profile, index)?,
                (Reason::Operand(index), Role::Instruction(info)) => info.operands[index].spot(),
                (Reason::ImplicitResult, _) => Spot::field("Defs").then(Step::Item(0)),
                (Reason::Returns(index), _) => Spot::field("RetTypes").then(Step::Item(index)),
                (Reason::Param(index), _) => Spot::field("ParamTypes").then(Step::Item(index)),
                (Reason::Leaf, Role::Class(_)) => Spot::field(if meaning.wraps_class {
                    "RegClass"
                } else {
                    "RegTypes"
                }),
                (Reason::Leaf, Role::Complex(_)) => Spot::field("Ty"),
                (Reason::Leaf, Role::Operand(..)) => Spot::field("Type"),
                _ => return None,
            };
            Some(spot.of(meaning.def))
        });
        let class = match (
            cause.constraint.reason,
            node.meaning().and_then(|meaning| meaning.instruction()),
        ) {
            (Reason::Operand(index), Some(info)) => info.operands[index]
                .class
                .and_then(|class| self.builder.context.snapshot.def(class)),
            _ => None,
        };
        let of_class = class.and_then(|class| {
            Some(
                Spot::field(
                    ["Type", "RegTypes", "RegClass"]
                        .into_iter()
                        .find(|field| class.get(field).is_some())?,
                )
                .of(class.def_id()),
            )
        });
        node.spot_in_fragment()
            .into_iter()
            .chain(declared)
            .chain(of_class)
    }
}

fn implicit_name(node: &Node) -> &str {
    let implicit = node
        .meaning()
        .and_then(|meaning| meaning.instruction()?.implicit_result.as_ref());
    implicit.map_or("", |(name, _)| name)
}
