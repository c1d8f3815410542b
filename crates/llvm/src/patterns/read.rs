//! From a dag to the nodes of a pattern, with what cannot stand in it.

use td_eval::{Dag, Name, Val, View};
use td_sema::problem::{Aspect, Spot};
use td_sema::words::counted;

use super::meaning::{KnownDef, Meaning, PatternContext, PatternRole};
use super::refusal;
use super::tree::{DagPath, Given, Head, Node, NodeId, Tree, WrittenNode};
use crate::{Problem, Rule};

/// How many nodes a record's patterns may have, with all their alternatives. A dag can share its
/// parts, and so be exponentially larger than its source.
pub(super) const MOST_NODES: usize = 100_000;
/// The nodes that a result may hold. They stand for operands, and are not selected.
const RESULT_NODES: [&str; 13] = [
    "bb",
    "fpimm",
    "imm",
    "mcsym",
    "tblockaddress",
    "tconstpool",
    "texternalsym",
    "tframeindex",
    "tglobaladdr",
    "tglobaltlsaddr",
    "timm",
    "tjumptable",
    "vt",
];
/// The last version that reads `(implicit REG)`, and the first that reads `([i32, i64] node)`.
const IMPLICIT_UNTIL: u32 = 19;
const LIST_CASTS_SINCE: u32 = 20;

/// The two halves of a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PatternSide {
    /// What is matched.
    Input,
    /// What is made.
    Result,
}

/// The patterns of one record while they are read, with what is wrong in them.
pub(super) struct PatternReader<'c> {
    pub context: &'c PatternContext<'c>,
    pub tree: Tree,
    pub problems: Vec<Problem>,
    /// Types cannot be inferred, because of a problem here or in a fragment.
    pub is_broken: bool,
    /// `null_frag` has been met.
    pub is_switched_off: bool,
    /// It has grown past [`MOST_NODES`].
    pub is_too_large: bool,
}

impl<'c> PatternReader<'c> {
    pub fn new(context: &'c PatternContext<'c>) -> PatternReader<'c> {
        PatternReader {
            context,
            tree: Tree::default(),
            problems: Vec::new(),
            is_broken: false,
            is_switched_off: false,
            is_too_large: false,
        }
    }

    pub fn text(&self, name: Name) -> String {
        self.context.snapshot.text(name).into_owned()
    }

    /// Notes a problem, unless another alternative has had it.
    pub fn report(&mut self, problem: Problem) {
        let is_same = |known: &Problem| {
            (known.rule, &known.spot.0, &known.name)
                == (problem.rule, &problem.spot.0, &problem.name)
        };
        if !self.problems.iter().any(is_same) {
            self.problems.push(problem);
        }
    }

    /// Notes a problem after which types mean nothing.
    pub fn fail(&mut self, problem: Problem) {
        self.is_broken = true;
        self.report(problem);
    }

    /// Fails with a problem that has one place.
    pub fn refuse(&mut self, rule: Rule, spot: Spot, message: impl Into<String>) {
        self.fail(refusal(rule, spot, message));
    }

    /// Whether another node may be added. If not, the pattern is given up.
    pub fn has_room(&mut self) -> bool {
        self.is_too_large |= self.tree.size() >= MOST_NODES;
        self.is_broken |= self.is_too_large;
        !self.is_too_large
    }

    /// Reads one value of a pattern, with the name beside it.
    pub fn read(
        &mut self,
        value: Val,
        name: Option<Name>,
        path: DagPath,
        side: PatternSide,
    ) -> NodeId {
        if let Some(dag) = value.as_dag() {
            return td_eval::deeper(|| self.read_dag(dag, name, path, side));
        }
        let mut node = Node::leaf(Head::Broken, name, path);
        if let Some(def) = value.as_def() {
            let meaning = self.context.meaning(def);
            if matches!(
                meaning.role,
                PatternRole::Node(_) | PatternRole::Fragment(_)
            ) {
                self.check_operator(&meaning, node.written, side);
                node.is_leaf = false;
                node.results = results_of(&meaning);
            }
            node.head = Head::Def(meaning);
            self.is_switched_off |= node.is(KnownDef::Null);
        } else if let Some(number) = value.as_int() {
            if let Some(name) = name {
                let message = format!(
                    "a number has no name; write `{number}` without `${}`",
                    self.text(name)
                );
                self.refuse(Rule::PatternName, path.spot(), message);
            }
            node.head = Head::Number(number);
        } else if !matches!(value.view(), View::Unset) {
            let ty = self.context.snapshot.type_name(value.ty());
            let message =
                format!("a pattern holds dags, defs and known numbers, but this is a `{ty}`");
            self.refuse(Rule::MisplacedNode, path.spot(), message);
        } else if name.is_some() {
            node.head = Head::Name(1);
        } else {
            self.refuse(
                Rule::PatternName,
                path.spot(),
                "`?` in a pattern needs a name, as in `?:$x`",
            );
        }
        self.tree.add(node)
    }

    fn read_dag(
        &mut self,
        dag: Dag,
        name: Option<Name>,
        path: DagPath,
        side: PatternSide,
    ) -> NodeId {
        let mut node = Node::leaf(Head::Broken, dag.own_name().or(name), path);
        node.written.is_dag = true;
        node.written.names_operator = dag.own_name().is_some();
        if !self.has_room() {
            return self.tree.add(node);
        }
        let operator = dag.operator();
        let meaning = operator.as_def().map(|def| self.context.meaning(def));
        let is_list = matches!(operator.view(), View::List(_))
            && self.context.machine.version >= LIST_CASTS_SINCE;
        if is_list
            || meaning
                .as_ref()
                .is_some_and(|meaning| matches!(meaning.role, PatternRole::Type(_)))
        {
            return self
                .read_cast(dag, name, path, side)
                .unwrap_or_else(|| self.tree.add(node));
        }
        for (index, (value, name)) in dag.named_args().enumerate() {
            node.children
                .push(self.read(value, name, path.then(index), side));
        }
        node.is_leaf = false;
        match meaning {
            Some(meaning) => {
                self.check_operator(&meaning, node.written, side);
                node.results = results_of(&meaning);
                node.head = Head::Def(meaning);
                self.is_switched_off |= node.is(KnownDef::Null);
            }
            None => self.refuse(
                Rule::MisplacedNode,
                path.operator(),
                "the operator of a dag in a pattern must be a def",
            ),
        }
        self.tree.add(node)
    }

    /// Reads `(i32 x)` or `([i32, i64] x)` as `x` with those types.
    fn read_cast(
        &mut self,
        cast: Dag,
        name: Option<Name>,
        path: DagPath,
        side: PatternSide,
    ) -> Option<NodeId> {
        let operator = cast.operator();
        let mut args = cast.named_args();
        let (1, Some((value, own_name))) = (args.len(), args.next()) else {
            let mut message = format!(
                "the cast to `{operator:.40}` takes 1 operand, and is given {}",
                cast.args().len()
            );
            if let Some(name) = cast.operator_name() {
                message += &format!(
                    "; to give `${name}` a type, write `{operator:.40}:${name}` without brackets"
                );
            }
            self.refuse(Rule::OperandCount, path.spot(), message);
            return None;
        };
        let inner = self.read(value, own_name, path.then(0), side);
        if let Some(name) = name {
            let name = self.text(name);
            let message =
                format!("a cast has no name; give `${name}` to what is inside the brackets");
            self.refuse(Rule::PatternName, path.spot().only(Aspect::Name), message);
        }
        let types: Vec<_> = operator
            .as_def()
            .map_or_else(|| operator.items().collect(), |_| vec![operator]);
        let node = &self.tree[inner];
        if types.len() != node.results && !matches!(node.head, Head::Broken) && !self.is_broken {
            let message = format!(
                "the cast gives {}, but `{}` has {}",
                counted(types.len(), "type"),
                node.label(),
                counted(node.results, "result")
            );
            let problem = refusal(Rule::OperandCount, node.written.head(), message);
            self.fail(problem.because(path.operator(), "the cast"));
        }
        for (result, ty) in types.into_iter().enumerate() {
            if let PatternRole::Type(types) = &self.context.meaning(ty.as_def()?).role {
                self.tree[inner].given.push(Given {
                    result,
                    types: types.clone(),
                    cast: Some(path),
                });
            }
        }
        Some(inner)
    }

    fn check_operator(&mut self, meaning: &Meaning, written: WrittenNode, side: PatternSide) {
        let name = &meaning.name;
        let noun = meaning.noun();
        let message = match (&meaning.role, side) {
            (PatternRole::Instruction(_) | PatternRole::Transform, PatternSide::Input) => {
                format!("`{name}` is {noun}, which can stand only in the result of a pattern")
            }
            (PatternRole::Node(_), PatternSide::Result)
                if RESULT_NODES.contains(&name.as_str()) =>
            {
                return;
            }
            (PatternRole::Node(_) | PatternRole::Intrinsic(_), PatternSide::Result) => {
                format!(
                    "`{name}` is {noun}, which can stand only in the input of a pattern; a result is made of instructions"
                )
            }
            (PatternRole::Word(KnownDef::Implicit), _)
                if self.context.machine.version > IMPLICIT_UNTIL =>
            {
                format!(
                    "`implicit` is not read after LLVM {IMPLICIT_UNTIL}; list the register in `Defs`"
                )
            }
            (
                PatternRole::Node(_)
                | PatternRole::Intrinsic(_)
                | PatternRole::Fragment(_)
                | PatternRole::Complex(_)
                | PatternRole::Instruction(_)
                | PatternRole::Transform,
                _,
            ) => return,
            (PatternRole::Word(KnownDef::Set | KnownDef::Implicit), _) => return,
            _ => format!("`{name}` is {noun}, and cannot take operands in a pattern"),
        };
        self.refuse(Rule::MisplacedNode, written.head(), message);
    }
}

/// How many results an operator has.
fn results_of(meaning: &Meaning) -> usize {
    match &meaning.role {
        PatternRole::Node(node) => node.profile.results,
        PatternRole::Intrinsic(intrinsic) => intrinsic.results.len(),
        PatternRole::Fragment(fragment) => fragment.results,
        PatternRole::Instruction(instruction) => instruction.results,
        PatternRole::Word(KnownDef::Set | KnownDef::Implicit) => 0,
        _ => 1,
    }
}
