//! Evaluation beside the root: values typed at a prompt, and probes for completion. Whatever
//! records it makes are taken back before the next such question, and before the pass goes on.

use std::sync::Arc;

use td_syntax::{SyntaxError, TextSize};

use super::memo::Marks;
use super::units::{SCRATCH, Unit};
use super::{Evaluation, Snapshot};
use crate::evaluator::{Context, Evaluator, NestedIncludes};
use crate::facts::CompletionScope;
use crate::hir::{Statement, StmtKind};
use crate::machine::problem::EvalProblems;
use crate::machine::resolve::Bindings;
use crate::value::Halt;
use crate::{
    Database, Diagnostic, DiagnosticKind, File, FileStep, Interrupted, Location, Lowered, RecordId,
    Severity, Site, Text, Value, limits,
};

impl Snapshot {
    /// Evaluates the text of `file` as one value, after the last statement of the root.
    ///
    /// With `class`, its fields and `NAME` may be used, and [`Snapshot::for_record`] puts them in.
    pub fn evaluate(
        &mut self,
        db: &Database,
        file: File,
        class: Option<&str>,
    ) -> (Value, Vec<Diagnostic>) {
        let text = db.text(file);
        self.modify(|eval| eval.evaluate(file, text.as_str(), class))
    }

    /// `value` with the fields of `record` put in. An error's message if that fails.
    pub fn for_record(&mut self, value: Value, record: RecordId) -> Result<Value, String> {
        self.modify(|eval| {
            eval.continue_scratch(limits::STATEMENT_WORK);
            let value = eval.m.for_record(value, record);
            let error = eval
                .m
                .problems
                .list
                .iter()
                .find(|problem| problem.severity == Severity::Error);
            match (eval.m.store.budget.halt, error) {
                (Some(Halt::Interrupted), _) => Err(Interrupted),
                (_, Some(error)) => Ok(Err(error.message.clone())),
                (Some(Halt::Exceeded(limit)), None) => Ok(Err(limit.message())),
                (None, None) => Ok(Ok(value)),
            }
        })
    }

    /// What can be named at `offset` of a text that would follow the whole root in `file`.
    pub fn scope_at_end(
        &mut self,
        file: File,
        text: &str,
        offset: TextSize,
    ) -> Option<CompletionScope> {
        let lowered = Lowered::of_text(text, &[]);
        let (start, statement) = last_statement(&lowered, offset)?;
        self.modify(|eval| Ok(eval.probe(Unit::scratch(file, start, statement.clone()), offset)))
    }
}

impl Evaluation {
    /// Takes back what the last question made, and starts on another.
    pub(super) fn begin_scratch(&mut self, allowed: u64) {
        self.end_scratch();
        self.continue_scratch(allowed);
    }

    fn continue_scratch(&mut self, allowed: u64) {
        if self.m.store.halted() {
            self.end_scratch();
        }
        if self.scratch.is_none() {
            self.scratch = Some(Marks::begin(&mut self.m, SCRATCH, allowed));
        }
        self.m.store.start_budget(allowed);
        self.m.problems = EvalProblems::default();
    }

    pub(super) fn end_scratch(&mut self) {
        if let Some(marks) = self.scratch.take() {
            marks.roll_back(&mut self.m);
        }
    }

    fn evaluate(
        &mut self,
        file: File,
        text: &str,
        class: Option<&str>,
    ) -> Result<(Value, Vec<Diagnostic>), Interrupted> {
        let (statement, errors) = crate::source::lone_value(text);
        let (StmtKind::Check(check), []) = (&statement.stmt.kind, &errors[..]) else {
            return Ok((
                Value::POISON,
                errors
                    .iter()
                    .map(|error| syntax_diagnostic(file, error))
                    .collect(),
            ));
        };
        self.begin_scratch(limits::STATEMENT_WORK);
        let class = class.and_then(|name| self.m.class(self.m.store.known_string(name)?));
        let mut context = Context::default();
        let includes = NestedIncludes::default();
        let mut value = Evaluator::new(&mut self.m, &mut context, &statement, SCRATCH, &includes)
            .lone_value(&check.message, class.as_deref());
        self.m.place = Site {
            unit: SCRATCH,
            span: check.message.span,
        };
        if class.is_none() {
            value = self.m.settle(value, &mut Bindings::default());
            self.m.require_concrete(value);
            value = self.m.as_stored(value);
        }
        match self.m.store.budget.halt {
            Some(Halt::Interrupted) => return Err(Interrupted),
            Some(Halt::Exceeded(limit)) => {
                self.m.store.start_budget(u64::MAX);
                self.m.problems = EvalProblems::default();
                value = self.m.fail("limit", limit.message());
            }
            None => {}
        }
        self.units.slots[SCRATCH.index()].unit =
            Some(Unit::scratch(file, 0.into(), Arc::new(statement)));
        Ok((value, self.describe(&[&self.m.problems])))
    }

    /// Goes as far as the statement at `offset` of the edited text, and probes that.
    pub(super) fn scope_in_edited(
        &mut self,
        db: &Database,
        file: File,
        edited: &Text,
        offset: TextSize,
    ) -> Result<Option<CompletionScope>, Interrupted> {
        let Some(inclusion) = self.walk.position_of(file) else {
            return Ok(None);
        };
        let lowered = db.lowered_with(&self.walk.inclusions[inclusion].variant, edited);
        let Some((start, statement)) = last_statement(&lowered, offset) else {
            return Ok(None);
        };
        if self.pass.progress[inclusion] > start.into() {
            self.rewind_to_last(|waypoint| {
                waypoint
                    .pass
                    .progress
                    .get(inclusion)
                    .is_none_or(|&passed| passed <= start.into())
            });
        }
        self.advance(db, Some((inclusion, start.into())))?;
        Ok(self.probe(Unit::scratch(file, start, statement.clone()), offset))
    }

    fn probe(&mut self, unit: Unit, offset: TextSize) -> Option<CompletionScope> {
        self.begin_scratch(limits::STATEMENT_WORK / 20);
        let mut context = self.pass.context.clone();
        let includes = NestedIncludes::default();
        let mut e = Evaluator::new(
            &mut self.m,
            &mut context,
            &unit.statement,
            SCRATCH,
            &includes,
        );
        e.probe = unit
            .statement
            .token_at(offset - unit.offset)
            .map(|token| token.start);
        e.statement(&unit.statement.stmt);
        let mut scope = e.scope.unwrap_or_default();
        if let Some(expected) = scope.expected {
            let globals: Vec<_> = self
                .globals()
                .map(|global| self.val(global.value).ty())
                .collect();
            let types = scope.visible.iter().map(|&(_, ty, _)| ty).chain(globals);
            scope.fitting_types = types
                .filter(|&ty| self.m.is_convertible(ty, expected))
                .collect();
        }
        self.end_scratch();
        Some(CompletionScope {
            statement: Some(unit),
            ..scope
        })
    }
}

/// The last statement that starts at or before `offset`, and where it does.
fn last_statement(lowered: &Lowered, offset: TextSize) -> Option<(TextSize, &Arc<Statement>)> {
    lowered.steps.iter().rev().find_map(|step| match step {
        FileStep::Run(start, statement) if *start <= offset => Some((*start, statement)),
        _ => None,
    })
}

pub(super) fn syntax_diagnostic(file: File, error: &SyntaxError) -> Diagnostic {
    let location = Location {
        file,
        range: error.range,
    };
    Diagnostic::new(Severity::Error, "syntax", location, &error.message)
        .of_kind(DiagnosticKind::Malformed)
}
