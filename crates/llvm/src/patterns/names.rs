//! The names of a pattern: those that its input binds, held against the result or the instruction's operands.

use td_eval::Name;
use td_sema::problem::{Aspect, Spot, TextChange};

use super::instruction::{InstructionInfo, OperandInfo};
use super::meaning::{KnownDef, Meaning, PatternRole};
use super::read::PatternReader;
use super::refusal;
use super::tree::{DagField, Head, NodeId};
use crate::instruction::OperandList;
use crate::operands::it_has;
use crate::{Problem, Rule};

/// Names, each with the first node that has it.
pub(super) type Bound = Vec<(Name, NodeId)>;

pub(super) fn find(bound: &[(Name, NodeId)], name: Option<Name>) -> Option<NodeId> {
    bound
        .iter()
        .find(|&&(known, _)| Some(known) == name)
        .map(|&(_, id)| id)
}

impl PatternReader<'_> {
    fn name_problem(&self, rule: Rule, id: NodeId, fault: &str) -> Problem {
        let name = self.tree[id]
            .name
            .map(|name| self.text(name))
            .unwrap_or_default();
        refusal(
            rule,
            self.tree[id].written.mention(),
            format!("`${name}` {fault}"),
        )
        .about(&name)
    }

    /// Adds the names of a written input to `bound`. A named fragment counts as its first alternative.
    pub fn bind_inputs(&mut self, written: NodeId, bound: &mut Bound) {
        let is_named = self.tree[written].name.is_some();
        let id = if is_named {
            self.expand(written).first().copied().unwrap_or(written)
        } else {
            written
        };
        for child in self.tree[id].children.clone() {
            if self.tree[child].results == 0 && !self.is_broken {
                let message = format!(
                    "`{}` has no result, so it cannot be an operand of `{}`",
                    self.tree[child].label(),
                    self.tree[id].label()
                );
                let problem = refusal(
                    Rule::MisplacedNode,
                    self.tree[child].written.head(),
                    message,
                );
                self.fail(Problem {
                    causes: Vec::from_iter(self.tree[child].declaration()),
                    ..problem
                });
            }
            if self.tree[child].name.is_none()
                && matches!(self.tree[id].role(), Some(PatternRole::Complex(_)))
            {
                let message = format!(
                    "each part of the complex pattern `{}` needs a name, as in `i32:$x`",
                    self.tree[id].label()
                );
                self.refuse(Rule::PatternName, self.tree[child].written.head(), message);
            }
            td_eval::deeper(|| self.bind_inputs(child, bound));
        }
        let node = &self.tree[id];
        let Some(name) = node.name else {
            if matches!(node.role(), Some(PatternRole::Class(_))) {
                let message = format!(
                    "a register class in the input needs a name, as in `{}:$x`",
                    node.def_name()
                );
                self.refuse(Rule::PatternName, node.written.head(), message);
            }
            return;
        };
        if matches!(node.head, Head::Name(_)) {
            let fault = format!(
                "needs a register class or a type in the input, as in `i32:${}`",
                self.text(name)
            );
            self.report(self.name_problem(Rule::PatternName, id, &fault));
        }
        match find(bound, Some(name)) {
            _ if self.tree[id].is(KnownDef::SourceValue) => {}
            None => bound.push((name, id)),
            Some(first) => self.check_repeat(first, id),
        }
    }

    /// A name may be repeated to match one value twice, but only on the same def.
    fn check_repeat(&mut self, first: NodeId, again: NodeId) {
        let (Some(own), Some(earlier)) = (self.tree[again].meaning(), self.tree[first].meaning())
        else {
            return;
        };
        if own.def != earlier.def {
            let fault = format!(
                "is `{}` here, but `{}` earlier in the pattern; a name that is repeated must be written alike",
                self.tree[again].label(),
                self.tree[first].label()
            );
            let problem = self.name_problem(Rule::PatternName, again, &fault);
            self.report(problem.because(self.tree[first].written.mention(), "the earlier use"));
        }
    }

    /// The names in one alternative of the input that neither it nor the result uses again.
    fn dead_names(&self, input: NodeId, result: NodeId) -> Bound {
        let all: Bound = self
            .tree
            .names_below(input)
            .chain(self.tree.names_below(result))
            .collect();
        let is_alone = |&(name, _): &(Name, NodeId)| {
            all.iter().filter(|&&(other, _)| other == name).count() == 1
        };
        self.tree.names_below(input).filter(is_alone).collect()
    }

    /// Reports the names in the result that none of `inputs` binds. Says whether there are any.
    pub fn check_unbound(&mut self, inputs: &[NodeId], result: NodeId) -> bool {
        let bound: Bound = inputs
            .iter()
            .flat_map(|&input| self.tree.names_below(input))
            .collect();
        let unbound: Bound = self
            .tree
            .names_below(result)
            .filter(|&(name, _)| find(&bound, Some(name)).is_none())
            .collect();
        let Some(&first) = inputs.first() else {
            return false;
        };
        if unbound.is_empty() {
            return false;
        }
        let dead = self.dead_names(first, result);
        for (_, id) in unbound {
            let is_written = |node: NodeId| {
                self.tree[node].name == self.tree[id].name
                    && self.tree[node].written.path.field() == DagField::Input
            };
            let fault = if self.tree.all().any(is_written) {
                "is in the result, but an alternative of a fragment in the input drops it"
            } else {
                "is in the result, but the input does not bind it"
            };
            let mut problem = self.name_problem(Rule::PatternName, id, fault);
            for &(name, input) in &dead {
                problem = problem.because(
                    self.tree[input].written.mention(),
                    format!("the result does not use `${}`", self.text(name)),
                );
            }
            let problem = problem.because(self.tree[first].written.head(), "the input");
            self.report(self.suggesting(problem, id, &dead, &bound));
        }
        true
    }

    /// Suggests the one name that is left over, or else the nearest of all.
    fn suggesting(
        &self,
        problem: Problem,
        id: NodeId,
        spare: &[(Name, impl Copy)],
        all: &[(Name, impl Copy)],
    ) -> Problem {
        let letters = self.tree[id].written.name();
        if let [(only, _)] = spare {
            return problem.meaning(letters, &self.text(*only));
        }
        let mut names: Vec<_> = all.iter().map(|&(name, _)| self.text(name)).collect();
        names.dedup();
        problem.suggesting(letters, names.iter().map(String::as_str), &it_has(&names))
    }

    /// Reports the names in one alternative of the input that nothing uses.
    pub fn check_dead(&mut self, input: NodeId, result: NodeId) {
        for (_, id) in self.dead_names(input, result) {
            let mut problem = self.name_problem(
                Rule::PatternName,
                id,
                "is bound in the input, but the result does not use it",
            );
            problem.causes.extend(
                self.tree[id]
                    .spot_in_fragment()
                    .map(|spot| (spot, "it is named in the fragment".to_owned())),
            );
            self.report(problem.because(self.tree[result].written.head(), "the result"));
        }
    }

    /// Adds the operands that a `set` writes to `outputs`.
    pub fn bind_outputs(&mut self, destinations: &[NodeId], outputs: &mut Bound) {
        for &written in destinations {
            let Some(&id) = self.expand(written).first() else {
                continue;
            };
            let node = &self.tree[id];
            match (node.role(), node.name) {
                (Some(PatternRole::Register(_)), _) => {}
                (
                    Some(PatternRole::Class(_) | PatternRole::Type(_) | PatternRole::PointerClass),
                    Some(name),
                ) if find(outputs, Some(name)).is_none() => outputs.push((name, id)),
                (
                    Some(PatternRole::Class(_) | PatternRole::Type(_) | PatternRole::PointerClass),
                    Some(_),
                ) => {
                    self.fail(self.name_problem(Rule::PatternName, id, "is set twice"));
                }
                _ => {
                    let message = "`set` writes a register, or an operand with its class or type, as in `GPR:$rd`; its last operand is the value";
                    self.refuse(Rule::MisplacedNode, node.written.head(), message);
                }
            }
        }
    }

    /// Holds the names of an instruction's own pattern against its operands. The first operands must
    /// be those that it sets, and it must read each of the others that has no default.
    pub fn check_operands(
        &mut self,
        instruction: &Meaning,
        info: &InstructionInfo,
        outputs: &Bound,
        inputs: &Bound,
    ) {
        let (written, read) = info
            .operands
            .split_at(outputs.len().min(info.operands.len()));
        let all: Vec<_> = info
            .operands
            .iter()
            .filter_map(|operand| Some((operand.name?, operand)))
            .collect();
        let mut unused = all.clone();
        unused.retain(|&(name, operand)| {
            !operand.has_default
                && find(outputs, Some(name))
                    .or(find(inputs, Some(name)))
                    .is_none()
        });
        let before = self.problems.len();
        for (&(name, id), is_output) in outputs
            .iter()
            .map(|bound| (bound, true))
            .chain(inputs.iter().map(|bound| (bound, false)))
        {
            let expected = if is_output { written } else { read };
            if let Some(operand) = expected.iter().find(|operand| operand.name == Some(name)) {
                self.check_class(instruction, operand, id);
                continue;
            }
            let mut problem = match all.iter().find(|&&(known, _)| known == name) {
                Some(&(_, operand)) => {
                    let fault = match (is_output, operand.list) {
                        (true, OperandList::Ins) => "is set by the pattern, but it is in `ins`",
                        (true, OperandList::Outs) => {
                            "is set by the pattern, but an operand before it in `outs` is not"
                        }
                        (false, OperandList::Outs) => "is read by the pattern, but it is in `outs`",
                        (false, OperandList::Ins) => continue,
                    };
                    self.name_problem(Rule::PatternName, id, fault)
                        .because(operand.spot(), "it is declared here")
                }
                None => {
                    let problem = self.name_problem(
                        Rule::UnknownOperand,
                        id,
                        &format!(
                            "is in the pattern, but is no operand of `{}`",
                            instruction.name
                        ),
                    );
                    let list = if is_output {
                        OperandList::Outs
                    } else {
                        OperandList::Ins
                    };
                    self.suggesting(problem, id, &unused, &all)
                        .because(Spot::field(list.field()), "its operands")
                }
            };
            problem.causes.extend(unused.iter().map(|(_, operand)| {
                (
                    operand.spot(),
                    format!("the pattern does not use `{}`", operand.dollar_name()),
                )
            }));
            self.fail(problem);
        }
        let is_explained = self.problems[before..]
            .iter()
            .any(|problem| problem.rule != Rule::OperandMismatch);
        if is_explained {
            return;
        }
        for &(name, operand) in &unused {
            let name = self.text(name);
            let message = format!(
                "`${name}` is an operand of `{}`, but its pattern does not use it",
                instruction.name
            );
            let problem = refusal(Rule::PatternName, operand.spot(), message).about(&name);
            self.fail(problem.because(DagField::Own.path().then(0).spot(), "the pattern"));
        }
    }

    /// A leaf must be the operand's own class, or a type that the class holds. A node, a fragment
    /// and a complex pattern fit any operand.
    fn check_class(&mut self, instruction: &Meaning, operand: &OperandInfo, id: NodeId) {
        let node = &self.tree[id];
        let Some(used) = node
            .meaning()
            .filter(|used| node.is_leaf && Some(used.def) != operand.class)
        else {
            return;
        };
        let machine = &self.context.machine;
        let lack = match (&used.role, &operand.types) {
            (PatternRole::Type(given), Some(held)) => {
                let is_held = |mode| {
                    !machine
                        .meet(given.in_mode(mode), held.in_mode(mode))
                        .is_empty()
                };
                if machine.modes().any(is_held) || node.has_transform {
                    return;
                }
                ", and that does not hold the type"
            }
            (PatternRole::Type(_) | PatternRole::Complex(_), _) => return,
            _ => "",
        };
        let [declared, list, name] = [
            operand.class_name(),
            operand.list.operator(),
            operand.dollar_name(),
        ];
        let fault = format!(
            "is `{}` in the pattern of `{}`, but `{declared}` in its `{list}`{lack}",
            used.name, instruction.name
        );
        let mut problem = self
            .name_problem(Rule::OperandMismatch, id, &fault)
            .because(
                operand.spot(),
                format!("`{name}` is declared as `{declared}` here"),
            );
        let replace = |old: &str, new: &str| TextChange::Replace(old.to_owned(), new.to_owned());
        let in_pattern = node.written.path.spot().only(Aspect::Value);
        problem = problem.mended_by(
            format!("Change `{name}` to `{declared}` in the pattern"),
            in_pattern,
            replace(&used.name, declared),
        );
        if lack.is_empty() {
            let title = format!("Change `{name}` to `{}` in `{list}`", used.name);
            problem = problem.mended_by(
                title,
                operand.spot().only(Aspect::Value),
                replace(declared, &used.name),
            );
        }
        self.fail(problem);
    }
}
