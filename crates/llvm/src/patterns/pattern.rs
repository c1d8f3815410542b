//! One record's pattern, from its dags to its types.

use std::sync::Arc;

use td_eval::{Record, Val};
use td_sema::Fields;

use super::instruction::InstructionInfo;
use super::meaning::{KnownDef, Meaning, PatternContext, PatternRole};
use super::names::{Bound, find};
use super::read::{PatternReader, PatternSide};
use super::refusal;
use super::solve::Solution;
use super::system::{System, Var};
use super::tree::{DagField, Head, Node, NodeId, Nodes};
use crate::{Problem, Rule};

/// A `Pat`, or an instruction's own pattern with the instruction as its result.
pub(super) struct Pattern<'c> {
    pub builder: PatternReader<'c>,
    /// The alternatives of what it matches.
    pub inputs: Nodes,
    /// What it makes.
    pub result: Option<NodeId>,
    /// The operands that an instruction's pattern sets, in the order of its results.
    pub outputs: Nodes,
    /// Its types, unless a problem came before them.
    pub solution: Option<Solution>,
}

impl<'c> Pattern<'c> {
    pub fn new(context: &'c PatternContext<'c>) -> Pattern<'c> {
        Pattern {
            builder: PatternReader::new(context),
            inputs: Nodes::new(),
            result: None,
            outputs: Nodes::new(),
            solution: None,
        }
    }

    /// Reads the two fields of a `Pat`. None if it is switched off, or has no result.
    pub fn of_pat(
        context: &'c PatternContext<'c>,
        input: Val,
        results: Val,
    ) -> Option<Pattern<'c>> {
        let mut pattern = Pattern::new(context);
        let builder = &mut pattern.builder;
        let input = builder.read(
            input.as_dag().map(|_| input)?,
            None,
            DagField::Input.path(),
            PatternSide::Input,
        );
        let first = results
            .items()
            .next()
            .filter(|_| !builder.is_switched_off)?;
        let result = builder.read(
            first,
            None,
            DagField::Results.path().then(0),
            PatternSide::Result,
        );
        if results.items().len() > 1 {
            builder.refuse(
                Rule::MisplacedNode,
                DagField::Results.path().then(1).spot(),
                "a pattern has one result; nest the instructions",
            );
        }
        builder.bind_inputs(input, &mut Bound::new());
        pattern.inputs = builder.expand(input);
        match builder.expand(result).as_slice() {
            &[only] => pattern.result = Some(only),
            _ if builder.is_broken => {}
            _ => {
                let is_choice = |&id: &NodeId| match builder.tree[id].role() {
                    Some(PatternRole::Fragment(fragment)) => fragment.alternatives.len() != 1,
                    _ => false,
                };
                let node =
                    &builder.tree[builder.tree.below(result).find(is_choice).unwrap_or(result)];
                let message = format!(
                    "`{}` is a fragment with alternatives, which can stand only in the input of a pattern",
                    node.label()
                );
                builder.refuse(Rule::MisplacedNode, node.written.head(), message);
            }
        }
        pattern.infer();
        Some(pattern)
    }

    /// Reads an instruction's own patterns. None if it has none, or they are switched off.
    ///
    /// Only the first is matched. The others can set further operands.
    pub fn of_instruction(context: &'c PatternContext<'c>, record: Record) -> Option<Pattern<'c>> {
        let mut pattern = Pattern::new(context);
        let builder = &mut pattern.builder;
        let dags = record.items(DagField::Own.name()).enumerate();
        let tops: Nodes = dags
            .map(|(index, dag)| {
                builder.read(
                    dag,
                    None,
                    DagField::Own.path().then(index),
                    PatternSide::Input,
                )
            })
            .collect();
        let &first = tops.first().filter(|_| !builder.is_switched_off)?;
        let mut outputs = Bound::new();
        let mut inputs = Bound::new();
        let sources: Vec<_> = tops
            .iter()
            .map(|&top| source_of(builder, top, &mut outputs))
            .collect();
        for &source in sources.iter().flatten() {
            builder.bind_inputs(source, &mut inputs);
        }
        let meaning = context.meaning(record.def_id());
        let info = meaning.instruction()?;
        if !builder.is_broken {
            builder.check_operands(&meaning, info, &outputs, &inputs);
        }
        pattern.inputs = sources[0]
            .map(|source| builder.expand(source))
            .unwrap_or_default();
        if !builder.is_broken {
            pattern.outputs = info
                .operands
                .iter()
                .map_while(|operand| find(&outputs, operand.name))
                .collect();
            pattern.result = Some(own_result(builder, &meaning, info, first, &inputs));
        }
        pattern.infer();
        Some(pattern)
    }

    /// Reads the default of an operand. Each of its parts must have one type by itself.
    pub fn of_default(context: &'c PatternContext<'c>, operand: Record) -> Option<Pattern<'c>> {
        let mut pattern = Pattern::new(context);
        let builder = &mut pattern.builder;
        let parts = operand
            .dag(DagField::Default.name())?
            .named_args()
            .enumerate();
        let tops: Nodes = parts
            .map(|(index, (value, name))| {
                builder.read(
                    value,
                    name,
                    DagField::Default.path().then(index),
                    PatternSide::Result,
                )
            })
            .collect();
        let mut system = System::default();
        let rules = system.add_trees(builder, &tops);
        if !builder.is_broken && context.machine.is_complete {
            let mut solution = Solution::new(&context.machine, system);
            solution.settle(rules);
            solution.check_numbers(builder);
            let problem = solution
                .contradiction(builder)
                .or_else(|| solution.open_type(builder, &tops));
            builder.problems.extend(problem);
        }
        Some(pattern)
    }

    /// Types flow from the input to the result through the names, and both ways between the two tops.
    /// Once the input is decided, an instruction in the result whose type is still open takes its first.
    fn infer(&mut self) {
        let builder = &mut self.builder;
        let mut system = System::default();
        let of_input = system.add_trees(builder, &self.inputs);
        let Some(result) = self.result else { return };
        system.add_trees(builder, &self.outputs);
        system.declare(&builder.tree, result);
        for (index, &output) in self.outputs.iter().enumerate() {
            system.equate((result, index), (output, 0));
        }
        system.add_trees(builder, &[result]);
        system.add_names_of_result(&builder.tree, &self.inputs, result);
        let of_result = of_input.end..system.constraints.len();
        for &input in &self.inputs {
            for index in 0..builder.tree[input].results {
                system.equate((input, index), (result, index));
            }
        }
        let of_tops = of_result.end..system.constraints.len();
        if builder.is_broken || !builder.context.machine.is_complete {
            return;
        }
        let tree = &builder.tree;
        let mut solution = Solution::new(&builder.context.machine, system);
        while solution.failure.is_none() && !solution.is_endless {
            solution.settle(of_input.clone());
            solution.settle(of_result.clone());
            if solution.settle(of_tops.clone()) {
                continue;
            }
            let is_input_open = self
                .inputs
                .iter()
                .any(|&input| solution.is_open_below(tree, input));
            match first_open_instruction(builder, &solution, result).filter(|_| !is_input_open) {
                Some((id, var)) => solution.choose(id, var),
                None => break,
            }
        }
        let open = || {
            solution
                .open_type(builder, &self.inputs)
                .or_else(|| solution.open_type(builder, &[result]))
        };
        let problem = solution
            .contradiction(builder)
            .or_else(|| open().filter(|_| !solution.is_uncertain));
        match problem {
            Some(problem) => builder.report(problem),
            None => solution.check_numbers(builder),
        }
        self.solution = Some(solution);
    }
}

/// What one of an instruction's patterns matches. The operands that it sets are added to `outputs`.
fn source_of(builder: &mut PatternReader, top: NodeId, outputs: &mut Bound) -> Option<NodeId> {
    let node = builder.tree[top].clone();
    if node.is(KnownDef::Implicit) {
        for &child in &node.children {
            if !matches!(builder.tree[child].role(), Some(PatternRole::Register(_))) {
                builder.refuse(
                    Rule::MisplacedNode,
                    builder.tree[child].written.head(),
                    "`implicit` takes registers",
                );
            }
        }
        return None;
    }
    if !node.is(KnownDef::Set) {
        if node.results > 0 && !builder.is_broken && builder.context.machine.is_complete {
            let message = format!(
                "`{}` has a result, so the pattern must say where it goes: `(set GPR:$rd, ...)`",
                node.label()
            );
            let problem = refusal(Rule::MisplacedNode, node.written.head(), message);
            builder.fail(Problem {
                causes: Vec::from_iter(node.declaration()),
                ..problem
            });
        }
        return Some(top);
    }
    let Some((&source, destinations)) = node.children.split_last() else {
        builder.refuse(
            Rule::OperandCount,
            node.written.head(),
            "`set` takes what it writes and then the value, and is given nothing",
        );
        return None;
    };
    builder.bind_outputs(destinations, outputs);
    Some(source)
}

/// The instruction as a result, given the names that its pattern binds.
fn own_result(
    builder: &mut PatternReader,
    meaning: &Arc<Meaning>,
    info: &InstructionInfo,
    top: NodeId,
    inputs: &Bound,
) -> NodeId {
    let path = builder.tree[top].written.path;
    let mut result = Node {
        is_leaf: false,
        results: info.results,
        written: builder.tree[top].written,
        ..Node::leaf(Head::Def(meaning.clone()), None, path)
    };
    for input in info.operands[info.written..]
        .iter()
        .filter_map(|operand| find(inputs, operand.name))
    {
        let input = &builder.tree[input];
        let has_transform = input.has_transform;
        let operand = Node {
            written: input.written,
            ..Node::leaf(Head::Name(input.fills()), input.name, path)
        };
        let transform = Node {
            head: Head::Transform,
            is_leaf: false,
            name: None,
            ..operand.clone()
        };
        let mut id = builder.tree.add(operand);
        if has_transform {
            id = builder.tree.add(Node {
                children: Nodes::from_slice(&[id]),
                ..transform
            });
        }
        result.children.push(id);
    }
    builder.tree.add(result)
}

/// The innermost instruction of a result that has several types left.
fn first_open_instruction(
    builder: &PatternReader,
    solution: &Solution,
    id: NodeId,
) -> Option<(NodeId, Var)> {
    let node = &builder.tree[id];
    let inner = node
        .children
        .iter()
        .find_map(|&child| td_eval::deeper(|| first_open_instruction(builder, solution, child)));
    if inner.is_some() || !matches!(node.role(), Some(PatternRole::Instruction(_))) {
        return inner;
    }
    let mut vars = (0..node.results).filter_map(|result| solution.system.var(id, result));
    Some((id, vars.find(|&var| solution.is_open(var))?))
}
