//! Evaluation beside the root: values typed at a prompt, and probes for completion. Whatever it
//! makes is taken back before the pass goes on, so its values last until the next `run`.

use std::sync::Arc;

use td_syntax::{SyntaxError, TextSize};

use super::memo::Marks;
use super::units::{SCRATCH, Unit};
use super::{Interrupted, Session};
use crate::evaluator::{Context, Evaluator, NestedIncludes};
use crate::facts::Sight;
use crate::hir::{Statement, StmtKind};
use crate::machine::problem::{About, Problems};
use crate::machine::resolve::Bindings;
use crate::value::Halt;
use crate::{Class, Database, Diagnostic, File, Location, Lowered, RecordId, Severity, Step, Text, Value, limits};

impl Session {
    pub(super) fn begin_scratch(&mut self, allowed: u64) {
        if self.m.store.halted() {
            self.end_scratch();
        }
        if self.scratch.is_none() {
            self.scratch = Some(Marks::begin(&mut self.m, SCRATCH, allowed));
        }
        self.m.store.start_budget(allowed);
        self.m.problems = Problems::default();
    }

    pub(super) fn end_scratch(&mut self) {
        self.scratch.take().into_iter().for_each(|marks| marks.roll_back(&mut self.m));
    }

    /// Evaluates the text of `file` as one value, after the last statement of the root.
    ///
    /// With `class`, its fields and `NAME` may be used, and [`Session::for_record`] puts them in.
    pub fn evaluate(
        &mut self,
        db: &Database,
        file: File,
        class: Option<&str>,
    ) -> Result<(Value, Vec<Diagnostic>), Interrupted> {
        self.run(db)?;
        let (statement, errors): (Statement, Vec<SyntaxError>) = crate::source::lone_value(db.text(file).as_str());
        let (StmtKind::Check(check), []) = (&statement.stmt.kind, &errors[..]) else {
            return Ok((Value::POISON, errors.iter().map(|error| syntax_diagnostic(file, error)).collect()));
        };
        self.begin_scratch(limits::STATEMENT_WORK);
        let class: Option<Arc<Class>> = class.and_then(|name| self.m.class(self.name(name)?));
        let (mut context, includes): (Context, NestedIncludes) = Default::default();
        let mut value: Value = Evaluator::new(&mut self.m, &mut context, &statement, SCRATCH, &includes)
            .lone_value(&check.message, class.as_deref());
        self.m.place = crate::Site { unit: SCRATCH, span: check.message.span };
        if class.is_none() {
            value = self.m.settle(value, &mut Bindings::default());
            self.m.require_concrete(value);
            value = self.m.as_stored(value);
        }
        match self.m.store.budget.halt {
            Some(Halt::Interrupted) => return Err(Interrupted),
            Some(Halt::Exceeded(limit)) => {
                self.m.store.start_budget(u64::MAX);
                self.m.problems = Problems::default();
                value = self.m.fail_about("limit", limit.message(), About::Nothing);
            }
            None => {}
        }
        let unit: Unit =
            Unit { id: SCRATCH, file, offset: 0.into(), statement: Arc::new(statement), outer: None, inclusion: 0 };
        self.units.slots[SCRATCH.index()].unit = Some(unit);
        Ok((value, self.describe(&[&self.m.problems])))
    }

    /// `value` with the fields of `record` put in. An error's message if that fails.
    pub fn for_record(&mut self, value: Value, record: RecordId) -> Result<Value, String> {
        self.begin_scratch(limits::STATEMENT_WORK);
        match (
            self.m.for_record(value, record),
            self.m.problems.list.iter().find(|problem| problem.severity == Severity::Error),
        ) {
            (_, Some(problem)) => Err(problem.message.clone()),
            (_, None) if self.m.store.halted() => Err("evaluation was stopped".to_owned()),
            (value, None) => Ok(value),
        }
    }

    /// What can be named at `offset`, if the file's text were `edited`, which has a name there.
    /// This needs only the statements before it.
    pub fn sight(
        &mut self,
        db: &Database,
        file: File,
        edited: &Text,
        offset: TextSize,
    ) -> Result<Option<Sight>, Interrupted> {
        self.refresh(db);
        let Some(inclusion) = self.inclusion_of(file) else { return Ok(None) };
        let lowered: Lowered = db.lowered_with(&self.walk.inclusions[inclusion].variant, edited);
        let Some((start, statement)) = last_statement(&lowered, offset) else { return Ok(None) };
        if self.pass.progress[inclusion] > start.into() {
            self.restart();
        }
        self.advance(db, Some((inclusion, start.into())))?;
        Ok(self.probe(statement, offset - start))
    }

    /// The same for a text that would follow the whole root.
    pub fn sight_at_end(&mut self, db: &Database, text: &str, offset: TextSize) -> Result<Option<Sight>, Interrupted> {
        self.run(db)?;
        Ok(last_statement(&Lowered::of_text(text, &[]), offset)
            .and_then(|(start, statement)| self.probe(statement, offset - start)))
    }

    fn probe(&mut self, statement: &Statement, offset: TextSize) -> Option<Sight> {
        self.begin_scratch(limits::STATEMENT_WORK / 20);
        let (mut context, includes): (Context, NestedIncludes) = (self.pass.context.clone(), NestedIncludes::default());
        let mut e: Evaluator = Evaluator::new(&mut self.m, &mut context, statement, SCRATCH, &includes);
        e.probe = statement.token_at(offset).map(|token| token.start);
        e.statement(&statement.stmt);
        let sight: Option<Sight> = e.sight;
        self.end_scratch();
        sight
    }
}

/// The last statement that starts at or before `offset`.
fn last_statement(lowered: &Lowered, offset: TextSize) -> Option<(TextSize, &Statement)> {
    lowered.steps.iter().rev().find_map(|step| match step {
        Step::Run(start, statement) if *start <= offset => Some((*start, &**statement)),
        _ => None,
    })
}

pub(super) fn syntax_diagnostic(file: File, error: &SyntaxError) -> Diagnostic {
    let location: Location = Location { file, range: error.range };
    Diagnostic {
        severity: Severity::Error,
        code: "syntax",
        message: error.message.clone(),
        location,
        related: Vec::new(),
    }
}
