//! Selection patterns: what is wrong in them, their types, and the order in which they are tried.
//!
//! A pattern is read from its dags, its fragments are expanded, and its types are narrowed by
//! constraints until nothing changes. Each verdict is remembered by the values that it read, so an
//! edit redoes only the patterns that it touches.

mod advice;
mod alternative;
mod counts;
mod describe;
mod expand;
mod explain;
mod flags;
mod fragment;
mod instruction;
mod matcher;
mod meaning;
mod names;
mod open;
mod operators;
mod order;
mod pattern;
mod profile;
mod read;
mod relations;
mod solve;
mod system;
mod tree;
mod verdict;

use std::sync::Arc;

use td_eval::{DefId, Derived, Question, Record, RecordId, Snapshot, Value, View};
use td_sema::problem::Spot;

use crate::instruction::INSTRUCTION;
use crate::{Problem, Report, Rule, generators};
pub use advice::Advice;
pub use describe::{Candidate, TypedNode, alternatives, has_pattern, patterns_with, typed_nodes};
use meaning::{PatternContext, PatternRole};
pub use operators::{Operands, Parameter, PatternPlace};
use pattern::Pattern;
use tree::DagField;
use verdict::Verdict;

/// The operator that gives an instruction's pattern its results.
pub const SET: &str = "set";
/// The class of all `Pat`s. Stand-ins may have only the second.
const PAT_CLASSES: [&str; 2] = ["Pattern", "Pat"];

/// A problem at which every generator that reads patterns stops.
fn refusal(rule: Rule, spot: Spot, message: impl Into<String>) -> Problem {
    Problem::new(rule, generators::PATTERNS, spot, message)
}

/// All the patterns of a root, with what is wrong in them.
#[derive(Default)]
pub struct Selection {
    /// The instructions' own, and then the `Pat`s, each in the order of their defs.
    entries: Vec<PatternEntry>,
    /// What the generators refuse, and the patterns that they leave out.
    pub report: Report,
    /// What they refuse in the flags of instructions. Those without a pattern count as sound.
    pub flags: Report,
}

struct PatternEntry {
    record: RecordId,
    /// Its place among the entries.
    index: usize,
    /// It is an instruction's own pattern.
    is_own: bool,
    verdict: Arc<Verdict>,
}

/// What a verdict is remembered by.
#[derive(Clone, PartialEq, Eq, Hash)]
enum VerdictOn {
    /// The input and the results. Many `Pat`s differ only in their predicates.
    Pat(Value, Value),
    Instruction(DefId),
    Default(DefId),
}

impl Question for VerdictOn {
    /// None if the generator does not read it.
    type Answer = Option<Arc<Verdict>>;
}

impl PatternEntry {
    fn of(context: &PatternContext, record: Record, question: VerdictOn) -> Option<PatternEntry> {
        let is_own = matches!(question, VerdictOn::Instruction(_));
        Some(PatternEntry {
            record: record.id,
            index: 0,
            is_own,
            verdict: question.answer(context)?,
        })
    }

    /// The operator of its input.
    fn input_spot(&self) -> Spot {
        if self.is_own {
            DagField::Own.path().then(0)
        } else {
            DagField::Input.path()
        }
        .operator()
    }
}

impl VerdictOn {
    /// The question for one record. [`records_with_patterns`] is quicker for all.
    fn of(record: Record) -> Option<VerdictOn> {
        if record.is_a(INSTRUCTION) && record.get(DagField::Own.name())?.items().len() > 0 {
            return Some(VerdictOn::Instruction(record.def_id()));
        }
        let [input, results] =
            [DagField::Input, DagField::Results].map(|field| record.get(field.name()));
        Some(VerdictOn::Pat(input?.value, results?.value))
    }

    fn read<'c>(&self, context: &'c PatternContext<'c>) -> Option<Pattern<'c>> {
        let snapshot = context.snapshot;
        match *self {
            VerdictOn::Pat(input, results) => {
                Pattern::of_pat(context, snapshot.val(input), snapshot.val(results))
            }
            VerdictOn::Instruction(def) => Pattern::of_instruction(context, snapshot.def(def)?),
            VerdictOn::Default(def) => Pattern::of_default(context, snapshot.def(def)?),
        }
    }

    fn answer(self, context: &PatternContext) -> Option<Arc<Verdict>> {
        context.remember(self.clone(), || Some(Arc::new(self.read(context)?.judge())))
    }
}

/// The records that have a pattern, each with what its verdict is remembered by.
fn records_with_patterns(snapshot: &Snapshot) -> impl Iterator<Item = (Record<'_>, VerdictOn)> {
    let [own, input, results] = [DagField::Own, DagField::Input, DagField::Results]
        .map(|field| snapshot.name(field.name()));
    let instructions = snapshot
        .derived_from(INSTRUCTION)
        .filter_map(move |record| {
            let has_pattern = matches!(record.field(own?)?.1.view(), View::List([_, ..]));
            has_pattern.then(|| (record, VerdictOn::Instruction(record.def_id())))
        });
    let class = PAT_CLASSES
        .into_iter()
        .find(|class| snapshot.class(class).is_some())
        .unwrap_or_default();
    let pats = snapshot.derived_from(class).filter_map(move |record| {
        Some((
            record,
            VerdictOn::Pat(
                record.field(input?)?.1.value,
                record.field(results?)?.1.value,
            ),
        ))
    });
    instructions.chain(pats)
}

impl Derived for Selection {
    fn derive(snapshot: &Snapshot) -> Selection {
        let mut selection = Selection::default();
        if snapshot.class(INSTRUCTION).is_none() {
            return selection;
        }
        let context = PatternContext::new(snapshot);
        let mut report = Report::default();
        for record in snapshot.derived_from("PatFrags") {
            td_eval::checkpoint();
            if let PatternRole::Fragment(fragment) = &context.meaning(record.def_id()).role {
                report.add(record.id, &fragment.problems);
            }
        }
        for record in snapshot.derived_from("OperandWithDefaultOps") {
            if let Some(verdict) = VerdictOn::Default(record.def_id()).answer(&context) {
                report.add(record.id, &verdict.problems);
            }
        }
        for (record, question) in records_with_patterns(snapshot) {
            td_eval::checkpoint();
            if let Some(entry) = PatternEntry::of(&context, record, question) {
                report.add(record.id, &entry.verdict.problems);
                selection.entries.push(PatternEntry {
                    index: selection.entries.len(),
                    ..entry
                });
            }
        }
        if context.machine.is_complete {
            selection.flags = selection.check_flags(snapshot);
            for record in snapshot.derived_from("ComplexPattern") {
                report.add(record.id, flags::complex_problem(record).as_slice());
            }
        } else {
            // With stand-ins for LLVM's classes, only the names of operands are certain to mean what they do there.
            report.problems.retain(|(_, problem)| {
                matches!(problem.rule, Rule::UnknownOperand | Rule::OperandMismatch)
            });
        }
        Selection {
            report,
            ..selection
        }
    }
}
