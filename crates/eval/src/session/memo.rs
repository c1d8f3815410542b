//! What evaluating a statement read and made, and when that can stand for evaluating it again.

use std::sync::Arc;

use super::{Evaluation, next_version};
use crate::Interrupted;
use crate::evaluator::{Evaluator, NestedIncludes, Opening};
use crate::facts::Facts;
use crate::hir::{Span, Statement, StmtKind};
use crate::limits::{self, Limit};
use crate::machine::Machine;
use crate::machine::cells::{Read, Write};
use crate::machine::problem::{ErrorDetail, EvalProblem, EvalProblems};
use crate::machine::symbols::Declared;
use crate::value::{Halt, Type};
use crate::{RecordId, Severity, Site, UnitId};

#[derive(Default)]
pub(super) struct Memo {
    /// No other memo has this number.
    pub version: u64,
    /// The statement's tokens and its context. `None` if it has to run in every pass.
    inputs: Option<(u64, u64)>,
    reads: Box<[Read]>,
    /// Each type whose instances it asked for, with a digest of those that there were before it.
    instance_digests: Box<[(Type, u64)]>,
    /// Its first anonymous number, if it spelled one of its own.
    first_number: Option<u32>,
    work: u64,
    /// The limit that stopped it, and how many records there were before it.
    exceeded: Option<(Limit, usize)>,

    writes: Box<[Write]>,
    pub records: Box<[RecordId]>,
    declared: Box<[Declared]>,
    anonymous_count: u32,
    pub opening: Opening,
    pub problems: Option<Box<EvalProblems>>,
    pub facts: Option<Box<Facts>>,
}

impl Memo {
    pub(super) fn release(&self, m: &mut Machine) {
        m.store.budget.record_bytes -= m.records.release(&self.records);
    }

    fn holds(&self, m: &mut Machine, inputs: (u64, u64), allowed: u64) -> bool {
        let within_limits = match self.exceeded {
            None => {
                self.work < allowed && m.records.order.len() + self.records.len() <= limits::RECORDS
            }
            Some((Limit::Work, _)) => allowed <= self.work,
            Some((Limit::Records, before)) => before <= m.records.order.len(),
            Some(_) => true,
        };
        self.inputs == Some(inputs)
            && within_limits
            && self
                .first_number
                .is_none_or(|first| first == m.numbering.next)
            && m.cells.hold(&self.reads)
            && self
                .instance_digests
                .iter()
                .all(|&(ty, digest)| m.instances_digest(ty, usize::MAX) == digest)
    }

    fn replay(&self, m: &mut Machine) {
        m.cells.replay(&self.writes);
        m.records.order.extend_from_slice(&self.records);
        for declared in self.declared.iter() {
            m.declare(declared.clone());
        }
        m.close_anonymous_names(self.anonymous_count);
    }
}

/// Where the machine's lists stood when a statement began.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub records: usize,
    pub declared: usize,
    defsets: usize,
}

impl Marks {
    pub(super) fn begin(m: &mut Machine, id: UnitId, allowed: u64) -> Marks {
        m.cells.begin();
        m.numbering.begin(id);
        m.instances.asked.clear();
        m.forget_lineages();
        m.store.start_budget(allowed);
        m.records.unit = id;
        Marks {
            records: m.records.order.len(),
            declared: m.declared.len(),
            defsets: m.defsets.len(),
        }
    }

    /// Takes back everything that the statement did.
    pub(super) fn roll_back(self, m: &mut Machine) {
        m.cells.undo();
        let records = m.records.order.split_off(self.records);
        m.store.budget.record_bytes -= m.records.release(&records);
        m.declared.truncate(self.declared);
        m.instances.truncate(self.records);
        m.defsets.truncate(self.defsets);
        m.close_anonymous_names(0);
        m.problems = EvalProblems::default();
    }
}

impl Evaluation {
    pub(super) fn bring_up_to_date(
        &mut self,
        id: UnitId,
        statement: &Statement,
        includes: &NestedIncludes,
    ) -> Result<(), Interrupted> {
        let allowed = limits::STATEMENT_WORK.min(limits::ROOT_WORK.saturating_sub(self.pass.work));
        let inputs = (statement.fingerprint, self.pass.context.digest(&self.m));
        let marks = Marks::begin(&mut self.m, id, allowed);
        let memo = match &mut self.units.slots[id.index()].memo {
            Some(memo) if memo.holds(&mut self.m, inputs, allowed) => {
                memo.replay(&mut self.m);
                memo
            }
            stale => {
                if let Some(memo) = stale.take() {
                    memo.release(&mut self.m);
                }
                let mut memo = self.evaluate_unit(id, statement, includes, marks)?;
                memo.inputs = Some(inputs).filter(|_| {
                    self.m.cells.tracking && includes.is_empty() && !self.m.cells.volatile.get()
                });
                self.units.slots[id.index()].memo.insert(Arc::new(memo))
            }
        };
        self.pass.work += memo.work;
        let out_of_memory = matches!(memo.exceeded, Some((Limit::Memory, _)))
            && self.m.store.bytes_used() > limits::ROOT_MEMORY_BYTES;
        self.pass.exhausted =
            memo.exceeded.is_some() && (self.pass.work >= limits::ROOT_WORK || out_of_memory);
        Ok(())
    }

    fn evaluate_unit(
        &mut self,
        id: UnitId,
        statement: &Statement,
        includes: &NestedIncludes,
        marks: Marks,
    ) -> Result<Memo, Interrupted> {
        self.pass.evaluated += 1;
        let first_number = self.m.numbering.next;
        let context = &mut self.pass.context;
        let context_digest = context.digest;
        let mut e = Evaluator::new(&mut self.m, context, statement, id, includes);
        let opening = e.statement(&statement.stmt);
        let facts = e.facts;
        let nested_facts = e.nested_facts;
        // A `let` inside the statement changes it, and a replay would not.
        self.pass.context.digest = context_digest;
        for (nested, facts) in nested_facts {
            self.units.slots[nested.index()].memo = Some(Arc::new(Memo {
                version: next_version(),
                facts: Some(facts.finish()),
                ..Memo::default()
            }));
        }
        let m = &mut self.m;
        let mut memo = Memo {
            version: next_version(),
            opening,
            facts: facts.map(Facts::finish),
            work: m.store.budget.spent,
            ..Memo::default()
        };
        memo.first_number = m.numbering.spelled.then_some(first_number);
        if m.cells.tracking {
            let asked = std::mem::take(&mut m.instances.asked).into_iter();
            memo.instance_digests = asked
                .map(|ty| (ty, m.instances_digest(ty, marks.records)))
                .collect();
            (memo.reads, memo.writes) = m.cells.trace();
        }
        match m.store.budget.halt {
            Some(Halt::Interrupted) => {
                marks.roll_back(m);
                return Err(Interrupted);
            }
            Some(Halt::Exceeded(limit)) => give_up(
                m,
                &mut memo,
                Site {
                    unit: id,
                    span: statement.stmt.span,
                },
                statement,
                limit,
                marks,
            ),
            None => {
                memo.records = m.records.order[marks.records..].into();
                memo.declared = m.declared[marks.declared..].into();
                memo.anonymous_count = m.numbering.count_in_statement();
                m.close_anonymous_names(memo.anonymous_count);
                if statement.damaged {
                    // Its syntax error has been reported, and whatever else is wrong may be an echo.
                    m.problems.list.clear();
                }
            }
        }
        memo.problems = (!m.problems.is_empty()).then(|| Box::new(std::mem::take(&mut m.problems)));
        m.problems = EvalProblems::default();
        Ok(memo)
    }
}

/// Leaves of a statement that met a limit only that error, and excuses the names that it lost.
fn give_up(
    m: &mut Machine,
    memo: &mut Memo,
    whole: Site,
    statement: &Statement,
    limit: Limit,
    marks: Marks,
) {
    marks.roll_back(m);
    m.store.start_budget(u64::MAX);
    let site = Site {
        span: statement.stmt.name().unwrap_or(Span::token(0)),
        ..whole
    };
    m.problems.list.push(EvalProblem {
        severity: Severity::Error,
        code: "limit",
        message: limit.message(),
        site: m
            .endless_call
            .take()
            .filter(|_| limit == Limit::Recursion)
            .unwrap_or(site),
        about: ErrorDetail::Nothing,
        trail: Vec::new(),
    });
    m.problems.gaps.extend(
        statement
            .declared_name()
            .map(|name| vec![m.store.name(name)]),
    );
    memo.writes = Box::default();
    memo.exceeded = Some((limit, marks.records));
    memo.facts = None;
    memo.opening = match statement.stmt.kind {
        StmtKind::Let(..) => Opening::Lets(Vec::new(), true),
        StmtKind::Defset(_) => Opening::Defset(None, Type::NONE, site),
        _ => Opening::Nothing,
    };
}
