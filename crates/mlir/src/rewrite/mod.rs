//! Declarative rewrites: whether their dags fit the ops, and each symbol is bound once.

mod result;
mod source;
mod symbols;

use td_eval::Record;
use td_sema::Fields;
use td_sema::problem::Spot;
use td_sema::words::{counted, joined, wrong_count};

use crate::entity::Entity;
use crate::member::{OdsMember, OdsMemberKind};
use crate::rule::{Problem, Rule, refused};
use symbols::RewriteNode;
pub use symbols::{RewriteHead, RewriteSymbol, pack_index, pack_name};

/// The class of all rewrites.
pub const REWRITE: &str = "Pattern";
/// The classes of what can be the operator of a dag in one.
pub const OPERATORS: &[&str] = &[crate::OP, "NativeCodeCall"];
/// The field in which a rewrite has what it matches.
pub const SOURCE_FIELD: &str = "sourcePattern";
/// The most dags and leaves of one rewrite that are read. Equal parts are shared, so there can be exponentially many.
const MOST_NODES: usize = 10_000;
const DEEPEST: usize = 100;

/// One rewrite, as far as it has been read.
pub struct Rewrite<'a> {
    /// Those of the source, and then those of the results.
    pub symbols: Vec<RewriteSymbol<'a>>,
    /// What is wrong in it.
    pub problems: Vec<Problem>,
    /// The names that have been used.
    used: Vec<String>,
    /// The names that nothing binds where they are used, each with its place.
    unbound: Vec<(String, Spot)>,
    nodes_left: usize,
}

impl<'a> Rewrite<'a> {
    /// None for any other record.
    pub fn of(record: Record<'a>) -> Option<Rewrite<'a>> {
        let source = RewriteNode::all_in(record, SOURCE_FIELD).pop()?;
        let mut rewrite = Rewrite {
            symbols: Vec::new(),
            problems: Vec::new(),
            used: Vec::new(),
            unbound: Vec::new(),
            nodes_left: MOST_NODES,
        };
        let root = rewrite.match_root(&source);
        for constraint in RewriteNode::all_in(record, "constraints") {
            rewrite.constraint(&constraint);
        }
        rewrite.make_all(
            root,
            &RewriteNode::all_in(record, "resultPatterns"),
            &RewriteNode::all_in(record, "supplementalPatterns"),
        );
        rewrite.check_benefit(record);
        rewrite.report_unbound();
        if rewrite.nodes_left == 0 {
            rewrite.problems.clear();
        }
        Some(rewrite)
    }

    /// What a name stands for.
    pub fn find(&self, name: &str) -> Option<&RewriteSymbol<'a>> {
        self.symbols
            .iter()
            .find(|symbol| symbol.name == pack_name(name))
    }

    fn check_benefit(&mut self, record: Record) {
        let Some(delta) = record.dag("benefitDelta") else {
            return;
        };
        if delta.args().len() != 1 || delta.args().any(|(value, _)| value.as_int().is_none()) {
            let spot = Spot::field("benefitDelta");
            self.problems.push(refused(
                Rule::Rewrite,
                spot,
                "`addBenefit` takes one number",
            ));
        }
    }

    /// The arguments of a dag, unless the rewrite is too large to read on.
    fn children(&mut self, node: &RewriteNode<'a>) -> Vec<RewriteNode<'a>> {
        let children = node.children();
        self.nodes_left = if node.spot.path.len() < DEEPEST {
            self.nodes_left.saturating_sub(children.len())
        } else {
            0
        };
        if self.nodes_left == 0 {
            Vec::new()
        } else {
            children
        }
    }

    fn refuse(&mut self, node: &RewriteNode, message: impl Into<String>) {
        self.problems
            .push(refused(Rule::Rewrite, node.head_spot(), message));
    }

    /// Binds the name of a node, if it has one. Only an operand can be named twice, which asks for equal ones.
    fn bind(
        &mut self,
        node: &RewriteNode,
        kind: OdsMemberKind,
        owner: Option<(Entity<'a>, Option<usize>)>,
    ) {
        let Some(name) = node.name.as_deref().filter(|&name| name != "_") else {
            return;
        };
        if let Some(first) = self
            .find(name)
            .filter(|first| first.kind != OdsMemberKind::Operand || kind != OdsMemberKind::Operand)
        {
            let message = format!(
                "`${}` is bound already; only operands can share a name, and the others need a constraint to be equal",
                first.name
            );
            self.problems.push(
                refused(Rule::Rewrite, node.letters(), message)
                    .about(name)
                    .because(first.spot.clone(), "it is bound here"),
            );
        } else if pack_name(name) != name && owner.is_some_and(|(_, argument)| argument.is_some()) {
            self.problems.push(
                refused(
                    Rule::Rewrite,
                    node.letters(),
                    format!("`${name}` picks one result of an op, so it cannot name an argument"),
                )
                .about(name),
            );
        }
        self.symbols.push(RewriteSymbol {
            name: pack_name(name).to_owned(),
            kind,
            owner,
            spot: node.letters(),
        });
    }

    /// What the name of a node stands for. It must have one that is bound by now.
    fn look_up(&mut self, node: &RewriteNode) -> Option<OdsMemberKind> {
        let Some(name) = node.name.as_deref() else {
            self.refuse(
                node,
                format!(
                    "`{}` gives no value here; write a `$name` that is bound",
                    node.label()
                ),
            );
            return None;
        };
        self.used.push(pack_name(name).to_owned());
        if let Some((op, None)) = self.find(name).and_then(|symbol| symbol.owner)
            && let Some(index) = pack_index(name)
            && index >= result::results_of(op)
        {
            let message = format!(
                "`{}` has {}, and they are counted from 0",
                op.record.label(),
                counted(result::results_of(op), "result")
            );
            self.problems
                .push(refused(Rule::Rewrite, node.letters(), message).about(name));
        }
        let kind = self.find(name).map(|symbol| symbol.kind);
        if kind.is_none() {
            self.unbound.push((name.to_owned(), node.letters()));
        }
        kind
    }

    fn report_unbound(&mut self) {
        let spare: Vec<_> = self
            .symbols
            .iter()
            .filter(|symbol| !self.used.contains(&symbol.name))
            .collect();
        for (name, letters) in &self.unbound {
            let mut problem = refused(
                Rule::Rewrite,
                letters.clone(),
                format!("nothing binds `${name}`"),
            )
            .about(name);
            if let Some(late) = self.find(name) {
                problem.message = format!(
                    "a constraint sees only what the source binds, and `${name}` is bound in a result"
                );
                self.problems
                    .push(problem.because(late.spot.clone(), "it is bound here"));
                continue;
            }
            let names: td_sema::OrderedSet<_> = self
                .symbols
                .iter()
                .map(|symbol| symbol.name.as_str())
                .collect();
            let listed = if names.is_empty() {
                String::new()
            } else {
                format!(
                    "; the rewrite has {}",
                    joined(names.iter().map(|name| format!("`${name}`")))
                )
            };
            problem = problem.suggesting(letters.clone(), names.into_iter(), &listed);
            for symbol in &spare {
                problem = problem.because(
                    symbol.spot.clone(),
                    format!("nothing uses `${}`", symbol.name),
                );
            }
            self.problems
                .push(problem.because(Spot::field(SOURCE_FIELD), "what is matched"));
        }
    }

    /// Whether a dag gives each argument of its op. It is reported if not.
    fn has_count(
        &mut self,
        node: &RewriteNode,
        op: Entity,
        arguments: &[OdsMember],
        given: usize,
    ) -> bool {
        if given == arguments.len() || self.nodes_left == 0 {
            return given == arguments.len();
        }
        let names: Vec<_> = arguments
            .iter()
            .map(|argument| format!("${}", argument.name))
            .collect();
        let message = wrong_count(
            &op.record.label(),
            &counted(arguments.len(), "argument"),
            &names,
            given,
        );
        let problem = refused(Rule::Rewrite, node.head_spot(), message)
            .because(node.spot.clone(), "the arguments are given here");
        self.problems.push(problem.because(
            Spot::field("arguments").of(op.record.def_id()),
            format!("the arguments of `{}`", op.record.label()),
        ));
        false
    }

    /// The problem of a node that does not suit an argument of an op. `why` goes on from that argument.
    fn misfit(node: &RewriteNode, op: Entity, argument: &OdsMember, why: &str) -> Problem {
        let message = format!("{} of `{}` {why}", argument.subject(), op.record.label());
        refused(Rule::Rewrite, node.head_spot(), message).because(
            argument.spot.clone().of(op.record.def_id()),
            "it is declared here",
        )
    }
}
